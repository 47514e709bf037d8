import time

import pytest

from memokeep.rules.entities import Entity, Kind, entities, named, spellings


def keys(text):
    return [entity.key for entity in entities(text)]


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [
        ("Retries live in src/net.py.", "src/net.py", Kind.FILE),
        ("It fails at src/net.py:40.", "src/net.py", Kind.FILE),
        ("Leave the Dockerfile alone.", "Dockerfile", Kind.FILE),
        ("Copy .env.example first.", ".env.example", Kind.FILE),
        ("Everything under backend/billing is audited.", "backend/billing", Kind.FILE),
        ("Call fetch_with_retry() instead.", "fetch_with_retry", Kind.SYMBOL),
        ("Set LOG_LEVEL=debug.", "LOG_LEVEL", Kind.SYMBOL),
        ("It reads process.env.API_URL once.", "API_URL", Kind.SYMBOL),
        ("Slow jobs belong on `bulk`.", "bulk", Kind.SYMBOL),
        ("The auth service is slow.", "auth service", Kind.SERVICE),
        ("The shopping cart service holds prices.", "cart service", Kind.SERVICE),
        ("Restart billing-api.", "billing-api", Kind.SERVICE),
        ("It calls api.example.com.", "api.example.com", Kind.SERVICE),
        ("See https://api.example.com/v1/a.json.", "api.example.com", Kind.SERVICE),
        ("Ana Lopez is away.", "Ana Lopez", Kind.PERSON),
        ("Marisol reviews every migration.", "Marisol", Kind.PERSON),
        ("Ask Tobias first.", "Tobias", Kind.PERSON),
        ("Dr. Okafor signed it.", "Okafor", Kind.PERSON),
        ("Node.js is pinned.", "Node.js", Kind.TOOL),
        ("It is written in Go.", "Go", Kind.TOOL),
        ("Run `make emails`.", "make", Kind.TOOL),
        ("We format with black.", "black", Kind.TOOL),
        ("Jobs run on GitHub Actions.", "GitHub Actions", Kind.TOOL),
        ("Mail is caught by Mailpit.", "Mailpit", Kind.THING),
        ("Acme Corp pays late.", "Acme Corp", Kind.THING),
        ("Blocked on PAW-412.", "PAW-412", Kind.THING),
    ],
)
def test_a_name_is_found_with_its_kind(text, name, kind):
    assert [(entity.name, entity.kind) for entity in entities(text)] == [(name, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Timeouts doubled on Monday, i.e. after v2.3.1 shipped in March.",
        "Go through the list and make sure, e.g. twice.",
        "Each node has a black border.",
        "Nobody owns it. Finance wants it. Quarterly reviews are late.",
        "Important: Never Force Push To Main",
        "Our terms of service forbid scraping and/or reselling.",
        "The service account is used by every service.",
        "The job aggregates service logs.",
        "The API sends UTF-8 JSON, or 404 Not Found.",
        "Choose Export, then send the Authorization header.",
        "Mark it @deprecated and tell @here.",
        "It broke.Then we fixed the file(s).",
        "Dutch and French are translated.",
        "これは普通の文です。",
    ],
)
def test_ordinary_words_name_nothing(text):
    assert entities(text) == []


@pytest.mark.parametrize(
    "forms",
    [
        ["fetch_with_retry", "fetchWithRetry", "fetch_with_retry()", "`FetchWithRetry`"],
        ["auth service", "auth-service", "AuthService", "auth svc", "svc-auth", "Auth Service"],
        ["Postgres", "PostgreSQL", "pg", "postgres:15"],
        ["k8s", "Kubernetes"],
        ["Node", "Node.js", "nodejs"],
        ["C++", "cpp"],
        [".NET", "dotnet"],
        ["@ana", "Ana", "Ana's", "Ana’s"],
        ["José Núñez", "Jose Nunez", "Jose\u0301 Nu\u0301n\u0303ez", "@jose.nunez"],
        ["src/net.py", "./src/net.py"],
        ["api.example.com", "https://API.example.com/v1"],
        ["Acme Corp"],
        ["東京"],
        ["Дмитрий"],
    ],
)
def test_spellings_share_a_key_alone_and_in_a_sentence(forms):
    key = named(forms[0]).key
    for form in forms:
        assert named(form).key == key
        assert keys(f"We talked about {form} today.") == [key]


def test_keys_have_a_known_form():
    assert keys("Ana Lopez edits ./src/net.py") == ["analopez", "file:src/net.py"]
    assert named("ana") == Entity("ana", "ana", Kind.PERSON)
    assert named("go").kind is Kind.TOOL


def test_different_things_keep_different_keys():
    names = ["C", "C++", "C#", "net", ".NET", "net.py", "auth", "auth service"]
    assert len({named(name).key for name in names}) == len(names)


def test_a_method_is_also_known_without_its_owner():
    assert named("fetch_with_retry").key in keys("Call client.fetchWithRetry() here.")


def test_entities_are_distinct_in_order_and_bounded():
    assert keys("Redis fronts Postgres/Redis, and pg is slow.") == ["redis", "postgres"]
    assert len(entities(" ".join(f"step_{n}" for n in range(40)))) == 12
    assert entities("so " * 1400 + "Redis") == []


def test_spellings_begin_with_the_name_and_hold_its_aliases():
    assert spellings(named("pg"))[:3] == ["pg", "Postgres", "PostgreSQL"]
    assert {"Auth service", "Auth svc"} <= set(spellings(named("AuthService")))
    assert spellings(named("@ana")) == ["@ana", "ana"]
    assert spellings(named("src/net.py")) == ["src/net.py", "net.py"]


@pytest.mark.parametrize("name", ["", " ", "@", "()", "'s", "./", "?!", "\ud800", "\0", "a" * 9000])
def test_any_name_is_an_entity(name):
    assert isinstance(spellings(named(name)), list)


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a/", "a-", "a_", "aB", "Aa ", "`", "@", ".", "é", "東 ", "Go ", "svc-"]
)
def test_repetitive_text_is_read_quickly(unit):
    started = time.process_time()
    entities(unit * 100_000)
    entities((unit * 200)[:199].ljust(200) * 500)
    assert time.process_time() - started < 1
