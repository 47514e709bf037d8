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
_LATEST = (
    r"(?:the |my |your )?(?:that|this|it|last|latest|previous|most recent)(?: last)?"
    rf"(?: (?:one|thing|memo|memory|change|fact|note))?(?: {_JUST_SAID})?|what {_JUST_SAID}"
)
_FRAMING = (
    r"^(?:(?:what|whatever|everything|all|that|this|the|my)\b[\w ']{0,40}? )?"
    r"(?:about|regarding|concerning|(?<=said )on) "
)
_SEARCHED = 20
_RECENT = 300  # Read whole, so that a typo in every word still finds what was said lately.
_CHOICES = 5
_SAME_WORD = 80  # rapidfuzz's ratio: one slip in five letters.


class Candidates(NamedTuple):
    """Candidates, likeliest first. `sure` means the first is the only one that fits."""

    memos: list[Memo]
    sure: bool


def means_latest(what: str) -> bool:
    text = " ".join(what.lower().split()).strip("\"'.!")
    return not text or bool(re.fullmatch(_LATEST, text))


def resolve(caller: Caller, what: str, *, retired: bool = False) -> Candidates:
    """With `retired`, replaced and forgotten memos can be meant too."""
    if memo_id := as_id(what):
        return Candidates([caller.memo(memo_id)], sure=True)
    filters = caller.here._replace(retired=retired)
    if means_latest(what):
        return Candidates([_latest(caller, filters._replace(types=STANDING))], sure=True)
    subject = re.sub(_FRAMING, "", what.strip(), flags=re.IGNORECASE)
    # The turn in which a memo was dictated fits the description as well as the memo does.
    meant = _described(caller, subject, filters._replace(types=STANDING))
    if not meant.memos:
        meant = _described(caller, subject, filters)
    if not meant.memos:
        raise Refused("No memo matches that description. Search for it, then give its id.")
    return meant


def _latest(caller: Caller, filters: Filter) -> Memo:
    """The memo most lately touched from this project, whatever date it carries."""
    memos, now = caller.store.memos, clock.now()
    for change in memos.changes(filters, now, _RECENT, made_in=caller.project.id):
        touched = memos.touched_by(change.id, _CHOICES)
        current = [memo for memo in touched if memo.is_current(now)]
        if found := current or (touched if filters.retired else []):
            return found[-1]
    raise Refused("Nothing has been remembered in this project yet. Describe the memo you mean.")


def _described(caller: Caller, subject: str, filters: Filter) -> Candidates:
    hits = search.search(caller, Query(subject, filters, _SEARCHED)).hits
    related = {hit.memo.id for hit in hits if relevance.worth_packing(hit.match)}
    recent = caller.store.memos.newest(filters._replace(types=STANDING), clock.now(), _RECENT)
    memos = {memo.id: memo for memo in (*(hit.memo for hit in hits), *recent)}
    terms = words.query_terms(subject)
    share = {memo_id: _share_held(terms, memo) for memo_id, memo in memos.items()}
    whole = [memo for memo_id, memo in memos.items() if share[memo_id] == 1]
    partly = [memo for key, memo in memos.items() if key in related or share[key] >= 0.5]
    partly.sort(key=lambda memo: -share[memo.id])
    # "npm" is one slip from "pnpm", so only the very words make a match sure.
    exact = [memo for memo in whole if _terms_of(memo) >= set(terms)]
    return Candidates((exact or whole or partly)[:_CHOICES], sure=len(exact) == 1)


def _terms_of(memo: Memo) -> set[str]:
    return set(words.terms(" ".join([memo.content[: search.WHOLE_CHARS], *memo.tags])))


def _share_held(terms: list[str], memo: Memo) -> float:
    """How many of the terms the memo holds, allowing for typos in words but not in numbers."""
    from rapidfuzz import fuzz, process

    held = _terms_of(memo)

    def holds(term: str) -> bool:
        if term in held or not term.isalpha():
            return term in held
        return bool(process.extractOne(term, held, scorer=fuzz.ratio, score_cutoff=_SAME_WORD))

    return sum(map(holds, terms)) / max(len(terms), 1)
