"""A model hub on the loopback interface that is out of order, and notes who calls."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from socketserver import BaseRequestHandler, ThreadingTCPServer


@dataclass(frozen=True)
class Hub:
    url: str
    calls: list = field(default_factory=list)

    @property
    def as_hub(self):
        """Variables that send model downloads here, and leave the package index alone."""
        return {"HF_ENDPOINT": self.url, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}

    @property
    def as_whole_network(self):
        proxies = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
        return self.as_hub | dict.fromkeys(proxies, self.url)


@contextmanager
def broken_hub(*, hangs=False):
    """It hangs up on each caller at once or, with `hangs`, not before the block ends."""
    over = threading.Event()

    class Handler(BaseRequestHandler):
        def handle(self):
            hub.calls.append(self.client_address)
            if hangs:
                over.wait()

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        hub = Hub(f"http://127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield hub
        finally:
            over.set()
            server.shutdown()
