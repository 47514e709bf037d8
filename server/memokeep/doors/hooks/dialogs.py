"""Treating what the person says in Claude Code's dialogs as a prompt.

An answer to the agent's question comes with a hook of its own. No hook can be trusted with the
reason for refusing a tool, so that is read from the transcript when the exchange is over.
"""

import json
import os
from contextlib import suppress
from datetime import datetime

from memokeep import clock
from memokeep.actions.journal import record, session_state
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import CLAUDE_CODE
from memokeep.rules.authorship import Author, Message
from memokeep.rules.turns import Answer, counts_in_dialog


def on_answer(event: Event, reply: Reply) -> None:
    """Journal each question that the agent asked, and handle its answer as a prompt."""
    from memokeep.rules import claude_records

    if not event.conversation:
        return
    catch_up(event, reply)
    for at, answer in enumerate(claude_records.answers(event.tool_response), event.started_at):
        if answer.question and not session_state.privacy_state(event.home, event.conversation):
            with suppress(StoreUnavailable, Refused, OSError):
                if record.journaled_speakers(choices := event.settings.choices):
                    record.record_question(event.journal_caller, choices, answer.question, at)
        _handle(event, answer, at, reply, recalls=True)


def catch_up(event: Event, reply: Reply) -> None:
    """Handle what was typed when refusing or allowing a tool, since the last call.

    Call it before the privacy state moves on. The agent has read those words, and is told nothing.
    """
    path = event.fields.get("transcript_path")
    if not (path and event.conversation and event.client == CLAUDE_CODE) or event.is_subagent:
        return
    with suppress(OSError):
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        mark = session_state.transcript_mark(event.home, event.conversation)
        offset, since = mark or (size, event.started_at)
        if size > offset:
            comments, offset = _read_comments(path, offset)
            for at, text in comments:
                if at >= since:  # A fork's transcript begins with copies of older records.
                    for_person = Reply()
                    _handle(event, Answer("", text), at, for_person, recalls=False)
                    reply.person += for_person.person
        if (new_mark := (min(offset, size), since)) != mark:
            session_state.set_transcript_mark(event.home, event.conversation, *new_mark)


def _read_comments(path: str, offset: int) -> tuple[list[tuple[int, str]], int]:
    """Return each comment after an offset with its time, and where the last whole line ends."""
    from memokeep.rules.claude_records import COMMENT_MARKS, Dialogs

    dialogs, comments = Dialogs(), []
    with open(path, "rb") as transcript:
        transcript.seek(offset)
        for line in transcript:
            if not line.endswith(b"\n"):
                break
            offset += len(line)
            if any(mark in line for mark in COMMENT_MARKS):
                with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
                    dialogs.note_calls(fields := dict(json.loads(line)))
                    if text := dialogs.comment_in(fields):
                        at = clock.moment(datetime.fromisoformat(fields["timestamp"]))
                        comments.append((at, text))
    return comments, offset


def _handle(event: Event, answer: Answer, at: int, reply: Reply, *, recalls: bool) -> None:
    from memokeep.doors.hooks import prompt

    if counts_in_dialog(answer.text, session_state.privacy_state(event.home, event.conversation)):
        author = Author.SCRIPT if event.is_scripted else Author.PERSON
        message = Message(answer.text, author, is_chosen=answer.is_chosen)
        prompt.handle_message(event, message, at, reply, recalls=recalls)
