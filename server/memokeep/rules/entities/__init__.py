"""Finds the files, symbols, services, people and tools that a text names, with aliases folded.

Two memos that share an entity are taken to be related, so a doubtful name is left out.
"""

import re
from collections.abc import Iterator

from memokeep.rules.entities import code, names, tools
from memokeep.rules.entities.entity import Entity, Kind, fold
from memokeep.rules.entities.tokens import Token, tokens

__all__ = ["Entity", "Kind", "entities", "named", "spellings"]

_MOST = 12
_READ_CHARS = 4000

_ADJECTIVE = re.compile(r"-(?:based|backed|only|specific|style|like|compatible|hosted|managed)$")


def entities(text: str) -> list[Entity]:
    """Return the entities that the text names, distinct by key, in the order of first mention."""
    found: dict[str, Entity] = {}
    for entity in _mentions(text[:_READ_CHARS]):
        found.setdefault(entity.key, entity)
        if len(found) == _MOST:
            break
    return list(found.values())


def named(name: str) -> Entity:
    """Return the entity meant by a name typed alone, which needs no evidence of being one."""
    name = name[:_READ_CHARS].strip()
    words = tokens(name if name.endswith("()") else name.partition("(")[0] or name)
    if len(words) > 1 and words[0].text == "the":
        words = words[1:]
    bare = " ".join(word.text for word in words)
    if tool := tools.tool(bare):
        return tool
    if len(words) == 1 and (found := _named_alone(words[0]._replace(called=")" in name))):
        return found[0]
    if stem := code.service_stem(bare):
        return code.named_service(stem, bare)
    if len(words) == 1 and "/" in bare:
        return code.file(bare)
    person = bool(words) and names.is_given_name(words[0].text)
    return Entity(fold(bare) or name, bare or name, Kind.PERSON if person else Kind.THING)


def spellings(entity: Entity) -> list[str]:
    """Return the ways in which the entity may be written, its own name first."""
    found = [entity.name, *tools.ALIASES.get(entity.key, ())]
    if entity.kind is Kind.FILE:
        path = entity.key.removeprefix("file:")
        found += [path, path.rpartition("/")[2]]
    elif stem := code.service_stem(entity.name):
        found += [f"{stem} service", f"{stem} svc", f"svc-{stem}", f"{stem} microservice"]
        found += [entity.key]
    else:
        found += [entity.name.removeprefix("@"), entity.key]
    distinct: dict[str, str] = {}
    for spelling in filter(None, found):
        distinct.setdefault(spelling.lower(), spelling)
    return list(distinct.values())


def _mentions(text: str) -> Iterator[Entity]:
    """Yield every mention in one pass. At each word, the surest rule is tried first."""
    words = [_without_suffix(word) for word in tokens(text)]
    headings = names.headings(words)
    at = 0
    while at < len(words):
        found, size = _known_at(words, at) if words[at].text else ([], 1)
        if not found and at not in headings:
            name, size = names.name_at(words, at)
            found = [name] if name else []
        yield from found
        at += size


def _named_alone(word: Token) -> list[Entity]:
    """Return what a word names with no help from its neighbours."""
    if found := names.handle(word) or code.service(word.text):
        return [found]
    return code.by_shape(word)


def _known_at(words: list[Token], at: int) -> tuple[list[Entity], int]:
    """Return the services, tools or code named at this word, and how many words they take."""
    word = words[at]
    if service := code.service_at(words, at):
        return [code.service(word.text) or service], 2
    if found := tools.tool_at(words, at):
        tool, size = found
        return [tool], size
    if word.text.isalpha() and word.text.islower() and not (word.alone or word.called):
        return [], 1
    return _named_alone(word) or _alternatives(word), 1


def _alternatives(word: Token) -> list[Entity]:
    """Return the tools in a word like "Postgres/Redis"."""
    parts = word.text.split("/")
    found = [tool for part in parts if (tool := tools.tool(part))]
    return found if len(found) == len(parts) > 1 else []


def _without_suffix(word: Token) -> Token:
    if "-" not in word.text:
        return word
    text = _ADJECTIVE.sub("", word.text)
    return word._replace(text=text, lower=text.lower())
