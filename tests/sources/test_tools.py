"""Importing other memory tools' stores."""

import json

import pytest
from sqlite_utils import Database

from support.secrets import token

JAN, FEB, MAR = 1767225600000, 1769904000000, 1772323200000
REPLACES = {"relation": "temporal_precedes", "metadata": {"superseded": True}}


@pytest.fixture
def person(without_model):
    return without_model


def database(path, **tables):
    db = Database(path, recreate=True)
    for name, rows in tables.items():
        db[name].insert_all(rows, alter=True)
    db.close()
    return path


def node(name, content, **more):
    return {"id": name, "content": content, "type": "fact", "created_at": JAN, **more}


def test_memos_keeps_its_dates_tags_replacements_and_links(person, tmp_path):
    path = database(
        tmp_path / "store.bin",
        nodes=[
            node("a", "The office is in Porto", valid_to=FEB),
            node("b", "The office is in Lisbon", created_at=FEB, valid_to=MAR),
            node("c", "The office is in Porto", created_at=MAR, tags=["place"]),
            node("d", "A passing offer", expires_at=FEB // 1000),
            node("e", "Reverted a", metadata={"audit": "revert"}),
            node("f", "A doubtful claim", quarantined=1),
            node("g", f"The key is {token()}"),
            node("h", "Likes tea", type="preference", namespace="ana"),
        ],
        edges=[
            {"source_id": "a", "target_id": "b", **REPLACES},
            {"source_id": "b", "target_id": "c", **REPLACES},
            {"source_id": "c", "target_id": "i", "relation": "supports"},
        ],
        procedural_lessons=[{"lesson": "Lock first", "context": "deploys", "created_at": JAN}],
    )
    before = path.read_bytes()
    assert "nodes row 7: " in person.refused("import", path)
    rows = person.exported()
    assert [row["status"] for row in rows] == [
        *("replaced", "replaced", "current", "expired", "quarantined", "current", "current")
    ]
    assert (rows[2]["said_at"], rows[2]["tags"]) == ("2026-03-01T00:00:00Z", ["place"])
    assert person.finds("office", "--as-of", "2026-02-15") == ["The office is in Lisbon"]
    assert len(person.json("history", rows[0]["id"])["versions"]) == 3
    assert person.finds("tea", "--namespace", "ana") == ["Likes tea"]
    second = person.with_env(MEMOKEEP_HOME=tmp_path / "second")
    second.load(rows)
    assert "where it came from" in second.run("review")
    person.refused("import", path)
    assert (person.exported(), path.read_bytes()) == (rows, before)


def test_memos_in_its_first_schema_and_then_with_a_later_replacement(person, tmp_path):
    path = tmp_path / "memos.db"
    person.run("import", database(path, nodes=[node("a", "Builds take ages")]))
    later = [node("a", "Builds take ages", valid_to=FEB), node("b", "Builds are quick")]
    edges = [{"source_id": "a", "target_id": "b", **REPLACES}]
    person.run("import", database(path, nodes=later, edges=edges))
    assert person.finds("builds") == ["Builds are quick"]


def test_claude_mem_waits_for_a_project_that_is_not_known_yet(person, tmp_path):
    at = {"created_at_epoch": JAN}
    seen = {"type": "bugfix", "title": "Cart fix", "facts": ["Totals, taxes"], "concepts": ["cart"]}
    path = database(
        tmp_path / "claude-mem.db",
        observations=[{"project": "shop", **seen, **at}],
        session_summaries=[{"project": "project", "learned": "Carts round down", **at}],
        sdk_sessions=[{"content_session_id": "s", "project": "shop"}],
        user_prompts=[{"content_session_id": "s", "prompt_text": "fix the cart", **at}],
    )
    assert person.json("import", path)["other_projects"] == ["shop"]
    shop = person.at(tmp_path / "code/shop")
    assert not shop.finds("cart")
    assert shop.json("import", path)["stored"] == 0
    assert set(shop.finds("cart")) == {"Cart fix\n- Totals, taxes", "fix the cart"}
    assert "derived by claude-mem: Learned: Carts round down" in person.run("search", "cart")
    assert not shop.starts().agent
    assert person.json("import", path)["stored"] == 0


def test_claude_mem_puts_a_merged_worktree_in_its_project(person, tmp_path):
    worktree = {"project": "project/coupons", "created_at_epoch": JAN}
    path = database(
        tmp_path / "claude-mem.db",
        observations=[{"title": "Coupon fix", "merged_into_project": "project", **worktree}],
        sdk_sessions=[{"content_session_id": "s", **worktree}],
        user_prompts=[{"content_session_id": "s", "prompt_text": "fix the coupon"}],
    )
    assert person.json("import", path)["other_projects"] == []
    assert set(person.finds("coupon")) == {"Coupon fix", "fix the coupon"}


def test_the_marker_of_an_mcp_memory_file_is_no_fault(person):
    marker = {"type": "_aim", "source": "mcp-knowledge-graph"}
    assert "Skipped 1: the marker" in person.load([marker])
    assert "Imported 1" in person.load([marker, {"type": "entity", "name": "Ana"}])


def test_the_mcp_memory_server_keeps_names_and_relations(person):
    rows = [
        {"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Likes tea"]},
        {"type": "entity", "name": "Ben", "observations": ["Likes tea", "Ben is on call"]},
        {"type": "relation", "from": "Ana", "to": "Acme", "relationType": "works_at"},
    ]
    person.load(rows)
    assert [row["content"] for row in person.exported()] == [
        *("Ana: Likes tea", "Ben: Likes tea", "Ben is on call", "Ana works_at Acme")
    ]
    assert "Ana works_at Acme" in person.run("graph", "Acme")
    assert "4 already known" in person.load(rows)
    assert "4 already known" in person.load([{"entities": rows[:2], "relations": rows[2:]}])


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [list, lambda rows: {"results": rows}])
def test_mem0_as_a_list_or_an_object(person, indent, wrap):
    path = person.folder / "saved"
    rows = [{"id": "1", "memory": "Likes tea", "metadata": None, "created_at": "2026-01-01T00:00Z"}]
    path.write_text(json.dumps(wrap([*rows, {"id": "2"}]), indent=indent), encoding="utf-16")
    assert "item 2: `memory`" in person.refused("import", path)
    rows[0] |= {"memory": "Drinks only coffee", "updated_at": "2026-02-01T00:00:00-08:00"}
    path.write_text(json.dumps(wrap(rows), indent=indent), encoding="utf-8")
    person.run("import", path)
    assert [(row["said_at"], row["current"]) for row in person.exported()] == [
        ("2026-01-01T00:00:00Z", False),
        ("2026-02-01T08:00:00Z", True),
    ]


def test_mem0_in_camel_case_with_expiry_and_another_page(person):
    said = {"userId": "ana", "createdAt": "2026-01-01T00:00:00Z"}
    rows = [
        {"id": "1", "memory": "Is on a trial", "expirationDate": "2026-01-31", **said},
        {"id": "2", "memory": "Rents a desk", "expiration_date": "2999-01-31", **said},
    ]
    page = {"results": rows, "next": "https://example.com/?page=2", "relations": [{}]}
    report = person.load([page])
    assert "Save the `next` page" in report
    assert "Skipped 1: relations" in report
    trial, desk = person.exported()
    assert (trial["status"], desk["status"]) == ("expired", "current")
    assert (trial["said_at"], trial["metadata"]["speaker"]) == (said["createdAt"], "ana")
    assert "2026-01-31T23:59:58" < trial["history"][-1]["valid_to"] < "2026-02-01T00:05"
    assert person.load([page | {"next": None, "relations": []}]) == "Imported 0, 2 already known.\n"


def test_a_mem0_expiry_that_mem0_would_not_read_is_refused(person):
    row = json.dumps({"memory": "Is on a trial", "expiration_date": "04/03/2027"})
    assert "like 2026-03-01" in person.refused("import", "-", stdin=row)


def test_a_date_with_two_readings_is_reported_by_line(person):
    written = ["01/03/2026", "03/03/2026", "25/03/2026", "2026/01/03", "1.3.2026 09:30"]
    rows = [{"content": f"Room {n} was painted", "said_at": at} for n, at in enumerate(written)]
    rows.append({"content": "The roof leaked", "metadata": {"timestamp": "01-03-2026"}})
    report = person.load(rows)
    assert report.startswith("Imported 6.\nA date such as 01/03/2026 is ambiguous")
    assert report.endswith("  line 1\n  line 5\n  line 6\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".cursorrules", "Prefer quokkas.\nKeep functions short."),
        (".windsurfrules", '{\n  "rules": ["Prefer quokkas"]\n}'),
        (".clinerules", 'Greet quokkas so:\n{"content": "hello"}'),
        ("CONVENTIONS", "Prefer quokkas."),
        ("style.rst", 'Quokkas are set up with\n{"burrows": 2}\nand nothing else.'),
    ],
)
def test_text_without_a_known_suffix_or_a_heading_is_a_note(person, name, text):
    (person.folder / name).write_text(text, encoding="utf-8")
    person.run("import", name)
    assert [(row["type"], row["content"]) for row in person.exported()] == [("note", text)]


def test_a_file_of_no_known_kind_says_so(person, tmp_path):
    (tmp_path / "sealed.db").write_bytes(bytes(range(7, 256)) + bytes(range(256)) * 9)
    assert "encrypted" in person.refused("import", tmp_path / "sealed.db")
    assert "no known format" in person.refused("import", "-", stdin="a,b\n1,2\n")
    (tmp_path / "table.csv").write_text("a,b\n1,2\n", encoding="utf-8")
    assert "no known format" in person.refused("import", tmp_path / "table.csv")
    assert "neither" in person.refused("import", database(tmp_path / "x.db", cats=[{"n": 1}]))
    assert "a Memokeep store" in person.refused("import", person.home / "memokeep.db")
