"""The HTTP server, and its keys."""

import click

from memokeep import clock
from memokeep.actions.admin import api_keys
from memokeep.doors.cli.terminal import command, current_settings, open_caller, say, show, warn
from memokeep.doors.render import records
from memokeep.doors.session import open_store
from memokeep.errors import runnable
from memokeep.store.keys import Key
from memokeep.system.tcp import LOOPBACK, listen

PORTS = click.IntRange(0, 65535)


@click.command("serve")
@click.option("--port", default=7770, type=PORTS, show_default=True)
@click.option("--host", default=LOOPBACK, show_default=True, help="Put TLS in front of any other.")
@click.option(
    "--rate", default=1200, type=click.IntRange(1), show_default=True, help="A key's, per minute."
)
def serve(port: int, host: str, rate: int) -> None:
    """Serve MCP and a JSON API over HTTP, to those who hold a key."""
    from memokeep.doors import http

    settings = current_settings()
    with open_store(settings) as store:
        has_keys = any(not key.revoked_at for key in store.keys.all())
    listener, url = listen(host or LOOPBACK, port)
    print(f"{url}/mcp and {url}/v1/openapi.json", flush=True)
    warn("" if has_keys else runnable("Nobody can use it until you run `memokeep key create`."))
    with listener:
        http.serve(listener, settings, rate)


@command("create")
@click.argument("name", default="")
@click.option("--read-only", is_flag=True)
def create(name: str, read_only: bool) -> None:
    """Make a key for one namespace, and print it this once. Its memos carry NAME."""
    with open_caller() as caller:
        key, secret = api_keys.create(caller, name, read_only=read_only)
    say(_record(key) | {"key": secret}, secret)
    warn(f"That is the key {key.id}, for the namespace {key.namespace}. It cannot be shown again.")


@command("list")
def list_keys() -> None:
    """List the keys of every namespace."""
    with open_caller() as caller:
        found = caller.store.keys.all()
    show({"keys": list(map(_record, found))}, "keys", keys=found)


@command("revoke")
@click.argument("key_id", metavar="ID")
def revoke(key_id: str) -> None:
    """Stop a key from working, at once and on every server."""
    with open_caller() as caller:
        api_keys.revoke(caller, key_id)
    say({"revoked": key_id}, "Revoked.")


def _record(key: Key) -> records.Record:
    ended = key.revoked_at and clock.iso(key.revoked_at)
    return key._asdict() | {"made_at": clock.iso(key.made_at), "revoked_at": ended}


group = click.Group("key", commands=[create, list_keys, revoke], help="Keys for `memokeep serve`.")
