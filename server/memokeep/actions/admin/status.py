"""One project's memory at a glance, and all that waits for the person's decision."""

from typing import NamedTuple

from memokeep import clock
from memokeep.actions import spool, team_files
from memokeep.actions.caller import Caller
from memokeep.actions.derive import distill
from memokeep.actions.derive.distill import Proposal
from memokeep.actions.edit.review import Review, review
from memokeep.actions.inject import handoff
from memokeep.actions.inject.brief import Brief, for_new_conversation
from memokeep.actions.journal import record
from memokeep.actions.reader.usage import Usage
from memokeep.memo import MemoType
from memokeep.settings import Choices
from memokeep.store import backups

_TURNS_READ = 200


class ReviewQueue(NamedTuple):
    review: Review
    proposals: list[Proposal]  # Newest first.

    @property
    def counts(self) -> dict[str, int]:
        kinds = self.review._asdict() | {"proposed": self.proposals}
        return {kind: len(found) for kind, found in kinds.items()}


class Overview(NamedTuple):
    counts: dict[MemoType, int]  # Current memos, global ones included.
    waiting: dict[str, int]
    brief: Brief | None
    is_journaling: bool
    team_memos_awaiting: int
    spooled: int
    backed_up_at: int | None
    unread: int  # Prompts of this project that the reader has not read.
    usage: Usage


def review_queue(caller: Caller) -> ReviewQueue:
    """Proposals come from the detector alone, so that looking sends nothing to a model."""
    said = distill.from_journal(caller, caller.here, "", _TURNS_READ)
    return ReviewQueue(review(caller), distill.distill(caller, said, None).proposals[::-1])


def next_brief(caller: Caller, choices: Choices) -> Brief | None:
    """What a conversation that began now would be given."""
    return for_new_conversation(caller, choices.brief_tokens, handoff.latest_conversation(caller))


def overview(caller: Caller, choices: Choices) -> Overview:
    is_on = caller.project.enabled
    kept = backups.list_backups(caller.home) if caller.store.is_file else []
    return Overview(
        caller.store.memos.count(caller.here, clock.now()) if is_on else {},
        review_queue(caller).counts if is_on else {},
        next_brief(caller, choices) if is_on else None,
        is_on and bool(record.journaled_speakers(choices, caller.project)),
        team_files.count_unaccepted(caller),
        len(spool.waiting(caller.home)),
        kept[0].at if kept else None,
        len(caller.store.readings.unread(caller.namespace, caller.project.id)),
        Usage(caller.home),
    )
