"""Whether a turn says again what a memo says, in the same words or nearly."""

import re
from collections.abc import Sequence
from math import ceil

from memokeep.text import words

ERASED = "[erased]"
# Verbs that a retelling swaps freely: "staging uses port 6543", "staging is on port 6543".
_LOOSE = frozenset(("use", "run", "live", "listen", "set", "get", "need", "alway", "never"))
_FEWEST_TERMS = 3  # With fewer, only the very words count.
_SHORTEST_QUOTE = 16  # Characters. Anything shorter is said again by chance.
_SHARE = 0.8
_LONGEST = 1000  # Nobody retells more than this in one sentence.
_ASIDE_CHARS = 60  # Room for "please remember that" or "got it, I will".


def repeats(text: str, statement: str) -> bool:
    if quotes(text, statement):
        return True
    if _is_plainly_other(text.lower(), statement):
        return False
    wanted = _stems(statement) if len(statement) <= _LONGEST else set()
    if len(wanted) < _FEWEST_TERMS:
        return False
    values = {stem for stem in wanted if not stem.isalpha()}
    least = ceil(_SHARE * len(wanted))
    parts = (_stems(sentence) for sentence in re.split(r"(?<=[.!?])\s|\n", text))
    return any(values <= held and len(wanted & held) >= least for held in parts)


def quotes(text: str, statement: str) -> bool:
    said, whole = _flat(statement).rstrip(".!"), _flat(text)
    return bool(said) and said in whole and _edged(said) in _edged(whole)


def is_distinctive(statement: str) -> bool:
    return len(statement) >= _SHORTEST_QUOTE or len(_stems(statement)) >= _FEWEST_TERMS


def sentences(statement: str) -> list[str]:
    """The parts of a statement that say anything."""
    return [part for part in re.split(r"(?<=[.!?])\s|\n", statement[:_LONGEST]) if _stems(part)]


def quotable(text: str) -> set[str]:
    """The parts of a text that could be a memo, for when only the memo's hash is left."""
    lines = [line.strip().lstrip("-*># ") for line in text.splitlines()]
    parts = [part for line in lines for part in re.split(r"(?<=[.!?])\s+", line)]
    tails = (re.split(r"(?i): |\bthat ", part, maxsplit=1)[-1] for part in parts)
    quoted = re.findall(r'["“`]([^"“”`\n]{1,1000})["”`]', text)
    return {part for part in (*lines, *parts, *tails, *quoted) if len(part) >= _SHORTEST_QUOTE}


def adds_nothing(text: str, statement: str) -> bool:
    return len(text) <= len(statement) + _ASIDE_CHARS and repeats(text, statement)


def without(text: str, statements: Sequence[str]) -> str:
    """The text less each sentence that has much of any statement. Empty if that is not enough."""
    wanted = [_stems(statement[:_LONGEST]) for statement in statements]
    wanted += [_stems(part) for statement in statements for part in sentences(statement)]

    def is_telling(sentence: str) -> bool:
        held = _stems(sentence)
        return any(3 * len(held & each) >= len(each) for each in wanted)

    parts = re.split(r"((?<=[.!?])\s+|\n+)", text)
    kept = [ERASED if at % 2 == 0 and is_telling(part) else part for at, part in enumerate(parts)]
    rest = "".join(kept)
    is_clean = not any(len(each) > _LONGEST or repeats(rest, each) for each in statements)
    return rest if is_clean and len(_stems(rest)) > _FEWEST_TERMS else ""


def pieces(statement: str) -> tuple[list[str], int]:
    """Plain substrings, and how many of them any text that repeats the statement holds."""
    runs = re.findall(r"[a-z0-9]+", statement[:_LONGEST].lower())
    found = sorted({_stem(run) for run in runs if run not in words.STOP_WORDS} - _LOOSE)
    return found, len(found) // 2 + (len(found) == 1)


def _is_plainly_other(lowered: str, statement: str) -> bool:
    """A quick look, which spares most pairs the cutting into terms."""
    plain = {
        word for word in statement[:_LONGEST].lower().split() if word.isalpha() and word.isascii()
    }
    stems = {_stem(word) for word in plain - words.STOP_WORDS} - _LOOSE
    missing = sum(stem not in lowered for stem in stems)
    return lowered.isascii() and missing > max(1, len(stems) // 2)


def _flat(text: str) -> str:
    return " ".join(text.casefold().split())


def _edged(flat: str) -> str:
    """With a line break wherever a quote may begin or end, so that one search finds it."""
    return "\n".join(["", *re.split("([^a-z0-9])", flat), ""])


def _stems(text: str) -> set[str]:
    return {_stem(term) for term in words.query_terms(text)} - _LOOSE


def _stem(term: str) -> str:
    return term.removesuffix("s") if len(term) > 3 and term.isalpha() else term
