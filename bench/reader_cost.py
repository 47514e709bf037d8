"""Measure what the reader is sent when it works in the background, conversation by conversation.

python bench/reader_cost.py PROMPTS.jsonl [--project NAME]

The real hooks start it. Its `claude` counts each request and finds nothing, while each clearly
lasting quote is stored through `memos_store`, so that there are memos to send along.
"""

import argparse
import asyncio
import tempfile
import time
from itertools import groupby
from pathlib import Path

from harness import real_prompts
from harness.product import print_table
from harness.real_prompts import LASTING
from memokeep.system import files

# It counts the characters of its arguments, which hold the instructions and schema, and its input.
CLAUDE = """#!/bin/sh
{ printf %s "$*"; cat; } | LC_ALL=C.UTF-8 wc -m >>"$SENT"
echo '{"structured_output": {"statements": []}}'
"""
STARTING_SECONDS = 0.7


async def replay(product, prompts):
    """Send each conversation through the hooks, and wait for the reader to finish it."""
    async with product.client() as client:
        for conversation, its_prompts in groupby(prompts, lambda prompt: prompt.conversation):
            for prompt in its_prompts:
                product.hook("UserPromptSubmit", session_id=conversation, prompt=prompt.text)
                for label in (each for each in prompt.labels if each.grade == LASTING):
                    await client.call_tool("memos_store", {"content": label.quote})
                product.hook("Stop", session_id=conversation, last_assistant_message=prompt.reply)
            product.hook("SessionEnd", session_id=conversation, reason="other")
            time.sleep(STARTING_SECONDS)
            files.lock(str(product.home / "run/reader.lock")).close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--project", default="", help="only those whose name holds this")
    arguments, rows = parser.parse_args(), []
    for name, prompts in real_prompts.projects(arguments.data).items():
        if arguments.project in name:
            with tempfile.TemporaryDirectory() as folder:
                product, sent = real_prompts.new_home(folder, name), Path(folder, "sent")
                real_prompts.put_claude_first(product, CLAUDE, SENT=sent)
                product.run("config", "learn", "true")
                product.run("config", "learn_daily_tokens", "100000000")
                asyncio.run(replay(product, prompts))
                product.run("learn")
                sizes = list(map(int, sent.read_text(encoding="utf-8").split()))
            rows.append((name, len(prompts), len(sizes), sum(sizes)))
    rows.append(("All", *(sum(row[at] for row in rows) for at in (1, 2, 3))))
    table = [
        [name, str(count), str(calls), f"{size / count:.0f}"] for name, count, calls, size in rows
    ]
    print_table(["Project", "Prompts", "Calls", "Sent a prompt"], table)


if __name__ == "__main__":
    main()
