"""Commands that connect Memokeep to a client, and disconnect it."""

import os
from dataclasses import asdict

import click

from memokeep import clients
from memokeep.clients import changes
from memokeep.clients.job import Job
from memokeep.doors.cli.terminal import render
from memokeep.sources.json_export import dumps

_CLIENT = click.argument(
    "client", metavar="CLIENT", type=click.Choice(list(clients.TARGETS), case_sensitive=False)
)
_CLIENT_NAMES = f"CLIENT is one of: {', '.join(clients.TARGETS)}."
_DRY_RUN = click.option("--dry-run", is_flag=True, help="Show the changes without making them.")
_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")


@click.command("install", epilog=_CLIENT_NAMES)
@_CLIENT
@_DRY_RUN
@click.option("--force", is_flag=True, help="Replace a different server named memokeep.")
@_JSON
def install(client: str, dry_run: bool, force: bool, as_json: bool) -> None:
    """Add Memokeep's tools, and its hooks where possible, to another agent."""
    _run(Job(client, os.environ, force=force), dry_run=dry_run, as_json=as_json)


@click.command("uninstall", epilog=_CLIENT_NAMES)
@_CLIENT
@_DRY_RUN
@_JSON
def uninstall(client: str, dry_run: bool, as_json: bool) -> None:
    """Remove Memokeep from another agent. Your memos are kept."""
    _run(Job(client, os.environ, removing=True), dry_run=dry_run, as_json=as_json)


def _run(job: Job, *, dry_run: bool, as_json: bool) -> None:
    planned = clients.plan(job)
    backups = {} if dry_run else changes.apply(planned)
    described = [
        {
            "path": change.path,
            "action": change.action,
            "edits": list(map(asdict, change.edits)),
            "backup": backups.get(change.path),
        }
        for change in planned
    ]
    record = {"client": job.client, "dry_run": dry_run, "changes": described}
    if as_json:
        print(dumps(record))
    else:
        print(render("installed", removing=job.removing, dumps=dumps, **record))
