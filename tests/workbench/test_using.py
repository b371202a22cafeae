import csv
import io
import json
import sqlite3
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from tests.servers import environment
from tests.workbench.parts import chart, crossing, csv_file, downloaded, drop, give_equal_spreads, named, press, save


def code(page, language, mark):
    press(page, language)
    expect(named(page, "Code")).to_contain_text(mark)
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def test_from_a_csv_to_a_stored_rule_and_a_chart(visit, server):
    random = np.random.default_rng(1)
    good, bad = random.normal(10, 1, 150).round(3), random.normal(12, 1, 60).round(3)
    rows = [f"{at};{value};{'bon' if at < len(good) else 'défaut'}" for at, value in enumerate([*good, *bad])]
    values = np.unique([*good, *bad])
    # Where the two normals' densities, weighted by their shares and costs, cross.
    best = 11 - np.log(7.3 * len(bad) / len(good)) / 2

    page = visit("spreadsheet")
    text = "\n".join(["serial;width;état", *rows]).replace(".", ",")
    page.get_by_label("Drop a spreadsheet").set_input_files(csv_file(text, encoding="cp1252"))
    named(page, "Cost: défaut, bon").fill("7.3")
    # Saving at once must wait for the new fit.
    save(page, "from-a-csv")
    expect(page.get_by_text("as version 1")).to_be_visible()
    shown = float(named(page, "Cutoff").inner_text())
    assert shown == pytest.approx(best, abs=0.15)
    expect(page.locator("dd", has=named(page, "Cutoff"))).to_contain_text("95% interval")
    cells = named(page, "Validation").get_by_role("cell").all_inner_texts()
    unseen_cost = (int(cells[1]) + 7.3 * int(cells[2])) / len(rows)
    expect(named(page, "Cost on unseen rows")).to_have_text(f"{unseen_cost:.4g}")
    area = roc_auc_score([0] * len(good) + [1] * len(bad), [*good, *bad])
    expect(named(page, "Area under the ROC curve")).to_have_text(f"{area:.3g}")
    for part in (named(page, "Validation"), chart(page, "roc"), chart(page, "densities")):
        expect(part).to_be_visible()

    answer = server.client.post("/v1/classifiers/from-a-csv/classify", json={"observations": values.tolist()})
    assert answer.json()["actions"] == np.where(values < shown, "bon", "défaut").tolist()


def test_progress_shows_and_a_fit_can_be_cancelled(visit):
    page = visit("spreadsheet")
    page.route("**/v1/fit/file", lambda _held: None)
    with page.expect_request("**/v1/fit/file"):
        press(page, "Try it on simulated data")
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "Cancel")
    expect(page.get_by_role("progressbar")).to_be_hidden()
    expect(page.get_by_role("alert")).to_contain_text("Cancelled")


def test_other_columns_can_be_picked_and_stray_text_is_named(visit):
    rows = [f"{at % 7 + 10 * (at % 2)},{'<LOD' if at == 9 else at / 8},{'ny'[at % 2]}" for at in range(40)]
    page = visit("spreadsheet", refusals=[422])
    drop(page.get_by_text("Drop a spreadsheet"), "\n".join(["size,lead,sick", *rows]))
    named(page, "Measurement").select_option("lead")
    expect(page.get_by_role("alert")).to_contain_text("<LOD")
    named(page, "Measurement").select_option("size")
    expect(named(page, "Cutoff")).to_have_text("8")


def test_observations_and_a_file_are_classified(visit, tmp_path):
    page = visit()
    give_equal_spreads(page)
    named(page, "Observations").fill(f"{crossing() - 0.01}, 5.4")
    expect(named(page, "Classified observations").locator("strong")).to_have_text(["sound", "worn"])
    expect(named(page, "Classified observations").get_by_role("row").last).to_contain_text("70%30%")

    named(page, "Classify a whole file").set_input_files(csv_file("unit,shake\n1,9\n2,3\n"))
    content = downloaded(page, lambda: named(page, "Column of readings").select_option("shake"))
    assert [row["action"] for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))] == ["worn", "sound"]

    with xlsxwriter.Workbook(path := tmp_path / "today.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["shake", 9, "NA", 3])
    content = downloaded(page, lambda: named(page, "Classify a whole file").set_input_files(path))
    assert pl.read_excel(content)["action"].to_list() == ["worn", None, "sound"]
    expect(page.get_by_text("1 of 3 rows got no action")).to_be_visible()
    expect(page.get_by_text("Downloaded today-classified.xlsx.")).to_be_visible()


def test_a_name_in_use_needs_a_second_word_and_keeps_its_versions(visit, server):
    page = visit(refusals=[412])
    give_equal_spreads(page)
    save(page, "taken-name")
    expect(page.get_by_text("as version 1")).to_be_visible()
    page.get_by_role("slider").press("PageUp")
    expect(page.locator(".verdict")).to_contain_text("Your cutoff")
    save(page, "taken-name")
    expect(page.get_by_text("is in use")).to_be_visible()
    assert server.client.get("/v1/classifiers/taken-name").json()["version"] == 1
    moved = float(page.get_by_role("slider").get_attribute("aria-valuenow"))
    press(page, "Save as a new version")

    page.get_by_role("link", name="See its versions").click()
    expect(page.get_by_role("heading", name="taken-name, version 2")).to_be_visible()
    expect(named(page, "Threshold")).to_have_text(f"{moved:.4g}")
    named(page, "Versions").get_by_text("Version 1").click()
    expect(named(page, "Threshold")).to_have_text(f"{crossing():.4g}")
    press(page, "Open in the editor")
    expect(named(page, "Name of the rule")).to_have_value("taken-name")
    expect(named(page, "Threshold")).to_have_text(f"{crossing():.4g}")


def test_the_copied_code_runs_whatever_the_names(visit, tmp_path):
    name = 'it\'s "$(echo x)" \\'
    page = visit()
    named(named(page, "Class 1"), "Name").fill(name)
    give_equal_spreads(page)

    def run(*words):
        settings = environment() | {"no_proxy": "*"}
        return subprocess.run(words, cwd=tmp_path, env=settings, capture_output=True, text=True, check=True).stdout

    assert json.loads(run("sh", "-c", code(page, "curl", "echo")))["actions"] == [name, "worn"]
    assert run(sys.executable, "-c", code(page, "Python", "import cutwise")).strip() == str([name, "worn"])
    press(page, "SQL")
    named(page, "Database").select_option("sqlite")
    named(page, "Column").fill("my shake")
    query = f'SELECT {code(page, "SQL", "my shake")} FROM (SELECT 1 AS "my shake" UNION SELECT 9)'
    assert sqlite3.connect(":memory:").execute(query).fetchall() == [(name,), ("worn",)]
    save(page, "copied")
    assert run(sys.executable, "-c", code(page, "Python", "classifiers/copied")).strip() == str([name, "worn"])


def test_a_key_is_asked_for_until_it_is_right(start_server, visit):
    page = visit(url=start_server(api_key="the-right-key-0123").url, refusals=[401])
    dialog = page.get_by_role("dialog")
    named(dialog, "API key").fill("a-wrong-key")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("not one that this server knows")
    named(dialog, "API key").fill("the-right-key-0123")
    page.keyboard.press("Enter")
    expect(chart(page, "densities")).to_be_visible()
    expect(named(page, "Code")).to_contain_text("$CUTWISE_API_KEY")
    assert "the-right-key" not in page.content()
