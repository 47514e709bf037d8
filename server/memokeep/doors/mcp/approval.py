"""Asking for the person's approval, and the tools that act only with it.

A tool's docstring is the description that an agent chooses it by.
"""

import os
from typing import Annotated

from mcp.server.mcpserver import Elicit, ElicitationResult, Resolve
from pydantic import BaseModel, Field

from memokeep.actions.edit import trust
from memokeep.actions.erase.erase import erase, preview
from memokeep.doors.mcp.server import Namespace, Server, ToolCall, client_name, open_caller
from memokeep.doors.render.replies import render, render_for_person
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE

NOT_APPROVED = "Nothing changed: the user did not approve."


# The form that the person answers. A docstring would be sent to the client as its description.
class Approval(BaseModel):
    approve: bool = Field(description="Go ahead")


def register(server: Server) -> None:
    """Add the tools that erase and release, marked as needing the person."""
    server.add(memos_erase, requiresUserInteraction=True)
    server.add(memos_quarantine_release, requiresUserInteraction=True)


def client_has_asked(call: ToolCall) -> bool:
    """Tell whether the client got approval before the call, as Claude Code does with our plugin."""
    return client_name(call) == CLAUDE_CODE and bool(os.environ.get("CLAUDE_PLUGIN_ROOT"))


def ask(call: ToolCall, question: str, command: str) -> Approval | Elicit[Approval]:
    """Get the person's approval, or refuse with the command that they can run instead."""
    if client_has_asked(call):  # The tool's marking and the plugin's hook both make it ask.
        return Approval(approve=True)
    if not (call.client_capabilities and call.client_capabilities.elicitation):
        raise Refused(
            "That needs the user's approval, and this client cannot ask for it. "
            f"They can run `memokeep {command}` in a terminal."
        )
    return Elicit(question, Approval)


def is_approved(answer: ElicitationResult[Approval]) -> bool:
    """Tell whether the person said yes."""
    return answer.action == "accept" and answer.data.approve


def _ask_to_erase(call: ToolCall, id: str, namespace: str) -> Approval | Elicit[Approval]:
    with open_caller(call, namespace) as caller:
        versions, memo = preview(caller, id), caller.memo_even_if_off(id)
    return ask(call, render_for_person("erase_preview", versions=versions), f"erase {memo.id}")


def _ask_to_release(call: ToolCall, id: str, namespace: str) -> Approval | Elicit[Approval]:
    with open_caller(call, namespace) as caller:
        memo = trust.quarantined(caller, id)
    return ask(call, render_for_person("release", memo=memo), f"release {memo.id}")


def memos_erase(
    call: ToolCall,
    id: str,
    answer: Annotated[ElicitationResult[Approval], Resolve(_ask_to_erase)],
    namespace: Namespace = "",
) -> str:
    """Destroy a memo and all its versions for good, only when the user asks for that. They are
    asked to approve. To merely stop using a memo, use memos_forget."""
    if not is_approved(answer):
        return NOT_APPROVED
    with open_caller(call, namespace) as caller:
        return render("erasure", erasure=erase(caller, id), noun="version")


def memos_quarantine_release(
    call: ToolCall,
    id: str,
    answer: Annotated[ElicitationResult[Approval], Resolve(_ask_to_release)],
    namespace: Namespace = "",
) -> str:
    """Put a quarantined memo into use, only when the user has read it and asks for that. They are
    asked to approve."""
    if not is_approved(answer):
        return NOT_APPROVED
    with open_caller(call, namespace) as caller:
        return render("state", memo=trust.release(caller, id))
