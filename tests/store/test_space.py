"""The store stays small beside its text, gives space back, and says what takes it."""

import random
import sqlite3
from contextlib import closing

import pytest

from memokeep import clock
from memokeep.actions.edit import consolidate, revert
from memokeep.actions.erase import erase
from memokeep.actions.read import search
from memokeep.actions.write.remember import remember
from memokeep.memo import Draft, MemoType
from memokeep.search import catalog
from memokeep.search.query import Query
from memokeep.text import words
from support.person import cases
from support.stores import RELEASED, failures, sql, with_released_store

SENTENCES = [row["content"] for row in cases("project-memos.jsonl")]
LESSON = "The kiln cracked because we heated the clay too quickly."
ASKED = "why did the pottery oven break?"


def long_reply(number, middle=""):
    sentences = random.Random(number).sample(SENTENCES, 30)
    return " ".join([*sentences[:15], middle, *sentences[15:]])


def say(caller, text, conversation="one", days_ago=0):
    about = {"sessionId": conversation, "speaker": "assistant"}
    draft = Draft(text, MemoType.TURN, metadata=about, said_at=clock.now() - days_ago * clock.DAY)
    return remember(caller, draft).memo.id


def first(caller, text, **filters):
    query = Query(text, caller.here._replace(**filters), 3)
    return search.search(caller, query).hits[0].memo.id


def old_turns(count):
    about = {"speaker": "assistant", "timestamp": "2020-03-02T10:00:00"}
    return [
        {"content": long_reply(n), "type": "turn", "metadata": about | {"sessionId": f"c{n // 5}"}}
        for n in range(count)
    ]


def test_long_replies_take_a_few_times_their_text_and_archiving_gives_some_back(person):
    file = person.home / "memokeep.db"
    person.add("Lunch is at noon")
    empty, rows = file.stat().st_size, old_turns(60)
    person.load(rows)
    full, text = file.stat().st_size, sum(len(row["content"]) for row in rows)
    assert full - empty < 5 * text

    space = person.json("status")["bytes"]
    assert space["journal"] == pytest.approx(text, rel=0.01)
    assert sum(space.values()) - space["backups"] - space["cache"] == pytest.approx(full, rel=0.1)
    assert "kB of journal" in person.run("status")

    backup = person.json("backup", "create")["name"]
    assert "which gave back" in person.run("consolidate", "--yes")
    assert file.stat().st_size < full - text / 2
    assert failures(person) == {}

    person.run("backup", "restore", backup, "--yes")
    person.run("warmup")
    assert sql(person, "SELECT count(*) FROM vectors WHERE length(pooled) = 0") == [(0,)]


def test_a_sentence_in_a_long_reply_is_found_by_meaning(caller_with_model):
    for number in range(8):
        say(caller_with_model, long_reply(number), f"other {number}")
    say(caller_with_model, "Why is it so slow today?", "short")
    reply = say(caller_with_model, long_reply(9, f"\n\n{LESSON * 4}\n\n"))
    assert first(caller_with_model, ASKED) == reply


def test_the_archive_is_found_by_meaning_and_whole_again_after_a_revert(caller_with_model, engine):
    caller = caller_with_model
    for number, text in enumerate(SENTENCES[:20]):
        say(caller, text, f"other {number}", days_ago=100)
    turn = say(caller, LESSON, days_ago=100)
    sum(engine.embed(caller.store, engine.waiting(caller.store)))
    sizes = "SELECT sum(length(pooled) + length(tokens)) FROM vectors"
    whole = caller.store.db.value(sizes)

    change = consolidate.consolidate(caller).change
    assert caller.store.db.value(sizes) == 0
    assert first(caller, ASKED, archived=True) == turn
    revert.revert(caller, change.id)
    assert first(caller, ASKED) == turn
    assert caller.store.db.value(sizes) == whole


def test_an_upgrade_keeps_the_vectors_and_shrinks_the_file_by_itself(person):
    with_released_store(person, 2)
    with closing(sqlite3.connect(person.home / "memokeep.db")) as db, db:
        # The vectors of passages that are gone stand in for those that the upgrade cuts down.
        rows = [(1000 + number, bytes(8000)) for number in range(500)]
        db.executemany("INSERT INTO vectors VALUES (NULL, 'old', ?, 0, x'', x'', ?)", rows)
        (kept,) = db.execute("SELECT count(*) FROM vectors WHERE model != 'old'").fetchone()
    person.run("list")
    assert (person.home / "memokeep.db").stat().st_size < 500_000
    before = sql(person, "SELECT seq, pooled FROM vectors")
    assert len(before) == kept
    assert person.finds("pre-production socket numbr", "--all-projects")[0].startswith("Staging")
    assert set(before) <= set(sql(person, "SELECT seq, pooled FROM vectors"))


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE vectors",
        "DROP TABLE passage_terms",
        "DROP TABLE passages",
        "DROP TABLE passage_terms_content",
        "DELETE FROM passage_terms_config",
        "UPDATE passage_terms_data SET block = x'ffffffffffffffffff'",
        "UPDATE passage_terms_content SET c0 = 7",
        "UPDATE vectors SET pooled = 7",
    ],
)
def test_a_damaged_index_is_made_anew_by_the_upgrade(person, damage):
    sql(with_released_store(person, 2), damage)
    assert person.run("export") == (RELEASED / "format-2.jsonl").read_text(encoding="utf-8")
    person.starts()
    assert failures(person) == {}
    assert person.finds("which port", "--all-projects")[0] == "Staging uses port 6543"


@pytest.mark.sqlite_only
def test_words_are_erased_even_if_they_were_indexed_by_other_rules(caller, tmp_path, monkeypatch):
    kept = remember(caller, Draft("The dog is called Biscuit")).memo.id
    with monkeypatch.context() as earlier:
        earlier.setattr(words, "terms", lambda text: [word[::-1] for word in text.split()])
        gone = remember(caller, Draft("codename qrabiznaz")).memo.id
    assert caller.store.index.postings("zanzibarq", 0)
    erase.erase(caller, gone)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "home").glob("memokeep.db*"))
    assert b"anzibarq" not in stored
    assert first(caller, "biscuit") == kept


def test_a_typo_is_still_corrected_after_the_word_s_first_memo_is_erased(caller_with_model):
    caller = caller_with_model
    gone = remember(caller, Draft("Kubeflowery quorumless is our first pipeline")).memo.id
    for number in range(6):
        say(caller, f"There are {number} kubeflowerys")
    kept = remember(caller, Draft("Ask Ana before upgrading Kubeflowery")).memo.id
    erase.erase(caller, gone)
    assert caller.store.index.vocabulary.starting_with("quorum", 1, 30) == []
    assert "kubeflowery" in caller.store.index.vocabulary.starting_with("kube", 1, 30)
    (hit,) = search.search(caller, Query("kubeflwoery", caller.here, 1)).hits
    assert (hit.memo.id, hit.match.shared) == (kept, 1)


@pytest.fixture
def saved(caller_with_model, engine, monkeypatch):
    """A store whose search arrays are saved, as those of a large one are."""
    monkeypatch.setattr(catalog, "_LEAST_SAVED", 1)
    monkeypatch.setattr(catalog, "_MOST_UNSAVED", 1)
    ids = [say(caller_with_model, text, f"c{n // 4}") for n, text in enumerate(SENTENCES[:12])]
    sum(engine.embed(caller_with_model.store, engine.waiting(caller_with_model.store)))
    engine.save_catalog()
    return ids


def arrays(found):
    return {name: getattr(found, name).tolist() for name in catalog._COLUMNS}


def fresh_catalog(caller, engine):
    found = catalog.Catalog(caller.store.index, engine.load().key)
    found.refresh()
    return found


def test_a_new_process_reads_only_what_the_saved_arrays_lack(caller_with_model, engine, saved):
    say(caller_with_model, LESSON, "c1")
    started = fresh_catalog(caller_with_model, engine)
    assert started._unsaved == 1
    assert arrays(started) == arrays(engine.catalog(caller_with_model.store))


@pytest.mark.parametrize("damage", [b"", b"PK\3\4 cut short"])
def test_damaged_arrays_are_passed_over(caller_with_model, engine, saved, damage):
    caller_with_model.store.db.run("UPDATE saved_catalog SET arrays = ?", (damage,))
    expected = arrays(engine.catalog(caller_with_model.store))
    assert arrays(fresh_catalog(caller_with_model, engine)) == expected


def test_arrays_from_before_an_erasure_are_neither_kept_nor_saved(caller_with_model, engine, saved):
    store = caller_with_model.store
    stale = fresh_catalog(caller_with_model, engine)
    stale._unsaved = 1
    assert store.db.value("SELECT count(*) FROM saved_catalog") == 1
    erase.erase(caller_with_model, saved[0])
    stale.save()
    assert store.db.value("SELECT count(*) FROM saved_catalog") == 0
