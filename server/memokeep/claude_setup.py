"""How Claude Code is set up here: where it keeps its files, and which provider serves it."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from memokeep.git.checkout import FOLDER, checkout_of, path_within
from memokeep.memo import TOPIC_KEY, id_for
from memokeep.system import files
from memokeep.system.platform import spelling

INDEX = "MEMORY.md"
THIS_MACHINE = "localhost"
SLUG_CHARS = 200
_MOVED = "autoMemoryDirectory"
_MOST_FOLDERS = 500
_CLOUDS = ("BEDROCK", "VERTEX", "FOUNDRY")


class AutoMemory(NamedTuple):
    """Where a project's auto memory is, and whether Claude Code loads it."""

    folder: str  # It need not exist.
    is_loaded: bool  # False where the person has switched the client's auto memory off.
    is_shared: bool = False  # The person's settings give every project this one folder.


def config_folder(environ: Mapping[str, str]) -> str:
    """Return the path of Claude Code's own folder, which need not exist."""
    return os.path.normpath(os.path.expanduser(environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def slug(path: str) -> str:
    """Return the name of a project's folder under `projects/`.

    The client counts UTF-16 units, so an emoji is two dashes. It cuts a long name and adds a hash.
    """
    data = spelling.composed(path).encode("utf-16-be", "surrogatepass")
    units = [int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2)]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= SLUG_CHARS:
        return name
    code = 0
    for unit in units:  # Java's `hashCode`, without its sign, in base 36.
        code = (31 * code + unit) % 2**32
    code, digits = min(code, 2**32 - code), ""
    while code or not digits:
        code, digit = divmod(code, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:SLUG_CHARS]}-{digits}"


def known_projects(config: str) -> dict[str, dict[str, Any]]:
    """Return what the client has noted of each folder that it was launched in, by the folder."""
    noted = _read_json(os.path.join(config, ".claude.json")) or _read_json(f"{config}.json")
    listed = noted["projects"] if isinstance(noted.get("projects"), dict) else {}
    return {
        os.path.normpath(spelling.native(folder)): fields
        for folder, fields in listed.items()
        if isinstance(fields, dict) and folder.isprintable()
    }


def own_settings(config: str) -> dict[str, Any]:
    """Read the person's own settings, which hold in every project."""
    return _read_json(os.path.join(config, "settings.json"))


def settings(config: str, folder: str) -> list[dict[str, Any]]:
    """Read the person's own settings, then a project's checked-in ones, then its local ones."""
    project = os.path.join(checkout_of(folder).top, ".claude")
    names = ("settings.json", "settings.local.json")
    return [own_settings(config), *(_read_json(os.path.join(project, name)) for name in names)]


def auto_memory(config: str, environ: Mapping[str, str], folder: str) -> AutoMemory:
    """Find the auto memory of the project in a folder. All its worktrees share one."""
    checkout = checkout_of(folder)
    own, checked_in, local = settings(config, folder)
    is_on = (own | checked_in | local).get("autoMemoryEnabled") is not False
    is_on &= environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() not in ("1", "true")
    if _MOVED in checked_in:  # Anyone's repository could name any folder.
        noted = known_projects(config).get(checkout.top, {})
        checked_in = checked_in if noted.get("hasTrustDialogAccepted") else {}
    for each in (local, checked_in, own):
        moved = os.path.expanduser(str(each.get(_MOVED)))
        if os.path.isabs(moved) and moved.isprintable() and not holds_home(moved):
            return AutoMemory(os.path.normpath(moved), is_on, is_shared=each is own)
    name = slug(checkout.folder.removeprefix(FOLDER))
    return AutoMemory(os.path.join(config, "projects", name, "memory"), is_on)


def markdown_files(folder: str) -> list[str]:
    """List the Markdown files in and below a folder, by their names within it.

    Links are followed as the client follows them, but into no folder twice, and not without end.
    """
    names, seen = [], set()
    for parent, folders, found in islice(os.walk(folder, followlinks=True), _MOST_FOLDERS):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
        else:
            seen.add(real)
            folders.sort()
            paths = (os.path.join(parent, name) for name in found if name.endswith(".md"))
            names += [os.path.relpath(path, folder) for path in paths if os.path.isfile(path)]
    return sorted(map(spelling.slashed, names))


def holds_home(folder: str) -> bool:
    """Tell whether a folder is the person's home folder, or one above it."""
    home, real = os.path.realpath(os.path.expanduser("~")), os.path.realpath(folder)
    return home == real or bool(path_within(home, real))


def provider(environ: Mapping[str, str]) -> str:
    """Name the service that Claude Code talks to in an environment: a cloud, or a host."""
    for cloud in _CLOUDS:
        if environ.get(f"CLAUDE_CODE_USE_{cloud}", "").lower() in ("1", "true"):
            return cloud.lower()
    address = environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
    host = address.partition("//")[2].partition("/")[0].rpartition("@")[2].lower()
    is_local = host.startswith(("localhost:", "127.", "[::1]")) or host == "localhost"
    return THIS_MACHINE if is_local else host


def topic_key(file_name: str) -> str:
    """Return the key of the memo made from a topic file, so that an edit becomes a version."""
    return TOPIC_KEY + id_for(file_name)


def _read_json(path: str) -> dict[str, Any]:
    """Read one of the client's settings files. The client itself reports one that is broken."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(files.read_text(path)))
    return {}
