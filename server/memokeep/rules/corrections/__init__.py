"""Judges whether a new statement replaces an older one.

Retiring a true fact is the worst outcome, so only the shape of the two sentences can replace.
Likeness of meaning, which needs a model, can at most raise a conflict.
"""

import re

from memokeep.rules.corrections import claim, lexicon, negation, reworded, same_frame, stated_change
from memokeep.rules.corrections.frame import frame_of, is_attribute
from memokeep.rules.corrections.statement import Statement, Verdict, parse

__all__ = ["LONGEST", "Verdict", "judge", "tells_of_change"]

# Characters. A longer memo says several things, and one of them changing does not retire it.
LONGEST = 240
# The first rule with a verdict decides.
_RULES = (
    negation.permitted,
    negation.reversed_order,
    negation.negated,
    stated_change.names_old_value,
    negation.denied,
    stated_change.names_new_value,
    same_frame.with_another_verb,
    same_frame.judge,
)
_UNSETTLED = re.compile(
    r"(?i)\?|(?:\bnever|\bnot|n['’]t) (?:yet|always|mov|switch|migrat|replac|drop|upgrad)"
    r"|\b(?:might|maybe|perhaps|could|would|will|if|but|almost|nearly|partly|for now|temporar\w+"
    r"|consider\w*|thinking|(?:plans?|want|going|hope) to|(?:are|is|re|m) planning|proposed?"
    r"|suggest\w*|tried|trying|cancell?ed|reverted|rolled back)\b"
)
_NARROWING = re.compile(r"(?i)(?:except|unless|only|just|when|in|on|for|at least|then)\b")


def tells_of_change(text: str) -> bool:
    """Return whether the text may correct a memo with which it shares no word."""
    return len(text) <= LONGEST and reworded.tells_of_change(text, parse(text))


def judge(old_text: str, new_text: str, closeness: float = 0.0) -> Verdict:
    """Return what the new text does to the old one.

    `closeness` is how near the old text is in meaning to what is new in the other (see
    `reworded.news_in`), or 0 if no model has compared them.
    """
    if len(new_text) > LONGEST or len(old_text) > 4 * LONGEST:
        return Verdict.COEXISTS
    old, new = parse(old_text), parse(new_text)
    if (old.is_event and not new.corrects) or _in_other_settings(old, new):
        return Verdict.COEXISTS
    verdict = _by_wording(old, new, new_text)
    verdict = verdict or reworded.judge(old_text, old, new_text, new, closeness)
    has_nothing_to_settle = _is_history(old, new) or negation.both_ask(old, new)
    return Verdict.COEXISTS if verdict is Verdict.CONFLICTS and has_nothing_to_settle else verdict


def _by_wording(old: Statement, new: Statement, new_text: str) -> Verdict | None:
    """Return the verdict on the first claim of the new text, or on news that comes later in it."""
    verdict = _first_verdict(old, new_text)
    for lead, news in claim.later_claims(new_text):
        if verdict is not Verdict.REPLACES and _first_verdict(old, news) is Verdict.REPLACES:
            is_elsewhere = _names_a_setting(old, parse(lead)) or _in_other_settings(
                old, parse(news)
            )
            verdict = Verdict.CONFLICTS if is_elsewhere else Verdict.REPLACES
    if not verdict and (same_frame.may_conflict(old, new) or negation.opposes(old, new)):
        return Verdict.CONFLICTS
    return verdict


def _first_verdict(old: Statement, new_text: str) -> Verdict | None:
    new = parse(new_text)
    for rule in _RULES:
        if verdict := rule(old, new):
            is_doubted = verdict is Verdict.REPLACES and _leaves_doubt(old, new)
            return Verdict.CONFLICTS if is_doubted else verdict
    return None


def _is_history(old: Statement, new: Statement) -> bool:
    """Return whether the old memo only records what was done, which leaves nothing to settle.

    "Update the docs" may be a standing order too, and that can be forbidden.
    """
    is_ban = new.is_negative and not new.is_log_entry
    return old.is_log_entry and not (new.corrects or is_ban)


def _names_a_setting(old: Statement, lead: Statement) -> bool:
    """Return whether a lead-in names another setting: "staging was slow, so it is now 9s"."""
    return any(group.intersection(lead.all_words) - old.content for group in lexicon.SETTINGS)


def _in_other_settings(old: Statement, new: Statement) -> bool:
    """Return whether they are about different settings, such as staging and production.

    That does not hold if the setting is the value that changed: "the branch is main".
    """
    if old.words[:-1] == new.words[:-1] and old.words[-2:-1] == ("is",):
        return False
    settings = ((group & old.content, group & new.content) for group in lexicon.SETTINGS)
    return any(its - ours and ours - its for its, ours in settings)


def _leaves_doubt(old: Statement, new: Statement) -> bool:
    """Return whether the change is a plan, a trial, an exception, or to part of the memo."""
    hedges = {found.lower() for found in _UNSETTLED.findall(new.said)}
    is_unsettled = any(hedge not in old.text.lower() for hedge in hedges)
    is_narrower = bool(_NARROWING.match(new.remark))
    return is_unsettled or is_narrower or _says_more(old, new) or _may_be_another(old, new)


def _may_be_another(old: Statement, new: Statement) -> bool:
    """Return whether a word of time may tell two things apart: "the API" and "the new API".

    That cannot be so with what there is one of, as in "my new editor is Zed".
    """
    if old.time_word == new.time_word or {old.time_word, new.time_word} == {"", "current"}:
        return False
    is_one_ahead = {old.time_word, new.time_word} == {"current", "latest"}
    frame = frame_of(old, new)
    is_single = frame and (is_attribute(old, new, frame) or lexicon.POSTS.intersection(frame.after))
    return is_one_ahead or not is_single


def _says_more(old: Statement, new: Statement) -> bool:
    """Return whether the old memo goes on to say something that the new one does not restate."""
    return (
        len(set(old.all_words) - set(old.words) - set(new.all_words) - lexicon.FUNCTION_WORDS) > 1
    )
