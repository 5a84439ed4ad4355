import pytest

from segmentation.errors import SegmentationError

HEAD = "order_id,customer_id,order_date,amount"
ZERO = f"{HEAD}\n1,0,2025-01-01,5\n2,1,2025-01-01,6"


@pytest.mark.parametrize(
    ("text", "option", "answers"),
    [
        (f"{HEAD}\n1,A,01/02/2025,5\n2,B,01/03/2025,5", "date_order", {"dmy": (28, 1, 5), "mdy": (1, 1, 5)}),
        (f"{HEAD}\n1,A,25/03/02,5\n2,B,25/03/20,5", "date_order", {"ymd": (18, 1, 5), "dmy": (6575, 1, 5)}),
        (f"{HEAD}\n1,A,2025-01-01,1.234", "decimal", {"point": (0, 1, 1.23), "comma": (0, 1, 1234)}),
        (HEAD + "\n1,A,2025-01-01,5" * 2, "amount_is", {"order": (0, 1, 5), "line": (0, 1, 10)}),
        (f"{HEAD},currency\n1,A,2025-01-01,5,usd\n2,A,2025-01-01,7,EUR", "currency", {"EUR": (0, 1, 7)}),
        (f"{HEAD}\n1,A,2025-01-01,£5\n2,A,2025-01-01,7 €", "currency", {"GBP": (0, 1, 5)}),
        (f"{HEAD}\n1,A,2025-01-01,$5 CAD\n2,A,2025-01-01,$7 USD", "currency", {"USD": (0, 1, 7)}),
        (f"{HEAD},total\n1,A,2025-01-01,5,6", "column:amount", {"amount": (0, 1, 5), "total": (0, 1, 6)}),
    ],
)
def test_each_question_and_its_answers(intake, text, option, answers):
    asked, offered = intake.question(text)
    assert asked == option
    for answer, expected in answers.items():
        assert answer in offered
        given = {"columns": {"amount": answer}} if ":" in option else {option: answer}
        assert intake.rfm(text, **given)["A"] == expected


def test_overlap_without_order_ids(intake):
    files = [intake.file(f"customer,date,amount\nA,2025-01-02,5\nA,2025-01-0{day},1") for day in (1, 3)]
    assert intake.question(files) == ("overlap", ["once", "both"])
    assert [intake.rfm(files, overlap=answer)["A"][2] for answer in ("once", "both")] == [7, 12]


def test_encoding(intake):
    path = intake.file(f"{HEAD}\n1,Ѓорѓи Ќосев,2025-01-01,5", encoding="cp1251")
    assert intake.question(path)[0] == "encoding"
    assert list(intake.rfm(path, encoding="cp1251")) == ["Ѓорѓи Ќосев"]


def test_customer_zero(intake):
    assert set(intake.rfm(ZERO)) == {"0", "1"}
    assert set(intake.rfm(ZERO, zero_is="guest")) == set(intake.rfm(ZERO + "\n,0,2025-01-01,5" * 2)) == {"1"}


def test_twin_columns_are_no_question(intake):
    assert intake.rfm("customer,date,timestamp,amount,total\nA,2025-01-01,2025-01-01 10:00,5,5") == {"A": (0, 1, 5)}


def test_unknown_headers_are_mapped_by_hand(intake):
    text = "wer,wann,x,y\nA,2025-01-01,5,6\nA,2025-01-02,1,"
    roles = {"customer": "wer", "date": "wann"}
    assert intake.question(text, columns=roles)[0] == "column:amount"
    assert intake.rfm(text, columns=roles | {"amount": ["x", "y"]}) == {"A": (0, 2, 12)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"date_order": "mdy"}, "cannot be month first"),
        ({"columns": {"amount": "customer_id", "customer": "order_id"}}, "not numbers"),
        ({"columns": {"amount": "price"}}, "no column “price”"),
        ({"columns": {"colour": "amount"}}, "no role “colour”"),
        ({"currency": "USD"}, "No amount is in USD"),
        ({"encoding": "klingon"}, "cannot be read as"),
    ],
)
def test_an_answer_that_the_file_contradicts_is_refused(intake, options, message):
    with pytest.raises(SegmentationError, match=message):
        intake.source(f"{HEAD}\n1,A,31/01/2025,€5", **options)
