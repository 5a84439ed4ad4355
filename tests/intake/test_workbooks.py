"""Workbooks and text files with things in them that are no part of the table."""

import io
import zipfile

import fastexcel
import openpyxl
import pytest

from segmentation.errors import SegmentationError

HEADER = ["Customer ID", "Order ID", "Order Date", "Amount"]
ROWS = [["A", 1, "2025-03-01", 10.5], ["B", 2, "2025-03-11", 20], ["A", 3, "2025-03-21", 30]]
RIGHT = {"A": (0, 2, 40.5), "B": (10, 1, 20)}


def workbook(rows=(HEADER, *ROWS), cells=(), other=None):
    """The sheet Orders with more `cells`, after a sheet Notes with the `other` cells."""
    book = openpyxl.Workbook()
    notes, sheet = book.active, book.create_sheet("Orders")
    notes.title = "Notes"
    for row in rows:
        sheet.append(row)
    for target, values in ((sheet, cells), (notes, other or {})):
        for address, value in dict(values).items():
            target[address] = value
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("address", ["XFD1048576", "Z1048576", "XFD2"])
@pytest.mark.parametrize("place", ["cells", "other"])
def test_a_stray_cell_costs_no_memory(intake, monkeypatch, address, place):
    read = fastexcel.read_excel

    def checked(content):
        for sheet in openpyxl.load_workbook(io.BytesIO(content)):  # before fastexcel could abort the process
            assert (sheet.max_row - sheet.min_row + 1) * (sheet.max_column - sheet.min_column + 1) < 100_000
        return read(content)

    monkeypatch.setattr(fastexcel, "read_excel", checked)
    first = {"A1": "Read me"} if place == "other" else {}
    assert intake.rfm(workbook(**{place: first | {address: " "}})) == RIGHT


def test_a_stray_cell_in_an_open_document(intake):
    def row(cells):
        return "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in cells)

    rows = "".join(f"<table:table-row>{row(cells)}</table:table-row>" for cells in (HEADER, *ROWS))
    rows += '<table:table-row table:number-rows-repeated="1048000"/><table:table-row>'
    rows += f'<table:table-cell table:number-columns-repeated="16000"/>{row(["x"])}</table:table-row>'
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("content.xml", f'<content><table:table table:name="S">{rows}</table:table></content>')
    assert intake.rfm(packed.getvalue()) == RIGHT


def test_a_newer_formula_error_does_no_harm(intake):
    with zipfile.ZipFile(io.BytesIO(workbook(other={"A1": "#N/A"}))) as book:
        assert b"#N/A" in book.read("xl/worksheets/sheet1.xml")
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as spilled:
            for name in book.namelist():
                spilled.writestr(name, book.read(name).replace(b"#N/A", b"#SPILL!"))
    assert intake.rfm(packed.getvalue()) == RIGHT


@pytest.mark.parametrize("container", [workbook, list], ids=["xlsx", "csv"])
def test_the_header_must_be_within_sixty_rows(intake, container):
    def below(titles):
        return intake.file(container([*([f"Note {'x' * i}"] for i in range(titles)), HEADER, *ROWS]))

    assert intake.rfm(below(59)) == RIGHT
    with pytest.raises(SegmentationError, match="starts in row 61, and its header must be within the first 60"):
        intake.source(below(60))


@pytest.mark.parametrize("container", [workbook, list], ids=["xlsx", "csv"])
def test_a_file_with_no_header_keeps_its_first_row(intake, container):
    columns = {"customer": "Column 1", "order": "Column 2", "date": "Column 3", "amount": "Column 4"}
    assert intake.rfm(intake.file(container(ROWS)), columns=columns) == RIGHT


def test_an_empty_sheet_is_no_empty_workbook(intake):
    assert intake.rfm(workbook()) == RIGHT
    with pytest.raises(SegmentationError, match=r"The sheet “Notes” has no rows\. Pick another: .* has “Orders”"):
        intake.source(workbook(), sheet="Notes")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('<?xml version="1.0"?>\n<!-- logo -->\n<svg width="10" height="10">\n<circle r="4"/>\n</svg>', "an image"),
        ("<html><body><table><tr><td>1</td></tr></table></body></html>", "a web page"),
        ("%PDF-1.7\n1 0 obj", "a PDF"),
        ("-- dump\nCREATE TABLE orders (id int, total int);\n", "a database script"),
    ],
)
def test_what_is_no_table_is_called_by_its_name(intake, content, kind):
    with pytest.raises(SegmentationError, match=f"is {kind}"):
        intake.source(content)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Łukasz Żółć", "cp1250"), ("Анна Петрова", "cp1251"), ("Ayşe Yıldız", "cp1254")]
)
def test_a_code_page_changes_names_and_no_figure(intake, name, encoding):
    file = intake.file([HEADER, *([name if row[0] == "A" else "B", *row[1:]] for row in ROWS)], encoding=encoding)
    assert sorted(intake.rfm(file).values()) == sorted(RIGHT.values())
    assert intake.rfm(file, encoding=encoding)[name] == RIGHT["A"]
