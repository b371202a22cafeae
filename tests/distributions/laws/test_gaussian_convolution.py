"""A true value read through noise, against closed forms and mpmath's quadrature."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import cutwise
from cutwise.distributions.numerics.convolution_integral import ConvolutionIntegral

NORMAL = {"family": "normal", "mean": 0, "sd": 1}
NOISES = [1e-5, 0.01, 0.3, 50]


@pytest.fixture
def measured(law_of):
    return lambda true_value, sd: law_of({"family": "measured", "true_value": true_value, "noise_sd": sd})


def points_of(law):
    scan = np.sort(law.scan_points())
    return np.concatenate(((2 * scan[:-1] + scan[1:]) / 3, np.array([-900, -3, 3, 900]) * np.ptp(scan)))


@pytest.mark.parametrize("sd", NOISES)
@pytest.mark.parametrize("normal", [NORMAL, {"family": "kde", "values": [0], "bandwidth": 1}])
def test_both_tails_of_a_normal(measured, normal, sd):
    tails = [normal | {"truncate": {"upper": -2}}, normal | {"truncate": {"lower": 2}}]
    law = measured({"family": "mixture", "components": [{"weight": 1, "distribution": tail} for tail in tails]}, sd)
    x, total = points_of(law), np.hypot(1, sd)
    beyond = [special.log_ndtr((side * x / total**2 - 2) * total / sd) for side in (-1, 1)]
    expected = stats.norm.logpdf(x, 0, total) + np.logaddexp(*beyond) - np.log(2 * special.ndtr(-2))
    assert_allclose(law.log_density(x), expected, rtol=1e-11 + 1e-14 / sd, atol=1e-11)


@pytest.mark.parametrize("sd", NOISES)
def test_a_cauchy_gives_the_voigt_profile(measured, sd):
    law = measured({"family": "cauchy", "location": 0, "scale": 1}, sd)
    x = points_of(law)
    assert_allclose(law.log_density(x), np.log(special.voigt_profile(x, sd, 1)), rtol=0, atol=1e-11)


@pytest.mark.parametrize("sd", NOISES)
def test_a_uniform_far_into_its_tails(measured, sd):
    law = measured({"family": "uniform", "lower": 0, "upper": 1}, sd)
    with mp.workdps(40):
        for score in (-30, -8, -1, 0.5):
            ends = [mp.mpf(score), score - 1 / mp.mpf(sd)]
            areas = [z * mp.ncdf(z) + mp.npdf(z) for z in ends]
            assert_allclose(law.masses(np.array([score * sd]))[0], float(sd * (areas[0] - areas[1])), rtol=1e-10)
            assert_allclose(law.log_density(score * sd), float(mp.log(mp.ncdf(ends[0]) - mp.ncdf(ends[1]))), atol=1e-10)


@pytest.mark.parametrize("shape", [0.05, 0.5, 1.3, 6])
def test_a_gamma_with_a_cusp(measured, shape):
    """Its integral against a normal is a parabolic cylinder function."""
    sd, x = 0.2, np.array([-5, -1, -0.1, 0, 1e-9, 0.05, 0.7, 9])
    law = measured({"family": "gamma", "shape": shape, "scale": 1}, sd)
    with mp.workdps(30):
        cylinders = np.array([float(mp.log(mp.pcfd(-shape, z)) + z * z / 4) for z in sd - x / sd])
    expected = cylinders + shape * np.log(sd) + stats.norm.logpdf(x, 0, sd)
    assert_allclose(law.log_density(x), expected, rtol=1e-12, atol=1e-11)


def test_a_beta_that_is_infinite_at_both_ends(measured):
    """The arcsine law is that of sin(u)**2 for a uniform u."""
    law, x = measured({"family": "beta", "alpha": 0.5, "beta": 0.5}, 0.05), np.linspace(-0.5, 1.5, 21)
    values = np.sin((np.arange(2000) + 0.5) / 2000 * np.pi / 2) ** 2
    assert_allclose(np.exp(law.log_density(x)), stats.norm.pdf(x[:, None], values, 0.05).mean(axis=1), rtol=1e-9)
    x = np.sort(np.append(x, [1e-20, 1 - 1e-12]))
    assert_allclose(np.cumsum(law.masses(x))[:-1], stats.norm.cdf(x[:, None], values, 0.05).mean(axis=1), atol=1e-12)


def test_a_narrow_spike_is_not_overlooked(measured):
    spike = {"family": "normal", "mean": 0.313, "sd": 1e-5}
    parts = [
        {"weight": 1, "distribution": {"family": "exponential", "rate": 1}},
        {"weight": 1e-4, "distribution": spike},
    ]
    law, x = measured({"family": "mixture", "components": parts}, 0.1), np.linspace(-0.5, 2, 40)
    expected = stats.exponnorm.pdf(x, 10, scale=0.1) + 1e-4 * stats.norm.pdf(x, 0.313, np.hypot(0.1, 1e-5))
    assert_allclose(np.exp(law.log_density(x)), expected / 1.0001, rtol=1e-11)


def test_counts_become_continuous(measured):
    law, x, counts = measured({"family": "poisson", "mean": 3}, 0.2), np.linspace(-2, 40, 50), np.arange(200)
    assert not law.discrete
    expected = stats.norm.pdf(x[:, None], counts, 0.2) @ stats.poisson.pmf(counts, 3)
    assert_allclose(np.exp(law.log_density(x)), expected, rtol=1e-11)


@pytest.mark.parametrize(
    "true_value", [NORMAL, {"family": "empirical", "values": [0, 1]}, NORMAL | {"truncate": {"lower": 0}}]
)
def test_two_gauges_add_their_variances(measured, true_value):
    twice = measured({"family": "measured", "true_value": true_value, "noise_sd": 3}, 4)
    x = np.linspace(-30, 30, 9)
    assert_allclose(twice.log_density(x), measured(true_value, 5).log_density(x), rtol=1e-12)


@pytest.mark.parametrize("sd", [1e-5, 0.3, 50])
@pytest.mark.parametrize(("lower", "upper"), [(None, -2), (-2, 2.5), (5, 5.1), (25, None)])
def test_a_truncated_normal_agrees_with_integration_far_into_its_tails(measured, lower, upper, sd):
    """A kde of one value is the same normal, but has no formula."""
    truncate = {"truncate": {"lower": lower, "upper": upper}}
    law, integrated = (
        measured(normal | truncate, sd) for normal in (NORMAL, {"family": "kde", "values": [0], "bandwidth": 1})
    )
    scan = law.scan_points()
    for cut in (*scan[::9], scan[0] - 20 * sd, scan[-1] + 20 * sd):
        assert_allclose(law.masses(np.array([cut])), integrated.masses(np.array([cut])), rtol=1e-8, atol=1e-290)
    many = np.linspace(scan[0], scan[-1], 5000)
    one_by_one = [law.log_density(x) for x in many[::100].tolist()]
    assert_allclose(law.log_density(many)[::100], one_by_one, rtol=1e-10 + 1e-13 / sd, atol=1e-11)


@pytest.fixture
def integrals(monkeypatch):
    """The number of points in each call for quadrature."""
    counts, log_halves = [], ConvolutionIntegral.log_halves

    def counted(self, x, log_kernel):
        counts.append(len(x))
        return log_halves(self, x, log_kernel)

    monkeypatch.setattr(ConvolutionIntegral, "log_halves", counted)
    return counts


@pytest.mark.parametrize("far", [-1e9, -3000, 3000, 1e9])
def test_far_readings_share_a_few_integrals(measured, integrals, far):
    law, x = measured({"family": "uniform", "lower": 0, "upper": 1}, 0.2), far * np.linspace(1, 5, 5000)
    law.log_density(np.linspace(0, 1, 1000))
    integrals.clear()
    assert_allclose(law.log_density(x), special.log_ndtr(-np.abs(x - (far > 0)) / 0.2), rtol=1e-12)
    assert sum(integrals) < 300


def test_far_readings_through_two_gauges_do_not_multiply_the_integrals(measured, integrals):
    inner = {"family": "measured", "true_value": {"family": "exponential", "rate": 1}, "noise_sd": 0.3}
    law, x = measured(inner | {"truncate": {"lower": -9}}, 0.4), np.linspace(3000, 9000, 1100)
    law.log_density(np.linspace(0, 1, 1000))
    integrals.clear()
    assert_allclose(law.log_density(x), 0.5**2 / 2 - x, rtol=1e-11)
    assert sum(integrals) < 2000


def test_a_wide_histogram_gives_its_quantiles_and_a_few_densities_without_a_table(measured, integrals):
    edges, weights = np.arange(8001.0), np.random.default_rng(0).integers(1, 10, 8000)
    law = measured({"family": "histogram", "edges": edges.tolist(), "weights": weights.tolist()}, 0.1)
    shares, x = weights / weights.sum(), np.array([-0.3, 17.05, 4000.01])
    assert_allclose(np.exp(law.log_density(x)), np.diff(special.ndtr((edges - x[:, None]) / 0.1)) @ shares, rtol=1e-10)
    tails = np.array([1e-6, 0.3])
    for upper, side in (False, 1), (True, -1):
        z = side * (law.quantiles(tails, upper=upper)[:, None] - edges) / 0.1
        assert_allclose(-side * 0.1 * np.diff(z * special.ndtr(z) + stats.norm.pdf(z)) @ shares, tails, rtol=1e-8)
    assert sum(integrals) < 1000


def test_far_beyond_an_end_whose_mass_underflows_the_density_is_that_of_the_noise(measured):
    law, x = measured({"family": "beta", "alpha": 30, "beta": 620}, 0.001), np.array([-1e4, 250.0, 1e4])
    assert_allclose(law.log_density(x), -0.5 * ((x - x.clip(0, 1)) / 0.001) ** 2, rtol=1e-3)


def test_a_solve_integrates_at_its_scan_and_around_its_thresholds_alone(integrals):
    process = {"family": "logistic", "location": 0, "scale": 1}
    cutwise.tolerance(process=process, specification={"lower": -4, "upper": 4}, noise_sd=0.6)
    assert sum(integrals) < 600
