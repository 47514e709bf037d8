"""Decides whether a cue and the words it points at are meant to outlast the conversation."""

import re

from memokeep import clock
from memokeep.rules.capture import expiry
from memokeep.rules.capture.cues import Cue
from memokeep.rules.capture.patterns import RULES, Force
from memokeep.rules.english import speech_acts
from memokeep.rules.english.phrases import AUXILIARY, COPY, FOR_LATER, THIS_PROJECT, any_of

# "Remember that bug we fixed" and "remember how it used to look" call up a shared past.
_REMINISCES = re.compile(
    any_of("""
        how, what, why, where, who, which, whether, if, me, about, back, anything, everything, time,
        the time, last, earlier, yesterday, (?:i|you|we) (?:said|asked|told|mentioned|discussed)
    """)
    + r"(?! (?:zones?|name)\b)|when (?:we|i|you|the|it|that)\b(?!.*(?:, |always|never|must))"
)
_SHARED_THING = re.compile(
    rf"(?:(?!{AUXILIARY})[\w'-]++ ){{1,4}}"
    r"(?:(?:that |where )?(?:we|you|i) "
    r"(?:\w+ed|had|did|wrote|saw|made|were|found|hit|built|got|ran)\b"
    r"|from (?:yesterday|earlier|before|last|this morning|the other))"
)
_NOUN_WITH_CLAUSE = re.compile(
    rf"the (?:(?!{AUXILIARY})[\w-]++ )??[\w-]*[^\Ws] (?:where|when|that|which) "
)
_SHARED_MOMENT = re.compile(r"(?:one )?(?:time|day|night|week) (?:when|the|we|you|i|it)\b")
_THIS_SUBJECT = re.compile(
    r"(?:this|these) (?:is|are|repo\w*|project|codebase|app|service|machine|laptop|team|monorepo"
    r"|package|library|server|box|company|client|api|site|cluster)\b"
)
_INTERFACE = re.compile(
    r"(?:password|token|device|login|cookie)s? (?:\w++ )?(?:not|isn'?t|aren'?t|doesn'?t)\b|"
    r"(?:section|heading|box|card|panel) |"
    r"(?:my|your) (?:\w++ ){1,2}(?:checkbox|toggle|switch|button)\b|(?:[\w-]++ ){0,3}"
    + any_of("checkbox, toggle, button, option, feature, link, label, banner, hook, tooltip")
    + r" (?:is|isn'?t|does\w*|should|needs|goes|on|in)\b"
)
# Only capitals tell this from "remember kill switch is off", so it reads the sentence as typed.
_WIDGET_LABEL = re.compile(
    r"\b(?:Remember|Forget) (?:[A-Z][\w-]*+ ){1,3}(?i:"
    + any_of("switch, check ?box, toggle, button, slider, drop-?down, dialog, modal, pop-?up, icon")
    + ")"
)
# The cue is itself the wording on a screen: "Don't forget your keys is the heading on that page".
_NAMES_COPY = re.compile(
    r"[^,;]{0,60}? (?:is|was|as) (?:the|an?|our) (?:\w++ )?"
    rf"{COPY}(?: line)?(?: (?:on|in|of|for|at|we|that)\b|[,.]|$)"
)
_FEATURE = re.compile(
    r"(?:the|this|that|it|users?|clicking|when (?:the|a) user)\b.{0,60}?"
    r"\b(?:should(?:n'?t)?|will|needs to|has to|must) (?:not |also |only )?"
    + any_of("""
        return, show, display, throw, redirect, render, open, accept, reject, see, remember, retry,
        be (?:disabled|hidden|shown|visible|able), send, log, default, save, call, raise, take, get
    """)
)
_OWN_PLANS = re.compile(
    r"i(?:'?ll| will|'?m going| promise| guess| think| hope| should)\b|should be\b|all \w+$|"
    + r".*"
    + any_of("might, maybe, probably, hopefully, not sure, we'?ll see, should be (?:fine|ok|easy)")
)
_OPINION = re.compile(any_of("i(?! (?:use|prefer|always|work)), you, your, that, it, its, this"))
_STANDING_WISH = re.compile(
    any_of("i(?: want| prefer| need|'?d like|'?d prefer| would like), we, let'?s, you, all, every")
)
# A choice needs no verb: "tabs only from now on".
_TERSE_RULE = re.compile(
    any_of(r"only, instead, rather than, (?<=,.)not, ^(?:\w+er|less|more) \w+")
)
_HOUSE_STYLE = re.compile(rf"(?:use|prefer|avoid) .*{THIS_PROJECT}")
_LOOSE_END = re.compile(
    r"\bneeds? (?:\w+ing|to be \w+ed)\b|^(?>.*?\b(?:need|have|has) to ).* (?:too|as well)\W*$"
)
_WITHDRAWN = re.compile(
    r"\b(?:don'?t|do not|no need to) (?:save|store|keep|remember|note|record) (?:this|that|it)"
    rf"(?: anywhere| though| down| in mind| {FOR_LATER})?(?:[.,:!]|$)"
    r"|\b(?:jk|just kidding|scratch that)\b"
)
# "We need to remember that the banner was dismissed" is a job for the product.
_WE_OUGHT = re.compile(any_of("we (?:should|must|need to|have to) remember"))
# Heads the list or command under it, in the present tense: "remember how we seed the database:".
_HEADS_A_BLOCK = re.compile(r"(?:our|my|how (?:to|we|i)(?! \w*[^e]ed\b| did| used| had)) .*:$")
# "Remember my last message:" shows something again.
_RECALLS = re.compile(
    r"(?:^|:)(?=[^:]*+:$)[^:]*?"
    + any_of("last, previous, earlier, yesterday, discussion, conversation, wrote, happened")
)
# These ask about a memo or about what the agent can do, and only look like requests.
_REALLY_ASKS = re.compile(
    r"(?:memo|new memory)\b.*\?|(?:will|would) you (?>.*?\b(?:next session|if i|tomorrow)\b).*\?"
)
# A "new rule" with one of these is for a firewall or a linter.
_FIREWALL = re.compile(any_of("allow, deny, block"))
_QUALIFIES = re.compile(any_of("but, just, and(?! also)"))
_ORDERS_IT_BUILT = re.compile(
    any_of(
        "(?:implement|code|build) (?:that|this|it), make (?:that|the|this) change, update the code"
    )
)
_NOTE_IN_A_FILE = re.compile(r"(?:in|on|at|of|about|under|above|below|next to|inside|for|with)\b")
_PAUSES = (":", ",", ";", "-", "—", "–", ".", "…", "→", "⇒")


def is_lasting(cue: Cue, fact: str, *, typed: str, backwards: bool, after_task: bool) -> bool:
    """Return whether the cue and its fact are meant to outlast the conversation.

    `fact` is the first sentence of what would be stored, and `typed` is the cue's sentence.
    """
    if speech_acts.is_for_this_task(fact) or speech_acts.is_for_this_task(cue.words):
        return False
    if speech_acts.is_question(fact.rstrip("?") if cue.asks else fact):
        return False
    if not (cue.link or backwards or cue.force in RULES) and _NAMES_COPY.match(fact):
        return False
    if cue.force in RULES:
        return _is_rule(cue, fact)
    recalls = (cue.points or not cue.link) and _RECALLS.search(fact)
    if not backwards and (recalls or not _is_fact(cue, fact, typed)):
        return False
    if cue.force is Force.SAVE or speech_acts.is_habit(cue.words):
        return not (cue.words.endswith("for later: ") and speech_acts.is_task(fact))
    if cue.force is Force.REMARK and not backwards:
        is_claim = speech_acts.is_statement(fact) or (
            speech_acts.is_order(fact) and speech_acts.is_habit(fact)
        )
        return is_claim and not (_OPINION.match(fact) or _is_fleeting(fact))
    if speech_acts.is_habit(fact) or _HOUSE_STYLE.match(fact):
        return True
    if cue.link == "to" or fact.startswith("not to ") or _is_fleeting(fact):
        return False
    return _is_general(cue, fact, after_task=after_task)


def is_overruled(cue: Cue, before: str, after: str) -> bool:
    """Return whether the words around a cue take it back, or make it part of a task."""
    if _WITHDRAWN.search(before + cue.words + after):
        return True
    if _REALLY_ASKS.match(cue.words + after):
        return True
    if cue.force in RULES and _ORDERS_IT_BUILT.search(after):
        return True
    # In "add paging, but remember the list is cached", the fact is a condition of the task.
    qualifies = cue.force is not Force.SAVE and bool(_QUALIFIES.match(cue.words))
    is_general = speech_acts.is_habit(cue.words + after) or speech_acts.is_ours(after)
    return qualifies and speech_acts.is_task(before) and not is_general


def _is_general(cue: Cue, fact: str, *, after_task: bool) -> bool:
    """Return whether a fact with no word on how long it holds is more than a caveat to a task."""
    beside_task = after_task or "before you" in cue.words
    if cue.force is Force.CAUTION or (beside_task and "in mind" in cue.words):
        is_caveat = beside_task or speech_acts.is_order(fact) or _WE_OUGHT.search(cue.words)
        return (speech_acts.is_ours(fact) or not is_caveat) and not _LOOSE_END.search(fact)
    return not (cue.link == "," and speech_acts.is_task(fact))


def _is_fleeting(fact: str) -> bool:
    """Return whether it is news of the moment. One that says when it ends is kept until then."""
    is_of_the_moment = speech_acts.is_passing(fact) or speech_acts.is_news(fact)
    return is_of_the_moment and not expiry.end_of(fact, clock.now())


def _is_fact(cue: Cue, fact: str, typed: str) -> bool:
    """Return whether what follows the cue is a claim, and not the object of the verb."""
    if cue.link.startswith(_PAUSES) or cue.link == "to" or cue.points:
        return not (
            cue.link == "," and _REMINISCES.match(fact) and not speech_acts.is_conditional(fact)
        )
    if cue.link == "that":
        if _SHARED_MOMENT.match(fact):
            return False
        if _SHARED_THING.match(fact) and not re.match(r"(?:the|when|if|in|on|last) ", fact):
            return False
        return speech_acts.is_statement(fact) or not (
            cue.asks or (len(fact.split()) < 3 and fact.isascii())
        )
    if cue.force is not Force.CAUTION and _HEADS_A_BLOCK.match(fact):
        return True
    if _REMINISCES.match(fact) or _SHARED_THING.match(fact) or _WIDGET_LABEL.search(typed):
        return False
    if cue.force is not Force.SAVE and (_INTERFACE.match(fact) or _NOUN_WITH_CLAUSE.match(fact)):
        return False
    if _NOTE_IN_A_FILE.match(fact) and "remem" not in cue.words:
        return False
    if fact.startswith(("this ", "these ")):
        return bool(_THIS_SUBJECT.match(fact))
    return (
        speech_acts.is_statement(fact)
        or (
            speech_acts.is_habit(fact)
            and (speech_acts.is_order(fact) or fact.startswith("not to "))
        )
        or (cue.force is Force.SAVE and speech_acts.is_order(fact))
    )


def _is_rule(cue: Cue, fact: str) -> bool:
    """Return whether what follows a cue like "from now on" is a rule, and not a plan."""
    if _OWN_PLANS.match(fact) or _FEATURE.match(fact):
        return False
    if cue.force is Force.HINT:
        return speech_acts.is_order(fact) and not (
            speech_acts.is_task(fact) or _FIREWALL.search(fact)
        )
    if speech_acts.is_order(fact):
        return True
    if cue.force is Force.WISH:
        return speech_acts.is_conditional(fact)
    if _STANDING_WISH.match(fact) or speech_acts.is_conditional(fact):
        return True
    # "Going forward in the history breaks the router" uses the words in their plain sense.
    if ("forward" in cue.words or cue.words.endswith("here on ")) and not cue.link:
        return False
    return speech_acts.is_statement(fact) or not cue.points or bool(_TERSE_RULE.search(fact))
