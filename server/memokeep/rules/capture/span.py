"""Decides how far a fact reaches from its cue, forwards or backwards.

A sentence beside the fact may be more of it, a condition on it, small talk or the next task.
"""

import re
from functools import lru_cache

from memokeep import limits
from memokeep.rules.capture import cues
from memokeep.rules.capture.patterns import WOULD_LIKE
from memokeep.rules.english import speech_acts
from memokeep.rules.english.phrases import ASIDE, AUXILIARY, PLEASE, TASK_VERB, THANKS, any_of
from memokeep.rules.english.sentences import Form, Gap, Sentence

_PAUSE = re.compile(
    r"[,;] ++| (?:[—–]|-{1,2}) |[—–]| (?=(?:(?:and|so|ok) )?(?:anyway|can you|could you)\b)"
    # A bare "now" is more often part of the fact, as in "we now use pnpm".
    rf"| (?=(?:and|so|ok) now (?:{TASK_VERB}|please|let|can))|(?<=\w{{5}}) (?=now {TASK_VERB} the)"
    rf"| (?=(?:and|so) (?:then |please )?{TASK_VERB})"
)
# After a rule, a second verb is more of the rule unless one of these words turns to the task.
_TURN = re.compile(
    rf"(?:(?:and|so|ok|but),? )?(?:now|anyways?|{ASIDE}|(?:can|could) (?:you|u)|let'?s|why|what"
    r"|start(?:ing)? (?:with|by)|go ahead)\b"
)
_OPENING_CONDITION = re.compile(
    any_of("if, when, whenever, before, after, to, for, in, on, once, every")
)
_TASK_OBJECT = re.compile(r" (?:the|an?|this|that|these|it|them|me|my|our|up|again|ahead)\b")
_OBJECT_AT_HAND = re.compile(rf".{{0,20}}?{TASK_VERB}{_TASK_OBJECT.pattern}")
_PARTICIPLES = ("set", "run", "read", "split")  # The orders that are spelt like their participles.
_PREPOSITIONS = ("in", "on", "at", "by", "from", "via", "with", "per", "under", "across", "as")
_CONSEQUENCE = re.compile(r"so \w++ me (?!the\b|an?\b|wh|how)")
_LONGEST_SIGN_OFF = 30
_SIGN_OFF = re.compile(
    rf"(?:[ ,]{{1,{_LONGEST_SIGN_OFF}}}+(?:{PLEASE}|{THANKS}|:\)|[🙏🙂👍😊]|that'?s permanent)"
    r"|, (?:ok|okay|got it|yeah)| ok(?:ay)?(?=\?))[.!?]*+$"
)
_COURTESY = re.compile(
    rf"(?:{PLEASE}|{WOULD_LIKE}|(?:can|could|would|will) (?:you|u)\b"
    r"|i(?: want|'?d like) you to\b)[ ,]*+"
)
_NEW_TOPIC = re.compile(
    any_of("btw, by the way, unrelated, separately, anyways?, ok(?:ay)?, alright")
)
_PRAISE = re.compile(
    any_of("ok(?:ay)?, thanks, thx, nice, great, cool, perfect, awesome, good, yep")
)
# A sentence that stops on one of these is finished by the command under it.
_UNFINISHED = re.compile(
    any_of("use, run, with, is, are, via, using, by, do, try, need, like") + "$"
)
_CONTINUES = re.compile(any_of("it, its, they, that, otherwise, because, so, which, but, then, if"))
_REACTION = re.compile(
    rf"(?:(?:{ASIDE}|{THANKS}|{PLEASE}|"
    + any_of(
        "ok, okay, no(?=,), nope, yes, yeah, fyi, actually, hey, so, and, ugh, great, heads up"
    )
    + r")[,:]? ++){1,4}"
)

_PERMITS = re.compile(
    any_of("""
        (?:you|u) (?:may|can|could), allowed, feel free, (?:ok|okay|fine|safe|free) to, permission,
        (?:is|are) (?:ok|okay|fine|safe), (?:can|may) be \\w+ed, no need to
    """)
)
_LIMITS = re.compile(
    "^"
    + any_of("but, only, except, unless, not(?! sure), provided, as long as")
    + "|"
    + any_of("though, tho, however")
)
_SEQUENCE = re.compile(any_of("(?<!^)first, before(?:hand)?, afterwards?, only, unless, except"))
_CONSULTS = re.compile(
    any_of("""
        (?:(?:check|confirm)(?: in)? with|ask|tell|warn|ping) (?:\\w+ ){1,2}(?:first|before\\w*),
        (?:ask|check|confirm) first, (?:ok|approval|go-ahead|know) (?:first|before\\w*)
    """)
)
_NEW_WORK = re.compile(
    any_of("fix, implement, refactor, rewrite, add, write, create, let'?s, now, anyways?, for now")
)
_APOLOGY = re.compile(any_of("sorry, apologies, apologi[sz]e, my bad, excuse, forgive, pardon"))
# What the two of them did or how it felt, where a fact says how things are.
_ANECDOTE = re.compile(
    any_of("""
        (?:i|you|that|this|it) (?:was|were|wasn'?t|took|got|had|forgot|meant|thought|missed),
        (?:i|you)(?: should have| should'?ve| couldn'?t| wouldn'?t|'ve been| have been),
        (?:i'?m )?(?:back|glad|happy), hope, morning, long day, no (?:worries|problem)
    """)
)
_REFERS_BACK = re.compile(
    any_of("it, its, they, that, those, otherwise, because, so, which, but, then, if, same, both")
)
_DETAIL = re.compile(r"[\d_/:=]|" + any_of("only, no, not, for, in, on, about"))
_SHORT_REMARK_WORDS = 3
_LEAD_IN = re.compile(r"([^,:;—–]{1,60}?)(?:[,:;]| ?[—–]| -{1,2}) ++(?!\w++(?:,| and | or ))")
_ABOUT_THE_TALK = re.compile(any_of("that, you"))
# After one of these, an order says what to do each time: "if it hangs, restart the worker".
_OCCASION = re.compile(
    r"(?![^,]*\b(?:chance|moment|a minute|a sec|have time|ready|done|at it|now|mind)\b"
    r"|\w++ (?:that|this),)"
    + any_of("""
        if, when, whenever, before, after, to, for, in, on, once, every, unless, otherwise, instead,
        then, locally, there, during
    """)
)
_PLEASE = re.compile(rf"{PLEASE}|\b(?:can|could) (?:you|u)\b")
# No table holds every verb, but little else stands between the start of a sentence and "the".
_UNLISTED_ORDER = re.compile(
    "(?!"
    + any_of("""
        \\w+(?:[^s]s|ing|ly|ed), in, on, at, for, from, to, of, by, with(?:out)?, inside, under,
        after, before, during, if, when(?:ever)?, unless, until, once, since, because, while,
        otherwise, and, but, so, or, also, then, only, all, both, not, just, even, hence, always,
        never, use, prefer, avoid, keep, ask, assume, treat, ignore, leave, follow, except, is, has
    """)
    + rf")[a-z]++ (?:up |out |down )?(?:the|this|these|my)\b(?!.*{AUXILIARY})"
)


def forwards(first: Sentence, later: list[Sentence]) -> list[Sentence]:
    """Return the fact that starts with `first`, which is empty if the cue ended its sentence."""
    fact: list[Sentence] = []
    if any(char.isalnum() or char == "_" for char in first.words):
        clause = until_task(first)
        fact.append(trimmed(clause))
        if clause != first:
            return fact
    in_block = False
    for sentence in later:
        announced = not fact or fact[-1].words.endswith(":")
        in_block = sentence.gap is not Gap.PARAGRAPH and in_block
        if sentence.form is not Form.PROSE:
            if not (announced or in_block or _is_attached(fact[-1], sentence)):
                break
            in_block = True
        elif any(cues.find(sentence.words)) or not _continues_fact(sentence, fact, announced):
            break
        elif sentence.gap is not Gap.SPACE and announced:
            in_block = True
        clause = sentence if in_block else until_task(sentence)
        fact.append(trimmed(clause) if sentence.form is Form.PROSE else sentence)
        if clause != sentence:
            break
    return fact


def backwards(earlier: list[Sentence]) -> list[Sentence]:
    """Return the fact that ends with the last of `earlier`."""
    fact: list[Sentence] = []
    for sentence in reversed(earlier):
        if fact and fact[0].gap is Gap.PARAGRAPH and fact[0].form is Form.PROSE:
            break
        if sentence.form is Form.OUTPUT:
            return []
        if sentence.form is Form.PROSE and not _starts_fact(sentence.words, fact, earlier):
            break
        fact.insert(0, sentence)
        if _NEW_TOPIC.match(sentence.words):
            break
    return [without_reaction(fact[0]), *fact[1:]] if fact else []


def until_task(sentence: Sentence) -> Sentence:
    """Return the sentence up to the clause where it turns to the work at hand."""
    words = sentence.words[: limits.SENTENCE_CHARS]  # All of it is read again at each pause.
    is_rule = (
        speech_acts.is_order(words)
        or _OPENING_CONDITION.match(words)
        or speech_acts.is_habit(words)
    )
    for pause in _PAUSE.finditer(words):
        rest = words[pause.end() :]
        if (
            not pause.start()
            or speech_acts.is_chat(rest)
            or not speech_acts.is_task(rest.rstrip("?"))
        ):
            continue
        if is_condition(rest, words[: pause.start()]):
            continue
        if _TURN.match(rest) or (
            not (is_rule or speech_acts.is_advice(rest)) and _has_object(rest)
        ):
            return sentence.part(0, pause.start())
    return sentence


def may_turn_to_task(words: str) -> bool:
    """Return whether a later clause could be an order for now, or else more of the rule."""
    said = words[: limits.SENTENCE_CHARS]
    clauses = (said[pause.end() :] for pause in _PAUSE.finditer(said) if pause.start())
    return any(
        rest.startswith(("and ", "then ")) and speech_acts.is_task(rest) and " the " in rest[:30]
        for rest in clauses
    )


def trimmed(sentence: Sentence) -> Sentence:
    """Return the sentence without the pleasantries at its end."""
    for _ in range(3):
        tail = max(0, len(sentence.words) - _LONGEST_SIGN_OFF)
        if sign_off := _SIGN_OFF.search(sentence.words, tail):
            sentence = sentence.part(0, sign_off.start())
    return sentence


def without_reaction(sentence: Sentence) -> Sentence:
    """Return the sentence without the "no," or "please" at its start."""
    for opening in (_REACTION, _COURTESY, _COURTESY):
        if found := opening.match(sentence.words):
            sentence = sentence.part(found.end())
    return sentence


def is_condition(words: str, fact: str) -> bool:
    """Return whether the words narrow the fact, which would be wrong without them.

    An example is "check with me first though".
    """
    if _CONSULTS.search(words):
        return True
    if speech_acts.is_question(words) or speech_acts.is_chat(words):
        return False
    if _permits(fact):
        narrows = _LIMITS.search(words) or _SEQUENCE.search(words)
        return bool(narrows) and not _NEW_WORK.match(speech_acts.after_openers(words))
    return bool(_LIMITS.search(words)) and not (_is_next_task(words) or speech_acts.is_news(words))


def stands_apart(words: str) -> bool:
    """Return whether the words cannot be the rest of the line above them."""
    return _is_next_task(words) or bool(_ANECDOTE.match(words))


def _has_object(clause: str) -> bool:
    """Return whether the clause is like "fix the footer", and not the tail of a list of verbs."""
    # "I'm on Windows so give me PowerShell" draws a lasting consequence.
    found = _TASK_OBJECT.search(clause[:30])
    if not found or _CONSEQUENCE.match(clause):
        return False
    # In "set in the chart" the noun belongs to the preposition, and the verb is a participle.
    *before, last = clause[: found.start()].split()
    return not (before and before[-1] in _PARTICIPLES and last in _PREPOSITIONS)


def _is_attached(previous: Sentence, block: Sentence) -> bool:
    """Return whether a list item, code or output belongs to the sentence before it."""
    if block.form is Form.ITEM:
        return previous.form is Form.ITEM or block.gap is Gap.LINE
    unfinished = not previous.words.endswith((".", "!"))
    if block.form is Form.OUTPUT:
        return bool(_UNFINISHED.search(previous.words))
    return unfinished or previous.form is Form.ITEM


def _continues_fact(sentence: Sentence, fact: list[Sentence], announced: bool) -> bool:
    """Return whether a sentence after the fact is more of it."""
    words = sentence.words
    if fact and is_condition(words, fact[0].words):
        return True
    if speech_acts.is_question(words) or speech_acts.is_chat(words) or _NEW_TOPIC.match(words):
        return False
    if announced and sentence.gap is not Gap.SPACE:
        return True
    if fact and sentence.gap is Gap.PARAGRAPH:
        return (
            fact[-1].form is Form.FENCE and bool(_CONTINUES.match(words)) and _could_be_fact(words)
        )
    if (
        fact
        and words.startswith(("then ", "after that"))
        and speech_acts.is_order(fact[-1].words.split(", ")[-1])
    ):
        return True
    if fact and _is_next_task(words):
        return False
    return _could_be_fact(words) and until_task(sentence) == sentence


def _starts_fact(words: str, fact: list[Sentence], earlier: list[Sentence]) -> bool:
    """Return whether a sentence before the fact, or before a closing cue, is part of the fact."""
    if fact:
        if fact[0].form is Form.PROSE and _is_small_talk(words, fact[0].words):
            return False
        is_part = _could_be_fact(words) or words.endswith(":")
        return is_part and not (_PRAISE.match(words) or speech_acts.is_task(words))
    if len(earlier) > 1 and is_condition(words, earlier[-2].words):
        return True
    # "Run migrations with bin/migrate" is a way of working, and "run the migration" is a task.
    is_general = (
        speech_acts.is_order(words) and len(words.split()) > 3 and not _OBJECT_AT_HAND.match(words)
    )
    return _could_be_fact(words) or (is_general and not speech_acts.is_question(words))


def _could_be_fact(words: str) -> bool:
    """Return whether the words are no task, pleasantry or news of the moment."""
    if (
        speech_acts.is_chat(words)
        or speech_acts.is_news(words)
        or speech_acts.is_for_this_task(words)
    ):
        return False
    return not speech_acts.is_task(words) or speech_acts.is_advice(words)


@lru_cache(maxsize=1)  # Every line after a fact asks about that fact.
def _permits(fact: str) -> bool:
    return bool(_PERMITS.search(fact))


def _is_small_talk(words: str, following: str) -> bool:
    """Return whether the words are small talk on the way to the fact in `following`."""
    if _APOLOGY.search(words):
        return True
    if _REFERS_BACK.match(following) or words.endswith(":"):
        return False
    rest = speech_acts.after_openers(words)
    says_nothing = not (
        speech_acts.is_statement(rest) or speech_acts.is_order(rest) or _DETAIL.search(rest)
    )
    return bool(_ANECDOTE.match(rest)) or (
        says_nothing and len(rest.split()) <= _SHORT_REMARK_WORDS
    )


def _is_next_task(words: str) -> bool:
    """Return whether the words ask for work now, whatever their verb and their lead-in."""
    if speech_acts.is_advice(words):
        return False
    if speech_acts.is_task(words):
        return True
    if speech_acts.is_habit(words):
        return False
    if _OCCASION.match(words):
        return False
    lead_in = _LEAD_IN.match(words)
    if lead_in and _is_aside(lead_in[1]) and _orders_work(words[lead_in.end() :]):
        return True
    if please := _PLEASE.search(words):
        return not speech_acts.is_rule(words[please.end() :].lstrip(" ,.!") or words)
    return _orders_work(words)


def _is_aside(clause: str) -> bool:
    """Return whether a first clause only leads in, unlike that of "it is sticky, clear it"."""
    is_claim = speech_acts.is_statement(clause) and not _ABOUT_THE_TALK.search(clause)
    return not (is_claim or speech_acts.is_order(clause))


def _orders_work(words: str) -> bool:
    is_order = speech_acts.is_task(words) or _UNLISTED_ORDER.match(speech_acts.after_openers(words))
    return bool(is_order) and not speech_acts.is_advice(words)
