"""Models a folder on a disk that keeps only what was flushed, to simulate a power cut.

It is as harsh as POSIX allows. Flushing a file does not flush its name, and the writes to a file
reach the disk in any order. A rename is whole, and the changes to one folder keep their order.
"""

import os
from pathlib import Path

_UNMODELLED = "-shm"  # SQLite writes it through memory, and makes it anew after a crash.


class _File:
    def __init__(self, content=b""):
        self.flushed, self.pending = content, []

    def apply(self, call):
        last = call.rest.rpartition(" ")[2]
        if call.name.endswith("sync"):
            self.flushed, self.pending = self.after(self.pending), []
        elif call.name == "ftruncate":
            self.pending.append((int(last), None))
        else:
            offset = int(last) if call.name == "pwrite64" else len(self.after(self.pending))
            self.pending.append((offset, call.written))

    def after(self, changes):
        content = bytearray(self.flushed)
        for offset, written in changes:
            content.extend(bytes(max(0, offset - len(content))))
            if written is None:
                del content[offset:]
            else:
                content[offset : offset + len(written)] = written
        return bytes(content)


class _Folder:
    def __init__(self, names=()):
        self.initial_entries = dict(names)
        self.entries = dict(self.initial_entries)
        self.flushed = 0  # How far the disk's list of name changes had got.


def contents(root):
    """Return each file's bytes, and None for each folder, by its path from `root`."""
    return {
        str(path.relative_to(root)): None if path.is_dir() else path.read_bytes()
        for path in sorted(Path(root).rglob("*"))
        if not path.name.endswith(_UNMODELLED)
    }


def write_contents(found, root):
    """Create the files and folders that `contents` returned, under `root`."""
    for name, content in found.items():
        if content is None:
            Path(root, name).mkdir(mode=0o700)
        else:
            Path(root, name).touch(mode=0o600)
            Path(root, name).write_bytes(content)


class Disk:
    """A folder's state as system calls change it. All that is there at first counts as flushed."""

    def __init__(self, root):
        self._root, self._top = os.path.realpath(root), _read(Path(root))
        self._name_changes = []  # Each maps a folder and a name to a node, or to None.

    def covers(self, call):
        """Return whether a call concerns a file that is modelled."""
        path = call.paths[0] + os.sep
        return path.startswith(self._root + os.sep) and not call.paths[0].endswith(_UNMODELLED)

    def apply(self, call):
        """Update the model with one system call."""
        node = self._find(path := call.paths[0])
        if call.name == "openat":
            if not node and "O_CREAT" in call.rest:
                self._change_names({path: _File()})
            elif node and "O_TRUNC" in call.rest:
                node.pending.append((0, None))
        elif call.name.startswith("mkdir"):
            self._change_names({path: _Folder()})
        elif call.name.startswith("rename"):
            self._change_names({call.paths[1]: node, path: None})
        elif call.name.startswith(("unlink", "rmdir")):
            self._change_names({path: None})
        elif isinstance(node, _Folder):
            node.flushed = len(self._name_changes)
        elif node:  # Or else it was deleted while it was open.
            node.apply(call)

    def after_power_cut(self, survives):
        """Return the `contents` that a power cut would leave.

        `survives()` decides for each change that was not flushed.
        """
        names, stopped = {}, set()
        for number, name_change in enumerate(self._name_changes):
            folders = {folder for folder, _ in name_change}
            is_flushed = any(number < folder.flushed for folder in folders)
            if is_flushed or (not folders & stopped and survives()):
                names |= name_change
            else:
                stopped |= folders

        def walk(folder, prefix):
            changed = {name: node for (at, name), node in names.items() if at is folder}
            for name, node in sorted((folder.initial_entries | changed).items()):
                if isinstance(node, _File):
                    yield prefix + name, node.after([c for c in node.pending if survives()])
                elif node:
                    yield prefix + name, None
                    yield from walk(node, f"{prefix}{name}/")

        return dict(walk(self._top, ""))

    def _find(self, path):
        node = self._top
        for name in Path(path).relative_to(self._root).parts:
            node = node and node.entries.get(name)
        return node

    def _change_names(self, nodes):
        name_change = {
            (self._find(Path(p).parent), Path(p).name): node for p, node in nodes.items()
        }
        for (folder, name), node in name_change.items():
            folder.entries[name] = node
        self._name_changes.append(name_change)


def _read(path):
    if path.is_dir():
        kept = (each for each in path.iterdir() if not each.name.endswith(_UNMODELLED))
        return _Folder((each.name, _read(each)) for each in kept)
    return _File(path.read_bytes())
