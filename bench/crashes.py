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

from corpora import ROOT
from product import Memokeep, print_table
from victims import Server, Victims

RELEASED = ROOT / "tests/store/released"
IMPORTED_ROWS = 400
KINDS = ("hook", "command", "server", "import", "erase", "re-embedding", "migration")


class Run:
    def __init__(self, folder, kills):
        self.product, self.victims, self.filters = Memokeep(folder), Victims(), kills
        self.acknowledged, self.erased, self.faults = set(), set(), []

    def is_over(self):
        kills = self.victims.kills
        return self.faults or (kills.total() >= self.filters and all(kills[k] for k in KINDS))

    def command(self, kind, dice, *arguments, stdin="", kill_when=None):
        """What it printed, or None if it was killed or honestly reported a busy store."""
        done = self.victims.run(kind, dice, self.product, arguments, stdin, kill_when)
        if done and done.returncode and "Try again" not in done.stderr:
            self.faults.append(f"{arguments[0]}: {done.stderr.strip()[-400:]}")
        return done.stdout if done and not done.returncode else None

    def peek(self, sql, *values, product=None):
        path = (product or self.product).home / "memokeep.db"
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db,
        ):
            return db.execute(sql, values).fetchone()[0]


def token(dice):
    return "zq" + "".join(dice.choices("bcdfghklmnprstvw", k=10))


def sentence(word):
    return f"the team calls one of its services {word}"


def hooks(run, dice):
    word = token(dice)
    payload = {"session_id": token(dice)[2:], "prompt": f"remember that {sentence(word)}"}
    said = run.command("hook", dice, "--hook", "prompt", stdin=json.dumps(payload))
    if re.search("remembered|already knows|set aside|will save", said or ""):
        run.acknowledged.add(word)
    elif said is not None:
        run.faults.append(f"hook: {said}")


def commands(run, dice):
    word = token(dice)
    if run.command("command", dice, "add", sentence(word)):
        run.acknowledged.add(word)


def servers(run, dice):
    with Server(run.product) as server:
        for _ in range(dice.randrange(1, 12)):
            server.send("memos_store", content=sentence(word := token(dice)))
            if server.succeeded():
                run.acknowledged.add(word)
        server.send("memos_store", content=sentence(token(dice)))
        time.sleep(dice.uniform(0, 0.2))
    run.victims.kills["server"] += 1


def imports(run, dice):
    words, batch = [token(dice) for _ in range(IMPORTED_ROWS)], token(dice)[2:]
    rows = [{"content": sentence(word), "type": "note", "context": batch} for word in words]
    lines = "\n".join(map(json.dumps, rows))

    def has_begun():
        return run.peek("SELECT count(*) FROM memos WHERE context = ?", batch)

    run.command("import", dice, "import", "-", stdin=lines, kill_when=has_begun)
    if run.command("", dice, "import", "-", stdin=lines):
        run.acknowledged.update(words)


def erasures(run, dice):
    word, apart = token(dice), ("--namespace", token(dice)[2:])
    if not (added := run.command("", dice, "add", sentence(word), "--json", *apart)):
        return
    memo = json.loads(added)["id"]
    run.command("", dice, "backup", "create")

    def is_deleted():
        return run.peek("SELECT count(*) FROM erasures WHERE memo = ?", memo)

    # At any moment, or between the deletion and the scrubbing.
    kill_when = dice.choice([None, is_deleted])
    if (
        run.command("erase", dice, "erase", memo, "--yes", *apart, kill_when=kill_when)
        or is_deleted()
    ):
        run.erased.add(word)
    else:
        run.acknowledged.add(word)


def embeddings(run, dice):
    first = run.peek("SELECT coalesce(min(id), 0) FROM passages") or 0

    def has_begun():
        rebuilt = run.peek("SELECT coalesce(min(id), 0) FROM passages") or 0
        return rebuilt > first and run.peek("SELECT count(*) FROM vectors")

    run.command("re-embedding", dice, "doctor", "--fix", kill_when=has_begun)
    time.sleep(dice.uniform(0, 10))


def migrations(run, dice):
    with tempfile.TemporaryDirectory() as folder:
        old = Memokeep(folder)
        old.home.mkdir()
        shutil.copy(RELEASED / "format-1.db", old.home / "memokeep.db")
        # While it is backed up, or once it is and the steps have begun.
        sign = dice.choice(["backups/lock", "backups/*.db"])
        run.victims.run("migration", dice, old, ["list"], "", lambda: any(old.home.glob(sign)))
        if old.run("export") != (RELEASED / "format-1.jsonl").read_bytes():
            run.faults.append("a store that was killed in its migration came out changed")
        if run.peek("PRAGMA integrity_check", product=old) != "ok":
            run.faults.append("a store that was killed in its migration is not sound")


def readers(run, dice):
    if not run.acknowledged:
        time.sleep(0.5)
        return
    word = dice.choice(sorted(run.acknowledged.copy()))
    run.command("", dice, "search", word, "--as-of", "now")
    run.command("", dice, "brief")


WRITERS = [*[hooks] * 6, *[commands] * 4, *[servers] * 3, imports, erasures, embeddings]
ROLES = [*WRITERS, migrations, readers, readers]


def play(run, role, seed):
    dice = random.Random(seed)
    try:
        while not run.is_over():
            role(run, dice)
    except BaseException as error:
        run.faults.append(f"{role.__name__}: {error!r}")


def verdicts(run):
    """The next command must finish what the kills left: the spool, and any erasure."""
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
                pool.submit(play, run, role, f"{options.seed} {number}")
        found = verdicts(run)
    print_table(["Killed in", "Times"], [[kind, str(run.victims.kills[kind])] for kind in KINDS])
    counts = {"Acknowledged writes": run.acknowledged, "Erasures": run.erased} | found
    print_table(["", "Count"], [[name, f"{len(each):,}"] for name, each in counts.items()])
    if broken := [fault for faults in found.values() for fault in faults]:
        raise SystemExit("\n".join(broken[:20]))


if __name__ == "__main__":
    main()
