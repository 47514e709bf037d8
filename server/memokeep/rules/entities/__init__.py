"""The files, symbols, services, people and tools that a text names, with aliases folded.

Two memos that share an entity are taken to be related, so a doubtful name is left out.
"""

from memokeep.rules.entities import code, people, reading, services, tools
from memokeep.rules.entities.entity import Entity, Kind, fold
from memokeep.rules.entities.tokens import tokens

__all__ = ["Entity", "Kind", "entities", "named", "spellings"]

_MOST = 12
_READ_CHARS = 4000


def entities(text: str) -> list[Entity]:
    """Distinct by key, in the order of first mention."""
    found: dict[str, Entity] = {}
    for entity in reading.read(text[:_READ_CHARS]):
        found.setdefault(entity.key, entity)
        if len(found) == _MOST:
            break
    return list(found.values())


def named(name: str) -> Entity:
    """The entity meant by a name typed alone, which needs no evidence of being one."""
    name = name[:_READ_CHARS].strip()
    words = tokens(name if name.endswith("()") else name.partition("(")[0] or name)
    if len(words) > 1 and words[0].text == "the":
        words = words[1:]
    bare = " ".join(word.text for word in words)
    if tool := tools.tool(bare):
        return tool
    if len(words) == 1 and (found := reading.marked(words[0]._replace(called=")" in name))):
        return found[0]
    if stem := services.stem_of(bare):
        return services.of(stem, bare)
    if len(words) == 1 and "/" in bare:
        return code.file(bare)
    person = bool(words) and people.is_given_name(words[0].text)
    return Entity(fold(bare) or name, bare or name, Kind.PERSON if person else Kind.THING)


def spellings(entity: Entity) -> list[str]:
    """The ways it may be written, its own name first."""
    found = [entity.name, *tools.ALIASES.get(entity.key, ())]
    if entity.kind is Kind.FILE:
        path = entity.key.removeprefix("file:")
        found += [path, path.rpartition("/")[2]]
    elif stem := services.stem_of(entity.name):
        found += [f"{stem} service", f"{stem} svc", f"svc-{stem}", f"{stem} microservice"]
        found += [entity.key]
    else:
        found += [entity.name.removeprefix("@"), entity.key]
    distinct: dict[str, str] = {}
    for spelling in filter(None, found):
        distinct.setdefault(spelling.lower(), spelling)
    return list(distinct.values())
