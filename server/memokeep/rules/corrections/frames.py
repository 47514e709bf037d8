"""Two sentences of one shape: what differs between them says how they relate."""

import re

from memokeep.rules.corrections import lexicon, slots, values
from memokeep.rules.corrections.difference import Frame, frame_of
from memokeep.rules.corrections.statement import Statement, telling
from memokeep.rules.corrections.values import Kind, Words
from memokeep.rules.corrections.verdict import Verdict

_FILLERS = lexicon.stems("now currently nowadays | please instead")
_LOOSE = lexicon.PLACING | lexicon.PREPOSITIONS | lexicon.SELF | {"giv"}


def compared(old: Statement, new: Statement) -> Verdict | None:
    """Sentences that differ in one stretch of words."""
    frame = frame_of(old, new, _FILLERS)
    if frame is None:
        return None
    if _is_in_subject(frame):
        return _other_subject(old, new, frame)
    if frame.is_scope or old.is_negative or new.is_negative or new.is_event:
        return Verdict.CONFLICTS if new.corrects else None
    if frozenset(frame.old + frame.new) in lexicon.OPPOSITES and not new.corrects:
        return _opposite(frame)
    if new.corrects and frame.kind and not frame.differs_twice:
        return Verdict.CONFLICTS if slots.may_add(old, new, frame) else Verdict.REPLACES
    if old.is_one_of_many or new.is_one_of_many:
        return Verdict.CONFLICTS if frame.kind in values.AMOUNTS else Verdict.COEXISTS
    return _other_value(old, new, frame)


def restated(old: Statement, new: Statement) -> Verdict | None:
    """With "actually" or "now", the verb may differ too: "is 30s", then "is now set to 60s"."""
    frame = frame_of(old, new, _FILLERS | _LOOSE)
    if frame is None or not frame.before or not frame.kind or frame.differs_twice:
        return None
    is_marked = new.corrects or (new.is_recent and frame.kind not in values.NAMES)
    is_value = not old.subject.intersection(frame.old) and not frame.is_scope
    is_plain = not (old.is_negative or new.is_negative or new.is_one_of_many)
    is_single = not slots.may_add(old, new, frame) and not frame.verbs & {*frame.old, *frame.new}
    leads = _prepositions(old) ^ _prepositions(new)
    is_place = new.corrects and leads <= {"in", "on", "at"} and len(leads) == 2
    is_placed_alike = frame.kind not in values.NAMES or not leads or is_place
    fits = is_value and is_plain and is_single and is_placed_alike
    return Verdict.REPLACES if is_marked and fits else None


def _prepositions(said: Statement) -> frozenset[str]:
    return lexicon.PREPOSITIONS.intersection(said.words)


def _is_in_subject(frame: Frame) -> bool:
    if not frame.before or "is" in frame.after[:1]:
        return True
    if frame.verb:
        return "is" not in frame.before and "is" in frame.old + frame.after
    # With no verb before it, only a preposition marks a value: "indent with 2 spaces".
    return frame.before[-1] not in slots.MEANS or len(frame.after) > 1


def _other_subject(old: Statement, new: Statement, frame: Frame) -> Verdict | None:
    if len(frame.old) > 2 or len(frame.new) > 2 or not frame.after or new.withdraws:
        return None
    if frame.before or not _names_a_post(old, frame.after):
        # With no verb known on either side, the stretch may be a value after all.
        is_unsure = frame.before and not frame.verbs.intersection(frame.after)
        return Verdict.CONFLICTS if new.corrects else None if is_unsure else Verdict.COEXISTS
    # "Priya is the tech lead": there is one, so the subject is the value.
    are_people = frame.old[0] in old.names and frame.new[0] in new.names
    is_held = are_people or lexicon.POSTS.intersection(frame.after[1:])
    return Verdict.REPLACES if is_held and not new.is_one_of_many else Verdict.CONFLICTS


def _names_a_post(said: Statement, predicate: Words) -> bool:
    if re.search(r"(?i)\b(?:is|owns|leads|manages) (?:an?|one|on|in(?! charge))\b", said.text):
        return False
    if predicate[0] in lexicon.ROLES:
        return len(predicate) > 1
    is_single = lexicon.POSTS.intersection(predicate) or "responsibl" in predicate
    return predicate[0] == "is" and bool(is_single or re.search(r"(?i)\bis the \w+er\b", said.text))


def _opposite(frame: Frame) -> Verdict:
    """Settles "is public" against "is private", not "tag public classes" against "private"."""
    is_state = frame.before[-1] == "is" or not telling(frame.after[:1])
    is_taste = frame.verb in ("prefer", "want", "use", "keep", "writ")
    is_single = (is_state or is_taste) and frame.verb not in lexicon.MANY
    return Verdict.REPLACES if is_single else Verdict.CONFLICTS


def _other_value(old: Statement, new: Statement, frame: Frame) -> Verdict | None:
    if slots.is_attribute(old, new, frame) and not frame.differs_twice:
        is_named = (frame.old[0] in old.names) == (frame.new[0] in new.names)
        are_counts = any(values.is_quantity(value[0]) for value in (frame.old, frame.new))
        is_alike = frame.kind or (is_named and not are_counts and not frame.complement)
        return Verdict.REPLACES if is_alike else Verdict.CONFLICTS
    if frame.kind is None or frame.differs_twice:
        return None
    if frame.kind in values.NAMES:
        return _other_name(old, new, frame)
    if slots.adds_up(frame) or slots.tells_which(old, frame):
        return None
    return Verdict.REPLACES if slots.has_room_for_one(frame) else Verdict.CONFLICTS


def _other_name(old: Statement, new: Statement, frame: Frame) -> Verdict | None:
    if frame.verb in lexicon.MANY and not (new.is_recent and slots.is_tool(frame)):
        return Verdict.COEXISTS
    if frame.verbs.intersection(frame.old + frame.new) and frame.kind is Kind.WORD:
        return None
    # "Stored in S3" and "stored in chunks" answer different questions.
    are_names = {frame.old[0] in old.names, frame.new[0] in new.names}
    is_new_choice = new.is_recent and slots.is_choice(frame, are_names == {True})
    if len(are_names) == 1 and (slots.is_placed(frame) or is_new_choice):
        return Verdict.REPLACES
    # "We use Sentry" names one of many; "we use Jest for unit tests" says what for.
    is_means = frame.before[-1] in slots.MEANS and frame.verb not in ("need", "hav")
    has_topic = len(telling(frame.before + frame.after)) > 1 or new.is_recent
    is_rival = has_topic and (is_means or frame.verb in ("is", "use"))
    return Verdict.CONFLICTS if is_rival else None
