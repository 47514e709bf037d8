"""The `vocabulary` table: every stored word as it was written, for correcting typos.

The full-text index knows only stems. Each word is kept with one passage that holds it, and goes
when that passage does.
"""

import json
from collections.abc import Iterable, Sequence

from memokeep.store.database import Database

_SHORTEST_WORD = 3
_LAST_CHARACTER = "\U0010ffff"


class Vocabulary:
    """Adds, finds and removes words."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, passage: int, terms: Iterable[str]) -> None:
        """Add those of a passage's terms that are new words."""
        self._db.run(
            """INSERT INTO vocabulary (word, passage) SELECT value, ? FROM json_each(?)
               WHERE true ON CONFLICT DO NOTHING""",
            (passage, json.dumps(list(filter(_is_word, dict.fromkeys(terms))))),
        )

    def starting_with(self, start: str, shortest: int, longest: int) -> list[str]:
        """Return the words that begin with some letters and have a fitting length, oldest first."""
        rows = self._db.rows(
            """SELECT word FROM vocabulary WHERE word >= ? AND word < ?
               AND length(word) BETWEEN ? AND ? ORDER BY passage""",
            (start, start + _LAST_CHARACTER, shortest, longest),
        )
        return [word for (word,) in rows]

    def remove(self, passages: Sequence[int]) -> list[str]:
        """Remove the words that are kept with these passages, and return them."""
        kept = "vocabulary WHERE passage IN (SELECT CAST(value AS bigint) FROM json_each(?))"
        ids = (json.dumps(passages),)
        removed = [word for (word,) in self._db.rows(f"SELECT word FROM {kept}", ids)]
        self._db.run(f"DELETE FROM {kept}", ids)
        return removed


def _is_word(term: str) -> bool:
    """Tell whether a term belongs in the vocabulary."""
    return len(term) >= _SHORTEST_WORD and term.isalpha()
