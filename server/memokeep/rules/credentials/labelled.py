"""Finds secrets by their label or user name: `DB_PASS=…`, "the root password is …", `admin/…`."""

import re
from collections.abc import Callable, Iterator

from memokeep.rules import word_lists
from memokeep.rules.credentials.logins import login_passwords
from memokeep.rules.credentials.lookalikes import is_explained_by_path, is_lookup_key
from memokeep.rules.credentials.values import (
    GRAMMAR,
    LONGEST_VALUE,
    NAME,
    PUBLIC_LABELS,
    SHORTEST_KEY,
    Value,
    could_be_password,
    is_surely_random,
    is_unexpected_word,
    looks_generated,
    looks_like_key,
    looks_like_password,
    name_parts,
    read_value,
    whole_end,
)

_WORDS = word_lists.load(__file__)

_LABEL = (
    r"(?:(?P<password>(?i:(?<!1)pass ?(?:word|phrase)s?|passwd|passcode"
    r"|(?:require|store|key|ssh|db)pass))"
    r"|(?P<secret>(?i:secret))|(?P<token>(?i:token|(?:api|access|account|auth|private)key))"
    r"|(?:(?<![A-Za-z\[])|(?<=[a-z])(?=[A-Z])|(?<=\[)(?!credential\]))"
    r"(?i:(?P<short>pass|pwd?|pword|psk)|(?P<pin>pin)|(?P<key>keys?|pat|auth|2fa|mfa|t?otp|salt|pepper|bearer)"
    r"|(?P<login>credentials?|creds|authenticat(?:es?|ed|ing)|unlock(?:s|ed)?"
    r"|(?:(?:en|de)crypt(?:s|ed)?|protected)(?= with)"
    r"|(?:log|sign)(?:s|ged|ging|ed)?[ -]?(?:into|in|on))"
    r"|(?P<user>user(?:name)?|admin|root|account)))(?![a-z])(?!(?<=[A-Z])[A-Z])"
)
_KINDS = {
    "password": "a password",
    "short": "a password",
    "login": "a password",
    "user": "a password",
    "pin": "a PIN",
    "secret": "a secret",
    "token": "a token",
    "key": "a key",
}
# The word before "key" or "token" says whether it opens anything.
_HARMLESS_KINDS = {"key": _WORDS["harmless keys"], "token": _WORDS["harmless tokens"]}
_HARMLESS_PASSES = _WORDS["harmless passes"]
_SECRET_KINDS = _WORDS["secret kinds"]
_ATTRIBUTES = _WORDS["attributes"]
_LINKS = _WORDS["links"]
_FILLERS = _WORDS["fillers"]
_CHANGES = _WORDS["changes"]
_LEADS = _LINKS | _FILLERS | _CHANGES | GRAMMAR | _WORDS["leads"]
_OFFERS = _WORDS["offers"]

_ASSIGNMENT = (
    r"""["'`\]*]{0,3}[ \t]{0,40}(?::[ ]?(?:str|string|String)[ ]?)?(?P<sign>=>|:=|={1,3}|:)"""
    r"(?:\*\*(?= ))?[ \t]{0,40}(?:[|>]-?\n[ \t]{1,40})?"
    r"""|(?P<tag>>)(?=[^\n]{1,300}?</)|["']?,?\s{1,40}["']?value["']?[:=][ ]?"""
    r"""|(?P<call>["']?,[ ]?|\()(?=["'])"""
)
# The end of a line, or of a string in JSON.
_LINE_END = r"""["'`*.,]{0,4}[ \t\r]{0,20}(?:\n|$)|"[\]}]{0,9}(?:, ?["{]|$)"""
_PASTED = rf"(?: [\w'-]{{1,20}}){{0,4}}\s{{0,4}}\n {{0,8}}([\w-]{{24,}}+)(?:{_LINE_END})"
_REACH_IN_WORDS = 12
_SHORTEST_PASSED = 12
_USER_NAMED = r"(?i)\b(?:user(?:name)?|login)(?::| is)? \S+\s+(?:and |/ )?$"


def labelled_secrets(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the kind, start and end of each secret that an English label points to."""
    covered = 0
    for label in re.finditer(_LABEL, text):
        if label.start() < covered:
            continue
        for value in _values_of(label):
            if is_explained_by_path(label, value) or is_lookup_key(label, value):
                continue
            end = whole_end(text, value)
            if value.start == label.end() + 1 or end > value.end:
                covered = end
            yield _KINDS[str(label.lastgroup)], value.start, end


def _values_of(label: re.Match[str]) -> Iterator[Value]:
    """Yield the secrets that one label points to, by assignment or in a sentence."""
    text, group = label.string, str(label.lastgroup)
    if group in ("login", "user"):
        yield from login_passwords(label)
        if not label[0].lower().startswith("cred"):
            return
    # A label that comes again at once is read there, so a run of them is not read over and over.
    if text[label.end() : label.end() + 1] in " -_" and text.startswith(
        label[0] + text[label.end() : label.end() + 1], label.end() + 1
    ):
        return
    before = text[max(0, label.start() - LONGEST_VALUE) : label.start()]
    qualifier = name_parts(before[-20:])[-1:] if before[-2:].strip("_-. ").isalnum() else []
    suffix = re.split(r"[^\w-]", text[label.end() : label.end() + 30], maxsplit=1)[0]
    # The colons of an ARN, and of `${PASSWORD:?message}`, assign nothing.
    in_reference = "arn:aws" in before.rpartition(" ")[2] or text.startswith(":?", label.end())
    # The base64 of an integrity hash spells a short label now and then.
    in_digest = "sha" in before and re.search(r"sha\d{3}-[A-Za-z\d+/]*\Z", before[-96:])
    attributes = (part.rstrip("0123456789") for part in name_parts(suffix))
    if in_reference or in_digest or not _ATTRIBUTES.isdisjoint(attributes):
        return
    if _HARMLESS_KINDS.get(label[0].lower().rstrip("s"), frozenset()).intersection(qualifier):
        return
    in_name = before[-1:].isalnum() or before[-1:] in ("_", "-", ".")
    group = _narrowed_group(label, qualifier, in_name)

    end = label.end() + len(suffix)
    if value := _assigned(text, end, group if not suffix or group == "key" else "token", in_name):
        yield value
    elif not re.match(r"=|\.\w", text[end : end + 2]):  # No sentence is about `passwd.c`.
        if re.search(r"(?:^|\s)--?[\w-]*$", before[-30:]):
            value = read_value(text, end + 1)
            if group == "password" and not suffix and _is_argument(value):
                yield value
        yield from _stated_after(text, end, group if not suffix else "key", before)
        yield from _pasted_below(text, end, group)
        yield from _stated_before(text, label.start(), end, group)


def _narrowed_group(label: re.Match[str], qualifier: list[str], in_name: bool) -> str:
    """Return the kind of the label in its context.

    Alone, "pass" and "key" mean many things. `DB_PASS` and "signing key" mean one.
    """
    is_qualified = in_name and _HARMLESS_PASSES.isdisjoint(qualifier)
    if label.lastgroup == "short" and (is_qualified or label[0].lower() != "pass"):
        return "password"
    if label.lastgroup == "key" and not _SECRET_KINDS.isdisjoint(qualifier):
        return "token"
    return str(label.lastgroup)


def _is_argument(value: Value) -> bool:
    """Return whether the word after `--password` is its argument, and not talk about the option."""
    is_talk = value.text in ("option", "options", "flags", "switch")
    return not is_talk and is_unexpected_word(value.text)


def _is_pin(value: str) -> bool:
    return 4 <= len(value) <= 8 and value.isdigit()


def _is_token(value: str) -> bool:
    """Return whether the value is a secret token, and not a design token such as `gray100`."""
    return looks_like_key(value) or (looks_generated(value) and not re.fullmatch(NAME, value))


_CHECKS: dict[str, Callable[[str], bool]] = {
    "password": looks_like_password,
    "short": looks_like_password,
    "login": looks_generated,
    "pin": _is_pin,
    "secret": lambda value: (
        _is_token(value) or (looks_like_password(value) and not re.fullmatch(NAME, value))
    ),
    "token": _is_token,
    "key": looks_like_key,
}


def _assigned(text: str, end: int, group: str, in_name: bool) -> Value | None:
    """Return the secret that a sign such as `=` or `:` assigns to the label that ends at `end`."""
    sign = re.compile(_ASSIGNMENT).match(text, end)
    if not sign:
        return None
    value = read_value(text, sign.end())
    if _CHECKS[group](value.text):
        return value
    if sign["call"] or not (group == "password" or (group == "secret" and in_name)):
        return None
    if group == "secret":
        # `existingSecret: db-main` names a secret; `JWT_SECRET=tangerine` is one.
        return value if sign[0] == "=" and could_be_password(value.text) else None
    if value.quoted or sign["tag"] or sign[0] == "=":
        return value if could_be_password(value.text) else None
    return value if _is_plain_password(text, value) else None


def _is_plain_password(text: str, value: Value) -> bool:
    """Return whether an ordinary word is a password, because it is quoted or ends its clause."""
    if value.quoted:
        return could_be_password(value.text)
    ends_clause = re.match(r"[.,;)\"}]| *(?:$|\n|[#(])", text[value.end : value.end + 10])
    return bool(ends_clause) and (_is_pin(value.text) or is_unexpected_word(value.text))


def _words_after(text: str, start: int) -> Iterator[tuple[str, int]]:
    """Yield the remaining words of the sentence with their positions.

    A colon carries the sentence over a line break, if what follows answers it.
    """
    previous = ""
    window = text[start : start + LONGEST_VALUE]
    for count, word in enumerate(re.finditer(r"(?<!\s)(\s*+)(\S+)", window)):
        at = start + word.start(2)
        if count == _REACH_IN_WORDS:
            return
        if "\n" in word[1] and not (previous.endswith((":", "`")) and _is_answer(text, start, at)):
            return
        previous = word[2]
        yield previous, at
        if re.fullmatch(r"[a-z]*[.!]", previous):
            return


def _stated_after(text: str, start: int, group: str, before: str) -> Iterator[Value]:
    """Yield the X of "password X" or "password for the db is X", or a random X further on."""
    # With no user named, "pass X" is the verb, and only "pass is X" is not.
    is_verb = group == "short" and not re.search(_USER_NAMED, before[-80:])
    stray_group = "verb" if is_verb else group
    changed = not _CHANGES.isdisjoint(before.lower().split()[-6:])
    # "as pi with password X" leaves no doubt about what X is.
    linked = bool(re.search(r"\bas \S+ with (?:the )?$", before[-80:]))
    subject, previous = not text.startswith("[", start), ""
    # In `read_password():` and `(read_password):`, the colon is not that of a sentence.
    in_prose = text[start : start + 1] not in "()[,"
    for index, (raw, at) in enumerate(_words_after(text, start)):
        word = raw.lower().strip(",`\"'*") or raw
        changed = changed or word in _CHANGES
        if word in _LINKS or (word.rstrip(":") == "to" and changed) or word in ("'s", "s", "?"):
            linked = True
        elif not (word in _FILLERS or (linked and word in _CHANGES)):
            in_brackets = raw[0] == "(" and raw.rstrip(".,")[-1] == ")"
            value = read_value(text, at + 1 if in_brackets else at)
            adjacent = index == 0 and not _is_described(text, value, group, before)
            expected = subject and (linked or adjacent) and at > start
            check = looks_generated if is_verb and not (linked and index == 1) else _CHECKS[group]
            may_be_word = expected and linked and group == "password" and in_prose
            if (
                (expected and previous != "id" and check(value.text))
                or (may_be_word and _is_plain_password(text, value))
                or (previous not in PUBLIC_LABELS and _is_stray(value.text, stray_group))
                or (previous in _OFFERS and group == "password" and looks_generated(value.text))
            ):
                yield value
                return
            if may_be_word and (phrase := _phrase_at(text, at)):
                yield phrase
                return
            # In "the password reset bug is X" and "the password is in X", X is something else.
            if word.rstrip(":") not in _LINKS and (
                linked or (index == 0 and word not in _LEADS and raw[0].isalnum())
            ):
                subject = False
            linked = word.endswith(":")
        if word not in _LINKS and word != "like":
            previous = "id" if re.search(r"(?:_id|Id)\W*$", raw) else word.strip("(:")


def _is_answer(text: str, start: int, at: int) -> bool:
    """Return whether a value on a later line belongs to the label, which may have been left empty.

    The next line of a log, a program or a terminal has more on it than one value.
    """
    value = read_value(text, at)
    announced = text[start:at].partition("\n")[0].rstrip(": \r").rpartition(" ")[2]
    stands_alone = re.match(_LINE_END, text[value.end : value.end + 40])
    return bool(announced in _LINKS or stands_alone or is_surely_random(value.text))


def _pasted_below(text: str, start: int, group: str) -> Iterator[Value]:
    """Yield the X of "here is the key", where X is long, random and alone on the next line."""
    found = re.match(_PASTED, text[start : start + LONGEST_VALUE])
    if found and _is_stray(found[1], group):
        yield Value(found[1], start + found.start(1), start + found.end(1))


def _is_described(text: str, value: Value, group: str, before: str) -> bool:
    """Return whether the label is an adjective, as in "the secret Q3-2027 roadmap"."""
    if value.quoted or len(value.text) >= 16 or not (group == "secret" or value.text.isalpha()):
        return False
    noun = re.match(r" ([a-z]{3,})\b", text[value.end : value.end + 20])
    if not noun or noun[1] in _LEADS or noun[1] == "works":
        return False
    article = re.search(r"(?i)\b(?:the|an?|our|my|this) $", before[-6:])
    return bool(article) and not is_surely_random(value.text)


def _is_stray(value: str, group: str) -> bool:
    """Return whether a value that nothing links to the label is random enough to count anyway."""
    if group in ("password", "short"):
        return is_surely_random(value)
    if group == "verb":  # Anything can be passed, and most of it is code.
        return value.isalnum() and len(value) >= _SHORTEST_PASSED and is_surely_random(value)
    return (
        len(value) >= SHORTEST_KEY
        and group != "pin"
        and looks_like_key(value)
        and is_surely_random(value)
    )


def _phrase_at(text: str, start: int) -> Value | None:
    """Return the passphrase at `start`: four or more words with no grammar between them."""
    found = re.match(r"[a-z]{3,12}(?: [a-z]{3,12}){3,7}(?=[.,\n\"]|$)", text[start : start + 120])
    if not found or re.search(r"(?:ed|ly|ing)\b", found[0]) or not could_be_password(found[0]):
        return None
    return Value(found[0], start, start + found.end())


def _stated_before(text: str, start: int, end: int, group: str) -> Iterator[Value]:
    """Yield the X of "X is the password for the db" or "use X as the api key"."""
    following = text[end : end + 20].lower().split(" ")
    if not following[0] and following[1:] and following[1] not in _LEADS:
        return
    offset = max(0, start - LONGEST_VALUE)
    found = re.search(
        r"(?<!\S)(\S+) (is|was|as|for|[-—–] that['’]s|<-) (?:(?:the|my|our|your|its|their) )?"
        r"(?:(?!(?:for|of|with|that|where|to|in) )[\w'’-]+ ){0,3}$",
        text[offset:start],
    )
    if not found:
        return
    value = read_value(text, offset + found.start())
    # Without "use", "X for the key" does not say that X is the key.
    is_stated = found[2] != "for" or "use " in text[offset:start]
    is_secret = _CHECKS[group](value.text) if is_stated else _is_stray(value.text, group)
    if is_secret:
        yield value
