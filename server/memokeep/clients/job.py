"""One run of `install` or `uninstall`: all that a target is told."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from memokeep import paths
from memokeep.clients import shim


@dataclass(frozen=True)
class Job:
    client: str
    environ: Mapping[str, str]
    removing: bool = False
    force: bool = False

    @property
    def home(self) -> str:
        return paths.home_folder(self.environ)

    @property
    def cache(self) -> str:
        return paths.cache_folder(self.environ)

    @property
    def shim(self) -> str:
        return shim.path(self.home)

    def place(self, variable: str, usual: str, *within: str) -> str:
        """A path in the folder that the client's own variable names, or else in the usual one."""
        folder = os.path.expanduser(self.environ.get(variable) or usual)
        return os.path.abspath(os.path.join(folder, *within))
