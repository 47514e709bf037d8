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
    squeezed = (
        re.sub(r",(?=[)\]}])", "", "".join(source.split()))
        .replace("'", '"')
        .replace(";", "")
        .rstrip(",")
    )
    return sha256(squeezed.encode(errors="replace")).hexdigest()[:12]


def _block(lines: list[str], at: int) -> str:
    """The line, its decorators, and all that is indented under it or closes it, less comments."""
    depth, start = _indent(lines[at]), at
    while start and lines[start - 1].lstrip().startswith("@"):
        start -= 1
    kept = lines[start : at + 1]
    quoted = lines[at].count('"""') % 2
    for line in lines[at + 1 :]:
        text = line.lstrip()
        if not quoted and (not text or text.startswith(("# ", "//"))):
            continue
        if not quoted and _indent(line) <= depth - (text.startswith(_CONTINUES)):
            break
        kept.append(line)
        quoted ^= line.count('"""') % 2
    return "".join(kept)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
