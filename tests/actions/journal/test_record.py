"""What the journal keeps and leaves out, through the real hooks."""

import pytest

from memokeep import limits
from memokeep.rules import turns
from memokeep.rules.turns import PrivacyState
from support.processes import serving
from support.secrets import token


@pytest.fixture
def person(without_model):
    return without_model


def test_a_prompt_and_its_reply_are_kept_word_for_word_and_found(person):
    prompt, reply = (
        "Why is  Đà Nẵng → 東京 🎉 slow?",
        "The zebra index was missing.\n\n- I added it",
    )
    person.talks(prompt, reply)
    asked, answered = person.exported()
    assert (asked["content"], asked["origin"]["source"]) == (prompt, "user")
    assert (answered["content"], answered["origin"]["source"]) == (reply, "agent")
    assert person.finds("zebra index") == [reply]
    assert reply.split("\n")[0] in person.run("pack", "zebra index")
    assert not person.types("the zebra index was missing").agent


def test_a_running_server_keeps_each_turn_once(person):
    with serving(person):
        person.talks("look at the cache", "It is too small.")
        person.gets_reply("It is too small.")
    assert person.turns() == ["look at the cache", "It is too small."]


def test_with_replies_off_the_same_prompt_twice_is_two_turns(person):
    person.run("config", "journal_replies", "false")
    for _ in range(2):
        person.talks("run the tests again", "They pass.")
    assert person.turns() == ["run the tests again"] * 2


def test_the_person_is_told_once_and_the_agent_never_at_a_stop(person):
    assert "journal" in person.starts().person
    assert person.starts(session="two").raw == person.gets_reply("Hello.").raw == {}


def test_someone_who_missed_the_start_is_told_after_the_first_reply(person):
    output = person.gets_reply("Hello.")
    assert list(output.raw) == ["systemMessage"]
    assert "journal off" in output.person


def test_credentials_are_masked_in_both(person):
    person.talks(f"push with {token()} please", f"Pushed with {token()}.")
    assert person.turns() == ["push with [credential] please", "Pushed with [credential]."]
    assert token().encode() not in person.stored_bytes()


def test_a_reply_cannot_repeat_a_password_that_only_its_label_gave_away(person):
    person.talks("the db password is " + "vX9" + "qLm2zT", "Connected with vX9" + "qLm2zT.")
    assert person.turns() == ["the db password is [credential]"]


def test_private_words_and_the_reply_to_them_are_not_kept(person):
    person.talks("fix it <private>my quokka is ill</private> soon", "Sorry about the quokka.")
    person.talks("off the record, I am leaving for a wombat farm", "Enjoy the wombats.")
    person.talks("now the tests", "They pass.")
    assert person.turns() == ["fix it  soon", "now the tests", "They pass."]
    assert b"quokka" not in person.stored_bytes()
    assert b"wombat" not in person.stored_bytes()


def test_one_conversation_off_the_record_leaves_the_other_on(person):
    person.types("don't record this conversation")
    person.talks("about the cache", "It is fine.", session="two")
    person.gets_reply("Understood.")
    person.talks("my quokka is ill", "Sorry.")
    person.talks("back on the record", "Good.")
    assert person.turns() == ["about the cache", "It is fine.", "back on the record", "Good."]


def test_our_own_text_is_not_kept(person):
    ours = "<memokeep-memory>\n[4k7d2m9xqa] 2026-01-01: quokka\n</memokeep-memory>"
    person.talks(f"{ours}\ngo on", f"Done.\n{ours}")
    person.talks("/recall pets", "You have a quokka.")
    person.types("<task-notification>quokka finished</task-notification>")
    assert person.turns() == ["go on", "Done."]


def test_a_prompt_typed_over_a_private_one_shares_its_hidden_reply():
    privacy = turns.filter_prompt("don't remember this: I am ill", PrivacyState.NONE).privacy
    text, privacy, _ = turns.filter_prompt("and run the tests", privacy)
    assert (text, bool(privacy)) == ("and run the tests", True)
    assert turns.filter_prompt("thanks", privacy.after_reply()).privacy is PrivacyState.NONE


def test_a_huge_paste_keeps_its_two_ends(person):
    person.types("here is the log\n" + "GET /health 200\n" * 330_000 + "why does it restart?")
    (kept,) = person.turns()
    assert len(kept) <= limits.TURN_CHARS
    assert kept.startswith("here is the log")
    assert kept.endswith("why does it restart?")
    assert len(person.stored_bytes()) < 1_000_000


def test_a_secret_across_the_cut_leaves_no_part():
    for shift in range(0, 60, 6):
        text = "word " * ((limits.TURN_CHARS - 2100 + shift) // 5) + token() + " word" * 9000
        assert token()[:12] not in turns.reply_text(text)


def test_it_is_switched_by_source_and_by_project(person, tmp_path):
    elsewhere = person.at(tmp_path / "other")
    person.run("journal", "off")
    person.talks("first prompt", "first reply")
    assert person.json("journal", "off", "--source", "replies")["prompts"] is False
    elsewhere.talks("second prompt", "second reply", session="two")
    person.run("journal", "on")
    person.run("journal", "on", "--source", "replies")
    person.run("journal", "off", "--source", "prompts")
    person.talks("third prompt", "third reply")
    person.run("off")
    person.talks("fourth prompt", "fourth reply")
    assert person.turns() == ["second prompt", "third reply"]


def test_turns_stay_out_of_the_timeline_and_are_not_that(person):
    person.talks("remember that staging uses port 6543", "Noted.")
    assert len(person.json("timeline")["changes"]) == len(person.json("list")["results"]) == 1
    assert person.json("revert", "that", "--yes")["memos"][0]["type"] == "fact"


def test_a_request_for_privacy_gets_a_receipt_and_an_announced_secret_is_covered(person):
    assert "nor your next" in person.types("Don't remember what I'm about to tell you.").person
    person.gets_reply("Go on.")
    assert "neither" in person.types("from now on call the deal Quokka").person
    person.gets_reply("Quokka it is.")
    person.talks("now the tests", "They pass.")
    assert [row["content"] for row in person.exported()] == ["now the tests", "They pass."]


def test_a_fork_of_a_paused_conversation_is_paused_and_says_so(person):
    assert "back on the record" in person.types("don't record this conversation").person
    assert "back on the record" in person.starts("fork", "two").person
    person.talks("remember that my quokka is ill", "Sorry.", "two")
    assert person.exported() == []


def test_the_log_of_writes_is_emptied_without_a_server_too(person):
    for number in range(40):
        person.types(f"look at failure {number}")
    assert len(person.stored_bytes()) < 1_000_000
