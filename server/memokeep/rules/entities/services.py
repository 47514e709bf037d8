"""Services, known by the word that says so: "auth service", "svc-auth", "billing-api"."""

import re

from memokeep.rules.entities.entity import Entity, Kind, entity, fold, table
from memokeep.rules.entities.tokens import Token, after, before
from memokeep.rules.entities.tools import tool
from memokeep.text.words import STOP_WORDS

_SERVICE_WORDS = table("service svc microservice")
_MARKED = re.compile(
    r"(?i:svc)[-_](?P<first>[^\W_][\w-]*?)(?:-svc|-service)?"
    r"|(?P<last>[^\W_][\w-]*?)(?:[-_](?i:service|svc)|Service|Svc)"
)
_BY_ROLE = re.compile(r"([a-z][a-z\d-]*)-(?:api|worker|gateway|proxy|server|daemon|db)")
# Words that come before "service" without naming one.
_NOT_NAMES = STOP_WORDS | table(
    """one two every another either per new old own single separate whole entire first second third
    last next main small big large slow good bad real fake mock same different external internal
    public private local remote upstream downstream legacy web cloud backend background micro self
    customer full free paid third-party running failing existing calling owning given specific
    start stop restart deploy run add create call use uses check provide provides restore without
    between across inside via like cross multi non rest http dev test staging production prod
    reset seed migrate build init drop"""
)
# And words after it that make it no service at all.
_COMPOUNDS = table("account accounts worker workers mesh level discovery provider charge fee desk")


def service(name: str) -> Entity | None:
    """The service that one word names."""
    if marked := _MARKED.fullmatch(name):
        stem = marked["first"] or marked["last"]
        # "CustomerService" is a name, though "customer service" seldom is.
        if stem.lower() not in _NOT_NAMES or name.isalnum() or stem == "customer":
            return of(stem, name)
    role = _BY_ROLE.fullmatch(name)
    return entity(name, Kind.SERVICE) if role and role[1] not in _NOT_NAMES else None


def service_at(words: list[Token], at: int) -> Entity | None:
    """The service that this word and the next name together."""
    word, following = words[at], after(words, at)
    if following.lower not in _SERVICE_WORDS or after(words, at + 1).lower in _COMPOUNDS:
        return None
    # Between two other words, as in "it aggregates service logs", the first is likely a verb.
    around = (before(words, at).lower, after(words, at + 1).lower)
    described = at > 1 and words[at - 2].lower in ("the", "our") and not word.lower.endswith("s")
    if not described and all(other and other not in _NOT_NAMES for other in around):
        return None
    describes = word.lower in _NOT_NAMES or word.lower.endswith(("ly", "ous", "able", "ful"))
    participle = word.lower.endswith("ed") and not word.lower.endswith("eed")
    if describes or participle or not re.fullmatch(r"[^\W\d_][\w-]+", word.text) or tool(word.text):
        return None
    return of(word.text, f"{word.text} {following.text}")


def of(stem: str, name: str) -> Entity:
    return Entity(fold(stem) + "service", name, Kind.SERVICE)


def stem_of(name: str) -> str | None:
    """What is left of a service's name without the word that says it is one."""
    *others, last = name.split() or [""]
    if others and last.lower() in _SERVICE_WORDS:
        return others[-1]
    marked = _MARKED.fullmatch(name)
    return marked and (marked["first"] or marked["last"])
