"""Cuts text into search terms. Memos and queries go through the same steps, so they match."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

FIRST_PERSON = r"(?i)(?:i|i['’]m|i['’]ve|my)\b"  # At the start of a statement.
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but
    by can could d did didn do does doesn doing don done each for from had has have having he her
    here hers him his how i if im in into is isn it its just let lets ll m may me might more most
    much must my no nor not now of off ok okay on once only or other our ours out over own please
    pls re s same shall she should so some such t than thanks that thats the their theirs them then
    there these they this those through to too until up us ve very was wasn we were what whats when
    where which while who whom whose why will with would yes you your yours""".split()  # noqa: SIM905
)

# Letters that Unicode does not decompose into a plain letter and an accent.
_PLAIN_LETTERS = {
    "đ": "d", "Đ": "D", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i", "ß": "ss",
    "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe",
}  # fmt: skip
# Thai, Hangul, kana and Han are written without spaces, or glue their particles on.
_UNSPACED = "([\u0e01-\u0e4e\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+)"
_COMPOUND = re.compile(r"[^\W_]+(?:[-_./:]+[^\W_]+)*(?:\+\+|#)?")
_RUN = re.compile(r"[^\W_]+")
_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SIGNS = {"+": "plusplus", "#": "sharp"}
_MAX_TERM_CHARS = 64
_ENDINGS = (
    ("ies", "y"), ("ied", "y"), ("ings", ""), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", ""),
)  # fmt: skip
_NOT_STEMMED = ("note", "site")  # They would become "not" and "sit".


def terms(text: str) -> list[str]:
    """Return every term of a text, in order.

    An identifier yields its parts and their join, so `fetch_with_retry` finds `fetchWithRetry`.
    Unspaced scripts yield each character and each adjacent pair.
    """
    if text.isascii():
        return _spaced_terms(text)
    found: list[str] = []
    for position, piece in enumerate(re.split(_UNSPACED, unicodedata.normalize("NFKC", text))):
        if position % 2:  # The split alternates between spaced and unspaced text.
            found += list(piece)
            found += [piece[i : i + 2] for i in range(len(piece) - 1)]
        else:
            found += _spaced_terms(_without_accents(piece))
    return found


def query_terms(text: str) -> list[str]:
    """Return the distinct terms that are not stop words, which may be none."""
    distinct = " ".join(dict.fromkeys(text.split()))  # No term reaches across a space.
    found = [term for term in dict.fromkeys(terms(distinct)) if term not in STOP_WORDS]
    if text.isascii():
        return found
    # In an unspaced script, a pair says more than either of its characters.
    paired = {char for term in found if len(term) == 2 and term >= "\u0e01" for char in term}
    return [term for term in found if term not in paired]


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """Return a stem that "reviews", "reviewing" and "reviewed" share. Code is left alone."""
    if not word.isalpha() or len(word) < 4 or word in _NOT_STEMMED:
        return word
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) + len(replacement) >= 3:
            word = word.removesuffix(ending) + replacement
            break
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def _spaced_terms(text: str) -> list[str]:
    found = []
    for compound in _COMPOUND.findall(text):
        if compound.isalnum() and (len(compound) == 1 or compound[1:].islower()):
            found.append(compound[:_MAX_TERM_CHARS].lower())
        else:
            found += _compound_terms(compound)
    return found


def _compound_terms(compound: str) -> list[str]:
    parts = [
        part.lower() for run in _RUN.findall(compound) for part in _CAMEL_CASE_BREAK.split(run)
    ]
    found = [part[:_MAX_TERM_CHARS] for part in parts]
    if compound[-1] in _SIGNS:
        found.append(parts[-1] + _SIGNS[compound[-1]])
    elif len(parts) > 1:
        found += _joins(compound, parts)
    return found


def _joins(compound: str, parts: list[str]) -> Iterator[str]:
    """Yield the whole compound as one term, and each name inside a path or a dotted name."""
    names = compound.replace("/", " ").replace(".", " ").replace(":", " ").split()
    inner = ("".join(_RUN.findall(name)).lower() for name in names)
    joins = dict.fromkeys([*inner, "".join(parts)])
    alone = set(parts)
    yield from (join[:_MAX_TERM_CHARS] for join in joins if join not in alone)


def _without_accents(text: str) -> str:
    for letter, plain in _PLAIN_LETTERS.items():  # Many times as quick as `str.translate`.
        text = text.replace(letter, plain)
    split = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", split))
