"""The launcher's private Python environment, built in two stages with the standard library alone.

The first stage is what the server needs to answer its handshake. The second, fastembed and all
it brings, is several times larger and is installed in the background. PostgreSQL's driver
follows only where it is needed.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress

from memokeep.errors import (
    MemokeepError,
    ModelNotFetched,
    ModelUnavailable,
    SettingUp,
    StoreUnavailable,
)
from memokeep.system import files

_REQUIREMENTS = os.path.join(
    os.path.dirname(os.path.dirname(os.path.dirname(__file__))), "requirements"
)
_READY = "memokeep-ready"  # server/locate.sh looks for it too.
# A conversation that began before an update may still be running on the older environment.
_KEEP_OLD_SECONDS = 14 * 86_400


def build(folder: str) -> None:
    """Build the first stage in `folder`, unless another process finishes it first."""
    python = os.path.join(folder, "bin", "python")
    with files.lock(folder + ".lock"):
        if os.path.exists(os.path.join(folder, _READY)) and os.path.exists(python):
            return
        print("Memokeep is setting itself up. This happens once.", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        _run([sys.executable, "-I", "-m", "venv", "--without-pip", folder])
        _install(python, "serve.txt", [])
        # Some platforms, such as Alpine on ARM, have no wheels of tree-sitter. There, code is
        # read line by line instead, which is no reason to fail or to start a compiler.
        with suppress(MemokeepError):
            _install(python, "parsers.txt", ["--only-binary", ":all:"])
        files.write_whole(os.path.join(folder, _READY), "")
    _remove_old(folder)


def use_model_packages(*, install: bool) -> None:
    """Make the second stage importable, installing it first if `install` allows.

    Raises ModelUnavailable if it is not there afterwards.
    """
    try:
        is_there = _use("model-packages", "embed.txt", install)
    except (MemokeepError, OSError) as error:
        raise ModelUnavailable(f"fastembed could not be installed. {error}") from error
    if not is_there:
        step = "The server fetches it, as does `memokeep warmup`."
        raise ModelNotFetched(f"the model has not arrived yet. {step}")


def use_postgres_packages(*, install: bool) -> None:
    """Make PostgreSQL's driver importable, installing it first if `install` allows."""
    try:
        is_there = _use("postgres-packages", "postgres.txt", install)
    except (MemokeepError, OSError) as error:
        raise StoreUnavailable(f"PostgreSQL's driver could not be installed. {error}") from error
    if not is_there:
        raise SettingUp("It is still setting itself up. Try again in a moment.")


def _use(name: str, pins: str, install: bool) -> bool:
    """Add a folder of packages to the import path, and return whether they can be imported."""
    if not os.path.exists(os.path.join(sys.prefix, _READY)):
        return True  # Not the launcher's environment. An installed wheel has its dependencies.
    folder = os.path.join(sys.prefix, name)
    if install and not os.path.isdir(folder):
        with files.lock(folder + ".lock"):
            if not os.path.isdir(folder):
                partial = folder + ".partial"
                shutil.rmtree(partial, ignore_errors=True)
                _install(sys.executable, pins, ["--target", partial])
                os.rename(partial, folder)
    if os.path.isdir(folder) and folder not in sys.path:
        sys.path.append(folder)
    return folder in sys.path


def _install(python: str, pins: str, options: list[str]) -> None:
    """Install the packages in a file of pins, with uv if there is one, or else with pip."""
    arguments = ["--quiet", "--no-deps", *options, "-r", os.path.join(_REQUIREMENTS, pins)]
    if uv := shutil.which("uv"):
        try:
            return _run([uv, "pip", "install", "--python", python, *arguments])
        except MemokeepError:
            pass  # pip may have a mirror or a certificate set up that uv lacks.
    return _run(
        [*_pip(python), "install", "--no-compile", "--disable-pip-version-check", *arguments]
    )


def _pip(python: str) -> list[str]:
    """Return the command of a pip that installs for `python`.

    Running the bundled wheel spares installing pip first.
    """
    import sysconfig
    from glob import glob

    bundled = os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")
    for folder in (sysconfig.get_config_var("WHEEL_PKG_DIR") or bundled, bundled):
        if wheels := sorted(glob("pip-*.whl", root_dir=folder)):
            return [python, "-I", os.path.join(folder, wheels[-1], "pip")]
    # Debian's Python comes without the bundled wheel, but may have a pip of its own.
    system = os.path.realpath(sys.executable)
    try:
        _run([system, "-I", "-m", "pip", "--version"])
    except MemokeepError:
        raise MemokeepError(f"{system} has no pip. Install uv, or python3-venv.") from None
    return [system, "-I", "-m", "pip", "--python", python]


def _run(command: list[str]) -> None:
    # Run from the root, so that no project's pyproject.toml, uv.toml or .python-version is read.
    # A pip that could see PYTHONPATH would take the packages there as already installed.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command,
        cwd="/",
        env={**env, "PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        last_lines = " ".join(done.stdout.strip().splitlines()[-2:])
        raise MemokeepError(
            f"Set-up failed: {last_lines} Check the network, then run `memokeep warmup`."
        )


def _remove_old(kept: str) -> None:
    """Delete the environments beside `kept` that are more than two weeks old.

    Only folders named by a checksum are ours: MEMOKEEP_CACHE may have an `env` of its own.
    """
    for entry in os.scandir(os.path.dirname(kept)):
        if entry.name.isdecimal() and entry.stat().st_mtime < time.time() - _KEEP_OLD_SECONDS:
            shutil.rmtree(entry.path, ignore_errors=True)
