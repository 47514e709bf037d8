"""The history that is injected beside a prompt: usually none, and never the same part twice."""

from collections.abc import Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.inject import past_choice
from memokeep.actions.journal import session_state
from memokeep.actions.read.past_search import Past, PastSearch
from memokeep.memo import TURNS_AND_NOTES, MemoType
from memokeep.rules.subjects import Subject, conclusion, subject_of
from memokeep.search import keyword
from memokeep.store.injections import step_audience
from memokeep.templates import notices
from memokeep.text import excerpts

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
    if caller.find is keyword.find and keyword.is_large(caller.store):
        return None  # Without a worker it would add a third of a second to the prompt.
    conversation, text = caller.origin.conversation, excerpts.gist(typed)
    types = TURNS_AND_NOTES if caller.project.journal else (MemoType.NOTE,)
    filters = caller.here._replace(types=types, injectable=True)
    compacted_at = session_state.compacted_at(caller.home, conversation)
    search = PastSearch(caller, subject_of(text), filters, compacted_at)
    if caller.project.journal and (history := _since_memo(caller, search, relevant_ids)):
        return history
    prompts_so_far = caller.store.turns.count_since(conversation, compacted_at) // 2
    past = past_choice.choose(search, text, prompts_so_far)
    if not past or _shown(caller).intersection(turn.id for turn in past.stretch.turns):
        return None
    budget = min(max(_PROMPT_CHARS - _FRAME_CHARS - taken, _LEAST_TEXT_CHARS), _TEXT_CHARS)
    return _quote(caller, past, search.asked, budget)


def _shown(caller: Caller) -> set[str]:
    """Return the ids of what the conversation was shown, at its prompts and at its tool calls."""
    injections, conversation = caller.store.injections, caller.origin.conversation
    return injections.shown(conversation) | injections.shown(step_audience(conversation))


def _since_memo(caller: Caller, search: PastSearch, memo_ids: Sequence[str]) -> History | None:
    if not memo_ids:
        return None
    from memokeep.actions.inject import history_lines, later_talk  # Late, as few prompts get here.

    for memo in caller.store.memos.get(memo_ids).values():
        quote = later_talk.later_mention(caller, memo)
        if quote and not (search.is_in_view(quote.turn) or quote.turn.id in _shown(caller)):
            lines = history_lines.dated_lines(
                (memo, excerpts.both_ends(memo.content, _SENTENCE_CHARS)), quote
            )
            text = notices.HISTORY.format(caption=notices.SAID_LATER, lines=lines)
            return History(text, [quote.turn.id], [quote.turn.id])
    return None


def _quote(caller: Caller, past: Past, asked: Subject, budget: int) -> History | None:
    """Quote how a stretch ended, unless a memo says it already or it is known to be outdated."""
    from memokeep.actions.inject import history_lines
    from memokeep.actions.read import outdated

    stretch, matched, ending = past.stretch, past.matched, past.ending
    later = past.perhaps_later
    if later and outdated.memos_near(caller, [later]).brings_back(later.content):
        later = None
    later_text = conclusion.shortened(later.content, budget // 3) if later else ""
    budget -= len(later_text)
    quotes = conclusion.quotes(ending, matched, asked, budget)
    memos = outdated.memos_near(caller, [each.turn for each in quotes])
    if any(memos.brings_back(each.turn.content) for each in quotes):
        return None
    if memos.covers(stretch.exchange_of(matched).turns[0].content):
        return None
    if matched.conversation:
        caption = notices.PAST_TALK.format(day=clock.day(ending[-1].said_at), id=ending[-1].id)
        lines = history_lines.talk_lines(quotes, ending)
    else:
        caption, lines = notices.PAST_NOTE, history_lines.note_line(matched, budget)
    if later:
        lines += notices.PERHAPS_LATER.format(line=history_lines.dated_lines((later, later_text)))
    elif past.earlier:
        lines += notices.TOOK_UP.format(day=clock.day(past.earlier.said_at), id=past.earlier.id)
    text = notices.HISTORY.format(caption=caption, lines=lines)
    return History(text, [each.turn.id for each in quotes], [turn.id for turn in stretch.turns])
