"""Having a model write a profile and topic summaries. Each is a note that cites its memos."""

import json
from collections import defaultdict
from collections.abc import Iterator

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
_TOPICS = 10
_FEWEST, _MOST = 3, 40  # Memos to a summary.
_MEMO_CHARS, _SUMMARY_CHARS = 600, 2000


def summarize(caller: Caller, llm: Llm) -> Iterator[Memo]:
    """Each summary as it is stored. One whose memos are unchanged is not written again."""
    caller.require_enabled()
    caller = caller._replace(origin=Origin(Source.AGENT, caller.origin.door, llm.name))
    for topic, memos in _topics(caller).items():
        cited, old = sorted(memo.id for memo in memos), summaries.current(caller, topic)
        if old and old.metadata.get("sources") == cited:
            continue
        data = {"topic": topic, "memos": [memo.content[:_MEMO_CHARS] for memo in memos]}
        asked = instructions.PROFILE if topic == PROFILE else instructions.SUMMARIZE
        text = llm.ask(asked, json.dumps(data, ensure_ascii=False)).get("summary")
        if not (isinstance(text, str) and text.strip()):
            raise ModelUnavailable(f"{llm.name} gave no summary. Try again, or another model.")
        draft = Draft(
            mask_credentials(text.strip()[:_SUMMARY_CHARS]),
            MemoType.NOTE,
            context=f"summary: {topic}",
            tags=("summary",),
            metadata={"derived": llm.name, "sources": cited},
            key=summaries.key_of(topic),
        )
        with caller.store.writing():
            is_whole = len(caller.store.memos.get(cited)) == len(cited)  # None was erased since.
            written = append(caller, draft, summaries.current(caller, topic)) if is_whole else None
        if written:
            yield written


def _topics(caller: Caller) -> dict[str, list[Memo]]:
    filters = caller.here._replace(types=STANDING, injectable=True)
    newest = caller.store.memos.newest(filters, clock.now(), _MEMOS_READ)
    memos = sensitive.find(caller.store).leave_out(newest)
    names: dict[str, str] = {}
    about: dict[str, list[Memo]] = defaultdict(list)
    for memo in memos:
        for entity in entities.entities(memo.content):
            about[names.setdefault(entity.key, entity.name)].append(memo)
    largest = sorted(about, key=lambda name: -len(about[name]))[:_TOPICS]
    topics = {name: about[name][:_MOST] for name in largest if len(about[name]) >= _FEWEST}
    personal = sorted(
        memos, key=lambda m: (m.type is not MemoType.PREFERENCE, bool(m.state.project))
    )
    return topics | ({PROFILE: personal[:_MOST]} if personal else {})
