"""Imports the SQLite database of MemOS: its nodes, the edges between them, and its lessons."""

from collections import defaultdict
from collections.abc import Iterator

from pydantic import BaseModel

from memokeep.actions.transfer.importer import ImportRow, SourceHistory
from memokeep.memo import STANDING, Draft, MemoType
from memokeep.sources.fields import Moment, Name, Object, Tags
from memokeep.sources.rows import Item, Row, SkippedRow, convert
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
    """Collects the edges, so that each node can be given its links and its successor."""

    def __init__(self, db: ExternalDatabase) -> None:
        self._ended = {str(node.get("id")) for _, node in db.rows("nodes") if node.get("valid_to")}
        self._successor: dict[str, str] = {}
        self._successors: set[str] = set()
        self._links: dict[str, list[tuple[str, str]]] = defaultdict(list)

    def add_edge(self, edge: _Edge) -> Item:
        """Record an edge. It is no row of its own, so the result is `SkippedRow`."""
        if not (edge.relation == "temporal_precedes" and edge.metadata.get("superseded")):
            self._links[edge.source_id].append((edge.relation, edge.target_id))
        elif edge.source_id in self._ended:  # A replacement that was undone leaves its edge.
            self._successor[edge.source_id] = edge.target_id
            self._successors.add(edge.target_id)
        return SkippedRow("")

    def convert_node(self, node: _Node) -> Item:
        """Turn a node into a row. Every edge must have been added first."""
        if node.metadata.get("audit") == "revert":
            return SkippedRow("audit rows")
        kind = MemoType(node.type) if node.type in STANDING else MemoType.FACT
        ends = [at for at in (node.valid_to, node.expires_at) if at]
        history = SourceHistory(
            node.valid_from,
            min(ends, default=None),
            self._successor.get(node.id, ""),
            node.id in self._successors,
            node.quarantined,
            tuple(self._links[node.id]),
        )
        context = node.metadata.get("context")
        draft = Draft(
            node.content,
            kind,
            context if isinstance(context, str) else "",
            node.tags,
            node.metadata,
            said_at=node.created_at,
        )
        return ImportRow(draft, _TOOL, node.id, history, namespace=node.namespace)


def read(db: ExternalDatabase) -> Iterator[Row]:
    """Yield a row for each node and lesson, and for each edge that cannot be read."""
    graph = _Graph(db)
    for number, fields in db.rows("edges"):
        if not isinstance(fault := convert(_Edge, fields, graph.add_edge), SkippedRow):
            yield Row(number, fault, "edges row")
    for number, fields in db.rows("nodes"):
        yield Row(number, convert(_Node, fields, graph.convert_node), "nodes row")
    for number, fields in db.rows("procedural_lessons"):
        yield Row(number, convert(_Lesson, fields, _lesson), "procedural_lessons row")


def _lesson(row: _Lesson) -> Item:
    draft = Draft(row.lesson, MemoType.LESSON, row.context, row.tags, said_at=row.created_at)
    return ImportRow(draft, _TOOL, f"lesson {row.lesson}", namespace=row.namespace)
