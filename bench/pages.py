"""How long `memokeep ui` takes to serve each page, in a small store and a large one."""

import argparse
import json
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import anyio
import httpx2

import cost
from harness.product import LAUNCH, print_table

SAMPLES = 20
PAGES = {
    "Newest memos": lambda memo, query: ("/", {}),
    "Search, half typed": lambda memo, query: ("/", {"q": query[: len(query) // 2]}),
    "Newest, as believed a day ago": lambda memo, query: ("/", {"date": "yesterday"}),
    "A memo": lambda memo, query: (f"/memo/{memo}", {}),
    "Timeline": lambda memo, query: ("/timeline", {}),
    "Review": lambda memo, query: ("/review", {}),
    "Graph": lambda memo, query: ("/graph", {"start": memo}),
    "Next conversation": lambda memo, query: ("/brief", {}),
    "Left out": lambda memo, query: ("/brief/left-out", {}),
    "Learned": lambda memo, query: ("/learned", {}),
    "This week": lambda memo, query: ("/week", {}),
}


@contextmanager
def site(product):
    """Start `memokeep ui`, and yield a function that fetches one of its pages."""
    memos = [each["id"] for each in json.loads(product.run("list", "--json"))["results"]]
    command = [LAUNCH, "ui", "--no-open"]
    options = {"cwd": product.folder, "env": product.env, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as process, httpx2.Client(trust_env=False) as http:
        origin, _, token = process.stdout.readline().strip().partition("/?token=")

        def fetch(page, query):
            path, fields = page(memos[len(query) % len(memos)], query)
            http.get(origin + path, params=fields | {"token": token}, timeout=60).raise_for_status()

        try:
            yield fetch
        finally:
            process.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", required=True)
    parser.add_argument("--knowl", required=True)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--keep", type=Path, help="the folder of stores that cost.py keeps")
    arguments = parser.parse_args()
    sentences, queries = cost.material(arguments)
    table = []
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = (arguments.keep or Path(scratch)).resolve()
        stores = [cost.filled(folder / str(n), cost.rows_of(sentences, n)) for n in arguments.sizes]
        sites = [stack.enter_context(site(each)) for each in stores]
        for name, page in PAGES.items():
            jobs = {at: partial(fetch, page) for at, fetch in enumerate(sites)}
            small, large = map(median, anyio.run(cost.timings, jobs, queries[:SAMPLES]).values())
            table.append([name, f"{small:.0f} ms", f"{large / small:.1f} × ({large:.0f} ms)"])
    print_table(["", *(f"{n:,} memos" for n in arguments.sizes)], table)


if __name__ == "__main__":
    main()
