"""Imports Memokeep and loads its model once, then forks for each client until stdin closes.

It runs in the launcher's own environment, and runs no command itself, so forks share no state.
"""

import atexit
import fcntl
import gc
import importlib
import marshal
import os
import re
import runpy
import select
import signal
import socket
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

# Python or a library reads these while it starts, so a fork would miss a change to them.
_READ_AT_START = re.compile(rb"LANG|LC_.*|HF_.*|LD_.*")
# These take the home from the environment as they are imported, or only Hermes can import them.
_NOT_PRELOADED = re.compile(r"memokeep\.(__main__|doors\.(mcp|http|hermes\.provider))\b")
_LIBRARIES = ("mcp.server.mcpserver", "mcp.server.stdio", "anyio._backends._asyncio", "tqdm")
_FIRST_SPARE_DESCRIPTOR = 100


def preload(root):
    sys.path.insert(0, str(root))
    from memokeep.system import bootstrap

    bootstrap.use_postgres_packages(install=False)
    load_model_once()
    for path in sorted(root.glob("memokeep/**/*.py")):
        name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        if not _NOT_PRELOADED.match(name):
            importlib.import_module(name)
    for name in _LIBRARIES:
        importlib.import_module(name)
    gc.freeze()  # Or a fork's first collection would copy every page.


def load_model_once():
    """Load the default model, and have fastembed reuse it when asked for the very same files."""
    from memokeep.search.engine import Engine
    from memokeep.settings import load_settings

    # This first load also sets the variables that the libraries read as they are imported.
    settings = load_settings(os.environ)
    Engine(settings, catch_up=0).load()
    from fastembed import TextEmbedding

    load, loaded = TextEmbedding.__init__, {}

    def load_or_reuse(self, name, *, cache_dir, **options):
        key = (name, os.path.realpath(cache_dir), repr(options))
        if key not in loaded:
            load(self, name, cache_dir=cache_dir, **options)
            if os.getpid() == server:
                loaded[key] = vars(self)
        else:
            vars(self).update(loaded[key])

    server = os.getpid()
    TextEmbedding.__init__ = load_or_reuse
    Engine(settings, catch_up=0).load()


def start_up_variables(environ):
    return {name: value for name, value in environ.items() if _READ_AT_START.fullmatch(name)}


def serve(address, expected):
    """Fork for each request. Only a fork returns, with its request and what came with it."""
    clients = {}  # By the process id of each one's fork.
    exits, on_exit = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(on_exit)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(address)
    listener.listen(128)
    print("ready", flush=True)

    while True:
        ready = select.select([sys.stdin, exits, listener], [], [])[0]
        if sys.stdin in ready:
            os._exit(0)
        if exits in ready:
            os.read(exits, 4096)
            report_exits(clients)
            continue
        client, _ = listener.accept()
        message, descriptors, _, _ = socket.recv_fds(client, 1 << 18, 64)
        request = marshal.loads(message) if message else None
        if not request or start_up_variables(request["environ"]) != expected:
            client.close()
        elif pid := os.fork():
            clients[pid] = client
        else:
            break
        for descriptor in descriptors:
            os.close(descriptor)

    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.close(exits)
    os.close(on_exit)
    for other in (listener, *clients.values()):
        other.close()
    return request, descriptors, client


def report_exits(clients):
    for pid in list(clients):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            with clients.pop(pid) as client:
                send(client, os.waitstatus_to_exitcode(status))


def send(client, number):
    """Return whether the client was still there to be told."""
    try:
        client.send(str(number).encode())
    except OSError:
        return False
    return True


def move_aside(descriptor):
    moved = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, _FIRST_SPARE_DESCRIPTOR)
    os.close(descriptor)
    return moved


def die_with(client):
    """Have the kernel kill this process when the client is killed, which closes its socket."""
    fcntl.fcntl(client, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(client, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(client, fcntl.F_SETFL, os.O_ASYNC)
    if not send(client, os.getpid()):
        os._exit(1)
    move_aside(client.detach())


def take_over(request, descriptors):
    """Become what the client would be, had it started Memokeep itself."""
    os.setsid()  # The worker ends by killing its own process group.
    moved = [move_aside(descriptor) for descriptor in descriptors]
    for descriptor, number in zip(moved, request["descriptors"], strict=True):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin = sys.__stdin__ = reopen(sys.stdin, 0, "r")
    sys.stdout = sys.__stdout__ = reopen(sys.stdout, 1, "w")
    sys.stderr = sys.__stderr__ = reopen(sys.stderr, 2, "w")
    sys.stderr.reconfigure(line_buffering=True)
    os.environb.clear()
    os.environb.update(request["environ"])
    time.tzset()
    tempfile.tempdir = None
    os.chdir(request["cwd"])
    os.umask(request["umask"])
    sys.executable, sys.argv = request["executable"], request["argv"]


def reopen(stream, descriptor, mode):
    options = {"encoding": stream.encoding, "errors": stream.errors, "newline": "\n"}
    return open(descriptor, mode, closefd=False, **options)


def run_entry():
    """Run `__main__.py` and end as Python would, but for the slow tearing down of modules."""
    status = 0
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        status = stop.code or 0
        if not isinstance(status, int):
            print(status, file=sys.stderr)
            status = 1
    except BaseException:
        traceback.print_exc()
        status = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    try:
        sys.stdout.flush()
    except OSError:
        status = 120
    os._exit(status)


def main(entry, address):
    expected = start_up_variables(os.environb)
    preload(Path(entry).parents[1])
    request, descriptors, client = serve(address, expected)
    die_with(client)
    take_over(request, descriptors)
    run_entry()


main(*sys.argv[1:])
