"""The benchmarks' data, as rows to import and questions to ask."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT_CASES = (ROOT / "tests/cases/project-memos.jsonl", ROOT / "tests/cases/prompts.jsonl")


@dataclass(frozen=True)
class Question:
    text: str
    answers: frozenset[str]  # The `metadata.ref` of each row that answers it.


@dataclass(frozen=True)
class Corpus:
    """What goes into one store."""

    name: str
    rows: list[dict]
    questions: list[Question]


def locomo(path):
    """One corpus per conversation: categories 1 to 4, without questions that cite no turn."""
    return [_conversation(sample) for sample in json.loads(Path(path).read_bytes())]


def _conversation(sample):
    talk, rows = sample["conversation"], []
    for session in (key for key in talk if re.fullmatch(r"session_\d+", key)):
        when = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").isoformat()
        for turn in talk[session]:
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
    """A project's memos and prompts. A prompt with no answers asks for silence."""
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
