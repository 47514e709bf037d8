"""Building the handoff: the task that was in hand, how far it got, and any other open work."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.actions.read import outdated
from memokeep.actions.read.outdated import KnownMemos
from memokeep.git.checkout import branch_of, checkout_of
from memokeep.memo import CHOSEN, CLAUDE_CODE, QUESTION, Memo
from memokeep.rules import work
from memokeep.rules.subjects import likeness
from memokeep.rules.subjects.conclusion import shortened
from memokeep.rules.subjects.stretches import is_reply
from memokeep.rules.turns import AGENT, PERSON
from memokeep.rules.work import Work, wording
from memokeep.text import display, overlap

_MAX_AGE = 30 * clock.DAY
_OPEN_FOR = 7 * clock.DAY  # Before the latest work. What is older was probably dropped.
_TURNS_SEARCHED = 200  # For the latest conversations.
_CONVERSATIONS_TRIED, _OTHERS_READ = 20, 3
_TURNS_READ, _TURNS_READ_FIRST, _PIECES_WANTED = 600, 24, 2
_CONSTRAINTS_SHOWN, _OTHERS_SHOWN = 3, 3
_SAME_WORK = 0.25  # The likeness of a later piece of work that carries on an earlier one.
# The most tokens of each line. Together they stay within half of the brief's default budget.
_TASK, _CONSTRAINT, _ASKED, _OUTCOME, _LEFT, _OTHER = 130, 50, 50, 110, 80, 32
_FILES_CHARS = 160


class Handoff(NamedTuple):
    """A line for each part of the last piece of work, and for each other that is open."""

    at: int
    branch: str
    lines: list[str]


def latest_conversations(caller: Caller) -> list[str]:
    """Return the ids of the latest other conversations in this project, in any client.

    Those on the current branch come first.
    """
    now = clock.now()
    filters = caller.here._replace(since=now - _MAX_AGE, injectable=True)
    latest = caller.store.turns.latest_turns(CLAUDE_CODE, filters, now, _TURNS_SEARCHED)
    others = [
        turn
        for turn in latest
        if turn.conversation != caller.origin.conversation and not caller.is_beside(turn)
    ]
    branch = branch_of(checkout_of(caller.folder))
    others.sort(key=lambda turn: turn.metadata.get("branch", "") != branch)
    return list(dict.fromkeys(turn.conversation for turn in others))


def build_handoff(caller: Caller, conversation_ids: Sequence[str]) -> Handoff | None:
    """Describe the last work of the first conversation that has any, and name other open work."""
    if not (conversation_ids and caller.project.keeps_journal):
        return None
    memos = outdated.lately_changed(caller)
    found = _latest_work(caller, conversation_ids, memos) or _last_question(
        caller, conversation_ids[0], memos
    )
    if not found:
        return None
    main, *others = found
    lines = _describe(main)
    if edited := ", ".join(_edited_files(caller, [main, *_just_before(main, others)])):
        lines.append(f"Files edited: {display.inert(display.one_line(edited, _FILES_CHARS))}")
    still_open = list(islice(_still_open(main, others), _OTHERS_SHOWN))
    lines += [
        _name(piece, "Also open" if piece.unfinished else "Perhaps open") for piece in still_open
    ]
    lines += [
        _name(each, "Before that") for each in _just_before(main, others) if each not in still_open
    ]
    return Handoff(main.last.said_at, _branch(main), lines)


def _latest_work(caller: Caller, conversation_ids: Sequence[str], memos: KnownMemos) -> list[Work]:
    """List the work of the first conversation that has any, the last first.

    The last work of a few more conversations follows.
    """
    found: list[Work] = []
    remaining = iter(conversation_ids[:_CONVERSATIONS_TRIED])
    for conversation_id in remaining:
        if found := list(_work_in(caller, conversation_id, memos, _TURNS_READ)):
            break
    for conversation_id in islice(remaining, _OTHERS_READ):
        found += islice(_work_in(caller, conversation_id, memos, _TURNS_READ_FIRST), 1)
    return found


def _last_question(caller: Caller, conversation_id: str, memos: KnownMemos) -> list[Work]:
    """Return a conversation's last question with its answer, for where there is no work."""
    questions = work.questions(_turns(caller, conversation_id, _TURNS_READ_FIRST))
    return [each for each in questions[-1:] if _without_memos(each, memos)]


def _turns(caller: Caller, conversation_id: str, most: int) -> list[Memo]:
    filters = caller.here._replace(injectable=True, packages=())
    turns = caller.store.turns.of(conversation_id, filters, clock.now(), most)
    # A question in a dialog is no outcome, and the option picked there is no request.
    turns = [t for t in turns if not (t.metadata.get(QUESTION) or t.metadata.get(CHOSEN))]
    # A turn that came by a tool call could forge a request.
    return outdated.without_orphans(caller, [t for t in turns if not t.origin.is_tool_call])


def _work_in(caller: Caller, conversation_id: str, memos: KnownMemos, most: int) -> Iterator[Work]:
    """Yield a conversation's work, the last first. It reads back until it has where that began."""
    turns, count = _turns(caller, conversation_id, most), _TURNS_READ_FIRST
    while len(pieces := work.pieces(turns[-count:])) <= _PIECES_WANTED and count < len(turns):
        count *= 3
    return filter(None, (_without_memos(each, memos) for each in pieces[::-1]))


def _without_memos(piece: Work, memos: KnownMemos) -> Work | None:
    """Drop the exchanges that are about a memo, and return None if that leaves no work.

    The brief has a current memo already, and an outdated one must not come back through a turn.
    """

    def repeats_a_memo(turn: Memo) -> bool:
        text = turn.content
        is_one_remark = not is_reply(turn) and len(overlap.sentences(text)) == 1
        return memos.brings_back(text) or (is_one_remark and memos.covers(text))

    if not any(repeats_a_memo(turn) for turn in _shown_turns(piece)):
        return piece
    kept = [each for each in piece.exchanges if not any(map(repeats_a_memo, each.turns))]
    pieces = work.pieces([turn for each in kept for turn in each.turns])
    return pieces[-1] if pieces else None


def _shown_turns(piece: Work) -> list[Memo]:
    limiting = [turn for turn, _ in _constraints(piece)]
    replies = [*piece.reports, piece.unfinished or piece.last]
    return [piece.request, *limiting, *piece.prompts[-1:], *replies]


def _describe(piece: Work) -> list[str]:
    """Format the request, its constraints, the latest request, the outcome and what is left."""
    request = piece.request
    parts = [] if is_reply(request) else [(request, "Task", _both_ends(request.content, _TASK))]
    parts += [(turn, "Asked", _start(turn.content, _ASKED)) for turn in piece.prompts[-1:]]
    for turn, tokens in zip(piece.reports, (_OUTCOME, _OTHER), strict=False):
        parts.append((turn, "Outcome", _both_ends(turn.content, tokens)))

    def is_new(text: str) -> bool:
        return not any(" ".join(text.split()) in shown for *_, shown in parts)

    constraints = [(turn, text) for turn, text in _constraints(piece) if is_new(text)][
        :_CONSTRAINTS_SHOWN
    ]
    parts += [(turn, "Constraint", _both_ends(text, _CONSTRAINT)) for turn, text in constraints]
    if (reply := piece.unfinished) and is_new(left := wording.what_is_left(reply.content)):
        label = "Left to do" if reply in piece.reports else "Left to do at that point"
        parts.append((reply, label, _start(left, _LEFT)))
    parts.sort(key=lambda part: part[0].said_at)
    return [
        f"[{turn.id}] " + display.inert(f"{label}{_sender(turn)}: {text}")
        for turn, label, text in parts
    ]


def _sender(turn: Memo) -> str:
    """Name who wrote a request, if that was someone on a channel and not the person."""
    speaker = str(turn.metadata.get("speaker") or PERSON)
    return "" if speaker in (PERSON, AGENT) else f" (from {display.one_line(speaker, 40)})"


def _constraints(piece: Work) -> list[tuple[Memo, str]]:
    """List the sentences that limit the work: the request's first, and then the latest."""
    prompts = [turn for turn in (piece.request, *piece.prompts[::-1]) if not is_reply(turn)]
    return [(turn, text) for turn in prompts for text in wording.constraints_in(turn.content)]


def _just_before(main: Work, others: Sequence[Work]) -> list[Work]:
    """Return the work before the last, if the last is so brief that it may be a step of it."""
    same = [each for each in others if each.last.conversation == main.last.conversation]
    is_brief = len(main.exchanges) == 1 and not main.unfinished
    return same[:1] if is_brief else []


def _still_open(main: Work, others: Iterable[Work]) -> Iterator[Work]:
    """Yield the open pieces of work that no later piece carries on.

    Where the person went on to something else, work is open only if its reply said so.
    """
    later = [main]
    for piece in others:
        is_recent = piece.last.said_at > main.last.said_at - _OPEN_FOR
        subject = piece.exchanges[0].subject
        is_carried_on = any(likeness(subject, e.exchanges[0].subject) >= _SAME_WORK for e in later)
        was_left = piece.last.conversation == main.last.conversation
        is_open = piece.unfinished if was_left else not piece.is_finished
        later.append(piece)
        if is_recent and not is_carried_on and is_open:
            yield piece


def _name(piece: Work, label: str) -> str:
    """Format a piece of work as one line: its request, a constraint, and how it stands."""
    place = ", ".join(filter(None, [clock.day(piece.last.said_at), _branch(piece)[:60]]))
    texts = [_start(piece.request.content, _OTHER)]
    texts += [_start(text, _OTHER) for _, text in _constraints(piece)[:1] if text not in texts[0]]
    if reply := piece.unfinished:
        texts.append(_start(wording.what_is_left(reply.content), _OTHER))
    else:
        texts += [_start(turn.content, _OTHER) for turn in piece.reports[:1]]
    return f"[{piece.request.id}] " + display.inert(f"{label} ({place}): {' | '.join(texts)}")


def _branch(piece: Work) -> str:
    return str(piece.last.metadata.get("branch", ""))


def _both_ends(text: str, tokens: int) -> str:
    return shortened(text, _characters(text, tokens))


def _start(text: str, tokens: int) -> str:
    return display.one_line(text, _characters(text, tokens))


def _characters(text: str, tokens: int) -> int:
    """Return how many characters of a text make about `tokens` tokens, which varies by script."""
    is_long = display.tokens(text) > tokens
    return tokens * len(text) // display.tokens(text) if is_long else 8 * len(text)  # With escapes.


def _edited_files(caller: Caller, pieces: Sequence[Work]) -> list[str]:
    """List the files that were edited for some work, which is given the last first, each once."""
    edited = [path for piece in pieces[::-1] for path in piece.files]
    edited += session_state.edits(caller.home, pieces[0].last.conversation)
    return list(dict.fromkeys(reversed(edited)))
