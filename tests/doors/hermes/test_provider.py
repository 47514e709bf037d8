"""The provider, as the real Hermes loads and calls it."""

import json
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import requirements
from support.drive_clients import turn
from support.person import ROOT, eventually
from support.reader import picks, reader, without_claude
from support.secrets import token

OWN = ("--namespace", "hermes/default")


@dataclass
class HermesSession:
    host: subprocess.Popen
    start: dict

    def call(self, method, *arguments):
        print(json.dumps([self.start, method, arguments]), file=self.host.stdin, flush=True)
        return json.loads(self.host.stdout.readline())

    def tool(self, name, **arguments):
        return json.loads(self.call("handle_tool_call", f"memokeep_{name}", arguments))

    def says(self, prompt):
        self.call("sync_all", prompt, "Noted.")

    def edits(self, action, content="", old=""):
        self.call("on_memory_write", action, "user", content, {"old_text": old})

    def knows(self):
        return json.dumps(self.tool("profile"))


@contextmanager
def hosting(person):
    python = requirements.hermes_python()
    env = person.env | {"HERMES_HOME": str(Path(person.env["HOME"], ".hermes"))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    command = [python, "-P", ROOT / "tests/support/hermes_host.py"]
    with subprocess.Popen(command, cwd=person.folder, env=env, **pipes) as host:
        yield lambda **start: HermesSession(host, start)


@pytest.fixture
def user(person):
    requirements.client("hermes")
    person.run("install", "hermes")
    return person


@pytest.fixture
def talk(user):
    with hosting(user) as begin:
        yield begin


def current(person):
    return [row["content"] for row in person.memos() if row["current"]]


def test_moving_to_portland_replaces_seattle_and_the_next_turn_sees_it(user):
    turn("hermes", user, "I live in Seattle.")
    turn("hermes", user, "I moved to Portland", "Congratulations on the move.")
    eventually(lambda: "Congratulations on the move." in user.turns())
    assert current(user) == ["I moved to Portland"]
    call = ("memokeep_search", {"query": "where I live"})
    done = turn("hermes", user, "Which city do I live in?", call=call)
    line = next(line for line in done.sent.split("\\n") if "I moved to Portland" in line)
    assert "Seattle" in line, "the memo comes with what it replaced"
    assert "Portland" in done.requests[1]["messages"][-1]["content"]
    assert {row["origin"]["client"] for row in user.exported()} == {"hermes"}


def test_what_hermes_writes_to_its_own_memory_is_mirrored_in_a_real_turn(user):
    call = ("memory", {"action": "add", "target": "user", "content": "Has a beagle called Pim"})
    turn("hermes", user, "hello", call=call)
    assert eventually(lambda: current(user)) == ["Has a beagle called Pim"]


def test_a_person_has_one_home_and_one_employer_at_a_time(user, talk):
    hermes = talk()
    hermes.says("I live in Seattle and I work at Initech.")
    for news in ("I moved to Portland.", "I moved to Denver.", "I moved to Postgres."):
        hermes.says(news)
    assert "Initech" in hermes.knows()
    hermes.says("I got a new job at Globex")
    hermes.knows()
    assert current(user) == ["I moved to Denver", "I got a new job at Globex"]
    assert "Denver" in hermes.call("prefetch_all", "Where do I live?")
    assert "Globex" in hermes.call("prefetch_all", "Where do I work?")


def test_replacements_and_removals_are_mirrored_by_a_fragment(user, talk):
    hermes = talk()
    hermes.edits("add", "Drinks oolong in the morning")
    hermes.edits("add", "Plays the viola")
    hermes.edits("replace", "Has given up caffeine", old="oolong")
    hermes.edits("remove", old="viola")
    assert "caffeine" in hermes.knows()
    assert current(user) == ["Has given up caffeine"]
    versions = hermes.tool("history", id="caffeine")["versions"]
    assert "oolong" in versions[0]


def test_the_tools_remember_correct_look_back_and_forget(user, talk):
    hermes = talk()
    user.load([{"content": "Works at Initech", "said_at": "2020-01-01", "global": True}], *OWN)
    old = user.memos()[0]["id"]
    new = hermes.tool("remember", content="Works at Globex", replaces=old)
    assert new["replaced"] == [old]
    (then,) = hermes.tool("search", query="works at", as_of="2021-01-01")["results"]
    assert "Works at Initech" in then
    assert "Globex" in hermes.tool("forget", id=new["id"])["forgotten"]
    assert hermes.tool("search", query="works at") == {"results": []}
    assert "query" in hermes.tool("search", limit=3)["error"]
    assert "No memo" in hermes.tool("forget", id="nothing")["error"]


def test_at_most_eight_memos_are_supplied(user, talk):
    things = ["roses", "beans", "leeks", "pears", "plums", "mint", "sage", "dill", "kale", "figs"]
    user.load([{"content": f"The garden has {each}"} for each in things], *OWN)
    hermes = talk()
    hermes.knows()
    assert hermes.call("prefetch_all", "what does the garden have?").count("The garden has") == 8


@pytest.mark.parametrize(
    "start", [{"agent_context": "subagent"}, {"agent_context": "cron"}, {"platform": "cron"}]
)
def test_cron_runs_and_subagents_read_and_write_nothing(user, talk, start):
    memo = user.add("I live in Seattle", "--global", *OWN)
    hermes = talk(**start)
    hermes.says("remember that I prefer tea")
    hermes.edits("add", "Plays the viola")
    assert "read-only" in hermes.tool("remember", content="Likes figs")["error"]
    assert "read-only" in hermes.tool("forget", id=memo)["error"]
    assert "Seattle" in hermes.knows()
    assert [row["content"] for row in user.exported()] == ["I live in Seattle"]


def test_each_profile_and_each_person_has_a_memory_of_their_own(user, talk):
    starts = {
        "Seattle": {},
        "Boston": {"agent_identity": "work"},
        "Denver": {"platform": "telegram", "user_id": "4111111111111111"},
        "Austin": {"platform": "telegram", "user_id": "8"},
        "Tucson": {"platform": "discord", "user_id": "8"},
    }
    for city, start in starts.items():
        talk(**start).says(f"I live in {city}.")
    for city, start in starts.items():
        known = talk(**start).knows()
        assert [each for each in starts if each in known] == [city]
    assert user.finds("live") == []


def test_when_told_to_share_all_have_the_coding_agents_memory(user, talk):
    chosen = json.dumps({"namespace": "default", "share_between_people": True})
    Path(user.env["HOME"], ".hermes/memokeep.json").write_text(chosen, encoding="utf-16")
    talk(platform="telegram", user_id="7").says("remember that I prefer tabs over spaces")
    assert "tabs" in talk(platform="telegram", user_id="8").knows()
    assert "via hermes" in user.starts().agent


def test_a_credential_is_kept_nowhere_and_the_person_is_told(user, talk):
    hermes = talk()
    hermes.says(f"remember that my token is {token()}")
    hermes.edits("add", f"Their token is {token()}")
    hermes.knows()
    assert "GitHub" in hermes.call("warnings")[0]
    assert token().encode() not in user.stored_bytes()


@pytest.mark.parametrize("script", ["cat >/dev/null", "exit 1"])
def test_a_turn_goes_on_when_memokeep_is_silent_or_broken(user, script):
    (user.home / "bin/memokeep").write_text(script, encoding="utf-8")
    with hosting(user) as begin:
        assert begin().call("prefetch_all", "where do I live?") == ""
        begin().says("I live in Seattle.")
        if script == "exit 1":
            assert "memokeep doctor" in eventually(lambda: begin().call("warnings"))[0]


def test_what_its_forms_miss_is_hinted_and_then_learned_by_the_configured_model(user):
    user, said = without_claude(user), ("We moved to Porto", "I quit Initech")
    with reader(user, picks(*said)):
        with hosting(user) as begin:
            talk = begin()
            assert "memokeep_remember" in talk.call("prefetch_all", "I never eat meat, by the way")
            for each in said:
                talk.says(f"{each} in the spring.")
            talk.says("I never eat meat, by the way")
        eventually(lambda: current(user) == list(said))
        with hosting(user) as begin:
            told = begin().call("prefetch_all", "hello")
    assert "learned 2 things" in told
    assert all(memo["global"] for memo in user.memos())
