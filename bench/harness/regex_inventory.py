"""Finds every regular expression in the product, with the ways in which it is used.

The source gives each call of `re`, and its pattern where that is a constant. Running the rules'
tests gives the patterns that are built on the way, and the methods called on compiled ones.
"""

import ast
import contextlib
import importlib
import io
import re
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PRODUCT = ROOT / "server/memokeep"
# Where each function takes its flags.
FLAGS_AT = {"compile": 1, "split": 3, "sub": 4, "subn": 4}
FLAGS_AT |= dict.fromkeys(("search", "match", "fullmatch", "findall", "finditer"), 2)
# Calls that loop over a table, of which a run may reach only some rows: each pattern argument,
# and an expression in its module for all that it can be.
TABLES = {
    ("rules/capture/classify.py", "source"): "[row[1] for row in _TYPES]",
    ("rules/corrections/values.py", "shape"): "[row[1] for row in _UNITS.values()]",
    ("rules/credentials/__init__.py", "form.pattern"): "[form.pattern for form in _FORMATS]",
    ("search/answer_cues.py", "pattern"): "[*_IN_PASSAGE.values(), *_IN_QUESTION.values()]",
    ("text/dates/grammar.py", "form.pattern"): "[form.pattern for form in FORMS]",
    ("text/code_digests.py", "pattern.replace('NAME', re.escape(symbol))"): "[_DECLARES, _ASSIGNS]",
    ("rules/off_record/__init__.py", "source"): (
        "[*patterns.PAUSES.values(), *patterns.HINTS.values(),"
        " *patterns.AMBIGUOUS.values(), *patterns.IDIOMS.values()]"
    ),
    ("rules/quarantine/__init__.py", "pattern"): "[row[2] for row in _MARKUP]",
    (
        "rules/quarantine/__init__.py",
        "term.pattern",
    ): "[t.pattern for r in _RULES for t in r.terms]",
    ("rules/quotes.py", "pattern"): r"[r'(?<!\w)a\s+a\s+b(?!\w)']",  # As made from any quote.
    ("store/postgres/dialect.py", "pattern"): "[row[0] for row in _REWRITES]",
}


class Inventory:
    """The patterns found so far."""

    def __init__(self):
        self.methods = defaultdict(set)  # By pattern and flags.
        self.places = {}
        self.reached = set()

    def add(self, source, flags, method, place):
        """Record that a pattern is used by a method of `re` at a file and line."""
        self.places.setdefault((source, int(flags)), place)
        self.methods[source, int(flags)] |= {method} - {"compile"}
        self.reached.add(place)


class _Watched:
    """A compiled pattern that notes which of its methods are called."""

    def __init__(self, pattern, methods):
        self._pattern, self._methods = pattern, methods

    def __getattr__(self, name):
        if name in FLAGS_AT:
            self._methods.add(name)
        return getattr(self._pattern, name)


def patterns():
    """Return (place, compiled pattern, methods) for each. Exit if a call's pattern is unknown."""
    found = Inventory()
    with _recording(found), contextlib.redirect_stdout(io.StringIO()) as output:
        trees = {path: ast.parse(path.read_bytes()) for path in sorted(PRODUCT.rglob("*.py"))}
        names = {path: vars(_module(path)) for path in trees if _is_importable(path)}
        if pytest.main(
            [str(ROOT / "tests/rules"), "-q", "--assert=plain", "-p", "no:cacheprovider"]
        ):
            raise SystemExit(output.getvalue())
    unknown = [
        place for path, tree in trees.items() for place in _read(path, tree, names.get(path), found)
    ]
    if unknown:
        raise SystemExit(f"No pattern is known for {', '.join(unknown)}. Add it to TABLES.")
    # Searching is the costliest use, so it stands in for one that was not seen.
    return [
        (found.places[key], re.compile(*key), sorted(methods or {"finditer"}))
        for key, methods in found.methods.items()
    ]


def _is_importable(path):
    """Return whether a module can be imported. Hermes' provider runs only inside Hermes."""
    return path.stem != "__main__" and path.parent.name != "provider"


def _module(path):
    name = ".".join(path.relative_to(PRODUCT.parent).with_suffix("").parts)
    return importlib.import_module(name.removesuffix(".__init__"))


@contextlib.contextmanager
def _recording(found):
    def watching(name, function):
        def call(*arguments, **named):
            result, caller = function(*arguments, **named), sys._getframe(1)
            _, is_ours, path = caller.f_code.co_filename.partition(f"{PRODUCT}/")
            if not is_ours:
                return result
            flags = int(named.get("flags", sum(arguments[FLAGS_AT[name] :])))
            found.add(arguments[0], flags, name, f"{path}:{caller.f_lineno}")
            methods = found.methods[arguments[0], flags]
            return _Watched(result, methods) if name == "compile" else result

        return call

    sys.path.insert(0, str(PRODUCT.parent))
    with pytest.MonkeyPatch.context() as patch:
        for name in FLAGS_AT:
            patch.setattr(re, name, watching(name, getattr(re, name)))
        yield


def _value(names, expression):
    """Evaluate an expression with its module's names, or return None if they are not enough."""
    with contextlib.suppress(NameError, AttributeError):
        return eval(ast.unparse(expression), names)


def _read(path, tree, names, found):
    """Add what the source shows, and yield each place whose pattern is still unknown."""
    file = str(path.relative_to(PRODUCT))
    value = partial(_value, dict(names or {}))
    for node in ast.walk(tree):
        place = f"{file}:{getattr(node, 'lineno', 0)}"
        match node:
            case ast.ImportFrom(module="re") | ast.alias(name="re", asname=str()):
                yield place
            case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr=name)) if (
                name in FLAGS_AT
            ):
                given = [each.value for each in node.keywords if each.arg == "flags"]
                flags = sum(map(value, [*given, *node.args[FLAGS_AT[name] :]]))
                if table := TABLES.get((file, ast.unparse(node.args[0]))):
                    for source in eval(table, dict(names)):
                        found.add(source, flags, name, place)
                elif source := value(node.args[0]):
                    found.add(source, flags, name, place)
                elif place not in found.reached:
                    yield place
            case ast.Attribute(value=ast.Name() | ast.Attribute(), attr=name) if name in FLAGS_AT:
                if isinstance(compiled := value(node.value), _Watched):
                    getattr(compiled, name)
