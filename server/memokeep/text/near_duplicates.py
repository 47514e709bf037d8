"""Texts that differ only in filler, word endings or a typo."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from memokeep.text.fingerprints import plain_words

_FILLER = frozenset(
    (
        "the",
        "an",
        "we",
        "our",
        "please",
        "is",
        "are",
        "always",
        "that",
        "just",
        "currently",
        "really",
    )
)
_ALIKE = 85  # rapidfuzz's ratio. It only finds pairs worth comparing word by word.
# Short words one slip apart are seldom the same: "npm" and "pnpm", "mysql" and "mssql".
_SHORTEST_TYPO = 7


def groups(texts: Sequence[str]) -> Iterator[list[int]]:
    """The positions of texts that say the same. Each group is led by its earliest."""
    words = [_telling(text) for text in texts]
    free = {at: " ".join(its) for at, its in enumerate(words) if its}
    for at in list(free):
        if (text := free.pop(at, None)) is not None:
            near = process.extract(text, free, scorer=fuzz.ratio, score_cutoff=_ALIKE, limit=None)
            if same := sorted(
                other for *_, other in near if _same(words[at], words[other], texts[at])
            ):
                for other in same:
                    del free[other]
                yield [at, *same]


def _telling(text: str) -> list[str]:
    return [word for word in plain_words(text.replace(" a ", " ")) if word not in _FILLER]


def _same(one: list[str], other: list[str], text: str) -> bool:
    """A name, or the last word, which is often the value, must be the very same."""
    return (
        len(one) == len(other)
        and one[-1] == other[-1]
        and all(
            a == b or (_same_word(a, b) and f" {a} " in text)
            for a, b in zip(one, other, strict=True)
        )
    )


def _same_word(one: str, other: str) -> bool:
    if not (one + other).isalpha():
        return False
    short, long = sorted((one, other), key=len)
    is_slip = (
        len(short) >= _SHORTEST_TYPO and one[:2] == other[:2] and OSA.distance(one, other) == 1
    )
    return is_slip or (len(short) > 2 and long == short + "s" and short not in ("http", "ftp"))
