"""Reading the journal by conversation."""

from contextlib import suppress

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import search
from memokeep.errors import Refused
from memokeep.memo import KEPT, Filter, Memo
from memokeep.rules import turns
from memokeep.store.turns import Conversation
from memokeep.text import display, overlap

_KEPT_WITHIN = 30 * clock.SECOND  # A prompt is journaled just after what was captured from it.
_TURNS_BACK = 20


def list_conversations(
    caller: Caller, filters: Filter, limit: int
) -> list[tuple[Conversation, Memo]]:
    """List the latest conversations, each with its first turn."""
    caller.require_enabled()
    search.check_limit(limit)
    with caller.store.reading():
        found = caller.store.turns.conversations(filters, clock.now())[:limit]
        openings = caller.store.memos.get([each.opening for each in found])
    return [(each, openings[each.opening]) for each in found]


def turns_of(caller: Caller, name: str) -> list[Memo]:
    """Return the turns of a conversation of any project, by its id or the start of it."""
    caller.require_enabled()
    filters, now = caller.here._replace(project=None, archived=True), clock.now()
    known = {each.id for each in caller.store.turns.conversations(filters, now)}
    return caller.store.turns.of(resolve_id(name, known), filters, now)


def source_turn(caller: Caller, memo: Memo) -> Memo | None:
    """Find the turn that a memo was taken from, or else the prompt being worked on."""
    filters, now = caller.here._replace(project=None, archived=True), clock.now()
    said_in = [] if memo.origin.conversation else caller.store.occurrences.of(memo.id)
    if named := memo.metadata.get("turn") or (said_in and said_in[0].turn):  # As after an edit.
        with suppress(Refused):  # An agent can put any id there.
            turn = caller.memo(str(named))
            is_in_view = turn.conversation and turn.state.status in KEPT
            return turn if is_in_view and memo.state.project in (None, turn.state.project) else None
        return None
    if memo.conversation or not memo.origin.conversation:
        return None
    filters = filters._replace(until=memo.said_at + _KEPT_WITHIN)
    recent = caller.store.turns.of(memo.origin.conversation, filters, now, _TURNS_BACK)[::-1]
    prompts = [turn for turn in recent if turn.metadata.get("speaker") == turns.PERSON]
    repeating = [turn for turn in prompts if overlap.repeats(turn.content, memo.content)]
    earlier = [
        turn for turn in prompts if turn.said_at <= memo.said_at and memo.origin.is_tool_call
    ]
    return next(iter(repeating or earlier), None)


def resolve_id(name: str, known: set[str]) -> str:
    """Return the known id that is or begins with a name, and refuse unless just one does."""
    matching = [name] if name in known else [each for each in known if each.startswith(name)]
    if len(matching) != 1:
        count = "More than one conversation" if matching else "No conversation"
        raise Refused(
            f"{count} begins with {display.one_line(name, 60)!r}. "
            "`memokeep journal list --all-projects` shows their ids."
        )
    return matching[0]
