"""The schema, as the steps that build it. A released step is never edited; add another."""

import json
import sqlite3
from binascii import crc32
from collections.abc import Callable
from contextlib import closing
from typing import Any

from sqlite_utils import Database, Migrations

from memokeep.system import sha256

migrations = Migrations("memokeep")
_BAD_DATA = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_CONSTRAINT)


@migrations()
def first_format(db: Database) -> None:
    """Create projects, memos, their history, and the search index."""
    _run(db, _FIRST_FORMAT)


@migrations()
def second_format(db: Database) -> None:
    """Add the audit chain, API keys, teams and the records of requests and injections."""
    _run(db, _SECOND_FORMAT)


@migrations()
def third_format(db: Database) -> None:
    """Add occurrences, and the reader's progress."""
    _run(db, _THIRD_FORMAT)


@migrations()
def fourth_format(db: Database) -> None:
    """Make the search index smaller, without the model. `maintenance.py` then shrinks the file."""
    for name, function in _FOURTH_FORMAT_FUNCTIONS.items():
        db.conn.create_function(name, 1, function)
    db.execute("SAVEPOINT converting")
    try:
        _run(db, _FOURTH_FORMAT)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in _BAD_DATA:
            raise
        db.execute("ROLLBACK TO converting")  # A damaged index must not keep the memos shut.
        _empty_first_index(db)
        _run(db, _FOURTH_FORMAT)
    db.execute("RELEASE converting")


def _empty_first_index(db: Database) -> None:
    """Replace the first format's search index by an empty one, which `upgrade.py` then fills."""
    # Dropping a full-text table needs it to be sound, so its own tables are dropped one by one.
    db.execute("PRAGMA writable_schema = ON")
    db.execute("DELETE FROM sqlite_master WHERE name = 'passage_terms'")
    db.execute("PRAGMA writable_schema = RESET")
    for table in db.table_names():
        if table.startswith(("passage", "vectors")):
            db[table].drop()
    _run(db, _FIRST_FORMAT[_FIRST_FORMAT.index("CREATE TABLE passages") :])


def _run(db: Database, script: str) -> None:
    # `executescript` would commit, so the statements go one by one.
    for statement in script.split(";\n"):
        db.execute(statement)


_FIRST_FORMAT = """
CREATE TABLE projects (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    enabled INTEGER NOT NULL,
    journal INTEGER NOT NULL
);
CREATE TABLE project_aliases (
    alias TEXT NOT NULL, project TEXT NOT NULL, PRIMARY KEY (alias, project)
) WITHOUT ROWID;
CREATE INDEX aliases_of_project ON project_aliases (project);

-- The columns from `status` to `released` repeat the memo's last row in `states`, and
-- `revision` is that row's number.
CREATE TABLE memos (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    namespace TEXT NOT NULL,
    type TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    said_at INTEGER NOT NULL,
    status TEXT NOT NULL,
    valid_from INTEGER NOT NULL,
    valid_to INTEGER,
    project TEXT,
    trust REAL NOT NULL,
    pinned INTEGER NOT NULL,
    replaced_by TEXT,
    spell INTEGER NOT NULL,
    due INTEGER,
    released INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    source TEXT NOT NULL,
    door TEXT NOT NULL,
    client TEXT NOT NULL,
    conversation TEXT NOT NULL,
    used_at INTEGER NOT NULL DEFAULT 0,
    key TEXT NOT NULL,
    suspicion TEXT NOT NULL,
    triggers TEXT NOT NULL,
    grounding TEXT NOT NULL,
    tags TEXT NOT NULL,
    metadata TEXT NOT NULL,
    context TEXT NOT NULL,
    content TEXT NOT NULL
);
CREATE INDEX memos_by_fingerprint ON memos (fingerprint);
CREATE INDEX memos_by_revision ON memos (revision);
CREATE INDEX memos_by_start ON memos (valid_from);
CREATE INDEX memos_by_end ON memos (valid_to) WHERE valid_to IS NOT NULL;
CREATE INDEX memos_by_successor ON memos (replaced_by) WHERE replaced_by IS NOT NULL;
CREATE INDEX memos_by_standing
    ON memos (namespace, project, status, pinned, type, trust, said_at, valid_from, valid_to, due);
CREATE INDEX memos_by_key ON memos (key) WHERE key != '';
CREATE INDEX memos_by_triggers ON memos (namespace, project) WHERE triggers != '[]';
CREATE INDEX memos_by_links ON memos (namespace) WHERE metadata LIKE '%"links"%';
CREATE INDEX sensitive_memos ON memos (namespace) WHERE tags LIKE '%"sensitive"%';
CREATE INDEX disowned_memos ON memos (namespace, revision)
    WHERE status IN ('forgotten', 'reverted');
CREATE INDEX standing_by_revision ON memos (namespace, revision) WHERE type NOT IN ('turn', 'note');
CREATE INDEX turns_by_time ON memos (namespace, project, client, said_at) WHERE type = 'turn';
CREATE INDEX turns_by_conversation
    ON memos (CAST(json_extract(metadata, '$.sessionId') AS TEXT), said_at) WHERE type = 'turn';

-- Both tables only grow, except that an erasure removes states and a merge of two projects
-- renames one. A change holds no memo text.
CREATE TABLE changes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    action TEXT NOT NULL,
    at INTEGER NOT NULL,
    source TEXT NOT NULL,
    door TEXT NOT NULL,
    client TEXT NOT NULL,
    conversation TEXT NOT NULL,
    undoes TEXT,
    namespace TEXT NOT NULL,
    made_in TEXT
);
CREATE INDEX changes_by_time ON changes (at) WHERE action != 'keep';
CREATE TABLE states (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    memo TEXT NOT NULL,
    change TEXT NOT NULL,
    believed_from INTEGER NOT NULL,
    status TEXT NOT NULL,
    valid_from INTEGER NOT NULL,
    valid_to INTEGER,
    project TEXT,
    trust REAL NOT NULL,
    pinned INTEGER NOT NULL,
    replaced_by TEXT,
    spell INTEGER NOT NULL,
    due INTEGER,
    released INTEGER NOT NULL
);
CREATE INDEX states_of_memo ON states (memo);
CREATE INDEX states_of_change ON states (change);
CREATE INDEX states_by_successor ON states (replaced_by) WHERE replaced_by IS NOT NULL;

CREATE TABLE erasures (
    memo TEXT PRIMARY KEY, namespace TEXT NOT NULL, mark TEXT NOT NULL, change TEXT NOT NULL
);
CREATE INDEX erasures_by_mark ON erasures (mark);

-- Each pair is here both ways round. It is open while both memos are current.
CREATE TABLE conflicts (
    memo TEXT NOT NULL, rival TEXT NOT NULL, PRIMARY KEY (memo, rival)
) WITHOUT ROWID;

CREATE TABLE shown (
    conversation TEXT NOT NULL, memo TEXT NOT NULL, at INTEGER NOT NULL,
    PRIMARY KEY (conversation, memo)
) WITHOUT ROWID;

-- Everything below is derived from `memos` and can be rebuilt. `generation` moves when rows
-- vanish or change without a new revision, which tells running searches to start afresh.
CREATE TABLE index_state (generation INTEGER NOT NULL);
INSERT INTO index_state VALUES (1);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memo INTEGER NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    length INTEGER NOT NULL
);
CREATE INDEX passages_of_memo ON passages (memo);
-- `standing` holds one mark unless the passage is history, so that a search for memos skips that.
CREATE VIRTUAL TABLE passage_terms
    USING fts5(terms, standing, tokenize = 'porter unicode61 remove_diacritics 2');
CREATE TABLE vectors (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    model TEXT NOT NULL,
    passage INTEGER NOT NULL,
    cues INTEGER NOT NULL,
    sketch BLOB NOT NULL,
    pooled BLOB NOT NULL,
    tokens BLOB NOT NULL,
    UNIQUE (passage, model)
)
"""

_SECOND_FORMAT = """
CREATE TABLE audit (
    seq INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    action TEXT NOT NULL,
    source TEXT NOT NULL,
    door TEXT NOT NULL,
    client TEXT NOT NULL,
    conversation TEXT NOT NULL,
    namespace TEXT NOT NULL,
    change TEXT NOT NULL,
    seals TEXT NOT NULL,
    hash TEXT NOT NULL
);

ALTER TABLE erasures ADD COLUMN at INTEGER NOT NULL DEFAULT 0;
UPDATE erasures SET at = coalesce((SELECT at FROM changes WHERE id = erasures.change), 0);
-- Erasures whose text may still be in unused bytes or in a backup.
CREATE TABLE unscrubbed (change TEXT PRIMARY KEY) WITHOUT ROWID;

-- Writes that may be asked for again, and must be done once.
CREATE TABLE requests (
    key TEXT PRIMARY KEY, at INTEGER NOT NULL, outcome TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX requests_by_time ON requests (at);

CREATE TABLE keys (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    namespace TEXT NOT NULL,
    read_only INTEGER NOT NULL,
    made_at INTEGER NOT NULL,
    revoked_at INTEGER
);

-- The repositories whose shared memos were accepted, and how their folder stood when last read.
CREATE TABLE teams (
    namespace TEXT NOT NULL, project TEXT NOT NULL, stamp TEXT NOT NULL,
    PRIMARY KEY (namespace, project)
) WITHOUT ROWID;

-- How often a memo was put before an agent unasked, for each reason, and the last time.
CREATE TABLE injections (
    memo TEXT NOT NULL,
    reason TEXT NOT NULL,
    at INTEGER NOT NULL,
    client TEXT NOT NULL,
    conversation TEXT NOT NULL,
    times INTEGER NOT NULL,
    PRIMARY KEY (memo, reason)
) WITHOUT ROWID
"""

_THIRD_FORMAT = """
-- Each time that the person said what a memo says. The turn need not be in the journal.
CREATE TABLE occurrences (
    memo TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (memo, turn)
) WITHOUT ROWID;

-- The prompts that the reader has read, or has had an unusable answer about.
CREATE TABLE readings (
    turn TEXT PRIMARY KEY, is_read INTEGER NOT NULL, failures INTEGER NOT NULL
) WITHOUT ROWID
"""

# Copies of the index's own functions, so that no later change alters this step.
_FOURTH_FORMAT_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "checksum": lambda terms: crc32(terms.encode()) >> 1,
    "words": lambda terms: json.dumps(
        [each for each in set(terms.split()) if len(each) >= 3 and each.isalpha()]
    ),
    "model_key": lambda model: sha256.hexdigest(model.encode())[:12],
    "high_bytes": lambda floats: floats[1::2],
}
_FOURTH_FORMAT = """
-- Overwriting the old index would write it all to the log once more. An erasure rewrites the file.
PRAGMA secure_delete = FAST;

ALTER TABLE passage_terms RENAME TO old_terms;
CREATE VIRTUAL TABLE passage_terms
    USING fts5(terms, standing, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
INSERT INTO passage_terms (rowid, terms, standing) SELECT id, c0, c1 FROM old_terms_content;
ALTER TABLE passages ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;
UPDATE passages SET checksum =
    coalesce((SELECT checksum(c0) FROM old_terms_content WHERE id = passages.id), 0);
CREATE TABLE vocabulary (word TEXT PRIMARY KEY, passage INTEGER NOT NULL) WITHOUT ROWID;
INSERT OR IGNORE INTO vocabulary SELECT value, t.id FROM old_terms_content t, json_each(words(c0));
DROP TABLE old_terms;

ALTER TABLE vectors RENAME TO old_vectors;
CREATE TABLE vectors (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    model TEXT NOT NULL,
    passage INTEGER NOT NULL UNIQUE,
    cues INTEGER NOT NULL,
    sketch BLOB NOT NULL,
    pooled BLOB NOT NULL,
    tokens BLOB NOT NULL
);
INSERT OR REPLACE INTO vectors (model, passage, cues, sketch, pooled, tokens)
    SELECT model_key(model), passage, cues, sketch,
        CASE WHEN m.status = 'archived' THEN x'' ELSE high_bytes(pooled) END,
        CASE WHEN length(tokens) > length(sketch) AND (m.status = 'archived' OR m.type = 'turn'
                AND (length(m.content) > 350 OR length(tokens) > 71 * length(sketch)))
            THEN x'' ELSE tokens END
    FROM old_vectors v CROSS JOIN passages p ON p.id = v.passage
    CROSS JOIN memos m ON m.seq = p.memo ORDER BY v.passage;
DROP TABLE old_vectors;

-- The search arrays of a large store, so that a new process need not read every passage.
CREATE TABLE saved_catalog (model TEXT NOT NULL, generation INTEGER NOT NULL, arrays BLOB NOT NULL);
PRAGMA secure_delete = ON
"""


def current_schema() -> dict[str, str]:
    """Return the statement that makes each table and index of the current format, by name."""
    with closing(sqlite3.connect(":memory:")) as connection:
        migrations.apply(Database(connection, execute_plugins=False))
        return dict(connection.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL"))
