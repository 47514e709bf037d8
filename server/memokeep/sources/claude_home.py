"""All that Claude Code has kept on this machine: transcripts, auto memory and instruction files."""

import os
from collections.abc import Iterator, Mapping
from glob import glob

from memokeep import claude_setup
from memokeep.actions.transfer.import_notes import Document
from memokeep.errors import Refused
from memokeep.git.checkout import checkout_of, shown_path
from memokeep.sources import auto_memory, markdown, transcripts
from memokeep.sources.rows import Row, lines_of
from memokeep.system import files

_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md")


def config_folder(environ: Mapping[str, str]) -> str:
    found = claude_setup.config_folder(environ)
    if not os.path.isdir(found):
        raise Refused(
            f"Claude Code has no folder at {found}. Set CLAUDE_CONFIG_DIR to where it is."
        )
    return found


def is_config(path: str) -> bool:
    return os.path.isdir(path) and bool(_within(path, "projects/-*/*.jsonl"))


def read(config: str, here: str) -> Iterator[Row]:
    launches = {os.path.realpath(here): None}
    for folder in _within(config, "projects/*/"):
        for path in transcripts_in(folder):
            yield from _transcript(path, launches)
    folders = [each for each in launches if each and each.isprintable()]
    tops = [checkout_of(each).top for each in folders]
    slugs = {claude_setup.slug(each): each for each in (*folders, *tops)}
    for memory in _within(config, "projects/*/memory/"):
        slug = memory.split("/")[-3]
        folder = slugs.get(claude_setup.slug(slug)) or _found(slug) or slug.replace("-", "/")
        tops.append(folder)
        yield from auto_memory.read_folder(memory, folder)
    yield from _instructions(config, sorted({*folders, *tops}))


def read_project(environ: Mapping[str, str], folder: str) -> Iterator[Row]:
    """Read the transcripts of the conversations that were launched in one folder."""
    name = claude_setup.slug(os.path.realpath(folder))
    for path in transcripts_in(os.path.join(claude_setup.config_folder(environ), "projects", name)):
        yield from _transcript(path, {})


def _transcript(path: str, launches: dict[str, None]) -> Iterator[Row]:
    """Read one transcript, and add the folder it was launched in to `launches`."""
    try:
        with open(path, "rb") as stream, files.as_text(stream) as text:
            launches[transcripts.launch_folder(lines_of(text))] = None
            text.seek(0)
            for row in transcripts.read(lines_of(text), even_if_gone=True):
                yield row._replace(file=path)
    except (OSError, UnicodeError) as error:
        yield Row(0, Refused(f"It cannot be read ({error}). Check the file."), file=path)


def transcripts_in(folder: str) -> list[str]:
    """Oldest first, so that a turn belongs to its own conversation and not to a fork."""
    return sorted(_within(folder, "*.jsonl"), key=_written)


def _instructions(config: str, folders: list[str]) -> Iterator[Row]:
    # Worktrees and clones of one project would overwrite each other's, so the first stands for all.
    chosen: dict[tuple[str, str], tuple[str, str]] = {}
    for folder in sorted(folders, key=lambda each: os.path.isfile(os.path.join(each, ".git"))):
        checkout = checkout_of(folder)
        for path in filter(os.path.isfile, (os.path.join(folder, n) for n in _INSTRUCTIONS)):
            place = (checkout.remote or checkout.folder, shown_path(path, checkout.top))
            chosen.setdefault(place, (path, folder))
    paths = dict(chosen.values())
    paths[os.path.join(config, "CLAUDE.md")] = ""
    seen = set()
    for path, folder in paths.items():
        if os.path.isfile(path) and (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            item = markdown.read(path)
            if isinstance(item, Document):
                item = item._replace(folder=folder, everywhere=not folder)
            yield Row(0, item, file=path)


def _found(slug: str, base: str = "/") -> str:
    """The folder that a slug was made from, for a project whose transcripts have been deleted."""
    if claude_setup.slug(base) == claude_setup.slug(slug):
        return base
    try:
        inner = [os.path.join(base, name) for name in sorted(os.listdir(base))]
    except OSError:
        return ""
    on_the_way = (
        path
        for path in inner
        if f"{claude_setup.slug(slug)}-".startswith(f"{claude_setup.slug(path)}-")
    )
    return next(filter(None, (_found(slug, path) for path in on_the_way)), "")


def _within(folder: str, pattern: str) -> list[str]:
    return [os.path.join(folder, name) for name in sorted(glob(pattern, root_dir=folder))]


def _written(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0
