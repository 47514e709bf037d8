"""Which sentences of a conversation are proposed as lasting, and as what."""

import time

import pytest
from memokeep.rules.durable import Statement, statements

from memokeep.memo import MemoType

LASTING = {
    MemoType.FACT: """
        I live in Lisbon.
        our CI has no network
        Ana owns billing.
        I'm a data engineer.
        My time zone is CET.
        We use pnpm.
        I'm in Porto.
        We don't have a staging environment.
        Staging runs on port 5433.
        The API docs live in `docs/api`.
    """,
    MemoType.PREFERENCE: """
        I prefer small commits.
        Never push to main.
        We always squash before merging.
        In this repo we don't use default exports.
        Commit messages must be in English.
        Our convention is one class per file.
    """,
    MemoType.DECISION: """
        We chose Postgres because it has row-level security.
        We decided to drop Python 3.9.
        We moved from Jest to Vitest.
    """,
    MemoType.LESSON: """
        Turns out the proxy drops idle connections after a minute.
        Webpack silently ignores files outside src.
        The importer hangs unless the VPN is on.
        We learned the hard way that renames lock the table.
    """,
    MemoType.PROCEDURE: """
        To cut a release, run `make tag` and push.
    """,
}
PASSING = """
    Do we use pnpm?
    Fix the login test.
    The tests are failing.
    Our CI is down.
    Our server runs on port 80 for now.
    I think staging runs on port 5433.
    If we chose Postgres we would need a DBA.
    We'll move from Jest to Vitest next month.
    Never mind the linter.
    Never seen such an error.
    I always forget the flags.
    I like it a lot.
    I'm in a rush.
    We ship on Thursday.
    I prefer blue here.
    The server listens on 3000 but curl can't connect.
    We picked up the wrong config.
    We decided to meet at 3.
    If the db runs on another host, the test breaks.
    The database has no rows after the import.
    We store the result in a variable.
    The build fails without any message.
    We decided against that.
    It runs on port 5433.
    We went with option B.
    I prefer the second one.
    Our deploy uses [credential] to sign in.
    The README says we use pnpm.
    "We use pnpm everywhere."
    > We use pnpm everywhere.
"""
SHOWN = [
    "```\nWe use pnpm everywhere.\n```",
    "Proofread this:\n\nI live in Lisbon. We use pnpm.",
    "Imagine a small shop. We use MySQL.",
    "Requirements:\n- Never return null from the handler",
    "<private>I live in Lisbon.</private>",
    "<system-reminder>Never push to main.</system-reminder>",
    "We use CVS. Just kidding.",
    "Never push to main unless\nAna agrees.",
    "Remember that the token is [credential]",
    "",
]
FROM_AGENT = [
    ("The root cause was a stale lock file left by the installer.", MemoType.LESSON),
    ("**Root cause:** the pool is shared between forked workers.", MemoType.LESSON),
    ("We decided to keep SQLite because the data fits on one disk.", MemoType.DECISION),
    ("The root cause is probably a stale lock file in the cache.", None),
    ("The root cause was a typo that I made in the last edit.", None),
    ("I chose a dict because lookups are faster.", None),
    ("Root cause: a missing comma in the list.", None),
    ("The project uses pnpm.", None),
    ("Never push to main.", None),
    ("Remember that the server needs a restart.", None),
]


def lines(table: str) -> list[str]:
    return [line.strip() for line in table.strip().splitlines()]


@pytest.mark.parametrize(
    ("text", "kind"), [(text, kind) for kind, table in LASTING.items() for text in lines(table)]
)
def test_a_lasting_sentence_is_proposed_with_its_type(text: str, kind: MemoType) -> None:
    assert statements(text, by_user=True) == [Statement(text, kind)]


@pytest.mark.parametrize("text", [*lines(PASSING), *SHOWN])
def test_what_passes_or_is_only_shown_is_not_proposed(text: str) -> None:
    assert statements(text, by_user=True) == []


@pytest.mark.parametrize(("text", "kind"), FROM_AGENT)
def test_a_reply_yields_only_lessons_and_decisions(text: str, kind: MemoType | None) -> None:
    assert statements(text, by_user=False) == ([Statement(text, kind)] if kind else [])


def test_a_sentence_is_lifted_out_of_the_work_around_it() -> None:
    message = "İ see the build is red. By the way, our CI has no network. Can you fix it?"
    assert [each.text for each in statements(message, by_user=True)] == ["our CI has no network."]


def test_a_list_of_conventions_yields_each_item() -> None:
    found = statements("Our conventions:\n- Never push to main\n- We use pnpm", by_user=True)
    assert [each.text for each in found] == ["Never push to main", "We use pnpm"]


def test_a_request_to_remember_is_proposed_once() -> None:
    found = statements("We use pnpm. Remember that.", by_user=True)
    assert found == [Statement("We use pnpm.", MemoType.FACT)]


@pytest.mark.parametrize("by_user", [True, False])
@pytest.mark.parametrize(
    "unit", ["a", "we use ", "We use x. ", "- a\n", "'a ", "a must or " * 30 + "\n"]
)
def test_hostile_text_is_read_quickly(unit: str, by_user: bool) -> None:
    started = time.process_time()
    statements(unit * (80_000 // len(unit)), by_user=by_user)
    assert time.process_time() - started < 2
