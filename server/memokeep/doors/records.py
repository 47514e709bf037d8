"""Results as JSON for a script. Fields may be added here, and never renamed or removed."""

from collections.abc import Iterable
from typing import Any

from memokeep import clock
from memokeep.actions.history import Event
from memokeep.actions.recall import Hit, Results
from memokeep.actions.remember import Receipt
from memokeep.actions.revise import Reversal
from memokeep.memo import Memo
from memokeep.sources import jsonl

Record = dict[str, Any]


def memo(found: Memo) -> Record:
    return jsonl.record(found, clock.now())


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
    return [jsonl.change_record(change) | {"memos": memos(touched)} for change, touched in found]


def reversal(done: Reversal) -> Record:
    after = memos(memo for _, memo in done.moves)
    return {"undid": jsonl.change_record(done.undone), "memos": after}


def _hit(hit: Hit, explain: bool) -> Record:
    span = hit.match.span
    passage = {"start": span.start, "stop": span.stop, "of": len(hit.memo.content)}
    return memo(hit.memo) | {
        "content": hit.text,
        "score": round(hit.match.score, 4),
        "stale": False,
        "passage": passage if hit.is_passage else None,
        "earlier": [{"id": old.id, "content": old.content} for old in hit.replaced],
        "other_project": hit.project or None,
        **({"reasons": dict(hit.match.reasons)} if explain else {}),
    }
