"""Walking the graph whose nodes are memos and entities, such as files, people and services.

Its edges are the links that somebody stated, and the mentions of an entity in a memo. The graph is
not stored: each walk works out the part that it visits.
"""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.derive import links
from memokeep.actions.derive.links import SAME_AS, Link
from memokeep.actions.read import search, summaries
from memokeep.errors import Refused
from memokeep.git.checkout import checkout_of, path_within
from memokeep.memo import ALL_BUT_TURNS, STANDING, Memo, MemoType, as_id
from memokeep.rules import entities
from memokeep.rules.entities import Entity, Kind
from memokeep.search import keyword
from memokeep.system.platform import spelling
from memokeep.text import overlap

Node = Memo | Entity
MENTIONS = "mentions"  # The relation of an edge from a memo to an entity that it names.
_EDGES_PER_NODE = 3  # A walk has at most this many edges for each node that it may have.
_OPENING_CHARS = 1000  # How much of each memo is read for entities to start from.
_MEMOS_PER_ENTITY = 200
_PATH_CHARS = 4096  # An absolute path may be longer than a name.


class Edge(NamedTuple):
    """A link between two nodes, or a memo's mention of an entity."""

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
    """The part of the graph around one node, which comes first."""

    reached: list[Reached]
    is_cut: bool  # There was more within the depth.


def key_of(node: Node) -> str:
    """Return what identifies a node: a memo's id or an entity's key."""
    return node.id if isinstance(node, Memo) else node.key


def walk(caller: Caller, start: str, depth: int, limit: int) -> Walk:
    """Walk breadth first from a memo's id or an entity's name, to at most `limit` nodes."""
    caller.require_enabled()
    if not (1 <= depth <= limits.GRAPH_DEPTH and 1 <= limit <= limits.GRAPH_NODES):
        raise Refused(
            f"Choose a depth from 1 to {limits.GRAPH_DEPTH}, "
            f"and a limit from 1 to {limits.GRAPH_NODES}."
        )
    start = start.encode(errors="replace").decode().strip()[:_PATH_CHARS]
    if not start:
        raise Refused(
            "Say where to start: a memo's id, or a file, symbol, service, person or tool."
        )
    name = start[: limits.NAME_CHARS]
    # The path as given stays a name of the file, since a memo may spell it that way too.
    graph = _Graph(caller, [Link(name, SAME_AS, path, "") for path in _stored_paths(caller, start)])
    first = caller.memo(name) if as_id(name) else graph.entity(name)
    return _Walker(graph, first, limit).walk(depth)


def starts(caller: Caller, limit: int) -> list[tuple[Entity, int]]:
    """Return the entities that the latest memos mention most, each with its number of memos."""
    by_key: dict[str, Entity] = {}
    counts = Counter[str]()
    for memo in search.newest(caller, caller.here._replace(types=STANDING), limits.RESULTS):
        mentioned = {each.key: each for each in entities.entities(memo.content[:_OPENING_CHARS])}
        by_key |= mentioned
        counts.update(mentioned.keys())
    return [(by_key[key], count) for key, count in counts.most_common(limit)]


def _stored_paths(caller: Caller, name: str) -> list[str]:
    """Return an absolute or a Windows path as memos spell it: from a project's top, with `/`.

    There is one for each project around the file, the caller's own last. Other names have none.
    """
    if caller.folder and "\0" not in name and os.path.isabs(spelling.native(name)):
        whole = spelling.real(name)
        tops = [*(each.top for each in caller.outer), checkout_of(caller.folder).top]
        return [spelling.composed(path) for top in tops if (path := path_within(whole, top))]
    path = name.replace("\\", "/")
    is_file = any(each.kind is Kind.FILE and each.name == path for each in entities.entities(path))
    return [path] if is_file and path != name else []


class _Walker:
    """The state of one breadth-first walk."""

    def __init__(self, graph: "_Graph", first: Node, limit: int) -> None:
        self._graph = graph
        self._limit = limit
        self._reached = {key_of(first): Reached(first, 0, [])}
        self._edge_keys: set[tuple[str, str, str]] = set()
        self._is_cut = False

    def walk(self, depth: int) -> Walk:
        """Expand each level in turn.

        The nodes of a level share the room that is left, so that one with many edges cannot take
        it all. The next level, if there is one, has a share too.
        """
        for level in range(depth):
            frontier = [each for each in self._reached.values() if each.depth == level]
            next_level_shares = 1 if level + 1 < depth else 0
            for done, visit in enumerate(frontier):
                shares = len(frontier) - done + next_level_shares
                self._expand(visit, math.ceil((self._limit - len(self._reached)) / shares))
        return Walk(list(self._reached.values()), self._is_cut)

    def _expand(self, visit: Reached, room: int) -> None:
        """Add up to `room` of a node's neighbours, and its edges to the nodes that are reached."""
        for edge, neighbour in self._graph.edges(visit.node):
            key = key_of(neighbour)
            if key not in self._reached and room > 0:
                self._reached[key] = Reached(neighbour, visit.depth + 1, [])
                room -= 1
            edge_key = (key_of(edge.source), edge.relation, key_of(edge.target))
            if key not in self._reached or len(self._edge_keys) == _EDGES_PER_NODE * self._limit:
                self._is_cut = True
            elif edge_key not in self._edge_keys:
                self._edge_keys.add(edge_key)
                visit.edges.append(edge)


class _Graph:
    """The edges at any node, worked out when they are asked for."""

    def __init__(self, caller: Caller, extra_names: Sequence[Link]) -> None:
        self._caller = caller
        all_links = list(links.stated(caller))
        self._mentions = _Mentions(caller, [*all_links, *extra_names])
        self._links_by_memo_id: dict[str, list[Link]] = defaultdict(list)
        self._links_by_entity: dict[Entity, list[Link]] = defaultdict(list)
        for link in all_links:
            for end in (link.source, link.target):
                if as_id(end):
                    self._links_by_memo_id[end].append(link)
                else:
                    self._links_by_entity[entities.named(end)].append(link)

    def entity(self, name: str) -> Entity:
        """Return the node of the entity that has this name."""
        return self._mentions.canonical(entities.named(name))

    def edges(self, node: Node) -> Iterator[tuple[Edge, Node]]:
        """Yield each edge with its far end. Links come first, since somebody stated them."""
        for link in self._links_at(node)[: limits.GRAPH_NODES]:
            source, target = self._node_at(link.source), self._node_at(link.target)
            if source and target and key_of(source) != key_of(target):
                far_end = target if key_of(source) == key_of(node) else source
                yield Edge(source, link.relation, target, link.stated_by), far_end
        if not isinstance(node, Memo):
            for memo in self._mentions.memos_mentioning(node):
                yield Edge(memo, MENTIONS, node), memo
        elif not node.is_withheld:
            for mentioned in self._mentions.entities_in(node):
                entity = self._mentions.canonical(mentioned)
                yield Edge(node, MENTIONS, entity), entity

    def _links_at(self, node: Node) -> list[Link]:
        """Return the links to any version of a memo, or to any name of an entity."""
        node_links: list[Link] = []
        if not isinstance(node, Memo):
            for name, its_links in self._links_by_entity.items():
                if self._mentions.is_name_of(name, node):
                    node_links += its_links
        elif self._links_by_memo_id:
            for version in self._caller.store.memos.lineage(node.id):
                node_links += self._links_by_memo_id.get(version.id, ())
        return node_links

    def _node_at(self, end: str) -> Node | None:
        """Return the node at one end of a link. For a memo, that is its current version, if any."""
        if not as_id(end):
            return self.entity(end)
        try:
            memo = self._caller.memo(self._caller.store.memos.head(end))
        except Refused:
            return None
        return memo if memo.is_current(clock.now()) else None


class _Mentions:
    """Which memos mention which entities, where one entity may have several names."""

    def __init__(self, caller: Caller, all_links: Sequence[Link]) -> None:
        self._caller = caller
        # The notes that do nothing but state a link.
        self._link_note_ids = {
            link.stated_by for link in all_links if link.source != link.stated_by
        }
        self._aliases = _alias_groups(all_links)
        # Caches, by a memo's id or an entity's key.
        self._entities: dict[str, list[Entity]] = {}
        self._search_results: dict[tuple[str, tuple[MemoType, ...]], list[Memo]] = {}
        self._full_names: dict[str, Entity] = {}

    def entities_in(self, memo: Memo) -> list[Entity]:
        """Return the entities that a memo names in its metadata or its text, as it names them."""
        if memo.id not in self._entities:
            subject = memo.metadata.get("entity")
            given = [entities.named(subject)] if isinstance(subject, str) and subject else []
            self._entities[memo.id] = [*given, *entities.entities(memo.content)]
        return self._entities[memo.id]

    def canonical(self, entity: Entity) -> Entity:
        """Return the one entity that stands for all the names of this one."""
        if entity.key not in self._full_names:
            self._full_names[entity.key] = self._full_name(entity)
        return self._names_of(self._full_names[entity.key])[0]

    def memos_mentioning(self, canonical: Entity) -> list[Memo]:
        """Return the memos and notes that mention an entity by any name, in order of priority."""
        names = self._names_of(canonical)
        candidates = {memo.id: memo for name in names for memo in self._search_every_type(name)}
        # A name that no rule knows still counts where a person has named it.
        plain_names = [name.name for name in names if name.kind in (Kind.THING, Kind.PERSON)]
        memos = [
            memo
            for memo in candidates.values()
            if any(self.is_name_of(each, canonical) for each in self.entities_in(memo))
            or any(overlap.quotes(memo.content, name) for name in plain_names)
        ]
        return _interleave_types(memos)

    def is_name_of(self, name: Entity, canonical: Entity) -> bool:
        """Tell whether `name` is an alias of an entity, or an unambiguous short form of one."""
        aliases = self._names_of(canonical)
        if any(name.key == alias.key for alias in aliases):
            return True
        is_short_form = any(_is_short_for(name, alias) for alias in aliases)
        return is_short_form and self.canonical(name).key == canonical.key

    def _names_of(self, entity: Entity) -> list[Entity]:
        return self._aliases.get(entity.key, [entity])

    def _full_name(self, entity: Entity) -> Entity:
        """Expand a short name. `net.py` is `src/net.py` only if memos mention no other."""
        if entity.kind not in (Kind.FILE, Kind.PERSON):
            return entity
        full_names = {
            other.key: other
            for memo in self._search(entity)
            for other in self.entities_in(memo)
            if _is_short_for(entity, other)
        }
        return next(iter(full_names.values())) if len(full_names) == 1 else entity

    def _search_every_type(self, entity: Entity) -> Iterator[Memo]:
        """Search, and then again for the types that better matches may have crowded out."""
        types: tuple[MemoType, ...] = ALL_BUT_TURNS
        while types and (memos := self._search(entity, types)):
            yield from memos
            types = tuple(each for each in types if all(memo.type is not each for memo in memos))

    def _search(self, entity: Entity, types: tuple[MemoType, ...] = ALL_BUT_TURNS) -> list[Memo]:
        """Return the memos and notes that have words of an entity's name, so may mention it."""
        if (entity.key, types) not in self._search_results:
            store = self._caller.store
            filters = self._caller.here._replace(types=types)
            ids = []
            if terms := keyword.search_terms(" ".join(entities.spellings(entity))):
                matches = store.index.best_matches(terms, filters, clock.now(), _MEMOS_PER_ENTITY)
                ids = [match.span.memo for match in matches]
            # A link is shown as an edge, and a summary only repeats memos.
            self._search_results[entity.key, types] = [
                memo
                for memo in store.memos.get(ids).values()
                if memo.id not in self._link_note_ids and not summaries.is_summary(memo)
            ]
        return self._search_results[entity.key, types]


def _interleave_types(memos: Iterable[Memo]) -> list[Memo]:
    """Take one memo of each type in turn, the rarest type first, so that none hides another.

    Within a type, the pinned come first and then the newest. Notes come after all the rest.
    """
    by_type: dict[MemoType, list[Memo]] = defaultdict(list)
    for memo in sorted(memos, key=lambda memo: (not memo.state.pinned, -memo.said_at, memo.id)):
        by_type[memo.type].append(memo)
    notes = by_type.pop(MemoType.NOTE, [])
    rows = zip_longest(*sorted(by_type.values(), key=len))
    return [memo for row in rows for memo in row if memo] + notes


def _alias_groups(all_links: Sequence[Link]) -> dict[str, list[Entity]]:
    """Return, by key, the names that `same_as` links give each entity, the canonical one first."""
    groups: dict[str, list[Entity]] = {}
    for link in all_links:
        if link.relation == SAME_AS and not (as_id(link.source) or as_id(link.target)):
            target, source = entities.named(link.target), entities.named(link.source)
            names = [*groups.get(target.key, [target]), *groups.get(source.key, [source])]
            group = list(dict.fromkeys(names))
            for name in group:
                groups[name.key] = group
    return groups


def _is_short_for(short: Entity, full: Entity) -> bool:
    """Tell whether `short` is the end of a file's path, or a person's first name."""
    if short.kind is Kind.FILE:
        return full.kind is Kind.FILE and full.key.endswith("/" + short.key.removeprefix("file:"))
    parts = full.name.split()
    return full.kind is Kind.PERSON and len(parts) > 1 and entities.named(parts[0]).key == short.key
