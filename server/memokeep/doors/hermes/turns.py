"""The work around a Hermes turn: recalling before it, and capturing and journaling after it."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache

from memokeep import clock
from memokeep.actions import errorlog, spool
from memokeep.actions.caller import Caller
from memokeep.actions.edit import hermes_mirror
from memokeep.actions.inject import hint
from memokeep.actions.inject.prompt_recall import Recall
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
from memokeep.rules.authorship import Message
from memokeep.templates import notices
from memokeep.text import excerpts

_MAX_RECALLED = 8
_RECALLED_TOKENS = 1200
_FILES = {"memory": "MEMORY.md", "user": "USER.md"}


def recall(speaker: Speaker, arguments: Mapping[str, str]) -> str:
    """Return what the agent is told before a turn: memos, a hint, and the reader's receipt."""
    result = _handle_prompt(speaker, arguments["prompt"], is_after_turn=False)
    parts = []
    if result.offered:
        parts.append(notices.RECALLED.format(lines="\n".join(result.offered.values())))
    if arguments.get("may_write", True):
        if result.hint:
            parts.append(hint.format_hint(result.hint, notices.HERMES_HINT))
        if speaker.settings.choices.learn:
            parts += [*_reader_receipt(speaker), *_reader_failures(speaker)]
    return "\n".join(parts)


def record_turn(speaker: Speaker, arguments: Mapping[str, str]) -> str:
    """Store what a turn asked to keep, and journal it. Returns what the person should be told."""
    settings, conversation_id = speaker.settings, speaker.conversation
    result = _handle_prompt(speaker, arguments["prompt"], is_after_turn=True)
    reply = turns.reply_text(arguments["reply"])
    may_record = record.may_record_reply(settings.home, conversation_id)
    if reply and may_record and turns.AGENT in record.journaled_speakers(settings.choices):
        draft = turns.turn(reply, turns.AGENT, conversation_id, clock.now(), {})
        _spool(speaker, Source.AGENT, draft)
    for error in filter(None, (capture.error for capture in result.captures)):
        if not isinstance(error, Refused):
            raise error
        return notices.REFUSED.person.format(cause=error)
    return ""


def mirror_edit(speaker: Speaker, arguments: Mapping[str, str]) -> str:
    """Spool the memos that mirror an edit of one of Hermes' own memory files."""
    file = _FILES.get(arguments["target"], "MEMORY.md")
    for draft in hermes_mirror.drafts_for_edit(file, arguments["new"], arguments["old"]):
        _spool(speaker, Source.AGENT, draft)
    return ""


def _handle_prompt(speaker: Speaker, text: str, *, is_after_turn: bool) -> Result:
    origin, result = speaker.origin(Source.USER), Result()
    prompt = Prompt(Message(text), clock.now(), origin, speaker.settings.home, speaker.folder)
    with ExitStack() as opened:
        client = Client(
            lambda: speaker.settings,
            cache(lambda: opened.enter_context(speaker.open_caller())),
            recall=None if is_after_turn else _relevant_memos,
            writes=is_after_turn,
            is_assistant=True,
        )
        handle_prompt(prompt, client, result)
    return result


def _relevant_memos(caller: Caller, typed: str, _: Sequence[str]) -> Recall:
    """Return the memos that bear on a prompt.

    Hermes gets no brief and keeps nothing between turns, so each turn is given all of them.
    """
    if not (text := excerpts.gist(typed)):
        return Recall({})
    filters = caller.here._replace(types=STANDING, injectable=True)
    found = context_pack.build_pack(caller, text, filters, _RECALLED_TOKENS)
    caller.note_injected(found.ids[:_MAX_RECALLED], "prompt")
    return Recall(dict(zip(found.ids[:_MAX_RECALLED], found.lines, strict=False)))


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
            receipt = replies.render(
                "learned_receipt", findings=found, undo=notices.BY_ASKING["forget"]
            )
            return [notices.PASS_ON.format(notice=receipt)]
    return []


def _spool(speaker: Speaker, source: Source, draft: Draft) -> None:
    """Spool a draft as global, since Hermes is a person's assistant and not a project's."""
    settings, draft = speaker.settings, validate(draft._replace(everywhere=True))
    spool.put(settings.home, speaker.folder, settings.namespace, speaker.origin(source), draft)
