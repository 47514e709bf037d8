"""The hooks' part in the reader's work: asking for a background run, and giving its receipt."""

from contextlib import suppress

from memokeep import claude_setup
from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import StoreUnavailable
from memokeep.memo import CLAUDE_CODE

# A conversation is read when it ends. A long one is also read each time it has grown by this much.
_UNREAD_PROMPTS = 25


def note_provider(event: Event) -> None:
    """Note who serves a Claude Code conversation, so that the reader sends it to no other."""
    if (
        event.client == CLAUDE_CODE
        and event.conversation
        and event.settings.choices.journal_prompts
    ):
        provider = claude_setup.provider(event.environ)
        session_state.note_provider(event.settings.home, event.conversation, provider)


def after_reply(event: Event, reply: Reply) -> None:
    """Ask for the reader each time that a long conversation has grown enough."""
    if event.settings.choices.learn and (caller := event.caller_if_in_use()):
        unread = caller.store.readings.count_unread(event.conversation)
        reply.starts_reader = unread > 0 and unread % _UNREAD_PROMPTS == 0


def at_start(event: Event, caller: Caller, reply: Reply) -> None:
    """Show what was learned since the last start, and read what an earlier run has left."""
    is_seen = not (event.is_scripted or event.fields.get("source") == "compact")
    if not (event.settings.choices.learn and is_seen):
        return
    from memokeep.actions.reader import report
    from memokeep.doors.render import brief, replies

    reply.starts_reader = True
    with suppress(StoreUnavailable):  # The next start gives it.
        if found := report.take_receipt(caller):
            undo = event.dialect.undo_wording["revert"]
            reply.person.append(brief.learned_receipt(replies.for_agents(found), undo))
