"""Puts the rules together: from a prompt's sentences to the slices worth keeping."""

from collections.abc import Iterator
from typing import NamedTuple

from memokeep import limits
from memokeep.rules.capture import (
    certainty,
    cues,
    intent,
    labels,
    neighbours,
    pasted,
    reach,
    typos,
)
from memokeep.rules.capture.cues import Cue
from memokeep.rules.capture.request import Request
from memokeep.rules.capture.wording import Force
from memokeep.rules.english import speech_acts
from memokeep.rules.english.sentences import Form, Sentence, split

# Nobody types more than this. The limits also bound the time that the rules can take.
_LONGEST_PROMPT = 16_000
_MOST_CUES = 12
_PASTE = "> …"


class _Reading(NamedTuple):
    """One way to take a cue: the sentences it would store, and on which side of it they are."""

    cue: Cue
    fact: list[Sentence]
    backwards: bool


def extract(text: str) -> Request | None:
    if len(text) > _LONGEST_PROMPT:
        text = _around_paste(text)
    slips = list(typos.find(text))
    slips = sorted([*slips, *typos.shorthand(text, slips)])
    mended = typos.mend(text, slips)
    sentences = split(mended)
    readings = list(_requests(mended, sentences)) if sentences else []
    if not readings:
        return None
    slices = [_as_typed(each, text, slips) for each in readings]
    said = [(cue, " ".join(each.words for each in fact)) for cue, fact, _ in readings]
    return Request(
        text="\n".join(slices),
        type=labels.memo_type(*said[0]),
        everywhere=all(labels.is_everywhere(*each) for each in said),
        is_plain=all(
            certainty.is_plain(cue, fact, sentences, back) for cue, fact, back in readings
        ),
    )


def _as_typed(reading: _Reading, text: str, slips: list[typos.Slip]) -> str:
    cue, fact, _ = reading
    start, end = (typos.typed_position(each, slips) for each in (fact[0].start, fact[-1].end))
    words = text[start:end].strip().rstrip(",;")
    # The question mark of "can you remember that ...?" belongs to the cue.
    return words.rstrip("?？! ") if cue.asks and fact[-1].form is Form.PROSE else words


def _around_paste(text: str) -> str:
    """The first and last lines of a long paste, with a line of output standing for the rest."""
    first, last = (
        text[: limits.SENTENCE_CHARS].partition("\n"),
        text[-limits.SENTENCE_CHARS :].rpartition("\n"),
    )
    opening = first[0] if first[1] and not first[0].rstrip().endswith(":") else ""
    closing = last[2] if last[0].rstrip(" \r").endswith(("\n", "```")) else ""
    return f"{opening}\n\n{_PASTE}\n\n{closing}"


def _requests(text: str, sentences: list[Sentence]) -> Iterator[_Reading]:
    own = sorted(pasted.own_sentences(sentences))
    taken = tried = 0
    for number in own:
        sentence = sentences[number]
        if sentence.start < taken or len(sentence.words) > limits.SENTENCE_CHARS:
            continue
        if not (any(cues.find(sentence.words)) or cues.find_closing(sentence.words)):
            continue
        earlier = [each for each in sentences[:number] if each.start >= taken]
        later = sentences[number + 1 :]
        for reading in _readings(sentence, earlier, later):
            tried += 1
            if tried > _MOST_CUES:
                return
            if _holds(reading, text, sentence, earlier, later):
                taken = max(reading.fact[-1].end, sentence.end)
                yield reading
                if reading.backwards and (condition := _condition_after(reading, later)):
                    taken = condition[-1].end
                    yield reading._replace(fact=condition)
                break


def _condition_after(reading: _Reading, later: list[Sentence]) -> list[Sentence]:
    """A closing cue can stand between a fact and its condition."""
    return [
        each
        for each in later[:1]
        if each.form is Form.PROSE
        and each.start > reading.fact[-1].end
        and neighbours.is_condition(each.words, reading.fact[0].words)
        and not any(cues.find(each.words))
    ]


def _readings(
    sentence: Sentence, earlier: list[Sentence], later: list[Sentence]
) -> Iterator[_Reading]:
    for cue in cues.find(sentence.words):
        if pasted.frames_cue(sentence.words[: cue.start], cue):
            break
        yield from _sides(cue, sentence, earlier, later)
        if not cue.start:
            return
    closing = cues.find_closing(sentence.words)
    if closing and not pasted.frames_cue(sentence.words[: closing.start], closing):
        clause = reach.until_task(sentence)
        mid_clause = closing.end < len(clause.words.rstrip(".!?)"))
        fact = reach.without_reaction(clause if mid_clause else sentence.part(0, closing.start))
        if closing.asks or not speech_acts.is_question(reach.trimmed(clause).words):
            more = reach.forwards(fact, later)[1:] if clause == sentence else []
            whole = [clause.part(fact.start - clause.start), *more] if more else [fact]
            yield _Reading(closing, whole, True)


def _sides(
    cue: Cue, sentence: Sentence, earlier: list[Sentence], later: list[Sentence]
) -> Iterator[_Reading]:
    before = sentence.part(0, len(sentence.words[: cue.start].rstrip(" ,;—–-<")))
    after = sentence.part(cue.end)
    says_more = not speech_acts.is_chat(after.words)
    if says_more and not (cue.points and cue.link != ":" and _turns_away(cue, after.words)):
        fact = reach.forwards(reach.without_reaction(after), later)
        if fact and _names_subject(before.words, after.words):
            fact[0] = sentence.part(0, fact[0].end - sentence.start)
        yield _Reading(cue, fact, False)
        return
    if "?" in after.words and not (cue.asks or says_more or "ok" in cue.words + after.words):
        return
    announces = cue.link not in ("", ",") or "following" in cue.words
    # A bare "don't forget" or "for future reference" looks back only when nothing follows it.
    closes = cue.force is Force.REMEMBER or (cue.force in (Force.CAUTION, Force.SAVE) and not later)
    if not announces and (cue.points or before.words or closes):
        if before.words and cue.force is Force.RULE:
            yield _Reading(cue, [reach.without_reaction(before)], True)
        yield _Reading(cue, reach.backwards([*earlier, before] if before.words else earlier), True)
    if not says_more and (announces or (not before.words and "that" not in cue.words)):
        yield _Reading(cue._replace(link=":"), reach.forwards(after.part(0, 0), later), False)
    elif not (after.words or before.words) and cue.words.endswith(" that"):
        # The line was broken in the middle of "remember that ...".
        wrapped = cue._replace(link="that", points=False)
        if later and not neighbours.stands_apart(later[0].words):
            yield _Reading(wrapped, reach.forwards(after, later), False)


def _turns_away(cue: Cue, after: str) -> bool:
    """Whether the words after "remember that," are a task, leaving the cue to point backwards."""
    return speech_acts.is_task(after) and (cue.link == "," or after.startswith("and "))


def _names_subject(before: str, after: str) -> bool:
    """In "/srv is the deploy dir, remember that it is read-only", the fact needs both halves."""
    leans_back = after.startswith(("it ", "it's ", "its ", "they "))
    return leans_back and bool(before) and not speech_acts.is_task(before)


def _holds(
    reading: _Reading, text: str, sentence: Sentence, earlier: list[Sentence], later: list[Sentence]
) -> bool:
    cue, fact, backwards = reading
    if not fact or fact[0].words == _PASTE or sum(len(each.words) for each in fact) < 4:
        return False
    if len(fact) == 1 and (fact[0].words.endswith(":") or cues.is_gloss(fact[0].words)):
        return False
    if backwards and cue.force is Force.CAUTION and reach.until_task(fact[-1]) != fact[-1]:
        return False
    after = " ".join([sentence.words[cue.end :], *(each.words for each in later[:1])])
    if intent.is_overruled(cue, sentence.words[: cue.start], after):
        return False
    context = [each.words for each in earlier if each.form is Form.PROSE]
    after_task = any(map(speech_acts.is_task, [*context, sentence.words[: cue.start]]))
    typed = text[sentence.start : sentence.end]
    return intent.is_lasting(
        cue, fact[0].words, typed=typed, backwards=backwards, after_task=after_task
    )
