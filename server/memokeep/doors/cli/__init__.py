"""The command line. Each command parses its arguments, calls an action and prints the result."""

import io
import os
import sys

import click

from memokeep import __version__
from memokeep.errors import MemokeepError

_GROUPS = {
    "looking": ("status", "ui"),
    "changing": ("add", "replace", "forget", "erase", "revert", "pin", "unpin"),
    "reading": ("search", "pack", "show", "list", "history", "timeline", "profile", "brief"),
    "tending": (
        *("review", "confirm", "reject", "release", "validity", "consolidate"),
        *("remind", "reminders", "snooze", "finish"),
    ),
    "bulk": ("import", "watch", "export"),
    "journal": ("journal",),
    "learn": ("learn",),
    "deriving": ("link", "graph", "distill", "settle", "summarize"),
    "sharing": ("sync", "share", "team", "move"),
    "serving": ("serve", "key"),
    "safety": ("doctor", "backup", "audit"),
    "upkeep": ("warmup", "demo", "config", "on", "off", "mcp", "hermes"),
    "install": ("install", "uninstall"),
}
_HOMES = {name: module for module, names in _GROUPS.items() for name in names}


class _Commands(click.Group):
    """Imports only the command that runs, so that `add` does not pay for the MCP SDK."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HOMES)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for module, names in _GROUPS.items():
            found = filter(None, (self.get_command(ctx, name) for name in names))
            rows = [(f"{c.name:11}", c.get_short_help_str(200)) for c in found if not c.hidden]
            with formatter.section(module.capitalize()):
                formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from importlib import import_module

        if cmd_name not in _HOMES:
            return None
        found = vars(import_module(f"{__name__}.{_HOMES[cmd_name]}")).values()
        return next(c for c in found if isinstance(c, click.Command) and c.name == cmd_name)


@click.group(cls=_Commands)
@click.version_option(__version__, message="memokeep %(version)s")
def cli() -> None:
    """Local-first memory for coding agents. The project is that of the working directory."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        sys.exit(cli.main(prog_name="memokeep", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message())
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "memokeep"
        _fail(f"{error.format_message()} See `{path} --help`.")
    except click.Abort:
        _fail("Stopped.")
    except MemokeepError as error:
        _fail(str(error))
    except OSError as error:
        place = f": {os.fsdecode(error.filename)}" if error.filename else ""
        _fail(f"{error.strerror or error}{place}. Check the path, its permissions and the disk.")


def _fail(message: str) -> None:
    from memokeep.rules import display
    from memokeep.rules.credentials import mask_credentials

    sys.exit(display.visible(mask_credentials(message)))
