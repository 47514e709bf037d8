"""Speed and memory with short memos, as ratios within one run. Memory is read on Linux."""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import anyio

from harness import corpora
from harness.measuring import bare_start, megabytes, ratio, timings
from harness.peer import mcp_memory_service
from harness.product import Memokeep, memokeep, print_table

SAMPLES = 300
IMPORTED = 5000
TYPES = ("fact", "decision", "lesson", "preference")
BARE_EMBEDDER = """
import json, sys, time
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
name = "Xenova/all-MiniLM-L6-v2"
TextEmbedding.add_custom_model(
    name, PoolingType.MEAN, True, ModelSource(hf=name), 384, "onnx/model_quantized.onnx")
model = TextEmbedding(name, cache_dir=sys.argv[1])
texts = sorted(json.load(sys.stdin), key=len)
start = time.perf_counter()
list(model.embed(texts, batch_size=16))
print(time.perf_counter() - start)
"""


def rows_of(sentences, count):
    """Return distinct memos of two sentences each, all of types that can be injected."""
    rng, texts = random.Random(count), {}
    while len(texts) < count:
        texts[" ".join(rng.sample(sentences, 2))] = None
    return [{"content": text, "type": rng.choice(TYPES)} for text in texts]


def filled(folder, rows):
    """Return a `Memokeep` in a folder, importing the rows unless an earlier run has."""
    folder.mkdir(parents=True, exist_ok=True)
    product = Memokeep(folder)
    if not (folder / "filled").exists():
        product.load(rows)
        (folder / "filled").touch()
    product.run("config", "idle_seconds", "300")
    return product


async def searches(stores, queries, peer):
    """Return the table rows for search time and for memory."""
    async with AsyncExitStack() as stack:
        jobs = {size: await stack.enter_async_context(s.server()) for size, s in stores.items()}
        if peer:
            jobs["peer"] = await stack.enter_async_context(peer)
        taken = await timings(jobs, queries)
        memory = [[f"Memory, {n:,} memos", f"{megabytes(s):.0f} MB", ""] for n, s in stores.items()]
        small = min(stores)
        stores[small].run("config", "idle_seconds", "1")
        await jobs[small]("one last search")
        await anyio.sleep(3)
        memory.append(["Memory, idle", f"{megabytes(stores[small]):.0f} MB", ""])
        stores[small].run("config", "idle_seconds", "300")
    names = {n: f"Search over MCP, {n:,} memos" for n in stores}
    names |= {"peer": f"mcp-memory-service, {small:,} memos"} if peer else {}
    unit = f"ours at {small:,}"
    return [*(ratio(name, taken[key], taken[small], unit) for key, name in names.items()), *memory]


async def hooks(product, size, prompts):
    """Return the table rows for each hook's time, against that of starting bare Python."""
    sessions = map(str, itertools.count(time.time_ns()))
    jobs = {
        "bare": bare_start,
        "prompt": lambda text: product.hook(
            "UserPromptSubmit", prompt=text, session_id=next(sessions)
        ),
    }
    async with product.server():
        served = await timings(jobs, prompts)
    alone = await timings(jobs, prompts)
    jobs["prompt"] = lambda n: product.hook(
        "Stop", last_assistant_message=f"{prompts[n]} " * 10, session_id="handed over"
    )
    stop = await timings(jobs, range(30))
    jobs["prompt"] = lambda _: product.hook("SessionStart", source="startup", session_id="new")
    start = await timings(jobs, range(30))
    # So that a kept store starts the same next time.
    product.run("journal", "erase", "--this-project", "--yes")
    product.run("add", "never run `terraform destroy` here")
    tool_call = {"tool_name": "Bash", "tool_input": {"command": "ls -la src"}}
    jobs["prompt"] = lambda _: product.hook("PreToolUse", **tool_call)
    unmatched = await timings(jobs, range(100))
    result = {"tool_response": {"stdout": "a.py\nb.py", "stderr": ""}}
    jobs["prompt"] = lambda _: product.hook("PostToolUse", **tool_call, **result)
    after = await timings(jobs, range(100))
    named = {
        "Prompt hook, warm server": served,
        "Prompt hook, no server": alone,
        "Stop hook, no server": stop,
        "SessionStart hook": start,
        "Trigger hook, no match": unmatched,
        "Hook after a command, no error": after,
    }
    return [
        ratio(f"{name}, {size:,} memos", t["prompt"], t["bare"], "bare Python")
        for name, t in named.items()
    ]


def importing(rows, folder):
    """Return the table row for the speed of import, against that of embedding alone."""
    texts = json.dumps([row["content"] for row in rows])
    command = [sys.executable, "-c", BARE_EMBEDDER, str(folder / "bare-model")]
    bare = float(
        subprocess.run(command, input=texts.encode(), capture_output=True, check=True).stdout
    )
    with memokeep() as product:
        start = time.perf_counter()
        product.load(rows)
        ours = time.perf_counter() - start
    return [
        f"Import of {len(rows):,}",
        f"{len(rows) / ours:.0f} a second",
        f"{bare / ours:.0%} of the bare embedder",
    ]


def material(arguments):
    """Return sentences to make memos of, and queries."""
    texts = [*corpora.locomo(arguments.locomo), *corpora.knowl(arguments.knowl)]
    said = (row["content"].replace("\n", ". ") for corpus in texts for row in corpus.rows)
    sentences = sorted({part + "." for text in said for part in text.split(". ") if len(part) > 20})
    queries = random.Random(0).sample(
        [q.text for corpus in texts for q in corpus.questions], SAMPLES
    )
    return sentences, queries


async def measure(arguments, folder):
    """Run every measurement, and print the table."""
    sentences, queries = material(arguments)
    prompts = [question.text for question in corpora.prompts(*corpora.PROJECT_CASES).questions]
    rows = {size: rows_of(sentences, size) for size in arguments.sizes}
    stores = {size: filled(folder / str(size), rows[size]) for size in rows}
    peer = arguments.peer and mcp_memory_service(arguments.peer, folder / "peer", rows[min(rows)])

    table = await searches(stores, queries, peer)
    for size, product in stores.items():
        table += await hooks(product, size, prompts)
    if not arguments.no_import:
        table.append(importing(rows_of(sentences, IMPORTED), folder))
    print_table(["", "Median", "Ratio"], table)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", required=True, help="a source of sentences and queries")
    parser.add_argument("--knowl", required=True, help="another")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--peer", help="the path of mcp-memory-service's `memory` command")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the stores between runs")
    parser.add_argument("--no-import", action="store_true", help="skip measuring import")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        anyio.run(measure, arguments, (arguments.keep or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
