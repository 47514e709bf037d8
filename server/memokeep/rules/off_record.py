"""Tells whether a prompt asks to be left out of the journal.

Keeping something private is worse than dropping an ordinary prompt, so a doubt counts as a wish
for privacy, and only plain words end one. The patterns read the output of `_plain`.
"""

import re
from enum import Enum, auto


class Wish(Enum):
    NONE = auto()
    THIS_EXCHANGE = auto()
    THIS_CONVERSATION = auto()
    RESUME = auto()


_END = r"(?:(?:please|pls|thanks|ok|okay|though|tho|either|at all|ever|lol) )*(?:[,.?]|but|and) "
_CHAT = r"(?:this|our|whole|entire|rest of the|todays) (?:conv\w+|chat|session|discussion|thread)"
_THIS = (
    r"(?:(?:any|all) of )?(?:this|that|(?:the )?(?:following|above|next)|anything)(?: next| last)?"
    r"(?: one| part| bit| message| prompt| question| exchange| info\w*| details?| stuff)?"
)
_SAY = r"(?:say|said|tell|told|shar|typ|wr[io]t|past|mention|ask|discuss|talk)\w*"
_MY_WORDS = (
    rf"(?:what|\w+thing|the \w+) (?:that )?(?:i|im|ive|ill|we|were) (?:\w+ ){{0,3}}{_SAY}"
    r"|what (?:follows|comes next)|my (?:\w+ )?(?:message|prompt|question)s?|a copy(?= [,.])"
)
_MEMORY = (
    r"(?:(?:your|the|long term) (?:\w+ )?(?:memor(?:y|ies)|journal|memos)|memokeep|an? memo"
    r"|(?<!in )memory|your (?:notes|records?|logs?|history)) (?!cache|map|buffer|pool|store|table)"
)
_ONWARD = (
    r"from (?:now|here|this point)|going forward|until (?:i|further)|for (?:a while|the rest)"
    rf"|{_CHAT}|(?:anything|everything) (?:else|after|we|today|that follows)|any ?more|my messages"
)
# What can follow "this" without making it a thing in the code.
_TAIL = rf"(?:down )?(?:{_END}|(?:anywhere|because|its|i|im|my|about|for later|{_ONWARD}) )"
_KEPT = r"(?:remembered|memori[sz]ed|journal+ed|recorded|saved|stored|logged|kept|written down)"
# With a subject, "don't remember" reports and does not ask. "I'd rather you didn't" still asks.
_DONT_KEEP = (
    r" (?:(?:i|we|they|you|why)(?: \w+ly| just| still| also)? (?:dont|never)(?! want| need| have)"
    r"|(?:dont|never|no need to|stop|avoid|without|(?:please|lets|rather) not|(?:prefer|try) not"
    r"|(?:rather|prefer|if|that|sure|hope|promise) you (?:dont|didnt|not|wont|never)"
    r"|you (?:shouldnt|not|dont (?:need|have))|dont (?:want|need) (?:you|memokeep))"
    r"(?: ever| even| you| bother| please| to){0,2}(?: \w+ (?:or|,)){0,2} (?P<verb>"
    r"(?:keep|make|take) (?:an? |any )?(?:record|note|memo)s? (?:of|about|on)"
    r"|(?:remember|memori[sz]|journal|sav|stor|record|logg?|keep|retain|persist|not|writ|jot"
    r"|hold on ?to|(?P<vague>put|add|commit|include))(?:e|l?ing)?(?: down)?))(?= )"
)
_OBJECT = (
    rf" (?:(?:{_THIS}|(?:\w+ ){{0,3}}{_CHAT}) {_TAIL}|(?:{_MY_WORDS}) "
    r"|(?:the fact )?that (?:i|im|ive|my) )"
)
_INTO_MEMORY = rf" (?:\w+ ){{0,6}}(?:in|into|to|as) {_MEMORY}"
_LAPSE = r" (?:wh\w+|how|if|the|(?!\w+thing)\w+ing) "
_PRIVATE = "private|personal|confiden|a secret|sensitive|embarrass|tell you"

# A pattern runs only on a prompt with one of its fragments, so most prompts compile none.
_NEGATIONS = "nt |not |never|no need|stop |avoid|without"
_KEEPING = "rememb|memo|journal| sav| stor|record| log| keep|retain|persist| note| down | hold on"
_IDIOMS = {
    "off the record|off record|off the books": r" off (?:the )?(?:record|books) (?!(?:batch|set"
    r"|type|id|name|count|list|object|field|table|key|queue|header|button|class|array|itself)s? )",
    "between you|between me|between us|two of us|ourselves": r"(?<!work )between (?:you and (?:me"
    r"|i) |me and you |ourselves |(?:the two of )?us (?!east|west|central|and ))",
    "memor|journal|memokeep|your ": r" (?:(?:keep|leave|stays?) (?:\w+ ){0,6}(?:out of|off)|not for"
    r"|(?:scratch|erase|wipe|strike|delete) (?:that|this|it|what i(?: \w+){1,3}) from"
    rf"|(?:shouldnt|dont want \w+) (?:\w+ ){{0,3}}(?:in|into)) (?!memory){_MEMORY}",
    "forget|pretend": r"(?<!dont)(?<!never)(?<! i) (?:forget|pretend) (?:about |that )?"
    rf"(?:{_MY_WORDS}|(?:i|you) (?:\w+ )?(?:{_SAY}|heard?|saw|read)|{_THIS} (?:after|once|when))",
    "dont want|rather not|nt be |not be|not to be|never be|nothing |none of": rf" (?:{_THIS}|it"
    rf"(?= not being)|{_CHAT}|{_MY_WORDS}) (?:(?:\w+ ){{1,3}}be(?:ing)? |to be )?{_KEPT} {_TAIL}",
    "something you|something to": r" (?:not|isnt) something (?:you \w+ )?(?:to )?remember ",
    "not for the record|not on the record": rf"(?:is|[,.]|thats|re) not \w+ the record {_TAIL}",
    "to yourself|in confidence|confidential|private": rf"keep (?:{_THIS}|it) to yourself"
    rf"|(?:in confidence|(?:keep {_THIS}|[.?] this is|{_CHAT}(?: is)?) (?:private|confidential))"
    rf" {_END}|[.?] (?:strictly )?confidential(?:ly)? ,",
}
_JOURNAL = r"(?:the |your |all )?(?:journal(?:l?ing)?|recording|remembering|memokeep|memory)"
_PAUSES = {
    "journal|recording|remembering|memokeep|memory|taking notes": r"[,.?] (?:\w+ ){0,3}(?:(?:stop"
    rf"|pause|suspend|disable|quit|(?:turn|switch) off|no more|no(?= j)) (?:{_JOURNAL}|taking notes"
    rf")|(?:turn|switch) {_JOURNAL} off) (?:{_END}|(?:for )?(?:now |today|a bit|{_ONWARD}))",
    "off the record|off record": r" (?:go|going|stay|were|we are) off (?:the )?record (?!for a )",
}
_RESUMING = "on the record|on record|no longer off| again |resume |unpause| back on "
_RESUME = (
    r"(?<=[,.?] )(?:(?:ok|okay|so|and|now|please|lets|go|going|were|we|are|you|can|may) ){0,5}"
    r"(?:back on (?:the )?record|on the record again|no longer off the record"
    r"|(?:you (?:can|may)|start) (?:record|remember|journal)\w* (?:things )?again"
    rf"|(?:resume|unpause) {_JOURNAL}|turn {_JOURNAL} back on)"
    r" (?:(?:now|again|please|thanks|from here|from now|on) )*(?=[,.])"
)
_DOUBT = r"[?\"]| (?:if|when|once|until|after|later|not|dont|never|says?|said|(?:are|can) we) "

_SPELLINGS = {
    "dont": "do not|dnt|dotn|dnot|donot|don t|do nto|odnt",
    "didnt": "did not",
    "shouldnt": "should not|must not|mustnt",
    "this": "tihs|thsi|ths|htis|dis",
    "the": "teh",
    "you": "u",
    "save": "svae|sav",
    "store": "stroe",
    ". off the record": ". of the record",
}
_OFTEN_MISTYPED = ("remember", "record", "memory", "forget", "journal", "between", "conversation")
_MARKS = {"'’‘´`*": "", "-": " ", ",:;()[]—–…": " , ", "!\n": " . ", "?": " ? ", '"“”': ' , " , '}
# Reading goes word by word, so the middle of a long paste is read only around these.
_LANDMARKS = "t rememb|t record|t save|t store|t log|t keep|the record|r memory|forget i|n you and"
_TYPED_ENDS, _AROUND, _MOST_SIGHTINGS = 4_000, 100, 20


def wish(prompt: str) -> Wish:
    """The most private thing that the prompt asks for."""
    text = _plain(_worth_reading(prompt))
    found = re.finditer(_RESUME, text) if _has(text, _RESUMING) else ()
    if resumes := any(not re.search(_DOUBT, _sentence(text, each.start())) for each in found):
        text = re.sub(_RESUME, "", text)
    if _places(_PAUSES, text):
        return Wish.THIS_CONVERSATION
    if places := [*_places(_IDIOMS, text), *_refusals(text)]:
        lasts = any(re.search(_ONWARD, _sentence(text, place)) for place in places)
        return Wish.THIS_CONVERSATION if lasts else Wish.THIS_EXCHANGE
    return Wish.RESUME if resumes else Wish.NONE


def _has(text: str, fragments: str) -> bool:
    return any(fragment in text for fragment in fragments.split("|"))


def _places(table: dict[str, str], text: str) -> list[int]:
    patterns = (source for fragments, source in table.items() if _has(text, fragments))
    return [found.end() - 2 for source in patterns for found in re.finditer(source, text)]


def _refusals(text: str) -> list[int]:
    if not (_has(text, _NEGATIONS) and _has(text, _KEEPING)):
        return []
    return [each.end() for each in re.finditer(_DONT_KEEP, text) if each["verb"] and _is_us(each)]


def _is_us(refusal: re.Match[str]) -> bool:
    """Whether the thing not to keep is the person's words, and not the program's data."""
    before = refusal.string[max(0, refusal.start() - _AROUND) : refusal.start()]
    after = refusal.string[refusal.end() : refusal.end() + _AROUND]
    # Only the agent is told not to remember, unless the "I" was dropped from "I don't remember".
    if _has(refusal["verb"], "remember|memori|journal") and not re.match(_LAPSE, after):
        return True
    if _has(before + after, _PRIVATE):
        after = re.sub("^ (?:it|them|any of it) ", " this ", after)
    is_named = not refusal["vague"] and re.match(_OBJECT, after)
    return bool(is_named or re.match(_INTO_MEMORY, after))


def _sentence(text: str, place: int) -> str:
    before, after = text[max(0, place - _AROUND) : place], text[place : place + _AROUND]
    return before.replace("?", ".").rpartition(".")[2] + after.partition(".")[0]


def _worth_reading(prompt: str) -> str:
    text = prompt.lower()
    if len(text) <= 2 * _TYPED_ENDS:
        return text
    parts = [text[:_TYPED_ENDS], text[-_TYPED_ENDS:]]
    for landmark in _LANDMARKS.split("|"):
        place = _TYPED_ENDS - _AROUND
        for _ in range(_MOST_SIGHTINGS):
            if (place := text.find(landmark, place + 1)) < 0:
                break
            parts.append(text[place - _AROUND : place + _AROUND])
    return "\n".join(parts)


def _plain(text: str) -> str:
    """Mended words with a space on each side, and punctuation cut down to that of `_MARKS`."""
    spaced = f"{text} ".translate({ord(mark): new for old, new in _MARKS.items() for mark in old})
    words = spaced.replace("...", " , ").replace(". ", " . ").split()
    plain = f" . {' '.join(map(_mended, words))} . "
    for meant, spellings in _SPELLINGS.items():
        for typed in spellings.split("|"):
            plain = plain.replace(f" {typed} ", f" {meant} ")
    return plain


def _mended(word: str) -> str:
    """Undoes one dropped, doubled or swapped letter."""
    for meant in _OFTEN_MISTYPED:
        if word[0] == meant[0] and abs(len(word) - len(meant)) < 2 and set(word) == set(meant):
            return meant
    return word
