"""A scripted model for the reader, behind the loopback stand-in of a configured API."""

import json
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.llm import KEY, stand_in
from support.machine import programs


def without_claude(person):
    """Someone whose prompts go to the configured model, whatever this machine has installed."""
    folders = person.env["PATH"].split(os.pathsep)
    kept = [folder for folder in folders if not shutil.which("claude", path=folder)]
    if not shutil.which("sh", path=os.pathsep.join(kept)):  # They share a folder with `claude`.
        kept.append(str(programs(Path(tempfile.mkdtemp(dir=person.env["TMPDIR"]), "bin"))))
    return person.with_env(PATH=os.pathsep.join(kept), MEMOKEEP_LLM_KEY=KEY)


def picks(*wanted):
    """A model that reports each statement for the prompts that hold its quote.

    A statement is a quote, or a quote and more fields. `repeats` and `replaces` give a memo's text,
    or the id of another statement.
    """

    def reply(request):
        data, statements = json.loads(request.data), []
        names = {memo["text"]: memo["id"] for memo in data["memos"]}
        for prompt in data["prompts"]:
            for quote, fields in ((each, {}) if isinstance(each, str) else each for each in wanted):
                if quote in prompt["user"] or ("accepted" in fields and quote in str(prompt)):
                    named = {key: names.get(value, value) for key, value in fields.items()}
                    statements.append({"prompt": prompt["prompt"], "quote": quote, **named})
        return {"statements": statements}

    return reply


@contextmanager
def reader(person, replies, **settings):
    """Switch the reader on, with this model."""
    with stand_in("openai", replies) as server:
        person.home.mkdir(mode=0o700, exist_ok=True)
        chosen = {"learn": True, "llm_api": "openai", "llm_model": "tiny", "llm_url": server.url}
        path = person.home / "settings.json"
        path.touch(0o600)
        path.write_text(json.dumps(chosen | settings), encoding="utf-8")
        try:
            yield server
        finally:
            path.write_text("{}", encoding="utf-8")


def learn(person, *wanted):
    """Read what is unread with a model that picks these. Returns all that it was sent."""
    with reader(person, picks(*wanted)) as server:
        person.run("learn")
    return "".join(request.data for request in server.requests)


def current(person):
    return [memo["content"] for memo in person.memos() if memo["current"]]


def times(person):
    """How often each current memo was said."""
    return {m["content"]: len(m.get("occurrences", ())) for m in person.memos() if m["current"]}
