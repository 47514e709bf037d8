"""A PostgreSQL server of one's own, on loopback, in a folder that is deleted afterwards."""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg


class Cluster:
    @staticmethod
    def is_available():
        return bool(shutil.which("initdb"))

    def __init__(self, *settings):
        """It does not wait for the disk, unless `settings` say so."""
        self._programs = Path(shutil.which("initdb")).resolve().parent
        self._folder, self._numbers = (
            tempfile.mkdtemp(prefix="postgres-", dir="/tmp"),
            itertools.count(),
        )
        self._settings = [
            "fsync=off",
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            *settings,
        ]
        self._as = {"cwd": self._folder, "env": {}, "stdout": subprocess.DEVNULL}
        if not os.getuid():  # It refuses to run as root.
            self._as |= {"user": (nobody := pwd.getpwnam("nobody")).pw_uid, "group": nobody.pw_gid}
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def __enter__(self):
        options = [
            "--username=tester",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-sync",
            "--no-locale",
        ]
        subprocess.run([self._programs / "initdb", *options, "data"], check=True, **self._as)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        settings = (f"--{each}" for each in (f"port={self.port}", *self._settings))
        command = [self._programs / "postgres", "-D", "data", *settings]
        self._server = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._as)
        while True:
            try:
                return psycopg.connect(self._url("postgres")).close()
            except psycopg.OperationalError:
                assert self._server.poll() is None, "PostgreSQL did not start"
                time.sleep(0.05)

    def stop(self):
        self._server.send_signal(signal.SIGINT)
        self._server.wait()

    def new_database(self):
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name} STRATEGY file_copy")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://tester@127.0.0.1:{self.port}/{name}"
