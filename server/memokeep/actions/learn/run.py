"""One run of the reader: batch after batch, alone, within the day's tokens, and losing nothing."""

import os
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from memokeep import clock, files
from memokeep.actions import trouble
from memokeep.actions.caller import Caller
from memokeep.actions.learn import backlog, request, statements, storing
from memokeep.actions.learn.backlog import Queue, ReaderFor
from memokeep.actions.learn.request import Request
from memokeep.actions.learn.storing import Learned
from memokeep.actions.learn.usage import Usage
from memokeep.errors import Busy, ModelUnavailable, Refused, StoreUnavailable, UnusableAnswer
from memokeep.memo import id_for
from memokeep.settings import Choices
from memokeep.store.readings import UnreadPrompt
from memokeep.templates import instructions, notices

# A prompt that a model keeps failing on goes into ever smaller batches, and then waits for the
# person to run `learn`, so that it cannot hold up the others or use up their tokens.
_BACKGROUND_TRIES = 4
_SMALLEST_BATCH = 4
_UNUSABLE_IN_A_ROW = 3
_LEASE = 1800 * clock.SECOND  # Longer than any one call to a model, with its retries.
_BUSY = "Another process is reading the journal. Try again once it has finished."


@dataclass
class Run:
    """What to read, and then what came of it."""

    caller: Caller
    choices: Callable[[], Choices]  # Read anew for each batch, as the person may withdraw.
    reader_for: ReaderFor
    everywhere: bool = False
    is_background: bool = False  # Nobody is waiting for the result.
    seconds: float = float("inf")  # No batch begins later than this.
    on_progress: Callable[[int], object] = lambda _: None

    prompts: int = 0
    tokens: int = 0
    learned: list[Learned] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    is_capped: bool = False


def learn(run: Run) -> None:
    """Read the unread prompts, and fill in the run. Raises Busy if another process is at it."""
    if not run.choices().learn:
        raise Refused(notices.NEEDS_A_YES)
    deadline = time.monotonic() + run.seconds
    with _exclusively(run):
        usage = Usage(run.caller.home)
        failed = {name for name in usage.failures if run.is_background and usage.is_pausing(name)}
        for queue in backlog.backlog(run.caller, run.reader_for, everywhere=run.everywhere).queues:
            if queue.reader.name in failed or run.is_capped:
                continue
            try:
                _read_queue(run, queue, usage, deadline)
            except ModelUnavailable as error:
                failed.add(queue.reader.name)
                run.failures.append(str(error))
                failure = usage.note_failure(queue.reader.name, str(error))
                if run.is_background and failure.times == 1:
                    message = notices.READER_FAILED.format(cause=error)
                    trouble.leave_for_next_start(run.caller.home, message)


def _read_queue(run: Run, queue: Queue, usage: Usage, deadline: float) -> None:
    waiting = sorted(queue.prompts, key=lambda prompt: prompt.failures)
    if run.is_background:
        waiting = [prompt for prompt in waiting if prompt.failures < _BACKGROUND_TRIES]
    unusable: list[UnusableAnswer] = []
    while waiting and time.monotonic() < deadline and len(unusable) < _UNUSABLE_IN_A_ROW:
        caller = _caller_for(run.caller, queue)
        if not (run.choices().learn and caller) or (
            run.is_background and not backlog.is_worth_a_call(caller, waiting)
        ):
            break
        _renew_lease(run.caller)
        batch = request.build(caller, _next_ids(waiting))
        if batch.exchanges and usage.today + batch.tokens > run.choices().learn_daily_tokens:
            run.is_capped = True
            break
        try:
            _read_batch(run, caller, queue, batch, usage)
            unusable.clear()
        except UnusableAnswer as error:
            caller.store.readings.mark_failed(batch.covered)
            unusable.append(error)
        waiting = [prompt for prompt in waiting if prompt.id not in batch.covered]
        run.on_progress(len(batch.covered))
    if unusable:
        raise unusable[-1]


def _read_batch(run: Run, caller: Caller, queue: Queue, batch: Request, usage: Usage) -> None:
    if batch.exchanges:
        reader, cost = queue.reader, batch.tokens
        usage.spend(cost)  # Beforehand, so that a call that is cut off counts too.
        try:
            answer = reader.ask(instructions.READ, batch.data, instructions.READ_SCHEMA)
            cost = answer.tokens or cost
        except ModelUnavailable as error:
            cost *= isinstance(error, UnusableAnswer)
            raise
        finally:
            usage.spend(cost - batch.tokens)
            run.tokens += cost
        found = statements.checked(batch, answer.fields)
        run.learned += storing.store_all(caller, found, batch.memos, reader.name)
        usage.note_success(reader.name)
    caller.store.readings.mark_read(batch.covered)
    run.prompts += len(batch.covered)


def _next_ids(waiting: Sequence[UnreadPrompt]) -> list[str]:
    failures = waiting[0].failures
    size = max(request.BATCH_PROMPTS >> failures, _SMALLEST_BATCH)
    return [prompt.id for prompt in waiting[:size] if prompt.failures == failures]


def _caller_for(caller: Caller, queue: Queue) -> Caller | None:
    """Move the caller to a queue's project, unless that has been switched off meanwhile."""
    caller = caller._replace(namespace=queue.namespace)
    if queue.project is None:
        return caller
    project = caller.store.projects.all().get(queue.project)
    if not (project and project.enabled and project.journal):
        return None
    # Another project's files are not at hand, so its memos get no anchors.
    return caller._replace(
        project=project, folder=caller.folder * (project.id == caller.project.id)
    )


@contextmanager
def _exclusively(run: Run) -> Iterator[None]:
    """Keep other readers out: those of this home by a file lock, and other machines' by a lease."""
    caller, wait = run.caller, None if run.seconds == float("inf") else run.seconds
    try:
        lock = files.lock(os.path.join(caller.home, "run", "reader.lock"), wait)
    except BlockingIOError:
        raise Busy(_BUSY) from None
    with lock:
        _renew_lease(caller)
        try:
            yield
        finally:
            with suppress(StoreUnavailable):
                _renew_lease(caller, length=0)


def _renew_lease(caller: Caller, length: int = _LEASE) -> None:
    store, key = caller.store, f"reader {id_for(caller.namespace)}"
    if store.is_file:
        return
    this_home = id_for(socket.gethostname(), caller.home)
    with store.writing():
        holder, _, until = (store.requests.outcome(key) or "").partition(" ")
        if holder not in ("", this_home) and int(until) > clock.now():
            raise Busy(_BUSY)
        store.requests.note(key, clock.now(), f"{this_home} {clock.now() + length}")
