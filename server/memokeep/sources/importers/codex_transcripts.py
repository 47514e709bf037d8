"""Imports Codex's transcripts, which it calls rollouts: the typed prompts and the final replies.

A rollout holds what the model was sent (`response_item`), in which the client's own text has the
person's role, and what the person was shown (`event_msg`). Turns come from the latter. The earliest
rollouts have only the former, without an envelope or times.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from glob import glob
from typing import Any

from memokeep.errors import Refused
from memokeep.rules.authorship import Author, Message, read_codex_prompt
from memokeep.rules.turns import Answer
from memokeep.sources.importers.conversation import (
    CLIENT_RECORD,
    INTERIM,
    SUBAGENT_RECORD,
    Conversation,
    Stamp,
    dated,
)
from memokeep.sources.rows import Item, Lines, Row, RowWarning, read_records

Record = dict[str, Any]

_ENVELOPES = ("session_meta", "event_msg", "response_item", "turn_context")
_SCRIPT_MARKS = (
    ("source", "exec"),
    ("source", "mcp"),
    ("originator", "codex_exec"),
    ("thread_source", "automation"),
)
_NO_CHOICE = "None of the above"
_PATCHED = "Success. Updated the following files:\n"
_EARLY = RowWarning(
    "An early Codex transcript has no time for each turn, and does not say if a script ran it. "
    "Its prompts count as yours, at the time it began."
)
_NO_PROMPT = RowWarning("A Codex transcript has replies, but no prompt that Memokeep can read.")


def is_record(fields: Record) -> bool:
    """Return whether a JSON object looks like a line of a rollout."""
    match fields:
        case {"type": kind, "payload": dict()}:
            return kind in _ENVELOPES
        case {"record_type": "state"} | {"type": "message", "role": str(), "content": list()}:
            return True
    return False


def rollouts_in(folder: str) -> list[str]:
    """Return the rollouts in Codex's folder, or in one within it. A fork follows its original."""
    paths = {
        os.path.join(folder, name)
        for top in ("", "sessions/", "archived_sessions/")
        for depth in range(4)
        for name in glob(f"{top}{'[0-9]*/' * depth}rollout-????-??-??*.json*", root_dir=folder)
    }
    # A compressed one may have been unpacked beside itself.
    return sorted(paths - {f"{path}.zst" for path in paths}, key=os.path.basename)


def read(lines: Lines) -> Iterator[Row]:
    """Yield a row for each record. Turns go to the project of the folder they were said in."""
    rollout = _Rollout()
    yield from read_records(lines, rollout.feed)
    yield from rollout.end()


class _Rollout:
    """Turns records into rows, holding back the agent's latest text until it proves final."""

    def __init__(self) -> None:
        self._conversation = Conversation("codex", even_if_gone=True)
        self._threads: list[str] = []  # Its own id, and then those that it is a fork of.
        self._branch = self._written = self._turn = self._patch_call = ""
        self._is_subagent = self._is_script = self._is_exec_turn = self._is_in_review = False
        self._has_prompt = self._has_reply = False
        self._prompts = 0  # Within the turn.
        self._questions: dict[str, object] = {}  # By the id of the call that asked them.
        self._reply: tuple[int, str, str] | None = None  # Its line, its time and its text.

    def feed(self, number: int, record: Record) -> Iterator[Row]:
        """Take the next record, and yield the rows that it settles."""
        if "payload" in record or "timestamp" in record:
            self._written = str(record.get("timestamp"))
        match record:
            case _ if self._is_subagent:
                yield Row(number, SUBAGENT_RECORD)
            case {"type": "session_meta", "payload": dict(header)}:
                yield Row(number, self._on_header(header))
            case {"type": "event_msg", "payload": {"item": dict(event)} | dict(event)}:
                yield from self._on_event(number, event)
            case {"type": "response_item", "payload": dict(item)}:
                yield from self._on_item(number, item)
            case {"type": "turn_context"}:
                self._is_in_review = False  # In case the client was killed during one.
                yield Row(number, CLIENT_RECORD)
            case {"id": str(), "timestamp": _} if "type" not in record:
                self._on_header(record)
                yield Row(number, _EARLY)
            case {"type": "message", "role": "user", "content": content}:
                yield from self._on_prompt(number, _joined(content))
            case {"type": "message", "role": "assistant", "content": content}:
                yield from self._on_reply(number, _joined(content))
            case _:
                yield from self._on_item(number, record)

    @property
    def _author(self) -> Author:
        return Author.SCRIPT if self._is_script or self._is_exec_turn else Author.PERSON

    def end(self) -> Iterator[Row]:
        """Yield what is left once the last record has been read."""
        yield from self._settle(is_final=True)
        if self._has_reply and not self._has_prompt:
            yield Row(0, _NO_PROMPT)

    def _on_header(self, header: Record) -> Item:
        if not self._threads:
            source = header.get("source")
            self._is_subagent = isinstance(source, dict) and "custom" not in source
            self._is_script = any(header.get(name) == value for name, value in _SCRIPT_MARKS)
            self._branch = _joined([header.get("git")], "branch")
            self._conversation.note_folder(str(header.get("cwd")))
        if (thread := str(header.get("id"))) not in self._threads:
            self._threads.append(thread)
        return SUBAGENT_RECORD if self._is_subagent else CLIENT_RECORD

    def _on_event(self, number: int, event: Record) -> Iterator[Row]:
        """Read an event, under the name that either of the client's two layouts gives it."""
        text = _joined(event["content"]) if "content" in event else event.get("message")
        match event:
            case {"type": "user_message" | "UserMessage" | "agent_message"} if (
                type(text) is not str
            ):
                yield Row(number, Refused("Its `message` is not text. Correct or remove the line."))
            case {"type": "user_message" | "UserMessage"}:
                yield from self._on_prompt(number, str(text))
            case {"type": "agent_message" | "AgentMessage"} if event.get("phase") != "commentary":
                yield from self._on_reply(number, str(text))
            case {"type": "Plan", "text": str(plan)}:
                yield from self._on_reply(number, plan)
                yield from self._settle(is_final=True)  # The reply that follows leaves it out.
            case {"type": "entered_review_mode" | "EnteredReviewMode"}:
                asked = _joined([event.get("target")], "instructions")
                yield from self._on_prompt(number, f"/review {asked}")
                self._is_in_review = True  # The reviewer's task is shown as a prompt.
            case {"type": "task_started", "turn_id": str(turn)}:
                yield from self._settle(is_final=True)
                self._turn, self._prompts = turn, 0
                self._is_exec_turn = (
                    _joined([event.get("turn_attribution")], "turn_trigger") == "exec"
                )
                yield Row(number, CLIENT_RECORD)
            case {"type": "exited_review_mode" | "ExitedReviewMode" | "turn_aborted"}:
                self._is_in_review = False
                yield from self._settle(is_final=False)
                yield Row(number, CLIENT_RECORD)
            case {"changes": dict(changes), "status": "completed"}:
                self._patch_call = str(event.get("call_id", event.get("id")))
                for path in changes:
                    self._conversation.note_edit(path)
                yield Row(number, INTERIM)
            case _:
                yield Row(number, INTERIM if text else CLIENT_RECORD)

    def _on_item(self, number: int, item: Record) -> Iterator[Row]:
        """Read something that the model was sent, for the tool calls and their results."""
        self._has_reply |= item.get("role") == "assistant"
        call = str(item.get("call_id"))
        if "call_id" not in item:
            yield Row(number, CLIENT_RECORD)
            return
        yield from self._settle(is_final=False)
        if item.get("name") == "request_user_input":
            self._questions[call] = _parsed(item.get("arguments"))
        elif call in self._questions:
            if answers := _answers(self._questions.pop(call), _parsed(item.get("output"))):
                for answer in answers:
                    yield from self._on_answer(number, answer)
                return
        elif call != self._patch_call:
            for path in _patched_files(item.get("output")):
                self._conversation.note_edit(path)
        yield Row(number, INTERIM)

    def _on_prompt(self, number: int, text: str) -> Iterator[Row]:
        yield from self._settle(is_final=True)
        if text.startswith("<environment_context>"):  # An early rollout has its folder only here.
            self._conversation.note_folder(text.partition("<cwd>")[2].partition("</cwd>")[0])
        message = read_codex_prompt(text, Author.AGENT if self._is_in_review else self._author)
        self._prompts += 1
        prompt = partial(self._conversation.prompt, message)
        self._has_prompt = True
        yield Row(number, self._stamped(prompt, self._written, "prompt"))

    def _on_answer(self, number: int, answer: Answer) -> Iterator[Row]:
        self._prompts += 1
        if answer.question:
            ask = partial(self._conversation.question, answer.question)
            yield Row(number, self._stamped(ask, self._written, "question"))
        message = Message(answer.text, self._author, is_chosen=answer.is_chosen)
        say = partial(self._conversation.answer, message)
        yield Row(number, self._stamped(say, self._written, "prompt"))

    def _on_reply(self, number: int, text: str) -> Iterator[Row]:
        if text.strip():
            yield from self._settle(is_final=False)
            self._reply = (number, self._written, text)
        else:
            yield Row(number, INTERIM)

    def _settle(self, *, is_final: bool) -> Iterator[Row]:
        """Yield the text that was held back, as a final reply or as an interim one."""
        if self._reply:
            (number, written, text), self._reply = self._reply, None
            reply = partial(self._conversation.reply, text)
            yield Row(number, self._stamped(reply, written, "reply") if is_final else INTERIM)

    def _stamped(self, make_turn: Callable[[Stamp], Item], written: str, kind: str) -> Item:
        # A fork copies records under new times. Ids sort by age, so a turn that is older than the
        # fork is credited to the conversation that it was said in, which may have been journaled.
        threads = self._threads or [""]
        said_in = next((thread for thread in threads if thread <= self._turn), threads[0])
        ref = f"{threads[-1]} {self._turn} {self._prompts} {kind}"
        return dated(make_turn, Stamp(said_in, 0, ref, self._branch), written)


def _answers(asked: Any, result: Any) -> list[Answer]:
    """Return what the person chose and typed when asked, less what was asked for as a secret."""
    found = []
    with suppress(LookupError, TypeError, AttributeError):
        for question in asked["questions"]:
            given = result["answers"].get(question["id"], {}).get("answers", ())
            typed = [each.removeprefix("user_note: ") for each in given if each != _NO_CHOICE]
            if typed and not question.get("isSecret"):
                is_chosen = {*typed} <= {*_joined(question.get("options"), "label").split("\n")}
                found.append(Answer(_joined([question], "question"), "\n".join(typed), is_chosen))
    return found


def _patched_files(output: object) -> list[str]:
    """Return the files that a patch's output lists. Older clients record them nowhere else."""
    text = _joined([_parsed(output)], "output") or str(output)
    listed = text.partition(_PATCHED)[2].splitlines()
    return [line[2:] for line in listed if line.startswith(("A ", "M ", "D "))]


def _joined(blocks: object, name: str = "text") -> str:
    """Join the text that each object in a list has under a name."""
    listed = blocks if isinstance(blocks, list) else []
    values = (block.get(name) for block in listed if isinstance(block, dict))
    return "\n".join(value for value in values if isinstance(value, str))


def _parsed(text: Any) -> object:
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(text)
    return None
