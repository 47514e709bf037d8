"""Count which character follows which in source code and its docs, for the credential filter.

python bench/fit_pairs.py FOLDER...
"""

import argparse
import math
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from harness.corpora import ROOT

TABLE = ROOT / "server/memokeep/rules/credentials/pairs.txt"
HEADER = """\
# Made by bench/fit_pairs.py, from Python's standard library and npm's source and docs.
# Rows are a character and columns are the next, both from "!" to "~". A letter gives the log odds
# that the pair is random and not written: "a" is -4, and each later letter adds 0.5.
"""
CHARACTERS = [chr(code) for code in range(ord("!"), ord("~") + 1)]
SUFFIXES = (".py", ".js", ".ts", ".md", ".sh")
PASSED_OVER = {"test", "site-packages", "encodings"}  # Tables of codes, which nobody wrote.
LONGEST_RUN = 40
# No pair is impossible, so this share of each row is spread evenly.
SMOOTHING = 0.02


def written_runs(folders):
    """Return the distinct runs of visible ASCII, without those that hold a digest."""
    runs = set()
    for folder in folders:
        for path in folder.rglob("*"):
            if path.suffix in SUFFIXES and path.is_file() and PASSED_OVER.isdisjoint(path.parts):
                runs.update(re.findall(r"[!-~]+", path.read_text("utf-8", errors="replace")))
    return [run for run in runs if len(run) <= LONGEST_RUN and not re.search(r"[\da-fA-F]{7}", run)]


def row(counts, first):
    """Spell the cost of each character that may follow the first."""
    total = sum(counts[first, second] for second in CHARACTERS)
    odds = (len(CHARACTERS) * counts[first, second] / total for second in CHARACTERS)
    costs = (-math.log((1 - SMOOTHING) * each + SMOOTHING) for each in odds)
    return "".join(chr(ord("a") + max(0, round(2 * (cost + 4)))) for cost in costs)


def main():
    """Write the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    runs = written_runs(parser.parse_args().folders)
    counts = Counter(pair for run in runs for pair in pairwise(run))
    TABLE.write_text(HEADER + "".join(f"{row(counts, each)}\n" for each in CHARACTERS), "utf-8")
    print(f"Counted {len(runs):,} runs.")


if __name__ == "__main__":
    main()
