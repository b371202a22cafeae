import re

import pytest
from playwright.sync_api import expect

from tests.workbench.parts import chart, named, press


def test_a_perfect_gauge_accepts_the_specification_and_free_escapes_do_not_say_always(visit):
    page = visit("tolerance")
    expect(chart(page, "densities")).to_contain_text("nonconforming")
    named(page, "SD of its error").fill("1e-7")
    expect(named(page, "Accept readings")).to_have_text("24.94 to 25.06")

    press(page, "Start afresh")
    named(page, "Cost: nonconforming, accept").fill("0")
    expect(page.get_by_text("no limit short of that pays")).to_be_visible()
    expect(named(page, "Accept readings")).to_have_text(re.compile(r"^24\.\d+ to 25\.\d+$"))


def test_every_view_fits_a_narrow_dark_screen(visit):
    page = visit(viewport={"width": 360, "height": 740}, color_scheme="dark")
    expect(chart(page, "densities")).to_be_in_viewport()
    ink = chart(page, "densities").locator(".role-mark text").first.evaluate("text => getComputedStyle(text).fill")
    assert min(map(int, re.findall(r"\d+", ink))) > 200
    for link, kind in [("Tolerance", "densities"), ("Separator", "grade_efficiency"), ("Network", "densities")]:
        page.get_by_role("link", name=link).click()
        expect(chart(page, kind)).to_be_visible()
        expect(page.get_by_text("Edit as JSON")).to_be_attached()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_keyboard_reaches_every_control(visit):
    page = visit()
    expect(page.get_by_text("Edit as JSON")).to_be_attached()
    page.evaluate("addEventListener('focusin', ({ target }) => { target.dataset.reached = true })")
    controls = ":is(a, button, input, select, textarea, summary, [role=slider]):not(:disabled)"
    for _ in range(page.locator(f"{controls}:visible").count() + 2):
        page.keyboard.press("Tab")
    expect(page.locator(f"{controls}:visible:not([data-reached])")).to_have_count(0)


@pytest.mark.parametrize("path", ["/", "/static/app.js"])
def test_the_policy_allows_only_the_servers_own_files(client, path):
    policy = client.get(path).headers["content-security-policy"]
    sources = {source for directive in policy.split("; ") for source in directive.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert sources == {"'none'", "'self'", "'script'"}
