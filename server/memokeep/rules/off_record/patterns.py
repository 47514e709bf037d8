"""The ways that people ask for privacy, as patterns over the output of `_normalize`.

A pattern runs only on a prompt with one of its fragments, so most prompts compile none. In the
tables, the fragments are the keys.
"""

_END = r"(?:(?:please|pls|thanks|ok|okay|though|tho|either|at all|ever|lol) )*(?:[,.?]|but|and) "
_CHAT = r"(?:this|our|whole|entire|rest of the|todays) (?:conv\w+|chat|session|discussion|thread)"
_THIS = (
    r"(?:(?:any|all) of )?(?:this|that|(?:the )?(?:following|above|next)|anything)(?: next| last)?"
    r"(?: one| part| bit| message| prompt| question| exchange| info\w*| details?| stuff)?"
)
_SAY = r"(?:say|said|tell|told|shar|typ|wr[io]t|past|mention|ask|discuss|talk)\w*"
_MY_WORDS = (
    rf"(?:what|\w+thing|the \w+) (?:that )?(?:i|im|ive|ill|we|were) (?:\w+ ){{0,3}}{_SAY}"
    r"|what (?:follows|comes next)|my (?:\w+ ){0,2}(?:message|prompt|question)s?|a copy(?= [,.])"
)
_MEMORY = (
    r"(?:(?:your|the|long term) (?:\w+ )?(?:memor(?:y|ies)|journal|memos)|memokeep|an? memo"
    r"|(?<!in )memory|your (?:notes|records?|logs?|history)) (?!cache|map|buffer|pool|store|table)"
)
ONWARD = (
    r"from (?:now|here|this point)|going forward|until (?:i|further)|for (?:a while|the rest)"
    rf"|{_CHAT}|(?:anything|everything) (?:else|after|we|today|that follows)|any ?more|my messages"
    r"|next (?:\w+ )?(?:messages|prompts|questions)"
)
# What can follow "this" without making it a thing in the code.
_TAIL = rf"(?:down )?(?:{_END}|(?:anywhere|because|its|i|im|my|about|for later|{ONWARD}) )"
_KEPT = (
    r"(?:remembered|memori[sz]ed|journal+ed|recorded|saved|stored|logged|kept|retained|persisted"
    r"|(?:written|noted) down)"
)
# With a subject, "don't remember" reports and does not ask. "I'd rather you didn't" still asks.
DONT_KEEP = (
    r" (?:(?:i|we|they|you|why)(?: \w+ly| just| still| also)? (?:dont|never)(?! want| need| have)"
    r"|(?:dont|never|no need to|stop|avoid|without|(?:please|lets|rather) not|(?:prefer|try) not"
    r"|(?:rather|prefer|if|that|sure|hope|promise) you (?:dont|didnt|not|wont|never)"
    r"|you (?:shouldnt|not|dont (?:need|have))|dont (?:want|need) (?:you|memokeep))"
    r"(?: ever| even| you| bother| please| to){0,2}(?: \w+ (?:or|,)){0,2} (?P<verb>"
    r"(?:keep|make|take) (?:an? |any )?(?:record|note|memo)s? (?:of|about|on)"
    r"|(?:remember|memori[sz]|journal|sav|stor|record|logg?|keep|retain|persist|not|writ|jot"
    r"|(?:hold|hang) on ?to|(?P<vague>put|add|commit|include))(?:e|l?ing)?(?: down)?))(?= )"
)
OBJECT = (
    rf" (?:(?:{_THIS}|(?:\w+ ){{0,3}}{_CHAT}) {_TAIL}|(?:{_MY_WORDS}) "
    r"|(?:the fact )?that (?:i|im|ive|my) )"
)
INTO_MEMORY = rf" (?:\w+ ){{0,6}}(?:in|into|to|as) {_MEMORY}"
LAPSE = r" (?:wh\w+|how|if|the|(?!\w+thing)\w+ing) "
# Near one of these, or near an announcement, "it" stands for the person's words.
PRIVATE = (
    "private|personal|confiden|a secret|sensitive|embarrass|tell you|told you| nda |between us"
    "|for this answer|for this reply|this once"
)
# Near one of these, bare "memory" and "the history" belong to a computer.
MACHINERY = (
    " git |commit|rebase|squash|branch|shell|bash|browser|router|undo|stream|disk| ram |heap"
    "|buffer|cache|alloc| cpu |speed"
)
_LATER_MESSAGE = r"next (?:message|prompt|question|exchange|reply)"
LATER = rf" (?:(?:my|the|this) {_LATER_MESSAGE}|in a (?:moment|minute|sec|second)) "
ANNOUNCEMENT = (
    r" (?:(?:im (?:just )?(?:about|going) to|ill|i will|i (?:need|want|have) to|let me)(?: now)?"
    r" (?:(?:tell|ask|show|give) you|say|type|paste|(?:share|send)(?! (?:\w+ ){1,3}(?:with|to) "
    rf"(?!you )))|{_LATER_MESSAGE}|next (?:thing|bit|part)|what (?:follows|comes next)"
    rf"|the following|i {_SAY} (?:you )?next) "
)
# A clause that is only manners, or only about the announced thing, does not disclose it.
ASIDE = (
    r" (?:(?:please|pls|thanks|thank you|ok|okay|alright|ready|deal|got it|understood|promise"
    r"|though|so|and|but|because|since|as|\") )*+"
    r"(?:(?:its|it is|theyre|they are|this is|thats) (?:\w+ ){1,4}|(?:\w+ )*(?<=\w )(?:it|them) )?"
    r"[,.?]?"
)

_WORDS = rf"(?:{_THIS}|{_CHAT}|{_MY_WORDS})"
_MY_MATTER = rf"(?:{_WORDS}|my(?: \w+){{1,3}}|(?:the|this|that) \w+ about(?: \w+){{1,3}})"
_NOT_TO_BE = (
    r"(?:shouldnt|(?:must|should|may|is|are|s) ?(?:not|never)|isnt|arent)(?: ever| meant)?"
    r"(?: to)? (?:be|get)"
)
_OPENING = r"(?:[,.?]|but|and|so) (?:(?:please|pls|just|hey|ok|okay|(?:can|could) (?:you|we)) )*"
_ONE_EXCHANGE = r"for (?:just )?(?:this|one|(?:my|the) next)(?: one| message| prompt| question)?"

NEGATIONS = "nt |not |never|no need|stop |avoid|without"
KEEPING = (
    "rememb|memo|journal| sav| stor|record| log| keep|retain|persist| note| down | hold on| hang on"
)
IDIOMS = {
    "off the record|off record|off the books": r" off (?:the )?(?:record|books) (?!(?:batch|set"
    r"|type|id|name|count|list|object|field|table|key|queue|header|button|class|array|itself)s? )",
    "between you|between me|between us|two of us|ourselves": r"(?<!work )between (?:you and (?:me"
    r"|i) |me and you |ourselves |(?:the two of )?us (?!east|west|central"
    r"|and (?!dont |never |please )))"
    rf"|(?:keep {_THIS}|stays?) between us ",
    "memor|journal|memokeep|your ": r" (?:(?:keep|leave|stays?) (?:\w+ ){0,6}(?:out of|off)|not for"
    rf"|(?:omit|exclude) {_MY_MATTER} from"
    r"|(?:scratch|erase|wipe|strike|delete) (?:that|this|it|what i(?: \w+){1,3}) from"
    rf"|(?:shouldnt|dont want \w+) (?:\w+ ){{0,3}}(?:in|into)) (?!memory){_MEMORY}",
    "forget|pretend": r"(?<!dont)(?<!never)(?<! i) (?:forget|pretend) (?:about |that )?"
    rf"(?:{_MY_WORDS}|(?:i|you) (?:\w+ )?(?:{_SAY}|heard?|saw|read)|{_THIS} (?:after|once|when))",
    "dont want|rather not|nt be |not be|not to be|never be|nothing |none of": rf" (?:{_THIS}|it"
    rf"(?= not being)|{_CHAT}|{_MY_WORDS}) (?:(?:\w+ ){{1,3}}be(?:ing)? |to be )?{_KEPT} {_TAIL}",
    "nt be |not be|never be|to be |nt get|not get|never get|nt ever|not ever": rf"(?: {_WORDS}"
    rf"(?: (?:is|are) (?:\w+ ){{1,3}}(?:, )?(?:and|so)(?: it)?)? ?{_NOT_TO_BE} {_KEPT}"
    rf"| {_MY_MATTER} {_NOT_TO_BE} (?:remembered|memori[sz]ed|journal+ed)"
    rf"|[,.?] not to be {_KEPT}) {_TAIL}",
    "none of|nothing ": rf" (?:none of (?:{_WORDS})|nothing (?:i|we) {_SAY}(?: \w+)?) (?:gets|is to"
    rf" be) {_KEPT} {_TAIL}",
    "memokeep": rf"{_OPENING}memokeep (?:, )?(?:please |should |can )?(?:(?:skip|ignore|forget"
    rf"|drop) {_WORDS}|look away|dont (?:listen|record|save|log|store)|sit this one out) {_TAIL}"
    rf"|{_OPENING}(?:skip|ignore|forget) {_WORDS} (?:, )?memokeep {_END}",
    "no memo|no record|no note": rf"{_OPENING}no (?:memo|record|note)s? (?:of|about|on) {_WORDS}"
    rf" {_TAIL}",
    "something you|something to": r" (?:not|isnt) something (?:you \w+ )?(?:to )?remember ",
    "not for the record|not on the record": rf"(?:is|[,.]|thats|re) not \w+ the record {_TAIL}",
    "to yourself|in confidence|confidential|private": rf"keep (?:{_THIS}|it) to yourself"
    rf"|(?:in confidence|(?:keep {_THIS}|[.?] this is|{_CHAT}(?: is)?) (?:private|confidential))"
    rf" {_END}|[.?] (?:strictly )?confidential(?:ly)? ,",
}
_JOURNAL = r"(?:the |your |all )?(?:journal(?:l?ing)?|recording|remembering|memokeep|memory)"
# These count only near a word of `PRIVATE` or an announcement.
HINTS = {
    " be | get ": rf" (?:it|they|these|those|and) ?{_NOT_TO_BE} {_KEPT} {_TAIL}",
    "memor|history|notes|journal": r" (?:keep|leave) (?:it|them) out of (?:the )?(?:memory|history"
    rf"|notes) {_TAIL}",
}
# These count only away from `MACHINERY`.
AMBIGUOUS = {
    "memory|history": rf" (?:(?:keep|leave|omit|exclude) {_MY_MATTER}|{_WORDS} (?:stays|(?:should"
    rf"|must) stay)) (?:out of|off|from) (?:the )?(?:memory|(?:chat )?history) {_TAIL}",
    "not for|nt for": rf"(?:[.?](?:(?: (?!for )\w+){{1,8}} ,)?|{_THIS} is|its|it is|thats"
    rf"|{_THIS}(?= isnt)) (?:not|isnt) for (?:memory|(?:the )?history|remembering|saving"
    rf"|keeping) {_END}",
    "journal|recording|remembering|memokeep|memory": rf"{_OPENING}(?:(?:pause|suspend|disable|skip"
    rf"|stop|no|(?:turn|switch) off) {_JOURNAL}|(?:(?:turn|switch) )?{_JOURNAL} off)"
    rf" {_ONE_EXCHANGE} {_END}",
}
PAUSES = {
    "journal|recording|remembering|memokeep|memory|taking notes": r"[,.?] (?:\w+ ){0,3}(?:(?:stop"
    rf"|pause|suspend|disable|quit|(?:turn|switch) off|no more|no(?= j)) (?:{_JOURNAL}|taking notes"
    rf")|(?:turn|switch) {_JOURNAL} off) (?:{_END}|(?:for )?(?:now |today|a bit|{ONWARD})"
    r"|for a (?:minute|moment|sec)|while (?:i|we) (?:talk|discuss|tell|vent|share|paste))",
    "off the record|off record": r" (?:go|going|stay|were|we are) off (?:the )?record "
    rf"(?!{_ONE_EXCHANGE} {_END})",
}
RESUMING = "on the record|on record|no longer off| again |resume |unpause| back on "
RESUME = (
    r"(?<=[,.?] )(?:(?:ok|okay|so|and|now|please|lets|go|going|were|we|are|you|can|may) ){0,5}"
    r"(?:back on (?:the )?record|on the record again|no longer off the record"
    r"|(?:you (?:can|may)|start) (?:record|remember|journal)\w* (?:things )?again"
    rf"|(?:resume|unpause) {_JOURNAL}|turn {_JOURNAL} back on)"
    r" (?:(?:now|again|please|thanks|from here|from now|on) )*(?=[,.])"
)
DOUBT = r"[?\"]| (?:if|when|once|until|after|later|not|dont|never|says?|said|(?:are|can) we) "
