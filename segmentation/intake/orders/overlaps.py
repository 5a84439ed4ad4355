"""Orders that stand in several files count once, from the file that wins. The order of picking never decides.

These work on the table `lines`, whose `file` becomes the file's rank: the higher, the later the export.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from segmentation.common import formatting
from segmentation.common.database import Database, literal
from segmentation.common.formatting import count, listed, quoted
from segmentation.errors import Answer, Doubt, SegmentationError
from segmentation.intake.files.text_table import TextTable
from segmentation.shop.choices import Choices


@dataclass(frozen=True)
class Overlap:
    files: tuple[str, ...] = ()
    """Those that hold the same orders, the winner first."""
    disagreements: int = 0
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()


def file_names(text: TextTable) -> list[str]:
    """What tells the parts apart: a file's name, a sheet's, or else its number among those of one name."""
    names = [part.name for part in text.parts]
    names = [f"{p.name}, {p.sheet}" if p.sheet and names.count(p.name) > 1 else p.name for p in text.parts]
    return [f"{n} ({names[: i + 1].count(n)})" if names.count(n) > 1 else n for i, n in enumerate(names)]


def mark_repeats(database: Database, names: list[str], columns: list[str], choices: Choices) -> Overlap:
    """Make the table `filled`, in which `repeated` is true where a file that wins has the same order."""
    names, tied = _rank(database, names, columns, choices.prefer_file)
    database.run("ALTER TABLE filled ADD COLUMN repeated BOOLEAN")
    if "order_id" not in columns:
        return _without_ids(database, names, choices)
    status, refund = "min(status)" if "status" in columns else "''", "sum(refund)" if "refund" in columns else "0"
    database.run(
        f"""CREATE TABLE pairs AS WITH orders AS (
            SELECT file, order_id, customer, day, COALESCE(sum(amount), 0) AS amount, count(*) AS n,
                (COALESCE({status}, ''), COALESCE({refund}, 0)) AS state
            FROM filled WHERE order_id IN (SELECT order_id FROM filled GROUP BY 1 HAVING min(file) < max(file))
            GROUP BY ALL
        ), compared AS (
            SELECT a.*, b.file AS winner, b.customer AS other_customer, b.amount AS other_amount,
                a.customer IS NOT DISTINCT FROM b.customer AS same_buyer, a.day IS NOT DISTINCT FROM b.day AS same_day,
                a.amount = b.amount AS same_amount, a.state = b.state AS same_state,
                same_buyer AND same_day AS exact,
                exact OR (same_amount AND (same_day OR (same_buyer AND abs(a.day - b.day) <= 3))) AS alike
            FROM orders AS a JOIN orders AS b ON a.order_id = b.order_id AND a.file < b.file
        )
        -- Two shops that both count from 1001 have the same ids, and little else in common.
        SELECT *, 2 * count(DISTINCT order_id) FILTER (alike) OVER two >= count(DISTINCT order_id) OVER two AS one_shop,
            one_shop AND NOT bool_or(exact) OVER (PARTITION BY file, winner, order_id)
                AND (alike OR (same_day AND amount * other_amount >= 0)) AS changed
        FROM compared WINDOW two AS (PARTITION BY file, winner)"""
    )
    same = {"both": "FALSE", "once": "exact OR changed"}.get(
        choices.overlap or "", "exact AND (one_shop OR same_amount)"
    )
    matched = (
        "filled.file = p.file AND filled.order_id = p.order_id AND filled.customer IS NOT DISTINCT FROM p.customer"
    )
    database.run(
        f"""UPDATE filled SET repeated = TRUE FROM (FROM pairs WHERE {same}) AS p
        WHERE {matched} AND filled.day IS NOT DISTINCT FROM p.day"""
    )
    if choices.overlap != "both":
        _mark_alike(database, "order_id IS NULL")
    # Frequency counts a customer's different ids, so an id that they have from two shops is made two.
    apart = "TRUE" if choices.overlap == "both" else "NOT one_shop"
    database.run(
        f"""UPDATE filled SET order_id = filled.order_id || ' (' || [{", ".join(map(literal, names))}][p.file] || ')'
        FROM (FROM pairs WHERE same_buyer AND {apart}) AS p WHERE {matched} AND repeated IS NULL"""
    )
    overlap = _described(database, names, same, tied, choices)
    database.run("DROP TABLE pairs")
    return overlap


def _rank(database: Database, names: list[str], columns: list[str], preferred: str | None) -> tuple[list[str], Counter]:
    """Put the files in order, the winner last. Also counts how many files share each rank's evidence."""
    if preferred and preferred not in names:
        raise SegmentationError(f"No file is called {quoted(preferred)}. They are {listed([*map(quoted, names)])}.")
    # Orders are cancelled and refunded as time passes, and never the other way round.
    signs = {"status": "count(*) FILTER (status <> '')", "refund": "COALESCE(sum(refund), 0)"}
    found = database.rows(
        f"""SELECT file, COALESCE(max(day) FILTER (day <= current_date + 1), DATE '1970-01-01'),
            {", ".join(sql if column in columns else "0" for column, sql in signs.items())},
            count(*), sum(hash(customer, day, amount)) FROM filled GROUP BY file"""
    )
    found.sort(key=lambda each: (names[each[0]] == preferred, *each[1:]))
    ranks = " ".join(f"WHEN {file} THEN {rank}" for rank, (file, *_) in enumerate(found, 1))
    database.run(f"UPDATE filled SET file = CASE file {ranks} END")
    evidence = [tuple(each[1:4]) for each in found]
    return [names[file] for file, *_ in found], Counter({i: evidence.count(e) for i, e in enumerate(evidence, 1)})


def _mark_alike(database: Database, among: str) -> None:
    database.run(
        f"""UPDATE filled SET repeated = TRUE FROM (
            SELECT customer, day, amount, max(file) AS winner FROM filled WHERE {among}
            GROUP BY ALL HAVING min(file) < max(file)
        ) AS p WHERE {among} AND file < winner AND filled.day = p.day AND filled.amount = p.amount
            AND filled.customer IS NOT DISTINCT FROM p.customer"""
    )


def _without_ids(database: Database, names: list[str], choices: Choices) -> Overlap:
    if choices.overlap == "both":
        return Overlap()
    _mark_alike(database, "TRUE")
    rows, amount, first, last = database.row(
        "SELECT count(*), sum(amount), min(day), max(day) FROM filled WHERE repeated"
    )
    if not rows or choices.overlap:
        return Overlap()
    effect = _effect(rows, amount, choices)
    doubt = Doubt(
        "overlap",
        f"The files overlap: {count(rows, 'row')} from {formatting.day(first)} to {formatting.day(last)} have the "
        "same customer, day and amount in two files, and there is no order id. Are they the same orders?",
        (
            Answer("The same orders: count them once", {"overlap": "once"}, f"{effect} left out", proposed=True),
            Answer("Different orders: count both", {"overlap": "both"}, f"{effect} kept"),
        ),
    )
    return Overlap(doubts=(doubt,))


def _described(database: Database, names: list[str], same: str, tied: Counter, choices: Choices) -> Overlap:
    found = database.rows(
        f"""SELECT file, winner, count(DISTINCT order_id), count(DISTINCT order_id) FILTER (differs),
            min(order_id) FILTER (differs), sum(amount) FILTER (differs), sum(other_amount) FILTER (differs)
        FROM (SELECT *, NOT (exact AND same_amount AND same_state) AS differs FROM pairs WHERE {same})
        GROUP BY ALL ORDER BY winner DESC, file DESC"""
    )
    notes, doubts = [], [*_changed(database, choices)]
    for file, winner, orders, differing, example, lost, won in found:
        loser, best = names[file - 1], names[winner - 1]
        both = f"{quoted(loser)} and {quoted(best)} have {count(orders, 'order')} in common, counted once."
        differ = f"They disagree on {count(differing, 'order')}, such as {quoted(example)}." if differing else ""
        notes.append(f"{both} {differ} {quoted(best)} won." if differing else both)
        if differing and not choices.prefer_file and tied[winner] > 1 and tied[file] > 1:
            answers = tuple(
                Answer(
                    f"Use {quoted(name)}",
                    {"prefer_file": name},
                    f"they come to {choices.money(amount)}",
                    name == best,
                )
                for name, amount in ((best, won), (loser, lost))
            )
            doubts.append(Doubt("prefer_file", f"{both} {differ} Both end on the same day. Which is right?", answers))
    if clashing := database.row("SELECT count(DISTINCT order_id) FROM pairs WHERE NOT one_shop")[0]:
        notes.append(f"{count(clashing, 'order id')} in two files name different orders, as in two shops. Both count.")
    ranks = sorted({rank for each in found for rank in each[:2]}, reverse=True)
    return Overlap(
        tuple(names[rank - 1] for rank in ranks), sum(each[3] for each in found), tuple(notes), tuple(doubts)
    )


def _changed(database: Database, choices: Choices) -> Iterator[Doubt]:
    rows, amount, order = database.row("SELECT sum(n), sum(amount), min(order_id) FROM pairs WHERE changed")
    if rows and not choices.overlap:
        effect = _effect(rows, amount, choices)
        yield Doubt(
            "changed-orders",
            f"Order {quoted(order)} stands in two files with another customer or day, as after a change of e-mail "
            "address, and would count twice. Is such an order the same one?",
            (
                Answer("The same order: count it once", {"overlap": "once"}, f"{effect} left out", proposed=True),
                Answer("Different orders: count both", effect=f"{effect} kept"),
            ),
        )


def _effect(rows: int, amount: float, choices: Choices) -> str:
    return count(rows, "row") + (f", {choices.money(amount)}" if amount else "")
