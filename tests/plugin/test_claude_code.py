"""The plugin inside the real Claude Code. Only the model is scripted."""

import json
import re
import shutil
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

from memokeep import claude_setup
from support import requirements
from support.drive_claude import converse, isolated_env, stand_in_api
from support.git import git
from support.machine import clean_copy, run
from support.person import Person, eventually

CLAUDE = shutil.which("claude")
PORT = "staging uses port 6543"
TOOLS = "mcp__plugin_memokeep_memokeep"
# A headless client gives a server two seconds and then goes on without it, unless a hook needs it.
WAIT_FOR_THE_SERVER = {
    "type": "mcp_tool",
    "server": "plugin:memokeep:memokeep",
    "tool": "memos_timeline",
    "input": {"namespace": "empty"},
    "timeout": 60,
}


@pytest.fixture(scope="module", autouse=True)
def _real_claude():
    requirements.client("claude")


def approve(tool_input):
    return {"behavior": "allow", "updatedInput": tool_input}


@dataclass(frozen=True)
class Client:
    person: Person
    home: Path

    def plugin(self, *arguments):
        with stand_in_api() as (url, _):
            env = isolated_env(self.home, url, self.person.env)
            return run(CLAUDE, "plugin", *arguments, cwd=self.person.folder, env=env)

    def says(self, prompt, *script, allow=(), **hooks):
        conversation = converse(
            Path(CLAUDE),
            prompt,
            home=self.home,
            cwd=self.person.folder,
            env=self.person.env,
            script=script,
            client_args=options(allow, **hooks),
        )
        assert conversation.returncode == 0, conversation.stderr
        return conversation

    def says_and_approves(self, prompt, *script, decide=approve):
        """Host the client as an editor does, with a person who decides. Returns what was asked."""
        hosted = "-p --verbose --input-format stream-json --output-format stream-json"
        command = [CLAUDE, *hosted.split(), "--permission-prompt-tool", "stdio", *options()]
        asked = []
        with (
            stand_in_api(script) as (url, _),
            subprocess.Popen(
                command,
                cwd=self.person.folder,
                env=isolated_env(self.home, url, self.person.env),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
            ) as client,
        ):

            def send(**message):
                print(json.dumps(message), file=client.stdin, flush=True)

            deadline = threading.Timer(120, client.kill)
            deadline.daemon = True
            deadline.start()
            send(type="user", message={"role": "user", "content": prompt})
            for event in map(json.loads, client.stdout):
                if event["type"] == "control_request":
                    asked.append(event["request"]["tool_name"])
                    decision = decide(event["request"]["input"])
                    to = {"subtype": "success", "request_id": event["request_id"]}
                    send(type="control_response", response=to | {"response": decision})
                elif event["type"] == "result":
                    client.stdin.close()
            deadline.cancel()
        return asked


def options(allow=(), **hooks):
    hooks["UserPromptSubmit"] = WAIT_FOR_THE_SERVER
    chosen = {
        "permissions": {"allow": allow},
        "hooks": {event: [{"hooks": [hook]}] for event, hook in hooks.items()},
    }
    return ["--permission-mode", "default", "--settings", json.dumps(chosen)]


@pytest.fixture(scope="module")
def marketplace(tmp_path_factory):
    return clean_copy(tmp_path_factory.mktemp("marketplace"))


@pytest.fixture
def client(person, marketplace, tmp_path):
    # As an editor hosts it. Left to itself, a client without a terminal counts as a script's.
    installed = Client(person.with_env(CLAUDE_CODE_ENTRYPOINT="sdk-ts"), tmp_path)
    installed.plugin("marketplace", "add", marketplace)
    installed.plugin("install", "memokeep@memokeep")
    return installed


def calls(tool, **arguments):
    return {"tool": f"{TOOLS}__memos_{tool}", "input": arguments}


def sent(request):
    return json.dumps(request["messages"], ensure_ascii=False)


def denied(conversation):
    """A headless client denies whatever it would have asked the person about."""
    results = [event for event in conversation.events if event["type"] == "result"]
    return [each["tool_name"] for result in results for each in result["permission_denials"]]


def replies(conversation):
    assert denied(conversation) == []
    results = conversation.tool_results()
    assert [result for result in results if result.get("is_error")] == []
    return [json.dumps(result["content"]) for result in results]


def test_the_plugin_and_its_marketplace_are_valid(newcomer, marketplace, tmp_path):
    for manifest in (marketplace, marketplace / ".claude-plugin/plugin.json"):
        Client(newcomer, tmp_path).plugin("validate", "--strict", manifest)


def test_a_fact_said_in_one_conversation_reaches_the_next_and_its_subagent(client):
    first = client.says(f"remember that {PORT}")
    assert "Do not store it again" in sent(first.requests[0])
    assert "Memokeep remembered" in json.dumps(first.events)

    task = {"description": "Look", "prompt": "Survey the code", "subagent_type": "general-purpose"}
    second = client.says("good morning", {"tool": "Agent", "input": task})
    assert PORT in sent(second.requests[0])
    subagent = [each for each in second.requests if "good morning" not in sent(each)]
    assert task["prompt"] in sent(subagent[0])
    assert PORT in sent(subagent[0])

    client.plugin("uninstall", "memokeep@memokeep")
    assert client.person.finds("staging") == [PORT]


def test_each_command_expands_when_typed_bare_and_its_tool_runs_unasked(client):
    for typed, expanded, step in [
        (f"/memos {PORT}", f"<fact>{PORT}</fact>", calls("store", content=PORT)),
        ("/recall $staging", "<query>$staging</query>", calls("search", query="staging")),
        ("/forget the port", "<what>the port</what>", calls("forget", what="the port")),
        ("/revert that", "<what>that</what>", calls("revert", what="that")),
        ("/timeline 5", "<limit>5</limit>", calls("timeline", limit=5)),
    ]:
        conversation = client.says(typed, step)
        assert expanded in sent(conversation.requests[0])
        (reply,) = replies(conversation)
        assert PORT in reply
    (memo,) = client.person.exported()
    assert (memo["content"], memo["current"], memo["origin"]["source"]) == (PORT, True, "user")


def test_the_agent_changes_the_store_without_asking(client):
    person = client.person
    old, unwanted, mistaken = map(person.add, (PORT, "we indent with tabs", "logs go to syslog"))
    conversation = client.says(
        "tidy up",
        calls("store", content="we use pnpm"),
        calls("supersede", id=old, content="staging uses port 7000"),
        calls("forget", what=unwanted, confirm=True),
        calls("revert", what=mistaken, confirm=True),
    )
    assert len(replies(conversation)) == 4
    current = {memo["content"]: memo for memo in person.memos() if memo["current"]}
    assert current.keys() == {"we use pnpm", "staging uses port 7000"}
    # By this name the server knows that the client has asked before an erasure.
    assert current["we use pnpm"]["origin"]["client"] == "claude-code"


def test_erasing_takes_the_persons_approval_and_no_rule_or_hook_can_stand_in(client):
    person = client.person
    erase = calls("erase", id=person.add("the codename is zanzibar"))
    decision = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
    yes = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': decision})}'"}

    unapproved = client.says("erase it", erase, allow=[TOOLS, erase["tool"]], PermissionRequest=yes)
    assert denied(unapproved) == [erase["tool"]]
    assert b"zanzibar" in person.stored_bytes()

    assert client.says_and_approves("erase it", erase) == [erase["tool"]]
    assert b"zanzibar" not in person.stored_bytes()


def test_a_memo_reaches_the_model_at_its_command_file_and_error(client):
    person = client.person
    person.run("config", "brief_tokens", "0")
    (person.folder / "net.py").write_text("pass\n", encoding="utf-8")
    memos = ["run make only with OSD=sdl", "net.py is generated", "that folder is made by setup"]
    person.add(memos[0])
    person.add(memos[1])
    person.add(memos[2], "--on-error", "No such file or directory")
    conversation = client.says(
        "go ahead",
        {"tool": "Bash", "input": {"command": "make --version >/dev/null 2>&1; true"}},
        {"tool": "Read", "input": {"file_path": str(person.folder / "net.py")}},
        {"tool": "Bash", "input": {"command": "ls absent-folder"}},
        allow=["Bash"],
    )
    seen = [[sent(request).count(memo) for memo in memos] for request in conversation.requests]
    assert seen == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]


def test_a_held_command_waits_for_the_person_even_though_a_rule_allows_it(client):
    person = client.person
    person.add("check with me first", "--on-command", "touch held*", "--hold")
    held, free = (
        {"tool": "Bash", "input": {"command": f"touch {name}"}} for name in ("held", "free")
    )
    assert denied(client.says("go ahead", held, free, allow=["Bash"])) == ["Bash"]
    assert [path.name for path in person.folder.iterdir()] == ["free"]
    assert client.says_and_approves("go ahead", held) == ["Bash"]
    assert (person.folder / "held").exists()


def test_work_is_journaled_handed_over_and_known_again_in_the_transcripts(client):
    person, reply = client.person, "The login test passes now."
    write = {"file_path": str(person.folder / "login.py"), "content": "TOOL_OUTPUT = 1"}
    steps = ({"tool": "Write", "input": write}, {"text": reply})
    first = client.says("make the login test pass", *steps, allow=["Write"])
    assert "keeps a journal" in json.dumps(first.events)
    second = client.says("off the record, where were we?", {"text": "With your quokka."})
    for part in ("make the login test pass", reply, "Files edited: login.py"):
        assert part in sent(second.requests[0])
    assert person.turns() == ["make the login test pass", reply]

    report = person.json("import", "--claude")
    assert (report["stored"], report["known"]) == (0, 2)
    latecomer = person.with_env(MEMOKEEP_HOME=client.home / "second")
    latecomer.run("import", "--claude")
    assert latecomer.turns() == person.turns()
    assert "Files edited: login.py" in latecomer.starts(session="new").agent


def test_a_correction_in_passing_is_hinted_stored_and_briefed(client):
    first = client.says("no, always use uv", calls("store", content="always use uv"))
    assert "save their exact words with memos_store" in sent(first.requests[0])
    assert "call memos_store at once" in json.dumps(first.requests[-1])
    assert "most often first:\\n- always use uv" in sent(client.says("hello").requests[0])


def test_learn_asks_imports_the_transcripts_and_then_reads_in_the_background(client):
    person = client.person
    client.says("no, always use uv")
    shutil.rmtree(person.home)  # As if that was said before the plugin was installed.
    previewed = client.says("/learn", calls("learn_preview"), calls("learn"), allow=[TOOLS])
    assert "transcripts first: 1 prompt" in json.dumps(previewed.tool_results()[0])
    by_shell = {"tool": "Bash", "input": {"command": " ".join(person.command("config learn true"))}}
    assert denied(previewed) == [f"{TOOLS}__memos_learn"]
    assert denied(client.says("/learn", by_shell, allow=["Bash"])) == ["Bash"]

    def picks(quote):
        statements = [{"prompt": 1, "quote": quote}]
        return {"tool": "StructuredOutput", "input": {"statements": statements}}

    steps = (calls("learn", import_transcripts=True), picks("always use uv"))
    assert client.says_and_approves("/learn", *steps) == [f"{TOOLS}__memos_learn"]
    assert [memo["content"] for memo in person.memos()] == ["always use uv"]
    assert person.json("import", "--claude")["stored"] == 0

    with stand_in_api([{"text": "Right."}, picks("never mock the database")]) as (url, _):
        env = isolated_env(client.home, url, person.env)
        said = run(CLAUDE, "-p", "never mock the database", cwd=person.folder, env=env)
        assert "Right." in said
        eventually(lambda: len(person.memos()) == 2)
    assert "never mock the database" in client.person.starts(session="next").person


def test_auto_memory_is_taken_in_and_the_model_sees_it_once(client):
    slug = re.sub(r"\W|_", "-", str(client.person.folder))
    folder = client.home / ".claude/projects" / slug / "memory"
    topic = f"---\nname: db\ndescription: The port\nmetadata:\n  type: project\n---\n\n{PORT}\n"
    written = {"db.md": topic, "MEMORY.md": f"- [DB](db.md) — {PORT}\n"}
    steps = [
        {"tool": "Write", "input": {"file_path": str(folder / name), "content": text}}
        for name, text in written.items()
    ]
    client.says("go ahead", *steps, allow=["Write"])
    assert client.person.finds("staging") == [PORT]
    assert json.dumps(client.says("which port does staging use?").requests[0]).count(PORT) == 1


@pytest.mark.parametrize("name", ["go \N{ROCKET}", "/".join(["long name " * 9 + "\N{ROCKET}"] * 3)])
def test_the_client_names_a_projects_folder_as_memokeep_expects(client, name):
    person = client.person.at(client.home / name)
    Client(person, client.home).says("hello")
    (folder,) = (client.home / ".claude/projects").iterdir()
    assert folder.name == claude_setup.slug(str(person.folder))


def test_what_is_typed_into_dialogs_is_journaled_and_not_imported_twice(client):
    def decide(tool_input):
        if "questions" in tool_input:
            return approve(tool_input | {"answers": {"Which installer?": "pnpm, as ever"}})
        wording = "The user provided the following reason for the rejection: never touch that"
        refusal = f"The user doesn't want to proceed with this tool use. {wording}"
        return {"behavior": "deny", "message": refusal}

    choices = [{"label": name, "description": name} for name in ("npm", "yarn")]
    question = {"question": "Which installer?", "header": "Tool", "options": choices}
    asks = {"tool": "AskUserQuestion", "input": {"questions": [question | {"multiSelect": False}]}}
    touches = {"tool": "Bash", "input": {"command": "touch lock"}}
    client.says_and_approves("set it up", asks, touches, {"text": "Done."}, decide=decide)
    expected = ["set it up", "Which installer?", "pnpm, as ever", "never touch that", "Done."]
    assert sorted(client.person.turns()) == sorted(expected)
    assert client.person.json("import", "--claude")["known"] == len(expected)


def test_a_fix_and_a_commit_reach_the_agent_at_the_error_and_the_edit(client):
    folder = client.person.folder
    (folder / "run.sh").write_text('echo "${MODE:?error: it is not set}"\n', encoding="utf-8")
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Read the mode\n\nA default once wiped the staging quokkas.")
    client.person.run("import", "--git")

    def runs(command):
        return {"tool": "Bash", "input": {"command": command}}

    client.says("try it", runs("sh run.sh"), runs("MODE=dry sh run.sh"), allow=["Bash"])
    path = {"file_path": str(folder / "run.sh")}
    edit = {"tool": "Edit", "input": path | {"old_string": "echo", "new_string": "printf"}}
    steps = [runs("sh run.sh 2>&1 | tail -5"), {"tool": "Read", "input": path}, edit]
    later = client.says("go on", *steps, allow=["Bash", "Edit"])
    assert "The command that then worked: MODE=dry sh run.sh" in sent(later.requests[1])
    assert "wiped the staging quokkas" not in sent(later.requests[-2])
    assert "wiped the staging quokkas" in sent(later.requests[-1])


def test_a_scripts_run_stores_only_an_opening_request_and_leaves_the_handoff_alone(client):
    script = Client(client.person.with_env(CLAUDE_CODE_ENTRYPOINT=""), client.home)
    client.says("make the login test pass", {"text": "Half of it passes."})
    triage = script.says("You are a log triage bot. From now on, reply only with JSON. Fix this.")
    script.says(f"remember that {PORT}")
    assert "login test" not in sent(triage.requests[0])
    assert [memo["content"] for memo in client.person.memos()] == [PORT]
    brief = client.person.starts(session="next").agent
    assert ("login test" in brief, "triage" in brief) == (True, False)


def test_a_prompt_that_the_agent_has_scheduled_is_known_when_it_comes(client):
    job = {"cron": "0 9 * * *", "prompt": f"remember that {PORT}"}
    done = client.says("check daily", {"tool": "CronCreate", "input": job}, allow=["CronCreate"])
    assert len(replies(done)) == 1
    assert client.person.types(job["prompt"], session=done.events[-1]["session_id"]).raw == {}


def test_triggers_and_the_branch_follow_the_agent_into_a_worktree(client):
    person = client.person
    (person.folder / "docs").mkdir()
    (person.folder / "docs/guide.md").write_text("Hello", encoding="utf-8")
    for command in (["init"], ["add", "."], ["commit", "-m", "first"]):
        git(person.folder, *command)
    person.add("Docs wrap at 100", "--on-file", "docs/*.md")
    person.run("config", "brief_tokens", "0")
    read = {"file_path": str(person.folder / ".claude/worktrees/fix/docs/guide.md")}
    steps = ({"tool": "EnterWorktree", "input": {"name": "fix"}}, {"tool": "Read", "input": read})
    done = client.says("go", *steps, calls("store", content=PORT), allow=["EnterWorktree"])
    assert "Docs wrap at 100" in sent(done.requests[-1])
    *_, memo, reply = person.exported()
    assert memo["branch"] == reply["metadata"]["branch"] == "worktree-fix"
