"""Rules for two sentences of one shape, where what differs between them says how they relate."""

import re

from memokeep.rules.corrections import lexicon, values
from memokeep.rules.corrections.frame import (
    MEANS,
    Frame,
    adds_up,
    frame_of,
    has_room_for_one,
    is_amount,
    is_attribute,
    is_choice,
    is_placed,
    is_tool,
    may_add,
    tells_which,
)
from memokeep.rules.corrections.statement import Statement, Verdict, content_words
from memokeep.rules.corrections.values import Kind, Words

_PLACING_WORDS = lexicon.PLACING | lexicon.PREPOSITIONS | lexicon.SELF | {"giv"}


def judge(old: Statement, new: Statement) -> Verdict | None:
    """Judge statements that differ in one run of words."""
    frame = frame_of(old, new)
    if frame is None:
        return None
    if _is_in_subject(frame):
        return _other_subject(old, new, frame)
    if frame.is_scope or old.is_negative or new.is_negative or new.is_event:
        return Verdict.CONFLICTS if new.corrects else None
    if frozenset(frame.old + frame.new) in lexicon.OPPOSITES and not new.corrects:
        return _opposite(frame)
    if new.corrects and frame.kind and not frame.differs_twice:
        return Verdict.CONFLICTS if may_add(old, new, frame) else Verdict.REPLACES
    if old.is_one_of_many or new.is_one_of_many:
        return Verdict.CONFLICTS if is_amount(frame) else Verdict.COEXISTS
    return _other_value(old, new, frame)


def with_another_verb(old: Statement, new: Statement) -> Verdict | None:
    """Judge a change marked by "actually" or "now", whose verb may differ: "is now set to 60s"."""
    frame = frame_of(old, new, ignoring=_PLACING_WORDS)
    if frame is None or not frame.before or not frame.kind or frame.differs_twice:
        return None
    is_marked = new.corrects or (new.is_recent and frame.kind not in values.NAMES)
    is_value = not old.subject.intersection(frame.old) and not frame.is_scope
    is_plain = not (old.is_negative or new.is_negative or new.is_one_of_many)
    is_single = not may_add(old, new, frame) and not frame.verbs & {*frame.old, *frame.new}
    leads = lexicon.PREPOSITIONS & (set(old.words) ^ set(new.words))
    is_place = new.corrects and leads <= {"in", "on", "at"} and len(leads) == 2
    is_placed_alike = frame.kind not in values.NAMES or not leads or is_place
    fits = is_value and is_plain and is_single and is_placed_alike
    return Verdict.REPLACES if is_marked and fits else None


def may_conflict(old: Statement, new: Statement) -> bool:
    """Return whether they say nearly the same of one subject, and nothing shows that both hold."""
    frame = frame_of(old, new, ignoring=frozenset(("we",)))
    if frame is None or not content_words(frame.before) or new.is_event or new.is_one_of_many:
        return False
    if _is_one_of_its_things(new, frame):
        return False
    is_one_of_many = frame.verb in lexicon.MULTI_VALUED or (old.is_negative and new.is_negative)
    if is_one_of_many and not (is_amount(frame) or frame.kind is Kind.HOUR):
        return False
    # With no verb before it, the difference is part of a subject or a title, and no value.
    is_subject = not frame.verb and (
        frame.kind in (None, *values.NAMES) or bool(frame.verbs.intersection(frame.after))
    )
    shared = content_words(frame.before + frame.after)
    has_topic = len(shared) > 1 or bool(shared & lexicon.ATTRIBUTES)
    return has_topic and not (is_subject or frame.differs_twice)


def _is_one_of_its_things(new: Statement, frame: Frame) -> bool:
    """Return whether the value is something used or looked after: "we use X", "Ana owns X"."""
    is_used = frame.before[-1] == "use" and not is_tool(frame)
    return (is_used or frame.before[-1] in lexicon.ROLES) and not new.is_recent


def _is_in_subject(frame: Frame) -> bool:
    if not frame.before or "is" in frame.after[:1]:
        return True
    if frame.verb:
        return "is" not in frame.before and "is" in frame.old + frame.after
    # With no verb before it, only a preposition marks a value: "indent with 2 spaces".
    return frame.before[-1] not in MEANS or len(frame.after) > 1


def _other_subject(old: Statement, new: Statement, frame: Frame) -> Verdict | None:
    """Judge statements that say the same of different subjects."""
    if len(frame.old) > 2 or len(frame.new) > 2 or not frame.after or new.withdraws:
        return None
    if frame.before or not _names_a_post(old, frame.after):
        # With no verb known on either side, the difference may be a value after all.
        is_unsure = frame.before and not frame.verbs.intersection(frame.after)
        if new.corrects or frame.kind in values.AMOUNTS:  # "Refunds above 200 EUR need approval"
            return Verdict.CONFLICTS
        return None if is_unsure else Verdict.COEXISTS
    # "Priya is the tech lead": there is one, so the subject is the value.
    are_people = frame.old[0] in old.names and frame.new[0] in new.names
    is_held = are_people or lexicon.POSTS.intersection(frame.after[1:])
    return Verdict.REPLACES if is_held and not new.is_one_of_many else Verdict.CONFLICTS


def _names_a_post(said: Statement, predicate: Words) -> bool:
    """Return whether the predicate is a post that one person holds: "is the tech lead"."""
    if re.search(r"(?i)\b(?:is|owns|leads|manages) (?:an?|one|on|in(?! charge))\b", said.text):
        return False
    if predicate[0] in lexicon.ROLES:
        return len(predicate) > 1
    is_single = lexicon.POSTS.intersection(predicate) or "responsibl" in predicate
    return predicate[0] == "is" and bool(is_single or re.search(r"(?i)\bis the \w+er\b", said.text))


def _opposite(frame: Frame) -> Verdict:
    """Judge opposites: "is public" ends "is private", but one can tag both kinds of class."""
    is_state = frame.before[-1] == "is" or not content_words(frame.after[:1])
    is_taste = frame.verb in ("prefer", "want", "use", "keep", "writ")
    is_single = (is_state or is_taste) and frame.verb not in lexicon.MULTI_VALUED
    return Verdict.REPLACES if is_single else Verdict.CONFLICTS


def _other_value(old: Statement, new: Statement, frame: Frame) -> Verdict | None:
    """Judge statements that give one subject different values."""
    if is_attribute(old, new, frame) and not frame.differs_twice:
        is_named = (frame.old[0] in old.names) == (frame.new[0] in new.names)
        are_counts = any(values.is_quantity(value[0]) for value in (frame.old, frame.new))
        is_alike = frame.kind or (is_named and not are_counts and not frame.complement)
        return Verdict.REPLACES if is_alike else Verdict.CONFLICTS
    if frame.kind is None or frame.differs_twice:
        return None
    if frame.kind in values.NAMES:
        return _other_name(old, new, frame)
    if adds_up(frame) or tells_which(old, frame):
        is_listed = frame.verb in lexicon.MULTI_VALUED and frame.kind in (Kind.NUMBER, Kind.PATH)
        return Verdict.COEXISTS if is_listed else None
    is_changed = new.is_recent and (frame.kind is not Kind.PATH or frame.verb in lexicon.PLACING)
    return Verdict.REPLACES if is_changed or has_room_for_one(old, frame) else Verdict.CONFLICTS


def _other_name(old: Statement, new: Statement, frame: Frame) -> Verdict | None:
    """Judge statements whose differing values are names, and not amounts."""
    are_names = {frame.old[0] in old.names, frame.new[0] in new.names}
    if frame.complement == ("cal",) and not frame.after:
        # "Is called Osprey" gives a name, and "is called first" does not.
        return Verdict.REPLACES if are_names == {True} else Verdict.CONFLICTS
    if frame.verb in lexicon.MULTI_VALUED and not (new.is_recent and is_tool(frame)):
        return Verdict.COEXISTS
    if frame.verbs.intersection(frame.old + frame.new) and frame.kind is Kind.WORD:
        return None
    # "Stored in S3" and "stored in chunks" answer different questions.
    is_new_choice = new.is_recent and (is_placed(frame) or is_choice(frame, are_names == {True}))
    if len(are_names) == 1 and (has_room_for_one(old, frame) or is_new_choice):
        return Verdict.REPLACES
    if lexicon.are_alternatives(frame.old, frame.new):
        return Verdict.CONFLICTS
    if _is_one_of_its_things(new, frame):
        return Verdict.COEXISTS
    is_means = frame.before[-1] in MEANS and frame.verb not in ("need", "hav")
    is_ours = frame.before[0] in ("our", "i") and are_names == {True}
    has_topic = len(content_words(frame.before + frame.after)) > 1 or new.is_recent or is_ours
    is_conflict = has_topic and (is_means or frame.verb in ("is", "use"))
    return Verdict.CONFLICTS if is_conflict else None
