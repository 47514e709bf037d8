"""Loads real prompts that are model-labelled, and sets up a home to replay them in.

The file has one JSON object on each line, in time order.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness.corpora import ROOT
from harness.product import Memokeep

LASTING, ARGUABLE = 2, 1


@dataclass(frozen=True)
class Label:
    """A quote from a prompt that is worth remembering, clearly (`LASTING`) or arguably."""

    quote: str
    kind: str
    grade: int
    topic: str
    explicit: bool


@dataclass(frozen=True)
class Prompt:
    """What a person typed, with the agent's reply and the labels."""

    project: str
    conversation: str
    at: str
    text: str
    reply: str
    labels: tuple[Label, ...]

    @property
    def grade(self):
        """Return the highest grade among the labels, or 0."""
        return max((label.grade for label in self.labels), default=0)

    @property
    def is_explicit(self):
        """Return whether any label is marked as explicit."""
        return any(label.explicit for label in self.labels)

    def span(self, label):
        """Locate a label's quote, which has its white space folded."""
        found = re.search(r"\s+".join(map(re.escape, label.quote.split())), self.text)
        return found.span() if found else (0, 0)


def projects(path):
    """Read the file into each project's prompts."""
    found = defaultdict(list)
    for line in Path(path).read_text(encoding="utf-8").split("\n"):
        if line:
            row = json.loads(line)
            labels = tuple(Label(**label) for label in row["labels"])
            prompt = Prompt(
                row["project"],
                f"c{row['conversation']}",
                row["at"],
                row["prompt"],
                row["reply"] or "",
                labels,
            )
            found[row["project"]].append(prompt)
    return dict(found)


def share(part, whole):
    """Format a part of a whole, like "50% (1 of 2)"."""
    return f"{part / whole:.0%} ({part} of {whole})" if whole else "none"


def folded(text):
    """Return a text with each run of white space made one space."""
    return " ".join(text.split())


def new_home(folder, project, plugin=ROOT):
    """Set up Memokeep in an empty project, away from this machine's own client and settings."""
    place = Path(folder, project.partition("/")[2])
    place.mkdir()
    product = Memokeep(place, Path(folder, "home"), plugin)
    product.env["CLAUDE_CONFIG_DIR"] = str(Path(folder, "claude"))
    product.run("warmup")
    return product


def put_claude_first(product, script, **variables):
    """Have the reader run a shell script in place of `claude`."""
    program = product.home.with_name("bin") / "claude"
    program.parent.mkdir()
    program.write_text(script, encoding="utf-8")
    program.chmod(0o700)
    product.env["PATH"] = f"{program.parent}:{product.env['PATH']}"
    product.env |= {name: str(value) for name, value in variables.items()}
