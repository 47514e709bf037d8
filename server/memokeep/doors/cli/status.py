"""Commands that give an overview of memory, in the terminal and in a browser."""

import click

from memokeep import clock
from memokeep.actions import adoption
from memokeep.actions.admin.status import disk_space, overview
from memokeep.doors.cli.serve import PORTS
from memokeep.doors.cli.terminal import (
    NAMESPACE,
    command,
    current_settings,
    open_caller,
    print_result,
    warn,
)
from memokeep.doors.render import replies
from memokeep.system.tcp import LOOPBACK, listen
from memokeep.text import display


@command("status")
def status() -> None:
    """Show what is remembered here, and what needs your attention."""
    settings = current_settings()
    with open_caller() as caller:
        found = overview(caller, settings.choices)
        store, space = caller.store.describe(), disk_space(caller.store, settings)
        for orphan in adoption.likely_former_folders(caller)[:1]:
            warn(orphan.suggestion)
    brief = replies.render("brief", brief=found.brief) if found.brief else ""
    record = {
        "project": caller.project.name,
        "namespace": caller.namespace,
        "enabled": caller.project.enabled,
        "journal": found.is_journaling,
        "counts": found.counts,
        "review": found.waiting,
        "brief_tokens": display.tokens(brief) if brief else 0,
        "reader": {
            "on": settings.choices.learn,
            "unread": found.unread,
            "tokens_today": found.usage.today,
            "daily_tokens": settings.choices.learn_daily_tokens,
            "capped": found.usage.is_capped,
            "failures": [failure.cause for failure in found.usage.failures.values()],
        },
        "team_memos_awaiting": found.team_memos_awaiting,
        "spooled": found.spooled,
        "store": store,
        "bytes": space,
        "backed_up_at": found.backed_up_at and clock.iso(found.backed_up_at),
    }
    print_result(record, "status", status=record, backed_up_at=found.backed_up_at)


@click.command("ui", params=[NAMESPACE])
@click.option("--port", default=0, type=PORTS, help="The port to use. By default, any free one.")
@click.option("--no-open", is_flag=True, help="Print the address without opening a browser.")
def ui(port: int, no_open: bool) -> None:
    """Browse and edit memory in a web browser, until interrupted."""
    with open_caller() as caller:  # So that a broken store is reported in the terminal.
        namespace = caller.namespace
    listener, origin = listen(LOOPBACK, port)
    from memokeep.doors.ui import UiServer

    server = UiServer(listener, origin, namespace)
    print(server.url, flush=True)
    warn("Whoever has that address can read and change your memos. Press Ctrl-C to stop.")
    server.serve(open_browser=not no_open)
