"""Checking a model's answer. The model chooses, and only what it quotes exactly gets through."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from memokeep.actions.reader.request import Exchange, Request
from memokeep.errors import UnusableAnswer
from memokeep.memo import Memo, MemoType
from memokeep.rules import quotes
from memokeep.rules.credentials.values import MASK
from memokeep.templates import instructions
from memokeep.text import display, memo_line, overlap, words

_MAX_PER_PROMPT = 6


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
    """Return the statements that quote a turn, in the order said. All else is dropped.

    Raises UnusableAnswer if the answer has no list, or a list of which nothing is a quote.
    """
    items = answer.get("statements")
    if not isinstance(items, list):
        raise UnusableAnswer("The model's answer was not in the form asked for.")
    objects = [item for item in items if isinstance(item, dict)]
    parsed = [_parse_statement(request, fields) for fields in objects]
    statements = [statement for statement in parsed if statement]
    if items and not statements and not _has_any_quote(request, objects):
        raise UnusableAnswer("The model quoted nothing that was really said.")

    in_order = []
    for exchange in request.exchanges.values():
        of_prompt = [statement for statement in statements if statement.prompt is exchange.prompt]
        in_order += of_prompt[:_MAX_PER_PROMPT]
    return in_order


def _has_any_quote(request: Request, objects: Sequence[Mapping[str, Any]]) -> bool:
    """Tell whether the model quoted anything that it was sent, even what cannot be stored."""
    sent = " ".join(f"{each.reply_text} {each.prompt_text}" for each in request.exchanges.values())
    return any(quotes.find(sent, _text_field(fields, "quote")) for fields in objects)


def _parse_statement(request: Request, fields: Mapping[str, Any]) -> Statement | None:
    """Read one item of the answer. Return None unless it is a quote that may be stored."""
    by_number = {str(number): exchange for number, exchange in request.exchanges.items()}
    exchange = by_number.get(str(fields.get("prompt")))
    if not exchange:
        return None
    text, source = _find_quote(exchange, fields)
    if not text or MASK in text or overlap.ERASED in text or not words.query_terms(text):
        return None
    type_name = _text_field(fields, "type")
    subject = display.visible(" ".join(_text_field(fields, "subject").split()))
    return Statement(
        text=text,
        source=source,
        prompt=exchange.prompt,
        type=MemoType(type_name) if type_name in instructions.TYPES else MemoType.FACT,
        subject=subject if len(subject) <= memo_line.TOPIC_CHARS else "",
        is_firm=fields.get("firm") is True,
        name=_text_field(fields, "id"),
        repeats=_text_field(fields, "repeats"),
        replaces=_text_field(fields, "replaces"),
    )


def _find_quote(exchange: Exchange, fields: Mapping[str, Any]) -> tuple[str | None, Memo]:
    """Return the exact text that an item quotes, if any, and the turn that it is from.

    A quote from the agent's reply counts only with the words in which the person accepted it.
    """
    prompt, reply = exchange.prompt, exchange.reply
    quote = _text_field(fields, "quote")
    is_in_prompt = quotes.find(exchange.prompt_text, quote)
    if is_in_prompt and (text := quotes.find_typed(prompt.content, quote)):
        return text, prompt
    if (
        reply
        and quotes.find(exchange.reply_text, quote)
        and quotes.is_typed(prompt.content, _text_field(fields, "accepted"))
    ):
        return quotes.find_typed(reply.content, quote), reply
    return None, prompt


def _text_field(fields: Mapping[str, Any], name: str) -> str:
    """Read a text field. A model may copy the escape that a request has in place of an @."""
    value = fields.get(name)
    text = value.replace("\\u0040", "@") if isinstance(value, str) else ""
    return text.encode(errors="replace").decode()
