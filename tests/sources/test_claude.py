"""Importing what Claude Code has kept."""

import json
import re
import tracemalloc

import pytest

from memokeep.sources import detect_format
from support.secrets import token

FACT = "---\nname: db\ndescription: Where: staging is\nmetadata:\n  type: project\n---\n\n{}\n"


@pytest.fixture
def person(without_model):
    return without_model


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def assistant(*blocks, **more):
    listed = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return {"type": "assistant", "message": {"content": listed}, **more}


def transcript(config, folder, records, session="s1"):
    path = config / "projects" / re.sub(r"\W|_", "-", str(folder)) / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    common = {"sessionId": session, "cwd": str(folder), "gitBranch": "main"}
    with path.open("w", encoding="utf-8") as out:
        for n, record in enumerate(records):
            own = {"uuid": f"{folder} {n}", "timestamp": f"2026-03-01T10:00:{n % 60:02}.000Z"}
            print(
                record if isinstance(record, str) else json.dumps(common | own | record), file=out
            )
    return path


def test_only_typed_prompts_and_final_replies_are_kept(person, tmp_path):
    edit = {"type": "tool_use", "name": "Edit", "input": {"file_path": f"{person.folder}/a.py"}}
    path = transcript(
        tmp_path,
        person.folder,
        [
            {"type": "queue-operation", "content": "junk"},
            user(f"fix it with {token()}"),
            {"type": "api-request-blob", "message": {"role": "user", "content": "junk"}},
            {"type": "attachment", "attachment": {"type": "hook_additional_context"}},
            assistant("junk, let me look"),
            assistant(edit),
            user([{"type": "tool_result", "content": "junk"}]),
            '{"type": "user", "cut',
            assistant("junk", isSidechain=True),
            assistant({"type": "thinking", "thinking": "junk"}, "Fixed."),
            user("<command-name>/model</command-name><command-args>junk</command-args>"),
            user("<local-command-stdout>junk</local-command-stdout>"),
            user("junk", isCompactSummary=True),
            user("don't remember this: junk"),
            assistant("junk"),
            user("<command-name>/review</command-name>\n<command-args>PR 7</command-args>"),
            user("junk", isMeta=True),
            assistant("Looks good."),
        ],
    )
    done = person.attempt("import", path)
    assert (done.returncode, "Line 8: It is not JSON" in done.stderr) == (1, True)
    assert "Skipped 2: off the record" in done.stdout
    assert "A credential was masked.\n  line 2\n" in done.stdout
    assert person.turns() == ["fix it with [credential]", "Fixed.", "/review PR 7", "Looks good."]
    reply = person.exported()[1]
    assert (reply["said_at"], reply["metadata"]["files"]) == ("2026-03-01T10:00:09Z", ["a.py"])
    assert b"junk" not in person.stored_bytes()


def test_everything_goes_to_its_project_once(person, tmp_path):
    config, shop = tmp_path / ".claude", person.at(tmp_path / "my_shop.v2")
    talk = [user("why is checkout slow?"), assistant("A missing index.")]
    transcript(config, person.folder, [user("hello there"), assistant("Hi.")])
    transcript(config, shop.folder, talk, "s2")
    transcript(config, shop.folder, [*talk, user("and the cart?")], "s3-fork")
    (config / "CLAUDE.md").write_text("Answer tersely.", encoding="utf-8")
    (shop.folder / "CLAUDE.md").write_text("# Build\nRun make quokka.", encoding="utf-8")
    person.talks("hello there", "Hi.", session="s1")

    before = person.exported()
    assert person.json("import", "--claude", "--dry-run")["stored"] == 5
    assert person.exported() == before
    assert person.json("import", "--claude")["stored"] == 5
    assert person.json("import", "--claude")["stored"] == 0
    assert (shop.finds("checkout"), person.finds("checkout")) == (["why is checkout slow?"], [])
    assert person.finds("tersely") == ["Answer tersely."]
    assert shop.finds("quokka") == ["# Build\nRun make quokka."]
    assert "quokka" not in shop.starts().agent + shop.types("how do I make quokka build?").agent


def test_a_pack_leaves_out_what_the_client_has_loaded(person):
    from mcp.types import Implementation

    (person.folder / "CLAUDE.md").write_text("Run make quokka.", encoding="utf-8")
    person.run("import", "CLAUDE.md")
    assert "quokka" in person.run("pack", "make quokka")
    with person.agent(client_info=Implementation(name="claude-code", version="1")) as agent:
        assert "Nothing" in agent.call("context_pack", query="make quokka")


def test_auto_memory_finds_its_project_without_a_transcript_and_follows_edits(person, tmp_path):
    shop = person.at(tmp_path / "my_shop.v2")
    memory = tmp_path / ".claude/projects" / re.sub(r"\W|_", "-", str(shop.folder)) / "memory"
    memory.mkdir(parents=True)
    (memory / "MEMORY.md").write_text("- [DB](db.md) — the port\n", encoding="utf-8")
    for fact in ("Staging is on the old cluster", "Ask the platform team about staging"):
        (memory / "db.md").write_text(FACT.format(fact), encoding="utf-8")
        person.run("import", "--claude")
        assert shop.finds("staging") == [fact]
    assert fact in shop.run("brief")
    assert [row["current"] for row in person.exported()] == [False, True]


def test_what_was_erased_or_switched_off_does_not_come_in(person, tmp_path):
    quiet = person.at(tmp_path / "quiet")
    quiet.run("journal", "off")
    transcript(tmp_path / ".claude", quiet.folder, [user("wombat")], "s2")
    transcript(tmp_path / ".claude", person.folder, [user("quokka")])
    person.types("quokka", "s1")
    person.run("journal", "erase", "--this-project", "--yes")
    report = person.json("import", "--claude")
    assert (report["stored"], report["erased"], report["off"]) == (0, 1, 1)


def test_a_transcript_is_read_in_flat_memory(tmp_path):
    output = user([{"type": "tool_result", "content": "x" * 20_000}])
    path = transcript(tmp_path, tmp_path, [user("go"), output, assistant("Done.")] * 1000)
    tracemalloc.start()
    rows = sum(1 for _ in detect_format.read_file(str(path)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 3000
    assert peak < path.stat().st_size / 10


def test_what_was_said_while_the_journal_was_off_stays_out(person, tmp_path):
    transcript(tmp_path / ".claude", person.folder, [user("quokka"), assistant("wombat")])
    person.run("journal", "off")
    person.talks("quokka", "wombat", "s1")
    person.run("journal", "on")
    assert person.json("import", "--claude")["off"] == 2
    assert "pool" in person.refused("import", "--claude", "--global")
