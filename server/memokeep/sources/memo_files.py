"""Reads and writes a memo as a Markdown file, for the sync folder and the team folder.

A file has front matter with one line for each field, then the memo's text, then an end marker. Each
value is a bare word or JSON, so the front matter is also YAML.
"""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memokeep import clock, limits
from memokeep.actions.transfer.versions import Version
from memokeep.errors import Refused
from memokeep.memo import DEFAULT_NAMESPACE, StateChange, Status, is_id
from memokeep.sources import json_export
from memokeep.sources.importers import jsonl
from memokeep.store.erasures import Tombstone
from memokeep.system import files, sha256
from memokeep.text import dates, display

_FORMAT = 1
_END = "<!-- end of memo -->"
_PLACEHOLDER = "-"  # Stands for a namespace or a project's id that is filled in afterwards.
_BARE = r"[a-z][a-z-]*|\d[a-z][a-z0-9]{8}|\d{4}-[\d:.T-]+Z"
# After each of git's markers: which sides the lines belong to, and which markers may come next.
_CONFLICT_MARKERS = {
    "<<<<<<<": ((0,), ("|||||||", "=======")),
    "|||||||": ((), ("=======",)),
    "=======": ((1,), (">>>>>>>",)),
    ">>>>>>>": ((0, 1), ("<<<<<<<",)),
}
_NEEDS_ESCAPE = r"(?m)^(?=[<=>|]{7}|<!-- end of memo)"
_CUT_SHORT = "It is cut short. Wait for its copy to finish, or delete it and it is written again."


class MemoFile(NamedTuple):
    """What a memo's file holds: a version of the memo, or the tombstone left by erasing it."""

    version: Version | Tombstone
    is_edited: bool = False  # Its text is not the one that it was written with.

    @property
    def id(self) -> str:
        """Return the memo's id."""
        return self.version.memo if isinstance(self.version, Tombstone) else self.version.memo.id

    @property
    def namespace(self) -> str:
        """Return the memo's namespace."""
        if isinstance(self.version, Tombstone):
            return self.version.namespace
        return self.version.memo.namespace


def file_name(memo_id: str) -> str:
    """Return the name of a memo's file."""
    return f"{memo_id}.md"


def format_tombstone(erased: Tombstone) -> str:
    """Return the text of the file that says a memo was erased."""
    fields = {"id": erased.memo, "namespace": _namespace_field(erased.namespace)}
    fields |= {"erased": clock.iso(erased.at), "mark": erased.mark}
    return _format_file(_without_empty(fields), "This memo was erased.")


def format_version(version: Version) -> str:
    """Return the text of a memo's file."""
    memo, project = version.memo, version.project
    body = _body(memo.content)
    fields = {
        "id": memo.id,
        "namespace": _namespace_field(memo.namespace),
        "type": memo.type,
        "status": memo.state.status,
        "said_at": clock.iso(memo.said_at),
        "project": {"name": project.name, "aliases": project.aliases} if project else None,
        "tags": memo.tags,
        "context": memo.context,
        "metadata": memo.metadata,
        "key": memo.key,
        "origin": _without_empty(memo.origin._asdict()),
        "triggers": [trigger._asdict() for trigger in memo.triggers],
        "branch": memo.snapshot.branch,
        "commit": memo.snapshot.commit,
        "anchors": [anchor._asdict() for anchor in memo.snapshot.anchors],
        "rivals": version.conflicts,
        "occurrences": json_export.occurrence_records(version),
        "digest": f"sha256:{_digest(body)}",
        "exact": memo.content if memo.content != body else "",
    }
    history = [f"  - {_format_state_change(entry)}" for entry in version.history]
    return _format_file(_without_empty(fields), body, ["history:", *history])


def read(path: str) -> list[MemoFile]:
    """Return what a file holds, which is nothing if it is not a memo's file.

    Where git has marked a conflict, both sides are returned.
    """
    text = ""
    if os.path.getsize(path) <= limits.NOTE_FILE_BYTES:
        with suppress(UnicodeError):
            text = files.read_text(path).lstrip()
    sides = [side for side in _conflict_sides(text) if re.match(r"---\s*\nmemokeep:", side)]
    if sides:
        return [_parse(side) for side in sides]
    if is_id(os.path.basename(path).removesuffix(".md")) and os.path.getsize(path):
        raise Refused(_CUT_SHORT)
    return []


def _conflict_sides(text: str) -> list[str]:
    """Return the text as each side of git's conflicts has it, without repeats.

    If a conflict is never closed, the text is returned as it is.
    """
    sides: tuple[list[str], list[str]] = ([], [])
    both_sides, expected = _CONFLICT_MARKERS[">>>>>>>"]
    current_sides = both_sides
    for line in text.split("\n"):
        marker = line.partition(" ")[0]
        if marker in expected:
            current_sides, expected = _CONFLICT_MARKERS[marker]
        else:
            for side in current_sides:
                sides[side].append(line)
    if current_sides != both_sides:
        return [text]
    return list(dict.fromkeys("\n".join(lines) for lines in sides))


def _format_file(fields: dict[str, Any], body: str, more_lines: Sequence[str] = ()) -> str:
    lines = [
        f"{key}: {_format_value(value)}" for key, value in {"memokeep": _FORMAT, **fields}.items()
    ]
    return "\n".join(["---", *lines, *more_lines, "---", "", body, "", _END, ""])


def _namespace_field(namespace: str) -> str:
    return "" if namespace == DEFAULT_NAMESPACE else namespace


def _body(content: str) -> str:
    """Return a memo's text as its file shows it, with lines that look like markers escaped."""
    return re.sub(_NEEDS_ESCAPE, r"\\", _trimmed(display.visible(content)))


def _format_value(value: object) -> str:
    is_bare = isinstance(value, str) and re.fullmatch(_BARE, value)
    if is_bare and value not in ("true", "false", "null"):
        return str(value)
    return json_export.dumps(value)


def _format_state_change(entry: StateChange) -> str:
    record = json_export.state_change_record(entry)
    record["origin"] = _without_empty(entry.change.origin._asdict())
    record["global"] = entry.state.project is None
    return json_export.dumps(_without_empty(record) | {"trust": entry.state.trust})


def _without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    """Drop the empty fields, except the two that an origin must have."""
    return {key: value for key, value in fields.items() if value or key in ("source", "door")}


def _digest(body: str) -> str:
    return sha256.hexdigest(body.encode(errors="replace"))[:16]


def _trimmed(text: str) -> str:
    """Strip the end of each line. An editor may do the same, which is not an edit."""
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))


def _parse(text: str) -> MemoFile:
    if re.search(r"(?m)^(?:<{7}|>{7}) ", text):
        raise Refused("It holds a conflict marker. Keep either side, and the rest is merged.")
    head, body = _split(text)
    fields = _parse_front_matter(head)
    if fields["memokeep"] != _FORMAT:
        raise Refused("A newer Memokeep wrote it. Update this one.")
    memo_id = str(fields.get("id"))
    if not is_id(memo_id):
        raise Refused("Its `id` is not a memo's. Restore the file, or delete it.")
    namespace = str(fields.get("namespace") or DEFAULT_NAMESPACE)
    if "erased" in fields:
        return MemoFile(_parse_tombstone(memo_id, namespace, fields))
    is_edited = fields.get("digest") != f"sha256:{_digest(body)}"
    exact = str(fields.get("exact"))
    content = exact if _body(exact) == body else body  # What a reviewer reads is what counts.
    return MemoFile(_parse_version(content, namespace, fields), is_edited)


def _split(text: str) -> tuple[str, str]:
    """Return a file's front matter and its body, or refuse if it has no end marker."""
    head, *rest = re.split(r"\n---[ \t]*\n", text, maxsplit=1)
    body = "".join(rest).rstrip().rstrip("\x1a").rstrip()
    if not body.endswith(_END):
        raise Refused(_CUT_SHORT)
    return head, _trimmed(body.removesuffix(_END))


def _parse_version(content: str, namespace: str, fields: dict[str, Any]) -> Version:
    row = jsonl.parse_row(fields | {"content": content, "namespace": _PLACEHOLDER})
    if isinstance(row, Refused):
        raise row
    if not isinstance(row, Version):
        raise Refused("Its `history` is missing.")
    by_change = {}
    for (change, state), written in zip(row.history, fields["history"], strict=True):
        if state.status in (Status.EXPIRED, Status.PENDING):
            raise Refused("Its `history` has a status that is never stored. Restore the file.")
        project = None if written.get("global") else _PLACEHOLDER
        by_change[change.id] = StateChange(change, state._replace(project=project))
    history = list(by_change.values())
    memo = row.memo._replace(namespace=namespace, state=history[-1].state)
    return Version(memo, history, row.project, row.conflicts, occurrences=row.occurrences)


def _parse_tombstone(memo_id: str, namespace: str, fields: dict[str, Any]) -> Tombstone:
    text_hash = str(fields.get("mark"))
    if not re.fullmatch(r"[0-9a-f]{1,64}", text_hash):
        raise Refused("Its `mark` is not an erasure's. Restore the file, or delete it.")
    now = clock.now()
    erased_at = dates.period(str(fields["erased"]), now).first
    return Tombstone(memo_id, namespace, text_hash, at=min(erased_at, now))


def _parse_front_matter(head: str) -> dict[str, Any]:
    fields: dict[str, Any] = {"history": []}
    for number, raw_line in enumerate(head.split("\n")[1:], 2):
        line = raw_line.strip()
        if line.startswith("- "):
            key, value = "-", line[2:]
        else:
            key, _, value = line.partition(":")
        parsed = _parse_value(value, number)
        if key == "-":
            fields["history"].append(parsed)
        elif key != "history":
            fields[key] = parsed
    return fields


def _parse_value(text: str, line_number: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        if text.strip().startswith(("{", "[", '"')):
            raise Refused(f"Line {line_number} is not JSON. Correct it.") from None
        return text.strip()
