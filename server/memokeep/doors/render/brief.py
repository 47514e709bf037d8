"""The brief and the reader's receipt as text, without jinja2, which a hook cannot afford."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memokeep import clock
from memokeep.errors import runnable
from memokeep.templates import brief as wording
from memokeep.text import display

if TYPE_CHECKING:
    from memokeep.actions.inject.brief import Brief
    from memokeep.actions.reader.report import LearnedMemo

_LEARNED_SHOWN = 3


def brief_text(brief: "Brief", search: str = "memos_search", summary: str = "") -> str:
    """Word a brief. `search` names the way to find more, and a profile opens with a `summary`."""
    caption = wording.CAPTION.format(project=_short(brief.project, 60))
    if any("about: " in line for section in brief.sections.values() for line in section):
        caption += wording.DERIVED_SUBJECTS
    lines = [caption, summary] if summary else [caption]
    for name, section in brief.sections.items():
        lines += [wording.HEADINGS[name], *section]
    if brief.unlabelled_conflicts:
        lines.append(wording.MORE_CONFLICTS.format(count=brief.unlabelled_conflicts))
    if brief.left_out:
        lines.append(left_out_line(brief, search))
    elif not (brief.sections or brief.handoff):
        lines.append(wording.EMPTY)
    if handoff := brief.handoff:
        on_branch = handoff.branch and wording.ON_BRANCH.format(branch=_short(handoff.branch, 60))
        lines.append(wording.HANDOFF.format(when=clock.minute(handoff.at), on_branch=on_branch))
        lines += handoff.lines
    return wording.FENCE.format(lines="\n".join(lines))


def left_out_line(brief: "Brief", search: str = "memos_search") -> str:
    """Word the line of a brief that counts the memos it has no room for."""
    counts = ", ".join(display.counted(count, kind) for kind, count in brief.left_out.items())
    return wording.LEFT_OUT.format(counts=counts, search=search)


def learned_receipt(findings: "Sequence[LearnedMemo]", undo: str) -> str:
    """Word what the reader has learned. `undo` says how the person takes a memo back."""
    lines = [wording.LEARNED.format(count=display.counted(len(findings), "thing"))]
    for each in findings[:_LEARNED_SHOWN]:
        text, old = _short(each.memo.content, 100), each.replaced
        in_place_of = wording.IN_PLACE_OF.format(text=_short(old.content, 60)) if old else ""
        lines.append(
            wording.LEARNED_MEMO.format(text=text, in_place_of=in_place_of, id=each.memo.id)
        )
    if more := findings[_LEARNED_SHOWN:]:
        lines.append(runnable(wording.LEARNED_MORE.format(count=len(more))))
    return "\n".join([*lines, wording.UNDO_LEARNED.format(undo=undo)])


def _short(text: str, limit: int) -> str:
    return display.inert(display.one_line(text, limit))
