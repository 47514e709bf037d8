"""Picks out the sentences that the writer of a message says in their own voice."""

import re
from collections.abc import Iterator

from memokeep.rules.capture import pasted
from memokeep.rules.english import speech_acts
from memokeep.rules.english.phrases import any_of
from memokeep.rules.english.sentences import Form, Gap, Sentence, split

# Nobody types a longer sentence. The limit also bounds the time that a pattern can take.
_LONGEST_SENTENCE = 350
_FEWEST_WORDS = 3

_BULLET = re.compile(r"(?:[-*•–]|\w{1,2}[.)]) ++")
_LEAD_IN = re.compile(
    any_of("""
        (?:just )?for (?:some )?(?:context|background|reference|what it'?s worth), fwiw, note that,
        (?:some )?(?:context|background)(?=:), just (?:fyi|a heads[ -]up), as you know, honestly,
        personally, generally, as a general rule, in the end
    """)
    + r"[,:]? ++"
)
# Under any other heading, a list holds tasks, options or a report.
_HEADS_LASTING_ITEMS = re.compile(
    any_of("""
        conventions?, (?:house|ground|team) rules, preferences, about (?:me|us), background,
        context, decisions, lessons, gotchas, to know, our (?:setup|stack)
    """)
)
# What follows one of these is made up, or is someone else's.
_OPENS_FICTION = re.compile(
    any_of("""
        ^(?:imagine|suppose|pretend|hypothetically|let'?s say|what if|act as), role-?play,
        ^you are an?, ^dear, persona,
        ^(?:write|draft) (?:\\w+ ){1,3}(?:bio|story|e-?mail|letter|post|tweet),
        (?:example|sample) (?:input|text|message|sentence)s?
    """)
)
_TAKES_BACK = re.compile(any_of("kidding, jk, scratch that, ignore that"))
_UNFINISHED = re.compile(r"(?:,|\b(?:the|an?|and|or|but|because|unless|except|to|of|for|with))$")


def sentences(text: str) -> Iterator[Sentence]:
    """Yield the writer's own whole sentences, each without its bullet and its opening filler."""
    found = split(text)
    if not found:
        return
    own = pasted.own_sentences(found)
    lists_lasting = False
    for number, sentence in enumerate(found):
        if len(sentence.words) > _LONGEST_SENTENCE:
            continue
        if sentence.form is not Form.ITEM:
            lists_lasting = _heads_lasting_items(sentence) and number in own
        bare = _bare(sentence)
        if _OPENS_FICTION.search(bare.words):
            return
        is_own = lists_lasting if sentence.form is Form.ITEM else number in own
        is_whole = all(_leaves_alone(sentence, each) for each in found[number + 1 : number + 2])
        if is_own and is_whole and len(bare.words.split()) >= _FEWEST_WORDS:
            yield bare


def _heads_lasting_items(sentence: Sentence) -> bool:
    is_heading = sentence.words.rstrip("*").endswith(":") or sentence.words.startswith("#")
    return is_heading and bool(_HEADS_LASTING_ITEMS.search(sentence.words))


def _bare(sentence: Sentence) -> Sentence:
    if sentence.form is Form.ITEM and (bullet := _BULLET.match(sentence.words)):
        sentence = sentence.part(bullet.end())
    sentence = sentence.part(len(sentence.words) - len(speech_acts.after_openers(sentence.words)))
    lead_in = _LEAD_IN.match(sentence.words)
    return sentence.part(lead_in.end()) if lead_in else sentence


def _leaves_alone(sentence: Sentence, following: Sentence) -> bool:
    """Return whether the next sentence neither withdraws this one nor finishes its line."""
    is_wrapped = following.gap is Gap.LINE and _UNFINISHED.search(sentence.words)
    return not (is_wrapped or _TAKES_BACK.match(speech_acts.after_openers(following.words)))
