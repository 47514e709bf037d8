"""Commands that set Memokeep up and choose how it behaves."""

import os
import re
import sys
import tempfile
from contextlib import closing

import click

from memokeep import paths
from memokeep.actions import adoption
from memokeep.actions.projects import switch
from memokeep.actions.read import search
from memokeep.actions.write import remember
from memokeep.doors.cli.terminal import (
    command,
    current_settings,
    open_caller,
    print_message,
    print_result,
    progress_bar,
    render,
    warn,
)
from memokeep.doors.session import Session, open_store
from memokeep.errors import ModelCannotRun, ModelUnavailable, Refused
from memokeep.memo import Draft, Origin, Source
from memokeep.rules.credentials import find_credential
from memokeep.search.engine import Engine
from memokeep.search.query import Query
from memokeep.settings import Settings, check_choice_name, load_settings, parse_choice, save_choice
from memokeep.sources.json_export import dumps
from memokeep.store import Store
from memokeep.text import display

_DEMO_MEMOS = (
    "Staging uses port 6543",
    "We chose pnpm because npm kept breaking the lockfile",
    "Never deploy on Fridays",
)
_DEMO_QUESTION = "which package manager should I use?"
_DEMO_KEYWORDS = "npm lockfile"


def embed_all(settings: Settings, store: Store) -> None:
    """Fetch the model if need be, and return once every passage has its vectors."""
    engine = _load_engine(settings)
    waiting = engine.waiting(store)
    with progress_bar("Embedding", "passages", len(waiting)) as bar:
        for count in engine.embed(store, waiting, parallel=True):
            bar.update(count)
    engine.save_catalog()


def embed_if_possible(settings: Settings, store: Store) -> None:
    """Embed every passage, or warn that search is by keyword if there is no model."""
    try:
        embed_all(settings, store)
    except ModelUnavailable as error:
        warn(f"Keyword search only: {error}")


def _load_engine(settings: Settings) -> Engine:
    engine = Engine(settings, catch_up=len(_DEMO_MEMOS))
    try:
        engine.load()
    except ModelCannotRun:
        raise
    except ModelUnavailable:
        print(f"Fetching the model {settings.choices.model}. This happens once.", file=sys.stderr)
        engine.load(download=True)
    return engine


@click.command("warmup")
def warmup() -> None:
    """Finish setting up: install what is missing, fetch the model and index all memos."""
    settings = current_settings()
    try:
        with open_store(settings) as store:
            embed_all(settings, store)
    except ModelUnavailable as error:
        raise Refused(f"Keyword search only: {error}") from error
    try:
        if settings.choices.reranker:
            Engine(settings, catch_up=1).load_reranker(download=True)
    except ModelUnavailable as error:
        raise Refused(f"No thorough search: {error}") from error
    print("Memokeep is ready.")


@click.command("demo")
def demo() -> None:
    """Store a few memos in a temporary store, and find one by its meaning."""
    with tempfile.TemporaryDirectory() as home:
        settings = load_settings({**os.environ, "MEMOKEEP_HOME": home})
        try:
            engine, question = _load_engine(settings), _DEMO_QUESTION
        except ModelUnavailable as error:
            warn(f"Keyword search only: {error}")
            engine, question = Engine(settings, catch_up=0), _DEMO_KEYWORDS
        with closing(Session(engine.find)) as session:
            caller = session.caller(settings, home, Origin(Source.USER, "cli"))
            for content in _DEMO_MEMOS:
                receipt = remember.remember(caller, Draft(content))
                print(f'$ memokeep add "{content}"', render("receipt", receipt=receipt), sep="\n")
            results = search.search(caller, Query(question, caller.here, 1))
            print(f'$ memokeep search "{question}" --limit 1')
            print(render("results", results=results, explain=False, all_projects=False))


@command("config")
@click.argument("name", required=False)
@click.argument("value", required=False)
@click.option("--reset", is_flag=True, help="Put NAME back to its default.")
def config(name: str | None, value: str | None, reset: bool) -> None:
    """Show all settings, show NAME, or set NAME to VALUE."""
    if value and find_credential(value):
        raise Refused("That value holds a credential, and Memokeep never stores one.")
    if name in ("learn", "learn_from") and value and not reset and parse_choice(name, value):
        from memokeep.doors import learn

        learn.require_person()
    if name and (reset or value is not None):
        save_choice(paths.home_folder(os.environ), name, None if reset else value)
    choices = load_settings(os.environ).choices._asdict()
    shown = {check_choice_name(name): choices[name]} if name else choices
    print_message(shown, "\n".join(f"{key} = {dumps(each)}" for key, each in shown.items()))


@command("on")
def on() -> None:
    """Switch memory on for this project. It is on unless switched off."""
    _switch(enabled=True)


@command("off")
def off() -> None:
    """Switch memory off for this project.

    Nothing is stored or recalled here until you run `memokeep on`. Its memos are kept.
    """
    _switch(enabled=False)


def _switch(*, enabled: bool) -> None:
    with open_caller() as caller:
        project = switch(caller, caller.project._replace(enabled=enabled))
    state = "on" if enabled else "off: nothing is stored or recalled"
    message = f"Memokeep in {display.one_line(project.name, 80)} is {state}."
    print_message({"project": project.name, "enabled": enabled}, message)


@command("adopt")
@click.argument("old_folder", required=False)
def adopt(old_folder: str | None) -> None:
    """Take over what was remembered under this folder's old path.

    Use it after renaming or moving a folder that is not in git. It cannot be undone. Without
    OLD_FOLDER, it lists the folders that are gone.
    """
    with open_caller() as caller:
        found = [adoption.adopt(caller, old_folder)] if old_folder else adoption.orphans(caller)
    record = {"folders": [{"folder": each.folder, "memos": each.memos} for each in found]}
    print_result(record, "adopted", orphans=found, done=bool(old_folder))


@click.command("mcp")
@click.option("--client", default="", metavar="NAME", help="The client's name, kept with memos.")
@click.option("--project", default="", metavar="DIR", help="The project's folder, if not this one.")
def mcp(client: str, project: str) -> None:
    """Run the MCP server on stdio. A client starts this for itself."""
    from memokeep.doors.mcp.main import serve

    if client and not re.fullmatch(r"[a-z][a-z0-9-]{0,29}", client):
        raise Refused("A client's name is up to 30 lower-case letters, digits and dashes.")
    serve(client, project)


@click.command("hermes", hidden=True)
def hermes() -> None:
    """Answer the Hermes provider on stdio."""
    from memokeep.doors.hermes.server import serve

    serve()
