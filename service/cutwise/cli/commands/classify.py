"""`cutwise classify`."""

import io
import math
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cutwise
from cutwise.cli.command import JSON, NETWORK_FILES, Argument, command, json_file, print_answer
from cutwise.cli.options import (
    FEATURES,
    SEGMENT,
    STAKES,
    TABLE_ENDINGS,
    TABLE_OPTIONS,
    given_fields,
    refuse_table_options,
)
from cutwise.cli.requests import answer_object, json_value, read_problem
from cutwise.cli.terminal import print_line, warn
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.signs import about_limit
from cutwise.views.text.blocks import Block, Numeral, Percent, Table

if TYPE_CHECKING:
    from cutwise.decision.predict.batch import Classification

_MISSING = ("", "null", "na")


@command(
    "classify",
    json_file(f"the problem, the network or the whole request, {NETWORK_FILES}"),
    Argument(
        "observations",
        nargs="*",
        default=[],
        metavar="OBSERVATION",
        help="a number, null for a missing one, or a row such as 1.5,20,north for several features; "
        'for a network, what is known, as in \'{"line": "old", "reading": 3}\'; '
        "or one table (CSV, xlsx, Parquet or Arrow), which is written out again with the answers added",
    ),
    Argument(
        "--no-posteriors", dest="include_posteriors", action="store_false", default=None, help="give only the actions"
    ),
    JSON,
    Argument("-o", "--output", type=Path, help="with a table: the file to write (default: standard output)"),
    Argument(
        "--format",
        choices=("csv", "xlsx"),
        help="with a table: what to write (default: by the output's ending, or csv)",
    ),
    FEATURES,
    SEGMENT,
    Argument("--segments", nargs="+", metavar="NAME", help="each observation's segment"),
    *STAKES,
    Argument("--stakes", nargs="+", type=float, metavar="AMOUNT", help="the amount at stake in each observation"),
    *TABLE_OPTIONS,
)
def classify(given: Namespace) -> None:
    """Give observations, or a table's rows, their actions and posteriors."""
    data, fields = read_problem(given.file), given_fields(given, "observations", "output")
    if len(given.observations) == 1 and _names_a_file(given.observations[0]):
        _classify_table(given, data, fields)
        return
    refuse_table_options(given, "output", "features", "stake", "segment", "format")
    names = _text_names(data)
    observations = [_observation(text, names) for text in given.observations]
    if not observations and "observations" not in data:
        raise InputError("There is nothing to classify. Add observations, as in: cutwise classify problem.json 3.1 7")
    answer = answer_object(cutwise.classify, data, "problem", observations=observations, **fields)
    print_answer(answer, partial(_actions, observations or data["observations"]), given.json)


def _names_a_file(text: str) -> bool:
    try:
        _observation(text)
    except InputError:
        return Path(text).exists() or Path(text).suffix[1:].isalpha()
    return False


def _classify_table(given: Namespace, data: dict[str, Any], fields: dict[str, Any]) -> None:
    from cutwise.tables.classified import classify_file

    source, output = Path(given.observations[0]), given.output
    if given.json:
        raise InputError("A table is answered with a table. Leave out --json.")
    if output and output.exists() and output.samefile(source):
        raise InputError(f"The answer would overwrite {quoted(source.name)}, which it is read from. Name another file.")
    if output and output.suffix.lower() in (".xlsx", ".xlsm"):
        fields.setdefault("format", "xlsx")
    table = answer_object(lambda **form: classify_file(source, form), data, "problem", **fields)
    if output and output.suffix.lower() in {*TABLE_ENDINGS, ".json"} - {table.suffix}:
        raise InputError(f"This table is answered as {table.suffix}. End the output's name in that.")
    # In memory first: a refusal must leave an earlier output whole, and polars would report a closed pipe as a failure.
    table.write(content := io.BytesIO())
    warn(table.warnings)
    if output:
        output.write_bytes(content.getbuffer())
    elif not sys.stdout.isatty():
        sys.stdout.buffer.write(content.getbuffer())
    elif table.suffix == ".csv":
        for line in content.getvalue().decode("utf-8-sig").splitlines():
            print_line(line)
    else:
        raise InputError(f"A terminal cannot show a {table.suffix} file. Name a file with --output.")


def _text_names(data: dict[str, Any]) -> set[str]:
    """The problem's categories and grades. It has yet to be checked."""
    from cutwise.contract.reading import read
    from cutwise.decision.predict.coding import TextFeatures

    problem = data["problem"] if isinstance(data.get("problem"), dict) else data
    stated = read(TextFeatures, {name: problem.get(name) for name in TextFeatures.model_fields})
    return {name.lower() for _, by_feature in stated for names in (by_feature or {}).values() for name in names}


def _observation(text: str, names: Collection[str] = ()) -> Any:
    if text.lstrip().startswith("{"):
        try:
            return json_value(text)
        except ArgumentTypeError as error:
            raise InputError(str(error)) from None
    readings = [_reading(part.strip(), names) for part in text.strip("[]").split(",")]
    return readings if len(readings) > 1 else readings[0]


def _reading(text: str, names: Collection[str]) -> float | str | None:
    if text.lower() in names or about_limit(text):
        return text
    if text.lower() in _MISSING:
        return None
    try:
        reading = float(text)
    except ValueError:
        if names:
            return text
        reading = math.nan
    if not math.isfinite(reading):
        raise InputError(f"{quoted(text)} is not an observation. Give a finite number, or null for a missing one.")
    return reading


def _actions(observations: list[Any], answer: "Classification") -> Iterator[Block]:
    posteriors, outliers = answer.posteriors or {}, set(answer.outliers)
    yield Table(
        "",
        [
            "observation",
            *(["decision"] if answer.decisions else []),
            "action",
            *(f"P({name})" for name in posteriors),
            *(["outlier"] if outliers else []),
        ],
        (
            [
                _as_given(observation),
                *([answer.decisions[position]] if answer.decisions else []),
                action,
                *(Percent(column[position]) for column in posteriors.values()),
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
    if isinstance(observation, str):
        return observation
    return Numeral("-" if observation is None else str(observation).removesuffix(".0"))
