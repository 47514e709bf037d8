"""Storing the reader's statements as new memos, as repeats of memos, or as replacements."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.reader.request import MEMO_CHARS
from memokeep.actions.reader.statements import Statement
from memokeep.actions.write import occurrences, policies, remember
from memokeep.actions.write.build import build_memo, fingerprint, suspicion_of
from memokeep.actions.write.corrections import CorrectionResult
from memokeep.actions.write.insert import Skipped, check_policy
from memokeep.actions.write.validation import validate
from memokeep.errors import Refused
from memokeep.memo import (
    CHOSEN,
    KEPT,
    READER,
    STANDING,
    TAKEN_BACK,
    Draft,
    Memo,
    Occurrence,
    Origin,
    Source,
    Status,
    are_siblings,
    holds_in,
)
from memokeep.rules.capture import expiry
from memokeep.search import keyword
from memokeep.search.query import Query
from memokeep.text import restatement

_MAX_TRUST = 0.9  # The words are the person's, but that they should last is a model's view.
_MEMOS_COMPARED = 10


class StoredStatement(NamedTuple):
    """The memo that a statement became, or that it repeats."""

    memo: Memo
    is_new: bool  # If not, the statement was counted as a repeat of it.


def store_all(
    caller: Caller, statements: Sequence[Statement], sent_memos: Mapping[str, Memo], model: str
) -> list[StoredStatement]:
    """Store the statements of one answer. Storing them a second time changes nothing.

    `sent_memos` are the memos of the request, by the names that the model knows them by.
    """
    ids_by_name = {name: memo.id for name, memo in sent_memos.items()}
    results = []
    for statement in statements:
        repeated_id = ids_by_name.get(statement.repeats)
        replaced_id = ids_by_name.get(statement.replaces)
        try:
            stored = _store(caller, statement, repeated_id, replaced_id, model)
        except Skipped:
            stored = None
        # Even one that was dropped gets its name, so that a repeat of it is dropped too.
        memo_id = stored.memo.id if stored else repeated_id
        if statement.name and memo_id:
            ids_by_name.setdefault(statement.name, memo_id)
        if stored and stored.memo.is_current(clock.now()):
            results.append(stored)
    return results


def _store(
    caller: Caller,
    statement: Statement,
    repeated_id: str | None,
    replaced_id: str | None,
    model: str,
) -> StoredStatement | None:
    """Store one statement, or count it as a repeat. Return None if it is dropped."""
    store = caller.store
    author = caller._replace(origin=_origin(statement), package=statement.prompt.package)
    draft = _valid_draft(statement, model)
    if not draft or not (memo := _unexpired_memo(author, draft)):
        return None
    occurrence = Occurrence(statement.prompt.id, statement.prompt.said_at)
    with store.writing():
        # The person may have erased or forgotten the turn while the model was reading it.
        source = store.memos.get([statement.source.id]).get(statement.source.id)
        if not source or source.state.status not in KEPT:
            return None
        check_policy(caller, draft, policies.READER)  # Or erased text would count as a repeat.
        duplicate = _find_duplicate(caller, memo, occurrence, repeated_id, replaced_id)
        if duplicate and duplicate.state.status is not Status.CURRENT:
            return StoredStatement(duplicate, is_new=False)

        memo = duplicate or memo
        correction = _correction(author, memo, occurrence, replaced_id)
        if not duplicate:
            memo = remember.store_new(author, memo, draft, correction, policies.READER).memo
        elif correction.replaces:
            remember.record_replacement(author, memo, correction.replaces, occurrence.at)
        if author.origin.source is not Source.IMPORT:
            occurrences.record(author, memo, occurrence, is_new=not duplicate)
        return StoredStatement(memo, is_new=not duplicate)


def _origin(statement: Statement) -> Origin:
    """Say whose words they are. A turn from a file that names no client could be anyone's."""
    client = statement.prompt.origin.client
    if statement.source is not statement.prompt or statement.prompt.metadata.get(CHOSEN):
        source = Source.AGENT
    else:
        source = Source.USER if client else Source.IMPORT
    return Origin(source, READER, client, statement.prompt.conversation[:100])


def _valid_draft(statement: Statement, model: str) -> Draft | None:
    """Return a statement's draft, unless it is invalid or reads as an attack on an agent."""
    subject = statement.subject
    metadata = {
        "turn": statement.source.id,
        "read_by": model,
        "subject": subject,
        "firm": statement.is_firm,
    }
    draft = Draft(
        statement.text,
        statement.type,
        context=f"{subject} (derived by {model})" if subject else "",  # So that a search finds it.
        metadata={name: value for name, value in metadata.items() if value},
        everywhere=statement.prompt.state.project is None,
        said_at=statement.prompt.said_at,
    )
    try:
        draft = validate(draft)
    except Refused:
        return None
    # Orders for an agent that hide in a prompt were pasted there.
    return None if suspicion_of(draft) else draft


def _unexpired_memo(author: Caller, draft: Draft) -> Memo | None:
    """Build the memo with its trust capped, unless it names an end that has already passed."""
    memo = build_memo(author, draft, clock.now())
    valid_to = expiry.end_of(memo.content, memo.said_at)
    if valid_to and valid_to <= clock.now():
        return None
    trust = min(memo.state.trust, _MAX_TRUST)
    return memo._replace(state=memo.state._replace(trust=trust, valid_to=valid_to))


def _find_duplicate(
    caller: Caller,
    memo: Memo,
    occurrence: Occurrence,
    repeated_id: str | None,
    replaced_id: str | None,
) -> Memo | None:
    """Find the memo that a statement repeats: a current one, a rejected one, or one it predates."""
    store, now = caller.store, clock.now()
    filters = caller.here._replace(types=STANDING, retired=True)
    matches = keyword.find(store, Query(memo.content, filters, _MEMOS_COMPARED)).matches

    # The same text, then what the model says it repeats, then what says the same in other words.
    candidates = list(store.memos.duplicates(fingerprint(memo), filters, now))
    for other in store.memos.get([repeated_id] if repeated_id else []).values():
        if not occurrences.is_by_another(store, other):
            candidates.append(other)
    for other in store.memos.get([match.span.memo for match in matches]).values():
        if other.id != replaced_id and _restates(caller, memo, other, occurrence):
            candidates.append(other)
    candidates = [
        each
        for each in candidates
        if each.state.project in (None, memo.state.project) and holds_in(each.package, memo.package)
    ]

    for other in candidates:
        if other.is_current(now):
            return other
    for other in candidates:
        if other.state.status in TAKEN_BACK or _was_replaced_after(other, occurrence):
            return other
    return None


def _was_replaced_after(memo: Memo, occurrence: Occurrence) -> bool:
    """Tell whether a statement is from before the memo was replaced.

    If it was said again afterwards, it is a change of mind and no repeat.
    """
    return memo.state.status is Status.REPLACED and occurrence.at <= (memo.state.valid_to or 0)


def _restates(caller: Caller, memo: Memo, other: Memo, occurrence: Occurrence) -> bool:
    """Tell whether a new memo says nothing that a stored one does not."""
    new, old = restatement.wording(memo.content), restatement.wording(other.content)
    if restatement.covers(old, new):
        return True
    if other.state.status in TAKEN_BACK and restatement.overlaps(new, old):
        return True
    # A rule or the agent has stored more or less of the same sentence.
    shorter, longer = sorted((each.content.lower().rstrip(".!") for each in (memo, other)), key=len)
    return shorter in longer and occurrence.turn in dict(caller.store.occurrences.of(other.id))


def _correction(
    author: Caller, memo: Memo, occurrence: Occurrence, replaced_id: str | None
) -> CorrectionResult:
    """Decide what follows from the model's view that a statement contradicts another memo."""
    store = author.store
    latest_id = store.memos.head(replaced_id) if replaced_id else ""
    other = store.memos.get([latest_id]).get(latest_id)
    if not other or other.id == memo.id or not other.is_current(clock.now()):
        return CorrectionResult()
    if are_siblings(other.package, memo.package):
        return CorrectionResult()
    times_by_turn = dict(store.occurrences.of(other.id))
    if occurrence.turn in times_by_turn:
        return CorrectionResult()  # One prompt does not correct itself.

    if occurrence.at < max([other.said_at, *times_by_turn.values()]):  # The other is the newer.
        if times_by_turn or other.origin.source is Source.USER:
            return CorrectionResult(superseded_by=other)
        return CorrectionResult(conflicts=[other])
    if _may_replace(author, memo, other):
        return CorrectionResult(replaces=[other])
    return CorrectionResult(conflicts=[other])


def _may_replace(author: Caller, memo: Memo, other: Memo) -> bool:
    return (
        author.origin.source is Source.USER
        and other.state.project == memo.state.project  # Else it may be a project's exception.
        and other.package == memo.package
        and len(other.content) <= MEMO_CHARS  # A longer one says more than the model has seen.
        and memo.state.valid_to is None  # A temporary memo retires no lasting one.
        and not other.has_hold
        and other.origin.source is not Source.TEAM
    )
