"""The tools for trust, validity, reminders, review and consolidation.

A tool's docstring is the description that an agent chooses it by.
"""

from typing import Annotated, Literal

from pydantic import Field

from memokeep.actions.edit import consolidate, review, schedule, trust
from memokeep.doors.mcp.server import Namespace, Server, Text, ToolCall, open_caller
from memokeep.doors.render.replies import render


def register(server: Server) -> None:
    """Add the tools that keep memos accurate."""
    server.add(memos_set_trust)
    server.add(memos_set_validity)
    server.add(memos_reminders)
    server.add(memos_review)
    server.add(memos_consolidate)


def memos_set_trust(
    call: ToolCall, id: str, verdict: Literal["confirm", "reject"], namespace: Namespace = ""
) -> str:
    """Confirm a memo that you checked and found true, which also clears a stale mark, or reject
    one that proved wrong. If you know what is true instead, use memos_supersede."""
    with open_caller(call, namespace) as caller:
        memo = trust.confirm(caller, id) if verdict == "confirm" else trust.reject(caller, id)
        return render("state", memo=memo)


def memos_set_validity(
    call: ToolCall,
    id: str,
    valid_from: Text = "",
    valid_until: Annotated[Text, Field(description='A date, "friday", "in 3 days", "never".')] = "",
    namespace: Namespace = "",
) -> str:
    """Set when a memo began to hold, or when it expires."""
    with open_caller(call, namespace) as caller:
        return render("state", memo=schedule.set_validity(caller, id, valid_from, valid_until))


def memos_reminders(
    call: ToolCall,
    action: Literal["list", "add", "snooze", "finish"] = "list",
    id: str = "",
    content: Text = "",
    when: Annotated[Text, Field(description='A date, "friday", "in 2 weeks".')] = "",
    namespace: Namespace = "",
) -> str:
    """List reminders, add one (content, when), snooze one (id, when) or finish one (id). Once due,
    a reminder opens each conversation until it is finished."""
    with open_caller(call, namespace) as caller:
        if action == "add":
            return render("receipt", receipt=schedule.remind(caller, content, when))
        if action == "list":
            return render("memos", memos=schedule.reminders(caller))
        if action == "snooze":
            return render("state", memo=schedule.snooze(caller, id, when))
        return render("state", memo=schedule.finish(caller, id))


def memos_review(
    call: ToolCall,
    keep_both: Annotated[str, Field(description="An id, if it and its rival are both true.")] = "",
    namespace: Namespace = "",
) -> str:
    """List the memos that need a decision: in conflict, stale or quarantined."""
    with open_caller(call, namespace) as caller:
        if keep_both:
            review.keep_both(caller, keep_both)
        return render("review", review=review.review(caller))


def memos_consolidate(call: ToolCall, confirm: bool = False, namespace: Namespace = "") -> str:
    """Merge near-duplicate memos and archive history unused for 90 days. Previews unless confirm
    is true. It deletes nothing, and memos_revert undoes it."""
    with open_caller(call, namespace) as caller:
        plan = consolidate.consolidate(caller) if confirm else consolidate.plan(caller)
        return render("consolidation", plan=plan)
