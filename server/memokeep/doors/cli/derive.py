"""Commands that draw more from memory: the graph, facts from talk, and a model's work."""

import sys

import click

from memokeep.actions.derive import distill, graph, links, settle, summarize
from memokeep.actions.read import search
from memokeep.doors.cli.terminal import (
    SINCE,
    command,
    current_settings,
    open_caller,
    say,
    show,
    text,
    words,
)
from memokeep.doors.render import records
from memokeep.errors import Refused
from memokeep.llm import Llm
from memokeep.llm.client import configured_llm


@command("link")
@click.argument("source")
@click.argument("relation")
@click.argument("target")
def link(source: str, relation: str, target: str) -> None:
    """Relate two memos or entities, as in: billing depends_on Postgres."""
    with open_caller() as caller:
        receipt = links.link(caller, source, relation, target)
    show(records.receipt(receipt), "receipt", receipt=receipt)


@command("graph")
@words("start")
@click.option("--depth", default=2, show_default=True)
@click.option("--limit", default=30, show_default=True, help="Most memos and entities.")
def walk(start: str, depth: int, limit: int) -> None:
    """Show what is connected to a memo, or to a file, symbol, service, person or tool."""
    with open_caller() as caller:
        found = graph.walk(caller, start, depth, limit)
    show(records.walk(found), "graph", walk=found)


@command("distill")
@click.option("--conversation", default="", metavar="ID", help="Only this one.")
@SINCE
@click.option("--limit", default=500, show_default=True, help="How many of the latest turns.")
@click.option("--ask", is_flag=True, help="Ask about each, and store those you accept.")
@click.option("--store", is_flag=True, help="Store them all.")
def distill_journal(
    conversation: str, since: str | None, limit: int, ask: bool, store: bool
) -> None:
    """Propose lasting memos from this project's journal."""
    if ask and not sys.stdin.isatty():
        raise Refused("--ask needs a terminal. Run it without, or with --store.")
    with open_caller() as caller:
        filters = search.build_filter(caller, archived=True, times={"since": since})
        said = distill.from_journal(caller, filters, conversation, limit)
        settings = current_settings()
        found = distill.distill(caller, said, configured_llm(settings))
        accepted, receipts = [], []
        for each in found.proposals if ask or store else ():
            if not ask or click.confirm(f"{text('proposal', proposal=each)}\nStore it?", err=True):
                accepted.append(each)
                receipts.append(
                    distill.store_proposal(caller, settings.choices, each, reviewed=ask)
                )
    found = found._replace(proposals=accepted) if ask else found
    show(records.distilled(found, receipts), "distilled", distilled=found, receipts=receipts)


@command("settle")
@click.option("--yes", is_flag=True, help="Do it. Without this, it only previews.")
def settle_conflicts(yes: bool) -> None:
    """Have the configured model decide the conflicts that a review lists."""
    llm = _required_llm()
    with open_caller() as caller:
        found = settle.rulings(caller, llm)
        found = [settle.apply(caller, llm, ruling) for ruling in found] if yes else found
    show(
        {"rulings": records.rulings(found), "applied": yes},
        "rulings",
        rulings=found,
        done=yes,
    )


@command("summarize")
def summarize_memos() -> None:
    """Have the configured model write a profile, and a summary of each main topic."""
    llm = _required_llm()
    with open_caller() as caller:
        written = list(summarize.summarize(caller, llm))
    said = text("memos", memos=written) if written else "There is nothing new to summarise."
    say({"results": records.memos(written)}, said)


def _required_llm() -> Llm:
    if llm := configured_llm(current_settings()):
        return llm
    raise Refused("That needs a model. Set `memokeep config llm_api` and `llm_model`.")
