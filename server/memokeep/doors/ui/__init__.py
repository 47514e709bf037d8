"""`memokeep ui`: pages over the same actions as every other door, for one person, on loopback."""

import os
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from memokeep import limits, paths
from memokeep.doors.ui import routes
from memokeep.doors.ui.auth import Guard
from memokeep.doors.ui.request import Rooms
from memokeep.doors.worker import supervisor

_STATIC = os.path.join(os.path.dirname(__file__), "static")
_MOST_FORM_BYTES = 13 * limits.CONTENT_CHARS  # A character takes up to twelve in a form.


class Site:
    def __init__(self, listener: socket.socket, origin: str, namespace: str) -> None:
        self._listener, self._namespace = listener, namespace
        self._token = secrets.token_urlsafe(24)
        self.url = f"{origin}/?token={self._token}"

    def serve(self, *, opening: bool) -> None:
        supervisor.start(home := paths.home_folder(os.environ))
        rooms = Rooms(home, self._namespace)
        app = Starlette(
            routes=[*routes.of(rooms), Mount("/static", StaticFiles(directory=_STATIC))],
            middleware=[Middleware(Guard, self._token, self._listener.getsockname()[1])],
            exception_handlers={404: routes.no_such_page},
            max_body_size=_MOST_FORM_BYTES,
        )
        if opening:  # A browser in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()
        config = uvicorn.Config(
            app, log_level="error", server_header=False, timeout_graceful_shutdown=2
        )
        with self._listener, suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self._listener])
