"""Seeded damage to an export. Every analysis gives a finding or our own message, and never crashes."""

import random
from contextlib import suppress

import pandas as pd
import pytest

import segmentation
from segmentation.common.resources import SAMPLE_ORDERS
from segmentation.errors import SegmentationError
from segmentation.exports import contents
from segmentation.exports.findings import Findings

ODD_CELLS = [
    *("", " ", "0", "-1", "1e309", "nan", "inf", "9" * 40, "0.0000001", "1,2,3", "(5)", "5%", "=1/0", '"', "'", "\0"),
    *("0001-01-01", "9999-12-31", "2025-02-30", "1970-01-01", "45000", "NULL", "x" * 5000, "\\", "{a}", "%s", "\ufeff"),
]


def damaged_orders(rng):
    table = pd.read_csv(SAMPLE_ORDERS, dtype=str, keep_default_na=False)
    table = table[table["customer_id"].isin(rng.sample(sorted(set(table["customer_id"])), rng.choice([1, 3, 40])))]
    rows = [list(table.columns), *table.to_numpy().tolist()]
    for _ in range(rng.choice([1, 5, 30])):
        row, column = rng.choice(rows), rng.randrange(len(table.columns))
        for each in rows[1:] if rng.random() < 0.1 else [row]:
            each[column] = rng.choice(ODD_CELLS)
    text = pd.DataFrame(rows).to_csv(header=False, index=False, sep=rng.choice(",;\t")).encode()
    at = rng.randrange(len(text))
    return rng.choice([text, text, text[:at], text[:at] + rng.randbytes(3) + text[at:]])


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_export_balances_and_tells_its_story_or_is_refused(seed, tmp_path):
    (path := tmp_path / "orders.csv").write_bytes(damaged_orders(random.Random(seed)))
    with suppress(SegmentationError):
        result = segmentation.segment(path, accept=True)
        receipt = result.data.receipt
        assert receipt.rows == receipt.rows_used + sum(line.rows for line in receipt.left_out)
        for _, section in contents.supported(contents.ANALYSES, Findings(result)):
            assert not {"nan", "inf", "nan%", "None"} & set(f"{section.headline} {section.lead}".split())
