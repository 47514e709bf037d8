"""Results as text for an agent or a person."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from memokeep import clock, templates
from memokeep.errors import runnable
from memokeep.memo import Memo, MemoType, Origin, Trigger
from memokeep.templates.changes import CHANGES
from memokeep.text import display, memo_line

if TYPE_CHECKING:
    from jinja2 import Environment

# How the next step is named to each kind of reader.
TOOLS = {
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
COMMANDS = {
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


def render(template: str, call: dict[str, str] = TOOLS, **values: Any) -> str:
    if call is TOOLS:
        values = {name: for_agents(value) for name, value in values.items()}
    return _environment().get_template(f"{template}.j2").render(call=call, **values).rstrip()


def stream(template: str, **values: Any) -> Iterator[str]:
    """A long page for a person, piece by piece."""
    return _environment().get_template(f"{template}.j2").generate(call=COMMANDS, **values)


def for_agents(value: Any) -> Any:
    """The value, without the words of any memo in it that is withheld."""
    if isinstance(value, Memo) and value.is_withheld:
        blank = Memo(value.id, value.namespace, value.type, _WITHHELD, "", (), {}, *value[7:10])
        return blank._replace(suspicion=value.suspicion)
    if isinstance(value, list):
        return [for_agents(each) for each in value]
    if isinstance(value, tuple) and not isinstance(value, Memo):
        return getattr(type(value), "_make", tuple)(map(for_agents, value))
    return value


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
        "line": _line,
        "brief_line": lambda memo: _line(memo, text=memo_line.clipped(memo, _LISTED_TOKENS)),
        "clipped": lambda memo: memo_line.clipped(memo, _LISTED_TOKENS),
        "neighbours": memo_line.neighbours,
        "triggers": _triggers,
        "runnable": runnable,
        "inert": display.inert,
        "short": lambda text, most=160: display.inert(display.one_line(text, most)),
        "minute": clock.minute,
        "rounded": lambda count: f"{round(count, 2 - len(str(count))):,}",  # To two digits.
        "counted": display.counted,
        "json": lambda value: json.dumps(value, ensure_ascii=False),
        "who": _who,
        "plain": display.markdown_line,
        "quoted": display.markdown_block,
        "described": _described,
    }
    return environment


def _line(memo: Memo, *more: str, text: str | None = None) -> str:
    labels: Iterable[str] = (*memo_line.labels(memo, clock.now()), *filter(None, more))
    return memo_line.line(memo, labels, text)


def _described(memo: Memo) -> str:
    labels = [clock.minute(memo.said_at), *memo_line.labels(memo, clock.now())[1:], *memo.tags]
    context = memo.context if memo.type is not MemoType.NOTE else ""
    return ", ".join(labels) + (context and f". Context: {context}")


def _triggers(triggers: Iterable[Trigger]) -> str:
    named = (f"{each.kind} {each.pattern}{' (held for approval)' * each.hold}" for each in triggers)
    return display.inert(display.one_line(", ".join(named), 400))


def _who(origin: Origin) -> str:
    return display.inert(display.one_line(f"{origin.source} ({origin.client or origin.door})", 60))
