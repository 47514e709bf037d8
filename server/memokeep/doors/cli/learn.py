"""The command that runs the reader, the model that learns from past prompts."""

import os
import sys

import click

from memokeep.actions.caller import Caller
from memokeep.actions.reader import backlog
from memokeep.actions.reader.run import is_running, learn
from memokeep.doors import agent_shell
from memokeep.doors.cli.terminal import (
    command,
    current_settings,
    open_caller,
    print_result,
    progress_bar,
    render,
    warn,
)
from memokeep.doors.learn import (
    import_transcripts,
    needing_consent,
    new_run,
    preview,
    preview_record,
    require_person,
    summary,
    summary_record,
)
from memokeep.errors import Refused
from memokeep.settings import save_choice
from memokeep.system.platform import console
from memokeep.templates import notices
from memokeep.text import display


@command("learn")
@click.option("--here", is_flag=True, help="Read only this project's prompts.")
@click.option("--dry-run", is_flag=True, help="Show what would be read, and send nothing.")
def learn_from_journal(here: bool, dry_run: bool) -> None:
    """Have a model pick your rules and decisions out of your past prompts.

    The first time, it shows what would be sent and to which model, and asks. After a yes it also
    reads later conversations in the background, until you run `memokeep config learn false`.
    """
    with open_caller() as caller:
        if dry_run:
            found = preview(caller)
            print_result(preview_record(found), "learn_preview", preview=found, only_here=here)
            return
        if not current_settings().choices.learn:
            _ask_to_switch_on(caller, only_here=here)
        if console.is_interactive() and not agent_shell.client_of(os.environ):
            _ask_about_other_clients(caller, only_here=here)
        run = new_run(caller)
        run.everywhere = not here
        total = backlog.find_backlog(caller, run.reader_for, everywhere=run.everywhere).prompts
        if is_running(caller.home):
            warn(notices.WAITING_FOR_READER)
        with progress_bar("Reading", "prompts", total) as bar:
            run.on_progress = bar.update
            learn(run)
        done = summary(run)
    print_result(
        summary_record(done),
        "learn_summary",
        summary=done,
        goes_on=False,
        undo="`memokeep revert`",
    )
    if done.failures:
        sys.stdout.flush()
        raise Refused(" ".join([*done.failures, notices.READ_LATER]))


def _ask_about_other_clients(caller: Caller, *, only_here: bool) -> None:
    """Ask for each other client whether Claude may read its prompts, which it has never seen."""
    for client, workload in needing_consent(caller, everywhere=not only_here).items():
        question = notices.SEND_OTHER_CLIENT.format(
            prompts=display.counted(workload.prompts, "prompt"),
            tokens=f"{workload.tokens:,}",
            client=display.one_line(client, 40),
            model=workload.model,
        )
        if click.confirm(question, err=True):
            allowed = [*current_settings(reload=True).choices.learned_clients, client]
            save_choice(caller.home, "learn_from", ",".join(allowed))


def _ask_to_switch_on(caller: Caller, *, only_here: bool) -> None:
    """Show the preview, and switch the reader on if the person agrees."""
    found = preview(caller)
    shown = render("learn_preview", preview=found, only_here=only_here)
    if not console.is_interactive():
        raise Refused(f"{shown}\n{notices.NEEDS_A_YES}")
    require_person()
    click.echo(shown, err=True)
    should_import = False
    if found.importable:
        should_import = click.confirm("Import those transcripts first?", default=True, err=True)
    click.confirm("Switch the reader on, and read now?", abort=True, err=True)
    if should_import and (refused := import_transcripts(caller).refused):
        warn(notices.NOT_ALL_IMPORTED.format(count=refused))
    save_choice(caller.home, "learn", "true")
