"""The one stretch of words in which two sentences differ, and what stands around it."""

from typing import NamedTuple

from memokeep.rules.corrections import lexicon, values
from memokeep.rules.corrections.statement import Statement, telling
from memokeep.rules.corrections.values import Kind, Words, kind_of

_LONGEST_VALUE = 4


class Frame(NamedTuple):
    """The words that two sentences share, around the one stretch in which they differ."""

    before: Words
    old: Words
    new: Words
    after: Words
    verbs: frozenset[str]

    @property
    def verb(self) -> str:
        """It governs the value: "runs" in "the import runs at 2", though "import" can be a verb."""
        return next((word for word in reversed(self.before) if word in self.verbs), "")

    @property
    def complement(self) -> Words | None:
        """The shared words after "is", if they only begin a name: "acme" of "is acme-logs"."""
        found = [at for at, word in enumerate(self.before) if word == "is"]
        start = self.before[found[-1] + 1 :] if found else None
        is_name = start is not None and len(start) < 3 and not lexicon.EMPTY.intersection(start)
        return start if is_name else None

    @property
    def kind(self) -> Kind | None:
        """None unless both values are of one sort, and count the same thing."""
        lead = self.before[-1:] if self.before[-1:] == ("every",) else ()
        kind, other = (kind_of(lead + value, self.after) for value in (self.old, self.new))
        if kind is not other:
            return None
        is_counted = kind not in values.NAMES and kind is not Kind.PATH
        return None if is_counted and values.labels(self.old) != values.labels(self.new) else kind

    @property
    def differs_twice(self) -> bool:
        """A word that joins phrases is in the stretch: "5s for search", "9s for export"."""
        joining = lexicon.PREPOSITIONS | lexicon.CONDITIONS | {"is", "and", "per"}
        is_joined = joining.intersection(self.old + self.new)
        return bool(is_joined or self.verbs.intersection(self.old[:-1] + self.new[:-1]))

    @property
    def is_scope(self) -> bool:
        """The stretch says when or for what the claim holds: "is 5s for tier 1"."""
        if lexicon.CONDITIONS.intersection(self.before):
            return True
        said = self.before[self.before.index(self.verb) + 1 :] if self.verb else ()
        opens = [at for at, word in enumerate(said) if at and word in ("for", "on", "in")]
        if self.kind is Kind.DAY and self.verb == "is" and telling(said):
            return not all(map(values.is_quantity, telling(said)))  # "Is in Berlin on Monday"
        is_timed = self.kind in (Kind.DURATION, Kind.HOUR, Kind.FREQUENCY)
        has_value = bool(opens) and any(map(values.is_number, said[: opens[-1]]))
        return not is_timed and (has_value or "for" in said[1:])


def frame_of(old: Statement, new: Statement, idle: frozenset[str]) -> Frame | None:
    one, other = (tuple(w for w in each.words if w not in idle) for each in (old, new))
    start = _common(one, other)
    end = _common(one[start:][::-1], other[start:][::-1])
    was, now = one[start : len(one) - end], other[start : len(other) - end]
    before, after = one[:start], one[len(one) - end :]
    is_short = all(0 < len(telling(value)) <= _LONGEST_VALUE for value in (was, now))
    if not (is_short and telling(before + after)):
        return None
    return Frame(before, was, now, after, old.verbs | new.verbs)


def _common(one: Words, other: Words) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
