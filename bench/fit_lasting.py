"""Fit the detector of lasting sentences, and score each project with the others' weights.

python bench/fit_lasting.py PROMPTS.jsonl [--write]
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from harness import real_prompts
from harness.corpora import ROOT
from harness.product import print_table
from harness.real_prompts import ARGUABLE, LASTING, share
from memokeep.rules import lasting
from memokeep.rules.english.sentences import Form, split
from memokeep.rules.lasting.features import features, tokens

TABLE = Path("server/memokeep/rules/lasting/weights.txt")
HEADER = """\
# Made by bench/fit_lasting.py. Fitted on model-written sentences, and on model-labelled prompts
# from histories that their owners published, which docs/benchmarks.md credits.
"""
WRITTEN = "model-written"
EXAMPLE_WEIGHTS = {0: 1.0, ARGUABLE: 0.8, LASTING: 2.0}
# Real prompts hold few short, plain statements. A higher weight loses more on them.
WRITTEN_WEIGHT = 1.5
PENALTY = 5.0
KEPT = 3000
# A feature that few people used would fit them alone, and could be a name.
FEWEST_PROJECTS = 3
SHARED_CHARACTERS = 12


def examples(projects):
    """Yield each sentence's source, features, target and weight."""
    for name, prompts in projects.items():
        for prompt in prompts:
            spans = [(prompt.span(label), label.grade) for label in prompt.labels]
            for each in split(prompt.text):
                if each.form in (Form.PROSE, Form.ITEM):
                    grade = max((g for span, g in spans if _overlaps(each, *span)), default=0)
                    yield name, _features(each.words), grade > 0, EXAMPLE_WEIGHTS[grade]
    for line in (ROOT / "bench/lasting_examples.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith(("+", "-")):
            yield WRITTEN, _features(line[2:]), line[0] == "+", WRITTEN_WEIGHT


def fit(rows, without=""):
    """Fit on all sources but one, then again on the features that mattered most."""
    rows = [row for row in rows if row[0] != without]
    sources, uses = defaultdict(set), Counter()
    for source, found, *_ in rows:
        uses.update(found if source == WRITTEN else ())
        for name in found:
            sources[name].add(source)
    common = [n for n in sorted(sources) if len(sources[n]) >= FEWEST_PROJECTS or uses[n] > 1]
    weights = _regression(rows, common)
    strongest = sorted(common, key=lambda name: -abs(weights[name]))[:KEPT]
    return _regression(rows, sorted(strongest))


def write(weights, plugin):
    """Write the weights into a copy of the plugin."""
    lines = (f"{name}\t{weight:.2f}\n" for name, weight in weights.items())
    (plugin / TABLE).write_text(HEADER + "".join(lines), encoding="utf-8")


def _features(sentence):
    return features(sentence, tokens(sentence))


def _overlaps(sentence, start, end):
    shared = min(end, sentence.end) - max(start, sentence.start)
    return shared >= max(1, min(SHARED_CHARACTERS, end - start))


def _regression(rows, names):
    """Fit a logistic regression with an L2 penalty, by gradient descent with momentum."""
    names = [lasting.BIAS, *names]
    number = {name: at for at, name in enumerate(names)}
    cells = [
        (at, number[name])
        for at, (_, found, *_) in enumerate(rows)
        for name in sorted(found | {lasting.BIAS})
        if name in number
    ]
    row, column = np.array(cells).T
    target, weight = (np.array([each[at] for each in rows], dtype=float) for at in (2, 3))
    penalty = np.r_[0, np.full(len(names) - 1, PENALTY)]
    # A bound on the curvature, so that no step overshoots.
    curvature = np.bincount(column, (weight * np.bincount(row))[row]) / 4 + penalty
    fitted = ahead = np.zeros(len(names))
    for step in range(300):
        error = weight * (1 / (1 + np.exp(-np.bincount(row, ahead[column]))) - target)
        moved = ahead - (np.bincount(column, error[row]) + penalty * ahead) / curvature
        fitted, ahead = moved, moved + step / (step + 3) * (moved - fitted)
    return dict(zip(names, fitted.round(2).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    projects = real_prompts.projects(arguments.data)
    rows, scored = list(examples(projects)), []
    for name, prompts in projects.items():
        weights = fit(rows, without=name)
        scored += [(p, lasting.combined(lasting.sentences(p.text, weights))) for p in prompts]
    groups = {
        "All prompts": lambda prompt: True,
        "Lasting": lambda prompt: prompt.grade == LASTING,
        "Explicit": lambda prompt: prompt.is_explicit,
        "No label": lambda prompt: not prompt.grade,
    }
    bars = {lasting.REPEAT_BAR, lasting.HINT_BAR, lasting.PROPOSAL_BAR, -1, 0, 1, 2}
    table = []
    for bar in sorted(bars):
        passed = ([score >= bar for p, score in scored if test(p)] for test in groups.values())
        table.append([f"{bar}", *(share(sum(each), len(each)) for each in passed)])
    print_table(["Bar", *groups], table)
    if arguments.write:
        write(fit(rows), ROOT)


if __name__ == "__main__":
    main()
