"""The tools behind `/learn`. A docstring here is what the agent chooses a tool by."""

import os
from contextlib import closing, suppress
from typing import Annotated

from mcp.server.mcpserver import Elicit, ElicitationResult, Resolve
from pydantic import Field

from memokeep.doors.mcp import approval
from memokeep.doors.mcp.approval import Approval
from memokeep.doors.mcp.server import Call, Server, open_caller
from memokeep.doors.render.replies import COMMANDS, render
from memokeep.doors.session import Session
from memokeep.doors.worker import reader_process
from memokeep.errors import Busy, runnable
from memokeep.memo import CLAUDE_CODE
from memokeep.settings import load_settings, save_choice
from memokeep.templates import notices

# How long the person waits for a first report. Other clients give a tool about a minute.
_SECONDS, _SECONDS_ELSEWHERE = 90, 20


def register(server: Server) -> None:
    server.add(memos_learn_preview, reads=True)
    server.add(memos_learn, requiresUserInteraction=True)


def memos_learn_preview(call: Call) -> str:
    """Show what memos_learn would send to a model, what that costs, and what it has learned so
    far. Sends nothing."""
    from memokeep.doors.learn import preview

    with open_caller(call) as caller:
        return render("learn_preview", preview=preview(caller), only_here=True)


def _may_learn(call: Call) -> Approval | Elicit[Approval]:
    from memokeep.doors.learn import preview

    with open_caller(call) as caller:
        caller.require_enabled()
        if approval.client_has_asked(call):  # A preview reads every transcript, and none is shown.
            return Approval(approve=True)
        shown = render("learn_preview", COMMANDS, preview=preview(caller), only_here=True)
    return approval.ask(call, shown, "learn")


def memos_learn(
    call: Call,
    answer: Annotated[ElicitationResult[Approval], Resolve(_may_learn)],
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
    with closing(Session(caller.find)) as own:  # So that other tools need not wait for this one.
        store = own.store(load_settings(os.environ))
        run = new_run(caller._replace(store=store))
        run.seconds = _SECONDS if client == CLAUDE_CODE else _SECONDS_ELSEWHERE
        with suppress(Busy):
            learn(run)
        done = summary(run)
    if goes_on := bool(done.left.prompts and not (done.failures or done.is_capped)):
        reader_process.start_reader(caller.folder)
    undo = "/revert" if client == CLAUDE_CODE else "`memokeep revert`"
    said = [render("learn_summary", summary=done, goes_on=goes_on, undo=undo)]
    said += [*done.failures, notices.READ_LATER] * bool(done.failures)
    said += [runnable(notices.NOT_ALL_IMPORTED.format(count=refused))] * bool(refused)
    return "\n".join(said)
