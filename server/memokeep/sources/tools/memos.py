"""MemOS: nodes, the edges between them, and lessons."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from pydantic import BaseModel

from memokeep.actions.transfer.importer import ImportRow, SourceHistory
from memokeep.memo import STANDING, Draft, MemoType
from memokeep.sources.fields import Tags
from memokeep.sources.rows import Item, Row, Skipped, converted
from memokeep.sources.tools.columns import Moment, Name, Object
from memokeep.store.external_db import ExternalDatabase

TABLES = {"nodes"}
_TOOL = "memos"


class _Node(BaseModel):
    id: Name
    content: str
    type: str = "fact"
    metadata: Object = {}
    tags: Tags = ()
    namespace: str = ""
    created_at: Moment = None
    expires_at: Moment = None
    valid_from: Moment = None
    valid_to: Moment = None
    quarantined: bool = False


class _Edge(BaseModel):
    source_id: Name
    target_id: Name
    relation: str
    metadata: Object = {}


class _Lesson(BaseModel):
    lesson: str
    context: str = ""
    tags: Tags = ()
    namespace: str = ""
    created_at: Moment = None


class _Graph:
    def __init__(self, db: ExternalDatabase) -> None:
        self._ended = {str(node.get("id")) for _, node in db.rows("nodes") if node.get("valid_to")}
        self._successor: dict[str, str] = {}
        self._successors: set[str] = set()
        self._links: dict[str, list[tuple[str, str]]] = defaultdict(list)

    def edge(self, edge: _Edge) -> Item:
        if not (edge.relation == "temporal_precedes" and edge.metadata.get("superseded")):
            self._links[edge.source_id].append((edge.relation, edge.target_id))
        elif edge.source_id in self._ended:  # A replacement that was undone leaves its edge.
            self._successor[edge.source_id] = edge.target_id
            self._successors.add(edge.target_id)
        return Skipped("")

    def node(self, node: _Node) -> Item:
        if node.metadata.get("audit") == "revert":
            return Skipped("audit rows")
        kind, tags = MemoType.FACT, node.tags
        with suppress(ValueError):
            kind = MemoType(node.type) if MemoType(node.type) in STANDING else kind
        ends = [at for at in (node.valid_to, node.expires_at) if at]
        past = SourceHistory(
            node.valid_from,
            min(ends, default=None),
            self._successor.get(node.id, ""),
            node.id in self._successors,
            node.quarantined,
            tuple(self._links[node.id]),
        )
        context = node.metadata.get("context")
        draft = Draft(node.content, kind, context if isinstance(context, str) else "", tags)
        draft = draft._replace(metadata=node.metadata, said_at=node.created_at)
        return ImportRow(draft, _TOOL, node.id, past, namespace=node.namespace)


def read(db: ExternalDatabase) -> Iterator[Row]:
    graph = _Graph(db)
    for number, fields in db.rows("edges"):
        if not isinstance(fault := converted(_Edge, fields, graph.edge), Skipped):
            yield Row(number, fault, "edges row")
    for number, fields in db.rows("nodes"):
        yield Row(number, converted(_Node, fields, graph.node), "nodes row")
    for number, fields in db.rows("procedural_lessons"):
        yield Row(number, converted(_Lesson, fields, _lesson), "procedural_lessons row")


def _lesson(row: _Lesson) -> Item:
    draft = Draft(row.lesson, MemoType.LESSON, row.context, row.tags, said_at=row.created_at)
    return ImportRow(draft, _TOOL, f"lesson {row.lesson}", namespace=row.namespace)
