"""Finds the one run of words in which two sentences differ, and reads what stands around it.

The main question is whether that place has room for one value, or for many side by side.
"""

import re
from itertools import pairwise
from posixpath import basename
from typing import NamedTuple

from memokeep.rules.corrections import lexicon, values
from memokeep.rules.corrections.statement import Statement, content_words
from memokeep.rules.corrections.values import Kind, Words, kind_of

_LONGEST_VALUE = 4
_FILLERS = lexicon.stems("now currently nowadays | please instead")

MEANS = frozenset(("in", "on", "with", "by", "via", "through", "at"))
# One thing has one number or time after these.
_FIXING = lexicon.stems("is schedule start end expire require need sit live")
_RESIDING = lexicon.stems("live reside base")
_DOCUMENTS = lexicon.stems("file script")
_RECURRING_DAY = re.compile(r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)days\b")
_SERIES = lexicon.stems("iso rfc pep adr pr ticket issue bug")
_SERVED_TOGETHER = frozenset(("80", "443"))


class Frame(NamedTuple):
    """The words that two sentences share, around the old and the new value."""

    before: Words
    old: Words
    new: Words
    after: Words
    verbs: frozenset[str]

    @property
    def verb(self) -> str:
        """The verb that governs the value: "runs", and not "import", in "the import runs at 2"."""
        return next((word for word in reversed(self.before) if word in self.verbs), "")

    @property
    def complement(self) -> Words | None:
        """The shared words after "is", if they only begin a name: "acme" of "is acme-logs"."""
        found = [at for at, word in enumerate(self.before) if word == "is"]
        start = self.before[found[-1] + 1 :] if found else None
        is_name = (
            start is not None and len(start) < 3 and not lexicon.FUNCTION_WORDS.intersection(start)
        )
        return start if is_name else None

    @property
    def kind(self) -> Kind | None:
        """The sort of both values. None unless they are of one sort, and count the same thing."""
        lead = self.before[-1:] if self.before[-1:] == ("every",) else ()
        kind, other = (kind_of(lead + value, self.after) for value in (self.old, self.new))
        if kind is not other:
            return None
        is_counted = kind not in values.NAMES and kind is not Kind.PATH
        return None if is_counted and values.labels(self.old) != values.labels(self.new) else kind

    @property
    def differs_twice(self) -> bool:
        """Whether the difference spans two phrases: "5s for search", "9s for export"."""
        joining = lexicon.PREPOSITIONS | lexicon.CONDITIONS | {"is", "and", "per"}
        is_joined = joining.intersection(self.old + self.new)
        return bool(is_joined or self.verbs.intersection(self.old[:-1] + self.new[:-1]))

    @property
    def is_scope(self) -> bool:
        """Whether the difference says when or for what the claim holds: "is 5s for tier 1"."""
        if lexicon.CONDITIONS.intersection(self.before):
            return True
        said = self.before[self.before.index(self.verb) + 1 :] if self.verb else ()
        opens = [at for at, word in enumerate(said) if at and word in ("for", "on", "in")]
        if self.kind is Kind.DAY and self.verb == "is" and content_words(said):
            return not all(map(values.is_quantity, content_words(said)))  # "Is in Berlin on Monday"
        is_timed = self.kind in (Kind.DURATION, Kind.HOUR, Kind.FREQUENCY)
        has_value = bool(opens) and any(map(values.is_number, said[: opens[-1]]))
        return not is_timed and (has_value or "for" in said[1:])


def frame_of(
    old: Statement, new: Statement, ignoring: frozenset[str] = frozenset()
) -> Frame | None:
    """Return the frame of two statements, or None unless they differ in one short run of words."""
    ignored = _FILLERS | ignoring
    one = tuple(word for word in old.words if word not in ignored)
    other = tuple(word for word in new.words if word not in ignored)
    start = _shared_prefix_length(one, other)
    end = _shared_prefix_length(one[start:][::-1], other[start:][::-1])
    was, now = one[start : len(one) - end], other[start : len(other) - end]
    before, after = one[:start], one[len(one) - end :]
    is_short = all(0 < len(content_words(value)) <= _LONGEST_VALUE for value in (was, now))
    if not (is_short and content_words(before + after)):
        return None
    return Frame(before, was, now, after, old.verbs | new.verbs)


def may_add(old: Statement, new: Statement, frame: Frame) -> bool:
    """Return whether the new value may stand beside the old, even after "actually".

    It can be one more thing that is liked, used or true of the subject.
    """
    if new.is_one_of_many and not old.is_one_of_many:
        return True
    if frame.kind not in values.NAMES:
        return adds_up(frame)
    if frame.complement == ("cal",) and frame.new[0] in new.names:
        return False  # A thing is called by one name.
    is_bare_use = content_words(frame.before + frame.after) == {"use"}
    follows_is = ("is", frame.new[0]) in pairwise(new.words)
    is_remark = follows_is and (old.is_description or new.is_description)
    return frame.verb in lexicon.MULTI_VALUED or is_bare_use or is_remark


def adds_up(frame: Frame) -> bool:
    """Return whether a second number, day or path stands beside the first."""
    if frame.kind in values.TIMES and lexicon.PRESENCE.intersection(frame.before + frame.after):
        return True
    if frame.kind is Kind.DAY and frame.verb in ("hav", ""):
        return True  # "Dentist on Tuesday"
    if frame.kind is Kind.NUMBER and _is_one_of_a_series(frame):
        return True
    is_measured = is_amount(frame) or frame.kind is Kind.FREQUENCY
    return frame.verb in lexicon.MULTI_VALUED and not is_measured


def is_amount(frame: Frame) -> bool:
    """Return whether the values are durations, sizes, prices, shares or counts."""
    return frame.kind in values.AMOUNTS or _counts(frame)


def tells_which(old: Statement, frame: Frame) -> bool:
    """Return whether the number picks out a case: "has a 10 GB plan", "is slow with 4 cores"."""
    is_attributive = frame.verb == "hav" and re.match(
        r"(?>.*?\ban? \S*?\d).* (?:plan|tier)", old.text
    )
    is_case = frame.before[-1] == "with" and (
        old.is_description or frame.verb in lexicon.MULTI_VALUED
    )
    return bool(is_attributive) or is_case


def is_attribute(old: Statement, new: Statement, frame: Frame) -> bool:
    """Return whether both are like "my editor is X" or "the log level in CI is X"."""
    if frame.complement is None or old.is_description or new.is_description:
        return False
    subject = frame.before[: -len(frame.complement) - 1]
    head = re.split(r" (?:in|on|for|of|at) ", " ".join(subject))[0].split()
    is_single = lexicon.ATTRIBUTES.intersection(head[-1:]) or lexicon.SINGLING.intersection(head)
    is_of_its_time = new.time_word == "current" or old.time_word == new.time_word == "latest"
    return old.is_singular and bool(is_single or is_of_its_time)


def has_room_for_one(old: Statement, frame: Frame) -> bool:
    """Return whether a value in this place excludes another, with no word of a change.

    A thing has one size and one port. But it can run on two versions, at two times or on two
    hosts, and several things can be in several places.
    """
    if frame.kind in values.NAMES:
        is_home = frame.verb in _RESIDING and _is_of_a_person(old)
        return is_placed(frame) and (frame.verb in lexicon.SINGLE_VALUED or is_home)
    if is_amount(frame) or frame.verb in lexicon.SINGLE_VALUED:
        return True
    if frame.kind is Kind.FREQUENCY:  # What runs daily may run weekly too.
        return "every" in frame.before or (old.is_singular and frame.verb != "run")
    if not old.is_singular or _RECURRING_DAY.search(old.text):
        return False
    if frame.kind is Kind.PATH:
        return frame.verb in _FIXING | {"stor", "locat"} and _is_one_file(frame)
    if frame.before[-1] == "port":
        return frame.verb in lexicon.GOVERNING - {"need"} | {"is"}
    # A word or two may name the number, as in "is on Python 3". More make it part of another claim.
    return frame.verb in _FIXING and frame.verb in frame.before[-3:]


def is_placed(frame: Frame) -> bool:
    """Return whether the frame is like "is hosted on X" or "is written in Go"."""
    is_direct = frame.before[-2:-1] == (frame.verb,) and frame.before[-1] in lexicon.PREPOSITIONS
    if frame.verb == "writ":
        return is_direct and frame.kind is Kind.LANGUAGE and "is" in frame.before
    return is_direct and frame.verb in lexicon.GOVERNING


def is_tool(frame: Frame) -> bool:
    """Return whether the frame is like "send email with X" or "use X for tests"."""
    lead = frame.before[-1]
    if lead == "use":
        return frame.after[:1] in (("for",), ("as",)) or frame.before[0] in frame.verbs - {"use"}
    is_company = lead == "with" and frame.before[-2:-1] == (frame.verb,) and len(frame.before) > 2
    is_passive = "is" in frame.before
    return lead in ("with", "via", "through", "by") and (is_passive or not is_company)


def is_choice(frame: Frame, are_names: bool) -> bool:
    """Return whether "now" says that this value took over from the other."""
    if lexicon.PLATFORMS.intersection(frame.old + frame.new):
        return False
    is_place = frame.before[-1] in MEANS | {"to"} and frame.verb in lexicon.PLACING
    return is_tool(frame) or (is_place and (are_names or frame.verb != "is"))


def _is_of_a_person(said: Statement) -> bool:
    """Return whether the subject may be a person: "I", "my sister", "Ana", and not "the code"."""
    return said.is_singular and (
        said.words[0] in said.names or said.words[0] in ("i", "my", "user")
    )


def _is_one_file(frame: Frame) -> bool:
    """Return whether the paths are of one file or address. Code and data can be in many folders."""
    was, now = (basename(value[-1]) for value in (frame.old, frame.new))
    is_moved = was == now and "." in was
    return is_moved or frame.before[-1] == "at" or bool(_DOCUMENTS.intersection(frame.before))


def _shared_prefix_length(one: Words, other: Words) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _is_one_of_a_series(frame: Frame) -> bool:
    """Return whether the number is a name: "ISO 8601", "crashes on iOS 17", ports 80 and 443."""
    label = frame.before[-1]
    is_platform = label in lexicon.PLATFORMS and frame.verb == "happen"
    return label in _SERIES or is_platform or {*frame.old, *frame.new} == _SERVED_TOGETHER


def _counts(frame: Frame) -> bool:
    """Return whether the number counts what follows it, as in "has 200 testers"."""
    if frame.kind is not Kind.NUMBER or not frame.before:
        return False
    follows_verb = frame.before[-1] in lexicon.PREPOSITIONS | {frame.verb, "most", "least"}
    return follows_verb and bool(content_words(frame.after[:1]))
