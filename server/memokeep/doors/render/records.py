"""Results as JSON for a script. Keys may be added here, and never renamed or removed."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from memokeep import clock
from memokeep.actions.edit.consolidate import ConsolidationPlan
from memokeep.actions.edit.revert import Reversal
from memokeep.actions.edit.review import Review
from memokeep.actions.erase.erase import Erasure
from memokeep.actions.read.caveats import Caveats
from memokeep.actions.read.history import Event
from memokeep.actions.read.search import Hit, Results
from memokeep.actions.write.remember import Receipt
from memokeep.memo import Memo
from memokeep.sources import json_export
from memokeep.store.audit import Entry

if TYPE_CHECKING:  # These bring in rules and model clients that most processes never need.
    from memokeep.actions.derive.distill import Distilled
    from memokeep.actions.derive.graph import Node, Walk
    from memokeep.actions.derive.settle import Ruling

Record = dict[str, Any]


def memo(found: Memo) -> Record:
    """Return every field of a memo."""
    return json_export.record(found, clock.now())


def memos(found: Iterable[Memo]) -> list[Record]:
    """Return every field of each memo."""
    return [memo(each) for each in found]


def receipt(found: Receipt) -> Record:
    """Return the outcome of a write, with the ids that it replaced or conflicts with."""
    return {
        "id": found.memo.id,
        "status": found.outcome,
        "replaced": [old.id for old in found.replaced],
        "conflicts": [other.id for other in found.conflicts],
    }


def results(found: Results, *, explain: bool = False) -> Record:
    """Return a search's results. With `explain`, each has the parts of its score."""
    return {
        "results": [_hit(hit, explain) for hit in found.hits],
        "ranking": "hybrid" if found.by_meaning else "keyword",
        "notice": found.notice,
    }


def _hit(hit: Hit, explain: bool) -> Record:
    span = hit.match.span
    passage = {"start": span.start, "stop": span.stop, "of": len(hit.memo.content)}
    record = {
        **json_export.summary(hit.memo, clock.now()),
        "content": hit.text,
        "score": round(hit.match.score, 4),
        **caveats(hit.caveats),
        "passage": passage if hit.is_passage else None,
        "earlier": [{"id": old.id, "content": old.content} for old in hit.replaced],
        "other_project": hit.project or None,
        **neighbours(hit.memo, hit.around),
    }
    if hit.conclusion:
        record["conclusion"] = [
            json_export.summary(turn, clock.now()) | {"content": text}
            for turn, text in hit.conclusion
        ]
    if explain:
        record["reasons"] = dict(hit.match.reasons)
    return record


def caveats(found: Caveats) -> Record:
    """Return what speaks against a memo: changed code, another branch, and conflicts."""
    anchors = [
        {"path": path, "symbol": anchor.symbol or None, "status": status, "was": anchor.path}
        for anchor, status, path, _ in found.anchor_checks
    ]
    return {
        "stale": found.is_stale,
        "stale_reason": "; ".join(each.reason for each in found.anchor_checks if each.is_stale)
        or None,
        "not_checked": found.why_not_checked or None,
        "anchors": anchors,
        "other_branch": found.branch or None,
        "conflicts": [conflict.id for conflict in found.conflicts],
    }


def neighbours(turn: Memo, around: Sequence[Memo]) -> Record:
    """Return the turns before and after a turn. `around` includes that turn, or is empty."""
    if not around:
        return {}
    index = around.index(turn)
    summaries = [json_export.summary(each, clock.now()) for each in around]
    return {"before": summaries[:index], "after": summaries[index + 1 :]}


def stretch(turns: Sequence[Memo]) -> Record:
    """Return the turns of the stretch of talk that a turn is in, if it is in one."""
    return {"stretch": [json_export.summary(each, clock.now()) for each in turns]} if turns else {}


def events(found: Iterable[Event]) -> list[Record]:
    """Return each change, with the memos as it left them."""
    return [
        json_export.change_record(change) | {"memos": memos(touched)} for change, touched in found
    ]


def audit_entries(found: Iterable[Entry]) -> list[Record]:
    """Return entries of the audit chain."""
    return [
        each._asdict() | {"at": clock.iso(each.at), "origin": each.origin._asdict()}
        for each in found
    ]


def reversal(done: Reversal) -> Record:
    """Return the change that was undone, and its memos as they are afterwards."""
    after = memos(memo for _, memo in done.moves)
    return {"undid": json_export.change_record(done.undone), "memos": after}


def erasure(done: Erasure) -> Record:
    """Return the ids that were erased, and any places that still hold the text."""
    remaining = {"twins": done.duplicates, "set_aside": done.set_aside, "shared": done.shared}
    remaining["paraphrases"] = [each.id for each in done.paraphrases]
    record: Record = {"erased": done.ids, "scrubbed": done.scrubbed}
    return record | {name: places for name, places in remaining.items() if places}


def review(found: Review) -> Record:
    """Return the memos that need a decision, by kind."""
    return {
        "conflicts": [memos(pair) for pair in found.conflicts],
        "stale": [memo(each) | caveats(its_caveats) for each, its_caveats in found.stale],
        "quarantined": [memo(each) | {"reason": each.suspicion} for each in found.quarantined],
        "unchecked": [memo(each) | caveats(its_caveats) for each, its_caveats in found.unchecked],
    }


def consolidation(plan: ConsolidationPlan) -> Record:
    """Return what a consolidation merges and archives. In a preview, `change` is null."""
    merges = [
        {"kept": kept.id, "replaced": [each.id for each in replaced]}
        for kept, *replaced in plan.merges
    ]
    change_id = plan.change.id if plan.change else None
    return {
        "merges": merges,
        "archived": plan.archived,
        "change": change_id,
        "freed_bytes": plan.freed,
    }


def walk(found: "Walk") -> Record:
    """Return the nodes and edges that a walk of the graph reached."""
    from memokeep.actions.derive.graph import key_of

    edges = [
        {
            "from": key_of(source),
            "relation": relation,
            "to": key_of(target),
            "stated_by": stated_by or None,
        }
        for each in found.reached
        for source, relation, target, stated_by in each.edges
    ]
    nodes = [_node(each.node) | {"depth": each.depth} for each in found.reached]
    return {"nodes": nodes, "edges": edges, "more": found.is_cut}


def _node(node: "Node") -> Record:
    if isinstance(node, Memo):
        return json_export.summary(node, clock.now()) | {"kind": "memo"}
    return {"id": node.key, "name": node.name, "kind": node.kind}


def distilled(found: "Distilled", receipts: Sequence[Receipt]) -> Record:
    """Return the proposed memos, and the receipts of those that were stored."""
    proposals = [
        {
            "content": draft.content,
            "type": draft.type,
            "derived": draft.metadata.get("derived"),
            "message": turn.metadata.get("message"),
            "turn": None if "message" in turn.metadata else turn.id,
        }
        for draft, turn in found.proposals
    ]
    return {"proposals": proposals, "stored": list(map(receipt, receipts)), "notice": found.notice}


def rulings(found: Iterable["Ruling"]) -> list[Record]:
    """Return what a model decided about each conflict."""
    return [
        {
            "memos": [each.id for each in pair],
            "outdated": outdated.id if outdated else None,
            "both_hold": both_hold,
            "left_because": why_not or None,
        }
        for pair, outdated, both_hold, why_not in found
    ]
