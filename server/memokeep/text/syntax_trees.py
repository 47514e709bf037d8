"""Finds a symbol's definitions in source code by parsing it with tree-sitter.

The parser and each grammar are imported when a file first needs them. They may be missing: a hook
can run before set-up has finished, and some platforms have no wheels.
"""

import os
import time
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Tree

_MAX_SECONDS = 1.0  # A megabyte of real code takes less. Recovering from junk can take far more.
_CHUNK_BYTES = 4096


class CannotParse(Exception):
    """The parser is not installed, or gave up."""


class Grammar(NamedTuple):
    """Where a language's grammar is, and the types of its nodes that define a name.

    Types are separated by spaces. What they select is hashed and stored, so a change to them needs
    a new prefix in `code_digests`.
    """

    module: str
    definitions: str
    needs_body: str = ""  # Without a body these only declare or mention the name.
    variables: str = ""  # These count at the top of a file or as a field, and not as locals.
    wrappers: str = ""  # Parents that belong to a definition, such as its `export`.
    function: str = "language"


class Definitions(NamedTuple):
    """What the parser found of one symbol in one file."""

    code: list[str]  # Each definition, without comments.
    has_errors: bool  # One of them did not parse cleanly, so its extent is uncertain.
    file_has_errors: bool


_PYTHON = Grammar(
    "tree_sitter_python",
    "function_definition class_definition",
    variables="assignment",
    wrappers="decorated_definition",
)
_JAVASCRIPT = Grammar(
    "tree_sitter_javascript",
    "function_declaration function_expression function_signature generator_function_declaration"
    " method_definition class_declaration class abstract_class_declaration interface_declaration"
    " enum_declaration type_alias_declaration internal_module variable_declarator"
    " public_field_definition",
    variables="assignment_expression",
    wrappers="lexical_declaration variable_declaration export_statement",
)
_TYPESCRIPT = _JAVASCRIPT._replace(module="tree_sitter_typescript", function="language_typescript")
_TSX = _TYPESCRIPT._replace(function="language_tsx")
_GO = Grammar(
    "tree_sitter_go",
    "function_declaration method_declaration type_spec type_alias const_spec var_spec",
)
_RUST = Grammar(
    "tree_sitter_rust",
    "function_item struct_item enum_item union_item trait_item type_item const_item static_item"
    " macro_definition",
    needs_body="mod_item",
)
_JAVA = Grammar(
    "tree_sitter_java",
    "class_declaration interface_declaration enum_declaration record_declaration"
    " annotation_type_declaration",
    needs_body="method_declaration",
    variables="variable_declarator",
    wrappers="field_declaration",
)
_C = Grammar(
    "tree_sitter_c",
    "function_definition type_definition alias_declaration preproc_def preproc_function_def",
    needs_body="struct_specifier union_specifier enum_specifier class_specifier",
    variables="init_declarator",
    wrappers="declaration template_declaration",
)
_CPP = _C._replace(module="tree_sitter_cpp")
_RUBY = Grammar("tree_sitter_ruby", "method singleton_method class module", variables="assignment")
_C_SHARP = Grammar(
    "tree_sitter_c_sharp",
    "class_declaration struct_declaration interface_declaration enum_declaration record_declaration"
    " delegate_declaration property_declaration local_function_statement",
    needs_body="method_declaration",
    variables="variable_declarator",
    wrappers="variable_declaration field_declaration",
)
_BY_EXTENSION = {
    **dict.fromkeys((".py", ".pyi"), _PYTHON),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), _JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), _TYPESCRIPT),
    ".tsx": _TSX,
    ".go": _GO,
    ".rs": _RUST,
    ".java": _JAVA,
    ".c": _C,
    # A header may be in either language, and the grammar of C++ reads both.
    **dict.fromkeys((".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), _CPP),
    ".rb": _RUBY,
    ".cs": _C_SHARP,
}
# The fields that lead from a definition down to its name. In C that takes several steps.
_NAME_FIELDS = ("name", "declarator", "left")
_ANNOTATIONS = ("attribute_item", "decorator")  # Some grammars put these before the definition.


def has_grammar(path: str) -> bool:
    """Return whether a file's name shows a language that can be parsed."""
    return os.path.splitext(path)[1] in _BY_EXTENSION


def definitions(path: str, source: str, symbol: str) -> Definitions:
    """Return a symbol's definitions in a file that has a grammar. Raises CannotParse."""
    grammar = _BY_EXTENSION[os.path.splitext(path)[1]]
    data = source.encode(errors="replace")
    root = _parse(grammar, data).root_node
    nodes = []
    for name in _tokens_spelled(symbol.encode(), root, data):
        if node := _definition_named_by(name, grammar, data):
            nodes.append(node)
    code = [_code(part, data, grammar) for node in nodes for part in _with_annotations(node)]
    return Definitions(code, any(node.has_error for node in nodes), root.has_error)


@cache
def _language(grammar: Grammar) -> "Language":
    from tree_sitter import Language

    return Language(getattr(import_module(grammar.module), grammar.function)())


@lru_cache(maxsize=2)  # A memo often names several symbols of one file.
def _parse(grammar: Grammar, data: bytes) -> "Tree":
    try:
        from tree_sitter import Parser

        parser = Parser(_language(grammar))
    except (ImportError, ValueError) as error:  # ValueError: a grammar of another version.
        raise CannotParse(str(error)) from error
    deadline = time.monotonic() + _MAX_SECONDS

    def read(offset: int, _: object) -> bytes:
        """Return the next bytes. Pretending that the file has ended stops the parser."""
        return data[offset : offset + _CHUNK_BYTES] if time.monotonic() < deadline else b""

    tree = parser.parse(read)
    if time.monotonic() >= deadline:
        raise CannotParse("parsing took too long")
    return tree


def _tokens_spelled(word: bytes, root: "Node", data: bytes) -> Iterator["Node"]:
    """Yield each node that is exactly this word. Searching the text spares walking the tree."""
    start = data.find(word)
    while start >= 0:
        end = start + len(word)
        node = root.descendant_for_byte_range(start, end)
        if node and node.byte_range == (start, end):
            yield node
        start = data.find(word, end)


def _definition_named_by(name: "Node", grammar: Grammar, data: bytes) -> "Node | None":
    """Return the definition of which this is the name, or None if it is only a use."""
    node = name
    while (parent := node.parent) and _leads_to_name(parent, node):
        node = parent
        if node.type in grammar.definitions.split():
            return _with_wrappers(node, grammar)
        if node.type in grammar.needs_body.split() and node.child_by_field_name("body"):
            return _with_wrappers(node, grammar)
        if node.type in grammar.variables.split():
            node = _with_wrappers(node, grammar)
            starts_line = node.start_byte == 0 or data.startswith(b"\n", node.start_byte - 1)
            return node if starts_line or node.type == "field_declaration" else None
    return None


def _leads_to_name(parent: "Node", child: "Node") -> bool:
    if parent.type == "reference_declarator":  # C++'s `&name`, whose child is in no field.
        return True
    return any(child in parent.children_by_field_name(field) for field in _NAME_FIELDS)


def _with_wrappers(node: "Node", grammar: Grammar) -> "Node":
    while (parent := node.parent) and parent.type in grammar.wrappers.split():
        if sum(child.type == node.type for child in parent.children) > 1:
            break  # `const a = 1, b = 2` holds another definition too.
        node = parent
    return node


def _with_annotations(node: "Node") -> list["Node"]:
    """Return the node with the siblings that belong to it, in order."""
    parts, before, after = [node], node.prev_sibling, node.next_sibling
    while before and (before.type in _ANNOTATIONS or _is_comment(before)):
        parts.insert(0, before)
        before = before.prev_sibling
    if after and after.type == "heredoc_body":
        parts.append(after)
    return [part for part in parts if not _is_comment(part)]


def _code(definition: "Node", data: bytes, grammar: Grammar) -> str:
    """Return a node's text without comments.

    Python's blocks get braces, since a digest ignores the indentation that gives them meaning.
    """
    edits: list[tuple[int, int, bytes]] = []  # What to put between two offsets.
    unvisited = [definition]
    while unvisited:
        node = unvisited.pop()
        if _is_comment(node):
            edits.append((node.start_byte, node.end_byte, b""))
            continue
        if grammar is _PYTHON and node.type == "block":
            edits.append((node.start_byte, node.start_byte, b"{"))
            edits.append((node.end_byte, node.end_byte, b"}"))
        unvisited += node.named_children
    pieces, position = [], definition.start_byte
    for start, end, replacement in sorted(edits):
        pieces += [data[position:start], replacement]
        position = end
    pieces.append(data[position : definition.end_byte])
    return b"".join(pieces).decode(errors="replace")


def _is_comment(node: "Node") -> bool:
    return node.type.endswith("comment")
