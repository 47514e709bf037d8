"""What `/learn` and `memokeep learn` share: the preview, importing transcripts, and the summary."""

import os
from collections import Counter
from functools import cache
from typing import Any, NamedTuple

from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.actions.reader import backlog, report, request
from memokeep.actions.reader.backlog import Backlog
from memokeep.actions.reader.report import LearnedMemo
from memokeep.actions.reader.run import Run
from memokeep.actions.reader.usage import Usage
from memokeep.actions.transfer.importer import Importer, ImportRow
from memokeep.doors import agent_shell
from memokeep.doors.render import records
from memokeep.errors import Refused
from memokeep.llm.readers import Reader, reader_for
from memokeep.memo import CLAUDE_CODE, Source
from memokeep.rules import turns
from memokeep.settings import Choices, load_settings
from memokeep.sources import batch_import
from memokeep.sources.importers import claude_home


class Workload(NamedTuple):
    """The unread prompts of one project that would go to one model."""

    project: str
    model: str
    prompts: int
    tokens: int


class Preview(NamedTuple):
    """What the reader would read and at what cost, with what it has learned so far."""

    is_on: bool
    here: list[Workload]
    elsewhere: list[Workload]
    importable: Workload | None  # What only Claude Code's transcripts of this project hold.
    without_reader: Counter[str]
    spent_today: int
    daily_tokens: int
    learned: list[LearnedMemo]


class Summary(NamedTuple):
    """What a run of the reader read, learned and left unread."""

    prompts: int
    tokens: int
    new: int
    findings: list[LearnedMemo]
    left: Backlog
    failures: list[str]
    is_capped: bool


def require_person() -> None:
    """Refuse to switch the reader on from an agent's shell."""
    if agent_shell.client_of(os.environ) not in ("", CLAUDE_CODE):  # There, a hook asks the person.
        raise Refused(
            "Only the person can switch the reader on. "
            "Ask them to run `memokeep learn` in a terminal of their own."
        )


def new_run(caller: Caller, *, may_use_claude: bool = True) -> Run:
    """Set up a run with the models that this process can reach."""

    @cache
    def cached_reader(client: str, provider: str) -> Reader | None:
        is_for_claude = client == CLAUDE_CODE or client.lower() in _choices().learned_clients
        if is_for_claude and not may_use_claude:
            return None
        return reader_for(client, provider, _choices(), os.environ)

    def reader_for_conversation(client: str, conversation: str) -> Reader | None:
        return cached_reader(client, session_state.provider(caller.home, conversation))

    return Run(caller, _choices, reader_for_conversation)


def preview(caller: Caller) -> Preview:
    """Work out what reading would send, to whom, and at what cost. Nothing is sent."""
    caller.require_enabled()
    run, projects, choices = new_run(caller), caller.store.projects.all(), _choices()
    found = backlog.find_backlog(caller, run.reader_for, everywhere=True)
    here: list[Workload] = []
    elsewhere: list[Workload] = []
    for queue in found.queues:
        name = projects[queue.project].name if queue.project in projects else queue.namespace
        is_here = queue.namespace == caller.namespace and queue.project in (None, caller.project.id)
        workload = Workload(name, queue.reader.description, len(queue.prompts), queue.tokens)
        (here if is_here else elsewhere).append(workload)
    return Preview(
        is_on=choices.learn,
        here=here,
        elsewhere=elsewhere,
        importable=_importable(caller, run.reader_for(CLAUDE_CODE, "")),
        without_reader=found.without_reader,
        spent_today=Usage(caller.home).today,
        daily_tokens=choices.learn_daily_tokens,
        learned=report.all_learned(caller),
    )


def needing_consent(caller: Caller, *, everywhere: bool) -> dict[str, Workload]:
    """Return, by client, the prompts that no model reads, and that Claude could if allowed to."""
    unread = backlog.find_backlog(caller, new_run(caller).reader_for, everywhere=everywhere)
    found = {}
    for client, lengths in sorted(unread.unreadable.items()):
        reader = reader_for(client, "", _choices()._replace(learn_from=client), os.environ)
        if reader and client not in (CLAUDE_CODE, backlog.NO_CLIENT):
            found[client] = Workload(
                "", reader.description, len(lengths), request.estimate(lengths)
            )
    return found


def import_transcripts(caller: Caller) -> batch_import.Report:
    """Add this project's past Claude Code conversations to the journal, as `import` would."""
    caller = _import_caller(caller)
    rows = claude_home.read_project(os.environ, caller.folder)
    return batch_import.run(caller, _new_importer(caller), rows, lambda _: None)


def summary(run: Run) -> Summary:
    """Describe a finished run."""
    found = report.findings(run.caller, [each.memo.id for each in run.learned])
    new_ids = {each.memo.id for each in run.learned if each.is_new}
    new = new_ids & {each.memo.id for each in found}
    left = backlog.find_backlog(run.caller, run.reader_for, everywhere=run.everywhere)
    return Summary(run.prompts, run.tokens, len(new), found, left, run.failures, run.is_capped)


def preview_record(found: Preview) -> dict[str, Any]:
    """Return a preview as JSON."""
    return {
        "on": found.is_on,
        "unread": [each._asdict() for each in (*found.here, *found.elsewhere)],
        "importable": found.importable._asdict() if found.importable else None,
        "without_model": found.without_reader,
    }


def summary_record(done: Summary) -> dict[str, Any]:
    """Return a summary as JSON."""
    return {
        "read": done.prompts,
        "tokens": done.tokens,
        "memos": [records.memo(each.memo) | {"times": each.times} for each in done.findings],
        "unread": done.left.prompts,
        "without_model": done.left.without_reader,
        "capped": done.is_capped,
        "failures": done.failures,
    }


def _choices() -> Choices:
    return load_settings(os.environ).choices


def _import_caller(caller: Caller) -> Caller:
    """Return the caller as `import --claude` has it, so that a later import knows these turns."""
    origin = caller.origin._replace(source=Source.IMPORT, door="cli", client="", conversation="")
    return caller._replace(origin=origin)


def _new_importer(caller: Caller) -> Importer:
    return Importer(caller, load_settings(os.environ), here=False, everywhere=False)


def _importable(caller: Caller, reader: Reader | None) -> Workload | None:
    """Return the prompts that importing this project's transcripts would add, if there are any."""
    if not reader:
        return None
    importer = _new_importer(_import_caller(caller))
    lengths = []
    for row in claude_home.read_project(os.environ, caller.folder):
        if isinstance(turn := row.item, ImportRow):
            is_prompt = turn.draft.metadata.get("speaker") == turns.PERSON
            if is_prompt and importer.would_store(turn):
                lengths.append(len(turn.draft.content))
    if not lengths:
        return None
    tokens = request.estimate(lengths)
    return Workload(caller.project.name, reader.description, len(lengths), tokens)
