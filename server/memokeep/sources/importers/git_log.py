"""Imports the commit messages that give a reason, from the checked-out branch, as notes."""

import re
from collections.abc import Callable, Iterator, Sequence

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.transfer import commit_notes
from memokeep.actions.transfer.importer import Importer, ImportRow
from memokeep.actions.transfer.versions import ImportOutcome
from memokeep.errors import Refused
from memokeep.git import log
from memokeep.git.checkout import checkout_of
from memokeep.git.log import Commit
from memokeep.memo import COMMIT_KEY, TAKEN_BACK, Draft, MemoType, Status
from memokeep.rules import commits
from memokeep.rules.credentials import find_credential
from memokeep.rules.turns import LONGEST_PATH
from memokeep.sources import batch_import
from memokeep.sources.batch_import import Report
from memokeep.sources.rows import Row

# These bound the time of an import, and the space that a project's commits ever take.
MOST_READ, MOST_TAKEN, MOST_KEPT = 20_000, 2000, 10_000
_MOST_FILES = 10  # A commit that changes more is a sweep, and explains none of them.


def import_log(caller: Caller, importer: Importer, progress: Callable[[int], object]) -> Report:
    """Bring a project's notes of commits up to date with its repository."""
    checkout = checkout_of(caller.folder)
    if not checkout.git:
        raise Refused("This folder is not in a git repository. Run it from inside one.")
    if not (tip := log.head(checkout.top)):
        raise Refused("Git finds no commit here. Run `git log` to see why.")
    chosen, reverted, read = choose(checkout.top, tip)
    known = commit_notes.by_hash(caller)
    # A rebase gives a forgotten message a new hash.
    forgotten = {note.content for note in known.values() if note.state.status in TAKEN_BACK}
    new = [commit for commit in chosen if commit.hash not in known]
    if forgotten:
        new = [commit for commit in new if commits.message_text(commit.message) not in forgotten]
    kept = sum(note.state.status is not Status.REMOVED for note in known.values())
    taken = new[: max(MOST_KEPT - kept, 0)]
    report = batch_import.run(caller, importer, _rows(caller, checkout.top, taken[::-1]), progress)

    undone = reverted | log.abandoned(checkout.top, list(known))
    report.outcomes[ImportOutcome.KNOWN] += len(chosen) - len(new)
    report.outcomes.update(commit_notes.follow_log(caller, {each.hash for each in chosen}, undone))
    commit_notes.publish_files(caller)
    report.skipped["they give no reason, or were reverted"] = read - len(chosen)
    report.skipped[f"a project keeps at most {MOST_KEPT:,} commits"] = len(new) - len(taken)
    return report._replace(
        outcomes=+report.outcomes,
        skipped=+report.skipped,
        notice=_limit_notice(read, len(chosen)),
    )


def choose(top: str, tip: str) -> tuple[list[Commit], set[str], int]:
    """Return the latest commits that give a reason, the hashes reverted, and how many were read."""
    chosen: list[Commit] = []
    reverted: set[str] = set()
    reverted_subjects: set[str] = set()
    read = 0
    for commit in log.commits(top, tip, MOST_READ):
        read += 1
        if (subject := commits.subject_line(commit.message)) in reverted_subjects:
            reverted_subjects.remove(subject)
            reverted.add(commit.hash)
        if commit.hash in reverted:  # If it was a revert itself, its target stands again.
            continue
        if hashes := commits.reverted_by(commit.message):
            reverted.update(hashes)
        elif named := re.fullmatch(r'Revert "(.+)"', subject):  # As a squashed pull request has it.
            reverted_subjects.add(commits.subject_line(named[1]))
        if commits.gives_reason(commit.message, commit.author):
            chosen.append(commit)
            if len(chosen) == MOST_TAKEN:
                break
    return chosen, reverted, read


def _rows(caller: Caller, top: str, taken: Sequence[Commit]) -> Iterator[Row]:
    changed = log.changed_files(top, [commit.hash for commit in taken])
    for number, commit in enumerate(taken, start=1):
        files = changed.get(commit.hash, [])
        files = list(filter(_is_plain_path, files)) if len(files) <= _MOST_FILES else []
        draft = Draft(
            commits.message_text(commit.message),
            MemoType.NOTE,
            context=", ".join(files),
            metadata={"commit": commit.hash, "files": files},
            said_at=min(commit.at, clock.now()),
            key=COMMIT_KEY + commit.hash,
        )
        ref = f"{caller.project.id} {commit.hash}"
        yield Row(number, ImportRow(draft, ref=ref), f"commit {commit.hash[:9]}, number")


def _is_plain_path(path: str) -> bool:
    return len(path) <= LONGEST_PATH and path.isprintable() and not find_credential(path)


def _limit_notice(read: int, chosen: int) -> str:
    if read < MOST_READ and chosen < MOST_TAKEN:
        return ""
    return (
        f"Only the latest {read:,} commits were read. An import stops at {MOST_READ:,}, "
        f"or at {MOST_TAKEN:,} that give a reason."
    )
