"""Loads the search benchmarks' data, as rows to import and questions to ask."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT_CASES = (ROOT / "tests/cases/project-memos.jsonl", ROOT / "tests/cases/prompts.jsonl")


@dataclass(frozen=True)
class Question:
    """A query, with the rows that answer it."""

    text: str
    answers: frozenset[str]  # The `metadata.ref` of each row that answers it.


@dataclass(frozen=True)
class Corpus:
    """The rows that go into one store, and the questions to ask of it."""

    name: str
    rows: list[dict]
    questions: list[Question]


def locomo(path):
    """Return one corpus for each LoCoMo conversation.

    It has the questions of categories 1 to 4, without those that cite no turn.
    """
    return [_conversation(sample) for sample in json.loads(Path(path).read_bytes())]


def _conversation(sample):
    conversation, rows = sample["conversation"], []
    for session in (key for key in conversation if re.fullmatch(r"session_\d+", key)):
        when = datetime.strptime(
            conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y"
        ).isoformat()
        for turn in conversation[session]:
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            about = {"speaker": turn["speaker"], "sessionId": session, "timestamp": when}
            metadata = about | {"ref": turn["dia_id"]}
            rows.append({"content": turn["text"] + photo, "type": "turn", "metadata": metadata})
    questions = [
        Question(qa["question"], frozenset(f"D{int(a)}:{int(b)}" for a, b in cited))
        for qa in sample["qa"]
        if qa["category"] <= 4
        and (cited := re.findall(r"D:?(\d+):(\d+)", " ".join(qa["evidence"])))
    ]
    return Corpus(sample["sample_id"], rows, questions)


def knowl(path):
    """Return knowl's retrieval suite, as a list of one corpus."""
    suite = json.loads(Path(path).read_bytes())
    rows = [
        {
            "content": f"{note['title']}\n{note['content']}",
            "tags": note["tags"],
            "metadata": {"ref": note["id"]},
        }
        for note in suite["fixtures"]
    ]
    questions = [
        Question(case["query"], frozenset(case["expectedItemIds"])) for case in suite["cases"]
    ]
    return [Corpus("knowl", rows, questions)]


def prompts(memos_path, prompts_path):
    """Return a project's memos and prompts. A prompt with no answers should recall nothing."""
    rows = [
        {"content": memo["content"], "type": memo["type"], "metadata": {"ref": memo["id"]}}
        for memo in _lines(memos_path)
    ]
    questions = [
        Question(case["prompt"], frozenset(case["relevant"])) for case in _lines(prompts_path)
    ]
    return Corpus(Path(prompts_path).stem, rows, questions)


def _lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines() if line.strip()]
