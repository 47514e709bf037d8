"""Imports Memokeep's own modules straight from the bytecode files that Python has written.

A hook imports over a hundred of them, and Python's general way to find and load each adds up to
three quarters of its own start. A file that is missing or out of date is left to Python.
"""

from __future__ import annotations

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # `importlib` has the same two, but is slow to import.
from _frozen_importlib_external import MAGIC_NUMBER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, ModuleType

_HEADER_BYTES = 16


class Importer:
    """A finder and loader, for the front of `sys.meta_path`."""

    def find_spec(
        self, name: str, folders: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Return the spec of one of Memokeep's modules, if its bytecode is up to date."""
        if not (folders and name.startswith("memokeep.")):
            return None
        folder, stem = folders[0], name.rpartition(".")[2]
        if is_package := os.access(f"{folder}/{stem}/__init__.py", os.F_OK):
            folder, stem = f"{folder}/{stem}", "__init__"
        if not (code := _current_code(folder, stem)):
            return None
        spec = ModuleSpec(name, self, origin=f"{folder}/{stem}.py", loader_state=code)  # type: ignore[arg-type]
        spec.submodule_search_locations = [folder] if is_package else None
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """Let Python make the empty module."""

    def exec_module(self, module: ModuleType) -> None:
        """Run a module's code."""
        assert module.__spec__
        module.__file__ = module.__spec__.origin
        exec(module.__spec__.loader_state, vars(module))


def _current_code(folder: str, stem: str) -> CodeType | None:
    """Read a module's bytecode, if its header (PEP 552) has the source's time and size."""
    try:
        source = os.stat(f"{folder}/{stem}.py")
        with open(
            f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc", "rb", 0
        ) as file:
            data = file.read()
        fields = (0, int(source.st_mtime), source.st_size)
        header = MAGIC_NUMBER + b"".join([field.to_bytes(4, "little") for field in fields])
        return marshal.loads(data[_HEADER_BYTES:]) if data.startswith(header) else None
    except (OSError, EOFError, OverflowError, ValueError):
        return None
