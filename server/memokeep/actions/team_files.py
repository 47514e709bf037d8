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
    return os.path.join(checkout_of(within).top, FOLDER)


def memo_files(within: str) -> list[str]:
    """A repository could link to any file on this machine, so no link is followed."""
    try:
        with os.scandir(top := folder(within)) as entries:
            files = (each for each in entries if each.is_file(follow_symlinks=False))
            found = sorted(each.path for each in files if each.name.endswith(".md"))
    except OSError:
        return []
    return [] if os.path.islink(top) else found


def shared_id(memo: Memo) -> str:
    """The id that names its file, if it has one."""
    named = memo.origin.source is Source.TEAM and as_id(str(memo.metadata.get(SHARED)))
    return named or memo.id


def files_holding(caller: Caller, memos: Iterable[Memo]) -> list[str]:
    names = {f"{shared_id(memo)}.md" for memo in memos}
    found = memo_files(caller.folder) if caller.folder else []
    return [path for path in found if os.path.basename(path) in names]


def is_accepted(caller: Caller) -> bool:
    return caller.store.projects.team_stamp(caller.namespace, caller.project.id) is not None


def changed_stamp(caller: Caller) -> str:
    """A stamp of the folder, if it is accepted and has changed since it was last read."""
    known = caller.store.projects.team_stamp(caller.namespace, caller.project.id)
    if known is None or not caller.project.enabled:
        return ""
    marks = [(p, (its := os.stat(p)).st_mtime_ns, its.st_size) for p in memo_files(caller.folder)]
    stamp = sha256.hexdigest(ascii(marks).encode())
    return stamp if stamp != known else ""


def count_unaccepted(caller: Caller) -> int:
    """How many memos of others the person has not accepted."""
    ids = [os.path.basename(path).removesuffix(".md") for path in memo_files(caller.folder)]
    ids = list(filter(is_id, ids))
    return 0 if not ids or is_accepted(caller) else len(ids) - len(caller.store.memos.get(ids))
