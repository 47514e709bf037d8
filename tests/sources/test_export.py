"""An export holds everything, and its Markdown form is safe to open."""

from markdown_it import MarkdownIt


def test_an_export_restores_turns_notes_links_switches_and_erasures(without_model, tmp_path):
    person, quiet = without_model, without_model.at(tmp_path / "quiet")
    for _ in range(2):
        person.talks("yes", "Done.")
    for text in ("# Port\n5433", "# Port\n6543"):
        (person.folder / "a.md").write_text(text, encoding="utf-8")
        person.run("watch", ".", "--once")
    person.run("link", "billing", "depends_on", "Postgres")
    for text in ("quokka", "wombat"):
        person.run("erase", person.add(text), "--yes")
    person.add("wombat")
    quiet.run("journal", "off")

    second = person.with_env(MEMOKEEP_HOME=tmp_path / "second")
    second.load(person.exported())
    assert second.run("export") == person.run("export")
    assert second.starts(session="two").agent == person.starts(session="two").agent
    assert second.json("watch", ".", "--once")["known"] == 1
    assert second.at(quiet.folder).json("journal")["prompts"] is False
    assert "1 erased earlier" in second.load([{"content": "quokka"}])


def test_markdown_shows_what_is_in_use_as_text(without_model):
    person = without_model
    hostile = "<script>alert(1)</script>\n```\n# Heading ![x](http://example.com/x.png)"
    person.run("replace", person.add("<b>old</b> words"), hostile)
    person.run("forget", person.add("a forgotten one"), "--yes")
    person.add("Use pnpm", "--type", "preference", "--global")
    person.talks("why?", "Because.")
    page = MarkdownIt().render(person.run("export", "--format", "markdown"))
    for part in ("<h2>Every project", "<h3>Preferences", "Conversation one", "old&lt;/b&gt; words"):
        assert part in page
    assert not any(part in page for part in ("<script", "<img", "<b>", "<h1>Head", "forgotten"))


def test_a_first_prompt_does_not_spoil_a_restore(without_model, tmp_path):
    without_model.add("Plan first", "--on-command", "terraform apply*", "--hold")
    second = without_model.with_env(MEMOKEEP_HOME=tmp_path / "second")
    second.types("please restore my backup")
    second.load(without_model.exported())
    assert second.memos() == without_model.exported()
