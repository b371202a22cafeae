import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browsers import launch_chromium

PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def browser():
    """Not kept for the session: while Playwright runs, no other test can start an event loop."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def visit(browser, server):
    """Opens a view. An outside request fails the test, and so does a console error.

    Those that it provokes are named by their status in `refusals`, or by their first words in `complaints`.
    """
    contexts, faults = [], []

    def open_view(view="", *, url=server.url, refusals=(), complaints=(), **settings):
        def heard(message):
            expected = any(f"responded with a status of {status}" in message.text for status in refusals)
            expected |= message.text.startswith(tuple(complaints))
            if message.type in ("error", "warning") and not expected:
                faults.append(message.text)

        contexts.append(browser.new_context(**{"viewport": {"width": 1360, "height": 900}, **settings}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", heard)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: request.url.startswith((url, f"blob:{url}")) or faults.append(request.url))
        page.goto(f"{url}/#{view}")
        return page

    yield open_view
    for context in contexts:
        context.close()
    assert faults == []
