"""Commands that read memory."""

from typing import Any

import click

from memokeep.actions.admin import status
from memokeep.actions.caller import Caller
from memokeep.actions.inject import brief
from memokeep.actions.read import history, search, stretches, summaries
from memokeep.actions.read.context_pack import build_pack
from memokeep.doors.cli.terminal import (
    ALL_PROJECTS,
    ID,
    SINCE,
    TYPES,
    UNTIL,
    Command,
    command,
    current_settings,
    open_caller,
    print_message,
    print_result,
    text_argument,
)
from memokeep.doors.render import records, replies
from memokeep.memo import ALL_BUT_TURNS, Filter, MemoType
from memokeep.search.query import Query

_NEIGHBOURS = click.option(
    "--neighbours", default=0, help="With a turn, show this many turns on each side of it."
)


def _filter_options(function: Command) -> Command:
    """Add the options that `_build_filter` takes. They are applied last to first."""
    for option in (
        UNTIL,
        SINCE,
        click.option("--known-at", metavar="TIME", help="Show what was believed at that time."),
        click.option("--as-of", metavar="TIME", help="Show what was true at that time."),
        click.option("--tag", "tags", multiple=True, help="Only memos with this tag. Repeatable."),
        click.option(
            "--type", "types", type=TYPES, multiple=True, help="Only this type. Repeatable."
        ),
        click.option(
            "--include-archived", "archived", is_flag=True, help="Also archived turns and notes."
        ),
        ALL_PROJECTS,
    ):
        function = option(function)
    return function


def _build_filter(
    caller: Caller,
    all_projects: bool,
    archived: bool,
    types: tuple[str, ...],
    tags: tuple[str, ...],
    **times: str,
) -> Filter:
    kinds = [MemoType(name) for name in types]
    return search.build_filter(
        caller, all_projects=all_projects, archived=archived, types=kinds, tags=tags, times=times
    )


@command("search")
@text_argument("query")
@click.option("--limit", default=10, show_default=True, help="The most results to show.")
@_filter_options
@click.option(
    "--mode",
    type=click.Choice(["default", "thorough"]),
    help="Thorough is slower, and reranks the results with a second model.",
)
@click.option("--explain", is_flag=True, help="Say why each result ranked where it did.")
@_NEIGHBOURS
def search_memos(
    query: str, limit: int, mode: str | None, explain: bool, neighbours: int, **options: Any
) -> None:
    """Search memos and past conversations by meaning and keyword.

    A TIME is like 2026-03-01, yesterday or "last week".
    """
    with open_caller() as caller:
        filters = _build_filter(caller, **options)
        asked = Query(query, filters, limit, thorough=mode == "thorough")
        results = search.with_conclusions(caller, search.search(caller, asked), asked)
        results = search.with_neighbours(caller, results, neighbours)
    record = records.results(results, explain=explain)
    print_result(
        record, "results", results=results, explain=explain, all_projects=options["all_projects"]
    )


@command("list")
@click.option("--limit", default=20, show_default=True, help="The most to show.")
@_filter_options
def list_memos(limit: int, **options: Any) -> None:
    """List memos, newest first.

    Turns are listed only with --type turn. A TIME is like 2026-03-01, yesterday or "last week".
    """
    options["types"] = options["types"] or ALL_BUT_TURNS
    with open_caller() as caller:
        memos = search.newest(caller, _build_filter(caller, **options), limit)
    print_result({"results": records.memos(memos)}, "memos", memos=memos)


@command("pack")
@text_argument("task")
@click.option("--budget", default=800, show_default=True, help="The most tokens to print.")
@ALL_PROJECTS
@_NEIGHBOURS
def context_pack(task: str, budget: int, all_projects: bool, neighbours: int) -> None:
    """Print the memos that are relevant to TASK, within a token budget."""
    with open_caller() as caller:
        filters = search.build_filter(caller, all_projects=all_projects)
        found = build_pack(caller, task, filters, budget, neighbours)
    rendered = replies.render("pack", pack=found)
    print_message({"ids": found.ids, "left_out": found.left_out, "text": rendered}, rendered)


@command("show")
@ID
@_NEIGHBOURS
def show_memo(memo_id: str, neighbours: int) -> None:
    """Show a memo in full, with its context and origin."""
    with open_caller() as caller:
        memo, replaced, caveats = search.retrieve(caller, memo_id)
        around = search.neighbours_of(caller, memo, neighbours)
        stretch = [] if neighbours else stretches.whole_stretch(caller, memo)
    record = records.memo(memo) | records.caveats(caveats) | records.neighbours(memo, around)
    record, around = record | records.stretch(stretch), around or stretch
    print_result(record, "memo", memo=memo, replaced=replaced, caveats=caveats, around=around)


@command("history")
@text_argument("what")
def memo_history(what: str) -> None:
    """Show every version of a memo, and who changed it when.

    WHAT is a memo's id, a description of it, or "that" for the latest.
    """
    with open_caller() as caller:
        found = history.history(caller, what)
    record = {"versions": records.memos(found.versions), "changes": records.events(found.events)}
    print_result(record, "history", history=found)


@command("timeline")
@click.option("--limit", default=20, show_default=True, help="The most to show.")
@ALL_PROJECTS
def timeline(limit: int, all_projects: bool) -> None:
    """List the latest changes, newest first."""
    with open_caller() as caller:
        events = history.timeline(
            caller, search.build_filter(caller, all_projects=all_projects), limit
        )
    print_result({"changes": records.events(events)}, "events", events=events)


@command("profile")
def profile() -> None:
    """Summarise what is known about you and this project."""
    with open_caller() as caller:
        found = brief.profile(caller)
        summary = summaries.current_profile(caller)
    record = _brief_record(found) | {"summary": records.memo(summary) if summary else None}
    print_result(record, "brief", brief=found, summary=summary)


@command("brief")
def next_brief() -> None:
    """Print the brief: what the next conversation here will be told."""
    with open_caller() as caller:
        caller.require_enabled()
        found = status.next_brief(caller, current_settings().choices)
    message = replies.render("brief", brief=found) if found else "It will be told nothing."
    empty = brief.Brief(caller.project.name, {}, [], {}, None)
    print_message(_brief_record(found or empty), message)


def _brief_record(found: brief.Brief) -> records.Record:
    return {
        "project_name": found.project,
        "memos": records.memos(found.memos),
        "left_out": found.left_out,
        "handoff": found.handoff.lines if found.handoff else [],
    }
