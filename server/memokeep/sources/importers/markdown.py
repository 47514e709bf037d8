"""Imports Markdown and plain text, as one note for each section under a heading."""

import os
import re
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile, zip_longest
from typing import NamedTuple

from markdown_it import MarkdownIt

from memokeep import limits
from memokeep.actions.transfer.import_notes import Document, Section
from memokeep.errors import Refused
from memokeep.memo import SENSITIVE
from memokeep.rules.credentials import mask_credentials
from memokeep.sources.importers import note_fields
from memokeep.sources.importers.note_fields import Fields, Status
from memokeep.sources.rows import MASKED, PRIVATE, Row, RowWarning, SkippedRow
from memokeep.system import files
from memokeep.text import private

SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".text")
MENTION = RowWarning("An unclosed <private> was read as a mention of the tag, and hides nothing.")
_NO_SUCCESSOR = RowWarning("A record is superseded, but its successor's file was not found.")
UNDATED = RowWarning("A date is unreadable, ambiguous or yet to come, so it was not used.")
_EMPTY = SkippedRow("files without text")
_PROPERTIES = "Properties"  # The heading of the note that holds the front matter.
_LONGEST_SECTION = 20_000
_LONGEST_TITLE = 2 * limits.NAME_CHARS
_LABELLED_LINES = 12  # How far below a heading its `Date:` and `Status:` are looked for.
_BLOCKS = MarkdownIt("commonmark").disable("inline")


class MarkdownFile(NamedTuple):
    """A file without its private parts. Its texts keep their line numbers."""

    path: str
    fields: Fields  # Those of its front matter.
    properties: str  # Its front matter as written.
    body: str
    written_at: int
    warnings: list[Row]


class _Heading(NamedTuple):
    line: int  # Counted from 0.
    body_line: int  # The first line after it.
    level: int  # 0 stands for the start or the end of the file.
    title: str = ""


class _Part(NamedTuple):
    """A heading with its own text, up to the next heading of any level."""

    heading: _Heading
    lines: list[str]
    above: list["_Part"]  # The parts that it is under, outermost first.
    fields: Fields  # What it states, which holds for the parts under it too.


def read(document: Document) -> Iterator[Row]:
    """Yield the rows of the file at a document's path: its notes, and what the person should know.

    The document says where the notes go.
    """
    try:
        yield from as_notes(load(document.path), document)
    except Refused as error:
        yield Row(0, error, file=document.path)


def load(path: str) -> MarkdownFile:
    """Read and parse a file. Refuse one that is too big or not text."""
    return parse(path, *_read_text(path))


def parse(path: str, text: str, written_at: int) -> MarkdownFile:
    """Take the private parts out of a file's text, and split off its front matter."""
    parts, mentions = private.find_parts(text, reads_mentions=True)
    spans = [(PRIVATE, *part) for part in parts] + [(MENTION, at, at) for at in mentions]
    warnings, line, position = [], 1, 0
    for warning, start, end in sorted(spans, key=lambda span: span[1]):
        line, position = line + text.count("\n", position, start), start
        last_line = line + text[start:end].rstrip().count("\n")
        warnings.append(Row(line, warning, file=path, last_number=last_line))
    text = private.without_parts(text, parts)
    fields, header = note_fields.front_matter(text)
    body = "\n".join([""] * len(header) + text.split("\n")[len(header) :])
    return MarkdownFile(path, fields, "\n".join(header), body, written_at, warnings)


def _read_text(path: str) -> tuple[str, int]:
    """Return a file's text, and when it was written."""
    try:
        stat = os.stat(path)
        if stat.st_size > limits.NOTE_FILE_BYTES:
            raise Refused(f"It is over {limits.NOTE_FILE_BYTES:,} bytes. Split it, or ignore it.")
        text = files.read_text(path)
    except UnicodeError:
        raise Refused("It is not valid Unicode. Save it as UTF-8.") from None
    except OSError as error:
        raise Refused(f"It cannot be read: {error.strerror}. Check its permissions.") from None
    if invalid := re.search("[\0\udc80-\udcff]", text):
        line = text.count("\n", 0, invalid.start()) + 1
        raise Refused(f"Line {line} is not UTF-8 text. Save the file as UTF-8.")
    return text.rstrip("\x1a"), stat.st_mtime_ns // 1000


def as_notes(file: MarkdownFile, document: Document) -> Iterator[Row]:
    """Yield a document with the file's sections, after the warnings about them."""
    yield from file.warnings
    parts = list(_parts(file.body))
    parts[0].fields.update(file.fields)
    stated = _dates_and_statuses(parts, file.path)
    notes = []
    for part, sections in _sections_by_part(file, parts):
        date, status = stated[part.heading]
        for written, line, heading, *_ in sections:
            if (text := mask_credentials(written)) != written:
                yield Row(line, MASKED, file=file.path)
            notes.append(Section(text, line, heading, date, *status))
    for part in parts:
        if note_fields.has_unusable_date(part.fields):
            yield Row(part.heading.line + 1, UNDATED, file=file.path)
    if any(note.is_superseded and not note.successor for note in notes):
        yield Row(0, _NO_SUCCESSOR, file=file.path)
    if not notes:
        yield Row(0, _EMPTY, file=file.path)
    tags = note_fields.tags_of(file.fields)
    whole = document._replace(sections=notes, written_at=file.written_at, tags=tags)
    yield Row(0, whole, file=file.path)


def _sections_by_part(
    file: MarkdownFile, parts: list[_Part]
) -> Iterator[tuple[_Part, Iterator[Section]]]:
    """Yield the front matter, unless the notes' tags hold all of it, and then each part's text."""
    if file.fields.keys() - {"tags", SENSITIVE} or not file.body.strip():
        titles = [part for part in parts if part.heading.level == 1]
        owner = titles[0] if len(titles) == 1 else parts[0]  # It shares the status under the title.
        yield owner, _split_section(file.properties.split("\n"), 1, _PROPERTIES)
    for part, following in zip_longest(parts, parts[1:]):
        yield part, _sections(part, following)


def _dates_and_statuses(parts: list[_Part], path: str) -> dict[_Heading, tuple[int | None, Status]]:
    """Return what each part states, or else the nearest part above it, or else the file's name."""
    name = os.path.splitext(os.path.basename(path))[0]
    named = note_fields.date_in_name(name)
    is_daily = named and len(name) <= len("2024-03-05")  # It is of its day, whenever edited.
    found: dict[_Heading, tuple[int | None, Status]] = {}
    for heading, _, above, fields in parts:
        date, status = found[above[-1].heading] if above else (named, Status())
        if not is_daily:
            date = note_fields.date_in(fields) or note_fields.leading_date(heading.title) or date
        own_status = note_fields.status_in(fields, path)
        found[heading] = (date, own_status if own_status.text else status)
    return found


def _parts(text: str) -> Iterator[_Part]:
    """Yield the text before the first heading, and then each heading with its text.

    What a heading such as "Status" or "Date" announces belongs to the part above it.
    """
    lines = text.split("\n")
    headings = [_Heading(0, 0, 0), *_headings(text), _Heading(len(lines), len(lines), 0)]
    above: list[_Part] = []
    for heading, following in pairwise(headings):
        above = [part for part in above if part.heading.level < heading.level]
        body = filter(str.strip, lines[heading.body_line : following.line])
        prose = takewhile(lambda line: not line.lstrip().startswith(("```", "~~~")), body)
        opening = list(islice(prose, _LABELLED_LINES))
        label, _, value = heading.title.partition(":")
        if name := note_fields.stated_field(label):
            above[-1].fields.setdefault(name, value.strip() or "\n".join(opening))
        fields = note_fields.labelled_fields(opening)
        part = _Part(heading, lines[heading.line : following.line], above, fields)
        above = [*above, part]
        yield part


def _sections(part: _Part, following: _Part | None) -> Iterator[Section]:
    """Yield a part's text, with the path of headings that leads to it.

    A heading with nothing under it but deeper headings appears only in their paths.
    """
    heading = part.heading
    has_body = any(line.strip() for line in part.lines[heading.body_line - heading.line :])
    is_leaf = heading.level > 0 and not (following and following.heading.level > heading.level)
    if has_body or is_leaf:
        titles = filter(None, (each.heading.title for each in (*part.above, part)))
        yield from _split_section(part.lines, heading.line + 1, " > ".join(titles))


def _headings(text: str) -> Iterator[_Heading]:
    """Yield the headings that are not inside a list or a quotation."""
    for token, content in pairwise(_BLOCKS.parse(text)):
        if token.type == "heading_open" and not token.level and token.map:
            yield _Heading(token.map[0], token.map[1], int(token.tag[1]), _title(content.content))


def _title(written: str) -> str:
    """Return a heading's text on one line.

    Every section below repeats it, so a long one is cut, though never through a credential.
    """
    title = " ".join(written.split())
    return mask_credentials(title)[:_LONGEST_TITLE] if len(title) > _LONGEST_TITLE else title


def _split_section(lines: list[str], first_line: int, heading: str) -> Iterator[Section]:
    """Yield a section in pieces of a bounded size, cut at the widest break there is."""
    text = "\n".join(lines).rstrip()
    start = 0
    while start < len(text):
        stop = start + _LONGEST_SECTION
        if stop < len(text):
            breaks = (text.rfind(separator, start + 1, stop) for separator in ("\n\n", "\n", " "))
            stop = next((at for at in breaks if at > 0), stop)
        piece = text[start:stop]
        leading_blank_lines = piece[: len(piece) - len(piece.lstrip())].rfind("\n") + 1
        if piece.strip():
            yield Section(
                piece[leading_blank_lines:],
                first_line + piece.count("\n", 0, leading_blank_lines),
                heading,
            )
        first_line += piece.count("\n")
        start = stop
