import json
import random
import re
import string
from pathlib import Path
from re import _parser

import pytest

from memokeep.rules import word_lists
from memokeep.rules.credentials import find_credential, formats, mask_credentials

CASES = Path(__file__).parents[1] / "cases"
TABLES = Path(__file__).parent / "credential_cases"
SEEDS = range(20)
ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "upper": string.ascii_uppercase + "234567",
    "hex": "0123456789abcdef",
    "b64": ALNUM + "+/",
    "digits": string.digits,
    "url": ALNUM + "-_",
    "lower": string.ascii_lowercase + string.digits,
}
PASSWORD_ALPHABETS = [string.ascii_letters, ALNUM, ALNUM + "!@#$%^&*-_", ALNUM + string.punctuation]


def table(name):
    """One template a line, with ⏎ for a line break."""
    listing = (TABLES / f"{name}.txt").read_text(encoding="utf-8")
    return [line.replace("⏎", "\n") for line in listing.splitlines()]


def rows(name):
    lines = (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def shared(*, secret):
    return [row["text"] for row in rows("secrets") if row["secret"] is secret]


def fill(template, seed=0):
    rng = random.Random(f"{seed} {template}")

    def value(match):
        if match[1]:
            return "".join(rng.choices(ALPHABETS[match[1]], k=int(match[2])))
        return "".join(rng.choices(rng.choice(PASSWORD_ALPHABETS), k=rng.randint(8, 24)))

    return re.sub(r"\{(alnum|upper|hex|b64|digits|url|lower):(\d+)\}|\{password\}", value, template)


SECRETS = shared(secret=True) + table("secrets") + table("pasted-secrets")


@pytest.mark.parametrize("template", SECRETS)
def test_a_secret_is_found_and_masked_for_good(template):
    for seed in SEEDS:
        text = fill(template, seed)
        assert find_credential(text), text
        masked = mask_credentials(text)
        assert find_credential(masked) is None, text
        assert mask_credentials(masked) == masked


@pytest.mark.parametrize("template", SECRETS)
def test_a_secret_is_found_inside_serialised_metadata(template):
    assert find_credential(json.dumps({"note": "first line\n" + fill(template), "n": 1}))


@pytest.mark.parametrize(
    "template",
    shared(secret=False) + table("look-alikes") + table("ordinary-notes") + table("pasted-work"),
)
def test_a_look_alike_is_kept(template):
    for seed in SEEDS:
        text = fill(template, seed)
        assert mask_credentials(text) == text
    assert find_credential(json.dumps({"note": fill(template), "n": 1})) is None


@pytest.mark.parametrize("name", ["project-memos", "corrections", "capture", "prompts"])
def test_ordinary_memos_and_prompts_are_kept(name):
    texts = [value for row in rows(name) for value in row.values() if isinstance(value, str)]
    assert [text for text in texts if find_credential(text)] == []


@pytest.mark.parametrize(
    ("before", "secret", "after", "kind"),
    [
        ("clone with ", "ghp_{alnum:36}", ".", "a GitHub token"),
        ("postgres://app:", "{alnum:6}@{alnum:6}", "@db/app", "a password in a URL"),
        ("Password=", "{alnum:12}", ";Encrypt=true", "a password"),
        ("İ the password is “", "{alnum:12}", "”, twice", "a password"),
        ('{"note": "caf\\u00e9\\nPASS=\\"', "{alnum:12}", '\\""}', "a password"),
        ("数据库密码是", "{alnum:4}${alnum:6}", "，不要外传", "a password"),
        ("Das Passwort für die Datenbank ist „", "{alnum:12}", "“.", "a password"),
        ("| Password | Host |\n|---|---|\n| `", "{alnum:12}", "` | db-prod-01 |", "a password"),
        ("token=", "{alnum:900}", " is long", "a token"),
        (
            "key:\n",
            "-----BEGIN EC PRIVATE KEY-----\n{b64:64}\n{b64:8}\n-----END EC PRIVATE KEY-----",
            "\nthanks",
            "a private key",
        ),
    ],
)
def test_the_span_is_the_secret_and_nothing_else(before, secret, after, kind):
    secret = fill(secret)
    text = before + secret + after
    assert find_credential(text) == (kind, len(before), len(before) + len(secret))
    assert mask_credentials(text) == f"{before}[credential]{after}"


def sample(parts, rng):
    """Make random text for a parsed pattern. Lookarounds are left for the caller to check."""
    text = ""
    for operation, argument in parts:
        match operation.name:
            case "LITERAL":
                text += chr(argument)
            case "IN":
                text += rng.choice([char for member in argument for char in members(*member)])
            case "MAX_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, repeated = argument
                count = rng.randint(least, min(most, least + 2))
                text += "".join(sample(repeated, rng) for _ in range(count))
            case "BRANCH":
                text += sample(rng.choice(argument[1]), rng)
    return text


def members(operation, argument):
    match operation.name:
        case "LITERAL":
            return chr(argument)
        case "RANGE":
            return map(chr, range(argument[0], argument[1] + 1))
    return string.digits if argument.name == "CATEGORY_DIGIT" else ALNUM


VENDOR_ROWS = [row.rsplit(maxsplit=2) for row in word_lists.lines(formats.__file__, "vendors.txt")]


@pytest.mark.parametrize(
    ("kind", "prefix", "body"),
    [(kind, each, body) for kind, prefixes, body in VENDOR_ROWS for each in prefixes.split("|")],
)
def test_every_row_of_the_vendors_table_finds_and_names_its_token(kind, prefix, body):
    rng = random.Random(prefix)
    samples = [sample(_parser.parse(body), rng) for _ in range(5)]
    tokens = [prefix + each for each in samples if re.fullmatch(body, each)]
    assert tokens
    for token in tokens:
        assert find_credential(f"try {token} there") == (kind, 4, 4 + len(token)), token


@pytest.mark.parametrize("template", table("vendor-tokens"))
@pytest.mark.parametrize("around", ["#", "it runs on `#`, I think", '{"value": "#"}', "X=#"])
def test_a_vendors_token_is_masked_whole_with_no_label(template, around):
    for seed in SEEDS:
        text = around.replace("#", fill(template, seed))
        assert mask_credentials(text) == around.replace("#", "[credential]"), text


def card_number(prefix, length, seed=0, *, error=0):
    body = prefix + fill(f"{{digits:{length - len(prefix) - 1}}}", seed)
    total = sum(sum(divmod(int(d) * (2 - at % 2), 10)) for at, d in enumerate(reversed(body)))
    return body + str((error - total) % 10)


def grouped(number, separator):
    return separator.join(re.findall(r"\d{1,4}", number))


@pytest.mark.parametrize("separator", ["", " ", "-"])
@pytest.mark.parametrize(("prefix", "length"), [("4", 16), ("52", 16), ("37", 15), ("62", 19)])
@pytest.mark.parametrize(
    "template",
    [
        "the company card is #.",
        "# 12/29 cvv on file",
        "card # 12 29",
        "cardNumber=#",
        "信用卡号是#",
    ],
)
def test_a_card_number_is_masked(template, prefix, length, separator):
    for seed in SEEDS:
        text = template.replace("#", grouped(card_number(prefix, length, seed), separator))
        assert mask_credentials(text) == template.replace("#", "[credential]")


def test_other_long_numbers_are_kept():
    number = card_number("4", 16)
    for text in (
        f"card {card_number('4', 16, error=1)}",
        f"card moved at {card_number('17', 13)}",
        f"order {number} shipped",
        f"discard row {number}",
        f"Trello card id {number}",
    ):
        assert find_credential(text) is None, text


def test_a_published_card_number_is_kept_only_where_it_is_called_a_test():
    number = grouped("42" * 8, " ")
    assert find_credential(f"the test card is {number}") is None
    assert find_credential(f"my card is {number}")
    assert find_credential(f"the test card is {card_number('4', 16)}")


def test_every_row_of_a_password_column_is_masked():
    rows = "| User | Password |\n|---|---|\n| ann | # |\n| bob | see vault |\n| cy | # |\n"
    text = fill(rows.replace("#", "{alnum:12}"))
    assert mask_credentials(text) == rows.replace("#", "[credential]")


@pytest.mark.parametrize("label", ["password ", "token-"])
def test_a_secret_is_found_after_a_long_run_of_labels(label):
    assert find_credential(label * 5000 + fill("token={alnum:32}"))


def test_every_secret_in_a_text_is_masked():
    text = fill("AKIA{upper:16} / {b64:40} and DB_PASS={alnum:12} then npm_{alnum:36}")
    assert mask_credentials(text) == (
        "[credential] / [credential] and DB_PASS=[credential] then [credential]"
    )


def test_any_text_at_all_masks_to_something_clean():
    pieces = [
        *"\0\ud800İß“”\"'\\\n :=/@-_{}$",
        *["password", "token", " is ", "://", "\\u00", "\\n", "login ", "Basic ", "hunter2"],
        *["[credential]", "mysql -p", "é" * 9],
    ]
    rng = random.Random(0)
    for _ in range(3000):
        masked = mask_credentials("".join(rng.choices(pieces, k=rng.randint(0, 14))))
        assert find_credential(masked) is None
