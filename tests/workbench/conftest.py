from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browsers import launch_chromium

PATIENCE_MS = 30_000
LAPTOP = {"width": 1280, "height": 900}
FORGET = """() => new Promise((resolve) => {
  for (const area of [localStorage, sessionStorage]) area.clear();
  indexedDB.deleteDatabase("cutwise").onsuccess = () => resolve();
})"""


@pytest.fixture(scope="package")
def browser():
    """Not kept for the session: while Playwright runs, no other test can start an event loop."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="package")
def shared_tab(browser):
    """A tab of its own would cost each test a new process, and compiling Vega again."""
    return browser.new_page(permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def tab(shared_tab, server):
    """The shared tab, which keeps nothing of the test."""
    yield shared_tab
    shared_tab.mouse.up()
    shared_tab.goto(f"{server.url}/healthz")
    shared_tab.unroute_all(behavior="ignoreErrors")
    shared_tab.evaluate(FORGET)


@pytest.fixture
def visit(browser, tab, server):
    """Opens a view. An outside request fails the test, and so does a console error.

    Those that it provokes are named by their status in `refusals`, or by their first words in `complaints`.
    A second visit, or one with `settings` for the browser, is another person's: it shares no storage with the first.
    """
    free, faults = [tab], []

    def open_view(view="", *, url=server.url, refusals=(), complaints=(), viewport=LAPTOP, **settings):
        def heard(message):
            expected = any(f"responded with a status of {status}" in message.text for status in refusals)
            expected |= message.text.startswith(tuple(complaints))
            if message.type in ("error", "warning") and not expected:
                faults.append(message.text)

        is_usual = free and not settings and url == server.url
        page = free.pop() if is_usual else visits.enter_context(browser.new_page(**settings))
        page.set_viewport_size(viewport)
        page.set_default_timeout(PATIENCE_MS)
        for event, listener in {
            "console": heard,
            "pageerror": lambda error: faults.append(error.stack),
            "request": lambda request: request.url.startswith((url, f"blob:{url}")) or faults.append(request.url),
        }.items():
            page.on(event, listener)
            visits.callback(page.remove_listener, event, listener)
        page.goto(f"{url}/#{view}")
        return page

    with ExitStack() as visits:
        yield open_view
    assert faults == []
