"""The operations that bench/faults.py interrupts, each with the home that it starts from.

Each public function fills an empty home, and returns the command to run in it.
"""

import json
import shutil
import sqlite3
from contextlib import closing, contextmanager, nullcontext
from typing import NamedTuple

from harness.corpora import ROOT
from harness.product import LAUNCH

HOOK = ["sh", str(ROOT / "hooks/guard"), "prompt"]
REQUEST = json.dumps({"session_id": "one", "prompt": "remember that the codename is zanzibarq"})
_WORD = b"nzibarq"


class Scenario(NamedTuple):
    """A command, and what must hold however it is interrupted."""

    command: list[str]
    stdin: str = ""
    gone: bytes = b""  # In no file once it is done.
    kept: bytes = b""  # In some file, whatever happens.
    makes: str = ""  # A pattern that a new file's name has once it is done.
    meanwhile: object = nullcontext  # Given the product, what holds while it runs.
    is_damaged: bool = False
    is_repeated: bool = False  # It may stop part way, and is then run again.


@contextmanager
def _locked(product):
    with closing(sqlite3.connect(product.home / "memokeep.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


def _add(product, *arguments):
    return json.loads(product.run("add", *arguments, "--json"))["id"]


def _back_up(product):
    return json.loads(product.run("backup", "create", "--json"))["name"]


def _in_use(product):
    _add(product, "lunch is at noon")
    memo = _add(product, "staging uses port 5433")
    _back_up(product)
    return memo


def first_memo(_):
    """Add a memo to a home that has no store yet."""
    return Scenario([LAUNCH, "add", "lunch is at noon"])


def capture(product):
    """Capture a request to remember, from the prompt hook."""
    _in_use(product)
    return Scenario(HOOK, REQUEST)


def capture_under_a_lock(product):
    """Capture a request while another process holds the write lock."""
    return capture(product)._replace(meanwhile=_locked)


def emptying_the_spool(product):
    """Store a request that is waiting in the spool."""
    _in_use(product)
    with _locked(product):
        product.hook("UserPromptSubmit", **json.loads(REQUEST))
    return Scenario([LAUNCH, "list"])


def replacing(product):
    """Replace a memo."""
    return Scenario([LAUNCH, "replace", _in_use(product), "staging uses port 6543"])


def importing(product):
    """Import forty notes."""
    _in_use(product)
    rows = (json.dumps({"content": f"note {number}", "type": "note"}) for number in range(40))
    (file := product.folder / "notes.jsonl").write_text("\n".join(rows), encoding="utf-8")
    return Scenario([LAUNCH, "import", str(file)], is_repeated=True)


def erasing(product):
    """Erase a memo that is also in a turn, a backup, the triggers, the spool and the log."""
    _in_use(product)
    product.hook("UserPromptSubmit", **json.loads(REQUEST))
    old = json.loads(product.run("list", "--json"))["results"][0]["id"]
    text = "the codename is zanzibarq, in public"
    memo = json.loads(product.run("replace", old, text, "--json"))["id"]
    _add(product, text, "--on-command", "zanzibarq")
    _back_up(product)
    (product.home / "spool").mkdir(mode=0o700)
    for name in ("spool/1.json.1.partial", "spool/2.json.unreadable", "memokeep.log"):
        (product.home / name).write_text(f"{text}\n", encoding="utf-8")
    return Scenario([LAUNCH, "erase", memo, "--yes"], gone=_WORD)


def backing_up(product):
    """Make the eighth backup, which pushes one out."""
    _in_use(product)
    for _ in range(5):
        _back_up(product)
    return Scenario([LAUNCH, "backup", "create"], makes="*-manual.db")


def restoring(product):
    """Restore a backup over a store that has a newer memo."""
    _in_use(product)
    name = _back_up(product)
    _add(product, "the codename is zanzibarq", "--on-command", "launch")
    return Scenario([LAUNCH, "backup", "restore", name], kept=_WORD)


def recovering(product):
    """Restore a backup over a damaged store."""
    _in_use(product)
    _add(product, "this was said after the backup")
    with open(product.home / "memokeep.db", "r+b") as store:
        store.write(_WORD)
    product.hook("UserPromptSubmit", session_id="one", prompt="remember: staging uses port 6543")
    return Scenario([LAUNCH, "backup", "restore"], kept=_WORD, is_damaged=True)


def upgrading(product):
    """Open a store of the first released format."""
    product.home.mkdir(mode=0o700)
    old = (ROOT / "tests/store/released/format-1.db").read_bytes()
    (store := product.home / "memokeep.db").write_bytes(old)
    product.run("doctor", "--fix")  # For the file of triggers.
    shutil.rmtree(product.home / "backups")
    store.write_bytes(old)
    return Scenario([LAUNCH, "list"], makes="*-format-1.db")


def rebuilding(product):
    """Rebuild a search index that has lost its passages."""
    _in_use(product)
    _add(product, "deploys need a second reviewer", "--on-command", "deploy")
    with closing(sqlite3.connect(product.home / "memokeep.db")) as db, db:
        db.execute("DELETE FROM passages")
    return Scenario([LAUNCH, "doctor", "--fix"])


def storing_a_trigger(product):
    """Add a memo that holds a command until the person agrees."""
    _in_use(product)
    _add(product, "deploys need a second reviewer", "--on-command", "deploy")
    return Scenario(
        [LAUNCH, "add", "ask me before a migration", "--on-command", "migrate", "--hold"]
    )


SCENARIOS = (
    first_memo,
    capture,
    capture_under_a_lock,
    emptying_the_spool,
    storing_a_trigger,
    replacing,
    importing,
    erasing,
    backing_up,
    restoring,
    recovering,
    upgrading,
    rebuilding,
)
