"""`cutwise classify`."""

import math
from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

import cutwise
from cutwise.cli.command import JSON, Argument, command, json_file, print_answer
from cutwise.cli.requests import answer_object, read_problem
from cutwise.cli.terminal import Figure, percent, print_table
from cutwise.contract.errors import InputError, quoted

if TYPE_CHECKING:
    from cutwise.decision.batch import Classification

_MISSING = ("", "null", "na")


@command(
    "classify",
    json_file("the problem, or the whole request"),
    Argument(
        "observations",
        nargs="*",
        default=[],
        metavar="OBSERVATION",
        help="a number, null for a missing one, or a row such as 1.5,20 for several features",
    ),
    Argument(
        "--no-posteriors", dest="include_posteriors", action="store_false", default=None, help="give only the actions"
    ),
    JSON,
)
def classify(given: Namespace) -> None:
    """Give each observation its action, and the probability of each class."""
    data = read_problem(given.file)
    observations = [_observation(text) for text in given.observations]
    if not observations and "observations" not in data:
        raise InputError("There is nothing to classify. Add observations, as in: cutwise classify problem.json 3.1 7")
    answer = answer_object(
        cutwise.classify, data, observations=observations, include_posteriors=given.include_posteriors
    )
    print_answer(answer, partial(_print_actions, observations or data["observations"]), given.json)


def _observation(text: str) -> float | list[float | None] | None:
    readings = [_reading(part.strip()) for part in text.strip("[]").split(",")]
    return readings if len(readings) > 1 else readings[0]


def _reading(text: str) -> float | None:
    if text.lower() in _MISSING:
        return None
    try:
        reading = float(text)
    except ValueError:
        reading = math.nan
    if not math.isfinite(reading):
        raise InputError(f"{quoted(text)} is not an observation. Give a finite number, or null for a missing one.")
    return reading


def _print_actions(observations: list[Any], answer: "Classification") -> None:
    posteriors, outliers = answer.posteriors or {}, set(answer.outliers)
    print_table(
        "",
        ["observation", "action", *(f"P({name})" for name in posteriors), *(["outlier"] if outliers else [])],
        (
            [
                _as_given(observation),
                action,
                *(percent(column[position]) for column in posteriors.values()),
                *([position in outliers] if outliers else []),
            ]
            for position, (observation, action) in enumerate(zip(observations, answer.actions, strict=True))
        ),
    )


def _as_given(observation: Any) -> str:
    if isinstance(observation, dict):
        return ", ".join(f"{feature}={_as_given(value)}" for feature, value in observation.items())
    if isinstance(observation, list):
        return ", ".join(map(_as_given, observation))
    return Figure("-" if observation is None else str(observation).removesuffix(".0"))
