"""A statement turned round: denied, preferred the other way, or no longer needing permission."""

from memokeep.rules.corrections import lexicon
from memokeep.rules.corrections.statement import Statement, telling
from memokeep.rules.corrections.verdict import Verdict

_COMPARING = frozenset(("over", "to", "than", "not", "rather", "instead", "mor", "better"))
_DENYING = frozenset(("not", "never", "no", "do"))
_PREFERRING = lexicon.stems("prefer like favour favor")


def negated(old: Statement, new: Statement) -> Verdict | None:
    """The very same words, but for a "not"."""
    was, now = ([word for word in each.words if word not in _DENYING] for each in (old, new))
    is_turned = was == now and len(was) > 1 and old.is_negative != new.is_negative
    return Verdict.REPLACES if is_turned else None


def denied(old: Statement, new: Statement) -> Verdict | None:
    was, now = _claim(old), _claim(new)
    if len(was) == len(now) > 1 and any(_undoes(was, now, prefix) for prefix in ("dis", "un")):
        return Verdict.REPLACES if old.is_negative == new.is_negative else None
    if not was or not now or old.is_negative == new.is_negative:
        return None
    if set(was) == set(now):
        # "A calls B" is not denied by "B never calls A", but "use X" is by "X is not used".
        is_in_order = was == now or len(was) < 3 or (new.withdraws and "is" in new.words)
        return Verdict.REPLACES if is_in_order and _mean_alike(old, new) else Verdict.CONFLICTS
    if new.is_negative and set(now) < set(was) and len(now) > 1:
        # Denying the whole denies the part: "copied hourly", then "no longer copied".
        is_whole = was[0] in now and old.subject <= set(now) and "and" not in old.words
        is_withdrawn = new.withdraws and is_whole and _mean_alike(old, new)
        return Verdict.REPLACES if is_withdrawn else Verdict.CONFLICTS
    is_of_another = old.subject and set(was) - set(now) and set(now) - set(was)
    return Verdict.COEXISTS if is_of_another and was[-2:] == now[-2:] else None


def reversed_order(old: Statement, new: Statement) -> Verdict | None:
    was, now = _sides(old.all_words), _sides(new.all_words)
    things = [telling(each.all_words) - _COMPARING - lexicon.ATTITUDES for each in (old, new)]
    if not (was and now and things[0] == things[1]):
        return None
    return Verdict.REPLACES if was[0] & now[1] and was[1] & now[0] else None


def permitted(old: Statement, new: Statement) -> Verdict | None:
    was, now = _must_ask(old), _must_ask(new)
    if was is None or now is None or was == now:
        return None
    aside = lexicon.ASKING | lexicon.AROUND_ASKING | lexicon.NEGATIONS | lexicon.ATTITUDES
    deeds = [telling(each.all_words) - aside for each in (old, new)]
    return Verdict.REPLACES if deeds[0] and deeds[0] == deeds[1] else None


def _mean_alike(old: Statement, new: Statement) -> bool:
    """One can use Java and hate it, or copy to production and never from it."""
    for words in (lexicon.PREPOSITIONS - {"of"}, frozenset(("i", "we"))):
        its, ours = words.intersection(old.words), words.intersection(new.words)
        if its and ours and not ours <= its:
            return False
    feels = [bool(lexicon.FEELINGS.intersection(each.words)) for each in (old, new)]
    does = {"use", "need"}.intersection(old.words if feels[1] else new.words)
    return feels[0] == feels[1] or not does


def _undoes(one: list[str], other: list[str], prefix: str) -> bool:
    """As with "approves" and "disapproves", with all else the same."""
    differing = [{a, b} for a, b in zip(one, other, strict=True) if a != b]
    if prefix == "un" and one[0] != other[0]:
        return False  # "Lock the table" and "unlock the table" are two steps.
    return len(differing) == 1 and prefix + min(differing[0], key=len) in differing[0]


def _claim(said: Statement) -> list[str]:
    claim = said.content - lexicon.NEGATIONS - lexicon.ATTITUDES
    return [word for word in said.words if word in claim]


def _must_ask(said: Statement) -> bool | None:
    """Two denials cancel: "don't deploy without asking"."""
    if not lexicon.ASKING.intersection(said.all_words):
        return None
    return sum(word in lexicon.NEGATIONS for word in said.all_words) % 2 == 0


def _sides(words: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]] | None:
    """What is only on the left of "over" or "rather than", and what only on its right."""
    marks = _COMPARING if _PREFERRING.intersection(words) else _COMPARING - {"to"}
    at = max((at for at, word in enumerate(words) if at and word in marks), default=None)
    if at is None:
        return None
    left, right = telling(words[:at]), telling(words[at:]) - _COMPARING
    return left - right, right - left
