"""Times jobs side by side, and reads the memory of a home's processes on Linux."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median, quantiles

import anyio

BLOCK = 25


def bare_start(_=None):
    """Start a Python that does nothing, which is the unit of a hook's time."""
    subprocess.run([sys.executable, "-I", "-c", "pass"], check=True)


async def timings(jobs, inputs):
    """Return the milliseconds that each job takes on each input.

    The jobs take turns by blocks, so that noise falls on all alike. Taking turns call by call would
    time each job against the threads that the one before leaves spinning.
    """
    taken = {name: [] for name in jobs}
    for at in range(0, len(inputs), BLOCK):
        for name, job in jobs.items():
            await anyio.sleep(0.3)
            for each in inputs[at : at + BLOCK]:
                start = time.perf_counter()
                if hasattr(result := job(each), "__await__"):
                    await result
                taken[name].append(1000 * (time.perf_counter() - start))
    return taken


def processes(product):
    """Return the ids of the processes that use a home."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if product.env["MEMOKEEP_HOME"].encode() + b"\0" in (process / "environ").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def megabytes(product):
    """Return the resident memory of the server and its worker together."""
    sizes = (Path(f"/proc/{pid}/statm").read_text(encoding="ascii") for pid in processes(product))
    return sum(int(size.split()[1]) for size in sizes) * 4096 / 2**20


def ratio(name, taken, against, unit):
    """Return a table row with a median time, and its ratio to the median of `against`."""
    ours, tail = median(taken), quantiles(taken, n=20)[-1]
    return [name, f"{ours:.1f} ms (p95 {tail:.1f})", f"{ours / median(against):.2f} × {unit}"]
