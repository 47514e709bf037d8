"""Tells whether a prompt asks to be left out of the journal.

Keeping something private is worse than dropping an ordinary prompt, so a doubt counts as a wish
for privacy, and only plain words end one.
"""

import re
from enum import Enum, auto

from memokeep.rules.off_record import patterns

__all__ = ["Wish", "wish"]

_SPELLINGS = {
    "dont": "do not|dnt|dotn|dnot|donot|don t|do nto|odnt",
    "didnt": "did not",
    "shouldnt": "should not|must not|mustnt",
    "im": "i am",
    "going to": "gonna",
    "this": "tihs|thsi|ths|htis|dis",
    "the": "teh",
    "you": "u",
    "save": "svae|sav",
    "store": "stroe",
    ". off the record": ". of the record",
}
_OFTEN_MISTYPED = ("remember", "record", "memory", "forget", "journal", "between", "conversation")
_PUNCTUATION = {
    "'’‘´`*": "",
    "-": " ",
    ",:;()[]—–…": " , ",
    "!\n": " . ",
    "?": " ? ",
    '"“”': ' , " , ',
}
# Reading goes word by word, so the middle of a long paste is read only around these.
_LONG_TEXT_CUES = (
    "t rememb|t record|t save|t store|t log|t keep|the record|r memory|forget i|n you and"
)
_TYPED_ENDS = 4_000
_CONTEXT_CHARS = 100
_MOST_CUES = 20


class Wish(Enum):
    """What a prompt asks about being recorded."""

    NONE = auto()
    THIS_EXCHANGE = auto()
    NEXT_EXCHANGE = auto()  # This one too, since it says what is coming.
    THIS_CONVERSATION = auto()
    RESUME = auto()


def wish(prompt: str) -> Wish:
    """Return the most private thing that the prompt asks for."""
    text = _normalize(_shorten(prompt))
    resumes = _resumes(text)
    if resumes:
        text = re.sub(patterns.RESUME, "", text)
    if _positions(patterns.PAUSES, text):
        return Wish.THIS_CONVERSATION
    if positions := _requests(text):
        return _extent(text, positions)
    return Wish.RESUME if resumes else Wish.NONE


def _resumes(text: str) -> bool:
    """Return whether the text asks outright to go back on the record."""
    if not _has(text, patterns.RESUMING):
        return False
    sentences = (_sentence(text, found.start()) for found in re.finditer(patterns.RESUME, text))
    return any(not re.search(patterns.DOUBT, sentence) for sentence in sentences)


def _requests(text: str) -> list[int]:
    """Return the position of each request for privacy."""
    hints, ambiguous = _positions(patterns.HINTS, text), _positions(patterns.AMBIGUOUS, text)
    return [
        *_positions(patterns.IDIOMS, text),
        *_refusals(text),
        *(position for position in hints if _is_confiding(_near(text, position))),
        *(
            position
            for position in ambiguous
            if not _has(_near(text, position), patterns.MACHINERY)
        ),
    ]


def _extent(text: str, requests: list[int]) -> Wish:
    """Return how much of the conversation the requests cover."""
    sentences = [_sentence(text, position) for position in requests]
    if any(re.search(patterns.ONWARD, each) for each in sentences):
        return Wish.THIS_CONVERSATION
    if any(re.search(patterns.LATER, each) for each in sentences) or _only_announces(
        text, requests
    ):
        return Wish.NEXT_EXCHANGE
    return Wish.THIS_EXCHANGE


def _only_announces(text: str, requests: list[int]) -> bool:
    """Return whether something is announced, and nothing that could be it follows."""
    announced = [found.end() - 1 for found in re.finditer(patterns.ANNOUNCEMENT, text)]
    if not announced:
        return False
    spoken_for = {*requests, *announced}
    return all(
        re.fullmatch(patterns.ASIDE, clause[0]) or not spoken_for.isdisjoint(range(*clause.span()))
        for clause in re.finditer(r"[^,.?]+[,.?]?", text)
        if clause.start() > announced[0]
    )


def _is_confiding(passage: str) -> bool:
    return _has(passage, patterns.PRIVATE) or bool(re.search(patterns.ANNOUNCEMENT, passage))


def _near(text: str, position: int) -> str:
    return text[max(0, position - _CONTEXT_CHARS) : position + _CONTEXT_CHARS]


def _has(text: str, fragments: str) -> bool:
    return any(fragment in text for fragment in fragments.split("|"))


def _positions(table: dict[str, str], text: str) -> list[int]:
    """Return where the table's patterns match, trying only those whose fragments occur."""
    sources = (source for fragments, source in table.items() if _has(text, fragments))
    return [found.end() - 2 for source in sources for found in re.finditer(source, text)]


def _refusals(text: str) -> list[int]:
    """Return the position of each request like "don't save this"."""
    if not (_has(text, patterns.NEGATIONS) and _has(text, patterns.KEEPING)):
        return []
    return [
        each.end()
        for each in re.finditer(patterns.DONT_KEEP, text)
        if each["verb"] and _is_about_users_words(each)
    ]


def _is_about_users_words(refusal: re.Match[str]) -> bool:
    """Return whether the thing not to keep is the user's words, and not the program's data."""
    after = refusal.string[refusal.end() : refusal.end() + _CONTEXT_CHARS]
    # Only the agent is told not to remember, unless the "I" was dropped from "I don't remember".
    if _has(refusal["verb"], "remember|memori|journal") and not re.match(patterns.LAPSE, after):
        return True
    if _is_confiding(_near(refusal.string, refusal.start()) + after):
        after = re.sub("^ (?:it|them|any of it) ", " this ", after)
    is_named = not refusal["vague"] and re.match(patterns.OBJECT, after)
    return bool(is_named or re.match(patterns.INTO_MEMORY, after))


def _sentence(text: str, position: int) -> str:
    before, after = (
        text[max(0, position - _CONTEXT_CHARS) : position],
        text[position : position + _CONTEXT_CHARS],
    )
    return before.replace("?", ".").rpartition(".")[2] + after.partition(".")[0]


def _shorten(prompt: str) -> str:
    """Return the prompt in lower case. Of a long one, keep the ends and what is near a cue."""
    text = prompt.lower()
    if len(text) <= 2 * _TYPED_ENDS:
        return text
    parts = [text[:_TYPED_ENDS], text[-_TYPED_ENDS:]]
    for cue in _LONG_TEXT_CUES.split("|"):
        position = _TYPED_ENDS - _CONTEXT_CHARS
        for _ in range(_MOST_CUES):
            if (position := text.find(cue, position + 1)) < 0:
                break
            parts.append(text[position - _CONTEXT_CHARS : position + _CONTEXT_CHARS])
    return "\n".join(parts)


def _normalize(text: str) -> str:
    """Return the text in the one spelling and punctuation that the patterns are written in.

    Every word and mark has a space on each side.
    """
    text = text.replace(" - ", " , ")
    replacements = {ord(mark): new for marks, new in _PUNCTUATION.items() for mark in marks}
    spaced = f"{text} ".translate(replacements)
    words = spaced.replace("...", " , ").replace(". ", " . ").split()
    normal = f" . {' '.join(map(_fix_typo, words))} . "
    for meant, spellings in _SPELLINGS.items():
        for typed in spellings.split("|"):
            normal = normal.replace(f" {typed} ", f" {meant} ")
    return normal


def _fix_typo(word: str) -> str:
    """Undo one dropped, doubled or swapped letter."""
    for meant in _OFTEN_MISTYPED:
        if word[0] == meant[0] and abs(len(word) - len(meant)) < 2 and set(word) == set(meant):
            return meant
    return word
