"""The formats of the credentials that vendors issue, and of the syntax that carries a secret.

Every repeat is bounded or starts at a boundary it cannot itself cross, so a search is linear.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from memokeep.rules import word_lists
from memokeep.rules.credentials.values import (
    could_be_password,
    is_basic_pair,
    is_issued,
    is_vendor_token,
    looks_generated,
    looks_like_key,
    looks_like_password,
)

_SHORTEST_TOKEN = 13  # Of those in vendors.txt.


class Format(NamedTuple):
    """A pattern that is compiled only once the lowered text holds one of the `|`-split `gates`.

    The secret is the group `value`. An empty group `at` marks a value whose end has to be read.
    """

    kind: str
    gates: str
    pattern: str
    accepts: Callable[[str], bool]


def vendor_formats(text: str) -> list[Format]:
    """Return the formats of vendors.txt whose prefix stands in a long word of the text."""
    words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN])
    if not words:
        return []
    rows = dict.fromkeys([row for prefix, row in _vendor_rows() if prefix in words])
    return [_vendor(*row) for row in rows]


@cache
def _vendor_rows() -> list[tuple[str, tuple[str, ...]]]:
    """Read vendors.txt into each prefix and its row."""
    rows = [tuple(line.rsplit(maxsplit=2)) for line in word_lists.lines(__file__, "vendors.txt")]
    return [(prefix, row) for row in rows for prefix in row[1].split("|")]


def _vendor(kind: str, prefixes: str, body: str) -> Format:
    start = prefixes.replace(".", r"\.")
    pattern = rf"(?a)(?<![A-Za-z0-9-])(?P<value>(?:{start}){body})"

    def is_real(token: str) -> bool:
        # The words of a prefix would count against a short token.
        return is_issued(min((token.removeprefix(each) for each in prefixes.split("|")), key=len))

    return Format(kind, prefixes.lower(), pattern, is_real)


def _webhook(kind: str, gate: str, path: str) -> Format:
    return Format(kind, gate, rf"{gate}{path}(?P<value>[\w+/-]{{16,}})", is_issued)


def _option(commands: str, option: str) -> Format:
    """Return the format of a password option. `-p` means a password to few commands."""
    pattern = rf"\b(?:{commands})(?:\\\n|(?!&&| \| )[^\n]){{0,200}}?\s{option}(?P<at>)"
    return Format("a password in a command", commands.lower(), pattern, could_be_password)


# A field stops where the next begins, or a line of them could be cut in millions of ways.
_FIELD = r"\s{1,20}+[A-Za-z-]{4,12}+: "
# A header alone is talk about keys. A key cut short still leaks, so the footer is optional.
_PRIVATE_KEY = (
    r"(?P<value>-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    rf"(?:{_FIELD}.(?:(?!{_FIELD}).){{0,99}}){{0,8}}"
    r"[\s>\"'+,]{0,80}[A-Za-z0-9+/=]{16,}+"
    # An atomic group, because Python 3.11.2 mismatches a possessive repeat that has a lookahead.
    r"(?:(?>(?:[^-]|-(?!---))*)-{4,5} ?END [A-Z0-9 ]{1,50}-{4,5}|(?:\s++[A-Za-z0-9+/=]{16,})*+))"
)

VENDORS = (
    Format("a private key", "private key", _PRIVATE_KEY, bool),
    Format(
        "a private key",
        "private-lines",
        r"Private-Lines: \d{1,3}\s+(?P<value>[\w+/=]{16,}(?:\s+[\w+/=]{16,})*)",
        bool,
    ),
    Format(
        "an AWS key",
        "akia|asia",
        r"A[KS]IA[A-Z0-9]{16}\b.{0,40}?(?<![\w/+])(?P<value>[A-Za-z0-9/+]{40})(?![\w/+])",
        looks_like_key,
    ),
    Format("a Mailchimp key", "-us", r"\b(?P<value>[0-9a-f]{32}-us\d\d?)\b", is_issued),
    Format("a MaxMind key", "_mmk", r"\b(?P<value>[A-Za-z0-9]{6}_\w{29}_mmk)\b", is_issued),
    Format("a Terraform token", ".atlasv1.", r"\b(?P<value>\w{14}\.atlasv1\.[\w=-]{30,})", bool),
    Format("an Azure secret", "q~", r"(?P<value>[\w~.]{3}\dQ~[\w~.-]{31,34})", is_issued),
    Format(
        "a Telegram token", ":", r"(?:\b|bot)(?P<value>\d{8,10}:[\w-]{33,37})(?![\w-])", is_issued
    ),
    Format(
        "a Discord token",
        ".",
        r"(?<![\w.-])(?P<value>[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,})",
        looks_like_key,
    ),
    _webhook("a Slack webhook", "hooks.slack.com/", r"(?:\w{1,20}/){1,4}"),
    _webhook("a Discord webhook", "/api/webhooks/", r"\d{1,22}/"),
    _webhook("a Teams webhook", "webhook.office.com/", r"[\w@/-]{1,120}/IncomingWebhook/"),
)

_URL_USER = r"://[^\s:/?#\[]{0,100}:"
_HOST = r"@(?:[\w.-]+|\[[\da-f:]+\]|\$?\{\w+\}|\$\w+|<[\w-]+>)"
_USER = r"""[ =]?["']?[^\s:]{1,80}:"""

CARRIERS = (
    # People paste passwords unescaped, so one may hold `@` or `/`. After a port, `@` is path.
    Format(
        "a password in a URL",
        "://",
        rf"{_URL_USER}(?!\d{{2,5}}(?:[/?][a-z@]|[,\"')]\W))"
        rf"(?P<value>(?:(?!://)\S){{1,40}}|[^\s@/]{{41,2000}}+)(?={_HOST})",
        could_be_password,
    ),
    Format("a token in a URL", "://", r"://(?P<value>[\w-]{20,}):?(?:x-[\w-]+)?@", looks_like_key),
    Format(
        "a password in a connection string",
        "@tcp(|jdbc:oracle|sqlplus",
        r"(?:\b\w{1,40}:(?=\S{1,80}@tcp\()|(?:thin:|sqlplus )\w{1,40}/)(?P<value>\S{1,80})@",
        could_be_password,
    ),
    Format(
        "a secret in a URL",
        "sig=|signature=|code=",
        r"(?i)[?&](?:sig|[\w-]{0,10}signature|code)=(?P<value>[\w%+/=.-]{20,})",
        looks_like_key,
    ),
    Format("a password in a header", "basic", r"(?i)basic +(?P<value>[\w+/]{8,}=*)", is_basic_pair),
    Format(
        "a token in a header",
        "bearer|authorization",
        r"(?i)(?:\bbearer:? +|authorization[\"']?[:=] ?[\"']?(?:[a-z-]{3,12} )?)"
        r"(?P<value>[\w~+/|-]{8,}(?:[.:][\w~+/-]+)*=*)",
        looks_generated,
    ),
    Format(
        "a session cookie",
        "sess|sid=|cookie",
        r"(?i)(?:(?:sess(?:ion)?(?:id)?|[._\s]sid)="
        r"|cookie[\"']?(?: is |[:=] ?)[\"']?(?:\w{1,30}=)?)"
        r"(?P<value>[\w%+/-]{16,}(?:\.[\w%+/-]+)*=*)",
        looks_like_key,
    ),
    _option("curl|wget|http |https ", rf"(?:-[a-zA-Z]{{0,4}}u|-a|--user|--auth){_USER}"),
    _option("mysql|mariadb|7z", r"-p(?!\s)"),
    _option("sshpass", r"(?<=sshpass\s)-p ?"),
    _option("redis-cli|valkey-cli", r"(?:-a|AUTH) "),
    _option("docker login|podman login|registry login|az login|oc login|cf login|mongo", r"-p "),
    _option("sqlcmd|mosquitto_|ipmitool|unzip|zip ", r"-P "),
    _option("lftp", r"-u [^\s,]{1,80},"),
    _option("net use", r"/user:\S{1,80} (?!/)"),
    _option("vault login|-SecureString", r"(?:(?<=login\s)(?!-)(?=\S*\d)|(?<=String\s)(?=[\"']))"),
    _option("ldap", r"-w "),
    _option("smbclient", r"-U ?[^\s%]{1,80}%"),
    _option("htpasswd", r"-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:\S{0,80}[./]\S{1,80} )?\S{1,80} "),
    Format(
        "a password in a command",
        " -p ",
        r" (?:-u|--user|--username) \S{1,80} -p (?P<at>)",
        looks_like_password,
    ),
    Format(
        "a password in a command",
        "chpasswd|sudo -s|-stdin",
        r"echo (?:-n )?[\"']?(?:[a-z]{1,32}:)?(?P<value>\S{1,200}?)[\"']? ?\| ?"
        r"[^\n|]{0,100}?(?:chpasswd|sudo -S|-stdin)",
        could_be_password,
    ),
    Format(
        "a password in a statement",
        "identified ",
        r"(?:IDENTIFIED|(?<=['\"`] )identified|(?i:\buser \S{1,80} identified))"
        r"(?i: (?:with \w{1,40} )?by )(?=[\"'])(?P<at>)",
        could_be_password,
    ),
    Format(
        "a password in a .netrc entry",
        "machine ",
        r"machine \S{1,100}\s+login \S{1,100}\s+password (?P<at>)",
        could_be_password,
    ),
    Format(
        "a password in a .pgpass entry",
        ":543|:643",
        r"\w:[56]43\d:[\w*-]{1,63}:[\w-]{1,63}:(?P<at>)",
        could_be_password,
    ),
    Format(
        "a password",
        "auth|login(|credential(",
        r"(?i)(?:auth ?= ?|auth|login|credential)\([\"'][^\s\"']{1,80}[\"'], ?(?=[\"'])(?P<at>)",
        could_be_password,
    ),
    Format(
        "a token",
        "_|-",
        r"(?a)(?<![\w/+-])(?<![iI][dD][ =])(?<![iI][dD]: )(?<![iI][dD] is )"
        r"(?<![iI][dD]=[\"'])(?<![iI][dD]: [\"'`])(?<![iI][dD]\":\")(?<![iI][dD]\": \")"
        r"(?P<value>[A-Za-z][A-Za-z0-9]{0,15}[_-][\w-]{20,}+)(?![+/]|\.[a-z]{2,5}\b)",
        is_vendor_token,
    ),
)
