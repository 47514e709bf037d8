import pytest

from memokeep.rules.prompt import typed_text

NOTIFICATION = "<task-notification>\n<summary>Tests passed.</summary>\n</task-notification>"
MEMORY = '<memokeep-memory count="1">\n- Staging is on 6543\n</memokeep-memory>'
REMINDER = "<system-reminder>The date has changed.</system-reminder>"


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        " \n\t",
        "/clear",
        "  /compact keep the failing test",
        "\ufeff/review 412",
        "/memokeep:recall staging port",
        "/fix-issue\n88",
        "!git status",
        "! ls -la",
        f"{REMINDER}\n/clear",
        "<command-name>/model</command-name>\n<command-args>fast</command-args>",
        "<bash-input>ls</bash-input><bash-stdout>a.txt</bash-stdout>",
    ],
)
def test_a_command_is_not_typed_text(prompt: str) -> None:
    assert typed_text(prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        NOTIFICATION,
        f"A background task has finished.\n\n{NOTIFICATION}",
        f"[SYSTEM NOTIFICATION - NOT USER INPUT]\n{NOTIFICATION}",
        f"{NOTIFICATION}\nRead the output file to retrieve the result: /tmp/out",
        "<task-notification>\n<summary>cut off in the midd",
        REMINDER,
        REMINDER.upper(),
        MEMORY,
        f"UserPromptSubmit hook additional context: {MEMORY}",
        f"<system-reminder>{MEMORY}</system-reminder>",
        "<memokeep-memory>\n- the block opens with <memokeep-memory>\n</memokeep-memory>",
        "[Request interrupted by user]",
        "This session is being continued from a previous conversation. Summary: tabs.",
    ],
)
def test_what_a_machine_wrote_is_not_typed_text(prompt: str) -> None:
    assert typed_text(prompt) == ""


@pytest.mark.parametrize("block", [NOTIFICATION, MEMORY, REMINDER])
def test_words_after_a_machine_block_are_kept(block: str) -> None:
    assert typed_text(f"{block}\nfix the footer") == "fix the footer"


@pytest.mark.parametrize("block", [MEMORY, REMINDER, "<ide_selection>x = 1</ide_selection>"])
def test_words_before_an_attached_block_are_kept(block: str) -> None:
    assert typed_text(f"fix the footer\n{block}") == "fix the footer"


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("call <private>Dana</private>back", "call back"),
        ("a <PRIVATE>b\nc</Private>d <private>e</private>", "a d"),
        ("a <private>b <private>c</private> d</private>e", "a e"),
        ("a <private>b <private>c</private> d", "a"),
        ("the door code is <private>4471", "the door code is"),
        ("<private>all of it</private>", ""),
        ("the box is `ssh `<private>`root@10.1.2.3`</private>", "the box is `ssh `"),
        ("`a` and `<private>` hide <private>b</private>", "`a` and `<private>` hide"),
    ],
)
def test_private_parts_are_dropped_even_when_left_open(prompt: str, typed: str) -> None:
    assert typed_text(prompt) == typed


@pytest.mark.parametrize(
    "prompt",
    [
        "/srv/x is read-only",
        "/tmp fills up every night",
        "/index.html returns 404",
        "// why is this comment here",
        "!important is all over this stylesheet",
        "![screenshot](a.png) what is this",
        "why?\n2025-03-04 ERROR bind: address in use\n  at <anonymous>",
        "why does a <task-notification> reach the hook?",
        "rename List<PrivateKey> and <private-key>",
        "Đà Nẵng → 東京 🎉 \ud800 İ",
    ],
)
def test_paths_logs_and_talk_about_tags_are_kept_whole(prompt: str) -> None:
    assert typed_text(prompt) == prompt


@pytest.mark.parametrize(
    "unit", ["<private>", "<private ", "<system-reminder>", "a <system-reminder> ", "</private>"]
)
def test_a_megabyte_of_tags_is_read_to_the_end(unit: str) -> None:
    prompt = unit * (1_000_000 // len(unit)) + "\n<private>4471"
    assert "4471" not in typed_text(prompt)
