"""Looking over what was learned, in real Chromium: adding, ticking, the brief, and each undo."""

import pytest
from playwright.sync_api import expect

from support.browser import listed, navigate, open_first_result, press_and_expect
from support.git import git
from support.reader import current, learn, without_claude
from support.secrets import token

FACTS = ["Invoices go out on Mondays", "Logs are kept for a year", "The mascot is an otter"]


def pinned(person):
    return [memo["content"] for memo in person.memos() if memo["pinned"]]


def add_conflict(person, *options):
    person.add("The staging database listens on port 5433", *options)
    with person.agent() as agent:
        agent.store("The staging database listens on port 6543", ttl="30d")


def test_a_memo_is_added_from_any_page(person, open_ui):
    page = open_ui(person)
    navigate(page, "t")
    page.keyboard.press("+")
    page.locator("#adder textarea").fill(f"The key is {token()}")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#adder")).to_contain_text("never stores credentials")
    page.locator("#adder textarea").fill("Never squash commits")
    page.get_by_label("Kind of memo").select_option("preference")
    page.get_by_label("Where it holds").select_option("1")
    press_and_expect(page, "Control+Enter", "Stored")
    (memo,) = person.memos()
    assert (memo["type"], memo["global"], memo["origin"]["source"]) == ("preference", True, "user")
    press_and_expect(page, "z", "Undone")
    assert current(person) == []


@pytest.mark.both_stores
def test_many_are_ticked_by_keyboard_and_one_undo_brings_all_back(person, open_ui):
    person.load([{"content": fact} for fact in FACTS])
    page = open_ui(person)
    for key in "jJjx":
        page.keyboard.press(key)
    expect(page.locator("#selection output")).to_have_text("2 selected")
    press_and_expect(page, "p", "Pinned 2 memos")
    assert pinned(person) == [FACTS[0], FACTS[2]]
    page.keyboard.press("A")
    press_and_expect(page, "p", "The other 2 needed no change")
    press_and_expect(page, "z", "Undone")
    assert pinned(person) == [FACTS[0], FACTS[2]]
    page.keyboard.press("A")
    press_and_expect(page, "f", "Forgot 3 memos")
    assert current(person) == []
    press_and_expect(page, "z", "Undone")
    assert current(person) == FACTS


def test_a_range_is_ticked_by_mouse_and_what_could_not_be_changed_is_told(person, open_ui):
    ids = [person.add(fact, "--type", "decision") for fact in FACTS]
    person.add("Staging uses port 6543")
    page = open_ui(person)
    page.get_by_label("Type").select_option("decision")
    listed(page).to_have_count(3)
    page.locator(".tick input").first.click()
    page.locator(".tick input").last.click(modifiers=["Shift"])
    person.run("replace", ids[1], later := "Logs are kept for a month")
    page.get_by_role("button", name="Forget").click()
    expect(page.locator("#toast")).to_contain_text("Forgot 2 memos. 1 could not be changed")
    listed(page).to_have_text([later])  # The filter stays.
    person.add(FACTS[0])
    press_and_expect(page, "z", "Partly undone")
    assert sorted(current(person)) == [FACTS[0], later, "Staging uses port 6543", FACTS[2]]


def test_ticking_and_undoing_work_without_the_script(person, open_ui):
    person.load([{"content": fact} for fact in FACTS])
    page = open_ui(person, java_script_enabled=False)
    page.get_by_label(f"Select: {FACTS[1]}").check()
    page.get_by_role("button", name="Forget").click()
    listed(page).to_have_count(2)
    page.get_by_role("button", name="Undo").click()
    listed(page).to_have_count(3)


@pytest.mark.both_stores
def test_what_was_learned_is_kept_rejected_or_edited_with_one_key(person, open_ui):
    person = without_claude(person)
    uv, tabs, otter = "always use uv for installs", "indent with tabs", "the mascot is an otter"
    for number, quote in enumerate([otter, tabs, uv, uv]):
        person.talks(f"fix the login page, and {quote}", "Done.", session=f"s{number}")
    learn(person, uv, tabs, otter)
    person.add("Typed by hand, so not listed")
    page = open_ui(person)
    navigate(page, "l")
    expect(page.locator(".case")).to_have_count(3)
    expect(page.locator(".case:focus")).to_contain_text("You said it 2 times")
    expect(page.locator(".case:focus .said a")).to_have_text(f"You: fix the login page, and {uv}")
    press_and_expect(page, "1", "Confirmed")
    press_and_expect(page, "z", "Undone")
    expect(page.locator(".case")).to_have_count(3)
    press_and_expect(page, "1", "Confirmed")
    press_and_expect(page, "2", "Rejected")
    page.keyboard.press("3")
    page.locator(":popover-open textarea").fill("The mascot is a beaver")
    press_and_expect(page, "Control+Enter", "Saved")
    expect(page.locator("main")).to_contain_text("Nothing new to look over")
    assert current(person) == [uv, "Typed by hand, so not listed", "The mascot is a beaver"]


def test_a_dropped_line_leaves_the_brief_but_is_still_recalled(person, open_ui):
    person.add(FACTS[2])
    person.add(port := "The staging database listens on port 6543")
    page = open_ui(person)
    navigate(page, "n")
    page.locator(".line", has_text=port).get_by_label("Drop").click()
    expect(page.locator("#toast")).to_contain_text("Dropped from the brief")
    assert port not in person.starts(session="next").agent
    assert port in person.types("which port does the staging database listen on?", "next").agent
    page.get_by_role("link", name="Left out: 1 fact").click()
    listed(page).to_have_text([port])
    page.keyboard.press("j")
    press_and_expect(page, "p", "among the first things")
    assert f"Pinned:\n- {port}" in person.starts(session="last").agent


def test_a_line_of_the_handoff_is_dropped_or_becomes_a_pinned_memo(person, open_ui):
    person.talks(task := "Please add a retry to the payment webhook", "It now retries three times.")
    page = open_ui(person)
    navigate(page, "n")
    page.locator(".line", has_text="Outcome").focus()
    press_and_expect(page, "d", "Dropped")
    assert "three times" not in person.starts(session="next").agent
    page.locator(".line", has_text="Task").get_by_label("Pin").first.click()
    press_and_expect(page, "Control+Enter", "Stored")
    assert pinned(person) == [task]


def test_the_brief_leaves_out_what_the_client_loads_and_says_so(person, open_ui):
    (person.folder / "CLAUDE.md").write_text(f"{FACTS[0]}.\n", "utf-8")
    person.add(FACTS[1])
    person.add(FACTS[0])
    page = open_ui(person)
    open_first_result(page)
    press_and_expect(page, "p", "still not told it")
    navigate(page, "n")
    assert page.locator("#brief").text_content() == person.starts().agent
    page.get_by_role("link", name="what it leaves out").click()
    expect(page.locator("#results")).to_contain_text("loads this itself, from CLAUDE.md")


def test_pinning_says_when_no_conversation_will_be_told(person, open_ui):
    rejected = person.add(FACTS[0])
    with person.agent() as agent:
        for _ in range(2):
            agent.call("set_trust", id=rejected, verdict="reject")
    person.run("remind", "in 5 days", "Rotate the certificates")
    page = open_ui(person)
    page.keyboard.press("j")
    press_and_expect(page, "p", "until it is due")
    page.keyboard.press("j")
    press_and_expect(page, "p", "until you confirm it")


@pytest.mark.both_stores
def test_the_week_shows_what_agents_were_shown_and_what_the_reader_cost(person, open_ui):
    person = without_claude(person)
    person.talks("fix the login page, and always use uv for installs", "Done.")
    learn(person, "always use uv for installs")
    person.add("Dump the database first", "--on-command", "alembic upgrade*")
    for session in ("a", "b", "c"):
        person.starts(session=session)
    person.hook("PreToolUse", tool_name="Bash", tool_input={"command": "alembic upgrade head"})
    page = open_ui(person)
    navigate(page, "w")
    expect(page.locator("#shown")).to_have_text("2")
    expect(page.locator("h2:has-text('brief') + ol li")).to_contain_text(["3 conversations"] * 2)
    expect(page.locator("h2:has-text('command') + ol li")).to_contain_text(["1 conversation"])
    assert 30 < int(page.locator("#shown-tokens").inner_text()) < 120
    spent = person.json("status")["reader"]["tokens_today"]
    assert spent > 0
    expect(page.locator("#reader-tokens")).to_have_text(f"{spent:,}")


def test_every_answer_to_the_queue_is_undone_whole(person, open_ui):
    git(person.folder, "init")
    (code := person.folder / "cart.py").write_text("def total_price():\n    pass\n", "utf-8")
    person.add("`total_price` in cart.py rounds down")
    code.write_text("LIMIT = 1\n", "utf-8")
    add_conflict(person)
    person.talks("We decided to use Stripe for all payments.", "Understood.")
    page = open_ui(person)
    navigate(page, "r")
    answers = ("The newer is true", "Both are true", "Forget both", "Still true", "Remember")
    for answer in (*answers, "Dismiss", "Remember"):
        page.get_by_role("button", name=answer).click()
        expect(page.locator(".case")).to_have_count(2)
        press_and_expect(page, "z", "Undone")
        expect(page.locator(".case")).to_have_count(3)


def test_an_old_version_shows_the_memo_that_won_its_conflict(person, open_ui):
    add_conflict(person)
    page = open_ui(person)
    navigate(page, "r")
    older = page.locator(".memo-link", has_text="5433").get_attribute("href")
    press_and_expect(page, "1", "Settled")
    page.goto(page.url.partition("/review")[0] + older)
    expect(page.locator("#versions .now")).to_contain_text("6543")


def test_a_conflict_with_a_global_memo_offers_only_what_works(person, open_ui):
    add_conflict(person, "--global")
    page = open_ui(person)
    page.get_by_label("Project").select_option("all")
    page.wait_for_url("**project=all*")
    navigate(page, "r")
    expect(page.locator(".memo-link", has_text="6543")).to_contain_text(person.folder.name)
    expect(page.get_by_role("button", name="The newer is true")).to_have_count(0)
    press_and_expect(page, "1", "Forgotten")
    assert current(person) == ["The staging database listens on port 6543"]


def test_an_unsaved_edit_outlasts_leaving_the_tab_and_another_command(person, open_ui):
    person.add("Staging uses port 5433")
    page = open_ui(person)
    open_first_result(page)
    page.keyboard.press("e")
    page.locator("#editor textarea").fill("Staging uses port 6543")
    page.keyboard.press("Escape")
    with page.expect_response("**/waiting*"):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))")
    press_and_expect(page, "p", "Pinned")
    page.get_by_role("button", name="Unsaved").click()
    press_and_expect(page, "Control+Enter", "Saved")
    assert current(person) == ["Staging uses port 6543"]


def test_a_project_that_is_off_says_so_to_the_person(person, open_ui):
    person.add(FACTS[0])
    person.run("off")
    page = open_ui(person)
    for key in "lrntgm":
        navigate(page, key)
        expect(page.locator("main")).to_contain_text("You switched Memokeep off")


def test_quick_keys_wait_their_turn_and_undo_goes_back_from_any_page(person, open_ui):
    person.load([{"content": fact} for fact in FACTS])
    page = open_ui(person)
    navigate(page, "t")
    navigate(page, "/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("otter")
    for key in ("ArrowDown", "f"):
        page.keyboard.press(key)
    expect(page.locator("#toast")).to_contain_text(f"Forgotten. {FACTS[2]}")
    navigate(page, "m")
    page.keyboard.type("jff")
    listed(page).to_have_count(0)
    navigate(page, "t")
    page.keyboard.type("zzz")
    expect(page.locator("#toast")).to_contain_text(FACTS[2])
    assert current(person) == FACTS


def test_rejecting_brings_back_what_was_replaced_and_forgetting_counts_its_turns(person, open_ui):
    person.talks("remember that staging uses port 5433", "Noted: port 5433.")
    person.talks("remember that staging now uses port 6543", "Noted: port 6543.")
    page = open_ui(person)
    navigate(page, "l")
    press_and_expect(page, "p", "Pinned")
    press_and_expect(page, "2", "Rejected")
    assert current(person) == ["staging uses port 5433"]
    press_and_expect(page, "z", "Undone")
    assert current(person) == ["staging now uses port 6543"]
    navigate(page, "m")
    page.keyboard.press("j")
    press_and_expect(page, "f", "Also hidden: 4 turns")
