"""Passwords known by the user name in front of them."""

import re
from collections.abc import Iterator

from memokeep.rules.credentials.spans import Value, read_value
from memokeep.rules.credentials.values import (
    GRAMMAR,
    NAME,
    is_unexpected_word,
    looks_generated,
    looks_like_password,
)


def login_passwords(label: re.Match[str]) -> Iterator[Value]:
    """`log in with admin / X`, `creds: bob:X`, `sign in as bob with X`."""
    text = label.string
    if text.endswith("/", 0, label.start()) and text.startswith("/", label.end()):
        return
    window = text[label.end() : label.end() + 120].partition("\n")[0]
    if label.lastgroup == "user":
        pattern = r"(?P<user>(?::? [\w.@+-]+)?)(?P<slash> / )|/(?=\S*[\d!])"
    else:
        pattern = (
            r"(?:(?: \S+){0,6}?(?: with| as| using| is| are| =| -|:))? [`\"']?"
            r"(?P<user>[\w.@+\\-]+)[`\"']?(?:(?P<slash> / )|[/:](?!//|\s)| and | with | using )"
            r"|(?: \S+){0,5}? (?:with|using) "
        )
    if not (found := re.match(pattern, window)):
        return
    value = read_value(text, label.end() + found.end())
    if found["slash"] or (found["user"] and found[0][-1] != " "):
        default_pair = found["user"] in ("admin", "root", "guest", value.text)
        if looks_like_password(value.text) or (default_pair and is_unexpected_word(value.text)):
            yield value
    elif not re.fullmatch(NAME, value.text):
        # "log in with X" is an instruction; "the login bug shows with X" is not.
        instructs = window.split()[0] in GRAMMAR or window.startswith(" using")
        if looks_like_password(value.text) and (instructs or looks_generated(value.text)):
            yield value
