"""What a model is sent: a batch of prompts, the end of each reply before, and the nearest memos."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import CORRECTABLE, READER, Memo, Status
from memokeep.rules import lasting, quotes, turns
from memokeep.search.query import Query
from memokeep.store import sensitive
from memokeep.text import display

BATCH_PROMPTS = 50
MEMO_CHARS = 300
IN_JOURNAL = (Status.CURRENT, Status.ARCHIVED)
_BATCH_CHARS = 30_000
_PROMPT_CHARS = 3000  # Of what is left once pasted code and output are taken out.
_REPLY_CHARS = 200
_MEMOS_BESIDES_ONE_A_PROMPT = 10
_MEMOS_PER_PROMPT = 3
_REJECTED_MEMOS = 10
_QUERY_CHARS = 600
# For estimates. A call also costs the instructions, the client's own preamble, and the answer.
_CALL_TOKENS = 2200
_CHARS_AROUND_A_PROMPT = 330


class Exchange(NamedTuple):
    prompt: Memo
    prompt_text: str  # As the model sees it.
    reply: Memo | None  # The reply before the prompt.
    reply_text: str


class Request(NamedTuple):
    exchanges: dict[int, Exchange]  # By the number that the model knows each by.
    memos: dict[str, Memo]  # Likewise.
    covered: list[str]  # The ids of all prompts that it settles, including those held back.

    @property
    def data(self) -> str:
        memos = [{"id": name, **_described(memo)} for name, memo in self.memos.items()]
        prompts = [
            {"prompt": number}
            | ({"agent": each.reply_text} if each.reply_text else {})
            | {"user": each.prompt_text}
            for number, each in self.exchanges.items()
        ]
        return f'{{"memos": {_listed(memos)},\n"prompts": {_listed(prompts)}}}'

    @property
    def tokens(self) -> int:
        """An estimate of what asking costs."""
        return display.tokens(self.data) + _CALL_TOKENS


def estimate(lengths: Sequence[int]) -> int:
    """Estimate the tokens that reading prompts of these lengths takes."""
    calls = -(-len(lengths) // BATCH_PROMPTS)
    chars = sum(min(length, _PROMPT_CHARS) + _CHARS_AROUND_A_PROMPT for length in lengths)
    return calls * _CALL_TOKENS + int(chars / display.ASCII_CHARS_PER_TOKEN)


def build(caller: Caller, prompt_ids: Sequence[str]) -> Request:
    """Make one request from as many of these prompts, all of one project, as fit in a batch."""
    # Since the run began, the person may have erased one, forgotten it or withheld it.
    found = {
        key: turn
        for key, turn in caller.store.memos.get(prompt_ids).items()
        if turn.state.status in IN_JOURNAL and not caller.store.readings.is_read(key)
    }
    prompts = [found[key] for key in prompt_ids if key in found]
    earlier = {prompt.id: _turns_before(caller, prompt) for prompt in prompts}
    everything = [*prompts, *(turn for some in earlier.values() for turn in some)]
    cleared = {turn.id for turn in sensitive.find(caller.store).leave_out(everything)}
    exchanges: dict[tuple[str, str, str], Exchange] = {}  # A prompt that was resent goes once.
    covered, size = [key for key in prompt_ids if key not in found], 0
    for prompt in prompts:
        if size >= _BATCH_CHARS:
            break
        covered.append(prompt.id)
        if prompt.id in cleared:
            # A reply may retell the sensitive prompt before it in other words.
            is_clear = all(turn.id in cleared for turn in earlier[prompt.id])
            exchange = _exchange(prompt, earlier[prompt.id] if is_clear else [])
            exchanges.setdefault(
                (prompt.conversation, prompt.content, exchange.reply_text), exchange
            )
            size += len(exchange.prompt_text) + len(exchange.reply_text)
    memos = _nearest(caller, list(exchanges.values())) if exchanges else []
    numbered = {f"m{number}": memo for number, memo in enumerate(memos, 1)}
    return Request(dict(enumerate(exchanges.values(), 1)), numbered, covered)


def _turns_before(caller: Caller, prompt: Memo) -> list[Memo]:
    filters = caller.here._replace(archived=True)
    around = caller.store.turns.around(prompt, filters, clock.now(), 2)
    before = around[: around.index(prompt)]
    # Only a wish for privacy marks a reply as read.
    is_withheld = before and caller.store.readings.is_read(before[-1].id)
    return [] if is_withheld else before


def _exchange(prompt: Memo, before: Sequence[Memo]) -> Exchange:
    text = quotes.without_pastes(prompt.content)
    if len(text) > _PROMPT_CHARS:
        text = f"{text[: _PROMPT_CHARS * 2 // 3]} […] {text[-_PROMPT_CHARS // 3 :]}"
    reply = before[-1] if before else None
    if not reply or reply.metadata.get("speaker") != turns.AGENT or reply.origin.is_tool_call:
        return Exchange(prompt, text, None, "")
    # An agent's code blocks are where it repeats the output of its tools.
    end = " ".join(quotes.without_pastes(reply.content, longer_than=0).split())
    if len(end) > _REPLY_CHARS:
        end = "…" + end[-_REPLY_CHARS:].split(" ", 1)[-1]
    return Exchange(prompt, text, reply, end)


def _nearest(caller: Caller, exchanges: Sequence[Exchange]) -> list[Memo]:
    """Choose the memos that these prompts may repeat or contradict, the oldest first."""
    store, now = caller.store, clock.now()
    filters = caller.here._replace(types=CORRECTABLE)
    most = len(exchanges) + _MEMOS_BESIDES_ONE_A_PROMPT
    chosen = {memo.id: memo for memo in store.memos.newest(filters, now, most + 1)}
    if len(chosen) > most:
        ids = _search(caller, exchanges, most)
        found = store.memos.get(ids)
        chosen = {key: found[key] for key in ids if key in found}
    # It has seen these before, and can now tell when a rejected one is said in other words.
    rejected = (m for m in store.memos.forgotten(filters, now, most) if m.origin.door == READER)
    memos = [*chosen.values(), *list(rejected)[:_REJECTED_MEMOS]]
    scope = (None, exchanges[0].prompt.state.project)
    in_scope = [memo for memo in memos if memo.state.project in scope and not memo.is_withheld]
    return sorted(sensitive.find(store).leave_out(in_scope), key=lambda m: (m.said_at, m.content))


def _search(caller: Caller, exchanges: Sequence[Exchange], most: int) -> list[str]:
    """Find the ids of the memos nearest to the sentences that look most lasting."""
    filters = caller.here._replace(types=CORRECTABLE)
    scored = (each for exchange in exchanges for each in lasting.sentences(exchange.prompt_text))
    ids: dict[str, None] = {}
    for sentence in sorted(scored, key=lambda each: -each.score)[:most]:
        if len(ids) < most:
            query = Query(sentence.text[:_QUERY_CHARS], filters, _MEMOS_PER_PROMPT)
            matches = caller.find(caller.store, query).matches
            ids |= dict.fromkeys(match.span.memo for match in matches)
    return list(ids)[:most]


def _described(memo: Memo) -> dict[str, str]:
    subject = memo.metadata.get("subject") if memo.origin.door == READER else None
    text = {"text": display.one_line(memo.content, MEMO_CHARS)}
    return text | ({"subject": str(subject)} if subject else {})


def _listed(items: Iterable[object]) -> str:
    return "[\n" + ",\n".join(json.dumps(each, ensure_ascii=False) for each in items) + "]"
