"""Imports Claude Code's whole folder: transcripts, auto memory and instruction files."""

import os
from collections.abc import Iterator, Mapping
from glob import glob

from memokeep import claude_setup
from memokeep.errors import Refused
from memokeep.git.checkout import checkout_of
from memokeep.sources.importers import claude_auto_memory, claude_instructions, claude_transcripts
from memokeep.sources.rows import Row, RowWarning, SkippedRow, numbered_lines
from memokeep.system import files
from memokeep.system.platform import spelling

_SUBAGENTS = SkippedRow("subagents' transcripts", is_routine=True)
_LOST_FOLDER = RowWarning(
    "The folder of some auto memory is gone, so it went to a project whose path is a guess."
)


def config_folder(environ: Mapping[str, str]) -> str:
    """Return Claude Code's folder, or refuse if there is none."""
    found = claude_setup.config_folder(environ)
    if not os.path.isdir(found):
        raise Refused(
            f"Claude Code has no folder at {found}. Set CLAUDE_CONFIG_DIR to where it is."
        )
    return found


def is_config(path: str) -> bool:
    """Return whether a path is Claude Code's folder, judging by the transcripts in it."""
    patterns = ("projects/-*/*.jsonl", "projects/?--*/*.jsonl")  # From `/a`, and from `C:/a`.
    return os.path.isdir(path) and any(_glob(path, pattern) for pattern in patterns)


def read(config: str, here: str) -> Iterator[Row]:
    """Yield the rows of every project in Claude Code's folder `config`.

    The instruction files of the folder `here` are read even if it has no transcript.
    """
    config = os.path.abspath(config)
    launches = dict.fromkeys([spelling.real(here), *claude_setup.known_projects(config)])
    for project in _glob(config, "projects/*/"):
        for path in transcripts_in(project):
            yield from _read_transcript(path, launches)
        yield from (Row(0, _SUBAGENTS) for _ in _glob(project, "*/subagents/*.jsonl"))
    folders = [folder for folder in launches if folder and folder.isprintable()]
    folders += [checkout_of(folder).top for folder in folders]
    yield from _read_auto_memory(config, folders)
    yield from claude_instructions.read(config, sorted(set(folders)))


def _read_auto_memory(config: str, folders: list[str]) -> Iterator[Row]:
    """Yield the rows of every folder of auto memory, and add the projects it finds to `folders`."""
    by_slug = {_comparable(folder): folder for folder in folders}
    found = {}
    for memory in _glob(config, "projects/*/memory/"):
        slug = spelling.slashed(memory).split("/")[-3]
        guess = _guessed_folder(slug)
        root = os.path.splitdrive(guess)[0] + os.sep
        target = os.path.normcase(slug)
        if not (folder := by_slug.get(target) or _folder_for_slug(target, root)):
            yield from (Row(0, _LOST_FOLDER, file=memory) for _ in _glob(memory, "*.md")[:1])
        found[os.path.normpath(memory)] = (folder or guess, False)
        folders.append(folder or guess)
    for folder in folders:
        moved = claude_setup.auto_memory(config, {}, folder)
        found.setdefault(moved.folder, ("" if moved.is_shared else folder, moved.is_shared))
    for memory, (folder, is_shared) in found.items():
        yield from claude_auto_memory.read_folder(memory, folder, everywhere=is_shared)


def read_project(environ: Mapping[str, str], folder: str) -> Iterator[Row]:
    """Read the transcripts of the conversations that were launched in one folder."""
    name = claude_setup.slug(spelling.real(folder))
    for path in transcripts_in(os.path.join(claude_setup.config_folder(environ), "projects", name)):
        yield from _read_transcript(path, {})


def _read_transcript(path: str, launches: dict[str, None]) -> Iterator[Row]:
    """Read one transcript, and add the folder it was launched in to `launches`."""
    try:
        with open(path, "rb") as stream, files.as_text(stream) as text:
            launches[claude_transcripts.launch_folder(numbered_lines(text))] = None
            text.seek(0)
            for row in claude_transcripts.read(numbered_lines(text), even_if_gone=True):
                yield row._replace(file=path)
    except (OSError, UnicodeError) as error:
        yield Row(0, Refused(f"It cannot be read ({error}). Check the file."), file=path)


def transcripts_in(folder: str) -> list[str]:
    """Return the paths of the transcripts in a folder, oldest first.

    In that order a turn is credited to its own conversation, and not to a fork of it.
    """
    return sorted(_glob(folder, "*.jsonl"), key=_modified_at)


def _comparable(path: str) -> str:
    """Return a path's slug, in any case on Windows, where the client writes both `C:` and `c:`."""
    return os.path.normcase(claude_setup.slug(path))


def _guessed_folder(slug: str) -> str:
    """Return the folder that a slug was made from, if each of its dashes was a separator."""
    with_drive = f"{slug[0]}:{slug[2:]}" if slug[1:3] == "--" and slug[0] != "-" else slug
    return spelling.native(with_drive.replace("-", "/"))


def _folder_for_slug(slug: str, base: str) -> str:
    """Search below a folder for the one that has a slug, or return "".

    Only a project that the client has otherwise forgotten needs this.
    """
    if _comparable(base) == slug:
        return base
    try:
        names = sorted(os.listdir(base))
    except OSError:
        return ""
    for name in names:
        path = os.path.join(base, name)
        is_on_the_way = f"{slug}-".startswith(f"{_comparable(path)}-"[: claude_setup.SLUG_CHARS])
        if is_on_the_way and not os.path.islink(path) and (found := _folder_for_slug(slug, path)):
            return found
    return ""


def _glob(folder: str, pattern: str) -> list[str]:
    return [os.path.join(folder, name) for name in sorted(glob(pattern, root_dir=folder))]


def _modified_at(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0
