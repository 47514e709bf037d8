"""Size, speed and memory after a year of heavy use, as ratios within one run. It needs Linux."""

import argparse
import itertools
import json
import os
import random
import shutil
import signal
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

import anyio

import cost
from harness import long_talk, real_prompts
from harness.corpora import ROOT
from harness.measuring import bare_start, megabytes, processes, ratio, timings
from harness.product import Memokeep, print_table

SAMPLES, COLD_STARTS, SUSPENSIONS, QUERY_WORDS, DAYS = 150, 7, 5, 12, 8
MEMO = "Invoices are stored as integer cents"
QUESTION = "how do we represent prices and currency amounts on a bill? I keep forgeting"
ERASED = (
    "The on-call phone is in the blue drawer",
    "Marguerite signs off on the quarterly audit",
    "The spare laptop's name is heron-12",
)
STAMP = "%Y%m%d-%H%M%S"
conversations = map(str, itertools.count(time.time_ns()))


def filled(folder, projects, plugin):
    """Import each project's rows unless an earlier run has, and return the largest project."""
    products = [
        Memokeep(folder / f"project-{number}", folder / "home", plugin)
        for number in range(len(projects))
    ]
    if not (folder / "filled").exists():
        for product, rows in zip(products, projects, strict=True):
            product.folder.mkdir(parents=True, exist_ok=True)
            # A few rows are refused for what looks like a credential.
            product.attempt("import", "-", stdin="\n".join(map(json.dumps, rows)).encode())
        (folder / "filled").touch()
    return max(zip(products, projects, strict=True), key=lambda each: len(each[1]))[0]


def copy_of(product, home, plugin):
    """Return a `Memokeep` in the same project, with a copy of the store in a new home."""
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(product.home, home, ignore=shutil.ignore_patterns("backups", "run"))
    return Memokeep(product.folder, home, plugin)


def size(name, product):
    """Return the table row for a store's size against that of its text."""
    rows = map(json.loads, product.run("export").splitlines())
    text = sum(len(row["content"].encode()) for row in rows)
    store = (product.home / "memokeep.db").stat().st_size
    return [name, f"{store / 1e6:.0f} MB", f"{store / text:.2f} × its {text / 1e6:.1f} MB of text"]


def age(product):
    """Let days pass, each with a new memo and the daily backup, and return the home's bytes."""
    for day in range(DAYS):
        product.run("add", f"Sprint {day} is named after planet number {day}")
        for backup in sorted(product.home.glob("backups/*.db")):
            earlier = datetime.strptime(backup.name[:15], STAMP) - timedelta(days=1, minutes=1)
            backup.rename(backup.with_name(f"{earlier:{STAMP}}{backup.name[15:]}"))
        product.run("list", "--limit", "1")
    return sum(file.stat().st_size for file in product.home.rglob("*") if file.is_file())


def seconds(job, *arguments):
    """Return how long a call takes."""
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def upkeep(ours, release):
    """Return the table rows for the whole home, erasing and `doctor`, beside the release's."""
    products = [ours, release] if release else [ours]
    ids = [
        [json.loads(each.run("add", text, "--json"))["id"] for text in ERASED] for each in products
    ]
    measured = {
        "The whole home, with its backups": ("MB", [[age(each) / 1e6] for each in products])
    }
    doctor, erase, after = ([[] for _ in products] for _ in range(3))
    for _, (at, product) in itertools.product(ERASED, enumerate(products)):
        doctor[at].append(seconds(product.run, "doctor"))
    for number, (at, product) in itertools.product(range(len(ERASED)), enumerate(products)):
        erase[at].append(seconds(product.run, "erase", ids[at][number], "--yes"))
    for at, product in enumerate(products):
        after[at].append(seconds(product.run, "doctor"))
    measured |= {"`doctor`": ("s", doctor), "Erasing one memo": ("s", erase)}
    measured["The first `doctor` after that"] = ("s", after)
    rows = []
    for name, (unit, figures) in measured.items():
        own, *theirs = map(median, figures)
        beside = [f"{own / each:.2f} × the release's {each:,.1f} {unit}" for each in theirs]
        rows.append([name, f"{own:,.1f} {unit}", "".join(beside)])
    return rows


def prompt(product, text):
    """Send a new conversation's prompt, and return what the agent is told."""
    return product.hook("UserPromptSubmit", prompt=text, session_id=next(conversations))


def timed_question(product):
    """Return the milliseconds that the question takes, and whether it recalled the memo."""
    start = time.perf_counter()
    is_recalled = MEMO in prompt(product, QUESTION)
    return 1000 * (time.perf_counter() - start), is_recalled


def questions(name, results):
    """Return the table row for some results of `timed_question`."""
    bare = median(1000 * seconds(bare_start) for _ in range(25))
    taken, recalled = median(each[0] for each in results), sum(each[1] for each in results)
    detail = f"{taken:.0f} ms, with recall {recalled} of {len(results)} times"
    return [name, detail, f"{taken / bare:.1f} × bare Python"]


async def after_a_break(product):
    """Return the table row for the first prompt after the worker has idled out."""
    product.run("config", "idle_seconds", "1")
    results = []
    async with product.server():
        for _ in range(COLD_STARTS):
            while len(processes(product)) > 1:
                await anyio.sleep(0.2)
            results.append(timed_question(product))
    product.run("config", "idle_seconds", "300")
    return questions("First prompt after the worker idled out", results)


async def beside_suspended(product):
    """Return the table rows for prompts while the conversation that serves them is suspended."""
    first, later = [], []
    for _ in range(SUSPENSIONS):
        async with product.server():
            serving = processes(product)
            async with product.server():
                for pid in serving:
                    os.kill(pid, signal.SIGSTOP)
                try:
                    first.append(timed_question(product))
                    await anyio.sleep(3)  # The agent answers, and the person reads.
                    later += [timed_question(product) for _ in range(3)]
                finally:
                    for pid in serving:
                        os.kill(pid, signal.SIGCONT)
    return [
        questions("First prompt while another conversation is suspended", first),
        questions("The prompts after that", later),
    ]


async def searches(product, memos, memo_queries, prompts):
    """Return the table rows for a warm search, and for memory after searches and prompts."""
    queries = [" ".join(text.split()[:QUERY_WORDS]) for text in prompts]
    async with product.server() as in_year, memos.server() as in_memos:
        jobs = {"year": lambda n: in_year(queries[n]), "memos": lambda n: in_memos(memo_queries[n])}
        taken = await timings(jobs, range(SAMPLES))
        served = await timings(
            {"bare": bare_start, "hook": lambda text: prompt(product, text)}, prompts
        )
        memory = megabytes(product)
    return [
        ratio("Search over MCP", taken["year"], taken["memos"], "ours at 10,000 memos"),
        ["Memory of the server and its worker", f"{memory:.0f} MB", ""],
        ratio("Prompt hook, warm server", served["hook"], served["bare"], "bare Python"),
    ]


async def hooks_alone(product, prompts, replies):
    """Return the table rows for the hooks while no server runs."""

    def stop(number):
        product.hook("Stop", last_assistant_message=replies[number], session_id="working")

    def start(_):
        product.hook("SessionStart", source="startup", session_id=next(conversations))

    jobs = {"Prompt hook, no server": lambda number: prompt(product, prompts[number])}
    taken = await timings({"bare": bare_start, **jobs}, range(len(prompts)))
    rows = [ratio(name, taken[name], taken["bare"], "bare Python") for name in jobs]
    for number, text in enumerate(prompts[:10]):  # So that there is work to hand over.
        product.hook("UserPromptSubmit", prompt=text, session_id="working")
        stop(number)
    jobs = {"SessionStart hook": start, "Stop hook, no server": lambda number: stop(10 + number)}
    taken = await timings({"bare": bare_start, **jobs}, range(30))
    return rows + [ratio(name, taken[name], taken["bare"], "bare Python") for name in jobs]


async def measure(arguments):
    """Run every measurement, and print the table."""
    keep, projects = arguments.keep.resolve(), real_prompts.projects(arguments.real_talk)
    talk = filled(keep / "talk", list(map(long_talk.as_published, projects.values())), ROOT)
    rows, release = long_talk.year(projects), arguments.release
    made = filled(keep / ("year-release" if release else "year"), rows, release or ROOT)
    ours = copy_of(made, keep / "year-ours", ROOT)
    opening = seconds(ours.run, "list", "--limit", "1")
    table = [size("Real talk", talk), size("The year", ours)]
    table += [["The upgrade from the release", f"{opening:.0f} s", ""]] if release else []
    ours.run("add", MEMO)
    ours.run("warmup")

    turns = [row for row in max(rows, key=len) if row["type"] == "turn"]
    exchanges = random.Random(0).sample(range(0, len(turns), 2), SAMPLES)
    prompts, replies = ([turns[at + side]["content"] for at in exchanges] for side in (0, 1))
    sentences, queries = cost.material(arguments)
    memos = cost.filled(keep / "10000", cost.rows_of(sentences, 10_000))
    table += await searches(ours, memos, queries, prompts)
    table += [await after_a_break(ours), *await beside_suspended(ours)]
    table += await hooks_alone(ours, prompts, replies)
    if not arguments.no_upkeep:
        table += upkeep(ours, release and copy_of(made, keep / "year-theirs", release))
    print_table(["", "Median", "Ratio"], table)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real_talk", help="real prompts and replies, as JSON Lines")
    parser.add_argument("--locomo", required=True, help="a source of the 10,000 memos")
    parser.add_argument("--knowl", required=True, help="another")
    parser.add_argument("--keep", type=Path, required=True, help="a folder that keeps the stores")
    parser.add_argument(
        "--release",
        type=lambda path: Path(path).resolve(),
        help="a checkout of the last release, which then makes the year and is timed beside ours",
    )
    parser.add_argument("--no-upkeep", action="store_true", help="skip backups, erase and doctor")
    anyio.run(measure, parser.parse_args())


if __name__ == "__main__":
    main()
