"""A server that is slow, or fails."""

from playwright.sync_api import expect

from tests.workbench.parts import chart, crossing, give_equal_spreads, named, press

WATCH = """(output) => {
  window.shown = [];
  new MutationObserver(() => shown.push(output.textContent)).observe(output, { subtree: true, characterData: true });
}"""


def test_a_late_answer_is_never_shown_and_what_failed_can_be_tried_again(visit):
    page = visit(refusals=[502])
    give_equal_spreads(page)
    threshold, cost = named(page, "Threshold"), named(page, "Cost: worn, sound")
    threshold.evaluate(WATCH)
    held = []
    page.route("**/v1/solve", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/solve"):
        cost.fill("400")
    cost.fill("40")
    with page.expect_request_finished(lambda request: request.url.endswith("solve")):
        held[0].continue_()

    for path in ("classify", "charts/roc"):
        page.route(f"**/v1/{path}", lambda route: route.fulfill(status=502))
    named(page, "Observations").fill("9")
    press(page, "ROC")
    expect(page.get_by_role("button", name="Try again")).to_have_count(2)
    page.unroute_all()
    press(named(page, "Try it"), "Try again")
    expect(named(page, "Classified observations").locator("strong")).to_have_text("worn")
    expect(chart(page, "roc")).to_be_visible()
    assert set(page.evaluate("shown")) <= {f"{crossing():.4g}"}


def test_a_view_that_cannot_be_loaded_says_so(visit):
    page = visit(refusals=[502], complaints=["TypeError: Failed to fetch"])
    page.route("**/views/spreadsheet/view.js", lambda route: route.fulfill(status=502))
    page.get_by_role("link", name="From a spreadsheet").click()
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
