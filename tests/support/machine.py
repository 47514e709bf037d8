"""What a newcomer's machine holds: a fresh copy of the repository, and a chosen few programs."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from uv import find_uv_bin

from support import requirements
from support.person import ROOT, bare_environment

PYTHON = os.path.realpath(sys.executable)
UV = find_uv_bin()
_BASICS = "sh cat cksum dirname mkdir readlink realpath sleep touch uname git"


def run(*command, cwd, env):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def clean_copy(folder):
    """The files as they are now, less those git ignores: the client would copy `.venv` too."""
    requirements.program("git")
    with tempfile.TemporaryDirectory() as empty:
        env = bare_environment(empty)
        run("git", "init", "--bare", cwd=empty, env=env)
        git = ["git", f"--git-dir={empty}", f"--work-tree={ROOT}"]
        names = run(*git, "ls-files", "-z", "--others", "--exclude-standard", cwd=ROOT, env=env)
    for name in names.split("\0"):
        if not (
            ROOT / name
        ).is_file():  # Git also lists a link to a folder, such as `.venv` may be.
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


def programs(folder, **more):
    """A folder to be the whole PATH: the shell's basics, git, and the programs named."""
    folder.mkdir()
    basics = {name: requirements.program(name) for name in _BASICS.split()}
    for name, program in (basics | more).items():
        Path(folder, name).symlink_to(program)
    return folder
