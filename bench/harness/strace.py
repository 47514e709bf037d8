"""Runs a command under strace, to record the calls by which it changes files or to fail one."""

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
    """One system call that succeeded."""

    name: str
    ordinal: int  # Among its process's calls of that name.
    paths: list[str]
    written: bytes
    rest: str  # The arguments, less paths and bytes.


def record(product, command, stdin):
    """Run a command. Return the calls that succeeded, and the one that began its reply."""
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


def run_with_fault(product, command, stdin, call, error, is_lasting):
    """Run a command with one call failing, and if `is_lasting`, every later one of its name.

    Return None if this run made no such call on a file of the home.
    """
    when = f"{call.ordinal}+" if is_lasting else call.ordinal
    fault = f"--inject={call.name}:error={error}:when={when}"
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
    texts = [
        (opener, bytes.fromhex(t.replace("\\x", ""))) for opener, t in _TEXT.findall(arguments)
    ]
    rest = _TEXT.sub("", arguments)
    if name in _ON_DESCRIPTORS:
        return Call(name, ordinal, [os.fsdecode(texts[0][1])], texts[-1][1], rest)
    paths, folder = [], ""
    for opener, text in texts:
        if opener == "<":
            folder = os.fsdecode(text)
        else:
            paths.append(os.path.join(folder, os.fsdecode(text)))
    return Call(name, ordinal, paths, b"", rest)
