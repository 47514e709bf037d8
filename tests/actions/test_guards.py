"""Every source of memos against every guard: erased, private, sensitive and credential.

A source is a function that brings a text into a person's store by one way, as the person would.
To add a source, add its function to `SOURCES`. Recovering a damaged store brings no new text, and
is tested in admin/test_restore.py.
"""

import json
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkdtemp
from uuid import uuid4

import pytest
from sqlite_utils import Database

from memokeep.actions import spool
from memokeep.actions.edit import hermes_mirror
from memokeep.memo import Draft, Origin, Source
from support.git import git
from support.person import ToolFailed
from support.reader import learn, picks, reader, without_claude
from support.secrets import token

FACT = "Always use quokka for the ledger and never the basement script"
HARMLESS = "Always use wombat for the roster and never the kitchen script"


@pytest.fixture
def person(without_model):
    git(without_model.folder, "init")
    git(without_model.folder, "commit", "--allow-empty", "-m", "Start")
    return without_claude(without_model)


def other_machine(person):
    return person.with_env(MEMOKEEP_HOME=mkdtemp(dir=person.home.parent))


def imported(person, name, text):
    path = person.home.with_name(name)
    path.write_text(text, encoding="utf-8")
    person.attempt("import", path)


def carried(person, text, write, files):
    """Have another machine write a memo to files. What it would refuse is edited into them."""
    other = other_machine(person)
    added = other.attempt("add", text, "--json")
    write(other, other.add("placeholder") if added.returncode else json.loads(added.stdout)["id"])
    for path in files():
        path.write_text(path.read_text(encoding="utf-8").replace("placeholder", text), "utf-8")


# Each source prepares, and returns the step that delivers. A test can erase between the two.
def command_line(person, text):
    return lambda: person.attempt("add", text)


def agent_tool(person, text):
    def deliver():
        with person.agent() as agent, suppress(ToolFailed):
            agent.store(text)

    return deliver


def request_in_a_prompt(person, text):
    return lambda: person.types(f"remember that {text}", session=text[:24])


def journaled_reply(person, text):
    return lambda: person.talks("what did we settle on?", text, session=text[:24])


def spooled(person, text):
    return _spooled(person, [Draft(text)], Source.USER)


def _spooled(person, drafts, author):
    person.run("list")
    for draft in drafts:
        spool.put(str(person.home), str(person.folder), "default", Origin(author, "hook"), draft)
    waiting = {path: path.read_bytes() for path in person.home.glob("spool/*.json")}
    for path in waiting:
        path.unlink()

    def deliver():
        for path, entry in waiting.items():
            path.write_bytes(entry)
        person.run("list")

    return deliver


def hermes_memory_file(person, text):
    return _spooled(person, hermes_mirror.drafts_for_edit("MEMORY.md", text, ""), Source.AGENT)


def claude_auto_memory(person, text):
    def deliver():
        folder = person.home.with_name("memory")
        folder.mkdir(exist_ok=True)
        (folder / "MEMORY.md").touch()
        topic = f"---\nname: rule\nmetadata:\n  type: feedback\n---\n\n{text}\n"
        (folder / f"{uuid4()}.md").write_text(topic, encoding="utf-8")
        person.attempt("import", folder)

    return deliver


def the_reader(person, text):
    def deliver():
        person.types(f"by the way. {text}", session=text[:24])
        learn(person, text)

    return deliver


def proposal(person, text):
    def deliver():
        person.types(f"by the way. {text}", session=text[:24])
        person.run("distill", "--store")

    return deliver


def imported_row(person, text):
    return lambda: imported(person, "rows.jsonl", json.dumps({"content": text}))


def imported_from_a_tool(person, text):
    def deliver():
        db = Database(path := person.home.with_name("memos.db"), recreate=True)
        db["nodes"].insert(
            {"id": text[:24], "content": text, "type": "fact", "created_at": 1767225600000}
        )
        db.close()
        person.attempt("import", path)

    return deliver


def imported_transcript(person, text):
    record = {
        "type": "user",
        "message": {"role": "user", "content": f"Before we start.\n{text}"},
        "sessionId": text[:24],
        "uuid": text[:24],
        "cwd": str(person.folder),
        "timestamp": datetime.now(UTC).isoformat(),
    }
    return lambda: imported(person, "transcript.jsonl", json.dumps(record))


def imported_markdown(person, text):
    return lambda: imported(person, f"{uuid4()}.md", f"# Rules\n\n{text}\n")


def imported_commit(person, text):
    def deliver():
        git(person.folder, "commit", "--allow-empty", "-m", f"Settle the rules\n\n{text}")
        person.attempt("import", "--git")

    return deliver


def imported_export(person, text):
    path = person.home.with_name("export.jsonl")
    carried(
        person, text, lambda other, _: path.write_text(other.run("export"), "utf-8"), lambda: [path]
    )
    return lambda: person.attempt("import", path)


def imported_export_of_a_turn(person, text):
    other = other_machine(person)
    other.types("Before we start.\nplaceholder", session=text[:24])
    export = other.run("export").replace("placeholder", text)
    return lambda: imported(person, "export.jsonl", export.splitlines()[-1])


def synced_folder(person, text):
    folder = Path(mkdtemp(dir=person.home.parent))
    carried(person, text, lambda other, _: other.run("sync", folder), lambda: folder.rglob("*.md"))
    return lambda: person.attempt("sync", folder)


def team_folder(person, text):
    folder = person.folder / ".memokeep"
    carried(person, text, lambda other, memo: other.run("share", memo), lambda: folder.glob("*.md"))
    return lambda: person.attempt("team", "accept", "--yes")


SAID_ANEW = [command_line, agent_tool, request_in_a_prompt]
DELAYED = [spooled, hermes_memory_file, synced_folder]
PICKED_FROM_THE_JOURNAL = [the_reader, proposal]
FROM_FILES = [
    imported_row,
    imported_from_a_tool,
    imported_transcript,
    imported_markdown,
    imported_commit,
    claude_auto_memory,
    imported_export,
    imported_export_of_a_turn,
    team_folder,
]
SOURCES = [*SAID_ANEW, journaled_reply, *DELAYED, *PICKED_FROM_THE_JOURNAL, *FROM_FILES]


def holds(person, source, text):
    """Tell whether the store has the text. The reader's and distill's own source does not count."""
    rows = person.memos() if source in PICKED_FROM_THE_JOURNAL else person.exported()
    return any(text in row["content"] for row in rows)


def erase(person, text):
    person.run("erase", person.add(text), "--yes")
    time.sleep(0.001)  # So that what follows is dated later.


def assert_still_works(person, source):
    source(person, HARMLESS)()
    assert holds(person, source, HARMLESS)


@pytest.mark.parametrize("source", SOURCES)
def test_no_source_stores_a_credential(person, source):
    source(person, f"Always deploy with {token()}")()
    assert_still_works(person, source)
    assert token() not in person.run("export")


@pytest.mark.parametrize("source", SOURCES)
def test_no_source_stores_a_private_part(person, source):
    source(person, "Always ask the vet <private>about the quokka</private> first")()
    assert_still_works(person, source)
    assert "quokka" not in person.run("export")


@pytest.mark.parametrize("source", SOURCES)
def test_erased_text_comes_back_only_when_it_is_said_anew(person, source):
    deliver = source(person, FACT)
    erase(person, FACT)
    deliver()
    assert holds(person, source, FACT) == (source in SAID_ANEW)
    assert_still_works(person, source)


@pytest.mark.parametrize("source", DELAYED)
def test_what_was_said_after_an_erasure_is_stored_however_late_it_arrives(person, source):
    erase(person, FACT)
    source(person, FACT)()
    assert holds(person, source, FACT)


@pytest.mark.parametrize("source", SOURCES)
def test_what_repeats_a_sensitive_memo_stays_on_this_machine(person, source, tmp_path):
    repeat = f"{FACT} for audits"
    source(person, repeat)()
    assert holds(person, source, repeat)
    assert_still_works(person, source)
    person.add(f"{FACT}!", "--sensitive", "--global", "--key", "ledger")
    person.add("Always water the fern")
    person.types("Always water the fern on Fridays")
    person.attempt("sync", tmp_path / "outgoing")
    with reader(person, lambda _: {"statements": [], "summary": "Plants."}) as model:
        for command in ("learn", "distill", "summarize"):
            person.run(command)
    synced = "".join(path.read_text("utf-8") for path in (tmp_path / "outgoing").rglob("*.md"))
    for sent in (synced, "".join(request.data for request in model.requests)):
        assert "fern" in sent
        assert "quokka" not in sent


@pytest.mark.parametrize(
    "row",
    [
        {"content": "The door code is <private>4471"},
        {"content": "There is a door", "metadata": {"code": "<private>4471</private>"}},
        {"content": "There is a door", "metadata": {"<private>4471</private>": {"a": 1}}},
        {"content": "There is a door", "tags": ["<private>4471</private>"]},
    ],
)
def test_a_private_part_is_refused_when_unclosed_or_beside_the_text(person, row):
    assert "<private>" in person.refused("import", "-", stdin=json.dumps(row))
    assert person.exported() == []


def test_an_agent_cannot_store_an_unclosed_private_part_in_any_field(person):
    part = "<private>the quokka door"
    fields = [{"context": part}, {"metadata": {"a": [part]}}, {"tags": [part]}, {"on_error": part}]
    with person.agent() as agent:
        for arguments in ({"content": f"Use {part}"}, *fields):
            with pytest.raises(ToolFailed, match="marked <private>"):
                agent.call("store", **{"content": "There is a door", **arguments})
    assert person.exported() == []


def test_private_metadata_that_an_earlier_release_stored_is_exported_and_synced(person, tmp_path):
    other, third = other_machine(person), other_machine(person)
    other.add(HARMLESS, "--metadata", json.dumps({"code": "placeholder"}))
    export = other.run("export").replace("placeholder", part := "<private>4471</private>")
    person.run("import", "-", stdin=export)
    for machine in (person, third):
        machine.run("sync", tmp_path / "synced")
        assert [row["metadata"] for row in machine.exported()] == [{"code": part}]


def test_the_private_tag_can_be_mentioned_in_backticks(person):
    person.add(mention := "Wrap secrets in `<private>` tags")
    person.types(prompt := "what does the `<private>` tag do here?")
    assert [row["content"] for row in person.exported()] == [mention, prompt]


def test_an_export_with_an_unclosed_tag_that_an_earlier_release_stored_opens_whole(person):
    other = other_machine(person)
    other.add("Wrap secrets in placeholder tags")
    person.run("import", "-", stdin=other.run("export").replace("placeholder", "<private>"))
    assert [row["content"] for row in person.exported()] == ["Wrap secrets in <private> tags"]


def test_a_model_is_not_sent_any_earlier_version_of_a_sensitive_memo(person):
    person.add(FACT, "--key", "ledger")
    person.add("The ledger is at the bank", "--key", "ledger")
    person.add("The ledger is with Ana", "--key", "ledger", "--sensitive")
    person.types(f"by the way. {FACT}")
    person.types("Always water the fern", session="two")
    with reader(person, picks()) as model:
        person.run("learn")
    sent = "".join(request.data for request in model.requests)
    assert "fern" in sent
    assert "quokka" not in sent


def test_a_memo_that_repeats_a_sensitive_one_is_not_shared_and_sync_says_that_it_stays(
    person, tmp_path
):
    earlier = person.add(f"{FACT} for audits")
    person.run("sync", tmp_path / "outgoing")
    person.add(FACT, "--sensitive", "--key", "ledger")
    later = [
        person.add(f"Since May: {FACT}", "--key", "may"),
        person.add("Lunch", "--context", FACT),
    ]
    for memo in (earlier, *later):
        assert "sensitive" in person.refused("share", memo)
    report = person.json("sync", tmp_path / "outgoing")
    assert (report["repeats_sensitive"], report["exposed"], report["written"]) == (later, [], 0)
    assert later[0] in person.run("sync", tmp_path / "outgoing")


def test_the_reader_stores_no_credential_that_its_model_writes(person):
    person.types(f"by the way. {FACT}")
    person.types(f"by the way. {HARMLESS}")
    learn(person, (FACT, {"subject": token()}), HARMLESS)
    assert [memo["content"] for memo in person.memos()] == [HARMLESS]


def test_an_erased_memo_in_an_export_does_not_create_its_project(person, tmp_path):
    elsewhere = other_machine(person).at(tmp_path / "secretproj")
    elsewhere.add(FACT)
    erase(person, FACT)
    assert "1 erased earlier" in person.run("import", "-", stdin=elsewhere.run("export"))
    assert b"secretproj" not in person.stored_bytes()


def test_a_global_memo_does_not_keep_out_an_exported_memo_of_a_project(person):
    other = other_machine(person)
    other.run("forget", other.add(FACT, "--global"), "--yes")
    memo = other.add(FACT)
    person.add(HARMLESS)
    person.run("import", "-", stdin=other.run("export"))
    assert memo in [row["id"] for row in person.memos() if row["current"]]


def test_an_id_in_metadata_is_not_taken_for_the_label_of_a_password(person):
    person.add(FACT, "--metadata", json.dumps({"turn": "5n5mtx61pw", "read_by": "tiny"}))
    secret = json.dumps({"password": "5n5mtx61pw"})
    assert "password" in person.refused("add", HARMLESS, "--metadata", secret)
