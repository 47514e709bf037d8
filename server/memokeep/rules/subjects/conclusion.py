"""Picks the turns that say how a stretch of talk ended, and cuts them to fit.

The turn that matches a query usually states the problem. The decision comes later.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memokeep.memo import Memo
from memokeep.rules.subjects import Subject, Weigh, likeness, subject_of, weight
from memokeep.rules.subjects.stretches import Exchange, Stretch, is_reply
from memokeep.text import display, excerpts, overlap

# An exchange is on the matter if it has this share of the query's words that the matching one has,
# or is this like it.
_SAME_SHARE, _LEAST_SHARED, _ON_SUBJECT = 0.4, 3.0, 0.12
_FEW_NEW_WORDS = 6.0
_MOST_TURNS = 4
_LEAST_CHARS = 150  # A turn is not worth cutting to less.
_LONGEST_SHARE = 0.7  # Of the budget for one turn, so that both speakers are heard.
_LEAD_CHARS = 160
_ENOUGH_CHARS = 450
_CODE_BLOCK = r"(?ms)^```.*?(?:^```|\Z)"


class Quote(NamedTuple):
    """A turn, and as much of its text as is shown."""

    turn: Memo
    text: str


def last_turns(stretch: Stretch, matched: Memo, asked: Subject, weigh: Weigh) -> list[Memo]:
    """Return a stretch's turns up to the last that is on the matter which a query asks about.

    A stretch can drift, one small step at a time, to where it no longer is.
    """
    exchanges = stretch.exchanges
    end = exchanges.index(stretch.exchange_of(matched))
    matter = exchanges[end].subject

    def is_on_matter(subject: Subject, weigh_shared: Weigh) -> bool:
        shared = weigh_shared(subject & asked)
        if shared >= _LEAST_SHARED and shared >= _SAME_SHARE * weigh(matter & asked):
            return True
        return likeness(subject, matter, weigh_shared) >= _ON_SUBJECT

    for at in reversed(range(end + 1, len(exchanges))):
        # `weigh` asks the store about each word, and never gives more than `weight`.
        subject = exchanges[at].subject
        if is_on_matter(subject, weight) and is_on_matter(subject, weigh):
            end = at
            break
    while end + 1 < len(exchanges) and _only_follows(exchanges[end + 1], exchanges[end]):
        end += 1
    # To stop early would show a proposal as the decision, so one last exchange is kept in doubt.
    return (stretch if end + 2 == len(exchanges) else Stretch(exchanges[: end + 1])).turns


def quotes(turns: Sequence[Memo], matched: Memo, asked: Subject, budget: int) -> list[Quote]:
    """Quote the last of some turns in `budget` characters, oldest first.

    If the turn that matched is not among them, they follow a line of it that names the subject.
    """
    longest = int(budget * _LONGEST_SHARE) if len(turns) > 1 else budget
    found: list[Quote] = []
    for turn in reversed(turns[-_MOST_TURNS:]):
        is_matched_shown = matched in (turn, *(each.turn for each in found))
        room = budget - (0 if is_matched_shown else _LEAD_CHARS)
        if found and (_says_enough(found) or room < min(_LEAST_CHARS, len(turn.content))):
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


def _says_enough(found: Sequence[Quote]) -> bool:
    """Tell whether some quotes have a whole exchange, and more than a closing word."""
    return not is_reply(found[0].turn) and sum(len(each.text) for each in found) >= _ENOUGH_CHARS


def _best_sentences(text: str, asked: Subject) -> str:
    sentences = overlap.split_sentences(re.sub(_CODE_BLOCK, "…", text))
    scores = [weight(subject_of(sentence) & asked) for sentence in sentences]
    return display.one_line(" ".join(sentences[scores.index(max(scores)) :]), _LEAD_CHARS)


def _only_follows(exchange: Exchange, previous: Exchange) -> bool:
    """Tell whether a prompt answers a question, or has no subject of its own, like "leave it"."""
    new_words = weight(subject_of(exchange.turns[0].content) - previous.subject)
    return new_words <= _FEW_NEW_WORDS or previous.turns[-1].content.rstrip().endswith("?")
