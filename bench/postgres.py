"""PostgreSQL beside SQLite: the same stores, moved to a server that this starts with `initdb`."""

import argparse
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import anyio

import corpora
import cost
import quality
from product import Memokeep, memokeep, print_table

sys.path.append(str(corpora.ROOT / "tests"))
from support.postgres import Cluster


def moved(product, cluster):
    there = Memokeep(product.folder)
    there.env["MEMOKEEP_DB"] = cluster.new_database()
    there.run("move", "postgres")
    product.run("config", "database_url", "--reset")  # The two share a home.
    return there


def finding(many, cluster):
    def rankings(corpus):
        with memokeep(corpus.rows) as product:
            stores = {"SQLite": product, "PostgreSQL": moved(product, cluster)}
            return {n: anyio.run(quality.over_mcp, s, corpus, "hybrid") for n, s in stores.items()}

    return [[name, *cells] for name, cells in quality.search_figures(many, rankings).items()]


async def speed(stores, queries, size):
    async with AsyncExitStack() as stack:
        jobs = {name: await stack.enter_async_context(s.server()) for name, s in stores.items()}
        taken = await cost.timings(jobs, queries)
    return [cost.ratio(f"{n}, {size:,} memos", taken[n], taken["SQLite"], "SQLite") for n in stores]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", required=True)
    parser.add_argument("--knowl", required=True)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="the folder of stores that cost.py keeps")
    arguments = parser.parse_args()
    sentences, queries = cost.material(arguments)
    with Cluster("shared_buffers=1GB") as cluster, tempfile.TemporaryDirectory() as scratch:
        found = finding(corpora.locomo(arguments.locomo), cluster)
        print_table(["", "LoCoMo Hit@10", "All@10", "Hit@1"], found)
        folder = (arguments.keep or Path(scratch)).resolve() / str(arguments.size)
        product, start = cost.filled(folder, cost.rows_of(sentences, arguments.size)), time.time()
        stores = {"SQLite": product, "PostgreSQL": moved(product, cluster)}
        move = ["The move", f"{time.time() - start:.0f} s", ""]
        table = anyio.run(speed, stores, queries, arguments.size)
        print_table(["Search over MCP", "Median", "Ratio"], [*table, move])


if __name__ == "__main__":
    main()
