import gzip
import io
import zipfile
from decimal import Decimal

import pandas as pd
import pytest

from segmentation.errors import SegmentationError
from segmentation.intake.files import opening

FRAME = pd.DataFrame(
    {
        "Order ID": [1, 2, 3, 4],
        "Customer ID": ["Zoë Müller", "Zoë Müller", None, "007"],
        "Order Date": pd.to_datetime(["2025-03-01 23:30", "2025-03-15 00:30", "2025-03-16 10:00", "2025-03-25 10:00"]),
        "Amount": [1000.25, 20, 3, 50],
    }
)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
RIGHT = {"Zoë Müller": (10, 2, 1020.25), "007": (0, 1, 50)}


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    with pd.ExcelWriter(book := io.BytesIO(), engine="openpyxl") as writer:
        for title, frame in sheets.items():
            frame.to_excel(writer, sheet_name=title, index=False, startrow=3, startcol=1)
            writer.sheets[title]["A1"] = "Sales report"
    return book.getvalue()


def ods():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = ["".join(map(cell.format, line.split(","))) for line in CSV.splitlines()]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    content = f'<office:document-content><table:table table:name="S">{table}</table:table></office:document-content>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


FILES = {
    "tabs in UTF-16": FRAME.to_csv(sep="\t").encode("utf-16"),
    "Windows": FRAME.to_csv(sep=";", decimal=",", lineterminator="\r\n").encode("cp1252"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "stated separator": "\ufeffsep=|\n" + FRAME.to_csv(sep="|"),
    "repeated header name": FRAME.assign(Amount2=FRAME.Amount).to_csv().replace("Amount2", "Amount"),
    "line break in a header": CSV.replace("Order Date", '"Order\nDate"'),
    "aligned": FRAME.fillna("").to_string(index=False),
    "aligned with an index": FRAME.fillna("").to_string(),
    "gzip": gzip.compress(CSV.encode()),
    "zip": zipped({"a.csv": FRAME[:3].to_csv(), "b.csv": FRAME[1:].to_csv(), "__MACOSX/._a.csv": "\0"}),
    "xlsx": workbook(People=pd.DataFrame({"Customer ID": range(9), "Email": "a@b.c", "City": "x"}), Orders=FRAME),
    "ods": ods(),
    "parquet": FRAME.assign(Tags=[["a"]] * 4, Day=FRAME["Order Date"].dt.date).to_parquet(),
}


@pytest.mark.parametrize("kind", FILES)
def test_containers(intake, kind):
    assert intake.rfm(FILES[kind]) == RIGHT


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.convert_dtypes(dtype_backend="pyarrow"),
        FRAME.astype("category"),
        FRAME.astype(object).set_index(["Customer ID", "Order ID"]),
        FRAME.assign(**{"Order Date": FRAME["Order Date"].dt.tz_localize("Asia/Tokyo")}),
        FRAME.assign(**{"Order Date": FRAME["Order Date"].dt.to_period("D")}, Amount=FRAME.Amount.map(Decimal)),
        FRAME.assign(a=1j, b=pd.cut(FRAME.Amount, 2), c=[{}, 1, "x", b"y"], d=pd.arrays.SparseArray([0, 0, 1, 0])),
    ],
)
def test_frames_of_any_type(intake, frame):
    assert intake.rfm(frame) == RIGHT


def test_time_zones_need_none_of_arrows_which_windows_may_lack(intake, monkeypatch):
    monkeypatch.delattr("pyarrow.compute.local_timestamp")
    zoned = FRAME.assign(**{"Order Date": FRAME["Order Date"].dt.tz_localize("Asia/Tokyo")})
    assert intake.rfm(zoned) == intake.rfm(zoned.to_parquet()) == RIGHT


def test_sheets_with_the_same_columns_are_a_question(intake):
    book = workbook(Early=FRAME[:2], Late=FRAME[2:])
    assert intake.question(book) == ("sheet", ["*", "Early", "Late"])
    assert intake.rfm(book, sheet="*") == RIGHT
    assert list(intake.rfm(book, sheet="Late")) == ["007"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n", "is an image"),
        (CSV.partition("\n")[0], "no rows"),
        (FILES["gzip"][:-20], "damaged"),
        (FILES["xlsx"][:-200], "damaged"),
        (zipped({"a.pdf": "x"}), "holds no table"),
        (CSV.replace("\n2,", '\n2,"'), "never closed"),
        (",".join(["x"] * 1001) + "\n1,2", "more than 1,000 columns"),
        (pd.DataFrame([range(1001)]), "more than 1,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_refusals_name_the_cause(intake, content, message):
    with pytest.raises(SegmentationError, match=message):
        intake.source(content)


def test_files_of_different_kinds_are_refused(intake):
    with pytest.raises(SegmentationError, match="lacks the column"):
        intake.source([intake.file(CSV), intake.file("Customer ID,City\nA,Lyon")])


def test_size_and_number_of_files(intake, monkeypatch):
    monkeypatch.setattr(opening, "MAX_FILE_BYTES", 10)
    with pytest.raises(SegmentationError, match="larger than the limit"):
        intake.source(CSV)
    with pytest.raises(SegmentationError, match="between 1 and 100 files"):
        intake.source([intake.file(CSV)] * 101)


@pytest.mark.parametrize("kind", ["gzip", "zip", "xlsx", "parquet"])
def test_unpacked_size(intake, monkeypatch, kind):
    monkeypatch.setattr(opening, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(SegmentationError, match="Unpacked, the data is larger"):
        intake.source(FILES[kind])


def test_work_that_cannot_spill_to_disk_gets_more_memory_and_reads_each_row_once(intake, monkeypatch):
    rows = "customer,date,amount\na,2025-01-01,5\nb,2025-01-02,7,one cell too many\na,2025-01-03,6\n"
    monkeypatch.setattr("segmentation.common.database.SPILL_PAST", "100KB")
    assert intake.rfm(rows) == {"a": (0, 2, 11)}
    assert [count for count, _ in intake.reasons(rows).values()] == [1]
