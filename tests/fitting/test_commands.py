import json

import pytest

from cutwise.cli import main

TABLE = "Marker;Outcome;Cases\n1,0;well;30\n2,0;well;20\n2,0;ill;1\n4,0;well;2\n4,0;ill;9\n5,0;ill;15\n"
COLUMNS = ["--label", "outcome", "--feature", "marker"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text(TABLE)

    def run(*words, status=0):
        assert main(words) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_a_table_is_fitted_validated_and_checked_for_drift(run, tmp_path):
    saved = run("fit", "rows.csv", *COLUMNS, "--weight", "cases", "--criterion", "youden", "--json")
    assert json.loads(saved)["solution"]["thresholds"] == [3]
    (tmp_path / "fit.json").write_text(saved)
    assert "(3 of 77)" in run("validate", "fit.json", "rows.csv", "--label", "outcome", "--weight", "cases")
    assert "Priors in 6 observations" in run("drift", "fit.json", "rows.csv")


def test_the_report_has_the_intervals_that_were_asked_for(run):
    report = run("fit", "rows.csv", *COLUMNS, "--weight", "cases", "--bootstrap", "50", "--positive", "ill")
    for heading in "AUC", "threshold", "sensitivity", "did not see", "priors_from_sample":
        assert heading in report


def test_the_report_opens_with_the_rule_and_its_cost(run, tmp_path):
    (tmp_path / "rows.csv").write_text("marker,outcome\n" + "0.1,well\n0.2,well\n0.2,well\n0.21,ill\n" * 20)
    rule, cost, assumed, *tables = run("fit", "rows.csv", *COLUMNS, "--level", "0.9").splitlines()
    assert rule == "Choose 'well' if marker is below 0.205, and 'ill' if it is 0.205 or above."
    assert cost.startswith("On unseen rows it costs 0 per case (90% interval 0 to 0.")
    assert cost.endswith("), against 0.25 without measuring.")
    assert "every mistake is taken to cost 1" in assumed
    assert any(line.startswith("Detecting ill") for line in tables)
    assert "every mistake" not in run(
        "fit", "rows.csv", *COLUMNS, "--costs", '{"ill": {"well": 2}, "well": {"ill": 1}}'
    )


def test_a_guarantee_is_stated_before_the_tables(run, tmp_path):
    rows = "".join(f"{at},well\n{at + 60},ill\n" for at in range(100))
    (tmp_path / "rows.csv").write_text("marker,outcome\n" + rows)
    words = "fit", "rows.csv", *COLUMNS, "--criterion", '{"type": "neyman_pearson", "class": "ill", "max_error": 0.1}'
    assert json.loads(run(*words, "--json"))["guarantee"]["detail"] == run(*words).splitlines()[2]


def test_flags_are_set_on_top_of_a_json_request(run, tmp_path):
    (tmp_path / "request.json").write_text(json.dumps({"values": [1, 2, 3, 4], "labels": [0, 0, 1, 1]}))
    answer = json.loads(run("fit", "request.json", "--priors", '{"0": 3, "1": 1}', "--folds", "0", "--json"))
    assert (answer["solution"]["priors"]["1"], answer["validation"]) == (0.25, None)
    assert "--label is for a table" in run("fit", "request.json", "--label", "outcome", status=2)


def test_a_table_needs_its_label_column(run):
    assert "--label" in run("fit", "rows.csv", status=2)


def test_text_is_fitted_compared_and_classified_by_name(run, tmp_path):
    rows = "none,a,1,well\nnone,b,2,well\nnone,a,3,ill\nsome,b,1,ill\nmuch,a,2,ill\nnone,a,2,well\n"
    (tmp_path / "rows.csv").write_text("stain,site,size,outcome\n" + rows * 20)
    words = "rows.csv", "--label", "outcome", "--grades", "stain", "none", "some", "much", "--features", "stain"
    assert "site = b" in run("fit", *words, "site", "--model", "logistic_regression")
    assert any(line.split()[:1] == ["stain"] and "some" in line for line in run("compare", *words, "size").splitlines())
    (tmp_path / "fit.json").write_text(run("fit", *words, "--json"))
    answer = json.loads(run("classify", "fit.json", "none", "much", "other", "null", "--json"))
    assert (answer["actions"], answer["outliers"]) == (["well", "ill", None, None], [2])
