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


def before(event: Event, reply: Reply) -> None:
    fields, step = event.fields, {}
    if command := fields.get("tool_input.command"):
        step[TriggerKind.COMMAND] = command
    if path := event.file:
        step[TriggerKind.FILE] = path
    if _may_switch_reader_on(event):
        reply.hold.append(notices.SWITCHES_READER_ON)
    _cue(event, reply, step)


def _may_switch_reader_on(event: Event) -> bool:
    """Tell whether a step sets `learn`, by the command or by writing Memokeep's event.settings."""
    command = event.fields.get("tool_input.command", "")
    given = " ".join(text for key, text in event.fields.items() if key.startswith("tool_input."))
    home = os.path.basename(paths.home_folder(event.environ))
    is_writing = f"{home}/settings.json" in given and "learn" in given
    return is_writing or bool(re.search(_SETS_LEARN, command))


def failed(event: Event, reply: Reply) -> None:
    error = event.fields.get("error", "")
    if len(error) > 2 * _ERROR_CHARS:
        error = error[:_ERROR_CHARS] + error[-_ERROR_CHARS:]
    _cue(event, reply, {TriggerKind.ERROR: error})


def _cue(event: Event, reply: Reply, step: dict[TriggerKind, str]) -> None:
    if not (caller := event.caller_if_in_use()):
        return
    # A subagent sees none of what its parent was shown, and a prompt may be long past.
    reader = f"{event.conversation}/step {event.fields.get('agent_id', '')[:100]!a}"
    lines, holding = triggers.match_tool_call(caller, step, reader)
    if lines:
        reply.agent.append(notices.AT_STEP.format(lines="\n".join(lines)))
    for memo in holding[:1]:
        text = display.one_line(memo.content, _REASON_CHARS)
        reply.hold.append(notices.HELD.format(text=text, id=memo.id))


HANDLERS = {"step": before, "failure": failed}
