"""Finds payment card numbers.

One long number in ten passes the Luhn check, so a word such as "card" must stand near it too.
"""

import re
from collections.abc import Iterator

_WORD = (
    r"(?:(?<![A-Za-z])|(?=[A-Z][a-z]))(?i:(?:credit|debit|master)?cards?(?![ _-]?ids?\b)|cvv|cvc"
    r"|visa|amex|american express|carte|tarjeta|cartão|carta)(?![a-z])"
    r"|(?i:karte|kaart|\bкарт[аыуе]\b|card(?:holder|num))|卡号|卡號|[用行]卡|カード|카드"
)
_DIGITS = r"(?a)(?<![\w.-])[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{1,6}){2,4})(?!\w|\.\d)"
_ISSUED = r"(?:[46]\d|35)\d{14}(?:\d{3})?|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[068]\d{12}"
_REACH = 50


def card_numbers(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the kind, start and end of each payment card number."""
    for run in re.finditer(_DIGITS, text):
        around = text[max(0, run.start() - _REACH) : run.end() + _REACH]
        if not re.search(_WORD, around):
            continue
        # An expiry date or a CVV may follow as one more group of digits.
        for group in re.finditer(r"\d+", run[0]):
            number = re.sub(r"\D", "", run[0][: group.end()])
            if _is_card(number) and not _is_sample(number, around):
                yield "a payment card number", run.start(), run.start() + group.end()


def _is_card(number: str) -> bool:
    """Return whether the number has an issuer's prefix and length, and passes the Luhn check."""
    if not re.fullmatch(_ISSUED, number):
        return False
    doubled = (int(digit) * (1 + at % 2) for at, digit in enumerate(reversed(number)))
    return sum(value // 10 + value % 10 for value in doubled) % 10 == 0


def _is_sample(number: str, around: str) -> bool:
    """Return whether this is a repetitive number published for tests, which is worth a memo."""
    repetitive = re.search(r"(\d\d)\1{3}", number)
    return bool(repetitive and re.search(r"(?i)\btest|sandbox|stripe|dummy|fake", around))
