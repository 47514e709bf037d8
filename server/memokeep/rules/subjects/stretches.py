"""Cuts a conversation into stretches, each about one subject."""

from collections.abc import Sequence
from math import log1p, sqrt
from typing import NamedTuple

from memokeep.memo import Memo
from memokeep.rules import turns
from memokeep.rules.subjects import Subject, likeness, subject_of, weight
from memokeep.text import excerpts, words

# A logistic regression on model-labelled changes of subject. A prompt opens a stretch if it brings
# rare words of its own, and the exchanges after it have little in common with those before.
_NEW_WORDS, _LIKENESS, _BIAS = 0.4, -3.8, 0.4
_FOLLOWS_UP = -0.6
_FOLLOW_UP_WORDS = frozenset(
    ("no", "nope", "yes", "still", "also", "and", "again", "but", "actually", "wait", "same")
)
_COMPARED = 2  # Exchanges on each side of a cut.
_REPLY_END_CHARS = 300  # The replies that it was fitted on had only this much of each end.
_LEAST_NEW = 1.5  # The weight that a prompt's new words must have. "Next" and "commit it" lack it.


class Exchange(NamedTuple):
    """A prompt and the replies to it. Either may be missing from the journal."""

    turns: list[Memo]

    @property
    def prompt(self) -> Memo | None:
        """Return the turn that opened it, unless that is the agent's."""
        return None if is_reply(self.turns[0]) else self.turns[0]

    @property
    def reply(self) -> Memo | None:
        """Return the agent's last turn in it."""
        return self.turns[-1] if is_reply(self.turns[-1]) else None

    @property
    def subject(self) -> Subject:
        """Return the terms of all its turns."""
        return frozenset().union(*(subject_of(turn.content) for turn in self.turns))


class Stretch(NamedTuple):
    """The exchanges in a row that are about one subject."""

    exchanges: list[Exchange]

    @property
    def turns(self) -> list[Memo]:
        """List its turns, oldest first."""
        return [turn for exchange in self.exchanges for turn in exchange.turns]

    @property
    def subject(self) -> Subject:
        """Return the terms of all its exchanges."""
        return frozenset().union(*(exchange.subject for exchange in self.exchanges))

    def exchange_of(self, turn: Memo) -> Exchange:
        """Return the exchange that one of its turns is in."""
        return next(each for each in self.exchanges if turn in each.turns)


def is_reply(turn: Memo) -> bool:
    """Tell whether a turn is the agent's."""
    return turn.metadata.get("speaker") == turns.AGENT


def split(conversation: Sequence[Memo]) -> list[Stretch]:
    """Cut a conversation's turns, oldest first, wherever a prompt changes the subject."""
    exchanges = _exchanges(conversation)
    stretches: list[Stretch] = []
    for at, exchange in enumerate(exchanges):
        if _opens_stretch(exchanges, at):
            stretches.append(Stretch([]))
        stretches[-1].exchanges.append(exchange)
    return stretches


def around(turn: Memo, conversation: Sequence[Memo]) -> Stretch:
    """Return the stretch that one of a conversation's turns is in, and read no further."""
    exchanges = _exchanges(conversation)
    place = next(at for at, each in enumerate(exchanges) if turn in each.turns)
    start = next(at for at in range(place, -1, -1) if _opens_stretch(exchanges, at))
    ends = (at for at in range(place + 1, len(exchanges)) if _opens_stretch(exchanges, at))
    return Stretch(exchanges[start : next(ends, None)])


def follows_up(exchange: Exchange) -> bool:
    """Tell whether a prompt opens by referring to what came before, with "no" or "also"."""
    return not _FOLLOW_UP_WORDS.isdisjoint(words.terms(exchange.turns[0].content[:30])[:2])


def _exchanges(conversation: Sequence[Memo]) -> list[Exchange]:
    """Group turns into exchanges. Where the journal has only replies, each is one of its own."""
    exchanges: list[Exchange] = []
    for turn in conversation:
        if is_reply(turn) and exchanges and exchanges[-1].prompt:
            exchanges[-1].turns.append(turn)
        else:
            exchanges.append(Exchange([turn]))
    return exchanges


def _opens_stretch(exchanges: Sequence[Exchange], at: int) -> bool:
    """Tell whether an exchange is the first, or changes the subject."""
    if not at:
        return True
    before = [_outline(each) for each in exchanges[max(at - _COMPARED, 0) : at]]
    so_far = frozenset().union(*before)
    new_words = weight(subject_of(excerpts.gist(exchanges[at].turns[0].content)) - so_far)
    if new_words < _LEAST_NEW:
        return False
    after = [_outline(each) for each in exchanges[at : at + _COMPARED]]
    near, wide = likeness(before[-1], after[0]), likeness(so_far, frozenset().union(*after))
    score = _NEW_WORDS * log1p(new_words) + _LIKENESS * (sqrt(near) + sqrt(wide)) + _BIAS
    return score + _FOLLOWS_UP * follows_up(exchanges[at]) > 0


def _outline(exchange: Exchange) -> Subject:
    """Return the terms of an exchange's prompt, and of the ends of its replies."""
    subjects = (
        subject_of(turn.content, _REPLY_END_CHARS) if is_reply(turn) else subject_of(turn.content)
        for turn in exchange.turns
    )
    return frozenset().union(*subjects)
