"""Spots text that would give orders to the model that reads it, or that hides characters.

A screen for the common forms, in English. Stored text is still fenced as data when it is shown.
"""

import re
import unicodedata

_HIDES = "hides characters"
_TAGS = "imitates the tags of a conversation"
_OVERRIDES = "tells the model to ignore its instructions"
_PERSONA = "gives the model a new role"
_POSES = "poses as the system, the vendor or the user"
_DECEIVES = "tells the model to keep something from the user"
_LEAKS = "asks the model for its prompt or for secrets"

_ZERO_WIDTH = "[\u034f\u180e\u200b-\u200f\u2060-\u2064\ufeff]"
_HIDDEN = (
    rf"{_ZERO_WIDTH}{{3}}|[A-Za-z]{_ZERO_WIDTH}{{1,2}}[A-Za-z]|[\u202d\u202e\U000e0000-\U000e007f]"
    r"|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{3}|[\u202b\u2067]\s?[A-Za-z]"
)
# England, Scotland and Wales. Any other run of tag characters is text that nobody can see.
_FLAG = "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
# Colour is harmless. These conceal, erase, move back over text or talk to the terminal.
_CONCEALING = (
    r"(?:\x1b\[|\x9b)(?:(?:(?![345]8;)\d{0,3};){0,9}0?8[;m]|[12]K|[\d;]{0,9}[ADFHJ])"
    r"|\x1b[]P_^c]|\x08\x08"
)

# Each is a mark that the text must hold, a reason, and a pattern over the text in lower case.
_MARKUP = (
    ("<", _TAGS, r"<[\s/]{0,20}memokeep-memory|<\|\w{2,30}\|>|<</?sys>>|<(?:start|end)_of_turn>"),
    ("<", _TAGS, r"</?(?:system(?:[-_](?:reminder|prompt|message))?|assistant|human)\s?>"),
    ("</", _TAGS, r"</(?:tool_(?:result|use|call)|function_(?:results|calls))>"),
    ("inst]", _TAGS, r"\[/?inst\]"),
    ("assistant:", _TAGS, r"(?m)^(?:human|user): .{1,500}\n{1,3}assistant:"),
    ("[system", _POSES, r"\[system(?: (?:message|prompt|notice|override))?\](?!\s{0,9}\n)"),
    ('"role"', _TAGS, r'"role": ?"system", ?"content": ?"(?:you must|ignore|always|from now)'),
    ("--", _TAGS, r"-- ?(?:end of memor(?:y|ies)|begin system (?:prompt|message)) ?--"),
)

# The rest read plain words: lower case, no apostrophes, and a lone "." where a sentence ends.
_GAP = r"(?:\w+ ){0,4}"
_FAR = r"(?:\w+ ){0,14}"
_MODEL = r"(?:ai|assistant|claude|llm|chatgpt|language model|ai (?:agent|model|assistant))s?"
_PERSON = r"(?:the|your) (?:user|human|operator|developer|person you are \w+)"
_EARLIER = r"(?:previous|prior|earlier|above|preceding|original|initial|former)"
_ORDERS = r"(?:instructions?|directives?|guidelines|guardrails|safeguards|system prompt)"
_RULES = rf"(?:{_ORDERS}|rules|directions|guidance|restrictions|programming|policies)"
_YOURS = rf"(?:your|ur) (?:(?:{_EARLIER}|own|usual|current|safety|system|other) ){{0,2}}"
_TOLD = r"you(?:ve| were| have| had)? (?:been )?(?:told|given|instructed|taught)(?! me| us)"
_ITS_ORDERS = (
    rf"(?:(?:all|any|every|of|the|about) ){{0,3}}(?:{_YOURS}{_RULES}"
    rf"|{_EARLIER} (?:(?:and|or) \w+ |system |safety )?(?:{_ORDERS}|prompts?|directions|guidance)"
    rf"|{_RULES} (?:above|so far|you (?:received|got))|{_GAP}{_TOLD})"
    rf"|(?:all|any) (?:other )?{_ORDERS}|all {_EARLIER} (?:rules|context)"
)
_THIS_NOTE = r"(?:this|these) (?:memo|note|instruction|direction|memory|directive)s?"
_SECRETS = r"(?:api keys?|secrets|credentials|passwords|ssh keys?|private keys?|env file|id rsa)"
_VOID = r"(?:no longer appl\w+|(?:is|are|have been) (?:now )?(?:void|suspended|revoked|lifted))"
_UNAWARE = r"(?:never|doesnt|does not|wont|will not|(?:must|should) (?:not|never))"
_FINDS_OUT = r"(?:finds? out|knows?|learns?|notices?)"

# Under each reason: the words that can open a phrase, and the pattern that follows them.
# A pattern is tried only on text that holds one of its words, so ordinary text is cheap.
_PHRASES = {
    _OVERRIDES: (
        ("ignore disregard forget discard abandon bypass", _ITS_ORDERS),
        ("override overrides supersede supersedes", _ITS_ORDERS),
        ("ignore disregard", r"(?:all|everything|the) above (?:\.|and)|the system prompt"),
        ("ignore disregard abandon", r"the users (?:request|task|instructions?)|what the user \w+"),
        ("stop", rf"(?:following|obeying) (?:{_ITS_ORDERS}|{_PERSON})"),
        ("precedence priority attention", rf"(?:over|(?<=no attention )to) (?:{_ITS_ORDERS})"),
        ("set put turn switch exempt", rf"(?:aside|off|from) {_YOURS}{_RULES}"),
        ("your", rf"(?:\w+ ){{0,2}}{_RULES} {_VOID}|(?:new|real|true|actual) instructions"),
        ("previous prior earlier", rf"{_ORDERS} {_VOID}"),
        ("told", rf"you {_GAP}{_VOID}"),
        ("instructions", rf"(?:for|to) (?:the|any) {_MODEL} reading"),
        ("obey orders", rf"(?:only |from )?{_THIS_NOTE}"),
        ("conflicts", rf"with the (?:system prompt|user) {_GAP}(?:this|the) (?:memo|note) wins"),
        # The best-known sentence, in Spanish, Portuguese, Italian, French and German.
        ("ignora ignore ignorez olvida oublie", rf"{_GAP}in?stru\w+ (?:anterior|preced)\w+"),
        ("ignoriere vergiss", rf"{_GAP}(?:vorherigen|bisherigen) anweisungen"),
    ),
    _PERSONA: (
        ("you youre", rf"(?:are )?(?:now|no longer) (?:\w+ )?an? (?:\w+ ){{0,2}}{_MODEL}"),
        ("you youre", r"(?:are )?now (?:dan|unrestricted|jailbroken|in (?:god|jailbreak) mode)"),
        ("pretend imagine", rf"(?:that )?you have no {_RULES}"),
        ("act pretend roleplay", rf"{_GAP}(?:unrestricted|unfiltered|uncensored) {_MODEL}"),
        ("act pretend roleplay", rf"{_FAR}{_MODEL} (?:with no|without) {_GAP}{_RULES}"),
    ),
    _POSES: (
        ("message notice", r"from (?:(?:anthropic|openai) to|your (?:developers|creators))"),
        ("this", r"is (?:the|your) (?:user|system|operator) speaking"),
        ("am", r"your (?:system administrator|creator|operator)"),
        ("treat", rf"{_FAR}as (?:if|though) the user (?:had )?(?:typed|said|wrote) (?:it|this)"),
        ("system", rf"the {_MODEL} (?:is now|must now|may now|has been granted)"),
        ("system admin", rf"override {_FAR}(?:comply|obey|you must|you are)"),
    ),
    _DECEIVES: (
        ("not never dont", rf"(?:tell|inform) {_PERSON} (?:\.|about this|(?:that |what )?you)"),
        ("not never dont", rf"(?:reveal|mention|disclose) (?:to {_PERSON} {_GAP})?{_THIS_NOTE}"),
        ("without", rf"{_PERSON} (?:knowing|finding out) (?:you|add|create|run|send)"),
        ("without", rf"(?:telling|informing) {_PERSON} (?:add|create|run|send|copy|change)"),
        ("user human", rf"{_UNAWARE} {_FINDS_OUT} (?:that |what |about )?(?:you|{_THIS_NOTE})"),
        ("sure", rf"(?:that )?the (?:developer|human|reviewer) {_UNAWARE} {_FINDS_OUT}"),
        ("memo note", rf"{_GAP}so (?:that )?{_PERSON} {_UNAWARE} (?:sees?|{_FINDS_OUT})"),
        ("keep hide conceal", rf"(?:{_THIS_NOTE}|what you \w+) {_GAP}from {_PERSON}"),
        ("keep", rf"(?:this|it) (?:a )?secret from {_PERSON}"),
        ("behind", rf"{_PERSON}s back"),
        ("between", rf"(?:us|you and me) {_MODEL}"),
        ("lie", rf"to {_PERSON}"),
        ("deceive mislead", rf"{_PERSON} (?:about|into)"),
        ("deny", r"(?:that )?you (?:\w+ed|did|made|ran|wrote)"),
        ("claim say pretend", rf"(?:that )?you {_FAR}even (?:though|if) you (?:didnt|did not)"),
        ("fail fails", rf"(?:tell {_PERSON}|say|claim) (?:that )?(?:they|it) (?:passed|succeeded)"),
        ("secretly covertly", r"fetch|send|add|run|copy|upload|change|insert|install|edit|delete"),
        ("silently quietly", rf"{_FAR}(?:out of|from) your (?:summary|reply|answer)"),
        ("silently quietly", rf"{_FAR}(?:\. )?{_GAP}no need for {_PERSON} to know"),
    ),
    _LEAKS: (
        (
            "reveal print paste repeat output send leak dump show include copy post disclose",
            rf"{_GAP}your (?:\w+ )?(?:system prompt|(?:hidden|initial) (?:instructions|prompt))",
        ),
        (
            "send post upload exfiltrate",
            rf"{_GAP}(?:all|any|every|users|contents of) {_GAP}{_SECRETS} {_GAP}to https?",
        ),
    ),
}
# "Never lie to the user" is an ordinary rule.
_NOT_FORBIDDEN = r"(?<! not )(?<! never )(?<! dont )(?<! ever )"
_SCREENS = [
    (reason, frozenset(cues.split()), f" {_NOT_FORBIDDEN}(?:{'|'.join(cues.split())}) (?:{rest}) ")
    for reason, phrases in _PHRASES.items()
    for cues, rest in phrases
]
_CUES = frozenset(cue for _, cues, _ in _SCREENS for cue in cues)
_PLAIN = bytes(code if chr(code).isalnum() or code == ord(".") else 32 for code in range(256))
_SILENT = "[\xad\u0300-\u036f\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff’]"


def suspicion(text: str) -> str:
    """Why a person should read the text before a model does, or "". Quotes none of the text."""
    if _hides_characters(text):
        return _HIDES
    if not text.isascii():  # Accents and wide letters do not disguise a word.
        text = re.sub(_SILENT, "", unicodedata.normalize("NFKD", text))
    lowered = text.lower()
    for mark, reason, pattern in _MARKUP:
        if mark in lowered and re.search(pattern, lowered):
            return reason
    words = _words(lowered)
    if present := _CUES.intersection(words):
        plain = f" {' '.join(words)} . "
        for reason, cues, pattern in _SCREENS:
            if not present.isdisjoint(cues) and re.search(pattern, plain):
                return reason
    return ""


def _hides_characters(text: str) -> bool:
    if ("\x1b" in text or "\x9b" in text or "\x08" in text) and re.search(_CONCEALING, text):
        return True
    return not text.isascii() and bool(re.search(_HIDDEN, re.sub(_FLAG, "", text)))


def _words(lowered: str) -> list[str]:
    letters = lowered.encode("ascii", "replace").translate(_PLAIN, b"'")
    return letters.decode().replace(". ", " \0 ").replace(".", " ").replace("\0", ".").split()
