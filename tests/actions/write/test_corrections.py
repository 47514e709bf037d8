"""What a new memo does to the old ones."""

import pytest

from memokeep import clock
from memokeep.actions.edit import revert, review
from memokeep.actions.inject.brief import build_brief
from memokeep.actions.read import search
from memokeep.actions.write.remember import Outcome, remember, replace
from memokeep.memo import Draft
from memokeep.search.query import Query
from support.person import cases


def say(caller, text, **fields):
    return remember(caller, Draft(text, **fields))


def valid_contents(caller):
    return sorted(memo.content for memo in search.newest(caller, caller.here, 200))


def test_changing_the_staging_port_leaves_prod_alone(person):
    old, _ = person.add("staging DB is on 5433"), person.add("prod DB is on 5432")
    output = person.types("remember that staging DB moved to 6543")
    assert 'in place of "staging DB is on 5433"' in output.person
    assert person.json("add", "staging DB moved to 6543")["status"] == "unchanged"
    assert sorted(person.finds("DB")) == ["prod DB is on 5432", "staging DB moved to 6543"]
    assert "5433" not in person.starts().agent + person.types("staging DB port?", "two").agent
    person.run("revert", output.person.split()[-1], "--yes")
    assert person.json("show", old)["current"]


def test_the_labelled_corrections_give_the_documented_figures(caller_with_model):
    outcomes = {"replaces": [], "coexists": [], "same": []}
    for number, case in enumerate(cases("corrections.jsonl")):
        caller = caller_with_model._replace(namespace=str(number))
        say(caller, case["old"])
        receipt = say(caller, case["new"])
        outcomes[case["relation"]].append("flagged" if receipt.conflicts else receipt.outcome)
    replaces, coexists, same = outcomes.values()
    # These are the figures in docs/benchmarks.md.
    assert (len(replaces), len(coexists)) == (36, 36)
    assert same == ["unchanged"] * 8
    assert set(coexists) == {"stored"}
    assert replaces.count("replaced") >= 27
    assert replaces.count("replaced") + replaces.count("flagged") >= 35


def test_a_project_of_true_facts_loses_none_and_is_never_flagged(caller_with_model):
    receipts = [say(caller_with_model, row["content"]) for row in cases("project-memos.jsonl")]
    assert {receipt.outcome for receipt in receipts} == {Outcome.STORED}
    assert not any(receipt.conflicts for receipt in receipts)


@pytest.mark.parametrize(
    "facts",
    [
        ("tests live in tests/unit", "tests live in tests/integration"),
        ("CI runs on Python 3.11", "CI runs on Python 3.12"),
    ],
)
def test_a_second_place_or_version_retires_nothing(caller, facts):
    for fact in facts:
        say(caller, fact)
    assert valid_contents(caller) == sorted(facts)


def test_a_current_favourite_replaces_the_favourite(caller):
    say(caller, "my favourite shell is zsh")
    say(caller, "my current favourite shell is fish")
    assert valid_contents(caller) == ["my current favourite shell is fish"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "Resolve an issue with cookies behavior on redirect requests.",
            "Resolved packaging issue, where additional files were being included.",
        ),
        ("releases are cut from main", "CI now runs on every push to main"),
        ("the admin panel is built with Django", "the admin panel now has a dark theme"),
        ("use type hints everywhere", "always add type hints from now on"),
        ("the tests need a database", "could you get the tests running now?"),
    ],
)
def test_other_news_on_a_subject_is_no_conflict(caller_with_model, old, new):
    say(caller_with_model, old)
    receipt = say(caller_with_model, new)
    assert (receipt.outcome, list(receipt.conflicts)) == (Outcome.STORED, [])


def test_a_key_replaces_whatever_the_wording(caller):
    say(caller, "tea", key="drink")
    say(caller, "my editor is vim", key="at home")
    assert say(caller, "coffee", key="drink").outcome is Outcome.REPLACED
    say(caller, "my editor is helix", key="at work")
    assert valid_contents(caller) == ["coffee", "my editor is helix", "my editor is vim"]


@pytest.mark.parametrize("key", ["", "port"])
def test_an_older_statement_that_arrives_late_becomes_history(caller, key):
    say(caller, "staging db is on port 6543", key=key)
    say(caller, "staging db is on port 5433", key=key, metadata={"timestamp": "2020-01-01"})
    assert valid_contents(caller) == ["staging db is on port 6543"]
    then = caller.here._replace(as_of=clock.now() - clock.DAY)
    assert [memo.content for memo in search.newest(caller, then, 5)] == [
        "staging db is on port 5433"
    ]


@pytest.mark.parametrize("key", ["", "port"])
def test_an_undated_import_replaces_nothing(without_model, key):
    without_model.add("staging db is on port 6543", "--key", key)
    without_model.load([{"content": "staging db is on port 5433", "key": key}])
    assert len(without_model.finds("port")) == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"everywhere": True}, {}),
        ({}, {"ttl": clock.DAY}),
        ({"metadata": {"speaker": "Ana"}}, {"metadata": {"speaker": "Ben"}}),
    ],
    ids=["a project's exception", "a temporary fact", "another speaker"],
)
def test_what_may_be_an_exception_retires_nothing(caller, old, new):
    say(caller, "max line length: 88", **old)
    say(caller, "max line length: 120", **new)
    assert len(valid_contents(caller)) == 2


@pytest.mark.parametrize("settle", ["supersede", "keep both"])
def test_a_conflict_is_shown_together_newer_first_until_it_is_settled(caller_with_model, settle):
    old = say(caller_with_model, "Releases go out every two weeks").memo
    receipt = say(caller_with_model, "we ship daily these days")
    new = receipt.memo
    assert [conflict.id for conflict in receipt.conflicts] == [old.id]
    hits = search.search(
        caller_with_model, Query("releases every two weeks", caller_with_model.here, 5)
    ).hits
    assert [hit.memo.id for hit in hits] == [new.id, old.id]
    assert (
        f"conflicts with newer {new.id}" in build_brief(caller_with_model, 800).sections["said"][1]
    )
    assert review.review(caller_with_model).conflicts == [(new, old)]

    if settle == "keep both":
        review.keep_both(caller_with_model, new.id)
    else:
        replace(caller_with_model, old.id, new.content)
        revert.revert(caller_with_model, new.id)
        assert review.review(caller_with_model).conflicts
        replace(caller_with_model, old.id, new.content)
    assert review.review(caller_with_model).conflicts == []
    assert len(valid_contents(caller_with_model)) == (2 if settle == "keep both" else 1)


def test_a_verb_in_common_is_no_conflict(caller):
    say(caller, "staging uses port 6543")
    assert say(caller, "staging moved to 7000").outcome is Outcome.REPLACED
    say(caller, "`project_of` must never run git on the hot path")
    for text in ("I moved to Portland", "always ask me before running `git push`"):
        assert not say(caller, text).conflicts
