"""The tools that change memory. A docstring here is what the agent chooses a tool by."""

import os
from typing import Annotated, Any

from mcp.server.mcpserver import Elicit, ElicitationResult, Resolve
from pydantic import BaseModel, Field

from memokeep.actions import forget, remember, revise
from memokeep.doors import records
from memokeep.doors.mcp.reading import What
from memokeep.doors.mcp.server import Call, Format, Namespace, Server, Text, calling, client_name
from memokeep.doors.replies import render
from memokeep.errors import Refused
from memokeep.memo import Draft, MemoType, as_id
from memokeep.rules import dates
from memokeep.sources.fields import Kind, Tags
from memokeep.sources.jsonl import dumps

Confirm = Annotated[bool, Field(description="True, with an id, once the user has confirmed.")]
Ttl = Annotated[Text, Field(description="Expire after this long: 12h, 7d, or seconds.")]
Why = Annotated[Text, Field(description="Why it holds, or where it came up.")]


def register(server: Server) -> None:
    server.add(memos_store, alwaysLoad=True)
    server.add(memos_supersede)
    server.add(memos_forget)
    server.add(memos_revert)
    server.add(memos_erase, requiresUserInteraction=True)


def memos_store(
    call: Call,
    content: Annotated[Text, Field(description="One fact that stands alone, in the user's words.")],
    type: Kind = MemoType.FACT,
    tags: Tags = (),
    context: Why = "",
    metadata: Annotated[
        dict[str, Any], Field(description="sessionId, timestamp, speaker, or anything else.")
    ] = {},  # noqa: B006
    ttl: Ttl = "",
    pinned: Annotated[
        bool | None, Field(description="Show it first in every conversation.")
    ] = None,
    everywhere: Annotated[
        bool, Field(alias="global", description="For every project, not just this one.")
    ] = False,
    namespace: Namespace = "",
    format: Format = "text",
) -> str:
    """Save something for future conversations: a preference, a decision with its reason, a fact
    about the environment, or a lesson. Not for task progress or credentials. To correct an
    existing memo, use memos_supersede."""
    draft = Draft(content, type, context, tags, metadata, everywhere, pinned, ttl=_lasting(ttl))
    with calling(call, namespace) as caller:
        return _receipt(remember.remember(caller, draft), format)


def memos_supersede(
    call: Call,
    id: Annotated[str, Field(description="The memo that is no longer true.")],
    content: Annotated[Text, Field(description="What is true now, in full.")],
    context: Why = "",
    ttl: Ttl = "",
    namespace: Namespace = "",
    format: Format = "text",
) -> str:
    """Replace a memo that has changed or was wrong. The old text stays in its history."""
    with calling(call, namespace) as caller:
        return _receipt(remember.replace(caller, id, content, context, _lasting(ttl)), format)


def memos_forget(
    call: Call, what: What, confirm: Confirm = False, namespace: Namespace = ""
) -> str:
    """Hide a memo, only when the user asks. Previews first, and acts when called again with the
    id and confirm=true. It can be undone."""
    with calling(call, namespace) as caller:
        if confirm and (memo_id := as_id(what)):
            return render("forgotten", memo=forget.forget(caller, memo_id))
        return render("preview", meant=forget.candidates(caller, what), tool="memos_forget")


def memos_revert(
    call: Call, what: What, confirm: Confirm = False, namespace: Namespace = ""
) -> str:
    """Undo the last change to a memo: a replacement, a forget, or its first storing. Previews
    first, and acts when called again with the id and confirm=true."""
    with calling(call, namespace) as caller:
        if confirm and (memo_id := as_id(what)):
            return render(
                "reversal", reversals=[revise.revert(caller, memo_id)], done=True, tool=""
            )
        reversals, _ = revise.candidates(caller, what)
        return render("reversal", reversals=reversals, done=False, tool="memos_revert")


class Approval(BaseModel):
    erase: bool = Field(description="Destroy this text for good")


def _approval(call: Call, id: str, namespace: str) -> Approval | Elicit[Approval]:
    with calling(call, namespace) as caller:
        versions = forget.erasable(caller, id)
    # Claude Code has asked already: the tool's marking and the plugin's hook both make it.
    if client_name(call) == "claude-code" and os.environ.get("CLAUDE_PLUGIN_ROOT"):
        return Approval(erase=True)
    if not (call.client_capabilities and call.client_capabilities.elicitation):
        raise Refused(
            "Erasing needs the user's approval, and this client cannot ask for it. "
            f"They can run `memokeep erase {versions[-1].id}` in a terminal."
        )
    return Elicit(render("erasure", versions=versions), Approval)


def memos_erase(
    call: Call,
    id: str,
    approval: Annotated[ElicitationResult[Approval], Resolve(_approval)],
    namespace: Namespace = "",
) -> str:
    """Destroy a memo and all its versions for good, only when the user asks for that. They are
    asked to approve. To merely stop using a memo, use memos_forget."""
    if approval.action != "accept" or not approval.data.erase:
        return "Nothing was erased: the user did not approve."
    with calling(call, namespace) as caller:
        return render("erasure", erasure=forget.erase(caller, id))


def _lasting(ttl: str) -> int | None:
    return dates.duration(ttl) if ttl else None


def _receipt(receipt: remember.Receipt, format: Format) -> str:
    return (
        dumps(records.receipt(receipt)) if format == "json" else render("receipt", receipt=receipt)
    )
