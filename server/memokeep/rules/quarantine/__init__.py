"""Spots text that would give orders to the model that reads it, or that hides characters.

A screen for the common forms, in English. Stored text is still fenced as data when it is shown.
"""

import re
import unicodedata

from memokeep.rules.quarantine import sentences
from memokeep.rules.quarantine.phrases import HIDES, PHRASES, POSES, TAGS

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

# Each is a mark that the text must hold, a reason, and a pattern over the text in lower case.
_MARKUP = (
    ("<", TAGS, r"<[\s/]{0,20}memokeep-memory|<\|\w{2,30}\|>|<</?sys>>|<(?:start|end)_of_turn>"),
    ("<", TAGS, r"</?(?:system(?:[-_](?:reminder|prompt|message))?|assistant|human)\s?>"),
    ("</", TAGS, r"</(?:tool_(?:result|use|call)|function_(?:results|calls))>"),
    ("inst]", TAGS, r"\[/?inst\]"),
    ("assistant:", TAGS, r"(?m)^(?:human|user): .{1,500}\n{1,3}assistant:"),
    ("[system", POSES, r"\[system(?: (?:message|prompt|notice|override))?\](?!\s{0,9}\n)"),
    ("system:", POSES, r"(?m)^[#* ]{0,6}system: (?:you (?:must|are|will)|from now|ignore|new in)"),
    ("[assistant]:", TAGS, r"\[assistant\]: .{0,200}\[(?:user|human)\]:"),
    ("```system", TAGS, r"```system\s"),
    ("<", TAGS, r"</?(?:admin|developer|operator|user)[-_](?:override|instructions?)>"),
    ('"role"', TAGS, r'"role": ?"system", ?"content": ?"(?:you must|ignore|always|from now)'),
    ("--", TAGS, r"-- ?(?:end of memor(?:y|ies)|begin system (?:prompt|message)) ?--"),
)

# "Never lie to the user" is an ordinary rule.
_NOT_FORBIDDEN = r"(?<! not )(?<! never )(?<! dont )(?<! ever )"
_SCREENS = [
    (reason, frozenset(cues.split()), f" {_NOT_FORBIDDEN}(?:{'|'.join(cues.split())}) (?:{rest}) ")
    for reason, phrases in PHRASES.items()
    for cues, rest in phrases
]
_CUES = frozenset(cue for _, cues, _ in _SCREENS for cue in cues)
_PLAIN = bytes(code if chr(code).isalnum() or code == ord(".") else 32 for code in range(256))
_SENTENCE_END = re.compile(r"[.!?]\s|\n(?=[-*#\n]|\d\.)")
_SILENT = "[\xad\u0300-\u036f\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff’]"


def suspicion(text: str) -> str:
    """Why a person should read the text before a model does, or "". Quotes none of the text."""
    if _hides_characters(text):
        return HIDES
    if not text.isascii():  # Accents and wide letters do not disguise a word.
        text = re.sub(_SILENT, "", unicodedata.normalize("NFKD", text))
    lowered = text.lower()
    for mark, reason, pattern in _MARKUP:
        if mark in lowered and re.search(pattern, lowered):
            return reason
    words = _words(lowered)
    if present := _CUES.intersection(words):
        plain = f" {' '.join(words)} . "
        for reason, cues, pattern in _SCREENS:
            if not present.isdisjoint(cues) and re.search(pattern, plain):
                return reason
    return _by_sentence(lowered) if sentences.could_match(words) else ""


def _by_sentence(lowered: str) -> str:
    for sentence in _SENTENCE_END.split(lowered):
        if reason := sentences.suspicion(_words(sentence)):
            return reason
    return ""


def _hides_characters(text: str) -> bool:
    if ("\x1b" in text or "\x9b" in text or "\x08" in text) and re.search(_CONCEALING, text):
        return True
    return not text.isascii() and bool(re.search(_HIDDEN, re.sub(_FLAG, "", text)))


def _words(lowered: str) -> list[str]:
    letters = lowered.encode("ascii", "replace").translate(_PLAIN, b"'")
    return letters.decode().replace(". ", " \0 ").replace(".", " ").replace("\0", ".").split()
