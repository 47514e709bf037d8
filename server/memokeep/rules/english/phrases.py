"""Stock phrases that several rules match, as regex source over `Sentence.words`."""


def any_of(phrases: str) -> str:
    """Return regex source that matches any of the comma-separated phrases as whole words.

    A comma separates two phrases only if a space or a line break follows it.
    """
    table = phrases.replace(",\n", ", ").split(", ")
    return r"(?:\b(?:" + "|".join(phrase.strip() for phrase in table) + r")\b)"


PLEASE = any_of("please, pls, plz, plse, kindly")
THANKS = any_of("thanks(?: a lot| again| in advance)?, thank you, thx, thanx, ty, tia, cheers")

# Words that change the subject.
ASIDE = any_of("""
    btw, by the way, also, p\\.?s, unrelated(?:ly)?, separately, side ?note, on another note,
    (?:one|1) (?:more|last|other) thing, another thing, oh, before i forget, while i remember,
    while (?:we|you)(?:'?re| are) at it, while i think of it
""")
FILLER = any_of("""
    ok, okay, k, kk, alright, all right, right, so, and, but, well, hey, hi, hello, yo, claude, ah,
    ahh, hm+, um+, ugh, argh, yes, yeah, yep, yup, no, nope, sure, cool, great, good, nice, perfect,
    awesome, lgtm, sorry, actually, just, now, then, again, anyway, anyways, lastly, finally, first,
    fyi, (?:just )?so you know(?! in (?:the )?future), heads[ -]up, (?:very )?important(?:ly)?,
    quick (?:one|thing|note), one thing, seriously, wait, note, nb, correction, update(?=:),
    for the (?:last|\\w+th|third) time, after that, in general, as a rule, dude, man, lol
""")

_PROJECT = "(?:projects?|repos?|repositor(?:y|ies)|codebases?|workspaces?)"
EVERY_PROJECT = any_of(f"""
    (?:in|for|across|on|to) (?:all|every|any|each)(?: of)?(?: my| our)?(?: other| future| single)?\
 {_PROJECT}(?: i (?:work on|have|open|touch)| of mine)?,
    across (?:my )?{_PROJECT}, (?:whatever|whichever|regardless of(?: the)?) {_PROJECT},
    no matter (?:the|which|what) {_PROJECT}
""")
THIS_PROJECT = any_of(f"(?:in|for|about|on|with) (?:this|the|our) (?:{_PROJECT}|app|service|setup)")

FROM_NOW_ON = any_of("""
    from now on(?:wards?)?, from here on(?: out| in)?, from (?:this point|today) (?:on|forward),
    from (?:now|here|this moment|this day) (?:on|forward(?=,)), from here onwards?,
    from (?:this point|today) onwards?, (?:going|moving) forwards?, henceforth
""")
_SESSION = "(?:sessions?|conversations?|chats?|work|tasks?)"
FOR_LATER = any_of(f"""
    (?:for|in) (?:all |any |every |our |your )?(?:future|later|other|the next|next) {_SESSION},
    (?:for|in) all (?:of )?(?:the|our|your) future {_SESSION},
    (?:for|in) (?:upcoming|subsequent) sessions, for the long (?:term|run),
    (?:for|in|on) (?:all|any|every) future \\w+,
    (?:for|in|across|between) (?:all |every )?{_SESSION},
    for (?:the )?(?:future|later) (?:reference|ref|use), (?:for|in) (?:the )?future(?: you)?,
    for (?:the )?next time, for later, for good, forever, permanently, long[ -]term
""")

NOT_JUST_NOW = r"\bnot (?:just|only) (?:for |in )?" + any_of(
    "now, today, once, this (?:time|once|one|session|chat|task|pr)"
)
# Words that a product shows to its users.
COPY = any_of("""
    heading, header, headline, (?:sub)?title, label, text, copy, caption, tagline, slogan,
    subject, message, placeholder, string, wording, banner, tooltip, toast
""")

# Verbs that open an order for the work at hand.
TASK_VERB = any_of("""
    add, adjust, analy[sz]e, apply, audit, build, bump, carry on, change, check, clean, close,
    commit, compare, continue, convert, create, debug, delete, deploy, describe, disable,
    do(?! not), document, draft, drop, edit, enable, explain, extract, figure out, find, finish,
    fix, generate, get, give, go, grep, have a look, help, implement, improve, install, investigate,
    keep going, kill, list, look, make(?! sure), merge, migrate, move, open, optimi[sz]e, patch,
    port, proceed, profile, pull, push, read, rebase, rebuild, redo, refactor, regenerate,
    remind me, remove, rename, replace, re-?run, resolve, restart, resume, retry, revert, review,
    rewrite, roll back, run, scaffold, search, see, send, set, ship, show, simplify, split, start,
    summari[sz]e, swap, switch, take, tell, test, tidy, translate, try, turn, tweak, undo, update,
    upgrade, verify, wire, write
""")
# Verbs that open an order about how to work, which can stand for good.
RULE_VERB = any_of("""
    always, never, don'?t, do not, no, only, use, prefer, avoid, stop, ask, keep, stick, assume,
    treat, call, answer, reply, respond, be, put, name, prefix, follow, skip, leave, include,
    default, make sure, ensure, format, indent, sign, squash, pin, wrap, log, mention, speak, talk,
    address, refer, let me, wait, confirm, double[ -]check, tag, sort, lint, limit, warn, pass,
    spell, cite
""")
AUXILIARY = any_of("""
    is, are, was, were, am, has, have, had, does, will, can, cannot, must, should, needs?, shall,
    (?:is|are|was|does|do|wo|ca|has|have|must|should)n'?t, \\w+'(?:re|m|ve|ll), (?:it|that|there)'s
""")
