"""UserPromptSubmit: hand the prompt to its action, and word what came of it."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from memokeep.actions.caller import Caller
from memokeep.actions.inject import hint, prompt_recall
from memokeep.actions.prompt import Client, Prompt, Result, handle_prompt
from memokeep.doors import session
from memokeep.doors.hooks import dialogs, journal
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import StoreUnavailable
from memokeep.rules.authorship import Message
from memokeep.templates import notices


def on_prompt(event: Event, reply: Reply) -> None:
    """Handle a prompt, after any dialog of an exchange that was interrupted."""
    try:
        dialogs.catch_up(event, reply)
    finally:  # The prompt may hold a wish for privacy, which no failure must lose.
        handle_message(event, event.message, event.started_at, reply)


def handle_message(
    event: Event, message: Message, at: int, reply: Reply, *, recalls: bool = True
) -> None:
    """Capture, recall and journal what someone wrote.

    What was done is reported even if a later step fails.
    """

    @cache
    def caller() -> Caller:
        opened = event.caller
        if opened.project.enabled:
            reply.person.extend(session.refresh_team_memos(opened))
        if event.is_subagent:  # What it is shown, its parent has still not seen.
            return opened._replace(origin=opened.origin._replace(conversation=event.audience))
        return opened

    def recall(opened: Caller, typed: str, besides: Sequence[str]) -> prompt_recall.Recall:
        return prompt_recall.offer(opened, typed, besides, lambda: event.client_files)

    event.note_place()
    prompt = Prompt(
        message,
        at,
        event.origin,
        event.home,
        event.folder,
        event.place.step,
    )
    result = Result()
    client = Client(
        lambda: event.settings,
        caller,
        recall if recalls else None,
        journal_caller=lambda: event.journal_caller,
    )
    try:
        handle_prompt(prompt, client, result)
    finally:
        _report_result(event, caller, result, reply)
    reply.person.extend(
        journal.privacy_receipt(event, message, result.filtered, result.privacy_before)
    )
    known, offered = result.stored, list(result.offered)
    if result.history:
        known, offered = known + result.history.covered, offered + result.history.quoted
    # Past the deadline, nobody is left to read this reply.
    if event.dialect.surely_recalls and (known or offered) and time.time() < event.deadline:
        with suppress(StoreUnavailable):  # Better shown twice than not at all.
            if event.dialect.keeps_context:
                prompt_recall.mark_shown(caller(), known, offered)
            else:
                caller().note_injected(offered, "prompt")


def _report_result(
    event: Event, caller: Callable[[], Caller], result: Result, reply: Reply
) -> None:
    for capture in result.captures:
        from memokeep.doors.hooks import receipt

        receipt.report_capture(event, capture, reply)
        if capture.receipt:
            receipt.report_contradiction(event, caller(), capture.receipt.memo, reply)
    if result.is_too_long:
        reply.person.append(notices.TOO_LONG.person)
        reply.agent.append(notices.TOO_LONG.agent)
    if result.offered:
        reply.agent.append(notices.RECALLED.format(lines="\n".join(result.offered.values())))
    if result.history:
        reply.agent.append(result.history.text)
    if result.hint:
        reply.agent.append(hint.format_hint(result.hint, notices.HINT))
