"""`import --claude` finds the instructions and the auto memory that the client would load."""

import json

import pytest

from memokeep import claude_setup
from support.secrets import token

TOPIC = """---
description: {about}
metadata:
  type: feedback
  modified: 2024-03-05T12:00:00Z
---
{text}"""


@pytest.fixture
def person(without_model):
    return without_model


@pytest.fixture
def config(tmp_path):
    (folder := tmp_path / ".claude").mkdir()
    return folder


def write(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")


def memory_of(config, folder):
    return config / "projects" / claude_setup.slug(str(folder)) / "memory"


def stored(person):
    return {row["content"]: row for row in person.exported() if row["current"]}


@pytest.mark.parametrize(
    ("path", "slug"), [("/a/\N{ROCKET}_b", "-a----b"), ("/" + "a" * 199, "-" + "a" * 199)]
)
def test_a_slug_counts_utf16_units(path, slug):
    assert claude_setup.slug(path) == slug


@pytest.mark.parametrize(
    "name",
    [
        "go \N{ROCKET}",
        pytest.param("/".join(["long name " * 9 + "x"] * 3), marks=pytest.mark.posix),
    ],
)
def test_auto_memory_reaches_a_project_with_an_odd_path(person, tmp_path, config, name):
    shop = person.at(tmp_path / name)
    write(memory_of(config, shop.folder), {"db.md": TOPIC.format(about="a", text="quokka")})
    assert "guess" not in person.run("import", "--claude")
    assert (shop.finds("quokka"), person.finds("quokka")) == (["quokka"], [])


def test_rules_nested_files_and_includes_are_read_and_the_rest_is_named(person, tmp_path, config):
    write(config, {"rules/deep/own.md": "own rule", "CLAUDE.md": "@~/mine.md"})
    write(tmp_path, {"mine.md": "own include", "diary.md": "diary", "CLAUDE.md": "above"})
    main = "See @docs/a.md, @package.json and @../diary.md\n`@docs/no.md`\n```\n@docs/no.md\n```"
    files = {
        "CLAUDE.md": main,
        "docs/a.md": "included @b\\ c.md#top",
        "docs/b c.md": "included in turn @a.md",
        "docs/no.md": "only named in code",
        "package.json": "{}",
        ".claude/rules/api/style.md": "---\npaths: src/**\n---\nscoped rule",
        ".claude/agent-memory/tester/MEMORY.md": "a subagent's",
        ".claude/settings.json": {"claudeMdExcludes": ["**/old/CLAUDE.md"]},
        "web/CLAUDE.md": "nested",
        ".github/CLAUDE.md": "in a hidden folder",
        "old/CLAUDE.md": "excluded",
        "node_modules/x/CLAUDE.md": "a dependency's",
    }
    write(person.folder, files)
    report = person.run("import", "--claude")
    found = stored(person)
    assert {text for text, row in found.items() if row["global"]} == {
        "own rule",
        "own include",
        "@~/mine.md",
    }
    assert {text for text, row in found.items() if not row["global"]} == {
        *(main, files["docs/a.md"], files["docs/b c.md"], "above"),
        *("paths: src/**", "scoped rule", "a subagent's", "nested", "in a hidden folder"),
    }
    for name in ("package.json", "diary.md", "claudeMdExcludes"):
        assert name in report
    approved = {str(person.folder): {"hasClaudeMdExternalIncludesApproved": True}}
    write(tmp_path, {".claude.json": {"projects": approved}})
    assert person.json("import", "--claude")["stored"] == 1


def test_the_brief_repeats_no_rule_that_the_client_loads_at_the_start(person):
    always, scoped = "Never squash commits on main.", "Every route needs a schema."
    rules = {"a.md": always, "b.md": f"---\npaths: api/**\n---\n{scoped}"}
    write(person.folder / ".claude/rules", rules)
    person.add(always)
    person.add(scoped)
    brief = person.starts().agent
    assert (always in brief, scoped in brief) == (False, True)


def test_any_topic_is_a_memo_with_its_date_and_is_briefed_by_its_description(person, config):
    long_text = "Run the slow suite before a release. " * 200
    topics = {
        "long.md": TOPIC.format(about="What a release needs", text=long_text),
        "team/key.md": TOPIC.format(about="How CI signs in", text=f"CI uses {token()}"),
        "plain.md": "Lunch is at noon",
        "logs/day.md": "a log",
    }
    write(memory := memory_of(config, person.folder), topics | {"MEMORY.md": "- [Lunch](plain.md)"})
    report = person.run("import", "--claude")
    found = stored(person)
    assert {text: row["type"] for text, row in found.items()} == {
        long_text.strip(): "preference",
        "CI uses [credential]": "preference",
        "Lunch is at noon": "fact",
        "a log": "note",
    }
    assert found["CI uses [credential]"]["said_at"] == "2024-03-05T12:00:00Z"
    assert ("key.md" in report, "day.md" in report) == (True, True)
    brief = person.starts().agent
    assert ("What a release needs" in brief, "slow suite" in brief) == (True, False)

    write(memory, {"long.md": TOPIC.format(about="a", text="By hand").replace("2024", "2023")})
    person.run("import", "--claude")
    assert stored(person).keys() & {"By hand", long_text.strip()} == {"By hand"}


@pytest.mark.parametrize("is_own_setting", [True, False])
def test_a_moved_folder_is_followed_on_import_and_live(person, tmp_path, config, is_own_setting):
    settings = config / "settings.json" if is_own_setting else ".claude/settings.local.json"
    write(person.folder, {settings: {"autoMemoryDirectory": "~/moved"}})
    write(tmp_path, {"moved/a.md": TOPIC.format(about="a", text="quokka")})
    person.run("import", "--claude")
    write(tmp_path, {"moved/sub/b.md": TOPIC.format(about="b", text="wombat")})
    person.starts()
    assert {text: row["global"] for text, row in stored(person).items()} == dict.fromkeys(
        ("quokka", "wombat"), is_own_setting
    )


def test_a_repository_moves_auto_memory_only_once_it_is_trusted(person, tmp_path, config):
    write(person.folder, {".claude/settings.json": {"autoMemoryDirectory": "~/diary"}})
    write(tmp_path, {"diary/a.md": TOPIC.format(about="a", text="quokka")})
    assert person.json("import", "--claude")["stored"] == 0
    trusted = {str(person.folder): {"hasTrustDialogAccepted": True}}
    write(config, {".claude.json": {"projects": trusted}})
    assert person.json("import", "--claude")["stored"] == 1


@pytest.mark.posix
def test_links_lead_neither_out_of_the_project_nor_round_in_circles(person, tmp_path, config):
    write(tmp_path, {"diary/a.md": "quokka"})
    write(rules := person.folder / ".claude/rules", {"own.md": "a rule"})
    for name, target in {"a": rules, "b": rules, "shared": tmp_path / "diary"}.items():
        (rules / name).symlink_to(target)
    (rules.parent / "agent-memory").symlink_to(tmp_path / "diary")
    write(person.folder, {".claude/settings.local.json": {"autoMemoryDirectory": "~"}})
    assert "files outside their project" in person.run("import", "--claude")
    person.starts()
    assert list(stored(person)) == ["a rule"]


@pytest.mark.parametrize("removal", ["forget", "erase"])
def test_a_topic_whose_notes_were_partly_taken_back_stays_notes(person, config, removal):
    text = TOPIC.format(about="a", text="# One\nquokka\n# Two\nwombat")
    write(memory := memory_of(config, person.folder), {"a.md": text})
    write(memory, {"b.md": TOPIC.format(about="b", text="numbat")})
    person.run("watch", memory, "--once")
    person.run(removal, stored(person)["# One\nquokka"]["id"], "--yes")
    person.run("import", "--claude")
    assert (person.finds("quokka"), person.finds("wombat")) == ([], ["# Two\nwombat"])
    assert [r["type"] for r in person.exported() if r["current"] and "numbat" in r["content"]] == [
        "preference"
    ]


def test_a_forgotten_global_note_does_not_come_back_in_a_global_topic(person, config):
    text = TOPIC.format(about="a", text="# One\nquokka\n# Two\nwombat")
    write(memory := memory_of(config, person.folder), {"a.md": text})
    person.run("watch", memory, "--once", "--global")
    person.run("forget", stored(person)["# One\nquokka"]["id"], "--yes")
    person.run("import", memory, "--global")
    assert person.finds("quokka") == []


def test_what_was_written_off_the_record_reaches_no_other_project_or_import(
    person, tmp_path, config
):
    write(config, {"settings.json": {"autoMemoryDirectory": "~/moved"}})
    person.add("Staging uses port 6543")
    person.types("don't record this conversation")
    write(tmp_path, {"moved/a.md": TOPIC.format(about="a", text="quokka")})
    person.gets_reply("Noted.")
    person.at(tmp_path / "other").starts(session="two")
    assert person.json("import", "--claude")["off"] == 1
    assert b"quokka" not in person.stored_bytes()


def test_a_topic_that_is_imported_alone_keeps_its_name_within_the_folder(person, config):
    topics = {name: TOPIC.format(about="a", text=name) for name in ("a.md", "sub/a.md")}
    write(memory := memory_of(config, person.folder), topics | {"MEMORY.md": ""})
    person.run("import", memory)
    write(memory, {"sub/a.md": TOPIC.format(about="a", text="edited")})
    person.run("import", memory / "sub/a.md")
    assert set(stored(person)) == {"a.md", "edited"}


def test_a_copy_of_auto_memory_under_any_name_keeps_a_topics_status_and_properties(person):
    topic = "---\nname: a\ntype: project\nstatus: on hold\nowner: Ana\n---\nThe quokka rollout"
    write(person.folder, {"backup/a.md": topic})
    person.run("import", "backup")
    assert "status: on hold" in person.starts().agent
    assert "owner: Ana" in stored(person)["The quokka rollout"]["metadata"]["properties"]
