"""A command under strace: the calls by which it changes files, and making one of them fail."""

import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

# With `?`, a call that this processor lacks is no error.
_CALLS = (
    "openat,write,pwrite64,ftruncate,fsync,fdatasync,"
    "?rename,?renameat,renameat2,?unlink,unlinkat,?mkdir,mkdirat,?rmdir"
)
_LINE = re.compile(r"(\d+) +(\w+)\((.*)\) += (-?\d+).*")
_TEXT = re.compile(r'(<|")((?:\\x..)*)[>"]')
_ON_DESCRIPTORS = ("write", "pwrite64", "ftruncate", "fsync", "fdatasync")


class Call(NamedTuple):
    name: str
    ordinal: int  # Among its process's calls of that name.
    paths: list[str]
    written: bytes
    rest: str  # The arguments, less paths and bytes.


def recorded(product, command, stdin):
    """The calls that succeeded, in order, and the one among them that began the reply."""
    with tempfile.NamedTemporaryFile() as log:
        options = ["-y", "-xx", "-s", "99999999", "-e", "status=successful,failed"]
        done = _run(product, [*options, "-o", log.name, f"--trace={_CALLS}"], command, stdin)
        if done.returncode:
            raise SystemExit(done.stderr)
        lines = Path(log.name).read_text(encoding="ascii").splitlines()
    seen, calls = Counter(), []
    for process, name, arguments, result in (m.groups() for m in map(_LINE.fullmatch, lines) if m):
        seen[process, name] += 1
        if int(result) >= 0:
            calls.append(_call(name, seen[process, name], arguments))
    printing = (call for call in calls if call.name == "write" and call.rest.startswith("1,"))
    return calls, next(call for call in printing if done.stdout.encode().startswith(call.written))


def failing(product, command, stdin, call, error, is_lasting):
    """Run it with that call failing, and if it is lasting, every later one of its name too.

    The result is None if this run made no such call on a file of the home.
    """
    fault = f"--inject={call.name}:error={error}:when={call.ordinal}{'+' * is_lasting}"
    with tempfile.NamedTemporaryFile() as log:
        done = _run(product, ["-yo", log.name, f"--trace={call.name}", fault], command, stdin)
        hit = re.escape(os.fsencode(product.home.parent)) + rb".*\(INJECTED\)"
        return done if re.search(hit, log.read()) else None


def _run(product, options, command, stdin):
    return subprocess.run(
        ["strace", "-f", "-qq", "--seccomp-bpf", *options, *command],
        cwd=product.folder,
        env=product.env,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )


def _call(name, ordinal, arguments):
    texts = [(mark, bytes.fromhex(t.replace("\\x", ""))) for mark, t in _TEXT.findall(arguments)]
    rest = _TEXT.sub("", arguments)
    if name in _ON_DESCRIPTORS:
        return Call(name, ordinal, [os.fsdecode(texts[0][1])], texts[-1][1], rest)
    paths, folder = [], ""
    for mark, text in texts:
        if mark == "<":
            folder = os.fsdecode(text)
        else:
            paths.append(os.path.join(folder, os.fsdecode(text)))
    return Call(name, ordinal, paths, b"", rest)
