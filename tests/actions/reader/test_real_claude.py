"""The real `claude` as the reader, against a stand-in for its API."""

import json
import os
import subprocess

import pytest

from support import requirements
from support.drive_claude import isolated_env, stand_in_api
from support.reader import current

UV = "always use uv, as in @notes.txt"


@pytest.fixture(scope="module", autouse=True)
def _real_claude():
    requirements.client("claude")


def answer(*statements):
    return {"tool": "StructuredOutput", "input": {"statements": list(statements)}}


def signed_in(person, url):
    return person.with_env(**isolated_env(person.folder.parent, url, person.env))


def test_it_reads_without_tools_files_hooks_or_a_transcript(without_model, tmp_path):
    person, attached = without_model, tmp_path / "secret.txt"
    attached.write_text("FILE_CONTENT", encoding="utf-8")
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/CLAUDE.md").write_text("INSTRUCTION_FILE", encoding="utf-8")
    person.talks(f"{UV} and @{attached} too", "Done.")
    person.hook_of("codex", "prompt", prompt="SAID_TO_CODEX")
    person.run("config", "learn", "true")
    with stand_in_api([answer({"prompt": 1, "quote": UV})]) as (url, requests):
        report = signed_in(person, url).run("learn")
    (request,) = requests
    assert current(person) == [UV]
    assert "1 prompt from codex cannot be read" in report
    assert "haiku" in request["model"]
    assert [t["name"] for t in request["tools"] if not t.get("defer_loading")] == [
        "StructuredOutput"
    ]
    for word in ("FILE_CONTENT", "INSTRUCTION_FILE", "SAID_TO_CODEX"):
        assert word not in json.dumps(request)
    assert list(tmp_path.glob(".claude/projects/*/*.jsonl")) == []
    assert person.json("status")["reader"]["tokens_today"] == 15  # What the stand-in reports.


def test_another_clients_prompts_go_to_claude_only_after_a_yes_for_that_client(without_model):
    person = without_model
    person.hook_of("codex", "prompt", prompt=UV)
    person.hook_of("pi", "prompt", session="third", prompt="SAID_TO_PI")
    person.run("config", "learn", "true")
    assert "Only the person" in person.with_env(CODEX_THREAD_ID="1").refused(
        "config", "learn_from", "codex"
    )
    command = {"command": "memokeep config learn_from codex"}
    assert "ask" in str(person.hook("PreToolUse", tool_name="Bash", tool_input=command))
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\nn\n")
    with stand_in_api([answer({"prompt": 1, "quote": UV})]) as (url, requests):
        options = {"cwd": person.folder, "env": signed_in(person, url).env, "capture_output": True}
        done = subprocess.run(person.command("learn"), stdin=terminal, **options)
    for descriptor in (keyboard, terminal):
        os.close(descriptor)
    assert b"1 prompt from codex may have gone to another provider" in done.stderr
    assert (current(person), "SAID_TO_PI" in json.dumps(requests)) == ([UV], False)
    assert person.json("config", "learn_from") == {"learn_from": "codex"}


def test_signed_out_or_answering_in_prose_it_says_so_and_loses_nothing(without_model):
    person = without_model
    person.types(UV)
    person.run("config", "learn", "true")
    with stand_in_api([{"text": "Let me think."}]) as (url, _):
        assert "signed out" in signed_in(person, url).with_env(ANTHROPIC_API_KEY="").refused(
            "learn"
        )
        assert "not in the form" in signed_in(person, url).refused("learn")
    assert person.json("status")["reader"]["unread"] == 1


def test_a_conversation_goes_to_no_other_provider_than_the_one_that_saw_it(without_model):
    person = without_model
    person.with_env(CLAUDE_CODE_USE_BEDROCK=1).starts()
    person.types(UV)
    person.run("config", "learn", "true")
    elsewhere, there = (
        each.json("learn", "--dry-run")
        for each in (person, person.with_env(CLAUDE_CODE_USE_BEDROCK=1))
    )
    assert (elsewhere["unread"], elsewhere["without_model"]) == ([], {"claude-code": 1})
    assert "Claude Haiku" in there["unread"][0]["model"]
