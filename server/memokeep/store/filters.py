"""Turns a `Filter` into SQL. Every read decides what is visible with this."""

import json

from memokeep.memo import INJECTED_TRUST, PACKAGE, Filter
from memokeep.store.rows import STARTS_LATER

_VALID_NOW = f"""(m.valid_from <= :now OR {STARTS_LATER} = 0)
    AND (m.valid_to IS NULL OR m.valid_to > :now)"""
_INJECTABLE = f"m.trust >= {INJECTED_TRUST} AND (m.due IS NULL OR m.due <= :now)"

# Of the states believed by `known_at`, the last of each period of validity (`spell`) says when
# that period ran.
_VALID_THEN = """(m.suspicion = '' OR m.released = 1) AND EXISTS (
    SELECT 1 FROM states s
    WHERE s.seq IN (SELECT max(seq) FROM states
                    WHERE memo = m.id AND believed_from <= :known_at GROUP BY spell)
        AND s.valid_from <= :as_of AND (s.valid_to IS NULL OR s.valid_to > :as_of))"""

_NOT_SWITCHED_OFF = (
    "(m.project IS NULL OR m.project NOT IN (SELECT id FROM projects WHERE enabled = 0))"
)

_HAS_EVERY_TAG = """NOT EXISTS (
    SELECT lower(value) FROM json_each(:tags) EXCEPT SELECT lower(value) FROM json_each(m.tags))"""

_PACKAGE = f"coalesce(json_extract(m.metadata, '$.{PACKAGE}') || '/', '')"

_END_OF_TIME = 2**62


def visible(filters: Filter, now: int) -> tuple[str, dict[str, object]]:
    """Return a filter as a condition on `memos m`, with its named parameters."""
    clauses = ["m.namespace = :namespace"]
    in_project, project_values = _project_conditions(filters)
    if filters.project is not None:
        clauses.append(f"({' OR '.join(in_project)} OR m.project IS NULL)")
    elif not filters.switched_off:
        clauses.append(_NOT_SWITCHED_OFF)
    if filters.as_of is not None or filters.known_at is not None:
        clauses.append(_VALID_THEN)
    elif filters.status:
        clauses.append("m.status = :status")
    elif not filters.retired:
        status = "IN ('current', 'archived')" if filters.archived else "= 'current'"
        clauses.append(f"m.status {status} AND {_VALID_NOW}")
    narrowing = {
        "m.type IN (SELECT value FROM json_each(:types))": filters.types,
        _HAS_EVERY_TAG: filters.tags,
        "m.said_at >= :since": filters.since is not None,
        "m.said_at <= :until": filters.until is not None,
        _INJECTABLE: filters.injectable,
        "m.source = :source": filters.source,
    }
    clauses += [clause for clause, applies in narrowing.items() if applies]
    return " AND ".join(clauses), {
        **filters._asdict(),
        **project_values,
        "now": now,
        "types": json.dumps(filters.types),
        "tags": json.dumps(filters.tags),
        "as_of": filters.known_at if filters.as_of is None else filters.as_of,
        "known_at": _END_OF_TIME if filters.known_at is None else filters.known_at,
    }


def _project_conditions(filters: Filter) -> tuple[list[str], dict[str, str]]:
    """Return a condition for each project of a filter, with their named parameters."""
    conditions, values = [], {}
    projects = (filters.project or "", *filters.outer)
    packages = iter(filters.packages if filters.injectable else ())
    for number, project in enumerate(projects):
        name = "scope_" + "x" * number  # PostgreSQL's dialect takes no digits in a name.
        condition, values[name] = f"m.project = :{name}", project
        if package := next(packages, ""):
            here, values[f"{name}_package"] = f":{name}_package", f"{package}/"
            # One of the two paths begins with the other, as in `memo.are_siblings`.
            condition += f" AND (instr({here}, {_PACKAGE}) = 1 OR instr({_PACKAGE}, {here}) = 1)"
        conditions.append(condition)
    return conditions, values
