"""The JSON API and MCP over HTTP, as a holder of a key uses them."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import httpx2
import jsonschema
import pytest

from memokeep import limits
from support.git import git
from support.http_server import serving
from support.secrets import token

PORT, NEW_PORT = "Zanzibarq staging uses port 5432", "Zanzibarq staging uses port 6543"


@pytest.fixture
def remote(person):
    with serving(person) as found:
        yield found


@pytest.mark.both_stores
def test_every_route_does_its_job_and_answers_as_the_schema_says(person, remote):
    document = remote.holding("").send("GET", "/v1/openapi.json").json()
    unused = set(document["paths"])

    def call(route, memo="", **body):
        unused.discard(route := f"/v1/{route}")
        ((method, described),) = document["paths"][route].items()
        reply = remote.send(method, route.format(id=memo), body or None)
        shape = described["responses"][str(reply.status_code)]["content"]["application/json"]
        jsonschema.validate(reply.json(), shape["schema"] | {"components": document["components"]})
        return reply.json()

    assert remote.url.startswith("http://127.0.0.1:")
    assert call("health") == call("ready") == {"status": "ok"}
    old = call("memos", content=PORT)["id"]
    new, refused = call("memos/batch", memos=[{"content": NEW_PORT}, {"content": token()}])[
        "results"
    ]
    assert (new["replaced"], token() in refused["error"]) == ([old], False)
    (found,) = call("search", query="pre-production socket number")["results"]
    assert found["content"] == NEW_PORT
    assert call("memos/{id}", old)["status"] == "replaced"
    assert len(call("memos/{id}/history", old)["versions"]) == 2
    assert call("memos/{id}/feedback", new["id"], verdict="confirm")["status"] == "current"
    assert call("memos/{id}/forget", new["id"])["status"] == "forgotten"
    near = call("memos", content="To reach Zanzibarq staging, connect on 6543")["id"]
    preview = call("memos/{id}/erase-preview", old)
    assert [[each["id"] for each in part] for part in preview.values()] == [
        [old, new["id"]],
        [near],
    ]
    assert set(call("memos/{id}/erase", old, also=[near])["erased"]) == {old, new["id"], near}
    assert "erased" in call("memos/{id}", old)["error"]
    assert b"nzibarq" not in person.stored_bytes()
    assert not unused


def test_a_memo_stored_over_mcp_is_known_in_the_project_it_names(person, remote):
    git(person.folder, "init")
    git(person.folder, "remote", "add", "origin", "git@example.com:acme/shop.git")
    remote.post("memos?project=example.com/acme/shop", content=PORT)
    remote.post("memos?project=example.com/acme/blog", content="The blog uses port 80")
    with remote.agent() as agent:
        agent.store("I prefer tabs")
        assert len(agent.finds("port")) >= 2
    brief = person.starts().agent
    assert (PORT in brief, "tabs" in brief, "blog" in brief) == (True, True, False)
    assert "via ci" in brief


def test_a_retry_gets_the_first_reply_and_changes_nothing(remote):
    once = {"Idempotency-Key": "first"}
    first = remote.post("memos", once, content=PORT)
    remote.post("memos", content=NEW_PORT)
    assert remote.post("memos", once, content=PORT) == first
    assert remote.finds("port") == [NEW_PORT]
    assert remote.send("POST", "/v1/memos", {"content": "Other"}, once).status_code == 422


def test_a_retried_tool_call_is_not_done_twice(remote):
    memo = remote.post("memos", content=PORT)["id"]
    params = {"name": "memos_revert", "arguments": {"what": memo, "confirm": True}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    headers = {"Idempotency-Key": "first", "Accept": "application/json, text/event-stream"}
    first, second = (remote.send("POST", "/mcp", call, headers).text for _ in range(2))
    assert ("Undid" in first, "not done again" in second) == (True, True)
    assert remote.finds("port") == []


def test_bad_and_oversized_bodies_are_refused_by_name(remote):
    def refusal(body, path="/v1/memos"):
        reply = remote.send("POST", path, content=body)
        return reply.status_code, reply.json()["error"]

    for body in (b"{", b"[]", b"\xff", b"[" * 100_000):
        assert refusal(body) == (422, "The body is not a JSON object. Send one, in UTF-8.")
    assert "contnet" in refusal(b'{"content": "x", "contnet": "y"}')[1]
    assert refusal(b'{"content": "x", "metadata": {"n": NaN}}')[0] == 422
    assert refusal(b'{"query": "x", "limit": 1e30}', "/v1/search")[0] == 422
    chunks = itertools.repeat(b" " * 1000, limits.REQUEST_BYTES // 1000 + 1)
    assert refusal(chunks, "/mcp")[0] == 413
    assert refusal(b"", "/v1/nothing")[0] == 404
    assert remote.finds("x") == []


def test_a_key_over_its_rate_is_told_when_to_come_back(person):
    with serving(person, "--rate", 2) as remote:
        replies = [remote.send("GET", "/v1/memos/none") for _ in range(4)]
        assert [reply.status_code for reply in replies[:2] + replies[3:]] == [404, 404, 429]
        assert int(replies[-1].headers["Retry-After"]) > 0
        assert remote.holding("wrong").send("GET", "/v1/memos/none").status_code == 401
        assert "Choose another" in person.refused("serve", "--port", remote.url.rpartition(":")[2])


def test_two_servers_share_a_database_and_one_may_be_killed_under_load(person, postgres):
    person = person.with_env(MEMOKEEP_DB=postgres.new_database())
    with serving(person) as one, serving(person) as two:
        retried = []

        def store(n):
            if n == 40:
                one.process.kill()
            asked = {
                "headers": {"Idempotency-Key": f"write {n}"},
                "content": f"Ticket w{n}x is open",
            }
            try:
                return (one, two)[n % 2].holding(one.key).post("memos", type="note", **asked)
            except httpx2.TransportError:
                retried.append(n)
                return two.holding(one.key).post("memos", type="note", **asked)

        with ThreadPoolExecutor(8) as pool:
            receipts = list(pool.map(store, range(100)))
        assert retried
        assert {receipt["status"] for receipt in receipts} == {"stored"}
        assert sorted(r["id"] for r in receipts) == sorted(row["id"] for row in person.exported())
        assert two.finds("w0x")[0] == "Ticket w0x is open"
    person.run("audit")
