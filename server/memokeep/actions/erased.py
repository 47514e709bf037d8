"""Recognising erased text on its way back in, from the marks that are all that is left of it."""

from memokeep.actions.drafting import mark_of
from memokeep.memo import HISTORY, Draft, Memo
from memokeep.rules import echo
from memokeep.rules.sameness import conversation_mark, erasure_mark
from memokeep.store import Store


def is_erased(store: Store, namespace: str, memo: Memo | Draft) -> bool:
    """History is also turned away if its conversation was erased, or it quotes an erased memo."""
    if not store.erasures.any_in(namespace):
        return False
    marks = [mark_of(memo)]
    if memo.type in HISTORY:
        marks += map(erasure_mark, echo.quotable(memo.content))
        marks.append(conversation_mark(str(memo.metadata.get("sessionId"))))
    return store.erasures.holds(namespace, memo.id or "", *marks)
