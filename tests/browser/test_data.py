import pytest

ORDERS = [
    (f"c{i % 6}", f"{i % 12 + 1:02}/{i % 5 + 1:02}/2025", 10 * (i + 1), ["paid", "paid", "sent"][i % 3])
    for i in range(18)
]


@pytest.fixture
def file(tmp_path):
    def write(name, header, rows):
        (tmp_path / name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return tmp_path / name

    return write


def test_a_question_then_statuses_and_a_filter_change_the_receipt(page, file, read_csv):
    page.upload(file("shop.csv", "customer,date,amount,status", ORDERS))
    assert "both day first and month first" in page.text("#question")
    assert page.text("#file-name") == "sample_rfm.csv"

    page.click(page.find(".answer[data-value*='day first']"))
    assert page.text("#scope") == "6 customers · 1 Jan 2025 to 10 May 2025"
    page.tab("Data").press("sent (6 rows)")
    assert page.texts(".receipt tbody :is(th, td)")[4:7] == ["Status: sent", "6", "630.00"]
    assert list(read_csv(page.download("Download rows"))["amount"]) == ["30", "60", "90", "120", "150", "180"]

    page.add_condition("filter", "customer", "is not", ["c0"])
    assert page.text("#scope").startswith("3 customers")
    assert page.texts(".receipt tbody tr:last-child td")[:2] == ["9", "870.00"]


def test_unknown_headers_are_picked_by_hand(page, file):
    rows = [(f"c{i % 5}", f"2025-01-{i + 10}", i + 1, 100) for i in range(15)]
    page.upload(file("odd.csv", "who,order date,in store,online", rows))
    assert "Customer is “who”" in page.text("#question")
    page.choose(page.control("pick:amount"), "online").press("Accept and go on")
    assert page.text("#file-name") == "odd.csv"
    page.tab("Data").choose(page.control("role:2"), "Add to Amount")
    assert page.texts(".receipt tbody tr:last-child td")[:2] == ["15", "1,620.00"]


def test_a_failed_upload_says_why_and_the_analysis_stays(page, tmp_path):
    (tmp_path / "photo.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(200))
    (tmp_path / "empty.csv").touch()
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(2 * 10**9 + 1)
    for name, said in (("photo", "is an image"), ("empty", "is empty"), ("huge", "larger than the limit of 2 GB")):
        assert said in page.upload(tmp_path / f"{name}.csv").text("#message")
        assert page.names == ["VIP", "Regular", "Dormant"]


def test_a_second_stuck_file_is_shown_too_and_a_reload_keeps_the_tab(page, file):
    page.upload(file("one.csv", "customer,date,amount,status", ORDERS)).tab("Segments")
    assert "two.csv" in page.upload(file("two.csv", "customer,date,amount,status", ORDERS)).text(".check-reading h2")
    assert page.find("#question").is_displayed()
    page.click(page.find(".answer[data-value*='day first']")).tab("Segments").driver.refresh()
    assert page.settle().text("[role=tab][aria-selected=true]") == "Segments"


def test_a_dropped_file_survives_a_reload_while_another_tab_holds_another(page, file):
    page.js("""
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["id,monetary\\na,1\\nb,5\\nc,90\\nd,200\\ne,900"], "dropped.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    """)
    page.settle().press("4")
    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    page.driver.get(page.address)
    page.settle().upload(file("other.csv", "id,monetary", [("x", 1), ("y", 2), ("z", 30)]))
    assert page.text("#file-name") == "other.csv"

    page.driver.switch_to.window(first)
    page.driver.refresh()
    assert (page.settle().text("#file-name"), len(page.names)) == ("dropped.csv", 4)
