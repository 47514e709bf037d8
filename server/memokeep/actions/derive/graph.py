"""Walking from a memo or an entity, by links and by what memos name together."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.derive import links
from memokeep.actions.derive.links import SAME_AS, Link
from memokeep.actions.read import search
from memokeep.errors import Refused
from memokeep.memo import STANDING, Memo, MemoType, as_id
from memokeep.rules import entities
from memokeep.rules.entities import Entity, Kind
from memokeep.search import keyword
from memokeep.text import overlap

Node = Memo | Entity
MENTIONS = "mentions"
_OPENING_CHARS = 1000

_CANDIDATES = 200


class Edge(NamedTuple):
    source: Node
    relation: str
    target: Node
    stated_by: str = ""  # The memo that states a link.


class Reached(NamedTuple):
    """A node, with the edges that were first met at it."""

    node: Node
    depth: int
    edges: list[Edge]


class Walk(NamedTuple):
    reached: list[Reached]
    is_cut: bool  # There was more within the depth.


def key_of(node: Node) -> str:
    return node.id if isinstance(node, Memo) else node.key


def walk(caller: Caller, start: str, depth: int, limit: int) -> Walk:
    """Breadth first, to at most `limit` nodes. The nodes of one depth share the room."""
    caller.require_enabled()
    if not (1 <= depth <= limits.GRAPH_DEPTH and 1 <= limit <= limits.GRAPH_NODES):
        raise Refused(
            f"Choose a depth from 1 to {limits.GRAPH_DEPTH}, "
            f"and a limit from 1 to {limits.GRAPH_NODES}."
        )
    if not (start := start.encode(errors="replace").decode().strip()[: limits.NAME_CHARS]):
        raise Refused(
            "Say where to start: a memo's id, or a file, symbol, service, person or tool."
        )
    graph = _Graph(caller)
    first = caller.memo(start) if as_id(start) else graph.mentions.folded(entities.named(start))
    reached, is_cut = {key_of(first): Reached(first, 0, [])}, False
    met: set[tuple[str, str, str]] = set()
    for level in range(depth):
        frontier = [at for at in reached.values() if at.depth == level]
        for place, at in enumerate(frontier):
            sharers = len(frontier) - place + (level + 1 < depth)  # The next depth has a share too.
            room = -(-(limit - len(reached)) // sharers)
            for edge, other in graph.edges(at.node):
                if key_of(other) not in reached and room > 0:
                    reached[key_of(other)], room = Reached(other, level + 1, []), room - 1
                name = (key_of(edge.source), edge.relation, key_of(edge.target))
                if key_of(other) not in reached or len(met) == 3 * limit:
                    is_cut = True
                elif name not in met:
                    met.add(name)
                    at.edges.append(edge)
    return Walk(list(reached.values()), is_cut)


def starts(caller: Caller, limit: int) -> list[tuple[Entity, int]]:
    """What the latest memos name most, and how often."""
    memos = search.newest(caller, caller.here._replace(types=STANDING), limits.RESULTS)
    named = [{e.key: e for e in entities.entities(m.content[:_OPENING_CHARS])} for m in memos]
    by_key = {key: entity for each in named for key, entity in each.items()}
    counts = Counter(key for each in named for key in each)
    return [(by_key[key], count) for key, count in counts.most_common(limit)]


class _Graph:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        stated = list(links.stated(caller))
        self.mentions = Mentions(caller, stated)
        self._by_id: dict[str, list[Link]] = defaultdict(list)
        self._by_entity: dict[Entity, list[Link]] = defaultdict(list)
        for link in stated:
            for end in (link.source, link.target):
                if as_id(end):
                    self._by_id[end].append(link)
                else:
                    self._by_entity[entities.named(end)].append(link)

    def edges(self, node: Node) -> Iterator[tuple[Edge, Node]]:
        """Each edge with its far end. Links come first, since somebody stated them."""
        for link in self._links(node)[: limits.GRAPH_NODES]:
            source, target = self._node(link.source), self._node(link.target)
            if source and target and key_of(source) != key_of(target):
                far = target if key_of(source) == key_of(node) else source
                yield Edge(source, link.relation, target, link.stated_by), far
        if not isinstance(node, Memo):
            yield from ((Edge(memo, MENTIONS, node), memo) for memo in self.mentions.naming(node))
        elif not node.is_withheld:
            named = map(self.mentions.folded, self.mentions.named_in(node))
            yield from ((Edge(node, MENTIONS, entity), entity) for entity in named)

    def _links(self, node: Node) -> list[Link]:
        if isinstance(node, Memo):  # A link outlives a new version of either end.
            versions = self._caller.store.memos.lineage(node.id) if self._by_id else []
            return [link for memo in versions for link in self._by_id.get(memo.id, ())]
        return [
            link
            for entity, its in self._by_entity.items()
            if self.mentions.is_name_of(entity, node)
            for link in its
        ]

    def _node(self, end: str) -> Node | None:
        if not as_id(end):
            return self.mentions.folded(entities.named(end))
        with suppress(Refused):
            memo = self._caller.memo(self._caller.store.memos.head(end))
            return memo if memo.is_current(clock.now()) else None
        return None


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
            or any(overlap.quotes(memo.content, name) for name in plain)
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
            filters = self._caller.here._replace(types=(*STANDING, MemoType.NOTE))
            matches = terms and store.index.best_matches(terms, filters, clock.now(), _CANDIDATES)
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
