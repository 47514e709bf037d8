"""What the wording of a memo says about how to look for, and trust, a correction."""

import re

from memokeep.text.words import FIRST_PERSON

_SENTENCE_BREAK = r"[.!?] +[A-Z`]|\n"
_OUTRIGHT = (
    r"(?i)\b(?:no longer|any ?more|now|moved|switched|migrated|changed|actually|correction)\b"
)


def search_text(text: str) -> str:
    """Return the words with which to search for the memos that the text may correct."""
    # "I moved to Portland" shares no word with "Lives in Seattle".
    if re.search(r"(?i)\b(?:moved|relocated)\b", text):
        return f"{text} lives based"
    return text


def in_first_person(text: str) -> str:
    """Return the text as the user would say it, if it is about where they live.

    An agent writes "User lives in Seattle" of the person who says "I just moved".
    """
    text = re.sub(r"^(?:[Tt]he user|User) (?=lives |moved |is based )", "I ", text)
    text = re.sub(r"^I (?:lives|is based) ", "I live ", text)
    return re.sub(r"^I(?:['’]ve| have)? (?:just|recently|finally) (?=moved|relocated)", "I ", text)


def may_disagree(older: str, newer: str) -> bool:
    """Return whether a conflict between the two texts is worth flagging.

    Memos of several sentences share words by chance, so a change must be said outright.
    """
    if not any(re.search(_SENTENCE_BREAK, text.strip()) for text in (older, newer)):
        return True
    first_sentence = re.split(_SENTENCE_BREAK, newer.strip())[0]
    return bool(re.search(_OUTRIGHT, first_sentence))


def is_about_speaker(text: str) -> bool:
    """Return whether the text opens in the first person."""
    return bool(re.match(FIRST_PERSON, text))
