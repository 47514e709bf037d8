"""Commands that read memory."""

from typing import Any

import click

from memokeep.actions.admin import status
from memokeep.actions.caller import Caller
from memokeep.actions.inject import brief
from memokeep.actions.read import history, summaries
from memokeep.actions.read.context_pack import build_pack
from memokeep.actions.read.search import (
    build_filter,
    neighbours_of,
    newest,
    retrieve,
    search,
    with_neighbours,
)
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
    say,
    show,
    words,
)
from memokeep.doors.render import records, replies
from memokeep.memo import ALL_BUT_TURNS, Filter, MemoType
from memokeep.search.query import Query

_neighbours = click.option("--neighbours", default=0, help="Turns to add on each side of a turn.")


def _filters(function: Command) -> Command:
    for option in (
        UNTIL,
        SINCE,
        click.option("--known-at", metavar="TIME", help="Going by what was known then."),
        click.option("--as-of", metavar="TIME", help="What was true then."),
        click.option("--tag", "tags", multiple=True, help="Only memos with this tag."),
        click.option("--type", "types", type=TYPES, multiple=True),
        click.option("--include-archived", "archived", is_flag=True),
        ALL_PROJECTS,
    ):
        function = option(function)
    return function


def _narrowed(
    caller: Caller,
    all_projects: bool,
    archived: bool,
    types: tuple[str, ...],
    tags: tuple[str, ...],
    **times: str,
) -> Filter:
    kinds = [MemoType(name) for name in types]
    return build_filter(
        caller, all_projects=all_projects, archived=archived, types=kinds, tags=tags, times=times
    )


@command("search")
@words("query")
@click.option("--limit", default=10, show_default=True)
@_filters
@click.option(
    "--mode", type=click.Choice(["default", "thorough"]), help="Thorough adds a reranker."
)
@click.option("--explain", is_flag=True, help="Say why each result ranked where it did.")
@_neighbours
def search_memos(
    query: str, limit: int, mode: str | None, explain: bool, neighbours: int, **filters: Any
) -> None:
    """Find memos by meaning and keyword. A TIME is like 2026-03-01, yesterday or "last week"."""
    with open_caller() as caller:
        results = search(
            caller, Query(query, _narrowed(caller, **filters), limit, mode == "thorough")
        )
        results = with_neighbours(caller, results, neighbours)
    values = {"results": results, "explain": explain, "all_projects": filters["all_projects"]}
    show(records.results(results, explain=explain), "results", **values)


@command("list")
@click.option("--limit", default=20, show_default=True)
@_filters
def list_memos(limit: int, **filters: Any) -> None:
    """List memos, newest first. Turns are listed only with --type turn."""
    filters["types"] = filters["types"] or ALL_BUT_TURNS
    with open_caller() as caller:
        memos = newest(caller, _narrowed(caller, **filters), limit)
    show({"results": records.memos(memos)}, "memos", memos=memos)


@command("pack")
@words("task")
@click.option("--budget", default=800, show_default=True, help="Most tokens to print.")
@ALL_PROJECTS
@_neighbours
def context_pack(task: str, budget: int, all_projects: bool, neighbours: int) -> None:
    """Print the memos that bear on TASK, within a token budget."""
    with open_caller() as caller:
        filters = build_filter(caller, all_projects=all_projects)
        found = build_pack(caller, task, filters, budget, neighbours)
    said = replies.render("pack", pack=found)
    say({"ids": found.ids, "left_out": found.left_out, "text": said}, said)


@command("show")
@ID
@_neighbours
def show_memo(memo_id: str, neighbours: int) -> None:
    """Print one memo whole, with its context and origin."""
    with open_caller() as caller:
        memo, replaced, caveats = retrieve(caller, memo_id)
        around = neighbours_of(caller, memo, neighbours)
    record = records.memo(memo) | records.caveats(caveats) | records.neighbours(memo, around)
    show(record, "memo", memo=memo, replaced=replaced, caveats=caveats, around=around)


@command("history")
@words("what")
def memo_history(what: str) -> None:
    """Show every version of a memo. WHAT is an id, a description, or "that"."""
    with open_caller() as caller:
        found = history.history(caller, what)
    record = {"versions": records.memos(found.versions), "changes": records.events(found.events)}
    show(record, "history", history=found)


@command("timeline")
@click.option("--limit", default=20, show_default=True)
@ALL_PROJECTS
def timeline(limit: int, all_projects: bool) -> None:
    """List the latest changes, newest first."""
    with open_caller() as caller:
        events = history.timeline(caller, build_filter(caller, all_projects=all_projects), limit)
    show({"changes": records.events(events)}, "events", events=events)


@command("profile")
def profile() -> None:
    """Summarise what is known about you and this project."""
    with open_caller() as caller:
        found = brief.profile(caller)
        written = summaries.current_profile(caller)
    record = _brief_record(found) | {"summary": written and records.memo(written)}
    show(record, "brief", brief=found, summary=written)


@command("brief")
def next_brief() -> None:
    """Print exactly what the next conversation here will be told."""
    with open_caller() as caller:
        caller.require_enabled()
        found = status.next_brief(caller, current_settings().choices)
    told = replies.render("brief", brief=found) if found else "It will be told nothing."
    say(_brief_record(found or brief.Brief(caller.project.name, {}, [], {}, None)), told)


def _brief_record(found: brief.Brief) -> records.Record:
    return {
        "project_name": found.project,
        "memos": records.memos(found.memos),
        "left_out": found.left_out,
        "handoff": found.handoff.lines if found.handoff else [],
    }
