"""Describes one run of `install` or `uninstall` to the module that plans it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from memokeep import paths


@dataclass(frozen=True)
class Job:
    """A request to install Memokeep into one client, or to remove it."""

    client: str
    environ: Mapping[str, str]
    removing: bool = False
    force: bool = False

    @property
    def home(self) -> str:
        """Return Memokeep's home folder."""
        return paths.home_folder(self.environ)

    @property
    def cache(self) -> str:
        """Return Memokeep's cache folder."""
        return paths.cache_folder(self.environ)

    @property
    def shim(self) -> str:
        """Return the path of the command that the client is told to run."""
        return paths.shim_file(self.home)

    def client_path(self, variable: str, default: str, *within: str) -> str:
        """Return a path within the folder that the client's variable names, or else `default`."""
        folder = os.path.expanduser(self.environ.get(variable) or default)
        return os.path.abspath(os.path.join(folder, *within))
