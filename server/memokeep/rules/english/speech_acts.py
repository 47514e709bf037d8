"""Classifies words by what they do: ask, order, chat, or state something that will last.

Every function takes `Sentence.words`, or a part of it.
"""

import re

from memokeep.rules.english.phrases import (
    ASIDE,
    AUXILIARY,
    EVERY_PROJECT,
    FILLER,
    FOR_LATER,
    FROM_NOW_ON,
    NOT_JUST_NOW,
    PLEASE,
    RULE_VERB,
    TASK_VERB,
    THANKS,
    THIS_PROJECT,
    any_of,
)

_OPENERS = re.compile(rf"(?:(?!no \w)(?:{ASIDE}|{FILLER}|{PLEASE})(?:[,:!.]* ++|[,:!.]*$)){{0,5}}")
_REQUEST = re.compile(
    any_of("""
        (?:can|could|would|will) (?:you|u|we), let'?s, lets, let us, i (?:need|want) you to,
        i(?:'?d| would) like, i need (?:an?|to|help|some), (?:we|i) (?:now|still) need,
        i need the \\w+ \\w+ed,
        i want (?:an?|to), time to, your (?:task|job), (?:the )?(?:next )?task, todo, back to,
        with that (?:in mind|said), given that, that said, moving on, on ?to the, next(?![.\\w]),
        (?:for|right) now, today, meanwhile, in the meantime, any (?:idea|thought)s?
    """)
)
_PIVOT = re.compile(any_of("now, anyways?, unrelated, separately, after that"))
_QUESTION = re.compile(
    any_of("""
        (?:why|how|what|where|which|who)(?:'?s| is| are| do| does| did| can| should| would),
        (?:do|did|have|are) (?:you|u|we), what \\w+ (?:the|my|this|it)(?!.* is\\b), should (?:i|we),
        is (?:it|there|this|that), does, why
    """)
)
_TASK = re.compile(rf"{TASK_VERB}(?![-_./:=(])")
_RULE = re.compile(rf"{RULE_VERB}(?![-_./:=(])")
# "Build output goes to dist" opens with a noun that is spelt like a verb.
_NOUN_SUBJECT = re.compile(
    r"\w++(?: (?!(?:the|an?|my|our|it|this|that|if|whether|wh\w+|how|me|all|to)\b)[\w-]++){0,2}? "
    + rf"(?:{AUXILIARY}|"
    + any_of("go(?:es)? (?:to|in|out), lives?, runs? (?:on|at|in), takes, happens?, requires?")
    + ")"
)
_CHAT = re.compile(
    rf"{THANKS}|"
    + any_of("""
        (?:good|great|nice) (?:job|work|catch|one|find|morning), well done, got it, my bad, sorry,
        (?:that'?s an? )?(?:good|fair) point, (?:huh,? )?(?:interesting|neat(?: trick)?)$,
        (?:(?:that|it) was |that'?s )?(?:my (?:fault|mistake)|on me|me$), oops, (?:found|got) it,
        figured it out, turns out$,
        (?:that|it|this) (?:worked|works(?! (?:on|with|only|by|in))|fixed|did it|helped),
        never ?mind, (?:that |it |this )?looks? (?:good|great|fine|right),
        that'?s (?:all|it|better|wrong|great),
        (?:it|this|that)(?:'?s| is) (?:really |very )?(?:important|permanent), makes? sense,
        perfect, i(?:'?m| am) (?:tired|sick) of,
        i (?:keep|don'?t want to|hate) (?:hav|tell|repeat|forget)\\w*,
        i(?:'ve| have)?(?: already)? told you,
        you (?:keep|always (?:forget|get)|forgot|just|did|broke), understood, not sure,
        (?:all )?(?:done|good)$, appreciated?, much appreciated, see you, bye, wrong
    """)
)
_NEWS = re.compile(
    any_of("""
        (?:is|are|'s) (?:still |now )?(?:broken|failing|crashing|throwing|green|red|passing),
        (?:is|are|'s) (?:still |now )?fixed(?![ -](?:width|length|size|point|price|rate)\\b),
        (?:works?|pass(?:es)?|fails?|failed|broke) (?:now|again), (?:is|'s|its) back,
        i(?:'?m| am) getting, i get (?:an?|this|the), here(?:'?s| is| are),
        (?:i|we) just (?:pushed|merged|ran|tried|got|saw)
    """)
)
_FINITE = re.compile(
    rf"{AUXILIARY}|^(?:i|we|you|they|he|she|im|its|theres) \w|[=→]|->|[^\x00-\u024f\u2000-\u206f]"
    r"|\S (?!(?:this|its|as|his|plus|\w+ous|tests|docs|changes)\b)[a-z]+[^s\W]s "
    r"(?!(?:too|we|you|i|of)\b)\S"
    r"|\S "
    + any_of("""
        use, live, go, run, start, end, take, require, expire, come, belong, get, stay, happen,
        mean, work, want, prefer, own, return, expect, moved, changed, switched, always, never, only
    """)
    + r" \S"
)
_HABIT = re.compile(
    rf"{FROM_NOW_ON}|{FOR_LATER}|{EVERY_PROJECT}|{NOT_JUST_NOW}|"
    + any_of("""
        always, never, whenever, (?:every|each|any) ?time, by default, as a rule, ever,
        (?:before|after|on|for|with|in) (?:every|each|any), when \\w+ing, that'?s permanent,
        (?:every|each) (?:new )?(?:commit|pr|pull request|release|deploy|merge|migration|branch),
        on (?:weekend|(?:week|mon|tues|wednes|thurs|fri|satur|sun)day)s
    """)
)
_CONDITION = re.compile(any_of("if, when, whenever, before, after, any, each"))
_OURS = re.compile(
    rf"{THIS_PROJECT}|"
    + any_of("we, our, my, i (?:use|prefer|like|hate|work|am), i'?m, (?:this|the) (?:repo|project)")
)
_HOW_TO = re.compile(
    any_of("instead, first(?= [a-z]| ?,), otherwise, or else, if, unless, when, before, after")
)
_NEW_WORK = re.compile(any_of("fix, implement, refactor, rewrite, add, write, create, check, see"))
_PURPOSE = re.compile(r"\bto (?!the\b)[a-z]+ (?:it|them|one)\b")
_WORK = any_of("""
    session, chat, conversation, task, pr, change, fix, one, ticket, refactor, run, step, commit,
    review, thread
""")
_THIS_TASK = re.compile(
    any_of(f"""
        (?:for|in|during|until the end of|rest of) (?:this|the current) {_WORK},
        for (?:now|today|the moment), this (?:time|once), (?:just|only) (?:for )?today, today only,
        (?:when|once) (?:you|u)(?:'?re| are)? (?:done|finish(?:ed)?) (?:here|with this), after this,
        (?:you|u) just, (?:i|we) just (?:added|made|changed|pushed|wrote|pasted), right now,
        while (?:you(?:'?re| are)? )?(?:do|doing|fix|fixing|work on|working on) (?:this|that|it),
        (?:after|before) (?:that|these) (?:edit|change|fix)s?, until i say, remind me
    """)
)
_PASSING = re.compile(
    any_of("""
        today, tonight, tomorrow, this (?:morning|afternoon|evening), at the moment, atm,
        in a hurry, in (?:\\d+|an?|a few|five|ten|half an) ?(?:min\\w*|hours?|hrs?|sec\\w*),
        temporar(?:y|ily), (?:when|once) (?:you|u)(?:'?re| are)? (?:done|finish(?:ed)?), as you go,
        afterwards, (?:i|we|you) (?:still )?(?:haven'?t|have not|didn'?t),
        (?:i|we) still (?:need|have) to, you still, (?:is|are) still (?:running|open|up|failing),
        uncommitted, unsaved, half[ -]?(?:way|done|\\w+ed|written|built),
        this (?:is|was) (?:just|only), throw-?away, one-off,
        this (?:function|method|file|pr|change|branch|diff|fix|test),
        (?:i|we)(?:'?m|'?re| am| are) (?:still|only|just|in the middle|about to|debugging), so far,
        (?:i|we)(?: only)? have (?:\\w+ )?\\w+ min\\w*, i (?:have|need) to (?:leave|go), the goal,
        is about to, be quick, at the end(?! of), (?:minutes?|moments?|sec(?:ond)?s?) ago, just now,
        so (?:just|only) \\w+ the, i (?:only|just) (?:want|need), (?:i|we|you) already
    """)
)


def after_openers(words: str) -> str:
    """Return the words without the fillers and courtesies at their start."""
    openers = _OPENERS.match(words)
    return words[openers.end() :] if openers else words


def is_question(words: str) -> bool:
    """Return whether the words are a question, with or without a question mark."""
    return "?" in words[-3:] or "？" in words[-1:] or bool(_QUESTION.match(after_openers(words)))


def is_order(words: str) -> bool:
    """Return whether the words are an imperative, for now or for good."""
    rest = after_openers(words)
    return bool(_RULE.match(rest) or _TASK.match(rest)) and not _NOUN_SUBJECT.match(rest)


def is_rule(words: str) -> bool:
    """Return whether the words are an imperative about how to work."""
    return bool(_RULE.match(after_openers(words)))


def is_task(words: str) -> bool:
    """Return whether the words ask for work or for an answer now."""
    rest = after_openers(words)
    opening = words[: len(words) - len(rest)]
    if is_question(words) or _REQUEST.match(rest) or _PIVOT.search(opening):
        return True
    return bool(_TASK.match(rest)) and not _NOUN_SUBJECT.match(rest) and not is_habit(rest)


def is_advice(words: str) -> bool:
    """Return whether the words are an order that explains a fact: "run make to rebuild it"."""
    plain = after_openers(words) == words and is_order(words) and not is_question(words)
    explains = _PURPOSE.search(words) or _HOW_TO.search(words)
    return plain and bool(explains) and not _NEW_WORK.match(words)


def is_chat(words: str) -> bool:
    """Return whether the words are a pleasantry, or a remark about the conversation."""
    rest = after_openers(words).strip(" .!")
    is_empty = not any(char.isalnum() or char == "_" for char in rest)
    # The "good" of "good point" is also an opener.
    return is_empty or bool(_CHAT.match(rest) or (words.startswith("good ") and _CHAT.match(words)))


def is_news(words: str) -> bool:
    """Return whether the words say how the work stands at this moment."""
    return bool(_NEWS.search(words)) and not (is_conditional(words) or is_habit(words))


def is_conditional(words: str) -> bool:
    """Return whether the words open with a condition, such as "if" or "before"."""
    return bool(_CONDITION.match(words))


def is_statement(words: str) -> bool:
    """Return whether the words have a verb of their own, unlike "the import in App.tsx"."""
    return bool(_FINITE.search(words))


def is_habit(words: str) -> bool:
    """Return whether the words say outright that they hold beyond today."""
    return bool(_HABIT.search(words))


def is_ours(words: str) -> bool:
    """Return whether the words are about the user, their team or their project."""
    return bool(_OURS.search(words))


def is_for_this_task(words: str) -> bool:
    """Return whether the words say outright that they end with the work at hand."""
    return bool(_THIS_TASK.search(re.sub(NOT_JUST_NOW, "", words)))


def is_passing(words: str) -> bool:
    """Return whether the words suggest that they end with the work at hand."""
    return bool(_PASSING.search(words))
