"""The commands behind the UI's buttons. The person pressed one, so none asks for approval."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from memokeep import clock
from memokeep.actions import projects
from memokeep.actions.admin import status
from memokeep.actions.caller import Caller
from memokeep.actions.derive import distill
from memokeep.actions.edit import forget, pin, revert, review, schedule, trust
from memokeep.actions.erase import erase
from memokeep.actions.write import policies, remember
from memokeep.actions.write.remember import Outcome, Receipt
from memokeep.doors.ui.request import PageRequest
from memokeep.doors.ui.results import CommandResult, Undo
from memokeep.errors import MemokeepError, Refused
from memokeep.memo import CORRECTABLE, STANDING, Draft, Memo, MemoType, Status
from memokeep.text import display

_In = TypeVar("_In")
_Out = TypeVar("_Out")
# Changes one memo, and returns the way back. That is None if there was nothing to change.
_MemoAction = Callable[[PageRequest, Caller, Memo], Undo | None]


def _for_selected(name: str, action: _MemoAction, request: PageRequest) -> CommandResult:
    """Run an action on each memo that the request names. One undo takes back all of it."""
    ids = request.selected_ids()
    if not ids:
        raise Refused("Nothing is selected. Tick some memos first.")
    outcomes, refusals = _try_each(lambda key: action(request, *request.memo_with_caller(key)), ids)
    undo = [each for each in outcomes if each]
    shown = ids[0] if len(ids) == 1 else ""
    return CommandResult(name, shown, undo, (), len(undo), len(outcomes) - len(undo), refusals)


def _try_each(run: Callable[[_In], _Out], items: Iterable[_In]) -> tuple[list[_Out], list[str]]:
    """Run on every item, and return the outcomes and the causes of failure. Raise if all failed."""
    outcomes, errors = [], []
    for item in items:
        try:
            outcomes.append(run(item))
        except MemokeepError as error:
            errors.append(error)
    if not outcomes:
        raise errors[0]
    return outcomes, list(map(str, errors))


def _revertible(action: Callable[[Caller, str], object]) -> _MemoAction:
    """Wrap an action that only changes a memo's state, which a revert undoes."""

    def run(request: PageRequest, caller: Caller, memo: Memo) -> Undo | None:
        action(caller, memo.id)
        return _revert_step(request, memo)

    return run


def _revert_step(request: PageRequest, memo: Memo) -> Undo | None:
    """Return a step that reverts the change that this request made to a memo, if it made one."""
    change = revert.made_since(request.caller, memo.id, request.started_at)
    return partial(revert.revert, target=change.id) if change else None


def _with_revert(name: str, request: PageRequest, memo: Memo) -> CommandResult:
    step = _revert_step(request, memo)
    return CommandResult(name if step else "unchanged", memo.id, [step] if step else [])


def _confirm(request: PageRequest, caller: Caller, memo: Memo) -> Undo | None:
    trust.confirm(caller, memo.id)
    step = _revert_step(request, memo)
    memo_id, snapshot, triggers = memo.id, memo.snapshot, memo.triggers

    def undo(later: Caller) -> None:
        with later.store.writing():
            if step:
                step(later)
            trust.restore_anchors(later, memo_id, snapshot, triggers)

    return undo


def _pin_memo(caller: Caller, memo_id: str) -> None:
    if (memo := caller.memo(memo_id)).type not in STANDING:
        raise Refused(f"A {memo.type} gets no line in the brief. Add what it says as a memo.")
    pin.pin(caller, memo_id, pinned=True)


def _pin(request: PageRequest) -> CommandResult:
    result = _for_selected("pinned", _revertible(_pin_memo), request)
    return result._replace(notes=_pin_notes(request, request.selected_ids()))


def _pin_notes(request: PageRequest, ids: list[str]) -> list[str]:
    """Say whether the next conversation is told the memos just pinned, and if not, why."""
    memos = [memo for memo in request.caller.store.memos.get(ids).values() if memo.state.pinned]
    briefed: set[str] = set()
    for project_id in {memo.state.project or request.caller.project.id for memo in memos} - {""}:
        caller = projects.in_project(request.caller, project_id)
        brief = status.next_brief(caller, request.settings.choices, for_claude=True)
        briefed.update(brief.stands_for if brief else ())
    missing = [memo for memo in memos if memo.id not in briefed]
    if not missing:
        return ["briefed"] if len(ids) == 1 else []
    is_checked = request.caller.project.id or any(memo.state.project for memo in missing)
    if len(ids) > 1:
        return ["some not briefed"] if is_checked else []
    if missing[0].is_rejected:
        return ["rejected"]
    if (missing[0].state.due or 0) > clock.now():
        return ["not due"]
    return ["not briefed"] if is_checked else []


def _forget(request: PageRequest) -> CommandResult:
    hidden: set[str] = set()

    def forget_one(request: PageRequest, caller: Caller, memo: Memo) -> Undo | None:
        if memo.state.status is Status.FORGOTTEN:  # Perhaps along with another that is ticked.
            return None
        forget.forget(caller, memo.id)
        change = caller.store.memos.history(memo.id)[-1].change
        hidden.update(each.id for each in caller.store.memos.touched_by(change.id))
        return _revert_step(request, memo)

    result = _for_selected("forgotten", forget_one, request)
    along = len(hidden.intersection(request.selected_ids())) - result.changed
    return result._replace(
        changed=result.changed + along,
        unchanged=result.unchanged - along,
        hidden_turns=len(hidden.difference(request.selected_ids())),
    )


def _drop(request: PageRequest) -> CommandResult:
    """Drop one line of the brief, which may stand for several memos that say the same."""
    result = _for_selected("dropped", _revertible(trust.drop), request)
    first = request.caller.memo(request.selected_ids()[0])
    notes = ["still recalled" if first.type in STANDING else "still searched"]
    notes += ["dropped everywhere"] * (first.state.project is None)
    return result._replace(memo_id=first.id, changed=min(result.changed, 1), notes=notes)


def _add(request: PageRequest) -> CommandResult:
    kind = next((each for each in CORRECTABLE if each == request.field("type")), MemoType.FACT)
    draft = Draft(
        request.typed_text(),
        kind,
        everywhere=bool(request.field("global")),
        pinned=bool(request.field("pinned")) or None,
    )
    result = _stored(request, remember.remember(request.caller, draft, policies.ADDED))
    pin_notes = _pin_notes(request, [result.memo_id]) if draft.pinned else []
    return result._replace(notes=[*result.notes, *pin_notes])


def _stored(request: PageRequest, receipt: Receipt) -> CommandResult:
    result = _with_revert("stored", request, receipt.memo)
    return result._replace(notes=["conflict"] if receipt.conflicts else [])


def _edit(request: PageRequest) -> CommandResult:
    caller, memo = request.memo_with_caller()
    if memo.state.replaced_by:
        newer = display.one_line(caller.memo(memo.state.replaced_by).content, 200)
        raise Refused(f"It was changed meanwhile, to “{newer}”. Copy your text, and reload.")
    if request.typed_text() == memo.content.replace("\r\n", "\n").strip():
        return CommandResult("unchanged", memo.id)
    receipt = remember.edit(caller, memo.id, request.typed_text())
    is_new = receipt.outcome is Outcome.REPLACED
    return _with_revert("edited" if is_new else "unchanged", request, receipt.memo)


def _revert(request: PageRequest) -> CommandResult:
    moves = revert.revert(request.caller, request.field("change")).moves
    moves = [move for move in moves if not move[0].conversation] or moves  # The memo, if any.
    latest = [after for _, after in moves if after.state.replaced_by is None]
    current = [memo for memo in latest if memo.state.status is Status.CURRENT]
    _, first_changed = moves[0]
    return _with_revert("reverted", request, (current or latest or [first_changed])[0])


def _undo(request: PageRequest) -> CommandResult:
    """Take back an earlier command, as far as nothing has changed its memos since."""
    done = request.results.get(key := request.field("result"))
    if not (done and done.undo):
        raise Refused("That was undone already, or is too long ago. A memo's page can revert it.")
    try:
        _, refusals = _try_each(lambda step: step(request.caller), reversed(done.undo))
    except Refused:
        request.results.remove(key)  # Or it would stand in the way of undoing earlier commands.
        raise
    request.results.remove(key)
    return CommandResult("undone", done.came_from or done.memo_id, refusals=refusals, undid=done)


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
    return CommandResult("erased", notes=[name for name, applies in notes.items() if applies])


def _prefer(request: PageRequest) -> CommandResult:
    caller, memo = request.memo_with_caller()
    retired = review.prefer(caller, memo.id, request.field("rival"))
    return _with_revert("settled", request, retired)._replace(memo_id=memo.id)


def _keep_both(request: PageRequest) -> CommandResult:
    caller, memo = request.memo_with_caller()
    review.keep_both(caller, memo.id, other_id := caller.memo(request.field("rival")).id)
    undo = partial(review.reopen_conflict, memo_id=memo.id, other_id=other_id)
    return CommandResult("kept both", undo=[undo])


def _accept(request: PageRequest) -> CommandResult:
    caller, turn = request.memo_with_caller()
    proposal = distill.proposed_from(caller, turn, request.field("proposal"))
    receipt = distill.store_proposal(caller, request.settings.choices, proposal, reviewed=True)
    return _stored(request, receipt)


def _dismiss(request: PageRequest) -> CommandResult:
    caller, turn = request.memo_with_caller()
    key = distill.dismiss(caller, distill.proposed_from(caller, turn, request.field("proposal")))
    return CommandResult("dismissed", undo=[partial(distill.undo_dismissal, key=key)])


def _simple(
    name: str, action: Callable[[Caller, str], object]
) -> Callable[[PageRequest], CommandResult]:
    return partial(_for_selected, name, _revertible(action))


# By the name in the path that a button posts to: /do/NAME.
COMMANDS: dict[str, Callable[[PageRequest], CommandResult]] = {
    "add": _add,
    "edit": _edit,
    "pin": _pin,
    "unpin": _simple("unpinned", partial(pin.pin, pinned=False)),
    "drop": _drop,
    "global": _simple("global", pin.make_global),
    "forget": _forget,
    "reject": _simple("rejected", revert.take_back),
    "release": _simple("released", trust.release),
    "finish": _simple("finished", schedule.finish),
    "snooze": _simple("snoozed", partial(schedule.snooze, until="")),
    "confirm": partial(_for_selected, "confirmed", _confirm),
    "revert": _revert,
    "undo": _undo,
    "erase": _erase,
    "prefer": _prefer,
    "both": _keep_both,
    "accept": _accept,
    "dismiss": _dismiss,
}
