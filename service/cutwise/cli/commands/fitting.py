"""`cutwise fit`, `cutwise compare`, `cutwise validate` and `cutwise drift`."""

from argparse import BooleanOptionalAction, Namespace
from functools import partial
from pathlib import Path
from typing import Any

import cutwise
from cutwise.cli.command import JSON, Argument, command, json_file, print_answer
from cutwise.cli.options import (
    COSTS,
    CRITERION,
    FEATURES,
    SEGMENT,
    STAKES,
    TABLE_OPTIONS,
    TERMS,
    given_fields,
    refuse_table_options,
    with_terms,
)
from cutwise.cli.requests import answer_object, json_or_word, json_value, names_json, read_object, read_problem
from cutwise.cli.terminal import progress
from cutwise.contract.errors import InputError
from cutwise.views.text.comparison import describe_comparison
from cutwise.views.text.evidence import describe_drift, describe_fit, describe_validation

_TABLE = "a table (CSV, xlsx, Parquet or Arrow)"
_DATA = Argument("data", nargs="?", type=Path, metavar="TABLE", help=f"{_TABLE}, unless FILE holds the rows")
_LABEL = Argument("--label", metavar="COLUMN", help="with a table: the column of true classes")
_WEIGHT = Argument("--weight", metavar="COLUMN", help="with a table: the column of counts, if a row stands for several")
_CLUSTER = Argument(
    "--cluster", metavar="COLUMN", help="with a table: the column that names each row's patient or batch"
)
_POSITIVE = Argument(
    "--positive", metavar="CLASS", help="the class to detect (default: 1, true or yes, else the rarer)"
)
_LEVEL = Argument("--level", type=float, help="the confidence level of the intervals (default: 0.95)")
_COLUMNS = "label", "weight", "stake", "segment", "cluster"


_ROWS = Argument("file", metavar="FILE", help=f"{_TABLE}, or a .json file with the request, or - for standard input")
_CATEGORIES = Argument(
    "--categories",
    nargs="+",
    action="append",
    metavar=("COLUMN", "NAME"),
    help="a feature and its categories, the reference first (default: those in a column of text)",
)
_FIT_OPTIONS = (
    Argument(
        "--grades",
        nargs="+",
        action="append",
        metavar=("COLUMN", "NAME"),
        help="a feature and its grades in ascending order: stain low mid high",
    ),
    Argument(
        "--model", help="auto (default), empirical, kde, histogram or a family; for several features lda and more"
    ),
    Argument("--priors", type=json_value, metavar="JSON", help='where the rule will be used: {"good": 98, "bad": 2}'),
    COSTS,
    Argument("--abstain-cost", type=float, metavar="COST", help="the cost of passing a case on undecided"),
    CRITERION,
    Argument("--order", type=json_or_word, metavar="WORD|JSON", help="auto, free, or the actions from low to high"),
    _POSITIVE,
    Argument(
        "--guarantee", action=BooleanOptionalAction, help="keep each limit on new cases (default, but for empirical)"
    ),
    Argument("--folds", type=int, metavar="N", help="cross-validate in this many parts (default: 5; 0: not at all)"),
    Argument("--holdout", type=float, metavar="SHARE", help="validate on this share of the rows instead"),
    _LEVEL,
    Argument("--seed", type=int, help="seeds the folds and resamples (default: 0)"),
    TERMS,
    JSON,
    *TABLE_OPTIONS,
)


@command(
    "fit",
    *(_ROWS, _LABEL, FEATURES, _CATEGORIES, _WEIGHT, _CLUSTER, *STAKES, SEGMENT),
    Argument("--classes", nargs="+", metavar="CLASS", help="the classes; without --label, from low readings to high"),
    Argument("--use-unlabelled", action="store_true", default=None, help="fit rows without a label too, as a mixture"),
    Argument("--bootstrap", type=int, metavar="N", help="resample this often, for intervals"),
    *_FIT_OPTIONS,
)
def fit(given: Namespace) -> None:
    """Fit a rule to labelled rows, with intervals and cross-validation."""
    print_answer(_on_rows("fit", given, "Fitting"), describe_fit, given.json)


@command("compare", _ROWS, _LABEL, FEATURES, _WEIGHT, _CLUSTER, *_FIT_OPTIONS)
def compare(given: Namespace) -> None:
    """Find which of several markers is best, and whether all together beat it."""
    print_answer(_on_rows("compare", given, "Comparing"), describe_comparison, given.json)


@command(
    "validate",
    json_file("the problem, a fit's answer, or the whole request"),
    *(_DATA, _LABEL, FEATURES, _WEIGHT, _CLUSTER, *STAKES, SEGMENT, _POSITIVE, _LEVEL, JSON, *TABLE_OPTIONS),
)
def validate(given: Namespace) -> None:
    """Count a rule's errors on labelled rows that it was not fitted to."""
    print_answer(_on_rule("validate", given, "values"), describe_validation, given.json)


@command(
    "drift",
    json_file("the problem, a fit's answer, or the whole request"),
    *(_DATA, FEATURES, SEGMENT, _LEVEL, JSON, *TABLE_OPTIONS),
)
def drift(given: Namespace) -> None:
    """Estimate today's priors from unlabelled rows, and price keeping the old rule."""
    print_answer(_on_rule("drift", given, "observations"), describe_drift, given.json)


def request_fields(given: Namespace) -> dict[str, Any]:
    """The file of terms, with the options laid over it."""
    fields = given_fields(given, "folds", "holdout")
    for name in fields.keys() & {"categories", "grades"}:
        fields[name] = {feature: names for feature, *names in fields[name]}
    if given.folds is not None or given.holdout is not None:
        fields["validation"] = {"folds": given.folds, "holdout": given.holdout}
    return with_terms(fields)


def _on_rows(operation: str, given: Namespace, doing: str) -> Any:
    """For rows that are either a table or a request."""
    from cutwise.fitting.progress import watched_by

    fields = request_fields(given)
    with progress(doing) as report, watched_by(report):
        if not names_json(given.file):
            return _on_table(operation, Path(given.file), **fields)
        refuse_table_options(given, *_COLUMNS)
        return answer_object(getattr(cutwise, operation), read_object(given.file), None, **fields)


def _on_rule(operation: str, given: Namespace, rows: str) -> Any:
    """For a problem, and rows that are either in a table or in the request's field `rows`."""
    data = read_problem(given.file)
    if not given.data:
        if rows not in data:
            raise InputError(f"There are no rows. Name a table after {given.file}.")
        refuse_table_options(given, *_COLUMNS)
    run = partial(_on_table, operation, given.data) if given.data else getattr(cutwise, operation)
    return answer_object(run, data, "problem", **given_fields(given, "data"))


def _on_table(operation: str, path: Path, /, **form: Any) -> Any:
    from cutwise.tables import labelled

    if operation != "drift" and form.keys().isdisjoint(["label", "classes"]):
        without = " With none, name the groups from low readings to high, as in --classes good worn --model normal."
        raise InputError("Name the column of true classes, as in --label outcome." + without * (operation == "fit"))
    return getattr(labelled, f"{operation}_file")(path, form)
