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
        (["--this-project"], {"quokka", "wombat", "numbat"}),
        (["--since", "2026-02-01", "--until", "2026-02-05", "--all-projects"], {"wombat", "bilby"}),
    ],
)
def test_a_range_of_turns_is_erased_from_every_byte_and_nothing_else_is(person, options, gone):
    person.run("journal", "erase", *options, "--yes")
    left = {row["content"] for row in person.exported()}
    assert left == {"quokka", "wombat", "numbat", "bilby", "a memo"} - gone
    assert not any(word.encode() in person.stored_bytes() for word in gone)


def test_a_doubtful_request_erases_nothing(person):
    for options, cause in [
        (["--this-project"], "3 turns of 2 conversations"),
        (["--yes"], "Say what to erase"),
        (["--conversation", "aa", "--yes"], "More than one"),
        (["--conversation", "", "--this-project", "--yes"], "empty"),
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
    person.gets_reply("I erased the quokka memo.")
    assert person.turns() == ["what about the prod port?", "It is 5432.", "erase that memo"]
    assert b"quokka" not in person.stored_bytes().lower()


def test_an_erasure_spares_other_sentences_and_chance_likeness(without_model, tmp_path):
    person, elsewhere = without_model, without_model.at(tmp_path / "elsewhere")
    person.gets_reply("Staging uses zanzibarq. I moved the metrics sidecar and fixed the probe.")
    assert b"nzibarq" in person.stored_bytes()
    elsewhere.types("never use pnpm here", "two")
    for text in ("Staging uses zanzibarq", "Use pnpm"):
        person.run("erase", person.add(text), "--yes")
    rest = "[erased] I moved the metrics sidecar and fixed the probe."
    assert sorted(person.turns()) == [rest, "never use pnpm here"]
    assert b"nzibarq" not in person.stored_bytes()


def test_erased_words_stay_out_of_imports_and_common_ones_do_not(without_model):
    person, secret = without_model, "my diagnosis is quokka syndrome"
    person.run("erase", person.add(secret), "--yes")
    person.types("run the tests", "old")
    person.run("journal", "erase", "--conversation", "old", "--yes")
    turns = [(f'I erased "{secret}".', "new"), ("never seen", "old"), ("run the tests", "new")]
    person.load([said(text, session, "2026-01-01") for text, session in turns])
    assert person.turns() == ["run the tests"]
