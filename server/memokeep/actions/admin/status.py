"""One project's memory at a glance, and all that waits for the person's decision."""

import os
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock, paths
from memokeep.actions import spool, team_files
from memokeep.actions.caller import Caller
from memokeep.actions.derive import distill
from memokeep.actions.derive.distill import Proposal
from memokeep.actions.edit.review import Review, review
from memokeep.actions.inject import handoff
from memokeep.actions.inject.brief import Brief, for_new_conversation
from memokeep.actions.inject.client_files import ClientFiles
from memokeep.actions.journal import record
from memokeep.actions.reader.usage import Usage
from memokeep.memo import CLAUDE_CODE, STANDING, Memo, MemoType
from memokeep.settings import Choices, Settings
from memokeep.store import Store, backups, space

_TURNS_READ = 200


class ReviewQueue(NamedTuple):
    """Everything that waits for the person's decision."""

    review: Review
    proposals: list[Proposal]  # Newest first.

    @property
    def counts(self) -> dict[str, int]:
        """Count the items of each kind."""
        by_kind = self.review._asdict() | {"proposed": self.proposals}
        return {kind: len(items) for kind, items in by_kind.items()}


class Overview(NamedTuple):
    """What `memokeep status` shows of one project."""

    counts: dict[MemoType, int]  # Current memos, global ones included.
    waiting: dict[str, int]  # The counts of the review queue.
    brief: Brief | None
    is_journaling: bool
    team_memos_awaiting: int
    spooled: int
    backed_up_at: int | None
    unread: int  # Prompts of this project that the reader has not read.
    usage: Usage


def review_queue(caller: Caller) -> ReviewQueue:
    """Collect what the person should review, with proposals from the latest turns.

    Proposals come from the rules alone, so that looking sends nothing to a model.
    """
    turns = distill.from_journal(caller, caller.here, "", _TURNS_READ)
    return ReviewQueue(review(caller), distill.distill(caller, turns, llm=None).proposals[::-1])


def next_brief(caller: Caller, choices: Choices, *, for_claude: bool = False) -> Brief | None:
    """Return the brief that a conversation would be given if it began now.

    With `for_claude`, what Claude Code loads by itself is left out.
    """
    return _brief_besides(caller, choices, _client_files(caller) if for_claude else None)


def left_out_of_brief(
    caller: Caller, choices: Choices, limit: int, skip: int
) -> list[tuple[Memo, str]]:
    """List a page of the memos that Claude Code's next brief has no line for, newest first.

    Each comes with the name of the client's own file that says the same, if one does.
    """
    loaded = _client_files(caller)
    brief = _brief_besides(caller, choices, loaded)
    briefed = {memo.id for group in brief.stands_for.values() for memo in group} if brief else set()
    filters = caller.here._replace(types=STANDING, injectable=True)
    newest = caller.store.memos.newest(filters, clock.now(), skip + limit + len(briefed))
    page = [memo for memo in newest if memo.id not in briefed][skip : skip + limit]
    lines = [loaded.line_with(memo) if loaded else None for memo in page]
    return [(memo, line.file if line else "") for memo, line in zip(page, lines, strict=True)]


def _brief_besides(caller: Caller, choices: Choices, loaded: ClientFiles | None) -> Brief | None:
    earlier = handoff.latest_conversations(caller)
    return for_new_conversation(caller, choices.brief_tokens, earlier, loaded)


def _client_files(caller: Caller) -> ClientFiles | None:
    return ClientFiles(CLAUDE_CODE, caller.folder, os.environ) if caller.folder else None


def disk_space(store: Store, settings: Settings) -> dict[str, int]:
    """Return the bytes that each part of a SQLite store takes, then the backups and the cache."""
    folders = {"backups": paths.backups_folder(settings.home), "cache": settings.cache}
    parts = space.parts(store) if store.is_file else {}
    return parts | {name: _folder_size(folder) for name, folder in folders.items()}


def _folder_size(folder: str) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        with suppress(OSError):  # Another process may be deleting it.
            total += sum(os.lstat(os.path.join(parent, name)).st_size for name in names)
    return total


def overview(caller: Caller, choices: Choices) -> Overview:
    """Gather the status of the caller's project. No memo is read if it is switched off."""
    store, is_on = caller.store, caller.project.enabled
    all_backups = backups.list_backups(caller.home) if store.is_file else []
    return Overview(
        counts=store.memos.count(caller.here, clock.now()) if is_on else {},
        waiting=review_queue(caller).counts if is_on else {},
        brief=next_brief(caller, choices) if is_on else None,
        is_journaling=is_on and bool(record.journaled_speakers(choices, caller.project)),
        team_memos_awaiting=team_files.count_unaccepted(caller),
        spooled=len(spool.waiting(caller.home)),
        backed_up_at=all_backups[0].at if all_backups else None,
        unread=len(store.readings.unread(caller.namespace, caller.project.id)),
        usage=Usage(caller.home),
    )
