"""Reads a value, and judges whether it is a secret or only a word, a name or a placeholder."""

import re
from binascii import a2b_base64
from itertools import pairwise
from typing import NamedTuple

from memokeep.rules import word_lists

_WORDS = word_lists.load(__file__)

MASK = "[credential]"

# Costs approximate the log odds that a feature came from a generator rather than a person.
_PAIR_COSTS = {
    entry[0] + follower: cost
    for name, cost in (("usual pairs", -0.9), ("occasional pairs", 0.9))
    for entry in _WORDS[name]
    for follower in entry[1:]
}
_RARE_PAIR_COST = 3.0
_FRAGMENT_COST = 2.0
_SYMBOL_COST = 1.0
_LIKELY_RANDOM = 2.0
_SURELY_RANDOM = 7.0
_SAMPLE = 64

_ABBREVIATIONS = _WORDS["abbreviations"]
GRAMMAR = _WORDS["grammar"]
_DESCRIPTIONS = _WORDS["descriptions"]
_SECRET_NAMES = _WORDS["secret names"]
_PLACEHOLDER = (
    r"(?i)^(?:x+|\W+|(?>.*?(?:xxxx|\*\*\*|\.\.\.|…|••)).*)$"
    r"|redacted|placeholder|example(?!\.)|^your|[_-]your"
    r"|change[_-]?(?:me|this)$|replace[_-]?(?:me|this|with)|[_-]here$|^(?:my|the|some|new)pass(?:word)?$"
)
# A template or an expression is never a secret. A reference is one only if its letters are random.
_TEMPLATE = (
    r"\$?\{\{[\s.\w$]*(?:\}\})?|\$\{[A-Za-z_][\w.]*(?::?[-?][\w-]*)?\}?"
    r"|\$\((?:[a-z]+|[A-Z_]+)\)?"
    r"|\$(?:env:)?[A-Z]+(?:_[A-Z\d]+)*|%[A-Z_]+%|%s|%\(\w+\)s|<%=?|![A-Z]?[a-z]+|ENC\[.*"
    r"|\$(?:2[aby]|argon2\w+|[156])\$.{20,}|[a-z]{2,12}://.*|arn:aws.*|\\[A-Z]?[a-z]+"
    r"|\(?[a-z_]+(?:\.[a-z_]+)+[(\[].*|[a-z_]{2,}\[[a-z\d:-]+(?:\].*)?"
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
    r"|(?-i:[A-Z]{2,8}-\d{1,5}|[A-Z_]{3,}=(?:\d+|[a-z]+))|#\d+|0x[\da-f]{40}"
    r"|[\w-]+[=<>~]=[\d.]+|(?-i:[a-z_]{4,}=[\w\"./=]*)"
)
PUBLIC_LABELS = _WORDS["public labels"]
NAME = r"-*[a-z]+(?:[._:/-][a-z\d]+)+"
_HEX = r"(?i)[0-9a-f]+(?:-[0-9a-f]+)*"
# A root or an extension makes a path of it, however random the names of its directories.
_PATH = (
    r"(?:~|\.\.?|/(?:tmp|home|Users|root|etc|var|usr|opt|srv|mnt|run|app|private))(?:/[\w.@+-]+)+/?"
    r"|[A-Z]:(?:\\[\w.~-]+){2,}|/?(?:[\w.@-]+/)+[\w.-]*\.[a-z]{2,6}(?::\d+){0,2}"
)
_CONTRACTION = r"([A-Za-z][A-Za-z-]*)(?:n['’]t|['’](?:s|re|ve|ll|d))"

_QUOTED = (
    r"""(?:(["'`]|\*\*)|[“‘«„])(?!, ["'])(?P<value>[^\n]{0,300}?)(?(1)\1|[”’»“])"""
    r"""(?=[,;.:!?)\]}/>"'`]{0,8}(?:\s|$)|[)\]}]{0,3}[,;]["']?[\w-]{2,40}["']?[:=])"""
)
# Where the next field of a query, a connection string, JSON or XML begins.
_NEXT_FIELD = (
    r"""[;&,](?:[A-Z]?[a-z]{2,}|[A-Z]{3,})[\w-]{0,30}(?:=|(?<=[a-z]{4})$)"""
    r"""|["'],(?:["']\w+["']:|$)|</\w+>"""
)
LONGEST_VALUE = 300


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
    return _randomness(token[-32:]) > 0 or not re.search(r"[_-][A-Za-z]{2,12}[_-]", token[5:])


def is_vendor_token(token: str) -> bool:
    """Return whether the token is a short prefix and a long random body.

    That is the shape that most vendors issue, including those that are not listed.
    """
    parts = re.split(r"[_-]", token[:400])
    body = max(parts, key=len)
    prefix = parts[: parts.index(body)]
    if not prefix or len(prefix) > 4 or prefix[0].lower() in PUBLIC_LABELS:
        return False
    if prefix[-1].lower() in PUBLIC_LABELS - {"prod", "user", "org", "proj", "team", "app"}:
        return False
    if re.fullmatch(_HEX, body):
        # A word, a dash and a commit is how builds get named.
        is_build = len(body) == 40 and f"-{body}" in token and token.islower()
        return len(body) >= 32 and len(prefix[0]) > 1 and not is_build
    return len(body) >= 20 and _randomness(body) >= _SURELY_RANDOM and is_issued(token)


def is_basic_pair(value: str) -> bool:
    """Return whether the value could be the `user:password` of HTTP basic authentication."""
    try:
        decoded = a2b_base64(value + "==").decode()
    except ValueError:
        return looks_like_key(value)
    return (":" in decoded and decoded.isprintable()) or looks_like_key(value)


def could_be_password(value: str) -> bool:
    """Return whether the value is a password, given a place that only a password fills.

    Anything passes but a placeholder or a description.
    """
    if " " in value and not GRAMMAR.isdisjoint(value.lower().split()):
        return False
    word = value.lower()
    if len(value) < 3 or word in GRAMMAR or word in _DESCRIPTIONS or _is_placeholder(value):
        return False
    if (stem := re.fullmatch(_CONTRACTION, value)) and _randomness(stem[1]) < _SURELY_RANDOM:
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
    if re.search(r"[0-9]|[A-Za-z][!@#$%^&*+=?~]|[@#$%^&*+=?~][A-Za-z]", value):
        return True
    if re.fullmatch(r"[a-z]+(?:-[a-z]+){2,}", value):
        return GRAMMAR.isdisjoint(value.split("-"))
    # Hardly any word changes case halfway, so such a value needs less evidence.
    return _randomness(value) >= (0 if re.search(r"[a-z][A-Z]", value) else _LIKELY_RANDOM)


def is_unexpected_word(value: str) -> bool:
    """Return whether a plain word could be a password, like `swordfish`, and not describe one."""
    if len(value) < 5 or not value.isascii() or not could_be_password(value):
        return False
    if re.fullmatch(r"[A-Z]?[a-z]+(?:ed|ing|ble|ly|ive|al|ous|less|ful|ent|ant|ic|ory|ion)", value):
        return False
    return not re.fullmatch(r"[A-Za-z]+(?:[-_'’ ][A-Za-z]+)+", value)


def looks_generated(value: str) -> bool:
    """Return whether the value could be a password, and is random or shaped like a key."""
    if len(value) < 8 or " " in value or not could_be_password(value):
        return False
    return _randomness(value) >= _LIKELY_RANDOM or looks_like_key(value)


def looks_like_key(value: str) -> bool:
    """Return whether the value is long and random enough for a key, and is nothing public."""
    if not re.fullmatch(r"(?a)[\w+/=.:~%|-]{16,}", value) or _is_placeholder(value):
        return False
    if re.match(r"(?i)(?:sha\d*|md5)[:-]|pk[_.-]|phc_|AAAA[BCE]|age1|0x[0-9a-f]{40}$", value):
        return False
    if re.search(r"(?i)(?:^|[_:-])(?:[0-9a-f]{16}|[0-9a-f]{8}-[0-9a-f]{4}-)", value):
        return is_issued(value) and len(set(value)) > 4
    return _randomness(value) >= _SURELY_RANDOM - 2 and is_issued(value)


def is_surely_random(value: str) -> bool:
    """Return whether the value is a secret by its letters alone, with no grammar to go by.

    Hexadecimal is left out, because in such a place it is a commit or an id.
    """
    if len(value) < 8 or re.search(r"[0-9a-f]{7}", value) or re.fullmatch(_HEX, value):
        return False
    if re.match(r"(?i)[a-z\d]+(?=[_:-])", value) and _pieces(value)[0].lower() in PUBLIC_LABELS:
        return False
    return _randomness(value) >= _SURELY_RANDOM and looks_generated(value)


def read_value(text: str, start: int) -> Value:
    """Return the value at `start`, without its quotes or the punctuation around it."""
    window = text[start : start + LONGEST_VALUE]
    if window[:1] in "\"'`*“‘«„" and (quoted := re.match(_QUOTED, window)):
        first, last = quoted.span("value")
        return Value(quoted["value"], start + first, start + last, quoted=True)
    run = window.split(maxsplit=1)[0] if window[:1].strip() else ""
    if not run.isalnum():
        if field := re.search(_NEXT_FIELD, run):
            run = run[: field.start()]
        trimmed = run.rstrip(".,;:?\"'`”’)]}")
        # Trimming a generated password could leave too little of it to recognise.
        if len(trimmed) >= 8 or not is_surely_random(run):
            run = trimmed
    return Value(run, start, start + len(run))


def whole_end(text: str, value: Value) -> int:
    """Return where the value ends. Only the head of a long one is judged, but all is secret."""
    if len(value.text) < LONGEST_VALUE - 8:
        return value.end
    rest = re.compile(r"""[^\s"']*""").match(text, value.end)
    return rest.end() if rest else value.end


def _pieces(value: str) -> list[str]:
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[!-~]", value[:_SAMPLE])


def _randomness(value: str) -> float:
    """Return a score above zero if the letters, and the breaks between them, are unlike words."""
    score = 0.0
    for piece in _pieces(value):
        word = piece.lower()
        if word in _ABBREVIATIONS:
            continue
        if piece.isdigit():
            score += _SYMBOL_COST
        elif piece.isalpha():
            score += _FRAGMENT_COST if len(piece) <= 2 else 0
            score += sum(_PAIR_COSTS.get(a + b, _RARE_PAIR_COST) for a, b in pairwise(word))
        elif piece not in "._-/":
            score += _SYMBOL_COST
    return score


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
    if re.fullmatch(r"[A-Za-z_-]+", value) and _pieces(value)[-1].lower() in _SECRET_NAMES:
        return _randomness(value) < _SURELY_RANDOM
    return bool(re.fullmatch(_REFERENCE, value)) and _randomness(value) < _LIKELY_RANDOM
