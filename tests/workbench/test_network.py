"""Building, editing, opening and querying a network on its diagram."""

import itertools
import json
import math
import re

import pytest
from playwright.sync_api import expect
from scipy.stats import norm

import cutwise
from tests.network_files.writing import WELL, WELL_EARNS
from tests.networks.building import EXAMPLES, chance, example, network
from tests.workbench.parts import apply_json, chart, downloaded, drop, named, press, request_in, save


def figure(value):
    return f"{value:.4g}".replace("-", "\N{MINUS SIGN}")


def node(page, name):
    return page.get_by_role("group", name=re.compile(f" node {name}$"))


def find(page, name, state):
    node(page, name).get_by_text(state, exact=True).click()


def bar(page, name, state):
    return node(page, name).get_by_role("button", name=re.compile(f"^{state} ")).locator("b")


def fill(scope, texts):
    for label, text in texts.items():
        named(scope, label).fill(str(text))


def add(page, kind, name, *states):
    press(page, f"Add a {kind} node")
    expect(named(page, "Name")).to_be_focused()
    page.keyboard.type(name)
    word = "action" if kind == "decision" else "state"
    fill(page, {f"Name of {word} {at}": state for at, state in enumerate(states, 1)})


def link(page, parent, child):
    press(page, f"Link from {parent}")
    press(page, f"Edit {child}")


def tables(page):
    return {each["name"]: each.get("table") for each in request_in(page)["nodes"]}


def choose_file(page, name, text):
    page.get_by_label("Drop a network").set_input_files({"name": name, "mimeType": "", "buffer": text.encode()})


def test_a_network_is_built_from_nothing_and_saved(visit, server):
    page = visit("network", refusals=[422])
    press(page, "New network")
    add(page, "chance", "seal", "tight", "leaking")
    expect(node(page, "seal")).to_contain_text("Fill in its table.")
    fill(page, {"Chance: Overall, tight": 0.5, "Chance: Overall, leaking": 0.1})
    expect(node(page, "seal")).to_contain_text("add up to 0.6")
    fill(page, {"Chance: Overall, tight": 99, "Chance: Overall, leaking": "1%"})
    expect(bar(page, "seal", "leaking")).to_have_text("1%")
    fill(page, {"Chance: Overall, tight": "", "Chance: Overall, leaking": "5%"})
    add(page, "reading", "drop")
    named(page, "Link from seal").drag_to(node(page, "drop"))
    fill(named(page, "Spread: tight"), {"Mean": 4, "SD": 1.5})
    expect(node(page, "drop")).to_contain_text("lacks 2 of its numbers")
    fill(named(page, "Spread: leaking"), {"Mean": 9, "SD": 1.5})
    add(page, "decision", "verdict", "pass", "rework")
    link(page, "drop", "verdict")
    add(page, "utility", "margin")
    link(page, "seal", "margin")
    named(page, "Node to link from").select_option("verdict")
    press(page, "Link")
    gains = {"tight, pass": 30, "tight, rework": 18, "leaking, pass": -400, "leaking, rework": 18}
    fill(page, {f"Gain: {cell}": gain for cell, gain in gains.items()})

    cutoff = 6.5 + 1.5**2 / 5 * math.log(0.95 * 12 / (0.05 * 418))
    worth = 0.95 * 12 * norm.cdf(cutoff, 4, 1.5) - 0.05 * 418 * norm.cdf(cutoff, 9, 1.5)
    expect(named(page, "Expected gain")).to_have_text(figure(18 + worth))
    expect(named(page, "Measurements")).to_contain_text(f"drop{figure(worth)}")
    expect(named(page, "Perfect knowledge")).to_contain_text(f"seal{figure(0.95 * 12 - worth)}")
    expect(named(page, "Policy for verdict")).to_contain_text(f"Below {cutoff}"[:12])
    assert b"verdict" in downloaded(page, lambda: press(page, "Download a report"))
    save(page, "seals")
    expect(page.get_by_text("as version 1")).to_be_visible()
    cases = {"observations": [cutoff - 0.01, cutoff + 0.01]}
    assert server.client.post("/v1/classifiers/seals/classify", json=cases).json()["actions"] == ["pass", "rework"]


def test_findings_move_the_bars_and_the_actions_gains(visit):
    page = visit("network", refusals=[422])
    expect(bar(page, "weld", "cracked")).to_have_text("4.8%")
    node(page, "supplier").get_by_text("usual", exact=True).dblclick()
    expect(bar(page, "test", "skip")).to_have_text(figure(0.99 * 50 - 0.01 * 200))
    named(page, "Reading of echo").fill("5")
    expect(page.get_by_text("cannot occur together")).to_be_visible()
    expect(bar(page, "weld", "cracked")).to_have_text("\N{EN DASH}")
    find(page, "test", "scan")
    cracked = 1 / (1 + 99 * norm.pdf(5, 3) / norm.pdf(5, 6))
    page.reload()
    expect(bar(page, "weld", "cracked")).to_have_text(f"{100 * cracked:.3g}%")
    expect(bar(page, "verdict", "ship")).to_have_text(figure(46 - 250 * cracked))
    expect(bar(page, "verdict", "rework")).to_have_text("16")
    expect(named(page, "Gain with these findings")).to_have_text(figure(46 - 250 * cracked))
    apply_json(page, "-200", "-300")
    expect(named(page, "Gain with these findings")).to_have_text(figure(46 - 350 * cracked))
    press(page, "Undo")
    named(page, "Reading of echo").fill("5 mm")
    expect(page.get_by_text("“5 mm” is not a number")).to_be_visible()
    press(page, "Clear findings")
    expect(bar(page, "weld", "cracked")).to_have_text("4.8%")

    press(page, "Open as a problem, to try or save it")
    expect(named(page, "Gain: cracked, ship")).to_have_value(re.compile("-20[04]"))
    page.get_by_role("link", name="Network").click()
    press(page, "Edit fee")
    named(page, "Gain: Overall, scan").fill("-100")
    expect(named(page, "Expected gain")).to_have_text(figure(0.8 * (0.99 * 50 - 0.01 * 200) + 0.2 * 20))
    expect(chart(page, "densities")).to_be_hidden()


def test_edits_keep_the_entries_that_still_have_a_meaning(visit):
    page = visit("network", refusals=[422])
    before = tables(page)
    find(page, "weld", "cracked")
    press(page, "Edit weld")
    press(page, "Add state")
    expect(node(page, "profit")).to_contain_text("lacks 2 of its numbers")
    fill(page, {"Name": "seam", "Name of state 2": "sound", "Name of state 1": "cracked"})
    assert tables(page)["profit"] == [*before["profit"], [None, None]]
    expect(node(page, "seam").get_by_role("button", pressed=True)).to_contain_text("sound")
    press(page, "Remove state 1")
    press(page, "Scale each row to add up to 1")
    assert (tables(page)["seam"], tables(page)["profit"]) == ([[1, 0], [1, 0]], [[-200, 20], [None, None]])

    press(page, "Start afresh")
    link(page, "supplier", "profit")
    assert tables(page)["profit"] == [[[gain, gain] for gain in row] for row in before["profit"]]
    press(page, "Remove the link from supplier")
    assert tables(page) == before
    named(page, "Edit test").press("Delete")
    expect(page.get_by_text("“fee” keeps the entries that it had where “test” is skip.")).to_be_visible()
    assert tables(page)["echo"] == before["echo"][1]
    press(page, "Undo")

    link(page, "verdict", "supplier")
    expect(node(page, "supplier")).to_contain_text(re.compile("cycle: supplier → .* → echo → verdict → supplier"))
    link(page, "echo", "fee")
    expect(node(page, "fee")).to_contain_text("can only lead to a decision")
    page.locator(".arrow", has_text="echo → verdict").dispatch_event("click")
    press(page, "Remove link")
    press(page, "Edit it")
    page.get_by_role("button", name=re.compile("Decide “.*” first")).click()
    expect(named(page, "Measurements")).to_contain_text("echo0")

    start = node(page, "fee").bounding_box()
    named(page, "Edit fee").hover()
    page.mouse.down()
    page.mouse.move(start["x"] + 150, start["y"] + 120)
    page.mouse.up()
    named(page, "Edit fee").press("ArrowDown")
    moved = node(page, "fee").get_attribute("style")
    assert node(page, "fee").bounding_box()["y"] - node(page, "echo").bounding_box()["y"] == pytest.approx(116, abs=3)
    page.reload()
    expect(node(page, "fee")).to_have_attribute("style", moved)


def test_an_unfinished_network_is_downloaded_and_opened_again(visit):
    page = visit("network", refusals=[422])
    press(page, "Edit weld")
    press(page, "Add state")
    add(page, "utility", "<b>bonus")
    unfinished = request_in(page)
    press(page, "Start afresh")
    choose_file(page, "network.json", json.dumps(unfinished))
    expect(node(page, "profit")).to_contain_text("lacks 2 of its numbers")
    expect(node(page, "<b>bonus")).to_contain_text("Fill in its table.")
    assert request_in(page) == unfinished

    halves = [[0.5, 0.5], [0.5, 0.5]]
    choose_file(page, "loop.json", json.dumps(network(chance("a", "ny", halves, "b"), chance("b", "ny", halves, "a"))))
    expect(page.get_by_role("alert").first).to_contain_text("each depends on the next")
    assert request_in(page) == unfinished


def test_networks_open_from_files(visit):
    page = visit("network", refusals=[422])
    drop(named(page, "Diagram"), WELL["dne"])
    expect(named(page, "Expected gain")).to_have_text(figure(WELL_EARNS))
    choose_file(page, "well.dne", WELL["dne"][:-9])
    expect(page.get_by_role("alert")).to_contain_text("cut short")
    choose_file(page, "timber.json", (EXAMPLES / "timber.json").read_text())
    expect(page.get_by_role("alert")).to_contain_text("holds no network")

    named(page, "Open a request").set_input_files(seal := EXAMPLES / "network-seal.dne")
    press(page, "Use the bins instead")
    binned = cutwise.solve_network(cutwise.read_network(seal, equations="ignore").network)
    expect(named(page, "Expected gain")).to_have_text(figure(binned.expected_utility))

    choose_file(page, "again.json", "\ufeff" + json.dumps(example("measure-again")))
    expect(page.get_by_text("Depends on drop and second drop together")).to_be_visible()

    leaves = [chance(f"sign {at}", "ny", [[0.9, 0.1], [0.2, 0.8]], "__proto__") for at in range(34)]
    choose_file(page, "wide.json", json.dumps(network(chance("__proto__", ["2", "1"], [3, 1]), *leaves)))
    find(page, "sign 33", "y")
    expect(bar(page, "__proto__", "1")).to_have_text(f"{100 * 0.8 / (0.8 + 3 * 0.1):.3g}%")
    boxes = page.locator(".node").evaluate_all("all => all.map(each => each.getBoundingClientRect())")
    for a, b in itertools.combinations(boxes, 2):
        assert a["right"] < b["left"] or b["right"] < a["left"] or a["bottom"] < b["top"] or b["bottom"] < a["top"]
    assert named(page, "Diagram").evaluate("frame => frame.scrollWidth <= frame.clientWidth")
