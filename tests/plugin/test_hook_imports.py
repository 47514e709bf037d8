"""What a hook loads with no server running, which is where most of its time goes."""

import json
import os
import shutil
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
# Runs a hook, and reports the modules that it added and the patterns that Memokeep compiled.
WATCHED = """
import json, os, re, sys
before, compiled, leave = set(sys.modules), [], os._exit
def watch(pattern, flags=0, compile=re.compile):
    if sys._getframe(1).f_globals["__name__"].startswith("memokeep."):
        compiled.append(pattern)
    return compile(pattern, flags)
re.compile = watch
def report(status):
    added = [*sys.modules.keys() - before]
    print(json.dumps({"modules": added, "compiled": compiled}), file=sys.stderr, flush=True)
    leave(status)
os._exit, sys.argv = report, sys.argv[1:]
with open(sys.argv[0], encoding="utf-8") as entry:
    exec(entry.read(), {"__file__": sys.argv[0]})
"""


def watched(person, event, server=PLUGIN, **fields):
    """Run a hook, and return its output, the modules that it loaded and what it compiled."""
    pins = (PLUGIN / "requirements/id").read_text(encoding="utf-8").strip()
    python = Path(person.env["MEMOKEEP_CACHE"], "env", pins, "bin/python")
    done = subprocess.run(
        [python, "-I", "-c", WATCHED, server / "memokeep/__main__.py", "--hook", event],
        input=json.dumps({"session_id": "two", "cwd": str(person.folder), **fields}),
        env=person.env,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    report = json.loads(done.stderr)
    return done.stdout, report["modules"], report["compiled"]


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

    output, modules, _ = watched(person, event, **fields)

    assert said in output
    assert "memokeep.store" in modules
    packages = {name.partition(".")[0] for name in modules}
    assert packages - sys.stdlib_module_names == {"memokeep"}
    assert not packages & HEAVY
    assert unneeded not in modules


@pytest.fixture
def installed(tmp_path):
    """A copy of the plugin's server that has never run."""
    return shutil.copytree(
        PLUGIN, tmp_path / "server", ignore=shutil.ignore_patterns("__pycache__")
    )


def test_patterns_are_compiled_once(person, installed):
    prompt = "remember that staging uses port 6543"
    person.types(prompt)
    assert watched(person, "prompt", installed, prompt=prompt)[2]

    output, _, compiled = watched(person, "prompt", installed, prompt=prompt)

    assert "already knows" in output
    assert compiled == []


def test_a_hook_runs_the_source_as_it_is_now(person, installed):
    person.add("a first memo")
    wording = installed / "memokeep/templates/brief.py"
    assert "Memos saved" in watched(person, "start", installed)[0]

    written_at = wording.stat().st_mtime
    wording.write_bytes(wording.read_bytes().replace(b"Memos saved", b"Notes saved"))
    os.utime(wording, (written_at + 5, written_at + 5))

    assert "Notes saved" in watched(person, "start", installed)[0]
    assert "Notes saved" in watched(person, "start", installed)[0]
