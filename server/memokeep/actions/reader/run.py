"""Running the reader: one process at a time sends batches, within the day's token cap.

A prompt counts as read only once its statements are stored, so a run that is cut off loses nothing.
"""

import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field

from memokeep import clock, paths
from memokeep.actions import errorlog
from memokeep.actions.caller import Caller
from memokeep.actions.reader import backlog, request, statements, storing
from memokeep.actions.reader.backlog import PromptQueue, ReaderFor
from memokeep.actions.reader.request import Request
from memokeep.actions.reader.storing import StoredStatement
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
_MAX_UNUSABLE_IN_A_ROW = 3
_LEASE = 1800 * clock.SECOND  # Longer than any one call to a model, with its retries.
_HANDOVER_SECONDS = 1
_BUSY = "Another process is reading the journal. Try again once it has finished."


@dataclass
class Run:
    """The options of one run of the reader, and its results, which `learn` fills in."""

    caller: Caller
    choices: Callable[[], Choices]  # Read anew for each batch, as the person may switch it off.
    reader_for: ReaderFor
    everywhere: bool = False
    is_background: bool = False  # Nobody is waiting for the result.
    seconds: float = float("inf")  # No batch begins later than this.
    on_progress: Callable[[int], object] = lambda _: None  # Gets each batch's count of prompts.

    prompts: int = 0
    tokens: int = 0
    learned: list[StoredStatement] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    is_capped: bool = False


def learn(run: Run) -> None:
    """Read the unread prompts, and fill in the run. Raises Busy if another process is reading."""
    if not run.choices().learn:
        raise Refused(notices.NEEDS_A_YES)
    deadline = time.monotonic() + run.seconds
    with _reader_lock(run):
        usage = Usage(run.caller.home)
        _read_backlog(run, usage, deadline)
        if run.is_background and run.is_capped and not usage.is_capped:
            message = notices.READER_IS_CAPPED.format(cap=run.choices().learn_daily_tokens)
            errorlog.queue_notice(run.caller.home, runnable(message))
        if run.is_capped or run.tokens:
            usage.record_capped(run.is_capped)


def is_running(home: str) -> bool:
    """Tell whether a process of this home is reading now."""
    with suppress(BlockingIOError), files.lock(_lock_path(home, "reader"), 0):
        return False
    return True


def _read_backlog(run: Run, usage: Usage, deadline: float) -> None:
    """Read each queue in turn. A model that fails is not asked again in this run."""
    skipped_models = set()
    if run.is_background:
        skipped_models = {model for model in usage.failures if usage.is_paused(model)}
    unread = backlog.find_backlog(run.caller, run.reader_for, everywhere=run.everywhere)
    for queue in unread.queues:
        model = queue.reader.name
        if model in skipped_models or run.is_capped:
            continue
        try:
            _read_queue(run, queue, usage, deadline)
        except ModelUnavailable as error:
            # If other batches were read, the model works and only this one was hard.
            was_one_hard_batch = isinstance(error, UnusableAnswer) and run.prompts > 0
            if not was_one_hard_batch:
                skipped_models.add(model)
            _record_failure(run, usage, model, str(error))
        except Exception as error:  # Without a pause, each start would pay for the batch anew.
            _record_failure(run, usage, model, errorlog.cause_of(error))
            raise


def _read_queue(run: Run, queue: PromptQueue, usage: Usage, deadline: float) -> None:
    """Read batches until the queue, the time or the tokens run out, or the person opts out.

    Raises UnusableAnswer if the answer to the last batch was unusable.
    """
    waiting = sorted(queue.prompts, key=lambda prompt: prompt.failures)
    if run.is_background and usage.today:
        waiting = [prompt for prompt in waiting if prompt.failures < _BACKGROUND_TRIES]
    unusable: list[UnusableAnswer] = []
    while waiting and time.monotonic() < deadline and len(unusable) < _MAX_UNUSABLE_IN_A_ROW:
        caller = _caller_for(run.caller, queue)
        if not (run.choices().learn and caller):
            break
        if run.is_background and not backlog.is_worth_a_call(caller, waiting):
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


def _read_batch(run: Run, caller: Caller, queue: PromptQueue, batch: Request, usage: Usage) -> None:
    """Send a batch to its model, store the statements in the answer, and mark it as read."""
    if batch.exchanges:
        reader = queue.reader
        cost = estimate = batch.tokens
        usage.spend(estimate)  # Beforehand, so that a call that is cut off counts too.
        try:
            answer = reader.ask(instructions.READ, batch.data, instructions.READ_SCHEMA)
            cost = answer.tokens or estimate
        except UnusableAnswer as error:
            cost = error.tokens or estimate
            raise
        except ModelUnavailable:
            cost = 0
            raise
        finally:
            usage.spend(cost - estimate)
            run.tokens += cost
        quoted = statements.parse_answer(batch, answer.fields)
        run.learned += storing.store_all(caller, quoted, batch.memos, reader.name)
        usage.record_success(reader.name)
    caller.store.readings.mark_read(batch.covered)
    run.prompts += len(batch.covered)


def _next_batch(caller: Caller, waiting: Sequence[UnreadPrompt], tokens: int) -> Request | None:
    """Build the largest request from the first prompts that costs at most so many tokens.

    Its prompts have all failed equally often, and each failure halves the size of the batch.
    """
    failures = waiting[0].failures
    size = max(request.BATCH_PROMPTS // 2**failures, _SMALLEST_BATCH)
    ids = [prompt.id for prompt in waiting[:size] if prompt.failures == failures]
    while ids:
        batch = request.build(caller, ids)
        if batch.tokens <= tokens or not batch.exchanges:
            return batch
        ids = ids[: len(ids) // 2]
    return None


def _caller_for(caller: Caller, queue: PromptQueue) -> Caller | None:
    """Move the caller to a queue's project, unless that has been switched off meanwhile."""
    caller = caller._replace(namespace=queue.namespace)
    if queue.project is None:
        return caller
    project = caller.store.projects.all().get(queue.project)
    if not (project and project.keeps_journal):
        return None
    # Another project's files are not at hand, so its memos get no anchors.
    folder = caller.folder if project.id == caller.project.id else ""
    return caller._replace(project=project, folder=folder)


def _record_failure(run: Run, usage: Usage, model: str, cause: str) -> None:
    """Log a failure and pause the model. In the background, tell the person of the first one."""
    if cause not in run.failures:
        run.failures.append(cause)
    errorlog.log(run.caller.home, f"reader: {cause}")
    failure = usage.record_failure(model, cause)
    if run.is_background and failure.times == 1:
        errorlog.queue_notice(run.caller.home, notices.READER_FAILED.format(cause=cause))


@contextmanager
def _reader_lock(run: Run) -> Iterator[None]:
    """Keep other readers out: those of this home by a file lock, and other machines' by a lease."""
    caller = run.caller
    timeout = None if run.seconds == float("inf") else run.seconds
    # One background run may wait for its turn. Any more would only pile up.
    waiting = _lock_path(caller.home, "reader-waiting")
    try:
        with files.lock(waiting, _HANDOVER_SECONDS) if run.is_background else nullcontext():
            lock = files.lock(_lock_path(caller.home, "reader"), timeout)
    except BlockingIOError:
        raise Busy(_BUSY) from None
    with lock:
        _renew_lease(caller)
        try:
            yield
        finally:
            with suppress(StoreUnavailable):
                _renew_lease(caller, length=0)


def _lock_path(home: str, name: str) -> str:
    return paths.run_file(home, f"{name}.lock")


def _renew_lease(caller: Caller, length: int = _LEASE) -> None:
    """Take or extend the lease on a shared database. Raises Busy if another machine has it."""
    store = caller.store
    if store.is_file:
        return
    key = f"reader {id_for(caller.namespace)}"
    this_home = id_for(socket.gethostname(), caller.home)
    with store.writing():
        holder, _, until = (store.key_values.get(key) or "").partition(" ")
        if holder not in ("", this_home) and int(until) > clock.now():
            raise Busy(_BUSY)
        store.key_values.put(key, clock.now(), f"{this_home} {clock.now() + length}")
