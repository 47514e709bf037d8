"""What ranking needs of every passage, held in arrays and kept in step with the store.

Arrays are indexed by passage id. Each refresh reads only what is new, so a write by another
process shows at the next search without a reload. A large store keeps a copy of the arrays, from
which a new process starts.
"""

import json
from collections import OrderedDict
from functools import cached_property
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memokeep.memo import Filter
from memokeep.store.index import Index, Position, is_memos_only
from memokeep.text import words

Ids = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Sketches = list[NDArray[np.uint64]]  # One array for each word of the sign bits.

_PAGE = 1000  # Rows read at a time. Python keeps much of the memory that a larger page took.
# A passage is two rows, which take 4 µs to read. In the saved arrays it takes 83 bytes.
_LEAST_SAVED, _MOST_UNSAVED = 20_000, 10_000
_FILTERS_KEPT, _FILTERS_WITH_SKETCHES = 16, 4  # One prompt searches by meaning with up to four.
_TERMS_KEPT, _POSTINGS_KEPT = 4000, 1_000_000  # A posting takes 4 bytes.
_NO_IDS = np.zeros(0, np.int32)
_COLUMNS = (
    "memo",
    "length",
    "said_at",
    "conversation",
    "speaker",
    "before",
    "after",
    "cues",
    "embedded",
    "sketches",
)


class View:
    """What one filter lets through, as of a position in the store and a time."""

    def __init__(self, filters: Filter, mask: Mask, position: Position, at: int) -> None:
        self.is_memos_only = is_memos_only(filters)
        self.mask, self.position, self.at = mask, position, at
        self._sketches: Sketches | None = None

    @cached_property
    def ids(self) -> Ids:
        """Return the visible passages, in order."""
        return np.flatnonzero(self.mask)

    def sketches(self, catalog: "Catalog") -> Sketches:
        """Return the sketches of the visible passages, which a search then reads in one run."""
        if self._sketches is None:
            self._sketches = [row.take(self.ids) for row in catalog.sketches]
        return self._sketches

    def drop_sketches(self) -> None:
        """Free the copy of the sketches, which takes 48 bytes for each visible passage."""
        self._sketches = None


class Catalog:
    """The facts about each passage, as one array for each of `_COLUMNS`.

    Passage 0 does not exist, so 0 also means "no neighbour", "no speaker" and "no conversation".
    """

    def __init__(self, index: Index, model: str) -> None:
        self.index = index
        self.model = model
        self._clear()

    def _clear(self) -> None:
        self.memo, self.length, self.conversation, self.speaker, self.before, self.after = (
            np.zeros(1, np.int32) for _ in range(6)
        )
        self.said_at = np.zeros(1, np.int64)
        self.cues = np.zeros(1, np.int16)
        self.embedded = np.zeros(1, np.bool_)
        self.sketches = np.zeros((0, 1), np.uint64)  # One row per word of the sign bits.
        self._speakers: dict[str, int] = {}
        self._names: dict[str, list[int]] = {}
        self._conversations: dict[str, int] = {}
        self._last_turn: dict[int, int] = {}
        self._position = Position(0, 0, 0)
        self._unsaved = 0  # Rows that were read one by one.
        self._views: OrderedDict[Filter, View] = OrderedDict()
        self._postings: OrderedDict[tuple[str, bool], tuple[Ids, int]] = OrderedDict()
        self._posting_count = 0

    @property
    def size(self) -> int:
        """Return the length of each array, which is the highest passage id plus one."""
        return len(self.memo)

    @property
    def conversations(self) -> int:
        """Return how many conversations there are."""
        return len(self._conversations)

    def refresh(self) -> None:
        """Read what is new in the store. Call inside one transaction with the reads that follow."""
        position = self.index.position()
        if position.generation != self._position.generation:
            self._load(position.generation)
        if position.revision != self._position.revision:
            while rows := self.index.traits(self.size - 1, _PAGE):
                self._add_passages(rows)
                self._unsaved += len(rows)
        last = self._position.vector
        read_sketches = self.index.vectors.sketches
        while last != position.vector and (vectors := read_sketches(self.model, last, _PAGE)):
            last = vectors[-1][0]
            self._add_sketches(vectors)
            self._unsaved += len(vectors)
        self._position = position

    def waiting(self) -> list[int]:
        """Return the passages that lack a vector, oldest first."""
        found: list[int] = np.flatnonzero((self.memo > 0) & ~self.embedded).tolist()
        return found

    def view(self, filters: Filter, now: int) -> View:
        """Return the passages that a filter lets through. Recent filters are cached."""
        if filters.since is not None or filters.until is not None:  # Seldom the same twice.
            mask = self.view(filters._replace(since=None, until=None), now).mask
            if filters.since is not None:
                mask = mask & (self.said_at >= filters.since)
            if filters.until is not None:
                mask = mask & (self.said_at <= filters.until)
            return View(filters, mask, self._position, now)
        view = self._views.pop(filters, None)
        if view is None or now < view.at:
            mask = np.zeros(self.size, np.bool_)
            mask[_parse_ids(self.index.visible_passages(filters, now))] = True
            view = View(filters, mask, self._position, now)
        elif (
            changed := self.index.recheck(filters, now, view.position.revision, view.at)
        ) or view.position != self._position:
            mask = _grown(view.mask, self.size)
            for passage, shown in changed:
                mask[passage] = shown
            view = View(filters, mask, self._position, now)
        view.at = now
        self._views[filters] = view
        for older in list(self._views.values())[:-_FILTERS_WITH_SKETCHES]:
            older.drop_sketches()
        if len(self._views) > _FILTERS_KEPT:
            self._views.popitem(last=False)
        return view

    def passages_with(self, term: str, view: View) -> Ids:
        """Return the visible passages that hold a term or another form of it, in order."""
        ids = self._postings_of(term, view.is_memos_only)
        return ids[view.mask.take(ids)]

    def _postings_of(self, term: str, memos_only: bool) -> Ids:
        ids, seen = self._postings.pop((term, memos_only), (_NO_IDS, 1))
        if seen < self.size and (
            listed := self.index.postings(term, seen - 1, memos_only=memos_only)
        ):
            new = _parse_ids(listed)
            ids = np.concatenate([ids, new])
            self._posting_count += len(new)
        while self._postings and (
            len(self._postings) >= _TERMS_KEPT or self._posting_count > _POSTINGS_KEPT
        ):
            self._posting_count -= len(self._postings.popitem(last=False)[1][0])
        self._postings[term, memos_only] = ids, self.size
        return ids

    def speakers_named(self, term: str) -> list[int]:
        """Return the numbers of the speakers whose name holds a term."""
        return self._names.get(term, [])

    def save(self) -> None:
        """Save the arrays in the store, if that would spare a new process much reading."""
        if self.size < _LEAST_SAVED or self._unsaved < _MOST_UNSAVED:
            return
        if self.index.position().generation != self._position.generation:
            return
        state = [self._position, list(self._speakers), list(self._conversations)]
        arrays = {name: getattr(self, name) for name in _COLUMNS}
        np.savez(
            saved := BytesIO(), state=np.frombuffer(json.dumps(state).encode(), np.uint8), **arrays
        )
        embedded = int(np.count_nonzero(self.embedded))
        self.index.vectors.save_catalog(
            self.model, self._position.generation, embedded, saved.getvalue()
        )
        self._unsaved = 0

    def _load(self, generation: int) -> None:
        """Start from the saved arrays if there are any, and otherwise from nothing."""
        self._clear()
        if not (saved := self.index.vectors.saved_catalog(self.model, generation)):
            return
        try:
            arrays = dict(np.load(BytesIO(saved)))
        except Exception:  # Damaged, and so read from the passages and saved again.
            return
        position, speakers, conversations = json.loads(arrays["state"].tobytes())
        for name in _COLUMNS:
            setattr(self, name, arrays.pop(name).copy())  # With no base, for `_grown`.
        for speaker in speakers:
            self._speaker_number(speaker)
        self._conversations = {name: number for number, name in enumerate(conversations, 1)}
        last_turns = np.flatnonzero((self.conversation > 0) & (self.after == 0))
        self._last_turn = dict(
            zip(self.conversation[last_turns].tolist(), last_turns.tolist(), strict=True)
        )
        self._position = Position(*position)

    def _speaker_number(self, speaker: str) -> int:
        if speaker not in self._speakers:
            self._speakers[speaker] = len(self._speakers) + 1
            # "User" and "assistant" in a query about software seldom mean who was speaking.
            for term in set(words.query_terms(speaker)) - {"user", "assistant"}:
                self._names.setdefault(term, []).append(self._speakers[speaker])
        return self._speakers[speaker]

    def _add_passages(self, rows: list[tuple[int, int, int, int, str | None, str | None]]) -> None:
        size = rows[-1][0] + 1
        for name in _COLUMNS:
            setattr(self, name, _grown(getattr(self, name), size))
        passages, memos, lengths, times, conversations, speakers = map(
            list, zip(*rows, strict=True)
        )
        self.memo[passages], self.length[passages], self.said_at[passages] = memos, lengths, times
        for passage, conversation, speaker in zip(passages, conversations, speakers, strict=True):
            if speaker:
                self.speaker[passage] = self._speaker_number(speaker)
            if conversation:
                number = self._conversations.setdefault(conversation, len(self._conversations) + 1)
                self.conversation[passage] = number
                if previous := self._last_turn.get(number):
                    self.before[passage], self.after[previous] = previous, passage
                self._last_turn[number] = passage

    def _add_sketches(self, rows: list[tuple[int, int, int, bytes]]) -> None:
        passages = [row[1] for row in rows]
        bits = np.frombuffer(b"".join(row[3] for row in rows), np.uint64).reshape(len(rows), -1)
        if not len(self.sketches):
            self.sketches = np.zeros((bits.shape[1], self.size), np.uint64)
        self.sketches[:, passages] = bits.T
        self.cues[passages] = [row[2] for row in rows]
        self.embedded[passages] = True


def _parse_ids(listed: str) -> Ids:
    return np.fromstring(listed, np.int32, sep=",") if listed else _NO_IDS


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """Return an array lengthened with zeros, as the start of a longer one that it can grow into."""
    if array.shape[-1] == size:
        return array
    whole = array.base
    if not isinstance(whole, np.ndarray) or whole.shape[-1] < size:
        whole = np.zeros((*array.shape[:-1], size + size // 16 + _PAGE), array.dtype)
        whole[..., : array.shape[-1]] = array
    return whole[..., :size]
