"""The history that is injected beside a prompt: usually none, and never the same part twice."""

from collections.abc import Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.inject import past_search
from memokeep.actions.inject.past_search import Past
from memokeep.templates import notices

_TEXT_CHARS = 1500  # Of what was said. With its fence and labels, that is about 600 tokens.
_LEAST_TEXT_CHARS = 700
# With the memos and the hint, as far as `_LEAST_TEXT_CHARS` allows.
_PROMPT_CHARS, _FRAME_CHARS = 2400, 450
_SENTENCE_CHARS = 300


class History(NamedTuple):
    """A fenced block of history."""

    text: str
    quoted: list[str]  # The ids of the turns and notes in it.
    covered: list[str]  # And of the rest of their stretch, which need not be offered again.


def offer(caller: Caller, typed: str, relevant_ids: Sequence[str], taken: int) -> History | None:
    """Return what was said since about a relevant memo, or else history that the prompt touches.

    `taken` is how many characters the prompt is given besides.
    """
    if relevant_ids and (history := _since_memo(caller, relevant_ids)):
        return history
    if not (past := past_search.find_past(caller, typed)):
        return None
    shown = caller.store.injections.shown(caller.origin.conversation)
    if any(turn.id in shown for turn in past.stretch.turns):
        return None
    budget = min(max(_PROMPT_CHARS - _FRAME_CHARS - taken, _LEAST_TEXT_CHARS), _TEXT_CHARS)
    return _quote(caller, past, budget)


def _since_memo(caller: Caller, memo_ids: Sequence[str]) -> History | None:
    from memokeep.actions.inject import history_lines, later_talk  # Late, like all that follows.
    from memokeep.text import excerpts

    if not caller.project.keeps_journal:
        return None
    for memo in caller.store.memos.get(memo_ids).values():
        quote = later_talk.later_mention(caller, memo)
        if not quote or past_search.is_in_view(caller, quote.turn):
            continue
        turn = quote.turn
        if turn.id not in caller.store.injections.shown(caller.origin.conversation):
            lines = history_lines.dated_lines(
                (memo, excerpts.both_ends(memo.content, _SENTENCE_CHARS)),
                (turn, excerpts.both_ends(quote.text, _SENTENCE_CHARS)),
            )
            text = notices.HISTORY.format(caption=notices.SAID_LATER, lines=lines)
            return History(text, [turn.id], [turn.id])
    return None


def _quote(caller: Caller, past: Past, budget: int) -> History | None:
    """Quote how a stretch ended, unless a memo says it already or it is known to be outdated."""
    from memokeep.actions.inject import history_lines
    from memokeep.actions.read import ordering
    from memokeep.rules.subjects import conclusion

    stretch, matched, ending = past.stretch, past.matched, past.ending
    quotes = conclusion.quotes(ending, matched, past.asked, budget)
    memos = ordering.memos_near(caller, matched.content)
    if any(memos.brings_back(each.turn.content) for each in quotes):
        return None
    if memos.covers(stretch.exchange_of(matched).turns[0].content):
        return None
    if matched.conversation:
        caption = notices.PAST_TALK.format(day=clock.day(ending[-1].said_at), id=ending[-1].id)
        lines = history_lines.talk_lines(quotes, ending)
    else:
        caption, lines = notices.PAST_NOTE, history_lines.note_line(matched, budget)
    if past.earlier:
        lines += notices.TOOK_UP.format(day=clock.day(past.earlier.said_at), id=past.earlier.id)
    text = notices.HISTORY.format(caption=caption, lines=lines)
    return History(text, [each.turn.id for each in quotes], [turn.id for turn in stretch.turns])
