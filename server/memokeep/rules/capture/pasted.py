"""Tells the person's own sentences from text that they are only showing."""

import re

from memokeep.rules.capture import cues
from memokeep.rules.english import speech_acts
from memokeep.rules.english.phrases import ASIDE, any_of
from memokeep.rules.english.sentences import Form, Gap, Sentence

_EDITING = any_of("""
    translate, proof-?read, summari[sz]e, rephrase, reword, paraphrase, shorten, spell-?check,
    tl;?dr, grammar, grammatical(?:ly)?, typos, wording, tone, clarity, friendlier,
    more (?:polite|formal|concise|professional), sound (?:nicer|better)
""")
_TEXT = any_of("""
    e-?mails?, messages?, comments?, paragraphs?, sentences?, text, copy, readme, docs?, page, post,
    article, notes?, output, logs?, transcript, thread, ticket, issue, prompt, memo, announcement,
    draft, snippet, excerpt, reply, review, feedback, guide, wiki, tooltip, banner, line, section
""")
_REPORTING = any_of("""
    says?, said, saying, wrote, writes, sent(?: me)?, posted, replied, told \\w+, tell(?:ing)? \\w+,
    prints?, printed, reads, shows, displays?, pasted, asked, mention(?:ing|ed)?, types?,
    (?:left|got)(?=\\W*$| (?:this|the following|an?|in|on|from)\\b)
""")
_INTRODUCES = re.compile(
    rf"^(?:(?:re)?write |edit |fix |check )?(?:for |the )?{_EDITING}"
    rf"|\b(?:this|these|following|below)\b.{{0,30}}{_EDITING}"
    rf"|{_EDITING}.{{0,30}}\b(?:this|these|following|below)\b"
    rf"|\b(?:this|following|here'?s|here is|below is)(?: \w++){{0,3}} {_TEXT}\W*$"
    rf"|^(?:is|does) (?:this|the following) (?:{_TEXT}|(?:\w++ )?(?:sound|read)\b)"
    rf"|{_REPORTING}(?: this| the following)?(?: (?:in|on|from) [^,]{{1,30}})?\W*$"
    r"|^(?:hi|hello|hey|dear) (?!claude|there)\w+,|^(?:from|subject|to|user|assistant|human): "
)
_POINTS_BACK = re.compile(
    rf"^{_EDITING} (?:this|that|it|the above)\b|^\^|\bwhat does (?:this|that|it) mean"
    rf"|^(?>.*?\b(?:this|that|the above) {_TEXT}\b).*\?|\b(?:this|that|it)\b.{{0,20}}{_EDITING}"
    r"|\bthat'?s (?:what|from) (?:the|my|\w+ (?:said|wrote))|^(?:best|kind )?regards\b"
)
_ASIDE = re.compile(rf"(?:and |ok,? )?{ASIDE}|anyway")
_FRAMES_CLAUSE = re.compile(
    rf"{_REPORTING}|{_EDITING}|: |(?:^| )(?://|#|--) |"
    + any_of("""
        should, shall, (?:needs?|has|have|wants? \\w+) to(?! be), so (?:that )?(?:it|the|they),
        users?, make (?:it|the|this|them), (?:i|we|they)(?:'ll| will| try| tried), like, such as,
        words?, phrases?, labell?ed, titled, called, named, if, when, whether
    """)
)
_ADDRESSES_AGENT = re.compile(r"^(?:and|so|but) (?:i(?:'d)? \w++ you to|(?:can|could) you)\b")
_SOFT_FRAMES = re.compile(
    rf"{_REPORTING}(?: that)?[ ,]*$|{_EDITING}|(?:^| )(?://|#) |(?:to|says?): "
)


def own_sentences(sentences: list[Sentence]) -> set[int]:
    """Return the positions of the sentences in which a cue would be the person's own."""
    own: set[int] = set()
    last_paragraph = max(n for n, each in enumerate(sentences) if each.gap is Gap.PARAGRAPH)
    showing = after_output = False
    for number, sentence in enumerate(sentences):
        words = speech_acts.after_openers(sentence.words)
        if sentence.form is Form.FENCE or (not words.strip("_") and words):
            showing = after_output = False
        elif sentence.form is Form.OUTPUT:
            showing = after_output = True
            own -= _above_in_paste(sentences, number)
        elif sentence.form is Form.PROSE:
            # A paste can hold blank lines, so only the end of the prompt can be the person again.
            if showing and number >= last_paragraph and _resumes(sentence, after_output):
                showing = False
            has_cue = any(cues.find(sentence.words))
            if not has_cue and _POINTS_BACK.search(words):
                own.clear()
            if not showing:
                own.add(number)
            showing = showing or (not has_cue and _introduces(sentence))
    return own


def frames_cue(before: str, cue: cues.Cue) -> bool:
    """Return whether the start of a sentence makes its cue reported speech or a feature."""
    if before.endswith(":"):
        return True
    is_direct = cue.points or _ADDRESSES_AGENT.search(cue.words)
    pattern = _SOFT_FRAMES if is_direct else _FRAMES_CLAUSE
    return bool(pattern.search(before))


def _above_in_paste(sentences: list[Sentence], number: int) -> set[int]:
    """Return the prose that runs into a line of output, short of its paragraph's first line."""
    lines: set[int] = set()
    line: set[int] = set()
    while sentences[number].gap is not Gap.PARAGRAPH and sentences[number - 1].form is Form.PROSE:
        number -= 1
        line.add(number)
        if sentences[number].gap is Gap.LINE:
            lines |= line
            line.clear()
    return lines


def _introduces(sentence: Sentence) -> bool:
    """Return whether the sentence announces text that is not the person's own."""
    words = sentence.words
    lead, colon, rest = speech_acts.after_openers(words).partition(": ")
    if _INTRODUCES.search(words) or _INTRODUCES.search(lead):
        return not words.endswith("_")
    if colon:
        return speech_acts.is_task(lead) and not rest.endswith("_")
    return words.endswith(":") and (speech_acts.is_task(words) or bool(re.search(_TEXT, words)))


def _resumes(sentence: Sentence, after_output: bool) -> bool:
    """Return whether the person speaks again here, after text that they were showing."""
    if sentence.gap is not Gap.PARAGRAPH and not after_output:
        return False
    if _ASIDE.match(sentence.words):
        return True
    return after_output and sentence.gap is Gap.PARAGRAPH and speech_acts.is_ours(sentence.words)
