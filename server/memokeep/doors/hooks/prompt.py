"""UserPromptSubmit: store what the person asks to have remembered, then offer what bears on it."""

import time
from contextlib import suppress

from memokeep.actions import offer, spool
from memokeep.doors import teams
from memokeep.doors.hooks import journaling
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import StoreUnavailable
from memokeep.memo import Draft, MemoType
from memokeep.rules.capture import capture, is_too_long
from memokeep.rules.prompt import typed_text
from memokeep.settings import Settings
from memokeep.templates import notices


def submitted(event: Event, reply: Reply) -> None:
    prompt = event.fields.get("prompt", "")
    heard, before = journaling.hear(event, prompt)
    _serve(event, prompt, reply, may_capture=not heard.is_off_record)
    journaling.keep_prompt(event, heard, before, reply)  # Last, or it would be searched.


def _serve(event: Event, prompt: str, reply: Reply, *, may_capture: bool) -> None:
    typed = typed_text(prompt)
    if not typed:
        _vouch(event, prompt)
        return
    stored: list[str] = []
    if request := _request(prompt, typed, event.began) if may_capture else None:
        from memokeep.doors.hooks import receipt

        stored = receipt.fulfil(event, request, reply)
    chosen = event.settings()
    if may_capture and not request and chosen.choices.capture and is_too_long(prompt):
        _pass_on(event, chosen, reply)
    if not (caller := event.caller_if_in_use(chosen)):
        return
    if not request:
        with suppress(StoreUnavailable):  # The person has been told, and will be at the next start.
            spool.drain(caller, spool.HOOK_SECONDS)
    reply.person.extend(teams.keep_up(caller))
    if not event.dialect.recalls:
        return
    offered = offer.offer(caller, typed, besides=stored) if chosen.choices.recall else {}
    if offered:
        reply.agent.append(notices.RECALLED.format(lines="\n".join(offered.values())))
    if time.time() < event.deadline:  # Past it, nobody is left to read this reply.
        with suppress(StoreUnavailable):  # Better shown twice than not at all.
            offer.mark_shown(caller, stored, list(offered))


def _request(prompt: str, typed: str, now: int) -> Draft | None:
    lowered = typed.lower()
    if any(cue in lowered for cue in ("remind me", "remind us", "a reminder")):
        from memokeep.rules.reminders import reminder_in

        if reminder := reminder_in(typed, now):
            return Draft(reminder.text, MemoType.REMINDER, due=reminder.due)
    request = capture(prompt)
    return request and Draft(request.text, request.type, everywhere=request.everywhere)


def _pass_on(event: Event, chosen: Settings, reply: Reply) -> None:
    if not chosen.has_store or event.caller_if_in_use(chosen):
        person, agent = notices.TOO_LONG
        reply.person.append(person)
        reply.agent.append(agent)


def _vouch(event: Event, prompt: str) -> None:
    """The agent is about to store what the person typed after `/memos`."""
    command, *fact = prompt.split(maxsplit=1) or [""]
    if command in ("/memos", "/memokeep:memos") and fact:
        from memokeep.actions import trust

        with suppress(StoreUnavailable):
            trust.note_typed(event.caller(event.settings()), fact[0])
