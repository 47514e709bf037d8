"""Commands that list, show, switch and erase the journal."""

import os

import click

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.erase.erase import erase_turns, select_turns
from memokeep.actions.journal import conversations
from memokeep.actions.journal.record import journaled_speakers
from memokeep.actions.projects import switch
from memokeep.actions.read import search
from memokeep.doors.cli.terminal import (
    ALL_PROJECTS,
    SINCE,
    UNTIL,
    YES,
    command,
    confirm_target,
    open_caller,
    print_message,
    print_result,
    render,
)
from memokeep.doors.render import records
from memokeep.errors import Refused
from memokeep.rules import turns
from memokeep.settings import load_settings, save_choice

_SOURCES = ("prompts", "replies")
_SOURCE = click.option(
    "--source",
    type=click.Choice(_SOURCES),
    help="Switch only prompts or only replies, in every project.",
)
_EVERYWHERE = click.option("--everywhere", is_flag=True, help="Switch it in every project.")


@command("list")
@click.option("--limit", default=20, show_default=True, help="The most conversations to show.")
@SINCE
@UNTIL
@ALL_PROJECTS
def list_conversations(limit: int, all_projects: bool, **times: str) -> None:
    """Say what the journal keeps here, and list the latest conversations."""
    with open_caller() as caller:
        filters = search.build_filter(caller, all_projects=all_projects, archived=True, times=times)
        found = conversations.list_conversations(caller, filters, limit)
    listed = [
        {
            "id": each.id,
            "turns": each.turns,
            "first": clock.iso(each.first),
            "last": clock.iso(each.last),
        }
        for each, _ in found
    ]
    kept = _journaled_sources(caller)
    record = kept | {"conversations": listed}
    print_result(record, "journal", project=caller.project, kept=kept, conversations=found)


@command("show")
@click.argument("conversation")
def show_conversation(conversation: str) -> None:
    """Print a conversation. CONVERSATION is its id, or the start of its id."""
    with open_caller() as caller:
        found = conversations.turns_of(caller, conversation)
    print_result({"results": records.memos(found)}, "conversation", turns=found)


@command("on")
@_SOURCE
@_EVERYWHERE
def on(source: str | None, everywhere: bool) -> None:
    """Switch the journal on for this project."""
    _switch(source, everywhere, is_on=True)


@command("off")
@_SOURCE
@_EVERYWHERE
def off(source: str | None, everywhere: bool) -> None:
    """Switch the journal off for this project. What it holds is kept."""
    _switch(source, everywhere, is_on=False)


@command("erase")
@click.option("--conversation", metavar="ID", help="Erase one conversation, from any project.")
@click.option("--this-project", is_flag=True, help="Erase this project's whole journal.")
@SINCE
@UNTIL
@ALL_PROJECTS
@YES
def erase(
    conversation: str | None, this_project: bool, all_projects: bool, yes: bool, **times: str | None
) -> None:
    """Destroy turns of the journal. This cannot be undone.

    Name a conversation, a project or a period. A TIME is like 2026-03-01, yesterday or "last week".
    """
    if "" in (conversation, *times.values()):
        raise Refused("An option is empty, which would erase more than you named. Fill it in.")
    if not (conversation or this_project or all_projects or any(times.values())):
        raise Refused(
            "Say what to erase: --conversation, --this-project, --all-projects, or a period."
        )
    with open_caller() as caller:
        anywhere = (all_projects or bool(conversation)) and not this_project
        filters = search.build_filter(caller, all_projects=anywhere, times=times)
        to_erase = select_turns(caller, filters, conversation or "")
        confirm_target([""], render("erase_turns_preview", turn_range=to_erase), sure=True, yes=yes)
        done = erase_turns(caller, to_erase)
    print_result(records.erasure(done), "erasure", erasure=done, noun="turn")


def _switch(source: str | None, everywhere: bool, *, is_on: bool) -> None:
    with open_caller() as caller:
        if source or everywhere:
            for name in [source] if source else _SOURCES:
                save_choice(caller.home, f"journal_{name}", str(is_on))
        else:
            switched = switch(caller, caller.project._replace(journal=is_on))
            caller = caller._replace(project=switched)
    kept = _journaled_sources(caller)
    print_message(kept, render("journal", project=caller.project, kept=kept))


def _journaled_sources(caller: Caller) -> records.Record:
    choices = load_settings(os.environ).choices  # Read again, since a switch may have changed them.
    kept = journaled_speakers(choices, caller.project)
    return {"prompts": turns.PERSON in kept, "replies": turns.AGENT in kept}


class _ListByDefaultGroup(click.Group):
    """Runs `list` when no subcommand is named."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_bare = not args or (args[0].startswith("-") and args[0] != "--help")
        return super().parse_args(ctx, ["list", *args] if is_bare else args)


group = _ListByDefaultGroup(
    "journal",
    commands=[list_conversations, show_conversation, on, off, erase],
    help="Read, switch or erase the record of your prompts and the agent's final replies.",
)
