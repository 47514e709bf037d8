"""Links, and walking the graph."""

import json
import os

import pytest

from memokeep.actions.caller import OuterProject
from memokeep.actions.derive import graph, links
from memokeep.actions.edit.pin import pin
from memokeep.actions.erase.erase import erase
from memokeep.actions.write.remember import remember, replace
from memokeep.errors import Refused
from memokeep.memo import Draft, Memo, MemoType
from memokeep.system.platform import spelling


def store(caller, *texts):
    return [remember(caller, Draft(text)).memo.id for text in texts]


def reached(caller, start, depth=1, limit=30):
    visits = graph.walk(caller, start, depth, limit).reached[1:]
    return {v.node.content if isinstance(v.node, Memo) else v.node.name for v in visits}


@pytest.mark.parametrize(
    ("start", "texts"),
    [
        ("pg", ("Reports read from PostgreSQL", "Postgres is backed up nightly")),
        ("net.py", ("Retries live in src/net.py", "Nobody owns net.py")),
        ("FetchWithRetry", ("Call fetch_with_retry for HTTP", "We cap `fetchWithRetry` at 3")),
        ("@ana", ("Ask Ana Lopez about tax", "Ana reviews migrations")),
        ("auth svc", ("The auth service signs tokens", "Deploy auth-service last")),
    ],
)
def test_the_names_of_one_thing_are_folded(caller, start, texts):
    store(caller, *texts, "Redis holds the sessions")
    assert reached(caller, start) == set(texts)


def test_two_files_of_one_name_stay_apart(caller):
    store(caller, "Routes are in api/main.py", "Jobs start in worker/main.py", "See main.py")
    assert reached(caller, "api/main.py") == {"Routes are in api/main.py"}


def test_same_as_joins_names_that_no_rule_could(caller):
    store(caller, "The billing service sends invoices", "Moneybags restarts nightly")
    links.link(caller, "moneybags", "same as", "billing service")
    assert len(reached(caller, "moneybags")) == 2


def test_depth_and_size_bound_the_walk(caller):
    store(caller, *(f"Redis caches src/page_{n}.py" for n in range(40)))
    assert not any(name.startswith("src/") for name in reached(caller, "Redis", depth=1))
    walk = graph.walk(caller, "Redis", 2, 10)
    assert ([visit.depth for visit in walk.reached].count(2), len(walk.reached)) == (4, 10)
    assert walk.is_cut
    with pytest.raises(Refused, match="depth"):
        graph.walk(caller, "Redis", 99, 10)


@pytest.mark.parametrize("facts", [11, 210])
def test_many_memos_of_one_type_do_not_hide_the_only_one_of_another(caller, facts):
    decision = "After a long look at the other caches we chose Redis for the sessions"
    remember(caller, Draft(decision, MemoType.DECISION))
    store(caller, *(f"Redis caches src/page_{n}.py" for n in range(facts)))
    assert decision in reached(caller, "Redis", depth=2, limit=22)
    assert reached(caller, "Redis", limit=2) == {decision}


def test_a_pinned_memo_leads_its_type_and_notes_come_last(caller):
    pinned, older, newer = store(caller, *(f"Redis caches src/page_{n}.py" for n in range(3)))
    note = remember(caller, Draft("Looked at Redis today", MemoType.NOTE)).memo.id
    pin(caller, pinned, pinned=True)
    visits = graph.walk(caller, "Redis", 1, 30).reached[1:]
    assert [visit.node.id for visit in visits] == [pinned, newer, older, note]


@pytest.mark.parametrize(
    "start",
    [
        "C:\\My work\\shop\\src\\net.py",
        "c:/My work/shop/src/net.py",
        "/c/My work/shop/src/net.py",
        f"/c/My work/shop/{'folder/../' * 30}src/net.py",
        "src\\net.py",
        ".\\src\\net.py",
    ],
)
def test_a_file_is_found_by_any_spelling_of_its_path(caller, start):
    store(caller, "Retries live in src/net.py", "Mocks live in tests/net.py")
    caller = caller._replace(folder="C:\\My work\\shop")
    assert reached(caller, start) == {"Retries live in src/net.py"}


def test_an_absolute_path_finds_that_file_however_memos_spell_it(caller):
    texts = ("Start with main.py", "Run /srv/shop/main.py")
    store(caller, *texts, "Routes are in api/main.py", "Cron runs /srv/blog/main.py")
    caller = caller._replace(folder="/srv/shop")
    assert reached(caller, "/srv/shop/main.py") == set(texts)
    assert reached(caller, "/srv/blog/main.py") == {"Cron runs /srv/blog/main.py"}
    assert reached(caller, "/srv/shop/\0") == set()


def test_an_absolute_path_is_also_read_from_the_top_of_an_outer_project(caller):
    texts = ("Retries live in src/net.py", "Never patch vendor/http/src/net.py")
    store(caller, *texts)
    outer = OuterProject(caller.project, spelling.real("/srv/shop"), "vendor/http")
    caller = caller._replace(folder="/srv/shop/vendor/http", outer=(outer,))
    assert reached(caller, "/srv/shop/vendor/http/src/net.py") == set(texts)


def test_no_path_is_resolved_for_a_remote_caller(caller):
    store(caller, "Retries live in src/net.py")
    assert reached(caller._replace(folder=""), os.path.abspath("src/net.py")) == set()


def test_the_tool_and_the_command_start_from_an_absolute_path(without_model):
    without_model.add("Retries live in src/net.py")
    path = str(without_model.folder / "src" / "net.py")
    assert "Retries live" in without_model.run("graph", path)
    with without_model.agent() as agent:
        assert "Retries live" in agent.call("graph", start=path)


def test_a_link_follows_new_versions_and_goes_with_an_erasure(caller):
    outage, cause = store(caller, "checkout was down on friday", "the pool held five")
    links.link(caller, outage, "caused by", cause)
    newer = replace(caller, cause, "the pool was too small").memo
    assert reached(caller, outage) == {newer.content}
    assert reached(caller, newer.id) == {"checkout was down on friday"}
    erase(caller, newer.id)
    assert [memo.id for memo in caller.store.memos.everything()] == [outage]


def test_an_agent_links_walks_and_unlinks(without_model):
    with without_model.agent() as agent:
        agent.store("Kafka is run by the platform team")
        link = {"source": "cart service", "relation": "depends_on", "target": "kafka"}
        agent.call("link", **link)
        assert "Already known" in agent.call("link", **link)
        assert "platform team" in agent.call("graph", start="CartService")
        edge, _ = json.loads(agent.call("graph", start="CartService", format="json"))["edges"]
        assert (edge["relation"], edge["to"]) == ("depends_on", "kafka")
        agent.call("forget", what=edge["stated_by"], confirm=True)
        assert "No memo names that" in agent.call("graph", start="CartService")
