"""Telling the person and the agent what became of a request to remember."""

from memokeep import clock
from memokeep.actions import errorlog
from memokeep.actions.caller import Caller
from memokeep.actions.prompt import Capture
from memokeep.actions.write.remember import Outcome, Receipt
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import Refused, SettingUp, StoreUnavailable
from memokeep.memo import PASTED, Memo
from memokeep.templates import notices
from memokeep.text import display, memo_line

_RECEIPT_CHARS = 100
_AGENT_CHARS = 600


def report_capture(event: Event, capture: Capture, reply: Reply) -> None:
    """Say whether a memo was stored, spooled, refused or lost."""
    draft, receipt, error, is_spooled = capture
    if receipt:
        _report_stored(event, receipt, reply)
    elif is_spooled:
        wording = notices.EARLY if isinstance(error, SettingUp) else notices.SPOOLED
        _add_notice(reply, wording, draft.content, cause=str(error))
    elif isinstance(error, Refused):
        _add_notice(reply, notices.REFUSED, cause=str(error))
    elif error:
        is_expected = isinstance(error, StoreUnavailable)
        _report_lost(event, reply, str(error) if is_expected else errorlog.unexpected(error))


def report_contradiction(event: Event, caller: Caller, memo: Memo, reply: Reply) -> None:
    """Say so if a memo that was just stored contradicts a line that the client has loaded."""
    for older in event.client_files.contradicted(caller, [memo]).values():
        line = display.inert(display.one_line(older.text, _RECEIPT_CHARS))
        _add_notice(reply, notices.CAPTURE_CONTRADICTS, file=older.file, line=line)


def _report_stored(event: Event, receipt: Receipt, reply: Reply) -> None:
    memo = receipt.memo
    parts = {
        **event.dialect.undo_wording,
        "id": memo.id,
        "where": ", ".join([_scope_wording(event, memo), *memo_line.timing(memo)]),
        "when": clock.minute(memo.state.due or 0).removesuffix(" 00:00"),
    }
    if others := [*receipt.replaced, *receipt.conflicts]:
        parts["old"] = display.inert(display.one_line(others[0].content, _RECEIPT_CHARS))
        parts["old_id"] = others[0].id
    if held := [trigger.pattern for trigger in memo.triggers if trigger.hold]:
        wording = notices.WILL_HOLD if event.dialect.has_plugin else notices.CANNOT_HOLD
        reply.person.append(wording.format(steps=display.one_line(", ".join(held), 200)))
    _add_notice(reply, _wording(receipt), memo.content, **parts)


def _scope_wording(event: Event, memo: Memo) -> str:
    """Say where a memo holds, naming the place unless that is the whole launch project."""
    if not memo.state.project:
        return notices.EVERYWHERE
    if memo.package:
        return notices.IN_PACKAGE.format(package=display.one_line(memo.package, 80))
    if event.place.is_in_another_project:
        return notices.IN_PROJECT.format(project=display.one_line(event.caller.project.name, 80))
    return notices.HERE


def _wording(receipt: Receipt) -> notices.Notice:
    if receipt.outcome is Outcome.QUARANTINED:
        return notices.QUARANTINED
    if receipt.outcome is Outcome.STORED and PASTED in receipt.memo.metadata:
        return notices.PASTE_CONFLICTS if receipt.conflicts else notices.PASTE_STORED
    if receipt.memo.state.due:
        return notices.REMINDER
    if receipt.outcome is Outcome.STORED:
        return notices.CONFLICTS if receipt.conflicts else notices.STORED
    return notices.REPLACED if receipt.replaced else notices.UNCHANGED


def _report_lost(event: Event, reply: Reply, cause: str) -> None:
    home = event.home
    message = notices.WAS_LOST.format(when=clock.minute(clock.now()), cause=cause)
    errorlog.log(home, message)
    errorlog.queue_notice(home, message)
    _add_notice(reply, notices.LOST, cause=cause)


def _add_notice(reply: Reply, notice: notices.Notice, text: str = "", **parts: str) -> None:
    for_person = display.one_line(text, _RECEIPT_CHARS)
    for_agent = display.inert(display.one_line(text, _AGENT_CHARS))
    reply.person.append(notice.person.format(text=for_person, **parts))
    reply.agent.append(notice.agent.format(text=for_agent, **parts))
