"""Finds a symbol's definitions in source code by parsing it with tree-sitter.

The parser and each grammar are imported when a file first needs them. They may be missing: a hook
can run before set-up has finished, and some platforms have no wheels.
"""

import os
import re
import time
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Tree

_MAX_SECONDS = 1.0  # A megabyte of real code takes less. Recovering from junk can take far more.
_CHUNK_BYTES = 4096


class CannotParse(Exception):
    """The parser is not installed, or gave up. The message says which."""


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
    has_preprocessor: bool = False
    is_scripting: bool = False  # Semicolons are optional, and so is the kind of quote.


class Reach(IntEnum):
    """From how far a name can be used. A memo most likely means the definition with the widest."""

    WIDE = 0  # A function, a method, a type or a constant.
    FIELD = 1
    NESTED = 2  # Inside a function.


class Definition(NamedTuple):
    """One definition of a symbol."""

    name: "Node"
    parts: list["Node"]  # The definition with its decorators, in order.
    reach: Reach
    is_declared: bool  # A `Grammar` selects it. The rest are fields, keys and the like.


class Definitions(NamedTuple):
    """What the parser found of one symbol in one file."""

    each: list[Definition]
    grammar: Grammar
    data: bytes
    file_has_errors: bool


_PYTHON = Grammar(
    "tree_sitter_python",
    "function_definition class_definition",
    variables="assignment",
    wrappers="decorated_definition",
    is_scripting=True,
)
_JAVASCRIPT = Grammar(
    "tree_sitter_javascript",
    "function_declaration function_expression function_signature generator_function_declaration"
    " method_definition class_declaration class abstract_class_declaration interface_declaration"
    " enum_declaration type_alias_declaration internal_module variable_declarator"
    " public_field_definition",
    variables="assignment_expression",
    wrappers="lexical_declaration variable_declaration export_statement",
    is_scripting=True,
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
    has_preprocessor=True,
)
_CPP = _C._replace(module="tree_sitter_cpp")
_RUBY = Grammar(
    "tree_sitter_ruby",
    "method singleton_method class module",
    variables="assignment",
    is_scripting=True,
)
_C_SHARP = Grammar(
    "tree_sitter_c_sharp",
    "class_declaration struct_declaration interface_declaration enum_declaration record_declaration"
    " delegate_declaration property_declaration local_function_statement",
    needs_body="method_declaration",
    variables="variable_declarator",
    wrappers="variable_declaration field_declaration",
    has_preprocessor=True,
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
# JavaScript also defines a function by giving it to a key, a field or a property.
_MEMBERS = ("pair", "field_definition", "assignment_expression")
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
_FUNCTION_WORDS = ("func", "method", "lambda", "constructor")  # In the types of functions' nodes.


def grammar_of(path: str) -> Grammar | None:
    """Return the grammar of the language that a file's name shows, if there is one."""
    return _BY_EXTENSION.get(os.path.splitext(path)[1])


def definitions(grammar: Grammar, source: str, symbol: str) -> Definitions:
    """Return a symbol's definitions in a file. Raises CannotParse."""
    data = source.encode(errors="replace")
    root = _parse(grammar, data).root_node
    names = _tokens_spelled(symbol.encode(), root, data)
    found = filter(None, (_definition(name, symbol, grammar, data) for name in names))
    return Definitions(list(found), grammar, data, root.has_error)


def belongs_to(definition: Definition, owner: str, data: bytes) -> bool:
    """Return whether a definition is in the class, module or object of that name."""
    for node in _ancestors(definition.name):
        fields = ["name", "receiver", "scope", "object"]
        if node.type == "impl_item":  # Elsewhere a `type` is what a function returns.
            fields.append("type")
        for child in filter(None, map(node.child_by_field_name, fields)):
            if owner.encode() in re.split(rb"\W", data[child.start_byte : child.end_byte]):
                return True
    return False


def is_comment(node: "Node") -> bool:
    """Return whether a node is a comment, in any of the grammars."""
    return node.type.endswith("comment")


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
        raise CannotParse("the parser is not installed") from error
    deadline = time.monotonic() + _MAX_SECONDS

    def read(offset: int, _: object) -> bytes:
        """Return the next bytes. Pretending that the file has ended stops the parser."""
        return data[offset : offset + _CHUNK_BYTES] if time.monotonic() < deadline else b""

    tree = parser.parse(read)
    if time.monotonic() >= deadline:
        raise CannotParse("it took too long")
    return tree


def _tokens_spelled(word: bytes, root: "Node", data: bytes) -> Iterator["Node"]:
    """Yield each node that is this word. Searching the text spares walking the tree.

    Ruby's `name?` and JavaScript's `#name` count too.
    """
    start = data.find(word)
    while start >= 0:
        end = start + len(word)
        node = root.descendant_for_byte_range(start, end)
        is_short = node is not None and node.end_byte - node.start_byte <= len(word) + 1
        if node and is_short and data[node.start_byte : node.end_byte].strip(b"#?!") == word:
            yield node
        start = data.find(word, end)


def _definition(name: "Node", symbol: str, grammar: Grammar, data: bytes) -> Definition | None:
    """Return the definition of which this is the name, unless it is a use or a local variable."""
    named = _named_by(name, grammar)
    node = named or _member_named_by(name)
    if not node:
        return None
    is_indented_variable = named is not None and _is_indented_variable(named, grammar, data)
    if _is_in_function(node):
        if is_indented_variable:
            return None
        reach = Reach.NESTED
    else:
        reach = Reach.FIELD if is_indented_variable and not symbol.isupper() else Reach.WIDE
    is_declared = bool(named) and not is_indented_variable
    is_exact = data[name.start_byte : name.end_byte] == symbol.encode()
    parts = _with_annotations(_with_wrappers(node, grammar))
    return Definition(name, parts, reach, is_declared and is_exact)


def _named_by(name: "Node", grammar: Grammar) -> "Node | None":
    """Return the definition or variable of which this is the name, or None if it is only a use."""
    node = name
    while (parent := node.parent) and _leads_to_name(parent, node):
        node = parent
        if node.type in grammar.definitions.split() or node.type in grammar.variables.split():
            return node
        if node.type in grammar.needs_body.split() and node.child_by_field_name("body"):
            return node
    return None


def _member_named_by(name: "Node") -> "Node | None":
    """Return what this names in a way that `Grammar` cannot describe, or None."""
    node, parent = name, name.parent
    if parent and parent.type == "member_expression" and name.type == "property_identifier":
        node, parent = parent, parent.parent
    if not parent:
        return None
    if parent.type in _MEMBERS and node == parent.named_children[0]:
        return parent if parent.named_children[-1].type in _FUNCTION_VALUES else None
    if parent.type == "method_signature":  # An overload, unless it is in an interface.
        return parent if parent.parent and parent.parent.type == "class_body" else None
    if parent.type == "pointer_declarator":  # C's `typedef int (*name)(void)`.
        outer = next(each for each in _ancestors(parent) if not each.type.endswith("declarator"))
        return outer if outer.type == "type_definition" else None
    return None


def _is_indented_variable(node: "Node", grammar: Grammar, data: bytes) -> bool:
    if node.type not in grammar.variables.split():
        return False
    node = _with_wrappers(node, grammar)
    starts_line = node.start_byte == 0 or data.startswith(b"\n", node.start_byte - 1)
    return not (starts_line or node.type == "field_declaration")


def _is_in_function(node: "Node") -> bool:
    return any(word in each.type for each in _ancestors(node) for word in _FUNCTION_WORDS)


def _ancestors(node: "Node") -> Iterator["Node"]:
    while parent := node.parent:
        yield (node := parent)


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
    while before and (before.type in _ANNOTATIONS or is_comment(before)):
        parts.insert(0, before)
        before = before.prev_sibling
    if after and after.type == "heredoc_body":
        parts.append(after)
    return [part for part in parts if not is_comment(part)]
