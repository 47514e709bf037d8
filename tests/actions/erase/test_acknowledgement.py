"""The agent's reply to a memo goes with the memo, and no import brings either back."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from support.person import ToolFailed
from support.reader import learn, without_claude
from support.stores import failures, locked

FACT = "I have diabetes"
REQUEST = f"remember that {FACT}"
NOTED = "Noted. I will mind your glucose whenever I suggest a recipe."
WORK = ["fix the flaky parser test in the importer", "The importer's parser test passes now."]


@pytest.fixture
def person(without_model):
    return without_claude(without_model)


def other_home(person):
    return person.with_env(MEMOKEEP_HOME=person.home.with_name("other-home"))


def in_use(person):
    return [row["content"] for row in person.exported() if row["current"]]


def shown_to_agents(person):
    """All that a search, a prompt and a new conversation bring up about it."""
    asked = "which recipe did you suggest, to mind my glucose and diabetes?"
    found = json.dumps(person.json("search", asked, "--neighbours", "2")["results"])
    return f"{found} {person.starts(session='new').agent} {person.types(asked, 'new').agent}"


def captured(person):
    person.talks(REQUEST, NOTED)


def quoted_by_the_agent(person):
    person.types(f"by the way, {FACT}")
    with person.agent() as agent:
        agent.store(FACT)
    person.gets_reply(NOTED)


def reworded_by_the_agent(person):
    person.types(f"by the way, {FACT}")
    person.types("tidy the changelog for the release", "beside")
    with person.agent() as agent:
        agent.store("The user is diabetic and wants low-sugar meals")
    person.gets_reply(NOTED)


def picked_by_the_reader(person):
    person.talks(f"by the way. {FACT}", NOTED)
    learn(person, FACT)


def said_twice(person):
    person.talks(REQUEST, NOTED)
    person.talks(REQUEST, "I know, and your glucose is on my mind.", "again")


def said_again_in_passing(person):
    person.talks(f"As {FACT}, list some lunches for the whole of the coming week, please", NOTED)
    person.add(FACT)


def with_prompts_off(person):
    person.run("config", "journal_prompts", "false")
    person.talks(REQUEST, "Noted: as a diabetic you watch your glucose.")


def shared_with_a_queued_prompt(person):
    person.types(REQUEST)
    person.talks("and bump the version", "Bumped. As a diabetic you will want glucose tips.")


WAYS = [
    captured,
    quoted_by_the_agent,
    reworded_by_the_agent,
    picked_by_the_reader,
    said_twice,
    said_again_in_passing,
    with_prompts_off,
    shared_with_a_queued_prompt,
]


@pytest.mark.parametrize("say", WAYS)
def test_erasing_takes_the_reply_however_the_memo_came_from_the_turn(person, say):
    person.talks(*WORK)
    say(person)
    person.run("backup", "create")
    person.run("erase", person.memos()[0]["id"], "--yes")
    assert not any(word in person.stored_bytes() for word in (b"glucos", b"diabet"))
    assert WORK[1] in person.turns()


@pytest.mark.parametrize("say", WAYS)
def test_forgetting_hides_the_reply_and_a_revert_brings_it_back(person, say):
    person.talks(*WORK)
    say(person)
    before, memo = in_use(person), person.memos()[0]["id"]
    assert "all of the reply" in person.refused("forget", memo)
    person.run("forget", memo, "--yes")
    assert not any(word in shown_to_agents(person) for word in ("your glucose", "glucose tips"))
    assert WORK[1] in in_use(person)
    assert not any("your glucose" in text for text in in_use(person))

    person.run("revert", memo, "--yes")
    assert set(before) <= set(in_use(person))
    assert any("glucose" in text for text in person.finds("glucose"))


def test_the_reply_that_reports_a_forget_is_hidden_with_the_memo(person):
    memo = person.add(FACT)
    person.types("yes, go ahead and drop it")
    person.run("forget", memo, "--yes")
    person.gets_reply(done := "Done, I no longer know that you have diabetes.")
    person.talks(*WORK)
    assert in_use(person) == ["yes, go ahead and drop it", *WORK]
    person.run("revert", memo, "--yes")
    assert done in in_use(person)
    assert failures(person).keys() <= {"model"}
    person.run("erase", memo, "--yes")
    assert b"diabet" not in person.stored_bytes()


def test_a_reply_that_showed_the_preview_keeps_no_copy_of_the_acknowledgement(person):
    captured(person)
    shown = f"These would go:\n- {FACT}\n- {NOTED}\nShall I go ahead and destroy both of them?"
    person.talks("wipe what I just told you", shown)
    person.run("erase", person.memos()[0]["id"], "--yes")
    assert b"glucos" not in person.stored_bytes()


def test_the_preview_says_that_a_long_reply_goes_whole_and_what_is_kept_of_its_prompt(person):
    task = "Rewrite the menu importer so that it streams rows."
    person.talks(f"{FACT}. {task}", "The importer streams rows now. " * 40 + NOTED)
    preview = person.refused("erase", memo := person.add(FACT))
    assert "characters in all)\n  All of this reply goes" in preview
    assert f"This is kept: [erased] {task}" in preview
    person.run("erase", memo, "--yes")
    assert person.turns() == [f"[erased] {task}"]


def test_work_during_which_the_agent_stored_something_else_is_kept(person):
    person.types(WORK[0])
    with person.agent() as agent:
        memo = agent.store(FACT)
    person.gets_reply(WORK[1])
    person.run("erase", memo, "--yes")
    assert person.turns() == WORK


def test_an_agent_cannot_forget_a_memo_that_holds_a_command(person):
    memo = person.add("Ask before a deploy", "--on-command", "deploy*", "--hold")
    with person.agent() as agent:
        for confirm in (False, True):
            with pytest.raises(ToolFailed, match="holds a step"):
                agent.call("forget", what=memo, confirm=confirm)
    assert in_use(person) == ["Ask before a deploy"]
    person.run("forget", memo, "--yes")
    assert in_use(person) == []


# Each way in prepares two exchanges elsewhere, and returns the step that delivers them.
def by_export(person, exchanges):
    other = other_home(person)
    other.run("config", "capture", "false")
    for exchange in exchanges:
        other.talks(*exchange, "elsewhere")
    return lambda: person.run("import", "-", stdin=other.run("export"))


def by_json_lines(person, exchanges):
    rows = [
        {"content": text, "type": "turn", "metadata": {"sessionId": "elsewhere", "speaker": who}}
        for exchange in exchanges
        for who, text in zip(("user", "assistant"), exchange, strict=True)
    ]
    return lambda: person.load(rows)


def by_transcript(person, exchanges):
    said = [pair for each in exchanges for pair in zip(("user", "assistant"), each, strict=True)]
    records = [
        {
            "type": who,
            "message": {"role": who, "content": text},
            "sessionId": "elsewhere",
            "uuid": str(number),
            "timestamp": (datetime.now(UTC) - timedelta(minutes=9 - number)).isoformat(),
        }
        for number, (who, text) in enumerate(said)
    ]
    return lambda: person.load(records)


def by_backup(person, exchanges):
    other = other_home(person)
    for exchange in exchanges:
        other.talks(*exchange, "elsewhere")
    return lambda: person.run("backup", "restore", other.json("backup", "create")["path"])


@pytest.mark.parametrize("bring", [by_export, by_json_lines, by_transcript, by_backup])
@pytest.mark.parametrize(
    "prompt", [REQUEST, f"You know {FACT} so plan my meals. " + "Be brief. " * 9]
)
def test_a_turn_that_quotes_erased_text_is_turned_away_with_its_reply(person, bring, prompt):
    deliver = bring(person, [(prompt, NOTED), WORK])
    person.run("erase", person.add(FACT), "--yes")
    deliver()
    deliver()
    assert person.turns() == WORK
    assert not any(word in person.stored_bytes() for word in (b"glucos", b"diabet"))


def test_a_replayed_spool_brings_back_neither_the_prompt_nor_its_reply(person, tmp_path):
    person.run("list")
    with locked(person):
        captured(person)
    spooled = shutil.copytree(person.home / "spool", tmp_path / "spooled")
    person.run("erase", person.json("list")["results"][0]["id"], "--yes")
    person.talks(*WORK)
    shutil.copytree(spooled, person.home / "spool", dirs_exist_ok=True)
    person.run("list")
    assert person.turns() == WORK


def test_an_erasure_that_arrives_by_sync_takes_the_reply(person, tmp_path):
    other, folder = other_home(person), tmp_path / "synced"
    captured(person)
    for machine in (person, other):
        machine.run("sync", folder)
    other.run("erase", other.memos()[0]["id"], "--yes")
    for machine in (other, person):
        machine.run("sync", folder)
    assert b"glucos" not in person.stored_bytes()
