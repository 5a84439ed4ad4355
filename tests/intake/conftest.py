import csv
import io
import itertools

import pandas as pd
import pytest

from segmentation.errors import Question
from segmentation.intake.files.opening import read
from segmentation.intake.reading import understand
from segmentation.project.keywords import choices_from


class Intake:
    """Opens files as `segment` does, and stops before the fit."""

    def __init__(self, folder):
        self.folder, self.numbers = folder, itertools.count()

    def file(self, content, suffix=".csv", encoding="utf-8", separator=","):
        """A file of bytes, of text, or of rows."""
        if isinstance(content, list):
            text = io.StringIO()
            csv.writer(text, delimiter=separator, lineterminator="\n").writerows(content)
            content = text.getvalue()
        path = self.folder / f"{next(self.numbers)}{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    def export(self, header, *rows):
        """A full-width export. Each row names only its filled cells."""
        names = header.split(",")
        assert {name for row in rows for name in row} <= set(names)
        return self.file([names, *([row.get(name, "") for name in names] for row in rows)])

    def source(self, data, **options):
        choices = choices_from(**options)
        data = self.file(data) if isinstance(data, str | bytes) else data
        return understand(read(data, choices.sheet, choices.encoding), choices)

    def customers(self, data, as_of=None, lookback=None, **options):
        return self.source(data, **options).customers(as_of, lookback)

    def rfm(self, data, **options):
        """Each customer's recency, frequency and monetary, as far as the file has them."""
        table = self.customers(data, **options).table.set_index("customer_id")
        table = table[[name for name in ("recency_days", "frequency", "monetary") if name in table]]
        return {key: tuple(None if pd.isna(v) else round(v, 2) for v in row) for key, *row in table.itertuples()}

    def reasons(self, data, **options):
        receipt = self.customers(data, **options).receipt
        return {line.reason: (line.rows, float(line.amount)) for line in receipt.left_out}

    def question(self, data, **options):
        with pytest.raises(Question) as asked:
            self.source(data, **options)
        return asked.value.option, list(asked.value.answers)


@pytest.fixture(scope="session")
def intake(tmp_path_factory):
    return Intake(tmp_path_factory.mktemp("files"))
