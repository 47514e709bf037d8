"""Splits text into words, each with what stood around it."""

import re
from typing import NamedTuple

UNSPACED = "\u0e01-\u0e4e\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963])"
# A path may be written in any script. Elsewhere a change of script ends a word.
_WORD = re.compile(
    rf"[{UNSPACED}]+(?:\.[a-z]{{1,4}}\b)?"
    rf"|(?:\.{{1,2}}/|~/|(?<![\w.])[./@]|--?(?=[a-z]))?\.?{_LETTER}+"
    rf"(?:/[{UNSPACED}]+|(?:://|::|/\.|/@|[-./:@'’\\]){_LETTER}+)*(?:/|\+\+|#(?!\w))?"
)
# After these a capital proves nothing: a sentence, a quotation, a list item or a cell begins.
_OPENS = re.compile(r"""[.!?:;\n|"“‘'«»•>#\[=—–…。]|[-*+)]\s|[^\x00-\u2025\s]""")
TITLES = ("dr", "mr", "mrs", "ms")
_LONGEST_WORD = 200


class Token(NamedTuple):
    """A word, and the punctuation around it as flags."""

    text: str
    lower: str = ""
    joined: bool = False  # Only a space separates it from the word before.
    opening: bool = False  # It starts a sentence, a quotation, a list item or a cell.
    quoted: bool = False  # It stands in backticks.
    alone: bool = False  # Nothing else stands in those backticks, but for its arguments.
    called: bool = False  # A bracket follows it, as after a function.
    possessive: bool = False


_NOTHING = Token("")


def tokens(text: str) -> list[Token]:
    """Return the words of the text. A path, a URL or a dotted name is one word."""
    found: list[Token] = []
    end, quoted = 0, False
    for match in _WORD.finditer(text):
        word, gap = match[0], text[end : match.start()]
        end = match.end()
        if gap == ". " and found and found[-1].text.istitle() and found[-1].lower in TITLES:
            gap = " "
        if gap.count("`") % 2 == 1:
            quoted = not quoted
        possessive = word.endswith(("'s", "’s"))
        if len(word) > _LONGEST_WORD:
            word = ""
        elif possessive:
            word = word[:-2]
        joined = bool(found) and gap == " " and not found[-1].possessive
        opening = not found or (gap != " " and bool(_OPENS.search(gap)))
        called = text.startswith("(", end) and not text.startswith(("(s)", "(es)"), end)
        alone = quoted and gap.endswith("`") and text.startswith(("`", "("), end)
        found.append(Token(word, word.lower(), joined, opening, quoted, alone, called, possessive))
    return found


def before(words: list[Token], at: int) -> Token:
    """Return the previous word of the same phrase, or an empty one."""
    return words[at - 1] if words[at].joined else _NOTHING


def after(words: list[Token], at: int) -> Token:
    """Return the next word of the same phrase, or an empty one."""
    return words[at + 1] if at + 1 < len(words) and words[at + 1].joined else _NOTHING
