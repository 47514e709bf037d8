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

from harness import disk_model, strace
from harness.fault_scenarios import HOOK, SCENARIOS, Scenario
from harness.product import Memokeep, print_table
from memokeep.doors.cli import cli
from memokeep.settings import load_settings

_SURVIVING = (1, 0, 0.3, 0.6, 0.9)  # Shares of what was not flushed. All of it survives a SIGKILL.
_ACKNOWLEDGED = "remembered|set aside"


class Trial(NamedTuple):
    """A scenario, the files that it starts from, and the memos before and after it."""

    scenario: Scenario
    folder: str  # The project.
    start: dict
    before: list = ()
    after: list = ()
    failed_checks: tuple = ()  # Those of `doctor`, at the start.


@contextmanager
def home_with(folder, files):
    """Yield a `Memokeep` whose home is a fresh copy of these files."""
    with tempfile.TemporaryDirectory() as root:
        disk_model.write_contents(files, root)
        yield Memokeep(folder, Path(root, "home"))


def run_in_process(product, *arguments):
    """Run a real command in this process, since there are thousands to run."""
    with chdir(product.folder):
        return CliRunner(env=product.env).invoke(cli, arguments)


def any_file_holds(product, word):
    """Return whether any file in the home holds some bytes."""
    return any(word in (file or b"") for file in disk_model.contents(product.home).values())


def final_memos(trial, product):
    """Return the memos once the person has come back, and done what they are told to."""
    result = run_in_process(product, "list")
    if trial.scenario.is_damaged and "backup restore" in f"{result.stderr} {result.exception}":
        result = run_in_process(product, "backup", "restore")
    if result.exception:
        return repr(result.exception)
    rows = map(json.loads, run_in_process(product, "export").stdout.splitlines())
    return sorted((row["content"], row["current"]) for row in rows if row["type"] != "turn")


def failed_checks(product):
    """Return the details of the checks that `doctor` fails, by name."""
    checks = json.loads(run_in_process(product, "doctor", "--json").stdout)["checks"]
    return {check["name"]: check["detail"] for check in checks if check["level"] == "fail"}


def faults(trial, product, is_acknowledged, is_scrubbed):
    """Yield each promise that is broken in a home after an interruption."""
    scenario = trial.scenario
    if is_scrubbed and scenario.gone and any_file_holds(product, scenario.gone):
        yield "erased text is there, though it was reported gone"
    if is_acknowledged and scenario.makes:
        new = disk_model.contents(product.home.parent).keys() - trial.start.keys()
        if not fnmatch.filter(new, scenario.makes):
            yield "the backup was acknowledged, and is not there"
    if scenario.is_repeated and not is_acknowledged:
        is_acknowledged = not run_in_process(product, *scenario.command[1:]).exception
    if (memos := final_memos(trial, product)) not in (trial.before, trial.after):
        yield f"it is neither done nor undone: {memos}"
        return
    if is_acknowledged and memos != trial.after:
        yield "it was acknowledged, and is lost"
    if scenario.gone and memos == trial.after and any_file_holds(product, scenario.gone):
        yield "erased text is there after the next command"
    if scenario.kept and not any_file_holds(product, scenario.kept):
        yield "what it replaced is lost"
    excused = trial.failed_checks if memos == trial.before and not is_acknowledged else ()
    yield from (detail for name, detail in failed_checks(product).items() if name not in excused)


def after_a_cut(trial, cut):
    """Return the faults in the files that one power cut left."""
    moment, files, is_acknowledged = cut
    with home_with(trial.folder, files) as product:
        found = faults(trial, product, is_acknowledged, is_acknowledged)
        return [f"power cut {moment}: {fault}" for fault in found]


def after_a_failure(trial, failure):
    """Return the faults after one system call fails.

    The result is None if the call was not made, since ids and timing change the calls from run to
    run.
    """
    call, error, is_lasting = failure
    scenario = trial.scenario
    with home_with(trial.folder, trial.start) as product:
        with scenario.meanwhile(product):
            done = strace.run_with_fault(product, scenario.command, scenario.stdin, *failure)
        if not done:
            return None
        is_done = not done.returncode
        found = [done.stderr[-400:]] if "Traceback" in done.stderr else []
        if scenario.command == HOOK:
            is_done = bool(re.search(_ACKNOWLEDGED, done.stdout))
            if done.returncode or not (is_done or "could not save" in done.stdout):
                found.append(f"the person was not told: {done.stdout}")
        found += faults(trial, product, is_done, is_done and "may still be" not in done.stdout)
    return [f"{error} {'from' if is_lasting else 'at'} {describe(call)}: {each}" for each in found]


def describe(call):
    """Name a system call for the report."""
    return f"{call.name} {call.ordinal} of {os.path.basename(call.paths[0])}"


def cuts(model, calls, reply, rng):
    """Return each different state in which a power cut could leave the disk."""
    found, is_acknowledged = {}, False

    def cut(moment):
        for share in _SURVIVING:
            files = model.after_power_cut(lambda share=share: rng.random() < share)
            found[tuple(files.items())] = (moment, files, is_acknowledged)

    for call in calls:
        is_acknowledged |= call is reply
        if model.covers(call):
            if "write" not in call.name:  # The shares stand for the moments between two writes.
                cut(f"before {describe(call)}")
            model.apply(call)
    cut("at the end")
    return list(found.values())


def failures(calls):
    """Yield the calls to fail: the first and the last of each run of writes to one file."""
    changing = (call for call in calls if call.name != "openat" or "O_CREAT" in call.rest)
    for _, run in groupby(changing, lambda call: (call.name, call.paths)):
        first, *rest = run
        for call in (first, *rest[-1:]):
            yield call, "EIO", False
        if first.name in ("pwrite64", "fdatasync", "fsync"):  # Not `write`, which also prints.
            yield first, "ENOSPC", True


def prepare(make, folder, rng):
    """Run a scenario unharmed, and return its trial, its power cuts and its calls to fail."""
    with home_with(folder, {}) as product:
        trial = Trial(scenario := make(product), folder, disk_model.contents(product.home.parent))
        with scenario.meanwhile(product):  # A first run makes more calls, to cache compiled code.
            strace.record(product, scenario.command, scenario.stdin)
    with home_with(folder, trial.start) as product:
        model = disk_model.Disk(root := product.home.parent)
        with scenario.meanwhile(product):
            calls, reply = strace.record(product, scenario.command, scenario.stdin)
            end = disk_model.contents(root)
        states = cuts(model, calls, reply, rng)
        if model.after_power_cut(lambda: True) != end:
            raise SystemExit(f"The model of the disk has missed a change in {make.__name__}.")
        after = final_memos(trial, product)
    with home_with(folder, trial.start) as product:
        before = final_memos(trial, product)
        trial = trial._replace(
            before=before, after=after, failed_checks=tuple(failed_checks(product))
        )
    return trial, states, list(failures(filter(model.covers, calls)))


def disable_embedding(folder):
    """Keep the model from loading.

    It would take most of the time, and all that it makes can be made again.
    """
    Memokeep(folder).run("--version")
    cache = Path(folder, "cache")
    cache.mkdir()
    (cache / "env").symlink_to(Path(load_settings(os.environ).cache, "env"))
    os.environ.update(MEMOKEEP_CACHE=str(cache), HF_HUB_OFFLINE="1")


def main():
    scenarios = {each.__name__: each for each in SCENARIOS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=scenarios, default=list(scenarios))
    parser.add_argument("--sample", type=int, help="At most this many trials of each kind.")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not shutil.which("strace"):
        raise SystemExit("This needs Linux, and strace on the PATH.")
    rng, rows, broken = random.Random(options.seed), [], []
    with tempfile.TemporaryDirectory() as folder:
        disable_embedding(folder)
        for name in options.only:
            trial, *kinds = prepare(scenarios[name], folder, rng)  # Cuts, then failures.
            kinds = [rng.sample(k, min(len(k), options.sample or len(k))) for k in kinds]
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
