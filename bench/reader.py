"""Score the reader on real prompts, with a model's recorded replies.

python bench/reader.py PROMPTS.jsonl RECORDINGS --project NAME... [--show FOLDER]

Each project is replayed through the real hooks, and then read by `memokeep learn`. The `claude` on
its PATH is this script, which answers from RECORDINGS/<project>/<hash>.reply.json. Where a reply is
missing, it writes <hash>.request.txt, and the run waits until the reply is put beside it.
"""

import argparse
import asyncio
import hashlib
import json
import os
import shlex
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from rapidfuzz import process

from harness import real_prompts
from harness.product import print_table
from harness.real_prompts import LASTING, share


def answer_as_claude(folder, arguments):
    """Stand in for `claude`: print the recorded reply, or save the request and fail."""
    instructions, schema = (
        arguments[arguments.index(option) + 1] for option in ("--system-prompt", "--json-schema")
    )
    request = f"{instructions}\n\n{schema}\n\n{sys.stdin.read()}"
    name = hashlib.sha256(request.encode()).hexdigest()[:16]
    if not (reply := folder / f"{name}.reply.json").exists():
        (folder / f"{name}.request.txt").write_text(request, encoding="utf-8")
        Path(os.environ["AWAITED"]).write_text(str(reply), encoding="utf-8")
        sys.exit(1)
    with open(os.environ["SENT"], "a", encoding="utf-8") as sent:
        print(len(request), file=sent)
    print(json.dumps({"structured_output": json.loads(reply.read_bytes())}))


async def replay(product, prompts):
    """Send every prompt and reply through the hooks, so that the journal holds them."""
    async with product.client():
        for prompt in prompts:
            product.hook("UserPromptSubmit", session_id=prompt.conversation, prompt=prompt.text)
            product.hook(
                "Stop", session_id=prompt.conversation, last_assistant_message=prompt.reply
            )


def read(product, folder, recordings):
    """Run the reader to the end, and return how many characters it was sent."""
    recordings.mkdir(parents=True, exist_ok=True)
    awaited, sent = Path(folder, "awaited"), Path(folder, "sent")
    command = shlex.join(
        [sys.executable, os.path.abspath(__file__), "--as-claude", str(recordings)]
    )
    script = f'#!/bin/sh\nexec {command} "$@"\n'
    real_prompts.put_claude_first(product, script, AWAITED=awaited, SENT=sent)
    product.run("warmup")
    product.run("config", "learn", "true")
    product.run("config", "learn_daily_tokens", "100000000")
    while (done := product.attempt("learn")).returncode:
        if not awaited.exists():
            raise SystemExit(done.stderr.decode())
        reply = Path(awaited.read_text(encoding="utf-8"))
        awaited.unlink()
        print(f"Waiting for {reply}", file=sys.stderr)
        while not reply.exists():
            time.sleep(1)
    product.run("config", "learn", "false")
    return sum(map(int, sent.read_text(encoding="utf-8").split()))


def score(rows, prompts, log):
    """Count the prompts that yielded a memo or a repeat, and the memos from unlabelled prompts."""
    prompt_by_turn = {}
    for turn in (r for r in rows if r["type"] == "turn" and r["metadata"]["speaker"] == "user"):
        prompt_by_turn[turn["id"]] = _matching(turn, prompts)
    tally, yielded = Counter(prompts=len(prompts)), set()
    for memo in (row for row in rows if row["type"] != "turn"):
        sources = [
            prompt_by_turn[each["turn"]]
            for each in memo.get("occurrences", ())
            if each["turn"] in prompt_by_turn
        ]
        yielded.update((prompt.conversation, prompt.text) for prompt in sources)
        if memo["origin"]["door"] == "reader" and sources:
            tally.update(memos=1, junk=not sources[0].grade, replaced=memo["status"] == "replaced")
            tally["repeats"] += len(sources) - 1
            grades = [prompt.grade for prompt in sources]
            log.append(f"{grades} {memo['status']}: {memo['content']!r} {memo['context']}")
    for prompt in (each for each in prompts if each.grade == LASTING):
        is_learned = (prompt.conversation, prompt.text) in yielded
        tally.update(lasting=1, learned=is_learned)
        if not is_learned:
            log.append(f"Missed: {[label.quote for label in prompt.labels]}")
    return tally


def _matching(turn, prompts):
    """Find the prompt that became a turn, which may have lost a credential or a machine's block."""
    in_conversation = [
        each for each in prompts if each.conversation == turn["metadata"]["sessionId"]
    ]
    exact = next((each for each in in_conversation if each.text.strip() == turn["content"]), None)
    return (
        exact
        or in_conversation[
            process.extractOne(turn["content"], [each.text for each in in_conversation])[2]
        ]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--project", action="append", required=True, help="part of its name")
    parser.add_argument("--show", type=Path, help="write what was learned, and the brief, here")
    arguments, tallies = parser.parse_args(), {}
    for name, prompts in real_prompts.projects(arguments.data).items():
        if not any(part in name for part in arguments.project):
            continue
        short, log = name.partition("/")[2], []
        with tempfile.TemporaryDirectory() as folder:
            product = real_prompts.new_home(folder, name)
            asyncio.run(replay(product, prompts))
            sent = read(product, folder, arguments.recordings.resolve() / short)
            rows = list(map(json.loads, product.run("export").splitlines()))
            tallies[name] = score(rows, prompts, log) + Counter(sent=sent)
            log.append(product.hook("SessionStart", session_id="next", source="startup"))
        if arguments.show:
            arguments.show.mkdir(exist_ok=True)
            (arguments.show / f"{short}.txt").write_text("\n".join(log), encoding="utf-8")
    tallies["All"] = sum(tallies.values(), Counter())
    heading = ["Project", "Prompts", "Learned", "Junk", "Repeats", "Replaced", "Sent a prompt"]
    table = [
        [
            name,
            str(tally["prompts"]),
            share(tally["learned"], tally["lasting"]),
            share(tally["junk"], tally["memos"]),
            str(tally["repeats"]),
            str(tally["replaced"]),
            f"{tally['sent'] / tally['prompts']:.0f}",
        ]
        for name, tally in tallies.items()
    ]
    print_table(heading, table)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as-claude"]:
        answer_as_claude(Path(sys.argv[2]), sys.argv[3:])
    else:
        main()
