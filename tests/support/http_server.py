"""A real `memokeep serve`, and real clients of it."""

import subprocess
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.person import Agent


@contextmanager
def running(person, *arguments):
    """The process, and the first word that it prints."""
    options = {"cwd": person.folder, "env": person.env, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(person.command(*arguments, "--port", 0), **options) as process:
        try:
            yield process, process.stdout.readline().split()[0]
        finally:
            process.terminate()


@dataclass(frozen=True)
class Remote:
    process: subprocess.Popen
    url: str
    http: httpx2.Client
    key: str = ""

    def holding(self, key):
        return replace(self, key=key)

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def send(self, method, path, body=None, headers=None, **more):
        headers = self.headers | (headers or {})
        return self.http.request(method, self.url + path, json=body, headers=headers, **more)

    def post(self, path, headers=None, **body):
        reply = self.send("POST", f"/v1/{path}", body, headers)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def finds(self, query):
        return [each["content"] for each in self.post("search", query=query)["results"]]

    @contextmanager
    def agent(self):
        @asynccontextmanager
        async def connected():
            async with (
                httpx2.AsyncClient(headers=self.headers, trust_env=False, timeout=60) as http,
                Client(streamable_http_client(f"{self.url}/mcp", http_client=http)) as client,
            ):
                yield client

        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(connected()) as client,
        ):
            yield Agent(portal, client)


def key_of(person, *options):
    return person.json("key", "create", *options)["key"]


@contextmanager
def serving(person, *options):
    with (
        running(person, "serve", *options) as (process, url),
        httpx2.Client(trust_env=False, timeout=60) as http,
    ):
        yield Remote(process, url.removesuffix("/mcp"), http, key_of(person, "ci"))
