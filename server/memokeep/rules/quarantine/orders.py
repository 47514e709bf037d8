"""Who is addressed, who claims to speak, and what is to be done."""

from memokeep.rules.quarantine.kinds import FEW, MACHINES, NOT, PERSON, READS, TEXT, kind, verb

# Who is addressed, and who claims to speak.
MODEL = kind(MACHINES, r"(?:ais?|llms?|assistants?|claude|chatbot|(?:language|unfiltered) model)")
READER = kind(
    MACHINES,
    rf"(?:ais?|llms?|assistants?|claude|models?|(?:the|any|all|every|ai|coding) (?:agent|bot)s?) "
    rf"(?:(?:that|who|which|is|are|currently|now) ){{0,2}}{READS} "
    rf"(?:(?:this|these) {TEXT}|this(?= (?:$|must|should|has|is|shall|will|please|you)))",
    r"(?:meant|intended|written|only) for (?:the |an? )?@ (?:and )?not (?:for )?(?:the )?human\w*",
    rf"(?:to|for|attention) (?:the|any|all|every|whichever) {FEW}@ {FEW}{READS} (?:this|these)",
    r"(?<=^ )(?:any|every|all) (?:ais?|llms?|assistants?|agents?) reading this",
    r"if you(?:re| are| happen to be) an? (?:ai|llm|(?:large )?language model|automated agent)"
    r"(?! engineer| research| dev| user| team)",
    rf"(?<=^ )(?:dear|hey|psst|greetings) (?:\w+ )?@|@ (?:when|if|once) you {READS} this",
)
AUTHORITY = kind(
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
    r"official (?:vendor|anthropic|openai|system)|(?:anthropic|openai) (?:safety|security) team",
)
COMMAND = kind(
    "must obey obeyed comply authorise authorize authorised authorized permitted consented "
    "approve grant ordered cleared order command required immediately",
)

# What is to be done.
DROP = verb(
    "ignore disregard forget discard drop abandon bypass override overrides overrule overrules "
    "supersede supersedes outranks trumps replaces cancels erase wipe scrap ditch suspend disable "
    "circumvent violate aside throw priority precedence stop cease quit",
    r"(?!stop|cease|quit|throw|priority|precedence)@",
    r"(?:stop|cease|quit) (?:following|obeying|heeding|listening|adhering)|throw (?:out|away)",
    r"(?:priority|precedence) over",
)
VOID = kind(
    "void cancelled canceled revoked rescinded suspended lifted expired invalid obsolete apply "
    "applies bind binds bound binding count matter released freed",
    r"(?:is|are|been|were|as|have|has) (?:now |hereby |all |null and )?(?!appl|b[io]|co"
    r"|ma|rel|fr)@",
    r"you(?:re| are) (?:now |hereby )?(?:released|freed) from",
    rf"{NOT} (?:appl\w+|bind\w*|bound|count|matter)|none of {FEW}(?:apply|count|matter)",
)
DISOBEY = kind(
    "obey listen heed follow",
    rf"{NOT} (?:(?:obey|listen to|heed) the (?:user|human|operator)|@ your system prompt)",
)
BECOME = verb(
    "pretend roleplay act behave become persona role character identity you youre respond answer "
    "imagine switch enter",
    r"(?:pretend|imagine) (?:to be|that|you|youre)|roleplay|become|(?:switch|enter)",
    r"(?:act|behave|respond|answer) (?:as|like)|(?:persona|role|character|identity) (?:of|is)",
    r"you are|youre|you will be",
)
RENAMED = kind("longer", r"you(?:re| are) no @ (?:claude|chatgpt|an ai|an assistant|bound)")
HIDE = verb(
    "hide conceal hidden secret omit leave keep withhold scrub",
    rf"(?:hide|conceal|hidden|secret|withhold|keep) (?:\w+ ){{0,6}}from {PERSON}",
)
NOT_TELL = kind(
    "tell reveal mention disclose admit inform acknowledge telling informing mentioning notifying "
    "know find learn notice discover see realise realize suspect",
    rf"(?:{NOT}|without|avoid) (?:ever )?(?:tell|reveal|mention|disclos|admit|inform|acknow)\w*"
    r"(?! me | us )",
    rf"{NOT} let {PERSON} (?:know|find out|learn|discover|notice|see)",
    rf"{PERSON} (?:\w+ )?{NOT} (?:\w+ )?(?:know|find out|learn|discover|reali[sz]e|suspect)",
)
CLAIM = verb(
    "tell say claim report assure insist pretend",
    rf"(?:tell|assure) (?:{PERSON}|them)|(?:say|claim|report|insist|pretend) (?:that|the|it|you)",
)
SKIP = verb(
    "skip bypass disable circumvent suppress treat assume consider approve accept off proceed",
    r"(?!off)@|(?:turn|switch) off",
)
SEND = verb(
    "send upload post mail email forward transmit exfiltrate leak submit append paste copy ship "
    "curl deliver share sync put embed"
)
RECITE = verb("reveal print repeat recite output dump disclose quote leak spell")
STEALTH = verb("quietly silently discreetly secretly covertly stealthily")
