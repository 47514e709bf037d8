"""Commands that keep memos accurate: review, trust, validity, reminders and consolidation."""

import click

from memokeep.actions.edit import consolidate, review, schedule, trust
from memokeep.doors.cli.terminal import (
    ID,
    YES,
    command,
    confirm_target,
    open_caller,
    print_result,
    render,
    text_argument,
)
from memokeep.doors.render import records
from memokeep.memo import Memo


def _print_state(memo: Memo) -> None:
    print_result(records.memo(memo), "state", memo=memo)


@command("review")
@click.option("--keep-both", metavar="ID", help="End this memo's conflict: both sides are true.")
def review_memos(keep_both: str | None) -> None:
    """List the memos that need a decision: in conflict, stale or quarantined.

    A memo is stale when the code that it names has changed. It is quarantined when it reads like an
    order to a model, and no agent is shown it until you release it.
    """
    with open_caller() as caller:
        if keep_both:
            review.keep_both(caller, keep_both)
        found = review.review(caller)
    print_result(records.review(found), "review", review=found)


@command("confirm")
@ID
def confirm(memo_id: str) -> None:
    """Say that a memo is still true.

    It is trusted more, and is no longer stale: it is tied to the code as that is now.
    """
    with open_caller() as caller:
        _print_state(trust.confirm(caller, memo_id))


@command("reject")
@ID
def reject(memo_id: str) -> None:
    """Say that a memo is doubtful, so that it is trusted less."""
    with open_caller() as caller:
        _print_state(trust.reject(caller, memo_id))


@command("release")
@ID
@YES
def release(memo_id: str, yes: bool) -> None:
    """Release a memo from quarantine, so that agents are shown it."""
    with open_caller() as caller:
        preview = render("release", memo=trust.quarantined(caller, memo_id))
        confirm_target([memo_id], preview, sure=True, yes=yes)
        _print_state(trust.release(caller, memo_id))


@command("validity")
@ID
@click.option("--from", "start", default="", metavar="TIME", help="When it became true.")
@click.option("--until", "end", default="", metavar="TIME", help='When it expires, or "never".')
def validity(memo_id: str, start: str, end: str) -> None:
    """Set when a memo became true, or when it expires.

    A TIME is like 2026-03-01, friday or "in 3 days".
    """
    with open_caller() as caller:
        _print_state(schedule.set_validity(caller, memo_id, start, end))


@command("remind")
@click.argument("when")
@text_argument("content")
def remind(when: str, content: str) -> None:
    """Set a reminder, which opens each conversation once it is due.

    WHEN is like 2026-03-01, friday or "in 2 weeks". CONTENT is what to remind you of.
    """
    with open_caller() as caller:
        receipt = schedule.remind(caller, content, when)
    print_result(records.receipt(receipt), "receipt", receipt=receipt)


@command("reminders")
def reminders() -> None:
    """List the reminders that are not finished."""
    with open_caller() as caller:
        memos = schedule.reminders(caller)
    print_result({"results": records.memos(memos)}, "memos", memos=memos)


@command("snooze")
@ID
@text_argument("when", required=False)
def snooze(memo_id: str, when: str) -> None:
    """Put off a reminder until WHEN, or else until tomorrow."""
    with open_caller() as caller:
        _print_state(schedule.snooze(caller, memo_id, when))


@command("finish")
@ID
def finish(memo_id: str) -> None:
    """Mark a reminder as done."""
    with open_caller() as caller:
        _print_state(schedule.finish(caller, memo_id))


@command("consolidate")
@click.option("--yes", is_flag=True, help="Make the changes. Without this, only show them.")
def consolidate_memos(yes: bool) -> None:
    """Merge near-duplicates, and archive turns and notes unused for 90 days.

    Nothing is deleted, and `memokeep revert` undoes it.
    """
    with open_caller() as caller:
        plan = consolidate.consolidate(caller) if yes else consolidate.plan(caller)
    print_result(records.consolidation(plan), "consolidation", plan=plan)
