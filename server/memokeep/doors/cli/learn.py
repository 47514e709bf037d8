"""The command that runs the reader."""

import sys

import click

from memokeep import settings
from memokeep.actions.caller import Caller
from memokeep.actions.learn import backlog
from memokeep.actions.learn.run import is_running, learn
from memokeep.doors import learning
from memokeep.doors.cli.terminal import (
    calling,
    chosen_settings,
    command,
    progress,
    show,
    text,
    warn,
)
from memokeep.errors import Refused
from memokeep.templates import notices


@command("learn")
@click.option("--here", is_flag=True, help="Only this project's prompts.")
@click.option("--dry-run", is_flag=True, help="Show what would be read, and send nothing.")
def learn_from_journal(here: bool, dry_run: bool) -> None:
    """Have a model pick your rules and decisions out of the unread prompts. It asks first."""
    with calling() as caller:
        if dry_run:
            found = learning.preview(caller)
            show(learning.preview_record(found), "learn_preview", preview=found, only_here=here)
            return
        if not chosen_settings().choices.learn:
            _ask(caller, only_here=here)
        run = learning.new_run(caller)
        run.everywhere = not here
        total = backlog.backlog(caller, run.reader_for, everywhere=run.everywhere).prompts
        if is_running(caller.home):
            warn(notices.WAITING_FOR_READER)
        with progress("Reading", "prompts", total) as bar:
            run.on_progress = bar.update
            learn(run)
        done = learning.summary(run)
    show(
        learning.summary_record(done),
        "learn_summary",
        summary=done,
        goes_on=False,
        undo="`memokeep revert`",
    )
    if done.failures:
        sys.stdout.flush()
        raise Refused(" ".join([*done.failures, notices.READ_LATER]))


def _ask(caller: Caller, *, only_here: bool) -> None:
    """Show the preview and take the person's yes, which switches the reader on."""
    found = learning.preview(caller)
    shown = text("learn_preview", preview=found, only_here=only_here)
    if not sys.stdin.isatty():
        raise Refused(f"{shown}\n{notices.NEEDS_A_YES}")
    learning.require_person()
    click.echo(shown, err=True)
    imports = found.importable and click.confirm("Import those transcripts first?", True, err=True)
    click.confirm("Switch the reader on, and read now?", abort=True, err=True)
    if imports and (refused := learning.import_transcripts(caller).refused):
        warn(notices.NOT_ALL_IMPORTED.format(count=refused))
    settings.choose(caller.home, "learn", "true")
