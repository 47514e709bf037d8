"""`memokeep watch`, and Markdown by heading."""

import subprocess
from contextlib import contextmanager

import pytest

from memokeep.actions.transfer.import_notes import Document
from memokeep.sources.importers import markdown
from support.git import git
from support.person import eventually
from support.secrets import token

PAGE = "Intro line\n\n# Ops\n\n## Deploy\nRun *make ship*.\n\n```\n# no heading\n```\n\nBackups\n---\nNightly.\n"  # noqa: E501


@pytest.fixture
def person(without_model):
    return without_model


def write(person, name, text, encoding="utf-8"):
    path = person.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def sections_of(path):
    return list(markdown.read(Document(str(path))))[-1].item.sections


def notes(person):
    rows = (row for row in person.exported() if row["current"])
    return {(r["metadata"]["file"], r["metadata"]["line"]): r["content"] for r in rows}


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_sections_are_verbatim_with_their_lines_however_it_is_saved(person, encoding, ending):
    path = write(person, "a.md", PAGE.replace("\n", ending), encoding)
    assert [section[:3] for section in sections_of(path)] == [
        ("Intro line", 1, ""),
        ("## Deploy\nRun *make ship*.\n\n```\n# no heading\n```", 5, "Ops > Deploy"),
        ("Backups\n---\nNightly.", 12, "Ops > Backups"),
    ]


def test_a_long_text_without_headings_is_kept_whole_in_pieces(person):
    text = "".join(f"Paragraph {n} goes on.\n\n" for n in range(3000))
    pieces = sections_of(write(person, "a.md", text))
    assert len(pieces) > 2
    assert "\n\n".join(piece.text for piece in pieces) == text.strip()
    assert all(piece.text.startswith(text.split("\n")[piece.line - 1]) for piece in pieces)


def test_edits_become_versions_and_deletions_retire(person):
    write(person, "docs/a.md", "# Port\n5433\n# Owner\nAna\n# Old\ngone soon\n")
    other = write(person, "docs/b.txt", "plain quokka")
    assert person.json("watch", "docs", "--once")["stored"] == 4
    assert "from docs/a.md:3" in person.run("search", "owner")
    write(person, "docs/a.md", "# Port\nIt is now\n6543\n# Owner\nAna\n")
    other.unlink()
    report = person.json("watch", "docs", "--once")
    assert [report[name] for name in ("stored", "replaced", "known", "removed")] == [0, 1, 1, 2]
    assert notes(person) == {
        ("docs/a.md", 1): "# Port\nIt is now\n6543",
        ("docs/a.md", 4): "# Owner\nAna",
    }
    assert "5433" in person.run("history", "port")
    assert "5433" not in person.run("search", "port") + person.run("pack", "port")
    write(person, "docs/b.txt", "plain quokka")
    person.run("watch", "docs", "--once")
    assert person.finds("quokka") == ["plain quokka"]
    assert not person.starts().agent


def test_a_forgotten_or_erased_note_stays_so(person):
    write(person, "a.md", "# One\nquokka\n# Two\nwombat\n")
    person.run("watch", ".", "--once")
    one, two = person.exported()
    person.run("forget", one["id"], "--yes")
    person.run("erase", two["id"], "--yes")
    assert person.json("watch", ".", "--once")["stored"] == 0
    assert not notes(person)


def test_ignore_files_hidden_folders_and_links_are_respected(person, tmp_path):
    git(person.folder, "init")
    write(person, ".gitignore", "draft*\r\n/docs/build/\r\n", "utf-8-sig")
    write(person, "docs/.memokeepignore", "diary.md\n!draft-ok.md\n")
    for name in ("a", "draft", "draft-ok", "diary", "build/x", ".hidden/x", "node_modules/x"):
        write(person, f"docs/{name}.md", "text")
    (tmp_path / "outside.md").write_text("outside", encoding="utf-8")
    (person.folder / "docs/link.md").symlink_to(tmp_path / "outside.md")
    person.run("watch", "docs", "--once")
    assert {file for file, _ in notes(person)} == {"docs/a.md", "docs/draft-ok.md"}


def test_secrets_and_private_parts_stay_out_and_a_bad_file_is_named(person):
    write(person, "a.md", f"# CI\nUse {token()}\n<private>\nquokka\n</private>\n# Next\nfine\n")
    write(person, "b.md", "# Café\n", "utf-8")
    person.run("watch", ".", "--once")
    write(person, "b.md", "# Café\nlater\n", "cp1252")
    assert "b.md: Line 1 is not UTF-8" in person.refused("watch", ".", "--once")
    assert notes(person) == {
        ("a.md", 1): "# CI\nUse [credential]",
        ("a.md", 6): "# Next\nfine",
        ("b.md", 1): "# Café",
    }
    assert "no folder" in person.refused("watch", "missing", "--once")


@contextmanager
def watching(person, folder):
    """Run `memokeep watch` for the length of a block, and check that it stops cleanly."""
    command = person.command("watch", folder)
    with subprocess.Popen(
        command, cwd=person.folder, env=person.env, stderr=subprocess.PIPE, encoding="utf-8"
    ) as watcher:
        try:
            assert any("Watching" in line for line in watcher.stderr)
            yield
        finally:
            watcher.terminate()
        assert "Traceback" not in watcher.stderr.read()


def test_it_follows_changes_until_it_is_stopped(person):
    (person.folder / "docs").mkdir()
    with watching(person, "docs"):
        path = write(person, "docs/new/a.md", "quokka")
        eventually(lambda: notes(person))
        path.unlink()
        eventually(lambda: not notes(person))
        (person.folder / "docs").rename(person.folder / "away")
        write(person, "docs/b.md", "back again")
        eventually(lambda: notes(person))


def test_a_look_at_the_project_leaves_an_ignored_folder_that_was_asked_for(person):
    git(person.folder, "init")
    write(person, ".gitignore", "mine/\n")
    write(person, "mine/a.md", "Write `<private>` and `</private>`.<private why='hr'>x</private>")
    write(person, "b.md", "soon ignored")
    for folder in ("mine", "."):
        person.run("watch", folder, "--once")
    write(person, ".ignore", "b.md")
    person.run("watch", ".", "--once")
    assert notes(person) == {("mine/a.md", 1): "Write `<private>` and `</private>`."}


def test_it_follows_the_store_to_another_database(person, postgres):
    (person.folder / "docs").mkdir()
    with watching(person, "docs"):
        person.run("move", postgres.new_database())
        write(person, "docs/a.md", "quokka")
        assert eventually(lambda: notes(person)) == {("docs/a.md", 1): "quokka"}
