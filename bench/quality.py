"""How well the shipped product finds things, beside keyword-only and vector-only search."""

import argparse
import json
import os
from collections import defaultdict
from functools import partial
from statistics import mean

import anyio
import numpy as np

from harness import corpora
from harness.product import memokeep, print_table
from memokeep.search.engine import Engine
from memokeep.settings import load_settings


def vector_only(corpus):
    """Rank by pooled cosine with the same model. The product has no such mode."""
    embedder = Engine(load_settings({**os.environ}), catch_up=1).load(download=True).embedder

    def encode(texts):
        return [embedder.encode([text])[0] for text in texts]

    stored = np.stack([each.pooled for each in encode(row["content"] for row in corpus.rows)])
    queries = encode(question.text for question in corpus.questions)
    best = (np.argsort(-(stored @ encoding.pooled))[:10] for encoding in queries)
    return [[corpus.rows[at]["metadata"]["ref"] for at in row] for row in best]


async def over_mcp(product, corpus, expected, **more):
    """Ask every question, and return each one's results. Exit unless the ranking was `expected`."""
    async with product.server() as search:
        replies = [await search(question.text, **more) for question in corpus.questions]
    for reply in replies:
        if reply["ranking"] != expected or (expected == "hybrid" and reply["notice"]):
            raise SystemExit(f"Expected a full {expected} search: {reply['notice']}")
    return [[result["metadata"]["ref"] for result in reply["results"]] for reply in replies]


def rankings(corpus, reranker):
    """Return the results of every question, by system."""
    with memokeep(corpus.rows, reranker=reranker) as product:
        found = {"Memokeep": anyio.run(over_mcp, product, corpus, "hybrid")}
        if reranker:
            found["Memokeep, thorough"] = anyio.run(
                lambda: over_mcp(product, corpus, "hybrid", mode="thorough")
            )
        product.run("config", "model", str(product.folder / "no-model"))
        keyword = anyio.run(over_mcp, product, corpus, "keyword")
    return {"Keyword only": keyword, "Vector only": vector_only(corpus), **found}


def search_figures(corpus_list, rank):
    """Return Hit@10, All@10 and Hit@1 by system."""
    outcomes = defaultdict(list)
    for corpus in corpus_list:
        for system, ranked in rank(corpus).items():
            for question, refs in zip(corpus.questions, ranked, strict=True):
                answers = question.answers
                hits = (
                    bool(answers & set(refs)),
                    answers <= set(refs),
                    bool(answers & set(refs[:1])),
                )
                outcomes[system].append(hits)
    return {
        name: [f"{mean(column):.1%}" for column in zip(*rows, strict=True)]
        for name, rows in outcomes.items()
    }


async def prompt_figures(corpus):
    """Return how often a prompt recalls a right memo, and nothing when it needs none."""

    def figures(product):
        exported = map(json.loads, product.run("export").splitlines())
        ids = {row["metadata"]["ref"]: row["id"] for row in exported}
        shown, silent = [], []
        for number, question in enumerate(corpus.questions):
            said = product.hook("UserPromptSubmit", prompt=question.text, session_id=str(number))
            if question.answers:
                shown.append(any(f"[{ids[ref]}]" in said for ref in question.answers))
            else:
                silent.append(not said)
        return [f"{mean(shown):.0%}", f"{mean(silent):.0%}"]

    # A store each, or the second run would get hints for repeating the first.
    with memokeep(corpus.rows) as served, memokeep(corpus.rows) as alone:
        async with served.server():
            found = {"Memokeep": figures(served)}
        return found | {"Keyword only": figures(alone)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", help="LoCoMo conversations, in the upstream format")
    parser.add_argument("--knowl", help="knowl's retrieval suite, version 2")
    parser.add_argument(
        "--prompts", nargs=2, default=corpora.PROJECT_CASES, metavar=("MEMOS", "PROMPTS")
    )
    parser.add_argument("--reranker", default="", help="also measure thorough mode with this model")
    arguments = parser.parse_args()

    parts = []
    for name, path, read in (
        ("LoCoMo", arguments.locomo, corpora.locomo),
        ("knowl", arguments.knowl, corpora.knowl),
    ):
        if path:
            titles = [f"{name} Hit@10", "All@10", "Hit@1"]
            rank = partial(rankings, reranker=arguments.reranker)
            parts.append((titles, search_figures(read(path), rank)))
    titles = ["Prompts: right memo", "silence"]
    parts.append((titles, anyio.run(prompt_figures, corpora.prompts(*arguments.prompts))))
    systems = dict.fromkeys(system for _, figures in parts for system in figures)
    heading = [""]
    rows = {system: [system] for system in systems}
    for titles, figures in parts:
        heading += titles
        for system, row in rows.items():
            row += figures.get(system, [""] * len(titles))
    print_table(heading, rows.values())


if __name__ == "__main__":
    main()
