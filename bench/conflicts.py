"""Store statements through the real write path, and count the conflicts and replacements.

python bench/conflicts.py [PROMPTS.jsonl] [--knowl FILE] [--changelog FILE] [--pairs FILE] [--show]

Each project's labelled quotes go into a store of their own, in the order in which they were said.
Notes and changelog entries are nearly all true together, so they should raise next to nothing.
It needs the embedding model, which `memokeep warmup` fetches.
"""

import argparse
import json
import os
import re
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from harness import real_prompts
from harness.product import print_table
from harness.real_prompts import ARGUABLE, LASTING, folded
from memokeep.actions.write.remember import remember
from memokeep.doors.session import Session
from memokeep.errors import Refused
from memokeep.memo import Draft, Origin, Source
from memokeep.search.engine import Engine
from memokeep.settings import load_settings

ENTRY = re.compile(r"(?m)^[-*] +(.+(?:\n +[^-*\s].*)*)")


def store(engine, texts, show):
    """Store the texts in an empty home, and count what became of them."""
    tally = Counter()
    with tempfile.TemporaryDirectory() as home, closing(Session(engine.find)) as session:
        settings = load_settings({"MEMOKEEP_HOME": home})
        caller = session.caller(settings, home, Origin(Source.USER, "bench"))
        for text in texts:
            try:
                receipt = remember(caller, Draft(text))
            except Refused:
                continue
            tally.update(stored=1, flagged=bool(receipt.conflicts))
            for name, others in (("conflicts", receipt.conflicts), ("replaced", receipt.replaced)):
                tally[name] += len(others)
                for other in others if show else ():
                    print(f"{name}: {folded(other.content)}\n    => {folded(text)}")
    return tally


def collections(arguments):
    """Yield the name of each collection, with the texts of each of its stores."""
    if arguments.prompts:
        projects = real_prompts.projects(arguments.prompts).values()
        for name, grade in (("Lasting quotes", LASTING), ("With arguable ones", ARGUABLE)):
            yield name, [quotes(prompts, grade) for prompts in projects]
    if arguments.knowl:
        notes = json.loads(arguments.knowl.read_bytes())["fixtures"]
        yield "knowl's notes", [[note["content"] for note in notes]]
    for path in arguments.changelog:
        entries = ENTRY.findall(path.read_text(encoding="utf-8"))
        yield f"{path.parent.name}/{path.name}", [[folded(entry) for entry in reversed(entries)]]


def quotes(prompts, least_grade):
    """Return the labelled quotes of at least this grade, in order."""
    return [each.quote for p in prompts for each in p.labels if each.grade >= least_grade]


def score_pairs(engine, path, show):
    """Store each labelled pair by itself, and print what became of each relation."""
    tallies = defaultdict(Counter)
    for case in map(json.loads, path.read_bytes().splitlines()):
        tally = store(engine, [case["old"], case["new"]], show=False)
        outcome = "replaced" if tally["replaced"] else "flagged" if tally["flagged"] else "neither"
        tallies[case["relation"]][outcome] += 1
        if show:
            print(f"{case['relation']}, {outcome}: {case['old']} => {case['new']}")
    outcomes = ("replaced", "flagged", "neither")
    rows = [[name, *(str(tally[each]) for each in outcomes)] for name, tally in tallies.items()]
    print_table([str(path), *map(str.capitalize, outcomes)], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", nargs="?", help="real prompts with labels")
    parser.add_argument("--knowl", type=Path, help="knowl's retrieval suite")
    parser.add_argument("--changelog", type=Path, action="append", default=[], help="a bullet list")
    parser.add_argument("--pairs", type=Path, action="append", default=[], help="labelled pairs")
    parser.add_argument("--show", action="store_true", help="print every pair")
    arguments = parser.parse_args()
    engine = Engine(load_settings(os.environ), catch_up=10_000)
    engine.load(download=True)
    rows, counts = [], ("stored", "flagged", "conflicts", "replaced")
    for name, stores in collections(arguments):
        if arguments.show:
            print(f"===== {name}")
        tally = sum((store(engine, texts, arguments.show) for texts in stores), Counter())
        rows.append([name, *(str(tally[each]) for each in counts)])
    if rows:
        print_table(["Statements", "Stored", "Raised a conflict", "Conflicts", "Replaced"], rows)
    for path in arguments.pairs:
        score_pairs(engine, path, arguments.show)


if __name__ == "__main__":
    main()
