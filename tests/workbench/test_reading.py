"""What decides can be seen and read, on a laptop and on a phone."""

from playwright.sync_api import expect

from tests.workbench.parts import chart, crossing, downloaded, give_equal_spreads, named, press


def test_a_rare_costly_class_shows_and_nothing_overprints_or_is_cut_off(visit):
    page = visit(viewport={"width": 1280, "height": 800}, refusals=[422])
    drawn = chart(page, "densities")
    expect(drawn).to_be_visible()
    named(named(page, "Class 1"), "Name").fill("sound as a bell")
    expect(drawn.locator(".role-legend")).to_contain_text("sound as a bell")
    first, second = (each.bounding_box() for each in drawn.locator(".role-legend-label text").all())
    assert first["x"] + first["width"] < second["x"]

    named(named(page, "Class 1"), "Prior").fill("0.998")
    named(named(page, "Class 2"), "Prior").fill("0.002")
    named(page, "Cost: worn, sound as a bell").fill("4000")
    expect(drawn).to_contain_text("prior \N{MULTIPLICATION SIGN} cost")
    assert all(curve.bounding_box()["height"] > 100 for curve in drawn.locator(".mark-line path").all())

    press(page, "Add class")
    expect(named(page, "What happens to each class")).to_contain_text("class 3")
    assert page.locator(".scroller").evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")


def test_a_phone_explains_the_result_whose_threshold_is_short_and_has_a_report(visit):
    page = visit(viewport={"width": 390, "height": 740})
    purpose = page.get_by_text("The example sorts bearings")
    expect(named(page, "Threshold")).to_be_in_viewport()
    assert purpose.bounding_box()["y"] < named(page, "Threshold").bounding_box()["y"]

    give_equal_spreads(page)
    written = page.get_by_role("rowheader", name="or above").inner_text().split()[0]
    assert len(written) <= 8
    assert 0 <= float(written) - crossing() <= 1e-6
    assert f"{crossing():.5f}"[:6] in downloaded(page, lambda: press(page, "Download a report")).decode()
