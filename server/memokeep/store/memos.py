"""Memos, the changes made to them, and the states those changes left."""

import json
from collections.abc import Iterable, Iterator, Sequence

from memokeep.memo import (
    READER,
    STANDING,
    Action,
    Change,
    Filter,
    Memo,
    MemoType,
    Origin,
    State,
    StateChange,
)
from memokeep.store.audit import Audit
from memokeep.store.database import NO_LIMIT, Database, Values
from memokeep.store.filters import visible
from memokeep.store.rows import (
    CHANGE,
    LISTED,
    MEMO,
    MEMO_COLUMNS,
    STATE,
    STATE_CHANGE,
    change_from,
    memo_from,
    row_of,
    same,
    state_change_from,
)
from memokeep.store.vectors import Vectors

Scope = tuple[str, str | None]  # A namespace and a project.

_ORIGIN = ", ".join(Origin._fields)
_PAGE = 1000


class Memos:
    """The `memos`, `changes` and `states` tables."""

    def __init__(self, db: Database, audit: Audit) -> None:
        self._db, self._audit = db, audit

    def add(self, memo: Memo, fingerprint: str) -> None:
        """Insert a memo's row. The caller records its first state in the same transaction."""
        columns = ", ".join(MEMO_COLUMNS)
        row = (*row_of(memo), fingerprint, 0)
        self._db.run(_insert(f"memos ({columns}, fingerprint, revision)", row), row)

    def record(
        self, change: Change, states: Iterable[tuple[str, State]], scope: Scope, by: Origin
    ) -> None:
        """Log a change with the states it leaves. `by` differs from its origin in an import."""
        row = (change.id, change.action, change.at, change.undoes, *scope, *change.origin)
        sql = _insert(f"changes (id, action, at, undoes, namespace, made_in, {_ORIGIN})", row)
        self._db.run(f"{sql} ON CONFLICT DO NOTHING", row)
        revisions = [(key, self._set_state(key, change, state)) for key, state in states]
        if revisions:
            self._audit.seal(change.action, by, scope[0], change.id, revisions[0][1])
            if change.action in (Action.CONSOLIDATE, Action.REVERT):
                Vectors(self._db).follow_archive([key for key, _ in revisions])

    def reorder(self, memo_id: str, history: Sequence[StateChange]) -> None:
        """Rewrite a memo's history in the order that a merge with another store has given it."""
        self._db.run("DELETE FROM states WHERE memo = ?", (memo_id,))
        for change, state in history:
            self._set_state(memo_id, change, state)

    def _set_state(self, memo_id: str, change: Change, state: State) -> int:
        row = (memo_id, change.id, change.at, *state)
        sql = _insert(f"states (memo, change, believed_from, {STATE})", row)
        revision = self._db.insert(sql, row, "seq")
        placeholders = ", ".join("?" * len(state))
        self._db.run(
            f"UPDATE memos SET (revision, {STATE}) = (?, {placeholders}) WHERE id = ?",
            (revision, *state, memo_id),
        )
        return revision

    def latest_time(self, after: int, until: int) -> int | None:
        """Return the latest time in a period at which anything was changed or said."""
        found: int | None = self._db.value(
            """SELECT max(at) FROM (
                   SELECT max(at) AS at FROM changes INDEXED BY changes_by_time
                       WHERE action != 'keep' AND at > :after AND at <= :until
                   UNION ALL SELECT max(valid_from) FROM memos INDEXED BY memos_by_start
                       WHERE valid_from > :after AND valid_from <= :until AND valid_from <= said_at
               ) AS times""",
            {"after": after, "until": until},
        )
        return found

    def lately_changed(
        self, filters: Filter, now: int, limit: int, *, retired_only: bool
    ) -> list[Memo]:
        """Return the standing memos that changed last, in any status.

        `retired_only` leaves out those of them that are plainly in use.
        """
        condition, values = visible(filters._replace(retired=True), now)
        retired = "AND (m.status != 'current' OR m.valid_to <= :now OR m.valid_from > :now)"
        return self._select(
            f"""m.seq IN (SELECT m.seq FROM memos m INDEXED BY standing_by_revision
                    WHERE m.type NOT IN ('turn', 'note') AND {condition}
                    ORDER BY m.revision DESC LIMIT :limit) {retired if retired_only else ""}""",
            {**values, "limit": limit},
        )

    def unreviewed(self, filters: Filter, now: int, after: int) -> list[str]:
        """List the memos that were learned from conversations after a moment, the latest first.

        Those that the person has since confirmed by hand are left out.
        """
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT m.id FROM memos m WHERE {condition} AND m.id IN (
                    SELECT s.memo FROM changes c INDEXED BY changes_by_time
                    CROSS JOIN states s ON s.change = c.id
                    WHERE c.action != 'keep' AND c.action IN ('store', 'replace') AND c.at > :after
                        AND (c.source = 'agent' OR c.door IN ('{READER}', 'hook', 'hermes')))
                AND NOT EXISTS (
                    SELECT 1 FROM states s JOIN changes c ON c.id = s.change
                    WHERE s.memo = m.id AND c.action = 'confirm' AND c.door IN ('ui', 'cli')
                        AND NOT EXISTS (SELECT 1 FROM states t JOIN changes u ON u.id = t.change
                                        WHERE t.memo = m.id AND u.undoes = c.id))
                ORDER BY m.seq DESC""",
            {**values, "after": after},
        )
        return [memo_id for (memo_id,) in rows]

    def forgotten(self, filters: Filter, now: int, limit: int) -> list[Memo]:
        """Return the standing memos that were forgotten or reverted, the latest first."""
        condition, values = visible(filters._replace(retired=True, types=STANDING), now)
        rows = self._db.rows(
            f"""SELECT {MEMO} FROM memos m INDEXED BY disowned_memos
                WHERE m.status IN ('forgotten', 'reverted') AND {condition}
                ORDER BY m.revision DESC LIMIT :limit""",
            {**values, "limit": limit},
        )
        return [memo_from(row) for row in rows]

    def get(self, ids: Sequence[str]) -> dict[str, Memo]:
        """Return these memos by id, in any namespace or status. Unknown ids are left out."""
        return {memo.id: memo for memo in self._select(f"m.id {LISTED}", (json.dumps(ids),))}

    def visible_among(self, ids: Sequence[str], filters: Filter, now: int) -> set[str]:
        """Return those of the ids whose memos a filter lets through."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT m.id FROM (SELECT value FROM json_each(:ids)) AS listed
                CROSS JOIN memos m ON m.id = listed.value WHERE {condition}""",
            {**values, "ids": json.dumps(ids)},
        )
        return {memo_id for (memo_id,) in rows}

    def duplicates(self, fingerprint: str, filters: Filter, now: int) -> list[Memo]:
        """Return the visible memos that have a fingerprint, newest first."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT {MEMO} FROM memos m INDEXED BY memos_by_fingerprint
                WHERE m.fingerprint = :fingerprint AND {condition} ORDER BY m.seq DESC""",
            {**values, "fingerprint": fingerprint},
        )
        return [memo_from(row) for row in rows]

    def predecessors(self, ids: Sequence[str]) -> list[Memo]:
        """Return the memos that these replaced, newest first."""
        return self._select(f"m.replaced_by {LISTED} ORDER BY m.seq DESC", (json.dumps(ids),))

    def head(self, memo_id: str) -> str:
        """Return the id of the latest version of a memo, which may be the memo itself."""
        seen = set()
        while memo_id not in seen:  # Two machines may each have replaced one with the other.
            seen.add(memo_id)
            sql = "SELECT replaced_by FROM memos WHERE id = ?"
            memo_id = self._db.value(sql, (memo_id,)) or memo_id
        return memo_id

    def lineage(self, memo_id: str) -> list[Memo]:
        """Return every version of a memo, even an undone one, oldest first.

        A memo can be replaced by one that already stood by itself. It then counts as an earlier
        version of that one, which does not count as a later version of it.
        """
        made_successor = """s.change =
            (SELECT change FROM states WHERE memo = s.replaced_by ORDER BY seq LIMIT 1)"""
        sql = f"""SELECT s.replaced_by FROM states s WHERE s.memo {LISTED} AND {made_successor}
                  UNION SELECT s.memo FROM states s
                      WHERE s.replaced_by {LISTED} AND {made_successor}
                  UNION SELECT id FROM memos WHERE replaced_by {LISTED}"""
        found, frontier = {memo_id}, {memo_id}
        while frontier:
            ids = json.dumps(list(frontier))
            frontier = {row[0] for row in self._db.rows(sql, (ids, ids, ids))} - found
            found |= frontier
        return self._select(f"m.id {LISTED} ORDER BY m.seq", (json.dumps(list(found)),))

    def newest(self, filters: Filter, now: int, limit: int, skip: int = 0) -> list[Memo]:
        """Return a page of the visible memos, the latest said first."""
        condition, values = visible(filters, now)
        return self._select(
            f"{condition} ORDER BY m.said_at DESC, m.seq DESC LIMIT :limit OFFSET :skip",
            {**values, "limit": limit, "skip": skip},
        )

    def most_trusted(self, filters: Filter, now: int, limit: int, *, pinned: bool) -> list[Memo]:
        """Return the most trusted of the pinned or unpinned memos, and among equals the newest."""
        condition, values = visible(filters._replace(types=()), now)
        found: list[Memo] = []
        # With a query for each scope and type, each is one walk down an index. Unless that is
        # named, SQLite plans the query again for each type.
        for project in filters.scopes:
            for kind in filters.types:
                rows = self._db.rows(
                    f"""SELECT {MEMO} FROM memos m INDEXED BY memos_by_standing
                        WHERE {same("m.project", "scope", project)}
                        AND m.pinned = :pinned AND m.type = :type AND {condition}
                        ORDER BY m.trust DESC, m.said_at DESC LIMIT :limit""",
                    {**values, "scope": project, "pinned": pinned, "type": kind, "limit": limit},
                )
                found += map(memo_from, rows)
        return sorted(found, key=lambda memo: (-memo.state.trust, -memo.said_at, memo.id))[:limit]

    def count(self, filters: Filter, now: int) -> dict[MemoType, int]:
        """Count the visible memos of each type that has any."""
        condition, values = visible(filters._replace(types=filters.types or tuple(MemoType)), now)
        counts = dict.fromkeys(MemoType, 0)
        # Each scope and type is one range of an index, so other types cost nothing.
        for scope in filters.scopes:
            rows = self._db.rows(
                f"""SELECT m.type, count(*) FROM memos m INDEXED BY memos_by_standing
                    WHERE {same("m.project", "scope", scope)} AND m.pinned IN (0, 1) AND {condition}
                    GROUP BY m.pinned, m.type""",
                {**values, "scope": scope},
            )
            for kind, count in rows:
                counts[kind] += count
        return {kind: count for kind, count in counts.items() if count}

    def count_visible(self, filters: Filter, now: int) -> int:
        """Count the memos that any filter lets through, in one project or in all."""
        condition, values = visible(filters, now)
        return int(self._db.value(f"SELECT count(*) FROM memos m WHERE {condition}", values))

    def everything(self, *, turns: bool = True) -> Iterator[Memo]:
        """Yield every version in every namespace, in the order stored."""
        last = 0
        condition = "m.seq > ?" if turns else "m.seq > ? AND m.type != 'turn'"
        sql = f"SELECT {MEMO}, m.seq FROM memos m WHERE {condition} ORDER BY m.seq LIMIT {_PAGE}"
        while rows := self._db.rows(sql, (last,)):
            yield from (memo_from(row[:-1]) for row in rows)
            last = rows[-1][-1]

    def of_team(self, namespace: str, project: str) -> list[Memo]:
        """Return the memos that came from a project's team folder, in the order stored."""
        condition = "m.namespace = ? AND m.project = ? AND m.source = 'team' AND m.door = 'team'"
        return self._select(f"{condition} ORDER BY m.seq", (namespace, project))

    def ids(self) -> set[str]:
        """Return the id of every version in every namespace."""
        return {memo_id for (memo_id,) in self._db.stream("SELECT id FROM memos")}

    def total(self) -> int:
        """Count the versions in the store, of any type and in any namespace."""
        return int(self._db.value("SELECT count(*) FROM memos"))

    def is_unused(self) -> bool:
        """Return whether the store holds nothing but the history that it gathers by itself."""
        sql = """SELECT 1 FROM memos
                 WHERE type NOT IN ('turn', 'note') OR door NOT IN ('hook', 'automatic') LIMIT 1"""
        return not self._db.value(sql)

    def scopes(self) -> list[Scope]:
        """Return each namespace and project that has a memo."""
        return self._db.rows(
            "SELECT DISTINCT namespace, project FROM memos ORDER BY 1, 2 NULLS FIRST"
        )

    def in_use(self, namespace: str, project: str | None, kind: MemoType, now: int) -> list[str]:
        """Return the ids of one scope's current or archived memos of a type, in the order said."""
        sql = f"""SELECT id FROM memos WHERE namespace = :namespace AND type = :type
                  AND {same("project", "project", project)} AND status IN ('current', 'archived')
                  AND (valid_to IS NULL OR valid_to > :now) ORDER BY said_at, seq"""
        values = {"namespace": namespace, "project": project, "type": kind, "now": now}
        return [row[0] for row in self._db.rows(sql, values)]

    def history(self, memo_id: str) -> list[StateChange]:
        """Return each change to a memo with the state that it left, oldest first."""
        rows = self._db.rows(
            f"""SELECT {STATE_CHANGE} FROM states s JOIN changes c ON c.id = s.change
                WHERE s.memo = ? ORDER BY s.seq""",
            (memo_id,),
        )
        return [state_change_from(row) for row in rows]

    def touched_by(self, change_id: str, limit: int = NO_LIMIT) -> list[Memo]:
        """Return the memos whose state a change set, oldest first."""
        return self._select(
            "m.id IN (SELECT memo FROM states WHERE change = ? LIMIT ?) ORDER BY m.seq",
            (change_id, limit),
        )

    def changes(
        self, filters: Filter, now: int, limit: int, skip: int = 0, *, made_in: str | None = None
    ) -> list[Change]:
        """Return a page of the changes to memos that the filter lets through, newest first."""
        condition, values = visible(filters._replace(retired=True), now)
        rows = self._db.rows(
            f"""SELECT {CHANGE} FROM changes c INDEXED BY changes_by_time
                WHERE c.action != 'keep' AND (:made_in IS NULL OR c.made_in = :made_in) AND (
                    EXISTS (SELECT 1 FROM states t CROSS JOIN memos m ON m.id = t.memo
                            WHERE t.change = c.id AND {condition})
                    OR c.action = 'erase' AND c.namespace = :namespace
                        AND (:project IS NULL OR c.made_in = :project))
                ORDER BY c.at DESC, c.seq DESC LIMIT :limit OFFSET :skip""",
            {**values, "made_in": made_in, "limit": limit, "skip": skip},
        )
        return [change_from(row) for row in rows]

    def with_key(self, key: str, filters: Filter, now: int) -> list[str]:
        """List the ids of the visible memos that have a key, newest first."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT m.id FROM memos m INDEXED BY memos_by_key
                WHERE m.key != '' AND m.key = :key AND {condition} ORDER BY m.seq DESC""",
            {**values, "key": key},
        )
        return [memo_id for (memo_id,) in rows]

    def links(self, filters: Filter, now: int) -> list[tuple[str, list[object]]]:
        """Return the id of each visible memo that has `links` in its metadata, with that list."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT m.id, m.metadata FROM memos m INDEXED BY memos_by_links
                WHERE m.metadata LIKE '%"links"%' AND json_type(m.metadata, '$.links') = 'array'
                    AND {condition} ORDER BY m.seq DESC""",
            values,
        )
        return [(memo_id, json.loads(metadata)["links"]) for memo_id, metadata in rows]

    def mark_used(self, ids: Sequence[str], now: int, since: int) -> None:
        """Note a use, unless one is on record from `since` on. It never waits for a lock."""
        sql = f"SELECT id FROM memos WHERE id {LISTED} AND used_at < ?"
        if due := [row[0] for row in self._db.rows(sql, (json.dumps(ids), since))]:
            with self._db.no_wait(), self._db.writing(durable=False):
                self._db.run(
                    f"UPDATE memos SET used_at = ? WHERE id {LISTED}", (now, json.dumps(due))
                )

    def unused(self, filters: Filter, now: int, since: int) -> list[str]:
        """Return the ids of the visible, unpinned memos that were last said and used before
        `since`.
        """
        condition, values = visible(filters, now)
        sql = f"""SELECT m.id FROM memos m WHERE {condition} AND m.pinned = 0
                  AND m.said_at < :unused_since AND m.used_at < :unused_since ORDER BY m.seq"""
        return [row[0] for row in self._db.rows(sql, {**values, "unused_since": since})]

    def _select(self, rest: str, values: Values) -> list[Memo]:
        rows = self._db.rows(f"SELECT {MEMO} FROM memos m WHERE {rest}", values)
        return [memo_from(row) for row in rows]


def _insert(into: str, row: Sequence[object]) -> str:
    return f"INSERT INTO {into} VALUES ({', '.join('?' * len(row))})"
