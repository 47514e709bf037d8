"""The models that can read the journal, and which of them may see a client's conversations."""

import json
import subprocess
import tempfile
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from memokeep import claude_setup
from memokeep.claude_setup import THIS_MACHINE
from memokeep.errors import ModelUnavailable, UnusableAnswer
from memokeep.llm.client import Llm
from memokeep.llm.json_answer import find_json_object
from memokeep.memo import CLAUDE_CODE
from memokeep.settings import Choices
from memokeep.system.platform import processes

_CLAUDE_FROM_NPM = "@anthropic-ai/claude-code/bin/claude.exe"
_CLAUDE_SECONDS = 240
_CLAUDE_OPTIONS = (
    "-p",
    "--safe-mode",
    "--tools",
    "",
    "--no-session-persistence",
    "--model",
    "haiku",
    "--output-format",
    "json",
    "--max-budget-usd",
    "0.50",
)
# The client would attach any file that the text names after an @, and retry for minutes.
_CLAUDE_VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "2"}
_TOKEN_FIELDS = (
    "input_tokens",
    "output_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
)


class Answer(NamedTuple):
    """The JSON object that a reader returned, and what it cost."""

    fields: Mapping[str, Any]
    tokens: int = 0  # Sent and received, or 0 if the model does not say.


class Reader(Protocol):
    """A model that reads conversations. Every failure is a `ModelUnavailable`."""

    @property
    def name(self) -> str:
        """Return the model's short name."""

    @property
    def description(self) -> str:
        """Return where the text goes, for the person who is asked to agree."""

    def ask(self, instructions: str, data: str, schema: Mapping[str, Any]) -> Answer:
        """Send instructions and a JSON document, and return the JSON object that comes back."""


class ClaudeReader(NamedTuple):
    """Claude Code's small model, run without tools under the person's own sign-in."""

    program: str
    environ: Mapping[str, str]
    name: str = "claude"
    description: str = "Claude Haiku, through your Claude Code sign-in"

    def ask(self, instructions: str, data: str, schema: Mapping[str, Any]) -> Answer:
        request = ("--system-prompt", instructions, "--json-schema", json.dumps(schema))
        try:
            with tempfile.TemporaryDirectory() as empty:  # No project's settings apply there.
                process = subprocess.run(
                    [self.program, *_CLAUDE_OPTIONS, *request],
                    input=data.replace("@", "\\u0040"),  # The same JSON, and no file's name.
                    capture_output=True,
                    cwd=empty,
                    env={**self.environ, **_CLAUDE_VARIABLES},
                    encoding="utf-8",
                    errors="replace",
                    timeout=_CLAUDE_SECONDS,
                )
        except subprocess.TimeoutExpired:
            raise UnusableAnswer(f"Claude gave no answer in {_CLAUDE_SECONDS} seconds.") from None
        except OSError as error:
            raise ModelUnavailable(f"`claude` cannot be run: {error}. Reinstall it.") from None
        result = find_json_object(process.stdout) or {}
        if process.returncode or result.get("is_error"):
            raise _failure(result, process.stderr)
        if not isinstance(fields := result.get("structured_output"), dict):
            raise UnusableAnswer("Claude's answer was not in the form asked for.", _tokens(result))
        return Answer(fields, _tokens(result))


class ConfiguredReader(NamedTuple):
    """The model that the person named in the settings."""

    choices: Choices
    key: str

    @property
    def name(self) -> str:
        return self.choices.llm_model

    @property
    def description(self) -> str:
        return f"{self.name}, at {self.choices.llm_url or self.choices.llm_api}"

    def ask(self, instructions: str, data: str, schema: Mapping[str, Any]) -> Answer:
        model = Llm(self.choices.llm_api, self.name, self.choices.llm_url, self.key)
        return Answer(model.ask(instructions, data))


def reader_for(
    client: str, provider: str, choices: Choices, environ: Mapping[str, str]
) -> Reader | None:
    """Choose the provider that already saw a conversation, else the configured model.

    `provider` is empty where it is not known. Codex has no reader of its own, because `codex exec`
    cannot be run without tools. Claude reads another client's only if the person has named it.
    """
    may_see = not provider or claude_setup.provider(environ) in (provider, THIS_MACHINE)
    program = processes.find_program("claude", environ.get("PATH"), _CLAUDE_FROM_NPM)
    if program and (
        may_see if client == CLAUDE_CODE else client.lower() in choices.learned_clients
    ):
        return ClaudeReader(program, environ)
    if choices.llm_api:
        return ConfiguredReader(choices, environ.get("MEMOKEEP_LLM_KEY", ""))
    return None


def _tokens(result: Mapping[str, Any]) -> int:
    usage = result["usage"] if isinstance(result.get("usage"), dict) else {}
    return sum(count for key in _TOKEN_FIELDS if isinstance(count := usage.get(key), int))


def _failure(result: Mapping[str, Any], stderr: str) -> ModelUnavailable:
    """Name the cause. The client's own words are not passed on, since they may quote the text."""
    status = result.get("api_error_status")
    if status in (401, 403) or result.get("api_error") == "no_credential":
        return ModelUnavailable("Claude Code is signed out. Run `claude`, then /login.")
    if status == 429:
        return ModelUnavailable("Claude's rate or usage limit is reached. Wait for it to reset.")
    if "unknown option" in stderr:
        return ModelUnavailable("This Claude Code is too old for the reader. Run `claude update`.")
    if result.get("subtype") in ("error_max_structured_output_retries", "error_max_budget_usd"):
        return UnusableAnswer("Claude gave no answer in the form asked for.", _tokens(result))
    code = f" with status {status}" if isinstance(status, int) else ""
    return ModelUnavailable(f"Claude Code failed{code}. Check that `claude -p hello` works.")
