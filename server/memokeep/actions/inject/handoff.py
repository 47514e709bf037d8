"""Where work stopped: the end of one conversation, in a few lines."""

from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.git.checkout import branch_of, checkout_of
from memokeep.memo import CLAUDE_CODE, Memo
from memokeep.rules import turns
from memokeep.text import display, overlap, words

_FRESH = 30 * clock.DAY
_LOOKED_BACK = 200
_TURNS_READ = 30
_REQUESTS = 3
_REQUEST_CHARS, _OUTCOME_CHARS, _FILES_CHARS = 130, 300, 160
_MEMOS_CHECKED = 100


class Handoff(NamedTuple):
    at: int
    branch: str
    lines: list[str]


def latest_conversation(caller: Caller) -> str:
    """The other conversation last at work here, in any client, on this branch if any was."""
    now = clock.now()
    filters = caller.here._replace(since=now - _FRESH)
    found = caller.store.turns.latest_turns(CLAUDE_CODE, filters, now, _LOOKED_BACK)
    others = [turn for turn in found if turn.conversation != caller.origin.conversation]
    branch = branch_of(checkout_of(caller.folder))
    on_branch = [turn for turn in others if turn.metadata.get("branch", "") == branch]
    return next((turn.conversation for turn in on_branch or others), "")


def build_handoff(caller: Caller, conversation: str) -> Handoff | None:
    if not (conversation and caller.project.journal):
        return None
    now = clock.now()
    said = caller.store.turns.of(conversation, caller.here, now, _TURNS_READ)
    said = [turn for turn in said if not turn.origin.is_tool_call]  # It could forge a request.
    memos = caller.store.memos.lately_changed(caller.here, now, _MEMOS_CHECKED) if said else []
    telling = [turn for turn in said if words.query_terms(turn.content[:_OUTCOME_CHARS])]
    asked = [turn for turn in telling if _is_request(turn)]
    replies = [turn for turn in telling if not _is_request(turn)]
    shown = {
        turn.id
        for some, most in ((asked, _REQUESTS), (replies, 1))
        for turn in [each for each in some[-2 * most :] if _adds_to_brief(each, memos, now)][-most:]
    }
    if not shown:
        return None
    # A closing "yes" and "Done." say little, but without them the work would look unfinished.
    shown |= {
        turn.id for turn in said[-2:] if turn not in telling or _adds_to_brief(turn, memos, now)
    }
    lines = [_line(turn) for turn in said if turn.id in shown]
    if edited := _edited(caller, conversation, said):
        lines.append(f"Files edited: {display.inert(display.one_line(edited, _FILES_CHARS))}")
    return Handoff(said[-1].said_at, str(said[-1].metadata.get("branch", "")), lines)


def _is_request(turn: Memo) -> bool:
    return turn.metadata.get("speaker") == turns.PERSON


def _adds_to_brief(turn: Memo, memos: list[Memo], now: int) -> bool:
    """The brief has a current memo already, and one that is out of use must not slip back in."""
    ends, reach = turn.content, 4 * _OUTCOME_CHARS
    ends = ends if len(ends) < 2 * reach else f"{ends[:reach]}\n{ends[-reach:]}"
    return not any(
        (overlap.adds_nothing if memo.is_current(now) else overlap.repeats)(ends, memo.content)
        for memo in memos
    )


def _line(turn: Memo) -> str:
    label, most = ("Asked", _REQUEST_CHARS) if _is_request(turn) else ("Outcome", _OUTCOME_CHARS)
    text, budget = display.visible(" ".join(turn.content.split())), most // 3
    if display.tokens(text) > budget:  # What is left to do tends to come last.
        end = display.clip(text[::-1], budget // 2)[::-1]
        text = f"{display.clip(text, budget // 2)} … {end}"
    return f"[{turn.id}] {label}: {display.inert(text)}"


def _edited(caller: Caller, conversation: str, said: list[Memo]) -> str:
    lists = (turn.metadata.get("files") for turn in said)
    earlier = [str(file) for listed in lists if isinstance(listed, list) for file in listed]
    return ", ".join(
        dict.fromkeys([*earlier, *session_state.edits(caller.home, conversation)][::-1])
    )
