"""Commands that import, watch and export many memos at once."""

import io
import json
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
    path_argument,
    print_result,
    progress_bar,
    warn,
)
from memokeep.doors.render import replies
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import Source
from memokeep.sources import batch_import, detect_format, json_export
from memokeep.sources.batch_import import Report
from memokeep.sources.importers import claude_home, codex_transcripts, git_log
from memokeep.sources.importers.notes_folder import NotesFolder
from memokeep.sources.rows import Row
from memokeep.system.platform import console

_MAX_FAULTS_SHOWN = 20


@command("import")
@path_argument("path", "[PATH]", required=False)
@click.option("--claude", is_flag=True, help="Import all that Claude Code keeps on this machine.")
@click.option("--git", is_flag=True, help="Import this repository's commit messages.")
@click.option("--dry-run", is_flag=True, help="Count what would happen, and change nothing.")
@click.option("--here", is_flag=True, help="Put memos in this project, whichever they name.")
@GLOBAL
def import_memos(
    path: str | None, claude: bool, git: bool, dry_run: bool, here: bool, everywhere: bool
) -> None:
    """Import memos and conversations from a file or folder.

    PATH is a file, a folder, or - for stdin. Its format is detected. Importing it again adds
    nothing twice.
    """
    if claude + git + (path is not None) != 1:
        raise Refused("Give either a PATH or --claude or --git.")
    if git and (here or everywhere):
        raise Refused("Commits always go to their own project. Leave out --here and --global.")
    claude = claude or claude_home.is_config(path or "")
    if (here or everywhere) and (claude or (path and codex_transcripts.rollouts_in(path))):
        raise Refused(
            "That would pool every project's history. Leave out --here and --global, "
            "or import one project's transcripts."
        )
    with open_caller(Source.IMPORT, is_dry_run=dry_run) as caller:
        importer = Importer(caller, current_settings(), here=here, everywhere=everywhere)
        if git:
            with progress_bar("Importing", "commits") as bar:
                report = git_log.import_log(caller, importer, bar.update)
        else:
            report = _import(caller, importer, _read_rows(caller, path, everywhere))
        if report.outcomes and not dry_run:
            embed_if_possible(current_settings(), caller.store)
    _print_report(report, importer, dry_run=dry_run, claude=claude)
    if report.refused:
        raise Refused(_fault_summary(report))


@command("watch")
@path_argument("folder", "DIR")
@click.option("--once", is_flag=True, help="Import what has changed, then stop.")
@GLOBAL
def watch(folder: str, once: bool, everywhere: bool) -> None:
    """Import the Markdown and text files under DIR as notes, and follow their changes.

    It runs until interrupted.
    """
    notes = NotesFolder(folder, everywhere=everywhere)
    report = _catch_up(notes, everywhere, is_first=True)
    if once:
        if report.refused:
            raise Refused(_fault_summary(report))
        return
    warn(_fault_summary(report))
    warn(f"Watching {notes.path}. Ctrl-C stops it.")
    for _ in notes.changes():
        try:
            warn(_fault_summary(_catch_up(notes, everywhere, is_first=False)))
        except (StoreUnavailable, Refused) as error:
            warn(str(error))
            notes.retry_all()


@click.command("export")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["jsonl", "markdown"]),
    default="jsonl",
    show_default=True,
    help="JSON Lines has every version, and can be imported. Markdown has what is in use.",
)
def export(output_format: str) -> None:
    """Print the memos of all projects, as JSON Lines or Markdown."""
    now = clock.now()
    with open_caller() as caller, progress_bar("Exporting", "memos") as bar:
        if output_format == "markdown":
            projects = markdown_export.memos_by_project(caller.store)
            sys.stdout.writelines(replies.stream("export", projects=projects))
            return
        for version in versions.all_versions(caller.store):
            line = json_export.export_line(version, now)
            print(json.dumps(json.loads(line)) if console.IS_OUTPUT_RECODED else line)  # As ASCII.
            bar.update()


def _read_rows(caller: Caller, path: str | None, everywhere: bool) -> Iterable[Row]:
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
    """Import what has changed in a watched folder. After the first time, only news is printed."""
    settings = current_settings(reload=True)  # The store may have been moved since the last time.
    with open_caller(Source.IMPORT) as caller:
        importer = Importer(caller, settings, here=True, everywhere=everywhere)
        report = _import(caller, importer, notes.scan(caller))
        if is_first:
            embed_if_possible(settings, caller.store)
    if is_first or report.outcomes.keys() - {ImportOutcome.KNOWN}:
        _print_report(report, importer)
    return report


def _import(caller: Caller, importer: Importer, rows: Iterable[Row]) -> Report:
    with progress_bar("Importing", "rows") as bar:
        return batch_import.run(caller, importer, rows, bar.update)


def _print_report(
    report: Report, importer: Importer, *, dry_run: bool = False, claude: bool = False
) -> None:
    counts = {kind.name.lower(): report.outcomes[kind] for kind in ImportOutcome}
    faults = [
        {"line": row.number, "place": _location(row), "cause": str(row.item)}
        for row in report.faults
    ]
    record = counts | {"refused": report.refused, "faults": faults, "skipped": report.skipped}
    record |= {"other_projects": importer.elsewhere, "dry_run": dry_run, "notice": report.notice}
    record |= {"warnings": report.warnings, "places": report.places}
    print_result(
        record, "imported", report=report, importer=importer, dry_run=dry_run, claude=claude
    )
    sys.stdout.flush()


def _location(row: Row) -> str:
    """Say where a row came from, as the start of a sentence."""
    return row.place if row.file else row.place.replace("line", "Line") or "The file"


def _fault_summary(report: Report) -> str:
    listed = [f"{_location(row)}: {row.item}" for row in report.faults[:_MAX_FAULTS_SHOWN]]
    total = f"{report.refused:,} left out, as listed above. Correct them and import it again."
    return "\n".join([*listed, total]) if listed else ""
