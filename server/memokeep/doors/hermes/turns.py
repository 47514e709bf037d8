"""Around a turn: what it is given before, and what goes to the spool after."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache

from memokeep import clock
from memokeep.actions import journal, mirror, pack, spool, trouble
from memokeep.actions.caller import Caller
from memokeep.actions.inject import hint
from memokeep.actions.learn import report
from memokeep.actions.learn.usage import Usage
from memokeep.actions.prompt import Client, Prompt, Result, handle_prompt
from memokeep.actions.screening import screened
from memokeep.doors import replies
from memokeep.doors.hermes.visitor import Visitor
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import STANDING, Draft, Source
from memokeep.rules import gist, turns
from memokeep.templates import notices

_RECALLED = 8
_RECALLED_TOKENS = 1200
_FILES = {"memory": "MEMORY.md", "user": "USER.md"}


def recall(visitor: Visitor, given: Mapping[str, str]) -> str:
    """Word what the agent is told before a turn: memos, a hint, and the reader's receipt."""
    result = _handle(visitor, given["prompt"], is_after_turn=False)
    told = [notices.RECALLED.format(lines="\n".join(result.offered.values()))] * bool(
        result.offered
    )
    if given.get("may_write", True):
        told += [hint.line(result.hint, notices.HERMES_HINT)] if result.hint else []
        if visitor.settings.choices.learn:
            told += [*_reader_receipt(visitor), *_reader_failures(visitor)]
    return "\n".join(told)


def keep_turn(visitor: Visitor, given: Mapping[str, str]) -> str:
    """Store what a turn asked to keep, and journal it. Returns what the person should be told."""
    chosen, talk = visitor.settings, visitor.conversation
    result = _handle(visitor, given["prompt"], is_after_turn=True)
    reply = turns.reply_text(given["reply"]) * journal.may_keep_reply(chosen.home, talk)
    if reply and turns.AGENT in journal.speakers(chosen.choices):
        _spool(visitor, Source.AGENT, turns.turn(reply, turns.AGENT, talk, clock.now(), {}))
    for error in filter(None, (capture.error for capture in result.captures)):
        if not isinstance(error, Refused):
            raise error
        return notices.REFUSED[0].format(cause=error)
    return ""


def keep_edit(visitor: Visitor, given: Mapping[str, str]) -> str:
    for draft in mirror.edit(_FILES.get(given["target"], "MEMORY.md"), given["new"], given["old"]):
        _spool(visitor, Source.AGENT, draft)
    return ""


def _handle(visitor: Visitor, text: str, *, is_after_turn: bool) -> Result:
    origin, result = visitor.origin(Source.USER), Result()
    prompt = Prompt(text, clock.now(), origin, visitor.settings.home, visitor.folder)
    with ExitStack() as opened:
        client = Client(
            lambda: visitor.settings,
            cache(lambda: opened.enter_context(visitor.calling())),
            recall=None if is_after_turn else _relevant,
            writes=is_after_turn,
            is_assistant=True,
        )
        handle_prompt(prompt, client, result)
    return result


def _relevant(caller: Caller, typed: str, _: Sequence[str]) -> dict[str, str]:
    """Hermes gets no brief and keeps nothing between turns, so each has all that bears on it."""
    if not (text := gist.gist(typed)):
        return {}
    wanted = caller.here._replace(types=STANDING, unbidden=True)
    found = pack.pack(caller, text, wanted, _RECALLED_TOKENS)
    caller.note_injected(found.ids[:_RECALLED], "prompt")
    return dict(zip(found.ids[:_RECALLED], found.lines, strict=False))


def _reader_failures(visitor: Visitor) -> list[str]:
    home = visitor.settings.home
    causes = (failure.cause for failure in Usage(home).failures.values())
    return [
        notices.PASS_ON.format(notice=notices.READER_FAILED.format(cause=cause))
        for cause in causes
        if trouble.is_news(home, visitor.settings.namespace, cause)
    ]


def _reader_receipt(visitor: Visitor) -> list[str]:
    with suppress(StoreUnavailable), visitor.calling() as caller:
        if found := report.take_receipt(caller):
            said = replies.render(
                "learned_receipt", findings=found, undo=notices.BY_ASKING["forget"]
            )
            return [notices.PASS_ON.format(notice=said)]
    return []


def _spool(visitor: Visitor, source: Source, draft: Draft) -> None:
    """Hermes is a person's assistant and not a project's, so all that it keeps is global."""
    chosen, draft = visitor.settings, screened(draft._replace(everywhere=True))
    spool.keep(chosen.home, visitor.folder, chosen.namespace, visitor.origin(source), draft)
