"""Cuts the power at every step of each operation, then makes each of its writes fail.

An operation must happen wholly or not at all, and wholly if it was acknowledged. After that, the
next command must leave a store that passes `doctor`. It exits 1 if any promise was broken.
"""

import argparse
import fnmatch
import json
import os
import random
import re
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

import disk
import tracing
from memokeep.doors.cli import cli
from memokeep.settings import load_settings
from product import Memokeep, print_table
from scenes import HOOK, SCENES, Scene

_SURVIVING = (1, 0, 0.3, 0.6, 0.9)  # Shares of what was not flushed. All of it survives a SIGKILL.
_TAKEN = "remembered|set aside"


class Trial(NamedTuple):
    scene: Scene
    folder: str  # The project.
    start: dict
    before: list = ()
    after: list = ()
    ailments: tuple = ()  # Checks that fail at the start.


@contextmanager
def laid_out(folder, files):
    with tempfile.TemporaryDirectory() as root:
        disk.lay_out(files, root)
        yield Memokeep(folder, Path(root, "home"))


def here(product, *arguments):
    """The real command, in this process, since there are thousands."""
    with chdir(product.folder):
        return CliRunner(env=product.env).invoke(cli, arguments)


def holds(product, word):
    return any(word in (file or b"") for file in disk.contents(product.home).values())


def settled(trial, product):
    """The memos once the person has come back, and done what they are told to."""
    said = here(product, "list")
    if trial.scene.is_damaged and "backup restore" in f"{said.stderr} {said.exception}":
        said = here(product, "backup", "restore")
    if said.exception:
        return repr(said.exception)
    rows = map(json.loads, here(product, "export").stdout.splitlines())
    return sorted((row["content"], row["current"]) for row in rows if row["type"] != "turn")


def ailments(product):
    checks = json.loads(here(product, "doctor", "--json").stdout)["checks"]
    return {check["name"]: check["detail"] for check in checks if check["level"] == "fail"}


def faults(trial, product, is_acknowledged, is_scrubbed):
    scene = trial.scene
    if is_scrubbed and scene.gone and holds(product, scene.gone):
        yield "erased text is there, though it was reported gone"
    if is_acknowledged and scene.makes:
        new = disk.contents(product.home.parent).keys() - trial.start.keys()
        if not fnmatch.filter(new, scene.makes):
            yield "the backup was acknowledged, and is not there"
    if scene.is_repeated and not is_acknowledged:
        is_acknowledged = not here(product, *scene.command[1:]).exception
    if (memos := settled(trial, product)) not in (trial.before, trial.after):
        yield f"it is neither done nor undone: {memos}"
        return
    if is_acknowledged and memos != trial.after:
        yield "it was acknowledged, and is lost"
    if scene.gone and memos == trial.after and holds(product, scene.gone):
        yield "erased text is there after the next command"
    if scene.kept and not holds(product, scene.kept):
        yield "what it replaced is lost"
    excused = trial.ailments if memos == trial.before and not is_acknowledged else ()
    yield from (detail for name, detail in ailments(product).items() if name not in excused)


def after_a_cut(trial, cut):
    moment, files, is_acknowledged = cut
    with laid_out(trial.folder, files) as product:
        found = faults(trial, product, is_acknowledged, is_acknowledged)
        return [f"power cut {moment}: {fault}" for fault in found]


def after_a_failure(trial, failure):
    """None if the call was not made, since ids and timing change the calls from run to run."""
    call, error, is_lasting = failure
    scene = trial.scene
    with laid_out(trial.folder, trial.start) as product:
        with scene.meanwhile(product):
            done = tracing.failing(product, scene.command, scene.stdin, *failure)
        if not done:
            return None
        is_done = not done.returncode
        found = [done.stderr[-400:]] if "Traceback" in done.stderr else []
        if scene.command == HOOK:
            is_done = bool(re.search(_TAKEN, done.stdout))
            if done.returncode or not (is_done or "could not save" in done.stdout):
                found.append(f"the person was not told: {done.stdout}")
        found += faults(trial, product, is_done, is_done and "may still be" not in done.stdout)
    return [f"{error} {'from' if is_lasting else 'at'} {named(call)}: {each}" for each in found]


def named(call):
    return f"{call.name} {call.ordinal} of {os.path.basename(call.paths[0])}"


def cuts(model, calls, reply, dice):
    """Each different state in which a cut could leave the disk."""
    found, is_acknowledged = {}, False

    def cut(moment):
        for share in _SURVIVING:
            files = model.left(lambda share=share: dice.random() < share)
            found[tuple(files.items())] = (moment, files, is_acknowledged)

    for call in calls:
        is_acknowledged |= call is reply
        if model.holds(call):
            if "write" not in call.name:  # The shares stand for the moments between two writes.
                cut(f"before {named(call)}")
            model.apply(call)
    cut("at the end")
    return list(found.values())


def failures(calls):
    """Of a run of writes to one file, the first and the last."""
    changing = (call for call in calls if call.name != "openat" or "O_CREAT" in call.rest)
    for _, run in groupby(changing, lambda call: (call.name, call.paths)):
        first, *rest = run
        for call in (first, *rest[-1:]):
            yield call, "EIO", False
        if first.name in ("pwrite64", "fdatasync", "fsync"):  # Not `write`, which also prints.
            yield first, "ENOSPC", True


def prepare(make, folder, dice):
    """Runs it unharmed, which shows what it does and the calls that it makes."""
    with laid_out(folder, {}) as product:
        trial = Trial(scene := make(product), folder, disk.contents(product.home.parent))
        with scene.meanwhile(product):  # A first run makes more calls, to cache compiled code.
            tracing.recorded(product, scene.command, scene.stdin)
    with laid_out(folder, trial.start) as product:
        model = disk.Disk(root := product.home.parent)
        with scene.meanwhile(product):
            calls, reply = tracing.recorded(product, scene.command, scene.stdin)
            end = disk.contents(root)
        states = cuts(model, calls, reply, dice)
        if model.left(lambda: True) != end:
            raise SystemExit(f"The model of the disk has missed a change in {make.__name__}.")
        after = settled(trial, product)
    with laid_out(folder, trial.start) as product:
        before = settled(trial, product)
        trial = trial._replace(before=before, after=after, ailments=tuple(ailments(product)))
    return trial, states, list(failures(filter(model.holds, calls)))


def without_the_model(folder):
    """It would take most of the time, and all that it makes can be made again."""
    Memokeep(folder).run("--version")
    cache = Path(folder, "cache")
    cache.mkdir()
    (cache / "env").symlink_to(Path(load_settings(os.environ).cache, "env"))
    os.environ.update(MEMOKEEP_CACHE=str(cache), HF_HUB_OFFLINE="1")


def main():
    scenes = {each.__name__: each for each in SCENES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=scenes, default=list(scenes))
    parser.add_argument("--sample", type=int, help="At most this many trials of each kind.")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not shutil.which("strace"):
        raise SystemExit("This needs Linux, and strace on the PATH.")
    dice, rows, broken = random.Random(options.seed), [], []
    with tempfile.TemporaryDirectory() as folder:
        without_the_model(folder)
        for name in options.only:
            trial, *kinds = prepare(scenes[name], folder, dice)
            kinds = [dice.sample(k, min(len(k), options.sample or len(k))) for k in kinds]
            with ProcessPoolExecutor() as pool:
                tried = [
                    [each for each in pool.map(partial(check, trial), cases) if each is not None]
                    for check, cases in zip((after_a_cut, after_a_failure), kinds, strict=True)
                ]
            if not all(tried):
                raise SystemExit(f"No call could be made to fail in {name}.")
            found = [each for results in tried for each in results if each]
            rows.append([name.replace("_", " "), *map(len, (*tried, found))])
            broken += [f"{name}, {each[0]}" for each in found]
    rows.append(["All", *map(sum, list(zip(*rows, strict=True))[1:])])
    print_table(["", "Power cuts", "Failed calls", "Broken"], [map(str, row) for row in rows])
    if broken:
        raise SystemExit("\n".join(broken))


if __name__ == "__main__":
    main()
