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

NO_CLIENT = "imports"  # Stands for the client of a turn that names none.
# A call costs about as much as ten prompts, so background work waits for a few of them.
_PROMPTS_WORTH_A_CALL = 10
_LONGEST_WAIT = clock.DAY
_HERMES_NAMESPACE_PREFIX = "hermes/"

# Gives the model that may read a prompt, from its client's name and its conversation's id.
ReaderFor = Callable[[str, str], Reader | None]


class PromptQueue(NamedTuple):
    """Unread prompts that can share a batch: those of one project that go to one model."""

    namespace: str
    project: str | None
    reader: Reader
    prompts: list[UnreadPrompt]

    @property
    def tokens(self) -> int:
        """Estimate the tokens that reading all these prompts takes."""
        return request.estimate([prompt.length for prompt in self.prompts])


class Backlog(NamedTuple):
    """All the prompts that are waiting to be read."""

    queues: list[PromptQueue]  # The caller's project comes first.
    unreadable: dict[str, list[int]]  # By client, the length of each prompt that no model may read.

    @property
    def without_reader(self) -> Counter[str]:
        """Count the prompts that no model may read, by client."""
        return Counter({client: len(lengths) for client, lengths in self.unreadable.items()})

    @property
    def prompts(self) -> int:
        """Count the prompts that some model may read."""
        return sum(len(queue.prompts) for queue in self.queues)


def find_backlog(caller: Caller, reader_for: ReaderFor, *, everywhere: bool) -> Backlog:
    """Collect what is unread in the caller's project, or everywhere that the journal is on."""
    projects = caller.store.projects.all()
    reader_for = cache(reader_for)
    readers: dict[str, Reader] = {}  # By their descriptions.
    grouped: dict[tuple[str, str | None, str], list[UnreadPrompt]] = defaultdict(list)
    unreadable: dict[str, list[int]] = defaultdict(list)
    for prompt in _unread(caller, everywhere):
        project = projects.get(prompt.project or "")
        if project and not project.keeps_journal:
            continue
        if reader := reader_for(prompt.client, prompt.conversation):
            readers[reader.description] = reader
            grouped[prompt.namespace, prompt.project, reader.description].append(prompt)
        else:
            unreadable[prompt.client or NO_CLIENT].append(prompt.length)
    queues = [
        PromptQueue(namespace, project_id, readers[description], prompts)
        for (namespace, project_id, description), prompts in grouped.items()
    ]
    queues.sort(key=lambda queue: queue.project != caller.project.id)
    return Backlog(queues, unreadable)


def is_worth_a_call(caller: Caller, prompts: Sequence[UnreadPrompt]) -> bool:
    """Tell whether there are enough prompts, or one that has waited long or looks lasting."""
    if len(prompts) >= _PROMPTS_WORTH_A_CALL:
        return True
    if any(prompt.said_at < clock.now() - _LONGEST_WAIT for prompt in prompts):
        return True
    turns = caller.store.memos.get([prompt.id for prompt in prompts])
    return any(lasting.looks_lasting(turn.content) for turn in turns.values())


def _unread(caller: Caller, everywhere: bool) -> Iterator[UnreadPrompt]:
    """Yield the caller's unread prompts, and with `everywhere` those of Hermes' namespaces too."""
    store = caller.store
    yield from store.readings.unread(caller.namespace, None if everywhere else caller.project.id)
    # In a shared database, other namespaces may be other people's.
    if everywhere and store.is_file and caller.namespace == DEFAULT_NAMESPACE:
        for namespace in sorted({name for name, _ in store.memos.scopes()}):
            if namespace.startswith(_HERMES_NAMESPACE_PREFIX):
                yield from store.readings.unread(namespace)
