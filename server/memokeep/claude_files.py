"""Finds the instruction files that Claude Code loads: CLAUDE.md, rules, and what they include.

A hook asks this as a conversation starts, so it uses no Markdown parser.
"""

import os
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import NamedTuple

from memokeep import claude_setup
from memokeep.git.checkout import path_within
from memokeep.system import files
from memokeep.system.platform import places, spelling

MAIN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
FALLBACK_NAMES = ("AGENTS.md", ".claude/AGENTS.md")  # Loaded where there is none of the others.
_MOST_HOPS = 4
_READ_CHARS = 200_000
_INCLUDE = r"(?<![^\s*_\[])@((?:\\ |[^\s\\#*\]])+)"
_CODE_SPAN = r"`[^`]*`"


class Loading(Enum):
    """Whether and when the client loads a file."""

    AT_START = auto()
    LATER = auto()  # When the agent reads a file that it is for, or only by other clients.
    EXCLUDED = auto()  # By the setting `claudeMdExcludes`.
    UNAPPROVED = auto()  # It is outside the project, and the person has not allowed that.


class InstructionFile(NamedTuple):
    """A file that exists."""

    path: str
    loading: Loading


def of_person(config: str) -> list[InstructionFile]:
    """List the files that hold in every project: an organisation's, and the person's own."""
    found = [
        InstructionFile(os.path.join(folder, "CLAUDE.md"), Loading.AT_START)
        for folder in (places.CLAUDE_POLICY, config)
    ]
    found += _rules(os.path.join(places.CLAUDE_POLICY, ".claude", "rules"), Loading.AT_START)
    found += _rules(os.path.join(config, "rules"), Loading.AT_START)
    return list(_with_includes(found, _exclusions([claude_setup.own_settings(config)]), ""))


def of_project(config: str, folder: str, subfolders: Iterable[str] = ()) -> list[InstructionFile]:
    """List the files for a conversation in a folder: its own, those above, and in `subfolders`."""
    above = [folder := os.path.realpath(folder)]
    while (parent := os.path.dirname(above[-1])) != above[-1]:
        above.append(parent)
    has_main = any(_existing(each, MAIN_NAMES, config) for each in above)
    found = []
    for each in (*above, *subfolders):
        loading = Loading.AT_START if each in above else Loading.LATER
        fallback = Loading.LATER if has_main else loading
        found += [InstructionFile(path, loading) for path in _existing(each, MAIN_NAMES, config)]
        if each == folder or not (has_main and each in above):
            found += [InstructionFile(p, fallback) for p in _existing(each, FALLBACK_NAMES, config)]
        if os.path.join(each, ".claude") != config:
            found += _rules(os.path.join(each, ".claude", "rules"), loading)
    exclusions = _exclusions(claude_setup.settings(config, folder))
    listed = list(_with_includes(found, exclusions, folder))
    if any(each.loading is Loading.UNAPPROVED for each in listed):
        noted = claude_setup.known_projects(config).get(folder, {})
        if noted.get("hasClaudeMdExternalIncludesApproved"):
            return list(_with_includes(found, exclusions, ""))
    return listed


def _existing(folder: str, names: Iterable[str], config: str) -> list[str]:
    """List the files of these names in a folder. Those in `config` are the person's own."""
    paths = [os.path.join(folder, *name.split("/")) for name in names]
    return [path for path in paths if os.path.isfile(path) and os.path.dirname(path) != config]


def _rules(folder: str, loading: Loading) -> Iterator[InstructionFile]:
    """Yield the files in a folder of rules. One with `paths` in its front matter loads later."""
    for name in claude_setup.markdown_files(folder):
        text = files.read_start(path := os.path.join(folder, *name.split("/")), _READ_CHARS)
        is_scoped = text.startswith("---") and "\npaths:" in text.partition("\n---")[0]
        yield InstructionFile(path, Loading.LATER if is_scoped else loading)


def _exclusions(settings: Iterable[dict[str, object]]) -> list[str]:
    lists = [each.get("claudeMdExcludes") for each in settings]
    return [str(pattern) for each in lists if isinstance(each, list) for pattern in each]


def _with_includes(
    found: list[InstructionFile], exclusions: list[str], project: str
) -> Iterator[InstructionFile]:
    """Yield each file once, and what it includes. Given a `project`, that must be inside it."""
    seen = set()
    waiting = [(each, 0) for each in found]
    while waiting:
        # A file that would load only later may be included by one that loads at the start.
        waiting.sort(key=lambda each: each[0].loading.value)
        (path, loading), hops = waiting.pop(0)
        if not os.path.isfile(path) or (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        is_linked = hops or (real != path and not path.endswith(("CLAUDE.md", "AGENTS.md")))
        if any(fnmatchcase(spelling.slashed(path), pattern) for pattern in exclusions):
            loading = Loading.EXCLUDED
        elif project and is_linked and not path_within(real, project):
            loading = Loading.UNAPPROVED
        elif hops < _MOST_HOPS:
            waiting += [(InstructionFile(each, loading), hops + 1) for each in _includes(path)]
        yield InstructionFile(path, loading)


def _includes(path: str) -> Iterator[str]:
    """Yield the paths that a file names after an `@`, outside code."""
    is_code = False
    for line in files.read_start(path, _READ_CHARS).splitlines():
        is_code ^= line.lstrip().startswith(("```", "~~~"))
        if "@" in line and not is_code:
            for written in re.findall(_INCLUDE, re.sub(_CODE_SPAN, "", line)):
                name = written.replace("\\ ", " ").rstrip(".,;:!?)")
                if name.isprintable() and not name.startswith("//"):  # On Windows, another host.
                    yield os.path.normpath(
                        os.path.join(os.path.dirname(path), os.path.expanduser(name))
                    )
