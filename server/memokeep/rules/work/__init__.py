"""Reads a conversation as pieces of work: what was asked, and how far it got."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from memokeep.memo import Memo
from memokeep.rules.subjects import likeness, stretches, subject_of, weight
from memokeep.rules.subjects.stretches import Exchange
from memokeep.rules.work import wording
from memokeep.text import excerpts

_SAME_WORK = 0.15  # The likeness of a stretch that returns to earlier work.
_DISCUSSION = 3  # With this many questions on one subject, they are no side questions.
_REMARK_CHARS = 120  # A longer reply to "thanks" or "brb" has something to say.
_REPLIES_LEFT_LASTS = 6  # What a reply left to do is taken to stand for this many more.


class Kind(Enum):
    """What an exchange does for the work."""

    REQUEST = auto()  # It asks for something, or reports something, with a subject of its own.
    STEP = auto()  # "Go on", "yes" or a chore.
    QUESTION = auto()
    CHAT = auto()


class Work(NamedTuple):
    """The exchanges on one task, without chat and side questions. The first has the request."""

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
    def files(self) -> list[str]:
        """List the files that were edited for it, the latest last."""
        return [path for each in self.exchanges for path in each.turns[-1].files]

    @property
    def prompts(self) -> list[Memo]:
        """List the later prompts that say something, oldest first."""
        later = filter(None, (each.prompt for each in self.exchanges[1:]))
        return [turn for turn in later if not wording.is_routine(turn.content)]

    @property
    def reports(self) -> list[Memo]:
        """List the last reply that says how the task went, and a later "Done." or "Pushed."."""
        answered = [each for each in self.exchanges[::-1] if each.reply]
        chosen = [*islice(filter(_reports_on_task, answered), 1), *answered[:1]]
        return list({each.turns[-1].id: each.turns[-1] for each in chosen}.values())

    @property
    def unfinished(self) -> Memo | None:
        """Return the last reply that says what is left to do, unless a later one ends the work."""
        replies = filter(None, (each.reply for each in self.exchanges[::-1]))
        for reply in islice(replies, _REPLIES_LEFT_LASTS):
            if wording.what_is_left(reply.content):
                return reply
            if wording.reports_the_end(reply.content):
                break
        return None

    @property
    def is_finished(self) -> bool:
        """Tell whether its last reply reports a result with nothing left, or is an answer."""
        if self.unfinished or not self.exchanges[-1].reply:
            return False
        return wording.reports_a_result(self.last.content) or _is_question(self.exchanges[-1])


def pieces(conversation: Sequence[Memo]) -> list[Work]:
    """Return the pieces of work in a conversation, the one in hand last."""
    found: list[Work] = []
    question = None  # The exchange before, if that was a side question.
    for stretch in stretches.split(conversation):
        is_discussion = sum(map(_is_question, stretch.exchanges)) >= _DISCUSSION
        is_new_subject = True
        for exchange in stretch.exchanges:
            current = found[-1] if found else None
            kind = _kind(exchange, current)
            if kind is Kind.QUESTION and is_discussion:
                kind = Kind.REQUEST
            if kind is Kind.STEP and question and _acts_on_answer(exchange, question, current):
                found.append(Work([question, exchange]))
            elif kind is Kind.REQUEST and (
                not current or (is_new_subject and not _adds_to(current, exchange))
            ):
                found.append(Work([*_take_same_work(found, exchange), exchange]))
            elif kind in (Kind.REQUEST, Kind.STEP) and current:
                current.exchanges.append(exchange)
            elif kind is Kind.STEP and (exchange.turns[-1].files or Work([exchange]).unfinished):
                found.append(Work([exchange]))  # "Go on" with the work of another conversation.
            is_new_subject &= kind is not Kind.REQUEST
            question = exchange if kind is Kind.QUESTION else None
    return _with_work_in_hand_last(found)


def questions(conversation: Sequence[Memo]) -> list[Work]:
    """Return each question of a conversation as if it were a piece of work."""
    exchanges = (each for stretch in stretches.split(conversation) for each in stretch.exchanges)
    return [Work([each]) for each in exchanges if _is_question(each)]


def _kind(exchange: Exchange, current: Work | None) -> Kind:
    prompt, reply = exchange.turns[0].content, exchange.reply
    is_remark = not reply or (len(reply.content) <= _REMARK_CHARS and _is_idle(reply))
    if wording.is_routine(prompt):
        return Kind.CHAT if is_remark and wording.is_courtesy(prompt) else Kind.STEP
    if _is_question(exchange):
        return Kind.QUESTION
    is_chat = current and reply and is_remark and _is_beside(current, exchange)
    return Kind.CHAT if is_chat else Kind.REQUEST


def _is_question(exchange: Exchange) -> bool:
    """Tell whether a prompt only asks, and its reply changed nothing and left nothing to do."""
    prompt, reply = exchange.prompt, exchange.reply
    if not (prompt and wording.only_asks(prompt.content)):
        return False
    return not reply or _is_idle(reply)


def _is_idle(reply: Memo) -> bool:
    return not (reply.files or wording.what_is_left(reply.content))


def _is_beside(work: Work, exchange: Exchange) -> bool:
    """Tell whether a short exchange neither asks for work nor is about it, like "brb lunch"."""
    prompt, reply = exchange.turns[0].content, exchange.turns[-1].content
    subject = work.exchanges[0].subject | work.exchanges[-1].subject
    return not (
        len(prompt) > _REMARK_CHARS
        or weight(subject_of(reply) & subject)
        or wording.reports_a_result(reply)
        or wording.constraints_in(prompt)
        or wording.asks_for_work(prompt)
    )


def _acts_on_answer(step: Exchange, question: Exchange, current: Work | None) -> bool:
    """Tell whether a "yes" or "go on" follows from a question, and not from the work before it."""
    if not current or question.turns[-1].content.rstrip().endswith("?"):
        return True
    before = current.exchanges[0].subject | current.exchanges[-1].subject
    return likeness(step.subject, question.subject) > max(
        likeness(step.subject, before), _SAME_WORK
    )


def _adds_to(work: Work, exchange: Exchange) -> bool:
    """Tell whether a prompt with new words still amends, limits or reports on the work in hand."""
    prompt = exchange.turns[0].content
    if stretches.follows_up(exchange) or wording.opens_with_constraint(prompt):
        return True
    return bool(work.unfinished) and not wording.asks_for_work(prompt)


def _take_same_work(found: list[Work], exchange: Exchange) -> list[Exchange]:
    """Remove the earlier work that an exchange returns to, if any, and return its exchanges."""
    for work in found[:-1]:  # The stretches have already parted it from the last.
        if likeness(exchange.subject, work.exchanges[0].subject) >= _SAME_WORK:
            found.remove(work)
            return work.exchanges
    return []


def _with_work_in_hand_last(found: list[Work]) -> list[Work]:
    """Move unfinished work past the errands after it: single exchanges that changed nothing."""
    for work in reversed(found):
        if work.unfinished:
            return [*(each for each in found if each is not work), work]
        if len(work.exchanges) > 1 or work.files or not work.exchanges[0].reply:
            break
    return found


def _reports_on_task(exchange: Exchange) -> bool:
    """Tell whether a reply reports on the task, and not only that a step or a chore is done."""
    text = exchange.turns[-1].content
    is_handed_in = exchange.prompt and wording.hands_in(exchange.prompt.content)
    return bool(wording.what_is_left(text) or (excerpts.gist(text) and not is_handed_in))
