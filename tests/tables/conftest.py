import itertools

import pytest
import xlsxwriter


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes under a name that tells nothing of the format."""
    names = (tmp_path / f"upload-{number}" for number in itertools.count())

    def save(content, encoding="utf-8"):
        path = next(names)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def workbook(saved):
    """Save sheets, each a list of rows, as xlsx."""

    def save(**sheets):
        path = saved(b"")
        with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return path

    return save
