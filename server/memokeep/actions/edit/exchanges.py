"""Finding the exchanges in which a memo was said: each prompt, and the agent's reply to it.

A reply acknowledges a memo in words of its own, so it is known by its place and not by its text.
"""

from collections.abc import Iterable, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from memokeep import clock
from memokeep.memo import STANDING, Action, Filter, Memo, MemoType
from memokeep.rules.subjects.stretches import is_reply
from memokeep.store import Store
from memokeep.text import overlap

_TURNS_AHEAD = 12  # Room for the prompts that were typed while the agent worked.
_TURNS_BACK = 50  # Room for the conversations that ran side by side.
_LONGEST_WORK = clock.DAY // 4  # From a prompt until the agent stores a memo while working on it.


class Exchanges(NamedTuple):
    """The prompts in which a memo was said, and the replies that acknowledged it."""

    prompts: list[Memo]
    replies: list[Memo]


def find(store: Store, versions: Sequence[Memo], repeating: Iterable[Memo]) -> Exchanges:
    """Find every exchange in which a version of a memo was said, in any status.

    `repeating` has the turns that were found by their words. The rest are on record, or were under
    way when the memo was stored.
    """
    memos = [each for each in versions if each.type in STANDING]
    subject = " ".join(each.content for each in versions)
    said_in = [*versions, *repeating, *(turn for m in memos for turn in _on_record(store, m))]
    said_in += [turn for memo in memos for turn in _under_way(store, memo)]
    prompts = _each_once(filter(_is_prompt, said_in))
    replies = [reply for prompt in prompts for reply in _replies_to(store, prompt, subject)]
    replies += [reply for memo in memos for reply in _next_reply(store, memo)]
    replies += [reply for memo in memos for reply in _forgotten_with(store, memo)]
    return Exchanges(prompts, _each_once(replies))


def _on_record(store: Store, memo: Memo) -> list[Memo]:
    """Return the turns that a memo counts as its occurrences, and the one that it names."""
    ids = [each.turn for each in store.occurrences.of(memo.id)]
    found = list(store.memos.get(ids).values())
    # An agent can put any id in the metadata.
    named = store.memos.get([str(memo.metadata.get("turn"))]).values()
    found += [turn for turn in named if overlap.shared_words(turn.content, memo.content)]
    return [turn for turn in found if turn.namespace == memo.namespace]


def _under_way(store: Store, memo: Memo) -> list[Memo]:
    """Find the prompt that the agent was working on when it stored a memo, if that bears on it.

    Few clients tell the server its conversation.
    """
    if memo.origin.door not in ("mcp", "hermes"):
        return []
    earlier = Filter.everything(memo.namespace)._replace(
        types=(MemoType.TURN,),
        since=memo.said_at - _LONGEST_WORK,
        until=memo.said_at,
    )
    latest = store.memos.newest(earlier, clock.now(), _TURNS_BACK)
    last_turns = {turn.conversation: turn for turn in reversed(latest) if memo.was_said_near(turn)}
    unanswered = [turn for turn in last_turns.values() if _is_prompt(turn)]
    own = [turn for turn in unanswered if turn.conversation == memo.origin.conversation]

    def bearing(prompt: Memo) -> int:
        exchange = [prompt, *_replies_to(store, prompt, memo.content)]
        return sum(overlap.shared_words(turn.content, memo.content) for turn in exchange)

    best = max(own or unanswered, key=bearing, default=None)
    return [best] if best and bearing(best) else []


def _replies_to(store: Store, prompt: Memo, subject: str) -> list[Memo]:
    """Return the reply that follows a prompt, and any other of that run that is on its subject.

    A prompt that is typed while the agent works shares its reply with the one before it.
    """
    around = store.turns.around(
        prompt, Filter.everything(prompt.namespace), clock.now(), 0, _TURNS_AHEAD
    )
    later = around[around.index(prompt) + 1 :]
    run = takewhile(is_reply, dropwhile(_is_prompt, later))
    return [r for r in run if r is later[0] or overlap.shared_words(r.content, subject)]


def _next_reply(store: Store, memo: Memo) -> list[Memo]:
    """Return the reply that came next after a memo on its subject, for a prompt not journaled."""
    if not memo.origin.conversation:
        return []
    soon = Filter.everything(memo.namespace)._replace(
        since=memo.said_at, until=memo.said_at + _LONGEST_WORK
    )
    first = store.turns.of(memo.origin.conversation, soon, clock.now())[:1]
    return [t for t in first if is_reply(t) and overlap.shared_words(t.content, memo.content)]


def _forgotten_with(store: Store, memo: Memo) -> list[Memo]:
    """Return the replies that were ever hidden with a memo, such as the one that reported that."""
    forgets = [e.change for e in store.memos.history(memo.id) if e.change.action is Action.FORGET]
    hidden = [turn for change in forgets for turn in store.memos.touched_by(change.id)]
    return [turn for turn in hidden if turn.conversation and is_reply(turn)]


def _is_prompt(turn: Memo) -> bool:
    return bool(turn.conversation) and not is_reply(turn)


def _each_once(found: Iterable[Memo]) -> list[Memo]:
    return list({turn.id: turn for turn in found}.values())
