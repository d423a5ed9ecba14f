import openpyxl
import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text, bytes or the rows of worksheets, and return the path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        if isinstance(content, dict):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, rows in content.items():
                page = book.create_sheet(title)
                for row in rows:
                    page.append(row)
            book.save(path := path.with_suffix(".xlsx"))
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
