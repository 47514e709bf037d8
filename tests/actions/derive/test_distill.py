"""Facts from conversations, by rules and by a model behind a stand-in."""

import json
from contextlib import contextmanager

import pytest

from memokeep.actions import projects
from memokeep.actions.derive import distill
from memokeep.actions.write.remember import remember
from memokeep.memo import Draft
from support.llm import KEY, Failure, stand_in

RULE = "We always squash commits before merging."
ROOMS = ("We decided to rewrite the queue", "We decided to rewrite the cache")


@pytest.fixture
def person(without_model):
    return without_model.with_env(MEMOKEEP_LLM_KEY=KEY)


@contextmanager
def model(person, replies, api="openai"):
    with stand_in(api, replies) as server:
        person.home.mkdir(exist_ok=True)
        chosen = {"llm_api": api, "llm_model": "tiny", "llm_url": server.url}
        (person.home / "settings.json").write_text(json.dumps(chosen), encoding="utf-8")
        yield server


def test_rules_propose_verbatim_sentences_that_point_to_their_turn(person):
    person.talks(f"Can you fix the login test? {RULE} Thanks!", "Done, it passes.")
    (proposal,) = person.json("distill")["proposals"]
    assert (proposal["content"], proposal["turn"]) == (RULE, person.exported()[0]["id"])
    assert not person.memos()
    person.run("distill", "--store")
    (memo,) = person.memos()
    assert memo["metadata"] == {"turn": proposal["turn"]}
    person.run("forget", memo["id"], "--yes")
    assert "Nothing new" in person.run("distill")
    assert "needs a model" in person.refused("summarize")


def test_an_agent_extracts_from_messages_and_cannot_pass_them_off_as_the_users(person):
    messages = [
        {"role": "tool", "content": "We always deploy on Fridays."},
        {"role": "user", "content": "off the record, I live in Lisbon."},
        {"role": "user", "content": [{"type": "text", "text": RULE}]},
    ]
    with person.agent() as agent:
        for given in (messages, json.dumps(messages)):
            assert f"from message 3: {RULE}" in agent.call("extract_facts", messages=given)
        assert RULE in agent.call("extract_facts", messages=RULE)
        assert not person.exported()
        agent.call("extract_facts", messages=messages, store=True)
    turn, memo = person.exported()
    assert (memo["metadata"]["turn"], memo["origin"]["source"]) == (turn["id"], "agent")


@pytest.mark.parametrize("api", ["anthropic", "openai", "ollama"])
def test_a_models_statement_is_labelled_and_replaces_nothing(person, api):
    person.add("Staging DB is on 5433")
    person.types("yeah they shifted it over, 6543 it is")
    written = [
        {"text": "Staging DB moved to 6543", "type": "fact", "message": 1},
        {"text": "It cites no message", "message": 9},
        "nonsense",
    ]
    with model(person, [Failure(429, retry_after=0), {"statements": written}], api):
        said = person.run("distill", "--store")
    assert "derived by tiny: Staging DB moved to 6543" in said
    assert [row["current"] for row in person.exported()] == [True] * 3


def test_when_the_model_fails_the_rules_still_answer(person):
    person.types(RULE)
    with model(person, [Failure(401)]):
        found = person.json("distill")
    assert [each["content"] for each in found["proposals"]] == [RULE]
    assert "MEMOKEEP_LLM_KEY" in found["notice"]


def test_a_model_settles_a_conflict_by_number_and_revert_undoes_it(person):
    old, _ = map(person.add, ROOMS)
    with model(person, [{"outdated": n} for n in (2, 7, 2, 0)]) as server:
        assert f"{old} would be replaced" in person.run("settle")
        assert "could not tell" in person.run("settle", "--yes")
        assert len(person.finds("rewrite")) == 2
        person.run("settle", "--yes")
        assert person.finds("rewrite") == [ROOMS[1]]
        person.run("revert", old, "--yes")
        assert "both hold" in person.run("settle", "--yes")
    assert [each["number"] for each in json.loads(server.requests[0].data)] == [1, 2]
    assert (len(person.finds("rewrite")), person.json("review")["conflicts"]) == (2, [])


def test_summaries_are_written_once_and_go_when_their_memos_do(person):
    texts = ("Redis holds sessions", "Never flush Redis by hand", "Ask Ana before resizing Redis")
    first, *_ = map(person.add, texts)
    with model(person, [{"summary": "Quokka overview"}, {"summary": "A careful wombat"}]):
        assert len(person.json("summarize")["results"]) == 2
        assert "nothing new" in person.run("summarize")
    assert "derived by tiny: Quokka overview" in person.run("search", "quokka")
    assert "wombat" in person.run("profile")
    assert "wombat" not in person.starts().agent
    person.run("forget", first, "--yes")
    assert (person.finds("quokka"), "wombat" in person.run("profile")) == ([], False)
    person.run("erase", first, "--yes")
    assert b"wombat" not in person.stored_bytes()


def test_a_sensitive_memo_is_never_sent_to_the_model(person):
    person.add(ROOMS[0])
    person.run("replace", person.add("We plan a quokka", "--sensitive"), ROOMS[1], "--context", "x")
    person.add("We decided to rewrite the router", "--sensitive")
    person.talks("we decided to rewrite the router, so start", "Hello.")
    with model(person, lambda _: {"summary": "Fine", "outdated": 0}) as server:
        for command in ("distill", "settle", "summarize"):
            person.run(command)
    sent = "".join(request.data for request in server.requests)
    assert "Hello." in sent
    assert "queue" in sent
    assert not any(word in sent for word in ("quokka", "cache", "router"))


def test_what_one_project_has_stored_is_not_proposed_in_the_view_of_all(caller):
    turns = distill.from_messages(caller, [("user", RULE)])
    everywhere = projects.in_project(caller, "")
    (proposal,) = distill.distill(everywhere, turns, None).proposals
    remember(caller, Draft(proposal.draft.content))
    assert distill.distill(everywhere, turns, None).proposals == []
