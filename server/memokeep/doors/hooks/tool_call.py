"""PreToolUse and PostToolUseFailure: show a memo at the command, file or error it is about."""

import os
import re

from memokeep import paths
from memokeep.actions.inject import triggers
from memokeep.doors.hooks.event import Event, Reply
from memokeep.memo import TriggerKind
from memokeep.templates import notices
from memokeep.text import display

_ERROR_CHARS = 50_000
_REASON_CHARS = 300
_SETS_LEARN = (
    r"""(?i)(?<!\S)config\s[^\n;|&]{0,80}?(?<![\w-])learn["']?\s++"""
    r"""(?!["']?(?:false|off|no)\b|--reset)[\w"'$-]"""
)


def on_tool_call(event: Event, reply: Reply) -> None:
    """Show the memos about a command or a file, and hold the call if one asks for that."""
    subjects = {}
    if command := event.fields.get("tool_input.command"):
        subjects[TriggerKind.COMMAND] = command
    if path := event.file:
        subjects[TriggerKind.FILE] = path
    if _may_switch_reader_on(event):
        reply.hold_reasons.append(notices.SWITCHES_READER_ON)
    _show_triggered(event, reply, subjects)


def _may_switch_reader_on(event: Event) -> bool:
    """Tell whether a step sets `learn`, by the command or by writing Memokeep's settings."""
    command = event.fields.get("tool_input.command", "")
    tool_input = " ".join(
        text for key, text in event.fields.items() if key.startswith("tool_input.")
    )
    home = os.path.basename(paths.home_folder(event.environ))
    is_writing = paths.settings_file(home) in tool_input and "learn" in tool_input
    return is_writing or bool(re.search(_SETS_LEARN, command))


def on_tool_failure(event: Event, reply: Reply) -> None:
    """Show the memos about a tool's error."""
    error = event.fields.get("error", "")
    if len(error) > 2 * _ERROR_CHARS:
        error = error[:_ERROR_CHARS] + error[-_ERROR_CHARS:]
    _show_triggered(event, reply, {TriggerKind.ERROR: error})


def _show_triggered(event: Event, reply: Reply, subjects: dict[TriggerKind, str]) -> None:
    if not (caller := event.caller_if_in_use()):
        return
    # A subagent sees none of what its parent was shown, and a prompt may be long past.
    audience = f"{event.conversation}/step {event.fields.get('agent_id', '')[:100]!a}"
    lines, holding = triggers.match_tool_call(caller, subjects, audience)
    if lines:
        reply.agent.append(notices.AT_STEP.format(lines="\n".join(lines)))
    if holding:
        memo = holding[0]
        text = display.one_line(memo.content, _REASON_CHARS)
        reply.hold_reasons.append(notices.HELD.format(text=text, id=memo.id))


HANDLERS = {"step": on_tool_call, "failure": on_tool_failure}
