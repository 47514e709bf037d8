"""Commands that run the HTTP server and manage its API keys."""

import click

from memokeep import clock
from memokeep.actions.admin import api_keys
from memokeep.doors.cli.terminal import (
    command,
    current_settings,
    open_caller,
    print_message,
    print_result,
    warn,
)
from memokeep.doors.render import records
from memokeep.doors.session import open_store
from memokeep.errors import runnable
from memokeep.store.keys import Key
from memokeep.system.tcp import LOOPBACK, listen

PORTS = click.IntRange(0, 65535)


@click.command("serve")
@click.option("--port", default=7770, type=PORTS, show_default=True, help="The port to listen on.")
@click.option(
    "--host",
    default=LOOPBACK,
    show_default=True,
    help="The address to listen on. Put TLS in front of any but the default.",
)
@click.option(
    "--rate",
    default=1200,
    type=click.IntRange(1),
    show_default=True,
    help="The most requests a minute for each key.",
)
def serve(port: int, host: str, rate: int) -> None:
    """Serve MCP and a JSON API over HTTP.

    Clients need an API key, which `memokeep key create` makes.
    """
    from memokeep.doors import http

    settings = current_settings()
    with open_store(settings) as store:
        has_keys = any(not key.revoked_at for key in store.keys.all())
    listener, url = listen(host or LOOPBACK, port)
    print(f"{url}/mcp and {url}/v1/openapi.json", flush=True)
    if not has_keys:
        warn(runnable("Nobody can use it until you run `memokeep key create`."))
    with listener:
        http.serve(listener, settings, rate)


@command("create")
@click.argument("name", default="")
@click.option("--read-only", is_flag=True, help="The key cannot change anything.")
def create_key(name: str, read_only: bool) -> None:
    """Make an API key for one namespace.

    The key is printed only this once. Memos stored with it name NAME as their client.
    """
    with open_caller() as caller:
        key, secret = api_keys.create(caller, name, read_only=read_only)
    print_message(_key_record(key) | {"key": secret}, secret)
    warn(f"That is the key {key.id}, for the namespace {key.namespace}. It cannot be shown again.")


@command("list")
def list_keys() -> None:
    """List the keys of every namespace."""
    with open_caller() as caller:
        found = caller.store.keys.all()
    print_result({"keys": list(map(_key_record, found))}, "keys", keys=found)


@command("revoke")
@click.argument("key_id", metavar="ID")
def revoke_key(key_id: str) -> None:
    """Stop a key from working, at once and on every server."""
    with open_caller() as caller:
        api_keys.revoke(caller, key_id)
    print_message({"revoked": key_id}, "Revoked.")


def _key_record(key: Key) -> records.Record:
    revoked_at = clock.iso(key.revoked_at) if key.revoked_at else None
    return key._asdict() | {"made_at": clock.iso(key.made_at), "revoked_at": revoked_at}


group = click.Group(
    "key",
    commands=[create_key, list_keys, revoke_key],
    help="Make, list and revoke the API keys of `memokeep serve`.",
)
