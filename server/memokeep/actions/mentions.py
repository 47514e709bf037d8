"""Which memos name an entity, under any of its names.

Entities are read from the text when they are needed, so there is no table to fall out of step.
"""

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.links import SAME_AS, Link
from memokeep.memo import STANDING, Memo, MemoType, as_id
from memokeep.rules import echo, entities
from memokeep.rules.entities import Entity, Kind
from memokeep.search import keyword

_CANDIDATES = 200


class Mentions:
    def __init__(self, caller: Caller, links: list[Link]) -> None:
        self._links = {link.stated_by for link in links if link.source != link.stated_by}
        self._caller = caller
        self._named: dict[str, list[Entity]] = {}
        self._candidates: dict[str, list[Memo]] = {}
        self._fuller: dict[str, Entity] = {}
        self._aliases: dict[str, list[Entity]] = {}
        for link in links:
            if link.relation == SAME_AS and not (as_id(link.source) or as_id(link.target)):
                ends = map(entities.named, (link.target, link.source))
                names = [each for end in ends for each in self._aliases.get(end.key, [end])]
                self._aliases |= {each.key: list(dict.fromkeys(names)) for each in names}

    def named_in(self, memo: Memo) -> list[Entity]:
        if memo.id not in self._named:
            subject = memo.metadata.get("entity")
            given = [entities.named(subject)] if isinstance(subject, str) and subject else []
            self._named[memo.id] = [*given, *entities.entities(memo.content)]
        return self._named[memo.id]

    def folded(self, entity: Entity) -> Entity:
        """One entity for all its names. `net.py` is `src/net.py` only if there is no other."""
        if entity.key not in self._fuller:
            is_short = entity.kind in (Kind.FILE, Kind.PERSON)
            seen = (e for m in self._near(entity) for e in self.named_in(m)) if is_short else ()
            fuller = {each.key: each for each in seen if _is_short_for(entity, each)}
            self._fuller[entity.key] = next(iter(fuller.values())) if len(fuller) == 1 else entity
        entity = self._fuller[entity.key]
        return self._aliases.get(entity.key, [entity])[0]

    def naming(self, entity: Entity) -> list[Memo]:
        """Standing memos, then notes. `entity` is folded."""
        names = self._aliases.get(entity.key, [entity])
        near = {memo.id: memo for name in names for memo in self._near(name)}
        # A name that no rule knows still counts where a person has named it.
        plain = [name.name for name in names if name.kind in (Kind.THING, Kind.PERSON)]
        found = [
            memo
            for memo in near.values()
            if any(self.is_name_of(each, entity) for each in self.named_in(memo))
            or any(echo.quotes(memo.content, name) for name in plain)
        ]
        return sorted(found, key=lambda memo: (memo.type is MemoType.NOTE, -memo.said_at, memo.id))

    def is_name_of(self, name: Entity, folded: Entity) -> bool:
        aliases = self._aliases.get(folded.key, [folded])
        return any(name.key == alias.key for alias in aliases) or (
            any(_is_short_for(name, alias) for alias in aliases)
            and self.folded(name).key == folded.key
        )

    def _near(self, entity: Entity) -> list[Memo]:
        if entity.key not in self._candidates:
            store, terms = (
                self._caller.store,
                keyword.search_terms(" ".join(entities.spellings(entity))),
            )
            wanted = self._caller.here._replace(types=(*STANDING, MemoType.NOTE))
            matches = terms and store.index.best_matches(terms, wanted, clock.now(), _CANDIDATES)
            memos = store.memos.get([match.span.memo for match in matches or ()]).values()
            # A link is shown as an edge, and a summary only repeats memos.
            self._candidates[entity.key] = [
                memo for memo in memos if not (memo.id in self._links or "sources" in memo.metadata)
            ]
        return self._candidates[entity.key]


def _is_short_for(short: Entity, full: Entity) -> bool:
    if short.kind is Kind.FILE:
        return full.kind is Kind.FILE and full.key.endswith("/" + short.key.removeprefix("file:"))
    first, *rest = full.name.split() or [""]
    return full.kind is Kind.PERSON and bool(rest) and entities.named(first).key == short.key
