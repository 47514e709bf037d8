"""The Graph page in real Chromium, on a wide screen and on a narrow one."""

import pytest
from playwright.sync_api import expect

DECISION = "We chose Redis over Memcached for sessions"
WIDTHS = (320, 390, 800, 1030, 1280)
_CUT_OFF = """links => links.filter(link => {
    const box = link.getBoundingClientRect(), card = link.closest(".graph").getBoundingClientRect();
    return box.left < card.left || box.right > Math.min(card.right, innerWidth)
        || link.scrollWidth > box.width + 1;
}).map(link => link.textContent)"""


@pytest.fixture
def page(person, open_ui):
    """The page of a project with more about Redis than fits."""
    person.add(DECISION, "--type", "decision")
    folder = "a_long_name_" * 6
    person.load([{"content": f"Redis caches src/{folder}/page_{n}.py"} for n in range(14)])
    person.run("link", "billing service", "depends_on", "Redis")
    opened = open_ui(person, java_script_enabled=False)
    opened.get_by_role("link", name="Graph").click()
    return opened


def start_at(page, start):
    page.get_by_label("Where to start").fill(str(start))
    with page.expect_event("load"):
        page.keyboard.press("Enter")


def test_every_width_shows_the_whole_graph(page):
    start_at(page, "Redis")
    targets = set()
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        links = page.locator(".graph [data-item]:visible")
        assert links.evaluate_all(_CUT_OFF) == [], width
        targets.add(tuple(sorted(link.get_attribute("href") for link in links.all())))
        expect(
            page.locator(".graph").get_by_text("depends on").locator("visible=true")
        ).to_have_count(1)
    assert [len(each) for each in targets] == [22]


def test_an_old_decision_is_shown_with_its_type(page):
    start_at(page, "Redis")
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        memo = page.locator(".graph a:visible", has_text=DECISION)
        expect(memo.get_by_text("Decision", exact=True)).to_be_visible()


def test_it_starts_from_an_absolute_path(person, page):
    person.add("Retries live in src/net.py")
    start_at(page, person.folder / "src" / "net.py")
    expect(page.locator("svg a.memo")).to_contain_text("Retries live")
