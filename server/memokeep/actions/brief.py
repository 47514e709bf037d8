"""What a new conversation is told, chosen to fit a token budget."""

from itertools import zip_longest
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import STANDING, Memo, MemoType
from memokeep.rules import display, lines

PINNED = "pinned"
PROFILE_TOKENS = 2500  # A profile is a longer brief, for someone who asked.
_FRAME_TOKENS = 130  # The fence, its caption, the headings and the count of what was left out.
_MEMO_TOKENS = 90
_PINNED_TOKENS = 200
_SHORTEST_LINE_TOKENS = 12
_PINNED_SHARE = 0.7  # So that a wall of pins cannot push out all the rest.
_ORDER = (
    *(MemoType.PREFERENCE, MemoType.DECISION, MemoType.LESSON),
    *(MemoType.PROCEDURE, MemoType.FACT, MemoType.REMINDER),
)


class Brief(NamedTuple):
    project: str
    sections: dict[str, list[str]]
    memos: list[Memo]
    left_out: dict[MemoType, int]


def brief(caller: Caller, budget: int) -> Brief:
    """It holds no relative date, so it is byte-stable while memory is unchanged."""
    caller.require_enabled()
    memos, now, most = caller.store.memos, clock.now(), budget // _SHORTEST_LINE_TOKENS
    standing = caller.here._replace(types=STANDING)
    with caller.store.reading():
        counts = memos.count(standing, now)
        pins = memos.foremost(standing, now, most, pinned=True)
        by_type = [
            memos.foremost(standing._replace(types=(kind,)), now, most, pinned=False)
            for kind in _ORDER
        ]
    left = budget - _FRAME_TOKENS
    first = _fitting(pins, int(left * _PINNED_SHARE))
    left -= _cost(first)
    # The types take turns, so that a hundred facts do not hide the one lesson.
    in_turn = [memo for row in zip_longest(*by_type) for memo in row if memo]
    rest = _fitting(in_turn, left)
    spare = _fitting([memo for memo in pins if memo.id not in first], left - _cost(rest))
    taken = first | spare | rest

    sections: dict[str, list[str]] = {name: [] for name in (PINNED, *_ORDER)}
    for memo, line in taken.values():
        sections[PINNED if memo.state.pinned else memo.type].append(line)
        counts[memo.type] -= 1
    return Brief(
        caller.project.name,
        {name: listed for name, listed in sections.items() if listed},
        [memo for memo, _ in taken.values()],
        {kind: count for kind, count in counts.items() if count},
    )


def _fitting(memos: list[Memo], budget: int) -> dict[str, tuple[Memo, str]]:
    taken = {}
    for memo in memos:
        text = lines.clipped(memo, _PINNED_TOKENS if memo.state.pinned else _MEMO_TOKENS)
        line = lines.line(memo, lines.provenance(memo), text)
        if (cost := display.tokens(line) + 1) <= budget:
            taken[memo.id] = (memo, line)
            budget -= cost
    return taken


def _cost(taken: dict[str, tuple[Memo, str]]) -> int:
    return sum(display.tokens(line) + 1 for _, line in taken.values())
