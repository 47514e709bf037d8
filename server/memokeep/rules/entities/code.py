"""Recognises the names of things in a codebase: files, hosts, symbols, tickets and services.

A service is known by the word that says so: "auth service", "svc-auth", "billing-api". The rest are
known by their shape alone.
"""

import re

from memokeep.rules import word_lists
from memokeep.rules.entities.entity import Entity, Kind, entity, fold
from memokeep.rules.entities.names import is_ordinary
from memokeep.rules.entities.tokens import Token, after, before
from memokeep.rules.entities.tools import tool
from memokeep.text import code_symbols
from memokeep.text.words import STOP_WORDS

_WORDS = word_lists.load(__file__)

_EXTENSIONS = _WORDS["extensions"]
_BARE_FILES = _WORDS["bare files"]
_DOTFILE = re.compile(r"\.(?:env|editorconfig|git(?:hub|attributes)|\w+(?:rc|ignore))(?:\.\w+)*")
_FOLDERS = _WORDS["folders"]
_PAIRED = _FOLDERS | {"client", "mobile"}
_HOST = re.compile(
    r"(?:[a-z][a-z\d+]*://(?:[^@/]*@)?((?:[a-z\d-]+\.)+[a-z]+)"
    r"|((?:[a-z\d-]+\.)+(?:com|org|net|io|dev|ai|co|cloud|internal|local|corp|lan|eu|uk|de)))"
    r"(?::\d+)?(?:/.*)?"
)
_DOTTED = re.compile(r"[A-Za-z_]\w+(?:(?:\.|::)[A-Za-z_]\w+)+")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{2,}")
_INITIALS_FIRST = re.compile(r"[A-Z]{3,}[a-z]{3}\w*")
_HYPHENATED = re.compile(r"[a-z][a-z\d]+(?:-[a-z\d]+)+")
_TICKET = re.compile(r"([A-Z]{2,10})-\d{2,6}")
_STANDARDS = _WORDS["standards"]
_KEYWORDS = _WORDS["keywords"]

_SERVICE_WORDS = ("service", "svc", "microservice")
_SERVICE_NAME = re.compile(
    r"(?i:svc)[-_](?P<first>[^\W_][\w-]*?)(?:-svc|-service)?"
    r"|(?P<last>[^\W_][\w-]*?)(?:[-_](?i:service|svc)|Service|Svc)"
)
_SERVICE_ROLE = re.compile(r"([a-z][a-z\d-]*)-(?:api|worker|gateway|proxy|server|daemon|db)")
_NOT_SERVICE_NAMES = STOP_WORDS | _WORDS["not service names"]
_SERVICE_COMPOUNDS = _WORDS["service compounds"]


def file(name: str) -> Entity:
    """Return the entity of a file or folder."""
    return Entity("file:" + (name.removeprefix("./").rstrip("/") or name), name, Kind.FILE)


def by_shape(word: Token) -> list[Entity]:
    """Return what the word names by its shape. A method is also known without its owner."""
    text = word.text
    if host := _HOST.fullmatch(word.lower):
        return [entity((host[1] or host[2]).removeprefix("www."), Kind.SERVICE)]
    if not word.called and _is_path(path := re.sub(r"(?::\d++){1,8}$|::\w+$", "", text)):
        return [file(path)]
    if _DOTTED.fullmatch(text):
        return _dotted(word)
    if _is_symbol(word):
        return [entity(text, Kind.SYMBOL)]
    ticket = _TICKET.fullmatch(text)
    if (ticket and ticket[1] not in _STANDARDS) or (word.alone and _HYPHENATED.fullmatch(text)):
        return [entity(text, Kind.THING)]
    return []


def service(name: str) -> Entity | None:
    """Return the service that one word names, if any."""
    if marked := _SERVICE_NAME.fullmatch(name):
        stem = marked["first"] or marked["last"]
        # "CustomerService" is a name, though "customer service" seldom is.
        if stem.lower() not in _NOT_SERVICE_NAMES or name.isalnum() or stem == "customer":
            return named_service(stem, name)
    role = _SERVICE_ROLE.fullmatch(name)
    return entity(name, Kind.SERVICE) if role and role[1] not in _NOT_SERVICE_NAMES else None


def service_at(words: list[Token], at: int) -> Entity | None:
    """Return the service that this word and the next name together, if any."""
    word, following = words[at], after(words, at)
    if following.lower not in _SERVICE_WORDS or after(words, at + 1).lower in _SERVICE_COMPOUNDS:
        return None
    # Between two other words, as in "it aggregates service logs", the first is likely a verb.
    around = (before(words, at).lower, after(words, at + 1).lower)
    described = at > 1 and words[at - 2].lower in ("the", "our") and not word.lower.endswith("s")
    if not described and all(other and other not in _NOT_SERVICE_NAMES for other in around):
        return None
    describes = word.lower in _NOT_SERVICE_NAMES or word.lower.endswith(
        ("ly", "ous", "able", "ful")
    )
    participle = word.lower.endswith("ed") and not word.lower.endswith("eed")
    if describes or participle or not re.fullmatch(r"[^\W\d_][\w-]+", word.text) or tool(word.text):
        return None
    return named_service(word.text, f"{word.text} {following.text}")


def named_service(stem: str, name: str) -> Entity:
    """Return the entity of a service. All spellings with one stem share a key."""
    return Entity(fold(stem) + "service", name, Kind.SERVICE)


def service_stem(name: str) -> str | None:
    """Return the name of a service without the word "service", or None for any other name."""
    *others, last = name.split() or [""]
    if others and last.lower() in _SERVICE_WORDS:
        return others[-1]
    marked = _SERVICE_NAME.fullmatch(name)
    return marked and (marked["first"] or marked["last"])


def _is_path(text: str) -> bool:
    parts = text.split("/")
    stem, _, extension = parts[-1].rpartition(".")
    if ":" in text:
        return False
    if parts[-1] in _BARE_FILES or _DOTFILE.fullmatch(parts[-1]):
        return True
    if stem and extension.lower() in _EXTENSIONS:
        return text != "process.env" and not stem.isdigit()
    if len(parts) == 1 or (len(parts) == 2 and _PAIRED.issuperset(parts) and parts[0][0] != "."):
        return False
    if text.startswith("/"):
        return "/" + parts[1] in _FOLDERS
    return parts[0] in _FOLDERS or text[0] == "." or (not parts[-1] and len(text) > 3)


def _dotted(word: Token) -> list[Entity]:
    *owners, member = re.split(r"\.|::", word.text)
    if word.text.startswith(("process.env.", "self.", "this.")):
        return by_shape(word._replace(text=member, lower=member.lower(), alone=True))
    compound = bool(code_symbols.symbols(member))
    # Two plain words around a dot are as likely a missing space.
    if not (
        compound or word.called or word.quoted or owners[1:] or code_symbols.symbols(owners[0])
    ):
        return []
    alone = compound and (word.called or owners[-1][0].isupper())
    names = [word.text, member] if alone else [word.text]
    return [entity(name, Kind.SYMBOL) for name in names]


def _is_symbol(word: Token) -> bool:
    if not _IDENTIFIER.fullmatch(word.text) or word.lower in _KEYWORDS or not word.text.strip("_"):
        return False
    if word.called or word.alone:
        return word.lower not in STOP_WORDS
    compound = code_symbols.symbols(word.text) or _INITIALS_FIRST.fullmatch(word.text)
    return bool(compound) and not is_ordinary(word.lower) and not word.text.startswith("Mc")
