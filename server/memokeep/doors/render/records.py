"""Results as JSON for a script. Fields may be added here, and never renamed or removed."""

from collections.abc import Iterable, Sequence
from typing import Any

from memokeep import clock
from memokeep.actions.derive.distill import Distilled
from memokeep.actions.derive.graph import Node, Walk, key_of
from memokeep.actions.derive.settle import Ruling
from memokeep.actions.edit.consolidate import ConsolidationPlan
from memokeep.actions.edit.revert import Reversal
from memokeep.actions.edit.review import Review
from memokeep.actions.erase.erase import Erasure
from memokeep.actions.read.caveats import Caveats
from memokeep.actions.read.history import Event
from memokeep.actions.read.search import Hit, Results
from memokeep.actions.write.remember import Receipt
from memokeep.memo import Memo
from memokeep.sources import exporting
from memokeep.store.audit import Entry

Record = dict[str, Any]


def memo(found: Memo) -> Record:
    return exporting.record(found, clock.now())


def memos(found: Iterable[Memo]) -> list[Record]:
    return [memo(each) for each in found]


def receipt(given: Receipt) -> Record:
    return {
        "id": given.memo.id,
        "status": given.outcome,
        "replaced": [old.id for old in given.replaced],
        "conflicts": [other.id for other in given.conflicts],
    }


def results(found: Results, *, explain: bool = False) -> Record:
    return {
        "results": [_hit(hit, explain) for hit in found.hits],
        "ranking": "hybrid" if found.by_meaning else "keyword",
        "notice": found.notice,
    }


def events(found: Iterable[Event]) -> list[Record]:
    return [
        exporting.change_record(change) | {"memos": memos(touched)} for change, touched in found
    ]


def entries(found: Iterable[Entry]) -> list[Record]:
    return [
        each._asdict() | {"at": clock.iso(each.at), "origin": each.origin._asdict()}
        for each in found
    ]


def reversal(done: Reversal) -> Record:
    after = memos(memo for _, memo in done.moves)
    return {"undid": exporting.change_record(done.undone), "memos": after}


def erasure(done: Erasure) -> Record:
    left = {"twins": done.duplicates, "set_aside": done.set_aside, "shared": done.shared}
    return {"erased": done.ids, "scrubbed": done.scrubbed} | {k: v for k, v in left.items() if v}


def caveats(noted: Caveats) -> Record:
    anchors = [
        {"path": path, "symbol": anchor.symbol or None, "status": status, "was": anchor.path}
        for anchor, status, path in noted.findings
    ]
    return {
        "stale": noted.is_stale,
        "stale_reason": "; ".join(each.reason for each in noted.findings if each.is_stale) or None,
        "anchors": anchors,
        "other_branch": noted.branch or None,
        "conflicts": [conflict.id for conflict in noted.conflicts],
    }


def neighbours(turn: Memo, around: Sequence[Memo]) -> Record:
    if not around:
        return {}
    at, listed = around.index(turn), [exporting.summary(each, clock.now()) for each in around]
    return {"before": listed[:at], "after": listed[at + 1 :]}


def review(found: Review) -> Record:
    return {
        "conflicts": [memos(pair) for pair in found.conflicts],
        "stale": [memo(each) | caveats(noted) for each, noted in found.stale],
        "quarantined": [memo(each) | {"reason": each.suspicion} for each in found.quarantined],
    }


def tidying(done: ConsolidationPlan) -> Record:
    merges = [{"kept": kept.id, "replaced": [m.id for m in rest]} for kept, *rest in done.merges]
    return {"merges": merges, "archived": done.archived, "change": done.change and done.change.id}


def _hit(hit: Hit, explain: bool) -> Record:
    span = hit.match.span
    passage = {"start": span.start, "stop": span.stop, "of": len(hit.memo.content)}
    return exporting.summary(hit.memo, clock.now()) | {
        "content": hit.text,
        "score": round(hit.match.score, 4),
        **caveats(hit.caveats),
        "passage": passage if hit.is_passage else None,
        "earlier": [{"id": old.id, "content": old.content} for old in hit.replaced],
        "other_project": hit.project or None,
        **neighbours(hit.memo, hit.around),
        **({"reasons": dict(hit.match.reasons)} if explain else {}),
    }


def walk(found: Walk) -> Record:
    def node(each: Node) -> Record:
        if isinstance(each, Memo):
            return exporting.summary(each, clock.now()) | {"kind": "memo"}
        return {"id": each.key, "name": each.name, "kind": each.kind}

    edges = [
        {"from": key_of(source), "relation": relation, "to": key_of(target)}
        | {"stated_by": stated_by or None}
        for each in found.reached
        for source, relation, target, stated_by in each.edges
    ]
    nodes = [node(each.node) | {"depth": each.depth} for each in found.reached]
    return {"nodes": nodes, "edges": edges, "more": found.is_cut}


def distilled(found: Distilled, receipts: Sequence[Receipt]) -> Record:
    proposals = [
        {"content": draft.content, "type": draft.type, "derived": draft.metadata.get("derived")}
        | {"message": turn.metadata.get("message")}
        | {"turn": None if "message" in turn.metadata else turn.id}
        for draft, turn in found.proposals
    ]
    return {"proposals": proposals, "stored": list(map(receipt, receipts)), "notice": found.notice}


def rulings(found: Iterable[Ruling]) -> list[Record]:
    return [
        {"memos": [each.id for each in pair], "outdated": outdated and outdated.id}
        | {"both_hold": both_hold, "left_because": why_not or None}
        for pair, outdated, both_hold, why_not in found
    ]
