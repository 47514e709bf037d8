"""Sixteen writers and two readers on one store, killed at random. Nothing acknowledged may be lost.

Hooks, commands and servers are the real ones. It exits 1 if any promise was broken.
"""

import argparse
import json
import random
import re
import shutil
import sqlite3
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from harness.corpora import ROOT
from harness.killable import Killer, Server
from harness.product import Memokeep, print_table

RELEASED = ROOT / "tests/store/released"
IMPORTED_ROWS = 400
KINDS = ("hook", "command", "server", "import", "erase", "re-embedding", "migration")


class Run:
    """The state that all the writers and readers share."""

    def __init__(self, folder, kills):
        self.product = Memokeep(folder)
        self.killer = Killer()
        self.min_kills = kills
        self.acknowledged, self.erased, self.faults = set(), set(), []

    def is_over(self):
        """Return whether there has been a fault, or enough kills of every kind."""
        kills = self.killer.kills
        return self.faults or (kills.total() >= self.min_kills and all(kills[k] for k in KINDS))

    def command(self, kind, rng, *arguments, stdin="", kill_when=None):
        """Run a command and return its output, or None if it was killed or found the store busy."""
        done = self.killer.run(kind, rng, self.product, arguments, stdin, kill_when)
        if done and done.returncode and "Try again" not in done.stderr:
            self.faults.append(f"{arguments[0]}: {done.stderr.strip()[-400:]}")
        return done.stdout if done and not done.returncode else None

    def peek(self, sql, *values, product=None):
        """Return one value read straight from the database, or None if it cannot be read."""
        path = (product or self.product).home / "memokeep.db"
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db,
        ):
            return db.execute(sql, values).fetchone()[0]


def random_word(rng):
    """Return a word that nothing else in the store holds."""
    return "zq" + "".join(rng.choices("bcdfghklmnprstvw", k=10))


def sentence(word):
    """Return a memo's text that ends in a word."""
    return f"the team calls one of its services {word}"


def hooks(run, rng):
    """Ask to remember a memo through the prompt hook."""
    word = random_word(rng)
    payload = {"session_id": random_word(rng)[2:], "prompt": f"remember that {sentence(word)}"}
    output = run.command("hook", rng, "--hook", "prompt", stdin=json.dumps(payload))
    if re.search("remembered|already knows|set aside|will save", output or ""):
        run.acknowledged.add(word)
    elif output is not None:
        run.faults.append(f"hook: {output}")


def commands(run, rng):
    """Add a memo from the command line."""
    word = random_word(rng)
    if run.command("command", rng, "add", sentence(word)):
        run.acknowledged.add(word)


def servers(run, rng):
    """Store a few memos over MCP, then kill the server with one more in flight."""
    with Server(run.product) as server:
        for _ in range(rng.randrange(1, 12)):
            server.send("memos_store", content=sentence(word := random_word(rng)))
            if server.succeeded():
                run.acknowledged.add(word)
        server.send("memos_store", content=sentence(random_word(rng)))
        time.sleep(rng.uniform(0, 0.2))
    run.killer.kills["server"] += 1


def imports(run, rng):
    """Kill an import part way, then run it again."""
    words, batch = [random_word(rng) for _ in range(IMPORTED_ROWS)], random_word(rng)[2:]
    rows = [{"content": sentence(word), "type": "note", "context": batch} for word in words]
    lines = "\n".join(map(json.dumps, rows))

    def has_begun():
        return run.peek("SELECT count(*) FROM memos WHERE context = ?", batch)

    run.command("import", rng, "import", "-", stdin=lines, kill_when=has_begun)
    if run.command("", rng, "import", "-", stdin=lines):
        run.acknowledged.update(words)


def erasures(run, rng):
    """Add a memo, back it up, and erase it."""
    word, namespace = random_word(rng), ("--namespace", random_word(rng)[2:])
    if not (added := run.command("", rng, "add", sentence(word), "--json", *namespace)):
        return
    memo = json.loads(added)["id"]
    run.command("", rng, "backup", "create")

    def is_deleted():
        return run.peek("SELECT count(*) FROM erasures WHERE memo = ?", memo)

    # At any moment, or between the deletion and the scrubbing.
    kill_when = rng.choice([None, is_deleted])
    if (
        run.command("erase", rng, "erase", memo, "--yes", *namespace, kill_when=kill_when)
        or is_deleted()
    ):
        run.erased.add(word)
    else:
        run.acknowledged.add(word)


def embeddings(run, rng):
    """Kill a rebuild of the search index part way."""
    first = run.peek("SELECT coalesce(min(id), 0) FROM passages") or 0

    def has_begun():
        rebuilt = run.peek("SELECT coalesce(min(id), 0) FROM passages") or 0
        return rebuilt > first and run.peek("SELECT count(*) FROM vectors")

    run.command("re-embedding", rng, "doctor", "--rebuild", kill_when=has_begun)
    time.sleep(rng.uniform(0, 10))


def migrations(run, rng):
    """Kill the upgrade of an old store, and check that its memos are unchanged."""
    with tempfile.TemporaryDirectory() as folder:
        old = Memokeep(folder)
        old.home.mkdir()
        shutil.copy(RELEASED / "format-1.db", old.home / "memokeep.db")
        # While it is backed up, or once it is and the steps have begun.
        pattern = rng.choice(["backups/lock", "backups/*.db"])
        run.killer.run("migration", rng, old, ["list"], "", lambda: any(old.home.glob(pattern)))
        if old.run("export") != (RELEASED / "format-1.jsonl").read_bytes():
            run.faults.append("a store that was killed in its migration came out changed")
        if run.peek("PRAGMA integrity_check", product=old) != "ok":
            run.faults.append("a store that was killed in its migration is not sound")


def readers(run, rng):
    """Search, and build the brief."""
    if not run.acknowledged:
        time.sleep(0.5)
        return
    word = rng.choice(sorted(run.acknowledged.copy()))
    run.command("", rng, "search", word, "--as-of", "now")
    run.command("", rng, "brief")


WRITERS = [*[hooks] * 6, *[commands] * 4, *[servers] * 3, imports, erasures, embeddings]
ROLES = [*WRITERS, migrations, readers, readers]


def run_role(run, role, seed):
    """Repeat one role until the run is over."""
    rng = random.Random(seed)
    try:
        while not run.is_over():
            role(run, rng)
    except BaseException as error:
        run.faults.append(f"{role.__name__}: {error!r}")


def broken_promises(run):
    """Return the violations of each promise.

    One command is run first, which must finish what the kills left: the spool, and any erasure.
    """
    product = run.product
    product.run("list")
    raw = b"".join(path.read_bytes() for path in product.home.rglob("*") if path.is_file())
    rows = map(json.loads, product.run("export").splitlines())
    stored = Counter(row["content"].split()[-1] for row in rows if row["type"] != "turn")
    checks = json.loads(product.attempt("doctor", "--json").stdout)["checks"]
    return {
        "Acknowledged writes missing": sorted(run.acknowledged - set(stored)),
        "Writes doubled": [word for word, count in stored.items() if count > 1],
        "Erased texts left in any file": [word for word in run.erased if word.encode() in raw],
        "Failed checks of doctor": [c["detail"] for c in checks if c["level"] == "fail"],
        "Other faults": run.faults,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1, help="It fixes the choices, not the timing.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run = Run(Path(folder), options.kills)
        run.product.run("--version")
        with ThreadPoolExecutor(len(ROLES)) as pool:
            for number, role in enumerate(ROLES):
                pool.submit(run_role, run, role, f"{options.seed} {number}")
        found = broken_promises(run)
    print_table(["Killed in", "Times"], [[kind, str(run.killer.kills[kind])] for kind in KINDS])
    counts = {"Acknowledged writes": run.acknowledged, "Erasures": run.erased} | found
    print_table(["", "Count"], [[name, f"{len(each):,}"] for name, each in counts.items()])
    if broken := [fault for faults in found.values() for fault in faults]:
        raise SystemExit("\n".join(broken[:20]))


if __name__ == "__main__":
    main()
