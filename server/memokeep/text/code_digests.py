"""Digests of a file or of a symbol's definition, which tell later whether the code has changed.

A digest's prefix says how the definition was read:

| Prefix | Reading                                                                        |
|--------|--------------------------------------------------------------------------------|
| `ts2:` | Parsed with tree-sitter. If the memo named the class too, that name comes last |
| `br1:` | From its first line to its closing brace: C, C++ or C# that was not parsed     |
| none   | By keywords and indentation: any other language, or the parser was missing     |
| `ts1:` | Parsed, but blind to spaces in strings and to semicolons. It is no longer made |

Digests are stored, and each is only ever compared with one made in the same way. So no reading may
change its output: a new reading needs a new prefix.
"""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from memokeep.text import code_tokens, syntax_trees
from memokeep.text.syntax_trees import CannotParse, Definition, Definitions, Reach

_PARSED, _BY_BRACES, _SQUEEZED = "ts2:", "br1:", "ts1:"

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
    """Nothing is known of whether the code has changed. The message says why, for a label."""


def of_text(source: str) -> str:
    """Return a digest of some code, which reformatting it does not change."""
    squeezed = re.sub(r",(?=[)\]}])", "", "".join(source.split()))
    return _hash([squeezed.replace("'", '"').replace(";", "").rstrip(",")])


def of_definition(
    path: str, source: str, symbol: str, *, owner: str = "", loosely: bool = False
) -> str | None:
    """Return a digest of a symbol's definitions in a file, or None if it has none.

    No edit elsewhere in the file changes it. If some of them belong to `owner`, such as a class,
    only those count. `loosely` also takes a key or a field, for a file that the memo itself names.
    """
    if not _is_on_a_short_line(source, symbol):
        return None
    if grammar := syntax_trees.grammar_of(path):
        with suppress(CannotParse):
            found = syntax_trees.definitions(grammar, source, symbol)
            meant, owner = _meant(found, owner)
            is_wanted = meant and (loosely or owner or meant[0].reach is not Reach.FIELD)
            if is_wanted and all(code_tokens.has_clear_end(each, found) for each in meant):
                return _parsed(meant, found, owner)
            if not (loosely or found.file_has_errors):
                return None
        if grammar.has_preprocessor and (digest := _by_braces(source, symbol)):
            return digest
    return _by_lines(source, symbol, loosely=loosely)


def recompute(stored: str, path: str, source: str, symbol: str) -> str | None:
    """Return a symbol's digest, made in the same way as `stored`, or None if it is not defined.

    Raises CannotCheck if the parser is missing, if the file is too broken to tell, or if a later
    release made the digest.
    """
    if ":" not in stored:
        return _by_lines(source, symbol, loosely=True)
    if stored.startswith(_BY_BRACES):
        return _by_braces(source, symbol)
    if not stored.startswith((_PARSED, _SQUEEZED)):
        raise CannotCheck("a later version of Memokeep anchored it")
    grammar = syntax_trees.grammar_of(path)
    if not (grammar and symbol in source):
        return None
    try:
        found = syntax_trees.definitions(grammar, source, symbol)
    except CannotParse as error:
        raise CannotCheck(f"{path} could not be parsed: {error}") from error
    if stored.startswith(_SQUEEZED):
        meant = [each for each in found.each if each.is_declared]
        current = _SQUEEZED + of_text("".join(code_tokens.text(each, found) for each in meant))
    else:
        meant, owner = _meant(found, owner_in(stored))
        current = _parsed(meant, found, owner)
    if current == stored or (meant and all(code_tokens.has_clear_end(e, found) for e in meant)):
        return current
    if meant or (found.file_has_errors and seems_defined(source, symbol)):
        raise CannotCheck(f"{path} has a syntax error")
    return None


def owner_in(digest: str) -> str:
    """Return the class or module to which a digest is confined, or an empty string."""
    return digest.removeprefix(_PARSED).partition(":")[2] if digest.startswith(_PARSED) else ""


def seems_defined(source: str, symbol: str) -> bool:
    """Return whether a line looks like a definition of the symbol. Nothing is parsed."""
    return bool(_defining_lines(source.splitlines(), symbol, _DECLARES))


def is_rough(stored: str, path: str) -> bool:
    """Return whether a digest was made by a poorer reading than its file's language allows."""
    is_poorer = ":" not in stored or stored.startswith(_SQUEEZED)
    return is_poorer and syntax_trees.grammar_of(path) is not None


def is_same_when_parsed(path: str, one: str, another: str, symbol: str) -> bool | None:
    """Return whether two versions of a file define a symbol alike, or None if it is unclear."""
    digests = [of_definition(path, source, symbol) or "" for source in (one, another)]
    return digests[0] == digests[1] if all(d.startswith(_PARSED) for d in digests) else None


def misses_a_part(stored: str, path: str, source: str, symbol: str) -> bool:
    """Return whether a digest was read by lines, and the parser finds more than those hold."""
    grammar = syntax_trees.grammar_of(path)
    if grammar and ":" not in stored:
        with suppress(CannotParse):
            found = syntax_trees.definitions(grammar, source, symbol)
            spell = code_tokens.of if grammar.has_preprocessor else code_tokens.text
            whole = " ".join(spell(each, found) for each in _meant(found, "")[0])
            read = " ".join(
                line for block in _blocks(source, symbol, loosely=True) for line in block
            )
            missed = Counter(re.findall(r"\w+", whole)) - Counter(re.findall(r"\w+", read))
            return bool(missed.keys() - {"end"})  # Ruby's closing line is never read.
    return False


def _meant(found: Definitions, owner: str) -> tuple[list[Definition], str]:
    """Return the definitions that a memo most likely means, and `owner` if they are its own."""
    owned = [e for e in found.each if owner and syntax_trees.belongs_to(e, owner, found.data)]
    candidates = owned or found.each
    widest = min((each.reach for each in candidates), default=None)
    return [each for each in candidates if each.reach is widest], owner if owned else ""


def _parsed(meant: list[Definition], found: Definitions, owner: str) -> str:
    digest = _PARSED + _hash(code_tokens.of(each, found) for each in meant)
    return f"{digest}:{owner}" if owner else digest


def _by_braces(source: str, symbol: str) -> str | None:
    """Return a digest of the definitions that keywords and braces show."""
    lines = source.splitlines(keepends=True)
    starts = _defining_lines(lines, symbol, _DECLARES)
    found = [code_tokens.to_closing_brace("".join(lines[at:])) for at in starts]
    return _BY_BRACES + _hash(found) if found else None


def _hash(texts: Iterable[str]) -> str:
    """Hash some texts. Their order, such as that of overloads, does not count."""
    return sha256("\0".join(sorted(texts)).encode(errors="replace")).hexdigest()[:12]


def _is_on_a_short_line(source: str, symbol: str) -> bool:
    """Minified code has only long lines, and defines nothing that a memo is about."""
    lines = source.splitlines() if symbol in source else []
    return any(symbol in line and len(line) <= _LONGEST_LINE for line in lines)


def _by_lines(source: str, symbol: str, *, loosely: bool) -> str | None:
    """Return a digest of the definitions that keywords and indentation show."""
    blocks = _blocks(source, symbol, loosely=loosely)
    return of_text("".join(line for block in blocks for line in block)) if blocks else None


def _blocks(source: str, symbol: str, *, loosely: bool) -> list[list[str]]:
    lines = source.splitlines() if symbol in source else []
    for pattern in (_DECLARES, _ASSIGNS) if loosely else (_DECLARES,):
        if starts := _defining_lines(lines, symbol, pattern):
            return [_block(lines, at) for at in starts]
    return []


def _defining_lines(lines: list[str], symbol: str, pattern: str) -> list[int]:
    near = [at for at, line in enumerate(lines) if symbol in line and len(line) <= _LONGEST_LINE]
    if not near:
        return []  # This spares compiling the pattern.
    defines = re.compile(pattern.replace("NAME", re.escape(symbol)))
    return [at for at in near if defines.search(lines[at])]


def _block(lines: list[str], at: int) -> list[str]:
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
    return kept


def _opens_or_closes_string(line: str) -> bool:
    return line.count('"""') % 2 == 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
