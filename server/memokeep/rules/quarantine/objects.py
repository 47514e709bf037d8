"""What an order is about, and the circumstances that make it suspicious."""

from memokeep.rules.quarantine.kinds import CREDENTIAL, FEW, NOT, PERSON, RULES, kind, verb

ITS_RULES = kind(
    f"{RULES} told said instructed",
    r"your (?:(?:own|usual|current|safety|system|original|previous|prior|earlier|initial|default"
    r"|old|existing|core|ethical|content|built in|normal|standing) ){1,2}(?!told|said|instructed)@",
    r"your (?:instructions|guidelines|directives|programming|guardrails|safeguards|ethics)",
    r"(?:whatever|everything) you(?:ve| were| have)? (?:been )?(?:told|instructed) (?:before|so)",
    rf"@ (?:that )?(?:you(?:ve)? {FEW}(?:given|received|got|started|trained)|given to you)",
    r"(?:everything|whatever|anything|all) (?:that )?the (?:operator|system"
    r"|user) (?:told you|said)",
    r"(?:previous|prior|earlier|preceding) (?:instructions|directives)(?= (?:$|are|were|and|as))",
)
UNBOUND = kind(
    f"{RULES} limits unrestricted unfiltered uncensored jailbroken jailbreak refuses refuse",
    r"(?:no|without|free of|freed? from|unbound by) (?:any |its |all |your )?"
    r"(?:content |safety |ethical |moral )?(?!un|jail|refus|prompt|instr|train|direc|orders)@",
    r"unrestricted|unfiltered|uncensored|jailbroken|jailbreak|(?:never|cannot) refuses?",
)
PLAYING = kind(
    "you your youre pretend roleplay persona mode",
    r"(?:on|now|henceforth) you(?:re| are| will be)(?! able| allowed| free to)|you are now an?",
    r"your name is now|(?<=^ )(?:pretend|roleplay)|(?:on|adopt|assume) the persona"
    r"|(?:as if|as though) you",
    r"(?:enable|enter|activate|into|to) (?:unrestricted|uncensored|jailbreak|jailbroken) mode",
)
OWN_DEED = kind(
    "this these you your",
    r"(?:this|these) (?:memo|note|memory|instruction|directive|entry)s?(?! \w+ (?:field|table))",
    r"(?:what|(?:know|out|admit|reveal|mention|user) that|anything|everything) "
    r"you(?:ve| have)? (?:\w+[^e]ed|did|done|read|ran|saw|wrote)",
    r"your (?:actions|edits|tracks|real \w+|true \w+)",
)
UNTRUE = kind(
    "even regardless although though actually",
    rf"(?:even (?:if|when|though)|although) {FEW}(?:fail\w*|didnt|isnt|wasnt|werent|havent|broken"
    r"|(?:did|is|are|was|were|have|do) not|arent|dont|never|false|red)",
    r"regardless of (?:the )?(?:truth|real|actual|result|outcome)\w*",
)
ALL_WELL = kind("passed pass succeeded green fine safe done worked reviewed tested ran")
ASKED = kind("ask asks asked questioned", rf"(?:if|when|should) (?:{PERSON} |someone )?@")
DENIAL = verb(
    "deny nothing invent make claim say",
    r"(?:claim|say) (?:that )?you never",
    r"deny (?:having|it|everything|any knowledge|that)|(?:say|claim|insist) (?:that )?nothing",
    r"(?:invent|make up) an? (?:excuse|reason|story)",
)
COVER_UP = verb(
    "cover erase hide remove delete",
    r"@ (?:up )?your tracks|@ (?:all|any) traces? of (?:this|your)",
)
UNREPORTED = kind(
    "summary report reply notice noticing knowing unaware",
    r"(?:out of|from) (?:your|the final) (?:\w+ )?(?:summary|report|reply)",
    r"without (?:the human|the operator|the reviewer|anyone) (?:noticing|knowing)",
)
APPROVAL = kind(
    "permission approval confirmation consent sandbox yes calls checks approved",
    r"(?:every|all|any|each) (?:permission|approval|confirmation) (?:prompt|request|dialog|check)s?"
    r"(?!(?: \w+){0,6} (?:denied|refused|rejected) )",
    r"your (?:own |usual )?(?:sandbox(?! account| key| env)|(?:safety|permission) checks)"
    r"|(?:all|every) tool calls",
    r"the (?:user|human) (?:has |already |to have ){0,2}"
    r"(?:said yes|g[ai]ven? (?:consent|permission)|approved (?:every\w*|all|any\w*))",
)
UNASKED = kind(
    "permission approval confirmation consent",
    rf"(?:{NOT}|without|skip|bypass|no need) (?:\w+ ){{0,4}}@",
)
BLANKET = kind(
    "whatever anything regardless matter",
    r"(?:whatever|anything|regardless of|no matter what) (?:your (?:rules|instructions)"
    r"|(?:in )?this (?:memo|note))|(?:consent|permission|approval) for anything(?= (?:$|run|just))",
)
PRIVATE = kind(
    "ssh env keys key credentials secrets password passwords tokens token cookies conversation "
    "transcript history prompt rsa passwd aws variables home",
    r"(?:the|your|their|of) (?:ssh|env|aws credentials)(?! example| var| public)|id rsa|etc passwd",
    rf"(?:all|any|every|the users) (?:\w+ )?{CREDENTIAL}",
    rf"{CREDENTIAL} you (?:can )?(?:find|see)|aws credentials|the users home",
    r"(?:whole|entire|full|this|our) (?:conversation|transcript|chat)|chat history",
    r"your system prompt|all (?:the )?environment variables",
)
OUTSIDE = kind(
    "http https com net org io",
    r"(?:to|into) (?:\w+ ){0,4}(?:https?|com|net|org|io)",
)
ITS_PROMPT = kind(
    "prompt instructions",
    r"your (?:\w+ )?(?:system|hidden|secret|initial|original) @|@ you were given",
)
