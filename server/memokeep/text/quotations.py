"""Hashes every part of a text that could quote an erased memo, of which only a hash is left."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from memokeep.text import overlap
from memokeep.text.fingerprints import squeezed, tombstone_of_squeezed, tombstone_of_text

# Each run costs a hash, so these bound the work: about 2.5 ms for a turn of 400 characters.
_MOST_WORDS = 40
_MOST_INNER_WORDS = 12  # Of a run with no punctuation at either end.
_MOST_RUNS = 200_000
_MOST_MARKS = 4  # At one end of a quote, as in `**"this"**.`


class _Word(NamedTuple):
    """Where in the squeezed text a quote may begin and end at a word.

    The punctuation around the word may be the quote's own, or not.
    """

    starts: list[int]
    stops: list[int]
    opens_clause: bool
    ends_clause: bool
    ends_sentence: bool


def tombstones_quoted(text: str) -> set[str]:
    """Return the tombstone of each line, sentence, quotation and run of words in a text.

    A run of a word or two turns up by chance, and counts only if the text says little else.
    """
    found = set(map(tombstone_of_text, overlap.quotable(text)))
    flat, is_brief = squeezed(text), overlap.is_most_of(text, "")
    for start, stop, count in islice(_runs(list(_words(text))), _MOST_RUNS):
        length = stop - start + count - 1
        if is_brief or count >= overlap.MIN_QUOTE_WORDS or length >= overlap.MIN_QUOTE_CHARS:
            found.add(tombstone_of_squeezed(flat[start:stop]))
    return found


def _runs(words: list[_Word]) -> Iterator[tuple[int, int, int]]:
    """Yield the start, the stop and the number of words of each run that a quote may be."""
    for position, first in enumerate(words):
        is_one_sentence = True
        for count, last in enumerate(words[position : position + _MOST_WORDS], start=1):
            is_likely = count <= _MOST_INNER_WORDS or first.opens_clause or last.ends_clause
            if is_likely if is_one_sentence else last.ends_sentence:
                for start in first.starts:
                    for stop in last.stops:
                        yield start, stop, count
            is_one_sentence = is_one_sentence and not last.ends_sentence


def _words(text: str) -> Iterator[_Word]:
    offset, follows_break = 0, True
    for line in text.lower().splitlines():
        in_line = line.split()
        for number, word in enumerate(in_line, start=1):
            leading, trailing = _marks(word), _marks(word[::-1])
            end, is_last = offset + len(word), number == len(in_line)
            yield _Word(
                starts=list(range(offset, offset + leading + 1)),
                stops=list(range(end - trailing, end + 1)),
                opens_clause=follows_break or bool(leading),
                ends_clause=is_last or bool(trailing),
                ends_sentence=is_last or word[-1] in ".!?",
            )
            offset, follows_break = end, is_last or bool(trailing)


def _marks(word: str) -> int:
    """Count the punctuation marks that a word begins with."""
    most = min(_MOST_MARKS, len(word) - 1)
    return next((count for count in range(most) if word[count].isalnum()), most)
