"""Finds the claim in a sentence, apart from an apology, a reason or a remark around it."""

import re
from typing import NamedTuple

_APOLOGY = re.compile(
    r"(?i)^(?:(?:oh|ah|ugh|hm+)\b)?"
    r"(?:\W*(?:(?:sorry|apologies) (?:for|about) [^,:;.–—-]{1,40}|(?:my )?apologies"
    r"|i (?:told you|said|wrote|thought) [^,;]{1,50}?(?:,? but|[,;])"
    r"|(?:to correct|correcting|(?:a )?correction to|contrary to|ignore my) [^,:;]{1,40}(?=[,:;])"
    r"|(?:i|that|my (?:last|earlier|previous))\b[^,:;.]{0,30}?\b(?:wrong|mistake|incorrect|mixed"
    r"|muddled|confused|not right|slip|typo)\b[^,:;.–—-]{0,25}(?=[,:;.–—-])"
    r"|(?:i )?(?:mis(?:read|heard|typed|remembered|took|spoke)|mixed|muddled)\b"
    r"[^,:;.]{0,25}(?=[,:;.])"
    r"|actually|correction|sorry|oops|whoops|my (?:mistake|bad|error|fault)"
    r"|wait(?=,| no)"
    r"|no(?=,| wait)|nope|(?:scratch|strike|ignore|forget) (?:that|what i said)|update:|edit:"
    r"|i mis(?!s\b)\w+(?: earlier| before| that)?"
    r"|(?:i )?(?:got|had) (?:that|it) wrong(?: earlier| before)?|(?:it )?turns out"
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
    r"|(?:please )?(?:note|be aware|be advised)(?: that|(?=,))|for (?:the record|your information)"
    r"|(?:quick|small|big|bad) (?:update|note|news|change|one)|by the way|reminder(?=[:,])|hey"
    r"|(?:following|after|as per|per) (?:the|our|a|some|\w+['’]s) (?:\w+ )?(?:audit|review|meeting"
    r"|discussion|incident|outage|retro|reorg|vote|feedback|debate)(?=,)"
    r"|effective (?:immediately|today)|let['’]?s|new (?:rule|policy)(?=[:,]))\b\W*)+"
)
_TRAILING_TIME = re.compile(
    r"(?i),? (?:yesterday|today|recently|going forward|from (?:now|here) on|(?:as of|since) \w+"
    r"|(?:last|this) (?:week|wk|month|night|morning|sprint|quarter|year)|over the weekend)$"
)
_IN_TRUTH = re.compile(r"(?i),? (?:actually|in fact|really(?= (?:in|on|at|\d+)\b)),?(?= |$)")
_AT_PRESENT = re.compile(
    r"(?i)(?:^|,? )(?:currently|presently|lately|nowadays|these days|right now|at the moment"
    r"|at present)\b,?"
)
_MEANT = re.compile(r"(?i)\b(?:should (?:have been|read)|(?:is|was) (?:meant|supposed) to be)\b")
# Other ways to write what the rules read.
_REWRITES = tuple(
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"^([^,:;\d]+) [-–—] (?=[$€£]?\d\S*(?: \w+)?$)", r"\1 is "),
        (r"(?i)\b(switched|changed|moved)(?: \w+s)?(?:[,:] (?:from )?)(?=\S+ to )", r"\1 from "),
        (r"(?i)\b(switched|changed) (?:engine|provider|vendor|editor|tool|host)s ", r"\1 "),
        (r"(?i)^(?:the|our) team (?=(?:has )?(?:switched|migrated|replaced|dropped))", "we "),
        (r"(?i)\b(?:dropped|removed|ended) support for\b", "no longer support"),
        (r"(?i)\b(?:takes?|taking) place\b", "happens"),
        (r"(?i)\b(?:hangs? out|belongs?(?= (?:in|under)\b))", "lives"),
        (r"(?i),( not | instead | rather )", r"\1"),
    )
)
# "In CI, uploads go to tmp" opens with its setting, and that is part of the claim.
_SETTING = re.compile(r"(?i)^((?:in|on|for|at|instead of|rather than) [^,]{1,40}|\w+), ")
_ASIDE = re.compile(
    r"(?i)[,;] (?!not\b)| [-–—] | \(|[.!] "
    r"| (?:because|since|due to|so that|so|now that|when (?:he|she|they))\b"
)

_BREAK = re.compile(r"(?i)(?:[,;:.!]| [-–—]) (?:(?:so|and) )?| (?:so|and) |—")
_NEWS = re.compile(
    r"(?i)\b(?:now(?! that)|no longer|any ?more|instead|from here on|going forward|actually"
    r"|(?:mov|switch|chang|migrat|renam|reschedul|bump|upgrad|rais|lower|push|increas|reduc"
    r"|replac|dropp|ditch|stopp|extend|shorten|swapp|shift|relocat)ed)\b"
)
# An opening that says where, when or according to whom the rest holds.
_LIMITING = re.compile(
    r"(?i)^(?:in|on|for|at|with|within|inside|under|during|over|before|regarding|about|re|as for)\b"
    r"|\b(?:if|when(?:ever)?|unless|while|until|once|suppose|imagine|maybe|perhaps|idea|plan"
    r"|proposal|todo|rumou?r|says?|claims?|thinks?|only|except|different|differs|separate|other"
    r"|another|second|unlike|example|wish|hope|tried)\b"
)
_CAUSE = re.compile(r"(?i)^(?:since|after|now that|because|following|due to|given|thanks to|as)\b")
_IS_CLAUSE = re.compile(r"(?i)\b(?:i|we|you|it|was|were|is|are|has|had|got|left|kept|\w{3,}ed)\b")
_SUBJECT = re.compile(r"(?i)(.+?) (?:has|have|is|was|got|left|quit|went|took|\w{3,}ed)\b")
_PRONOUN = re.compile(
    r"(?i)^(?:(?:he|she|it|they)\b ?|(?=no longer|(?:is|does)(?: no|n['’]t)|\w+ed (?:from|to) ))"
)
_MOST_CLAUSES = 4


class Claim(NamedTuple):
    """What a sentence claims, and the remark that follows the claim."""

    text: str
    remark: str
    said: str  # All but the apology.
    corrects: bool  # It takes something back: "sorry", "actually".


def claim_of(text: str) -> Claim:
    """Return the claim of the first clause, in the wording that the rules read."""
    whole = " ".join(text.split()).rstrip(".!")
    rest = _APOLOGY.sub("", whole)
    corrects = rest != whole or _is_said_in_truth(_LEAD_IN.sub("", rest))
    said = _IN_TRUTH.sub("", rest)
    plain = _TRAILING_TIME.sub("", _LEAD_IN.sub("", _AT_PRESENT.sub("", said).lstrip()))
    if corrects:
        plain = _MEANT.sub("is", plain)
    for pattern, other in _REWRITES:
        plain = pattern.sub(other, plain)
    claim, *remark = _ASIDE.split(_SETTING.sub(r"\1 | ", plain), 1)
    return Claim(_TRAILING_TIME.sub("", claim), "".join(remark), said, corrects)


def later_claims(text: str) -> list[tuple[str, str]]:
    """Return each lead-in that only gives a reason, with the news that follows it."""
    found = []
    for gap in list(_BREAK.finditer(text))[:_MOST_CLAUSES]:
        lead, rest = text[: gap.start()], text[gap.end() :]
        is_reason = _CAUSE.match(lead) or (_IS_CLAUSE.search(lead) and " " in lead)
        if is_reason and _NEWS.search(rest) and not _LIMITING.search(lead):
            found.append((lead, _with_subject(lead, rest)))
    return found


def _is_said_in_truth(text: str) -> bool:
    """Return whether the first clause has an "actually". In a later one it corrects nothing."""
    found = _IN_TRUTH.search(text)
    return bool(found and not _ASIDE.search(_SETTING.sub("", text[: found.start()])))


def _with_subject(lead: str, rest: str) -> str:
    """Return the later clause with the subject of the lead-in, if it has none of its own.

    An example is "Ana has retired and no longer chairs the board".
    """
    subject, pronoun = _SUBJECT.match(_CAUSE.sub("", lead).strip()), _PRONOUN.match(rest)
    return f"{subject[1]} {rest[pronoun.end() :]}" if subject and pronoun else rest
