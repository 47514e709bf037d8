"""Turns beside memos, with the real model."""

import pytest

from memokeep import clock
from memokeep.actions.edit import forget
from memokeep.actions.read import context_pack, search
from memokeep.actions.write.append import append
from memokeep.actions.write.remember import remember
from memokeep.memo import Draft
from memokeep.rules import turns
from memokeep.search.query import Query
from memokeep.text import overlap


@pytest.fixture(params=["caller", pytest.param("caller_with_model", marks=pytest.mark.slow)])
def any_caller(request):
    return request.getfixturevalue(request.param)


def talk(caller, *texts, session="one"):
    with caller.store.writing():
        for at, text in enumerate(texts):
            append(
                caller, turns.turn(text, ("user", "assistant")[at % 2], session, clock.now(), {})
            )


def found(caller, text, limit=5):
    return [hit.text for hit in search.search(caller, Query(text, caller.here, limit)).hits]


def test_a_hundred_closer_turns_do_not_crowd_out_the_memo(any_caller):
    memo = "Staging listens on port 6543, behind the pooler, since the move to the new cluster"
    remember(any_caller, Draft(memo))
    talk(any_caller, *(f"which staging port is it? ({n})" for n in range(100)))
    first, *rest = found(any_caller, "which staging port is it?")
    assert (first, len(rest)) == (memo, 4)
    assert (
        memo
        in context_pack.build_pack(
            any_caller, "which staging port is it?", any_caller.here, 150
        ).lines[0]
    )


def test_a_turn_does_not_bring_back_a_replaced_or_forgotten_fact(any_caller):
    talk(any_caller, "remember that the staging DB is on 5433", "Noted: the staging DB is on 5433.")
    talk(any_caller, "why is the staging DB slow?")
    remember(any_caller, Draft("the staging DB is on 5433"))
    assert found(any_caller, "staging DB") == [
        "the staging DB is on 5433",
        "why is the staging DB slow?",
    ]
    moved = remember(any_caller, Draft("the staging DB moved to 6543")).memo
    assert found(any_caller, "staging DB") == [moved.content, "why is the staging DB slow?"]
    forget.forget(any_caller, moved.id)
    assert found(any_caller, "staging DB") == ["why is the staging DB slow?"]


def test_an_agent_is_not_given_the_prompt_that_it_is_answering(caller):
    talk(caller, "how are refunds rounded?")
    assert found(caller, "refunds") == ["how are refunds rounded?"]
    assert not found(caller._replace(origin=caller.origin._replace(conversation="one")), "refunds")


def test_neighbours_come_on_request_and_from_the_same_conversation(without_model):
    for session, text in (("a", "first"), ("a", "second"), ("b", "stranger"), ("a", "quokka")):
        without_model.types(text, session)
    without_model.gets_reply("last", "a")
    with without_model.agent() as agent:
        (hit,) = agent.search("quokka", neighbours=1)
        assert [[m["content"] for m in hit[side]] for side in ("before", "after")] == [
            ["second"],
            ["last"],
        ]
        assert "second" not in agent.call("search", query="quokka")
        assert "first" in agent.call("retrieve", id=hit["id"], neighbours=2)
        assert "after: " in agent.call("context_pack", query="quokka", neighbours=1)


@pytest.mark.parametrize(
    ("text", "statement", "expected"),
    [
        ("Got it, staging is on port 6543.", "staging uses port 6543", True),
        ("prod uses port 6543", "staging uses port 6543", False),
        ("staging uses port 65432", "staging uses port 6543", False),
        ("Staging is slow. The port is closed. See line 6543.", "staging uses port 6543", False),
        ("please USE pnpm here", "use pnpm.", True),
        ("pnpm failed", "use pnpm", False),
        ("记住生产环境先跑测试吧", "生产环境先跑测试", True),
    ],
)
def test_what_counts_as_repeating_a_memo(text, statement, expected):
    assert overlap.repeats(text, statement) is expected
    pieces, least = overlap.pieces(statement)
    assert not expected or sum(piece in text.lower() for piece in pieces) >= least


def test_neighbours_do_not_show_what_was_forgotten(caller):
    talk(caller, "remember that the vendor contact is Quokka", "Noted.", "fix the websocket")
    forget.forget(caller, remember(caller, Draft("the vendor contact is Quokka")).memo.id)
    (hit,) = search.search(caller, Query("websocket", caller.here, 5)).hits
    assert [turn.content for turn in search.neighbours_of(caller, hit.memo, 2)] == [
        hit.text,
    ]


def test_an_unrelated_query_finds_no_turn(caller_with_model):
    talk(caller_with_model, "good morning", "OK.", "rename the button", "Renamed it to Checkout.")
    assert found(caller_with_model, "kubernetes ingress certificate") == []


def test_a_typo_in_the_journal_is_still_corrected_for_a_prompt(caller_with_model):
    remember(caller_with_model, Draft("Invoices are rendered by WeasyPrint"))
    talk(caller_with_model, "what about weasyprnt?")
    (match,) = caller_with_model.find(
        caller_with_model.store,
        Query("weasyprnt", caller_with_model.here._replace(types=("fact",)), 1),
    )[0]
    assert match.shared
