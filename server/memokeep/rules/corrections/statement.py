"""What every correction rule takes and returns: a parsed statement, and a verdict.

A sentence is taken apart just far enough to tell its subject from its value.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from memokeep.rules.corrections import lexicon
from memokeep.rules.corrections.claim import claim_of
from memokeep.rules.corrections.lexicon import stem
from memokeep.rules.corrections.values import MONTHS, Words, is_number
from memokeep.text.fingerprints import plain_words

_NO_LONGER = r"(?i)\b(?:any ?|(?<=no ))(?:more|longer)\b(?! than)|\bafter all\b|\bfrom now on\b"
_LATELY = r"(?i)\b(?:now|these days|nowadays|going forward|as of|from here on)\b|\binstead\b(?! of)"
_PAST = (
    r"(?i)\b(?:was|were|had|caused|found|won|went|took|ran|broke|peaked|failed|happened|lasted"
    r"|slowed|crashed|reached|scored|lost|spent|used to)\b"
    r"|(?<!is )(?<!are )\b(?:fixed|shipped|hit)\b"
    r"|(?<!is )(?<!are )\b(?:\w{3,}(?<!e)ed|br?ought|paid|sold|gave|made|sent) [$€£]?\d"
)
_YEAR = r"\b(?:19|20)\d\d\b"
_LOGGED = r"(?i)(?:we )?\w+ed\b|[^\s\d]*\d\S*[: ]|\w+ \d+:"
# In "Failed uploads are retried" the first word only describes the subject.
_LOG_ENTRY = (
    r"(?i)\W*+(?:\S+: (?=\w+ ))?(?:[a-z]{2,}(?<!e)ed|fix|fixes|update|upgrade|bump)\b"
    r"(?!(?: \S+){1,2} (?:is|are|must|should)\b)"
)
_CHOOSING = lexicon.stems("move switch migrate rename replace raise lower pin decide agree base")
_TIME_WORD = re.compile(r"(?i)(^|\b(?:the|my|our) |['’]s )(current|present|new|latest|newest) ")
_SAME_TIME = {"present": "current", "newest": "latest"}
_DESCRIBES = (
    r"\b(?:is|are) (?:now )?(?:an? [a-z]|very |too |(?!called|named)(?:[a-z]+(?:ed|ing|ble|ive|ful"
    r"|ous|ual|ial|only|ic|ant|ent|[gszp]{2}y|[klv]y|[ao]ry|[aiu]sy|[pr]ty|ady|acy|thy)"
    r"|slow|fast|big|large|small|huge|old|new|broken|down|private|public"
    r"|free|stale|critical|internal|experimental|optional|remote|local|full|cheap|safe)\b)"
)
_ONE_OF_MANY = (
    r"(?i)^(?:an?|one|some|there)\b|^(?:todo|tip|bug|issue|ticket|lesson|gotcha|idea|see)s?:"
    r"|\b(?:also|too$|another|as well|additionally|in addition"
    r"|sometimes|can(?!['’]t| not)|(?-i:may)(?! \d))\b"
)
_SHORT_IS = (
    r"(?i)(?<=\w)['’]s (?=(?:on|in|at|the|an?|now|called|\d+|[a-z]+day|(?-i:[A-Z][a-z]+ \d+))\b)"
)
# In "shard-a", "plan A" and "zone a is full" the letter is a name, not an article.
_LETTER_A = r"(?<=\w-)[aA]\b(?!-)|(?<=\w )A\b|(?<= )a(?= (?:is|has|[a-z]+s \d)|$)"
_ONE_UNIT = r"\ban?(?= (?:second|minute|hour|day|week|month|year)$)"
_CLAUSE_BREAK = r"(?i)[,;:.!?] | [-–—] |[()]| (?:and|but|so|because|unless|until|if|when) "
_ARTICLES = ("the", "a", "an")


class Statement(NamedTuple):
    """A short sentence, parsed."""

    text: str  # The claim as it was written.
    remark: str
    said: str  # All but the apology.
    words: Words  # Of the claim: stemmed, and without articles.
    all_words: Words
    names: frozenset[str]  # The words that were capitalised.
    verbs: frozenset[str]
    corrects: bool  # It takes something back.
    is_recent: bool  # "Now", "from here on".
    time_word: str  # "Current" in "my current shell is fish". It is not among the words.
    is_singular: bool  # Its subject is one thing: "the config lives", and not "tests live".

    @property
    def content(self) -> frozenset[str]:
        """The stems that say what the claim is about."""
        return content_words(self.words)

    @property
    def verb_at(self) -> int | None:
        """The position of the first verb after a subject. "Is" wins, as "build" may be a noun."""
        found = [at for at, word in enumerate(self.words) if at and word in self.verbs]
        certain = [at for at in found if self.words[at] == "is"]
        return next(iter(certain or found), None)

    @property
    def subject(self) -> frozenset[str]:
        """The content words before the verb."""
        return content_words(self.words[: self.verb_at or 0])

    @property
    def is_negative(self) -> bool:
        """Whether the claim is a denial. Two negations cancel."""
        return sum(self._denies(at) for at in range(len(self.words))) % 2 == 1

    @property
    def is_dated(self) -> bool:
        """Whether it names a year or a month."""
        return bool(re.search(_YEAR, self.text) or MONTHS.intersection(self.all_words))

    @property
    def is_event(self) -> bool:
        """Whether it reports something that happened, which stays true."""
        return bool(re.search(_PAST, self.text) or (self.is_dated and re.match(_LOGGED, self.text)))

    @property
    def is_log_entry(self) -> bool:
        """Whether it opens with what was done, as a changelog does: "Added a flag"."""
        return bool(re.match(_LOG_ENTRY, self.text)) and self.words[0] not in _CHOOSING

    @property
    def withdraws(self) -> bool:
        """Whether it says that something has stopped: "no longer", "dropped"."""
        return bool(re.search(rf"{_NO_LONGER}|\b(?:stop(?:ped)?|quit|dropped)\b", self.text))

    @property
    def is_description(self) -> bool:
        """Whether it is like "is slow" or "is a monolith", which leave room for more."""
        return bool(re.search(_DESCRIBES, self.text))

    @property
    def is_one_of_many(self) -> bool:
        """Whether it allows others beside it: "also", "one of", "can"."""
        return bool(re.search(_ONE_OF_MANY, self.text))

    def _denies(self, at: int) -> bool:
        word = self.words[at]
        if word == "out":
            return "leav" in self.words
        is_an_order = at < 2 or word not in ("drop", "skip", "omit")
        return word in lexicon.NEGATIONS and is_an_order


class Verdict(Enum):
    """What a new statement does to an older one."""

    REPLACES = auto()
    CONFLICTS = auto()  # Both are kept, and someone is asked.
    COEXISTS = auto()


# A new memo is judged against dozens of candidates, and would be parsed for each.
@lru_cache(maxsize=256)
def parse(text: str) -> Statement:
    """Return the statement that a memo makes."""
    claim = claim_of(text)
    timed = _TIME_WORD.search(claim.text)
    time_word = timed[2].lower() if timed else ""
    spelled = _spelled(_TIME_WORD.sub(r"\1", claim.text, count=1))
    words = _stemmed(spelled)
    all_words = words + _stemmed(_spelled(claim.remark))
    names = re.findall(r"\b[A-Z]\w+(?:-\d[\d.]*)?", f"{claim.text} {claim.remark}")
    verbs = _verbs(spelled, words)
    return Statement(
        text=claim.text,
        remark=claim.remark,
        said=claim.said,
        words=words,
        all_words=all_words,
        names=frozenset(stem(name.lower()) for name in names),
        verbs=verbs,
        corrects=claim.corrects,
        is_recent=bool(re.search(_LATELY, text)),
        time_word=_SAME_TIME.get(time_word, time_word),
        is_singular=_is_singular(spelled, verbs),
    )


def content_words(words: Words) -> frozenset[str]:
    """Return the stems that are not function words."""
    return frozenset(words) - lexicon.FUNCTION_WORDS


def clauses(said: Statement) -> list[Words]:
    """Return the stems of each clause."""
    return [_stemmed(_spelled(clause)) for clause in re.split(_CLAUSE_BREAK, said.said)]


def _spelled(text: str) -> list[str]:
    """Return the words in lower case, with other spellings of "is", "May" and "a" made distinct."""
    text = re.sub(_SHORT_IS, " is ", re.sub(_NO_LONGER, "", text))
    text = re.sub(r"(?<= )May\b|\bmay(?= \d)", "month5", re.sub(_ONE_UNIT, "one", text))
    text = re.sub(r"(?<=\S): | = ", " is ", re.sub(_LETTER_A, "α", text))
    return [word.lower().removesuffix("'s") for word in plain_words(text)]


def _stemmed(spelled: list[str]) -> Words:
    kept = (word for word in spelled if word and word not in _ARTICLES)
    return tuple("is" if word in lexicon.BE else stem(word) for word in kept)


def _verbs(spelled: list[str], words: Words) -> frozenset[str]:
    """Return the known verbs, and any word that stands where only a verb can."""
    found = {word for word in words if word in lexicon.VERBS}
    for before, word, after in zip(spelled, spelled[1:], [*spelled[2:], ""], strict=False):
        if before in ("i", "we") or _is_passive(before, word) or _is_active(before, word, after):
            found.add(stem(word))
    return frozenset(found - lexicon.NEGATIONS - {"now", "also", "still"})


def _is_singular(spelled: list[str], verbs: frozenset[str]) -> bool:
    """Return whether the subject is one thing, going by the form of its verb."""
    if "are" in spelled or "is" in spelled:
        return "are" not in spelled
    verb = next((word for word in reversed(spelled) if stem(word) in verbs), "")
    return spelled[:1] == ["i"] or verb.endswith("s")


def _is_passive(before: str, word: str) -> bool:
    return before in lexicon.BE | {"get", "gets"} and word.endswith("ed")


def _is_active(before: str, word: str, after: str) -> bool:
    """Return whether the word is a verb like "escalates" in "it escalates after 10 minutes"."""
    opens_object = after in (*_ARTICLES, "every", "after", *lexicon.PREPOSITIONS - {"of"})
    follows_noun = before not in lexicon.FUNCTION_WORDS - {"now"} and not is_number(before)
    is_object = stem(before) in lexicon.VERBS
    is_inflected = word.endswith("s") and not before.endswith("s")
    return is_inflected and follows_noun and not is_object and (opens_object or is_number(after))
