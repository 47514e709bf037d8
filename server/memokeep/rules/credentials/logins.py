"""Finds passwords by the user name before them: "log in with admin / …", "creds: bob:…"."""

import re
from collections.abc import Iterator

from memokeep.rules.credentials.values import (
    GRAMMAR,
    NAME,
    Value,
    is_unexpected_word,
    looks_generated,
    looks_like_password,
    read_value,
)


def login_passwords(label: re.Match[str]) -> Iterator[Value]:
    """Yield the X of "log in with admin / X", "creds: bob:X" or "sign in as bob with X"."""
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
    # "The logs in a/b" names a place. A user's name comes after "as", "with" or a colon.
    if " " in label[0] and found["user"] and not found[0][: found.start("user")].strip(" `\"'"):
        return
    value = read_value(text, label.end() + found.end())
    if text.startswith(":\\", value.start - 1):  # The user would be a drive's letter.
        return
    if found["slash"] or (found["user"] and found[0][-1] != " "):
        default_pair = found["user"] in ("admin", "root", "guest", value.text)
        if looks_like_password(value.text) or (default_pair and is_unexpected_word(value.text)):
            yield value
    elif not re.fullmatch(NAME, value.text):
        # "log in with X" is an instruction; "the login bug shows with X" is not.
        instructs = window.split()[0] in GRAMMAR or window.startswith(" using")
        if looks_like_password(value.text) and (instructs or looks_generated(value.text)):
            yield value
