"""What a user can say about how a file is to be read."""

from typing import Annotated, Literal

from pydantic import Field

from cutwise.contract.fields import Count, Name
from cutwise.contract.models import Model

DecimalMark = Literal[".", ","]

SEPARATORS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}
# The header is looked for, and a file's habits are judged, in this many rows from the top.
HEAD_ROWS = 200


class ReadingOptions(Model):
    """How to read a file. Each option is found from the file itself when it is left out."""

    sheet: Name | None = None
    """The sheet of a workbook. Default: the first that has the columns."""
    separator: Literal[",", ";", "|", "tab", "space"] | None = None
    """What stands between the cells of a text file."""
    decimal: DecimalMark | None = None
    """The decimal mark of numbers written as text. It settles whether 1,234 is about one or about a thousand."""
    header_row: Annotated[Count, Field(ge=1, le=HEAD_ROWS)] | None = None
    """The row that holds the column names, counted from 1."""
