"""Importing Codex's transcripts."""

import json
from pathlib import Path

import pytest

from support import requirements
from support.drive_clients import turn
from support.secrets import token

AT = "2026-03-01T10:00:00Z"
PATCHED = "Success. Updated the following files:\nM src/cart.py\n"


@pytest.fixture
def person(without_model):
    return without_model


def record(envelope, **payload):
    return {"timestamp": AT, "type": envelope, "payload": payload}


def header(folder, thread="01a0", **more):
    return record("session_meta", **{"id": thread, "cwd": str(folder), "source": "cli"} | more)


def event(kind, message=None, **more):
    return record("event_msg", type=kind, **({"message": message} if message else {}), **more)


def item(kind, text="", **more):
    return event("item_completed", item={"type": kind, "content": [{"text": text}], **more})


def exchange(prompt, reply, turn_id=None):
    started = [event("task_started", turn_id=turn_id)] if turn_id else []
    return [*started, event("user_message", prompt), event("agent_message", reply)]


def sent(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def call(name, arguments, output):
    return [
        record("response_item", call_id="c", name=name, arguments=json.dumps(arguments)),
        record("response_item", call_id="c", output=json.dumps(output)),
    ]


def rollout(home, records, name="a", within="sessions/2026/03/01"):
    path = home / within / f"rollout-2026-03-01T10-00-00-{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(each)}\n" for each in records), encoding="utf-8")
    return path


def said(person):
    return [(row["metadata"]["speaker"], row["content"]) for row in person.exported()]


def test_only_typed_prompts_and_final_replies_are_kept(person, tmp_path):
    context = "# Context from my IDE setup:\n\n## Active file: junk.py\n\n## My request for Codex:"
    records = [
        header(person.folder, git={"branch": "carts"}),
        record("response_item", **sent("user", "# AGENTS.md instructions for junk")),
        event("user_message", "<environment_context>junk</environment_context>"),
        event("user_message", f"{context}\nfix it with {token()}"),
        event("agent_message", "junk, let me look"),
        *call("shell", {}, {"output": PATCHED}),
        event("agent_message", "Fixed."),
        item("UserMessage", "and the tests?"),
        item("FileChange", status="completed", changes={str(person.folder / "test.py"): {}}),
        item("FileChange", status="declined", changes={"junk.py": {}}),
        event("item_completed", item={"type": "Plan", "text": "1. Run them"}),
        item("AgentMessage", "That is the plan."),
        item("AgentMessage", "junk", phase="commentary"),
        record("response_item", **sent("assistant", "junk, a summary to compact with")),
        event("entered_review_mode", target={"type": "custom", "instructions": "rounding"}),
        event("user_message", "junk, the reviewer's task"),
        event("exited_review_mode"),
        event("agent_message", "Looks good."),
        *exchange("don't remember this: junk", "junk"),
        *exchange("now deploy", "junk, cut short"),
        event("turn_aborted"),
    ]
    assert "Skipped 2: off the record" in person.run("import", rollout(tmp_path, records))
    assert person.turns() == [
        *("fix it with [credential]", "Fixed.", "and the tests?", "1. Run them"),
        *("That is the plan.", "/review rounding", "Looks good.", "now deploy"),
    ]
    rows = person.exported()
    assert [rows[n]["metadata"]["files"] for n in (1, 3)] == [["src/cart.py"], ["test.py"]]
    assert (rows[0]["said_at"], rows[0]["metadata"]["branch"]) == (AT, "carts")
    assert rows[0]["origin"]["client"] == "codex"
    assert b"junk" not in person.stored_bytes()


def test_an_answer_to_a_question_is_a_turn_unless_secret_or_off_the_record(person, tmp_path):
    def answered(*answers):
        asked = {"questions": [{"id": "db"}, {"id": "pin", "isSecret": True}]}
        given = {"db": {"answers": answers}, "pin": {"answers": ["junk"]}}
        return call("request_user_input", asked, {"answers": given})

    later = json.dumps([{"question": "junk?", "answer": "In Porto"}])
    tag = "send_user_message_question_reply"
    records = [
        header(person.folder),
        event("user_message", "add a database"),
        *answered("None of the above", "user_note: DuckDB, as we have it"),
        event("user_message", f"<{tag}>\n{later}\n</{tag}>"),
        event("user_message", "don't remember this: junk"),
        *answered("junk"),
    ]
    person.run("import", rollout(tmp_path, records))
    assert person.turns() == ["add a database", "DuckDB, as we have it", "In Porto"]
    assert b"junk" not in person.stored_bytes()


def test_a_script_or_a_subagent_does_not_pass_for_the_person(person, tmp_path):
    helper = header(person.folder, "01a1", source={"subagent": "review"})
    rollout(tmp_path, [helper, header(person.folder), *exchange("junk", "junk")])
    rollout(tmp_path, [header(person.folder, source="exec"), event("user_message", "lint")], "b")
    resumed = event("task_started", turn_id="01a3", turn_attribution={"turn_trigger": "exec"})
    records = [event("user_message", "plan"), resumed, event("user_message", "build")]
    rollout(tmp_path, [header(person.folder, "01a2"), *records], "c")
    person.run("import", tmp_path)
    assert said(person) == [("script", "lint"), ("user", "plan"), ("script", "build")]


@pytest.mark.parametrize("turn_id", [None, "01a1"])
def test_a_fork_and_a_resume_add_only_what_is_new(person, tmp_path, turn_id):
    first = [header(person.folder), *exchange("go on", "Done.", turn_id)]
    person.run("import", rollout(tmp_path, first))
    rollout(tmp_path, [*first, *exchange("go on", "Done again.", turn_id and "01a5")])
    copied = [each | {"timestamp": "2026-03-02T10:00:00Z"} for each in first]
    fork = [header(person.folder, "01a2"), *copied, *exchange("try", "Tried.", turn_id and "01a3")]
    rollout(tmp_path, fork, "b", "archived_sessions")
    rollout(tmp_path, [header(person.folder, "01a6"), event("user_message", "go on")], "c")
    person.run("import", tmp_path)
    assert person.turns() == ["go on", "Done.", "go on", "Done again.", "try", "Tried.", "go on"]


def test_a_fork_of_what_was_journaled_adds_nothing_twice(person, tmp_path):
    person.talks("why is it slow?", "An index.", session="01a0")
    first = [header(person.folder), *exchange("why is it slow?", "An index.", "01a1")]
    fork = [header(person.folder, "01a2"), *first, *exchange("add it", "Added.", "01a3")]
    assert person.json("import", rollout(tmp_path, fork))["stored"] == 2


@pytest.mark.parametrize("within", ["", "sessions", "sessions/2026", "sessions/2026/03/01"])
def test_any_of_its_folders_is_read_and_a_compressed_file_is_reported(person, tmp_path, within):
    home, shop = tmp_path / ".codex", person.at(tmp_path / "shop")
    path = rollout(home, [header(shop.folder), *exchange("why is checkout slow?", "An index.")])
    for name in (f"{path.name}.zst", "rollout-2026-03-01T09-00-00-z.jsonl.zst"):
        path.with_name(name).write_bytes(b"\x28\xb5\x2f\xfd\x00")
    (home / "AGENTS.md").write_text("Be brief.", encoding="utf-8")
    done = person.attempt("import", home / within)
    assert (done.returncode, done.stderr.count("It is compressed")) == (1, 1)
    assert ("AGENTS.md" in done.stdout) == (not within)
    assert (shop.finds("checkout"), person.finds("checkout")) == (["why is checkout slow?"], [])


@pytest.mark.parametrize("is_one_object", [False, True])
def test_the_earliest_layouts_are_read_with_a_warning(person, tmp_path, is_one_object):
    shop = person.at(tmp_path / "shop")
    context = f"<environment_context>\n<cwd>{shop.folder}</cwd>\n</environment_context>"
    start = {"id": "early", "timestamp": AT, "instructions": "junk"}
    items = [sent("user", context), sent("user", "is checkout slow?"), sent("assistant", "No.")]
    path = rollout(tmp_path, [start, {"record_type": "state"}, *items])
    if is_one_object:
        path.write_text(json.dumps({"session": start, "items": items}, indent=2), encoding="utf-8")
    assert "no time for each turn" in person.run("import", path)
    assert said(person) == [("user", "is checkout slow?"), ("assistant", "No.")]
    assert shop.finds("checkout")


def test_a_record_that_cannot_be_read_is_reported(person, tmp_path):
    bad = [event("user_message"), event("user_message", "junk") | {"timestamp": "soon"}]
    message = person.refused("import", rollout(tmp_path, [header(person.folder), *bad]))
    assert "Line 2: Its `message`" in message
    assert "Line 3: Its `timestamp`" in message
    unknown = [header(person.folder), record("response_item", **sent("assistant", "Hello."))]
    assert "no prompt" in person.run("import", rollout(tmp_path, unknown))


def test_what_the_real_client_wrote_is_imported_unless_it_was_journaled(person):
    requirements.client("codex")
    (person.folder / "AGENTS.md").write_text("Be kind to quokkas.", encoding="utf-8")
    patch = (
        "apply_patch <<'END'\n*** Begin Patch\n*** Add File: cart.py\n+x = 1\n*** End Patch\nEND"
    )
    edit, options = ("exec_command", {"cmd": patch}), ["--sandbox", "danger-full-access"]
    turn("codex", person, "add a cart", "Added.", edit, options)
    person.run("install", "codex")
    turn("codex", person, "is it tested?", "Not yet.")
    assert person.turns() == ["is it tested?", "Not yet."]
    assert person.json("import", Path(person.env["HOME"], ".codex"))["stored"] == 2
    assert said(person)[2:] == [("script", "add a cart"), ("assistant", "Added.")]
    assert person.exported()[3]["metadata"]["files"] == ["cart.py"]
    assert b"quokkas" not in person.stored_bytes()
