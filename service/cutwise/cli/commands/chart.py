"""`cutwise chart`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import get_args

from cutwise.cli.command import NETWORK_FILES, Argument, command, json_file
from cutwise.cli.options import given_fields
from cutwise.cli.requests import answer_object, json_value, read_problem
from cutwise.contract.errors import InputError, quoted
from cutwise.views.charts.kinds import Format, Kind

FORMAT_OF_ENDING: dict[str, Format] = {".json": "vega-lite", ".svg": "svg", ".png": "png", ".pdf": "pdf"}


@command(
    "chart",
    Argument("kind", metavar="KIND", choices=get_args(Kind), help="one of %(choices)s"),
    json_file(f"the problem, the network, the trial, a comparison or the whole request, {NETWORK_FILES}"),
    Argument(
        "-o", "--output", type=Path, help="the file to write: .svg, .png, .pdf or .json; default: standard output"
    ),
    Argument("--format", choices=get_args(Format), help="default: by the output's ending, or else vega-lite"),
    Argument("--segment", metavar="NAME", help="with segments: the one to draw (default: all)"),
    Argument("--title", help="the chart's heading"),
    Argument("--width", type=int, help="in pixels"),
    Argument("--height", type=int, help="in pixels"),
    Argument("--x-range", type=json_value, metavar="JSON", help='the axis\'s ends, as {"lower": 0, "upper": 10}'),
    Argument("--positive", metavar="CLASS", help="for roc and decision_curve: the class to detect"),
)
def chart(given: Namespace) -> None:
    """Draw a chart, as a Vega-Lite spec, SVG, PNG or PDF."""
    from cutwise import chart
    from cutwise.views.charts.chart import CHARTS
    from cutwise.views.charts.pictures import as_bytes

    fields = given_fields(given, "output") | {"format": _format(given)}
    data = read_problem(given.file)
    if given.kind == "roc_curves" and "markers" in data:
        data = {"curves": data.get("curves")}
    subject = "network" if given.kind == "sensitivity" and "nodes" in data else CHARTS[given.kind].subject
    drawn = as_bytes(answer_object(chart, data, subject, **fields))
    if given.output:
        given.output.write_bytes(drawn)
    else:
        sys.stdout.buffer.write(drawn)


def _format(given: Namespace) -> str | None:
    output: Path | None = given.output
    if output is None:
        if given.format in ("png", "pdf") and sys.stdout.isatty():
            raise InputError(f"A terminal cannot show a {given.format.upper()}. Name a file with --output.")
        return given.format  # type: ignore[no-any-return]
    if output.exists() and given.file != "-" and output.samefile(given.file):
        raise InputError(f"The chart would overwrite {quoted(given.file)}, which it is drawn from. Name another file.")
    format: str | None = given.format or FORMAT_OF_ENDING.get(output.suffix.lower())
    if format is None:
        endings = ".svg, .png, .pdf or .json"
        raise InputError(f"{quoted(output.name)} names no format. End it in {endings}, or give --format.")
    return format
