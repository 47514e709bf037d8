"""Commands that move many memos at once."""

import io
import os
import sys
from contextlib import nullcontext
from typing import cast

import click

from memokeep import clock, files
from memokeep.actions import transfer
from memokeep.actions.transfer import Admission
from memokeep.doors.cli.terminal import calling, chosen_settings, command, progress, say
from memokeep.doors.cli.upkeep import embed_all
from memokeep.errors import ModelUnavailable, Refused
from memokeep.memo import Source
from memokeep.rules import display
from memokeep.sources import importing, jsonl

_FAULTS_SHOWN = 20


@command("import")
@click.argument("path")
@click.option("--here", is_flag=True, help="Put an export's memos in this project, not their own.")
def import_memos(path: str, here: bool) -> None:
    """Read memos from a JSON Lines file, or from stdin with -. It is safe to repeat."""
    if path != "-" and (os.path.isdir(path) or not os.path.exists(path)):
        raise Refused(f"There is no file at {path}. Give the path of a JSON Lines file.")
    stdin = nullcontext(cast(io.BufferedReader, sys.stdin.buffer))
    with stdin if path == "-" else open(path, "rb") as stream, calling(Source.IMPORT) as caller:
        with progress("Importing", "rows") as bar:
            rows = jsonl.read(files.as_text(stream))
            report = importing.run(caller, rows, here=here, tick=bar.update)
        try:
            if report.admitted:
                embed_all(chosen_settings(), caller.store)
        except ModelUnavailable as error:
            print(f"Keyword search only: {error}", file=sys.stderr)
    _print(report)


def _print(report: importing.Report) -> None:
    counts = report.admitted
    record = {kind.name.lower(): counts[kind] for kind in Admission} | {"refused": report.refused}
    faults = [{"line": number, "cause": cause} for number, cause in report.faults]
    skipped = [f"{n:,} {kind}" for kind, n in counts.items() if kind is not Admission.STORED]
    summary = ", ".join([f"Imported {counts[Admission.STORED]:,}", *skipped]) + "."
    if report.elsewhere:
        names = display.one_line(", ".join(report.elsewhere), 200)
        summary += f" Memos went to their own projects ({names}); --here brings them to this one."
    say(record | {"faults": faults, "other_projects": report.elsewhere}, summary)
    if report.refused:
        lines = [f"Line {number}: {cause}" for number, cause in report.faults[:_FAULTS_SHOWN]]
        total = f"{report.refused:,} left out, as listed above. Correct them and import it again."
        raise Refused("\n".join([*lines, total]))


@click.command("export")
def export() -> None:
    """Print every version of every memo, from all projects, as JSON Lines."""
    now = clock.now()
    with calling() as caller, progress("Exporting", "memos") as bar:
        for version in transfer.export(caller.store):
            print(jsonl.line(version, now))
            bar.update()
