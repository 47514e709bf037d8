"""Fit the ranking weights, and check them by leaving one conversation out.

Unlike the other benchmarks this reaches inside the package, for each candidate's signals.
"""

import argparse
import os
import tempfile
from contextlib import closing

import numpy as np

from harness import corpora
from memokeep import clock
from memokeep.actions.write.remember import remember
from memokeep.doors.session import Session
from memokeep.memo import Draft, MemoType, Origin, Source
from memokeep.search import ranking, rerank, weights
from memokeep.search.engine import Engine
from memokeep.search.local_models import Reranker
from memokeep.search.query import Query
from memokeep.settings import load_settings

RIDGE = 1e-4


def examples(corpus, reranker=None):
    """Return each question's candidates' signals, which of them answer it, and how many do.

    With a reranker, the candidates are the matches that thorough search orders again.
    """
    with tempfile.TemporaryDirectory() as home:
        settings = load_settings({**os.environ, "MEMOKEEP_HOME": home})
        engine = Engine(settings, catch_up=1)
        with closing(Session(engine.find)) as session:
            caller = session.caller(settings, home, Origin(Source.IMPORT, "bench"))
            refs = {}
            for row in corpus.rows:
                draft = Draft(**row)._replace(type=MemoType(row.get("type", "fact")))
                refs[remember(caller, draft).memo.id] = row["metadata"]["ref"]
            model = engine.load(download=True)
            sum(engine.embed(caller.store, engine.waiting(caller.store)))
            catalog, found = engine.catalog(caller.store), []
            for question in (each for each in corpus.questions if each.answers):
                query = Query(question.text, caller.here, 10)
                if reranker:
                    best = ranking.rank(catalog, model, rerank.widened(query), clock.now())
                    measured = rerank.measure(caller.store, reranker, query.text, best)
                    spans = [match.span for match, _ in measured]
                    values = {name: [row[name] for _, row in measured] for name in measured[0][1]}
                else:
                    signals = ranking.measure_candidates(catalog, model, query, clock.now()).signals
                    spans, values = signals.spans, signals.values
                right = np.array([refs[span.memo] in question.answers for span in spans])
                found.append((values, right, len(question.answers)))
            return found


def fit(cases, names):
    """Return weights fitted by Newton's method on the softmax likelihood of the right answers."""
    tables = [
        (_table(values, names), right / right.sum()) for values, right, _ in cases if right.any()
    ]
    found = np.zeros(len(names))
    for _ in range(12):
        gradient = 2 * RIDGE * len(tables) * found
        hessian = 2 * RIDGE * len(tables) * np.eye(len(names))
        for table, target in tables:
            scores = table @ found
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            centred = table - chances @ table
            gradient += (chances - target) @ table
            hessian += centred.T @ (centred * chances[:, None])
        step = np.linalg.solve(hessian, gradient)
        found -= step * min(1, 3 / np.abs(step).max())
    return dict(zip(names, found.round(1).tolist(), strict=True))


def outcomes(cases, weights_by_name):
    """Return Hit@10, All@10 and Hit@1 of each case."""
    rows = []
    for values, right, answers in cases:
        best = right[
            np.argsort(-(_table(values, weights_by_name) @ list(weights_by_name.values())))[:10]
        ]
        rows.append((best.any(), best.sum() == answers, best[0]))
    return rows


def left_out(groups, names):
    """Return the outcomes of each group of cases, with weights fitted on the other groups."""

    def others(group):
        return [case for other in groups if other is not group for case in other]

    return [row for group in groups for row in outcomes(group, fit(others(group), names))]


def _table(values, names):
    return np.stack([values[name] for name in names], axis=1).astype(float)


def _figures(rows):
    return " / ".join(f"{share:.1%}" for share in np.mean(rows, axis=0))


def report(title, groups, shipped, ablate):
    """Print the fitted weights, and how they and the shipped weights score."""
    cases, names = [case for group in groups for case in group], list(shipped)
    print(f"{title}: Hit@10 / All@10 / Hit@1\n  fitted: {fit(cases, names)}")
    print(f"  an answer is among the candidates: {np.mean([case[1].any() for case in cases]):.1%}")
    print(f"  shipped weights: {_figures(outcomes(cases, shipped))}")
    print(f"  each corpus left out in turn: {_figures(left_out(groups, names))}")
    for name in names if ablate else ():
        print(f"    without {name}: {_figures(left_out(groups, [n for n in names if n != name]))}")


def report_thorough(title, groups, default, shipped):
    """Print thorough search's fitted weights, and how it compares with the default ranking."""
    cases, names = [case for group in groups for case in group], list(shipped)
    print(f"{title}, thorough: Hit@10 / All@10 / Hit@1\n  fitted: {fit(cases, names)}")
    before = np.array(outcomes(cases, default))
    print(f"  default ranking: {_figures(before)}")
    for label, after in (
        ("shipped weights", np.array(outcomes(cases, shipped))),
        ("each part left out in turn", np.array(left_out(groups, names))),
    ):
        won, lost = (after & ~before).sum(0), (before & ~after).sum(0)
        print(f"  {label}: {_figures(after)}, questions won {won} and lost {lost}")


def fit_thorough(locomo, knowl, model):
    """Fit the weights of thorough search, leaving out a conversation or half of knowl."""
    settings = load_settings({**os.environ})
    reranker = Reranker(model, settings.cache, download=True)
    conversations = [examples(corpus, reranker) for corpus in corpora.locomo(locomo)]
    report_thorough("Turns", conversations, weights.TURN, weights.THOROUGH_TURN)
    notes = examples(corpora.knowl(knowl)[0], reranker)
    halves = [notes[: len(notes) // 2], notes[len(notes) // 2 :]]
    report_thorough("Memos", halves, weights.MEMO, weights.THOROUGH_MEMO)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", required=True)
    parser.add_argument("--knowl", required=True)
    parser.add_argument("--ablate", action="store_true", help="also drop each signal in turn")
    parser.add_argument("--reranker", metavar="MODEL", help="fit thorough search with this model")
    arguments = parser.parse_args()
    if arguments.reranker:
        fit_thorough(arguments.locomo, arguments.knowl, arguments.reranker)
        return
    conversations = [examples(corpus) for corpus in corpora.locomo(arguments.locomo)]
    report("Turns", conversations, weights.TURN, arguments.ablate)
    notes = [*corpora.knowl(arguments.knowl), corpora.prompts(*corpora.PROJECT_CASES)]
    report("Memos", [examples(corpus) for corpus in notes], weights.MEMO, arguments.ablate)


if __name__ == "__main__":
    main()
