"""What an API key does not allow: other namespaces, writing, and the server's own files."""

import pytest

from support.git import git
from support.http_server import key_of, serving
from support.person import ToolFailed

SECRET = "The merger with Initech closes in March"
BODIES = {
    "/v1/memos": {"content": "It is off", "replaces": "{id}"},
    "/v1/memos/batch": {"memos": [{"content": "It is off", "replaces": "{id}"}]},
    "/v1/search": {"query": "merger", "all_projects": True},
    "/v1/memos/{id}/feedback": {"verdict": "reject"},
}


def routes(remote, memo):
    """Every route that needs a key, with a body that aims at the memo."""
    for path, methods in remote.send("GET", "/v1/openapi.json").json()["paths"].items():
        for method in (name for name, each in methods.items() if each.get("security") != []):
            yield method, path.format(id=memo), with_memo_id(BODIES.get(path, {}), memo)


def with_memo_id(value, memo):
    if isinstance(value, dict):
        return {key: with_memo_id(inner, memo) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_memo_id(inner, memo) for inner in value]
    return memo if value == "{id}" else value


def calls(agent, memo):
    """Every tool, aimed at the memo by its id and by its words."""
    for target in (memo, "merger"):
        values = dict.fromkeys(("id", "what", "query", "start", "source", "keep_both"), target)
        values |= {"content": "It is off", "verdict": "reject", "relation": "ends", "target": "x"}
        values |= {"confirm": True, "all_projects": True, "as_of": "now", "valid_until": "friday"}
        for tool in agent.tools():
            known = tool.input_schema["properties"]
            yield tool, {name: value for name, value in values.items() if name in known}


def attempt(agent, tool, arguments):
    try:
        return agent.call(tool.name.removeprefix("memos_"), **arguments)
    except ToolFailed as error:
        return f"Refused: {error}"


@pytest.mark.both_stores
def test_the_wrong_namespaces_key_reads_and_changes_nothing_by_any_route_or_tool(person):
    memo = person.add(SECRET, "--global", "--namespace", "board")
    before = person.exported()
    with serving(person) as remote, remote.agent() as agent:
        board = remote.holding(key_of(person, "--namespace", "board"))
        assert board.finds("merger") == [SECRET]
        tried = list(routes(remote, memo))
        assert len(tried) == 9
        for method, path, body in tried:
            reply = remote.send(method, path, body)
            assert "Initech" not in reply.text
            assert reply.status_code == 404 or memo not in path
            assert remote.send(method, path, body | {"namespace": "board"}).status_code == 403
            assert remote.holding("").send(method, path, body).status_code == 401
        assert len(agent.tools()) == 19
        for tool, arguments in calls(agent, memo):
            assert "Initech" not in attempt(agent, tool, arguments)
            assert "another namespace" in attempt(agent, tool, arguments | {"namespace": "board"})
    assert [row for row in person.exported() if row["namespace"] == "board"] == before


def test_a_read_only_key_writes_nothing(person):
    memo = person.add(SECRET, "--global")
    before = person.exported()
    with serving(person) as writer:
        reader = writer.holding(key_of(person, "--read-only"))
        for method, path, body in routes(reader, memo):
            reads = method == "get" or path == "/v1/search"
            assert reader.send(method, path, body).status_code == (200 if reads else 403)
        with reader.agent() as agent:
            for tool, arguments in calls(agent, memo):
                is_refused = "read-only" in attempt(agent, tool, arguments)
                assert is_refused != tool.annotations.read_only_hint
    assert person.exported() == before


def test_a_key_is_kept_hashed_and_stops_when_revoked(person):
    with serving(person) as remote:
        assert remote.finds("anything") == []
        assert remote.key.encode() not in person.stored_bytes() + person.run("key", "list").encode()
        assert "credential" in person.refused("add", f"Use {remote.key} for the server")
        person.run("key", "revoke", person.json("key", "list")["keys"][0]["id"])
        assert remote.send("POST", "/mcp", {}).status_code == 401
        assert remote.send("POST", "/v1/search", {"query": "x"}).status_code == 401


def test_no_caller_learns_of_the_servers_files(person):
    git(person.folder, "init")
    (person.folder / "billing.py").write_text("def charge(): ...\n", encoding="utf-8")
    git(person.folder, "add", "-A")
    git(person.folder, "commit", "-m", "Start")
    own = person.add("Refunds are in billing.py")
    (person.folder / "billing.py").unlink()
    (person.folder / "ledger.py").write_text("def post(): ...\n", encoding="utf-8")
    with serving(person) as remote, remote.agent() as agent:
        memo = agent.store(f"Postings are in ledger.py and {person.folder}/ledger.py")
        assert not agent.search("refunds")[0]["stale"]
        assert not next(row for row in person.exported() if row["id"] == memo).get("anchors")
        remote.post(f"memos/{memo}/erase")
        told = [attempt(agent, tool, arguments) for tool, arguments in calls(agent, own)]
        told += [remote.send(*route).text for route in routes(remote, own)]
        told.append(remote.send("POST", f"/v1/search?project={person.folder}", {"query": "x"}).text)
    assert not [text for text in told if str(person.folder.parent) in text]
