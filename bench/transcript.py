"""Peak memory of importing a small and a very large transcript, embedding included."""

import argparse
import json
import os
import subprocess
import time

from harness.product import LAUNCH, memokeep, print_table

OUTPUT = "a line of some tool's output\n" * 3500  # 100 KB to each exchange.


def write(path, folder, megabytes):
    """Write a transcript of a given size, most of it tool output."""
    with path.open("w", encoding="utf-8") as out:
        number = 0
        while out.tell() < megabytes * 1e6:
            number += 1
            exchange = (
                ("user", f"Why does job {number} fail on the build server?"),
                ("user", [{"type": "tool_result", "content": OUTPUT}]),
                ("assistant", f"Job {number} ran out of disk, so I cleared its cache. " * 8),
            )
            for step, (kind, content) in enumerate(exchange):
                record = {"type": kind, "message": {"content": content}, "cwd": str(folder)}
                record |= {"uuid": f"{number} {step}", "sessionId": "one"}
                print(json.dumps(record | {"timestamp": "2026-03-01T10:00:00Z"}), file=out)


def measure(megabytes):
    """Import a transcript, and return its turns, the seconds taken and the peak megabytes."""
    with memokeep() as product:
        write(path := product.folder / "transcript.jsonl", product.folder, megabytes)
        start, command = time.perf_counter(), [LAUNCH, "import", path, "--json"]
        with subprocess.Popen(command, env=product.env, stdout=subprocess.PIPE) as process:
            turns = json.load(process.stdout)["stored"]
            peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        return turns, time.perf_counter() - start, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 500], help="in MB")
    results = {size: measure(size) for size in parser.parse_args().sizes}
    least = results[min(results)][-1]
    print_table(
        ["Transcript", "Turns", "Time", "Peak memory"],
        [
            [f"{size} MB", f"{turns:,}", f"{seconds:.0f} s", f"{peak:.0f} MB, {peak / least:.2f} ×"]
            for size, (turns, seconds, peak) in results.items()
        ],
    )


if __name__ == "__main__":
    main()
