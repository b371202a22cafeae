from collections import defaultdict

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cutwise.contract.reading import read
from cutwise.decision.conditionals import Conditionals
from cutwise.distributions.families.catalogue import Component
from tests.distributions.families.test_properties import CONTINUOUS, DISCRETE

FORMS = defaultdict(list)
for stated, _ in CONTINUOUS + DISCRETE:
    FORMS[stated["family"], *stated].append(stated)
CUT = [{"family": "gamma", "shape": shape, "rate": 1, "truncate": {"lower": shape / 2}} for shape in (0.5, 1, 7)]


@pytest.mark.parametrize("alike", [*FORMS.values(), CUT])
def test_many_classes_of_one_family_each_keep_their_own_densities_and_masses(alike):
    laws = [read(Component, {"weight": 1, "distribution": each}).distribution.law() for each in alike] * 6
    x = np.arange(-200, 11_000) / 8
    with np.errstate(all="ignore"):
        together, cuts = Conditionals(laws), x[::50]
        assert_allclose(together.log_densities(x), [law.log_density(x) for law in laws], rtol=1e-13, atol=1e-13)
        assert_allclose(together.masses_between(cuts), [law.masses(cuts) for law in laws], rtol=1e-12)
