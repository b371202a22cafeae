"""Each field's description, which is the docstring under it.

pydantic's `use_attribute_docstrings` reads every class's source as it is imported, which took a quarter of a
command's time and of the server's start. Here a module is read once, when a description in it is first wanted.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise

from pydantic import BaseModel


def descriptions_of(model: type[BaseModel]) -> dict[str, str]:
    """By field name. A model with fields taken from another names that one in `fields_from`."""
    texts: dict[str, str] = {}
    for base in reversed(model.__mro__):
        if own := inspect.get_annotations(base).keys() & model.model_fields.keys():
            origin = vars(base).get("fields_from")
            found = descriptions_of(origin) if origin else _docstrings_in(base.__module__).get(base.__name__, {})
            texts |= {name: found[name] for name in own & found.keys()}
    return {name: text for name, field in model.model_fields.items() if (text := field.description or texts.get(name))}


@cache
def _docstrings_in(module: str) -> dict[str, dict[str, str]]:
    """By class, then by attribute. A module without source, such as a notebook's, has none."""
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except (OSError, TypeError):
        return {}
    return {node.name: _docstrings_under_fields(node) for node in tree.body if isinstance(node, ast.ClassDef)}


def _docstrings_under_fields(definition: ast.ClassDef) -> dict[str, str]:
    texts = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                texts[name] = inspect.cleandoc(text)
    return texts
