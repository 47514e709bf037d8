"""The person's choice between two memos, and where a memo is said to come from."""

import pytest

from memokeep import clock
from memokeep.actions.edit import pin, revert, review
from memokeep.actions.edit.consolidate import consolidate
from memokeep.actions.journal import conversations
from memokeep.actions.write.remember import remember
from memokeep.errors import Refused
from memokeep.memo import Draft


def conflicting(caller, older, newer):
    return remember(caller, older).memo, remember(caller, newer).memo


def test_the_memo_that_is_preferred_gains_only_the_others_pin(caller):
    passing = Draft("Staging uses port 6543", context="for the audit", ttl=clock.DAY)
    old, new = conflicting(caller, Draft("Staging uses port 5433", pinned=True), passing)
    assert review.prefer(caller, new.id, old.id).state.replaced_by == new.id
    pinned = new._replace(state=new.state._replace(pinned=True))
    assert (caller.memo(new.id), review.conflicts(caller)) == (pinned, [])
    revert.revert(caller, old.id)
    assert len(review.conflicts(caller)) == 1


def test_one_projects_memo_does_not_retire_a_global_one(caller):
    everywhere = Draft("The default branch is main", everywhere=True)
    old, new = conflicting(caller, everywhere, Draft("The default branch is trunk"))
    with pytest.raises(Refused, match="every project"):
        review.prefer(caller, new.id, old.id)
    pin.make_global(caller, new.id)
    assert review.prefer(caller, new.id, old.id).state.replaced_by == new.id


def test_memos_that_are_in_no_conflict_cannot_be_settled(caller):
    one, other = conflicting(caller, Draft("Lunch is at noon"), Draft("Staging uses port 5433"))
    with pytest.raises(Refused, match="no conflict"):
        review.prefer(caller, one.id, other.id)


def test_a_sensitive_memo_is_not_merged_into_one_that_is_not(caller):
    remember(caller, Draft("We always deploy from the main branch", tags=("sensitive",)))
    remember(caller, Draft("deploy from main branch"))
    assert consolidate(caller).merges == []


def test_only_a_turn_can_be_a_source(caller):
    fact = remember(caller, Draft("Lunch is at noon")).memo
    claimed = remember(caller, Draft("Staging uses port 5433", metadata={"turn": fact.id})).memo
    assert conversations.source_turn(caller, claimed) is None
