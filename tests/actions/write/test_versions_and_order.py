"""What a new version inherits, and the order of events when the clock cannot be believed."""

import pytest

from memokeep import clock
from memokeep.actions import spool
from memokeep.actions.edit import forget, revert, review, schedule
from memokeep.actions.inject.brief import build_brief
from memokeep.actions.read import search
from memokeep.actions.write.remember import remember, replace
from memokeep.memo import Draft, Status
from memokeep.search.query import Query

HOUR = 3600 * clock.SECOND
PORT, MOVED = "staging uses port 5432", "staging moved to port 6543"


@pytest.fixture
def step(monkeypatch):
    def move_clock(by):
        before = clock.now
        monkeypatch.setattr(clock, "now", lambda: before() + by)

    return move_clock


def store(caller, text, **fields):
    return remember(caller, Draft(text, **fields)).memo


def listed(caller, **filters):
    return [memo.content for memo in search.newest(caller, caller.here._replace(**filters), 50)]


def in_conflict(caller, one, other):
    with caller.store.writing():
        caller.store.conflicts.add(one.id, other.id)


@pytest.mark.parametrize("back", [HOUR, 400 * clock.DAY])
def test_a_clock_that_steps_back_hides_nothing_and_a_correction_still_wins(caller, step, back):
    store(caller, PORT)
    restored = store(caller, "The linter is ruff")
    forget.forget(caller, restored.id)
    revert.revert(caller, restored.id)
    step(-back)
    assert listed(caller) == ["The linter is ruff", PORT]
    assert caller.current(restored.id)
    store(caller, MOVED)
    assert set(listed(caller)) == {"The linter is ruff", MOVED}
    step(2 * back)
    assert set(listed(caller)) == {"The linter is ruff", MOVED}


def test_what_waits_in_the_spool_keeps_its_order_when_the_clock_steps_back(caller, step):
    store(caller, PORT)
    for text in ("staging uses port 6543", "staging moved to port 7654"):
        step(-HOUR)
        spool.put(caller.home, caller.folder, caller.namespace, caller.origin, Draft(text))
    spool.drain(caller)
    assert listed(caller) == ["staging moved to port 7654"]


def test_a_start_that_was_set_for_later_is_still_awaited(caller, step):
    memo = schedule.set_validity(caller, store(caller, PORT).id, "in 3 days", "")
    assert (memo.status_at(clock.now()), listed(caller)) == (Status.PENDING, [])
    step(4 * clock.DAY)
    assert listed(caller) == [PORT]


def test_a_conflict_settled_late_ends_the_loser_when_the_winner_was_said(caller, step):
    old = store(caller, "We deploy from the release branch")
    step(clock.DAY)
    new = store(caller, "Everything ships straight off main")
    in_conflict(caller, old, new)
    step(10 * clock.DAY)
    review.prefer(caller, new.id, old.id)
    assert listed(caller, as_of=new.said_at + 5 * clock.DAY) == [new.content]
    assert listed(caller, as_of=new.said_at - HOUR) == [old.content]


@pytest.mark.parametrize(
    ("text", "conflicts"),
    [("We deploy from the release branch.", 1), ("Hotfixes skip the queue", 0)],
)
def test_mending_a_typo_keeps_a_conflict_and_a_rewrite_ends_it(caller, text, conflicts):
    old = store(caller, "We delpoy from the relase branch")
    in_conflict(caller, old, store(caller, "Everything ships straight off main"))
    replace(caller, old.id, text)
    assert len(review.conflicts(caller)) == conflicts


def test_conflicts_take_no_place_in_a_search_and_little_room_in_the_brief(caller):
    wanted = [store(caller, f"Invoice rule w{n}x", metadata={"speaker": f"s{n}"}) for n in range(9)]
    others = [store(caller, f"Other{n} matter{n}") for n in range(9)]
    for memo in wanted:
        for other in others:
            in_conflict(caller, memo, other)
    hits = search.search(caller, Query("invoice rule", caller.here, 10)).hits
    assert {memo.id for memo in wanted} <= {hit.memo.id for hit in hits}
    assert all(len(hit.caveats.labels(hit.memo)) == 1 for hit in hits)
    brief = build_brief(caller, 1200)
    assert (str(brief.sections).count("conflicts with"), brief.unlabelled_conflicts) == (4, 14)


@pytest.mark.parametrize("metadata", [{"sources": ["wiki"]}, {"turn": 3}, {"derived": True}])
def test_a_callers_metadata_changes_nothing(person, metadata):
    person.add("The billing service uses PostgreSQL 15")
    with person.agent() as agent:
        new = agent.store("The billing service moved to PostgreSQL 16", metadata=metadata)
        assert [row["id"] for row in agent.search("billing service")] == [new]
        assert new in agent.call("graph", start="PostgreSQL")


def test_a_new_version_keeps_its_type_unless_it_is_given_one(person):
    person.add("The linter is flake8", "--type", "decision", "--key", "linter")
    person.add("The linter is pylint", "--key", "linter")
    person.add("The linter is ruff", "--type", "fact", "--key", "linter")
    with person.agent() as agent:
        for tool, given in (
            ("black", {"type": "lesson"}),
            ("yapf", {}),
            ("dprint", {"type": "fact"}),
        ):
            agent.store(f"The formatter is {tool}", key="formatter", **given)
    types = [memo["type"] for memo in person.memos()]
    assert types == ["decision", "decision", "fact", "lesson", "lesson", "fact"]


def test_mending_a_typo_keeps_a_stale_memo_stale_and_a_rewrite_does_not(person):
    source = person.folder / "net.py"
    source.write_text("def fetch_with_retry():\n    return 3\n", encoding="utf-8")
    memo = person.add("`fetch_with_retry` in net.py treis three times")
    source.write_text("def fetch_with_retry():\n    return 5\n", encoding="utf-8")
    for ending, is_stale in (("tries three times", True), ("tries five times", False)):
        memo = person.json("replace", memo, f"`fetch_with_retry` in net.py {ending}")["id"]
        assert person.json("search", "fetch_with_retry")["results"][0]["stale"] is is_stale
