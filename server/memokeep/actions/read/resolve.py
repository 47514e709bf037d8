"""Working out which memo someone means by an id, a description, or "that"."""

import re
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import search
from memokeep.errors import Refused
from memokeep.memo import STANDING, Filter, Memo, as_id
from memokeep.search import relevance
from memokeep.search.query import Query
from memokeep.text import words

_JUST_SAID = r"(?:i|you|we)(?: just)? (?:said|told you|saved|stored|added|remembered|did|changed)"
# "that", "the last memo", "what I just said"
_LATEST = (
    r"(?:the |my |your )?(?:that|this|it|last|latest|previous|most recent)(?: last)?"
    rf"(?: (?:one|thing|memo|memory|change|fact|note))?(?: {_JUST_SAID})?|what {_JUST_SAID}"
)
# The words before the subject in "what I said about the port".
_LEAD_IN = (
    r"^(?:(?:what|whatever|everything|all|that|this|the|my)\b[\w ']{0,40}? )?"
    r"(?:about|regarding|concerning|(?<=said )on) "
)
_SEARCH_LIMIT = 20
_RECENT_MEMOS = 300  # Read whole, so that a typo in every word still finds what was said lately.
_MAX_CANDIDATES = 5
_SAME_WORD_RATIO = 80  # rapidfuzz's ratio: one typo in five letters.


class Candidates(NamedTuple):
    """The memos that someone may mean, likeliest first."""

    memos: list[Memo]
    sure: bool  # The first is the only one that fits.


def means_latest(what: str) -> bool:
    """Tell whether a description is empty, or only points to the latest memo, as "that" does."""
    text = " ".join(what.lower().split()).strip("\"'.!")
    return not text or bool(re.fullmatch(_LATEST, text))


def resolve(caller: Caller, what: str, *, retired: bool = False) -> Candidates:
    """Return the memos that an id or a description may refer to. Raises Refused if none fits.

    With `retired`, replaced and forgotten memos count too.
    """
    if memo_id := as_id(what):
        return Candidates([caller.memo(memo_id)], sure=True)
    filters = caller.here._replace(retired=retired)
    if means_latest(what):
        return Candidates([_latest(caller, filters._replace(types=STANDING))], sure=True)
    subject = re.sub(_LEAD_IN, "", what.strip(), flags=re.IGNORECASE)
    # Turns come second: the one in which a memo was dictated fits as well as the memo does.
    candidates = _by_description(caller, subject, filters._replace(types=STANDING))
    if not candidates.memos:
        candidates = _by_description(caller, subject, filters)
    if not candidates.memos:
        raise Refused("No memo matches that description. Search for it, then give its id.")
    return candidates


def _latest(caller: Caller, filters: Filter) -> Memo:
    """Return the memo that was last changed from this project, whatever date it carries."""
    memos, now = caller.store.memos, clock.now()
    for change in memos.changes(filters, now, _RECENT_MEMOS, made_in=caller.project.id):
        touched = memos.touched_by(change.id, _MAX_CANDIDATES)
        if current := [memo for memo in touched if memo.is_current(now)]:
            return current[-1]
        if touched and filters.retired:
            return touched[-1]
    raise Refused("Nothing has been remembered in this project yet. Describe the memo you mean.")


def _by_description(caller: Caller, subject: str, filters: Filter) -> Candidates:
    """Return the memos with all the subject's words, else with all but for typos, else similar."""
    hits = search.search(caller, Query(subject, filters, _SEARCH_LIMIT)).hits
    recent = caller.store.memos.newest(filters._replace(types=STANDING), clock.now(), _RECENT_MEMOS)
    memos = {hit.memo.id: hit.memo for hit in hits} | {memo.id: memo for memo in recent}
    terms = words.query_terms(subject)
    coverage = {memo.id: _term_coverage(terms, memo) for memo in memos.values()}

    complete = [memo for memo in memos.values() if coverage[memo.id] == 1]
    # "npm" is one typo from "pnpm", so only the very words make a match sure.
    exact = [memo for memo in complete if _terms_of(memo) >= set(terms)]
    close_ids = {hit.memo.id for hit in hits if relevance.worth_packing(hit.match)}
    similar = [memo for memo in memos.values() if memo.id in close_ids or coverage[memo.id] >= 0.5]
    similar.sort(key=lambda memo: -coverage[memo.id])
    best = exact or complete or similar
    return Candidates(best[:_MAX_CANDIDATES], sure=len(exact) == 1)


def _terms_of(memo: Memo) -> set[str]:
    return set(words.terms(" ".join([memo.content[: search.WHOLE_CHARS], *memo.tags])))


def _term_coverage(terms: list[str], memo: Memo) -> float:
    """Return the share of the terms that a memo has, allowing for typos in words, not numbers."""
    from rapidfuzz import fuzz, process

    memo_terms = _terms_of(memo)

    def has(term: str) -> bool:
        if term in memo_terms:
            return True
        return term.isalpha() and bool(
            process.extractOne(term, memo_terms, scorer=fuzz.ratio, score_cutoff=_SAME_WORD_RATIO)
        )

    return sum(has(term) for term in terms) / max(len(terms), 1)
