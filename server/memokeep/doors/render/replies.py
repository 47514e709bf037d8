"""Results as text for an agent or a person, rendered from `memokeep/templates`."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from memokeep import clock, templates
from memokeep.doors.render import brief
from memokeep.errors import runnable
from memokeep.memo import Memo, MemoType, Origin, Trigger
from memokeep.templates.changes import CHANGES
from memokeep.text import display, memo_line

if TYPE_CHECKING:
    from jinja2 import Environment

# How a template names the next step: as a tool to an agent, and as a command to a person.
_TOOLS = {
    "search": "memos_search",
    "retrieve": "memos_retrieve",
    "revert": "memos_revert",
    "erase": "memos_erase",
    "all_projects": "all_projects=true",
    "confirm": "confirm=true",
    "settle": "If the older no longer holds, call memos_supersede on it with the newer's text. "
    "If both are true, call memos_review with keep_both.",
    "renew": "Check each against the code, then confirm it with memos_set_trust or supersede it.",
    "distill": "Store those that will last with memos_store, giving metadata.turn.",
    "release": "You cannot read these. The user can, with `memokeep review`, and may release one.",
}
_COMMANDS = {
    "search": "`memokeep search`",
    "retrieve": "`memokeep show`",
    "revert": "`memokeep revert`",
    "erase": "`memokeep erase`",
    "all_projects": "--all-projects",
    "confirm": "--yes",
    "settle": "Forget the wrong one, or run `memokeep review --keep-both ID`.",
    "renew": "Run `memokeep confirm ID` if it still holds, or replace or forget it.",
    "distill": "Choose among them with --ask, or take them all with --store.",
    "release": "Run `memokeep release ID` if it is harmless, or forget it.",
}
_LISTED_TOKENS = 120
_WITHHELD = "(text withheld)"


def render(template: str, **values: Any) -> str:
    """Render a template for an agent, who is never shown a quarantined memo's text."""
    return _render(template, _TOOLS, {name: for_agents(value) for name, value in values.items()})


def render_for_person(template: str, **values: Any) -> str:
    """Render a template for the person, with commands as the next steps."""
    return _render(template, _COMMANDS, values)


def stream(template: str, **values: Any) -> Iterator[str]:
    """Render a long template for a person, piece by piece."""
    return _environment().get_template(f"{template}.j2").generate(next_step=_COMMANDS, **values)


def for_agents(value: Any) -> Any:
    """Return the value with the text of each withheld memo blanked, in lists and tuples too."""
    if isinstance(value, Memo):
        return _blanked(value) if value.is_withheld else value
    if isinstance(value, list):
        return [for_agents(each) for each in value]
    if isinstance(value, tuple):
        rebuild = getattr(type(value), "_make", tuple)  # A named tuple keeps its class.
        return rebuild(for_agents(each) for each in value)
    return value


def _blanked(memo: Memo) -> Memo:
    """Copy only the fields that cannot hold the memo's words, so that a new field is left out."""
    return Memo(
        id=memo.id,
        namespace=memo.namespace,
        type=memo.type,
        content=_WITHHELD,
        context="",
        tags=(),
        metadata={},
        origin=memo.origin,
        said_at=memo.said_at,
        state=memo.state,
        suspicion=memo.suspicion,
    )


def _render(template: str, next_step: dict[str, str], values: dict[str, Any]) -> str:
    found = _environment().get_template(f"{template}.j2")
    return found.render(next_step=next_step, **values).rstrip()


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(os.path.dirname(templates.__file__)),
        undefined=StrictUndefined,
        trim_blocks=True,
        auto_reload=False,
    )
    environment.globals["CHANGES"] = CHANGES
    environment.filters |= {
        "brief_text": brief.brief_text,
        "learned_receipt": brief.learned_receipt,
        "line": _line,
        "clipped_line": lambda memo: _line(memo, text=memo_line.clipped(memo, _LISTED_TOKENS)),
        "clipped": lambda memo: memo_line.clipped(memo, _LISTED_TOKENS),
        "neighbours": memo_line.neighbours,
        "conclusion": memo_line.conclusion,
        "triggers": _describe_triggers,
        "runnable": runnable,
        "inert": display.inert,
        "short": lambda text, limit=160: display.inert(display.one_line(text, limit)),
        "minute": clock.minute,
        "rounded": _two_significant_digits,
        "counted": display.counted,
        "json": lambda value: json.dumps(value, ensure_ascii=False),
        "author": _author,
        "markdown_line": display.markdown_line,
        "markdown_block": display.markdown_block,
        "export_details": _export_details,
    }
    return environment


def _line(memo: Memo, *extra_labels: str, text: str | None = None) -> str:
    labels = [*memo_line.labels(memo, clock.now()), *filter(None, extra_labels)]
    return memo_line.line(memo, labels, text)


def _two_significant_digits(count: int) -> str:
    return f"{round(count, 2 - len(str(count))):,}"


def _export_details(memo: Memo) -> str:
    labels = [clock.minute(memo.said_at), *memo_line.labels(memo, clock.now())[1:], *memo.tags]
    details = ", ".join(labels)
    if memo.context and memo.type is not MemoType.NOTE:
        details += f". Context: {memo.context}"
    return details


def _describe_triggers(triggers: Iterable[Trigger]) -> str:
    named = []
    for trigger in triggers:
        suffix = " (held for approval)" if trigger.hold else ""
        named.append(f"{trigger.kind} {trigger.pattern}{suffix}")
    return display.inert(display.one_line(", ".join(named), 400))


def _author(origin: Origin) -> str:
    return display.inert(display.one_line(f"{origin.source} ({origin.client or origin.door})", 60))
