"""Observations as cases of a network: for each, the state or the reading of every node that is known."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cutwise.contract.arrays import with_nulls
from cutwise.contract.censored import Censored
from cutwise.contract.errors import InputError, listed, quoted, unknown
from cutwise.contract.frames import Frame, is_missing, items_of
from cutwise.contract.observations import Sent, with_states
from cutwise.contract.signs import about_limit
from cutwise.networks.serving.policy import Policy

Case = dict[str, Any]


class CaseReader:
    def __init__(self, policy: Policy) -> None:
        self._states, self._readings = policy.states, policy.usual
        self._allowed = {name: {*states, None} for name, states in policy.states.items()}
        first = policy.stages[0]
        self._first_needs = list(dict.fromkeys([*first.context, *(n for rule in first.rules for n in rule.readings)]))

    def read(self, observations: Sent) -> Sequence[Case]:
        """Errors point into the observations."""
        if isinstance(observations, Censored):
            raise observations.refusal("a network", "Give plain numbers.")
        records = _records(observations) if isinstance(observations, Frame | np.ndarray) else observations
        return [self._checked(record, position) for position, record in enumerate(records)]

    def _checked(self, record: Any, position: int) -> Case:
        if not isinstance(record, dict):
            record = self._unkeyed(record, position)
        allowed = self._allowed
        for name, value in record.items():
            if name not in allowed or not (value in allowed[name] or self._is_reading(name, value)):
                raise InputError(self._fault(name, value), position, name)
        return record  # type: ignore[no-any-return]

    def _is_reading(self, name: str, value: Any) -> bool:
        return name in self._readings and type(value) in (float, int)

    def _unkeyed(self, record: Any, position: int) -> Case:
        """Null says that nothing is known. A number will do where the first decision needs one reading and no more."""
        needs = self._first_needs
        if record is None:
            return dict.fromkeys(needs)
        if type(record) in (float, int) and len(needs) == 1 and needs[0] in self._readings:
            return {needs[0]: record}
        detail = f"A network's case is an object of what is known, not {quoted(record)}."
        raise InputError(f"{detail} Key it by node: {listed(self._states)}.", position)

    def _fault(self, name: str, value: Any) -> str:
        if name not in self._states:
            return f"A case holds only decisions and their parents. {unknown('key', name, self._states)}"
        if name in self._readings and isinstance(value, str) and (reason := about_limit(value)):
            return f"{quoted(value)} {reason}"
        if name in self._readings:
            return f"{quoted(name)} is an observation, not {quoted(value)}. Give a number without quotes, or null."
        if isinstance(value, str):
            return unknown(f"state of {quoted(name)}:", value, self._states[name])
        return f"{quoted(name)} takes a state as text, not a number. Use one of: {listed(self._states[name])}."


def _records(observations: Frame | np.ndarray) -> list[Any]:
    if isinstance(observations, np.ndarray):
        return with_nulls(observations)
    columns = [[None if is_missing(cell) else cell for cell in items_of(column)] for column in observations.values()]
    return with_states([dict(zip(observations, row, strict=True)) for row in zip(*columns, strict=True)])
