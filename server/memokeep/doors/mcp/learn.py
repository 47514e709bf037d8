"""The tools behind `/learn`.

A tool's docstring is the description that an agent chooses it by. The reader is imported on first
use, since most conversations never need it.
"""

import os
from contextlib import closing, suppress
from typing import Annotated

from mcp.server.mcpserver import Elicit, ElicitationResult, Resolve
from pydantic import Field

from memokeep.doors.mcp import approval
from memokeep.doors.mcp.approval import Approval
from memokeep.doors.mcp.server import Server, ToolCall, open_caller
from memokeep.doors.render.replies import render, render_for_person
from memokeep.doors.session import Session
from memokeep.doors.worker import reader_process
from memokeep.errors import Busy, runnable
from memokeep.memo import CLAUDE_CODE
from memokeep.settings import load_settings, save_choice
from memokeep.templates import notices

# How long the person waits for a first report. Other clients give a tool about a minute.
_CLAUDE_CODE_SECONDS = 90
_OTHER_CLIENT_SECONDS = 20


def register(server: Server) -> None:
    """Add the tools that preview and run the reader."""
    server.add(memos_learn_preview, read_only=True)
    server.add(memos_learn, requiresUserInteraction=True)


def memos_learn_preview(call: ToolCall) -> str:
    """Show what memos_learn would send to a model, what that costs, and what it has learned so
    far. Sends nothing."""
    from memokeep.doors.learn import preview

    with open_caller(call) as caller:
        return render("learn_preview", preview=preview(caller), only_here=True)


def _ask_to_learn(call: ToolCall) -> Approval | Elicit[Approval]:
    from memokeep.doors.learn import preview

    with open_caller(call) as caller:
        caller.require_enabled()
        if approval.client_has_asked(call):  # A preview reads every transcript, and none is shown.
            return Approval(approve=True)
        question = render_for_person("learn_preview", preview=preview(caller), only_here=True)
    return approval.ask(call, question, "learn")


def memos_learn(
    call: ToolCall,
    answer: Annotated[ElicitationResult[Approval], Resolve(_ask_to_learn)],
    import_transcripts: Annotated[
        bool, Field(description="First import this project's past Claude Code conversations.")
    ] = False,
) -> str:
    """Switch on the reader, a small model that picks the user's rules out of their past prompts,
    and report what it finds. Only when the user asks. They are asked to approve."""
    if not approval.is_approved(answer):
        return approval.NOT_APPROVED
    from memokeep.actions.reader.run import learn
    from memokeep.doors.learn import import_transcripts as run_import
    from memokeep.doors.learn import new_run, summary

    with open_caller(call) as caller:
        refused = run_import(caller).refused if import_transcripts else 0
    save_choice(caller.home, "learn", "true")
    client = caller.origin.client
    # A connection of its own, so that other tools need not wait for this one.
    with closing(Session(caller.find)) as session:
        store = session.store(load_settings(os.environ))
        run = new_run(caller._replace(store=store))
        run.seconds = _CLAUDE_CODE_SECONDS if client == CLAUDE_CODE else _OTHER_CLIENT_SECONDS
        with suppress(Busy):
            learn(run)
        report = summary(run)
    goes_on = bool(report.left.prompts) and not report.failures and not report.is_capped
    if goes_on:
        reader_process.start_reader(caller.folder)
    undo = "/revert" if client == CLAUDE_CODE else "`memokeep revert`"
    lines = [render("learn_summary", summary=report, goes_on=goes_on, undo=undo)]
    if report.failures:
        lines += [*report.failures, notices.READ_LATER]
    if refused:
        lines.append(runnable(notices.NOT_ALL_IMPORTED.format(count=refused)))
    return "\n".join(lines)
