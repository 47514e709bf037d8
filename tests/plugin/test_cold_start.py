"""Each kind of process works when it starts from nothing.

Other tests fork theirs with every module imported, which would hide a missing or circular import.
"""

import json
import re
import subprocess

import pytest

from memokeep.doors.cli import cli
from support.person import ROOT

PORT = "staging uses port 6543"
MAKE = "run `make` only with OSD=sdl"
REDIS = "an ECONNREFUSED in tests means Redis is down"
TOOL = "mcp__plugin_memokeep_memokeep__memos_"

pytestmark = pytest.mark.no_fork


def test_every_hook_command_does_its_job(without_model, monkeypatch):
    person, commands, run = without_model, set(), subprocess.run

    def noting(command, **options):
        commands.add(command[-1])
        return run(command, **options)

    def decision(tool):
        output = person.hook("PreToolUse", tool_name=TOOL + tool).raw["hookSpecificOutput"]
        return output["permissionDecision"]

    monkeypatch.setattr(subprocess, "run", noting)
    person.add(MAKE)
    person.add(REDIS)
    make = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(person.folder / "login.py")}}

    assert PORT in person.types(f"remember that {PORT}. Now fix the login").person
    assert MAKE in person.hook("PreToolUse", **make).agent
    assert REDIS in person.hook("PostToolUseFailure", error="connect ECONNREFUSED", **make).agent
    assert REDIS not in person.hook("PostToolUse", tool_response={"stdout": "ok"}, **make).agent
    assert (decision("store"), decision("erase")) == ("allow", "ask")
    assert PORT in person.hook("SubagentStart", agent_id="a").agent
    person.hook("PostToolUse", **edit)
    person.hook("PostToolUse", tool_name="EnterWorktree")
    person.hook("PreToolUse", tool_name="CronCreate", tool_input={"prompt": "remember that it's 9"})
    assert person.types("remember that it's 9").person == ""
    person.gets_reply("The session cookie had no path.")
    assert person.hook("SessionEnd", reason="other").raw == {}
    brief = person.starts(session="two").agent
    assert all(part in brief for part in (PORT, "login.py", "The session cookie had no path."))
    answered = {"answers": {"Anything else?": f"remember that {PORT}"}}
    assert (
        PORT
        in person.hook("PostToolUse", tool_name="AskUserQuestion", tool_response=answered).person
    )
    assert not (person.home / "memokeep.log").exists()

    manifest = json.loads((ROOT / "hooks/hooks.json").read_bytes())["hooks"]
    groups = [group for groups in manifest.values() for group in groups]
    assert {hook["command"] for group in groups for hook in group["hooks"]} <= commands


def test_the_server_answers_over_stdio_and_its_worker_answers_hooks(person):
    money, question = "Money is stored as integer cents", "how do we represent prices?"
    with person.agent() as agent:
        agent.store(money)
        assert agent.finds(question) == [money]
        assert money in person.types("how do we represent prices and currency amounts?").agent


def test_each_module_of_commands_can_be_the_first_to_be_imported(without_model):
    commands = [cli.get_command(None, name) for name in cli.list_commands(None)]
    by_module = {each.callback.__module__: each.name for each in commands if each.callback}
    for name in by_module.values():
        assert re.match(f"Usage: memokeep {name}", without_model.run(name, "--help"))
