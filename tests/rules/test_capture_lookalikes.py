"""Prompts that hold a cue and ask for nothing to be remembered."""

import pytest

from memokeep.rules.capture import capture

# One prompt a line.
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
dimly remember the port is 4010
cant remember the flag that skips hooks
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
don't forget that the login bug is fixed
not to forget, the tests need updating as well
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
Remember Password switch needs an accessibility label
Remember This Device dialog opens twice on Safari
Remember username only, no password
Remember Email only, not Password
firefox remember the password is not working
browsers remember the form is dirty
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
