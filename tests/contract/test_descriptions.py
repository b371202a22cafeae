from pydantic import Field

from cutwise.contract.descriptions import descriptions_of
from cutwise.contract.models import Model, with_fields_of


class Parent(Model):
    kept: int = Field(0, alias="class")
    """First line,
    and second."""
    replaced: int = 0
    """The parent's."""
    bare: int = 0


class Child(Parent):
    replaced: int = 0
    """The child's."""
    stated: int = Field(0, description="Stated.")


def test_a_schema_has_the_docstring_under_each_field():
    described = {name: each.get("description") for name, each in Child.model_json_schema()["properties"].items()}
    assert described == {
        "class": "First line,\nand second.",
        "replaced": "The child's.",
        "bare": None,
        "stated": "Stated.",
    }


def test_fields_taken_from_another_model_keep_their_descriptions():
    class Form(with_fields_of(Child, "Part", ["replaced"])):
        pass

    assert descriptions_of(Form) == {"replaced": "The child's."}


def test_a_model_without_source_keeps_what_it_inherits():
    typed = type(Parent)("Typed", (Parent,), {"__module__": "sys", "__annotations__": {"own": int}})
    assert descriptions_of(typed).keys() == {"kept", "replaced"}
