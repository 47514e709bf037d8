"""Having a model decide conflicts. It chooses among numbered memos, and writes nothing."""

import json
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.edit import review
from memokeep.llm import Llm
from memokeep.memo import Memo, Origin, Source
from memokeep.store import sensitive
from memokeep.store.sensitive import Sensitive
from memokeep.templates import instructions

_NEITHER_IS_OUTDATED = "0"


class Ruling(NamedTuple):
    """The decision on one conflict: one memo is outdated, both hold, or the person must decide."""

    pair: tuple[Memo, Memo]
    outdated: Memo | None = None
    both_hold: bool = False
    why_not: str = ""  # Why it is left to the person.


def rulings(caller: Caller, llm: Llm) -> list[Ruling]:
    """Ask a model to decide each open conflict. Nothing changes until a ruling is applied."""
    held_back = sensitive.find(caller.store)
    return [_decide(llm, pair, held_back) for pair in review.conflicts(caller)]


def apply(caller: Caller, llm: Llm, ruling: Ruling) -> Ruling:
    """Carry out a ruling, unless one of its memos has changed since. Return what was done.

    The timeline names the model, and a revert undoes a replacement.
    """
    caller = caller._replace(origin=Origin(Source.AGENT, caller.origin.door, llm.name))
    first, second = ruling.pair
    with caller.store.writing():
        if caller.store.memos.get([first.id, second.id]) != {first.id: first, second.id: second}:
            return Ruling(ruling.pair, why_not="one of them has changed meanwhile")
        if ruling.both_hold:
            caller.store.conflicts.settle_pair(first.id, second.id)
            caller.audit("keep both", first.id, second.id)
        if outdated := ruling.outdated:
            kept = second if outdated == first else first
            review.prefer(caller, kept.id, outdated.id)
    return ruling


def _decide(llm: Llm, pair: tuple[Memo, Memo], held_back: Sensitive) -> Ruling:
    """Ask the model which of two memos is outdated, and check that it may be replaced."""
    if any(held_back.covers(memo) for memo in pair):
        return Ruling(pair, why_not="it is sensitive")
    data = [
        {"number": number, "said": clock.minute(memo.said_at), "text": memo.content}
        for number, memo in enumerate(pair, 1)
    ]
    answer = llm.ask(instructions.SETTLE, json.dumps(data, ensure_ascii=False))
    choice = str(answer.get("outdated"))
    if choice == _NEITHER_IS_OUTDATED:
        return Ruling(pair, both_hold=True)
    if choice not in ("1", "2"):
        return Ruling(pair, why_not="the model could not tell")
    first, second = pair
    outdated, kept = (first, second) if choice == "1" else (second, first)
    if reason := _why_not_replace(outdated, kept):
        return Ruling(pair, why_not=reason)
    return Ruling(pair, outdated)


def _why_not_replace(outdated: Memo, kept: Memo) -> str:
    """Return why only the person may replace this memo with that one, or "" if a model may."""
    is_same_scope = (kept.state.project, kept.package) == (outdated.state.project, outdated.package)
    if outdated.has_hold or outdated.state.pinned or not is_same_scope:
        return f"{outdated.id} is pinned, holds a step, or has another scope"
    if kept.origin.source is Source.TEAM and outdated.origin.source is not Source.TEAM:
        return "the team's memo never replaces one of your own"
    if kept.metadata.get("derived") and not outdated.metadata.get("derived"):
        return "what a model wrote never replaces what was said"
    return ""
