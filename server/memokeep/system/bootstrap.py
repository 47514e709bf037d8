"""The launcher's private Python environment, built in two stages with the standard library alone.

The first stage is what the server needs to answer its handshake. The second, fastembed and all
it brings, is several times larger and is installed in the background. PostgreSQL's driver
follows only where it is needed.
"""

import importlib
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from memokeep import paths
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
_RETRY_SECONDS = 10
# Both are noted at the start, since the cache may be deleted while this process runs.
# An installed wheel has its dependencies, and is not in the launcher's environment.
_IS_LAUNCHED = os.path.exists(os.path.join(sys.prefix, _READY))
_BASE_PYTHON = os.path.realpath(sys.executable)
_rebuilding = threading.Lock()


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


def is_deleted() -> bool:
    """Tell whether the environment that this process runs in has been deleted under it."""
    return _IS_LAUNCHED and not os.path.exists(os.path.join(sys.prefix, _READY))


def rebuild_in_background(home: str, when_done: Callable[[], object]) -> None:
    """Build this process's environment again in the same place, unless that is under way."""

    def rebuild() -> None:
        try:
            with suppress(OSError):
                subprocess.run(
                    [_BASE_PYTHON, "-I", paths.ENTRY, "--build-environment", sys.prefix],
                    env={**os.environ, "MEMOKEEP_HOME": home},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    process_group=0,  # So that Ctrl-Z does not stop it with the lock held.
                )
            importlib.invalidate_caches()
            if is_deleted():
                time.sleep(_RETRY_SECONDS)
            else:
                when_done()
        finally:
            _rebuilding.release()

    if _rebuilding.acquire(blocking=False):
        threading.Thread(target=rebuild, daemon=True).start()


def last_failure(home: str) -> str:
    """Return why the last set-up failed, or "" if it did not, or this process is set up."""
    if not _IS_LAUNCHED or is_deleted():
        with suppress(OSError):
            return files.read_text(paths.setup_failure_file(home))
    return ""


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
    folder = os.path.join(sys.prefix, name)
    if not _IS_LAUNCHED or folder in sys.path:
        return True
    if install and not (os.path.isdir(folder) or is_deleted()):
        with files.lock(folder + ".lock"):
            if not os.path.isdir(folder):
                partial = folder + ".partial"
                shutil.rmtree(partial, ignore_errors=True)
                _install(sys.executable, pins, ["--target", partial])
                os.rename(partial, folder)
    if os.path.isdir(folder):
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
