"""Parsing a hook's event, calling its handler, and wording the answer for the client.

It takes JSON and returns JSON, and never raises an error that could block a prompt.
"""

import json
import os
from collections.abc import Mapping

from memokeep import clock, limits
from memokeep.doors.hooks.dialects import DIALECTS, Dialect
from memokeep.doors.hooks.event import Event, Reply
from memokeep.doors.hooks.main import START_READER
from memokeep.doors.session import Session
from memokeep.memo import CLAUDE_CODE
from memokeep.search import keyword
from memokeep.templates import notices

_PATH_FIELDS = ("cwd", "transcript_path", "tool_input.file_path", "tool_input.notebook_path")
_CLAUDE_EVENT_NAMES = {
    "prompt": "UserPromptSubmit",
    "start": "SessionStart",
    "subagent": "SubagentStart",
    "step": "PreToolUse",
    "failure": "PostToolUseFailure",
    "result": "PostToolUse",
    "answer": "PostToolUse",
}


def answer_here(
    name: str, payload: bytes, environ: Mapping[str, str], client: str = "", started_at: int = 0
) -> bytes:
    """Answer an event in the hook's own process, where search is by keyword alone."""
    session = Session(keyword.find, is_hook=True)
    output = answer(name, payload, environ, session, client=client, started_at=started_at)
    session.prepare_to_exit()
    return output


def answer(
    name: str,
    payload: bytes,
    environ: Mapping[str, str],
    session: Session,
    deadline: float = float("inf"),
    cwd: str = os.curdir,
    client: str = "",
    started_at: int = 0,
) -> bytes:
    """Return the JSON that answers an event.

    If the reader should be started, `START_READER` and the project's folder follow the JSON.
    """
    client = client or CLAUDE_CODE
    dialect, reply = DIALECTS[client], Reply()
    if len(payload) > limits.HOOK_INPUT_BYTES:
        if name == "prompt":
            reply.person.append(notices.TOO_LARGE.format(limit=limits.HOOK_INPUT_BYTES))
        return _output(name, reply, dialect)
    fields = _parse(payload)
    # Cursor runs the hooks of Claude Code's plugins too, on top of its own.
    if fields is None or (dialect.has_plugin and "cursor_version" in fields):
        return b"{}"
    fields.update(dialect.translate(fields))
    texts = _text_fields(fields)
    # The payload's folder follows the agent's `cd`, and `workplace.py` says when that counts.
    project_folder = environ.get("CLAUDE_PROJECT_DIR") if dialect.sets_project_dir else None
    folder = project_folder or texts.get("cwd") or cwd
    event = Event(texts, folder, environ, session, deadline, client, started_at or clock.now())
    event.tool_response = fields.get("tool_response")
    try:
        _handle(name, event, reply)
    except Exception as error:
        _report_error(name, event, reply, error)
    output = _output(name, reply, dialect)
    return output + START_READER + os.fsencode(folder) if reply.starts_reader else output


def _parse(payload: bytes) -> dict[str, object] | None:
    """Return the payload's JSON object, or None if it holds none."""
    is_wide = b"\0" in payload[:4]  # UTF-16 or UTF-32, which `json` detects by itself.
    try:
        text = payload if is_wide else payload.decode(errors="replace").removeprefix("\ufeff")
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def _text_fields(fields: Mapping[str, object]) -> dict[str, str]:
    """Return the strings and the flags that are set, with a tool's as in "tool_input.NAME"."""
    flat = dict(fields)
    for name in ("tool_input", "tool_response"):
        if isinstance(inner := fields.get(name), dict):
            flat |= {f"{name}.{key}": value for key, value in inner.items()}
    texts = {
        key: str(value) for key, value in flat.items() if isinstance(value, str) or value is True
    }
    return {key: text for key, text in texts.items() if key not in _PATH_FIELDS or _is_path(text)}


def _is_path(text: str) -> bool:
    return "\0" not in text and text == text.encode(errors="replace").decode()


def _output(name: str, reply: Reply, dialect: Dialect) -> bytes:
    notice = " ".join(reply.person)
    if notice and not dialect.shows_notices:
        from memokeep.text import display

        notice = notices.PASS_ON.format(notice=display.inert(notice))
    if not dialect.context_key:
        return json.dumps(_claude_style_output(name, reply, notice)).encode()
    context = "\n".join(filter(None, [*reply.agent, notice]))
    if not context or name not in ("start", "prompt"):
        return b"{}"
    proceed = {dialect.proceed_key: True} if dialect.proceed_key and name == "prompt" else {}
    return json.dumps({**proceed, dialect.context_key: context}).encode()


def _claude_style_output(name: str, reply: Reply, notice: str) -> dict[str, object]:
    specific = {"additionalContext": "\n".join(reply.agent)} if reply.agent else {}
    if reply.hold_reasons:
        specific |= {"permissionDecision": "ask", "permissionDecisionReason": reply.hold_reasons[0]}
    output: dict[str, object] = {"systemMessage": notice} if notice else {}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": _CLAUDE_EVENT_NAMES[name], **specific}
    return output


def _handle(name: str, event: Event, reply: Reply) -> None:
    if name == "prompt":
        from memokeep.doors.hooks import prompt

        prompt.on_prompt(event, reply)
    elif name in ("step", "schedule", "move"):
        from memokeep.doors.hooks import tool_call

        tool_call.HANDLERS[name](event, reply)
    elif name in ("failure", "result"):
        from memokeep.doors.hooks import command_result

        command_result.HANDLERS[name](event, reply)
    elif name in ("answer", "edit", "stop"):
        from memokeep.doors.hooks import journal

        journal.HANDLERS[name](event, reply)
    else:
        from memokeep.doors.hooks import conversation

        conversation.HANDLERS[name](event, reply)


def _report_error(name: str, event: Event, reply: Reply, error: Exception) -> None:
    """Log a handler's failure and tell the person, once in each conversation."""
    from memokeep.actions import errorlog

    home = event.home
    cause = errorlog.cause_of(error)
    if errorlog.first_time(home, event.conversation, cause):
        errorlog.log(home, f"{name} hook: {cause}")
        if not reply.person:
            reply.person.append(notices.NOT_WORKING.format(cause=cause))
