"""Formats a memo as one line of text, the same wherever an agent or a person meets it."""

from collections.abc import Iterable

from memokeep import clock
from memokeep.memo import PASTED, Memo, MemoType, Source, Status
from memokeep.text import display

TOPIC_CHARS = 60
_HASH_CHARS = 9


def line(memo: Memo, labels: Iterable[str] = (), text: str | None = None) -> str:
    """Return `[id] date, labels: text`. `text` stands in for a memo too long to show whole."""
    heading = ", ".join([clock.day(memo.said_at), *labels])
    shown = memo.content if text is None else text
    return f"[{memo.id}] {display.inert(heading)}: {display.inert(shown)}"


def neighbours(turn: Memo, around: Iterable[Memo], most: int) -> list[str]:
    """Return a line for each turn before and after `turn`, which is itself in `around`."""
    found, side = [], "before"
    for memo in around:
        if memo.id == turn.id:
            side = "after"
        else:
            text = display.one_line(memo.content, most)
            found.append(f"  ↳ {side}: {line(memo, provenance(memo), text)}")
    return found


def conclusion(quotes: Iterable[tuple[Memo, str]]) -> list[str]:
    """Return a line for each turn that ended a stretch of talk, given with the text to show."""
    return [f"  ↳ it ended: {line(turn, provenance(turn), text)}" for turn, text in quotes]


def clipped(memo: Memo, budget: int) -> str:
    """Return the memo's text in about `budget` tokens, marked if that is not all of it."""
    start = display.clip(memo.content, budget)
    if start == memo.content:
        return start
    return f"{start.rstrip()}… (cut; {len(memo.content):,} characters in all)"


def described(memo: Memo, budget: int) -> str:
    """Return a topic's description, with its text if both fit. Any other memo is `clipped`."""
    if memo.content.startswith(memo.description):
        return clipped(memo, budget)
    if display.tokens(both := f"{memo.description}: {memo.content}") <= budget:
        return both
    start = display.clip(memo.description, budget)
    end = "" if start == memo.description else "…"
    return f"{start.rstrip()}{end} (describes {len(memo.content):,} characters)"


def labels(memo: Memo, now: int) -> list[str]:
    """Return the type, the status, and whatever else sets this memo apart."""
    state, status = memo.state, memo.status_at(now)
    found = [memo.type.value, status.value]
    if status is Status.REPLACED:
        found[-1] += f" by {state.replaced_by}"
    if status is Status.PENDING:
        found[-1] += f" until {clock.minute(state.valid_from)}"
    if status is Status.CURRENT:
        found[-1] = "superseded" if memo.is_superseded else found[-1]
        found += timing(memo)
    if memo.is_withheld:
        found[-1] += f" ({memo.suspicion})"
    if state.pinned:
        found.append("pinned")
    if state.project is None:
        found.append("global")
    return found + provenance(memo)


def timing(memo: Memo) -> list[str]:
    """Return labels for when the memo is due and when it ends, if it has those times."""
    times = {"due": memo.state.due, "until": memo.state.valid_to}
    return [f"{name} {clock.minute(at).removesuffix(' 00:00')}" for name, at in times.items() if at]


def provenance(memo: Memo) -> list[str]:
    """Return labels for whose words these are, unless the person's own, the client and package."""
    origin = memo.origin
    found = [] if origin.source is Source.USER else [f"from {origin.source}"]
    if claim := _claimed_source(memo):
        found = [claim, *found] if origin.is_tool_call else [claim]  # An agent can claim anything.
    if origin.client and origin.client != memo.metadata.get("derived"):
        found.append(f"via {display.one_line(origin.client, 40)}")
    if memo.file_status:
        found.append(f"status: {display.one_line(memo.file_status, 80)}")
    return found + place(memo)


def place(memo: Memo) -> list[str]:
    """Return a label for the package that a memo belongs to, if it has one."""
    return [f"in {display.one_line(memo.package, 80)}/"] if memo.package else []


def _claimed_source(memo: Memo) -> str:
    about = memo.metadata
    if about.get("derived"):
        return f"derived by {display.one_line(str(about['derived']), 40)}"
    if about.get(PASTED):
        return "pasted"
    if memo.commit:
        return f"from git commit {memo.commit[:_HASH_CHARS]}"
    if memo.type is MemoType.NOTE and about.get("file"):
        place = f"{about['file']}:{about.get('line', 1)}"
        return f"from {display.one_line(place, 200)}"
    return f"said by {display.one_line(str(about['speaker']), 40)}" if about.get("speaker") else ""
