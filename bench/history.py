"""Score how often a past decision reaches the agent with the bug report that hinges on it.

python bench/history.py SDE-BENCH.json --log REPOSITORY [--show]

Decisions made in commits are added to a clone of REPOSITORY, which should have a real log.
"""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

import anyio

from harness.product import memokeep, print_table
from harness.real_prompts import share

MOST_CHARACTERS = 2400
WORDS_NEEDED = 0.7
FIRST_DAY = datetime(2025, 1, 1)


def turns(name, chat, day):
    """Return a chat as rows to import."""
    start = FIRST_DAY + timedelta(days=day)
    return [
        {
            "content": turn["text"],
            "type": "turn",
            "metadata": {
                "sessionId": name,
                "speaker": turn["role"],
                "timestamp": (start + timedelta(minutes=at)).isoformat(),
            },
        }
        for at, turn in enumerate(chat)
    ]


def chats_of(task):
    """Return a task's chats, oldest first. An amended task has two."""
    chats = task.get("conversations", [])
    return chats if task["source"] == "conversation-amended" else [chats]


def is_delivered(task, told):
    """Tell whether a short text has most of the decision's words that the report lacks."""

    def words(text):
        return set(re.findall(r"\d+|[a-z]{4,}", text.lower()))

    source = task.get("decision_rationale") or " ".join(t["text"] for t in chats_of(task)[-1])
    wanted = (words(task["policy"]) & words(source)) - words(task["bug_report"])
    is_complete = len(wanted & words(told)) >= WORDS_NEEDED * len(wanted)
    return 0 < len(told) <= MOST_CHARACTERS and is_complete


def add_commits(product, repository, tasks):
    """Pull a repository's log, commit each decision and its undoing, and import them."""

    def git(*arguments):
        author = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com")
        subprocess.run(["git", *author, *arguments], cwd=product.folder, check=True)

    git("init", "-q")
    git("pull", "-q", repository)
    for task in tasks:
        module = product.folder / task["module"]
        module.parent.mkdir(parents=True, exist_ok=True)
        decision = f"{task['decision_subject']}\n\n{task['decision_rationale']}"
        for message in (decision, task["cause_subject"]):
            module.write_text(task["codebase"] + message, encoding="utf-8")
            git("add", task["module"])
            git("commit", "-qm", message)
    product.run("import", "--git")


async def ask(product, tasks):
    """Send each report through the prompt hook, and yield what was told, by kind of search."""
    for task in tasks:
        yield "Keyword only", task, _told(product, task, "alone")
    async with product.server():
        for task in tasks:
            yield "Memokeep", task, _told(product, task, "served")


def _told(product, task, mode):
    conversation = f"{task['codebase']} {mode}"
    return product.hook("UserPromptSubmit", prompt=task["bug_report"], session_id=conversation)


async def score(data, repository, show):
    """Return each task's outcome, by kind of search and by measure."""
    by_source = defaultdict(list)
    for task in data["tasks"]:
        by_source[task["source"]].append(task)
    talk, commits = by_source["conversation"], by_source["history"]
    # Each store has half of the chats, so that the other half ask for silence.
    stores = [(talk[::2], talk[1::2]), (talk[1::2], talk[::2]), (commits, [])]
    stores += [([task], []) for task in by_source["conversation-amended"]]
    decoys = [row for n, chat in enumerate(data["decoys"]) for row in turns(f"decoy {n}", chat, n)]
    outcomes = defaultdict(lambda: defaultdict(list))
    for stored, absent in stores:
        with memokeep() as product:
            if stored is commits:
                add_commits(product, repository, commits)
            chats = [(task["codebase"], chat) for task in stored for chat in chats_of(task)]
            rows = [turns(f"{name} {n}", chat, 9 * n) for n, (name, chat) in enumerate(chats)]
            product.load([*decoys, *(row for chat in rows for row in chat)])
            async for system, task, told in ask(product, [*stored, *absent]):
                if task in absent:
                    measure, is_right = "Silent", "<memokeep-memory>" not in told
                else:
                    measure = "From commits" if stored is commits else "From talk"
                    is_right = is_delivered(task, told)
                outcomes[system][measure].append(is_right)
                if show:
                    print(f"\n{system}, {measure}, {task['codebase']}: {is_right}\n{told}")
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--log", required=True, type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--show", action="store_true", help="print all that the agent was told")
    arguments = parser.parse_args()
    data = json.loads(arguments.data.read_bytes())
    outcomes = anyio.run(score, data, arguments.log, arguments.show)
    measures = ["From talk", "From commits", "Silent"]
    rows = [
        [system, *(share(sum(found[each]), len(found[each])) for each in measures)]
        for system, found in outcomes.items()
    ]
    print_table(["", *measures], rows)


if __name__ == "__main__":
    main()
