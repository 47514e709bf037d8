"""Ranking a decision record that its file calls superseded below the record that replaced it."""

from collections.abc import Mapping

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import Filter, Memo, file_key
from memokeep.search.query import Match
from memokeep.store.index import Span
from memokeep.text.passages import passages

_DECISION_HEADINGS = ("decision", "decision outcome")


def successors_first(
    caller: Caller, filters: Filter, matches: list[Match], memos: Mapping[str, Memo]
) -> list[Match]:
    """Put a note of its successor before each superseded note, even if that did not match.

    The successor takes its score, since it is what now answers the question.
    """
    matched = [memos[match.span.memo] for match in matches]
    ordered: dict[str, Match] = {}
    for memo, match in zip(matched, matches, strict=True):
        chain: list[Memo] = []
        note = memo
        while note.is_superseded and (notes := _successor_notes(caller, filters, note, matched)):
            note = _most_telling(notes, matched)
            if note in (memo, *chain) or any(each.id in ordered for each in notes):
                break  # Two files may name each other.
            chain.append(note)
        for note in reversed(chain):
            span = Span(note.id, *passages(note.content)[0])
            ordered[note.id] = match._replace(span=span, reasons={"its successor": match.score})
        ordered.setdefault(memo.id, match)
    return list(ordered.values())


def _successor_notes(
    caller: Caller, filters: Filter, note: Memo, matched: list[Memo]
) -> list[Memo]:
    """List the notes of the file that supersedes a note.

    If it names no file, they are the matches among the records beside it that still stand.
    """
    if file := note.metadata.get("successor"):
        ids = caller.store.memos.with_key(file_key(str(file)), filters, clock.now())
        found = caller.store.memos.get(ids).values()
        return [each for each in found if each.state.project == note.state.project]
    standing = [each for each in matched if each.file_status and not each.is_superseded]
    return [each for each in standing if _folder(each) == _folder(note)][:1]


def _most_telling(notes: list[Memo], matched: list[Memo]) -> Memo:
    """Choose a record's decision, or else its best match, or else its longest note."""
    decisions = [note for note in notes if _last_heading(note) in _DECISION_HEADINGS]
    longest = max(notes, key=lambda note: len(note.content))
    return next(iter([*decisions, *(memo for memo in matched if memo in notes)]), longest)


def _folder(note: Memo) -> str:
    return str(note.metadata.get("file")).rpartition("/")[0]


def _last_heading(note: Memo) -> str:
    return str(note.metadata.get("heading")).rpartition(" > ")[2].lower()
