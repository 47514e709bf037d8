import json
import time
from collections import Counter
from pathlib import Path

import pytest

from memokeep.rules.corrections import LONGEST, Verdict, judge, tells_of_change
from memokeep.text.fingerprints import fingerprint

MANY_VALUED = """
CI tests on Python 3.11 => CI tests on Python 3.12
the container exposes port 8080 => the container exposes port 9090
the box has 4 cores => the box has 2 disks
the app uses Python 3.12 => the app uses Node 20
Ana works on Mondays => Ana works on Thursdays
the office is closed on 25 December => the office is closed on 1 January
git ignores dist/ => git ignores build/
we use ISO 8601 => we use ISO 4217
TODO: refactor billing.py => TODO: refactor orders.py
Allergy: peanuts => Allergy: shellfish
the API supports JSON => the API now supports XML
the API supports CSV => actually the API supports Parquet
Ana works with Ben => Ana now works with Chloe
My sister is Ana => My sister is Bea
Stripe is our vendor => Twilio is our vendor
the handler is called synchronously => the handler is called first
We have a 10 GB plan => We have a 50 GB plan
tests fail with 2 workers => tests fail with 8 workers
we raised $2M => we raised $5M
"""
MAY_BOTH_HOLD = """
tests live in tests/unit => tests live in tests/integration
CI runs on Python 3.11 => CI runs on Python 3.12
CI currently runs on Python 3.11 => CI currently runs on Python 3.12
the logic lives in billing.py => the logic lives in orders.py
data is stored in Postgres => data is stored in Redis
the code lives in GitHub => the code lives in GitLab
the docs are written in English => the docs are written in French
the cron job runs at 2am => the cron job runs at 2pm
the backup runs daily => the backup runs weekly
workers run on port 9001 => workers run on port 9002
the API is on port 8000 => the new API is on port 9000
users get a 30 day trial => new users get a 14 day trial
the current version is 4.2 => the latest version is 4.3
"""
ONLY_ONE_HOLDS = """
my favourite shell is zsh => my current favourite shell is fish
my current favourite shell is zsh => my favorite shell is fish
my favourite shell is zsh => my latest favourite shell is fish
my favourite shell is zsh => my favourite shell these days is fish
my favourite shell is zsh => my favourite shell is currently fish
the timeout is 30s => the new timeout is 60s
Ana is the tech lead => Ben is the new tech lead
my job is teacher => my current job is nurse
Ana lives in Oslo => Ana lives in Bergen
timestamps default to UTC => timestamps default to CET
the log directory is /var/log/a => the log directory is /srv/logs
tests live in tests/unit => tests now live in tests/fast
CI runs on Python 3.11 => CI now runs on Python 3.12
we support Python 3.8 => we dropped support for Python 3.8
"""
NO_DISAGREEMENT = """
always ask me before running `terraform apply` => always ask me before running `git push`
releases are cut from main => CI now runs on every push to main
the search box is debounced => the search box no longer steals the focus
avoid mocks wherever possible => I'd rather not use mocks or stubs
no code yet => read the code first
Before writing code, show me a plan => Don't write code, list the options
the app uses Redis => the app uses Celery
Ana owns the billing service => Ana owns the search service
New plugin system => New logging system
Updated the vendored parser to 1.2 => Updated the vendored parser to 1.3
installer: Add PyPy 7.1 => installer: Add PyPy 7.2
We now support Node 20 => We now support Node 22
contrib: SOCKS proxy support => Dropped support for Python 3.2
first read the ticket => first run it, and see what actually happens
"""
DISAGREEMENTS = """
we use npm => we use pnpm
update the changelog in each commit => don't update the changelog
write verbose commit messages => keep commit messages short
use single quotes => use double quotes in all files
give me a summary at the end of each task => skip the summary at the end
run the tests after each edit => I'll check it myself, don't run the tests
never use force push => you can force push to your own branches
"""
OF_ANOTHER_THING = """
shard-a holds 40 million rows => shard-b holds 12 million rows
worker 1 crashes often => worker 2 crashes often
the timeout is 5s for tier 1 => the timeout is 5s for tier 2
the limit is 100 per minute => the limit is 2000 per day
standup is at 9:30 => standup is on Mondays
Kofi is Ghanaian => Kofi is Catholic
the API is written in Go => the API moved to AWS
the db is on port 5433 => the db moved to RDS
Redis is on 6379 => upgraded Redis to 7
the app is on Heroku => the app switched to dark mode
uploads are stored in S3 => uploads are stored in chunks
the db is in Frankfurt => moved the db backups to Dublin
Ana lives in Paris => I moved from Paris to Lyon
the orders service stores data in MongoDB => the reviews service moved from MongoDB to Postgres
the storefront is bundled with webpack => we switched the storefront to Stripe
The plan for 5 users costs $50 => The plan for 10 users costs $50
we use Jest => Bob started a side project and switched from Jest to Vitest
the timeout is 5s => staging was slow, so the timeout is now 9s
"""
OF_ANOTHER_SCOPE = """
use mocks => don't use mocks in integration tests
copy data to production => never copy data from production
I use Java => I hate Java
the admin app needs the VPN => the app no longer needs the VPN
add comments => don't add comments, unless the code is subtle
tests run in parallel => tests don't run in parallel (on Windows)
indent with spaces => use tabs instead of spaces in Makefiles
we use Jest for unit tests => switched from Jest to Playwright for browser tests
always log errors => don't always log errors
"""
LESSONS = """
Clear the Jest cache when tests hang => switched from Jest to Vitest
Jest leaks memory with jsdom => switched from Jest to Vitest
Ana is an expert in Jenkins => we moved from Jenkins to Buildkite
the legacy app is built with Webpack => switched from Webpack to Vite
We lost a week to flaky builds in Travis => dropped Travis
"""
NOT_DONE = """
the importer reads from MySQL => we might move from MySQL to Postgres
we use Jest for unit tests => tried switching from Jest to Vitest
we host on Heroku => should we move from Heroku to Fly?
we deploy with Helm => the move from Helm to Kustomize was cancelled
we deploy with Helm => we need to move from Helm to Kustomize
logs are in /var/log => the cron job moves logs to S3
uploads are in /tmp/in => uploads get moved to /srv/done
"""
CORRECTIONS = """
the staging DB moved to 6543 => the staging DB moved to 7654
the standup moved to 9:30 => the standup has moved to 10:15
the session timeout is 20 minutes => the session timeout is 45 minutes
Indent with 2 spaces => Indent with 4 spaces
Lena manages the data team => Omar manages the data team
Our error tracker is Rollbar. => Our error tracker is Sentry.
All-hands is on Wednesday => All-hands got moved to Monday
the upload limit is 10 MB => raised the upload limit to 50 MB
We use Node 18 => upgraded to Node 22
the bot is called Marvin => we renamed the bot to Eddie
I take notes in Evernote => switched from Evernote to Obsidian for notes
Our CI is CircleCI => We replaced CircleCI with GitHub Actions
we use Sass for styling => we don't use Sass anymore
Theo is on the release rota => Theo isn't on the release rota anymore
install packages with npm => use pnpm instead of npm
use requests for HTTP => for HTTP use httpx, not requests
the office wifi is AcmeGuest => actually, the office wifi is AcmeStaff
the migration takes an hour => turns out the migration takes three hours
logs go to Papertrail => logs go to Loki now
I prefer composition over inheritance => I prefer inheritance over composition
Never use lodash => using lodash is fine now
ask me before deleting branches => delete branches without asking me
The contract ends in May => Actually, the contract ends in July.
idle session timeout - 20 minutes => idle session timeout - 45 minutes
Interest is compounded monthly => To correct my earlier note, interest is compounded daily
the final boss is named Morvath => the final boss is named Ysolde
Mr Okafor is the data protection officer => Ms Lindqvist is the data protection officer
Lombok must be used in new classes => Lombok must not be used in new classes
the retention is 30 days => Legal complained, so the retention is now 90 days
Rukmini chairs the board => Rukmini has retired and no longer chairs the board
the storefront is bundled with webpack => we've switched the storefront over to Vite
the app is called Falcon => actually the app is called Osprey
the timeout is 30s => the timeout is now set to 60s
the db runs on port 5432 => actually the db is on port 5544
"""
UNSURE = """
A lobby holds up to 8 players => A lobby holds up to 12 players
We're aiming to launch in March => We're aiming to launch in September
our composer is Linnea => our composer is Kwame
we use Axios for HTTP calls => use ky for HTTP calls instead
refunds above 200 EUR need approval => refunds above 500 EUR need approval
the shop opens at 9am => the shop opens at 10am
Saoirse voices the innkeeper => Saoirse voices the dragon
"""
SAME = """
DTOs are immutable (use records) => DTOs are immutable - use records.
The user prefers e-mail over chat. => User prefers email over chat
all endpoints need a token => all of the endpoints need a token
The map is divided into four zones => The map is split into four zones
"""
DIFFERENT = """
call close() => call close
use f(x) => use f x
the total is a * (b + c) => the total is a * b + c
"""


def pairs(table):
    return pytest.mark.parametrize(
        ("old", "new"), [line.split(" => ") for line in table.strip().splitlines()]
    )


def rows(name):
    lines = (Path(__file__).parents[1] / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def cases(relation):
    found = rows("corrections.jsonl")
    return [(case["old"], case["new"]) for case in found if case["relation"] == relation]


@pairs(CORRECTIONS)
def test_a_correction_replaces_what_it_corrects(old, new):
    assert judge(old, new) is Verdict.REPLACES


@pairs(MANY_VALUED)
def test_a_second_value_stands_beside_the_first(old, new):
    assert judge(old, new) is not Verdict.REPLACES


@pairs(MAY_BOTH_HOLD)
def test_a_bare_value_that_may_hold_beside_the_first_is_only_flagged(old, new):
    assert judge(old, new) is Verdict.CONFLICTS


@pairs(ONLY_ONE_HOLDS)
def test_a_value_replaces_where_there_is_room_for_one_or_a_change_is_told(old, new):
    assert judge(old, new) is Verdict.REPLACES


@pairs(NO_DISAGREEMENT)
def test_sharing_a_subject_or_some_words_is_no_conflict(old, new):
    assert judge(old, new) is Verdict.COEXISTS


@pairs(DISAGREEMENTS)
def test_a_rival_choice_or_a_ban_on_what_was_asked_is_flagged(old, new):
    assert judge(old, new) is Verdict.CONFLICTS


@pairs(OF_ANOTHER_THING)
def test_another_subject_or_attribute_leaves_a_fact_alone(old, new):
    assert judge(old, new) is not Verdict.REPLACES


@pairs(OF_ANOTHER_SCOPE)
def test_an_exception_does_not_retire_the_rule(old, new):
    assert judge(old, new) is not Verdict.REPLACES


@pairs(LESSONS)
def test_dropping_a_tool_keeps_what_only_mentions_it(old, new):
    assert judge(old, new) is not Verdict.REPLACES


@pairs(NOT_DONE)
def test_a_plan_or_a_routine_is_not_a_change(old, new):
    assert judge(old, new) is not Verdict.REPLACES


@pytest.mark.parametrize(("old", "new"), cases("coexists"))
def test_a_true_fact_is_kept_however_close_the_new_one(old, new):
    assert judge(old, new, closeness=1.0) is not Verdict.REPLACES


@pytest.mark.parametrize(("old", "new"), cases("same"))
def test_the_same_thing_in_other_spelling_has_the_same_fingerprint(old, new):
    assert fingerprint(old) == fingerprint(new)


@pairs(SAME)
def test_brackets_and_plain_synonyms_say_the_same(old, new):
    assert fingerprint(old) == fingerprint(new)


@pairs(DIFFERENT)
def test_brackets_in_code_count(old, new):
    assert fingerprint(old) != fingerprint(new)


@pairs(UNSURE)
def test_a_value_that_may_have_changed_is_flagged(old, new):
    assert judge(old, new) is Verdict.CONFLICTS


def test_none_of_the_36_labelled_pairs_that_coexist_is_flagged():
    verdicts = Counter(judge(old, new) for old, new in cases("coexists"))
    assert verdicts == {Verdict.COEXISTS: 36}


def test_wording_alone_replaces_27_of_the_36_labelled_corrections_and_flags_2():
    verdicts = Counter(judge(old, new) for old, new in cases("replaces"))
    assert verdicts == {Verdict.REPLACES: 27, Verdict.CONFLICTS: 2, Verdict.COEXISTS: 7}


def test_a_decision_conflicts_only_with_what_is_close_to_it():
    new = "We decided to use Stripe for all payments."
    assert judge("`total_price` rounds down", new, closeness=0.2) is Verdict.COEXISTS
    assert judge("Billing goes through Paddle", new, closeness=0.5) is Verdict.CONFLICTS


def test_closeness_flags_a_reworded_correction_and_never_replaces():
    old, new = "Releases go out every two weeks", "we ship daily these days"
    assert tells_of_change(new)
    assert judge(old, new) is Verdict.COEXISTS
    assert judge(old, new, closeness=1.0) is Verdict.CONFLICTS


def test_the_memos_of_one_project_leave_each_other_alone():
    memos = [memo["content"] for memo in rows("project-memos.jsonl")]
    verdicts = [judge(old, new) for new in memos for old in memos if old != new]
    assert set(verdicts) == {Verdict.COEXISTS}


def test_a_long_memo_corrects_nothing():
    new = "the default branch is main, " + "and so on " * LONGEST
    assert not tells_of_change(new)
    assert judge("the default branch is master", new) is Verdict.COEXISTS


@pytest.mark.parametrize(
    "text",
    ["", " ", "'s", "the", "actually", "is", "\x00\ud800", "端口是 5432 🙂", "ﷺ" * 200]
    + [unit * (LONGEST // len(unit)) for unit in ("oops, ", "move from to ", "not ", "1.", "- ")],
    ids=lambda text: ascii(text[:12]),
)
def test_odd_text_is_judged_quickly_and_retires_nothing(text):
    fact = "the staging db is on port 5433"
    started = time.process_time()
    tells_of_change(text)
    assert Verdict.REPLACES not in (judge(fact, text), judge(text * 4, fact), judge(text, text))
    assert time.process_time() - started < 1


@pytest.mark.parametrize("verb", ["deploy", "ship"])
def test_a_second_weekday_retires_the_first_only_if_a_change_is_told(verb):
    old = f"We {verb} on Mondays"
    assert judge(old, f"We {verb} on Wednesdays") is Verdict.CONFLICTS
    assert judge(old, f"We now {verb} on Wednesdays") is Verdict.REPLACES
