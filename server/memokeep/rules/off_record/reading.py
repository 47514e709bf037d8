"""Brings a prompt to the one spelling and punctuation that the phrases are written in."""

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
_MARKS = {"'’‘´`*": "", "-": " ", ",:;()[]—–…": " , ", "!\n": " . ", "?": " ? ", '"“”': ' , " , '}
# Reading goes word by word, so the middle of a long paste is read only around these.
_LANDMARKS = "t rememb|t record|t save|t store|t log|t keep|the record|r memory|forget i|n you and"
_TYPED_ENDS, AROUND, _MOST_SIGHTINGS = 4_000, 100, 20


def worth_reading(prompt: str) -> str:
    text = prompt.lower()
    if len(text) <= 2 * _TYPED_ENDS:
        return text
    parts = [text[:_TYPED_ENDS], text[-_TYPED_ENDS:]]
    for landmark in _LANDMARKS.split("|"):
        place = _TYPED_ENDS - AROUND
        for _ in range(_MOST_SIGHTINGS):
            if (place := text.find(landmark, place + 1)) < 0:
                break
            parts.append(text[place - AROUND : place + AROUND])
    return "\n".join(parts)


def plain(text: str) -> str:
    """Mended words with a space on each side, and punctuation cut down to that of `_MARKS`."""
    text = text.replace(" - ", " , ")
    spaced = f"{text} ".translate({ord(mark): new for old, new in _MARKS.items() for mark in old})
    words = spaced.replace("...", " , ").replace(". ", " . ").split()
    plain = f" . {' '.join(map(_mended, words))} . "
    for meant, spellings in _SPELLINGS.items():
        for typed in spellings.split("|"):
            plain = plain.replace(f" {typed} ", f" {meant} ")
    return plain


def _mended(word: str) -> str:
    """Undoes one dropped, doubled or swapped letter."""
    for meant in _OFTEN_MISTYPED:
        if word[0] == meant[0] and abs(len(word) - len(meant)) < 2 and set(word) == set(meant):
            return meant
    return word
