"""Labelled rows with what else may be known of each: its stake, its segment and its cluster."""

import numpy as np

from cutwise.contract.arrays import Column, Floats
from cutwise.contract.errors import InputError
from cutwise.contract.labels import MISSING
from cutwise.decision.payoffs import PayoffTable
from cutwise.decision.predict.segments import SegmentColumn
from cutwise.decision.stakes.amounts import require_stakes
from cutwise.fitting.data.clusters import WithClusters
from cutwise.fitting.data.rows import LabelledRows, unusable


class ContextualRows(WithClusters, LabelledRows):
    stakes: Column | None = None
    """The amount at stake in each row, such as a payment's size. Its costs are then the fixed ones plus its stake times
    `costs_per_stake`, and every cost in the answer is in that money."""
    costs_per_stake: PayoffTable | None = None
    """The costs per unit of stake, laid out like `costs`."""
    segments: SegmentColumn | None = None
    """Each row's segment, such as its country, for a rule that differs by it. A row without one is left out."""

    def stakes_as_context(self, values: Floats) -> dict[str, Floats]:
        """Leaving out a row for want of its stake would hide its cost, so only an unusable row may lack one."""
        if self.stakes is None:
            return {}
        require_stakes(self.stakes, "stakes")
        if len(self.stakes) == len(values) == len(self.labels):
            missing = np.isnan(self.stakes) & ~unusable(values) & (self.labels.codes != MISSING)
            if missing.any():
                raise InputError(
                    "This row has no stake. Enter one, or remove the row.", "stakes", int(missing.argmax())
                )
        return {"stakes": self.stakes}
