"""What is known of a conversation between one hook and the next.

It is kept in small files, so that a wish for privacy holds even while the store is locked, and so
that noting an edit opens no database.
"""

import os
import time
from contextlib import suppress

from memokeep import paths
from memokeep.paths import conversation_file
from memokeep.rules.turns import LONGEST_PATH, MOST_FILES, PrivacyState
from memokeep.system import files
from memokeep.system.platform import disk

_KEPT_SECONDS = 90 * 86_400  # The client lets a conversation be resumed for 30 days by default.
_PRUNED = (
    ".edits",
    ".cleared",
    ".paused",
    ".hush",
    ".before",
    ".compacted",
    ".failures",
    ".explained",
    ".scheduled",
    ".named",
    ".folder",
    ".next",
    ".read",
)


def privacy_state(home: str, conversation: str) -> PrivacyState:
    """Return a conversation's privacy state. One that cannot be understood hides the reply."""
    stored = _read(conversation_file(home, conversation, "hush"))
    return PrivacyState(stored) if stored in tuple(PrivacyState) else PrivacyState.UNTIL_REPLY


def privacy_state_before(home: str, conversation: str, prompt_at: int) -> PrivacyState:
    """Return the privacy state as it was before a prompt.

    A prompt that is handled twice must not meet the state that it left the first time.
    """
    latest = privacy_state(home, conversation)  # Read first, since it is written last.
    at, _, stored = _read(conversation_file(home, conversation, "before")).partition(" ")
    return (
        PrivacyState(stored) if at == str(prompt_at) and stored in tuple(PrivacyState) else latest
    )


def save_privacy_state_before(
    home: str, conversation: str, prompt_at: int, state: PrivacyState
) -> None:
    """Keep the state from before a prompt, for `privacy_state_before`."""
    with suppress(OSError):
        files.write_whole(conversation_file(home, conversation, "before"), f"{prompt_at} {state}")


def set_privacy_state(home: str, conversation: str, state: PrivacyState) -> None:
    """Save a conversation's privacy state. Off the record, its list of edits is dropped."""
    path = conversation_file(home, conversation, "hush")
    if state:
        files.write_whole(path, state)
        _remove(conversation_file(home, conversation, "edits"))
    else:
        _remove(path)


def note_paused(home: str, folder: str, conversation: str) -> None:
    """Note that a conversation in a folder went off the record, for `any_paused`."""
    opened = files.open_private(_paused_file(home, folder), os.O_APPEND)
    with open(opened, "w", encoding="utf-8") as out:
        out.write(f"{conversation}\n")


def any_paused(home: str, folder: str) -> bool:
    """Tell whether any conversation in a folder is off the record.

    The client does not say which conversation a fork came from, so any of them counts.
    """
    listed = _read(_paused_file(home, folder)).splitlines()
    return any(privacy_state(home, each) is PrivacyState.CONVERSATION for each in listed)


def _paused_file(home: str, folder: str) -> str:
    return conversation_file(home, os.path.normcase(folder), "paused")  # Both `C:` and `c:` occur.


def note_journal_off(home: str, conversation: str, speaker: str) -> None:
    """Note that a speaker's turns were not kept, so that no import of the transcript adds them."""
    with suppress(OSError):
        os.close(
            files.open_private(
                conversation_file(home, conversation, f"unkept-{speaker}"), os.O_TRUNC
            )
        )


def was_journal_off(home: str, conversation: str, speaker: str) -> bool:
    """Tell whether the journal was off for a speaker at some time in a conversation."""
    return os.path.exists(conversation_file(home, conversation, f"unkept-{speaker}"))


def transcript_mark(home: str, conversation: str) -> tuple[int, int] | None:
    """Return how many bytes of a transcript have been read, and when the reading began."""
    with suppress(ValueError):
        offset, since = map(int, _read(conversation_file(home, conversation, "read")).split())
        return offset, since
    return None


def set_transcript_mark(home: str, conversation: str, offset: int, since: int) -> None:
    """Save what `transcript_mark` returns."""
    path = conversation_file(home, conversation, "read")
    files.write_whole(path, f"{offset} {since}", durable=False)


def note_provider(home: str, conversation: str, provider: str) -> None:
    """Note which provider serves a conversation."""
    with suppress(OSError):
        files.write_whole(
            conversation_file(home, conversation, "provider"), provider, durable=False
        )


def provider(home: str, conversation: str) -> str:
    """Return who served a conversation, or nothing if no hook saw it start."""
    return _read(conversation_file(home, conversation, "provider"))


def expect_edits(home: str, conversation: str, *, afresh: bool = False) -> None:
    """Start a list of edited files, which shows that the prompt was on the record."""
    with suppress(OSError):
        flags = os.O_TRUNC if afresh else 0
        os.close(files.open_private(conversation_file(home, conversation, "edits"), flags))


def note_edit(home: str, conversation: str, file: str) -> None:
    """Add a file to the list of edits, if `expect_edits` has started one."""
    from memokeep.rules.credentials import find_credential  # Late, as every hook imports this file.

    if len(file) > LONGEST_PATH or not file.isprintable() or find_credential(file):
        return
    with suppress(OSError):
        opened = os.open(conversation_file(home, conversation, "edits"), os.O_WRONLY | os.O_APPEND)
        with open(opened, "w", encoding="utf-8") as out:
            out.write(f"{file}\n")


def edits(home: str, conversation: str) -> list[str]:
    """List the files edited since the last recorded reply, the latest last."""
    listed = _read(conversation_file(home, conversation, "edits")).splitlines()
    latest_first = list(dict.fromkeys(reversed(listed)))[:MOST_FILES]
    return latest_first[::-1]


def drop_edits(home: str, conversation: str) -> None:
    """Delete a conversation's list of edited files."""
    _remove(conversation_file(home, conversation, "edits"))


def drop_failures(home: str, conversation: str) -> None:
    """Delete the failed commands that wait for a fix in a conversation."""
    _remove(conversation_file(home, conversation, "failures"))


def drop_all_failures(home: str) -> None:
    """Delete the failed commands that wait for a fix in any conversation."""
    with suppress(OSError), os.scandir(paths.conversations_folder(home)) as entries:
        for entry in entries:
            if entry.name.endswith(".failures"):
                _remove(entry.path)


def first_edit(home: str, conversation: str, agent_and_path: str) -> bool:
    """Return true once for each file that an agent edits, until its conversation is compacted."""
    path, digest = conversation_file(home, conversation, "explained"), paths.digest(agent_and_path)
    if digest in _read(path):
        return False
    with suppress(OSError), open(files.open_private(path, os.O_APPEND), "wb") as out:
        out.write(f"{digest}\n".encode())
    return True


def note_cleared(home: str, folder: str, conversation: str) -> None:
    """Note which conversation `/clear` ended. The next has a new id, and only this ties them."""
    with suppress(OSError):
        files.write_whole(conversation_file(home, folder, "cleared"), conversation)


def take_cleared(home: str, folder: str) -> str:
    """Return the conversation that `/clear` last ended in a folder, once."""
    conversation = _read(path := conversation_file(home, folder, "cleared"))
    _remove(path)
    return conversation


def note_scheduled(home: str, scope: str, prompt: str) -> None:
    """Note the hash of a prompt that an agent has scheduled in a conversation, or for a folder."""
    with suppress(OSError):
        files.write_whole(_scheduled_file(home, scope, prompt), "", durable=False)


def was_scheduled(home: str, scope: str, prompt: str) -> bool:
    """Tell whether an agent has scheduled this prompt."""
    return os.path.exists(_scheduled_file(home, scope, prompt))


def _scheduled_file(home: str, scope: str, prompt: str) -> str:
    return conversation_file(home, f"{scope} {prompt.strip()}", "scheduled")


def note_working_folder(home: str, conversation: str, folder: str) -> None:
    """Note the folder that a conversation's work has moved to. "" is the launch folder."""
    path = conversation_file(home, conversation, "folder")
    with suppress(OSError, UnicodeError):
        if folder != _read(path):
            files.write_whole(path, folder, durable=False)


def working_folder(home: str, conversation: str) -> str:
    """Return the folder that a conversation's work has moved to, if it still exists, or ""."""
    folder = _read(conversation_file(home, conversation, "folder"))
    return folder if os.path.isdir(folder) else ""


def note_successor(home: str, cleared: str, conversation: str) -> None:
    """Note which conversation followed a `/clear`, since the MCP server knows only the first."""
    with suppress(OSError):
        files.write_whole(conversation_file(home, cleared, "next"), conversation, durable=False)


def drop_successor(home: str, conversation: str) -> None:
    """Note that a conversation is going on itself, as when a cleared one is resumed."""
    _remove(conversation_file(home, conversation, "next"))


def latest_successor(home: str, conversation: str) -> str:
    """Return the conversation that one has become through any number of `/clear` commands."""
    seen = set()
    while conversation not in seen:
        seen.add(conversation)
        conversation = _read(conversation_file(home, conversation, "next")) or conversation
    return conversation


def note_compacted(home: str, conversation: str, at: int) -> None:
    """Note that compaction has dropped a conversation's turns so far from the agent's view."""
    _remove(conversation_file(home, conversation, "explained"))
    with suppress(OSError):
        files.write_whole(
            conversation_file(home, conversation, "compacted"), str(at), durable=False
        )


def compacted_at(home: str, conversation: str) -> int:
    """Return when a conversation was last compacted, or 0."""
    stored = _read(conversation_file(home, conversation, "compacted"))
    return int(stored) if stored.isdecimal() else 0


def prune(home: str) -> None:
    """Delete the files of conversations that are too old to be resumed."""
    with suppress(OSError), os.scandir(paths.conversations_folder(home)) as entries:
        for entry in entries:
            is_old = entry.stat().st_mtime < time.time() - _KEPT_SECONDS
            if is_old and entry.name.endswith(_PRUNED):
                _remove(entry.path)


def _read(path: str) -> str:
    try:
        return files.read_text(path)
    except OSError:
        return ""


def _remove(path: str) -> None:
    with suppress(OSError):
        disk.remove(path)
