"""Which words of a request to remember are stored."""

import re

import pytest

from memokeep.rules.capture import capture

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
Remember this → ⟦the realm is "partners"⟧
remember ⟦kill switch is in the admin panel⟧
dont forget that ⟦the mainframe feed is fixed width⟧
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
please to remember this: ⟦SAP pads the material number⟧
Also not to forget, ⟦our Tomcat is version 9⟧
Kindly keep in mind for all the future tasks that ⟦clients have no admin rights⟧.
For the future reference, ⟦Mr. Rao approves the releases⟧
fwiw remember ⟦the app is fully prerendered⟧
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
For you to remember: ⟦IIS recycles the app pool every 29 hours⟧
Kindly remember below points:\n⟦- logs are in JSON\n- ids are UUIDs⟧\n\nNow write the test.
remember following rules:\n⟦- logs are in JSON\n- ids are UUIDs⟧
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


def table(lines: str) -> list[str]:
    return [line.replace(r"\n", "\n") for line in lines.strip().splitlines()]


def assert_stores_the_marked_words(marked: str) -> None:
    before, words, after = re.split("[⟦⟧]", marked)
    request = capture(before + words + after)
    assert request is not None
    assert request.is_plain
    assert request.text.rstrip(".!?") == words.rstrip(".!?")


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
def test_a_typo_in_the_cue_is_forgiven_and_the_fact_stays_as_typed(marked: str) -> None:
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
