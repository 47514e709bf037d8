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
    """Passes each of Hermes' calls on to the Memokeep process."""

    name = "memokeep"

    def is_available(self) -> bool:
        """Tell whether Memokeep is installed, and not switched off for this run."""
        is_on = os.environ.get("MEMOKEEP_OFF", "") in ("", "0", "false", "no")
        return is_on and bridge.is_installed()

    def initialize(self, session_id: str, **given: Any) -> None:
        """Note who is speaking and whether this run may write, and start the process."""
        home, platform = str(given.get("hermes_home", "")), str(given.get("platform") or "cli")
        settings = _load_settings(home)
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
        """Return what Hermes' model is told about Memokeep."""
        return SYSTEM_PROMPT

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        """Return what the model should be told before this prompt, or "" if that comes too late."""
        given = {"prompt": str(query), "may_write": self._may_write}
        answer = bridge.request_and_wait("recall", self._visitor, given, _RECALL_SECONDS)
        return str(answer.get("result", ""))

    def sync_turn(
        self, user_content: str, assistant_content: str, *, session_id: str = "", **_: Any
    ) -> None:
        """Send a finished turn to be captured and journaled, without waiting."""
        turn = {"prompt": str(user_content or ""), "reply": str(assistant_content or "")}
        self._write("turn", turn, session_id)

    def on_memory_write(
        self, action: str, target: str, content: str, metadata: dict[str, Any] | None = None
    ) -> None:
        """Mirror an edit of Hermes' own memory files."""
        details = metadata or {}
        if details.get("execution_context") in _UNATTENDED:
            return
        old_text = str(details.get("old_text") or "")
        if action == "add":
            new, old = content, ""
        elif action == "remove":
            new, old = "", old_text or content
        else:
            new, old = content, old_text
        self._write("mirror", {"target": target, "new": new, "old": old})

    def on_session_switch(self, new_session_id: str, **_: Any) -> None:
        """Follow Hermes to another conversation."""
        self._visitor = self._visitor | {"conversation": new_session_id}

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        """Return the tools that Hermes' model may call."""
        return TOOLS

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **_: Any) -> str:
        """Run a tool, and return its result or its error as JSON."""
        if tool_name in WRITING_TOOLS and not self._may_write:
            return json.dumps({"error": "Memory is read-only in a cron run or a subagent."})
        answer = bridge.request_and_wait(tool_name, self._visitor, args, _TOOL_SECONDS)
        return json.dumps(answer.get("result", answer), ensure_ascii=False)

    def get_config_schema(self) -> list[dict[str, Any]]:
        """Return the settings that Hermes' set-up asks for."""
        return SETTINGS

    def save_config(self, values: dict[str, Any], hermes_home: str) -> None:
        """Merge settings into memokeep.json in Hermes' home."""
        text = json.dumps(_load_settings(hermes_home) | values, indent=2)
        Path(hermes_home, "memokeep.json").write_text(f"{text}\n", encoding="utf-8")

    def shutdown(self) -> None:
        """Wait a moment for the writes that are still on their way."""
        bridge.wait_until_idle(_SHUTDOWN_SECONDS)

    def _write(self, operation: str, arguments: dict[str, str], conversation: str = "") -> None:
        if self._may_write:
            visitor = self._visitor | ({"conversation": conversation} if conversation else {})
            bridge.send(operation, visitor, arguments, self._report)

    def _report(self, answer: dict[str, Any]) -> None:
        if "error" in answer:
            self._warn(f"Memokeep could not save that. {answer['error']}")
        elif answer.get("result"):
            self._warn(answer["result"])


def _load_settings(hermes_home: str) -> dict[str, Any]:
    """Read memokeep.json. One that cannot be read gives the defaults, which share nothing."""
    path = Path(hermes_home, "memokeep.json")
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        _log.warning("Memokeep cannot read %s: %s. Correct or delete it.", path, error)
        return {}


def register(ctx: Any) -> None:
    """Add the provider to Hermes, which calls this when it loads the plugin."""
    ctx.register_memory_provider(MemokeepProvider())
