"""A short sentence, taken apart just far enough to tell its subject from its value."""

import re
from enum import Enum, auto
from typing import NamedTuple

from memokeep.rules.corrections import lexicon
from memokeep.rules.corrections.lexicon import stem
from memokeep.rules.sameness import plain_words

_APOLOGY = (
    r"(?i)^(?:\W*(?:actually|correction|sorry|oops|whoops|my (?:mistake|bad)|i was wrong|wait|no,"
    r"|nope|scratch that|update:|edit:|i mis\w+|i (?:got|had) (?:that|it) wrong|turns out|hmm|ah"
    r"|to correct (?:myself|that)|(?:small|quick) (?:correction|fix)|typo\w*(?: earlier)?|i meant"
    r"|(?:that|it) was wrong|my error|ignore (?:that|what i said)|hang on|hold on|oh|hm+|got that wrong\w* ?\w*|my fault"
    r"|i (?:told|gave) you (?:the )?wrong[^,:.]*|let me correct (?:that|myself)|in fact)(?!\w))+\W*"
)
_LEAD_IN = (
    r"(?i)^(?:(?:fyi|btw|ok(?:ay)?|so|well|heads[ -]up|note:|good news|just so you know|finally"
    r"|(?:as of|since|starting|from) (?:this|last|next)? ?\w+(?: on)?(?=,| [A-Z]| we| the)|today,"
    r"|yesterday|(?:last|this) (?:week|month|night|morning|sprint)|going forward|these days)\b\W*)+"
)
_TRAILING_TIME = r"(?i) (?:yesterday|today|(?:last|this) (?:week|month|night|morning|sprint))$"
_IN_TRUTH = r"(?i),? (?:actually|in fact|really),?(?= )"
# A reason or a remark follows one of these. It is no part of what is claimed.
_ASIDE = r"(?i)[,;] (?!not\b)| [-–—] | \(| (?:because|since|so that|so|now that|when (?:he|she|they))\b|[.!] "
_NO_LONGER = r"(?i)\bany ?more\b|\b(?:any )?longer\b(?! than)|\bafter all\b|\bfrom now on\b"
_PAST = (
    r"(?i)\b(?:was|were|had|caused|found|won|went|took|ran|hit|broke|peaked|failed|happened|lasted"
    r"|slowed|crashed|reached|fixed|shipped|scored)\b"
)
_DESCRIBES = (
    r"\b(?:is|are) (?:an? [a-z]|very |too |(?:[a-z]+(?:ed|ing|ble|ive|ful|ous|only)"
    r"|slow|fast|big|large|small|huge|old|new|flaky|broken|down|private|public|free|stale|critical|internal"
    r"|important|different|experimental|optional|basic)\b)"
)
_SHORT_IS = (
    r"(?i)(?<=\w)['’]s (?=(?:on|in|at|the|an?|now|called|actually|\d+|(?-i:[A-Z][a-z]+ \d))\b)"
)


class Kind(Enum):
    MEASURE = auto()  # 30 days, 9:30, Fridays
    NUMBER = auto()  # A port, a version, a floor
    PATH = auto()
    WORD = auto()


class Statement(NamedTuple):
    words: tuple[str, ...]  # Stemmed, without articles, a leading apology or a trailing remark.
    all_words: tuple[str, ...]
    names: frozenset[str]  # The words that were capitalised.
    corrects: bool  # It opens by taking something back.
    is_event: bool
    is_whole: bool  # Nothing follows the claim.
    is_definite: bool  # "Is the lead", of which there is one.
    withdraws: bool  # "No longer", "stopped".
    is_labelled: bool  # "Warehouse: Redshift".
    is_description: bool  # "Is slow" or "is a monolith", which leave room for more.

    @property
    def content(self) -> frozenset[str]:
        return telling(self.words)

    @property
    def verb_at(self) -> int | None:
        """The first verb after a subject. "Build", "host" and the like are also nouns."""
        verbs = self.verbs
        found = [at for at, word in enumerate(self.words) if at and word in verbs]
        certain = [at for at in found if self.words[at] in lexicon.BE]
        return next(iter(certain or found), None)

    @property
    def verbs(self) -> frozenset[str]:
        """The known verbs, and any word where only a verb can stand."""
        pairs = zip(self.words, self.words[1:], strict=False)
        return lexicon.VERBS | {word for before, word in pairs if before in ("i", "we")}

    @property
    def subject(self) -> frozenset[str]:
        return telling(self.words[: self.verb_at or 0])

    @property
    def is_negative(self) -> bool:
        # "Out" denies only in "leave it out", and "drop" or "skip" only as the opening order.
        weak = {"out"} if "leav" not in self.words else set()
        denials = [
            w
            for at, w in enumerate(self.words)
            if w in lexicon.NEGATIONS - weak and (at < 2 or w not in ("drop", "skip", "omit"))
        ]
        return len(denials) % 2 == 1


def parse(text: str) -> Statement:
    text = " ".join(text.split()).rstrip(".!")
    said = re.sub(_APOLOGY, "", text)
    said = re.sub(_IN_TRUTH, "", said)
    corrects = said != text
    said = re.sub(_TRAILING_TIME, "", re.sub(_LEAD_IN, "", said))
    # "In CI, uploads go to tmp" opens with its setting, and that is part of the claim.
    joined = re.sub(r"(?i)^((?:in|on|for|at|instead of) [^,]{1,40}|\w+), ", r"\1 | ", said)
    joined = re.sub(r"(?i),( not )", r"\1", joined)
    claim, *remarks = re.split(_ASIDE, joined, maxsplit=1)
    dated = re.search(r"\b(?:19|20)\d\d\b", said) or lexicon.MONTHS & set(words_of(said))
    return Statement(
        words_of(claim),
        words_of(joined),
        frozenset(stem(name.lower()) for name in re.findall(r"\b[A-Z]\w+", said)),
        corrects,
        bool(
            re.search(_PAST, claim)
            or (dated and re.match(r"(?:we )?\w+ed\b", said))
            or (dated and re.match(r"\S*\d\S*:|\w+ \d+:", said))
        ),
        not remarks,
        bool(re.search(r"(?i)\bis (?:now )?(?:the|our|my|responsible|in charge) ", claim)),
        bool(re.search(rf"{_NO_LONGER}|\b(?:stopped|quit|dropped)\b", claim)),
        bool(
            re.fullmatch(
                r"(?!(?:note|todo|tip|bug|rule|lesson|gotcha|idea|fyi)s?:)[\w ]+(?::| =) \S+(?: \S+)?",
                claim.lower(),
            )
        ),
        bool(re.search(_DESCRIBES, claim)),
    )


def words_of(text: str) -> tuple[str, ...]:
    text = re.sub(_SHORT_IS, " is ", re.sub(_NO_LONGER, "", text))
    text = re.sub(r"(?<=\S): ", " is ", text).replace(" = ", " is ")
    found = (stem(word.lower().removesuffix("'s")) for word in plain_words(text))
    return tuple(
        "is" if word in lexicon.BE else word for word in found if word not in ("the", "a", "an")
    )


def telling(words: tuple[str, ...]) -> frozenset[str]:
    return frozenset(words) - lexicon.EMPTY - {"|"}


def kind_of(words: tuple[str, ...], following: tuple[str, ...] = ()) -> Kind:
    counts = any(
        word in lexicon.NUMBERS or re.match(r"[$€£v~]?\d|[a-z+]{1,4}\d+$", word) for word in words
    )
    has_unit = any(
        word in lexicon.UNITS or re.fullmatch(r"[$€£]\d.*|\d+:\d\d.*|[\d.]+(?:%|[a-z]{1,2})", word)
        for word in (*words, *following[:1])
    )
    # In "has 200 testers" the number counts what follows it.
    has_unit |= (
        words[-1][0].isdigit()
        and bool(following)
        and following[0] not in lexicon.EMPTY | lexicon.VERBS
    )
    if (
        counts and has_unit and not re.search(r"\d(?:st|nd|rd|th)", words[0])
    ) or lexicon.WHEN & set(words):
        return Kind.MEASURE
    if any(re.search(r"[a-z_~.][/\\]|[/\\][a-z_.]|[a-z]\.[a-z]{2}", word) for word in words):
        return Kind.PATH
    return Kind.NUMBER if counts else Kind.WORD
