import json

import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise.cli import main

TERMS = {"specification": {"lower": 0.5, "upper": 2.0}, "noise_sd": 0.15, "costs": [[0, 1], [5, 0]]}


def measured(law, count, seed=0):
    rng = np.random.default_rng(seed)
    true = law.rvs(count, random_state=rng)
    return true, true + rng.normal(0, 0.15, count)


def codes(answer):
    return [each.code for each in answer.warnings]


def test_a_normal_process_is_the_readings_less_the_noise():
    _, readings = measured(stats.norm(1.2, 0.3), 500)
    answer = cutwise.tolerance(readings=[*readings, None], **TERMS)
    process = {"family": "normal", "mean": readings.mean(), "sd": np.sqrt(readings.var(ddof=1) - 0.15**2)}
    assert answer.solution.thresholds == pytest.approx(cutwise.tolerance(process=process, **TERMS).solution.thresholds)
    fit = answer.process_fit
    assert (fit.n, fit.dropped, fit.observed_outside) == (500, 1, ((readings < 0.5) | (readings > 2)).sum())
    assert fit.sd_interval.lower < 0.3 < fit.sd_interval.upper
    assert codes(answer) == ["rows_dropped"]


@pytest.mark.parametrize(
    ("model", "law"),
    [
        ("normal", stats.norm(1.2, 0.35)),
        ("lognormal", stats.lognorm(0.4)),
        ("gamma", stats.gamma(6, scale=0.2)),
        ("weibull", stats.weibull_min(2.5, scale=1.3)),
        ("rayleigh", stats.rayleigh(scale=0.8)),
        ("logistic", stats.logistic(1.2, 0.2)),
        ("gumbel", stats.gumbel_r(1, 0.3)),
        ("student_t", stats.t(5, 1.2, 0.3)),
    ],
)
def test_the_risks_are_those_of_the_parts_behind_the_readings(model, law):
    true, readings = measured(law, 200_000)
    answer = cutwise.tolerance(readings=readings, model=model, **TERMS)
    conforms = (true >= 0.5) & (true <= 2)
    accepted = (readings >= answer.acceptance.lower) & (readings < answer.acceptance.upper)
    assert answer.consumer_risk == pytest.approx((accepted & ~conforms).mean(), rel=0.08)
    assert answer.producer_risk == pytest.approx((~accepted & conforms).mean(), rel=0.04)
    assert not answer.warnings


def test_rounding_is_no_misfit_and_the_wrong_family_is():
    assert not codes(cutwise.tolerance(readings=measured(stats.norm(1.2, 0.35), 50_000)[1].round(1), **TERMS))
    assert codes(cutwise.tolerance(readings=measured(stats.lognorm(0.4), 2000)[1], **TERMS)) == ["poor_fit"]


def test_few_readings_are_said_to_leave_the_process_uncertain():
    answer = cutwise.tolerance(readings=measured(stats.norm(1.2, 0.35), 30)[1], retest_cost=0.01, **TERMS)
    assert codes(answer) == ["uncertain_process"]
    assert answer.retest.rate > 0


@pytest.mark.parametrize(
    ("fields", "place", "words"),
    [
        ({"readings": measured(stats.norm(1, 0.01), 300)[1]}, "readings", "no more than the gauge"),
        ({"readings": [1] * 20}, "readings", "no more than the gauge"),
        ({"readings": [1, 2, None]}, "readings", "2 are usable"),
        ({"readings": [1e300, *range(20)]}, "readings", "beyond"),
        ({"readings": list(range(-5, 15)), "model": "lognormal"}, "model", "from -5 to 14"),
        ({}, "process", "either"),
        ({"readings": [1], "process": {"family": "normal", "mean": 1, "sd": 1}}, "process", "either"),
        ({"model": "gamma", "process": {"family": "normal", "mean": 1, "sd": 1}}, "model", "Remove"),
    ],
)
def test_refusals(fields, place, words):
    with pytest.raises(cutwise.InputError, match=words) as raised:
        cutwise.tolerance(**TERMS | fields)
    assert raised.value.faults[0].path == (place,)


def test_a_file_gives_what_its_column_does(client):
    readings = measured(stats.norm(1.2, 0.3), 300)[1].round(3)
    text = "part,size\n" + "".join(f"p{row},{value}\n" for row, value in enumerate(readings))
    form = {"features": "size"} | {name: json.dumps(value) for name, value in TERMS.items()}
    answer = client.post("/v1/tolerance/file", data=form, files={"file": ("parts.csv", text)}).json()
    assert answer == client.post("/v1/tolerance", json=TERMS | {"readings": readings.tolist()}).json()
    assert answer["process_fit"]["n"] == 300
    refused = client.post("/v1/tolerance/file", data=form, files={"file": ("parts.csv", text + "last,<0.1\n")})
    assert "row 302: '<0.1' is a censored reading" in refused.text


def test_the_command_takes_a_table_of_readings(tmp_path, capsys):
    (tmp_path / "terms.json").write_text(json.dumps(TERMS))
    (tmp_path / "parts.csv").write_text("size\n" + "\n".join(map(str, measured(stats.gamma(6, scale=0.2), 300)[1])))
    main(["tolerance", str(tmp_path / "terms.json"), str(tmp_path / "parts.csv"), "--model", "gamma"])
    assert "The gamma process fitted to 300 readings" in capsys.readouterr().out
