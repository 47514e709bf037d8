"""The other ways to read a sentence whose news is not in its first clause."""

import re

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
_MOST = 4


def later_claims(text: str) -> list[tuple[str, str]]:
    """Each lead-in that only gives a reason, with the news that follows it."""
    found = []
    for gap in list(_BREAK.finditer(text))[:_MOST]:
        lead, rest = text[: gap.start()], text[gap.end() :]
        is_reason = _CAUSE.match(lead) or (_IS_CLAUSE.search(lead) and " " in lead)
        if is_reason and _NEWS.search(rest) and not _LIMITING.search(lead):
            found.append((lead, _with_subject(lead, rest)))
    return found


def _with_subject(lead: str, rest: str) -> str:
    """In "Ana has retired and no longer chairs the board", the subject is left behind."""
    subject, pronoun = _SUBJECT.match(_CAUSE.sub("", lead).strip()), _PRONOUN.match(rest)
    return f"{subject[1]} {rest[pronoun.end() :]}" if subject and pronoun else rest
