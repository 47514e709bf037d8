"""Commands that check the store, back it up and bring it back."""

import sys
from contextlib import ExitStack

import click

from memokeep import clock
from memokeep.actions.admin import audit, backup, doctor
from memokeep.actions.admin.backup import BackupCheck
from memokeep.actions.admin.restore import restore
from memokeep.actions.erase.scrub import scrub as scrub_store
from memokeep.doors.cli.setup import embed_if_possible
from memokeep.doors.cli.terminal import YES, command, confirmed, current_settings, open_caller, show
from memokeep.doors.render import records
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
def run_doctor(fix: bool, scrub: bool) -> None:
    """Check that memory works. Exits 1 if a check fails."""
    settings = current_settings()
    if fix or scrub:
        with open_caller() as caller:
            if scrub and (error := scrub_store(caller.store, caller.home)):
                raise Refused(f"The store could not be scrubbed. {error} Try again after that.")
            if fix:
                doctor.fix(caller)
                embed_if_possible(settings, caller.store)
    with ExitStack() as opened:
        checks = doctor.run_checks(settings, lambda: opened.enter_context(open_caller()))
    show({"checks": [check._asdict() for check in checks]}, "checks", checks=checks)
    if failed := [check for check in checks if check.level == "fail"]:
        raise Refused(f"The {failed[0].name} check failed. {failed[0].detail}")


@command("audit")
@click.argument("memo_id", metavar="[ID]", default="")
@click.option("--limit", default=20, show_default=True)
@click.option("--accept", is_flag=True, help="Seal the store as it is, after a check has failed.")
def show_audit(memo_id: str, limit: int, accept: bool) -> None:
    """List the audit chain's latest entries, or those about one memo, even an erased one."""
    with open_caller() as caller:
        if accept:
            audit.accept(caller)
        entries = audit.entries(caller, memo_id, limit)
    show({"entries": records.audit_entries(entries)}, "audit", entries=entries)


@command("create")
def create() -> None:
    """Make and verify a backup now."""
    settings = _with_a_file()
    with open_store(settings) as store:
        made = backup.create(store, settings.home)
    show(_record(made), "backups", backups=[made])


@command("list")
def list_backups() -> None:
    """Verify the backups and list them, newest first."""
    found = backup.verify_all(current_settings().home)
    show({"backups": list(map(_record, found))}, "backups", backups=found)


@command("restore")
@click.argument("name", required=False)
@YES
def restore_backup(name: str | None, yes: bool) -> None:
    """Go back to a backup, by its name or path, or to the newest. What it replaces is saved."""
    if name == "":
        raise Refused("The name is empty. Give one, or leave it out for the newest backup.")
    settings, name = _with_a_file(), name or ""
    question = f"All memory goes back to {name or 'the newest backup'}. What it holds now is saved."
    confirmed([name], question, sure=True, yes=yes or not sys.stdin.isatty())
    done = restore(settings, name, Origin(Source.USER, "cli"))
    show(done._asdict(), "restored", restored=done)
    sys.stdout.flush()
    with open_caller() as caller:
        embed_if_possible(settings, caller.store)


def _with_a_file() -> Settings:
    """A shared database is not one person's to copy home, or to roll back."""
    if click.get_current_context().meta.get("namespace"):
        raise Refused("A backup is of every namespace. Leave --namespace out.")
    if (settings := current_settings()).url:
        raise Refused("This is for the SQLite file. With PostgreSQL, use pg_dump and pg_restore.")
    return settings


def _record(found: BackupCheck) -> records.Record:
    name, path, at, reason, size = found.backup
    place = {"name": name, "path": path, "at": clock.iso(at), "reason": reason, "bytes": size}
    return place | {
        "memos": found.memos,
        "sound": found.is_good,
        "fault": found.fault or found.doubt or None,
    }


group = click.Group(
    "backup",
    commands=[create, list_backups, restore_backup],
    help="Backups of the store. One is made daily, and seven are kept.",
)
