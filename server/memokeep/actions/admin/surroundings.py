"""`doctor`'s checks of what surrounds the store: its folder, and the servers that share it."""

from typing import Literal

from memokeep.actions.admin import synced_folder
from memokeep.actions.caller import Caller
from memokeep.settings import Settings
from memokeep.system import ipc
from memokeep.text.display import counted

_Outcome = tuple[Literal["ok", "note", "fail"], str]
_ANSWER_SECONDS = 0.5  # Longer than a hook waits, so that a busy machine is not blamed.


def check_folder(_: Caller | None, settings: Settings) -> _Outcome:
    """Check that no service syncs the folder that holds the database."""
    if not settings.url and (warning := synced_folder.warning(settings.home)):
        return "note", warning
    return "ok", "no known service syncs the database"


def check_servers(_: Caller | None, settings: Settings) -> _Outcome:
    """Check that every running server answers."""
    answers = ipc.answers_by_process(ipc.address(settings.home), _ANSWER_SECONDS)
    if silent := [str(pid) for pid, does_answer in answers.items() if not does_answer]:
        return "note", (
            f"A server does not answer (process {', '.join(silent)}), and is passed over. Its "
            "conversation is probably suspended: resume it with `fg`, or close it."
        )
    return "ok", f"{counted(len(answers), 'server')} awake" if answers else "none is running"
