"""Finding and reading memos in real Chromium."""

import pytest
from playwright.sync_api import expect

from support.browser import listed, navigate, open_first_result
from support.git import git

HOSTILE = (
    "<script>alert(1)</script> <img src=x onerror=alert(2)> </textarea></title></svg> "
    "[a](javascript:alert(3)) \"'><b id=planted>{{ 7*7 }} in src/cart.py"
)


@pytest.mark.both_stores
def test_results_come_as_one_types_and_the_filters_narrow_them(person, open_ui):
    person.add("Deploys go through Kubernetes", "--type", "decision")
    person.add("Staging uses port 6543")
    person.load([{"content": "Invoices are sent on Mondays"}])
    person.at(person.folder.parent / "blog").add("The blog is built with Hugo")
    page = open_ui(person)
    listed(page).to_have_count(3)
    page.keyboard.type("/kuber")
    expect(page.locator("#results mark")).to_have_text("Kubernetes")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.get_by_role("searchbox").clear()
    page.get_by_label("Type").select_option("fact")
    listed(page).to_have_text(["Invoices are sent on Mondays", "Staging uses port 6543"])
    page.get_by_label("Origin").select_option("user")
    listed(page).to_have_text(["Staging uses port 6543"])
    page.get_by_label("Project").select_option(label="blog")
    listed(page).to_have_text(["The blog is built with Hugo"])
    page.wait_for_load_state()
    page.get_by_label("Project").select_option("all")
    listed(page).to_have_count(2)  # The filters stay.


def test_what_is_out_of_use_is_found_on_request_and_going_back_keeps_the_place(person, open_ui):
    forgotten = person.add("Deploys go through Kubernetes")
    person.run("forget", forgotten, "--yes")
    person.add("Staging uses port 6543")
    page = open_ui(person)
    page.get_by_label("Standing").select_option("1")
    listed(page).to_have_count(2)
    page.get_by_label("Standing").blur()
    navigate(page, "j", "j", "Enter")
    page.go_back()
    expect(page.locator("#results a:focus")).to_contain_text("Kubernetes")
    page.get_by_role("searchbox").fill(forgotten)
    listed(page).to_have_text(["Deploys go through Kubernetes"])


def test_the_date_shows_what_was_believed_then(person, open_ui):
    person.load([{"content": "Staging uses port 5433", "said_at": "2024-03-01T12:00:00Z"}])
    (old,) = person.memos()
    person.run("replace", old["id"], "Staging uses port 6543")
    page = open_ui(person)
    listed(page).to_have_text(["Staging uses port 6543"])
    page.get_by_label("Date", exact=True).fill("2024-06-01")
    listed(page).to_have_count(0)  # It had not been imported yet.
    page.get_by_label("What the date means").select_option("1")
    listed(page).to_have_text(["Staging uses port 5433"])


def test_a_memo_shows_its_versions_source_anchors_and_injections(person, open_ui):
    git(person.folder, "init")
    (person.folder / "cart.py").write_text("LIMIT = 20\n", encoding="utf-8")
    person.types("remember that the limit in cart.py is 20")
    person.types("remember that the limit in cart.py is now 50")
    person.starts(session="two")
    page = open_ui(person)
    open_first_result(page)
    expect(page.locator("#versions del")).to_have_text("20")
    expect(page.locator("#versions ins")).to_have_text("now 50")
    expect(page.locator("#source .source")).to_contain_text("remember that the limit")
    expect(page.locator("#anchors")).to_contain_text("cart.py")
    expect(page.locator("#injections")).to_contain_text("In a conversation’s brief")
    navigate(page, "t")
    expect(page.locator(".did")).to_have_text(
        ["You replaced in claude-code", "You stored in claude-code"]
    )


def test_the_graph_can_be_wandered(person, open_ui):
    person.add("src/cart.py reads prices from Redis")
    person.add("Redis is flushed every night")
    page = open_ui(person)
    open_first_result(page)
    navigate(page, "v")
    expect(page.locator("svg a.start")).to_contain_text("Redis is flushed")
    page.locator("svg a.entity", has_text="Redis").click()
    page.locator("svg a.entity", has_text="cart.py").click()
    expect(page.locator("svg a.start")).to_contain_text("src/cart.py")


def test_the_next_conversation_is_shown_exactly_what_it_will_be_given(person, open_ui):
    person.add(HOSTILE, "--type", "preference")
    person.talks("Please add a retry to the payment webhook", "It now retries three times.")
    page = open_ui(person)
    navigate(page, "n")
    assert page.locator("#brief").text_content() == person.starts(session="next").agent
    assert int(page.locator("#cost").inner_text()) > len(HOSTILE) / 5


@pytest.mark.parametrize("scripts", [True, False])
def test_markup_stays_text_on_every_page(person, open_ui, scripts):
    person = person.at(person.folder.parent / "<b id=planted>")
    person.talks(HOSTILE, HOSTILE)
    person.add(HOSTILE, "--tag", "<b id=planted>")
    page = open_ui(person, java_script_enabled=scripts)

    def assert_shown_as_text():
        expect(page.locator("main")).to_contain_text("<script>alert(1)")
        assert page.locator("#planted, main script, main img").count() == 0

    for name in ("Timeline", "Next conversation", "Memos"):
        page.get_by_role("link", name=name, exact=True).click()
        assert_shown_as_text()
    page.get_by_role("searchbox").fill(HOSTILE)
    if not scripts:
        page.get_by_role("button", name="Search").click()
    expect(page.locator("#results mark").first).to_have_text("script")
    assert_shown_as_text()
    page.locator("#results a", has_text="Fact").click()
    expect(page.locator("#editor textarea")).to_have_value(HOSTILE)
    for name in ("See what is around it", "Open the memo", "Erase…"):
        assert_shown_as_text()
        page.get_by_role("link", name=name).click()
    assert_shown_as_text()


def test_it_follows_the_colour_scheme_and_fits_a_narrow_window(person, open_ui):
    person.add("x" * 600)
    page = open_ui(person, viewport={"width": 380, "height": 700})
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.documentElement).backgroundColor"))
    assert len(colours) == 2
    for keys in (["j", "Enter"], ["v"], ["t"], ["n"], ["m"]):
        navigate(page, *keys)
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
