"""Joining a public function's signature to the operation that HTTP and the command line also run."""

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import cleandoc, signature
from typing import Any, TypeVar, cast, get_type_hints

from cutwise.contract.descriptions import descriptions_of
from cutwise.contract.models import Model
from cutwise.contract.reading import read, read_amended

Function = TypeVar("Function", bound=Callable[..., Any])


def operation(run: Callable[[Any], Any]) -> Callable[[Function], Function]:
    """Give a signature its body: read the arguments as `run`'s request model, and call `run`.

    Only the arguments that the caller passed are read, so a default never overrides a field of a whole request. The
    docstring gains each parameter's description from the model.
    """
    model: type[Model] = next(iter(get_type_hints(run).values()))

    def define(declared: Function) -> Function:
        parameters = signature(declared).parameters
        positional = [name for name, each in parameters.items() if each.kind is not each.KEYWORD_ONLY]
        first = positional[0]

        def is_whole_request(argument: Any) -> bool:
            is_field = first in model.model_fields
            has_subject = isinstance(argument, Mapping) and (first in argument or "network" in argument)
            return not is_field or isinstance(argument, model) or has_subject

        @wraps(declared)
        def function(*arguments: Any, **fields: Any) -> Any:
            if not arguments and first in fields and first not in model.model_fields:
                arguments = (fields.pop(first),)
            if len(arguments) == 1 and is_whole_request(arguments[0]):
                return run(read_amended(model, arguments[0], fields))
            if len(arguments) > len(positional) or fields.keys() & positional[: len(arguments)]:
                raise TypeError(f"{declared.__name__}() takes {', '.join(positional)}, then other fields by name.")
            return run(read(model, dict(zip(positional, arguments, strict=False)) | fields))

        function.__doc__ = cleandoc(declared.__doc__ or "").replace(
            "Returns:", f"{_args(model, [*parameters])}\nReturns:"
        )
        return cast(Function, function)

    return define


def _args(model: type[Model], names: list[str]) -> str:
    texts = dict.fromkeys(model.model_fields, "") | descriptions_of(model)
    whole = "whole request, as a dict or a model. Keywords replace its fields."
    texts[names[0]] = f"{texts[names[0]]}\nOr the {whole}" if names[0] in texts else f"The {whole}"
    return "Args:\n" + "".join(f"    {name}: " + texts[name].replace("\n", "\n        ") + "\n" for name in names)
