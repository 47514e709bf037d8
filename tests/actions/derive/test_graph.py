"""Links, and walking the graph."""

import json

import pytest

from memokeep.actions.derive import graph, links
from memokeep.actions.erase.erase import erase
from memokeep.actions.write.remember import remember, replace
from memokeep.errors import Refused
from memokeep.memo import Draft, Memo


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
