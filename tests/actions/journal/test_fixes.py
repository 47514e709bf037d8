"""An error brings back the command that once got past it."""

import pytest

from support.secrets import token

FIX = "PYTHONPATH=src pytest tests"


def traceback(line):
    error = "ModuleNotFoundError: No module named 'app'"
    return f"collected quokkas\ntests/a.py:{line}: in <module>\nE   {error}"


def fails(person, command, output, session="one"):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "session": session}
    return person.hook("PostToolUseFailure", error=f"Exit code 1\n{output}", **call).agent


def exits_0(person, command, output="3 passed", session="one", **more):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "session": session}
    response = {"stdout": output, "stderr": "", "interrupted": False, **more}
    return person.hook("PostToolUse", **call, tool_response=response).agent


def learn(person, fix=FIX):
    assert not fails(person, "pytest tests", traceback(3))
    exits_0(person, "ls tests", "a.py")
    exits_0(person, fix)


def recurs(person):
    return fails(person, "pytest tests/b.py", traceback(71), "later")


@pytest.fixture
def person(without_model):
    without_model.types("run the tests")
    return without_model


@pytest.mark.both_stores
def test_the_command_that_worked_is_shown_once_when_the_error_recurs(person):
    learn(person)
    told = recurs(person)
    assert f"The command that then worked: {FIX}" in told
    assert told.startswith("<memokeep-memory>\nHistory")
    assert not recurs(person)
    assert not fails(person, "pytest", "ModuleNotFoundError: No module named 'yaml'", "third")
    assert not fails(person, FIX, traceback(3), "third")


def test_nothing_else_of_the_output_is_kept_nor_any_credential(person):
    secret = token()
    fails(person, f"pytest tests --token {secret}", traceback(3))
    assert secret.encode() not in person.stored_bytes()
    exits_0(person, f"{FIX} --token {secret}", "3 wombats passed")
    assert "--token [credential]" in recurs(person)
    for text in (secret, "quokkas", "wombats"):
        assert text.encode() not in person.stored_bytes()


def test_a_pipe_hides_neither_the_failure_nor_its_recurrence(person):
    piped = "pytest tests 2>&1 | tail -5"
    assert not exits_0(person, piped, traceback(3))
    exits_0(person, f"PYTHONPATH=lib {piped}", traceback(3))
    exits_0(person, f"PYTHONPATH=src {piped}")
    assert "PYTHONPATH=src" in exits_0(person, piped, traceback(9), "later")
    assert not exits_0(person, "cat old.log | tail -5", traceback(9), "third")


def test_a_memo_about_an_error_is_shown_behind_a_pipe(person):
    person.add("Start Redis first", "--on-error", "ECONNREFUSED")
    assert not exits_0(person, "grep -r ECONNREFUSED src | head", "ECONNREFUSED")
    assert "Start Redis" in exits_0(person, "npm test 2>&1 | tail -5", "connect ECONNREFUSED")


def test_a_later_fix_replaces_the_earlier(person):
    learn(person)
    fails(person, "pytest tests", traceback(3))
    exits_0(person, "uv run pytest tests")
    told = recurs(person)
    assert "uv run pytest" in told
    assert "PYTHONPATH" not in told


def test_a_command_that_works_after_an_edit_or_has_not_ended_is_no_fix(person):
    fails(person, "pytest tests", traceback(3))
    exits_0(person, FIX, "", backgroundTaskId="b1")
    person.hook("PostToolUse", tool_name="Edit", tool_input={"file_path": "conftest.py"})
    exits_0(person, FIX)
    assert not recurs(person)


@pytest.mark.parametrize("options", [(), ("--everywhere",), ("--source", "replies")])
def test_nothing_is_kept_while_the_journal_is_off(person, options):
    person.run("journal", "off", *options)
    learn(person)
    assert b"ModuleNotFound" not in person.stored_bytes()


def test_nothing_is_kept_off_the_record(person):
    person.types("off the record, run the tests")
    learn(person)
    assert b"ModuleNotFound" not in person.stored_bytes()


def test_erasing_a_conversation_erases_its_fixes_and_failures(person):
    learn(person)
    fails(person, "make", "make: cc: command not found")
    person.run("journal", "erase", "--conversation", "one", "--yes")
    for text in (b"PYTHONPATH", b"command not found"):
        assert text not in person.stored_bytes()


def test_a_forgotten_fix_is_not_learned_again(person):
    learn(person)
    person.run("forget", person.memos()[0]["id"], "--yes")
    learn(person)
    assert not recurs(person)


def test_a_fix_is_not_synced(person, tmp_path):
    learn(person)
    person.add("use pnpm")
    person.run("sync", tmp_path / "synced")
    synced = "".join(path.read_text("utf-8") for path in (tmp_path / "synced").rglob("*.md"))
    assert ("pnpm" in synced, "PYTHONPATH" in synced) == (True, False)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("sed -i s/app/shop/ tests/a.py", ""),
        (f"{FIX} | head -1", "Traceback (most recent call last):"),
    ],
)
def test_an_edit_by_a_command_or_a_cut_off_failure_leaves_no_fix(person, command, output):
    fails(person, "pytest tests", traceback(3))
    exits_0(person, command, output)
    if not output:
        exits_0(person, FIX)
    assert not recurs(person)
