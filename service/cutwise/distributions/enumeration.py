"""Any discrete law as a table of its values."""

import numpy as np

from cutwise.contract import limits
from cutwise.contract.errors import InputError
from cutwise.distributions.curve import Part
from cutwise.distributions.mixed import Mixed
from cutwise.distributions.numerics import lattice
from cutwise.distributions.sample import Sample
from cutwise.distributions.truncation import LEAST_MASS


def enumerated(law: Part) -> Sample:
    if isinstance(law, Sample):
        return law
    values, weights, room = [], [], limits.OBSERVATIONS.value
    for share, part in law.parts if isinstance(law, Mixed) else [(1.0, law)]:
        if isinstance(part, Sample):
            values.append(part.values)
        else:
            first, last = (part.quantiles(np.array([LEAST_MASS]), upper=upper)[0] for upper in (False, True))
            if (room := room - int(last - first)) < 0:
                raise InputError(f"These counts span over {limits.OBSERVATIONS.value:,} values. Use a normal instead.")
            values.append(lattice(first, last, 1.0))
        weights.append(share * np.exp(part.log_density(values[-1])))
    return Sample.of(np.concatenate(values), np.concatenate(weights))
