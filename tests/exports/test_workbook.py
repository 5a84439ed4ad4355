from datetime import date

import fastexcel
import openpyxl
import pandas as pd
import pytest

import segmentation
from segmentation.common import progress
from segmentation.errors import Cancelled
from segmentation.exports.workbook import book as workbook


def sheets(result, folder, **options):
    segmentation.save(result, folder, ["excel"], **options)
    return openpyxl.load_workbook(folder / "segments.xlsx")


def test_the_workbook_matches_the_analysis(rfm_sample, tmp_path):
    book = sheets(rfm_sample, tmp_path, holdout=10)
    assert book.sheetnames == ["Summary", "VIP", "Regular", "Dormant"]
    summary = list(book["Summary"].values)[4:7]
    for row, segment in zip(summary, rfm_sample.segments.itertuples(), strict=True):
        assert row[:4] == (segment.name, segment.customers, segment.share, segment.revenue)
        head, *rows = book[segment.name].values
        own = rfm_sample.customers[rfm_sample.customers["segment"] == segment.name]
        assert (head, [row[:-1] for row in rows]) == ((*own.columns, "holdout"), list(own.itertuples(index=False)))


def test_text_stays_text_and_nobody_is_lost_past_the_row_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_A_SHEET", 2)
    ids = ["007", "12345678901234567890", "=1+1", "<r>x</r>", "https://example.com", "1e5", "blank"]
    table = pd.DataFrame({"customer_id": ids, "frequency": [9, 9, 9, 9, 9, 1, None], "monetary": [90] * 5 + [1, 1]})
    result = segmentation.segment(table, k=2)
    book = sheets(result.edit(result.model.names[0], name="=a/b").edit(result.model.names[1], name="summary"), tmp_path)
    assert book.sheetnames == ["Summary", "=a b", "=a b (2)", "=a b (3)", "summary (2)", "Not segmented"]
    cells = [row[0] for sheet in book.worksheets[1:] for row in sheet.iter_rows(min_row=2)]
    assert sorted(cell.value for cell in cells) == sorted(ids)
    assert {cell.data_type for cell in [*cells, book["Summary"]["A5"]]} == {"s"}


def test_writing_can_be_cancelled(rfm_sample, tmp_path):
    with progress.reporting_to(progress.Progress(cancelled=True)), pytest.raises(Cancelled):
        workbook.write_workbook(rfm_sample, rfm_sample.customers, {}, tmp_path / "segments.xlsx")


def test_awkward_cells_come_back_as_they_went_in(rfm_sample, tmp_path, monkeypatch):
    monkeypatch.setattr("segmentation.exports.workbook.rows.BATCH", 4)
    texts = ["a & <b>", " edge ", "two\nlines", "bell\x07", "_x0041_", None, "Zoë 🙂", "x" * 40_000, "]]>"]
    table = pd.DataFrame(
        {
            "text": texts,
            "number": [1e-7, -2.5, 1e21, float("inf"), None, 0, 0.1 + 0.2, 3, 4],
            "day": pd.array([date(2025, 3, 1), None, *[date(1999, 12, 31)] * 7], "date32[pyarrow]"),
            "blank": None,
        }
    )
    path = tmp_path / "segments.xlsx"
    workbook.write_workbook(rfm_sample, rfm_sample.customers, {"odd_ones": table, "empty": table[:0]}, path)
    back = fastexcel.read_excel(path).load_sheet("Odd ones").to_arrow().to_pydict()
    assert back["text"] == [text and text[:32_767] for text in texts]
    assert back["number"] == [1e-7, -2.5, 1e21, None, None, 0, 0.1 + 0.2, 3, 4]
    assert [day and day.date() for day in back["day"][:3]] == [date(2025, 3, 1), None, date(1999, 12, 31)]
    book = openpyxl.load_workbook(path, read_only=True)
    assert (book["Odd ones"].max_row, list(book["Empty"].values)) == (10, [tuple(table.columns)])
    book.close()
