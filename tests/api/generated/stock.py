"""One rule of each kind, with cases that suit it, so that a generated request gets past the first check."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import cutwise

EXAMPLES = Path(__file__).parents[3] / "examples"
_ROWS = 120


class Stock(NamedTuple):
    subject: dict
    """A problem or a network."""
    readings: dict
    """Each feature's or node's column."""
    labels: list
    context: dict = {}  # noqa: RUF012
    """Columns of `segment` or `stake`."""
    terms: dict | None = None
    """The other fields of a fit to these cases."""

    @property
    def ids(self):
        return [f"case-{row}" for row in range(len(self.labels))]

    @property
    def is_network(self):
        return "nodes" in self.subject

    def fields(self):
        """All that a JSON request may say of the rule and its cases."""
        columns = self.readings
        is_plain = len(columns) == 1 and not self.is_network
        cases = next(iter(columns.values())) if is_plain else pl.DataFrame(columns).to_dicts()
        rows = {"observations": cases, "values": cases, "labels": self.labels, "ids": self.ids}
        return self._of_rule() | rows | {f"{name}s": column for name, column in self.context.items()}

    def form(self):
        """All that a form may say of the rule and the columns of `table`."""
        return self._of_rule() | {name: name for name in ("label", "id", *self.context)}

    def table(self):
        return pl.DataFrame({**self.readings, **self.context, "label": self.labels, "id": self.ids})

    def _of_rule(self):
        features = {} if self.is_network else {"features": list(self.readings)}
        return {"network" if self.is_network else "problem": self.subject, **features, **(self.terms or {})}


def _fitted(readings, labels, context=None, **terms):
    unfitted = Stock({}, readings, labels, context or {}, terms)
    request = {
        name: value for name, value in unfitted.fields().items() if name not in ("problem", "observations", "ids")
    }
    return unfitted._replace(subject=cutwise.fit(request).problem.model_dump(mode="json", by_alias=True))


@cache
def stocks():
    chance = np.random.default_rng(0)
    is_bad = np.arange(_ROWS) % 3 == 0
    labels = np.where(is_bad, "bad", "good").tolist()
    first, second = (chance.normal(4 + 3 * is_bad, 1.5).round(2).tolist() for _ in range(2))
    lines = chance.choice(["north", "south"], _ROWS).tolist()
    stakes = chance.lognormal(3, 1, _ROWS).round().tolist()
    capped = {"type": "expected_utility", "limits": [{"action": "bad", "max": 0.4}]}
    in_money = {
        "costs": {"good": {"bad": 2}, "bad": {"good": 0}},
        "costs_per_stake": {"good": {"bad": 0}, "bad": {"good": 1}},
    }
    shafts = json.loads((EXAMPLES / "tolerance-shafts.json").read_text())
    retest = cutwise.tolerance(shafts | {"retest_cost": 0.2}).problem.model_dump(mode="json", by_alias=True)
    sizes = chance.normal(25.002 + 0.02 * is_bad, 0.004).tolist()
    grades = ["low", "mid", "high"]
    stains = [grades[at] for at in np.digitize(first, [4, 6])]
    censored = ["<3" if each < 3 else ">8" if each > 8 else str(each) for each in first]
    grey_zone = {"type": "rule_in_out", "positive": "bad", "min_sensitivity": 0.9, "min_specificity": 0.9}
    apart = np.add(first, 6 * is_bad).tolist()
    verdicts = [label if row < 30 else None for row, label in enumerate(labels)]
    return {
        "categories": _fitted({"reading": first, "line": lines}, labels, model="logistic_regression"),
        "grades": _fitted({"stain": stains}, labels, grades={"stain": grades}),
        "censored": _fitted({"reading": censored}, labels, model="normal"),
        "grey-zone": _fitted({"reading": first}, labels, criterion=grey_zone),
        "mixture": _fitted({"reading": apart}, verdicts, model="normal", use_unlabelled=True),
        "plain": _fitted({"reading": first}, labels, model="normal"),
        "empirical": _fitted({"reading": first}, labels, model="empirical", abstain_cost=0.2),
        "features": _fitted({"reading": first, "width": second}, labels),
        "segments": _fitted({"reading": first}, labels, {"segment": lines}, criterion=capped),
        "stakes": _fitted({"reading": first}, labels, {"stake": stakes}, **in_money),
        "network": Stock(
            json.loads((EXAMPLES / "network-measure-again.json").read_text()),
            {"drop": first},
            np.where(is_bad, "leaking", "tight").tolist(),
        ),
        "retest": Stock(retest, {"reading": sizes}, np.where(is_bad, "nonconforming", "conforming").tolist()),
    }
