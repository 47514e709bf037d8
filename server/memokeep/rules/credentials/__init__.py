"""Finds and masks credentials, so that none is kept in a memo or shown in a message."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memokeep.rules.credentials.formats import CARRIERS, VENDORS, Format, vendor_formats
from memokeep.rules.credentials.languages import LANGUAGE_GATES, translated_passwords
from memokeep.rules.credentials.values import MASK, read_value, whole_end

__all__ = ["MASK", "Credential", "credentials", "find_credential", "mask_credentials"]

# A gate is a fragment that a text must hold before a pattern is compiled and run on it.
_FORMATS = (*VENDORS, *CARRIERS)
_GATES = [(gate, index) for index, form in enumerate(_FORMATS) for gate in form.gates.split("|")]
_LABEL_GATES = (
    "pass|pw|psk|pin|secret|token|key|cred|auth|pat|login|logon|log in|logs in|logged in|log on"
    "|logging in|sign in|signs in|signed in|signin|sign-in|user|admin|root|account|unlock"
    "|crypt|protected|2fa|mfa|otp|salt|pepper|bearer"
)
_TABLE_GATES = ("-|", "- |", "-:|", "-: |")
_CARD_GATES = (
    "card|cvv|cvc|visa|amex|american express|karte|carte|tarjeta|cartão|carta|kaart|карт"
    "|卡|カード|카드"
)
_ESCAPE = r'\\(?:u[0-9a-fA-F]{4}|[nrt"/\\])'
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
# Masking one value can bring another within reach of a label. Real text settles in a pass or two.
_MASKING_PASSES = 5


class Credential(NamedTuple):
    """Where a secret stands in a text. `kind` is for a person to read: "a GitHub token"."""

    kind: str
    start: int
    end: int


def find_credential(text: str) -> Credential | None:
    """Return one credential in the text, a known vendor's before any other, or None."""
    return next(credentials(text), None)


def mask_credentials(text: str) -> str:
    """Return the text with `MASK` in place of every secret. The result holds no credential."""
    for _ in range(_MASKING_PASSES):
        spans = sorted((found.start, found.end) for found in credentials(text))
        if not spans:
            return text
        kept, position = [], 0
        for start, end in spans:
            if start >= position:
                kept += [text[position:start], MASK]
            position = max(position, end)
        text = "".join(kept) + text[position:]
    return MASK


def credentials(text: str) -> Iterator[Credential]:
    """Yield every credential in the text, some of them more than once."""
    escaped = "\\" in text and re.search(_ESCAPE, text)
    # In JSON every backslash is an escape. Elsewhere it may also be part of a password.
    if not (escaped and text.startswith(('{"', '["', '[{"', "{\n"))):
        yield from _scan(text)
    if escaped:
        yield from _scan_unescaped(text)


def _scan(text: str) -> Iterator[Credential]:
    lowered = text.lower()
    gated = dict.fromkeys([index for gate, index in _GATES if gate in lowered])
    for form in (*vendor_formats(text), *(_FORMATS[index] for index in gated)):
        yield from _matches(form, text)
    for reader in _readers(lowered):
        yield from map(Credential._make, reader(text))


def _readers(lowered: str) -> Iterator[Callable[[str], Iterator[tuple[str, int, int]]]]:
    """Yield the readers whose gates the text holds. Most prompts need none to be imported."""
    if any(gate in lowered for gate in _LABEL_GATES.split("|")):
        from memokeep.rules.credentials.labelled import labelled_secrets

        yield labelled_secrets
    if any(gate in lowered for gate in LANGUAGE_GATES.split("|")):
        yield translated_passwords
    if any(gate in lowered for gate in _TABLE_GATES):
        from memokeep.rules.credentials.tables import tabled_secrets

        yield tabled_secrets
    if any(gate in lowered for gate in _CARD_GATES.split("|")):
        from memokeep.rules.credentials.cards import card_numbers

        yield card_numbers


def _matches(form: Format, text: str) -> Iterator[Credential]:
    covered = 0
    for match in re.finditer(form.pattern, text):
        if "value" in match.re.groupindex:
            if form.accepts(match["value"]):
                yield Credential(form.kind, *match.span("value"))
        elif match.end() >= covered and form.accepts((value := read_value(text, match.end())).text):
            covered = whole_end(text, value)
            yield Credential(form.kind, value.start, covered)


def _scan_unescaped(text: str) -> Iterator[Credential]:
    """Scan what JSON escapes stand for, and report spans in the text as it was given."""
    positions: list[int] = []
    shifts = [0]

    def unescape(escape: re.Match[str]) -> str:
        positions.append(escape.start() - shifts[-1])
        shifts.append(shifts[-1] + len(escape[0]) - 1)
        code = escape[0][1:]
        return chr(int(code[1:], 16)) if code[0] == "u" else _ESCAPED.get(code, code)

    for kind, *span in _scan(re.sub(_ESCAPE, unescape, text)):
        start, end = (at + shifts[bisect_left(positions, at)] for at in span)
        yield Credential(kind, start, end)
