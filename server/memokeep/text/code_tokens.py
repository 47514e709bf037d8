"""Reduces a definition to what gives it its meaning: no comments, and nothing a formatter changes.

What this returns is hashed and stored, so a change to it needs a new prefix in `code_digests`.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memokeep.text.syntax_trees import Definition, Definitions, is_comment

if TYPE_CHECKING:
    from tree_sitter import Node

# Types of nodes, from all the grammars.
_BLOCKS = ("block", "statement_block", "body_statement", "block_body", "then", "else", "do")
_TUPLES = (
    "tuple",
    "tuple_expression",
    "tuple_pattern",
    "tuple_type",
    "expression_list",
    "pattern_list",
    "subscript",
)

_KEEP_SEMICOLONS = ("for_statement", "for_clause", "empty_statement")
# Parentheses around a whole child of one of these change nothing, and formatters add them.
_HOLD_WHOLE_EXPRESSIONS = (
    *("_statement", "_clause", "assignment", "assignment_expression", "variable_declarator"),
    *("argument_list", "arguments", "keyword_argument", "pair", "arrow_function"),
    "parenthesized_expression",
)
_QUOTES = ("'", '"', "string_start", "string_end")
# No grammar can follow a preprocessor, so C, C++ and C# are cut into tokens by this instead.
_C_TOKEN = (
    r"(?P<skipped>//[^\n]*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?|\\\r?\n|#(?:end)?region\b[^\n]*)"
    r"|#[ \t]*(?P<directive>define[ \t]+\w+\(?|\w+)"
    r'|"""(?:[^"]|"(?!""))*+(?:""")?|@\$?"(?:[^"]|"")*+"?|(?:u8|[uUL])?R"\((?:[^)]|\)(?!"))*+(?:\)")?'
    r"""|"(?:[^"\\\n]|\\[\s\S])*+"?|'(?:[^'\\\n]|\\.){1,10}'|\d[\w']*|\w+|\S"""
)


def of(definition: Definition, found: Definitions) -> str:
    """Return a definition's tokens, as one string."""
    parts, data = definition.parts, found.data
    if not found.grammar.has_preprocessor:
        return " ".join(token for part in parts for token in _tokens(part, found) if token)
    start, end = parts[0].start_byte, parts[-1].end_byte
    if parts[-1].has_error or parts[-1].type.startswith("preproc"):
        head = data[start : _body_start(definition)].decode(errors="replace")
        return to_closing_brace(data[start:].decode(errors="replace"), len(head))
    return _joined([token for token, _ in _c_tokens(data[start:end].decode(errors="replace"))])


def to_closing_brace(code: str, body_start: int = 0) -> str:
    """Return the tokens of the C, C++ or C# definition that `code` begins with, as one string.

    Braces count only in the first branch of an `#if`, since each branch may open the same block.
    """
    if code.lstrip().startswith("#"):
        directive = re.split(r"(?<![\\\r])\r?\n", code, maxsplit=1)[0]
        return _joined([token for token, _ in _c_tokens(directive)])
    tokens, depth = [], 0
    past_first_branch: list[bool] = []  # For each `#if` that is open.
    for token, offset in _c_tokens(code):
        tokens.append(token)
        if token.startswith("#if"):
            past_first_branch.append(False)
        elif token.startswith("#el"):
            past_first_branch[-1:] = [True]
        elif token == "#endif":
            del past_first_branch[-1:]
        elif not any(past_first_branch):
            depth += (token == "{") - (token == "}")
            if depth <= 0 and token in ("}", ";") and offset >= body_start:
                break
    return _joined(tokens)


def has_clear_end(definition: Definition, found: Definitions) -> bool:
    """Return whether it is known where a definition ends, which a syntax error can hide.

    Syntax that is newer than the grammar is an error too, but it leaves the closing brace in place.
    """
    node = definition.parts[-1]
    if found.grammar.has_preprocessor or not node.has_error:
        return True
    line_start = found.data.rfind(b"\n", 0, node.start_byte) + 1
    first, *rest = found.data[line_start : node.end_byte].split(b"\n")
    indent = first.removesuffix(first.lstrip())
    closing = [line for line in rest if line.startswith(indent + b"}")]
    return bool(closing) and closing[0] is rest[-1]


def text(definition: Definition, found: Definitions) -> str:
    """Return a definition's text without comments, and with braces around Python's blocks."""
    pieces = []
    for part in definition.parts:
        edits: list[tuple[int, int, bytes]] = []  # What to put between two offsets.
        unvisited = [part]
        while unvisited:
            node = unvisited.pop()
            if is_comment(node):
                edits.append((node.start_byte, node.end_byte, b""))
                continue
            if node.type == "block" and found.grammar.module == "tree_sitter_python":
                edits.append((node.start_byte, node.start_byte, b"{"))
                edits.append((node.end_byte, node.end_byte, b"}"))
            unvisited += node.named_children
        position = part.start_byte
        for start, end, replacement in sorted(edits):
            pieces += [found.data[position:start], replacement]
            position = end
        pieces.append(found.data[position : part.end_byte])
    return b"".join(pieces).decode(errors="replace")


def _tokens(definition: "Node", found: Definitions) -> Iterator[str]:
    """Yield a node's tokens, in order. It uses no recursion, as generated code can nest deeply."""
    unvisited: list[Node | str] = [definition]
    while unvisited:
        node = unvisited.pop()
        if isinstance(node, str):
            yield node
        elif node.child_count and not node.type.endswith("string_content"):
            unvisited += reversed(list(_children(node, found)))
        else:
            yield _leaf(node, found)


def _children(node: "Node", found: Definitions) -> Iterator["Node | str"]:
    """Yield the children that count, and any text between them that the grammar hides.

    A mark follows each statement and block, in place of the line breaks and indentation.
    """
    children, position = node.children, node.start_byte
    is_block = node.type in _BLOCKS and found.grammar.is_scripting
    left_out = _optional_punctuation(node, [c for c in children if not is_comment(c)], found)
    for child in children:
        yield _between(found, position, child.start_byte).strip().strip("\\").strip()
        position = child.end_byte
        is_stray_semicolon = is_block and child.type == "empty_statement"
        if not (child.id in left_out or is_stray_semicolon or _is_remark(child, node)):
            yield child
            if is_block and child.is_named:
                yield ";"
    yield _between(found, position, node.end_byte).strip().strip("\\").strip()
    if is_block:
        yield "}"


def _optional_punctuation(node: "Node", children: list["Node"], found: Definitions) -> set[int]:
    """Return the ids of the children that a formatter may add or take away."""
    kind, optional = node.type, []
    commas = [child for child in children if child.type == ","]
    if commas and not (len(commas) == 1 and kind in _TUPLES):
        after = children[children.index(commas[-1]) + 1 :]
        if not after or after[0].type in (")", "]", "}", ">"):
            optional.append(commas[-1])
    if found.grammar.is_scripting and kind not in _KEEP_SEMICOLONS:
        optional += [child for child in children if child.type == ";"]
    if kind == "union_type" and children[0].type == "|":
        optional.append(children[0])
    if kind in ("parenthesized_expression", "formal_parameters") and node.parent:
        is_jsx = children[1:] and children[1].type.startswith("jsx")
        if is_jsx or node.parent.type.endswith(_HOLD_WHOLE_EXPRESSIONS):
            optional += [child for child in children if child.type in ("(", ")")]
    return {child.id for child in optional}


def _is_remark(node: "Node", parent: "Node") -> bool:
    """Return whether a node is a comment, or as good as one, like a docstring."""
    kind = node.type
    if is_comment(node) or kind == "line_continuation":
        return True
    if kind == "jsx_expression":
        return all(map(is_comment, node.named_children))
    is_statement = kind == "expression_statement" and parent.type == "block"
    return is_statement and [child.type for child in node.children] == ["string"]


def _leaf(node: "Node", found: Definitions) -> str:
    spelled = _between(found, node.start_byte, node.end_byte)
    if node.type == "jsx_text":
        return " ".join(spelled.split())
    if not found.grammar.is_scripting:
        return spelled
    if node.type in _QUOTES:
        return spelled.replace("'", '"').replace('"""', '"').lower()
    if node.type in ("escape_sequence", "string_content", "string_fragment"):
        # Each character is a token, as an escaped quote cuts a string into several nodes.
        return " ".join(spelled.replace("\\'", "'").replace('\\"', '"'))
    return spelled


def _between(found: Definitions, start: int, end: int) -> str:
    return found.data[start:end].decode(errors="replace")


def _c_tokens(code: str) -> Iterator[tuple[str, int]]:
    """Yield each token that is not a comment, with its offset."""
    for token in re.finditer(_C_TOKEN, code):
        if directive := token["directive"]:
            yield "#" + " ".join(directive.split()), token.start()
        elif not token["skipped"]:
            yield token[0], token.start()


def _joined(tokens: list[str]) -> str:
    """Join tokens, less trailing commas and a last semicolon."""
    following = [*tokens[1:], ""]
    pairs = zip(tokens, following, strict=False)
    return " ".join(one for one, after in pairs if (one, after) not in ((",", "}"), (";", "")))


def _body_start(definition: Definition) -> int:
    """Return the offset before which a definition cannot end: that of its body, or of its name."""
    node: Node | None = definition.name
    while node and node != definition.parts[-1].parent:
        if body := node.child_by_field_name("body"):
            return max(body.start_byte, definition.name.end_byte)
        node = node.parent
    return definition.name.end_byte
