"""UserPromptSubmit: store what the person asks to have remembered, then offer what bears on it."""

import time
from contextlib import suppress

from memokeep.actions import pack, spool
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import StoreUnavailable
from memokeep.rules.capture import capture
from memokeep.rules.prompt import typed_text
from memokeep.templates import notices


def submitted(event: Event, reply: Reply) -> None:
    prompt = event.fields.get("prompt", "")
    typed = typed_text(prompt)
    if not typed:
        return
    stored: list[str] = []
    if request := capture(prompt):
        from memokeep.doors.hooks import receipt

        stored = receipt.fulfil(event, request, reply)
    chosen = event.settings()
    if not (caller := event.caller_if_in_use(chosen)):
        return
    if not request:
        with suppress(StoreUnavailable):  # The person has been told, and will be at the next start.
            spool.drain(caller)
    offered = pack.offer(caller, typed, besides=stored) if chosen.choices.recall else {}
    if offered:
        reply.agent.append(notices.RECALLED.format(lines="\n".join(offered.values())))
    if time.time() < event.deadline:  # Past it, nobody is left to read this reply.
        with suppress(StoreUnavailable):  # Better shown twice than not at all.
            pack.mark_shown(caller, [*stored, *offered])
