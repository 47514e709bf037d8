"""Turning the reader's statements into memos, repeats and replacements."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.reader.request import IN_JOURNAL, MEMO_CHARS
from memokeep.actions.reader.statements import Statement
from memokeep.actions.write import occurrences, policies, remember
from memokeep.actions.write.build import build_memo, fingerprint, suspicion_of
from memokeep.actions.write.corrections import CorrectionResult
from memokeep.actions.write.insert import Skipped, check_policy
from memokeep.actions.write.validation import validate
from memokeep.errors import Refused
from memokeep.memo import READER, STANDING, Draft, Memo, Occurrence, Origin, Source, Status
from memokeep.rules.capture import expiry
from memokeep.search import keyword
from memokeep.search.query import Query
from memokeep.text import restatement

_MOST_TRUST = 0.9  # The words are the person's, but that they should last is a model's view.
_COMPARED = 10
_REJECTED = (Status.FORGOTTEN, Status.REVERTED)


class Learned(NamedTuple):
    memo: Memo
    is_new: bool  # If not, the statement was counted as a repeat of it.


def store_all(
    caller: Caller, statements: Sequence[Statement], shown: Mapping[str, Memo], model: str
) -> list[Learned]:
    """Store the statements of one answer. Storing them a second time changes nothing."""
    ids, learned = {name: memo.id for name, memo in shown.items()}, []
    for statement in statements:
        repeated, replaced = (ids.get(name) for name in (statement.repeats, statement.replaces))
        try:
            found = _store(caller, statement, repeated, replaced, model)
        except Skipped:
            found = None
        # Even one that was dropped gets its name, so that a repeat of it is dropped too.
        if statement.name and (known := found.memo.id if found else repeated):
            ids.setdefault(statement.name, known)
        if found and found.memo.is_current(clock.now()):
            learned.append(found)
    return learned


def _store(
    caller: Caller, statement: Statement, repeated: str | None, replaced: str | None, model: str
) -> Learned | None:
    store, author = caller.store, caller._replace(origin=_origin(statement))
    try:
        draft = validate(_draft(statement, model))
    except Refused:
        return None
    if suspicion_of(draft):  # Orders for an agent that hide in a prompt were pasted there.
        return None
    memo = build_memo(author, draft, clock.now())
    trust, end = min(memo.state.trust, _MOST_TRUST), expiry.end_of(memo.content, memo.said_at)
    if end and end <= clock.now():
        return None
    memo = memo._replace(state=memo.state._replace(trust=trust, valid_to=end))
    said = Occurrence(statement.prompt.id, statement.prompt.said_at)
    with store.writing():
        # The person may have erased or forgotten the turn while the model was reading it.
        source = store.memos.get([statement.source.id]).get(statement.source.id)
        if not source or source.state.status not in IN_JOURNAL:
            return None
        check_policy(caller, draft, policies.READER)  # Or erased text would count as a repeat.
        same = _same_memo(caller, memo, said, repeated, replaced)
        if same and same.state.status is not Status.CURRENT:
            return Learned(same, is_new=False)
        correction = _correction(author, same or memo, said, replaced)
        if not same:
            memo = remember.store_new(author, memo, draft, correction, policies.READER).memo
        elif correction.replaces:
            remember.record_replacement(author, same, correction.replaces, said.at)
        if author.origin.source is not Source.IMPORT:
            occurrences.record(author, same or memo, said, is_new=not same)
        return Learned(same or memo, is_new=not same)


def _origin(statement: Statement) -> Origin:
    """Say whose words they are. A turn from a file that names no client could be anyone's."""
    client = statement.prompt.origin.client
    if statement.source is not statement.prompt:
        source = Source.AGENT
    else:
        source = Source.USER if client else Source.IMPORT
    return Origin(source, READER, client, statement.prompt.conversation[:100])


def _draft(statement: Statement, model: str) -> Draft:
    subject = statement.subject
    judged = {"read_by": model, "subject": subject, "firm": statement.is_firm}
    return Draft(
        statement.text,
        statement.type,
        context=subject and f"{subject} (derived by {model})",  # So that a search finds it.
        metadata={"turn": statement.source.id} | {k: v for k, v in judged.items() if v},
        everywhere=statement.prompt.state.project is None,
        said_at=statement.prompt.said_at,
    )


def _same_memo(
    caller: Caller, memo: Memo, said: Occurrence, repeated: str | None, replaced: str | None
) -> Memo | None:
    """Find the memo that a statement repeats: a current one, a rejected one, or one it predates."""
    store, now = caller.store, clock.now()
    filters = caller.here._replace(types=STANDING, retired=True)
    matches = keyword.find(store, Query(memo.content, filters, _COMPARED)).matches
    near = store.memos.get([match.span.memo for match in matches]).values()
    named = store.memos.get([repeated] if repeated else []).values()
    alike = [
        *store.memos.duplicates(fingerprint(memo), filters, now),
        *(each for each in named if not occurrences.is_note(store, each)),
        *(other for other in near if other.id != replaced and _restates(caller, memo, other, said)),
    ]
    alike = [each for each in alike if each.state.project in (None, memo.state.project)]
    current = (each for each in alike if each.is_current(now))
    # Said again after it was replaced, it is a change of mind. Said before, it is history.
    retired = (
        each
        for each in alike
        if each.state.status in _REJECTED
        or (each.state.status is Status.REPLACED and said.at <= (each.state.valid_to or 0))
    )
    return next(current, None) or next(retired, None)


def _restates(caller: Caller, memo: Memo, other: Memo, said: Occurrence) -> bool:
    new, old = restatement.wording(memo.content), restatement.wording(other.content)
    if restatement.covers(old, new):
        return True
    if other.state.status in _REJECTED and restatement.overlaps(new, old):
        return True
    # A rule or the agent has stored more or less of the same sentence.
    shorter, longer = sorted((each.content.lower().rstrip(".!") for each in (memo, other)), key=len)
    return shorter in longer and said.turn in dict(caller.store.occurrences.of(other.id))


def _correction(
    author: Caller, memo: Memo, said: Occurrence, replaced: str | None
) -> CorrectionResult:
    """Decide what follows from the model's view that a statement contradicts another memo."""
    store = author.store
    head = store.memos.head(replaced) if replaced else ""
    other = store.memos.get([head]).get(head)
    if not other or other.id == memo.id or not other.is_current(clock.now()):
        return CorrectionResult()
    earlier = dict(store.occurrences.of(other.id))
    if said.turn in earlier:
        return CorrectionResult()  # One prompt does not correct itself.
    if said.at < max([other.said_at, *earlier.values()]):
        was_theirs = earlier or other.origin.source is Source.USER
        return (
            CorrectionResult(superseded_by=other)
            if was_theirs
            else CorrectionResult(conflicts=[other])
        )
    may_replace = (
        author.origin.source is Source.USER
        and other.state.project == memo.state.project  # Else it may be a project's exception.
        and len(other.content) <= MEMO_CHARS  # A longer one says more than the model has seen.
        and memo.state.valid_to is None  # What will pass retires nothing that lasts.
        and not other.has_hold
        and other.origin.source is not Source.TEAM
    )
    return CorrectionResult([other]) if may_replace else CorrectionResult(conflicts=[other])
