"""Results as text for an agent or a person."""

import json
import os
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from memokeep import clock, templates
from memokeep.memo import Memo, Origin
from memokeep.rules import display, lines

if TYPE_CHECKING:
    from jinja2 import Environment

# How the next step is named to each kind of reader.
TOOLS = {
    "search": "memos_search",
    "retrieve": "memos_retrieve",
    "revert": "memos_revert",
    "erase": "memos_erase",
    "all_projects": "all_projects=true",
}
COMMANDS = {
    "search": "`memokeep search`",
    "retrieve": "`memokeep show`",
    "revert": "`memokeep revert`",
    "erase": "`memokeep erase`",
    "all_projects": "--all-projects",
}
_LISTED_TOKENS = 120


def render(template: str, call: dict[str, str] = TOOLS, **values: Any) -> str:
    return _environment().get_template(f"{template}.j2").render(call=call, **values).rstrip()


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(os.path.dirname(templates.__file__)),
        undefined=StrictUndefined,
        trim_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "line": _line,
        "brief_line": lambda memo: _line(memo, text=lines.clipped(memo, _LISTED_TOKENS)),
        "inert": display.inert,
        "short": lambda text, most=160: display.inert(display.one_line(text, most)),
        "minute": clock.minute,
        "counted": lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
        "json": lambda value: json.dumps(value, ensure_ascii=False),
        "who": _who,
    }
    return environment


def _line(memo: Memo, *more: str, text: str | None = None) -> str:
    labels: Iterable[str] = (*lines.labels(memo, clock.now()), *filter(None, more))
    return lines.line(memo, labels, text)


def _who(origin: Origin) -> str:
    return display.inert(display.one_line(f"{origin.source} ({origin.client or origin.door})", 60))
