"""Projects and the aliases they are known by."""

import json
from collections.abc import Iterable

from memokeep.memo import STANDING, Project
from memokeep.store.database import Database
from memokeep.store.vectors import Vectors

# With every column named, each type is one range of an index, and turns are never read.
_OWN_MEMOS = f"""memos INDEXED BY memos_by_standing WHERE namespace = ? AND project = ?
    AND status = 'current' AND pinned IN (0, 1) AND type IN {tuple(map(str, STANDING))}"""


class Projects:
    """The `projects`, `project_aliases` and `teams` tables."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> dict[str, Project]:
        """Return every project by its id."""
        rows = self._db.rows("SELECT id, name, enabled, journal FROM projects")
        return {row[0]: _project(*row) for row in rows}

    def in_use(self, namespace: str) -> set[str]:
        """Return the ids of the projects that have a memo in a namespace."""
        sql = """SELECT id FROM projects p WHERE EXISTS
                 (SELECT 1 FROM memos WHERE namespace = ? AND project = p.id)"""
        return {key for (key,) in self._db.rows(sql, (namespace,))}

    def known_as(self, aliases: Iterable[str]) -> dict[Project, set[str]]:
        """Return each project that has any of these aliases, oldest first, with all its aliases."""
        rows = self._db.rows(
            """SELECT p.id, p.name, p.enabled, p.journal, a.alias
               FROM projects p JOIN project_aliases a ON a.project = p.id
               WHERE p.id IN (SELECT project FROM project_aliases
                              WHERE alias IN (SELECT value FROM json_each(?)))
               ORDER BY p.seq""",
            (json.dumps(list(aliases)),),
        )
        found: dict[Project, set[str]] = {}
        for *row, alias in rows:
            found.setdefault(_project(*row), set()).add(alias)
        return found

    def known_only_by(self, prefix: str) -> dict[Project, set[str]]:
        """Return each project whose aliases all begin with a prefix, oldest first, with those."""
        rows = self._db.rows(
            "SELECT alias FROM project_aliases WHERE instr(alias, ?) = 1", (prefix,)
        )
        known = self.known_as(alias for (alias,) in rows)
        return {
            project: aliases
            for project, aliases in known.items()
            if all(alias.startswith(prefix) for alias in aliases)
        }

    def count_memos(self, namespace: str, project_id: str) -> int:
        """Count a project's own current memos, less its turns and notes."""
        return int(self._db.value(f"SELECT count(*) FROM {_OWN_MEMOS}", (namespace, project_id)))

    def has_memos(self, namespace: str, project_id: str) -> bool:
        """Tell whether `count_memos` would find any."""
        return bool(self._db.value(f"SELECT 1 FROM {_OWN_MEMOS} LIMIT 1", (namespace, project_id)))

    def aliases(self, project_id: str) -> list[str]:
        """Return a project's aliases, sorted."""
        sql = "SELECT alias FROM project_aliases WHERE project = ? ORDER BY alias"
        return [alias for (alias,) in self._db.rows(sql, (project_id,))]

    def add(self, project: Project, aliases: Iterable[str]) -> None:
        """Store a project if it is new, and add these aliases to it."""
        self._db.run(
            """INSERT INTO projects (id, name, enabled, journal) VALUES (?, ?, ?, ?)
               ON CONFLICT (id) DO NOTHING""",
            tuple(project),
        )
        for alias in aliases:
            sql = "INSERT INTO project_aliases VALUES (?, ?) ON CONFLICT DO NOTHING"
            self._db.run(sql, (alias, project.id))

    def remove_aliases(self, project_id: str, aliases: Iterable[str]) -> None:
        """Remove these aliases from a project."""
        for alias in aliases:
            sql = "DELETE FROM project_aliases WHERE alias = ? AND project = ?"
            self._db.run(sql, (alias, project_id))

    def save_switches(self, project: Project) -> None:
        """Save whether Memokeep and the journal are on in a project."""
        self._db.run(
            "UPDATE projects SET enabled = :enabled, journal = :journal WHERE id = :id",
            project._asdict(),
        )
        Vectors(self._db).start_new_generation()

    def team_stamp(self, namespace: str, project_id: str) -> str | None:
        """Return the team folder's stamp when last read, or None if its memos are not accepted."""
        sql = "SELECT stamp FROM teams WHERE namespace = ? AND project = ?"
        found: str | None = self._db.value(sql, (namespace, project_id))
        return found

    def set_team_stamp(self, namespace: str, project_id: str, stamp: str | None) -> None:
        """Save the team folder's stamp. None records that its memos are not accepted."""
        self._db.run(
            "DELETE FROM teams WHERE namespace = ? AND project = ?", (namespace, project_id)
        )
        if stamp is not None:
            self._db.run("INSERT INTO teams VALUES (?, ?, ?)", (namespace, project_id, stamp))

    def merge(self, gone: Project, kept: Project) -> Project:
        """Merge one project into another, and return the result.

        What was off in either stays off.
        """
        kept = kept._replace(
            enabled=kept.enabled and gone.enabled, journal=kept.journal and gone.journal
        )
        self.add(kept, self.aliases(gone.id))
        self.save_switches(kept)
        for table, column in (("memos", "project"), ("states", "project"), ("changes", "made_in")):
            self._db.run(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (kept.id, gone.id))
        for table in ("project_aliases", "teams"):
            self._db.run(f"DELETE FROM {table} WHERE project = ?", (gone.id,))
        self._db.run("DELETE FROM projects WHERE id = ?", (gone.id,))
        return kept


def _project(project_id: str, name: str, enabled: int, journal: int) -> Project:
    return Project(project_id, name, bool(enabled), bool(journal))
