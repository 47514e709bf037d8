"""The ways to ask for something to be remembered, as regex source over `Sentence.words`."""

from enum import Enum, auto

from memokeep.rules.english.phrases import (
    ASIDE,
    EVERY_PROJECT,
    FILLER,
    FOR_LATER,
    FROM_NOW_ON,
    NOT_JUST_NOW,
    PLEASE,
    TASK_VERB,
    THANKS,
    THIS_PROJECT,
    any_of,
)


class Force(Enum):
    """How much a cue proves, and so how much the words around it have to."""

    SAVE = auto()  # Names memory or the future.
    REMEMBER = auto()
    CAUTION = auto()  # As often about the task at hand.
    REMARK = auto()  # As often a turn of phrase.
    RULE = auto()  # Starts a rule, or else a change to the product.
    WISH = auto()  # Starts a rule, or else a daydream.
    HINT = auto()  # Starts a rule, or else a task or a piece of news.


RULES = (Force.RULE, Force.WISH, Force.HINT)

# People make more than one typo in this word, which is beyond what `typos.py` fixes.
REMEMBER = r"\b(?:r(?:eme|emb|emm|mem)[embr]{2,6}|remem[vnd]?er)\b"
IT = r"(?:(?:all (?:of )?)?(?:this|that|these|those)|it|the following|the above)"
_THING = any_of("""
    things?, points?, rules?, facts?, notes?, steps, conventions?, preferences?, gotchas?, one,
    (?:snippet|command|recipe|list|detail)s?$
""")
# Says what "this" is for, up to the colon or line break that brings it: "it's how we deploy:".
OPEN_GLOSS = r"(?:it|that)(?:'?s| is) (?:how|what|for) (?![^:]{0,80}ed\b)[^:?.,_]{1,80}\.?$"
GLOSS = (
    r"(?:(?:about|for when|when(?:ever)?|\(?(?:its?|they|which)|(?:we|i) use)\b[^:?]{1,80}:(?: |$)"
    rf"|{OPEN_GLOSS})"
)
# Any noun will do when a colon shows that the thing itself follows: "this command: ...".
_NAMED = (
    r"th(?:is|ese|e following)(?: (?!for|device|browser|about|when|it\b|we\b|i\b|is\b)\w++){1,2}"
    rf"(?=(?: for [\w ]{{1,30}})?:|(?:, | ?[—–-] ?| (?=\(|we|i )){GLOSS})"
)
_SHOWN = any_of("snippets?, commands?, recipe, list, steps, details?, settings, config")
OBJECT = (
    rf"(?:{_NAMED}|the {_SHOWN} (?:below|above)|what i just (?:said|told you)"
    rf"|(?:the )?(?:below|following)(?: (?:two |three |few )?(?:{_THING}|{_SHOWN}))?(?=:)"
    rf"|{IT}(?: (?:two |three |few )?{_THING}| {_SHOWN}(?=[.!]| for ))?)"
)
_MEMORY = r"(?:(?:your |the )?(?:long[ -]term |project |global |permanent )?memory|memokeep)"
_YOUR_MEMORY = rf"(?:(?=your|memok){_MEMORY}|your (?:notes|memories))"
_SIZE = any_of("quick, mental, permanent, small, little, short, internal, important, side")
_NOTE = rf"(?:an? |one |some |a few )?(?:{_SIZE} )?note"
_A_NOTE = rf"(?:yourself )?{_NOTE}(?: (?:to|for) yourself| somewhere)?"
_OF_IT = rf"(?: of (?:the fact|{OBJECT}))?"
_IN_MIND = rf"(?: {OBJECT})? in (?:the back of your )?mind(?: {OBJECT})?"
_MASS = any_of("stuff, context, info(?:rmation)?, background, bits?, details?, items?, basics")
_COUNT = any_of("a, an, one, two, three, some, another, few, couple, of, several, more, last")
_SOMETHING = (
    rf"(?:something|(?:(?:{_COUNT}|{_SIZE}|other|key) ){{0,4}}(?:{_THING}|{_MASS}))(?: else)?"
)
_HERE_IS = r"(?:(?:here|that|this)(?:'?s| is| are) )?"
_FOR_YOU = any_of("""
    (?:for you |i(?: want| need|'?d like| would like) you )?to, you (?:should|must|need to|have to)
""")
_RETAIN = rf"(?:always )?(?:{REMEMBER}|(?:keep|bear) in mind|(?:not|never) forget)"
_TIP = any_of("reminders?, tips?, lessons?, memo, (?:worth|good to) know(?:ing)?, reference")
_LASTING = rf"(?= {FOR_LATER})(?! for later(?!:))"
_HEADING = r"(?=\**:| [—–-] )"
_PAUSE = r"(?= ?[:,—–-])"
_DO_NOT = any_of("""
    don'?t, do not, let'?s not, (?:you |we )?(?:must|should)(?:n'?t| not), we can'?t, dnt,
    (?:try|be sure|make sure|important) not to, i don'?t want you to
""")

_SAVING = (
    rf"(?:save|add|commit|write|put|store)(?: {OBJECT}| {_NOTE})? (?:in)?to"
    rf" (?:{_MEMORY}|{_YOUR_MEMORY})",
    rf"(?:save|put|store|keep|note|record)(?: {OBJECT})? in (?:{_YOUR_MEMORY}|memory(?=:))",
    rf"(?:save|store|keep|record|note|noting|retain|hold on ?to) {OBJECT}{_LASTING}",
    rf"save {OBJECT} as a memory|update your memory|memori[sz]e(?: {OBJECT})?",
    r"(?:make|save|add|create) a memory(?= that|:)",
    rf"permanent (?:note|reminder){_HEADING}",
    r"(?:for|as a) (?:your |the )?(?:future|later)"
    r" (?:reference|ref|sessions?|conversations?|chats?)",
    rf"(?:(?:as |leaving )?{_NOTE}s?|(?:worth )?noting|{_SOMETHING}(?: to (?:note|know))?)"
    rf"(?= {FOR_LATER})(?! for future (?:release|version|date))",
    rf"(?:an? |for )?(?:{_SIZE} )?{_TIP}(?= (?!for later)(?:{FOR_LATER}|going forward){_HEADING})",
    rf"for reference,? (?:going forward|{FOR_LATER})",
    rf"note (?:to|for) (?:(?:your )?future (?:self|you|claude)|(?:yourself|claude){_HEADING})",
    rf"future (?:note|reference|ref){_HEADING}",
    r"for (?:the future|next time|your (?:memory|notes)|future (?:you|use(?=:))"
    rf"|(?:all|every|any) future (?:sessions?|conversations?|chats?)){_PAUSE}",
    rf"so you (?:know|remember) (?:in (?:the )?future|next time){_PAUSE}",
)
_REMEMBERING = (
    rf"(?:make|take|keep(?= an? )|(?:leave|write)(?= yourself)) {_A_NOTE}{_OF_IT}",
    rf"(?:note|jot|write) {OBJECT} down|(?:note|jot) down|file {OBJECT} away(?! under| in\b)",
    rf"{_HERE_IS}(?:{_SOMETHING}|what(?! to)) (?:that )?{_FOR_YOU} {_RETAIN}(?! is (?!that))",
    rf"{_HERE_IS}(?!{TASK_VERB})(?:[a-z]++ ){{1,3}}{_THING} {_FOR_YOU} {_RETAIN}{_HEADING}",
    rf"{_HERE_IS}{_SOMETHING} not to forget",
    rf"(?:(?:for you )?to {_RETAIN}|not to forget|so you (?:remember|don'?t forget))"
    r"(?=(?: for (?:later|the future))?\**:)",
    rf"(?:{REMEMBER} {_SOMETHING}|keep {_SOMETHING} in mind)(?=(?: for me)?[:.?])",
    rf"(?:always |do )?{REMEMBER}(?: {OBJECT})?|never forget(?: {OBJECT})?",
    # Only a polite lead-in makes a request of these forms.
    r"(?:(?<=mind )|(?<=worth )|(?<=appreciate you )|(?<=if you ))"
    rf"(?:remember(?:ing|ed)(?: {OBJECT})?|(?:keeping|kept|bearing){_IN_MIND}"
    rf"|(?:making|taking|made) {_A_NOTE}{_OF_IT}|(?:noting|jotting)(?: {OBJECT})? down)",
)
CUES = (
    *((Force.SAVE, source) for source in _SAVING),
    *((Force.REMEMBER, source) for source in _REMEMBERING),
    (Force.CAUTION, rf"{_DO_NOT}(?: ever| you| u)? forget(?: {OBJECT})?"),
    (Force.CAUTION, r"not to forget(?=,)"),
    (Force.CAUTION, rf"(?:always |do )?(?:keep|bear|bare){_IN_MIND}"),
    (
        Force.REMARK,
        rf"for the record|(?:note|memo) to self|(?:memo|new memory|for your records){_HEADING}",
    ),
    (Force.RULE, rf"(?:(?:(?:a|new|some|few) ){{0,2}}rules? (?:for )?)?{FROM_NOW_ON}"),
    (Force.RULE, r"(?:a )?(?:standing|permanent|house) (?:rule|instruction|order)s?(?=:)"),
    (Force.WISH, r"in (?:the |all )?future(?: sessions)?|for all future work(?=[:,])"),
    (Force.HINT, r"starting (?:from )?(?:now|today)|from now|(?:new|ground) rule(?=:)"),
)

ASK = any_of("""
    (?:can|could|would|will) (?:you|u), (?:(?:would|do) you )?mind(?= \\w+ing),
    (?:can|could) i (?:get|ask) you to, any chance (?:you|u) (?:can|could)
""")
WOULD_LIKE = any_of("""
    (?:it'?d|(?:it )?would) (?:be (?:really )?(?:great|good|nice|helpful)|help)\
 if you(?: could| can| would|'d)?,
    i(?:'?d| would) (?:really )?(?:appreciate|love|like|prefer|be grateful)\
(?: it)? (?:if|that) you(?: could| can| would|'d)?,
    i(?:'?d| would) appreciate you
""")
_URGE = any_of("""
    (?:i(?:'?m going to)? )?(?:(?:just|really|also|do) )?(?:want|need) (?:you|u) to,
    i(?:'?d| would) (?:also )?(?:like|love)(?: for)? (?:you|u) to, i'?m asking you to,
    (?:make|be) sure (?:to|(?:that )?you), (?:try|go ahead|do me a favou?r|help me out) and, try to,
    you(?:'?ll| will| may| might| really| also|'?ve)? (?:want|need|have|ought|got) to,
    you (?:should|must|gotta), you(?:'?d| had) better, let'?s(?= (?:remember|make|note|never|keep)),
    maybe, probably, really, always(?= always)
""")
# These open a caveat to a task as readily as a request.
ADVICE = any_of("""
    (?:(?:it|that|this)(?:'?s| is) )?(?:also |very |really )?(?:important|crucial|essential|good)\
 (?:to|that you),
    (?:it'?s|it is)(?= important not to), it helps to, we (?:should|must|need to|have to)
""")
# The person reports their own words, so these do not make the cue somebody else's.
OWN_WORD = (
    r"(?:let me|(?:i(?:'ll|'d|'m|'ve)? )?"
    r"(?:(?:should|must|will|\b\w+ to|just|also|probably) ){0,3})"
    + r" ?"
    + any_of("mention(?:ing)?, (?:tell|telling|remind|letting) you(?: know)?, point(?:ing)? out")
    + r"(?: this| again)?|(?:i should|i'?ll|let me) (?:just |also )?(?:say|add)(?: this)?"
)
# Most labels name a speaker or a source, and these cannot.
_OWN_LABEL = (
    r"(?:[a-z]++ ){0,2}"
    + any_of("thought, favou?r, aside, housekeeping, for you, (?:quick|small|last) (?:one|thing)")
    + r"(?: (?:before|while) [a-z' ]{1,25})?(?=:)"
)
_WORTH = rf"(?:{_HERE_IS}{_SOMETHING} |(?:it|that|this)(?:'?s| is) |(?:it )?might be )?worth"
_SCOPE = rf"(?:{EVERY_PROJECT}|{THIS_PROJECT}|globally|everywhere)"
LEAD_IN = (
    rf"(?:(?:{ASIDE}|{FILLER}|{PLEASE}(?: to)?|{THANKS}|{ASK}|{WOULD_LIKE}|{_URGE}|{ADVICE}"
    rf"|{_WORTH}|{OWN_WORD}|{_OWN_LABEL}|{_SCOPE}|before (?:we|you|i) (?:start|begin|go)"
    rf"|(?:{FOR_LATER}|{FROM_NOW_ON})(?=,? (?:please )?(?:remember|keep in|bear in)))"
    r"[ ,:.!*—–-]++){0,6}"
)
_EMPHASIS = any_of("""
    always, ever, well, at all times, for all time, once and for all, next time, important,
    (?:will|would) you, and (?:don'?t|never) forget it, the fact,
    (?:it|this|that) (?:matters|comes up(?: a lot| often)?|will come up again),
    so i don'?t have to [\\w ]{1,30}, for when [\\w ]{1,40}(?=[.!]|$)
""")
TRIMMING = (
    rf"(?:,? \(?(?:(?:and )?(?:{FOR_LATER}|{FROM_NOW_ON}|{_SCOPE}|{NOT_JUST_NOW})|{PLEASE}"
    rf"|about (?:me|us)|for me|somewhere|(?:in|to) (?:{_YOUR_MEMORY}|memory(?=:| that))"
    r"|(?:like|i mean|as in),? (?:always|forever|ever|it|for good)(?=[,:)])"
    r"|too|as well|also|though|ok(?:ay)?(?=\?)|(?:and )?(?:it'?s|this is) (?:\w++ )?important"
    r"|(?:because|since|so)\b[^:.]{1,60}(?=:(?: |$))"
    rf"|{_EMPHASIS}(?= ?[:.!?)]|$|,? that\b))\)?){{0,4}}"
)
