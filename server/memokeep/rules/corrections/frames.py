"""Two sentences of one shape: what differs between them says how they relate."""

from typing import NamedTuple

from memokeep.rules.corrections import lexicon
from memokeep.rules.corrections.statement import Kind, Statement, kind_of, telling
from memokeep.rules.corrections.verdict import Verdict

Words = tuple[str, ...]
_LONGEST_VALUE = 4
_MEANS = frozenset(("in", "on", "with", "by", "via", "through", "at"))
_FILLERS = frozenset(("now", "actually", "currently", "|", "please"))


class _Difference(NamedTuple):
    before: Words
    old: Words
    new: Words
    after: Words


def compared(old: Statement, new: Statement) -> Verdict | None:
    """Sentences that differ in one stretch of words."""
    found = _difference(old, new)
    if not (found.old and found.new and telling(found.before + found.after)):
        return None
    if max(len(telling(found.old)), len(telling(found.new))) > _LONGEST_VALUE:
        return None
    if _is_in_subject(old, found):
        return _other_subject(old, new, found)
    if frozenset(found.old + found.new) in lexicon.OPPOSITES and not _takes_many(found.before):
        return Verdict.REPLACES
    if lexicon.VERBS & {*found.old, *found.new} and kind_of(found.new) is Kind.WORD:
        return None
    return _other_value(old, new, found)


def _is_in_subject(old: Statement, found: _Difference) -> bool:
    if not found.before:
        return True
    verb_at = old.verb_at
    return (
        verb_at is not None
        and verb_at >= len(found.before) + len(found.old)
        and (old.words[verb_at] == "is" or found.before[-1] not in lexicon.PREPOSITIONS)
        or ("is" in found.old and "is" not in found.before)
    )


def _takes_many(before: Words) -> bool:
    return _last_verb(before) in lexicon.MANY


def _last_verb(words: Words) -> str:
    """It governs the value: "runs" in "the import runs at 2", though "import" can be a verb."""
    return next((word for word in reversed(words) if word in lexicon.VERBS), "")


def _other_subject(old: Statement, new: Statement, found: _Difference) -> Verdict | None:
    if len(found.old) > 2 or len(found.new) > 2:
        return None
    if found.before:
        return Verdict.COEXISTS
    # "Priya is the tech lead": there is one, so the subject is the value.
    holds_role = found.after[0] in lexicon.ROLES or (found.after[0] == "is" and old.is_definite)
    are_people = found.old[0] in old.names and found.new[0] in new.names
    if holds_role and are_people and telling(found.after[1:]) and not new.is_description:
        return Verdict.REPLACES
    return Verdict.CONFLICTS if holds_role or new.corrects else Verdict.COEXISTS


def _other_value(old: Statement, new: Statement, found: _Difference) -> Verdict:
    before = found.before
    kinds = {kind_of(value, found.after) for value in (found.old, found.new)}
    if new.corrects and len(kinds) == 1 and not lexicon.VERBS & {*found.old, *found.new}:
        return Verdict.REPLACES
    verb = _last_verb(before)
    are_names = found.old[0] in old.names and found.new[0] in new.names and not found.after
    is_attribute = before[-1] == "is" and (
        (old.is_labelled and new.is_labelled)
        or _is_attribute(before, old)
        or (are_names and not old.is_description and before[0] not in old.names - {old.words[0]})
    )
    if (
        (verb in lexicon.MANY and not is_attribute and kinds != {Kind.MEASURE})
        or old.is_negative
        or new.is_event
    ):
        return Verdict.CONFLICTS if new.corrects else Verdict.COEXISTS
    if is_attribute and are_names and not _differs_twice(found):
        return Verdict.REPLACES
    if len(kinds) > 1 or _differs_twice(found):
        return Verdict.CONFLICTS if verb in lexicon.ONE or is_attribute else Verdict.COEXISTS
    (kind,) = kinds
    if kind is Kind.WORD:
        placed = (
            verb in lexicon.ONE
            and before[-1] in (*lexicon.PREPOSITIONS, "nam")
            and "is" not in found.after
        )
        if is_attribute or (placed and len(before) > 1):
            return Verdict.REPLACES
        # "We use Sentry" names one of many; "we use Jest for unit tests" says what for.
        is_choice = verb in ("is", "use") or (verb not in ("need", "have") and before[-1] in _MEANS)
        return (
            Verdict.CONFLICTS
            if is_choice and len(telling(before + found.after)) > 1
            else Verdict.COEXISTS
        )
    is_kept_at = kind is Kind.PATH and before[-1] in ("in", "at", "under")
    exact = is_kept_at or verb == "is" or verb in lexicon.ONE_IF_EXACT or is_attribute
    return Verdict.REPLACES if kind is Kind.MEASURE or exact else Verdict.CONFLICTS


def _is_attribute(before: Words, old: Statement) -> bool:
    """Whether the words are like "my editor is" or "the log level in CI is"."""
    phrase = before[:-1]
    head = phrase[
        : next((at for at, word in enumerate(phrase) if at and word in lexicon.PREPOSITIONS), None)
    ]
    return (
        bool(head)
        and (head[-1] in lexicon.ATTRIBUTES or bool(lexicon.SINGLING & set(head)))
        and not old.is_description
    )


def _differs_twice(found: _Difference) -> bool:
    """In "5s for search" against "9s for export", a word in common parts two differences."""
    return bool(
        set(found.old[1:-1]) & set(found.new[1:-1]) & (lexicon.PREPOSITIONS | lexicon.VERBS)
    )


def _difference(old: Statement, new: Statement) -> _Difference:
    one, other = (tuple(w for w in each.words if w not in _FILLERS) for each in (old, new))
    start = _common(one, other)
    end = _common(one[start:][::-1], other[start:][::-1])
    return _Difference(
        one[:start],
        one[start : len(one) - end],
        other[start : len(other) - end],
        one[len(one) - end :],
    )


def _common(one: Words, other: Words) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
