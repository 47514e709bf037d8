"""Keeping a live conversation's prompts and final replies as turns."""

import os
from contextlib import suppress

from memokeep import clock, files, project
from memokeep.actions import exchange, spool
from memokeep.actions.caller import Caller
from memokeep.actions.keep import keep_turn
from memokeep.actions.screening import screened
from memokeep.errors import StoreUnavailable
from memokeep.memo import Source
from memokeep.project import Project
from memokeep.rules import turns
from memokeep.rules.credentials import mask_credentials
from memokeep.rules.turns import Heard, Hush
from memokeep.settings import Choices


def speakers(choices: Choices, where: Project | None = None) -> list[str]:
    """Whose turns are kept: in general, or in one project."""
    if where and not (where.enabled and where.journal):
        return []
    switches = {turns.PERSON: choices.journal_prompts, turns.AGENT: choices.journal_replies}
    return [speaker for speaker, is_on in switches.items() if is_on]


def hear(home: str, folder: str, conversation: str, prompt: str, at: int) -> tuple[Heard, Hush]:
    """What may be kept of a prompt, and the hush before it.

    Call it first: it needs no store, and it guards the reply.
    """
    before = exchange.hush_before(home, conversation, at)
    heard = turns.hear(prompt, before)
    if heard.hush is not before:
        exchange.note_hush_before(home, conversation, at, before)
        exchange.set_hush(home, conversation, heard.hush)
        if heard.hush is Hush.CONVERSATION:
            exchange.note_paused(home, folder, conversation)
    return heard, before


def keep_prompt(caller: Caller, choices: Choices, text: str, turn_id: str) -> None:
    kept, conversation = speakers(choices, caller.project), caller.origin.conversation
    if not kept or exchange.hush(caller.home, conversation):
        exchange.drop_edits(caller.home, conversation)
    else:
        exchange.expect_edits(caller.home, conversation)
    if turns.PERSON not in kept:
        exchange.note_unkept(caller.home, conversation, turns.PERSON)
    else:
        _keep(caller, text, turns.PERSON, [], turn_id)


def may_keep_reply(home: str, conversation: str) -> bool:
    hush = exchange.hush(home, conversation)
    if hush.after_reply() is not hush:
        exchange.set_hush(home, conversation, hush.after_reply())
    return not hush


def keep_reply(caller: Caller, choices: Choices, reply: str) -> None:
    home, conversation = caller.home, caller.origin.conversation
    if turns.AGENT not in speakers(choices, caller.project):
        exchange.note_unkept(home, conversation, turns.AGENT)
        return
    if text := turns.reply_text(reply):
        agent = caller._replace(origin=caller.origin._replace(source=Source.AGENT))
        _keep(agent, text, turns.AGENT, exchange.edits(home, conversation))
        exchange.expect_edits(home, conversation, afresh=True)


def first_time(home: str, feature: str) -> bool:
    """Return true once for each home and feature, so that the person is told of it once."""
    with suppress(OSError):
        os.close(files.open_private(os.path.join(home, f"{feature}-announced"), os.O_EXCL))
        return True
    return False


def _keep(caller: Caller, text: str, speaker: str, edited: list[str], turn_id: str = "") -> None:
    branch = mask_credentials(project.branch_of(project.checkout_of(caller.folder)))
    about = {"branch": branch, "files": edited}
    draft = turns.turn(text, speaker, caller.origin.conversation, clock.now(), about)
    # The metadata is ours and clean, and its keys would wake rules that cost every prompt 8 ms.
    draft = screened(draft._replace(metadata={}))._replace(metadata=draft.metadata, id=turn_id)
    try:
        keep_turn(caller, draft)
    except StoreUnavailable:
        spool.keep(caller.home, caller.folder, caller.namespace, caller.origin, draft)
