"""Decides how far a fact reaches from its cue, forwards or backwards."""

import re

from memokeep import limits
from memokeep.rules.capture import cues, neighbours
from memokeep.rules.capture.wording import WOULD_LIKE
from memokeep.rules.english import speech_acts
from memokeep.rules.english.phrases import ASIDE, PLEASE, TASK_VERB, THANKS, any_of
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
_CONDITION = re.compile(any_of("if, when, whenever, before, after, to, for, in, on, once, every"))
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
_DANGLES = re.compile(any_of("use, run, with, is, are, via, using, by, do, try, need, like") + "$")
_CONTINUES = re.compile(any_of("it, its, they, that, otherwise, because, so, which, but, then, if"))
_REACTION = re.compile(
    rf"(?:(?:{ASIDE}|{THANKS}|{PLEASE}|"
    + any_of(
        "ok, okay, no(?=,), nope, yes, yeah, fyi, actually, hey, so, and, ugh, great, heads up"
    )
    + r")[,:]? ++){1,4}"
)


def forwards(first: Sentence, later: list[Sentence]) -> list[Sentence]:
    """The fact that starts with `first`, which is empty when the cue ended its sentence."""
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
            if not (announced or in_block or _attached(fact[-1], sentence)):
                break
            in_block = True
        elif any(cues.find(sentence.words)) or not _belongs(sentence, fact, announced):
            break
        elif sentence.gap is not Gap.SPACE and announced:
            in_block = True
        clause = sentence if in_block else until_task(sentence)
        fact.append(trimmed(clause) if sentence.form is Form.PROSE else sentence)
        if clause != sentence:
            break
    return fact


def backwards(earlier: list[Sentence]) -> list[Sentence]:
    """The fact that ends with the last of `earlier`."""
    fact: list[Sentence] = []
    for sentence in reversed(earlier):
        if fact and fact[0].gap is Gap.PARAGRAPH and fact[0].form is Form.PROSE:
            break
        if sentence.form is Form.OUTPUT:
            return []
        if sentence.form is Form.PROSE and not _leads_up(sentence.words, fact, earlier):
            break
        fact.insert(0, sentence)
        if _NEW_TOPIC.match(sentence.words):
            break
    return [without_reaction(fact[0]), *fact[1:]] if fact else []


def until_task(sentence: Sentence) -> Sentence:
    """The sentence up to the clause where it turns to the work at hand."""
    words = sentence.words[: limits.SENTENCE_CHARS]  # All of it is read again at each pause.
    is_rule = speech_acts.is_order(words) or _CONDITION.match(words) or speech_acts.is_habit(words)
    for pause in _PAUSE.finditer(words):
        rest = words[pause.end() :]
        if (
            not pause.start()
            or speech_acts.is_chat(rest)
            or not speech_acts.is_task(rest.rstrip("?"))
        ):
            continue
        if neighbours.is_condition(rest, words[: pause.start()]):
            continue
        if _TURN.match(rest) or (
            not (is_rule or speech_acts.is_advice(rest)) and _has_object(rest)
        ):
            return sentence.part(0, pause.start())
    return sentence


def may_turn_to_task(words: str) -> bool:
    """Tell whether a later clause could be an order for now, or else more of the rule."""
    said = words[: limits.SENTENCE_CHARS]
    clauses = (said[pause.end() :] for pause in _PAUSE.finditer(said) if pause.start())
    return any(
        rest.startswith(("and ", "then ")) and speech_acts.is_task(rest) and " the " in rest[:30]
        for rest in clauses
    )


def trimmed(sentence: Sentence) -> Sentence:
    """Without the pleasantries at its end."""
    for _ in range(3):
        tail = max(0, len(sentence.words) - _LONGEST_SIGN_OFF)
        if sign_off := _SIGN_OFF.search(sentence.words, tail):
            sentence = sentence.part(0, sign_off.start())
    return sentence


def without_reaction(sentence: Sentence) -> Sentence:
    """Without the "no," or "please" at its start."""
    for opening in (_REACTION, _COURTESY, _COURTESY):
        if found := opening.match(sentence.words):
            sentence = sentence.part(found.end())
    return sentence


def _has_object(clause: str) -> bool:
    """Tells "fix the footer" from the tail of "the stages are lint, test and deploy"."""
    # "I'm on Windows so give me PowerShell" draws a lasting consequence.
    found = _TASK_OBJECT.search(clause[:30])
    if not found or _CONSEQUENCE.match(clause):
        return False
    # In "set in the chart" the noun belongs to the preposition, and the verb is a participle.
    *before, last = clause[: found.start()].split()
    return not (before and before[-1] in _PARTICIPLES and last in _PREPOSITIONS)


def _attached(previous: Sentence, block: Sentence) -> bool:
    if block.form is Form.ITEM:
        return previous.form is Form.ITEM or block.gap is Gap.LINE
    unfinished = not previous.words.endswith((".", "!"))
    if block.form is Form.OUTPUT:
        return bool(_DANGLES.search(previous.words))
    return unfinished or previous.form is Form.ITEM


def _belongs(sentence: Sentence, fact: list[Sentence], announced: bool) -> bool:
    words = sentence.words
    if fact and neighbours.is_condition(words, fact[0].words):
        return True
    if speech_acts.is_question(words) or speech_acts.is_chat(words) or _NEW_TOPIC.match(words):
        return False
    if announced and sentence.gap is not Gap.SPACE:
        return True
    if fact and sentence.gap is Gap.PARAGRAPH:
        return (
            fact[-1].form is Form.FENCE and bool(_CONTINUES.match(words)) and _stands_alone(words)
        )
    if (
        fact
        and words.startswith(("then ", "after that"))
        and speech_acts.is_order(fact[-1].words.split(", ")[-1])
    ):
        return True
    if fact and neighbours.is_next_task(words):
        return False
    return _stands_alone(words) and until_task(sentence) == sentence


def _leads_up(words: str, fact: list[Sentence], earlier: list[Sentence]) -> bool:
    if fact:
        if fact[0].form is Form.PROSE and neighbours.is_remark(words, fact[0].words):
            return False
        is_part = _stands_alone(words) or words.endswith(":")
        return is_part and not (_PRAISE.match(words) or speech_acts.is_task(words))
    if len(earlier) > 1 and neighbours.is_condition(words, earlier[-2].words):
        return True
    # "Run migrations with bin/migrate" is a way of working, and "run the migration" is a task.
    is_general = (
        speech_acts.is_order(words) and len(words.split()) > 3 and not _OBJECT_AT_HAND.match(words)
    )
    return _stands_alone(words) or (is_general and not speech_acts.is_question(words))


def _stands_alone(words: str) -> bool:
    """Could be part of a fact: it is no task, pleasantry or news of the moment."""
    if (
        speech_acts.is_chat(words)
        or speech_acts.is_news(words)
        or speech_acts.is_for_this_task(words)
    ):
        return False
    return not speech_acts.is_task(words) or speech_acts.is_advice(words)
