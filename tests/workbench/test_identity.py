"""Costs, limits and priors stay with the class that they were given for."""

import math

import pytest
from playwright.sync_api import expect
from scipy import stats

from tests.workbench.parts import named, press, request_in


def test_costs_follow_their_classes_through_removal_and_renaming(visit):
    page = visit()
    press(page, "Add class")
    press(page, "Add class")
    named(page, "Actions have names of their own").check()
    named(page, "Cost: sound, class 3").fill("33")
    page.get_by_role("button", name="Remove class 2").dblclick()
    named(named(page, "Class 2"), "Name").fill("broken")
    expect(named(page, "Cost: sound, broken")).to_have_value("33")
    named(page, "Actions have names of their own").uncheck()
    assert request_in(page)["costs"] == [[0, 33, 40], [40, 0, 40], [40, 40, 0]]


def test_a_limit_outlasts_a_rename_and_a_look_at_another_criterion(visit):
    page = visit(refusals=[422])
    press(page, "Add limit")
    name = named(named(page, "Class 2"), "Name")
    name.clear()
    name.press_sequentially("sound but x")
    for criterion in ("Equal error rates", "Lowest cost"):
        named(page, "Criterion").select_option(criterion)
    assert request_in(page)["criterion"]["limits"] == [{"max": 0.01, "given_class": "sound but x", "action": "sound"}]

    press(page, "Add class")
    press(page, "Remove class 2")
    expect(page.get_by_role("alert")).to_contain_text("names something that is gone")


def test_another_family_has_the_same_mean_and_spread_and_looking_at_it_loses_no_numbers(visit):
    page = visit()
    peers = {
        "Gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
        "Weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
        "Lognormal": lambda log_mean, log_sd: stats.lognorm(log_sd, scale=math.exp(log_mean)),
        "Gumbel": lambda location, scale: stats.gumbel_r(location, scale),
    }
    for family, peer in peers.items():
        named(page, "Distribution").last.select_option(family)
        parameters = request_in(page)["classes"][1]["distribution"]
        del parameters["family"]
        assert (peer(**parameters).mean(), peer(**parameters).std()) == pytest.approx((6.8, 1.1), rel=1e-3)

    named(page, "Distribution").last.select_option("Normal")
    assert request_in(page)["classes"][1]["distribution"] == {"family": "normal", "mean": 6.8, "sd": 1.1}
