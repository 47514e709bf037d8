import json
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

import memokeep
from memokeep.memo import MemoType
from memokeep.rules.capture import Request, capture

# One prompt a line. The brackets mark the words to store, and are not part of the prompt.
REQUESTS = r"""
hey could you please remember that ⟦QA signs off every release on Thursdays⟧?
rmemeber that ⟦the cdn caches html for 10 min⟧
Would you mind remembering that ⟦our standup is at 9:15⟧?
Remember that ⟦when the queue is red in Grafana it only means lag above 10s⟧.
remember that ⟦the payment sandbox is broken on weekends⟧
remember that ⟦I get paged for anything touching billing⟧
Remember that ⟦we still have customers on v2 of the SDK⟧
remember that ⟦we now use pnpm for everything⟧
Remember that ⟦Tomasz left, so infra questions go to Lea now⟧.
remember this, it's important: ⟦the payments webhook must answer within 3s⟧
Remember this because it keeps biting us: ⟦the ORM doesn't cascade deletes⟧
Remember this command for later:\n⟦```\nkubectl -n edge rollout restart deploy/gateway\n```⟧
remember this snippet\n⟦```sql\nSET search_path TO app;\n```⟧
remember: ⟦tabs, not spaces⟧
remember ⟦i'm on windows so give me powershell commands⟧
remember to ⟦use the logger rather than print in this codebase⟧
Remember ⟦not to touch the vendor directory, ever⟧
Please remember to ⟦write docstrings in Google style from now on⟧
Let's not forget that ⟦the warehouse scanners run Android 8⟧.
Dont forget ⟦we support Safari 15⟧
One thing to always keep in mind: ⟦the firmware can't allocate after boot⟧.
For the future, keep in mind that ⟦Windows CI has a 260 char path limit⟧.
Worth noting for the future: ⟦the S3 lifecycle rule deletes exports after 7 days⟧
Future note: ⟦the seed script assumes an empty database⟧
For future reference ⟦the Figma link is pinned in #design⟧
For future reference, ⟦that error means the VPN is down⟧.
Make a note somewhere that ⟦the backup job runs as the postgres user⟧
make a note of the fact that ⟦we dropped IE support⟧
make a note for yourself: ⟦black is pinned at 23.1⟧
Add a note to your memory: ⟦the on-call rota is in PagerDuty⟧
from now on, ⟦no emojis in commit messages⟧
⟦Answer in Portuguese⟧ from now on.
Going forward, please ⟦run mypy before you say you're done⟧.
I'd like you to ⟦use conventional commits⟧ from now on.
REMEMBER: ⟦schema.graphql is generated. Edit the resolvers instead.⟧
Remember that ⟦배포는 금요일에 하지 않는다⟧
Remember：⟦日志保留三十天⟧
Remember that ⟦João's café wifi blocks port 22⟧
don’t forget that\n⟦the tv app has no pointer⟧
just keep in mind that ⟦half our users are on 3G⟧
⟦const or let only⟧ from now on
Starting today and from now on, ⟦all Terraform changes need a plan⟧.
make a note somewhere in your memory that ⟦the demo tenant is bluebird⟧
remember this ⟦sprites are 48x48⟧
keep in mind, like always, not just today, ⟦cloudflare caches our html⟧
A thing to always keep in mind with this repo is that ⟦merging applies the plan⟧.
"""
MANNERS = r"""
You mustn't forget that ⟦the `sku` column is padded with zeros⟧.
try not to forget that ⟦our Grafana is behind the VPN⟧
Would you mind making a note that ⟦our registry is Harbor⟧?
do you mind keeping in mind that ⟦we pin Node with volta⟧?
It'd be great if you could remember that ⟦the cron host runs in UTC⟧
I'd appreciate it if you remembered that ⟦I review on a phone⟧
you'll want to remember that ⟦the mock server is on 4010⟧
It's important to remember that ⟦we never log card numbers⟧
need you to remember that ⟦Ravi owns the ETL jobs⟧
do me a favour and remember that ⟦the wiki is read-only⟧
leave yourself a note that ⟦the linter is ruff⟧
Do not forget, ever, that ⟦backups stay in Ireland⟧
going forward I'd appreciate it if you ⟦ask before deleting files⟧
⟦The VPN drops after 8 hours.⟧ You'll want to remember that.
⟦The VPN drops after 8 hours.⟧ Remember that, it comes up a lot.
⟦The VPN drops after 8 hours.⟧ Remember that and fix the retry loop.
⟦The VPN drops after 8 hours.⟧ Don't forget.
real talk from now on ⟦use tabs⟧
Quick one before lunch: remember that ⟦the kiosks are 32 bit⟧
I should mention, for future reference, that ⟦the rig is booked on Thursdays⟧.
I just got out of the sync, and I want you to remember that ⟦new services go on blue⟧.
"""
HEADINGS = r"""
To remember: ⟦quotes from the Zurich office are in CHF⟧
Memo: ⟦the staging bucket is wiped on Sundays⟧
Reminder for future sessions: ⟦the api lives in services/core⟧
Here's what I want you to remember: ⟦we squash on merge⟧
Remember one thing: ⟦prod has no shell access⟧
Note to future Claude: ⟦the fixtures are generated⟧
New rule: ⟦never push to main⟧
Starting today, ⟦use pnpm for installs⟧
Remember this ⟦about the deploy: it takes ten minutes⟧
Remember this command, ⟦it's how we warm the cache:\n```\nmake warm\n```⟧
Remember ⟦our ports:\n- api on 8081\n- db on 6543⟧\n\nNow fix the footer.
A few rules going forward:\n⟦- no default exports\n- no barrel files⟧
Big one to remember: ⟦change requests need two approvers⟧
remember this because it'll come up again:\n\n⟦Vault is unsealed by hand⟧
remember this cmd, ⟦its how we clear opcache\n`cachetool opcache:reset`⟧
"""
TYPOS = r"""
dont forgte that ⟦the kiosks are 32 bit⟧
renember that ⟦the kiosks are 32 bit⟧
for futrue refrence, ⟦the kiosks are 32 bit⟧
keep in mnid that ⟦our kiosks are 32 bit⟧
save to memroy: ⟦the kiosks are 32 bit⟧
form now on ⟦use tabs⟧
⟦use tabs⟧ going foward
plese remembr that ⟦the futre flag is spelt refrence⟧. Now fix the footer.
⟦The memroy tab is the futur⟧. dont foget it
u should remember that ⟦u need 2 approvals 4 later releases⟧
note 4 the future, ⟦mailhog is on 8026⟧
"""
POINTING_BACK = r"""
⟦i hate nested ternaries⟧. remember it
⟦The gateway times out after 29 seconds.⟧ Worth remembering.
⟦Deploy with the blue script only⟧. remember that
⟦our postgres is on RDS, so no superuser⟧. remember this ok?
⟦the staging cluster is called kestrel⟧ remember that
⟦My editor is Helix⟧ (remember that)
ok merged. ⟦we tag releases as vYYYY.MM⟧. remember that pls
That worked! ⟦The sim needs a cold boot after changing locale.⟧ Remember this.
No, ⟦the config is in /etc/acme, not in the repo.⟧ Please remember that for the future.
⟦/tmp is a 100MB tmpfs here⟧. remember this
⟦/var/lib/app/uploads is an NFS mount, remember that it has no file locking⟧
⟦It's Bazel here, not Make.⟧ Remember that.
Sorry for the slow reply. ⟦Our subscription only allows westeurope.⟧ Can you remember that?
I was in a meeting. ⟦Postgres 14 only. Upgrades need a ticket.⟧ Remember that.
"""
BESIDE_A_TASK = r"""
Remember that ⟦we target Java 17⟧. The login page is throwing a 500, take a look.
remember that ⟦we use zod for validation⟧, then add a schema for the signup form
Fix the flaky test in auth_spec. Also, remember that ⟦we freeze time with timecop⟧.
⟦We deploy with Kamal.⟧ Remember that. Now update the Dockerfile.
Make a note that ⟦Stripe webhooks arrive out of order⟧. After that, look into the duplicate charge.
remember that ⟦i use neovim⟧. sort the imports in main.py
From now on, ⟦use named exports⟧. Convert Button.tsx first.
Remember that ⟦billing is in EUR⟧. Center the logo on the invoice.
from now on ⟦keep answers short⟧. so what broke the build
remember that ⟦staging is eu-west-2⟧; deploy the branch there
For future reference, ⟦support uses Zammad⟧. Upgrade eslint and push.
two things to remember\n⟦1. I work in UTC+9\n2. I review in the morning⟧\n\nnow finish the PR
Some notes for future sessions:\n⟦• CI is Buildkite\n• secrets come from Vault⟧
Keep these in mind for future sessions:\n⟦- I use zsh\n- I hate semicolons⟧\n\nthanks!
Remember that ⟦SKUs are case-insensitive⟧. With that out of the way, please upgrade eslint.
Remember that ⟦SKUs are case-insensitive⟧. When you get a chance, bump eslint.
Remember that ⟦SKUs are case-insensitive⟧. Dedupe them please.
remember that ⟦we use pnpm⟧. Fix the footer first though.
"""
CONDITIONS = r"""
remember that ⟦you may delete the build folder. Check with me first though.⟧
remember that ⟦you may delete the build folder, but check with me first⟧
remember that ⟦you can force push to my branches. Run the tests first.⟧ Now fix the footer.
remember that ⟦you may reset the dev db.\n\nBut take a dump first.⟧
⟦You may delete the build folder. Check with me first though.⟧ Remember that.
Remember that ⟦the worker hangs on big files. If that happens, please restart the pod.⟧
"""
QUESTIONS = r"""
Do you still remember which port the mock server uses
remember that weird timezone issue? it's back
you remember that we moved to pnpm, right?
Remember that script you wrote for the backfill. Run it again.
Remember that time the deploy wiped the cache lol
For future reference, where are the logs kept?
hey remember that we had a script for this? where is it
if I remember correctly, the cache TTL was 60s. verify that
I vaguely remember that there was a config for this
Good to know, I'll make a note of that
wish I could remember that regex
you might remember that we moved to pnpm
will you remember that we use pnpm next session?
if you remembered that we use pnpm this would not have failed
Remember my last message:\n```\nmake seed\n```\nit is broken
remember this function, it is the one we wrote earlier:\n```\nf()\n```\nmake it async
good point, we should keep that in mind
you'd better remember that
"""
REFUSALS = r"""
don't bother remembering this, but the wifi is down again
For future reference, don't save this anywhere.
you shouldn't remember this, it's a temp token
I'd rather you didn't remember this
Please don't keep this for future reference, but the audit went badly.
Not for future reference, just this once: skip the hooks
DO NOT remember: my salary is in that sheet
it's not important to remember that we use pnpm
I'd appreciate it if you didn't remember that the demo failed
"""
ONE_OFFS = r"""
remember to bump the version in this PR
Implement pagination, but remember the frontend expects a total count in this response
update the schema and remember that the types have to be regenerated too
keep in mind this is a throwaway script, no need for tests
Don't forget the tests need updating as well
for the rest of this session remember that I'm on the hotfix branch
make a note in the PR description that this needs a migration
keep in mind I only want the diff, not the whole file
remember that you need to restart the server after that edit
Don't forget that I want a summary at the end
don't forget we changed the signature a minute ago
don't forget the edge case where the list is empty
Keep in mind we only have a few minutes before standup
keep in mind my battery is about to die so be quick
Add caching to getUser. Keep in mind that it can return null.
you mustn't forget to close the file in this function
Implement paging. It's important to remember that the list can be empty.
Fix the parser. Things to keep in mind:\n- don't touch the lexer\n- keep the diff small
would you mind making a note in the README that we use pnpm
the modal is too wide, make it smaller and keep that in mind
starting now, run the benchmark
note for later: fix the footer
remind me on Friday to rotate the keys
remember to remind me on Friday to rotate the keys
Add paging. One thing to keep in mind is that the list can be empty.
"""
SHOWN_TEXT = r"""
def load():\n    # remember that the file may be missing\n    pass\n\nadd error handling
<!-- remember: keep in sync with nav.html -->\n<ul></ul>\nmake this accessible
remember { mutableStateOf(0) } resets on rotation
My manager wrote: From now on, all PRs need two approvals. Is that reasonable?
Is this sentence ok? Please remember that your trial ends soon.
rewrite for clarity\nFrom now on, employees must badge in at reception.
From the README:\nKeep in mind that the CLI needs Python 3.9.\nIs that still true?
My colleague said, remember that prod is frozen, but I doubt it
terraform printed this\nNote for the future: the -target flag is deprecated\nError: cycle
$ brew install foo\n==> Caveats\nRemember that you have to link it manually.\n$ foo\nnot found
build output:\nCompiling app v0.1.0\nRemember to add target/ to .gitignore\nFinished in 3s
Cloning into 'app'...\nremote: Remember: force pushes are disabled\nfatal: early EOF
"""
FEATURES = r"""
remember me doesn't persist after closing the browser
Remember password option needs a tooltip
Remember tokens are not being cleared on logout, investigate
Set the banner to: From now on, shipping is free.
Don't forget your password link goes to a 404
From now on the modal closes on escape, implement that
Remember scroll position when navigating back
Keep in mind section on the pricing page has a typo
Remember my email switch overlaps the label on mobile
Make the wizard remember: current step, form values, and scroll offset
test that saying remember that creates a memo
To remember the user we set a cookie
we need to remember that the user has dismissed the banner
Memo: the component is re-rendering on every keystroke, why?
New rule: don't allow port 22 from the internet
notes for future releases are in the changelog
make a node that has two children
don't forge the token
keep going.Forward the request to the proxy
Don't forget your recovery codes is the heading on the MFA page, and it wraps badly
why would redux remember that the tab is open
email subject from now on shipping is free
"""
BARE_CUES = r"""
thanks! make a note of it
Remember that, ok?
Thanks, that works. Keep it in mind.
Note for future sessions:
Remember that for me, will you
From now on.
remember that\nfix the footer
remember this cmd, its how we clear opcache
smooth sailing from now on
"""


def table(lines: str) -> list[str]:
    return [line.replace(r"\n", "\n") for line in lines.strip().splitlines()]


def cases(name: str) -> list[dict[str, Any]]:
    lines = (Path(__file__).parents[1] / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def captured(prompt: str) -> Request:
    request = capture(prompt)
    assert request is not None
    return request


def assert_stores_the_marked_words(marked: str) -> None:
    before, words, after = re.split("[⟦⟧]", marked)
    assert captured(before + words + after).text.rstrip(".!?") == words.rstrip(".!?")


LABELLED = cases("capture.jsonl")


@pytest.mark.parametrize("case", [c for c in LABELLED if c["store"]], ids=lambda c: c["kind"])
def test_a_labelled_request_keeps_the_fact_and_drops_the_rest(case: dict[str, Any]) -> None:
    text = captured(case["prompt"]).text
    assert text in case["prompt"]
    assert [part for part in case["keep"] if part not in text] == []
    assert [part for part in case["drop"] if part in text] == []


@pytest.mark.parametrize("case", [c for c in LABELLED if not c["store"]], ids=lambda c: c["kind"])
def test_a_labelled_lookalike_stores_nothing(case: dict[str, Any]) -> None:
    assert capture(case["prompt"]) is None


@pytest.mark.parametrize("marked", table(REQUESTS))
def test_a_request_is_stored_without_its_cue(marked: str) -> None:
    assert_stores_the_marked_words(marked)


@pytest.mark.parametrize("marked", table(MANNERS))
def test_a_polite_or_emphatic_request_is_still_a_request(marked: str) -> None:
    assert_stores_the_marked_words(marked)


@pytest.mark.parametrize("marked", table(HEADINGS))
def test_a_heading_stores_what_it_heads(marked: str) -> None:
    assert_stores_the_marked_words(marked)


@pytest.mark.parametrize("marked", table(TYPOS))
def test_a_slip_in_the_cue_is_forgiven_and_the_fact_stays_as_typed(marked: str) -> None:
    assert_stores_the_marked_words(marked)


@pytest.mark.parametrize("marked", table(POINTING_BACK))
def test_a_closing_cue_stores_what_came_before_it(marked: str) -> None:
    assert_stores_the_marked_words(marked)


@pytest.mark.parametrize("marked", table(BESIDE_A_TASK))
def test_the_task_beside_a_request_is_left_out(marked: str) -> None:
    assert_stores_the_marked_words(marked)


@pytest.mark.parametrize("marked", table(CONDITIONS))
def test_a_condition_stays_with_its_fact(marked: str) -> None:
    assert_stores_the_marked_words(marked)


def test_a_condition_after_a_closing_cue_is_kept() -> None:
    prompt = "You may delete dist. Remember that. Ask me first though."
    assert captured(prompt).text == "You may delete dist.\nAsk me first though."


def test_the_question_mark_of_a_polite_request_is_dropped() -> None:
    prompt = "Can you remember that I prefer short answers?"
    assert captured(prompt).text == "I prefer short answers"


@pytest.mark.parametrize("prompt", table(QUESTIONS))
def test_asking_and_reminiscing_store_nothing(prompt: str) -> None:
    assert capture(prompt) is None


@pytest.mark.parametrize("prompt", table(REFUSALS))
def test_declining_to_have_it_remembered_stores_nothing(prompt: str) -> None:
    assert capture(prompt) is None


@pytest.mark.parametrize("prompt", table(ONE_OFFS))
def test_a_reminder_for_the_task_at_hand_stores_nothing(prompt: str) -> None:
    assert capture(prompt) is None


@pytest.mark.parametrize("prompt", table(SHOWN_TEXT))
def test_pasted_quoted_and_reported_words_store_nothing(prompt: str) -> None:
    assert capture(prompt) is None


@pytest.mark.parametrize("prompt", table(FEATURES))
def test_talk_about_features_that_remember_stores_nothing(prompt: str) -> None:
    assert capture(prompt) is None


@pytest.mark.parametrize("prompt", table(BARE_CUES))
def test_a_cue_with_nothing_to_point_at_stores_nothing(prompt: str) -> None:
    assert capture(prompt) is None


def test_everyday_prompts_store_nothing() -> None:
    assert [case["prompt"] for case in cases("prompts.jsonl") if capture(case["prompt"])] == []


@pytest.mark.parametrize(
    ("prompt", "memo_type"),
    [
        ("remember that staging is on 6543", MemoType.FACT),
        ("remember I prefer small commits", MemoType.PREFERENCE),
        ("from now on sign every tag", MemoType.PREFERENCE),
        ("remember that we chose SQLite over Postgres", MemoType.DECISION),
        ("remember: we learned the hard way that the cron job can overlap", MemoType.LESSON),
        ("remember: to release, bump the version, then push a tag", MemoType.PROCEDURE),
    ],
)
def test_the_wording_decides_the_type(prompt: str, memo_type: MemoType) -> None:
    assert captured(prompt).type is memo_type


@pytest.mark.parametrize(
    ("prompt", "everywhere"),
    [
        ("remember for all my projects: I use fish", True),
        ("remember globally: I use fish", True),
        ("from now on use British spelling in every repo", True),
        ("remember that I use fish", False),
        ("remember: never install packages globally", False),
        ("remember that lint runs in every project in this monorepo", False),
        ("remember that the linter runs in every project except this one", False),
        ("remember in all my projects: I use fish, not bash", True),
    ],
)
def test_a_request_holds_everywhere_only_when_it_says_so(prompt: str, everywhere: bool) -> None:
    assert captured(prompt).everywhere is everywhere


def test_two_requests_in_one_prompt_are_both_kept() -> None:
    prompt = "Remember that CI is on arm64. Fix the footer. Also remember that we use pnpm."
    assert captured(prompt).text == "CI is on arm64.\nwe use pnpm."


def test_a_private_part_is_never_stored() -> None:
    assert captured("remember that Ana owns billing <private>till May</private>").text == (
        "Ana owns billing"
    )


def test_a_secret_is_left_for_the_credential_rule_to_refuse() -> None:
    assert captured("remember that the password is hunter2").text == "the password is hunter2"


def test_letters_that_grow_when_lowered_do_not_shift_the_slice() -> None:
    assert captured("İİİ fix it. Remember that İzmir is the EU site").text == "İzmir is the EU site"


def test_a_request_above_a_huge_paste_is_kept_without_the_paste() -> None:
    prompt = "remember that staging is on 6543\n" + "12:00 INFO ready\n" * 60_000
    assert captured(prompt).text == "staging is on 6543"


@pytest.mark.parametrize("size", [990, 15_000, 1_000_000])
@pytest.mark.parametrize(
    "unit", ["remember ", "remember that, ", "ok, ", ". ", " ", "\n", "'a ", "`", "“", "- a\n", "("]
)
def test_endless_repetition_is_read_to_the_end(unit: str, size: int) -> None:
    prompt = f"do you remember {unit * (size // len(unit))}?"
    assert capture(prompt) is None


def test_any_mix_of_cues_and_odd_characters_gives_slices_of_the_prompt() -> None:
    pieces = [
        *("remember", "remember that", "from now on", "note for later", "it is", "we use x", "fix"),
        *("remembr", "dont foget that", "for futurre reference"),
        *(" ", " ", " ", ". ", ", ", ": ", "\n", "\n\n", "\r\n", "- ", "```", '"', "?", "(", "—"),
        *("İ", "ß", "\ud800", "\x00", "\x1c", "\x85", "\u2028", "\u3000", "。", "🎉", "e\u0301"),
    ]
    chance = random.Random(0)
    for _ in range(3_000):
        prompt = "".join(chance.choices(pieces, k=chance.randint(1, 12)))
        if request := capture(prompt):
            assert request.text.strip()
            assert all(line in prompt for line in request.text.split("\n")), prompt


def test_a_prompt_without_a_cue_loads_no_rules() -> None:
    script = (
        "import sys; sys.path.insert(0, sys.argv[1]);"
        "from memokeep.rules.capture import capture; capture('fix the footer'); print(*sys.modules)"
    )
    command = [sys.executable, "-I", "-S", "-c", script, str(Path(memokeep.__file__).parents[1])]
    loaded = subprocess.check_output(command, encoding="utf-8").split()
    assert not {"memokeep.rules.capture.cues", "dataclasses", "pathlib", "logging"} & set(loaded)
