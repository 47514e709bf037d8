"""The claim in a sentence, without the apology before it or the remark after it."""

import re
from typing import NamedTuple

_APOLOGY = re.compile(
    r"(?i)^(?:(?:oh|ah|ugh|hm+)\b)?"
    r"(?:\W*(?:actually|correction|sorry|oops|whoops|my (?:mistake|bad|error|fault)"
    r"|wait(?=,| no)"
    r"|no(?=,| wait)|nope|(?:scratch|strike|ignore|forget) (?:that|what i said)|update:|edit:"
    r"|i mis(?!s\b)\w+|(?:i )?(?:got|had) (?:that|it) wrong(?: earlier| before)?|(?:it )?turns out"
    r"|(?:to|let me) correct (?:myself|that)|(?:small|quick) (?:correction|fix)|i meant|in fact"
    r"|(?:\w+ )?typo(?: earlier| before)?(?=[,:]| -)"
    r"|(?:i|that|it) was (?:wrong|mistaken)(?: earlier| before)?"
    r"|hang on|hold on|i (?:told|gave) you (?:the )?wrong[^,:.]*|on second thoughts?"
    r"|i stand corrected|change of plans?|(?:i )?changed my mind)(?!\w))+\W*"
)
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:fyi|btw|oh|hm+|ok(?:ay)?(?! with| to)|so|well|heads[ -]up|note:|good news|finally"
    r"|just so you know|(?:as of|since|starting) (?:this |last |next )?\w+|from (?:now|here) on"
    r"|today|yesterday|(?:last|this) (?:week|month|night|morning|sprint)|going forward"
    r"|these days)\b\W*)+"
)
_TRAILING_TIME = re.compile(
    r"(?i),? (?:yesterday|today|recently|going forward|from (?:now|here) on|(?:as of|since) \w+"
    r"|(?:last|this) (?:week|wk|month|night|morning|sprint|quarter|year)|over the weekend)$"
)
_IN_TRUTH = re.compile(r"(?i),? (?:actually|in fact),?(?= |$)")
# "In CI, uploads go to tmp" opens with its setting, and that is part of the claim.
_SETTING = re.compile(r"(?i)^((?:in|on|for|at|instead of|rather than) [^,]{1,40}|\w+), ")
_ASIDE = re.compile(
    r"(?i)[,;] (?!not\b)| [-–—] | \(|[.!] "
    r"| (?:because|since|due to|so that|so|now that|when (?:he|she|they))\b"
)


class Claim(NamedTuple):
    text: str
    remark: str
    corrects: bool  # It takes something back: "sorry", "actually".


def claim_of(text: str) -> Claim:
    whole = " ".join(text.split()).rstrip(".!")
    said = _IN_TRUTH.sub("", _APOLOGY.sub("", whole))
    joined = _SETTING.sub(r"\1 | ", _TRAILING_TIME.sub("", _LEAD_IN.sub("", said)))
    claim, *remark = _ASIDE.split(re.sub(r"(?i),( not | instead | rather )", r"\1", joined), 1)
    return Claim(_TRAILING_TIME.sub("", claim), "".join(remark), said != whole)
