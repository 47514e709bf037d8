"""Navigating `memokeep ui` by keyboard."""

from playwright.sync_api import expect


def navigate(page, *keys):
    """The last key leads to another page."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    # Not `expect_navigation`, which the page's own `history.replaceState` would satisfy.
    with page.expect_event("load"):
        page.keyboard.press(keys[-1])


def press_and_expect(page, key, report):
    """The key does something, and the page says so."""
    page.keyboard.press(key)
    expect(page.locator("#toast")).to_contain_text(report)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def open_first_result(page):
    navigate(page, "j", "Enter")


def listed(page):
    return expect(page.locator("#results .text"))
