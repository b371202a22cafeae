"""A JSON file and a few arguments as a request."""

import json
import sys
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cutwise
from cutwise.cli.terminal import warn
from cutwise.contract.errors import Fault, InputError, quoted, restated
from cutwise.network_files.endings import NETWORK_ENDINGS


def answer_object(operation: Callable[..., Any], data: dict[str, Any], subject: str | None, /, **fields: Any) -> Any:
    """Call `operation` with a request's fields. Those of `fields` that are not None or [] are set on top of `data`.

    A request that is built around a `subject`, such as "problem", may be given as that part alone.
    """
    is_bare = subject is not None and data.keys().isdisjoint([subject, "network"])
    given = {name: value for name, value in fields.items() if value is not None and value != []}
    with restated(lambda path, detail: Fault(path[1:] if is_bare and path[:1] == (subject,) else path, detail)):
        return operation(**({str(subject): data} if is_bare else data) | given)


def names_json(file: str) -> bool:
    """For a FILE that may also be a table: whether it is to be read as JSON."""
    return file == "-" or file.lower().endswith(".json")


def read_problem(file: str) -> dict[str, Any]:
    """The JSON object in a file or, if that is the saved answer of a fit, a tolerance or the store, its problem.

    Another program's network, known by its ending, stands for that network's JSON.
    """
    if file.lower().endswith(NETWORK_ENDINGS):
        return read_network_file(file)
    data = read_object(file)
    is_answer = "solution" in data and isinstance(data.get("problem"), dict)
    return data["problem"] if is_answer else data


def read_network_file(file: str, **options: Any) -> dict[str, Any]:
    """Its warnings go to standard error, which leaves standard output to the answer."""
    imported = cutwise.read_network(file, **options)
    warn(imported.warnings)
    return imported.network.model_dump()


def read_object(file: str) -> dict[str, Any]:
    """The JSON object in a file, or on standard input for `-`."""
    from pydantic_core import from_json

    name = "Standard input" if file == "-" else file
    content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    try:
        data = from_json(content.decode(json.detect_encoding(content)), allow_inf_nan=False)
    except UnicodeDecodeError:
        raise InputError(f"{name} is not text in UTF-8 or UTF-16. Save it as JSON in UTF-8.") from None
    except ValueError as error:
        raise InputError(f"{name} is not JSON: {error}. Give one complete JSON object.") from None
    if not isinstance(data, dict):
        raise InputError(f"{name} holds {quoted(data)}. Give one JSON object, in braces.")
    return data


def json_value(text: str) -> Any:
    """An argument type for structured fields."""
    try:
        return json.loads(text)
    except ValueError as error:
        raise ArgumentTypeError(f"{quoted(text)} is not JSON: {error}") from None


def json_or_word(text: str) -> Any:
    return json_value(text) if text.lstrip().startswith(("{", "[")) else text
