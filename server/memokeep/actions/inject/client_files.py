"""What a client loads by itself, so that no memo says it again or contradicts it in silence."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from memokeep import claude_setup, clock
from memokeep.actions.caller import Caller
from memokeep.git.checkout import checkout_of
from memokeep.memo import CLAUDE_CODE, Memo, Source
from memokeep.system import files
from memokeep.text import restatement
from memokeep.text.restatement import Wording

_INSTRUCTION_FILES = {
    CLAUDE_CODE: ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"),
    "codex": ("AGENTS.md",),
    "copilot": ("AGENTS.md", ".github/copilot-instructions.md"),
    "cursor": ("AGENTS.md",),
    "gemini": ("GEMINI.md",),
    "pi": ("AGENTS.md",),
}
_INDEX_LINES, _INDEX_CHARS = 200, 25_000  # Claude Code loads no more of its index.
_INSTRUCTION_CHARS = 32_000  # Nor Codex of a file.
_POINTER = r"\[([^\]]{0,200})\]\(([^)]{1,200}\.md)\)\W*(.*)"
_VERSIONS_LOOKED_BACK = 5
_MOST_JUDGED = 200  # Each pair takes about a millisecond, and a conversation is waiting.


class Line(NamedTuple):
    """One sentence of a loaded file."""

    file: str
    text: str
    wording: Wording
    written_at: int
    topic: str = ""  # For a line of the auto memory's index, the key of the memo it points to.


class ClientFiles:
    """The lines that one conversation's client has in context. Files are read on first use."""

    def __init__(
        self, client: str, folder: str, environ: Mapping[str, str], transcript: str = ""
    ) -> None:
        self._client, self._folder, self._environ = client, folder, environ
        self._transcript = transcript

    def line_with(self, memo: Memo) -> Line | None:
        """Find the loaded line that says what a memo says, or that points to its file."""
        if not self._lines:
            return None
        topic = memo.key if memo.origin.source is Source.IMPORT else ""
        said = restatement.wording(memo.content)
        return next(
            (
                line
                for line in self._lines
                if (topic and line.topic == topic) or restatement.covers(line.wording, said)
            ),
            None,
        )

    def contradicted(self, caller: Caller, memos: Sequence[Memo]) -> dict[str, Line]:
        """Find, by a memo's id, an older loaded line that the memo contradicts."""
        if not self._lines:
            return {}
        found = {
            memo.id: line for memo, line in islice(self._alike(memos), _MOST_JUDGED)
            if _contradicts(memo, line)
        }  # fmt: skip
        for memo_id, older in _overruled(caller, memos):
            if line := self.line_with(older):
                found[memo_id] = line
        return found

    def _alike(self, memos: Sequence[Memo]) -> Iterator[tuple[Memo, Line]]:
        for memo in memos:
            words = restatement.wording(memo.content).distinct
            for line in self._lines:
                shared = len(words & line.wording.distinct)
                is_alike = 2 * shared >= min(len(words), len(line.wording.distinct)) > 0
                if is_alike and memo.said_at > line.written_at:
                    yield memo, line

    @cached_property
    def _lines(self) -> list[Line]:
        if self._client not in _INSTRUCTION_FILES:
            return []
        is_claude = self._client == CLAUDE_CODE
        folders = [self._folder, checkout_of(self._folder).top]
        while is_claude and (parent := os.path.dirname(folders[-1])) != folders[-1]:
            folders.append(parent)
        names = _INSTRUCTION_FILES[self._client]
        paths = [os.path.join(folder, name) for folder in folders for name in names]
        found: list[Line] = []
        read = cache(lambda path: _read(path, _INSTRUCTION_CHARS))
        if is_claude:
            paths.append(os.path.join(claude_setup.config_folder(self._environ), "CLAUDE.md"))
            paths += [included for path in paths for included in _included(path, read(path))]
            memory = claude_setup.auto_memory(self._environ, self._folder, self._transcript)
            found += _index_lines(memory.folder) if memory.is_loaded else ()
        for path in dict.fromkeys(paths):
            found += _sentences(path, read(path), _written_at(path))
        return found


def _included(path: str, text: str) -> Iterator[str]:
    """List the Markdown files beside or below a file that it includes with a line like `@a.md`."""
    for line in map(str.strip, text.splitlines()):
        if line.startswith("@") and line.endswith(".md") and not line.startswith(("@/", "@..")):
            yield os.path.join(os.path.dirname(path), line[1:])


def _overruled(caller: Caller, memos: Sequence[Memo]) -> Iterator[tuple[str, Memo]]:
    """Pair each memo's id with its earlier versions, and with older memos in conflict."""
    store, by_id = caller.store, {memo.id: memo for memo in memos}
    pairs = store.conflicts.pairs(list(by_id), caller.here, clock.now())
    conflicts = store.memos.get([conflict for _, conflict in pairs])
    yield from (
        (one, conflicts[r]) for one, r in pairs if conflicts[r].said_at < by_id[one].said_at
    )
    heads = {memo_id: memo_id for memo_id in by_id}
    for _ in range(_VERSIONS_LOOKED_BACK):
        earlier = store.memos.predecessors(list(heads)) if heads else []
        heads = {memo.id: heads[memo.state.replaced_by or ""] for memo in earlier}
        yield from ((heads[memo.id], memo) for memo in earlier)


def _contradicts(memo: Memo, line: Line) -> bool:
    from memokeep.rules.corrections import Verdict, judge

    return judge(line.text, memo.content) in (Verdict.REPLACES, Verdict.CONFLICTS)


def _index_lines(folder: str) -> Iterator[Line]:
    index = os.path.join(folder, claude_setup.INDEX)
    for text in _read(index, _INDEX_CHARS).splitlines()[:_INDEX_LINES]:
        if pointer := re.search(_POINTER, text):
            title, name, hint = pointer.groups()
            # The index is rewritten for each new topic, so only the topic's file dates its line.
            at, said = _written_at(os.path.join(folder, name)), hint or title
            key = claude_setup.topic_key(os.path.basename(name))
            yield Line(claude_setup.INDEX, said, restatement.wording(said), at, key)
        else:
            yield from _sentences(index, text, _written_at(index))


def _sentences(path: str, text: str, written_at: int) -> Iterator[Line]:
    for row in text.splitlines():
        whole = row.replace("**", "").strip().lstrip("-*># ")
        for said in dict.fromkeys([*re.split(r"(?<=[.!?]) +", whole), whole]):
            if said:
                yield Line(os.path.basename(path), said, restatement.wording(said), written_at)


def _read(path: str, most: int) -> str:
    with suppress(OSError, UnicodeError):
        if os.path.isfile(path):
            with open(path, "rb") as stream, files.as_text(stream) as text:
                return text.read(most).encode(errors="replace").decode()
    return ""


def _written_at(path: str) -> int:
    with suppress(OSError, ValueError):
        return os.stat(path).st_mtime_ns // 1000
    return 0
