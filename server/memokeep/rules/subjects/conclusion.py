"""Picks the turns that say how a stretch of talk ended, and cuts them to fit.

The turn that matches a query usually states the problem. The decision comes later.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memokeep.memo import Memo
from memokeep.rules.subjects import Subject, likeness, subject_of, weight
from memokeep.rules.subjects.stretches import Exchange, Stretch
from memokeep.text import display, excerpts

_ON_SUBJECT = 0.08  # The likeness of an exchange to the one that matched.
_CLOSING_CHARS = 120  # A last "yes, leave it" has no subject, and yet settles the matter.
_MOST_TURNS = 4
_LEAST_CHARS = 150  # A turn is not worth cutting to less.
_LONGEST_SHARE = 0.7  # Of the budget for one turn, so that both speakers are heard.
_LEAD_CHARS = 200
_CODE_BLOCK = r"(?ms)^```.*?(?:^```|\Z)"


class Quote(NamedTuple):
    """A turn, and as much of its text as is shown."""

    turn: Memo
    text: str


def last_turns(stretch: Stretch, matched: Memo, asked: Subject) -> list[Memo]:
    """Return a stretch's turns up to where it leaves the subject of the turn that matched."""
    exchanges = stretch.exchanges
    start = exchanges.index(stretch.exchange_of(matched))
    subject = exchanges[start].subject | asked
    end = max(
        at
        for at in range(start, len(exchanges))
        if at == start or likeness(exchanges[at].subject, subject) >= _ON_SUBJECT
    )
    closing = [each for each in exchanges[end + 1 : end + 2] if _length(each) <= _CLOSING_CHARS]
    return Stretch([*exchanges[: end + 1], *closing]).turns


def quotes(turns: Sequence[Memo], matched: Memo, asked: Subject, budget: int) -> list[Quote]:
    """Quote the last of some turns in `budget` characters, oldest first.

    If the turn that matched is not among them, they follow a line of it, to say what they are about.
    """
    longest = int(budget * _LONGEST_SHARE) if len(turns) > 1 else budget
    found: list[Quote] = []
    for turn in reversed(turns[-_MOST_TURNS:]):
        is_matched_shown = matched in (turn, *(each.turn for each in found))
        room = budget - (0 if is_matched_shown else _LEAD_CHARS)
        if found and room < min(_LEAST_CHARS, len(turn.content)):
            break
        found.insert(0, Quote(turn, shortened(turn.content, min(room, longest))))
        budget -= len(found[0].text)
    if matched not in (each.turn for each in found):
        found.insert(0, Quote(matched, _best_sentences(matched.content, asked)))
    return found


def shortened(text: str, most: int) -> str:
    """Return a text on one line of at most `most` characters. Code goes first, then the middle."""
    line = display.visible(" ".join(text.split()))
    if len(line) > most:
        line = display.visible(" ".join(re.sub(_CODE_BLOCK, "…", text).split()))
    return excerpts.both_ends(line, most)


def _best_sentences(text: str, asked: Subject) -> str:
    sentences = re.split(r"(?<=[.!?])\s+|\n+", text)
    scores = [weight(subject_of(sentence) & asked) for sentence in sentences]
    return display.one_line(" ".join(sentences[scores.index(max(scores)) :]), _LEAD_CHARS)


def _length(exchange: Exchange) -> int:
    return sum(len(turn.content) for turn in exchange.turns)
