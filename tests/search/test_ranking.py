"""What comes first, with the real model."""

import pytest

from memokeep import clock
from memokeep.actions.edit import forget
from memokeep.actions.inject import prompt_recall
from memokeep.actions.read import context_pack, search
from memokeep.actions.write.remember import remember
from memokeep.memo import Draft, MemoType, Origin, Source
from memokeep.search.query import Query
from support.person import cases

TRACEBACK = """this again
Traceback (most recent call last):
  File "/app/invoices/views.py", line 22, in export_invoice_totals
    totals = invoice_totals(invoices)
  File "/app/invoices/totals.py", line 9, in invoice_totals
    return cache.get(key)
redis.exceptions.ConnectionError: max number of clients reached"""


def store(caller, *texts, days_ago=0, **fields):
    said_at = clock.now() - days_ago * clock.DAY
    return [remember(caller, Draft(text, said_at=said_at, **fields)).memo.id for text in texts]


def talk(caller, session, *turns):
    for speaker, text in turns:
        store(caller, text, type=MemoType.TURN, metadata={"sessionId": session, "speaker": speaker})


def hits(caller, text, limit=10):
    return search.search(caller, Query(text, caller.here, limit)).hits


def first(caller, text):
    return hits(caller, text)[0].text


@pytest.fixture
def project(caller_with_model):
    with caller_with_model.store.writing():
        rows = cases("project-memos.jsonl")
        ids = store(caller_with_model, *(row["content"] for row in rows))
    return dict(zip((row["id"] for row in rows), ids, strict=True))


def test_prompts_meet_the_right_memo_and_otherwise_silence(caller_with_model, project):
    shown, silent = [], []
    for case in cases("prompts.jsonl"):
        offered = prompt_recall.offer(caller_with_model, case["prompt"]).lines
        if case["relevant"]:
            shown.append(any(project[name] in offered for name in case["relevant"]))
        else:
            silent.append(not offered)
    # A few points under the benchmark's figures, since processors round a quantized model apart.
    assert sum(shown) / len(shown) >= 0.74
    assert sum(silent) / len(silent) >= 0.9


@pytest.mark.parametrize(
    ("query", "memo"),
    [
        ("kuberntes", "We run on Kubernetes"),
        ("grafnaa dashbaord", "The Grafana dashboard is private"),
        ("fetch_with_retry", "Call fetchWithRetry for anything remote"),
        ("zoe", "Zoë owns releases"),
        (TRACEBACK, "Redis runs out of clients if workers leak connections"),
    ],
)
def test_typos_identifiers_accents_and_tracebacks_find_their_memo(
    caller_with_model, project, query, memo
):
    store(caller_with_model, memo)
    assert first(caller_with_model, query) == memo


def test_a_date_in_the_query_steers(caller_with_model):
    for days_ago, name in ((0, "cache"), (7, "queue"), (200, "router")):
        store(caller_with_model, f"We decided to rewrite the {name}", days_ago=days_ago, key=name)
    month = clock.local(clock.now() - 200 * clock.DAY).strftime("%B")
    assert "queue" in first(caller_with_model, "what did we decide last week?")
    assert "router" in first(caller_with_model, f"what did we decide in {month}?")


def test_among_equals_the_newer_and_the_more_trusted_wins(caller_with_model):
    """Memos with different keys never correct each other."""
    agent = caller_with_model._replace(origin=Origin(Source.AGENT, "test"))
    for thing, one, other in (("standup", "14", "27"), ("retro", "27", "14")):
        store(caller_with_model, f"The {thing} is in room {one}", key=f"{thing} 1")
        store(caller_with_model, f"The {thing} is in room {other}", days_ago=90, key=f"{thing} 2")
        assert first(caller_with_model, f"where is the {thing}?").endswith(one)
    for thing, one, other in (("printer", "3", "5"), ("kitchen", "5", "3")):
        store(caller_with_model, f"The {thing} is on floor {one}", key=f"{thing} 1")
        store(agent, f"The {thing} is on floor {other}", key=f"{thing} 2")
        assert first(caller_with_model, f"where is the {thing}?").endswith(one)


def test_an_answer_is_found_by_the_question_before_it_and_by_its_speaker(caller_with_model):
    talk(
        caller_with_model,
        1,
        ("Ben", "What did you call your new puppy?"),
        ("Ana", "We went with Biscuit."),
    )
    talk(caller_with_model, 2, ("Ana", "I took up pottery."), ("Ben", "I took up rowing."))
    talk(caller_with_model, 3, ("Ben", "Lovely weather."), ("Ana", "We went with the blue one."))
    assert "We went with Biscuit." in [
        hit.text for hit in hits(caller_with_model, "Ana's dog's name", 2)
    ]
    assert first(caller_with_model, "which hobby did Ben take up?") == "I took up rowing."


def test_context_never_lifts_turns_over_a_memo_that_matches_better(caller_with_model):
    chatter = [("Ana", f"Is staging slow again after deploy {n}?") for n in range(80)]
    talk(caller_with_model, 1, *chatter)
    store(caller_with_model, "Staging uses port 6543")
    assert first(caller_with_model, "staging port") == "Staging uses port 6543"


def test_one_long_note_takes_one_place(caller_with_model):
    store(
        caller_with_model,
        "".join(f"Backup step {n} copies the backup to the backup disk. " for n in range(1500)),
    )
    store(caller_with_model, *(f"Ask person {n} about a backup" for n in range(4)))
    assert len({hit.memo.id for hit in hits(caller_with_model, "backup disk", 5)}) == 5


def test_the_reasons_add_up_to_the_score(caller_with_model, project):
    talk(caller_with_model, 1, ("Ana", "How is money stored?"), ("Ben", "In cents."))
    for hit in hits(caller_with_model, "how is money stored"):
        assert sum(hit.match.reasons.values()) == pytest.approx(hit.match.score, abs=1e-4)


def test_a_write_shows_without_the_index_being_read_again(caller_with_model, project, monkeypatch):
    hits(caller_with_model, "invoices")
    index, read = caller_with_model.store.index, []
    for table, name in ((index, "traits"), (index.vectors, "sketches")):
        whole = getattr(table, name)
        monkeypatch.setattr(table, name, lambda *a, f=whole: read.extend(rows := f(*a)) or rows)
    monkeypatch.setattr(index, "visible_passages", None)

    (memo,) = store(caller_with_model, "The wifi is called Heron")
    assert first(caller_with_model, "wireless network name") == "The wifi is called Heron"
    forget.forget(caller_with_model, memo)
    assert memo not in [hit.memo.id for hit in hits(caller_with_model, "wireless network name")]
    assert len(read) == 2


def test_a_query_that_names_only_a_time_lists_that_time(caller_with_model):
    for days_ago, text in ((0, "tabs"), (1, "lunch is at noon"), (9, "what I said")):
        store(caller_with_model, text, days_ago=days_ago)
    assert [hit.text for hit in hits(caller_with_model, "what did I say yesterday?")] == [
        "lunch is at noon"
    ]


def test_a_word_in_the_context_or_a_tag_finds_its_memo(caller_with_model, project):
    store(
        caller_with_model,
        "We went with the second option",
        context="Terraform or Pulumi",
        tags=("zuora",),
    )
    assert (
        first(caller_with_model, "Pulumi")
        == first(caller_with_model, "zuora")
        == "We went with the second option"
    )


def test_sharing_a_script_is_not_sharing_a_subject(caller_with_model):
    store(
        caller_with_model,
        "Сервер базы данных находится в Москве",
        "الخادم في القاهرة",
        "生产环境部署前先跑测试",
    )
    for prompt in ("Какая сегодня погода?", "Напиши стихотворение про кота", "今天天气怎么样"):
        assert prompt_recall.offer(caller_with_model, prompt).lines == {}
    assert (
        len(prompt_recall.offer(caller_with_model, "где находится сервер базы данных?").lines) == 1
    )


def test_a_tight_pack_keeps_the_sentence_that_matches(caller_with_model):
    store(
        caller_with_model,
        "Routine matters were covered at length. " * 150 + "Zebra keys rotate monthly.",
    )
    assert (
        "Zebra keys rotate"
        in context_pack.build_pack(
            caller_with_model, "zebra key rotation", caller_with_model.here, 120
        ).lines[0]
    )


def test_a_few_memos_are_not_offered_only_for_being_about_the_same_project(caller_with_model):
    for memo in (
        "CI runs on GitHub Actions with Python 3.11 and 3.12",
        "use ruff for linting and formatting",
        "releases are cut from main with scripts/publish",
        "the docs are built with mkdocs",
        "never edit _client.py without asking",
        "tests must not touch the network",
        "the loadtest box is perf-03",
        "timeouts default to five seconds",
    ):
        store(caller_with_model, memo)
    assert not prompt_recall.offer(caller_with_model, "check it against the staging proxy").lines
    assert len(prompt_recall.offer(caller_with_model, "build the docs").lines) == 1
