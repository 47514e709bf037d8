"""The manual covers all that the product offers, and its links and commands are real."""

import re
import shlex

import click

from memokeep import limits
from memokeep.doors.cli import cli
from memokeep.memo import MemoType, Status
from memokeep.settings import Choices
from support.person import ROOT

REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = {page: page.read_text(encoding="utf-8") for page in (*ROOT.glob("*.md"), *MANUAL)}


def test_every_tool_and_argument_is_in_the_reference(without_model):
    with without_model.agent() as agent:
        tools = agent.tools()
    rows = dict(re.findall(r"^\| `(memos_\w+)`(.*)", REFERENCE, re.MULTILINE))
    assert set(rows) == {tool.name for tool in tools}
    for tool in tools:
        arguments = set(tool.input_schema["properties"])
        assert ("format" in arguments) == ("†" in rows[tool.name])
        listed = set(re.findall(r"`(\w+)`", rows[tool.name].split("|")[1]))
        assert listed == arguments - {"namespace", "format"}


def test_every_command_has_help_and_is_in_the_reference():
    for name in cli.list_commands(None):
        assert (command := cli.get_command(None, name)).help
        rows = "".join(row for row in REFERENCE.splitlines() if f"`memokeep {name}" in row)
        assert command.hidden or rows
        assert [inner for inner in getattr(command, "commands", ()) if inner not in rows] == []


def test_every_option_has_help():
    commands = [cli.get_command(None, name) for name in cli.list_commands(None)]
    commands += [inner for each in commands for inner in getattr(each, "commands", {}).values()]
    options = [(c.name, p) for c in commands for p in c.params if isinstance(p, click.Option)]
    assert options
    assert [(name, each.name) for name, each in options if not (each.help or each.hidden)] == []


def test_every_setting_variable_and_limit_is_in_the_reference():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("server/**/*.py"))
    for name in (*Choices._fields, *re.findall(r"MEMOKEEP_[A-Z_]+", source)):
        assert f"`{name}`" in REFERENCE
    table = REFERENCE.partition("## Limits")[2].replace("16 MB", "16,000,000")
    numbers = {f"{value:,}" for name, value in vars(limits).items() if name.isupper()}
    assert numbers == set(re.findall(r"\d(?:[\d,]*\d)?", table))


def test_every_status_and_type_is_in_the_reference():
    assert [name for name in (*Status, *MemoType) if f"`{name}`" not in REFERENCE] == []


def test_the_readme_links_to_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert [page.name for page in MANUAL if f"](docs/{page.name})" not in readme] == []


def test_every_link_to_a_heading_finds_it():
    links = [
        (page.parent / target if target else page, heading)
        for page, text in PAGES.items()
        for target, heading in re.findall(r"\]\(([\w/.-]*)#([\w-]+)", text)
    ]
    assert links
    assert [(page, heading) for page, heading in links if heading not in anchors_of(page)] == []


def test_every_link_between_pages_leads_somewhere():
    links = [
        page.parent / target
        for page, text in PAGES.items()
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", text)
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_every_script_and_test_file_that_is_named_exists():
    named = set(re.findall(r"\b(?:bench|tests)/[\w/-]+\.\w+", "".join(PAGES.values())))
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_every_source_path_that_a_contributor_is_shown_exists():
    text = PAGES[ROOT / "docs/architecture.md"] + PAGES[ROOT / "CONTRIBUTING.md"]
    named = set(re.findall(r"`([\w/]+(?:\.py|\.j2|/))`", text)) - {"backups/"}  # In the home.
    package = ROOT / "server/memokeep"
    bases = (ROOT, package, package / "actions")
    assert len(named) > 50
    assert [path for path in named if not any((base / path).exists() for base in bases)] == []


def test_every_example_uses_a_real_command_and_real_options():
    examples = re.findall(r"(?m)^(?:\$ )?(?:memokeep|server/launch) (.*)", "".join(PAGES.values()))
    assert examples
    for example in examples:
        words = shlex.split(example, comments=True)
        command = cli.get_command(None, words[0])
        if isinstance(command, click.Group) and len(words) > 1:
            command = command.get_command(None, words[1])
        assert command, example
        options = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= options, example


def anchors_of(page):
    """Return the link anchors that GitHub makes from a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8").lower())
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
