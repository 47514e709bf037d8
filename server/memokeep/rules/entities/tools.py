"""Recognises common developer tools and their aliases, also where the name is an ordinary word."""

import re

from memokeep.rules import word_lists
from memokeep.rules.entities.entity import Entity, Kind, fold
from memokeep.rules.entities.tokens import Token, after, before

_WORDS = word_lists.load(__file__)

_ALSO_WORDS = _WORDS["also words"]
_BEFORE_TOOLS = _WORDS["before tools"]
_AFTER_TOOLS = _WORDS["after tools"]
_TOOL_PREDICATES = _WORDS["tool predicates"]
_SUBCOMMANDS = _WORDS["subcommands"]
_VERSION = re.compile(r"v?\d+(?:\.[\dx]+)+|v\d+|[1-9]\d")
_PINNED = re.compile(r"(?<=[a-z]{2})(?:[-:@]v?\d[\w.-]{0,100}+|:latest|\d[\d.]*)$")
_LONGEST_NAME = 3

_SPELLINGS = [
    entry.split("=") for group in word_lists.load(__file__, "tools.txt").values() for entry in group
]
ALIASES = {fold(names[0]): names for names in _SPELLINGS}
# Folded, ".NET" would be the word "net".
_KEYS = {
    name.lower() if name[0] == "." else fold(name): key
    for key, names in ALIASES.items()
    for name in names
}
_FIRST_WORDS = frozenset(
    name.split()[0].lower() for names in _SPELLINGS for name in names if " " in name
)


def tool(name: str) -> Entity | None:
    """Return the tool of this name, with or without a version, even if it is also a word."""
    if name[:1] in "./-_" or "/" in name:
        key = _KEYS.get(name.lower())
    else:
        key = _KEYS.get(fold(name))
        if not key and not name.isalpha():
            key = _KEYS.get(fold(_PINNED.sub("", name.lower())))
    return Entity(key, name, Kind.TOOL) if key else None


def tool_at(words: list[Token], at: int) -> tuple[Entity, int] | None:
    """Return the tool that begins at this word, and how many words it takes."""
    word = words[at]
    longest = _LONGEST_NAME if word.lower in _FIRST_WORDS else 1
    for size in range(longest, 1, -1):
        run = words[at : at + size]
        whole = len(run) == size and all(part.joined and part.text for part in run[1:])
        if whole and (found := tool(" ".join(part.text for part in run))):
            return found, size
    found = None if word.called else tool(word.text)
    if found and (word.lower not in _ALSO_WORDS or _is_meant(words, at)):
        return found, 1
    return None


def _is_meant(words: list[Token], at: int) -> bool:
    """Return whether a word such as "go" or "black" means the tool here."""
    word, last, following = words[at], before(words, at), after(words, at)
    if word.quoted:
        return not last.text
    if word.text[0].isupper() and not word.opening:
        # Not in "Black Friday", nor in a shouted "GO".
        shouted = word.text.isupper() and word.lower != "ts"
        return not shouted and (not following.text.istitle() or bool(tool(following.text)))
    if word.opening and following.lower in _TOOL_PREDICATES:
        return True
    if _VERSION.fullmatch(following.lower):
        return "." in following.text or word.lower == "node" or not after(words, at + 1).text
    ends = not following.text or following.lower in _AFTER_TOOLS or following.lower in _SUBCOMMANDS
    return last.lower in _BEFORE_TOOLS and ends
