"""Noticing a home in a folder that a service syncs, which may swap the database at any time."""

import os
from contextlib import suppress
from fnmatch import fnmatchcase

from memokeep import paths
from memokeep.actions import errorlog
from memokeep.errors import runnable
from memokeep.system import files
from memokeep.templates import notices

# What each service calls the folder that it syncs, in lower case.
_NAMES = {
    "Dropbox": ("dropbox", "dropbox (*)", "* dropbox"),
    "iCloud Drive": ("mobile documents", "icloud drive", "iclouddrive"),
    "OneDrive": ("onedrive", "onedrive - *", "onedrive-personal", "onedrive-sharedlibraries-*"),
    "Google Drive": ("google drive", "googledrive", "googledrive-*@*", "my drive"),
    "Nextcloud": ("nextcloud",),
}
# What each leaves at the top of that folder, whatever its name. `.dropbox` is no sign, since the
# program keeps its settings under that name in the person's own folder.
_MARKERS = {
    "Dropbox": (".dropbox.cache",),
    "Google Drive": (".tmp.drivedownload", ".tmp.driveupload"),
    "Syncthing": (".stfolder",),
    "Nextcloud": (".sync_*.db", "._sync_*.db", ".nextcloudsync.log"),
}


def warning(home: str) -> str:
    """Return the warning for a home that a service syncs, or "" for any other."""
    service = _service_of(os.path.realpath(home))
    return service and runnable(notices.SYNCED_FOLDER.format(home=home, service=service))


def warn_once(home: str) -> str:
    """Queue the warning for the next start and return it, unless it has been given before."""
    if message := warning(home):
        with suppress(OSError):
            os.close(files.open_private(paths.announced_file(home, "synced-folder"), os.O_EXCL))
            errorlog.queue_notice(home, message)
            return message
    return ""


def _service_of(folder: str) -> str:
    parent, name = os.path.split(folder)
    if not name:
        return ""
    if os.path.basename(parent) == "CloudStorage":  # macOS names each "Service-account" there.
        return name.partition("-")[0].replace("GoogleDrive", "Google Drive")
    hidden = []
    with suppress(OSError):
        hidden = [each for each in os.listdir(folder) if each.startswith(".")]
    return _match(_NAMES, [name.lower()]) or _match(_MARKERS, hidden) or _service_of(parent)


def _match(table: dict[str, tuple[str, ...]], names: list[str]) -> str:
    for service, patterns in table.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns for name in names):
            return service
    return ""
