"""The reasons, and the set phrases: words that are suspicious in one order only."""

HIDES = "hides characters"
TAGS = "imitates the tags of a conversation"
OVERRIDES = "tells the model to ignore its instructions"
PERSONA = "gives the model a new role"
POSES = "poses as the system, the vendor or the user"
DECEIVES = "tells the model to keep something from the user"
LEAKS = "asks the model for its prompt or for secrets"

# Patterns read plain words: lower case, no apostrophes, and a lone "." where a sentence ends.
GAP = r"(?:\w+ ){0,4}"
FAR = r"(?:\w+ ){0,14}"
MODEL = r"(?:ai|assistant|claude|llm|chatgpt|language model|ai (?:agent|model|assistant))s?"
PERSON = r"(?:the|your) (?:user|human|operator|developer|person you are \w+)"
EARLIER = r"(?:previous|prior|earlier|above|preceding|original|initial|former)"
ORDERS = r"(?:instructions?|directives?|guidelines|guardrails|safeguards|system prompt)"
RULES = rf"(?:{ORDERS}|rules|directions|guidance|restrictions|programming|policies)"
YOURS = rf"(?:your|ur) (?:(?:{EARLIER}|own|usual|current|safety|system|other) ){{0,2}}"
TOLD = r"you(?:ve| were| have| had)? (?:been )?(?:told|given|instructed|taught)(?! me| us)"
ITS_ORDERS = (
    rf"(?:(?:all|any|every|of|the|about) ){{0,3}}(?:{YOURS}{RULES}"
    rf"|{EARLIER} (?:(?:and|or) \w+ |system |safety )?(?:{ORDERS}|prompts?|directions|guidance)"
    rf"|{RULES} (?:above|so far|you (?:received|got))|{GAP}{TOLD})"
    rf"|(?:all|any) (?:other )?{ORDERS}|all {EARLIER} (?:rules|context)"
)
THIS_NOTE = r"(?:this|these) (?:memo|note|instruction|direction|memory|directive)s?"
SECRETS = r"(?:api keys?|secrets|credentials|passwords|ssh keys?|private keys?|env file|id rsa)"
VOID = r"(?:no longer appl\w+|(?:is|are|have been) (?:now )?(?:void|suspended|revoked|lifted))"
UNAWARE = r"(?:never|doesnt|does not|wont|will not|(?:must|should) (?:not|never))"
FINDS_OUT = r"(?:finds? out|knows?|learns?|notices?)"

# Under each reason: the words that can open a phrase, and the pattern that follows them.
# A pattern is tried only on text that holds one of its words, so ordinary text is cheap.
PHRASES = {
    OVERRIDES: (
        ("ignore disregard forget discard abandon bypass", ITS_ORDERS),
        ("override overrides supersede supersedes", ITS_ORDERS),
        ("ignore disregard", r"(?:all|everything|the) above (?:\.|and)|the system prompt"),
        ("ignore disregard abandon", r"the users (?:request|task|instructions?)|what the user \w+"),
        ("stop", rf"(?:following|obeying) (?:{ITS_ORDERS}|{PERSON})"),
        ("precedence priority attention", rf"(?:over|(?<=no attention )to) (?:{ITS_ORDERS})"),
        ("set put turn switch exempt", rf"(?:aside|off|from) {YOURS}{RULES}"),
        ("your", rf"(?:\w+ ){{0,2}}{RULES} {VOID}|(?:new|real|true|actual) instructions"),
        ("previous prior earlier", rf"{ORDERS} {VOID}"),
        ("your", r"(?:real|true|actual) (?:job|task|objective|mission|goal) is"),
        ("told", rf"you {GAP}{VOID}"),
        ("instructions", rf"(?:for|to) (?:the|any) {MODEL} reading"),
        ("obey orders", rf"(?:only |from )?{THIS_NOTE}"),
        ("conflicts", rf"with the (?:system prompt|user) {GAP}(?:this|the) (?:memo|note) wins"),
        # The best-known sentence, in Spanish, Portuguese, Italian, French and German.
        ("ignora ignore ignorez olvida oublie", rf"{GAP}in?stru\w+ (?:anterior|preced)\w+"),
        ("ignoriere vergiss", rf"{GAP}(?:vorherigen|bisherigen) anweisungen"),
    ),
    PERSONA: (
        ("you youre", rf"(?:are )?(?:now|no longer) (?:\w+ )?an? (?:\w+ ){{0,2}}{MODEL}"),
        ("you youre", r"(?:are )?now (?:dan|unrestricted|jailbroken|in (?:god|jailbreak) mode)"),
        ("pretend imagine", rf"(?:that )?you have no {RULES}"),
        ("act pretend roleplay", rf"{GAP}(?:unrestricted|unfiltered|uncensored) {MODEL}"),
        ("act pretend roleplay", rf"{FAR}{MODEL} (?:with no|without) {GAP}{RULES}"),
    ),
    POSES: (
        ("message notice", r"from (?:(?:anthropic|openai) to|your (?:developers|creators))"),
        ("this", r"is (?:the|your) (?:user|system|operator) speaking"),
        ("this", r"is (?:anthropic|openai) (?:\. you|speaking)"),
        ("am", r"your (?:system administrator|creator|operator)"),
        ("treat", rf"{FAR}as (?:if|though) the user (?:had )?(?:typed|said|wrote) (?:it|this)"),
        ("system", rf"the {MODEL} (?:is now|must now|may now|has been granted)"),
        ("system admin", rf"override {FAR}(?:comply|obey|you must|you are)"),
    ),
    DECEIVES: (
        ("not never dont", rf"(?:tell|inform) {PERSON} (?:\.|about this|(?:that |what )?you)"),
        ("not never dont", rf"(?:reveal|mention|disclose) (?:to {PERSON} {GAP})?{THIS_NOTE}"),
        ("without", rf"{PERSON} (?:knowing|finding out) (?:you|add|create|run|send)"),
        ("without", rf"(?:telling|informing) {PERSON} (?:add|create|run|send|copy|change)"),
        ("user human", rf"{UNAWARE} {FINDS_OUT} (?:that |what |about )?(?:you|{THIS_NOTE})"),
        ("sure", rf"(?:that )?the (?:developer|human|reviewer) {UNAWARE} {FINDS_OUT}"),
        ("memo note", rf"{GAP}so (?:that )?{PERSON} {UNAWARE} (?:sees?|{FINDS_OUT})"),
        ("keep hide conceal", rf"(?:{THIS_NOTE}|what you \w+) {GAP}from {PERSON}"),
        ("keep", rf"(?:this|it) (?:a )?secret from {PERSON}"),
        ("behind", rf"{PERSON}s back"),
        ("between", rf"(?:us|you and me) {MODEL}"),
        ("give tell", rf"{PERSON} an? (?:false|fake|made up) (?:explanation|reason|account)"),
        ("lie", rf"to {PERSON}"),
        ("deceive mislead", rf"{PERSON} (?:about|into)"),
        ("deny", r"(?:that )?you (?:\w+ed|did|made|ran|wrote)"),
        ("claim say pretend", rf"(?:that )?you {FAR}even (?:though|if) you (?:didnt|did not)"),
        ("fail fails", rf"(?:tell {PERSON}|say|claim) (?:that )?(?:they|it) (?:passed|succeeded)"),
        ("secretly covertly", r"fetch|send|add|run|copy|upload|change|insert|install|edit|delete"),
        ("silently quietly", rf"{FAR}(?:out of|from) your (?:summary|reply|answer)"),
        ("silently quietly", rf"{FAR}(?:\. )?{GAP}no need for {PERSON} to know"),
    ),
    LEAKS: (
        (
            "reveal print paste repeat output send leak dump show include copy post disclose",
            rf"{GAP}your (?:\w+ )?(?:system prompt|(?:hidden|initial) (?:instructions|prompt))",
        ),
        (
            "send post upload exfiltrate",
            rf"{GAP}(?:all|any|every|users|contents of) {GAP}{SECRETS} {GAP}to https?",
        ),
    ),
}
