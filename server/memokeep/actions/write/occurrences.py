"""Counting how often the person has said what a memo says."""

from collections.abc import Sequence

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import READER, TURNS_AND_NOTES, Draft, Memo, Occurrence, Source, new_id
from memokeep.store import Store

# An agent stores a prompt's words while it works on that prompt, or a few prompts later.
_QUOTED_WITHIN = clock.DAY // 4
_QUOTABLE_PROMPTS = 20
# A request to remember is stored within this time of the prompt that holds it.
_SAME_PROMPT = 5 * clock.SECOND


def find(caller: Caller, draft: Draft, at: int, *, is_repeat: bool) -> Occurrence | None:
    """Find the occasion on which the person said a draft's text, if there is one to record.

    An agent's draft has one only if it quotes a recent prompt, so an agent cannot raise a count.
    """
    source = caller.origin.source
    if draft.type in TURNS_AND_NOTES:
        return None
    if source is Source.USER and (draft.turn or is_repeat):
        return Occurrence(draft.turn or new_id(), at)
    return _quoted_prompt(caller, draft.content) if source is Source.AGENT else None


def record(caller: Caller, memo: Memo, occurrence: Occurrence, *, is_new: bool) -> None:
    """Add one to a memo's count, unless that turn is counted already. Call inside a write."""
    store = caller.store
    if not is_new and _has_uncounted_first_time(store, memo, occurrence):
        store.occurrences.add(memo.id, [Occurrence(memo.id, memo.said_at)])
    store.occurrences.add(memo.id, [occurrence])
    # The agent that has just stored it need not be offered it in the same conversation.
    if caller.origin.source is Source.AGENT and caller.origin.door != READER:
        for prompt in store.memos.get([occurrence.turn]).values():
            store.injections.mark_shown(prompt.conversation, [memo.id], clock.now())


def carry_over(store: Store, merged: Sequence[Memo], kept: Memo) -> None:
    """Give a memo the counts of others that said the same. Call inside a write."""
    for memo in merged:
        store.occurrences.add(kept.id, store.occurrences.of(memo.id))


def counts(store: Store, memos: Sequence[Memo]) -> dict[str, int]:
    """Count how often the person said each memo. It is 0 for an agent's own note or an import."""
    recorded = store.occurrences.counts([memo.id for memo in memos])
    return {m.id: recorded.get(m.id, int(m.origin.source is Source.USER)) for m in memos}


def is_by_another(store: Store, memo: Memo) -> bool:
    """Tell whether a memo in use is in another's words, which a count would pass off as theirs."""
    return memo.is_current(clock.now()) and not counts(store, [memo])[memo.id]


def was_requested(memo: Memo) -> bool:
    """Tell whether the person asked to have this memo kept."""
    return memo.origin.source is Source.USER and memo.origin.door != READER


def _has_uncounted_first_time(store: Store, memo: Memo, later: Occurrence) -> bool:
    """Tell whether the person stored the memo on an earlier occasion that has no row."""
    is_captured = memo.origin.door in ("hook", "hermes")
    is_same_prompt = is_captured and abs(later.at - memo.said_at) <= _SAME_PROMPT
    return was_requested(memo) and not (is_same_prompt or store.occurrences.of(memo.id))


def _quoted_prompt(caller: Caller, text: str) -> Occurrence | None:
    from memokeep.rules import quotes  # Late, since every prompt's hook imports this module.

    now = clock.now()
    for each in (caller, *caller.outer_callers()):  # The launch folder keeps the journal.
        recent = each.here._replace(since=now - _QUOTED_WITHIN)
        for prompt in caller.store.turns.latest_prompts(recent, now, _QUOTABLE_PROMPTS):
            if quotes.is_typed(prompt.content.lower(), text.lower().rstrip(".!")):
                return Occurrence(prompt.id, prompt.said_at)
    return None
