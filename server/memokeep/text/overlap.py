"""Tells whether a turn repeats what a memo says, in the same words or nearly, and redacts it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import ceil

from memokeep.text import words

ERASED = "[erased]"
# Verbs that a retelling swaps freely: "staging uses port 6543", "staging is on port 6543".
_INTERCHANGEABLE = frozenset(
    ("use", "run", "live", "listen", "set", "get", "need", "alway", "never")
)
_MIN_TERMS = 3  # With fewer, only the very words count.
MIN_QUOTE_CHARS = 16  # Anything shorter is said again by chance.
MIN_QUOTE_WORDS = 3  # Unless it is a whole clause, such as "I have diabetes".
_ROOT_CHARS = 6  # What "diabetes" and "diabetic" have in common.
_MIN_SHARE = 0.8  # Of a statement's terms, in a sentence that repeats it.
_MAX_STATEMENT_CHARS = 1000  # Nobody retells more than this in one sentence.
_ASIDE_CHARS = 60  # Room for "please remember that" or "got it, I will".
_MEMOS_KEPT = 256  # A hook compares each turn that it may quote with the same 150 memos or so.
_SENTENCE_BREAK = r"(?<=[.!?])\s|\n"


def repeats(text: str, statement: str) -> bool:
    """Return whether the text quotes the statement, or has most of its terms in one sentence.

    That sentence must have all of the statement's values, which are the terms with a digit.
    """
    if quotes(text, statement):
        return True
    if len(statement) > _MAX_STATEMENT_CHARS or _is_clearly_unrelated(text.lower(), statement):
        return False
    stems = _stems(statement)
    if len(stems) < _MIN_TERMS:
        return False
    values = {stem for stem in stems if not stem.isalpha()}
    needed = ceil(_MIN_SHARE * len(stems))
    by_sentence = (_stems(sentence) for sentence in re.split(_SENTENCE_BREAK, text))
    return any(values <= present and len(stems & present) >= needed for present in by_sentence)


def quotes(text: str, statement: str) -> bool:
    """Return whether the text has the statement word for word, in any case and spacing."""
    quote, whole = _normalized(statement).rstrip(".!"), _normalized(text)
    return bool(quote) and quote in whole and _with_boundaries(quote) in _with_boundaries(whole)


def says(text: str, statement: str) -> bool:
    """Return whether the text repeats the statement, and not by chance."""
    return (repeats if is_distinctive(statement) else adds_nothing)(text, statement)


def is_distinctive(statement: str) -> bool:
    """Return whether a statement is long enough not to be said again by chance."""
    return _is_long_quote(statement) or len(_stems(statement)) >= _MIN_TERMS


def shared_words(text: str, statement: str) -> int:
    """Count the statement's content words that the text has, in any form."""
    return len(_roots(text) & _roots(statement))


def likeness(one: str, other: str) -> float:
    """Return the share of their content words that two texts have in common, from 0 to 1."""
    ours, theirs = _roots(one), _roots(other)
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def split_sentences(text: str) -> list[str]:
    """Cut a text at the end of each sentence and of each line."""
    return re.split(_SENTENCE_BREAK, text)


def sentences(statement: str) -> list[str]:
    """Return the sentences of a statement that have any content words."""
    parts = re.split(_SENTENCE_BREAK, statement[:_MAX_STATEMENT_CHARS])
    return [part for part in parts if _stems(part)]


def quotable(text: str) -> set[str]:
    """Return the lines, sentences and quotations of a text that could be a memo."""
    lines = [line.strip().lstrip("-*># ") for line in text.splitlines()]
    parts = [part for line in lines for part in re.split(r"(?<=[.!?])\s+", line)]
    tails = [re.split(r"(?i): |\bthat ", part, maxsplit=1)[-1] for part in parts]
    quoted = re.findall(r'["“`]([^"“”`\n]{1,1000})["”`]', text)
    return set(filter(_is_long_quote, lines + parts + tails + quoted))


def adds_nothing(text: str, statement: str) -> bool:
    """Return whether the text repeats the statement and says little else."""
    return is_most_of(text, statement) and repeats(text, statement)


def is_most_of(text: str, part: str) -> bool:
    """Return whether the text has room for little more than the part."""
    return len(text) <= len(part) + _ASIDE_CHARS


def is_about(text: str, statements: Sequence[str]) -> bool:
    """Return whether any sentence of the text is about one of the statements."""
    return _masked(text, statements) != text


def redact(text: str, statements: Sequence[str]) -> str:
    """Return the text with ERASED for each sentence that is about one of the statements.

    The result is empty if what remains still repeats a statement, or says next to nothing.
    """
    rest = _masked(text, statements)
    if any(len(each) > _MAX_STATEMENT_CHARS or repeats(rest, each) for each in statements):
        return ""
    return rest if len(_stems(rest)) > _MIN_TERMS else ""


def pieces(statement: str) -> tuple[list[str], int]:
    """Return plain substrings, and how many of them any text that repeats the statement has."""
    runs = re.findall(r"[a-z0-9]+", statement[:_MAX_STATEMENT_CHARS].lower())
    found = sorted({_stem(run) for run in runs if run not in words.STOP_WORDS} - _INTERCHANGEABLE)
    return found, 1 if len(found) == 1 else len(found) // 2


def _masked(text: str, statements: Sequence[str]) -> str:
    """Mask each sentence with a third of a statement's terms, or half of whose own it has."""
    targets = [_roots(statement[:_MAX_STATEMENT_CHARS]) for statement in statements]
    targets += [_roots(part) for statement in statements for part in sentences(statement)]
    parts = re.split(r"((?<=[.!?])\s+|\n+)", text)  # Sentences alternate with the gaps between.
    for position in range(0, len(parts), 2):
        present = _roots(parts[position])
        for target in targets:
            shared = len(present & target)
            if 3 * shared >= len(target) or 2 * shared >= len(present) > 0:
                parts[position] = ERASED
    return "".join(parts)


def _is_long_quote(part: str) -> bool:
    return len(part) >= MIN_QUOTE_CHARS or len(part.split()) >= MIN_QUOTE_WORDS


def _is_clearly_unrelated(lowered: str, statement: str) -> bool:
    """Rule a pair out by substrings, which spares most pairs being cut into terms."""
    if not lowered.isascii():
        return False
    stems = _plain_stems(statement)
    return len([stem for stem in stems if stem not in lowered]) > max(1, len(stems) // 2)


@lru_cache(maxsize=_MEMOS_KEPT)
def _plain_stems(statement: str) -> frozenset[str]:
    plain = filter(str.isascii, filter(str.isalpha, statement.lower().split()))
    return frozenset(map(_stem, set(plain) - words.STOP_WORDS)) - _INTERCHANGEABLE


@lru_cache(maxsize=_MEMOS_KEPT)
def _normalized(text: str) -> str:
    return " ".join(text.casefold().split())


def _with_boundaries(normalized: str) -> str:
    """Put a line break wherever a quote may begin or end, so that one search finds it."""
    return "\n".join(["", *re.split("([^a-z0-9])", normalized), ""])


@lru_cache(maxsize=_MEMOS_KEPT)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(_stem, words.query_terms(text))) - _INTERCHANGEABLE


def _roots(text: str) -> set[str]:
    return {stem[:_ROOT_CHARS] for stem in _stems(text)}


def _stem(term: str) -> str:
    return term.removesuffix("s") if len(term) > 3 and term.isalpha() else term
