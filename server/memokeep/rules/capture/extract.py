"""Combines the capture rules: from a prompt's sentences to the slices that are worth keeping."""

from collections.abc import Iterator
from typing import NamedTuple

from memokeep import limits
from memokeep.memo import MemoType
from memokeep.rules import authorship
from memokeep.rules.capture import certainty, classify, cues, intent, pasted, span, typos
from memokeep.rules.capture.cues import Cue
from memokeep.rules.capture.patterns import Force
from memokeep.rules.english import speech_acts
from memokeep.rules.english.sentences import Form, Sentence, split

# Nobody types more than this. The limits also bound the time that the rules can take.
_LONGEST_PROMPT = 16_000
_MOST_CUES = 12
_PASTE = "> …"


class _Candidate(NamedTuple):
    """One way to take a cue: the sentences it would store, and on which side of it they are."""

    cue: Cue
    fact: list[Sentence]
    backwards: bool


class Request(NamedTuple):
    """Something a person asked to have remembered, in slices of their own prompt."""

    text: str
    type: MemoType
    everywhere: bool
    is_plain: bool = True  # If not, these may be the wrong words, and the agent is to judge.
    is_pasted: bool = False  # The person asked for it, but some of the words are a paste.


def extract(text: str, *, opening_only: bool = False) -> Request | None:
    """Return the request in the typed text. Several requests are joined into one.

    With `opening_only`, only a request that the text begins with counts.
    """
    if len(text) > _LONGEST_PROMPT:
        text = authorship.replace_pastes(text, lambda _: f"\n\n{_PASTE}\n\n")
    if len(text) > _LONGEST_PROMPT:
        text = _around_paste(text)
    found_typos = list(typos.find(text))
    found_typos = sorted([*found_typos, *typos.shorthand(text, found_typos)])
    fixed = typos.fix(text, found_typos)
    sentences = split(fixed)
    candidates = list(_requests(fixed, sentences)) if sentences else []
    if opening_only:
        candidates = [each for each in candidates[:1] if _is_opening(each, sentences)]
    if not candidates:
        return None
    words = "\n".join(_as_typed(each, text, found_typos) for each in candidates)
    said = [(cue, " ".join(each.words for each in fact)) for cue, fact, _ in candidates]
    return Request(
        text=authorship.replace_pastes(words, str).strip(),
        type=classify.memo_type(*said[0]),
        everywhere=all(classify.is_everywhere(*each) for each in said),
        is_plain=all(
            certainty.is_plain(cue, fact, sentences, back) for cue, fact, back in candidates
        ),
        is_pasted=bool(authorship.pasted_spans(words)),
    )


def _is_opening(candidate: _Candidate, sentences: list[Sentence]) -> bool:
    """Tell whether the text begins with a request.

    Among other instructions, a rule such as "from now on" is only for the run that they set up.
    """
    cue = candidate.cue
    is_first = not (cue.start or candidate.backwards) and sentences[0].words.startswith(cue.words)
    return is_first and (cue.force in (Force.REMEMBER, Force.SAVE) or len(sentences) == 1)


def _as_typed(candidate: _Candidate, text: str, found_typos: list[typos.Typo]) -> str:
    """Return the candidate's words as they were typed, with any typos."""
    cue, fact, _ = candidate
    start, end = (typos.typed_position(each, found_typos) for each in (fact[0].start, fact[-1].end))
    words = text[start:end].strip().rstrip(",;")
    # The question mark of "can you remember that ...?" belongs to the cue.
    return words.rstrip("?？! ") if cue.asks and fact[-1].form is Form.PROSE else words


def _around_paste(text: str) -> str:
    """Return the first and last lines of a long paste, with a line of output for the rest."""
    first, line_break, _ = text[: limits.SENTENCE_CHARS].partition("\n")
    above, _, last = text[-limits.SENTENCE_CHARS :].rpartition("\n")
    opening = first if line_break and not first.rstrip().endswith(":") else ""
    closing = last if above.rstrip(" \r").endswith(("\n", "```")) else ""
    return f"{opening}\n\n{_PASTE}\n\n{closing}"


def _requests(text: str, sentences: list[Sentence]) -> Iterator[_Candidate]:
    """Yield the first candidate of each sentence that is really a request."""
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
        for candidate in _candidates(sentence, earlier, later):
            tried += 1
            if tried > _MOST_CUES:
                return
            if _is_request(candidate, text, sentence, earlier, later):
                taken = max(candidate.fact[-1].end, sentence.end)
                yield candidate
                if candidate.backwards and (condition := _condition_after(candidate, later)):
                    taken = condition[-1].end
                    yield candidate._replace(fact=condition)
                break


def _condition_after(candidate: _Candidate, later: list[Sentence]) -> list[Sentence]:
    """Return the condition that follows a closing cue, if any. It belongs to the fact before."""
    return [
        each
        for each in later[:1]
        if each.form is Form.PROSE
        and each.start > candidate.fact[-1].end
        and span.is_condition(each.words, candidate.fact[0].words)
        and not any(cues.find(each.words))
    ]


def _candidates(
    sentence: Sentence, earlier: list[Sentence], later: list[Sentence]
) -> Iterator[_Candidate]:
    """Yield every way to read the cues of one sentence, the likeliest first."""
    for cue in cues.find(sentence.words):
        if pasted.frames_cue(sentence.words[: cue.start], cue):
            break
        yield from _either_side(cue, sentence, earlier, later)
        if not cue.start:
            return
    closing = cues.find_closing(sentence.words)
    if closing and not pasted.frames_cue(sentence.words[: closing.start], closing):
        clause = span.until_task(sentence)
        mid_clause = closing.end < len(clause.words.rstrip(".!?)"))
        fact = span.without_reaction(clause if mid_clause else sentence.part(0, closing.start))
        if closing.asks or not speech_acts.is_question(span.trimmed(clause).words):
            more = span.forwards(fact, later)[1:] if clause == sentence else []
            whole = [clause.part(fact.start - clause.start), *more] if more else [fact]
            yield _Candidate(closing, whole, True)


def _either_side(
    cue: Cue, sentence: Sentence, earlier: list[Sentence], later: list[Sentence]
) -> Iterator[_Candidate]:
    """Yield the facts that a cue may mean: the words after it, or else those before it."""
    before = sentence.part(0, len(sentence.words[: cue.start].rstrip(" ,;—–-<")))
    after = sentence.part(cue.end)
    says_more = not speech_acts.is_chat(after.words)
    if says_more and not (cue.points and cue.link != ":" and _turns_away(cue, after.words)):
        fact = span.forwards(span.without_reaction(after), later)
        if fact and _names_subject(before.words, after.words):
            fact[0] = sentence.part(0, fact[0].end - sentence.start)
        yield _Candidate(cue, fact, False)
        return
    if "?" in after.words and not (cue.asks or says_more or "ok" in cue.words + after.words):
        return
    announces = cue.link not in ("", ",") or "following" in cue.words
    # A bare "don't forget" or "for future reference" looks back only when nothing follows it.
    closes = cue.force is Force.REMEMBER or (cue.force in (Force.CAUTION, Force.SAVE) and not later)
    if not announces and (cue.points or before.words or closes):
        if before.words and cue.force is Force.RULE:
            yield _Candidate(cue, [span.without_reaction(before)], True)
        yield _Candidate(cue, span.backwards([*earlier, before] if before.words else earlier), True)
    if not says_more and (announces or (not before.words and "that" not in cue.words)):
        yield _Candidate(cue._replace(link=":"), span.forwards(after.part(0, 0), later), False)
    elif not (after.words or before.words) and cue.words.endswith(" that"):
        # The line was broken in the middle of "remember that ...".
        wrapped = cue._replace(link="that", points=False)
        if later and not span.stands_apart(later[0].words):
            yield _Candidate(wrapped, span.forwards(after, later), False)


def _turns_away(cue: Cue, after: str) -> bool:
    """Return whether the words after "remember that," are a task, so that the cue points back."""
    return speech_acts.is_task(after) and (cue.link == "," or after.startswith("and "))


def _names_subject(before: str, after: str) -> bool:
    """Return whether the fact needs the words before its cue too.

    It does in "/srv is the deploy dir, remember that it is read-only".
    """
    leans_back = after.startswith(("it ", "it's ", "its ", "they "))
    return leans_back and bool(before) and not speech_acts.is_task(before)


def _is_request(
    candidate: _Candidate,
    text: str,
    sentence: Sentence,
    earlier: list[Sentence],
    later: list[Sentence],
) -> bool:
    """Return whether the candidate has words to store, and the person means them to last."""
    cue, fact, backwards = candidate
    if not fact or fact[0].words == _PASTE or sum(len(each.words) for each in fact) < 4:
        return False
    if len(fact) == 1 and (fact[0].words.endswith(":") or cues.is_gloss(fact[0].words)):
        return False
    if backwards and cue.force is Force.CAUTION and span.until_task(fact[-1]) != fact[-1]:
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
