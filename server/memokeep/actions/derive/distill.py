"""Proposing memos from talk: sentences that the detector picks, or that a model writes."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.journal import conversations, record
from memokeep.actions.write import policies
from memokeep.actions.write.append import append
from memokeep.actions.write.build import build_memo, fingerprint
from memokeep.actions.write.insert import check_policy
from memokeep.actions.write.remember import Receipt, remember
from memokeep.actions.write.validation import validate
from memokeep.errors import ModelUnavailable, Refused
from memokeep.llm import Llm
from memokeep.memo import SENSITIVE, Draft, Filter, Memo, MemoType, Source, id_for, new_id
from memokeep.rules import proposals, turns
from memokeep.rules.credentials.values import MASK
from memokeep.rules.turns import PrivacyState
from memokeep.settings import Choices
from memokeep.store import sensitive
from memokeep.templates import instructions
from memokeep.text import overlap

_CHARS_PER_REQUEST = 24_000
_LONGEST_STATEMENT = 500
_TYPES = {name: MemoType(name) for name in instructions.TYPES}


class Proposal(NamedTuple):
    draft: Draft
    turn: Memo


class Distilled(NamedTuple):
    proposals: list[Proposal]
    turns: int
    notice: str = ""


def from_journal(caller: Caller, filters: Filter, conversation: str, limit: int) -> list[Memo]:
    """The latest turns, oldest first."""
    if not 1 <= limit <= limits.DISTILLED_TURNS:
        raise Refused(f"A limit of {limit} is out of range: 1 to {limits.DISTILLED_TURNS:,}.")
    if not conversation:
        filters = filters._replace(types=(MemoType.TURN,))
        return caller.store.memos.newest(filters, clock.now(), limit)[::-1]
    found = conversations.turns_of(caller, conversation)
    if any(turn.state.project not in (None, caller.project.id) for turn in found):
        raise Refused("That conversation is of another project. Distill it from there.")
    return [turn for turn in found if turn.said_at >= (filters.since or 0)][-limit:]


def from_messages(caller: Caller, messages: Sequence[tuple[str, str]]) -> list[Memo]:
    """Roles and texts as the journal would keep them. They are not stored yet."""
    if len(messages) > limits.DISTILLED_TURNS:
        raise Refused(f"Give at most {limits.DISTILLED_TURNS:,} messages at a time.")
    found, privacy, conversation_id, now = (
        [],
        PrivacyState.NONE,
        f"messages-{new_id()}",
        clock.now(),
    )
    for number, (role, said) in enumerate(messages, 1):
        text = ""
        if role == turns.PERSON:
            text, privacy, _ = turns.filter_prompt(said, privacy)
        elif role == turns.AGENT:
            text, privacy = "" if privacy else turns.reply_text(said), privacy.after_reply()
        if text:
            at = now - len(messages) + number
            found.append(
                build_memo(
                    caller, turns.turn(text, role, conversation_id, at, {"message": number}), now
                )
            )
    return [turn for turn in found if not turn.is_withheld]


def distill(caller: Caller, said: Sequence[Memo], llm: Llm | None) -> Distilled:
    """Nothing is proposed that is known already, or was forgotten, erased or dismissed."""
    caller.require_enabled()
    found = [
        _proposal(statement.text, statement.type, turn)
        for turn in said
        if not _is_the_agents(turn)
        for statement in proposals.statements(turn.content)
    ]
    notice = ""
    if llm:
        try:
            for batch in _batches(sensitive.find(caller.store).leave_out(said)):
                found += _written(llm, batch, found)
        except ModelUnavailable as error:
            notice = f"The model's statements are missing: {error}"
    fresh = {fingerprint(each.draft): each for each in found if _is_new(caller, each)}
    return Distilled(sorted(fresh.values(), key=lambda each: each.turn.said_at), len(said), notice)


def proposed_from(caller: Caller, turn: Memo, its_fingerprint: str) -> Proposal:
    for proposal in distill(caller, [turn], None).proposals:
        if fingerprint(proposal.draft) == its_fingerprint:
            return proposal
    raise Refused("That has been settled already. Review again.")


def store_proposal(
    caller: Caller, choices: Choices, proposal: Proposal, *, reviewed: bool
) -> Receipt:
    """A prompt may quote anyone, so only what the person has reviewed counts as their word.

    A message that is not in the journal is put there, so that the memo can point to it.
    """
    draft, turn = proposal
    if draft.metadata.get("derived") or not reviewed:
        caller = caller._replace(origin=caller.origin._replace(source=Source.AGENT))
    is_kept = bool(caller.store.memos.get([turn.id]))
    if not is_kept and turn.metadata.get("speaker") in record.journaled_speakers(
        choices, caller.project
    ):
        with caller.store.writing():
            append(caller, Draft(turn.content, turn.type, metadata=turn.metadata, id=turn.id))
    elif not is_kept:
        draft = draft._replace(metadata={**draft.metadata, "turn": None})
    return remember(caller, draft)


def dismiss(caller: Caller, proposal: Proposal) -> None:
    """It is not proposed again in this project. Only a hash of it is kept."""
    with caller.store.writing():
        caller.store.key_values.put(_dismissal(proposal), clock.now())
        caller.audit("dismiss", proposal.turn.id)


def _dismissal(proposal: Proposal) -> str:
    draft, turn = proposal
    return f"dismiss {id_for(turn.namespace, turn.state.project or '', fingerprint(draft))}"


def _proposal(text: str, kind: MemoType, turn: Memo, model: str = "") -> Proposal:
    metadata = {"turn": turn.id} | ({"derived": model} if model else {})
    if (speaker := turn.metadata.get("speaker")) not in (None, turns.PERSON, turns.AGENT):
        metadata["speaker"] = speaker
    tags = (SENSITIVE,) * turn.is_sensitive
    return Proposal(Draft(text, kind, tags=tags, metadata=metadata, said_at=turn.said_at), turn)


def _is_the_agents(turn: Memo) -> bool:
    return turn.metadata.get("speaker") == turns.AGENT


def _is_new(caller: Caller, proposal: Proposal) -> bool:
    try:
        check_policy(caller, validate(proposal.draft), policies.PROPOSAL)
    except Refused:
        return False
    was_dismissed = caller.store.key_values.get(_dismissal(proposal)) is not None
    return not was_dismissed and MASK not in proposal.draft.content


def _batches(said: Sequence[Memo]) -> Iterator[list[Memo]]:
    batch: list[Memo] = []
    for turn in said:
        if sum(len(each.content) for each in (*batch, turn)) > _CHARS_PER_REQUEST and batch:
            yield batch
            batch = []
        batch.append(turn)
    if batch:
        yield batch


def _written(llm: Llm, batch: list[Memo], known: Sequence[Proposal]) -> list[Proposal]:
    numbered = dict(enumerate(batch, 1))
    data = [
        {"message": number, "from": str(turn.metadata.get("speaker", turns.PERSON))}
        | {"text": turn.content[: limits.TURN_CHARS]}
        for number, turn in numbered.items()
    ]
    listed = llm.ask(instructions.EXTRACT, json.dumps(data, ensure_ascii=False)).get("statements")
    found = []
    for each in listed if isinstance(listed, list) else ():
        text, number = (each.get("text"), each.get("message")) if isinstance(each, dict) else (0, 0)
        turn = numbered.get(int(str(number))) if str(number).isdecimal() else None
        if turn and isinstance(text, str) and len(text) <= _LONGEST_STATEMENT:
            verbatim = (p.draft.content for p in known if p.turn is turn)
            if not any(overlap.repeats(text, other) for other in verbatim):
                kind = _TYPES.get(str(each.get("type")), MemoType.FACT)
                found.append(_proposal(text.strip(), kind, turn, llm.name))
    return found
