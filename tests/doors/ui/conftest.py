import shutil
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from support.http_server import running

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    """Playwright holds the thread's event loop, so it ends before another module's tests begin."""
    if not (program := next(filter(None, map(shutil.which, _BROWSERS)), None)):
        pytest.skip("Chromium is not on the PATH. .ci/run installs it.")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=program)
        except Error as error:
            pytest.skip(f"{program} cannot be driven: {error.message.splitlines()[0]}")
        yield launched


@pytest.fixture
def open_ui(browser):
    """Runs `memokeep ui` and opens it. Whatever a test does, its pages must stay well-behaved."""

    @contextmanager
    def opened(person, **options):
        problems = []
        with running(person, "ui", "--no-open") as (_, url), browser.new_context(**options) as tab:
            origin, page = url.partition("?")[0], tab.new_page()
            page.set_default_timeout(60_000)
            page.on("request", lambda asked: asked.url.startswith(origin) or problems.append(asked))
            page.on("console", lambda said: "Policy" in said.text and problems.append(said.text))
            page.on("pageerror", lambda error: problems.append(error))
            page.on("dialog", lambda dialog: problems.append(dialog) or dialog.dismiss())
            page.goto(url)
            yield page
        assert problems == []

    with ExitStack() as stack:
        yield lambda person, **options: stack.enter_context(opened(person, **options))
