"""Following Claude Code's auto memory: when the agent writes a file, and at a start or a reply."""

import os
import time
from contextlib import suppress

from memokeep import claude_setup
from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.claude_setup import AutoMemory
from memokeep.doors.hooks import workplace
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import StoreUnavailable
from memokeep.git.checkout import path_within
from memokeep.memo import CLAUDE_CODE, Source
from memokeep.rules.turns import PrivacyState
from memokeep.settings import Settings
from memokeep.system.platform import spelling
from memokeep.templates import notices
from memokeep.text import display

_MAX_SECONDS = 1.0  # What is left waits for the next hook.
_OFF_RECORD_SECONDS = 3600  # Off the record, a file this recent may hold what was just said.
# UNTIL_PROMPT follows one of our own commands, and is not a wish for privacy.
_ON_RECORD = (PrivacyState.NONE, PrivacyState.UNTIL_PROMPT)


def on_edit(event: Event, reply: Reply) -> None:
    """Import the Markdown file that the agent has just written, if it is auto memory."""
    memory = _find(event)
    path = workplace.full_path(event.folder, event.fields)
    if memory and path_within(spelling.real(path), spelling.real(memory.folder)):
        _sync_folder(event, memory, reply)


def catch_up(event: Event, reply: Reply) -> None:
    """Import what has changed by other ways, such as the client's own background work."""
    if memory := _find(event):
        _sync_folder(event, memory, reply)


def _find(event: Event) -> AutoMemory | None:
    if event.client != CLAUDE_CODE:
        return None
    config = claude_setup.config_folder(event.environ)
    memory = claude_setup.auto_memory(config, event.environ, event.folder)
    return memory if os.path.isdir(memory.folder) else None


def _sync_folder(event: Event, memory: AutoMemory, reply: Reply) -> None:
    """Bring the store up to date with the folder, less what was written off the record."""
    from memokeep.actions.transfer import auto_memory

    settings, folder = event.settings, memory.folder
    if not settings.choices.auto_memory or not (settings.has_store or _may_create_store(folder)):
        return
    is_off_record = session_state.privacy_state(settings.home, event.conversation) not in _ON_RECORD
    deadline = time.monotonic() + _MAX_SECONDS
    # The files stay, so whatever fails now is tried again, also once set-up has finished.
    with suppress(StoreUnavailable, ImportError, OSError):
        caller = event.launch_caller
        if not caller.project.enabled:
            return
        caller = caller.as_source(Source.IMPORT)
        written, deleted = auto_memory.changes(caller, folder)
        for key in deleted:
            auto_memory.forget_deleted(caller, folder, key)
        for name, stamp in written.items():
            age = time.time() - os.path.getmtime(os.path.join(folder, name))
            if is_off_record and age < _OFF_RECORD_SECONDS:
                auto_memory.exclude(caller, folder, name)
            elif time.monotonic() < deadline:
                _import_file(caller, settings, memory, name, reply)
                auto_memory.mark_seen(caller, folder, name, stamp)


def _may_create_store(folder: str) -> bool:
    """Tell whether there is something to import, and set-up has got far enough to store it."""
    from importlib.util import find_spec

    return bool(claude_setup.markdown_files(folder) and find_spec("sqlite_utils"))


def _import_file(
    caller: Caller, settings: Settings, memory: AutoMemory, name: str, reply: Reply
) -> None:
    from memokeep.actions.transfer.importer import Importer
    from memokeep.sources import batch_import
    from memokeep.sources.importers import claude_auto_memory, markdown
    from memokeep.sources.rows import MASKED

    importer = Importer(caller, settings, here=False, everywhere=False)
    rows = claude_auto_memory.read(memory.folder, name, caller.folder, everywhere=memory.is_shared)
    report = batch_import.run(caller, importer, rows, lambda _: None)
    file = display.one_line(name, 80)
    for warning in (MASKED.message, markdown.MENTION.message):
        if warning in report.warnings:
            reply.person.append(notices.AUTO_MEMORY_COPIED.format(file=file, warning=warning))
    for row in report.faults:
        reply.person.append(notices.AUTO_MEMORY_LEFT_OUT.format(file=file, cause=row.item))
