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
def project(seeker):
    with seeker.store.writing():
        rows = cases("project-memos.jsonl")
        ids = store(seeker, *(row["content"] for row in rows))
    return dict(zip((row["id"] for row in rows), ids, strict=True))


def test_prompts_meet_the_right_memo_and_otherwise_silence(seeker, project):
    shown, silent = [], []
    for case in cases("prompts.jsonl"):
        offered = prompt_recall.offer(seeker, case["prompt"])
        if case["relevant"]:
            shown.append(any(project[name] in offered for name in case["relevant"]))
        else:
            silent.append(not offered)
    # A few points under the benchmark's figures, since processors round a quantized model apart.
    assert sum(shown) / len(shown) >= 0.76
    assert sum(silent) / len(silent) >= 0.86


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
def test_typos_identifiers_accents_and_tracebacks_find_their_memo(seeker, project, query, memo):
    store(seeker, memo)
    assert first(seeker, query) == memo


def test_a_date_in_the_query_steers(seeker):
    for days_ago, name in ((0, "cache"), (7, "queue"), (200, "router")):
        store(seeker, f"We decided to rewrite the {name}", days_ago=days_ago, key=name)
    month = clock.local(clock.now() - 200 * clock.DAY).strftime("%B")
    assert "queue" in first(seeker, "what did we decide last week?")
    assert "router" in first(seeker, f"what did we decide in {month}?")


def test_among_equals_the_newer_and_the_more_trusted_wins(seeker):
    """Memos with different keys never correct each other."""
    agent = seeker._replace(origin=Origin(Source.AGENT, "test"))
    for thing, one, other in (("standup", "14", "27"), ("retro", "27", "14")):
        store(seeker, f"The {thing} is in room {one}", key=f"{thing} 1")
        store(seeker, f"The {thing} is in room {other}", days_ago=90, key=f"{thing} 2")
        assert first(seeker, f"where is the {thing}?").endswith(one)
    for thing, one, other in (("printer", "3", "5"), ("kitchen", "5", "3")):
        store(seeker, f"The {thing} is on floor {one}", key=f"{thing} 1")
        store(agent, f"The {thing} is on floor {other}", key=f"{thing} 2")
        assert first(seeker, f"where is the {thing}?").endswith(one)


def test_an_answer_is_found_by_the_question_before_it_and_by_its_speaker(seeker):
    talk(seeker, 1, ("Ben", "What did you call your new puppy?"), ("Ana", "We went with Biscuit."))
    talk(seeker, 2, ("Ana", "I took up pottery."), ("Ben", "I took up rowing."))
    talk(seeker, 3, ("Ben", "Lovely weather."), ("Ana", "We went with the blue one."))
    assert "We went with Biscuit." in [hit.text for hit in hits(seeker, "Ana's dog's name", 2)]
    assert first(seeker, "which hobby did Ben take up?") == "I took up rowing."


def test_context_never_lifts_turns_over_a_memo_that_matches_better(seeker):
    chatter = [("Ana", f"Is staging slow again after deploy {n}?") for n in range(80)]
    talk(seeker, 1, *chatter)
    store(seeker, "Staging uses port 6543")
    assert first(seeker, "staging port") == "Staging uses port 6543"


def test_one_long_note_takes_one_place(seeker):
    store(
        seeker,
        "".join(f"Backup step {n} copies the backup to the backup disk. " for n in range(1500)),
    )
    store(seeker, *(f"Ask person {n} about a backup" for n in range(4)))
    assert len({hit.memo.id for hit in hits(seeker, "backup disk", 5)}) == 5


def test_the_reasons_add_up_to_the_score(seeker, project):
    talk(seeker, 1, ("Ana", "How is money stored?"), ("Ben", "In cents."))
    for hit in hits(seeker, "how is money stored"):
        assert sum(hit.match.reasons.values()) == pytest.approx(hit.match.score, abs=1e-4)


def test_a_write_shows_without_the_index_being_read_again(seeker, project, monkeypatch):
    hits(seeker, "invoices")
    index, read = seeker.store.index, []
    for name in ("traits", "sketches"):
        whole = getattr(index, name)
        monkeypatch.setattr(index, name, lambda *a, f=whole: read.extend(rows := f(*a)) or rows)
    monkeypatch.setattr(index, "visible_passages", None)

    (memo,) = store(seeker, "The wifi is called Heron")
    assert first(seeker, "wireless network name") == "The wifi is called Heron"
    forget.forget(seeker, memo)
    assert memo not in [hit.memo.id for hit in hits(seeker, "wireless network name")]
    assert len(read) == 2


def test_a_query_that_names_only_a_time_lists_that_time(seeker):
    for days_ago, text in ((0, "tabs"), (1, "lunch is at noon"), (9, "what I said")):
        store(seeker, text, days_ago=days_ago)
    assert [hit.text for hit in hits(seeker, "what did I say yesterday?")] == ["lunch is at noon"]


def test_a_word_in_the_context_or_a_tag_finds_its_memo(seeker, project):
    store(seeker, "We went with the second option", context="Terraform or Pulumi", tags=("zuora",))
    assert first(seeker, "Pulumi") == first(seeker, "zuora") == "We went with the second option"


def test_sharing_a_script_is_not_sharing_a_subject(seeker):
    store(
        seeker,
        "Сервер базы данных находится в Москве",
        "الخادم في القاهرة",
        "生产环境部署前先跑测试",
    )
    for prompt in ("Какая сегодня погода?", "Напиши стихотворение про кота", "今天天气怎么样"):
        assert prompt_recall.offer(seeker, prompt) == {}
    assert len(prompt_recall.offer(seeker, "где находится сервер базы данных?")) == 1


def test_a_tight_pack_keeps_the_sentence_that_matches(seeker):
    store(seeker, "Routine matters were covered at length. " * 150 + "Zebra keys rotate monthly.")
    assert (
        "Zebra keys rotate"
        in context_pack.build_pack(seeker, "zebra key rotation", seeker.here, 120).lines[0]
    )
