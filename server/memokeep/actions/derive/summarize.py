"""Having a model write a profile and topic summaries. Each is a note that cites its memos."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import summaries
from memokeep.actions.read.summaries import PROFILE
from memokeep.actions.write.append import append
from memokeep.errors import ModelUnavailable
from memokeep.llm import Llm
from memokeep.memo import STANDING, Draft, Memo, MemoType, Origin, Source
from memokeep.rules import entities
from memokeep.rules.credentials import mask_credentials
from memokeep.store import sensitive
from memokeep.templates import instructions

_MEMOS_READ = 2000
_MAX_TOPICS = 10
_MIN_MEMOS, _MAX_MEMOS = 3, 40  # For one summary.
_MEMO_CHARS, _SUMMARY_CHARS = 600, 2000


def summarize(caller: Caller, llm: Llm) -> Iterator[Memo]:
    """Write a summary of each main topic and a profile, and yield each as it is stored.

    One whose memos are unchanged is not written again.
    """
    caller.require_enabled()
    caller = caller._replace(origin=Origin(Source.AGENT, caller.origin.door, llm.name))
    for topic, memos in _memos_by_topic(caller).items():
        source_ids = sorted(memo.id for memo in memos)
        previous = summaries.current(caller, topic)
        if previous and previous.metadata.get("sources") == source_ids:
            continue
        draft = Draft(
            _ask_for_summary(llm, topic, memos),
            MemoType.NOTE,
            context=f"summary: {topic}",
            tags=("summary",),
            metadata={"derived": llm.name, "sources": source_ids},
            key=summaries.key_of(topic),
        )
        with caller.store.writing():
            if len(caller.store.memos.get(source_ids)) != len(source_ids):
                continue  # One was erased while the model was writing.
            stored = append(caller, draft, summaries.current(caller, topic))
        if stored:
            yield stored


def _ask_for_summary(llm: Llm, topic: str, memos: Sequence[Memo]) -> str:
    data = {"topic": topic, "memos": [memo.content[:_MEMO_CHARS] for memo in memos]}
    instruction = instructions.PROFILE if topic == PROFILE else instructions.SUMMARIZE
    text = llm.ask(instruction, json.dumps(data, ensure_ascii=False)).get("summary")
    if not (isinstance(text, str) and text.strip()):
        raise ModelUnavailable(f"{llm.name} gave no summary. Try again, or another model.")
    return mask_credentials(text.strip()[:_SUMMARY_CHARS])


def _memos_by_topic(caller: Caller) -> dict[str, list[Memo]]:
    """Choose the memos for each of the entities that are mentioned most, and for the profile."""
    filters = caller.here._replace(types=STANDING, injectable=True)
    newest = caller.store.memos.newest(filters, clock.now(), _MEMOS_READ)
    memos = sensitive.find(caller.store).leave_out(newest)

    names: dict[str, str] = {}  # Each entity goes by the first spelling that is met.
    by_entity: dict[str, list[Memo]] = defaultdict(list)
    for memo in memos:
        for entity in entities.entities(memo.content):
            name = names.setdefault(entity.key, entity.name)
            by_entity[name].append(memo)
    largest = sorted(by_entity.items(), key=lambda item: -len(item[1]))[:_MAX_TOPICS]
    topics = {name: group[:_MAX_MEMOS] for name, group in largest if len(group) >= _MIN_MEMOS}
    if memos:
        topics[PROFILE] = sorted(memos, key=_profile_order)[:_MAX_MEMOS]
    return topics


def _profile_order(memo: Memo) -> tuple[bool, bool]:
    """Sort preferences first, and global memos before those of a project."""
    return memo.type is not MemoType.PREFERENCE, bool(memo.state.project)
