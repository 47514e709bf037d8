"""Commands that move many memos at once."""

import io
import os
import sys
from collections.abc import Iterable
from typing import cast

import click

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.transfer import markdown_export, versions
from memokeep.actions.transfer.importer import Importer
from memokeep.actions.transfer.versions import ImportOutcome
from memokeep.doors.cli.setup import embed_if_possible
from memokeep.doors.cli.terminal import (
    GLOBAL,
    command,
    current_settings,
    open_caller,
    progress,
    show,
    warn,
)
from memokeep.doors.render import replies
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import Source
from memokeep.sources import batch_import, detect_format, json_export
from memokeep.sources.batch_import import Report
from memokeep.sources.importers import claude_home
from memokeep.sources.importers.notes_folder import NotesFolder
from memokeep.sources.rows import Row

_FAULTS_SHOWN = 20


@command("import")
@click.argument("path", required=False)
@click.option("--claude", is_flag=True, help="All that Claude Code has kept on this machine.")
@click.option("--dry-run", is_flag=True, help="Count what would happen, and change nothing.")
@click.option("--here", is_flag=True, help="Put memos in this project, not their own.")
@GLOBAL
def import_memos(
    path: str | None, claude: bool, dry_run: bool, here: bool, everywhere: bool
) -> None:
    """Read a file or folder, or stdin with -. Its format is detected, and it is safe to repeat."""
    if claude == (path is not None):
        raise Refused("Give either a PATH or --claude.")
    claude = claude or claude_home.is_config(path or "")
    if claude and (here or everywhere):
        raise Refused(
            "That would pool every project's history. Import one project's folder instead."
        )
    with open_caller(Source.IMPORT, is_dry_run=dry_run) as caller:
        importer = Importer(caller, current_settings(), here=here, everywhere=everywhere)
        report = _run(caller, importer, _rows(caller, path, everywhere))
        if report.admitted and not dry_run:
            embed_if_possible(current_settings(), caller.store)
    _print(report, importer, dry_run=dry_run, claude=claude)
    if report.refused:
        raise Refused(_faults(report))


@command("watch")
@click.argument("folder", metavar="DIR")
@click.option("--once", is_flag=True, help="Catch up with it, then stop.")
@GLOBAL
def watch(folder: str, once: bool, everywhere: bool) -> None:
    """Keep the Markdown and text files under DIR as notes, until interrupted."""
    notes = NotesFolder(folder, everywhere=everywhere)
    report = _catch_up(notes, everywhere, is_first=True)
    if once:
        if report.refused:
            raise Refused(_faults(report))
        return
    warn(_faults(report))
    warn(f"Watching {notes.path}. Ctrl-C stops it.")
    for _ in notes.changes():
        try:
            warn(_faults(_catch_up(notes, everywhere, is_first=False)))
        except (StoreUnavailable, Refused) as error:
            warn(str(error))
            notes.retry_all()


@click.command("export")
@click.option("--format", "form", type=click.Choice(["jsonl", "markdown"]), default="jsonl")
def export(form: str) -> None:
    """Print every version from all projects as JSON Lines, or what is in use as Markdown."""
    now = clock.now()
    with open_caller() as caller, progress("Exporting", "memos") as bar:
        if form == "markdown":
            sys.stdout.writelines(
                replies.stream("export", projects=markdown_export.memos_by_project(caller.store))
            )
            return
        for version in versions.all_versions(caller.store):
            print(json_export.export_line(version, now))
            bar.update()


def _rows(caller: Caller, path: str | None, everywhere: bool) -> Iterable[Row]:
    if path is None:
        return claude_home.read(claude_home.config_folder(os.environ), os.curdir)
    if path == "-":
        return detect_format.read_stream(cast(io.BufferedReader, sys.stdin.buffer))
    if not os.path.exists(path):
        raise Refused(f"There is no file at {path}. Check the path.")
    if os.path.isdir(path):
        return detect_format.read_folder(path, caller, everywhere=everywhere)
    return detect_format.read_file(path)


def _catch_up(notes: NotesFolder, everywhere: bool, *, is_first: bool) -> Report:
    with open_caller(Source.IMPORT) as caller:
        importer = Importer(caller, current_settings(), here=True, everywhere=everywhere)
        report = _run(caller, importer, notes.scan(caller))
        if is_first:
            embed_if_possible(current_settings(), caller.store)
    if is_first or report.admitted.keys() - {ImportOutcome.KNOWN}:
        _print(report, importer)
    return report


def _run(caller: Caller, importer: Importer, rows: Iterable[Row]) -> Report:
    with progress("Importing", "rows") as bar:
        return batch_import.run(caller, importer, rows, bar.update)


def _print(
    report: Report, importer: Importer, *, dry_run: bool = False, claude: bool = False
) -> None:
    counts = {kind.name.lower(): report.admitted[kind] for kind in ImportOutcome}
    faults = [
        {"line": row.number, "place": _place(row), "cause": str(row.item)} for row in report.faults
    ]
    record = counts | {"refused": report.refused, "faults": faults, "skipped": report.skipped}
    record |= {"other_projects": importer.elsewhere, "dry_run": dry_run}
    show(record, "imported", report=report, importer=importer, dry_run=dry_run, claude=claude)
    sys.stdout.flush()


def _place(row: Row) -> str:
    parts = (row.file, f"{row.unit} {row.number}" if row.number else "")
    return ", ".join(filter(None, parts)).replace("line", "Line", not row.file) or "The file"


def _faults(report: Report) -> str:
    listed = [f"{_place(row)}: {row.item}" for row in report.faults[:_FAULTS_SHOWN]]
    total = f"{report.refused:,} left out, as listed above. Correct them and import it again."
    return "\n".join([*listed, total]) if listed else ""
