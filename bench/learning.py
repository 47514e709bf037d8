"""Replay real prompts through the real hooks, and score what is noticed, stored and shown.

python bench/learning.py PROMPTS.jsonl [--project NAME] [--show FOLDER]

Each project runs a copy of the plugin whose detector and word rarities were fitted on the others.
After each prompt, its clearly lasting quotes are stored through `memos_store`, as a
perfect agent would.
"""

import argparse
import asyncio
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path
from statistics import median, quantiles

import fit_lasting
import fit_rarity
from harness import real_prompts
from harness.corpora import ROOT
from harness.product import print_table
from harness.real_prompts import LASTING, folded, share

REPEATS_SCORED = 4
TYPES = {"rule": "preference", "fact": "fact", "decision": "decision"}


class Topics:
    """Follows which topics come up again, and whether an earlier quote was in view by then."""

    def __init__(self):
        self._said = defaultdict(list)
        self._repeats = Counter()

    def observe(self, prompt, context, tally):
        """Count a prompt's repeats of earlier topics, and those that `context` already held."""
        labels = [label for label in prompt.labels if label.grade == LASTING]
        for topic in dict.fromkeys(label.topic for label in labels):
            earlier = [
                (p, q) for p, q in self._said[topic] if p.conversation != prompt.conversation
            ]
            is_resent = any(p.text == prompt.text for p, _ in self._said[topic])
            if earlier and not is_resent and self._repeats[topic] < REPEATS_SCORED:
                self._repeats[topic] += 1
                tally["repeats"] += 1
                tally["in view"] += any(folded(quote) in folded(context) for _, quote in earlier)
        for label in labels:
            self._said[label.topic].append((prompt, label.quote))


async def replay(product, prompts, log, ratios):
    """Send every prompt through the hooks, and return the counts.

    It adds what the agent was told to `log`, and each prompt's time in Python starts to `ratios`.
    """
    tally, topics = Counter(), Topics()
    async with product.client() as client:
        await catch_up(client)
        for conversation, its_prompts in groupby(prompts, lambda prompt: prompt.conversation):
            context = product.hook("SessionStart", session_id=conversation, source="startup")
            tally["longest brief"] = max(tally["longest brief"], len(context))
            log.append(f"\n===== {conversation}\n{context}")
            for prompt in its_prompts:
                await catch_up(client)
                started = time.perf_counter()
                subprocess.run([sys.executable, "-I", "-c", "pass"], check=True)
                bare = time.perf_counter() - started
                added = product.hook(
                    "UserPromptSubmit", session_id=conversation, prompt=prompt.text
                )
                ratios.append((time.perf_counter() - started - bare) / bare)
                hint = "".join(line for line in added.splitlines() if "memos_store" in line)
                context += added.replace(hint, "")
                count(prompt, added, tally)
                topics.observe(prompt, context, tally)
                if added:
                    log.append(f"\n> ({prompt.grade}) {prompt.text}\n{added}")
                for label in prompt.labels:
                    if label.grade == LASTING:
                        stored = {"content": label.quote, "type": TYPES[label.kind]}
                        await client.call_tool("memos_store", stored)
                product.hook("Stop", session_id=conversation, last_assistant_message=prompt.reply)
    return tally


async def catch_up(client):
    """Have the server embed what is waiting, as it would while a person types."""
    await client.call_tool("memos_search", {"query": "warm up", "limit": 1})


def count(prompt, added, tally):
    """Count whether the hook hinted at a prompt or stored it."""
    is_hinted, is_stored = "memos_store" in added, "already remembered" in added
    groups = {"prompts": True, "lasting": prompt.grade == LASTING, "explicit": prompt.is_explicit}
    for group in (name for name, applies in groups.items() if applies):
        tally[group] += 1
        tally[f"{group} noticed"] += is_hinted or is_stored
    tally.update(hints=is_hinted, captures=is_stored, junk=is_stored and not prompt.grade)
    tally.update(characters=len(added), history="History, not instructions" in added)


def row(name, tally):
    """Return a project's row of the table."""
    return [
        name,
        share(tally["hints"], tally["prompts"]),
        share(tally["lasting noticed"], tally["lasting"]),
        share(tally["explicit noticed"], tally["explicit"]),
        f"{tally['junk']} of {tally['captures']}",
        share(tally["in view"], tally["repeats"]),
        share(tally["history"], tally["prompts"]),
        f"{tally['characters'] / tally['prompts']:.0f}",
        f"{tally['longest brief']:,}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--project", default="", help="only those whose name holds this")
    parser.add_argument("--show", type=Path, help="write all that the agent was told here")
    arguments = parser.parse_args()
    projects = real_prompts.projects(arguments.data)
    examples, tallies = list(fit_lasting.examples(projects)), {}
    ratios = []
    for name in (name for name in projects if arguments.project in name):
        with tempfile.TemporaryDirectory() as folder:
            plugin, log = Path(folder, "plugin"), []
            for part in ("server", "hooks"):
                shutil.copytree(ROOT / part, plugin / part)
            fit_lasting.write(fit_lasting.fit(examples, without=name), plugin)
            fit_rarity.write(fit_rarity.fit(projects, without=name), plugin)
            product = real_prompts.new_home(folder, name, plugin)
            tallies[name] = asyncio.run(replay(product, projects[name], log, ratios))
        if arguments.show:
            arguments.show.mkdir(exist_ok=True)
            shown = arguments.show / f"{name.partition('/')[2]}.txt"
            shown.write_text("\n".join(log), encoding="utf-8")
    total = sum(tallies.values(), Counter())
    total["longest brief"] = max(each["longest brief"] for each in tallies.values())
    heading = ["Project", "Hinted", "Lasting noticed", "Explicit noticed", "Junk captures"]
    heading += ["Repeats in view", "Given history", "Characters a prompt", "Longest brief"]
    print_table(heading, [*(row(*each) for each in tallies.items()), row("All", total)])
    usual, slow = median(ratios), quantiles(ratios, n=20)[-1]
    print(f"The prompt hook took {usual:.1f} bare Python starts (p95 {slow:.1f}).")


if __name__ == "__main__":
    main()
