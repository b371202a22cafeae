"""Finding the subcommands, running one, and turning its failures into a message and an exit status."""

import atexit
import gc
import io
import os
import pkgutil
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module

import cutwise
from cutwise.cli import commands
from cutwise.cli.command import Command
from cutwise.cli.terminal import printable
from cutwise.contract.errors import InputError, unknown

_HELP_ORDER = (
    "solve classify query sensitivity fit compare validate drift tolerance separation networks report chart "
    "export serve"
)
_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None and words[:1] != ["serve"]:
        # Collecting during the imports and at exit would take a fifth of a short run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        if "/dev/stdout" not in words:
            _reserve_standard_output()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _dispatch(words)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more on exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except InputError as error:
        return _refuse(list(map(str, error.faults)))
    except OSError as error:
        return _refuse([f"{error.filename}: {error.strerror}." if error.filename else str(error)])
    return 0


def _reserve_standard_output() -> None:
    """scipy's integer solver prints debugging lines from C. They go to standard error, clear of the answer."""
    sys.stdout = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding)
    os.dup2(2, 1)


def all_commands() -> list[Command]:
    modules = [import_module(f"{commands.__name__}.{found.name}") for found in pkgutil.iter_modules(commands.__path__)]
    by_name = {value.name: value for module in modules for value in vars(module).values() if isinstance(value, Command)}
    place = {word: position for position, word in enumerate(_HELP_ORDER.split())}
    return sorted(by_name.values(), key=lambda command: place.get(command.name.split()[0], len(place)))


def _dispatch(words: list[str]) -> None:
    known = all_commands()
    for command in known:
        name = command.name.split()
        if words[: len(name)] == name:
            command.run(_parse(command, words[len(name) :]))
            return
    if words == ["--version"]:
        print("cutwise", cutwise.__version__)
    elif not words or words[0] == "help" or words[-1] in ("-h", "--help"):
        print(_overview(known))
    else:
        raise InputError(_no_such_command(words, known))


def _parse(command: Command, words: list[str]) -> Namespace:
    # Before Python 3.14, argparse takes -1e-3 or -1,2 for an option. So such a word gets a space until it is converted.
    spaced = {word: f" {word}" for word in words if re.match(r"-\.?\d", word)}
    as_typed = {after: before for before, after in spaced.items()}

    def unspacing(convert: Callable[[str], object]) -> Callable[[str], object]:
        @wraps(convert, updated=())
        def converted(word: str) -> object:
            return convert(as_typed.get(word, word))

        return converted

    parser = ArgumentParser(prog=f"cutwise {command.name}", description=command.summary, allow_abbrev=False)
    for argument in command.arguments:
        action = parser.add_argument(*argument.names, **argument.settings)
        action.type = unspacing(argument.settings.get("type", str))
    # Unlike argparse's subparsers, this lets options stand between positional arguments.
    return parser.parse_intermixed_args([spaced.get(word, word) for word in words])


def _overview(known: list[Command]) -> str:
    width = max(len(command.name) for command in known)
    return "\n".join(
        [
            "usage: cutwise COMMAND [ARGUMENT ...]",
            "\nExact, cost-optimal cutoffs.",
            "\ncommands:",
            *(f"  {command.name:{width}}  {command.summary}" for command in known),
            "\n`cutwise COMMAND --help` describes one command; `cutwise --version` names the release.",
        ]
    )


def _no_such_command(words: list[str], known: list[Command]) -> str:
    in_group = any(command.name.startswith(f"{words[0]} ") for command in known)
    return unknown("command", " ".join(words[: 2 if in_group else 1]), [command.name for command in known])


def _refuse(messages: list[str]) -> int:
    for message in messages:
        print(f"cutwise: {printable(message)}", file=sys.stderr)
    return _BAD_INPUT
