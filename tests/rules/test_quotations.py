"""A text is known to quote an erased memo from the memo's hash alone."""

import pytest

from memokeep.text.fingerprints import tombstone_of_text
from memokeep.text.quotations import tombstones_quoted

PADDING = " Then tidy the changelog, bump the version and tag the release for me."
LONG = "the night shift restarts the ledger service by hand on every second Tuesday of the month"


@pytest.mark.parametrize(
    ("memo", "text", "is_quoted"),
    [
        ("I have diabetes", "remember that I have diabetes", True),
        ("I have diabetes.", f"You know i have  diabetes so plan for it.{PADDING}", True),
        ("İpek owns the vault", f'İ said **"İpek owns the vault"**, twice.{PADDING}', True),
        ("run `make all`", f"I said (run `make all`) before.{PADDING}", True),
        ("Bob is my landlord. He is away", f"So Bob is my landlord. He is away.{PADDING}", True),
        (LONG, f"You told me {LONG}, so wait.", True),
        ("use pnpm", "ok, use pnpm", True),
        ("use pnpm", f"We may use pnpm later.{PADDING}", False),
        ("staging uses port 654", f"Now staging uses port 6543.{PADDING}", False),
    ],
)
def test_a_quote_is_found_wherever_it_stands(memo, text, is_quoted):
    assert (tombstone_of_text(memo) in tombstones_quoted(text)) is is_quoted
