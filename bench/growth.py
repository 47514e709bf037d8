"""Time and peak memory at a usual size and at ten times that. Fails if either is superlinear.

Everything runs in this process and searches by keyword, so the model's own cost is left out.
Memory is what Python allocates, which leaves out SQLite's cache.
"""

import argparse
import tempfile
import tracemalloc
from typing import NamedTuple

from harness import workloads
from harness.cpu_time import seconds

# Over what linear growth would give. Quadratic growth gives 10.
SUPERLINEAR = 2.5
# Less than these says nothing about growth.
NOISE_SECONDS, NOISE_BYTES = 0.001, 20_000
MOST_SECONDS = 120
LONG_SECONDS = 5  # Noise evens out over a run this long.


class Growth(NamedTuple):
    """How a cost grows from one size to the next, and what it is at the larger."""

    shape: str
    ratio: float
    larger: float


def timed(workload, shape, size, limit):
    """Return the seconds that a workload takes, or infinity if that is over `limit`."""
    with workload.prepared(shape, size) as job:
        return seconds(job, limit)


def peak(workload, shape, size):
    """Return the most bytes that a workload has allocated at once."""
    with workload.prepared(shape, size) as job:
        tracemalloc.start()
        job()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return most


def time_growth(workload, shape, small, large):
    """Measure how time grows between two sizes."""
    before = after = float("inf")
    for _ in range(3):  # Noise only adds time, so a high ratio is measured again.
        before = min(before, timed(workload, shape, small, MOST_SECONDS))
        base = min(max(before, NOISE_SECONDS), MOST_SECONDS)
        linear = base * large / small
        after = min(
            after, timed(workload, shape, large, min(2 * SUPERLINEAR * linear, MOST_SECONDS))
        )
        if after < 1.4 * linear or after > LONG_SECONDS:
            break
    return Growth(shape, after / base, after)


def memory_growth(workload, shape, small, large):
    """Measure how peak memory grows between two sizes."""
    before, after = (peak(workload, shape, size) for size in (small, large))
    return Growth(shape, after / max(before, NOISE_BYTES), after)


def measure(workload):
    """Return a workload's row of the table, and whether all its costs are linear."""
    usual, tenfold = workload.usual, 10 * workload.usual
    for shape in workload.shapes:  # Patterns are compiled on first use.
        timed(workload, shape, usual, MOST_SECONDS)
    times = [time_growth(workload, shape, usual, tenfold) for shape in workload.shapes]
    steepest = max(times, key=lambda growth: growth.ratio)
    slowest = max(times, key=lambda growth: growth.larger)
    cells = [workload.name, f"{usual:,}", f"{times[0].ratio:.1f}", _worst(steepest)]
    if steepest.ratio > 10 * SUPERLINEAR:
        failed = [growth.shape for growth in times if growth.ratio > 10 * SUPERLINEAR]
        return [*cells, "", f"superlinear on {', '.join(failed)}"], False
    # Tracing is slow, so it is kept to the ordinary shape and the costliest.
    shapes = dict.fromkeys([times[0].shape, steepest.shape, slowest.shape])
    memory = max(
        (memory_growth(workload, s, usual, tenfold) for s in shapes), key=lambda s: s.ratio
    )
    if not workload.limit:
        return [*cells, _worst(memory), "no limit"], memory.ratio <= 10 * SUPERLINEAR
    last = time_growth(workload, slowest.shape, workload.limit // 10, workload.limit)
    cells += [_worst(memory), f"{workload.limit:,}: {_worst(last)}, {last.larger:.2f} s"]
    return cells, max(memory.ratio, last.ratio) <= 10 * SUPERLINEAR


def _worst(growth):
    return f"{growth.ratio:.1f} ({growth.shape})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""], help="only work with these in its name")
    names = parser.parse_args().names
    failed = []
    print("| | Usual size | Time at 10 × | Worst time | Memory | Limit over a tenth of it |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for workload in workloads.all_workloads(folder):
            if any(name in workload.name for name in names):
                cells, is_linear = measure(workload)
                if not is_linear:
                    failed.append(workload.name)
                print(f"| {' | '.join(cells)} |", flush=True)
    raise SystemExit(f"Superlinear: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
