"""What claims a place in the brief, and what the client has loaded already."""

import os
import re

import pytest

from memokeep.text.restatement import covers, wording
from support.reader import learn, without_claude
from support.secrets import token

TOPIC = "---\nname: db\ndescription: Where staging is\nmetadata:\n  type: project\n---\n\n{}\n"
PORT, NEW_PORT = "The staging database is on port 5433", "The staging database moved to port 6543"


@pytest.fixture
def person(without_model):
    return without_claude(without_model)


def lines(output):
    return [line[2:] for line in output.agent.splitlines() if line.startswith("- ")]


@pytest.mark.both_stores
def test_how_often_comes_before_how_firmly_then_how_lately_then_the_agents_notes(person):
    person.types("remember that lunch is at noon")
    for session in "abc":
        person.types("uv for installs", session)
    for said in ("no mocks in tests", "the laptop is slow", "the office is cold"):
        person.types(said)
    firm = ("no mocks in tests", {"firm": True})
    learn(person, "uv for installs", firm, "the laptop is slow", "the office is cold")
    with person.agent() as agent:
        agent.store("Always clear the cache before a build", type="preference")
    assert lines(person.starts(session="next")) == [
        *("uv for installs (said 3 times)", "lunch is at noon", "no mocks in tests"),
        *("the office is cold", "the laptop is slow"),
        "Always clear the cache before a build (from agent; via mcp)",
    ]


def test_an_old_rule_that_was_repeated_outlasts_hundreds_of_newer_memos(person):
    with person.agent() as agent:
        for session in "ab":
            person.types("hands off the lockfile", session)
            agent.store("hands off the lockfile")
        for number in range(300):
            agent.store(f"module_{number} was written in the year {1700 + number} by the old team")
    output = person.starts(session="next")
    assert lines(output)[0] == "hands off the lockfile (said 2 times)"
    assert 5000 < len(output.agent) <= 6000


def test_restatements_are_folded_into_one_line_with_a_count(person):
    for said in (
        "use uv for installs",
        "no, always use uv for installs",
        "we use uv for all installs",
    ):
        person.add(said)
    output = person.starts()
    assert lines(output) == ["we use uv for all installs (said 3 times)"]
    assert "Left out" not in output.agent
    assert person.types("which tool do we use for installs?").raw == {}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("use uv, not pip", "use pip, not uv"),
        ("we use npm instead of pnpm in this repo", "no, use pnpm in this repo"),
        ("never deploy on Fridays", "deploy on Fridays"),
        ("I start the server", "you start the server"),
        ("the June trip is to Rome", "the May trip is to Rome"),
        ("staging uses port 5433", "staging uses port 6543"),
    ],
)
def test_texts_that_differ_in_meaning_are_not_restatements(one, other):
    assert not covers(wording(one), wording(other))
    assert not covers(wording(other), wording(one))


def test_a_prompt_is_not_offered_what_the_brief_holds_and_a_subagents_brief_does_not_count(person):
    person.add(PORT)
    question = "which port is the staging database on?"
    person.starts(session="one")
    person.hook("SubagentStart", session="two", agent_id="a")
    assert [PORT in person.types(question, name).agent for name in ("one", "two")] == [False, True]


@pytest.fixture
def memory(person, tmp_path):
    folder = tmp_path / ".claude/projects" / re.sub(r"\W|_", "-", str(person.folder)) / "memory"
    folder.mkdir(parents=True)
    return folder


def writes(person, path, text):
    path.write_text(text, encoding="utf-8")
    return person.hook("PostToolUse", tool_name="Write", tool_input={"file_path": str(path)})


def remembers(person, memory, fact):
    writes(person, memory / "MEMORY.md", "- [DB](db.md) — staging is on 5433\n")
    return writes(person, memory / "db.md", TOPIC.format(fact))


def test_auto_memory_is_followed_as_it_is_written_edited_and_deleted(person, memory):
    remembers(person, memory, PORT)
    assert person.finds("staging") == [PORT]
    (memory / "db.md").write_text(TOPIC.format("Ask the platform team"), encoding="utf-8")
    person.gets_reply("Saved.")
    assert [memo["status"] for memo in person.memos()] == ["replaced", "current"]
    (memory / "db.md").unlink()
    assert "platform team" not in person.starts(session="two").agent
    assert [memo["status"] for memo in person.memos()] == ["replaced", "forgotten"]


def test_claude_code_is_not_told_what_it_has_loaded_and_other_clients_are(person, memory):
    remembers(person, memory, PORT)
    (person.folder / "CLAUDE.md").write_text("# Rules\n- Use tabs. Never push to main.\n", "utf-8")
    person.add("never push to main")
    person.add("lunch is at noon")
    output = person.starts(session="two")
    assert (lines(output), "Left out" in output.agent) == (["lunch is at noon"], False)
    assert person.types("which port is the staging database on?", "two").raw == {}
    told = person.hook_of("codex", "start", source="startup").agent
    assert PORT in told
    assert "never push to main" in told
    assert PORT in person.with_env(CLAUDE_CODE_DISABLE_AUTO_MEMORY=1).starts(session="3").agent
    writes(person, memory / "MEMORY.md", "filler\n" * 200 + "- [DB](db.md) — the port\n")
    assert PORT in person.starts(session="four").agent


def test_a_newer_memo_that_contradicts_auto_memory_says_so(person, memory):
    remembers(person, memory, PORT)
    assert "this line of MEMORY.md" in person.types(f"remember that {NEW_PORT}").person
    (line,) = lines(person.starts(session="two"))
    assert NEW_PORT in line
    assert 'newer than MEMORY.md, and may contradict its line "staging is on 5433"' in line


@pytest.mark.parametrize(("written_at", "is_said"), [(0, True), (2**31, False)])
def test_a_memo_contradicts_an_instruction_file_only_if_it_is_newer(person, written_at, is_said):
    (path := person.folder / "CLAUDE.md").write_text(f"- {PORT}.\n", encoding="utf-8")
    os.utime(path, (written_at, written_at))
    person.add(NEW_PORT)
    assert (f'contradict its line "{PORT}."' in person.starts().agent) is is_said


def test_auto_memory_obeys_privacy_credentials_and_its_switch(person, memory):
    secret = token()
    assert "credential was masked" in remembers(person, memory, f"the token is {secret}").person
    person.types("off the record, I am leaving for Wombat Inc")
    writes(person, memory / "job.md", TOPIC.format("They are leaving for Wombat Inc"))
    (memory / "boss.md").write_text(TOPIC.format("Their Wombat boss is Ana"), encoding="utf-8")
    person.gets_reply("Noted.")
    person.types("now fix the footer")
    writes(person, memory / "job.md", TOPIC.format("They are leaving for Wombat Inc in May"))
    assert "credential" not in person.starts(session="two").person
    person.run("config", "auto_memory", "off")
    writes(person, memory / "pet.md", TOPIC.format("They have a quokka"))
    stored = person.stored_bytes()
    assert [word for word in (secret, "Wombat", "quokka") if word.encode() in stored] == []


def test_a_file_that_claude_md_includes_counts_as_loaded(person):
    (person.folder / "CLAUDE.md").write_text("@AGENTS.md\n", encoding="utf-8")
    (person.folder / "AGENTS.md").write_text("Use npm for all installs.\nUse tabs.\n", "utf-8")
    person.add("use tabs")
    person.add("use pnpm for all installs")
    (line,) = lines(person.starts())
    assert 'newer than AGENTS.md, and may contradict its line "Use npm' in line
