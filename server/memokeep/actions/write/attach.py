"""Tying a new memo to the work it is about: its anchors and its triggers."""

import os
from collections.abc import Sequence

from memokeep.actions import anchors
from memokeep.actions.caller import Caller
from memokeep.git.worktree import Worktree
from memokeep.memo import READER, CodeSnapshot, Memo, Source, Trigger, TriggerKind
from memokeep.rules import triggers


def _named(caller: Caller, trigger: Trigger) -> Trigger:
    """A file's pattern is kept from the top of the project, as paths are matched."""
    pattern = trigger.pattern.strip().removeprefix("./")
    if trigger.kind is TriggerKind.FILE and caller.folder:
        pattern = pattern.removeprefix(os.path.join(Worktree(caller.folder).top, ""))
    return Trigger(
        trigger.kind, pattern, trigger.hold and caller.origin.source is Source.USER, named=True
    )


def attach_anchors_and_triggers(caller: Caller, memo: Memo, named: Sequence[Trigger]) -> Memo:
    source, snapshot = caller.origin.source, CodeSnapshot()
    searching = source in (Source.USER, Source.AGENT)
    may_name_code = searching or "/" in memo.content or "`" in memo.content
    if memo.state.project and caller.folder and may_name_code:
        snapshot = anchors.take_snapshot(Worktree(caller.folder), memo.content, searching=searching)
    # A hold stops the agent's work, so it takes more than a model's reading of what was said.
    may_hold = source is Source.USER and caller.origin.door != READER
    found = [
        *(_named(caller, trigger) for trigger in named),
        *triggers.inferred(memo.content, may_hold=may_hold),
        *anchors.file_triggers(snapshot),
    ]
    return memo._replace(snapshot=snapshot, triggers=tuple(dict.fromkeys(found)))
