"""Declaring a subcommand. Its summary is the first line of the decorated function's docstring."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import cutwise
from cutwise.cli.requests import answer_object, read_problem
from cutwise.cli.terminal import print_blocks
from cutwise.views.text.blocks import Block

# An answer in sentences and tables.
Describe = Callable[[Any], Iterable[Block]]


class Argument:
    """What `ArgumentParser.add_argument` takes."""

    def __init__(self, *names: str, **settings: Any) -> None:
        self.names, self.settings = names, settings


class Command(NamedTuple):
    name: str
    """One word, or a group and a word, as in `networks solve`."""
    summary: str
    arguments: Sequence[Argument]
    run: Callable[[Namespace], None]


NETWORK_FILES = "a Netica (.dne), GeNIe (.xdsl) or XMLBIF (.xml) file"
JSON = Argument("--json", action="store_true", help="print the whole answer as JSON, as the HTTP API gives it")


def command(name: str, *arguments: Argument) -> Callable[[Callable[[Namespace], None]], Command]:
    """Make a subcommand of a function of the parsed arguments."""
    return lambda run: Command(name, _summary(run), arguments, run)


def operation_command(
    name: str,
    *fields: Argument,
    function: str | None = None,
    subject: str | None = "problem",
    reads: str = "the request",
) -> Callable[[Describe], Command]:
    """Make a subcommand of `cutwise.<function or name>`, by decorating the function that describes its answer.

    It takes a JSON file and `--json`. Each of `fields` that is given sets the request's field of the same name.
    """

    def declare(describe: Describe) -> Command:
        def run(given: Namespace) -> None:
            values = {key: value for key, value in vars(given).items() if key not in ("file", "json")}
            answer = answer_object(getattr(cutwise, function or name), read_problem(given.file), subject, **values)
            print_answer(answer, describe, given.json)

        return Command(name, _summary(describe), [json_file(reads), *fields, JSON], run)

    return declare


def json_file(holds: str) -> Argument:
    return Argument("file", metavar="FILE", help=f"a JSON file with {holds}, or - for standard input")


def print_answer(answer: Any, describe: Describe, as_json: bool) -> None:
    if as_json:
        print_json(answer)
    else:
        print_blocks(describe(answer))


def print_json(answer: Any) -> None:
    from cutwise.contract.writing import to_json

    sys.stdout.buffer.write(to_json(answer, indent=sys.stdout.isatty()) + b"\n")


def _summary(function: Callable[..., object]) -> str:
    return (function.__doc__ or "").partition("\n")[0]
