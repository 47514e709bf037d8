"""What a hook loads with no server running, which is where most of its time goes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.person import ROOT

pytestmark = pytest.mark.no_fork

PLUGIN = ROOT / "server"
# Each of these takes a good part of a Python's start, or several.
HEAVY = {
    *("ast", "dataclasses", "hashlib", "importlib", "inspect", "logging", "pathlib", "random"),
    *("shutil", "socket", "subprocess", "tempfile", "threading", "urllib"),
}
# Runs a hook, and reports the modules that it added.
WATCHED = """
import json, os, sys
before, leave = set(sys.modules), os._exit
def report(status):
    print(json.dumps([*sys.modules.keys() - before]), file=sys.stderr, flush=True)
    leave(status)
os._exit, sys.argv = report, sys.argv[1:]
with open(sys.argv[0], encoding="utf-8") as entry:
    exec(entry.read(), {"__file__": sys.argv[0]})
"""


def watched(person, event, **fields):
    """Run a hook, and return its output and the modules that it loaded."""
    pins = (PLUGIN / "requirements/id").read_text(encoding="utf-8").strip()
    python = Path(person.env["MEMOKEEP_CACHE"], "env", pins, "bin/python")
    done = subprocess.run(
        [python, "-I", "-c", WATCHED, PLUGIN / "memokeep/__main__.py", "--hook", event],
        input=json.dumps({"session_id": "two", "cwd": str(person.folder), **fields}),
        env=person.env,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return done.stdout, json.loads(done.stderr)


@pytest.mark.parametrize(
    ("event", "fields", "said", "unneeded"),
    [
        ("start", {"source": "startup"}, "Where work stopped", "memokeep.rules.credentials"),
        ("prompt", {"prompt": "fix the footer"}, "", "memokeep.rules.capture.cues"),
        ("prompt", {"prompt": "which port does staging use?"}, "6543", "memokeep.actions.anchors"),
        ("stop", {"last_assistant_message": "It is fixed."}, "", "memokeep.rules.lasting"),
    ],
)
def test_a_usual_hook_loads_nothing_heavy(person, event, fields, said, unneeded):
    person.add("staging uses port 6543")
    person.talks("Add retries to the uploader", "I added them. The tests are still to do.")

    output, modules = watched(person, event, **fields)

    assert said in output
    assert "memokeep.store" in modules
    packages = {name.partition(".")[0] for name in modules}
    assert packages - sys.stdlib_module_names == {"memokeep"}
    assert not packages & HEAVY
    assert unneeded not in modules
