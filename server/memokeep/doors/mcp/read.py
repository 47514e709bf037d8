"""The tools that read memory.

A tool's docstring is the description that an agent chooses it by.
"""

import os
from contextlib import ExitStack
from typing import Annotated, Literal

from pydantic import Field

from memokeep.actions.admin.doctor import run_checks
from memokeep.actions.inject import brief
from memokeep.actions.read import context_pack, history, search, stretches
from memokeep.actions.read.summaries import current_profile
from memokeep.doors.mcp.server import Format, Namespace, Server, Text, ToolCall, open_caller
from memokeep.doors.render import records
from memokeep.doors.render.replies import for_agents, render
from memokeep.errors import Refused
from memokeep.search.query import Query
from memokeep.settings import load_settings
from memokeep.sources.fields import Kinds, Tags
from memokeep.sources.json_export import dumps

What = Annotated[Text, Field(description='A memo id, a description of the memo, or "that".')]
Neighbours = Annotated[int, Field(description="Turns to add on each side of a turn.")]

_PAGE_CHARS = 30_000  # The client turns a reply of over 45,000 characters into a file.


def register(server: Server) -> None:
    """Add the tools that read memory."""
    server.add(memos_search, read_only=True, alwaysLoad=True)
    server.add(memos_context_pack, read_only=True)
    server.add(memos_retrieve, read_only=True)
    server.add(memos_search_temporal, read_only=True)
    server.add(memos_history, read_only=True)
    server.add(memos_timeline, read_only=True)
    server.add(memos_profile, read_only=True)
    server.add(memos_diagnostics, read_only=True)


def memos_search(
    call: ToolCall,
    query: Text,
    limit: int = 10,
    tags: Tags = (),
    types: Kinds = (),
    all_projects: bool = False,
    include_archived: bool = False,
    neighbours: int = 0,
    mode: Literal["default", "thorough"] = "default",
    namespace: str = "",
    format: Format = "text",
) -> str:
    """Search memos and earlier conversations by meaning and keyword. Use it before asking the user
    something they may have said before."""
    with open_caller(call, namespace) as caller:
        filters = search.build_filter(
            caller, all_projects=all_projects, archived=include_archived, types=types, tags=tags
        )
        asked = Query(query, filters, limit, mode == "thorough")
        results = search.with_conclusions(caller, search.search(caller, asked), asked)
        results = search.with_neighbours(caller, results, neighbours)
    return _format_results(results, format, all_projects)


def memos_context_pack(
    call: ToolCall,
    query: Annotated[Text, Field(description="The task you are about to do.")],
    budget: Annotated[int, Field(description="Most tokens to return.")] = 800,
    all_projects: bool = False,
    neighbours: Neighbours = 0,
    namespace: Namespace = "",
) -> str:
    """Get the memos that bear on a task, within a token budget. Use it when starting non-trivial
    work. Unlike memos_search it leaves out weak matches, and says when nothing is relevant."""
    with open_caller(call, namespace) as caller:
        filters = search.build_filter(caller, all_projects=all_projects)
        pack = context_pack.build_pack(caller, query, filters, budget, neighbours)
        return render("pack", pack=pack)


def memos_retrieve(
    call: ToolCall,
    id: str,
    offset: Annotated[int, Field(ge=0, description="Where to go on in a very long memo.")] = 0,
    neighbours: Neighbours = 0,
    namespace: Namespace = "",
    format: Format = "text",
) -> str:
    """Fetch one memo by id: its whole text, context, tags and origin. A turn comes with the rest of
    the talk on its subject."""
    with open_caller(call, namespace) as caller:
        memo, replaced, caveats = for_agents(search.retrieve(caller, id))
        around = search.neighbours_of(caller, memo, neighbours)
        stretch = [] if neighbours or offset else stretches.whole_stretch(caller, memo)
    if format == "json":
        record = records.memo(memo) | records.caveats(caveats)
        return dumps(record | records.neighbours(memo, around) | records.stretch(stretch))
    stop = offset + _PAGE_CHARS
    page = render(
        "memo",
        memo=memo._replace(content=memo.content[offset:stop]),
        replaced=replaced,
        caveats=caveats,
        around=around or stretch,
    )
    if stop < len(memo.content):
        page += f"\nIt goes on: call again with offset={stop}."
    return page


def memos_search_temporal(
    call: ToolCall,
    query: Annotated[Text, Field(description="Leave out to list by date.")] = "",
    as_of: Annotated[Text, Field(description="What was true at this time.")] = "",
    known_at: Annotated[Text, Field(description="Going by what was known at this time.")] = "",
    since: Annotated[Text, Field(description="Said at or after.")] = "",
    until: Annotated[Text, Field(description="Said at or before.")] = "",
    limit: int = 10,
    all_projects: bool = False,
    namespace: Namespace = "",
    format: Format = "text",
    skip: Annotated[int, Field(ge=0, le=2**31, description="Where to go on in a list.")] = 0,
) -> str:
    """Search memory as it stood at a past time, or within a period. Times are local and look like
    2026-03-01, 2026-03-01T14:30, yesterday or "last week"."""
    times = {"as_of": as_of, "known_at": known_at, "since": since, "until": until}
    if not any(times.values()):
        raise Refused("Give `as_of`, `known_at`, `since` or `until`, or use memos_search.")
    with open_caller(call, namespace) as caller:
        filters = search.build_filter(caller, all_projects=all_projects, times=times)
        if query.strip():
            asked = Query(query, filters, limit)
            results = search.with_conclusions(caller, search.search(caller, asked), asked)
            return _format_results(results, format, all_projects)
        memos = search.newest(caller, filters, limit, skip)
        rest = search.count(caller, filters) - skip - len(memos) if len(memos) == limit else 0
    if format == "json":
        return dumps({"results": records.memos(memos), "left_out": rest})
    more = f"\n{rest:,} more. Call again with skip={skip + limit}." if rest > 0 else ""
    return render("memos", memos=memos) + more


def memos_history(call: ToolCall, what: What, namespace: Namespace = "") -> str:
    """Show every version of one memo, and who changed it when."""
    with open_caller(call, namespace) as caller:
        return render("history", history=history.history(caller, what))


def memos_timeline(
    call: ToolCall, limit: int = 20, all_projects: bool = False, namespace: Namespace = ""
) -> str:
    """List the latest changes to memory, newest first: what was stored, replaced or forgotten."""
    with open_caller(call, namespace) as caller:
        filters = search.build_filter(caller, all_projects=all_projects)
        return render("events", events=history.timeline(caller, filters, limit))


def memos_profile(call: ToolCall, namespace: Namespace = "") -> str:
    """Summarise what is known of the user and this project: pinned memos, preferences, decisions,
    lessons and facts. Use it for "what do you know about me?"."""
    with open_caller(call, namespace) as caller:
        return render("brief", brief=brief.profile(caller), summary=current_profile(caller))


def memos_diagnostics(call: ToolCall) -> str:
    """Check that memory works: the store, the model, backups and recent failures, with remedies."""
    with ExitStack() as opened:
        checks = run_checks(
            load_settings(os.environ), lambda: opened.enter_context(open_caller(call))
        )
    return render("checks", checks=checks)


def _format_results(results: search.Results, format: Format, all_projects: bool) -> str:
    if format == "json":
        return dumps(records.results(results))
    return render("results", results=results, all_projects=all_projects, explain=False)
