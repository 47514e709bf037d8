"""Checking a model's answer. The model chooses, and only what it quotes exactly gets through."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from memokeep.actions.reader.request import Request
from memokeep.errors import UnusableAnswer
from memokeep.memo import Memo, MemoType
from memokeep.rules import quotes
from memokeep.rules.credentials.values import MASK
from memokeep.templates import instructions
from memokeep.text import display, memo_line, overlap, words

_MOST_PER_PROMPT = 6


class Statement(NamedTuple):
    """Something lasting that the person said, or agreed to."""

    text: str  # An exact span of `source`.
    source: Memo  # The prompt, or the reply whose proposal it accepts.
    prompt: Memo
    type: MemoType
    subject: str
    is_firm: bool
    # The model's names for this statement, and for memos or other statements. Each may be empty.
    name: str
    repeats: str
    replaces: str


def parse_answer(request: Request, answer: Mapping[str, Any]) -> list[Statement]:
    """Keep the statements that quote a turn, in the order said. All else is dropped.

    Raises UnusableAnswer if the answer has no list, or a list of which nothing is a quote.
    """
    listed = answer.get("statements")
    if not isinstance(listed, list):
        raise UnusableAnswer("The model's answer was not in the form asked for.")
    items = [each for each in listed if isinstance(each, dict)]
    found = list(filter(None, (_statement(request, each) for each in items)))
    sent = " ".join(f"{each.reply_text} {each.prompt_text}" for each in request.exchanges.values())
    if listed and not (found or any(quotes.find(sent, _text(each, "quote")) for each in items)):
        raise UnusableAnswer("The model quoted nothing that was really said.")
    return [
        statement
        for exchange in request.exchanges.values()
        for statement in [each for each in found if each.prompt is exchange.prompt][
            :_MOST_PER_PROMPT
        ]
    ]


def _statement(request: Request, fields: Mapping[str, Any]) -> Statement | None:
    numbered = {str(number): each for number, each in request.exchanges.items()}
    if not (exchange := numbered.get(str(fields.get("prompt")))):
        return None
    quote, source = _text(fields, "quote"), exchange.prompt
    text = quotes.find(exchange.prompt_text, quote) and quotes.find_typed(source.content, quote)
    if not text and exchange.reply and quotes.find(exchange.reply_text, quote):
        source = exchange.reply
        is_accepted = quotes.is_typed(exchange.prompt.content, _text(fields, "accepted"))
        text = quotes.find_typed(source.content, quote) if is_accepted else None
    if not text or MASK in text or overlap.ERASED in text or not words.query_terms(text):
        return None
    kind, subject = (
        _text(fields, "type"),
        display.visible(" ".join(_text(fields, "subject").split())),
    )
    return Statement(
        text,
        source,
        exchange.prompt,
        MemoType(kind) if kind in instructions.TYPES else MemoType.FACT,
        subject if len(subject) <= memo_line.TOPIC_CHARS else "",
        fields.get("firm") is True,
        *(_text(fields, name) for name in ("id", "repeats", "replaces")),
    )


def _text(fields: Mapping[str, Any], name: str) -> str:
    """Read a text field. A model may copy the escape that a request has in place of an @."""
    found = fields.get(name)
    text = found.replace("\\u0040", "@") if isinstance(found, str) else ""
    return text.encode(errors="replace").decode()
