"""Memos that a repository carries for its team. The files in its folder say which of them hold."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.team_files import SHARED, shared_id
from memokeep.actions.transfer.versions import Version
from memokeep.actions.write import corrections, policies
from memokeep.actions.write.build import build_memo, fingerprint, suspicion_of
from memokeep.actions.write.insert import Skipped, insert_memo
from memokeep.actions.write.validation import validate
from memokeep.errors import Refused
from memokeep.memo import (
    DEFAULT_NAMESPACE,
    PACKAGE,
    STANDING,
    Action,
    CodeSnapshot,
    Draft,
    Memo,
    Origin,
    Source,
    State,
    StateChange,
    Status,
    id_for,
)
from memokeep.store import sensitive

_TEAM = Origin(Source.TEAM, "team")
_PRESENT = (Status.CURRENT, Status.QUARANTINED)


def accept(caller: Caller, *, accepted: bool) -> None:
    """Start or stop using a project's team memos. The caller must have the person's approval."""
    caller.require_enabled()
    with caller.store.writing():
        if not accepted:
            apply_folder(caller, [], (), "")
        stamp = "" if accepted else None
        caller.store.projects.set_team_stamp(caller.namespace, caller.project.id, stamp)
        caller.audit("accept the team's memos" if accepted else "leave the team's memos")


def draft_of(memo: Memo) -> Draft:
    """Make a draft of all that a team's file may say. It cannot pin, hold, or be global."""
    if memo.type not in STANDING:
        raise Refused(f"It is a {memo.type}, and only standing memos are shared.")
    named = tuple(trigger for trigger in memo.triggers if trigger.named)
    draft = Draft(
        memo.content,
        memo.type,
        memo.context,
        memo.tags,
        metadata={SHARED: memo.id, **_package_field(memo)},
        said_at=min(memo.said_at, clock.now()),
        triggers=named,
        due=memo.state.due,
    )
    return validate(draft, was_stored=True)


def apply_folder(
    caller: Caller, shared: Sequence[Memo], unread: Collection[str], stamp: str
) -> None:
    """Make the store's team memos match `shared`, the current memos of the folder.

    A memo whose id is in `unread` stays as it is, since its file could not be read.
    """
    store, team = caller.store, caller._replace(origin=_TEAM)
    with store.writing():
        known = {memo.id: memo for memo in store.memos.of_team(team.namespace, team.project.id)}
        in_files = {_local_id(team, memo): memo for memo in shared}
        # Each ends first, or its own successor would be taken for a conflict.
        for memo in known.values():
            is_gone = memo.id not in in_files and shared_id(memo) not in unread
            if is_gone and memo.state.status in _PRESENT:
                team.set_state(memo, Action.FORGET, memo.state.ended(Status.REMOVED, clock.now()))
        for memo_id, theirs in in_files.items():
            if memo_id not in known:
                _add(team, draft_of(theirs)._replace(id=memo_id), theirs)
            elif known[memo_id].state.status is Status.REMOVED:
                team.set_state(known[memo_id], Action.STORE, _restored(known[memo_id], theirs))
        store.projects.set_team_stamp(team.namespace, team.project.id, stamp)


def versions_to_share(caller: Caller, memo_id: str) -> list[Version]:
    """Return a memo after its earlier versions, less all that is only the person's business."""
    caller.require_enabled()
    memo, store = caller.memo(memo_id), caller.store
    draft_of(memo)
    if sensitive.find(store, caller.namespace).covers(memo):
        raise Refused(f"{memo.id} is sensitive, or repeats a memo that is. Nothing was shared.")
    if memo.origin.source is Source.TEAM:
        raise Refused(f"{memo.id} is the team's already. Edit its file. Nothing was shared.")
    if suspicion := memo.suspicion or suspicion_of(memo):
        raise Refused(f"Your teammates' Memokeep would quarantine it: {suspicion}. Reword it.")
    if memo.state.project not in (None, caller.project.id):
        raise Refused(f"{memo.id} is of another project. Share it from there.")
    earlier = [each for each in store.memos.lineage(memo.id) if each.state.replaced_by]
    return [_for_sharing(each, store.memos.history(each.id)) for each in (*earlier, memo)]


def _for_sharing(memo: Memo, history: Sequence[StateChange]) -> Version:
    bare = memo._replace(id=shared_id(memo), namespace=DEFAULT_NAMESPACE, origin=_TEAM)
    bare = bare._replace(metadata=_package_field(memo), key="", snapshot=CodeSnapshot())
    named = tuple(each._replace(hold=False) for each in memo.triggers if each.named)
    change, state = history[-1]
    last = StateChange(
        change._replace(origin=_TEAM, undoes=None), state._replace(project="-", pinned=False)
    )
    return Version(bare._replace(triggers=named), [last], None)


def _package_field(memo: Memo) -> dict[str, str]:
    return {PACKAGE: memo.package} if memo.package else {}


def _local_id(team: Caller, memo: Memo) -> str:
    """Derive a team memo's id here from what it says, so that an edited file makes a new memo."""
    said = ascii((memo.content, memo.type.value, memo.context, memo.tags, memo.state.valid_to))
    patterns = (trigger.pattern for trigger in memo.triggers)
    return id_for("team", team.namespace, team.project.id, memo.id, said, *patterns)


def _add(team: Caller, draft: Draft, theirs: Memo) -> None:
    now = clock.now()
    own = team.store.memos.duplicates(fingerprint(draft), team.here._replace(retired=True), now)
    if any(memo.id == theirs.id for memo in own):
        return  # Its author has it already, and may have corrected it since.
    memo = build_memo(team, draft, now)
    memo = memo._replace(state=memo.state._replace(valid_to=theirs.state.valid_to))
    # The team's memo never replaces one of the person's own, so any disagreement is a conflict.
    others = corrections.find_by_wording(team, memo).all_memos
    conflicts = [other.id for other in others if other.origin.source is not Source.TEAM]
    history = [StateChange(team.change(Action.STORE), memo.state)]
    with suppress(Skipped):
        insert_memo(team, memo, history, policies.TEAM, conflicts=conflicts)


def _restored(memo: Memo, theirs: Memo) -> State:
    status = Status.QUARANTINED if memo.is_withheld else Status.CURRENT
    state = memo.state._replace(valid_from=clock.now(), valid_to=theirs.state.valid_to)
    return state._replace(status=status, spell=state.spell + 1)
