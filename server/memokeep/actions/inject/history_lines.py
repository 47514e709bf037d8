"""Wording history for an agent: dated, with its speakers and ids, and escaped as data."""

from collections.abc import Sequence
from contextlib import suppress

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.errors import StoreUnavailable
from memokeep.memo import Memo
from memokeep.text import display, excerpts, memo_line

_NOTE_CHARS = 1200


def talk_lines(quotes: Sequence[tuple[Memo, str]], turns: Sequence[Memo]) -> str:
    """Format quotes from some turns after their speakers, and mark where turns are left out."""
    lines = [_spoken_line(*quote) for quote in quotes]
    if len(turns) - turns.index(quotes[0][0]) > len(quotes):
        lines.insert(1, "…")
    return "\n".join(lines)


def _spoken_line(turn: Memo, text: str) -> str:
    speaker = display.one_line(str(turn.metadata.get("speaker") or "someone"), 40)
    if turn.origin.is_tool_call:  # An agent can claim anything.
        speaker += ", as an agent has it"
    return display.inert(f"{speaker}: {text}")


def dated_lines(*quoted: tuple[Memo, str]) -> str:
    """Format some of the text of each memo or turn, after its id, its date and its author."""
    return "\n".join(
        memo_line.line(memo, memo_line.provenance(memo), text) for memo, text in quoted
    )


def note_line(note: Memo, most: int = _NOTE_CHARS) -> str:
    """Format the note of a commit or a fix, with its id, its date and where it came from."""
    labels = memo_line.provenance(note)
    if note.context:
        labels.append(f"changing {display.one_line(note.context, 120)}")
    return memo_line.line(note, labels, excerpts.both_ends(note.content, most))


def notes_once(caller: Caller, notes: Sequence[Memo], audience: str, reason: str) -> str:
    """Format those of some notes that an agent has not been shown, and record that it now has."""
    shown = caller.store.injections.shown(audience) if notes else set()
    new = [note for note in notes if note.id not in shown]
    with suppress(StoreUnavailable):  # Better shown twice than not at all.
        caller.store.injections.mark_shown(audience, [note.id for note in new], clock.now())
    caller.note_injected([note.id for note in new], reason)
    return "\n".join(map(note_line, new))
