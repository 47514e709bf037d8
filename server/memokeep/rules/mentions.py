"""The files and symbols that a memo names, and where a symbol is defined in a file."""

import re
from hashlib import sha256

_MOST = 4
_READ_CHARS = 4000
_PATH = (
    r"(?<![\w/:.@~-])/?(?:[\w.@-]{1,80}/){0,12}"
    r"(?:[\w@-]{0,80}(?:\.[A-Za-z]\w{0,11}){1,3}|\w{1,20}file)(?![\w/])"
)
# An ordinary word is a symbol only in backticks or before brackets.
_SYMBOL = (
    r"`(?:\w+[.:]{1,2})*([A-Za-z_]\w{2,80})(?:\([^`]{0,80}\))?`"
    r"|\b([A-Za-z_]\w{2,80})\(\)"
    r"|(?<![\w/-])([A-Za-z_][A-Za-z\d]{0,40}(?:_|[a-z][A-Z])\w{1,60})(?![\w/-]|\.[a-z]{1,4}\b)"
)
_DECLARES = (
    r"\b(?:def|class|function\*?|fn|func|fun|sub|type|interface|struct|enum|trait|module|const|let"
    r"|var|val|macro|record|object)\s+(?:\([^)\n]{0,80}\)\s*|self\.)?NAME\b"
    r"|^NAME\s*(?::[^=\n]{0,80})?=(?!=)"
    # A method, in a language that has no keyword for one.
    r"|^\s*(?!return\b|else\b|await\b|new\b)(?:[\w<>\[\]*&:,?]+\s+){0,6}\*?NAME\s*\([^;]*\{\s*$"
)
_ASSIGNS = r"^\s*[\"']?NAME[\"']?\s*[:=](?!=)"
_LONGEST_LINE = 400
_CLOSERS = (")", "]", "}", "{")


def paths(text: str) -> list[str]:
    found = re.findall(_PATH, text[:_READ_CHARS]) if "." in text or "file" in text else []
    return list(dict.fromkeys(found))[:_MOST]


def symbols(text: str) -> list[str]:
    found = ("".join(groups) for groups in re.findall(_SYMBOL, text[:_READ_CHARS]))
    return list(dict.fromkeys(found))[:_MOST]


def definition(source: str, symbol: str, *, loosely: bool = False) -> str | None:
    """A digest of the symbol's definitions, which no edit elsewhere in the file changes.

    `loosely` also takes a key or a field, for a file that the memo itself names.
    """
    if symbol not in source:
        return None
    lines = source.splitlines()
    near = [at for at, line in enumerate(lines) if symbol in line and len(line) <= _LONGEST_LINE]
    for pattern in (_DECLARES, _ASSIGNS) if loosely else (_DECLARES,):
        defines = re.compile(pattern.replace("NAME", re.escape(symbol)))
        if blocks := [_block(lines, at) for at in near if defines.search(lines[at])]:
            return digest("".join(blocks))
    return None


def digest(source: str) -> str:
    """Reformatting changes nothing."""
    squeezed = re.sub(r",(?=[)\]}])", "", "".join(source.split())).replace("'", '"').rstrip(",")
    return sha256(squeezed.encode(errors="replace")).hexdigest()[:12]


def _block(lines: list[str], start: int) -> str:
    """The line and all that is indented under it, with the brackets that close it."""
    depth, stop = _indent(lines[start]), start + 1
    while stop < len(lines):
        line = lines[stop]
        closes = _indent(line) == depth and line.lstrip().startswith(_CLOSERS)
        if line.strip() and _indent(line) <= depth and not closes:
            break
        stop += 1
    return "".join(lines[start:stop])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
