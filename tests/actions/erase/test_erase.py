"""What is erased is in no byte of the home, and only the person brings it back."""

import json
import shutil

import pytest

from memokeep.actions import errorlog
from memokeep.actions.admin import backup
from memokeep.actions.erase import scrub
from memokeep.actions.erase.erase import erase, preview
from memokeep.actions.write.remember import remember
from memokeep.memo import Draft, MemoType
from memokeep.store import backups, copying
from support.stores import failures, locked, with_released_store

SECRET, SECRET_BYTES = "the launch codename is zanzibarq", b"nzibarq"


def said(person, session="one"):
    person.talks(f"remember that {SECRET}", f"Noted: {SECRET}.", session)
    return next(row["id"] for row in person.memos() if row["content"] == SECRET and row["current"])


def test_erased_text_is_gone_from_the_raw_bytes_while_a_server_runs(person):
    with person.agent() as agent:
        old = agent.store("codename zanzibarq", context="quokkaz", tags=["wombatz"])
        new = person.json("replace", old, "codename zanzibarq two")["id"]
        agent.store("an innocent bystander")
        agent.search("codename")
        assert b"zanzibarq" in person.stored_bytes()

        assert person.json("erase", new, "--yes") == {"erased": [old, new], "scrubbed": True}
        assert not any(word in person.stored_bytes() for word in (b"nzibarq", b"uokkaz", b"ombatz"))
        assert agent.finds("bystander") == ["an innocent bystander"]
    assert "was erased" in person.refused("revert", old, "--yes")


def test_it_leaves_the_backups_the_spool_the_log_and_the_turns(without_model):
    person = without_model
    person.add("an innocent bystander")
    memo = said(person)
    person.run("backup", "create")
    newer = person.json("replace", memo, f"{SECRET} two")["id"]
    person.run("backup", "create")
    with locked(person):
        person.types(f"remember that {SECRET} two", session="two")
    (person.home / "spool/cut-off.json.1.partial").write_text(SECRET, encoding="utf-8")
    errorlog.log(str(person.home), f"the endpoint refused {SECRET}")

    assert person.json("erase", newer, "--yes")["scrubbed"]
    assert SECRET_BYTES not in person.stored_bytes()
    kept = person.json("backup", "list")["backups"]
    assert [each["sound"] for each in kept] == [True] * 3
    for each in kept[:2]:
        person.run("backup", "restore", each["name"])
        assert [row["content"] for row in person.exported()] == ["an innocent bystander"]
    assert failures(person).keys() <= {"model"}


def test_no_restore_import_or_replay_brings_it_back_but_saying_it_does(without_model, tmp_path):
    person = without_model
    person.add("an innocent bystander")
    with locked(person):
        person.types(f"remember that {SECRET}")
    spooled = shutil.copytree(person.home / "spool", tmp_path / "spooled")
    memo, export = person.json("list")["results"][0]["id"], person.run("export")
    elsewhere = shutil.copy(person.json("backup", "create")["path"], tmp_path / "my-copy.db")
    person.run("erase", memo, "--yes")

    person.run("backup", "restore", elsewhere)
    person.run("import", "-", stdin=export)
    person.load([{"content": SECRET}, {"content": f"Remember: {SECRET}", "type": "turn"}])
    shutil.copytree(spooled, person.home / "spool", dirs_exist_ok=True)
    assert person.finds("zanzibarq") == []
    assert SECRET_BYTES not in person.stored_bytes()

    said(person, session="later")
    person.run("backup", "restore", person.json("backup", "create")["name"])
    assert person.finds("zanzibarq")[0] == SECRET


def test_a_backup_loses_copies_that_the_store_no_longer_had(without_model):
    person = without_model
    person.add("an innocent bystander")
    before = person.json("backup", "create")["name"]
    person.run("replace", said(person), f"{SECRET}, or else quokkaz")
    person.run("backup", "restore", before)
    person.run("erase", person.add(SECRET), "--yes")
    assert not any(word in person.stored_bytes() for word in (SECRET_BYTES, b"uokkaz"))


def test_a_memo_of_another_project_that_says_the_same_is_named(without_model):
    duplicate = without_model.at(without_model.folder.parent / "other").add(SECRET)
    assert without_model.json("erase", without_model.add(SECRET), "--yes")["twins"] == [duplicate]


def test_the_backup_from_before_an_upgrade_is_cleared_and_kept(without_model):
    person = with_released_store(without_model, 1)
    memo = next(row["id"] for row in person.exported() if "OSD" in row["content"])
    person.run("erase", memo, "--yes")
    assert b"OSD=sdl" not in person.stored_bytes()
    assert [each["memos"] for each in person.json("backup", "list")["backups"]] == [12]


@pytest.mark.sqlite_only
def test_the_next_command_finishes_an_erasure_that_was_cut_off(without_model, caller, monkeypatch):
    memo = remember(caller, Draft(SECRET)).memo
    with backups.BackupDir(caller.home) as backup_dir:
        copying.back_up(caller.store, backup_dir, "manual")

    def crash(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(scrub, "scrub", crash)
    with pytest.raises(KeyboardInterrupt):
        erase(caller, memo.id)
    caller.store.close()
    assert SECRET_BYTES in without_model.stored_bytes()
    without_model.run("list")
    assert SECRET_BYTES not in without_model.stored_bytes()


@pytest.mark.sqlite_only
def test_the_next_command_finishes_a_backup_that_was_half_cleared(
    without_model, caller, monkeypatch
):
    memo = remember(caller, Draft(SECRET)).memo
    made = backup.create(caller.store, caller.home).backup
    with open(made.path, "r+b") as file:  # As a page that was split leaves it, in unused space.
        file.seek(4096 + 2000)
        assert not any(file.read(len(SECRET)))
        file.seek(4096 + 2000)
        file.write(SECRET.encode())

    def fail(*_):
        raise OSError(5, "Input/output error")

    monkeypatch.setattr(backups.files, "put_in_place", fail)
    assert not erase(caller, memo.id).scrubbed
    assert SECRET_BYTES in without_model.stored_bytes()
    without_model.run("list")
    assert SECRET_BYTES not in without_model.stored_bytes()


def test_a_copy_that_is_written_after_the_preview_goes_too_even_behind_a_nul(caller):
    memo = remember(caller, Draft(SECRET)).memo
    early = remember(caller, Draft(f"Early on, {SECRET}.", MemoType.NOTE)).memo
    previewed = preview(caller, memo.id)
    late = remember(caller, Draft(f"Later\0 on, {SECRET.upper()}.", MemoType.NOTE)).memo
    assert set(erase(caller, memo.id, previewed=previewed).ids) == {memo.id, early.id, late.id}


def test_a_damaged_store_that_was_set_aside_is_named_and_not_touched(without_model):
    person = without_model
    memo = person.add(SECRET)
    person.run("backup", "create")
    (person.home / "memokeep.db").write_bytes(b"junk" * 1000)
    aside = json.loads(person.run("backup", "restore", "--json"))["set_aside"]
    assert aside in person.run("erase", memo, "--yes")
    assert next(person.home.glob("damaged/*/memokeep.db")).read_bytes() == b"junk" * 1000


def test_an_export_does_not_bring_it_back_under_another_namespace(without_model):
    memo, export = without_model.add(SECRET), without_model.run("export")
    without_model.run("erase", memo, "--yes")
    without_model.run("import", "-", "--namespace", "other", stdin=export)
    assert SECRET_BYTES not in without_model.stored_bytes()


@pytest.mark.sqlite_only
def test_only_the_unreadable_spool_entries_that_hold_it_are_deleted(caller, tmp_path):
    (spool := tmp_path / "home/spool").mkdir()
    for name, text in {"a": f'{{"content": "{SECRET}', "b": '{"content": "other words'}.items():
        (spool / f"{name}.json").write_text(text, encoding="utf-8")
    erase(caller, remember(caller, Draft(SECRET)).memo.id)
    assert [path.name for path in spool.iterdir()] == ["b.json.unreadable"]


def test_each_sentence_of_a_memo_leaves_the_turns(without_model):
    person = without_model
    person.types("remember that my landlord is Bob Quux. He lives at 12 Elmwick Road, Apt. 4B")
    person.gets_reply("Saved: your landlord is **Bob Quux**.")
    person.run("erase", person.memos()[0]["id"], "--yes")
    assert not any(word in person.stored_bytes() for word in (b"Quux", b"Elmwick"))


def test_the_tombstones_outlive_a_store_that_is_lost(without_model, tmp_path):
    person = without_model
    memo = person.add(SECRET)
    mine = shutil.copy(person.json("backup", "create")["path"], tmp_path / "mine.db")
    person.run("erase", memo, "--yes")
    (person.home / "memokeep.db").write_bytes(b"")
    person.run("backup", "restore", mine)
    assert SECRET_BYTES not in person.stored_bytes()
