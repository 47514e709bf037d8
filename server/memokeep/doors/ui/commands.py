"""What each button does. The person pressed it, so it needs no further approval."""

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
from memokeep.memo import Memo
from memokeep.text import display


class Done(NamedTuple):
    """It goes in an address, which the browser keeps. So it holds no memo's text."""

    what: str  # Its wording is in the page's frame.
    memo: str = ""  # The memo to show next.
    undo: str = ""  # The change that a revert would undo.
    note: str = ""


def _plainly(what: str, action: Callable[[Caller, str], Memo], visit: PageRequest) -> Done:
    caller, memo = visit.about()
    return _undoable(what, visit, action(caller, memo.id))


def _undoable(what: str, visit: PageRequest, memo: Memo) -> Done:
    change = revert.made_since(visit.caller, memo.id, visit.began)
    return Done(what, memo.id, change.id if change else "")


def _edit(visit: PageRequest) -> Done:
    caller, memo = visit.about()
    text = visit.field("content").replace("\r\n", "\n")  # A form sends each line break as two.
    if memo.state.replaced_by:
        newer = display.one_line(caller.memo(memo.state.replaced_by).content, 200)
        raise Refused(f"It was changed meanwhile, to “{newer}”. Copy your text, and reload.")
    if text.strip() == memo.content.replace("\r\n", "\n").strip():
        return Done("unchanged", memo.id)
    receipt = remember.edit(caller, memo.id, text)
    is_new = receipt.outcome is Outcome.REPLACED
    return _undoable("edited" if is_new else "unchanged", visit, receipt.memo)


def _confirm(visit: PageRequest) -> Done:
    """With no undo, since a revert would not bring the old anchors back."""
    caller, memo = visit.about()
    return Done("confirmed", trust.confirm(caller, memo.id).id)


def _revert(visit: PageRequest) -> Done:
    moves = revert.revert(visit.caller, visit.field("change")).moves
    in_use = [after for _, after in moves if after.state.replaced_by is None]
    shown = min(in_use or [moves[0][1]], key=lambda memo: memo.state.status != "current")
    return Done("reverted", shown.id)


def _erase(visit: PageRequest) -> Done:
    caller, memo = visit.about()
    done = erase.erase(caller, memo.id)
    notes = {"unscrubbed": done.error, "twin": done.duplicates, "wreck": done.set_aside}
    notes["shared"] = done.shared
    return Done("erased", note=",".join(name for name, applies in notes.items() if applies))


def _prefer(visit: PageRequest) -> Done:
    caller, memo = visit.about()
    retired = review.prefer(caller, memo.id, visit.field("rival"))
    return _undoable("settled", visit, retired)._replace(memo=memo.id)


def _keep_both(visit: PageRequest) -> Done:
    caller, memo = visit.about()
    review.keep_both(caller, memo.id, visit.field("rival"))
    return Done("kept both")


def _accept(visit: PageRequest) -> Done:
    caller, turn = visit.about()
    proposal = distill.proposed_from(caller, turn, visit.field("proposal"))
    receipt = distill.store_proposal(caller, visit.settings.choices, proposal, reviewed=True)
    return _undoable("stored", visit, receipt.memo)


def _dismiss(visit: PageRequest) -> Done:
    caller, turn = visit.about()
    distill.dismiss(caller, distill.proposed_from(caller, turn, visit.field("proposal")))
    return Done("dismissed")


DEEDS: dict[str, Callable[[PageRequest], Done]] = {
    "edit": _edit,
    "pin": partial(_plainly, "pinned", partial(pin.pin, pinned=True)),
    "unpin": partial(_plainly, "unpinned", partial(pin.pin, pinned=False)),
    "global": partial(_plainly, "global", pin.make_global),
    "forget": partial(_plainly, "forgotten", forget.forget),
    "release": partial(_plainly, "released", trust.release),
    "finish": partial(_plainly, "finished", schedule.finish),
    "snooze": partial(_plainly, "snoozed", partial(schedule.snooze, until="")),
    "confirm": _confirm,
    "revert": _revert,
    "erase": _erase,
    "prefer": _prefer,
    "both": _keep_both,
    "accept": _accept,
    "dismiss": _dismiss,
}
