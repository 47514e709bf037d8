"""Where a memo holds: in its package, and in the checkout that is being worked in."""

import re
import shlex

import pytest

from support.git import git
from support.person import ToolFailed
from support.reader import current, learn, without_claude

WEB_PORT, API_PORT = (f"the dev server runs on port {port}" for port in (3000, 8080))
VITEST = "run tests with vitest"
HOLD = "never run `terraform apply` without asking me"


def repository(person, folder, *files):
    git(folder, "init")
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("", encoding="utf-8")
    git(folder, "add", ".")
    git(folder, "commit", "--allow-empty", "-m", folder.name)
    return person.at(folder)


def launched(person):
    return person.with_env(CLAUDE_PROJECT_DIR=person.folder, CLAUDE_CODE_SESSION_ID="one")


def runs(person, command):
    return person.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})


def edits(person, path, event="PreToolUse"):
    return person.hook(event, tool_name="Edit", tool_input={"file_path": str(path)})


@pytest.fixture
def top(person):
    return repository(person, person.folder, "web/package.json", "api/pyproject.toml", "docs/a.md")


@pytest.fixture
def web(top):
    return top.at(top.folder / "web/src")


@pytest.fixture
def api(top):
    return top.at(top.folder / "api")


@pytest.mark.both_stores
def test_two_packages_each_keep_their_own_value(top, web, api):
    assert "for web" in web.types(f"remember that {WEB_PORT}").person
    assert "conflict" not in api.types(f"remember that {API_PORT}", session="two").person
    assert current(top) == [WEB_PORT, API_PORT]
    brief = api.starts(session="three").agent
    assert (API_PORT in brief, "3000" in brief, "Left out" in brief) == (True, False, False)
    for anywhere in (top, top.at(top.folder / "docs")):
        brief = anywhere.starts(session="four").agent
        assert f"{WEB_PORT} (in web/)" in brief
        assert f"{API_PORT} (in api/)" in brief
    assert api.finds("dev server port", "--type", "fact") == [API_PORT, WEB_PORT]
    assert web.finds("dev server port", "--type", "fact") == [WEB_PORT, API_PORT]


def test_a_correction_replaces_only_its_own_packages_memo(top, web, api):
    web.add(WEB_PORT), api.add(API_PORT)
    assert web.json("add", "the dev server moved to port 3001")["status"] == "replaced"
    assert current(top) == [API_PORT, "the dev server moved to port 3001"]
    assert "3001" not in api.starts().agent


def test_a_packages_memo_does_not_retire_the_whole_projects(top, web):
    whole = top.add(API_PORT)
    assert web.json("add", WEB_PORT)["conflicts"] == [whole]


def test_a_change_or_a_key_in_a_package_does_replace_the_whole_projects_memo(top, web, api):
    top.add("staging uses port 5432"), top.add("deploy to blue", "--key", "target")
    web.add("staging moved to port 6543"), web.add("deploy to green", "--key", "target")
    assert current(top) == ["staging moved to port 6543", "deploy to green"]
    assert "6543" in api.starts().agent


@pytest.mark.parametrize("file", ["tests/test_setup.py", "docs/requirements.txt", "src/a.py"])
def test_a_folder_that_is_not_built_by_itself_is_no_package(person, file):
    top = repository(person, person.folder, file)
    inside = top.at((top.folder / file).parent)
    assert "for this project" in inside.types(f"remember that {WEB_PORT}").person


def test_a_rule_is_not_offered_in_the_package_beside_its_own(web, api):
    web.talks(f"from now on {VITEST}", "I will run the tests with vitest.")
    with web.agent():
        told = api.starts(session="two").agent + api.types("run the tests", session="two").agent
        assert "vitest" not in told
        assert VITEST in web.types("run the tests", session="three").agent


def test_the_same_rule_said_in_a_second_package_holds_there_too(web, api):
    web.add(VITEST)
    assert api.json("add", VITEST)["status"] == "stored"
    assert VITEST in api.starts().agent
    first = web.memos()[0]["id"]
    web.run("forget", first, "--yes"), web.run("revert", first, "--yes")
    other_home = web.with_env(MEMOKEEP_HOME=web.folder / "other")
    other_home.add("The linter is ruff")
    other_home.load(web.exported())
    assert current(other_home).count(VITEST) == 2


def test_what_the_agent_or_the_reader_stores_has_its_package_and_an_import_has_none(top, web, api):
    with web.agent() as agent:
        agent.store(WEB_PORT)
    web.talks(f"no, {VITEST}", "Done.")
    learn(without_claude(api), VITEST)
    web.load([{"content": "Releases go out on Tuesdays"}])
    packages = [memo["metadata"].get("memokeep_package") for memo in top.memos()]
    assert packages == ["web", "web", None]


def test_an_agents_cd_does_not_narrow_what_the_person_says(top, web, api):
    launched(top).at(web.folder).types("remember that releases go out on Tuesdays")
    assert "Tuesdays" in api.starts(session="two").agent


def test_a_hold_applies_in_every_package_and_a_mere_trigger_only_in_its_own(web, api):
    web.types(f"from now on {HOLD}")
    web.add("Pass --silent", "--on-command", "make *")
    assert "permissionDecision" in str(runs(api, "terraform apply").raw)
    assert runs(api, "make all").agent == ""
    assert "--silent" in runs(web, "make all").agent


@pytest.mark.both_stores
def test_launched_above_several_repositories_the_one_worked_in_counts(person):
    shop, blog = (repository(person, person.folder / name) for name in ("shop", "blog"))
    shop.add("staging uses port 6543"), blog.add("staging uses port 7654")
    shop.add("Prices are in cents", "--on-file", "src/*.py")
    shop.add("Make needs OSD=sdl", "--on-command", "make*")
    person.types(f"from now on {HOLD}")
    above = launched(person)

    assert "OSD=sdl" in runs(above, "(cd blog && ls && cd ../shop && make)").agent
    assert "cents" in edits(above, shop.folder / "src/cart.py").agent
    edits(above, shop.folder / "src/cart.py", "PostToolUse")
    told = above.types("which port does staging use?").agent
    assert ("6543" in told, "7654" in told) == (True, False)
    assert "permissionDecision" in str(runs(above, "terraform apply").raw)
    assert "for shop" in above.types("remember that invoices are archived yearly").person
    with above.agent() as agent:
        agent.store("The linter is ruff")
    assert all(text in shop.run("list") for text in ("archived yearly", "ruff"))
    assert "7654" in above.at(blog.folder).types("which port does staging use?").agent


def test_the_server_follows_the_work_after_a_clear(person):
    shop, above = repository(person, person.folder / "shop"), launched(person)
    shop.add("staging uses port 6543")
    with above.agent() as agent:
        above.hook("SessionEnd", reason="clear")
        above.starts("clear", session="two")
        above.at(shop.folder).types("carry on", session="two")
        assert "staging uses port 6543" in agent.finds("staging port")


@pytest.mark.parametrize("switched_off", ["above", "shop"])
def test_a_switch_in_either_folder_keeps_the_work_out(person, switched_off):
    shop = repository(person, person.folder / "shop")
    (shop if switched_off == "shop" else person).run("off")
    launched(person).at(shop.folder).talks("remember that staging uses port 6543", "Noted.")
    with launched(person).agent() as agent, pytest.raises(ToolFailed, match="switched off"):
        agent.store("The linter is ruff")
    assert person.exported() == []


@pytest.mark.both_stores
def test_a_submodule_has_its_parents_memos_too(top, web, tmp_path):
    library = repository(top, tmp_path / "library")
    git(top.folder, "-c", "protocol.file.allow=always", "submodule", "add", library.folder, "lib")
    top.add("Releases go out on Tuesdays"), web.add(WEB_PORT), library.add("The API is frozen")
    top.add("Vendored code keeps its licence", "--on-file", "lib/*.c")
    inside = top.at(top.folder / "lib")
    brief = inside.starts().agent
    assert ("Tuesdays" in brief, "frozen" in brief, "3000" in brief) == (True, True, False)
    assert "Releases go out on Tuesdays" in inside.finds("releases")
    assert "licence" in edits(inside, inside.folder / "a.c").agent
    assert "Tuesdays" not in library.starts().agent


def test_an_unrelated_repository_inside_another_gets_none_of_its_memos(top):
    top.add("Releases go out on Tuesdays")
    assert repository(top, top.folder / "scratch").starts().agent == ""


def test_a_worktree_entered_in_mid_conversation_is_followed(top):
    top.add("Docs wrap at 100", "--on-file", "docs/*.md")
    folder = top.folder / ".claude/worktrees/fix"
    git(top.folder, "worktree", "add", "-b", "fix", folder)
    inside = launched(top).at(folder)
    launched(top).types("rewrite the guide in a worktree")
    inside.hook("PostToolUse", tool_name="EnterWorktree")
    with launched(top).agent() as agent:
        agent.store("The guide in docs/a.md is generated")
    assert "wrap at 100" in edits(inside, folder / "docs/a.md").agent
    edits(inside, folder / "docs/a.md", "PostToolUse")
    inside.gets_reply("Rewritten.")
    *_, memo, reply = top.exported()
    assert (reply["metadata"]["branch"], reply["metadata"]["files"]) == ("fix", ["docs/a.md"])
    assert memo["branch"] == "fix"


@pytest.mark.both_stores
def test_a_renamed_folder_is_offered_its_old_memos(person, tmp_path):
    old = person.at(tmp_path / "my notes")
    old.add("staging uses port 6543")
    assert "still exists" in person.refused("adopt", old.folder)
    new = person.at(old.folder.rename(tmp_path / "renamed"))
    assert "1 memo" in new.run("adopt")
    assert "adopt" in new.attempt("status").stderr
    command = re.search(r"`\S+ (adopt .*?)`", new.starts().person)[1]
    assert "adopt" not in new.starts(session="two").person
    assert "Nothing is stored" in new.refused("adopt", tmp_path / "never")
    new.run(*shlex.split(command))
    assert "6543" in new.starts().agent
    assert person.at(old.folder).starts().agent == ""


def test_a_look_into_a_submodule_does_not_move_the_conversation(top, tmp_path):
    library = repository(top, tmp_path / "library")
    git(top.folder, "-c", "protocol.file.allow=always", "submodule", "add", library.folder, "lib")
    edits(launched(top), top.folder / "lib/a.c", "PostToolUse")
    with launched(top).agent() as agent:
        agent.store("Releases go out on Tuesdays")
    assert "Tuesdays" in top.run("list")


def test_the_launch_folders_hold_applies_in_a_repository_that_is_switched_off(person):
    repository(person, person.folder / "my shop").run("off")
    person.types(f"from now on {HOLD}")
    assert "permissionDecision" in str(runs(person, 'cd "my shop"; terraform apply').raw)


def test_erasing_a_repositorys_memo_reaches_the_turns_that_the_launch_folder_keeps(person):
    shop, above = repository(person, person.folder / "shop"), launched(person)
    above.at(shop.folder).types("our customer Zorblax is about to cancel, so hurry up")
    with above.agent() as agent:
        memo = agent.store("Zorblax, a customer, may soon cancel")
    above.at(shop.folder).gets_reply("I will hurry, for the sake of Zorblax.")
    shop.run("erase", memo, "--yes")
    assert not any("sake" in turn for turn in person.turns())
