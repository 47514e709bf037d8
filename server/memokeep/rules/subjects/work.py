"""Reads a conversation as pieces of work: what was asked, on what terms, and how far it got.

Limits and what is left to do are found by their words, in English. They are only ever quoted, so a
miss leaves a sentence out, and a false find adds a true one.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile, islice
from typing import NamedTuple

from memokeep.memo import Memo
from memokeep.rules import word_lists
from memokeep.rules.english import sentences
from memokeep.rules.english.sentences import Form
from memokeep.rules.subjects import likeness, stretches, subject_of
from memokeep.rules.subjects.stretches import Exchange
from memokeep.text import excerpts

_WORDS = word_lists.load(__file__, "work.txt")
_CHORES = subject_of(" ".join(_WORDS["chores"]))
_HANDING_IN = subject_of("commit push")
_SAME_WORK = 0.15  # The likeness of a stretch that returns to earlier work.
_DISCUSSION = 3  # With this many questions on one subject, it is no side question.
_COURTESY_CHARS = 120  # A longer reply to "thanks" or "ok" has something to say.
_READ_CHARS = 4000
_LISTED_ITEMS = 6
_LONGEST_LIMIT = 250  # Characters. A longer sentence is mostly pasted output.


class Work(NamedTuple):
    """The exchanges on one task, without side questions. The first has the request."""

    exchanges: list[Exchange]

    @property
    def request(self) -> Memo:
        """Return the turn that opened it."""
        return self.exchanges[0].turns[0]

    @property
    def last(self) -> Memo:
        """Return its last turn."""
        return self.exchanges[-1].turns[-1]

    @property
    def prompts(self) -> list[Memo]:
        """List the later prompts that say something, oldest first."""
        later = (each.prompt for each in self.exchanges[1:] if not _is_side_question(each))
        return [turn for turn in later if turn and not _is_routine(turn.content)]

    @property
    def reports(self) -> list[Memo]:
        """List the last reply that says how the task went, and a later "Done." or "Pushed."."""
        answered = [each for each in self.exchanges[::-1] if each.reply and not _is_courtesy(each)]
        chosen = [*islice(filter(_is_full, answered), 1), *answered[:1]]
        return list({each.turns[-1].id: each.turns[-1] for each in chosen}.values())

    @property
    def left(self) -> str:
        """Return what its last full report says is left to do, unless a "Done." has followed."""
        reports = self.reports
        is_done = len(reports) == 2 and _plain(reports[1].content).startswith(" done ")
        return what_is_left(reports[0].content) if reports and not is_done else ""

    @property
    def is_finished(self) -> bool:
        """Tell whether its last reply reports it as finished, or only answers a question."""
        if self.left or not self.exchanges[-1].reply:
            return False
        is_answer = _is_side_question(self.exchanges[-1]) or _is_side_question(self.exchanges[0])
        return is_answer or _has(_plain(self.last.content), "finished")


def pieces(conversation: Sequence[Memo]) -> list[Work]:
    """Return the pieces of work in a conversation, the last worked on last."""
    found: list[Work] = []
    for stretch in stretches.split(conversation):
        exchanges = stretch.exchanges
        is_discussion = sum(map(_is_side_question, exchanges)) >= _DISCUSSION
        while exchanges and not is_discussion and not _opens_work(exchanges[0]):
            # "Go on" after a side question goes on with the work before it.
            if found and not _is_side_question(exchanges[0]):
                found[-1].exchanges.append(exchanges[0])
            exchanges = exchanges[1:]
        if exchanges and found and _adds_to_work(exchanges[0]):
            found[-1].exchanges.extend(exchanges)
        elif exchanges:
            found.append(Work([*_take_same_work(found, exchanges), *exchanges]))
    return [Work(_without_last_questions(work.exchanges)) for work in found]


def questions(conversation: Sequence[Memo]) -> list[Work]:
    """Return each side question of a conversation as if it were a piece of work."""
    exchanges = (each for stretch in stretches.split(conversation) for each in stretch.exchanges)
    return [Work([each]) for each in exchanges if _is_side_question(each)]


def limits_in(prompt: str) -> list[str]:
    """Return the sentences of a prompt that limit how its task may be done."""
    prompt = prompt[:_READ_CHARS]
    return [
        prompt[each.start : each.end]
        for each in sentences.split(prompt)
        if each.form in (Form.PROSE, Form.ITEM)
        and len(each.words) <= _LONGEST_LIMIT
        and not each.words.endswith("?")
        and _is_limit(each.words)
    ]


def what_is_left(reply: str) -> str:
    """Return the part of a reply that says what is left to do, with any list below it, or ""."""
    reply = reply[-_READ_CHARS:]
    parts = [each for each in sentences.split(reply) if each.form is not Form.FENCE]
    chosen: list[int] = []
    for at, part in enumerate(parts):
        is_listed = part.form is Form.ITEM and chosen[-1:] == [at - 1]
        if (is_listed and len(chosen) <= _LISTED_ITEMS) or _says_what_is_left(part.words):
            chosen.append(at)
    return " ".join(reply[parts[at].start : parts[at].end] for at in chosen)


def _is_limit(sentence: str) -> bool:
    clauses = re.split(r"[,;:(—]| - | but | and ", sentence)
    return any(map(_opens_limit, clauses)) or _has(_plain(sentence), "makes a limit")


def _opens_limit(clause: str) -> bool:
    opening = f" {' '.join(_after(_plain(clause).split(), 'before a clause'))} "
    return _opens_with(opening, "opens a limit") and not _opens_with(opening, "no limit")


def _says_what_is_left(sentence: str) -> bool:
    plain = _plain(sentence)
    if sentence.endswith("?") or _has(plain, "nothing left"):
        return False
    return (
        "[ ]" in sentence
        or _has(plain, "says what is left")
        or _opens_with(plain, "opens what is left")
        or plain.endswith(tuple(f" {each} " for each in _WORDS["ends what is left"]))
    )


def _take_same_work(found: list[Work], exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Remove the earlier work that some exchanges return to, if any, and return its exchanges."""
    subject = exchanges[0].subject
    for work in found[:-1]:  # The stretches have already parted it from the last.
        if likeness(subject, work.exchanges[0].subject) >= _SAME_WORK:
            found.remove(work)
            return work.exchanges
    return []


def _without_last_questions(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Drop the questions and thanks that follow work, so that its outcome stays the last word."""
    real = [at for at, each in enumerate(exchanges) if not _is_aside(each)]
    return list(exchanges[: real[-1] + 1] if real else exchanges)


def _is_aside(exchange: Exchange) -> bool:
    return _is_side_question(exchange) or _is_courtesy(exchange)


def _opens_work(exchange: Exchange) -> bool:
    """Tell whether an exchange can open work. Without its prompt, a reply stands for it."""
    is_routine = _is_routine(exchange.turns[0].content) and not _has_edits(exchange)
    return bool(excerpts.gist(exchange.turns[0].content)) and not (
        is_routine or _is_side_question(exchange)
    )


def _adds_to_work(exchange: Exchange) -> bool:
    """Tell whether a prompt only amends or limits the work in hand, whatever words it brings."""
    text = exchange.turns[0].content
    return stretches.follows_up(exchange) or _opens_limit(text[:_LONGEST_LIMIT])


def _is_side_question(exchange: Exchange) -> bool:
    """Tell whether a prompt only asks, and its reply changed nothing and left nothing to do."""
    if not exchange.prompt or _has_edits(exchange):
        return False
    parts = sentences.split(exchange.prompt.content[:_READ_CHARS])
    if not (parts and len(parts) <= 2 and _only_asks(parts[-1].words)):
        return False
    return not (exchange.reply and what_is_left(exchange.reply.content))


def _is_full(exchange: Exchange) -> bool:
    """Tell whether a reply reports on the task, and not only that a step or a chore is done."""
    text = exchange.turns[-1].content
    asked = subject_of(exchange.turns[0].content[:_COURTESY_CHARS])
    is_handed_in = exchange.prompt and asked & _HANDING_IN and asked <= _CHORES
    return bool(what_is_left(text) or (excerpts.gist(text) and not is_handed_in))


def _is_courtesy(exchange: Exchange) -> bool:
    """Tell whether an exchange is no more than thanks or a greeting, and its answer."""
    prompt, reply = exchange.prompt, exchange.reply
    if not prompt or _has_edits(exchange) or not _has(_plain(prompt.content[:200]), "courtesies"):
        return False
    return _is_routine(prompt.content) and (not reply or len(reply.content) <= _COURTESY_CHARS)


def _only_asks(sentence: str) -> bool:
    words = _after(_plain(sentence).split(), "before a question")
    if " ".join(words[:2]) in _WORDS["polite orders"]:
        return False
    return sentence.endswith(("?", "？")) or (bool(words) and words[0] in _WORDS["questions"])


def _is_routine(prompt: str) -> bool:
    """Tell whether a prompt is filler or a chore, such as "go on" or "commit and push"."""
    subject = subject_of(excerpts.gist(prompt))
    return not subject or subject <= _CHORES


def _has_edits(exchange: Exchange) -> bool:
    return any(turn.metadata.get("files") for turn in exchange.turns)


def _plain(text: str) -> str:
    """Return a text's words in lower case, with a space on each side of each."""
    return " ".join(["", *re.findall(r"[^\W\d_]+", text.lower()), ""])


def _has(plain: str, name: str) -> bool:
    return any(f" {phrase} " in plain for phrase in _WORDS[name])


def _opens_with(plain: str, name: str) -> bool:
    return any(plain.startswith(f" {phrase} ") for phrase in _WORDS[name])


def _after(words: list[str], name: str) -> list[str]:
    return list(dropwhile(_WORDS[name].__contains__, words))
