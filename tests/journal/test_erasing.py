"""Erasing the journal, and erasing a memo that the journal repeats."""

import pytest


def said(text, session, day):
    return {"content": text, "type": "turn", "metadata": {"sessionId": session, "timestamp": day}}


@pytest.fixture
def person(without_model, tmp_path):
    rows = [said("quokka", "aa1", "2026-01-05"), said("wombat", "aa2", "2026-02-05")]
    without_model.load([*rows, said("numbat", "aa2", "2026-03-05"), {"content": "a memo"}])
    without_model.at(tmp_path / "other").load([said("bilby", "bb", "2026-02-05")])
    return without_model


@pytest.mark.parametrize(
    ("options", "gone"),
    [
        (["--conversation", "aa2"], {"wombat", "numbat"}),
        (["--conversation", "b"], {"bilby"}),
        (["--project"], {"quokka", "wombat", "numbat"}),
        (["--since", "2026-02-01", "--until", "2026-02-05", "--all-projects"], {"wombat", "bilby"}),
    ],
)
def test_a_stretch_goes_down_to_the_bytes_and_nothing_else_does(person, options, gone):
    person.run("journal", "erase", *options, "--yes")
    left = {row["content"] for row in person.exported()}
    assert left == {"quokka", "wombat", "numbat", "bilby", "a memo"} - gone
    assert not any(word.encode() in person.stored_bytes() for word in gone)


def test_a_doubtful_request_erases_nothing(person):
    for options, cause in [
        (["--project"], "3 turns of 2 conversations"),
        (["--yes"], "Say what to erase"),
        (["--conversation", "aa", "--yes"], "More than one"),
        (["--conversation", "", "--project", "--yes"], "empty"),
    ]:
        assert cause in person.refused("journal", "erase", *options)
    assert len(person.turns()) == 4


def test_conversations_are_listed_and_shown(person):
    listed = person.json("journal", "list")["conversations"]
    assert [(each["id"], each["turns"]) for each in listed] == [("aa2", 2), ("aa1", 1)]
    assert "aa2" in person.run("journal")
    assert "numbat" in person.run("journal", "show", "aa2")


def test_erasing_a_memo_takes_the_turns_that_said_it(without_model):
    person = without_model
    person.talks(
        "remember that the quokka cluster uses port 6543", "Quokka cluster is on port 6543."
    )
    person.talks("what about the prod port?", "It is 5432.")
    person.types("erase that memo")
    (memo,) = person.memos()
    assert "turn" in person.refused("erase", memo["id"])
    person.run("erase", memo["id"], "--yes")
    person.hears("I erased the quokka memo.")
    assert person.turns() == ["what about the prod port?", "It is 5432.", "erase that memo"]
    assert b"quokka" not in person.stored_bytes().lower()
