"""Around a turn: what it is given before, and what goes to the spool after."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache

from memokeep import clock
from memokeep.actions import errorlog, spool
from memokeep.actions.caller import Caller
from memokeep.actions.edit import hermes_mirror
from memokeep.actions.inject import hint
from memokeep.actions.journal import record
from memokeep.actions.prompt import Client, Prompt, Result, handle_prompt
from memokeep.actions.read import context_pack
from memokeep.actions.reader import report
from memokeep.actions.reader.usage import Usage
from memokeep.actions.write.validation import validate
from memokeep.doors.hermes.speaker import Speaker
from memokeep.doors.render import replies
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import STANDING, Draft, Source
from memokeep.rules import turns
from memokeep.templates import notices
from memokeep.text import excerpts

_RECALLED = 8
_RECALLED_TOKENS = 1200
_FILES = {"memory": "MEMORY.md", "user": "USER.md"}


def recall(speaker: Speaker, given: Mapping[str, str]) -> str:
    """Word what the agent is told before a turn: memos, a hint, and the reader's receipt."""
    result = _handle(speaker, given["prompt"], is_after_turn=False)
    told = [notices.RECALLED.format(lines="\n".join(result.offered.values()))] * bool(
        result.offered
    )
    if given.get("may_write", True):
        told += [hint.format_hint(result.hint, notices.HERMES_HINT)] if result.hint else []
        if speaker.settings.choices.learn:
            told += [*_reader_receipt(speaker), *_reader_failures(speaker)]
    return "\n".join(told)


def keep_turn(speaker: Speaker, given: Mapping[str, str]) -> str:
    """Store what a turn asked to keep, and journal it. Returns what the person should be told."""
    settings, conversation_id = speaker.settings, speaker.conversation
    result = _handle(speaker, given["prompt"], is_after_turn=True)
    reply = turns.reply_text(given["reply"]) * record.may_record_reply(
        settings.home, conversation_id
    )
    if reply and turns.AGENT in record.journaled_speakers(settings.choices):
        _spool(
            speaker, Source.AGENT, turns.turn(reply, turns.AGENT, conversation_id, clock.now(), {})
        )
    for error in filter(None, (capture.error for capture in result.captures)):
        if not isinstance(error, Refused):
            raise error
        return notices.REFUSED[0].format(cause=error)
    return ""


def keep_edit(speaker: Speaker, given: Mapping[str, str]) -> str:
    for draft in hermes_mirror.drafts_for_edit(
        _FILES.get(given["target"], "MEMORY.md"), given["new"], given["old"]
    ):
        _spool(speaker, Source.AGENT, draft)
    return ""


def _handle(speaker: Speaker, text: str, *, is_after_turn: bool) -> Result:
    origin, result = speaker.origin(Source.USER), Result()
    prompt = Prompt(text, clock.now(), origin, speaker.settings.home, speaker.folder)
    with ExitStack() as opened:
        client = Client(
            lambda: speaker.settings,
            cache(lambda: opened.enter_context(speaker.open_caller())),
            recall=None if is_after_turn else _relevant,
            writes=is_after_turn,
            is_assistant=True,
        )
        handle_prompt(prompt, client, result)
    return result


def _relevant(caller: Caller, typed: str, _: Sequence[str]) -> dict[str, str]:
    """Hermes gets no brief and keeps nothing between turns, so each has all that bears on it."""
    if not (text := excerpts.gist(typed)):
        return {}
    filters = caller.here._replace(types=STANDING, injectable=True)
    found = context_pack.build_pack(caller, text, filters, _RECALLED_TOKENS)
    caller.note_injected(found.ids[:_RECALLED], "prompt")
    return dict(zip(found.ids[:_RECALLED], found.lines, strict=False))


def _reader_failures(speaker: Speaker) -> list[str]:
    home = speaker.settings.home
    causes = (failure.cause for failure in Usage(home).failures.values())
    return [
        notices.PASS_ON.format(notice=notices.READER_FAILED.format(cause=cause))
        for cause in causes
        if errorlog.first_time(home, speaker.settings.namespace, cause)
    ]


def _reader_receipt(speaker: Speaker) -> list[str]:
    with suppress(StoreUnavailable), speaker.open_caller() as caller:
        if found := report.take_receipt(caller):
            said = replies.render(
                "learned_receipt", findings=found, undo=notices.BY_ASKING["forget"]
            )
            return [notices.PASS_ON.format(notice=said)]
    return []


def _spool(speaker: Speaker, source: Source, draft: Draft) -> None:
    """Hermes is a person's assistant and not a project's, so all that it keeps is global."""
    settings, draft = speaker.settings, validate(draft._replace(everywhere=True))
    spool.put(settings.home, speaker.folder, settings.namespace, speaker.origin(source), draft)
