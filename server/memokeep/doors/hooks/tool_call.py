"""PreToolUse: show a memo at the command or file it is about, and a file's history at an edit."""

import os
import re
from contextlib import suppress

from memokeep import paths
from memokeep.actions.caller import Caller
from memokeep.actions.inject import triggers
from memokeep.actions.journal import session_state
from memokeep.doors.hooks import prefilter
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import StoreUnavailable
from memokeep.memo import Memo, TriggerKind
from memokeep.rules import shell
from memokeep.system.platform import spelling
from memokeep.templates import notices
from memokeep.text import display

_EDIT_FIELDS = ("old_string", "new_string", "content", "new_source")
_REASON_CHARS = 300
_SETS_LEARN = (
    r"""(?i)(?<!\S)config\s[^\n;|&]{0,80}?(?<![\w-])learn(?:_from)?["']?\s++"""
    r"""(?!["']?(?:false|off|no)\b|--reset)[\w"'$-]"""
)


def on_tool_call(event: Event, reply: Reply) -> None:
    """Show the memos about a command or a file, and hold the call if one asks for that."""
    command = event.fields.get("tool_input.command")
    if _may_switch_reader_on(event):
        reply.hold_reasons.append(notices.SWITCHES_READER_ON)
    subjects = {TriggerKind.COMMAND: command} if command else {}
    try:
        show_triggered(event, reply, subjects, with_file=True)
    except Exception as error:
        _ask_if_maybe_held(event, reply, error)
        raise
    if not event.settings.has_store:
        _ask_if_maybe_held(event, reply, StoreUnavailable(notices.STORE_MISSING))
    if prefilter.lacks_triggers_file(event.home):
        from memokeep.actions import trigger_index

        with suppress(StoreUnavailable):
            trigger_index.republish(event.caller.store, event.home)
    is_edit = event.given_path and event.fields.get("tool_name") != "Read"
    if is_edit and event.settings.choices.history and (caller := event.caller_if_in_use()):
        _show_file_history(event, reply, caller)


def _ask_if_maybe_held(event: Event, reply: Reply, error: Exception) -> None:
    """Hold a step that could not be looked up, if it has the words of some hold."""
    from memokeep.actions import errorlog

    fields = {'"command"': event.fields.get("tool_input.command"), '_path"': event.given_path}
    step = " ".join(f"{name} {text}" for name, text in fields.items() if text)
    if prefilter.may_be_held(event.home, step.encode(errors="replace")):
        reply.hold_reasons.append(notices.MAY_BE_HELD.format(cause=errorlog.cause_of(error)))


def on_schedule(event: Event, reply: Reply) -> None:
    """Note a prompt that the agent schedules, since it will arrive with no sign of its author."""
    if prompt := event.fields.get("tool_input.prompt"):
        scope = event.folder if event.fields.get("tool_input.durable") else event.conversation
        session_state.note_scheduled(event.home, scope, prompt)


def on_move(event: Event, reply: Reply) -> None:
    """Note that the agent has entered or left a worktree."""
    event.note_place()


def _may_switch_reader_on(event: Event) -> bool:
    """Tell whether a step sets `learn` or `learn_from`, by command or in the settings file."""
    command = shell.joined(event.fields.get("tool_input.command", ""))
    tool_input = " ".join(
        text for key, text in event.fields.items() if key.startswith("tool_input.")
    )
    settings = spelling.slashed(paths.settings_file(os.path.basename(event.home))).lower()
    is_writing = "learn" in tool_input and settings in re.sub(r"[\\/]+", "/", tool_input.lower())
    return is_writing or bool(re.search(_SETS_LEARN, command))


def _show_file_history(event: Event, reply: Reply, caller: Caller) -> None:
    """Show the commits that explain a file, at an agent's first edit of it."""
    from memokeep.actions.inject import file_history, history_lines  # Late, for the commands' sake.

    name = event.fields.get("agent_id", "") + event.given_path
    if not session_state.first_edit(caller.home, event.conversation, name):
        return
    edit = "\n".join(event.fields.get(f"tool_input.{field}", "") for field in _EDIT_FIELDS)
    path = event.file_from(caller.folder)
    notes = file_history.explaining(caller, path, edit)
    if not event.is_subagent:
        shown = caller.store.injections.shown(event.conversation)
        notes = [note for note in notes if note.id not in shown]
    if lines := history_lines.notes_once(caller, notes, event.audience, "file"):
        file = display.inert(display.one_line(path, _REASON_CHARS))
        caption = notices.FILE_HISTORY.format(file=file)
        reply.agent.append(notices.HISTORY.format(caption=caption, lines=lines))


def show_triggered(
    event: Event, reply: Reply, subjects: dict[TriggerKind, str], *, with_file: bool = False
) -> None:
    """Show the memos that a tool call triggers, and ask for approval if one is a hold.

    `with_file` also matches the tool's file, by its path in each project that counts here.
    """
    if not event.settings.has_store:
        return
    callers = [event.caller, *event.caller.outer_callers()]
    lines: list[str] = []
    holding: list[Memo] = []
    for each in (caller for caller in callers if caller.project.enabled):
        path = event.file_from(each.folder) if with_file else ""
        here = {**subjects, TriggerKind.FILE: path} if path else subjects
        hits = triggers.match_tool_call(each, here, event.audience)
        lines, holding = lines + hits.lines, holding + hits.holding
    if lines:
        reply.agent.append(notices.AT_STEP.format(lines="\n".join(lines)))
    if holding:
        memo = holding[0]
        text = display.one_line(memo.content, _REASON_CHARS)
        reply.hold_reasons.append(notices.HELD.format(text=text, id=memo.id))


HANDLERS = {"step": on_tool_call, "schedule": on_schedule, "move": on_move}
