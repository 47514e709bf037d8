"""Commands that keep memory true."""

import click

from memokeep.actions.edit import consolidate, review, schedule, trust
from memokeep.doors.cli.terminal import ID, YES, command, confirmed, open_caller, show, text, words
from memokeep.doors.render import records
from memokeep.memo import Memo


def _show_state(memo: Memo) -> None:
    show(records.memo(memo), "state", memo=memo)


@command("review")
@click.option("--keep-both", metavar="ID", help="This memo and its rival are both true.")
def review_memos(keep_both: str | None) -> None:
    """List what needs a decision: conflicts, stale memos, quarantine."""
    with open_caller() as caller:
        if keep_both:
            review.keep_both(caller, keep_both)
        found = review.review(caller)
    show(records.review(found), "review", review=found)


@command("confirm")
@ID
def confirm(memo_id: str) -> None:
    """Vouch for a memo, and tie it to the code as that stands now."""
    with open_caller() as caller:
        _show_state(trust.confirm(caller, memo_id))


@command("reject")
@ID
def reject(memo_id: str) -> None:
    """Trust a memo less."""
    with open_caller() as caller:
        _show_state(trust.reject(caller, memo_id))


@command("release")
@ID
@YES
def release(memo_id: str, yes: bool) -> None:
    """Put a quarantined memo into use."""
    with open_caller() as caller:
        preview = text("release", memo=trust.quarantined(caller, memo_id))
        _show_state(trust.release(caller, confirmed([memo_id], preview, sure=True, yes=yes)))


@command("validity")
@ID
@click.option("--from", "start", default="", metavar="TIME", help="When it began to hold.")
@click.option("--until", "end", default="", metavar="TIME", help='When it expires, or "never".')
def validity(memo_id: str, start: str, end: str) -> None:
    """Set when a memo holds."""
    with open_caller() as caller:
        _show_state(schedule.set_validity(caller, memo_id, start, end))


@command("remind")
@click.argument("when")
@words("content")
def remind(when: str, content: str) -> None:
    """Put CONTENT in the brief from WHEN on, like friday or "in 2 weeks"."""
    with open_caller() as caller:
        receipt = schedule.remind(caller, content, when)
    show(records.receipt(receipt), "receipt", receipt=receipt)


@command("reminders")
def reminders() -> None:
    """List the reminders that are not finished."""
    with open_caller() as caller:
        memos = schedule.reminders(caller)
    show({"results": records.memos(memos)}, "memos", memos=memos)


@command("snooze")
@ID
@words("when", required=False)
def snooze(memo_id: str, when: str) -> None:
    """Put a reminder off until WHEN, or tomorrow."""
    with open_caller() as caller:
        _show_state(schedule.snooze(caller, memo_id, when))


@command("finish")
@ID
def finish(memo_id: str) -> None:
    """Mark a reminder as done."""
    with open_caller() as caller:
        _show_state(schedule.finish(caller, memo_id))


@command("consolidate")
@click.option("--yes", is_flag=True, help="Do it. Without this, it only previews.")
def consolidate_memos(yes: bool) -> None:
    """Merge near-duplicates, and archive history unused for 90 days."""
    with open_caller() as caller:
        plan = consolidate.consolidate(caller) if yes else consolidate.plan(caller)
    show(records.consolidation(plan), "consolidation", plan=plan)
