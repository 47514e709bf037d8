"""One pass over a text. At each word the surest rule speaks first."""

import re
from collections.abc import Iterator

from memokeep.rules.entities import code, names, people, services, tools
from memokeep.rules.entities.entity import Entity
from memokeep.rules.entities.tokens import Token, tokens

_ADJECTIVE = re.compile(r"-(?:based|backed|only|specific|style|like|compatible|hosted|managed)$")


def read(text: str) -> Iterator[Entity]:
    words = [_without_suffix(word) for word in tokens(text)]
    headings = names.headings(words)
    at = 0
    while at < len(words):
        found, size = _marked_at(words, at) if words[at].text else ([], 1)
        if not found and at not in headings:
            name, size = names.name_at(words, at)
            found = [name] if name else []
        yield from found
        at += size


def marked(word: Token) -> list[Entity]:
    """What a word names with no help from its neighbours."""
    if found := people.handle(word) or services.service(word.text):
        return [found]
    return code.shaped(word)


def _marked_at(words: list[Token], at: int) -> tuple[list[Entity], int]:
    word = words[at]
    if service := services.service_at(words, at):
        return [services.service(word.text) or service], 2
    if tool := tools.tool_at(words, at):
        return [tool[0]], tool[1]
    if word.text.isalpha() and word.text.islower() and not (word.alone or word.called):
        return [], 1
    return marked(word) or _alternatives(word), 1


def _alternatives(word: Token) -> list[Entity]:
    """The tools in "Postgres/Redis"."""
    parts = word.text.split("/")
    found = [tool for part in parts if (tool := tools.tool(part))]
    return found if len(found) == len(parts) > 1 else []


def _without_suffix(word: Token) -> Token:
    if "-" not in word.text:
        return word
    text = _ADJECTIVE.sub("", word.text)
    return word._replace(text=text, lower=text.lower())
