"""Proposing memos from turns: sentences that the rules pick, or statements that a model writes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.journal import conversations, record
from memokeep.actions.write import policies
from memokeep.actions.write.append import append
from memokeep.actions.write.build import build_memo, fingerprint
from memokeep.actions.write.insert import AlreadyKnown, check_policy
from memokeep.actions.write.remember import Receipt, remember
from memokeep.actions.write.validation import validate
from memokeep.errors import ModelUnavailable, Refused
from memokeep.llm import Llm
from memokeep.memo import SENSITIVE, Draft, Filter, Memo, MemoType, Source, Status, id_for, new_id
from memokeep.rules import proposals, turns
from memokeep.rules.credentials.values import MASK
from memokeep.rules.turns import PrivacyState
from memokeep.settings import Choices
from memokeep.store import sensitive
from memokeep.templates import instructions
from memokeep.text import overlap

_CHARS_PER_REQUEST = 24_000
_MAX_STATEMENT_CHARS = 500
_TYPES = {name: MemoType(name) for name in instructions.TYPES}


class Proposal(NamedTuple):
    """A memo that could be stored, and the turn that it comes from."""

    draft: Draft
    turn: Memo


class Distilled(NamedTuple):
    """The proposals that some turns gave, oldest first."""

    proposals: list[Proposal]
    turns: int  # How many were read.
    notice: str = ""


def from_journal(caller: Caller, filters: Filter, conversation_id: str, limit: int) -> list[Memo]:
    """Return the latest turns, oldest first: of one conversation, or of any if the id is empty."""
    if not 1 <= limit <= limits.DISTILLED_TURNS:
        raise Refused(f"A limit of {limit} is out of range: 1 to {limits.DISTILLED_TURNS:,}.")
    if not conversation_id:
        filters = filters._replace(types=(MemoType.TURN,))
        return caller.store.memos.newest(filters, clock.now(), limit)[::-1]
    conversation = conversations.turns_of(caller, conversation_id)
    if any(turn.state.project not in (None, caller.project.id) for turn in conversation):
        raise Refused("That conversation is of another project. Distill it from there.")
    return [turn for turn in conversation if turn.said_at >= (filters.since or 0)][-limit:]


def from_messages(caller: Caller, messages: Sequence[tuple[str, str]]) -> list[Memo]:
    """Convert pairs of role and text to turns as the journal would keep them. None is stored."""
    if len(messages) > limits.DISTILLED_TURNS:
        raise Refused(f"Give at most {limits.DISTILLED_TURNS:,} messages at a time.")
    conversation_id = f"messages-{new_id()}"
    now = clock.now()
    privacy = PrivacyState.NONE
    conversation = []
    for number, (role, message) in enumerate(messages, 1):
        text = ""
        if role == turns.PERSON:
            text, privacy, _ = turns.filter_prompt(message, privacy)
        elif role == turns.AGENT:
            text = "" if privacy else turns.reply_text(message)
            privacy = privacy.after_reply()
        if text:
            said_at = now - len(messages) + number  # This keeps them in order.
            draft = turns.turn(text, role, conversation_id, said_at, {"message": number})
            conversation.append(build_memo(caller, draft, now))
    return [turn for turn in conversation if not turn.is_withheld]


def distill(caller: Caller, source_turns: Sequence[Memo], llm: Llm | None) -> Distilled:
    """Propose memos from turns, by the rules and also by a model if one is given.

    Nothing is proposed that is stored already, or was forgotten, erased or dismissed.
    """
    caller.require_enabled()
    candidates = [
        _proposal(statement.text, statement.type, turn)
        for turn in source_turns
        if turn.metadata.get("speaker") != turns.AGENT
        for statement in proposals.statements(turn.content)
    ]
    notice = ""
    if llm:
        try:
            for batch in _batches(sensitive.find(caller.store).leave_out(source_turns)):
                candidates += _ask_model(llm, batch, candidates)
        except ModelUnavailable as error:
            notice = f"The model's statements are missing: {error}"
    distinct = {fingerprint(each.draft): each for each in candidates if _is_new(caller, each)}
    in_order = sorted(distinct.values(), key=lambda each: each.turn.said_at)
    return Distilled(in_order, len(source_turns), notice)


def proposed_from(caller: Caller, turn: Memo, draft_fingerprint: str) -> Proposal:
    """Find one of a turn's proposals again. Raises Refused if it was stored or dismissed since."""
    for proposal in distill(caller, [turn], None).proposals:
        if fingerprint(proposal.draft) == draft_fingerprint:
            return proposal
    raise Refused("That has been settled already. Review again.")


def store_proposal(
    caller: Caller, choices: Choices, proposal: Proposal, *, reviewed: bool
) -> Receipt:
    """Store a proposal as a memo.

    A prompt may quote anyone, so only what the person has reviewed counts as their word. A message
    that is not in the journal is put there, if the journal is on, so that the memo can point to it.
    """
    draft, turn = proposal
    if draft.metadata.get("derived") or not reviewed:
        caller, draft = caller.as_source(Source.AGENT), draft._replace(may_replace=False)
    if not caller.store.memos.get([turn.id]):
        if turn.metadata.get("speaker") in record.journaled_speakers(choices, caller.project):
            with caller.store.writing():
                append(caller, Draft(turn.content, turn.type, metadata=turn.metadata, id=turn.id))
        else:
            draft = draft._replace(metadata={**draft.metadata, "turn": None})
    return remember(caller._replace(package=turn.package), draft)


def dismiss(caller: Caller, proposal: Proposal) -> str:
    """Keep a proposal from being made again in this project, and return the key that says so.

    The key is a hash, and nothing else of the proposal is stored.
    """
    with caller.store.writing():
        caller.store.key_values.put(key := _dismissal_key(proposal), clock.now())
        caller.audit("dismiss", proposal.turn.id)
    return key


def undo_dismissal(caller: Caller, key: str) -> None:
    """Let a dismissed proposal be made again."""
    with caller.store.writing():
        caller.store.key_values.delete(key)


def _dismissal_key(proposal: Proposal) -> str:
    draft, turn = proposal
    return f"dismiss {id_for(turn.namespace, turn.state.project or '', fingerprint(draft))}"


def _proposal(text: str, memo_type: MemoType, turn: Memo, model: str = "") -> Proposal:
    """Make a proposal that keeps its turn's date, its sensitivity and any named speaker."""
    metadata = {"turn": turn.id}
    if model:
        metadata["derived"] = model
    if (speaker := turn.metadata.get("speaker")) not in (None, turns.PERSON, turns.AGENT):
        metadata["speaker"] = speaker
    tags = (SENSITIVE,) if turn.is_sensitive else ()
    draft = Draft(text, memo_type, tags=tags, metadata=metadata, said_at=turn.said_at)
    return Proposal(draft, turn)


def _is_new(caller: Caller, proposal: Proposal) -> bool:
    """Tell whether a proposal could be stored, and is not a duplicate, erased or dismissed."""
    try:
        check_policy(caller, validate(proposal.draft), policies.PROPOSAL)
    except Refused as error:
        if not (isinstance(error, AlreadyKnown) and _was_accepted_and_undone(caller, proposal)):
            return False
    was_dismissed = caller.store.key_values.get(_dismissal_key(proposal)) is not None
    return not was_dismissed and MASK not in proposal.draft.content


def _was_accepted_and_undone(caller: Caller, proposal: Proposal) -> bool:
    """Tell whether a proposal is stored only where the person took back their own click."""
    filters = caller.here._replace(retired=True)
    stored = caller.store.memos.duplicates(fingerprint(proposal.draft), filters, clock.now())
    return all(each.state.status is Status.REVERTED and each.origin.door == "ui" for each in stored)


def _batches(source_turns: Sequence[Memo]) -> Iterator[list[Memo]]:
    """Split turns into groups that each fit one request. A very long turn goes alone."""
    batch: list[Memo] = []
    chars = 0
    for turn in source_turns:
        if batch and chars + len(turn.content) > _CHARS_PER_REQUEST:
            yield batch
            batch, chars = [], 0
        batch.append(turn)
        chars += len(turn.content)
    if batch:
        yield batch


def _ask_model(llm: Llm, batch: list[Memo], earlier: Sequence[Proposal]) -> list[Proposal]:
    """Return a model's statements from these turns, less those that repeat an earlier proposal."""
    numbered = dict(enumerate(batch, 1))
    messages = [
        {
            "message": number,
            "from": str(turn.metadata.get("speaker", turns.PERSON)),
            "text": turn.content[: limits.TURN_CHARS],
        }
        for number, turn in numbered.items()
    ]
    answer = llm.ask(instructions.EXTRACT, json.dumps(messages, ensure_ascii=False))
    items = answer.get("statements")
    if not isinstance(items, list):
        return []
    parsed = [_parse_item(item, numbered, earlier, llm.name) for item in items]
    return [proposal for proposal in parsed if proposal]


def _parse_item(
    item: Any, numbered: Mapping[int, Memo], earlier: Sequence[Proposal], model: str
) -> Proposal | None:
    """Read one statement of a model's answer. Return None if it is malformed or a repeat."""
    if not isinstance(item, dict):
        return None
    text, number = item.get("text"), str(item.get("message"))
    turn = numbered.get(int(number)) if number.isdecimal() else None
    if not (turn and isinstance(text, str) and len(text) <= _MAX_STATEMENT_CHARS):
        return None
    if any(overlap.repeats(text, each.draft.content) for each in earlier if each.turn is turn):
        return None
    memo_type = _TYPES.get(str(item.get("type")), MemoType.FACT)
    return _proposal(text.strip(), memo_type, turn, model)
