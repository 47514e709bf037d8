"""Carrying a memo's warnings over to a new version that does not answer them."""

from collections.abc import Sequence

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write import corrections
from memokeep.actions.write.corrections import CorrectionResult
from memokeep.memo import Memo


def keep_warnings(caller: Caller, memo: Memo, old: Sequence[Memo]) -> tuple[Memo, CorrectionResult]:
    """Return a new version of some memos, with the anchors and conflicts that it inherits.

    One that only mends the spelling inherits both. Any other keeps the conflicts that it still has.
    """
    from memokeep.text.near_duplicates import is_respelling  # Late, for the prompt hook's sake.

    old_ids, anywhere = [each.id for each in old], caller.here._replace(project=None)
    pairs = caller.store.conflicts.pairs(old_ids, anywhere, clock.now())
    others = caller.store.memos.get([other for _, other in pairs if other not in old_ids])
    if is_respelling(old[0].content, memo.content):
        memo = _with_old_anchors(memo, old[0])
    elif others:
        still = corrections.find_by_wording(caller, memo).all_memos
        others = {each.id: each for each in still if each.id in others}
    return memo, CorrectionResult(old, list(others.values()))


def _with_old_anchors(memo: Memo, old: Memo) -> Memo:
    from memokeep.actions import anchors

    snapshot = anchors.snapshot_after_rewording(old.snapshot, memo.snapshot, memo.content)
    triggers = (*memo.triggers, *anchors.file_triggers(snapshot))
    return memo._replace(snapshot=snapshot, triggers=tuple(dict.fromkeys(triggers)))
