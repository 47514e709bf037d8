"""PostToolUse and PostToolUseFailure: show what is known of an error, and learn its fix."""

from contextlib import suppress

from memokeep.actions.caller import Caller
from memokeep.actions.inject import history_lines
from memokeep.actions.journal import fixes, record
from memokeep.doors.hooks.event import Event, Reply
from memokeep.doors.hooks.tool_call import show_triggered
from memokeep.errors import Refused, StoreUnavailable
from memokeep.git.checkout import checkout_of
from memokeep.memo import TriggerKind
from memokeep.rules import failures
from memokeep.templates import notices

_OUTPUT_CHARS = 50_000  # At each end.
_OUTPUT_FIELDS = ("error", "tool_response", "tool_response.stdout", "tool_response.stderr")
# With one of these set, a command has neither failed nor succeeded.
_UNFINISHED_FIELDS = (
    "is_interrupt",
    "tool_response.interrupted",
    "tool_response.backgroundTaskId",
    "tool_input.run_in_background",
)


def on_failure(event: Event, reply: Reply) -> None:
    """Show the memos and the fix for a tool's error."""
    show_triggered(event, reply, {TriggerKind.ERROR: _output(event)})
    _follow_command(event, reply, has_failed=True)


def on_result(event: Event, reply: Reply) -> None:
    """Follow a command that exited with 0. Behind a pipe, it may have failed all the same."""
    if failures.hides_status(event.fields.get("tool_input.command", "")):
        show_triggered(event, reply, {TriggerKind.ERROR: _output(event)})
    _follow_command(event, reply, has_failed=False)


def _follow_command(event: Event, reply: Reply, *, has_failed: bool) -> None:
    command = event.fields.get("tool_input.command", "")
    is_unfinished = any(event.fields.get(name) for name in _UNFINISHED_FIELDS)
    if not command or is_unfinished or not (caller := event.caller_if_in_use()):
        return
    signatures, choices = [], event.settings.choices
    if has_failed or failures.hides_status(command):
        top = checkout_of(caller.folder).top
        signatures = failures.signatures(_output(event), has_failed=has_failed, top=top)
    if signatures and choices.history:
        _show_fix(event, reply, record.with_journal_switches(caller, choices), signatures)
    if not fixes.is_on_record(caller, choices):
        return
    # Like a turn, a fix is not worth troubling the person for.
    with suppress(StoreUnavailable, Refused, OSError):
        if signatures:
            fixes.note_failure(caller, command, signatures[0])
        elif not has_failed and failures.shows_success(command, _output(event)):
            fixes.note_success(caller, command)


def _show_fix(event: Event, reply: Reply, caller: Caller, signatures: list[str]) -> None:
    note = fixes.find_fix(caller, signatures, event.fields["tool_input.command"])
    if note and (shown := history_lines.notes_once(caller, [note], event.audience, "error")):
        reply.agent.append(notices.HISTORY.format(caption=notices.PAST_FIX, lines=shown))


def _output(event: Event) -> str:
    text = "\n".join(event.fields.get(name, "") for name in _OUTPUT_FIELDS)
    return text if len(text) <= 2 * _OUTPUT_CHARS else text[:_OUTPUT_CHARS] + text[-_OUTPUT_CHARS:]


HANDLERS = {"failure": on_failure, "result": on_result}
