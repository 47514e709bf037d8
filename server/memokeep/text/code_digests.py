"""Digests of a file or of a symbol's definition, which tell later whether the code has changed.

There are two ways to read a definition. A language with a grammar is parsed, and its digest begins
with `_PARSED`. Anything else is read line by line, and its digest has no prefix. Digests are
stored, and each is only ever compared with one made in the same way. So neither reading may
change its output: a new reading needs a new prefix.
"""

import re
from contextlib import suppress
from hashlib import sha256

from memokeep.text import syntax_trees
from memokeep.text.syntax_trees import CannotParse

_PARSED = "ts1:"

_DECLARES = (
    r"\b(?:def|class|function\*?|fn|func|fun|sub|type|interface|struct|enum|trait|module|const|let"
    r"|var|val|macro|record|object)\s+(?:\([^)\n]{0,80}\)\s*|self\.)?NAME\b"
    r"|^NAME\s*(?::[^=\n]{0,80})?=(?!=)"
    r"|^\s*#\s*define\s+NAME\b"
    # A function in a language that has no keyword for one: after its type, or before a brace.
    r"|^\s*(?!(?:return|else|await|new|yield|raise|throw|assert|not|if|elif|while|for|with|in|and"
    r"|or|print|go|defer|case|lambda)\b)(?:\w[\w<>\[\]*&:,?]*\s+){1,6}[*&]*NAME\s*\([^;=]*$"
    r"|^\s*NAME\s*\([^;]*\{\s*$"
)
_ASSIGNS = r"^\s*[\"']?NAME[\"']?\s*[:=](?!=)"
_LONGEST_LINE = 400
# A line that begins so belongs to the definition above it, however little it is indented.
_CONTINUES = (")", "]", "}", "{", "where")


class CannotCheck(Exception):
    """A digest cannot be made again here, so nothing is known of whether the code has changed."""


def of_text(source: str) -> str:
    """Return a digest of some code, which reformatting it does not change."""
    squeezed = re.sub(r",(?=[)\]}])", "", "".join(source.split()))
    squeezed = squeezed.replace("'", '"').replace(";", "").rstrip(",")
    return sha256(squeezed.encode(errors="replace")).hexdigest()[:12]


def of_definition(path: str, source: str, symbol: str, *, loosely: bool = False) -> str | None:
    """Return a digest of a symbol's definitions in a file, or None if it has none.

    No edit elsewhere in the file changes it. `loosely` also takes a key or a field, for a file
    that the memo itself names.
    """
    if not _is_on_a_short_line(source, symbol):
        return None
    if syntax_trees.has_grammar(path):
        with suppress(CannotParse):
            found = syntax_trees.definitions(path, source, symbol)
            if found.code and not found.has_errors:
                return _PARSED + of_text("".join(found.code))
            if not (loosely or found.file_has_errors):
                return None
    return _by_lines(source, symbol, loosely=loosely)


def recompute(stored: str, path: str, source: str, symbol: str) -> str | None:
    """Return a symbol's digest, made in the same way as `stored`, or None if it is not defined.

    Raises CannotCheck if the parser is missing, if the file is too broken to tell, or if a later
    release made the digest.
    """
    if ":" not in stored:
        return _by_lines(source, symbol, loosely=True)
    if not stored.startswith(_PARSED):
        raise CannotCheck(stored)
    if symbol not in source or not syntax_trees.has_grammar(path):
        return None
    try:
        found = syntax_trees.definitions(path, source, symbol)
    except CannotParse as error:
        raise CannotCheck(stored) from error
    if found.code:
        return _PARSED + of_text("".join(found.code))
    if found.file_has_errors and _by_lines(source, symbol, loosely=False):
        raise CannotCheck(stored)  # It seems to be there, behind a syntax error.
    return None


def _is_on_a_short_line(source: str, symbol: str) -> bool:
    """Minified code has only long lines, and defines nothing that a memo is about."""
    lines = source.splitlines() if symbol in source else []
    return any(symbol in line and len(line) <= _LONGEST_LINE for line in lines)


def _by_lines(source: str, symbol: str, *, loosely: bool) -> str | None:
    """Return a digest of the definitions that keywords and indentation show."""
    if symbol not in source:
        return None
    lines = source.splitlines()
    near = [at for at, line in enumerate(lines) if symbol in line and len(line) <= _LONGEST_LINE]
    for pattern in (_DECLARES, _ASSIGNS) if loosely else (_DECLARES,):
        defines = re.compile(pattern.replace("NAME", re.escape(symbol)))
        if blocks := [_block(lines, at) for at in near if defines.search(lines[at])]:
            return of_text("".join(blocks))
    return None


def _block(lines: list[str], at: int) -> str:
    """Return the line, its decorators and what is indented under it or closes it, less comments."""
    depth, start = _indent(lines[at]), at
    while start and lines[start - 1].lstrip().startswith("@"):
        start -= 1
    kept = lines[start : at + 1]
    in_string = _opens_or_closes_string(lines[at])
    for line in lines[at + 1 :]:
        text = line.lstrip()
        if not in_string:
            if not text or text.startswith(("# ", "//")):
                continue
            least_indent = depth if text.startswith(_CONTINUES) else depth + 1
            if _indent(line) < least_indent:
                break
        kept.append(line)
        if _opens_or_closes_string(line):
            in_string = not in_string
    return "".join(kept)


def _opens_or_closes_string(line: str) -> bool:
    return line.count('"""') % 2 == 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
