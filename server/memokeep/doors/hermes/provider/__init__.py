"""Memokeep as a Hermes Agent memory provider. `memokeep install hermes` copies this folder.

It runs in Hermes' own Python, so it uses the standard library alone and decides nothing.
"""

import json
import logging
import os
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider

from .bridge import bridge
from .schemas import SETTINGS, SYSTEM_PROMPT, TOOLS, WRITING_TOOLS

_RECALL_SECONDS = 2.5
_TOOL_SECONDS = 20.0
_SHUTDOWN_SECONDS = 3.0
_UNATTENDED = ("cron", "subagent")
_log = logging.getLogger(__name__)


class MemokeepProvider(MemoryProvider):  # type: ignore[misc]
    name = "memokeep"

    def is_available(self) -> bool:
        return bridge.is_installed()

    def initialize(self, session_id: str, **given: Any) -> None:
        home, platform = str(given.get("hermes_home", "")), str(given.get("platform") or "cli")
        settings = _settings(home)
        person = str(given.get("user_id") or given.get("user_id_alt") or given.get("chat_id") or "")
        is_shared = str(settings.get("share_between_people")).lower() in ("true", "yes")
        self._visitor = {
            "conversation": session_id,
            "folder": home if person else os.getcwd(),
            "hermes_home": home,
            "profile": str(given.get("agent_identity") or ""),
            "namespace": str(settings.get("namespace") or ""),
            "platform": platform,
            "person": "" if is_shared else person,
        }
        is_primary = given.get("agent_context", "primary") == "primary"
        self._may_write = is_primary and platform not in _UNATTENDED
        self._warn = given.get("warning_callback") or _log.warning
        bridge.start()

    def system_prompt_block(self) -> str:
        return SYSTEM_PROMPT

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        given = {"prompt": str(query), "may_write": self._may_write}
        answer = bridge.ask("recall", self._visitor, given, _RECALL_SECONDS)
        return str(answer.get("result", ""))

    def sync_turn(
        self, user_content: str, assistant_content: str, *, session_id: str = "", **_: Any
    ) -> None:
        said = {"prompt": str(user_content or ""), "reply": str(assistant_content or "")}
        self._write("turn", said, session_id)

    def on_memory_write(
        self, action: str, target: str, content: str, metadata: dict[str, Any] | None = None
    ) -> None:
        about = metadata or {}
        if about.get("execution_context") not in _UNATTENDED:
            old = "" if action == "add" else str(about.get("old_text") or "")
            new, old = ("", old or content) if action == "remove" else (content, old)
            self._write("mirror", {"target": target, "new": new, "old": old})

    def on_session_switch(self, new_session_id: str, **_: Any) -> None:
        self._visitor = self._visitor | {"conversation": new_session_id}

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return TOOLS

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **_: Any) -> str:
        if tool_name in WRITING_TOOLS and not self._may_write:
            return json.dumps({"error": "Memory is read-only in a cron run or a subagent."})
        answer = bridge.ask(tool_name, self._visitor, args, _TOOL_SECONDS)
        return json.dumps(answer.get("result", answer), ensure_ascii=False)

    def get_config_schema(self) -> list[dict[str, Any]]:
        return SETTINGS

    def save_config(self, values: dict[str, Any], hermes_home: str) -> None:
        text = json.dumps(_settings(hermes_home) | values, indent=2)
        Path(hermes_home, "memokeep.json").write_text(f"{text}\n", encoding="utf-8")

    def shutdown(self) -> None:
        bridge.settle(_SHUTDOWN_SECONDS)

    def _write(self, operation: str, arguments: dict[str, str], conversation: str = "") -> None:
        if self._may_write:
            visitor = self._visitor | ({"conversation": conversation} if conversation else {})
            bridge.tell(operation, visitor, arguments, self._report)

    def _report(self, answer: dict[str, Any]) -> None:
        if "error" in answer:
            self._warn(f"Memokeep could not save that. {answer['error']}")
        elif answer.get("result"):
            self._warn(answer["result"])


def _settings(hermes_home: str) -> dict[str, Any]:
    """A file that cannot be read shares nothing."""
    path = Path(hermes_home, "memokeep.json")
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        _log.warning("Memokeep cannot read %s: %s. Correct or delete it.", path, error)
        return {}


def register(ctx: Any) -> None:
    ctx.register_memory_provider(MemokeepProvider())
