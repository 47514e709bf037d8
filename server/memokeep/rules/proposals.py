"""Picks the sentences of a prompt that are worth putting to the person as possible memos."""

from typing import NamedTuple

from memokeep.memo import MemoType
from memokeep.rules import lasting, prose
from memokeep.rules.capture import capture, classify
from memokeep.rules.credentials.values import MASK
from memokeep.rules.english import speech_acts
from memokeep.rules.prompt import typed_text


class Statement(NamedTuple):
    """A possible memo, in the words of the prompt."""

    text: str  # A slice of the prompt.
    type: MemoType


def statements(prompt: str) -> list[Statement]:
    """Return what a prompt plainly asks to have remembered, then what the detector is surest of."""
    request = capture(prompt)
    asked = [Statement(request.text, request.type)] if request and request.is_plain else []
    typed = typed_text(prompt)
    likely = (
        Statement(typed[each.start : each.end], classify.type_of(each.words))
        for each in prose.sentences(typed)
        if lasting.score(each.words) >= lasting.PROPOSAL_BAR and not _is_for_now(each.words)
    )
    said = [new for new in likely if not any(_overlap(new.text, old.text) for old in asked)]
    # Cutting a machine's block out of a prompt can join words that never stood together.
    return [
        each
        for each in dict.fromkeys([*asked, *said])
        if MASK not in each.text and all(line in prompt for line in each.text.split("\n"))
    ]


def _is_for_now(words: str) -> bool:
    tests = (
        speech_acts.is_question,
        speech_acts.is_for_this_task,
        speech_acts.is_passing,
        speech_acts.is_news,
    )
    return any(test(words) for test in tests)


def _overlap(one: str, other: str) -> bool:
    return one in other or other in one
