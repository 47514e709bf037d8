"""Commands that check the store, back it up and bring it back."""

import sys
from contextlib import ExitStack

import click

from memokeep import clock
from memokeep.actions import audit as chain
from memokeep.actions import backup, recovery, repair, scrubbing
from memokeep.actions.backup import Verified
from memokeep.actions.diagnose import diagnose
from memokeep.doors import records
from memokeep.doors.cli.terminal import YES, calling, chosen_settings, command, confirmed, show
from memokeep.doors.cli.upkeep import embed_if_possible
from memokeep.doors.session import open_store
from memokeep.errors import Refused
from memokeep.memo import Origin, Source
from memokeep.settings import Settings


@command("doctor")
@click.option(
    "--fix", is_flag=True, help="First rebuild all that is derived, and mend permissions."
)
@click.option(
    "--scrub", is_flag=True, help="First clear erased text from unused bytes and backups."
)
def doctor(fix: bool, scrub: bool) -> None:
    """Check that memory works. Exits 1 if a check fails."""
    chosen = chosen_settings()
    if fix or scrub:
        with calling() as caller:
            if scrub and (hindrance := scrubbing.scrub(caller.store, caller.home)):
                raise Refused(f"The store could not be scrubbed. {hindrance} Try again after that.")
            if fix:
                repair.fix(caller)
                embed_if_possible(chosen, caller.store)
    with ExitStack() as opened:
        checks = diagnose(chosen, lambda: opened.enter_context(calling()))
    show({"checks": [check._asdict() for check in checks]}, "checks", checks=checks)
    if failed := [check for check in checks if check.level == "fail"]:
        raise Refused(f"The {failed[0].name} check failed. {failed[0].detail}")


@command("audit")
@click.argument("memo_id", metavar="[ID]", default="")
@click.option("--limit", default=20, show_default=True)
@click.option("--accept", is_flag=True, help="Seal the store as it is, after a check has failed.")
def audit(memo_id: str, limit: int, accept: bool) -> None:
    """List the audit chain's latest entries, or those about one memo, even an erased one."""
    with calling() as caller:
        if accept:
            chain.accept(caller)
        entries = chain.entries(caller, memo_id, limit)
    show({"entries": records.entries(entries)}, "audit", entries=entries)


@command("create")
def create() -> None:
    """Make and verify a backup now."""
    chosen = _with_a_file()
    with open_store(chosen) as store:
        made = backup.create(store, chosen.home)
    show(_record(made), "backups", backups=[made])


@command("list")
def list_backups() -> None:
    """Verify the backups and list them, newest first."""
    found = backup.verified(chosen_settings().home)
    show({"backups": list(map(_record, found))}, "backups", backups=found)


@command("restore")
@click.argument("name", required=False)
@YES
def restore(name: str | None, yes: bool) -> None:
    """Go back to a backup, by its name or path, or to the newest. What it replaces is saved."""
    if name == "":
        raise Refused("The name is empty. Give one, or leave it out for the newest backup.")
    chosen, name = _with_a_file(), name or ""
    question = f"All memory goes back to {name or 'the newest backup'}. What it holds now is saved."
    confirmed([name], question, sure=True, yes=yes or not sys.stdin.isatty())
    done = recovery.restore(chosen, name, Origin(Source.USER, "cli"))
    show(done._asdict(), "restored", restored=done)
    sys.stdout.flush()
    with calling() as caller:
        embed_if_possible(chosen, caller.store)


def _with_a_file() -> Settings:
    """A shared database is not one person's to copy home, or to roll back."""
    if click.get_current_context().meta.get("namespace"):
        raise Refused("A backup is of every namespace. Leave --namespace out.")
    if (chosen := chosen_settings()).url:
        raise Refused("This is for the SQLite file. With PostgreSQL, use pg_dump and pg_restore.")
    return chosen


def _record(found: Verified) -> records.Record:
    name, path, at, reason, size = found.backup
    place = {"name": name, "path": path, "at": clock.iso(at), "reason": reason, "bytes": size}
    return place | {
        "memos": found.memos,
        "sound": found.is_good,
        "fault": found.fault or found.doubt or None,
    }


group = click.Group(
    "backup",
    commands=[create, list_backups, restore],
    help="Backups of the store. One is made daily, and seven are kept.",
)
