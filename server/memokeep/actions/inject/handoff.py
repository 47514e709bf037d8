"""Building the handoff: a few lines on where the previous conversation stopped."""

from collections.abc import Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.git.checkout import branch_of, checkout_of
from memokeep.memo import CLAUDE_CODE, Memo
from memokeep.rules import turns
from memokeep.text import display, overlap, words

_MAX_AGE = 30 * clock.DAY
_TURNS_SEARCHED = 200  # For the latest conversation.
_TURNS_READ = 30  # Of that conversation.
_REQUESTS_SHOWN, _REPLIES_SHOWN = 3, 1
_REQUEST_CHARS, _OUTCOME_CHARS, _FILES_CHARS = 130, 300, 160
_COMPARED_CHARS = 4 * _OUTCOME_CHARS  # At each end of a long turn.
_MEMOS_CHECKED = 100


class Handoff(NamedTuple):
    """The last requests and the last reply of a conversation, and the files that it edited."""

    at: int
    branch: str
    lines: list[str]


def latest_conversation(caller: Caller) -> str:
    """Return the id of the latest other conversation in this project, in any client, or "".

    One on the current branch is preferred.
    """
    now = clock.now()
    filters = caller.here._replace(since=now - _MAX_AGE)
    latest = caller.store.turns.latest_turns(CLAUDE_CODE, filters, now, _TURNS_SEARCHED)
    others = [turn for turn in latest if turn.conversation != caller.origin.conversation]
    branch = branch_of(checkout_of(caller.folder))
    on_branch = [turn for turn in others if turn.metadata.get("branch", "") == branch]
    preferred = on_branch or others
    return preferred[0].conversation if preferred else ""


def build_handoff(caller: Caller, conversation_id: str) -> Handoff | None:
    """Describe the end of a conversation. Return None if there is nothing worth showing."""
    if not (conversation_id and caller.project.keeps_journal):
        return None
    now = clock.now()
    recent = caller.store.turns.of(conversation_id, caller.here, now, _TURNS_READ)
    # A turn that came by a tool call could forge a request.
    recent = [turn for turn in recent if not turn.origin.is_tool_call]
    shown = _choose_turns(caller, recent, now) if recent else []
    if not shown:
        return None
    lines = [_format_turn(turn) for turn in shown]
    if edited := ", ".join(_edited_files(caller, conversation_id, recent)):
        lines.append(f"Files edited: {display.inert(display.one_line(edited, _FILES_CHARS))}")
    last = recent[-1]
    return Handoff(last.said_at, str(last.metadata.get("branch", "")), lines)


def _choose_turns(caller: Caller, recent: Sequence[Memo], now: int) -> list[Memo]:
    """Choose the last requests and the last reply that say something new, oldest first."""
    memos = caller.store.memos.lately_changed(caller.here, now, _MEMOS_CHECKED)
    with_content = [turn for turn in recent if words.query_terms(turn.content[:_OUTCOME_CHARS])]
    requests = [turn for turn in with_content if _is_request(turn)]
    replies = [turn for turn in with_content if not _is_request(turn)]

    ids = set()
    for group, count in ((requests, _REQUESTS_SHOWN), (replies, _REPLIES_SHOWN)):
        new = [turn.id for turn in group[-2 * count :] if _adds_to_brief(turn, memos, now)]
        ids.update(new[-count:])
    if not ids:
        return []
    # A closing "yes" and "Done." say little, but without them the work would look unfinished.
    for turn in recent[-2:]:
        if turn not in with_content or _adds_to_brief(turn, memos, now):
            ids.add(turn.id)
    return [turn for turn in recent if turn.id in ids]


def _is_request(turn: Memo) -> bool:
    return turn.metadata.get("speaker") == turns.PERSON


def _adds_to_brief(turn: Memo, memos: Sequence[Memo], now: int) -> bool:
    """Tell whether a turn is more than a repeat of a memo.

    The brief has a current memo already, and an outdated one must not come back through a turn.
    """
    text = turn.content
    if len(text) >= 2 * _COMPARED_CHARS:
        text = f"{text[:_COMPARED_CHARS]}\n{text[-_COMPARED_CHARS:]}"
    for memo in memos:
        is_repeat = overlap.adds_nothing if memo.is_current(now) else overlap.repeats
        if is_repeat(text, memo.content):
            return False
    return True


def _format_turn(turn: Memo) -> str:
    """Format a turn as one line. A long one keeps its end, where what is left to do tends to be."""
    label, chars = ("Asked", _REQUEST_CHARS) if _is_request(turn) else ("Outcome", _OUTCOME_CHARS)
    budget = chars // 3
    text = display.visible(" ".join(turn.content.split()))
    if display.tokens(text) > budget:
        start = display.clip(text, budget // 2)
        end = display.clip(text[::-1], budget // 2)[::-1]
        text = f"{start} … {end}"
    return f"[{turn.id}] {label}: {display.inert(text)}"


def _edited_files(caller: Caller, conversation_id: str, recent: Sequence[Memo]) -> list[str]:
    """List the files that a conversation edited, the latest first, each once."""
    edited: list[str] = []
    for turn in recent:
        if isinstance(files := turn.metadata.get("files"), list):
            edited += [str(file) for file in files]
    edited += session_state.edits(caller.home, conversation_id)
    return list(dict.fromkeys(reversed(edited)))
