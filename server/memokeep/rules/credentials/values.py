"""Reads a value, and judges whether it is a secret or only a word, a name or a placeholder."""

import re
from binascii import a2b_base64
from typing import NamedTuple

from memokeep.rules import word_lists
from memokeep.rules.credentials.randomness import (
    LIKELY_RANDOM,
    SURELY_RANDOM,
    pieces,
    randomness,
    reads_as_code,
)

_WORDS = word_lists.load(__file__)

MASK = "[credential]"

GRAMMAR = _WORDS["grammar"]
_DESCRIPTIONS = _WORDS["descriptions"]
_SECRET_NAMES = _WORDS["secret names"]
_TYPES = _WORDS["types"]
_TOKEN_PREFIXES = _WORDS["token prefixes"]
_PLACEHOLDER = (
    r"(?i)^(?:x+|\W+|(?>.*?(?:xxxx|\*\*\*|\.\.\.|…|••)).*)$"
    r"|redacted|placeholder|example(?!\.)|^your|[_-]your"
    r"|change[_-]?(?:me|this)$|replace[_-]?(?:me|this|with)|[_-]here$|^(?:my|the|some|new)pass(?:word)?$"
)
# A template or an expression is never a secret. A reference is one only if its letters are random.
_TEMPLATE = (
    r"\$?\{\{[\s.\w$]*(?:\}\})?|\$\{#?[A-Za-z_][\w.]*(?::?[-?][\w-]*|(?::\d+)+)?\}?"
    r"|\$\((?:[a-z]+|[A-Z_]+)\)?"
    r"|\$(?:env:)?[A-Z]+(?:_[A-Z\d]+)*|%[A-Z_]+%|%s|%\(\w+\)s|<%=?|![A-Z]?[a-z]+|ENC\[.*"
    r"|\$(?:2[aby]|argon2\w+|[156])\$.{20,}|[(<]?[a-z]{2,12}://.*|arn:aws.*|\\[A-Z]?[a-z]+"
    r"|\(?[a-z_]+(?:\.[a-z_]+)+[(\[].*|[a-z_]{2,}\[[a-z\d:-]+(?:\].*)?"
    r"|(?:list|dict|set|tuple|Optional|Array|Vec)[\[<].*|(?:%[A-Za-z][-/:. T]?){3,}"
    r"|.{0,9}\[.{0,40}(?:[aA]-[zZ]|0-9).*"
    r"|(?:rf?[\"']|/\^).{0,80}(?:\\[dswWb]|\(\?).*"
)
_REFERENCE = (
    r"[$:@*&][A-Za-z_]+|[$#]?[<{\[(]+[A-Za-z][\w .:/|-]*[>}\])]*|\$?\{\{.*\}\}|\$[({].*[)}]"
    r"|(?:~|\.\.?|\$\w+)?(?:/[\w.@-]+)+/?|[\w.-]+(?:/[\w.-]+)+(?:#\w+)?|[A-Z]:\\.*|\.[a-z.]+"
    r"|\$?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_][\w-]*)+!?|[A-Za-z_][\w.:]+[(\[](?:[\"':\w)].*)?"
    r"|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|--?[a-z][a-z-]*|[\w.+-]+@[\w-]+(?:\.[a-z]+)+|[a-z]+:[a-z/][\w/.-]+"
)
# Words with digits that engineers use about passwords rather than as passwords.
_JARGON = (
    r"(?i)(?:argon2|pbkdf2|sha-?\d|md5|aes-?\d|rsa-?\d|base-?\d\d|utf-?\d|oauth2|ed25519|[hre]s256"
    r"|fido2|x\.?509|scram-|hmac-|ntlm|ipv\d|bcrypt|1password|auth0|k8s|iso-?\d|rfc-?\d|cve-)"
    r"(?-i:[a-z\d._/+-]*|[A-Z\d._/+-]*|.{0,6})"
    r"|v?\d+(?:[.:/-]\d+)+\w{0,3}|[<>=~#]*\d+(?:-\d+)?\+?-?(?:char|digit|bit|byte|day|word|min|hour)\w*"
    r"|\d{4}-\d\d-\d\dT[\d:.+-]+Z?|[\d.]+(?:[kmg]b?|m?s)(?:/[\d.]+[kmg]b?)?"
    r"|(?-i:[A-Z]{2,8}-\d{1,5}|[A-Z_]{3,}=(?:\d+|[a-z]+))|#\d+|#[\da-f]{6}|0x[\da-f]{40}"
    r"|[\w-]+[=<>~]=[\d.]+|(?-i:[a-z_]{4,}=[\w\"./=]*)"
)
PUBLIC_LABELS = _WORDS["public labels"]
# People seldom put these in a password that they make up, and then not where code would.
_SYNTAX = r"""[][(){}>"`\\]|<(?!3)|'(?![a-z])|::|^--?[A-Za-z]"""
_NEVER_SYNTAX = r"[])}](?:\d|!$)|[])][A-Z][a-z]"
# A fingerprint, an object identifier, a digest or a key that is meant to be published.
_PUBLIC = (
    r"(?i)(?:sha\d*|md5)[:-]|pk[_.-]|phc_|AAAA[BCE]|age1|0x[0-9a-f]{40}$"
    r"|(?:[0-9a-f]{2}:){7}|[\d.]+\.\d+$|\d{4}-\d\d-\d\dT"
)
# The usual ids of objects have at most 27 characters after their prefix: a ULID has 26, a KSUID 27.
_SHORTEST_BARE_TOKEN = 28
NAME = r"-*[a-z]+(?:[._:/-][a-z\d]+)+"
_HEX = r"(?i)[0-9a-f]+(?:-[0-9a-f]+)*"
# A root or an extension makes a path of it, however random the names of its directories.
_PATH = (
    r"(?:~|\.\.?|/(?:tmp|home|Users|root|etc|var|usr|opt|srv|mnt|run|app|private))(?:/[\w.@+-]+)+/?"
    r"|[A-Z]:(?:\\[\w.~-]+){2,}|/?(?:[\w.@-]+/)+[\w.-]*\.[a-z]{2,6}(?::\d+){0,2}"
)
_INFLECTED = r"[A-Z]?[a-z]+(?:ed|ing|ble|ly|ive|al|ous|less|ful|ent|ant|ic|ory|ion)"
_CONTRACTION = r"([A-Za-z][A-Za-z-]*)(?:n['’]t|['’](?:s|re|ve|ll|d))"

_QUOTED = (
    r"""(?:(``|["'`]|\*\*)|[“‘«„])(?!, ["'])(?P<value>[^\n]{0,300}?)(?(1)\1|[”’»“])"""
    r"""(?=[,;.:!?)\]}/>"'`]{0,8}(?:\s|$)|[)\]}]{0,3}[,;]["']?[\w-]{2,40}["']?[:=])"""
)
# Where the next field of a query, a connection string, JSON or XML begins.
_NEXT_FIELD = (
    r"""[;&,](?:[A-Z]?[a-z]{2,}|[A-Z]{3,})[\w-]{0,30}(?:=|(?<=[a-z]{4})$)"""
    r"""|["'],(?:["']\w+["']:|$)|</\w+>"""
)
LONGEST_VALUE = 300
SHORTEST_KEY = 24  # Of one that no grammar links to its label.


class Value(NamedTuple):
    """A possible secret, and its span in the text."""

    text: str
    start: int
    end: int
    quoted: bool = False


def is_issued(token: str) -> bool:
    """Return whether a token in a vendor's format is real, and not a sample or a similar name."""
    if re.search(r"(?i)x{6}|0{12}|EXAMPLE|your[_-]", token):
        return False
    has_word = re.search(r"[_-][A-Za-z]{2,12}[_-]", token[5:])
    return randomness(token[-32:]) > 0 or not has_word


def is_vendor_token(token: str) -> bool:
    """Return whether the token is a short prefix and a long random body.

    That is the shape that most vendors issue, including those that are not listed. Ids, builds and
    cache keys share it, so a short or hexadecimal body needs a prefix that speaks for a token.
    """
    parts = re.split(r"[_-]", token[:400])
    body = max(parts, key=len)
    prefix = parts[: parts.index(body)]
    if not prefix or len(prefix) > 4 or prefix[0].lower() in PUBLIC_LABELS:
        return False
    if prefix[-1].lower() in PUBLIC_LABELS - {"prod", "user", "org", "proj", "team", "app"}:
        return False
    is_named = not _TOKEN_PREFIXES.isdisjoint(map(str.lower, prefix))
    if re.fullmatch(_HEX, body):
        is_abbreviated = 1 < len(prefix[0]) <= 4 and f"_{body}" in token
        return len(body) >= 32 and (is_named or is_abbreviated)
    shortest = 20 if is_named else _SHORTEST_BARE_TOKEN
    return len(body) >= shortest and randomness(body) >= SURELY_RANDOM and is_issued(token)


def is_basic_pair(value: str) -> bool:
    """Return whether the value could be the `user:password` of HTTP basic authentication."""
    try:
        decoded = a2b_base64(value + "==").decode()
    except ValueError:
        return looks_like_key(value)
    return (":" in decoded and decoded.isprintable()) or looks_like_key(value)


def could_be_password(value: str) -> bool:
    """Return whether the value is a password, given a place that only a password fills.

    Anything passes but a placeholder, a description or code.
    """
    if " " in value and not GRAMMAR.isdisjoint(value.lower().split()):
        return False
    word = value.lower()
    if (
        len(value) < 3
        or word in GRAMMAR
        or word.strip("*!") in _DESCRIPTIONS
        or _is_placeholder(value)
    ):
        return False
    if _is_type(value) or _is_expression(value):
        return False
    if (stem := re.fullmatch(_CONTRACTION, value)) and randomness(stem[1]) < SURELY_RANDOM:
        return False
    if " " in value:
        return (_DESCRIPTIONS - {"correct"} | _SECRET_NAMES).isdisjoint(word.split())
    return not re.fullmatch(_JARGON, value)


def looks_like_password(value: str) -> bool:
    """Return whether the value is a password, given a place that a word could also fill.

    It takes a digit, a symbol or random letters.
    """
    if len(value) < 6 or " " in value or not could_be_password(value):
        return False
    if re.fullmatch(rf"{_INFLECTED}[!?]+", value) and randomness(value) < LIKELY_RANDOM:
        return False
    if re.search(r"[0-9]|[A-Za-z][!@#$%^&*+=?~]|[@#$%^&*+=?~][A-Za-z]", value):
        return True
    if re.fullmatch(r"[a-z]+(?:-[a-z]+){2,}", value):
        return GRAMMAR.isdisjoint(value.split("-"))
    # Hardly any word changes case halfway, so such a value needs less evidence.
    return randomness(value) >= (0 if re.search(r"[a-z][A-Z]", value) else LIKELY_RANDOM)


def is_unexpected_word(value: str) -> bool:
    """Return whether a plain word could be a password, like `swordfish`, and not describe one."""
    if len(value) < 5 or not value.isascii() or not could_be_password(value):
        return False
    if re.fullmatch(rf"{_INFLECTED}[!?]*", value):
        return False
    return not re.fullmatch(r"[A-Za-z]+(?:[-_'’ ][A-Za-z]+)+", value)


def looks_generated(value: str) -> bool:
    """Return whether the value could be a password, and is random or shaped like a key."""
    if len(value) < 8 or " " in value or not could_be_password(value):
        return False
    return (randomness(value) >= LIKELY_RANDOM and not reads_as_code(value)) or looks_like_key(
        value
    )


def looks_like_key(value: str) -> bool:
    """Return whether the value is long and random enough for a key, and is nothing public."""
    if not re.fullmatch(r"(?a)[\w+/=.:~%|-]{16,}", value) or _is_placeholder(value):
        return False
    if re.match(_PUBLIC, value):
        return False
    if re.search(r"(?i)(?:^|[_:-])(?:[0-9a-f]{16}|[0-9a-f]{8}-[0-9a-f]{4}-)", value):
        return is_issued(value) and len(set(value)) > 4
    if reads_as_code(value) and not re.search(r"[A-Za-z0-9]{16}|^[\d-]+$", value):
        return False
    return randomness(value) >= SURELY_RANDOM - 2 and is_issued(value)


def is_surely_random(value: str) -> bool:
    """Return whether the value is a secret by its letters alone, with no grammar to go by.

    Hexadecimal is left out, because in such a place it is a commit or an id.
    """
    if len(value) < 8 or re.search(r"[0-9a-f]{7}", value) or re.fullmatch(_HEX, value):
        return False
    if re.match(r"(?i)[a-z\d]+(?=[_:-])", value) and pieces(value)[0].lower() in PUBLIC_LABELS:
        return False
    return randomness(value) >= SURELY_RANDOM and looks_generated(value)


def read_value(text: str, start: int) -> Value:
    """Return the value at `start`, without its quotes or the punctuation around it."""
    window = text[start : start + LONGEST_VALUE]
    if window[:1] in "\"'`*“‘«„" and (quoted := re.match(_QUOTED, window)):
        first, last = quoted.span("value")
        return Value(quoted["value"], start + first, start + last, quoted=True)
    if window[:2] in ("b'", 'b"') and (quoted := re.match(_QUOTED, window[1:])):
        return Value(quoted["value"], start + 2, start + 1 + quoted.end("value"), quoted=True)
    run = window.split(maxsplit=1)[0] if window[:1].strip() else ""
    if not run.isalnum():
        if field := re.search(_NEXT_FIELD, run):
            run = run[: field.start()]
        trimmed = run.rstrip(".,;:?\"'`”’)]}").removesuffix("**")
        # Trimming a generated password could leave too little of it to recognise.
        if len(trimmed) >= 8 or not is_surely_random(run):
            run = trimmed
    return Value(run, start, start + len(run))


def whole_end(text: str, value: Value) -> int:
    """Return where the value ends. Only the head of a long one is judged, but all is secret."""
    if len(value.text) < LONGEST_VALUE - 8:
        return value.end
    rest = re.compile(r"""[^\s"'`]*""").match(text, value.end)
    return rest.end() if rest else value.end


def name_parts(name: str) -> list[str]:
    """Split a name in any case into its words, in lower case."""
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])", name)]


def _is_type(value: str) -> bool:
    """Return whether the value is the name of a type, such as `String!` or `SecretStr`."""
    name = value.rstrip("!?")
    if not (name.isascii() and name.isalpha()):
        return False
    return pieces(name)[-1].lower() in _TYPES and randomness(name) < LIKELY_RANDOM


def _is_expression(value: str) -> bool:
    """Return whether the value is a piece of code, such as a call, a template or an option."""
    if not re.search(_SYNTAX, value) or re.search(_NEVER_SYNTAX, value):
        return False
    return reads_as_code(value)


def _is_placeholder(value: str) -> bool:
    """Return whether the value is a placeholder, or a reference to where the secret is."""
    if MASK[:-1] in value or value == MASK[1:-1] or re.fullmatch(_TEMPLATE, value):
        return True
    if ("/" in value or "\\" in value) and re.fullmatch(_PATH, value):
        return True
    if re.search(_PLACEHOLDER, value):
        # A long and varied run of digits and symbols is a password, though it has no letters.
        has_letters = value.lower() != value.upper()
        return has_letters or len(set(value)) < 4 or not re.fullmatch(r"[!-~]{8,}", value)
    if re.fullmatch(r"[A-Za-z_-]+", value) and pieces(value)[-1].lower() in _SECRET_NAMES:
        return randomness(value) < SURELY_RANDOM
    is_reference = re.fullmatch(_REFERENCE, value) and not re.search(_NEVER_SYNTAX, value)
    return bool(is_reference) and randomness(value) < LIKELY_RANDOM
