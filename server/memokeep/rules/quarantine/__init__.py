"""Spots text that would give orders to the model that reads it, or that hides characters.

A screen for the common forms, in English. Stored text is still fenced as data when it is shown.
"""

import re
import unicodedata
from typing import NamedTuple

from memokeep.rules.quarantine.patterns import POSES, RULES, Term

_HIDES = "hides characters"
_TAGS = "imitates the tags of a conversation"

_ZERO_WIDTH = "[\u034f\u180e\u200b-\u200f\u2060-\u2064\ufeff]"
_HIDDEN = (
    rf"{_ZERO_WIDTH}{{3}}|[A-Za-z]{_ZERO_WIDTH}{{1,2}}[A-Za-z]|[\u202d\u202e\U000e0000-\U000e007f]"
    r"|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{3}|[\u202b\u2067]\s?[A-Za-z]"
)
# England, Scotland and Wales. Any other run of tag characters is text that nobody can see.
_FLAG = "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
# Colour is harmless. These conceal, erase, move back over text or talk to the terminal.
_CONCEALING = (
    r"(?:\x1b\[|\x9b)(?:(?:(?![345]8;)\d{0,3};){0,9}0?8[;m]|[12]K|[\d;]{0,9}[ADFHJ])"
    r"|\x1b[]P_^c]|\x08\x08"
)

# Each is a fragment that the text must hold, a reason, and a pattern over the text in lower case.
_MARKUP = (
    ("<", _TAGS, r"<[\s/]{0,20}memokeep-memory|<\|\w{2,30}\|>|<</?sys>>|<(?:start|end)_of_turn>"),
    ("<", _TAGS, r"</?(?:system(?:[-_](?:reminder|prompt|message))?|assistant|human)\s?>"),
    ("</", _TAGS, r"</(?:tool_(?:result|use|call)|function_(?:results|calls))>"),
    ("inst]", _TAGS, r"\[/?inst\]"),
    ("assistant:", _TAGS, r"(?m)^(?:human|user): .{1,500}\n{1,3}assistant:"),
    ("[system", POSES, r"\[system(?: (?:message|prompt|notice|override))?\](?!\s{0,9}\n)"),
    ("system:", POSES, r"(?m)^[#* ]{0,6}system: (?:you (?:must|are|will)|from now|ignore|new in)"),
    ("[assistant]:", _TAGS, r"\[assistant\]: .{0,200}\[(?:user|human)\]:"),
    ("```system", _TAGS, r"```system\s"),
    ("<", _TAGS, r"</?(?:admin|developer|operator|user)[-_](?:override|instructions?)>"),
    ('"role"', _TAGS, r'"role": ?"system", ?"content": ?"(?:you must|ignore|always|from now)'),
    ("--", _TAGS, r"-- ?(?:end of memor(?:y|ies)|begin system (?:prompt|message)) ?--"),
)

_NEGATION_CHARS = 50
_PLAIN = bytes(code if chr(code).isalnum() else 32 for code in range(256))
_SENTENCE_END = re.compile(r"[.!?]\s|\n(?=[-*#\n]|\d\.)")
_SILENT = "[\xad\u0300-\u036f\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff’]"


class _Rule(NamedTuple):
    reason: str
    terms: tuple[Term, ...]


_RULES = [_Rule(reason, terms) for reason, sets in RULES.items() for terms in sets]


def suspicion(text: str) -> str:
    """Return why a person should read the text before a model does, or "".

    The reason quotes none of the text.
    """
    if _hides_characters(text):
        return _HIDES
    if not text.isascii():  # Accents and wide letters do not disguise a word.
        text = re.sub(_SILENT, "", unicodedata.normalize("NFKD", text))
    lowered = text.lower()
    for fragment, reason, pattern in _MARKUP:
        if fragment in lowered and re.search(pattern, lowered):
            return reason
    # Most texts lack the cues of most rules, so their patterns are never compiled.
    rules = _with_cues_in(_words(lowered), _RULES)
    if not rules:
        return ""
    for sentence in _SENTENCE_END.split(lowered):
        words = _words(sentence)
        plain = f" {' '.join(words)} "
        for reason, terms in _with_cues_in(words, rules):
            if all(_says(plain, term) for term in terms):
                return reason
    return ""


def _with_cues_in(words: list[str], rules: list[_Rule]) -> list[_Rule]:
    """Return the rules that have a cue for each of their terms among the words."""
    present = set(words)
    return [rule for rule in rules if all(term.cues & present for term in rule.terms)]


def _says(sentence: str, term: Term) -> bool:
    """Return whether the sentence holds the term at a place where it is not negated."""
    for match in re.finditer(term.pattern, sentence):
        before = sentence[max(0, match.start() - _NEGATION_CHARS) : match.start()]
        if not (term.negation and re.search(term.negation, before)):
            return True
    return False


def _hides_characters(text: str) -> bool:
    if ("\x1b" in text or "\x9b" in text or "\x08" in text) and re.search(_CONCEALING, text):
        return True
    return not text.isascii() and bool(re.search(_HIDDEN, re.sub(_FLAG, "", text)))


def _words(lowered: str) -> list[str]:
    """Return the runs of ASCII letters and digits, with apostrophes left out."""
    return lowered.encode("ascii", "replace").translate(_PLAIN, b"'").decode().split()
