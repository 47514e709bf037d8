"""Splits a prompt into sentences, list items and code, each with its position in the prompt."""

import re
from collections.abc import Iterator
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from memokeep.rules import authorship


class Form(Enum):
    """The kind of text that a line holds."""

    PROSE = auto()
    ITEM = auto()
    FENCE = auto()
    OUTPUT = auto()  # Logs, shell sessions, quotations and code that nobody fenced.


class Gap(IntEnum):
    """What separates a sentence from the one before it."""

    SPACE = auto()
    LINE = auto()
    PARAGRAPH = auto()


class Sentence(NamedTuple):
    """A sentence, list item or block of code, at `start` in the prompt.

    `words` is what rules read: lower case, with quotations blanked, and as long as the original.
    """

    words: str
    start: int
    form: Form
    gap: Gap

    @property
    def end(self) -> int:
        """The position in the prompt just after the sentence."""
        return self.start + len(self.words)

    def part(self, start: int, end: int | None = None) -> "Sentence":
        """Return a slice of the sentence, with its own position in the prompt."""
        return self._replace(words=self.words[start:end], start=self.start + start)


_PLAIN_SIGNS = dict(zip("’‘´\r\t\xa0：，", "'''   :,", strict=True))

_BLANK = "_"
_QUOTATION = re.compile(
    r"""
    (?=[`~"“«「'/<]) (?:  # Looking at the first character alone is much quicker.
      (?P<fence> (?P<marks>`{3,}+|~{3,}+|\"{3}) .*? (?:(?P=marks)|\Z) )
    | (?<!\w) `[^`\n]++`
    | (?<![\w"]) "[^"]*+"?
    | “[^”"]*+[”"]? | «[^»]*+»? | 「[^」]*+」?
    | (?<![\w']) '(?=\w) (?:[^'\n]|'(?=\w)){1,400}+ '
    | (?<!\S) /\*\s .*? (?:\*/|\Z) | <!-- .*? (?:-->|\Z)
    )
    """,
    re.VERBOSE | re.DOTALL,
)
_FENCES = ("```", "~~~", '"""', authorship.PASTE_OPENING)
_ITEM = re.compile(r" *+(?:[-*•–]|\d{1,2}[.)]|[a-z]\)) ")
_OUTPUT = re.compile(
    r"""
      ^(?:\ {4}|\ *+(?:[>#{}|+]|[$%❯➜]\ |//|/\*|<[a-z!/]|=+>|@@|--|===|diff\ --|\[[^\]]*+\]))
    | ^\ *+(?:\d{4}-\d\d-\d\d|\d\d?:\d\d|traceback\ \(|npm\ (?:warn|err|notice)|\w++@[\w.-]++[: ])
    | ^\ *+(?:error|warning|warn|info|debug|fatal|hint|remote|notice)(?::|\[|\ \ )
    | ^\ *+(?:failed\ \S+::|\S+\.\w++:\d+:|(?:def|class|function)\ \w++[(:]|[\w.]++\(.*\);?$)
    | ^\ *+(?:const|let|var|val)\ \w++\ ?(?:[=:]|by\ )
    """,
    re.VERBOSE,
)
_CODE_ENDINGS = ("{", "}", ");")
_STOP = re.compile(r"(?<![.!?])[.!?]++[)*]*+ ++|[。！？]++ *+")
_ABBREVIATION = re.compile(
    r"\b(?:e\.g|i\.e|eg|ie|vs|cf|approx|incl|excl|esp|dr|mr|mrs|ms|prof|st|ver|v|fig|dept|z\.b)\Z"
    r"|\s\Z|\./\.*\Z"
)
# These can also end a sentence, so the next letter decides.
_FINAL_ABBREVIATION = re.compile(r"(?:\b(?:etc|inc|ltd|corp|co|min|max|sec|no)|\b\w\.[a-z])\Z")
_LONGEST_ABBREVIATION = 8


def split(text: str) -> list[Sentence]:
    """Return the sentences of the text in order. Only lines of prose are cut into several."""
    # Pastes go first, or a stray quotation mark before one would end inside it.
    folded = _QUOTATION.sub(_blanked, _folded(authorship.blank_pastes(text, _BLANK)))
    sentences: list[Sentence] = []
    position, gap = 0, Gap.PARAGRAPH
    for line in folded.split("\n"):
        words = line.strip()
        if words:
            start = position + len(line) - len(line.lstrip())
            form = Form.FENCE if text.startswith(_FENCES, start) else _form(line)
            whole = Sentence(words, start, form, gap)
            sentences.extend(_split_line(whole, text) if whole.form is Form.PROSE else [whole])
        gap = Gap.LINE if words else Gap.PARAGRAPH
        position += len(line) + 1
    return sentences


def _folded(text: str) -> str:
    """Return a text with plain signs, and with ASCII letters in lower case.

    `str.lower` can change a string's length, which would shift every slice after it.
    """
    for sign, plain in _PLAIN_SIGNS.items():
        text = text.replace(sign, plain)
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


def _blanked(quotation: re.Match[str]) -> str:
    return _BLANK * len(quotation[0])


def _form(line: str) -> Form:
    if _ITEM.match(line):
        return Form.ITEM
    is_output = _OUTPUT.match(line) or line.rstrip(" ").endswith(_CODE_ENDINGS)
    return Form.OUTPUT if is_output else Form.PROSE


def _split_line(line: Sentence, text: str) -> Iterator[Sentence]:
    start, gap = 0, line.gap
    for stop in _STOP.finditer(line.words):
        if stop.end() < len(line.words) and _ends_sentence(stop, text[line.start + stop.end()]):
            yield line.part(start, stop.start() + len(stop[0].rstrip()))._replace(gap=gap)
            start, gap = stop.end(), Gap.SPACE
    yield line.part(start)._replace(gap=gap)


def _ends_sentence(stop: re.Match[str], next_letter: str) -> bool:
    if not stop[0].startswith("."):
        return True
    before = stop.string[max(0, stop.start() - _LONGEST_ABBREVIATION) : stop.start()]
    if _ABBREVIATION.search(before):
        return False
    return next_letter.isupper() or not _FINAL_ABBREVIATION.search(before)
