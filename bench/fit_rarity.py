"""Count how rare each word is in talk with coding agents, and write the table that ships.

python bench/fit_rarity.py PROMPTS.jsonl
"""

import argparse
import textwrap
from collections import Counter, defaultdict
from math import log
from pathlib import Path

from harness import real_prompts
from harness.corpora import ROOT
from memokeep.rules import subjects

TABLE = Path("server/memokeep/rules/subjects/rarity.txt")
HEADER = """\
# The stems of everyday words, under their weights. Made by bench/fit_rarity.py, from histories that
# their owners published, which docs/benchmarks.md credits.
"""
# A word that few people used is part of their project, and could be a name.
FEWEST_PROJECTS = 3
FEWEST_PROMPTS = 15
SMOOTHING = 50  # Exchanges, so that one use in a small project does not make a word common.
STEP = 0.5


def fit(projects, without=""):
    """Return the weight of each everyday stem, counted in all projects but one."""
    counted = [p for name, p in projects.items() if name != without and len(p) >= FEWEST_PROMPTS]
    shares = defaultdict(list)
    for prompts in counted:
        exchanges = (subjects.subject_of(p.text) | subjects.subject_of(p.reply) for p in prompts)
        for stem, count in Counter(stem for each in exchanges for stem in each).items():
            shares[stem].append(count / (len(prompts) + SMOOTHING))
    owners = tuple(name.partition("/")[0].lower() for name in projects)
    weights = {}
    for stem, found in shares.items():
        is_name = len(stem) > 5 and (stem.endswith("com") or any(stem in o for o in owners))
        if len(found) >= FEWEST_PROJECTS and stem.isalpha() and stem.isascii() and not is_name:
            # Less the project that uses it most, where it may be a subject of its own.
            share = (sum(found) - max(found)) / (len(counted) - 1)
            weights[stem] = max(round((-log(share) - subjects.EVERYDAY) / STEP) * STEP, 0)
    return {stem: weight for stem, weight in weights.items() if weight < subjects.HEAVIEST}


def write(weights, plugin):
    """Write the table into a copy of the plugin."""
    lines = []
    for weight in sorted(set(weights.values())):
        stems = ", ".join(sorted(stem for stem in weights if weights[stem] == weight))
        lines += [f"[{weight:.1f}]", *(line.rstrip(",") for line in textwrap.wrap(stems, 100))]
    (plugin / TABLE).write_text(HEADER + "\n".join(lines) + "\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    write(fit(real_prompts.projects(parser.parse_args().data)), ROOT)


if __name__ == "__main__":
    main()
