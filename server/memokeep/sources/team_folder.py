"""Reading and writing a repository's `.memokeep/` folder."""

import os
from typing import NamedTuple

from memokeep import clock
from memokeep.actions import team_files
from memokeep.actions.caller import Caller
from memokeep.actions.sync import team
from memokeep.actions.transfer.versions import Version
from memokeep.errors import Refused
from memokeep.memo import Memo, Status
from memokeep.sources import memo_files
from memokeep.system import files


class Shared(NamedTuple):
    memos: list[Memo]  # Those that hold.
    faults: dict[str, str]  # By path.


def read(caller: Caller) -> Shared:
    found = Shared([], {})
    for path in team_files.memo_files(caller.folder):
        try:
            sides = memo_files.read(path)
            if len(sides) > 1:
                raise Refused("It holds a conflict marker. Finish the merge.")
            for memo in (
                filed.version.memo for filed in sides if isinstance(filed.version, Version)
            ):
                if memo.state.status is Status.CURRENT:
                    team.draft_of(memo)
                    found.memos.append(memo)
        except (Refused, OSError) as error:
            found.faults[path] = str(error)
    return found


def follow(caller: Caller, stamp: str) -> dict[str, str]:
    """Bring the store in step with the folder, and say what could not be read."""
    memos, faults = read(caller)
    unread = {os.path.basename(path).removesuffix(".md") for path in faults}
    team.apply_folder(caller, memos, unread, stamp)
    return faults


def share(caller: Caller, memo_id: str) -> list[str]:
    """The paths written. The file of an earlier version, or of a forgotten memo, says it ended."""
    *earlier, last = team.versions_to_share(caller, memo_id)
    folder = team_files.folder(caller.folder)
    if os.path.islink(folder) or os.path.realpath(folder) == os.path.realpath(caller.home):
        raise Refused(f"{folder} is a link, or Memokeep's own home. Share it from a repository.")
    written = []
    for version in (*earlier, last):
        memo, path = version.memo, os.path.join(folder, memo_files.name(version.memo.id))
        if os.path.isfile(path) or (version is last and memo.is_current(clock.now())):
            files.write_whole(path, memo_files.text_of(version))
            written.append(path)
    if not written:
        raise Refused(f"{memo.id} is {memo.status_at(clock.now())}. Share a current memo.")
    return written
