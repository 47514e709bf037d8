"""PostgreSQL beside SQLite: the same stores, moved to a server that this starts with `initdb`."""

import argparse
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import anyio

import cost
import quality
from harness import corpora
from harness.product import Memokeep, memokeep, print_table

sys.path.append(str(corpora.ROOT / "tests"))
from support.postgres import Cluster


def moved(product, cluster):
    """Copy a store to a new PostgreSQL database, and return a `Memokeep` that uses it."""
    on_postgres = Memokeep(product.folder)
    on_postgres.env["MEMOKEEP_DB"] = cluster.new_database()
    on_postgres.run("move", "postgres")
    product.run("config", "database_url", "--reset")  # The two share a home.
    return on_postgres


def search_quality(corpus_list, cluster):
    """Return the table rows for how well search does on each database."""

    def rankings(corpus):
        with memokeep(corpus.rows) as product:
            stores = {"SQLite": product, "PostgreSQL": moved(product, cluster)}
            return {n: anyio.run(quality.over_mcp, s, corpus, "hybrid") for n, s in stores.items()}

    return [[name, *cells] for name, cells in quality.search_figures(corpus_list, rankings).items()]


async def speed(stores, queries, size):
    """Return the table rows for how fast search is on each database."""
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
        found = search_quality(corpora.locomo(arguments.locomo), cluster)
        print_table(["", "LoCoMo Hit@10", "All@10", "Hit@1"], found)
        folder = (arguments.keep or Path(scratch)).resolve() / str(arguments.size)
        product, start = cost.filled(folder, cost.rows_of(sentences, arguments.size)), time.time()
        stores = {"SQLite": product, "PostgreSQL": moved(product, cluster)}
        move = ["The move", f"{time.time() - start:.0f} s", ""]
        table = anyio.run(speed, stores, queries, arguments.size)
        print_table(["Search over MCP", "Median", "Ratio"], [*table, move])


if __name__ == "__main__":
    main()
