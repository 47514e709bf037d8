"""Storing a captured request, and telling the person and the agent truly how that went."""

from memokeep import clock, wire
from memokeep.actions import spool, trouble
from memokeep.actions.remember import Outcome, Receipt, receipt_for, remember
from memokeep.actions.screening import screened
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import Refused, SettingUp, StoreUnavailable
from memokeep.memo import Draft
from memokeep.rules import display
from memokeep.settings import Settings
from memokeep.templates import notices

_RECEIPT_CHARS = 100
_AGENT_CHARS = 600


def fulfil(event: Event, draft: Draft, reply: Reply) -> list[str]:
    """The ids of the memos that the agent has now been told of."""
    try:
        chosen = event.settings()
        if not chosen.choices.capture:
            return []
        try:
            return _store(event, chosen, draft, reply)
        except StoreUnavailable as error:
            _set_aside(event, chosen, screened(draft), reply, error)
    except Refused as error:
        _say(reply, notices.REFUSED, cause=str(error))
    except Exception as error:
        _lost(event, reply, trouble.unexpected(error))
    return []


def _store(event: Event, chosen: Settings, draft: Draft, reply: Reply) -> list[str]:
    caller = event.caller(chosen)
    if not caller.project.enabled:
        return []
    spool.drain(caller, spool.HOOK_SECONDS)  # What was said earlier goes in first.
    receipt = remember(caller, draft)
    is_ours = receipt.memo.origin == event.origin and receipt.memo.said_at >= event.began
    if is_ours and receipt.outcome is Outcome.UNCHANGED:  # The worker stored it, but answered late.
        receipt = receipt_for(caller, receipt.memo)
    memo, others = receipt.memo, [*receipt.replaced, *receipt.conflicts][:1]
    parts = {
        **(notices.BY_COMMAND if event.dialect.has_plugin else notices.BY_ASKING),
        "id": memo.id,
        "where": notices.HERE if memo.state.project else notices.EVERYWHERE,
        "when": clock.minute(memo.state.due or 0).removesuffix(" 00:00"),
    }
    for other in others:
        parts |= {
            "old": display.inert(display.one_line(other.content, _RECEIPT_CHARS)),
            "old_id": other.id,
        }
    _say(reply, _wording(receipt), memo.content, **parts)
    if held := [trigger.pattern for trigger in memo.triggers if trigger.hold]:
        wording = notices.WILL_HOLD if event.dialect.has_plugin else notices.CANNOT_HOLD
        reply.person.insert(-1, wording.format(steps=display.one_line(", ".join(held), 200)))
    return [each.id for each in (memo, *others)]


def _wording(receipt: Receipt) -> tuple[str, str]:
    if receipt.memo.state.due:
        return notices.REMINDER
    if receipt.outcome is Outcome.STORED:
        return notices.CONFLICTS if receipt.conflicts else notices.STORED
    return notices.REPLACED if receipt.replaced else notices.UNCHANGED


def _set_aside(
    event: Event, chosen: Settings, draft: Draft, reply: Reply, error: Exception
) -> None:
    try:
        spool.keep(chosen.home, event.folder, chosen.namespace, event.origin, draft)
    except OSError:
        _lost(event, reply, str(error))
    else:
        wording = notices.EARLY if isinstance(error, SettingUp) else notices.SPOOLED
        _say(reply, wording, draft.content, cause=str(error))


def _lost(event: Event, reply: Reply, cause: str) -> None:
    home = wire.home_folder(event.environ)
    message = notices.WAS_LOST.format(when=clock.minute(clock.now()), cause=cause)
    trouble.log(home, message)
    trouble.leave_for_next_start(home, message)
    _say(reply, notices.LOST, cause=cause)


def _say(reply: Reply, wording: tuple[str, str], text: str = "", **parts: str) -> None:
    person, agent = wording
    reply.person.append(person.format(text=display.one_line(text, _RECEIPT_CHARS), **parts))
    reply.agent.append(
        agent.format(text=display.inert(display.one_line(text, _AGENT_CHARS)), **parts)
    )
