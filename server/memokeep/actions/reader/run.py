"""One run of the reader: batch after batch, alone, within the day's tokens, and losing nothing."""

import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field

from memokeep import clock, paths
from memokeep.actions import errorlog
from memokeep.actions.caller import Caller
from memokeep.actions.reader import backlog, request, statements, storing
from memokeep.actions.reader.backlog import Queue, ReaderFor
from memokeep.actions.reader.request import Request
from memokeep.actions.reader.storing import Learned
from memokeep.actions.reader.usage import Usage
from memokeep.errors import (
    Busy,
    ModelUnavailable,
    Refused,
    StoreUnavailable,
    UnusableAnswer,
    runnable,
)
from memokeep.memo import id_for
from memokeep.settings import Choices
from memokeep.store.readings import UnreadPrompt
from memokeep.system import files
from memokeep.templates import instructions, notices

# A prompt that a model keeps failing on goes into ever smaller batches, and is then tried once a
# day, so that it cannot hold up the others or use up their tokens.
_BACKGROUND_TRIES = 4
_SMALLEST_BATCH = 4
_UNUSABLE_IN_A_ROW = 3
_LEASE = 1800 * clock.SECOND  # Longer than any one call to a model, with its retries.
_HANDOVER_SECONDS = 1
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
        for queue in backlog.find_backlog(
            run.caller, run.reader_for, everywhere=run.everywhere
        ).queues:
            if queue.reader.name in failed or run.is_capped:
                continue
            try:
                _read_queue(run, queue, usage, deadline)
            except ModelUnavailable as error:
                if not (isinstance(error, UnusableAnswer) and run.prompts):
                    failed.add(queue.reader.name)  # Else it works, and only that batch was hard.
                _note_failure(run, usage, queue.reader.name, str(error))
            except Exception as error:  # Without a pause, each start would pay for the batch anew.
                _note_failure(run, usage, queue.reader.name, errorlog.cause_of(error))
                raise
        if run.is_background and run.is_capped and not usage.is_capped:
            message = notices.READER_IS_CAPPED.format(cap=run.choices().learn_daily_tokens)
            errorlog.queue_notice(run.caller.home, runnable(message))
        if run.is_capped or run.tokens:
            usage.note_capped(run.is_capped)


def is_running(home: str) -> bool:
    """Tell whether a process of this home is reading now."""
    with suppress(BlockingIOError), files.lock(_lock(home, "reader"), 0):
        return False
    return True


def _note_failure(run: Run, usage: Usage, model: str, cause: str) -> None:
    run.failures = list(dict.fromkeys([*run.failures, cause]))
    errorlog.log(run.caller.home, f"reader: {cause}")
    if usage.note_failure(model, cause).times == 1 and run.is_background:
        errorlog.queue_notice(run.caller.home, notices.READER_FAILED.format(cause=cause))


def _read_queue(run: Run, queue: Queue, usage: Usage, deadline: float) -> None:
    waiting = sorted(queue.prompts, key=lambda prompt: prompt.failures)
    if run.is_background and usage.today:
        waiting = [prompt for prompt in waiting if prompt.failures < _BACKGROUND_TRIES]
    unusable: list[UnusableAnswer] = []
    while waiting and time.monotonic() < deadline and len(unusable) < _UNUSABLE_IN_A_ROW:
        caller = _caller_for(run.caller, queue)
        if not (run.choices().learn and caller) or (
            run.is_background and not backlog.is_worth_a_call(caller, waiting)
        ):
            break
        _renew_lease(run.caller)
        batch = _next_batch(caller, waiting, run.choices().learn_daily_tokens - usage.today)
        if not batch:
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
            cost = (error.tokens or cost) if isinstance(error, UnusableAnswer) else 0
            raise
        finally:
            usage.spend(cost - batch.tokens)
            run.tokens += cost
        found = statements.parse_answer(batch, answer.fields)
        run.learned += storing.store_all(caller, found, batch.memos, reader.name)
        usage.note_success(reader.name)
    caller.store.readings.mark_read(batch.covered)
    run.prompts += len(batch.covered)


def _next_batch(caller: Caller, waiting: Sequence[UnreadPrompt], tokens: int) -> Request | None:
    """Build the largest request from the first prompts that costs at most so many tokens."""
    failures = waiting[0].failures
    size = max(request.BATCH_PROMPTS >> failures, _SMALLEST_BATCH)
    ids = [prompt.id for prompt in waiting[:size] if prompt.failures == failures]
    while ids:
        batch = request.build(caller, ids)
        if batch.tokens <= tokens or not batch.exchanges:
            return batch
        ids = ids[: len(ids) // 2]
    return None


def _caller_for(caller: Caller, queue: Queue) -> Caller | None:
    """Move the caller to a queue's project, unless that has been switched off meanwhile."""
    caller = caller._replace(namespace=queue.namespace)
    if queue.project is None:
        return caller
    project = caller.store.projects.all().get(queue.project)
    if not (project and project.enabled and project.journal):
        return None
    # Another project's files are not at hand, so its memos get no anchors.
    folder = caller.folder if project.id == caller.project.id else ""
    return caller._replace(project=project, folder=folder)


def _lock(home: str, name: str) -> str:
    return paths.run_file(home, f"{name}.lock")


@contextmanager
def _exclusively(run: Run) -> Iterator[None]:
    """Keep other readers out: those of this home by a file lock, and other machines' by a lease."""
    caller, wait = run.caller, None if run.seconds == float("inf") else run.seconds
    # One background run may wait for its turn. Any more would only pile up.
    waiting = _lock(caller.home, "reader-waiting")
    try:
        with files.lock(waiting, _HANDOVER_SECONDS) if run.is_background else nullcontext():
            lock = files.lock(_lock(caller.home, "reader"), wait)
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
        holder, _, until = (store.key_values.get(key) or "").partition(" ")
        if holder not in ("", this_home) and int(until) > clock.now():
            raise Busy(_BUSY)
        store.key_values.put(key, clock.now(), f"{this_home} {clock.now() + length}")
