"""Stock Firefox, driven by Marionette. Playwright needs a build of its own, which no distribution has."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest
from marionette_driver import Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.servers import free_port

PATIENCE_SECONDS = 30


@contextmanager
def firefox(folder):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Firefox is not on PATH, so the page is not tested in it"
        )
    prefs = {
        # The test server has no name, and Firefox's own services are not to be called.
        "network.dns.disabled": True,
        # Uncaught errors then reach the log.
        "browser.dom.window.dump.enabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
    }
    log = str(folder / "firefox.log")
    driver = Marionette(bin=program, port=free_port(), headless=True, prefs=prefs, workspace=str(folder), gecko_log=log)
    try:
        driver.start_session()
        driver.set_window_rect(width=1360, height=1000)
        yield driver
    finally:
        driver.cleanup()


class Page:
    """A page, whose parts are found as a person would name them. Each step waits until it can be done."""

    def __init__(self, driver, url, folder):
        self.driver, self.url, self.folder = driver, url, folder

    def open(self, view):
        self.driver.navigate("about:blank")
        self.driver.navigate(f"{self.url}/#{view}")

    def until(self, condition, what):
        not_yet = (errors.NoSuchElementException, errors.StaleElementException, errors.ElementNotInteractableException)
        try:
            return Wait(self.driver, PATIENCE_SECONDS, 0.05, not_yet).until(lambda _: condition())
        except errors.TimeoutException:
            pytest.fail(f"Waited in vain for {what}. The page says:\n{self.find('//body').text}")

    def find(self, path):
        return self.driver.find_element("xpath", path)

    def named(self, label, within=None):
        text = json.dumps(label, ensure_ascii=False)
        scope = f'//*[@aria-label="{within}"]' if within else ""
        path = f"{scope}//*[@aria-label={text} or @id=//label[normalize-space()={text}]/@for]"
        return self.until(lambda: self.find(f"{path} | {scope}//label[normalize-space()={text}]/input"), label)

    def fill(self, label, text, within=None):
        field = self.named(label, within)
        field.send_keys(Keys.BACK_SPACE * len(field.get_property("value")), text)

    def choose_file(self, label, name, text):
        (path := self.folder / name).write_text(text)
        self.named(label).send_keys(str(path))

    def press(self, name):
        path = f'(//button[not(@disabled)] | //a | //summary)[normalize-space()="{name}" or @aria-label="{name}"]'
        self.until(lambda: self.find(path).click() or True, name)

    def shows(self, text, label=None):
        self.until(lambda: text in (self.named(label) if label else self.find("//main")).text, repr(text))

    def draws(self, kind):
        self.until(lambda: self.driver.find_element("css selector", f".chart[data-kind={kind}] svg"), kind)

    def downloaded(self, name):
        # Firefox makes an empty file first, and renames the whole download onto it.
        path = self.folder / name
        return self.until(lambda: path.exists() and path.read_text("utf-8-sig"), name)

    def script_errors(self):
        lines = (self.folder / "firefox.log").read_text(errors="replace").splitlines()
        return [line for line in lines if line.startswith("JavaScript error") and self.url in line]
