"""Around a turn: what it is given before, and what goes to the spool after."""

from collections.abc import Mapping

from memokeep import clock
from memokeep.actions import journal, mirror, pack, spool
from memokeep.actions.screening import screened
from memokeep.doors.hermes.visitor import Visitor
from memokeep.errors import Refused
from memokeep.memo import STANDING, Draft, Source
from memokeep.rules import gist, personal, turns
from memokeep.rules.prompt import typed_text
from memokeep.templates import notices

_RECALLED = 8
_RECALLED_TOKENS = 1200
_FILES = {"memory": "MEMORY.md", "user": "USER.md"}


def recall(visitor: Visitor, given: Mapping[str, str]) -> str:
    if not (visitor.settings.choices.recall and (text := gist.gist(typed_text(given["prompt"])))):
        return ""
    with visitor.calling() as caller:
        if not caller.project.enabled:
            return ""
        wanted = caller.here._replace(types=STANDING, unbidden=True)
        found = pack.pack(caller, text, wanted, _RECALLED_TOKENS)
        caller.note_injected(found.ids[:_RECALLED], "prompt")
    lines = found.lines[:_RECALLED]
    return notices.RECALLED.format(lines="\n".join(lines)) if lines else ""


def keep_turn(visitor: Visitor, given: Mapping[str, str]) -> str:
    """What the person should be told, if anything."""
    chosen, talk, notice = visitor.settings, visitor.conversation, ""
    heard, _ = journal.hear(chosen.home, visitor.folder, talk, given["prompt"], clock.now())
    if chosen.choices.capture and not heard.is_off_record:
        for said in personal.statements(given["prompt"]):
            try:
                _spool(visitor, Source.USER, Draft(said.text, said.type, key=said.key))
            except Refused as error:
                notice = notices.REFUSED[0].format(cause=error)
    is_open = journal.may_keep_reply(chosen.home, talk)
    texts = {turns.PERSON: heard.text, turns.AGENT: turns.reply_text(given["reply"]) * is_open}
    for speaker in (each for each in journal.speakers(chosen.choices) if texts[each]):
        source = Source.USER if speaker == turns.PERSON else Source.AGENT
        _spool(visitor, source, turns.turn(texts[speaker], speaker, talk, clock.now(), {}))
    return notice


def keep_edit(visitor: Visitor, given: Mapping[str, str]) -> str:
    for draft in mirror.edit(_FILES.get(given["target"], "MEMORY.md"), given["new"], given["old"]):
        _spool(visitor, Source.AGENT, draft)
    return ""


def _spool(visitor: Visitor, source: Source, draft: Draft) -> None:
    """Hermes is a person's assistant and not a project's, so all that it keeps is global."""
    chosen, draft = visitor.settings, screened(draft._replace(everywhere=True))
    spool.keep(chosen.home, visitor.folder, chosen.namespace, visitor.origin(source), draft)
