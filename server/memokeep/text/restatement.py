"""Tells whether one text plainly restates another, with a few words more or fewer.

It errs towards no. "Use uv, not pip" is no restatement of "use pip, not uv", and a paraphrase is
left to a model.
"""

from typing import NamedTuple

from memokeep.text.fingerprints import plain_words

# A text with one of these more than another may say the opposite, or make an exception.
_REVERSING = frozenset(
    ("no", "not", "never", "nor", "without", "avoid", "stop", "instead", "rather", "over", "than")
) | {"except", "unless", "but", "or", "from", "used"}
# Far fewer than a search's stop words: "I" and "you", or "may" and "must", make different rules.
_FILLER = frozenset(
    ("the", "a", "an", "please", "pls", "just", "always", "again", "we", "our", "do", "is", "are")
)
_MIN_SHARE = 0.6
_MIN_PART_WORDS = 3
_MAX_CHARS = 1000


class Wording(NamedTuple):
    """A text without its filler."""

    words: tuple[str, ...]
    distinct: frozenset[str]


def wording(text: str) -> Wording:
    """Return the words by which a text is compared."""
    said = text.lstrip()[:_MAX_CHARS]
    if said[:3].lower() in ("no,", "no.", "no!"):  # It answers the agent, and negates nothing.
        said = said[3:]
    words = tuple(word for word in plain_words(said) if word not in _FILLER)
    return Wording(words, frozenset(words))


def covers(longer: Wording, shorter: Wording, least_share: float = _MIN_SHARE) -> bool:
    """Tell whether the first has all words of the second in their order, and little else."""
    if not shorter.distinct <= longer.distinct or not shorter.words:
        return False
    remaining = iter(longer.words)
    return (
        len(shorter.words) >= least_share * len(longer.words)
        and _REVERSING.isdisjoint(longer.distinct - shorter.distinct)
        and all(word in remaining for word in shorter.words)
    )


def overlaps(one: Wording, other: Wording) -> bool:
    """Tell whether either text restates the other, or is a part of it that says something."""
    shorter, longer = sorted((one, other), key=lambda each: len(each.words))
    if len(shorter.words) < _MIN_PART_WORDS or shorter.words[-1] not in longer.distinct:
        return covers(longer, shorter)
    # What follows the part, such as its reason, cannot reverse it.
    last = max(at for at, word in enumerate(longer.words) if word == shorter.words[-1])
    start = longer.words[: last + 1]
    return covers(Wording(start, frozenset(start)), shorter, least_share=0)
