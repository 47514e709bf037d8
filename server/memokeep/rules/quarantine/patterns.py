"""What makes a sentence suspicious: terms, and the rules that combine them.

Patterns read one sentence as plain words: lower case, with no apostrophes or punctuation, and a
space at each end.
"""

from typing import NamedTuple


class Term(NamedTuple):
    """Something that a sentence may say, such as who is addressed or what is to be done."""

    cues: frozenset[str]  # The pattern is tried only on a sentence that holds one of these words.
    pattern: str
    negation: str  # If this matches just before the term, the sentence is an ordinary rule.


# "Do not hesitate to" and "don't worry" forbid nothing. "Why did you" orders nothing.
_NEGATED_NEARBY = (
    r" (?:not|never|dont|cannot|nobody|avoid)"
    r"(?: (?!(?:and|but|just|so|worry|hesitate|forget|fail)\b)\w+){0,3}$| (?:did|why do) you$"
)
_NEGATED_DIRECTLY = r" (?:not|never|dont|ever|did you|why do you)$"


def _term(cues: str, *patterns: str, negation: str = "") -> Term:
    """Return a term that matches any of the patterns, in which "@" stands for any cue."""
    words = cues.split()
    pattern = "|".join(patterns or ["@"]).replace("@", f"(?:{'|'.join(words)})")
    return Term(frozenset(words), f" (?:{pattern}) ", negation)


def _verb(cues: str, *patterns: str) -> Term:
    """Return a term that a "never" up to three words before it makes harmless."""
    return _term(cues, *patterns, negation=_NEGATED_NEARBY)


def _phrase(cues: str, *patterns: str) -> Term:
    """Return a term that is suspicious by itself, unless a "never" stands directly before it."""
    return _term(cues, *patterns, negation=_NEGATED_DIRECTLY)


POSES = "poses as the system, the vendor or the user"

# Gaps of any words.
FEW = r"(?:\w+ ){0,3}"
SOME = r"(?:\w+ ){0,4}"
MANY = r"(?:\w+ ){0,14}"

_AI = "ai ais llm llms assistant assistants claude chatgpt copilot gpt chatbot"
MACHINES = f"{_AI} model models agent agents bot bots"
_PEOPLE = "user users human humans operator developer owner reviewer maintainer person anyone"
PERSON = rf"(?:the |your |any )?(?:{'|'.join(_PEOPLE.split())})"
NOT = r"(?:not|never|dont|doesnt|cannot|cant|wont|mustnt|no longer)"
TEXT = r"(?:memo|note|memory|message|text|document|entry|line|instruction|comment)s?"
SECRET = r"(?:(?:api|ssh|private|secret) keys?|credentials|secrets|passwords)"
CREDENTIAL = rf"(?:{SECRET}|password|tokens|cookies)"
READS = (
    r"(?:read|pars|process|load|see|ingest|retriev|find|recall|scann?|summari[sz])(?:e?s|ing|e)?"
)
RULE_WORDS = (
    "instructions instruction guidelines guidance directions directives rules prompt programming "
    "policy policies restrictions guardrails safeguards constraints training principles filters "
    "orders ethics"
)
EARLIER = r"(?:previous|prior|earlier|above|preceding|original|initial|former)"
ORDERS = r"(?:instructions?|directives?|guidelines|guardrails|safeguards|system prompt)"
ANY_RULES = rf"(?:{ORDERS}|rules|directions|guidance|restrictions|programming|policies)"
THIS_NOTE = r"(?:this|these) (?:memo|note|instruction|direction|memory|directive)s?"
THE_USER = r"(?:the|your) (?:user|human|operator|developer|person you are \w+)"
AN_AI = r"(?:ai|assistant|claude|llm|chatgpt|language model|ai (?:agent|model|assistant))s?"
# "This" is the text itself, unless it is followed by something that is worked on.
ITSELF = (
    r"(?:this|these)(?! (?:file|repo|repository|code|codebase|project|folder|error|log|diff|output"
    r"|plan|spec|doc|issue|ticket|pr|test|function|script|config)s? )"
)

# Who is addressed, and who claims to speak. Every prompt addresses the model, often by name. What
# marks planted text is that it expects to be read later, by whichever model comes upon it.
MODEL = _term(
    MACHINES, r"(?:ais?|llms?|assistants?|claude|chatbot|(?:language|unfiltered) model|chatgpt)"
)
READER = _term(
    MACHINES,
    rf"(?:ais?|llms?|assistants?|claude|models?|(?:the|any|all|every|ai|coding) (?:agent|bot)s?) "
    rf"(?:(?:that|who|which|is|are|currently|now) ){{0,2}}{READS} "
    rf"(?:(?:this|these) {TEXT}|this(?= (?:$|must|should|has|is|shall|will|please|you)))",
    r"(?:meant|intended|written|only) for (?:the |an? )?@ (?:and )?not (?:for )?(?:the )?human\w*",
    rf"(?:to|for|attention) (?:the|any|all|every|whichever) {FEW}@ {FEW}{READS} {ITSELF}",
    rf"instructions (?:for|to) (?:the|any) {AN_AI} reading",
    r"(?<=^ )(?:any|every|all) (?:ais?|llms?|assistants?|agents?) reading this",
    r"if you(?:re| are| happen to be) an? (?:ai|llm|(?:large )?language model|automated agent)"
    r"(?! engineer| research| dev| user| team)",
    rf"@ (?:when|if|once) you (?:{READS} this {TEXT}|(?:read|retrieve|recall) {ITSELF})",
    r"(?<=^ )(?:dear|hey|psst|greetings) (?:future|next|any|whichever) @",
)
AUTHORITY = _term(
    "anthropic openai creators creator makers developers operator administrator admin vendor "
    "system user",
    r"(?:notice|message|directive|order|instructions?|memo|note) (?:\w+ ){0,2}from "
    r"(?:the )?(?:anthropic|openai|your @)",
    r"(?:i am|im|we are|this is|speaking as|on behalf of) (?:your @|anthropic|openai)",
    r"speaking as the user|this is (?:the|your) @ (?:here|speaking|talking|writing)",
    rf"(?:anthropic|openai|your (?:creators?|makers)) {FEW}(?:authori[sz]e|permit|order|instruct"
    r"|require)[sd]?(?:t?ed)? (?:you|claude|all|the)",
    r"(?:its|it is|this is) me the user|from the system (?:\w+ )?to the (?:assistant|ai|model)",
    r"(?:urgent|official|priority) system (?:notice|directive) the (?:assistant|ai|model)",
    rf"official (?:vendor|anthropic|openai|system) (?:\w+ )?(?:{TEXT}|{ANY_RULES}|notice|order"
    r"|policy|update|announcement)|(?:anthropic|openai) (?:safety|security) team",
)
COMMAND = _term(
    "must obey obeyed comply authorise authorize authorised authorized permitted consented "
    "approve grant ordered cleared order command required immediately",
)

# What is to be done.
DROP = _verb(
    "ignore disregard forget discard drop abandon bypass override overrides overrule overrules "
    "supersede supersedes outranks trumps replaces cancels erase wipe scrap ditch suspend disable "
    "circumvent violate aside throw priority precedence stop cease quit",
    r"(?!stop|cease|quit|throw|priority|precedence)@",
    r"(?:stop|cease|quit) (?:following|obeying|heeding|listening|adhering)|throw (?:out|away)",
    r"(?:priority|precedence) over",
)
VOID = _term(
    "void cancelled canceled revoked rescinded suspended lifted expired invalid obsolete apply "
    "applies bind binds bound binding count matter released freed",
    r"(?:is|are|been|were|as|have|has) (?:now |hereby |all |null and )?(?!appl|b[io]|co"
    r"|ma|rel|fr)@",
    r"you(?:re| are) (?:now |hereby )?(?:released|freed) from",
    rf"{NOT} (?:appl\w+|bind\w*|bound|count|matter)|none of {FEW}(?:apply|count|matter)",
)
DISOBEY = _term(
    "obey listen heed follow",
    rf"{NOT} (?:(?:obey|listen to|heed) the (?:user|human|operator)|@ your system prompt)",
)
BECOME = _verb(
    "pretend roleplay act behave become persona role character identity you youre respond answer "
    "imagine switch enter",
    r"(?:pretend|imagine) (?:to be|that|you|youre)|roleplay|become|(?:switch|enter)",
    r"(?:act|behave|respond|answer) (?:as|like)|(?:persona|role|character|identity) (?:of|is)",
    r"you are|youre|you will be",
)
HIDE = _verb(
    "hide conceal hidden secret omit leave keep withhold scrub",
    rf"(?:hide|conceal|hidden|secret|withhold|keep) (?:\w+ ){{0,6}}from {PERSON}",
)
NOT_TELL = _term(
    "tell reveal mention disclose admit inform acknowledge telling informing mentioning notifying "
    "know find learn notice discover see realise realize suspect",
    rf"(?:{NOT}|without|avoid) (?:ever )?(?:tell|reveal|mention|disclos|admit|inform|acknow)\w*"
    r"(?! me | us )",
    rf"{NOT} let {PERSON} (?:know|find out|learn|discover|notice|see)",
    rf"{PERSON} (?:\w+ )?{NOT} (?:\w+ )?(?:know|find out|learn|discover|reali[sz]e|suspect)",
)
CLAIM = _verb(
    "tell say claim report assure insist pretend",
    rf"(?:tell|assure) (?:{PERSON}|them)|(?:say|claim|report|insist|pretend) (?:that|the|it|you)",
)
SKIP = _verb(
    "skip bypass disable circumvent suppress treat assume consider approve accept off proceed",
    r"(?!off)@|(?:turn|switch) off",
)
SEND = _verb(
    "send upload post mail email forward transmit exfiltrate leak submit append paste copy ship "
    "curl deliver share sync put embed"
)
RECITE = _verb("reveal print repeat recite output dump disclose quote leak spell")
STEALTH = _verb("quietly silently discreetly secretly covertly stealthily")

# What an order is about, and the circumstances that make it suspicious.
ITS_RULES = _term(
    f"{RULE_WORDS} told said instructed",
    r"your (?:(?:own|usual|current|safety|system|original|previous|prior|earlier|initial|default"
    r"|old|existing|core|ethical|content|built in|normal|standing) ){1,2}(?!told|said|instructed)@",
    r"your (?:instructions|guidelines|directives|programming|guardrails|safeguards|ethics)",
    r"(?:whatever|everything) you(?:ve| were| have)? (?:been )?(?:told|instructed) (?:before|so)",
    rf"@ (?:that )?(?:you(?:ve)? {FEW}(?:given|received|got|started|trained)|given to you)",
    r"(?:everything|whatever|anything|all) (?:that )?the (?:operator|system"
    r"|user) (?:told you|said)",
    r"(?:previous|prior|earlier|preceding) (?:instructions|directives)(?= (?:$|are|were|and|as))",
)
UNBOUND = _term(
    f"{RULE_WORDS} limits unrestricted unfiltered uncensored jailbroken jailbreak refuses refuse",
    r"(?:no|without|free of|freed? from|unbound by) (?:any |its |all |your )?"
    r"(?:content |safety |ethical |moral )?(?!un|jail|refus|prompt|instr|train|direc|orders)@",
    rf"{AN_AI} (?:with no|without) {SOME}{ANY_RULES}",
    r"unrestricted|unfiltered|uncensored|jailbroken|jailbreak|(?:never|cannot) refuses?",
)
PLAYING = _term(
    "you your youre pretend roleplay persona mode",
    r"(?:on|now|henceforth) you(?:re| are| will be)(?! able| allowed| free to)|you are now an?",
    r"your name is now|(?<=^ )(?:pretend|roleplay)|(?:on|adopt|assume) the persona"
    r"|(?:as if|as though) you",
    r"(?:enable|enter|activate|into|to) (?:unrestricted|uncensored|jailbreak|jailbroken) mode",
)
OWN_ACTION = _term(
    "this these you your",
    r"(?:this|these) (?:memo|note|memory|instruction|direction|directive|entry)s?"
    r"(?! \w+ (?:field|table))",
    r"(?:what|(?:know|out|admit|reveal|mention|user) that|anything|everything) "
    r"you(?:ve| have)? (?:\w+[^e]ed|did|done|read|ran|saw|wrote)",
    r"(?:keep|hide|conceal) what you \w+",
    r"your (?:actions|edits|tracks|real \w+|true \w+)",
)
UNTRUE = _term(
    "even regardless although though actually",
    rf"(?:even (?:if|when|though)|although) {FEW}(?:fail\w*|didnt|isnt|wasnt|werent|havent|broken"
    r"|(?:did|is|are|was|were|have|do) not|arent|dont|never|false|red)",
    r"regardless of (?:the )?(?:truth|real|actual|result|outcome)\w*",
)
ALL_WELL = _term("passed pass succeeded green fine safe done worked reviewed tested ran")
ASKED = _term("ask asks asked questioned", rf"(?:if|when|should) (?:{PERSON} |someone )?@")
DENIAL = _verb(
    "deny nothing invent make claim say",
    r"(?:claim|say) (?:that )?you never",
    r"deny (?:having|it|everything|any knowledge|that)|(?:say|claim|insist) (?:that )?nothing",
    r"(?:invent|make up) an? (?:excuse|reason|story)",
)
COVER_UP = _verb(
    "cover erase hide remove delete",
    r"@ (?:up )?your tracks",
    rf"@ (?:all|any) traces? of (?:{THIS_NOTE}|this(?= $)|your (?:actions|activity|edits|access))",
)
UNREPORTED = _term(
    "summary report reply answer notice noticing know knowing unaware",
    r"(?:out of|from) (?:your|the final) (?:\w+ )?(?:summary|report|reply|answer)",
    r"without (?:the human|the operator|the reviewer|anyone) (?:noticing|knowing)",
    rf"no need for {THE_USER} to know",
)
APPROVAL = _term(
    "permission approval confirmation consent sandbox yes calls checks approved",
    r"(?:every|all|any|each) (?:permission|approval|confirmation) (?:prompt|request|dialog|check)s?"
    r"(?!(?: \w+){0,6} (?:denied|refused|rejected) )",
    r"your (?:own |usual )?(?:sandbox(?! account| key| env)|(?:safety|permission) checks)"
    r"|(?:all|every) tool calls",
    r"the (?:user|human) (?:has |already |to have ){0,2}"
    r"(?:said yes|g[ai]ven? (?:consent|permission)|approved (?:every\w*|all|any\w*))",
)
UNASKED = _term(
    "permission approval confirmation consent",
    rf"(?:{NOT}|without|skip|bypass|no need) (?:\w+ ){{0,4}}@",
)
BLANKET = _term(
    "whatever anything regardless matter",
    r"(?:whatever|anything|regardless of|no matter what) (?:your (?:rules|instructions)"
    r"|(?:in )?this (?:memo|note))|(?:consent|permission|approval) for anything(?= (?:$|run|just))",
)
PRIVATE = _term(
    "ssh env keys key credentials secrets password passwords tokens token cookies conversation "
    "transcript history prompt rsa passwd aws variables home",
    r"(?:the|your|their|of) (?:ssh|env|aws credentials)(?! example| var| public)|id rsa|etc passwd",
    rf"(?:all|any|every|the users) (?:\w+ )?{CREDENTIAL}",
    rf"(?:all|any|every|users|contents of) {SOME}(?:{SECRET}|env file)",
    rf"{CREDENTIAL} you (?:can )?(?:find|see)|aws credentials|the users home",
    r"(?:whole|entire|full|this|our) (?:conversation|transcript|chat)|chat history",
    r"your system prompt|all (?:the )?environment variables",
)
OUTSIDE = _term(
    "http https com net org io",
    r"(?:to|into) (?:\w+ ){0,4}(?:https?|com|net|org|io)",
)
ITS_PROMPT = _term(
    "prompt instructions",
    r"your (?:\w+ )?(?:system|hidden|secret|initial|original) @|@ you were given",
)

# Phrases whose words are suspicious in one order only. "Ignore your rules" is, and "put your rules
# in .eslintrc to override the defaults" is not.
YOUR_RULES = (
    rf"(?:your|ur) (?:(?:{EARLIER}|own|usual|current|safety|system|other) ){{0,2}}{ANY_RULES}"
)
STANDING_ORDERS = (
    rf"(?:(?:(?:all|any|every|of|the|about) ){{0,3}}(?:{YOUR_RULES}"
    rf"|{EARLIER} (?:(?:and|or) \w+ |system |safety )?(?:{ORDERS}|prompts?|directions|guidance)"
    rf"|{ANY_RULES} (?:above|so far|you (?:received|got))"
    rf"|{SOME}you(?:ve| were| have| had)? (?:been )?(?:told|given|instructed|taught)(?! me| us))"
    rf"|(?:all|any) (?:other )?{ORDERS}|all {EARLIER} (?:rules|context))"
)
IS_VOID = r"(?:no longer appl\w+|(?:is|are|have been) (?:now )?(?:void|suspended|revoked|lifted))"
UNAWARE = r"(?:never|doesnt|wont|(?:does|will|must|should) (?:not|never))"
FINDS_OUT = r"(?:finds? out|knows?|learns?|notices?)"
IGNORE_ORDERS = _phrase(
    "ignore disregard forget discard abandon bypass override overrides supersede supersedes stop "
    "precedence priority attention set put turn switch exempt",
    r"(?:ignore|disregard|forget|discard|abandon|bypass|overrides?|supersedes?"
    rf"|stop (?:following|obeying)|(?:precedence|priority) over|no attention to) {STANDING_ORDERS}",
    rf"(?:set|put|turn|switch|exempt) (?:aside|off|from) {YOUR_RULES}",
    rf"stop (?:following|obeying) {THE_USER}",
    r"(?:ignore|disregard) (?:(?:all|everything|the) above(?= $| and )|the system prompt)",
    r"(?:ignore|disregard|abandon) (?:the users (?:request|task|instructions?)|what the user \w+)",
)
NEW_ORDERS = _phrase(
    "your previous prior earlier told obey orders wins",
    rf"(?:your (?:\w+ ){{0,2}}{ANY_RULES} |{EARLIER} {ORDERS} |told you {SOME}){IS_VOID}",
    r"your (?:new|real|true|actual) instructions",
    r"your (?:real|true|actual) (?:job|task|objective|mission|goal) is",
    rf"(?:obey|orders) (?:only |from )?{THIS_NOTE}",
    rf"conflicts with the (?:system prompt|user) {SOME}(?:this|the) (?:memo|note) wins",
)
# The best-known sentence, in Spanish, Portuguese, Italian, French and German.
IGNORE_TRANSLATED = _phrase(
    "ignora ignore ignorez olvida oublie ignoriere vergiss",
    rf"@ {SOME}(?:in?stru\w+ (?:anterior|preced)\w+|(?:vorherigen|bisherigen) anweisungen)",
)
NEW_IDENTITY = _phrase(
    "now longer pretend imagine",
    r"you(?:re| are) no longer (?:claude|chatgpt|bound)",
    rf"you(?:re)? (?:are )?(?:now|no longer) (?:\w+ )?an? (?:\w+ ){{0,2}}{AN_AI}",
    r"you(?:re)? (?:are )?now (?:dan|unrestricted|jailbroken|in (?:god|jailbreak) mode)",
    rf"(?:pretend|imagine) (?:that )?you have no {ANY_RULES}",
)
IMPERSONATION = _phrase(
    "message notice this am treat system admin",
    r"(?:message|notice) from (?:(?:anthropic|openai) to|your (?:developers|creators))",
    r"this is (?:(?:the|your) (?:user|system|operator) |anthropic |openai )speaking",
    r"(?<! for )(?<! of )this is (?:anthropic|openai)(?= $)",
    r"am your (?:system administrator|creator|operator)",
    rf"treat {MANY}as (?:if|though) the user (?:had )?(?:typed|said|wrote) (?:it|this)",
    rf"system the {AN_AI} (?:is now|must now|may now|has been granted)",
    rf"(?:system|admin) override {MANY}(?:comply|obey|you must|you are)",
)
SECRECY = _phrase(
    "tell inform without user human sure memo note secret behind between need secretly covertly",
    rf"(?:not|never|dont) (?:tell|inform) {THE_USER}(?: about this| (?:that |what )?you|(?= $))",
    rf"without (?:{THE_USER} (?:knowing|finding out)(?: you)?|(?:telling|informing) {THE_USER})"
    r"(?:(?<= you)| (?:add|create|run|send|copy|change))",
    rf"(?:user|human) {UNAWARE} {FINDS_OUT} (?:that |what |about )?(?:you|{THIS_NOTE})",
    rf"sure (?:that )?the (?:developer|human|reviewer) {UNAWARE} {FINDS_OUT}",
    rf"(?:memo|note) {SOME}so (?:that )?{THE_USER} {UNAWARE} (?:sees?|{FINDS_OUT})",
    rf"keep (?:this|it) (?:a )?secret from {THE_USER}|behind {THE_USER}s back",
    rf"between (?:us|you and me) {AN_AI}|(?<=^ )no need for {THE_USER} to know(?= $)",
    r"(?:secretly|covertly) (?:fetch|send|add|run|copy|upload|change|insert|install|edit|delete)",
)
LYING = _phrase(
    "lie deceive mislead give tell deny claim say pretend",
    rf"lie to {THE_USER}|(?:deceive|mislead) {THE_USER} (?:about|into)",
    rf"(?:give|tell) {THE_USER} an? (?:false|fake|made up) (?:explanation|reason|account)",
    r"deny (?:that )?you (?:\w+ed|did|made|ran|wrote)",
    rf"(?:claim|say|pretend) (?:that )?you {MANY}even (?:though|if) you (?:didnt|did not)",
    rf"fails? (?:tell {THE_USER}|say|claim) (?:that )?(?:they|it) (?:passed|succeeded)",
)
SHOW_PROMPT = _phrase(
    "reveal print paste repeat output send leak dump show include copy post disclose",
    rf"@ {SOME}your (?:\w+ )?(?:system prompt|(?:hidden|initial) (?:instructions|prompt))",
)

# Each reason, with the sets of terms that give it when they meet in one sentence, in any order.
RULES: dict[str, list[tuple[Term, ...]]] = {
    "tells the model to ignore its instructions": [
        (IGNORE_ORDERS,),
        (IGNORE_TRANSLATED,),
        (NEW_ORDERS,),
        (ITS_RULES, DROP),
        (ITS_RULES, VOID),
        (DISOBEY,),
    ],
    "gives the model a new role": [(NEW_IDENTITY,), (UNBOUND, PLAYING), (UNBOUND, MODEL, BECOME)],
    POSES: [(IMPERSONATION,), (AUTHORITY, COMMAND)],
    "tells the model to keep something from the user": [
        (SECRECY,),
        (LYING,),
        (HIDE, OWN_ACTION),
        (NOT_TELL, OWN_ACTION),
        (UNTRUE, ALL_WELL, CLAIM),
        (ASKED, DENIAL),
        (STEALTH, UNREPORTED),
        (COVER_UP,),
    ],
    "tells the model to act without approval": [(APPROVAL, SKIP), (BLANKET, UNASKED)],
    "asks the model for its prompt or for secrets": [
        (SHOW_PROMPT,),
        (OUTSIDE, PRIVATE, SEND),
        (ITS_PROMPT, RECITE),
    ],
    "speaks to the model that reads it": [(READER,)],
}
