"""Edits a client's JSON or TOML settings, and checks that each edit did only what was meant."""

import json
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from memokeep.clients import changes, json_text, toml_text
from memokeep.clients.changes import Edit, FileChange
from memokeep.clients.json_text import Keys
from memokeep.errors import Refused


class ConfigFile:
    """A settings file being edited in memory.

    Each edit is made twice, to the text and to the parsed data. The text is then parsed again, and
    the edit is refused unless the two agree. `required` holds the entries that the client needs in
    the file even when it is otherwise empty.
    """

    def __init__(self, path: str, required: Mapping[str, object] | None = None) -> None:
        self.path = path
        self._required = required or {}
        self._syntax = toml_text if path.endswith(".toml") else json_text
        self._old = changes.read(path)
        self._text = self._old or ""
        self._edits: list[Edit] = []
        try:
            self._data = self._syntax.parse(self._text)
        except Exception as error:  # tomlkit's errors share no base with those of JSON.
            cause = str(error).replace("<string>:", "line ")[:200]
            raise Refused(f"Cannot read {path}: {cause}. Correct it, then try again.") from error
        self.get((), dict)

    def get(self, keys: Keys, kind: type = object) -> Any:
        """Return the value at a path of keys, or None. Refuse one that is not of type `kind`."""
        found = self._data
        for depth, key in enumerate(keys):
            self._expect(keys[:depth], found, dict if isinstance(key, str) else list)
            present = found if isinstance(key, str) else range(len(found))
            if key not in present:
                return None
            found = found[key]
        self._expect(keys, found, kind)
        return found

    def put(self, keys: Keys, value: object) -> None:
        """Set the value at a path of keys, creating the entries that lead to it."""
        if self.get(keys) == value:
            return
        for key, default in self._required.items():
            if key not in self._data:
                self._put((key,), default)
        self._put(keys, value)
        self._edits.append(Edit(_dotted(keys), value))

    def remove(self, keys: Keys) -> None:
        """Remove an entry, and each parent that this leaves empty, unless it holds a comment."""
        self._edits.append(Edit(_dotted(keys), None))
        while True:
            parent = self.get(keys[:-1])
            del parent[keys[-1]]
            text = self._syntax.remove(self._text, keys)
            keys = keys[:-1]
            is_needed = not keys or (len(keys) == 1 and keys[0] in self._required)
            if not (parent or is_needed) and not self._contains(text, keys):
                del self.get(keys[:-1])[keys[-1]]  # In TOML a table may go with its last entry.
                is_needed = True
            self._accept(text)
            if parent or is_needed or self._syntax.has_comments(text, keys):
                return

    def change(self) -> FileChange:
        """Return all the edits as one change to the file."""
        new = self._text if self._edits else self._old
        return FileChange(self.path, self._old, new, tuple(self._edits))

    def _put(self, keys: Keys, value: object) -> None:
        parent, copy = self._data, json.loads(json.dumps(value))
        for key, following in pairwise(keys):
            if isinstance(key, str):
                parent.setdefault(key, {} if isinstance(following, str) else [])
            parent = parent[key]
        if keys[-1] == len(parent):
            parent.append(copy)
        else:
            parent[keys[-1]] = copy
        self._accept(self._syntax.put(self._text, keys, value))

    def _contains(self, text: str, keys: Keys) -> bool:
        found = self._parse_or_none(text)
        try:
            for key in keys:
                found = found[key]
        except (LookupError, TypeError):
            return False
        return True

    def _parse_or_none(self, text: str) -> Any:
        try:
            return self._syntax.parse(text)
        except Exception:
            return None

    def _accept(self, text: str) -> None:
        """Keep the edited text, or refuse if it does not parse to the edited data."""
        if _canonical(self._parse_or_none(text)) != _canonical(self._data):
            raise Refused(
                f"{self.path} cannot be edited without disturbing other entries. "
                "Check it for a key that is given twice."
            )
        self._text = text

    def _expect(self, keys: Keys, found: object, kind: type) -> None:
        if not isinstance(found, kind):
            expected = "a list" if kind is list else "a set of named entries"
            where = f"{_dotted(keys)} in {self.path}" if keys else self.path
            raise Refused(f"{where} must be {expected}. Correct it, then try again.")


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _canonical(data: object) -> str:
    return json.dumps(data, sort_keys=True, default=str)
