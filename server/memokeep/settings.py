"""Loads the settings from the environment and `settings.json`, and saves the user's choices."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from memokeep import paths
from memokeep.errors import Refused
from memokeep.memo import DEFAULT_NAMESPACE
from memokeep.paths import cache_folder, database_file
from memokeep.system import files


class Choices(NamedTuple):
    """What `memokeep config` can set. Each value has the type of its default."""

    capture: bool = True
    hints: bool = True
    recall: bool = True
    history: bool = True
    git_history: bool = True
    auto_memory: bool = True
    learn: bool = False
    learn_daily_tokens: int = 500_000
    learn_from: str = ""
    journal_prompts: bool = True
    journal_replies: bool = True
    brief_tokens: int = 1900
    idle_seconds: int = 300
    model: str = "Xenova/all-MiniLM-L6-v2"
    embedding_url: str = ""
    reranker: str = ""
    llm_api: str = ""
    llm_model: str = ""
    llm_url: str = ""
    database_url: str = ""

    @property
    def learned_clients(self) -> list[str]:
        """List the other clients whose conversations the person lets Claude read, in lower case."""
        return [name.strip() for name in self.learn_from.lower().split(",") if name.strip()]


# The client drops hook output over 10,000 characters, which bounds the brief.
_RANGES = {
    "brief_tokens": range(2501),
    "idle_seconds": range(1, 86_401),
    "learn_daily_tokens": range(100_000_001),
}
_APIS = ("anthropic", "openai", "ollama")
_BOOLEANS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


class Settings(NamedTuple):
    """Everything that configures one request. Each entry point loads it once."""

    home: str
    cache: str
    namespace: str
    choices: Choices
    url: str = ""  # PostgreSQL's, which may hold a password.

    @property
    def file(self) -> str:
        """Return the path of the SQLite database."""
        return database_file(self.home)

    @property
    def database(self) -> str:
        """Return the database in use: PostgreSQL's URL, or else the SQLite file."""
        return self.url or self.file

    @property
    def has_store(self) -> bool:
        """Return whether there is a store to open without creating one."""
        return bool(self.url) or os.path.exists(self.file)


def is_url(location: str) -> bool:
    """Return whether a database's location is a PostgreSQL URL."""
    return location.startswith(("postgresql://", "postgres://"))


def without_password(url: str) -> str:
    """Return a URL with any password removed, so that it can be shown or saved."""
    url = re.sub(r"^(\w+://[^:/@]*):[^/]*@", r"\1@", url)
    return re.sub(r"(?<=[?&])(?:ssl)?password=[^&]*&?", "", url).rstrip("?&")


def load_settings(environ: Mapping[str, str]) -> Settings:
    """Read the settings, and refuse any that is invalid."""
    if (url := environ.get("MEMOKEEP_DB", "").strip()) and not is_url(url):
        raise Refused("MEMOKEEP_DB must begin with postgresql://. Unset it to store in SQLite.")
    home = paths.home_folder(environ)
    stored = _read_stored(home)
    # Names from a newer version are passed over, so two versions can share a home.
    values = {
        name: parse_choice(name, value) for name, value in stored.items() if name in Choices._fields
    }
    namespace = environ.get("MEMOKEEP_NAMESPACE") or DEFAULT_NAMESPACE
    if namespace != namespace.encode(errors="replace").decode():
        raise Refused("The namespace is not valid Unicode. Choose another name.")
    choices = Choices(**values)
    return Settings(home, cache_folder(environ), namespace, choices, url or choices.database_url)


def check_choice_name(name: str) -> str:
    """Return a setting's name, or refuse if there is no such setting."""
    if name not in Choices._fields:
        raise Refused(f"There is no setting {name!r}. There are: {', '.join(Choices._fields)}.")
    return name


def save_choice(home: str, name: str, value: str | None) -> None:
    """Set one choice, or put it back to its default with None."""
    stored = _read_stored(home)
    stored.pop(check_choice_name(name), None)
    if value is not None:
        stored[name] = parse_choice(name, value)
    files.write_whole(paths.settings_file(home), json.dumps(stored, indent=2) + "\n")


def _read_stored(home: str) -> dict[str, Any]:
    try:
        stored = json.loads(files.read_text(paths.settings_file(home)).strip() or "{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise Refused(
            f"Cannot read {paths.settings_file(home)}: {error}. Correct or delete it."
        ) from error
    if not isinstance(stored, dict):
        raise Refused(
            f"{paths.settings_file(home)} must hold one JSON object. Correct or delete it."
        )
    return stored


def parse_choice(name: str, value: object) -> Any:
    """Read a setting's value, or refuse it with what the setting takes."""
    text = str(value).strip()
    kind = type(Choices._field_defaults[name])
    if kind is str and isinstance(value, str) and _is_valid_text(name, text):
        # A folder named from one project must be the same folder from every other.
        return os.path.abspath(text) if text.startswith(".") else text
    if kind is bool and text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    if kind is int and text.isdecimal() and int(text) in _RANGES[name]:
        return int(text)
    raise Refused(
        f"The setting {name} must be {_expected(name)}. "
        f"Run `memokeep config {name} VALUE`, or with --reset."
    )


def _expected(name: str) -> str:
    """Describe the values that a setting takes."""
    if name in _RANGES:
        return f"a whole number from {_RANGES[name][0]} to {_RANGES[name][-1]}"
    if name == "llm_api":
        return f"one of {', '.join(_APIS)}"
    if name == "learn_from":
        return "the names of clients, such as codex,cursor"
    if name == "database_url":
        return "a postgresql:// address without a password, which belongs in ~/.pgpass"
    if name.endswith("_url"):
        return "an http:// or https:// address without a password"
    if isinstance(Choices._field_defaults[name], bool):
        return "true or false"
    return "a model's name or folder"


def _is_valid_text(name: str, text: str) -> bool:
    if name == "llm_api":
        return text in ("", *_APIS)
    if name == "database_url":
        return not text or (is_url(text) and text == without_password(text))
    if name.endswith("_url"):
        return not text or (text.startswith(("http://", "https://")) and "@" not in text)
    return bool(text) or name != "model"
