"""A memo as a Markdown file: front matter with a line to each field, its text, and an end mark.

Each value is a bare word or JSON, so the front matter is also YAML.
"""

import json
import os
import re
from typing import Any, NamedTuple

from memokeep import clock, limits
from memokeep.actions.transfer.versions import Version
from memokeep.errors import Refused
from memokeep.memo import DEFAULT_NAMESPACE, StateChange, Status, is_id
from memokeep.sources import exporting, jsonl
from memokeep.store.erasures import Tombstone
from memokeep.system import files, sha256
from memokeep.text import dates, display

_FORMAT = 1
_END = "<!-- end of memo -->"
_BARE = r"[a-z][a-z-]*|\d[a-z][a-z0-9]{8}|\d{4}-[\d:.T-]+Z"
# After each of git's markers: which sides the lines belong to, and which markers may come next.
_MARKS = {
    "<<<<<<<": ((0,), ("|||||||", "=======")),
    "|||||||": ((), ("=======",)),
    "=======": ((1,), (">>>>>>>",)),
    ">>>>>>>": ((0, 1), ("<<<<<<<",)),
}
_MARKER = r"(?m)^(?=[<=>|]{7}|<!-- end of memo)"
_CUT_SHORT = "It is cut short. Wait for its copy to finish, or delete it and it is written again."


class Filed(NamedTuple):
    version: Version | Tombstone
    is_edited: bool = False  # Its text is not the one that it was written with.

    @property
    def id(self) -> str:
        return self.version.memo if isinstance(self.version, Tombstone) else self.version.memo.id

    @property
    def namespace(self) -> str:
        return (
            self.version if isinstance(self.version, Tombstone) else self.version.memo
        ).namespace


def name(memo_id: str) -> str:
    return f"{memo_id}.md"


def tombstone(erased: Tombstone) -> str:
    fields = {"id": erased.memo, "namespace": _named(erased.namespace)}
    fields |= {"erased": clock.iso(erased.at), "mark": erased.mark}
    return _page(_filled(fields), "This memo was erased.")


def text_of(version: Version) -> str:
    memo, steps, place, conflicts, *_ = version
    body = _body(memo.content)
    fields = {
        "id": memo.id,
        "namespace": _named(memo.namespace),
        "type": memo.type,
        "status": memo.state.status,
        "said_at": clock.iso(memo.said_at),
        "project": place and {"name": place.name, "aliases": place.aliases},
        "tags": memo.tags,
        "context": memo.context,
        "metadata": memo.metadata,
        "key": memo.key,
        "origin": _filled(memo.origin._asdict()),
        "triggers": [trigger._asdict() for trigger in memo.triggers],
        "branch": memo.snapshot.branch,
        "commit": memo.snapshot.commit,
        "anchors": [anchor._asdict() for anchor in memo.snapshot.anchors],
        "rivals": conflicts,
        "occurrences": exporting.occurrence_records(version),
        "digest": f"sha256:{_digest(body)}",
        "exact": memo.content if memo.content != body else "",
    }
    return _page(_filled(fields), body, "history:", *(f"  - {_step(step)}" for step in steps))


def read(path: str) -> list[Filed]:
    """Empty if it is not a memo's file. Where git has marked a conflict, it holds both sides."""
    if os.path.getsize(path) > limits.NOTE_FILE_BYTES:
        text = ""
    else:
        try:
            text = files.read_text(path).lstrip()
        except UnicodeError:
            text = ""
    if ours := [side for side in _sides(text) if re.match(r"---\s*\nmemokeep:", side)]:
        return list(map(_parsed, ours))
    if is_id(os.path.basename(path).removesuffix(".md")) and os.path.getsize(path):
        raise Refused(_CUT_SHORT)
    return []


def _sides(text: str) -> list[str]:
    """The text as each side of git's conflicts has it. If one is left open, the text as it is."""
    sides: tuple[list[str], list[str]] = ([], [])
    into, expected = outside = _MARKS[">>>>>>>"]
    for line in text.split("\n"):
        if (marker := line.partition(" ")[0]) in expected:
            into, expected = _MARKS[marker]
        else:
            for side in into:
                sides[side].append(line)
    return list(dict.fromkeys(map("\n".join, sides))) if into == outside[0] else [text]


def _page(fields: dict[str, Any], body: str, *more: str) -> str:
    lines = [f"{key}: {_value(value)}" for key, value in {"memokeep": _FORMAT, **fields}.items()]
    return "\n".join(["---", *lines, *more, "---", "", body, "", _END, ""])


def _named(namespace: str) -> str:
    return "" if namespace == DEFAULT_NAMESPACE else namespace


def _body(content: str) -> str:
    return re.sub(_MARKER, r"\\", _trimmed(display.visible(content)))


def _value(value: object) -> str:
    is_bare = isinstance(value, str) and re.fullmatch(_BARE, value)
    return (
        str(value) if is_bare and value not in ("true", "false", "null") else exporting.dumps(value)
    )


def _step(step: StateChange) -> str:
    record = exporting.step_record(step) | {"origin": _filled(step.change.origin._asdict())}
    more = {"global": step.state.project is None}
    return exporting.dumps(_filled(record | more) | {"trust": step.state.trust})


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value or key in ("source", "door")}


def _digest(body: str) -> str:
    return sha256.hexdigest(body.encode(errors="replace"))[:16]


def _trimmed(text: str) -> str:
    """An editor may strip the ends of lines, which is no edit."""
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))


def _parsed(text: str) -> Filed:
    if re.search(r"(?m)^(?:<{7}|>{7}) ", text):
        raise Refused("It holds a conflict marker. Keep either side, and the rest is merged.")
    head, *rest = re.split(r"\n---[ \t]*\n", text, maxsplit=1)
    if not (rest and (whole := rest[0].rstrip().rstrip("\x1a").rstrip()).endswith(_END)):
        raise Refused(_CUT_SHORT)
    fields, body = _fields(head), _trimmed(whole.removesuffix(_END))
    if fields["memokeep"] != _FORMAT:
        raise Refused("A newer Memokeep wrote it. Update this one.")
    if not is_id(memo_id := str(fields.get("id"))):
        raise Refused("Its `id` is not a memo's. Restore the file, or delete it.")
    namespace = str(fields.get("namespace") or DEFAULT_NAMESPACE)
    if "erased" in fields:
        return Filed(_erased(memo_id, namespace, fields))
    is_edited = fields.get("digest") != f"sha256:{_digest(body)}"
    exact = str(fields.get("exact"))
    content = exact if _body(exact) == body else body  # What a reviewer reads is what counts.
    version = jsonl.item(fields | {"content": content, "namespace": "-"})
    if not isinstance(version, Version):
        raise version if isinstance(version, Refused) else Refused("Its `history` is missing.")
    steps = [
        StateChange(change, state._replace(project=None if given.get("global") else "-"))
        for (change, state), given in zip(version.steps, fields["history"], strict=True)
    ]
    if {step.state.status for step in steps} & {Status.EXPIRED, Status.PENDING}:
        raise Refused("Its `history` has a status that is never stored. Restore the file.")
    steps = list({step.change.id: step for step in steps}.values())
    memo = version.memo._replace(namespace=namespace, state=steps[-1].state)
    filed = Version(memo, steps, version.place, version.conflicts, occurrences=version.occurrences)
    return Filed(filed, is_edited)


def _erased(memo_id: str, namespace: str, fields: dict[str, Any]) -> Tombstone:
    if not re.fullmatch(r"[0-9a-f]{1,64}", mark := str(fields.get("mark"))):
        raise Refused("Its `mark` is not an erasure's. Restore the file, or delete it.")
    at = dates.period(str(fields["erased"]), now := clock.now()).first
    return Tombstone(memo_id, namespace, mark, at=min(at, now))


def _fields(head: str) -> dict[str, Any]:
    fields: dict[str, Any] = {"history": []}
    for number, line in enumerate(map(str.strip, head.split("\n")[1:]), 2):
        key, _, value = ("-", "", line[2:]) if line.startswith("- ") else line.partition(":")
        try:
            parsed = json.loads(value)
        except (ValueError, RecursionError):
            if (parsed := value.strip()).startswith(("{", "[", '"')):
                raise Refused(f"Line {number} is not JSON. Correct it.") from None
        if key == "-":
            fields["history"].append(parsed)
        elif key != "history":
            fields[key] = parsed
    return fields
