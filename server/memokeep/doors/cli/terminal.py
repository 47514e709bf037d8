"""What commands share: their common options, their caller, and printing."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

import click

from memokeep import limits
from memokeep.actions.admin import maintenance, move_store
from memokeep.actions.caller import Caller
from memokeep.actions.write.validation import check_text
from memokeep.doors.render import replies
from memokeep.doors.session import Session, catch_up
from memokeep.errors import Refused
from memokeep.memo import MemoType, Origin, Source
from memokeep.rules.credentials import mask_credentials
from memokeep.search import remote
from memokeep.search.engine import Engine
from memokeep.settings import Settings, load_settings
from memokeep.sources import json_export
from memokeep.text import display

if TYPE_CHECKING:
    from tqdm import tqdm

Command = TypeVar("Command", bound=Callable[..., Any])

TYPES = click.Choice([kind.value for kind in MemoType], case_sensitive=False)
ID = click.argument("memo_id", metavar="ID")
YES = click.option("--yes", is_flag=True, help="Do not ask first.")
GLOBAL = click.option("--global", "everywhere", is_flag=True, help="For every project.")
ALL_PROJECTS = click.option("--all-projects", is_flag=True, help="Not just this one.")
SINCE = click.option("--since", metavar="TIME", help="Said at or after.")
UNTIL = click.option("--until", metavar="TIME", help="Said at or before.")
_CATCH_UP = 1000  # A few seconds of embedding. `memokeep warmup` does any more.


def _keep(context: click.Context, option: click.Parameter, value: object) -> None:
    context.meta[str(option.name)] = value


_KEPT: dict[str, Any] = {"callback": _keep, "expose_value": False}
NAMESPACE = click.Option(["--namespace"], help="Use a separate memory.", **_KEPT)
_JSON = click.Option(["--json"], is_flag=True, help="Print JSON.", **_KEPT)


def command(name: str) -> Callable[[Callable[..., Any]], click.Command]:
    """A command with --json and --namespace, whose text argument may begin with a dash."""

    def make(function: Callable[..., Any]) -> click.Command:
        made = click.command(name, context_settings={"ignore_unknown_options": True})(function)
        made.params += [_JSON, NAMESPACE]
        return made

    return make


def words(name: str, *, required: bool = True) -> Callable[[Command], Command]:
    """Text, quoted or not. A word like an option is a mistake, unless it is the whole query."""

    def joined(_: click.Context, __: click.Parameter, parts: tuple[str, ...]) -> str:
        odd = [part for part in parts if re.fullmatch(r"--?[A-Za-z][\w-]*(=\S*)?", part)]
        if odd and (len(parts) > 1 or name == "content"):
            raise click.UsageError(
                f"No such option: {odd[0][:40]}. If it is text, quote the whole sentence."
            )
        if name == "what" and not "".join(parts).strip():
            raise click.UsageError('WHAT is empty. Give an id, a description, or "that".')
        return " ".join(parts)

    return click.argument(name, nargs=-1, required=required, callback=joined)


def current_settings() -> Settings:
    """Return the settings, with the namespace of --namespace. One command reads them once."""
    meta = click.get_current_context().meta
    if "settings" not in meta:
        meta["settings"] = load_settings(os.environ)
    settings: Settings = meta["settings"]
    if namespace := meta.get("namespace"):
        check_text("namespace", namespace, limits.NAME_CHARS)
        return settings._replace(namespace=namespace)
    return settings


@contextmanager
def open_caller(
    source: Source = Source.USER,
    *,
    door: str = "cli",
    settings: Settings | None = None,
    is_dry_run: bool = False,
) -> Iterator[Caller]:
    """In a rehearsal, the caller has a copy of the store, which is then thrown away."""
    settings = settings or current_settings()
    find = remote.through_worker(settings.home, Engine(settings, catch_up=_CATCH_UP).find)
    with closing(Session(find)) as session:
        caller = session.caller(settings, os.curdir, Origin(source, door))
        warn(session.notice)
        warn("\n".join(catch_up(caller)))
        maintenance.run_due(caller.store, caller.home)
        with move_store.dry_run(caller) if is_dry_run else nullcontext(caller) as given:
            yield given


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def text(template: str, **values: Any) -> str:
    return replies.render(template, replies.COMMANDS, **values)


def show(record: object, template: str, **values: Any) -> None:
    """Print the record with --json, and otherwise the template."""
    print(json_export.dumps(record) if wants_json() else text(template, **values))


def say(record: object, sentence: str) -> None:
    print(json_export.dumps(record) if wants_json() else sentence)


def warn(message: str) -> None:
    if message:
        print(display.visible(mask_credentials(message)), file=sys.stderr)


def confirmed(ids: list[str], preview: str, *, sure: bool, yes: bool) -> str:
    """The id that the person agrees to act on. With --yes there must be no doubt which."""
    if yes and sure:
        return ids[0]
    if yes or not sys.stdin.isatty():
        step = "Add --yes to go ahead." if sure else "Run it again with the id you mean."
        raise Refused(f"{preview}\n{step}")
    click.echo(preview, err=True)
    if len(ids) > 1:
        return str(click.prompt("Which one", type=click.Choice(ids), err=True))
    click.confirm("Go ahead?", abort=True, err=True)
    return ids[0]


def progress(doing: str, unit: str, total: int | None = None) -> "tqdm[Any]":
    """A bar on stderr for work that takes a while. In a log it is redrawn seldom."""
    from tqdm import tqdm

    every = 0.1 if sys.stderr.isatty() else 5
    return tqdm(desc=doing, unit=f" {unit}", total=total, delay=1, mininterval=every, leave=False)
