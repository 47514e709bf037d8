"""Hashes that identify a text whatever its spelling: fingerprints and tombstones.

Both are stored, so the output of this module must never change.
"""

import re
import unicodedata
from functools import lru_cache

from memokeep.system import sha256

_COMMONPLACE_CHARS = 80
_QUOTES = str.maketrans("‘’“”", "''\"\"")
_CONTRACTIONS = {
    "can't": "can not", "cannot": "can not", "cant": "can not", "won't": "will not",
    "dont": "do not", "doesnt": "does not", "isnt": "is not", "it's": "it is", "let's": "let us",
    "there's": "there is", "theres": "there is", "that's": "that is", "thats": "that is",
    "arent": "are not", "didnt": "did not", "shouldnt": "should not", "im": "i am",
}  # fmt: skip
_ENDINGS = {"n't": " not", "'re": " are", "'m": " am", "'ve": " have", "'ll": " will"}
_IGNORED = frozenset(("the", "please", "-", "–", "—"))
_SYNONYMS = {"each": "every", "&": "and", "ok": "okay", "anymore": "any more"}
# Phrases that mean the same wherever they stand.
_PHRASES = {
    "e mail": "email", "e mails": "emails", "all of": "all", "both of": "both",
    "divided into": "split into", "rated at": "rated for", "in order to": "to",
    "is named": "is called", "are named": "are called", "begins": "starts", "has to": "must",
    "have to": "must", "located in": "in", "located at": "at", "per cent": "percent",
    "wi fi": "wifi", "approximately": "roughly",
}  # fmt: skip
_PHRASE = re.compile(rf"(?<!\S)(?<!not )(?:{'|'.join(_PHRASES)})(?!\S)")
# Brackets around words, but not those of `f(x)` or `(a + b) * c`.
_BRACKETED = re.compile(r"(?<=\w )\(([^\W\d_][\w ,'’-]*)\)(?=\.?$)")
_PREFERRING = frozenset(("prefer", "prefers", "like", "likes"))
_PROSE = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")


def plain_words(text: str) -> list[str]:
    """Return a text's words without case, spacing, contractions or punctuation around them.

    What looks like code keeps its case and signs: `-v` is not `-V`, and `C` is not `C++`.
    """
    words: list[str] = []
    for token in unicodedata.normalize("NFKC", text).translate(_QUOTES).split():
        if token.isascii() and token.isalpha() and (word := token.lower()) not in _CONTRACTIONS:
            words.append(word)  # Most are as plain as this.
            continue
        word = token.rstrip(".,;:!?。、").strip("\"'`").rstrip(".,;:!?") or token
        words += _spelled_out(word.casefold()).split() if _PROSE.fullmatch(word) else [word]
    return words


@lru_cache(maxsize=2)  # One write asks several times.
def fingerprint(text: str, setting: str = "") -> str:
    """Return a digest that texts saying the same share. `setting` must match exactly."""
    spelled = plain_words(_BRACKETED.sub(r"\1", text))
    words = [_SYNONYMS.get(word, word) for word in spelled if word not in _IGNORED]
    normalized = _PHRASE.sub(lambda found: _PHRASES[found[0]], " ".join(words))
    if _PREFERRING.intersection(words):
        normalized = re.sub(
            r" (?:(?:more|better|rather) than|instead of|to) ", " over ", normalized
        )
    return sha256.hexdigest(f"{normalized}\n{setting}".encode())[:20]


def tombstone_of_text(text: str) -> str:
    """Return the hash that is all that is kept of erased text.

    No text is left to hash again, so not even a migration could change it.
    """
    return tombstone_of_squeezed(squeezed(text))


def squeezed(text: str) -> str:
    """Return a text without case or spacing, as its tombstone reads it."""
    return "".join(text.lower().split())


def tombstone_of_squeezed(text: str) -> str:
    """Return the tombstone of a text that is squeezed already."""
    return sha256.hexdigest(f"erased\n{text.rstrip('.!')}".encode(errors="replace"))[:20]


def tombstone_of_turn(text: str, conversation: str) -> str:
    """Return the tombstone of an erased turn.

    Anyone says "run the tests", so a short turn's holds for its own conversation alone.
    """
    is_commonplace = conversation and len(text) <= _COMMONPLACE_CHARS
    return tombstone_of_text(f"{conversation}\0{text}" if is_commonplace else text)


def tombstone_of_conversation(conversation: str) -> str:
    """Return the tombstone of a conversation that was erased whole."""
    return tombstone_of_text(f"{conversation}\0")


def _spelled_out(word: str) -> str:
    if word in _CONTRACTIONS:
        return _CONTRACTIONS[word]
    for ending, spelled in _ENDINGS.items():
        if word.endswith(ending):
            return word.removesuffix(ending) + spelled
    return word.replace("-", " ")
