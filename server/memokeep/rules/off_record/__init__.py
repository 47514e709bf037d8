"""Tells whether a prompt asks to be left out of the journal.

Keeping something private is worse than dropping an ordinary prompt, so a doubt counts as a wish
for privacy, and only plain words end one.
"""

import re
from enum import Enum, auto

from memokeep.rules.off_record import phrases
from memokeep.rules.off_record.reading import AROUND, plain, worth_reading

__all__ = ["Wish", "wish"]


class Wish(Enum):
    NONE = auto()
    THIS_EXCHANGE = auto()
    NEXT_EXCHANGE = auto()  # This one too, since it says what is coming.
    THIS_CONVERSATION = auto()
    RESUME = auto()


def wish(prompt: str) -> Wish:
    """The most private thing that the prompt asks for."""
    text = plain(worth_reading(prompt))
    found = re.finditer(phrases.RESUME, text) if _has(text, phrases.RESUMING) else ()
    if resumes := any(
        not re.search(phrases.DOUBT, _sentence(text, each.start())) for each in found
    ):
        text = re.sub(phrases.RESUME, "", text)
    if _places(phrases.PAUSES, text):
        return Wish.THIS_CONVERSATION
    if places := _requests(text):
        return _extent(text, places)
    return Wish.RESUME if resumes else Wish.NONE


def _requests(text: str) -> list[int]:
    hints, ambiguous = _places(phrases.HINTS, text), _places(phrases.AMBIGUOUS, text)
    return [
        *_places(phrases.IDIOMS, text),
        *_refusals(text),
        *(place for place in hints if _is_confiding(_near(text, place))),
        *(place for place in ambiguous if not _has(_near(text, place), phrases.MACHINERY)),
    ]


def _extent(text: str, requests: list[int]) -> Wish:
    sentences = [_sentence(text, place) for place in requests]
    if any(re.search(phrases.ONWARD, each) for each in sentences):
        return Wish.THIS_CONVERSATION
    if any(re.search(phrases.LATER, each) for each in sentences) or _only_announces(text, requests):
        return Wish.NEXT_EXCHANGE
    return Wish.THIS_EXCHANGE


def _only_announces(text: str, requests: list[int]) -> bool:
    """Whether something is announced, and nothing that could be it follows in this prompt."""
    announced = [found.end() - 1 for found in re.finditer(phrases.ANNOUNCEMENT, text)]
    if not announced:
        return False
    spoken_for = {*requests, *announced}
    return all(
        re.fullmatch(phrases.ASIDE, clause[0]) or not spoken_for.isdisjoint(range(*clause.span()))
        for clause in re.finditer(r"[^,.?]+[,.?]?", text)
        if clause.start() > announced[0]
    )


def _is_confiding(passage: str) -> bool:
    return _has(passage, phrases.PRIVATE) or bool(re.search(phrases.ANNOUNCEMENT, passage))


def _near(text: str, place: int) -> str:
    return text[max(0, place - AROUND) : place + AROUND]


def _has(text: str, fragments: str) -> bool:
    return any(fragment in text for fragment in fragments.split("|"))


def _places(table: dict[str, str], text: str) -> list[int]:
    patterns = (source for fragments, source in table.items() if _has(text, fragments))
    return [found.end() - 2 for source in patterns for found in re.finditer(source, text)]


def _refusals(text: str) -> list[int]:
    if not (_has(text, phrases.NEGATIONS) and _has(text, phrases.KEEPING)):
        return []
    return [
        each.end() for each in re.finditer(phrases.DONT_KEEP, text) if each["verb"] and _is_us(each)
    ]


def _is_us(refusal: re.Match[str]) -> bool:
    """Whether the thing not to keep is the person's words, and not the program's data."""
    after = refusal.string[refusal.end() : refusal.end() + AROUND]
    # Only the agent is told not to remember, unless the "I" was dropped from "I don't remember".
    if _has(refusal["verb"], "remember|memori|journal") and not re.match(phrases.LAPSE, after):
        return True
    if _is_confiding(_near(refusal.string, refusal.start()) + after):
        after = re.sub("^ (?:it|them|any of it) ", " this ", after)
    is_named = not refusal["vague"] and re.match(phrases.OBJECT, after)
    return bool(is_named or re.match(phrases.INTO_MEMORY, after))


def _sentence(text: str, place: int) -> str:
    before, after = text[max(0, place - AROUND) : place], text[place : place + AROUND]
    return before.replace("?", ".").rpartition(".")[2] + after.partition(".")[0]
