"""Text to typed values. Each column's spelling is learned once, from all of it."""

import re
from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa

from segmentation.common import progress
from segmentation.common.database import literal, literals
from segmentation.common.formatting import count, listed, quoted
from segmentation.errors import Question, SegmentationError, Unmapped
from segmentation.intake.files.text_table import TextTable, broken_rows
from segmentation.intake.values import dates, numbers
from segmentation.intake.values.mends import NO_MENDS, Mends, money_headers
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import Choices

BLANK_ROW = "Blank"
TOTALS = "Totals and repeated headers"
_BARE_NUMBER = "-?[0-9]+([.,][0-9][0-9]?)?"
_FULL_WIDTH = "０１２３４５６７８９．，－"


class ParsedCells:
    """Loads the wanted columns into the table `cells`, and gives the SQL for their typed values.

    What it learns along the way is added to `choices`.
    """

    def __init__(
        self, text: TextTable, choices: Choices, headers: list[str], dated: list[str], mends: Mends = NO_MENDS
    ) -> None:
        self.table, self.choices, self.database = text, choices, text.connect()
        self._given, self._mends = choices, mends
        self._decimals: dict[str, str] = {}
        self._identifiers: dict[str, str] = {}
        self._bare: set[str] = set()
        """Columns of numbers in which no cell needs a closer look."""
        self.joins = ""
        self.notes: list[str] = []
        progress.step("Reading the rows", 0.2)
        for header in dated:
            self._check_mostly(header, dates.day_shaped, "dates")
        cells = {text.cell(header): text.cell(header) for header in headers}
        cells |= {f"day_{text.cell(header)}": dates.day_text_sql(text.cell(header)) for header in dated}
        first = f"COALESCE({', '.join(map(text.cell, text.headers))})"
        labels = dict.fromkeys([first, *map(text.cell, choices.columns.get("customer", ()))])
        pattern = words.SUBTOTALS if "date" in choices.columns else words.TOTALS
        totals = " OR ".join(f"regexp_full_match({label}, {literal(pattern)})" for label in labels)
        if "date" in choices.columns:  # a row with a date is an order, whatever the customer is called
            totals = f"CASE WHEN ascii({text.cell(dated[0])}) BETWEEN 48 AND 57 THEN FALSE ELSE {totals} END"
        header_again = " AND ".join(f"{text.cell(header)} = {literal(header)}" for header in [*headers, *dated][:2])
        self.database.run(
            f"""CREATE TABLE cells AS SELECT file, {", ".join(f"{sql} AS {cell}" for cell, sql in cells.items())},
            {first} IS NULL AS blank, COALESCE({totals} OR ({header_again}), FALSE) AS labelled_total FROM text"""
        )
        self.broken = broken_rows(self.database, self.database.row("SELECT count(*) FROM cells")[0])
        for header in choices.columns.get("customer", ()) if "date" in choices.columns else ():
            if text.mostly(header, lambda value: bool(re.fullmatch(words.SUBTOTALS, value)), share=0.3):
                self._fill_down(text.cell(header))
        progress.step("Reading dates and amounts", 0.4)
        for header in dated:
            self._learn_days(header)

    def text(self, header: str) -> str:
        return self.table.cell(header)

    def identifier(self, header: str) -> str:
        if header not in self._identifiers:
            self._identifiers[header] = self._learn_identifier(header)
        return self._identifiers[header]

    def number(self, header: str, sql_type: str) -> str:
        if header not in self._decimals:
            self._check_mostly(header, numbers.is_number, "numbers")
            self._decimals[header] = self._learn_decimal(header)
        value = numbers.number_sql(self.table.cell(header), self._decimals[header], sql_type)
        if header in money_headers(self.choices):
            value = self._mends.money_sql(value, sql_type)
        return value if sql_type != "DOUBLE" else f"CASE WHEN abs({value}) < 1e30 THEN {value} END"

    def features(self, headers: list[str]) -> dict[str, str]:
        """`number` for many columns. One query finds those that programs wrote, which need no more than a cast."""
        cells, plain = [self.table.cell(header) for header in headers], set()
        if cells and self._given.decimal != "comma":
            found = self.database.column(
                rf"""SELECT c FROM (UNPIVOT (SELECT {", ".join(cells)} FROM cells) ON COLUMNS(*) INTO NAME c VALUE v)
                GROUP BY c HAVING bool_and(regexp_full_match(v, '-?\d{{1,20}}(\.\d+)?'))
                    AND 2 * count(*) FILTER (v LIKE '%.___') <= count(*) FILTER (contains(v, '.'))"""
            )
            plain = set(found)
        return {
            header: f"CAST({cell} AS DOUBLE)" if cell in plain else self.number(header, "DOUBLE")
            for header, cell in zip(headers, cells, strict=True)
        }

    def day(self, header: str) -> str:
        return f"days_{self.table.cell(header)}.day"

    def unreadable(self, header: str, value: str) -> str:
        """SQL for whether a cell holds something that did not become a `value`."""
        cell = self.table.cell(header)
        cell = f"day_{cell}" if value == self.day(header) else cell
        return f"CASE WHEN {value} IS NULL THEN lower({cell}) NOT IN ({literals(words.BLANKS)}) END"

    def currency(self, headers: tuple[str, ...], named: str | None = None) -> tuple[str | None, str | None]:
        """The one currency written beside the amounts or in their header, or else SQL for each row's.

        `named` is SQL for a currency column, which goes first where it is filled.
        """
        cell = self.table.cell(headers[0])
        mark, unnamed = numbers.currency_mark_sql(cell), f"{named or 'NULL'} IS NULL AND NOT labelled_total"
        dressed = "FALSE" if headers[0] in self._bare else f"regexp_matches({cell}, '[^0-9.,-]')"
        marks = self.database.column(f"SELECT DISTINCT {mark} FROM cells WHERE {unnamed} AND {dressed}")
        codes = {written: code for written in sorted(filter(None, marks)) if (code := numbers.currency_of(written))}
        found = {
            *codes.values(),
            *(self.database.column(f"SELECT DISTINCT {named} FROM cells") if named and codes else ()),
        }
        if found - {None} == {"$", "USD"}:
            codes = dict.fromkeys(codes, "USD")
        in_header = re.findall(rf"[$€£¥₹]|(?<![A-Za-z])(?:{words.CURRENCY_CODES}|usd|eur|gbp)\b", headers[0])
        in_header = [*filter(None, map(numbers.currency_of, in_header))]
        if not codes:
            return in_header[0] if in_header and not named else None, None
        bare = f"FROM cells WHERE {unnamed} AND regexp_full_match({cell}, '[0-9.,-]*[1-9][0-9.,]*') LIMIT 1"
        if len(set(codes.values())) == 1 and not named and not self.database.rows(bare):
            return next(iter(codes.values())), None
        cases = " ".join(f"WHEN {literal(written)} THEN {literal(code)}" for written, code in codes.items())
        return (
            None,
            f"COALESCE({named or 'NULL'}, CASE {mark} {cases} END, {literal(in_header[0]) if in_header else 'NULL'})",
        )

    def _fill_down(self, cell: str) -> None:
        """A report grouped by customer names each once, above their rows and their subtotal."""
        named = f"CASE WHEN labelled_total THEN '' ELSE {cell} END"
        self.database.run(
            f"""UPDATE cells SET {cell} = heading FROM (
                SELECT rowid AS line, last_value({named} IGNORE NULLS) OVER (ORDER BY rowid) AS heading FROM cells
            ) WHERE cells.rowid = line AND {cell} IS NULL AND heading <> '' AND NOT blank"""
        )

    def _check_mostly(self, header: str, test: Callable[[str], bool], kind: str) -> None:
        values = self.table.sample[header][:300]
        wrong = [value for value in values if not test(value) and not re.fullmatch(r"\W*-\W*", value)]
        if len(wrong) * 2 > len(values):
            raise Unmapped(
                f"Most values in {quoted(header)} are not {kind}, such as "
                f"{listed([quoted(value) for value in dict.fromkeys(wrong[:3])])}. Give its role to another column."
            )

    def _learn_days(self, header: str) -> None:
        cell = self.table.cell(header)
        as_met = f"SELECT day_{cell}, count(*) FROM cells WHERE day_{cell} NOTNULL GROUP BY 1 ORDER BY min(rowid)"
        rows = dict(self.database.rows(as_met))
        order = dates.learn_order(header, rows, self._given.date_order, self.table.sample)
        self.choices = self.choices.answered("date_order", order if not self.joins else self.choices.date_order)
        days = pa.array([self._mends.day(dates.parse_day(text, order or "dmy")) for text in rows], pa.date32())
        self.database.register(f"days_{cell}", pa.table({"written": pa.array(list(rows), pa.string()), "day": days}))
        self.joins += f" LEFT JOIN days_{cell} ON day_{cell} = days_{cell}.written"

    def _learn_identifier(self, header: str) -> str:
        cell = self.table.cell(header)
        rounded = rf"contains({cell}, '+') AND regexp_full_match({cell}, '\d[.,]\d+[Ee]\+\d\d')"
        found = self.database.column(f"SELECT {cell} FROM cells WHERE {rounded} LIMIT 1")
        if found and any(header in self._given.columns.get(role, ()) for role in ("customer", "order")):
            raise SegmentationError(
                f"A spreadsheet has rounded the ids in {quoted(header)}, such as {quoted(found[0])}, so different "
                "ones now look the same. Export the file again, and open it here without saving it in Excel."
            )
        if any(re.fullmatch(r"'\+?\d+", value) for value in self.table.sample[header]):  # which keeps it text in Excel
            self.database.run(f"UPDATE cells SET {cell} = {cell}[2:] WHERE prefix({cell}, '''')")
        # pandas writes whole numbers as 17850.0 in a column that has blanks.
        # A note under the table has spaces, and says nothing about the ids.
        other = rf"NOT regexp_full_match({cell}, '-?\d+[.,]0|.* .*')"
        other += f" AND lower({cell}) NOT IN ({literals(words.BLANKS)})"
        files = [
            str(file)
            for file in range(len(self.table.parts))
            if not self.database.rows(f"FROM cells WHERE file = {file} AND NOT labelled_total AND {other} LIMIT 1")
        ]
        if not files:
            return self.text(header)
        whole = f"file IN ({', '.join(files)}) AND {cell} GLOB '*[.,]0'"
        return f"CASE WHEN {whole} THEN {cell}[:-3] ELSE {self.text(header)} END"

    def _sign_by_side(self, header: str) -> None:
        """Whether CR or DR is a sale depends on the account. Refunds are the rarer side."""
        cell, pattern = self.table.cell(header), literal(numbers.LEDGER_SIDE)
        side = f"upper(regexp_extract({cell}, {pattern}, 2))"
        rows = dict(self.database.rows(f"SELECT {side}, count(*) FROM cells WHERE {cell} NOTNULL GROUP BY 1"))
        if not (sides := sorted(rows.keys() - {""}, key=lambda each: (rows[each], each))):
            return
        negative = sides[0] if 2 * rows[sides[0]] <= sum(rows.values()) else None
        bare = rf"regexp_replace({cell}, {pattern}, '\1')"
        self.database.run(
            f"""UPDATE cells SET {cell} = if({side} = '{negative}', '-' || ltrim({bare}, '-'), {bare})
            WHERE {side} <> ''"""
        )
        if negative:
            self.notes.append(f"{quoted(header)} says {negative} on {count(rows[negative], 'row')}, taken as refunds.")

    def _learn_decimal(self, header: str) -> str:
        cell, given = self.table.cell(header), self._given.decimal
        if any(character in value for value in self.table.sample[header] for character in _FULL_WIDTH):
            self.database.run(f"UPDATE cells SET {cell} = translate({cell}, '{_FULL_WIDTH}', '0123456789.,-')")
        proved = _proved(self.table.sample[header])
        example = None
        if self.database.rows(f"FROM cells WHERE NOT regexp_full_match({cell}, '{_BARE_NUMBER}') LIMIT 1"):
            example, all_marked, sided = self.database.row(
                f"""SELECT min({cell}) FILTER ({numbers.ambiguous_sql(cell)}),
                    bool_and(contains({cell}, '.') OR contains({cell}, ',')),
                    bool_or(suffix({cell}, 'R') OR suffix({cell}, 'r') OR suffix({cell}, 'r.')) FROM cells"""
            )
            if sided:
                self._sign_by_side(header)
        else:
            self._bare.add(header)
        if not example:
            return proved or "point"  # every value reads the same either way; this picks the faster SQL
        point, comma = numbers.fits_sql(cell, "point"), numbers.fits_sql(cell, "comma")
        only = self.database.row(
            f"""SELECT count(*) FILTER (point AND NOT comma), count(*) FILTER (comma AND NOT point)
            FROM (SELECT {point} AS point, {comma} AS comma FROM cells)"""
        )
        if min(only) < 0.02 * max(only):
            proved = "point" if only[0] > only[1] else "comma"
            if given and given != proved:
                raise SegmentationError(
                    f"The numbers in {quoted(header)} have a decimal {proved}, not a decimal {given}. "
                    "Change that choice."
                )
        elif given or self.table.is_typed(header) or re.search(r"[$£¥₹].*,", example):
            proved = given or "point"
        else:
            elsewhere = {_proved(values) for values in self.table.sample.values()} - {None}
            proved = elsewhere.pop() if len(elsewhere) == 1 and not any(only) else None
        if not proved:
            digits = re.sub(r"[^\d.,]", "", example).strip(".,")
            small, large = digits.replace(",", "."), re.sub(r"\D", "", digits)
            readings = (f"about {float(small):.0f}", large)[:: 1 if "." in digits else -1]
            raise Question.between(
                f"Nothing in the file tells decimals from thousands in {quoted(header)}. "
                f"How much is {quoted(example)}?",
                "decimal",
                {"point": f"{readings[0]}: decimal point", "comma": f"{readings[1]}: decimal comma"},
                None if all_marked else "comma" if "." in digits else "point",  # as in 950 and 1.250
            )
        self.choices = replace(self.choices, decimal="point" if proved == "point" else "comma")
        return proved


def _proved(values: list[str]) -> str | None:
    """The decimal mark that a column of numbers shows, if it shows only one."""
    values = values[:300]
    if sum(map(numbers.is_number, values)) < 0.9 * len(values):
        return None
    marks = set(map(numbers.decimal_mark_of, values)) - {None}
    return marks.pop() if len(marks) == 1 else None
