"""Where a conversation's work is going on, which need not be where the client was launched."""

import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from memokeep.actions.journal import session_state
from memokeep.git import layout
from memokeep.git.checkout import checkout_of, shown_path

_CHANGING_FOLDER = ("cd", "pushd")
_CD_CHARS = 1000


class Workplace(NamedTuple):
    """The folders that one event belongs to. Mostly they are all the launch folder."""

    launch: str
    step: str  # Its memos count for this event, going by the tool's file or the command's `cd`.
    settled: str  # Where the conversation is, once this step is over.
    is_in_another_project: bool  # The step is in a repository below the launch folder.

    @property
    def journal_folder(self) -> str:
        """Return the folder whose project keeps the turns, which stay together in one project."""
        return self.launch if self.is_in_another_project else self.step


def find(launch: str, fields: Mapping[str, str], home: str, conversation: str) -> Workplace:
    """Work out from an event's fields whether the work has moved to another checkout.

    A folder above several repositories is no project to go back to, so there the conversation stays
    with the repository that it last worked in.
    """
    cwd, path = fields.get("cwd", launch), full_path(launch, fields)
    target = (
        os.path.dirname(path) if path else _cd_target(cwd, fields.get("tool_input.command", ""))
    )
    settled = layout.working_folder(launch, cwd)
    step = layout.working_folder(launch, target) if target else launch
    noted = session_state.working_folder(home, conversation)
    if (noted or step != launch) and not checkout_of(launch).git:
        places = (step, settled, layout.working_folder(launch, noted))
        settled = next((place for place in places if place != launch), launch)
    if step == launch:
        step = settled
    is_in_another_project = step != launch and checkout_of(step).git != checkout_of(launch).git
    return Workplace(launch, step, settled, is_in_another_project)


def note(workplace: Workplace, home: str, conversation: str) -> None:
    """Leave word of where a conversation is, for later hooks and for the MCP server."""
    moved_to = "" if workplace.settled == workplace.launch else workplace.settled
    session_state.note_working_folder(home, conversation, moved_to)


def given_path(fields: Mapping[str, str]) -> str:
    """Return the path that a tool was given, as it was written, or ""."""
    return fields.get("tool_input.file_path") or fields.get("tool_input.notebook_path", "")


def full_path(launch: str, fields: Mapping[str, str]) -> str:
    """Return the whole path of the file that a tool was given, or ""."""
    path = given_path(fields)
    return path and os.path.join(fields.get("cwd", launch), path)


def path_in_project(path: str, folder: str) -> str:
    """Return a file's path in a folder's project, whichever worktree has it, or else absolute."""
    project, own = checkout_of(folder), checkout_of(os.path.dirname(path))
    return shown_path(path, own.top if own.git and own.git == project.git else project.top)


def _cd_target(cwd: str, command: str) -> str:
    """Return the last folder that a command changes to, or "" if it changes to none."""
    if not any(f"{name} " in command for name in _CHANGING_FOLDER):
        return ""
    import shlex

    words = shlex.shlex(command[:_CD_CHARS], posix=True, punctuation_chars=True)
    words.whitespace_split, target = True, ""
    with suppress(ValueError):  # At an unclosed quote, what came before it counts.
        for word, following in pairwise(words):
            if word in _CHANGING_FOLDER and following.isprintable():
                target = os.path.join(target or cwd, os.path.expanduser(following))
    return target
