"""Installs Memokeep into other programs, and removes it.

Each client has a module whose `plan` lists the changes to its files, and `changes` makes them.
"""

from collections.abc import Callable, Iterable

from memokeep.clients import claude_code, codex, copilot, cursor, gemini, hermes, openclaw, pi, shim
from memokeep.clients.changes import FileChange
from memokeep.clients.job import Job
from memokeep.memo import CLAUDE_CODE

TARGETS: dict[str, Callable[[Job], Iterable[FileChange]]] = {
    CLAUDE_CODE: claude_code.plan,
    "codex": codex.plan,
    "cursor": cursor.plan,
    "copilot": copilot.plan,
    "gemini": gemini.plan,
    "hermes": hermes.plan,
    "openclaw": openclaw.plan,
    "pi": pi.plan,
}


def plan(job: Job) -> list[FileChange]:
    """Return the changes to files that a job needs, without making any.

    Everything is read before anything is written, so a refusal leaves every file alone.
    """
    planned = list(TARGETS[job.client](job))
    # Uninstalling leaves the shim, which other clients may run. Claude Code runs the plugin.
    if not job.removing and job.client != CLAUDE_CODE:
        planned.insert(0, shim.plan(job.home, job.cache))
    return [change for change in planned if change.new != change.old]
