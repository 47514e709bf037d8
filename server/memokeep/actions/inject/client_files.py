"""Reading the files that a client loads by itself, such as CLAUDE.md.

A memo that repeats one of their lines is not injected, and one that contradicts a line says so.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from memokeep import claude_files, claude_setup, clock
from memokeep.actions.caller import Caller
from memokeep.git.checkout import checkout_of
from memokeep.memo import CLAUDE_CODE, Memo, Source
from memokeep.system import files
from memokeep.text import restatement
from memokeep.text.restatement import Wording

_INSTRUCTION_FILES = {  # `claude_files.py` knows those of Claude Code.
    "codex": ("AGENTS.md",),
    "copilot": ("AGENTS.md", ".github/copilot-instructions.md"),
    "cursor": ("AGENTS.md",),
    "gemini": ("GEMINI.md",),
    "pi": ("AGENTS.md",),
}
_INDEX_LINES, _INDEX_CHARS = 200, 25_000  # Claude Code loads no more of its auto memory's index.
_INSTRUCTION_CHARS = 32_000  # Codex loads no more of an instruction file.
_INDEX_ENTRY = r"\[([^\]]{0,200})\]\(([^)]{1,200}\.md)\)\W*(.*)"  # [Title](file.md): description
_VERSIONS_LOOKED_BACK = 5
_MAX_PAIRS_JUDGED = 200  # Each pair takes about a millisecond, and a conversation is waiting.


class Line(NamedTuple):
    """One sentence of a loaded file."""

    file: str
    text: str
    wording: Wording
    written_at: int
    topic: str = ""  # For a line of the auto memory's index, the key of the memo it points to.


class ClientFiles:
    """The lines that one conversation's client has in context. Files are read on first use."""

    def __init__(self, client: str, folder: str, environ: Mapping[str, str]) -> None:
        self._client = client
        self._folder = folder
        self._environ = environ

    def line_with(self, memo: Memo) -> Line | None:
        """Find the loaded line that says what a memo says, or that points to its file."""
        if not self._lines:
            return None
        topic = memo.key if memo.origin.source is Source.IMPORT else ""
        wording = restatement.wording(memo.content)
        for line in self._lines:
            if (topic and line.topic == topic) or restatement.covers(line.wording, wording):
                return line
        return None

    def contradicted(self, caller: Caller, memos: Sequence[Memo]) -> dict[str, Line]:
        """Find, by a memo's id, an older loaded line that the memo contradicts."""
        if not self._lines:
            return {}
        lines = {}
        for memo, line in islice(self._similar_older_lines(memos), _MAX_PAIRS_JUDGED):
            if _contradicts(memo, line):
                lines[memo.id] = line
        for memo_id, older in (*_older_conflicts(caller, memos), *_earlier_versions(caller, memos)):
            if outdated := self.line_with(older):
                lines[memo_id] = outdated
        return lines

    def _similar_older_lines(self, memos: Sequence[Memo]) -> Iterator[tuple[Memo, Line]]:
        """Pair each memo with the older lines that share half the words of the shorter."""
        for memo in memos:
            words = restatement.wording(memo.content).distinct
            for line in self._lines:
                shared = len(words & line.wording.distinct)
                shorter = min(len(words), len(line.wording.distinct))
                if shorter and 2 * shared >= shorter and memo.said_at > line.written_at:
                    yield memo, line

    @cached_property
    def _lines(self) -> list[Line]:
        lines: list[Line] = []
        if self._client == CLAUDE_CODE:
            config = claude_setup.config_folder(self._environ)
            found = claude_files.of_project(config, self._folder) + claude_files.of_person(config)
            paths = [path for path, loading in found if loading is claude_files.Loading.AT_START]
            memory = claude_setup.auto_memory(config, self._environ, self._folder)
            if memory.is_loaded:
                lines += _index_lines(memory.folder)
        else:
            folders = [self._folder, checkout_of(self._folder).top]
            names = _INSTRUCTION_FILES.get(self._client, ())
            paths = [os.path.join(folder, name) for folder in folders for name in names]
        for path in dict.fromkeys(paths):
            text = files.read_start(path, _INSTRUCTION_CHARS)
            lines += _sentences(path, text, _written_at(path))
        return lines


def _older_conflicts(caller: Caller, memos: Sequence[Memo]) -> Iterator[tuple[str, Memo]]:
    """Pair each memo's id with the older memos that it is in conflict with."""
    by_id = {memo.id: memo for memo in memos}
    pairs = caller.store.conflicts.pairs(list(by_id), caller.here, clock.now())
    others = caller.store.memos.get([other_id for _, other_id in pairs])
    for memo_id, other_id in pairs:
        if others[other_id].said_at < by_id[memo_id].said_at:
            yield memo_id, others[other_id]


def _earlier_versions(caller: Caller, memos: Sequence[Memo]) -> Iterator[tuple[str, Memo]]:
    """Pair each memo's id with its earlier versions, going back one version at a time."""
    latest_id_of = {memo.id: memo.id for memo in memos}
    for _ in range(_VERSIONS_LOOKED_BACK):
        if not latest_id_of:
            return
        earlier = caller.store.memos.predecessors(list(latest_id_of))
        latest_id_of = {memo.id: latest_id_of[memo.state.replaced_by or ""] for memo in earlier}
        for memo in earlier:
            yield latest_id_of[memo.id], memo


def _contradicts(memo: Memo, line: Line) -> bool:
    from memokeep.rules.corrections import Verdict, judge

    return judge(line.text, memo.content) in (Verdict.REPLACES, Verdict.CONFLICTS)


def _index_lines(folder: str) -> Iterator[Line]:
    """Read the index of Claude Code's auto memory, most of whose lines point to a topic's file."""
    index = os.path.join(folder, claude_setup.INDEX)
    for row in files.read_start(index, _INDEX_CHARS).splitlines()[:_INDEX_LINES]:
        if entry := re.search(_INDEX_ENTRY, row):
            title, file_name, description = entry.groups()
            text = description or title
            # The index is rewritten for each new topic, so only the topic's file dates its line.
            written_at = _written_at(os.path.join(folder, file_name))
            topic = claude_setup.topic_key(file_name.removeprefix("./"))
            yield Line(claude_setup.INDEX, text, restatement.wording(text), written_at, topic)
        else:
            yield from _sentences(index, row, _written_at(index))


def _sentences(path: str, text: str, written_at: int) -> Iterator[Line]:
    """Yield each sentence of a Markdown text, and also each row as a whole."""
    file_name = os.path.basename(path)
    for row in text.splitlines():
        plain = row.replace("**", "").strip().lstrip("-*># ")
        for sentence in dict.fromkeys([*re.split(r"(?<=[.!?]) +", plain), plain]):
            if sentence:
                yield Line(file_name, sentence, restatement.wording(sentence), written_at)


def _written_at(path: str) -> int:
    with suppress(OSError, ValueError):
        return os.stat(path).st_mtime_ns // 1000
    return 0
