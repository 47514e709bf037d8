"""Whatever a file holds, each row is stored as it is or refused by number, and the rest go on."""

import copy
import json
import re
import sqlite3
from contextlib import closing, contextmanager, suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memokeep import clock
from memokeep.actions.admin.move_store import dry_run
from memokeep.actions.derive import graph
from memokeep.actions.read import search
from memokeep.actions.transfer.importer import Importer
from memokeep.actions.transfer.versions import all_versions
from memokeep.doors.session import Session
from memokeep.errors import Refused
from memokeep.memo import Origin, Source
from memokeep.rules.credentials import find_credential
from memokeep.search import keyword
from memokeep.search.query import Query
from memokeep.settings import load_settings
from memokeep.sources import batch_import, detect_format, json_export
from support import strategies
from support.strategies import noise, seeded

FIRST, MIDDLE, LAST = "Quokkas guard the attic", "The wombat port is 5433", "Numbats like termites"
AT = "2026-01-01T00:00:00Z"
MISSING = ...


class ImportHarness:
    """Imports into empty stores, a new one each time."""

    def __init__(self, folder):
        self.folder = folder
        self._settings = load_settings({"MEMOKEEP_HOME": str(folder / "empty")})

    @contextmanager
    def _importing(self, path):
        origin = Origin(Source.IMPORT, "test")
        with (
            closing(Session(keyword.find)) as session,
            dry_run(session.caller(self._settings, str(self.folder), origin)) as caller,
        ):
            importer = Importer(caller, self._settings, here=False, everywhere=False)
            yield (
                caller,
                batch_import.run(caller, importer, detect_format.read_file(str(path)), bool),
            )

    def load(self, data, name="rows.jsonl"):
        """The memos and the refused rows, once the store has shown that it is sound."""
        (path := self.folder / name).write_bytes(data)
        now = clock.now() + clock.DAY
        with self._importing(path) as (caller, report):
            versions = list(all_versions(caller.store))
            search.search(caller, Query("wombat", caller.here, 5))
            graph.walk(caller, "wombat", 2, 5)
        memos = [version.memo for version in versions]
        for memo in memos:
            assert not find_credential(memo.content)
            assert clock.minute(memo.said_at) and clock.minute(memo.state.valid_from)
        lines = [json_export.export_line(version, now) for version in versions]
        (path := self.folder / "export.jsonl").write_text("\n".join(lines), encoding="utf-8")
        with self._importing(path) as (second, again):
            assert not again.faults
            restored = [version.memo for version in all_versions(second.store)]
        assert list(map(_exported_fields, restored)) == list(map(_exported_fields, memos))
        return memos, report

    def load_rows(self, rows):
        return self.load("\n".join(map(json.dumps, rows)).encode())

    def load_tables(self, tables):
        with closing(sqlite3.connect(":memory:")) as db:
            for table, rows in tables.items():
                names = list(dict.fromkeys(name for row in rows for name in row))
                db.execute(f"CREATE TABLE {table} ({', '.join(names)})")
                for row in rows:
                    marks, values = zip(*(_cell(row.get(name)) for name in names), strict=True)
                    db.execute(f"INSERT INTO {table} VALUES ({', '.join(marks)})", values)
            db.commit()
            return self.load(db.serialize(), "store.db")


def _exported_fields(memo):
    return memo.id, memo.type, memo.content, memo.context, memo.tags, memo.metadata, memo.said_at


def _cell(value):
    if isinstance(value, list | dict) or (isinstance(value, int) and abs(value) >= 2**63):
        value = json.dumps(value)
    if isinstance(value, str):  # SQLite takes any bytes for text, and Python's driver does not.
        return "CAST(? AS TEXT)", value.encode(errors="surrogatepass")
    return "?", value


@pytest.fixture
def harness(tmp_path):
    return ImportHarness(tmp_path)


def _places(value, path=()):
    if path:
        yield path, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _places(inner, (*path, key))


def edits(row, *, others=strategies.json_values):
    """Up to two places in a valid row, at any depth, each with what to put there."""

    def edit(place):
        path, old = place
        near = others
        if isinstance(old, str):
            near = (
                strategies.stamps | strategies.times
                if old == AT
                else strategies.corrupted(st.just(old))
            )
            near = strategies.prose if old == MIDDLE else near
        return st.tuples(st.just(path), st.one_of(near, near, noise, others, st.just(MISSING)))

    places = list(_places(row))
    likely = [place for place in places if place[1] in (MIDDLE, AT)] or places
    chosen = st.sampled_from(places) | st.sampled_from(likely)
    return st.lists(chosen.flatmap(edit), min_size=1, max_size=2)


def edited(row, changes):
    row = copy.deepcopy(row)
    for (*path, last), value in changes:
        with suppress(LookupError, TypeError):  # An earlier edit took the place away.
            inner = row
            for key in path:
                inner = inner[key]
            if value is MISSING:
                del inner[last]
            else:
                inner[last] = copy.deepcopy(value)
    return json.loads(json.dumps(row))  # JSON joins two halves of a surrogate pair.


def between_good_rows(loaded, number=2):
    """The texts that the middle row left, and whether it was refused."""
    memos, report = loaded
    stored = [memo.content for memo in memos]
    assert {FIRST, LAST} <= set(stored)
    assert {fault.number for fault in report.faults} <= {number}
    return [text for text in stored if text not in (FIRST, LAST)], bool(report.refused)


PLAIN = {
    "content": MIDDLE,
    "type": "fact",
    "context": "deploys",
    "tags": ["ops"],
    "metadata": {
        "speaker": "ana",
        "timestamp": AT,
        "links": [{"from": "wombat", "relation": "needs", "to": "Postgres"}],
    },
    "pinned": True,
    "global": False,
    "said_at": AT,
    "ttl": "7d",
    "key": "port",
}


@seeded(30)
@given(edits(PLAIN))
@example([(("metadata", "timestamp"), "after lunch")])
def test_a_plain_row_is_stored_verbatim_or_refused(harness, changes):
    row = edited(PLAIN, changes)
    loaded = harness.load_rows([{"content": FIRST}, row, {"content": LAST}])
    stored, refused = between_good_rows(loaded)
    assert stored == ([] if refused else [row["content"]])


def exported(memo_id, content):
    origin = {"source": "user", "door": "cli", "client": "", "conversation": "one"}
    step = {"change": memo_id, "action": "store", "at": AT, "origin": dict(origin), "undoes": None}
    step |= {"status": "current", "valid_from": AT, "valid_to": None, "due": AT, "trust": 1.0}
    return {
        "id": memo_id,
        "content": content,
        "type": "fact",
        "namespace": "default",
        "said_at": AT,
        "origin": origin,
        "history": [step | {"spell": 0, "replaced_by": None}],
        "project": {"name": "shop", "aliases": ["remote:example.com/shop"]},
    }


WHOLE = exported("3bbbbbbbbb", MIDDLE) | {
    "metadata": {"sessionId": "one", "timestamp": AT},
    "triggers": [{"kind": "command", "pattern": "git push*", "hold": True}],
    "branch": "main",
    "commit": "abc123",
    "anchors": [{"path": "src/app.py", "symbol": "main", "digest": "abc"}],
    "rivals": ["2aaaaaaaaa"],
    "suspicion": "",
    "switched_off": [{"name": "quiet", "aliases": ["remote:example.com/quiet"], "enabled": False}],
    "erased": [["default", "0" * 20]],
}


@seeded(50)
@given(edits(WHOLE))
@example([(("said_at",), "0001-01-01T00:00+23:59")])
@example([(("suspicion",), "\ud800")])
def test_a_row_with_history_is_restored_verbatim_or_refused(harness, changes):
    row = edited(WHOLE, changes)
    loaded = harness.load_rows([exported("2aaaaaaaaa", FIRST), row, exported("4ccccccccc", LAST)])
    stored, refused = between_good_rows(loaded)
    assert stored == ([] if refused else [row["content"]])


def said(text, conversation):
    record = {"type": "user", "sessionId": conversation, "uuid": conversation, "timestamp": AT}
    return record | {"message": {"role": "user", "content": text}}


PROMPT = said(MIDDLE, "two") | {"cwd": "/no/such/shop", "gitBranch": "main"}
_EDIT = {"type": "tool_use", "name": "Edit", "input": {"file_path": "src/app.py"}}
EXCHANGE = [
    PROMPT,
    PROMPT | {"type": "assistant", "message": {"id": "m", "content": [_EDIT]}},
    PROMPT | {"type": "assistant", "message": {"content": [{"type": "text", "text": "Done"}]}},
]


@seeded(30)
@given(edits(EXCHANGE))
def test_a_transcript_keeps_only_what_was_said_and_outlives_a_bad_record(harness, changes):
    records = edited(EXCHANGE, changes)
    after = [said("back on the record", "one"), said(LAST, "one")]
    memos, report = harness.load_rows([said(FIRST, "one"), *records, *after])
    assert {FIRST, LAST} <= {memo.content for memo in memos}
    assert all(2 <= fault.number <= 4 for fault in report.faults)
    given_text = " ".join(text for _, text in _places(records) if isinstance(text, str))
    for memo in memos:
        if memo.conversation != "one":
            assert_drawn_from(memo.content, given_text)


def enveloped(kind, **payload):
    return {"timestamp": AT, "type": kind, "payload": payload}


_ASKED = json.dumps({"questions": [{"id": "port"}]})
_ANSWERED = json.dumps({"answers": {"port": {"answers": ["5433"]}}})
ROLLOUT = [
    enveloped("session_meta", id="two", cwd="/no/such/shop", source="cli", git={"branch": "main"}),
    enveloped("event_msg", type="task_started", turn_id="two", turn_attribution={}),
    enveloped("event_msg", type="user_message", message=MIDDLE),
    enveloped("response_item", call_id="c", name="request_user_input", arguments=_ASKED),
    enveloped("response_item", call_id="c", output=_ANSWERED),
    enveloped("event_msg", type="patch_apply_end", status="completed", changes={"a.py": {}}),
    enveloped("event_msg", type="item_completed", item={"type": "AgentMessage", "content": []}),
    enveloped("event_msg", type="agent_message", message="Done"),
]


@seeded(40)
@given(edits(ROLLOUT))
def test_a_rollout_keeps_only_what_was_said_and_outlives_a_bad_record(harness, changes):
    records = edited(ROLLOUT, changes)
    after = [ROLLOUT[2] | {"payload": {"type": "user_message", "message": LAST}}]
    memos, report = harness.load_rows([*records, *after])
    assert LAST in {memo.content for memo in memos} or report.skipped or report.refused
    given_text = " ".join(text for _, text in _places(records + after) if isinstance(text, str))
    for memo in memos:
        assert_drawn_from(memo.content, given_text)


_history_lines = strategies.prose | strategies.any_of(
    "_**User**_|_**User (2026-13-01 10:00Z)**_|_**Agent - sidechain**_|_**Assistant**_|---||```|"
    "````md|~~~|<tool-use >|</tool-use>|<think><details>|</think>|<!-- x Session 1 (2026) -->"
)


@seeded(40)
@given(st.lists(_history_lines, max_size=12))
def test_a_specstory_history_keeps_only_what_it_holds(harness, lines):
    text = "\n".join(["<!-- Generated by SpecStory -->", *lines])
    memos, _ = harness.load(text.encode(errors="surrogatepass"), "chat.md")
    for memo in memos:
        assert_drawn_from(memo.content, text)


def assert_drawn_from(stored, source):
    """Parts may be masked or left out, and `?` stands for what is not Unicode."""
    rest = iter(source)
    assert all(char in rest for char in re.sub(r"\[credential\]|[\s?]", "", stored))


_HEADER = strategies.any_of(
    "name: port\ntype: project|tags: [ops, a]|description: a: b|tags: {a: b}"
)
_ESCAPES = strategies.any_of(r'tags: ["\ud800"]|tags: "\0"|tags: "\UFFFFFFFF"|? [a]: b|a: &a [*a]')
_front_matter = st.lists(strategies.corrupted(_HEADER | _ESCAPES), min_size=1, max_size=2).map(
    lambda lines: "\n".join(["---", *lines, "---", ""])
)


@seeded(30)
@given(st.just("") | _front_matter, strategies.prose, strategies.prose)
@example('---\ntags: "\\UFFFFFFFF"\n---\n', "Port", MIDDLE)
@example('---\ntags: "\\U00110000"\n---\n', "Port", MIDDLE)
def test_markdown_is_kept_as_written_or_the_file_is_refused(harness, header, heading, body):
    text = f"{header}# Attic\n{FIRST}\n\n## {heading}\n{body}\n"
    try:
        memos, report = harness.load(text.encode(errors="surrogatepass"), "notes.md")
    except Refused:
        assert "\0" in text
        return
    assert not memos if report.refused else any(FIRST in memo.content for memo in memos)
    for memo in memos:
        assert_drawn_from(memo.content, text)


MEM0 = {
    "id": "2",
    "memory": MIDDLE,
    "metadata": {"tags": ["ops"]},
    "categories": ["work"],
    "user_id": "ana",
    "created_at": AT,
    "updated_at": AT,
}


@seeded(25)
@given(edits(MEM0), st.sampled_from([None, 2]))
def test_a_mem0_memory_is_stored_verbatim_or_refused(harness, changes, indent):
    row = edited(MEM0, changes)
    whole = {"results": [{"memory": FIRST}, row, {"memory": LAST}]}
    stored, refused = between_good_rows(harness.load(json.dumps(whole, indent=indent).encode()))
    assert stored == ([] if refused else [row["memory"]])


ENTITY = {"type": "entity", "name": "wombat", "entityType": "service", "observations": [MIDDLE]}
RELATION = {"type": "relation", "from": "wombat", "to": "Postgres", "relationType": "needs"}


@seeded(25)
@given(st.one_of(st.tuples(st.just(row), edits(row)) for row in (ENTITY, RELATION)))
def test_an_entity_or_a_relation_is_stored_verbatim_or_refused(harness, case):
    row = edited(*case)
    first, last = (ENTITY | {"name": t.split()[0], "observations": [t]} for t in (FIRST, LAST))
    stored, refused = between_good_rows(harness.load_rows([first, row, last]))
    assert stored or refused
    if row.get("type") == "relation" and stored:
        assert stored == [f"{row['from']} {row['relationType']} {row['to']}"]
    elif stored:
        ends = (*row.get("observations", ()), row.get("entityType") or row["name"])
        assert all(text.endswith(ends) for text in stored)


NODE = {
    "id": "b",
    "content": MIDDLE,
    "type": "fact",
    "metadata": {"context": "deploys"},
    "tags": ["ops"],
    "namespace": "default",
    "quarantined": 0,
    **dict.fromkeys(("created_at", "expires_at", "valid_from", "valid_to"), AT),
}
EDGE = {"source_id": "b", "target_id": "c", "relation": "temporal_precedes"}
MEMOS = {"node": NODE, "edge": EDGE | {"metadata": {"superseded": True}}}


@seeded(30)
@given(edits(MEMOS).filter(lambda changes: all(len(path) > 1 for path, _ in changes)))
def test_a_memos_node_is_stored_verbatim_or_refused(harness, changes):
    node, edge = edited(MEMOS, changes).values()
    nodes = [{"id": "first", "content": FIRST}, node, {"id": "last", "content": LAST}]
    edges = [EDGE | {"source_id": "first"}, edge]
    stored, refused = between_good_rows(harness.load_tables({"nodes": nodes, "edges": edges}))
    assert stored or refused
    if isinstance(node.get("content"), str):
        assert stored in ([], [node["content"]])


_DATED = {"project": "shop", "created_at": AT}
CLAUDE_MEM = {
    "observations": {"type": "bugfix", "title": MIDDLE, "concepts": ["a"], "files_modified": ["a"]},
    "session_summaries": {"learned": MIDDLE},
    "user_prompts": {"content_session_id": "two", "prompt_text": MIDDLE},
}


@seeded(30)
@given(st.one_of(st.tuples(st.just(t), edits(row | _DATED)) for t, row in CLAUDE_MEM.items()))
def test_a_claude_mem_row_keeps_its_words_or_is_refused_or_counted_as_skipped(harness, case):
    table, changes = case
    row = edited(CLAUDE_MEM[table] | _DATED, changes)
    tables = {"observations": [{"title": FIRST}], "session_summaries": [{"notes": "None"}]}
    tables |= {"user_prompts": [{"prompt_text": "Hello"}]}
    tables[table].append(row)
    tables["observations"].append({"title": LAST})
    memos, report = harness.load_tables(tables)
    stored, refused = between_good_rows((memos, report))
    own = [text for text in stored if text not in ("Notes: None", "Hello")]
    assert len(own) + refused + report.skipped.total() == 1
    source = row.get("title") or row.get("learned") or row.get("prompt_text")
    if own and isinstance(source, str):
        assert_drawn_from(own[0].removeprefix("Learned:"), source)


_shards = st.sampled_from(
    [
        *(b'{"content": "', b'"}', b'{"results": [', b"[", b"]", b"{", b"}", b"\n", b"\r", b"# "),
        *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"\0", b"SQLite format 3\0", b"\xed\xa0\x80"),
        *(b'{"type": []}', b'{"entities": [1]}', b'{"memory": "tea"}', b"[" * 2000, b"9" * 5000),
    ]
)
_bytes = st.lists(_shards | st.binary(max_size=8), max_size=6).map(b"".join)


@seeded(30)
@given(_bytes, strategies.any_of("data|data.json|data.jsonl|data.md"))
def test_any_bytes_leave_a_sound_store_or_are_refused(harness, data, name):
    with suppress(Refused):
        harness.load(data, name)


@seeded(25)
@given(_bytes)
def test_any_bytes_between_good_lines_lose_neither(harness, data):
    first, last = (json.dumps({"content": text}).encode() for text in (FIRST, LAST))
    memos, report = harness.load(b"\n".join([first, data, last]))
    assert {FIRST, LAST} <= {memo.content for memo in memos}
    assert all(fault.number > 1 for fault in report.faults)
