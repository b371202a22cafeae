import json
import re

import pytest
from playwright.sync_api import expect

from tests.network_files.writing import WELL, WELL_EARNS
from tests.networks.building import example
from tests.workbench.parts import chart, named, press


def test_a_nearly_perfect_gauge_accepts_the_specification(visit):
    page = visit("tolerance")
    expect(chart(page, "densities")).to_contain_text("nonconforming")
    named(page, "SD of its error").fill("1e-7")
    expect(named(page, "Accept readings")).to_have_text("24.94 to 25.06")


def test_a_retest_shows_both_stages_in_place_of_one_rule(visit):
    page = visit("tolerance")
    expect(chart(page, "densities")).to_be_visible()
    named(page, "Retest cost").fill("0.1")
    expect(named(page, "Then accept a mean")).to_have_text(re.compile(r"^24\.94\d* to 25\.05"))
    expect(chart(page, "densities")).to_be_hidden()


def test_a_network_that_measures_again_shows_its_policy(visit):
    page = visit("network")
    page.get_by_text("Edit as JSON").click()
    expect(named(page, "The request as JSON")).to_have_value(re.compile("supplier"))
    named(page, "The request as JSON").fill(json.dumps(example("measure-again")))
    press(page, "Apply")
    expect(page.get_by_text("Depends on drop and second drop together")).to_be_visible()
    expect(named(page, "Reading “second drop”")).to_be_visible()


def test_the_separator_follows_its_numbers(visit):
    page = visit("separator", refusals=[422])
    for label, numbers in {"Edges": "1\n4\n16\n64", "Feed": "10 10 10", "Fines": "8, 5, 1", "Coarse": "2;5;9"}.items():
        named(page, label).first.fill(numbers)
    expect(named(page, "Cut size")).to_have_text("8")
    expect(chart(page, "grade_efficiency")).to_contain_text("Cut size 8")


def test_the_network_follows_its_numbers_and_hands_over_its_rule(visit):
    page = visit("network")
    expect(chart(page, "network")).to_contain_text("verdict")
    press(page, "Open as a problem, to try or save it")
    expect(named(page, "Gain: cracked, ship")).to_have_value(re.compile("-20[04]"))
    page.get_by_role("link", name="Network").click()
    named(page, "fee: Overall, scan").fill("-100")
    expect(named(page, "Expected gain")).to_have_text(f"{0.8 * (0.99 * 50 - 0.01 * 200) + 0.2 * 20:g}")
    expect(chart(page, "densities")).to_be_hidden()


def test_a_network_opens_from_another_programs_file(visit):
    page = visit("network", refusals=[422])

    def drop(text):
        file = {"name": "well.dne", "mimeType": "text/plain", "buffer": text.encode()}
        page.get_by_label("Drop a network").set_input_files(file)

    drop(WELL["dne"])
    expect(named(page, "Expected gain")).to_have_text(f"{WELL_EARNS:g}")
    drop(WELL["dne"][:-9])
    expect(page.get_by_role("alert")).to_contain_text("cut short")


def test_every_view_fits_a_narrow_dark_screen(visit):
    page = visit(viewport={"width": 360, "height": 740}, color_scheme="dark")
    expect(chart(page, "densities")).to_be_in_viewport()
    ink = chart(page, "densities").locator(".role-mark text").first.evaluate("text => getComputedStyle(text).fill")
    assert min(map(int, re.findall(r"\d+", ink))) > 200
    for link, kind in [("Tolerance", "densities"), ("Separator", "grade_efficiency"), ("Network", "network")]:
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


def test_a_tolerance_that_turns_wild_readings_away_does_not_say_always(visit):
    page = visit("tolerance")
    named(page, "Cost: nonconforming, accept").fill("0")
    expect(page.get_by_text("no limit short of that pays")).to_be_visible()
    expect(named(page, "Accept readings")).to_have_text(re.compile(r"^24\.\d+ to 25\.\d+$"))
