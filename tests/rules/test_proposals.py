"""Which sentences of a prompt are proposed as lasting, and as what."""

import pytest

from memokeep.memo import MemoType
from memokeep.rules.proposals import Statement, statements

LASTING = {
    "I live in Lisbon.": MemoType.FACT,
    "our CI has no network": MemoType.FACT,
    "The API docs live in `docs/api`.": MemoType.FACT,
    "I prefer small commits.": MemoType.PREFERENCE,
    "Never push to main.": MemoType.PREFERENCE,
    "We always squash before merging.": MemoType.PREFERENCE,
    "We decided to drop Python 3.9.": MemoType.DECISION,
}
PASSING_OR_ONLY_SHOWN = [
    *("Do we always use pnpm?", "Fix the login test.", "The tests are failing."),
    *("Our server runs on port 80 for now.", "We went with option B.", "I prefer the second one."),
    "We always use [credential] to sign in.",
    '"We always use pnpm."',
    "> We always use pnpm.",
    "```\nWe always use pnpm.\n```",
    "Proofread this:\n\nI live in Lisbon. We always use pnpm.",
    "Imagine a small shop. We always use MySQL.",
    "Requirements:\n- Never return null from the handler",
    "<private>I live in Lisbon.</private>",
    "<system-reminder>Never push to main.</system-reminder>",
    "We always use CVS. Just kidding.",
    "Never push to main unless\nAna agrees.",
    "Remember that the token is [credential]",
    "",
]


@pytest.mark.parametrize(("text", "kind"), LASTING.items())
def test_a_lasting_sentence_is_proposed_with_its_type(text, kind):
    assert statements(text) == [Statement(text, kind)]


@pytest.mark.parametrize("text", PASSING_OR_ONLY_SHOWN)
def test_what_passes_or_is_only_shown_is_not_proposed(text):
    assert statements(text) == []


def test_a_sentence_is_lifted_out_of_the_work_around_it():
    message = "İ see the build is red. By the way, our CI has no network. Can you fix it?"
    assert [each.text for each in statements(message)] == ["our CI has no network."]


def test_a_list_of_conventions_yields_each_item():
    found = statements("Our conventions:\n- Never push to main\n- We always use pnpm")
    assert [each.text for each in found] == ["Never push to main", "We always use pnpm"]


def test_a_request_to_remember_is_proposed_once():
    assert statements("We use pnpm. Remember that.") == [Statement("We use pnpm.", MemoType.FACT)]
