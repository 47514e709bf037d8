"""JSON Lines, in and out."""

import json
import sqlite3
from contextlib import closing

import pytest

from support.secrets import token

ROWS = [
    {"content": "Đà Nẵng → 東京 🎉"},
    {"content": "two\nlines", "type": "lesson", "tags": ["a"]},
]
CLEAN = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        ("\n  \n" + CLEAN.replace("\n", "\n\n")).rstrip().encode(),
    ],
    ids=["BOM", "UTF-16", "UTF-16 unmarked", "CRLF", "CR", "blank lines"],
)
def test_a_file_saved_any_way_reads_like_a_clean_one(without_model, saved):
    (without_model.folder / "in.jsonl").write_bytes(saved)
    without_model.run("import", "in.jsonl")
    assert [row["content"] for row in without_model.exported()] == [row["content"] for row in ROWS]


def test_bad_rows_are_named_by_line_and_the_rest_is_kept(without_model):
    lines = [
        '{"content": "good"}',
        "{oops",
        "[]",
        '{"text": "x"}',
        json.dumps({"content": token()}),
        '{"content": "\\ud800"}',
        '{"content": "also good"}',
    ]
    refusal = without_model.refused("import", "-", stdin="\n".join(lines))
    assert [n for n in range(1, 8) if f"Line {n}:" in refusal] == [2, 3, 4, 5, 6]
    assert token() not in refusal
    assert token().encode() not in without_model.stored_bytes()
    assert [row["content"] for row in without_model.exported()] == ["good", "also good"]


def test_import_returns_once_all_is_searchable_by_meaning(person):
    person.load([{"content": "We chose pnpm"}, {"content": "Lunch is at noon"}])
    with closing(sqlite3.connect(person.home / "memokeep.db")) as db:
        assert db.execute("SELECT count(*) FROM vectors").fetchone() == (2,)


def test_an_export_restores_every_version_with_its_history_and_project(without_model, tmp_path):
    person = without_model
    old = person.add("port 5433", "--tag", "db", "--context", "why", "--pin", "--ttl", "30d")
    person.run("replace", old, "port 6543")
    person.run("forget", person.add("port 1", "--global", "--namespace", "default"), "--yes")
    person.at(tmp_path / "other").add("port 2", "--namespace", "ana")
    exported = person.run("export")
    assert [row["current"] for row in person.exported()] == [False, True, False, True]

    restored = person.with_env(MEMOKEEP_HOME=tmp_path / "second")
    for _ in range(2):
        restored.at(tmp_path / "downloads").run("import", "-", stdin=exported)
    assert restored.run("export") == exported
    assert restored.finds("port") == ["port 6543"]
    restored.run("revert", old, "--yes")
    assert restored.finds("port") == ["port 5433"]


def test_here_moves_an_export_into_this_project(without_model, tmp_path):
    without_model.add("port 6543")
    moved = without_model.with_env(MEMOKEEP_HOME=tmp_path / "second").at(tmp_path / "moved")
    assert "own projects (project)" in moved.load(without_model.exported())
    assert moved.finds("port") == []
    moved.load(without_model.exported(), "--here")
    assert moved.finds("port") == ["port 6543"]


def test_importing_again_revives_nothing_that_was_forgotten_or_erased(without_model):
    rows = [{"content": "port one"}, {"content": "port two"}]
    without_model.load(rows)
    before = without_model.exported()
    without_model.run("forget", before[0]["id"], "--yes")
    without_model.run("erase", before[1]["id"], "--yes")
    for again in (rows, before):
        assert "1 already known, 1 erased earlier" in without_model.load(again)
    assert without_model.finds("port") == []
    without_model.add("port two")
    assert without_model.finds("port") == ["port two"]


def test_the_same_words_in_two_turns_are_two_turns(without_model):
    rows = [{"content": "Thanks!", "type": "turn", "metadata": {"sessionId": n}} for n in (1, 2)]
    without_model.load(rows + rows)
    assert len(without_model.exported()) == 2


def test_a_newer_export_brings_its_changes_but_cannot_pose_as_the_person(without_model, tmp_path):
    other = without_model.with_env(MEMOKEEP_HOME=tmp_path / "second")
    old = without_model.add("port 5433")
    other.load(without_model.exported())
    without_model.run("replace", old, "port 6543")
    assert "1 brought up to date" in other.load(without_model.exported())
    (found,) = other.json("search", "port")["results"]
    assert (found["content"], found["origin"]["source"]) == ("port 6543", "import")
