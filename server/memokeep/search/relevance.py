"""Whether a match is good enough to show. The less a reader asked for it, the higher the bar."""

from memokeep.search.query import Match

# Measured with all-MiniLM-L6-v2 on tests/cases/prompts.jsonl; see docs/benchmarks.md.
_LISTED_CLOSENESS = 0.15
_PACKED_CLOSENESS = 0.25
_OFFERED_CLOSENESS = 0.3


def worth_listing(match: Match) -> bool:
    """For a search: anything but a plain stranger."""
    return match.shared > 0 or (match.closeness or 0) >= _LISTED_CLOSENESS


def worth_packing(match: Match) -> bool:
    """For a context pack, or a memo meant by a description."""
    if match.closeness is None:
        return match.coverage >= 1 / 3 or match.shared >= 2
    return match.closeness >= _PACKED_CLOSENESS or match.coverage >= 0.5


def worth_offering(matches: list[Match]) -> list[Match]:
    """For a prompt, where nobody asked."""
    return [
        match
        for match in matches
        if (
            match.closeness >= _OFFERED_CLOSENESS
            if match.closeness is not None
            else match.shared >= 2 and match.coverage >= 0.3
        )
    ]
