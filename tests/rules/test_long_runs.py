"""What the rules still read where a repeat is bounded, or commits to its first choice."""

import pytest

from memokeep import limits
from memokeep.actions.transfer.import_notes import Document
from memokeep.rules.credentials import mask_credentials
from memokeep.sources.importers import markdown
from memokeep.text import overlap

BODY = "Qk9EWQ" * 8


@pytest.mark.parametrize(
    ("text", "statement", "is_quoted"),
    [
        ("port 65430, then port 6543", "Port 6543.", True),
        ("port 65430 or export 6543", "port 6543", False),
        ("run a--force", "--force", False),
        ("run (--force)", "--force", True),
        ("we use c++17", "use c++", False),
        ("用tabs吧", "tabs", True),
        ("anything", ".", False),
    ],
)
def test_a_quote_begins_and_ends_outside_a_word(text, statement, is_quoted):
    assert overlap.quotes(text, statement) is is_quoted


@pytest.mark.parametrize("gap", ["\n", "\r\n", " ", "\n    "])
def test_the_fields_of_an_encrypted_key_do_not_hide_it(gap):
    begin, end = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
    fields = ["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0A1B", "Comment: see note: old"]
    assert mask_credentials(gap.join([begin, *fields, BODY, end])) == "[credential]"


def sections(text):
    *_, last = markdown.as_notes(markdown.parse("a.md", text, 0), Document("a.md"))
    return last.item.sections


def test_sections_do_not_each_repeat_a_very_long_heading():
    found = list(sections(f"# {'word ' * 2000}\n" + "## Part\ntext\n" * 3))
    assert len(found) == 3
    assert all(limits.NAME_CHARS < len(each.heading) < 500 for each in found)


def test_cutting_a_long_heading_leaves_no_part_of_a_credential():
    token = "ghp_" + "x7Kq2Zr9Vb4N" * 3
    (found,) = sections(f"# {'word ' * 77}{token}\ntext")
    assert "ghp_" not in found.heading


def test_each_piece_of_a_long_section_knows_its_line():
    lines = [f"line {number}" if number % 7 else "" for number in range(1, 9000)]
    found = list(sections("\n".join(lines)))
    assert len(found) > 3
    assert all(each[0].startswith(f"line {each.line}\n") for each in found)
