"""A real Chromium for the tests."""

import re

from tests.servers import installed

# Each window would load two pages for its address bar, which cost nearly as much as opening the workbench does.
_ADDRESS_BAR = "WebUIOmniboxPopup,WebUIOmniboxAimPopup"


def launch_chromium(playwright):
    program = installed("chromium", "chromium-browser")
    return playwright.chromium.launch(executable_path=program, args=[_disabling(playwright.chromium, program)])


def _disabling(chromium, program):
    """Only the last `--disable-features` counts, so ours repeats Playwright's."""
    with chromium.launch(executable_path=program) as browser:
        command = browser.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
    return f"{re.findall(r'--disable-features=[^ ]+', command)[-1]},{_ADDRESS_BAR}"
