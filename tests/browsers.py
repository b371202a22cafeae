"""A real Chromium for the tests."""

from tests.servers import installed

# No page lives long enough to repay optimising its code, or collecting its garbage early.
_SHORT_LIVED = "--js-flags=--no-maglev --no-turbofan --min-semi-space-size=32"


def launch_chromium(playwright):
    # The headless shell is the same engine with no windows to draw, and takes a quarter less work.
    program = installed("chromium-headless-shell", "chromium", "chromium-browser")
    return playwright.chromium.launch(executable_path=program, args=[_SHORT_LIVED])
