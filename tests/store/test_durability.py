"""Nothing acknowledged is lost, however many write and whoever is killed."""

import re
import sys

import pytest

from support import requirements
from support.machine import run
from support.person import ROOT


@pytest.mark.no_fork
def test_sixteen_writers_are_killed_at_random_and_every_promise_holds(person):
    report = run(sys.executable, ROOT / "bench/crashes.py", "--kills=25", cwd=ROOT, env=person.env)
    assert "| Acknowledged writes missing | 0 |" in report
    assert "| Acknowledged writes | 0 |" not in report


@pytest.mark.parametrize(
    "scenario", ["first_memo", "capture_under_a_lock", "erasing", "recovering"]
)
@pytest.mark.no_fork
def test_a_power_cut_or_a_failed_write_leaves_it_done_or_undone(person, scenario):
    requirements.strace()
    command = (sys.executable, ROOT / "bench/faults.py", "--only", scenario, "--sample=5")
    assert re.search(r"\| All( \| [1-5]){2} \| 0 \|", run(*command, cwd=ROOT, env=person.env))


def test_a_running_server_finds_what_another_process_wrote_or_erased(person):
    with person.agent() as agent:
        agent.store("lunch is at noon")
        assert agent.finds("kubernetes") == []
        memo = person.add("we run on kubernetes")
        assert agent.finds("container orchestration")[0] == "we run on kubernetes"
        person.run("erase", memo, "--yes")
        assert agent.finds("kubernetes") == []
