"""Asking for the person's approval, and the tools that act only with it.

A tool's docstring is the description that an agent chooses it by.
"""

import os
from typing import Annotated, Any, TypeGuard

from mcp.server.mcpserver import AcceptedElicitation, Elicit, ElicitationResult, Resolve
from pydantic import BaseModel, Field, create_model

from memokeep.actions.edit import trust
from memokeep.actions.erase import erase
from memokeep.doors.mcp.server import Namespace, Server, ToolCall, client_name, open_caller
from memokeep.doors.render.replies import render, render_for_person
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE
from memokeep.text import display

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


def ask(
    call: ToolCall, question: str, command: str, form: type[Approval] = Approval
) -> Approval | Elicit[Approval]:
    """Get the person's approval, or refuse with the command that they can run instead."""
    if client_has_asked(call):  # The tool's marking and the plugin's hook both make it ask.
        return Approval(approve=True)
    if not (call.client_capabilities and call.client_capabilities.elicitation):
        raise Refused(
            "That needs the user's approval, and this client cannot ask for it. "
            f"They can run `memokeep {command}` in a terminal."
        )
    return Elicit(question, form)


def is_approved(answer: ElicitationResult[Approval]) -> TypeGuard[AcceptedElicitation[Approval]]:
    """Tell whether the person said yes."""
    return answer.action == "accept" and answer.data.approve


def _ask_to_erase(
    call: ToolCall, id: str, also: list[str], preview: bool, namespace: str
) -> Approval | Elicit[Approval]:
    """Ask to erase, with a box to tick for each paraphrase. The box is named by its id."""
    if preview or client_has_asked(call):
        return Approval(approve=True)
    with open_caller(call, namespace) as caller:
        ids = [caller.memo_even_if_off(each).id for each in (id, *also)]
        found = erase.preview(caller, *ids)
    boxes: dict[str, Any] = {
        memo.id: (
            bool,
            Field(False, title=f"Erase [{memo.id}] too", description=_start(memo.content)),
        )
        for memo in found.paraphrases
    }
    question = render_for_person("erase_preview", preview=found, offer="Tick any to erase it too.")
    form = create_model("Approval", __base__=Approval, **boxes)
    return ask(call, question, f"erase {' '.join(ids)}", form)


def _start(text: str) -> str:
    return display.visible(display.one_line(text, 100))


def _ask_to_release(call: ToolCall, id: str, namespace: str) -> Approval | Elicit[Approval]:
    with open_caller(call, namespace) as caller:
        memo = trust.quarantined(caller, id)
    return ask(call, render_for_person("release", memo=memo), f"release {memo.id}")


def memos_erase(
    call: ToolCall,
    id: str,
    answer: Annotated[ElicitationResult[Approval], Resolve(_ask_to_erase)],
    also: list[str] = [],  # noqa: B006
    preview: bool = False,
    namespace: Namespace = "",
) -> str:
    """Destroy a memo for good, only when the user asks for that. First show them preview=true,
    and give the paraphrases that they pick as `also`. To merely stop using it, use memos_forget."""
    if not is_approved(answer):
        return NOT_APPROVED
    ticked = [
        key for key, is_ticked in answer.data.model_dump(exclude={"approve"}).items() if is_ticked
    ]
    with open_caller(call, namespace) as caller:
        found = erase.preview(caller, id, *also)
        if preview:
            offer = "Ask the user which of these to erase too, and give their ids as `also`."
            return f"Nothing has changed yet. {render('erase_preview', preview=found, offer=offer)}"
        erasure = erase.erase(
            caller, id, *also, *ticked, offered=found.paraphrases, previewed=found
        )
        return render("erasure", erasure=erasure, noun="version")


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
