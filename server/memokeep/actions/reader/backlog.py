"""The prompts that the reader has yet to read, grouped by project and by the model they go to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.reader import request
from memokeep.llm.readers import Reader
from memokeep.memo import DEFAULT_NAMESPACE
from memokeep.rules import lasting
from memokeep.store.readings import UnreadPrompt

# A call costs about as much as ten prompts, so background work waits for a few of them.
_WORTH_A_CALL = 10
_LONGEST_WAIT = clock.DAY
_HERMES_NAMESPACES = "hermes/"

ReaderFor = Callable[[str, str], Reader | None]  # From a client's name and a conversation.


class Queue(NamedTuple):
    """Prompts that can share a batch."""

    namespace: str
    project: str | None
    reader: Reader
    prompts: list[UnreadPrompt]

    @property
    def tokens(self) -> int:
        return request.estimate([prompt.length for prompt in self.prompts])


class Backlog(NamedTuple):
    queues: list[Queue]  # The caller's project comes first.
    without_reader: Counter[str]  # How many prompts no model may read, by client.

    @property
    def prompts(self) -> int:
        return sum(len(queue.prompts) for queue in self.queues)


def find_backlog(caller: Caller, reader_for: ReaderFor, *, everywhere: bool) -> Backlog:
    """Collect what is unread in the caller's project, or everywhere that the journal is on."""
    projects, reader_for = caller.store.projects.all(), cache(reader_for)
    grouped: dict[tuple[str, str | None, str], list[UnreadPrompt]] = defaultdict(list)
    readers, without_reader = {}, Counter[str]()
    for prompt in _unread(caller, everywhere):
        project = projects.get(prompt.project or "")
        if project and not (project.enabled and project.journal):
            continue
        if reader := reader_for(prompt.client, prompt.conversation):
            readers[reader.description] = reader
            grouped[prompt.namespace, prompt.project, reader.description].append(prompt)
        else:
            without_reader[prompt.client or "imports"] += 1
    queues = [Queue(key[0], key[1], readers[key[2]], its) for key, its in grouped.items()]
    queues.sort(key=lambda queue: queue.project != caller.project.id)
    return Backlog(queues, without_reader)


def is_worth_a_call(caller: Caller, prompts: Sequence[UnreadPrompt]) -> bool:
    """Tell whether there are enough prompts, or one that has waited long or looks lasting."""
    if len(prompts) >= _WORTH_A_CALL or any(
        p.said_at < clock.now() - _LONGEST_WAIT for p in prompts
    ):
        return True
    turns = caller.store.memos.get([prompt.id for prompt in prompts])
    return any(lasting.looks_lasting(turn.content) for turn in turns.values())


def _unread(caller: Caller, everywhere: bool) -> Iterator[UnreadPrompt]:
    store = caller.store
    yield from store.readings.unread(caller.namespace, None if everywhere else caller.project.id)
    # In a shared database, other namespaces may be other people's.
    if everywhere and store.is_file and caller.namespace == DEFAULT_NAMESPACE:
        for namespace in sorted({name for name, _ in store.memos.scopes()}):
            if namespace.startswith(_HERMES_NAMESPACES):
                yield from store.readings.unread(namespace)
