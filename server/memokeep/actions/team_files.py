"""Where a repository keeps its team's memos, and whether the person has accepted them."""

import os
from collections.abc import Iterable

from memokeep.actions.caller import Caller
from memokeep.git.checkout import checkout_of
from memokeep.memo import Memo, Source, as_id, is_id
from memokeep.system import sha256

FOLDER = ".memokeep"
SHARED = "shared"  # In a team memo's metadata: the id in its file.


def folder(within: str) -> str:
    """Return the team's folder in the repository that holds a path."""
    return os.path.join(checkout_of(within).top, FOLDER)


def memo_files(within: str) -> list[str]:
    """List the team's memo files. No link is followed, since it could lead to any file."""
    try:
        with os.scandir(top := folder(within)) as entries:
            files = (each for each in entries if each.is_file(follow_symlinks=False))
            found = sorted(each.path for each in files if each.name.endswith(".md"))
    except OSError:
        return []
    return [] if os.path.islink(top) else found


def shared_id(memo: Memo) -> str:
    """Return the id that names a memo's file in the team's folder."""
    if memo.origin.source is not Source.TEAM:
        return memo.id
    return as_id(str(memo.metadata.get(SHARED))) or memo.id


def files_holding(caller: Caller, memos: Iterable[Memo]) -> list[str]:
    """List the team's files that hold any of these memos."""
    names = {f"{shared_id(memo)}.md" for memo in memos}
    found = memo_files(caller.folder) if caller.folder else []
    return [path for path in found if os.path.basename(path) in names]


def is_accepted(caller: Caller) -> bool:
    """Tell whether the person has accepted this project's team memos."""
    return caller.store.projects.team_stamp(caller.namespace, caller.project.id) is not None


def changed_stamp(caller: Caller) -> str:
    """Return a new stamp if the folder is accepted and has changed since it was read."""
    known = caller.store.projects.team_stamp(caller.namespace, caller.project.id)
    if known is None or not caller.project.enabled:
        return ""
    stats = {path: os.stat(path) for path in memo_files(caller.folder)}
    listing = [(path, stat.st_mtime_ns, stat.st_size) for path, stat in stats.items()]
    stamp = sha256.hexdigest(ascii(listing).encode())
    return stamp if stamp != known else ""


def count_unaccepted(caller: Caller) -> int:
    """Count the memos by others that wait for the person to accept the folder."""
    ids = [os.path.basename(path).removesuffix(".md") for path in memo_files(caller.folder)]
    ids = list(filter(is_id, ids))
    return 0 if not ids or is_accepted(caller) else len(ids) - len(caller.store.memos.get(ids))
