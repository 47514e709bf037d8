"""The classes of words that the shapes are made of."""

from memokeep.rules.capture.phrases import any_of

CHOSE = any_of("""
    decided(?! nothing), chose, chosen, picked(?! up), agreed (?:to|that|on(?! the)), opted,
    settled on, went with, standardi[sz]ed on, ruled out
""")
CUSTOM = any_of("conventions?, policy, rules?, style, preference, standard, practice")
FAILS = any_of("""
    fails?, breaks?, hangs?, crash(?:es)?, times? out, deadlocks?, ignores?, drops?, silently \\w+,
    (?:won'?t|doesn'?t|will not) (?:work|start|build|run|connect), gets? (?:lost|corrupted|stale)
""")
# After "always" or "never", these tell of the past, a mood or a symptom.
NOT_A_HABIT = any_of("""
    mind, (?!\\w*eed\\b|embed)\\w+ed, \\w*[^su\\W]s, seen, saw, had, heard, been, got, gets?,
    thought, knew, know, said, meant, told, made, wrote, was, forget, remember, understand,
    understood, see, feel, seem, end up, mess, mix, struggle, have trouble, good, nice, happy, the,
    an?, fun, really, again, ran, found, did, done
""")
IN_CHARGE = any_of("""
    owns, maintains, leads(?! to), manages the \\w+ team, reviews (?:all|every),
    is (?:responsible for|in charge of|the (?:owner|maintainer) of), looks after, signs off,
    approves(?! of)
""")
ROLE = any_of("""
    engineer, developer, dev, programmer, designer, scientist, researcher, student, manager, lead,
    founder, cto, ceo, pm, dba, sre, architect, maintainer, owner, analyst, admin, contractor,
    freelancer, consultant, beginner, contact, boss
""")
PERSONAL = any_of("""
    name, time ?zone, pronouns, editor, ide, shell, os, laptop, machine, workstation, manager,
    handle, username, role, language, hours, background
""")
# Parts of a team's surroundings, which outlive any one function or file.
SYSTEM = any_of("""
    ci, staging, prod, production, database, db, cluster, servers?, runners?, repo, repository,
    monorepo, project, codebase, backend, frontend, api, service, app, pipeline, vpn, registry,
    bucket, docs, secrets, logs, backups?, deploys, deployments, releases, infra\\w*, environment,
    standups?, sprints, gateway, proxy, sandbox, box, flags, dashboards?, website
""")
WORK_PRODUCT = any_of("""
    commits?, commit messages?, prs?, pull requests?, branch(?:es)?, branch names, migrations?,
    tests, releases?, endpoints, timestamps, dates, dependencies, code, changes, components,
    docstrings, functions, names, secrets
""")
_SET_UP = any_of("""
    hosted, written, built (?:on|with), deployed (?:on|with|via|through|from), stored, kept,
    managed, pinned, located, based, called, named, shared, generated, read-only, air-?gapped,
    reachable, rate[ -]limited, limited to, capped, behind (?:an?|the), (?:on|at) (?:port|\\d+),
    (?:reset|wiped|rotated) (?:every|nightly|daily|weekly), postgres\\w*, mysql, sqlite,
    an? (?:\\w+ )?(?:monorepo|monolith)
""")
FACILITY = any_of("""
    network, internet, access, gpus?, docker, sudo, root, staging, ci, qa, vpn, swap, backups?, dba
""")
# Says how a thing is set up, where "is" alone would as often say how it is doing.
LASTING_STATE = any_of(f"""
    (?:is|are) (?:only )?{_SET_UP}, (?:has|have) no (?:\\w+ )?{FACILITY}, depends on, talks to,
    (?:only )?(?:runs?|lives?|listens?|sits?|resides?) (?:on|in|at|under|behind|every|nightly),
    (?:only )?(?:uses|requires|supports|targets|allows|accepts),
    (?:goes|go|happens?|starts?|changes?|resets?|expires?|rotates?) (?:out )?(?:every|on \\w+days),
    expires? after
""")
