"""The commands behind the UI's buttons. The person pressed one, so none asks for approval."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from memokeep.actions.caller import Caller
from memokeep.actions.derive import distill
from memokeep.actions.edit import forget, pin, revert, review, schedule, trust
from memokeep.actions.erase import erase
from memokeep.actions.write import remember
from memokeep.actions.write.remember import Outcome
from memokeep.doors.ui.request import PageRequest
from memokeep.errors import Refused
from memokeep.memo import Memo, Status
from memokeep.text import display


class CommandResult(NamedTuple):
    """What a command did. It goes in a URL, which the browser keeps, so it holds no memo's text."""

    name: str  # The key of its wording in base.html.
    memo_id: str = ""  # The memo to show next.
    undo: str = ""  # The id of the change that a revert would undo.
    note: str = ""  # The keys of further notes in base.html, separated by commas.


def _apply(name: str, action: Callable[[Caller, str], Memo], request: PageRequest) -> CommandResult:
    """Run an action that takes only the memo's id."""
    caller, memo = request.memo_with_caller()
    return _with_undo(name, request, action(caller, memo.id))


def _with_undo(name: str, request: PageRequest, memo: Memo) -> CommandResult:
    """Return a result that offers to undo the change that this request made, if it made one."""
    change = revert.made_since(request.caller, memo.id, request.started_at)
    return CommandResult(name, memo.id, change.id if change else "")


def _edit(request: PageRequest) -> CommandResult:
    caller, memo = request.memo_with_caller()
    text = request.field("content").replace("\r\n", "\n")  # A form sends each line break as two.
    if memo.state.replaced_by:
        newer = display.one_line(caller.memo(memo.state.replaced_by).content, 200)
        raise Refused(f"It was changed meanwhile, to “{newer}”. Copy your text, and reload.")
    if text.strip() == memo.content.replace("\r\n", "\n").strip():
        return CommandResult("unchanged", memo.id)
    receipt = remember.edit(caller, memo.id, text)
    is_new = receipt.outcome is Outcome.REPLACED
    return _with_undo("edited" if is_new else "unchanged", request, receipt.memo)


def _confirm(request: PageRequest) -> CommandResult:
    """Confirm a memo. No undo is offered, since a revert would not bring the old anchors back."""
    caller, memo = request.memo_with_caller()
    return CommandResult("confirmed", trust.confirm(caller, memo.id).id)


def _revert(request: PageRequest) -> CommandResult:
    moves = revert.revert(request.caller, request.field("change")).moves
    moves = [move for move in moves if not move[0].conversation] or moves  # The memo, if any.
    latest = [after for _, after in moves if after.state.replaced_by is None]
    current = [memo for memo in latest if memo.state.status is Status.CURRENT]
    _, first_changed = moves[0]
    shown = (current or latest or [first_changed])[0]
    return CommandResult("reverted", shown.id)


def _erase(request: PageRequest) -> CommandResult:
    caller, memo = request.memo_with_caller()
    ticked = [value for name, value in request.fields.items() if name.startswith("also-")]
    erasure = erase.erase(caller, memo.id, *ticked)
    notes = {
        "unscrubbed": erasure.error,
        "duplicate": erasure.duplicates,
        "set_aside": erasure.set_aside,
        "shared": erasure.shared,
    }
    return CommandResult(
        "erased", note=",".join(name for name, applies in notes.items() if applies)
    )


def _prefer(request: PageRequest) -> CommandResult:
    caller, memo = request.memo_with_caller()
    retired = review.prefer(caller, memo.id, request.field("rival"))
    return _with_undo("settled", request, retired)._replace(memo_id=memo.id)


def _keep_both(request: PageRequest) -> CommandResult:
    caller, memo = request.memo_with_caller()
    review.keep_both(caller, memo.id, request.field("rival"))
    return CommandResult("kept both")


def _accept(request: PageRequest) -> CommandResult:
    caller, turn = request.memo_with_caller()
    proposal = distill.proposed_from(caller, turn, request.field("proposal"))
    receipt = distill.store_proposal(caller, request.settings.choices, proposal, reviewed=True)
    return _with_undo("stored", request, receipt.memo)


def _dismiss(request: PageRequest) -> CommandResult:
    caller, turn = request.memo_with_caller()
    distill.dismiss(caller, distill.proposed_from(caller, turn, request.field("proposal")))
    return CommandResult("dismissed")


# By the name in the path that a button posts to: /do/NAME.
COMMANDS: dict[str, Callable[[PageRequest], CommandResult]] = {
    "edit": _edit,
    "pin": partial(_apply, "pinned", partial(pin.pin, pinned=True)),
    "unpin": partial(_apply, "unpinned", partial(pin.pin, pinned=False)),
    "global": partial(_apply, "global", pin.make_global),
    "forget": partial(_apply, "forgotten", forget.forget),
    "release": partial(_apply, "released", trust.release),
    "finish": partial(_apply, "finished", schedule.finish),
    "snooze": partial(_apply, "snoozed", partial(schedule.snooze, until="")),
    "confirm": _confirm,
    "revert": _revert,
    "erase": _erase,
    "prefer": _prefer,
    "both": _keep_both,
    "accept": _accept,
    "dismiss": _dismiss,
}
