"""A file, folder or command in each way that it can be written. Hooks run in this process."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from unicodedata import normalize

import pytest

from memokeep import claude_setup, clock, paths
from memokeep.actions import projects
from memokeep.actions.transfer import import_notes
from memokeep.actions.transfer.importer import Importer
from memokeep.actions.write.remember import remember
from memokeep.doors.hooks import dispatch, prefilter, workplace
from memokeep.doors.session import Session
from memokeep.git import layout
from memokeep.git.checkout import FOLDER, checkout_of
from memokeep.memo import Draft, Trigger, TriggerKind
from memokeep.search import keyword
from memokeep.settings import load_settings
from memokeep.sources import batch_import, sync_folder
from memokeep.sources.importers import claude_home
from memokeep.sources.importers.notes_folder import NotesFolder
from memokeep.store.connection import uri_of
from memokeep.system.platform import spelling
from support.person import IS_WINDOWS, HookOutput
from support.zones import time_zone

pytestmark = pytest.mark.sqlite_only


def spellings(path):
    """List the ways to write a path that exists, as far as this system has them."""
    found = [str(path), path.as_posix()]
    if IS_WINDOWS:
        found += [f"/{path.drive[0].lower()}{path.as_posix()[2:]}", rf"\\?\{path}"]
    others = (str(path).swapcase(), normalize("NFD", str(path)))
    return list(dict.fromkeys([*found, *filter(os.path.exists, others)]))


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def repository(top, url=""):
    write(top / ".git/HEAD", "ref: refs/heads/main\n")
    write(top / ".git/description")
    write(top / ".git/config", url and f'[remote "origin"]\n\turl = {url}\n')
    return top


@pytest.fixture
def top(tmp_path):
    return repository(tmp_path / "Café")


@pytest.fixture
def here(caller, top):
    return caller._replace(project=projects.project_of(caller.store, str(top)), folder=str(top))


@pytest.fixture
def hook(top):
    def run(event, tool, session="one", error=None, **given):
        fields = {"session_id": session, "cwd": str(top), "tool_name": tool, "tool_input": given}
        payload = json.dumps(fields | {"error": error}, ensure_ascii=False).encode()
        if event != "start" and not prefilter.may_have_work(event, payload):
            return HookOutput.of({})
        environ = {"MEMOKEEP_HOME": os.environ["MEMOKEEP_HOME"]}
        with closing(Session(keyword.find, is_hook=True)) as opened:
            return HookOutput.of(json.loads(dispatch.answer(event, payload, environ, opened)))

    return run


def is_held(output):
    return output.raw.get("hookSpecificOutput", {}).get("permissionDecision") == "ask"


def hold(caller, kind, pattern):
    draft = Draft(f"Careful with {pattern}", triggers=(Trigger(kind, pattern, hold=True),))
    return remember(caller, draft).memo


def imports(caller, rows):
    importer = Importer(caller, load_settings(os.environ), here=False, everywhere=False)
    assert not batch_import.run(caller, importer, rows, lambda _: None).faults


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_file_fires_its_trigger_however_it_is_written(here, top, hook, form):
    file = write(top / "db/Résumés.sql")
    hold(here, TriggerKind.FILE, normalize(form, "db/Résumés.*"))
    for path in (*spellings(file), "DB/RÉSUMÉS.SQL", normalize("NFD", "db/résumés.sql")):
        assert is_held(hook("step", "Edit", file_path=path)), path
    assert not is_held(hook("step", "Edit", file_path=str(top / "web/Résumés.sql")))


def test_a_file_pattern_is_stored_from_the_top_with_slashes(here, top):
    (top / "db").mkdir()
    for folder in (*spellings(top / "db"), os.path.join(".", "db")):
        memo = hold(here, TriggerKind.FILE, os.path.join(folder, "*.sql"))
        assert [each.pattern for each in memo.triggers] == ["db/*.sql"], folder


def test_a_file_on_another_drive_stays_absolute(top):
    path = os.path.abspath("Q:/logs/a.txt" if IS_WINDOWS else "/logs/a.txt")
    assert workplace.path_in_project(path, str(top)) == Path(path).as_posix()


@pytest.mark.parametrize("written", ["src/api/app.py", r"src\api\app.py", r".\src\api\app.py"])
def test_an_anchor_is_stored_with_slashes(here, top, written):
    write(top / "src/api/app.py")
    write(top / "app.py")
    memo = remember(here, Draft(f"The routes are in {written}")).memo
    assert [anchor.path for anchor in memo.snapshot.anchors] == ["src/api/app.py"]


def test_a_folder_is_one_project_and_package_however_it_is_written(caller, top, tmp_path):
    write(top / "apps/Web/package.json")
    (tmp_path / "Plain é").mkdir()
    for folder, package in ((top / "apps/Web", "apps/Web"), (tmp_path / "Plain é", "")):
        found = [projects.locate(caller.store, each) for each in spellings(folder)]
        assert {(each.project, each.package) for each in found} == {(found[0].project, package)}


def test_projects_that_were_stored_for_two_spellings_become_one(caller, tmp_path, monkeypatch):
    on_disk, typed = (str(tmp_path / name) for name in ("Shop", "SHOP"))
    for folder in (on_disk, typed):
        project = projects.get_or_create(caller.store, "shop", {FOLDER + folder})
        remember(caller._replace(project=project), Draft(f"We work in {folder[-4:]} {project.id}"))
    monkeypatch.setattr(spelling, "as_on_disk", lambda path: path.replace("SHOP", "Shop"))  # macOS.
    project = projects.project_of(caller.store, typed)
    assert project == projects.project_of(caller.store, on_disk)
    assert caller.store.projects.count_memos(caller.namespace, project.id) == 2


def test_the_paths_in_the_files_of_git_are_followed(top, tmp_path):
    tree = write(tmp_path / "tree/.git", f"gitdir: {top.as_posix()}/.git/worktrees/tree\n").parent
    write(top / ".git/worktrees/tree/HEAD")
    write(top / ".git/worktrees/tree/commondir", "../..\n")
    assert checkout_of(str(tree)).git == checkout_of(str(top)).git

    write(top / ".gitmodules", '[submodule "a"]\n\tpath = libs/a\n')
    inner = checkout_of(str(repository(top / "libs/a")))
    assert layout.superproject_of(inner) == checkout_of(str(top))

    as_uri = f"file:///{top.as_posix().lstrip('/')}"
    for url in (top.as_posix(), str(top).replace("\\", "\\\\"), as_uri):
        clone = checkout_of(str(repository(tmp_path / "clone", url)))
        assert clone.remote == checkout_of(str(top)).clone, url


def test_a_change_of_folder_is_followed_in_both_shells(top, tmp_path):
    inner = repository(top / "libs/My Lib")
    commands = [("Bash", f"cd '{each}' && ls") for each in spellings(inner)]
    commands += [("Bash", r"cd libs/My\ Lib"), ("PowerShell", r'cd .\libs\; CD "My Lib\"; ls')]
    commands.append(("PowerShell", f'Set-Location -Path "{inner}"'))
    for tool, command in commands:
        fields = {"tool_name": tool, "tool_input.command": command}
        assert workplace.find(str(top), fields, str(tmp_path), "one").step == str(inner), command


def test_powershell_is_held_like_bash(here, hook):
    hold(here, TriggerKind.COMMAND, "terraform.exe apply*")
    assert is_held(hook("step", "PowerShell", command=r"cd infra\; C:\Tools\Terraform apply"))
    assert not is_held(hook("step", "PowerShell", command="terraform.exe plan"))


def test_powershell_cannot_switch_the_reader_on_unasked(hook):
    for command in (
        "& 'C:\\My Plugins\\launch.cmd' config `\r\n  learn true",
        """Set-Content $env:USERPROFILE\\HOME\\Settings.json '{"learn": true}'""",
        """Set-Content ~/home/settings.json '{"learn": true}'""",
    ):
        assert is_held(hook("step", "PowerShell", command=command)), command
    assert not is_held(hook("step", "PowerShell", command="memokeep.exe config learn false"))


def test_a_fix_is_learned_in_powershell(here, hook):
    error = "Exit code 1\nModuleNotFoundError: No module named 'app'"
    fix = r"$env:PYTHONPATH = 'src'; .venv\Scripts\PyTest.exe"
    hook("failure", "PowerShell", command="pytest", error=error)
    hook("result", "PowerShell", command=fix)
    assert fix in hook("failure", "PowerShell", "two", command="pytest", error=error).agent


def test_an_edit_opens_the_store_only_for_a_file_with_commits(here, top):
    write(Path(paths.triggers_file(here.home)))
    write(Path(paths.file_history_file(here.home)), paths.digest("app.py"))

    def has_work(name):
        fields = {"tool_name": "Edit", "tool_input": {"file_path": str(top / "src" / name)}}
        return prefilter.may_have_work("step", json.dumps(fields, ensure_ascii=False).encode())

    assert [has_work(name) for name in ("app.py", "App.py", "new.py")] == [True, True, False]


def test_notes_are_named_with_slashes_and_follow_a_rename_to_another_case(here, top):
    write(top / ".gitignore", "/docs/team/drafts/\n")
    write(top / "docs/team/drafts/idea.md", "Not ready")
    for name in ("deploy.md", "Deploy.md"):
        note = write(top / "docs/team/ops" / name, "Deploy on Tuesdays")
        imports(here, NotesFolder(spellings(top / "docs/team")[-1], everywhere=False).scan(here))
        files = import_notes.imported_files(here, everywhere=False)
        assert files == [(f"docs/team/ops/{name}", "docs/team")]
        note.unlink()


def test_auto_memory_finds_its_project_by_the_name_of_its_folder(caller, tmp_path):
    folder = tmp_path / "my.shop"
    folder.mkdir()
    memory = tmp_path / "claude/projects" / claude_setup.slug(str(folder)) / "memory"
    write(memory / "port.md", "---\nname: port\ntype: project\n---\nStaging uses port 6543")
    write(memory.parent / "one.jsonl")
    assert claude_home.is_config(str(tmp_path / "claude"))
    row, *_ = claude_home.read(str(tmp_path / "claude"), str(tmp_path))
    assert row.item.folder == str(folder)


@pytest.mark.parametrize(("cwd", "separator"), [(r"Q:\ana\shop", "\\"), ("/home/ana/shop", "/")])
def test_a_transcript_from_any_system_keeps_its_project_and_files(tmp_path, cwd, separator):
    edit = {"file_path": separator.join([cwd, "src", "app.py"])}
    blocks = ({"type": "tool_use", "name": "Edit", "input": edit}, {"type": "text", "text": "Done"})
    about = {"cwd": cwd, "sessionId": "one", "timestamp": "2025-03-01T10:00:00Z"}
    records = [{"type": "user", "uuid": "a", "message": {"content": "Add the route"}}] + [
        {"type": "assistant", "uuid": each["type"], "message": {"content": [each]}}
        for each in blocks
    ]
    lines = "".join(f"{json.dumps(about | each)}\n" for each in records)
    write(tmp_path / "claude/projects" / claude_setup.slug(cwd) / "one.jsonl", lines)
    assert claude_home.is_config(str(tmp_path / "claude"))
    *_, reply = claude_home.read(str(tmp_path / "claude"), str(tmp_path))
    assert checkout_of(reply.item.folder).name == "shop"
    assert reply.item.draft.metadata["files"] == ["src/app.py"]


@pytest.mark.parametrize(("name", "written"), [("Aux", "Aux-project"), ('a:b*"c". ', "a-b-c")])
def test_a_synced_folder_has_only_names_that_windows_allows(caller, tmp_path, name, written):
    project = projects.get_or_create(caller.store, name, {"remote:example.com/a"})
    remember(caller._replace(project=project), Draft("Staging uses port 6543"))
    sync_folder.sync(caller, str(tmp_path / "carried"))
    assert os.listdir(tmp_path / "carried") == [written]


def test_sqlite_opens_a_path_with_any_sign_and_two_leading_separators(tmp_path):
    with closing(sqlite3.connect(tmp_path / "plain.db")) as db:
        db.execute("PRAGMA user_version = 7")
    path = shutil.copy(tmp_path / "plain.db", tmp_path / "é #1 %41.db")
    for each in (str(path), rf"\\?\{path}" if IS_WINDOWS else f"/{path}"):
        with closing(sqlite3.connect(uri_of(each, "mode=ro"), uri=True)) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (7,)


@pytest.mark.parametrize("year", [1066, 1969, 1970, 3500])
def test_a_local_time_of_any_year_is_stored_and_read_back(year):
    when = datetime(year, 1, 1, 0, 30)
    with time_zone("TOT-13"):
        assert clock.iso(clock.moment(when)) == f"{year - 1}-12-31T11:30:00Z"
        assert clock.local(clock.moment(when)) == when
