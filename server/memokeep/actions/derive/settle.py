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


class Ruling(NamedTuple):
    pair: tuple[Memo, Memo]
    outdated: Memo | None = None
    both_hold: bool = False
    why_not: str = ""  # Why it is left to the person.


def rulings(caller: Caller, llm: Llm) -> list[Ruling]:
    held_back = sensitive.find(caller.store)
    return [_ruling(llm, pair, held_back) for pair in review.conflicts(caller)]


def apply(caller: Caller, llm: Llm, ruling: Ruling) -> Ruling:
    """The timeline names the model, and a revert undoes a replacement."""
    caller = caller._replace(origin=Origin(Source.AGENT, caller.origin.door, llm.name))
    one, other = ruling.pair
    with caller.store.writing():
        if caller.store.memos.get([one.id, other.id]) != {one.id: one, other.id: other}:
            return Ruling(ruling.pair, why_not="one of them has changed meanwhile")
        if ruling.both_hold:
            caller.store.conflicts.settle_pair(one.id, other.id)
            caller.audit("keep both", one.id, other.id)
        if old := ruling.outdated:
            review.prefer(caller, (other if old == one else one).id, old.id)
    return ruling


def _ruling(llm: Llm, pair: tuple[Memo, Memo], held_back: Sensitive) -> Ruling:
    if any(held_back.covers(memo) for memo in pair):
        return Ruling(pair, why_not="it is sensitive")
    numbered = {"1": pair[0], "2": pair[1]}
    data = [
        {"number": int(number), "said": clock.minute(memo.said_at), "text": memo.content}
        for number, memo in numbered.items()
    ]
    choice = str(llm.ask(instructions.SETTLE, json.dumps(data, ensure_ascii=False)).get("outdated"))
    if choice == "0":
        return Ruling(pair, both_hold=True)
    if not (old := numbered.pop(choice, None)):
        return Ruling(pair, why_not="the model could not tell")
    (kept,) = numbered.values()
    if old.has_hold or old.state.pinned or kept.state.project != old.state.project:
        return Ruling(pair, why_not=f"{old.id} is pinned, holds a step, or has another scope")
    if kept.origin.source is Source.TEAM and old.origin.source is not Source.TEAM:
        return Ruling(pair, why_not="the team's memo never replaces one of your own")
    if kept.metadata.get("derived") and not old.metadata.get("derived"):
        return Ruling(pair, why_not="what a model wrote never replaces what was said")
    return Ruling(pair, old)
