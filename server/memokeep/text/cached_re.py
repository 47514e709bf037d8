"""The functions of `re`, with each compiled pattern kept on disk beside Python's own bytecode.

Every hook is a new process. Compiling its patterns takes as long as starting Python, and ten times
that for a prompt that may be a request to remember. Import this `as re`.

It is only for patterns that are written in the source. One that is built from a person's text must
not reach the disk, so it needs `re` itself, and there is no `escape` here.
"""

import marshal
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from re import ASCII, DOTALL, IGNORECASE, MULTILINE, VERBOSE, Match, Pattern
from typing import Any

from memokeep.system import files, sha256

__all__ = [
    "ASCII", "DOTALL", "IGNORECASE", "MULTILINE", "VERBOSE", "Match", "Pattern",
    "compile", "findall", "finditer", "fullmatch", "match", "search", "split", "sub",
]  # fmt: skip

_FOLDER = os.path.join(os.path.dirname(__file__), "__pycache__", "patterns")
# `re` cannot save a compiled pattern, so this calls its inner parts. If they change in some
# version of Python, or a file is damaged, `re.compile` does the work.
_COMPILER: Any = getattr(re, "_compiler", None)


@cache
def compile(pattern: str, flags: int = 0) -> Pattern[str]:
    """Return a compiled pattern, from its file if an earlier process has saved it."""
    name = sha256.hexdigest(ascii((sys.version, int(flags), pattern)).encode())
    path = os.path.join(_FOLDER, name)
    with suppress(Exception), open(path, "rb", buffering=0) as file:
        return _restored(pattern, file.read())
    compiled = re.compile(pattern, flags)
    if not sys.dont_write_bytecode:
        with suppress(Exception):
            _save(compiled, int(flags), path)
    return compiled


def findall(pattern: str, text: str, flags: int = 0) -> list[Any]:
    return compile(pattern, flags).findall(text)


def finditer(pattern: str, text: str, flags: int = 0) -> Iterator[Match[str]]:
    return compile(pattern, flags).finditer(text)


def fullmatch(pattern: str, text: str, flags: int = 0) -> Match[str] | None:
    return compile(pattern, flags).fullmatch(text)


def match(pattern: str, text: str, flags: int = 0) -> Match[str] | None:
    return compile(pattern, flags).match(text)


def search(pattern: str, text: str, flags: int = 0) -> Match[str] | None:
    return compile(pattern, flags).search(text)


def split(pattern: str, text: str, maxsplit: int = 0, flags: int = 0) -> list[str]:
    return compile(pattern, flags).split(text, maxsplit)


def sub(
    pattern: str, new: str | Callable[[Match[str]], str], text: str, count: int = 0, flags: int = 0
) -> str:
    return compile(pattern, flags).sub(new, text, count)


def _restored(pattern: str, saved: bytes) -> Pattern[str]:
    compiled: Pattern[str] = _COMPILER._sre.compile(pattern, *marshal.loads(saved))
    return compiled


def _save(compiled: Pattern[str], flags: int, path: str) -> None:
    """Write a pattern's program to a file, if that restores the very same pattern."""
    os.makedirs(_FOLDER, exist_ok=True)
    if not os.access(_FOLDER, os.W_OK):
        return
    program = _COMPILER._code(_COMPILER._parser.parse(compiled.pattern, flags), flags)
    numbers = dict(compiled.groupindex)
    names = {number: name for name, number in numbers.items()}
    in_order = tuple(map(names.get, range(compiled.groups + 1)))
    saved = marshal.dumps(
        (compiled.flags, [*map(int, program)], compiled.groups, numbers, in_order)
    )
    if _restored(compiled.pattern, saved) == compiled:
        files.write_whole(path, saved, durable=False, mode=0o644)
