"""Commands that change memory."""

import io
import json
import sys
from typing import Any, cast

import click

from memokeep import limits
from memokeep.actions.edit import forget
from memokeep.actions.edit.pin import pin
from memokeep.actions.edit.revert import candidates, revert
from memokeep.actions.erase import erase
from memokeep.actions.write import remember
from memokeep.doors.cli.terminal import (
    GLOBAL,
    ID,
    TYPES,
    YES,
    command,
    confirmed,
    open_caller,
    say,
    show,
    text,
    words,
)
from memokeep.doors.render import records
from memokeep.errors import Refused
from memokeep.memo import SENSITIVE, Draft, MemoType, Trigger, TriggerKind
from memokeep.system import files
from memokeep.text import dates

_context = click.option("--context", default="", help="Why it holds, or where it came up.")
_ttl = click.option(
    "--ttl",
    callback=lambda _, __, text: None if text is None else dates.duration(text),
    help="Expire after this long, like 12h or 7d.",
)


@command("add")
@words("content")
@click.option("--type", "kind", type=TYPES, default="fact", show_default=True)
@GLOBAL
@click.option("--tag", "tags", multiple=True, help="Repeat it for more.")
@_context
@click.option("--metadata", default="{}", metavar="JSON", help="An object to keep with it.")
@_ttl
@click.option("--pin", "pinned", is_flag=True, help="Show it first in every conversation.")
@click.option("--sensitive", is_flag=True, help="Never send it to a model's endpoint.")
@click.option("--key", default="", help="A later memo with this key replaces it.")
@click.option("--on-command", multiple=True, metavar="GLOB", help="Show it before such a command.")
@click.option("--on-file", multiple=True, metavar="GLOB", help="Show it at such a file.")
@click.option("--on-error", multiple=True, metavar="TEXT", help="Show it when a tool fails so.")
@click.option("--hold", is_flag=True, help="Make that command or edit wait for your approval.")
def add(content: str, kind: str, metadata: str, pinned: bool, hold: bool, **more: Any) -> None:
    """Remember CONTENT word for word. With -, read it from stdin."""
    triggers = tuple(
        Trigger(step, pattern, hold and step is not TriggerKind.ERROR)
        for step in TriggerKind
        for pattern in more.pop(f"on_{step}")
    )
    if hold and not any(trigger.hold for trigger in triggers):
        raise Refused("--hold needs --on-command or --on-file, to say what should wait.")
    more["tags"] += (SENSITIVE,) * more.pop("sensitive")
    draft = Draft(
        _or_stdin(content),
        MemoType(kind),
        metadata=_object(metadata),
        pinned=pinned or None,
        triggers=triggers,
        **more,
    )
    with open_caller() as caller:
        receipt = remember.remember(caller, draft)
    show(records.receipt(receipt), "receipt", receipt=receipt)


@command("replace")
@ID
@words("content")
@_context
@_ttl
def replace(memo_id: str, content: str, context: str, ttl: int | None) -> None:
    """Replace a memo with CONTENT. The old text stays in its history."""
    with open_caller() as caller:
        receipt = remember.replace(caller, memo_id, _or_stdin(content), context, ttl)
    show(records.receipt(receipt), "receipt", receipt=receipt)


@command("forget")
@words("what")
@YES
def forget_memo(what: str, yes: bool) -> None:
    """Hide a memo. WHAT is an id, a description, or "that"."""
    with open_caller() as caller:
        candidates = forget.candidates(caller, what)
        preview = text("forget_preview", candidates=candidates, tool="")
        ids = [memo.id for memo in candidates.memos]
        memo = forget.forget(caller, confirmed(ids, preview, sure=candidates.sure, yes=yes))
    show(records.memo(memo), "forgotten", memo=memo)


@command("erase")
@ID
@YES
def erase_memo(memo_id: str, yes: bool) -> None:
    """Destroy a memo and all its versions for good."""
    with open_caller() as caller:
        preview = text("erasure", versions=erase.preview(caller, memo_id))
        erasure = erase.erase(caller, confirmed([memo_id], preview, sure=True, yes=yes))
    show(records.erasure(erasure), "erasure", erasure=erasure)


@command("revert")
@words("what")
@YES
def revert_change(what: str, yes: bool) -> None:
    """Undo the last change to a memo. WHAT is an id, a description, or "that"."""
    with open_caller() as caller:
        plans, sure = candidates(caller, what)
        preview = text("reversal", reversals=plans, done=False, tool="")
        target = confirmed([plan.undone.id for plan in plans], preview, sure=sure, yes=yes)
        done = revert(caller, target)
    show(records.reversal(done), "reversal", reversals=[done], done=True, tool="")


@command("pin")
@ID
def pin_memo(memo_id: str) -> None:
    """Show a memo first in every conversation."""
    with open_caller() as caller:
        memo = pin(caller, memo_id, pinned=True)
    say(records.memo(memo), f"Pinned {memo.id}.")


@command("unpin")
@ID
def unpin_memo(memo_id: str) -> None:
    """Let a pinned memo take its turn with the others."""
    with open_caller() as caller:
        memo = pin(caller, memo_id, pinned=False)
    say(records.memo(memo), f"Unpinned {memo.id}.")


def _or_stdin(content: str) -> str:
    if content != "-":
        return content
    stream = files.as_text(cast(io.BufferedReader, sys.stdin.buffer))
    try:
        return stream.read(2 * limits.CONTENT_CHARS).strip("\n")
    except UnicodeError:
        raise Refused("The input is cut short, or is not text. Send it as UTF-8.") from None


def _object(metadata: str) -> dict[str, Any]:
    try:
        parsed = json.loads(metadata)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise Refused("""--metadata must be a JSON object, like '{"speaker": "Ana"}'.""")
    return parsed
