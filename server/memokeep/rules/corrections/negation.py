"""Rules for a statement that is reversed: denied, preferred the other way, or newly permitted."""

from memokeep.rules.corrections import lexicon, values
from memokeep.rules.corrections.statement import Statement, Verdict, clauses, content_words

_COMPARING = frozenset(("over", "to", "than", "not", "rather", "instead", "mor", "better"))
_DENYING = frozenset(("not", "never", "no", "do"))
_SUBORDINATING = lexicon.CONDITIONS | lexicon.stems("before after")
_PREFERRING = lexicon.stems("prefer like favour favor")


def negated(old: Statement, new: Statement) -> Verdict | None:
    """Judge statements that have the very same words, but for a "not"."""
    was, now = ([word for word in each.words if word not in _DENYING] for each in (old, new))
    is_turned = was == now and len(was) > 1 and old.is_negative != new.is_negative
    return Verdict.REPLACES if is_turned else None


def denied(old: Statement, new: Statement) -> Verdict | None:
    """Judge statements of which one denies what the other says, in whole or in part."""
    was, now = _claim(old), _claim(new)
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
        return Verdict.REPLACES if is_withdrawn else None
    is_of_another = old.subject and set(was) - set(now) and set(now) - set(was)
    return Verdict.COEXISTS if is_of_another and was[-2:] == now[-2:] else None


def opposes(old: Statement, new: Statement) -> bool:
    """Return whether either statement forbids what the other asks, or asks for its opposite."""
    return _forbids(old, new) or _forbids(new, old) or _asks_the_opposite(old, new)


def reversed_order(old: Statement, new: Statement) -> Verdict | None:
    """Judge preferences between the same two things: "A over B", then "B over A"."""
    was, now = _sides(old.all_words), _sides(new.all_words)
    things = [content_words(each.all_words) - _COMPARING - lexicon.ATTITUDES for each in (old, new)]
    if not (was and now and things[0] == things[1]):
        return None
    return Verdict.REPLACES if was[0] & now[1] and was[1] & now[0] else None


def permitted(old: Statement, new: Statement) -> Verdict | None:
    """Judge statements about one action, of which only one requires asking first."""
    was, now = _must_ask(old), _must_ask(new)
    if was is None or now is None or was == now:
        return None
    aside = lexicon.ASKING | lexicon.AROUND_ASKING | lexicon.NEGATIONS | lexicon.ATTITUDES
    actions = [content_words(each.all_words) - aside for each in (old, new)]
    return Verdict.REPLACES if actions[0] and actions[0] == actions[1] else None


def _forbids(one: Statement, other: Statement) -> bool:
    """Return whether a clause of the first denies the claim of the other."""
    is_claim = "?" not in other.said and not _SUBORDINATING.intersection(other.words[:1])
    if not is_claim or _is_denial(other.all_words) or lexicon.REJECTING.intersection(other.words):
        return False
    asked = _matter(other.words)
    denied = (_matter(words) for words in clauses(one) if _is_denial(words))
    # One word in common is mostly chance: "no code", and "read the code".
    return any(len(each & asked) > 1 and _are_one_matter(each, asked) for each in denied)


def _asks_the_opposite(old: Statement, new: Statement) -> bool:
    """Return whether they are like "write verbose messages" and "keep messages short"."""
    was, now = _matter(old.words), _matter(new.words)
    pairs = (pair for pair in lexicon.OPPOSITES if pair & (was - now) and pair & (now - was))
    return not _is_denial(old.words + new.words) and any(
        _are_one_matter(was - pair - lexicon.VERBS, now - pair - lexicon.VERBS) for pair in pairs
    )


def _are_one_matter(one: frozenset[str], other: frozenset[str]) -> bool:
    """Return whether either has all the words of the other, and not many more."""
    fewer, more = sorted((one, other), key=len)
    return bool(fewer) and fewer <= more and len(more) < 3 * len(fewer)


def _is_denial(words: tuple[str, ...]) -> bool:
    return bool(lexicon.NEGATIONS.intersection(words))


def _matter(words: tuple[str, ...]) -> frozenset[str]:
    return content_words(words) - lexicon.NEGATIONS - lexicon.ATTITUDES


def _mean_alike(old: Statement, new: Statement) -> bool:
    """Return whether the two make one claim, apart from the denial.

    One can use Java and hate it, or copy to production and never from it.
    """
    for words in (lexicon.PREPOSITIONS - {"of"}, frozenset(("i", "we"))):
        its, ours = words.intersection(old.words), words.intersection(new.words)
        if its and ours and not ours <= its:
            return False
    feels = [bool(lexicon.FEELINGS.intersection(each.words)) for each in (old, new)]
    does = {"use", "need"}.intersection(old.words if feels[1] else new.words)
    return feels[0] == feels[1] or not does


def _claim(said: Statement) -> list[str]:
    claim = said.content - lexicon.NEGATIONS - lexicon.ATTITUDES
    return [word for word in said.words if word in claim]


def both_ask(old: Statement, new: Statement) -> bool:
    """Return whether each says to ask before doing something. Such rules add up, unlike limits."""
    is_changed = new.corrects or new.is_recent or any(map(values.is_quantity, new.words))
    return bool(_must_ask(old) and _must_ask(new)) and not is_changed


def _must_ask(said: Statement) -> bool | None:
    """Return whether one must ask first, or None if the statement is not about asking.

    Two denials cancel: "don't deploy without asking".
    """
    if not lexicon.ASKING.intersection(said.all_words):
        return None
    return sum(word in lexicon.NEGATIONS for word in said.all_words) % 2 == 0


def _sides(words: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]] | None:
    """Return what is only on the left of "over" or "rather than", and what only on its right."""
    comparing = _COMPARING if _PREFERRING.intersection(words) else _COMPARING - {"to"}
    at = max((at for at, word in enumerate(words) if at and word in comparing), default=None)
    if at is None:
        return None
    left, right = content_words(words[:at]), content_words(words[at:]) - _COMPARING
    return left - right, right - left
