"""Building what a model is sent: some prompts, the end of the reply before each, and memos."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import CORRECTABLE, KEPT, READER, Memo
from memokeep.rules import lasting, quotes, turns
from memokeep.search.query import Query
from memokeep.store import sensitive
from memokeep.text import display

BATCH_PROMPTS = 50
MEMO_CHARS = 300
_BATCH_CHARS = 30_000
_PROMPT_CHARS = 3000  # Of what is left once pasted code and output are taken out.
_REPLY_CHARS = 200
_EXTRA_MEMOS = 10  # A request has up to one memo for each prompt, and this many more.
_MEMOS_PER_QUERY = 3
_REJECTED_MEMOS = 10
_QUERY_CHARS = 600
# For estimates. A call also costs the instructions, the client's own preamble, and the answer.
_CALL_TOKENS = 2200
_CHARS_AROUND_A_PROMPT = 330


class Exchange(NamedTuple):
    """A prompt and the reply before it, each with the text of it that the model sees."""

    prompt: Memo
    prompt_text: str
    reply: Memo | None
    reply_text: str


class Request(NamedTuple):
    """One batch for the model to read."""

    exchanges: dict[int, Exchange]  # By the number that the model knows each by.
    memos: dict[str, Memo]  # By the name that the model knows each by.
    covered: list[str]  # The ids of all prompts that count as read after it, even if not sent.

    @property
    def data(self) -> str:
        """Return the JSON text that is sent, with one memo or prompt to a line."""
        memos = [_memo_fields(name, memo) for name, memo in self.memos.items()]
        prompts = [_prompt_fields(number, each) for number, each in self.exchanges.items()]
        return f'{{"memos": {_json_list(memos)},\n"prompts": {_json_list(prompts)}}}'

    @property
    def tokens(self) -> int:
        """Estimate what sending this costs."""
        return display.tokens(self.data) + _CALL_TOKENS


def estimate(lengths: Sequence[int]) -> int:
    """Estimate the tokens that reading prompts of these lengths takes."""
    calls = math.ceil(len(lengths) / BATCH_PROMPTS)
    chars = sum(min(length, _PROMPT_CHARS) + _CHARS_AROUND_A_PROMPT for length in lengths)
    return calls * _CALL_TOKENS + int(chars / display.ASCII_CHARS_PER_TOKEN)


def build(caller: Caller, prompt_ids: Sequence[str]) -> Request:
    """Make one request from as many of these prompts, all of one project, as fit in a batch."""
    # Since the run began, the person may have erased one, forgotten it or withheld it.
    unread = {
        turn.id: turn
        for turn in caller.store.memos.get(prompt_ids).values()
        if turn.state.status in KEPT and not caller.store.readings.is_read(turn.id)
    }
    gone_ids = [prompt_id for prompt_id in prompt_ids if prompt_id not in unread]
    prompts = [unread[prompt_id] for prompt_id in prompt_ids if prompt_id in unread]
    exchanges, handled_ids = _fill_batch(caller, prompts)
    memos = _related_memos(caller, exchanges) if exchanges else []
    return Request(
        exchanges=dict(enumerate(exchanges, 1)),
        memos={f"m{number}": memo for number, memo in enumerate(memos, 1)},
        covered=gone_ids + handled_ids,
    )


def _fill_batch(caller: Caller, prompts: Sequence[Memo]) -> tuple[list[Exchange], list[str]]:
    """Return the exchanges that fill a batch, and the ids of the prompts that it got through.

    Sensitive prompts are skipped, and one that the person sent twice goes once.
    """
    turns_before = {prompt.id: _turns_before(caller, prompt) for prompt in prompts}
    all_turns = [*prompts, *(turn for before in turns_before.values() for turn in before)]
    sendable_ids = {turn.id for turn in sensitive.find(caller.store).leave_out(all_turns)}

    exchanges: dict[tuple[str, str, str], Exchange] = {}
    handled_ids = []
    chars = 0
    for prompt in prompts:
        if chars >= _BATCH_CHARS:
            break
        handled_ids.append(prompt.id)
        if prompt.id not in sendable_ids:
            continue
        before = turns_before[prompt.id]
        if not all(turn.id in sendable_ids for turn in before):
            before = []  # A reply may retell the sensitive prompt before it in other words.
        exchange = _exchange(prompt, before)
        exchanges.setdefault((prompt.conversation, prompt.content, exchange.reply_text), exchange)
        chars += len(exchange.prompt_text) + len(exchange.reply_text)
    return list(exchanges.values()), handled_ids


def _turns_before(caller: Caller, prompt: Memo) -> list[Memo]:
    """Return the two turns before a prompt, or none if the reply is withheld from the reader."""
    filters = caller.here._replace(archived=True)
    around = caller.store.turns.around(prompt, filters, clock.now(), 2, 2)
    before = around[: around.index(prompt)]
    # Only a wish for privacy marks a reply as read.
    is_withheld = before and caller.store.readings.is_read(before[-1].id)
    return [] if is_withheld else before


def _exchange(prompt: Memo, before: Sequence[Memo]) -> Exchange:
    """Shorten a prompt to its two ends, and the agent's reply before it to its last words."""
    prompt_text = quotes.without_pastes(prompt.content)
    if len(prompt_text) > _PROMPT_CHARS:
        start, end = prompt_text[: _PROMPT_CHARS * 2 // 3], prompt_text[-_PROMPT_CHARS // 3 :]
        prompt_text = f"{start} […] {end}"
    reply = before[-1] if before else None
    if not reply or reply.metadata.get("speaker") != turns.AGENT or reply.origin.is_tool_call:
        return Exchange(prompt, prompt_text, None, "")
    # An agent's code blocks are where it repeats the output of its tools.
    reply_text = " ".join(quotes.without_pastes(reply.content, longer_than=0).split())
    if len(reply_text) > _REPLY_CHARS:
        reply_text = "…" + reply_text[-_REPLY_CHARS:].split(" ", 1)[-1]
    return Exchange(prompt, prompt_text, reply, reply_text)


def _related_memos(caller: Caller, exchanges: Sequence[Exchange]) -> list[Memo]:
    """Choose the memos that these prompts may repeat or contradict, the oldest first."""
    store, now = caller.store, clock.now()
    filters = caller.here._replace(types=CORRECTABLE)
    limit = len(exchanges) + _EXTRA_MEMOS
    memos = store.memos.newest(filters, now, limit + 1)
    if len(memos) > limit:  # There are too many to send them all.
        memos = _search_memos(caller, exchanges, limit)
    # The model has seen these before, and can tell when a rejected one is said in other words.
    forgotten = store.memos.forgotten(filters, now, limit)
    rejected = [memo for memo in forgotten if memo.origin.door == READER]
    memos += rejected[:_REJECTED_MEMOS]

    projects = (None, exchanges[0].prompt.state.project)
    in_scope = [memo for memo in memos if memo.state.project in projects and not memo.is_withheld]
    sendable = sensitive.find(store).leave_out(in_scope)
    return sorted(sendable, key=lambda memo: (memo.said_at, memo.content))


def _search_memos(caller: Caller, exchanges: Sequence[Exchange], limit: int) -> list[Memo]:
    """Find the memos nearest to the sentences that look most lasting."""
    filters = caller.here._replace(types=CORRECTABLE)
    sentences = [each for exchange in exchanges for each in lasting.sentences(exchange.prompt_text)]
    sentences.sort(key=lambda sentence: -sentence.score)
    ids: list[str] = []
    for sentence in sentences[:limit]:
        if len(ids) >= limit:
            break
        query = Query(sentence.text[:_QUERY_CHARS], filters, _MEMOS_PER_QUERY)
        for match in caller.find(caller.store, query).matches:
            if match.span.memo not in ids:
                ids.append(match.span.memo)
    ids = ids[:limit]
    memos = caller.store.memos.get(ids)
    return [memos[memo_id] for memo_id in ids if memo_id in memos]


def _memo_fields(name: str, memo: Memo) -> dict[str, str]:
    fields = {"id": name, "text": display.one_line(memo.content, MEMO_CHARS)}
    if memo.origin.door == READER and (subject := memo.metadata.get("subject")):
        fields["subject"] = str(subject)
    return fields


def _prompt_fields(number: int, exchange: Exchange) -> dict[str, object]:
    fields: dict[str, object] = {"prompt": number}
    if exchange.reply_text:
        fields["agent"] = exchange.reply_text
    fields["user"] = exchange.prompt_text
    return fields


def _json_list(items: Iterable[object]) -> str:
    return "[\n" + ",\n".join(json.dumps(item, ensure_ascii=False) for item in items) + "]"
