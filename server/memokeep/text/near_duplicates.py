"""Groups texts that differ only in filler, word endings or a typo."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from memokeep.text.fingerprints import plain_words

_FILLER = frozenset(
    "the an we our please is are always that just currently really".split()  # noqa: SIM905
)
_MIN_RATIO = 85  # rapidfuzz's ratio. It only finds pairs worth comparing word by word.
# Short words one typo apart are seldom the same: "npm" and "pnpm", "mysql" and "mssql".
_MIN_TYPO_CHARS = 7


def groups(texts: Sequence[str]) -> Iterator[list[int]]:
    """Yield the positions of each group of texts that say the same, earliest first."""
    words = [_content_words(text) for text in texts]
    ungrouped = {position: " ".join(each) for position, each in enumerate(words) if each}
    for first in list(ungrouped):
        if first not in ungrouped:
            continue
        joined = ungrouped.pop(first)
        similar = process.extract(
            joined, ungrouped, scorer=fuzz.ratio, score_cutoff=_MIN_RATIO, limit=None
        )
        candidates = sorted(position for _, _, position in similar)
        same = [other for other in candidates if _same(words[first], words[other], texts[first])]
        for other in same:
            del ungrouped[other]
        if same:
            yield [first, *same]


def is_respelling(old: str, new: str) -> bool:
    """Tell whether a new text only mends the spelling, spacing or punctuation of an old one."""
    before, after = _content_words(old), _content_words(new)
    if len(before) != len(after):
        return "".join(before) == "".join(after)
    changed = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    return all(
        (one + other).isalpha() and OSA.distance(one, other) <= 1 + (len(other) >= _MIN_TYPO_CHARS)
        for one, other in changed
    )


def _content_words(text: str) -> list[str]:
    return [word for word in plain_words(text.replace(" a ", " ")) if word not in _FILLER]


def _same(one: list[str], other: list[str], text: str) -> bool:
    """Return whether two texts agree word by word. `text` is the first as it was written.

    A name, which has a capital there, or the last word, often the value, must be the very same.
    """
    if len(one) != len(other) or one[-1] != other[-1]:
        return False
    pairs = zip(one, other, strict=True)
    return all(a == b or (_is_typo_or_plural(a, b) and f" {a} " in text) for a, b in pairs)


def _is_typo_or_plural(one: str, other: str) -> bool:
    if not (one + other).isalpha():
        return False
    short, long = sorted((one, other), key=len)
    if len(short) >= _MIN_TYPO_CHARS and one[:2] == other[:2] and OSA.distance(one, other) == 1:
        return True
    return len(short) > 2 and long == short + "s" and short not in ("http", "ftp")
