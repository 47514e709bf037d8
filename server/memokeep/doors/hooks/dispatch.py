"""Every client's hooks: JSON in, JSON out, and never an error that could block a prompt."""

import json
import os
from collections.abc import Mapping

from memokeep import clock, limits, paths
from memokeep.doors.hooks.dialects import DIALECTS, Dialect
from memokeep.doors.hooks.event import Event, Reply
from memokeep.doors.session import Session
from memokeep.errors import MemokeepError as MemokeepError
from memokeep.memo import CLAUDE_CODE
from memokeep.search import keyword
from memokeep.system import ipc
from memokeep.templates import notices

_PATHS = ("cwd", "transcript_path", "tool_input.file_path", "tool_input.notebook_path")
_NAMES = {
    "prompt": "UserPromptSubmit",
    "start": "SessionStart",
    "subagent": "SubagentStart",
    "step": "PreToolUse",
    "failure": "PostToolUseFailure",
}


def answer_here(
    name: str, payload: bytes, environ: Mapping[str, str], client: str = "", began: int = 0
) -> bytes:
    session = Session(keyword.find, is_hook=True)
    output = answer(name, payload, environ, session, client=client, began=began)
    session.leave()
    return output


def answer(
    name: str,
    payload: bytes,
    environ: Mapping[str, str],
    session: Session,
    deadline: float = float("inf"),
    cwd: str = os.curdir,
    client: str = "",
    began: int = 0,
) -> bytes:
    client = client or CLAUDE_CODE
    dialect, reply = DIALECTS[client], Reply()
    if len(payload) > limits.HOOK_INPUT_BYTES:
        if name == "prompt":
            reply.person.append(notices.TOO_LARGE.format(limit=limits.HOOK_INPUT_BYTES))
        return _output(name, reply, dialect)
    try:
        fields = json.loads(
            payload if b"\0" in payload[:4] else payload.decode("utf-8-sig", "replace")
        )
    except (ValueError, RecursionError):
        fields = None
    # Cursor runs the hooks of Claude Code's plugins too, on top of its own.
    if not isinstance(fields, dict) or (dialect.has_plugin and "cursor_version" in fields):
        return b"{}"
    fields.update(dialect.translate(fields))
    texts = {key: value for key, value in fields.items() if isinstance(value, str)}
    if isinstance(given := fields.get("tool_input"), dict):
        texts |= {
            f"tool_input.{key}": value for key, value in given.items() if isinstance(value, str)
        }
    texts = {key: text for key, text in texts.items() if key not in _PATHS or _is_path(text)}
    # The payload's folder follows the agent's `cd`; the server and the CLI stay at the launch.
    launch = environ.get("CLAUDE_PROJECT_DIR") if dialect.names_project else None
    folder = launch or texts.get("cwd") or cwd
    event = Event(texts, folder, environ, session, deadline, client, began or clock.now())
    try:
        _handle(name, event, reply)
    except Exception as error:
        _report(name, event, reply, error)
    output = _output(name, reply, dialect)
    return output + ipc.START_READER + os.fsencode(folder) if reply.starts_reader else output


def _is_path(text: str) -> bool:
    return "\0" not in text and text == text.encode(errors="replace").decode()


def _output(name: str, reply: Reply, dialect: Dialect) -> bytes:
    if not dialect.context_key:
        return json.dumps(_nested(name, reply)).encode()
    told = list(reply.agent)
    if reply.person and not dialect.shows_notices:
        from memokeep.text import display

        told.append(notices.PASS_ON.format(notice=display.inert(" ".join(reply.person))))
    is_heard = name == "start" or (name == "prompt" and dialect.recalls)
    return json.dumps({dialect.context_key: "\n".join(told)} if told and is_heard else {}).encode()


def _nested(name: str, reply: Reply) -> dict[str, object]:
    specific = {"additionalContext": "\n".join(reply.agent)} if reply.agent else {}
    if reply.hold:
        specific |= {"permissionDecision": "ask", "permissionDecisionReason": reply.hold[0]}
    output: dict[str, object] = {"systemMessage": " ".join(reply.person)} if reply.person else {}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": _NAMES[name], **specific}
    return output


def _handle(name: str, event: Event, reply: Reply) -> None:
    if name == "prompt":
        from memokeep.doors.hooks import prompt

        prompt.submitted(event, reply)
    elif name in ("step", "failure"):
        from memokeep.doors.hooks import tool_call

        tool_call.HANDLERS[name](event, reply)
    elif name in ("edit", "stop"):
        from memokeep.doors.hooks import journal

        journal.HANDLERS[name](event, reply)
    else:
        from memokeep.doors.hooks import conversation

        conversation.HANDLERS[name](event, reply)


def _report(name: str, event: Event, reply: Reply, error: Exception) -> None:
    from memokeep.actions import errorlog

    home = paths.home_folder(event.environ)
    cause = errorlog.cause_of(error)
    if errorlog.first_time(home, event.conversation, cause):
        errorlog.log(home, f"{name} hook: {cause}")
        if not reply.person:
            reply.person.append(notices.NOT_WORKING.format(cause=cause))
