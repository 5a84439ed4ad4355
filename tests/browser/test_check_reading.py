from datetime import date, timedelta


def orders(numbers, status=lambda n: "Delivered", amount=lambda n: 10 + n):
    """One order every other day from 1 January 2025, by eight customers in turn."""
    rows = [f"{n},c{n % 8},{date(2025, 1, 1) + timedelta(2 * n)},{amount(n)},{status(n)},1" for n in numbers]
    return "\n".join(["order_id,customer_id,order_date,amount,status,wrapping", *rows])


def test_every_question_is_on_one_screen_and_one_click_accepts(page, tmp_path):
    statuses = {3: "Delivered, then returned", 5: "With the engraver"}
    text = orders(range(32), lambda n: f'"{statuses.get(n, "Delivered")}"') + "\n99,c1,2025-12-31,7,Delivered,1"
    (tmp_path / "shop.csv").write_text(text)
    page.upload(tmp_path / "shop.csv")
    assert "8 customers who spent 803.00 in 31 orders" in page.text(".check-reading .finding")
    assert page.texts(".answer.proposed .hint") == [
        "1 row, 13.00 left out",
        "1 row, 15.00 kept",
        "1 row, 7.00 left out",
    ]
    assert page.texts(".picks input:not([type=hidden])") == ["customer_id", "order_date", "amount"]
    assert page.text(".worked h2").endswith("c3")
    assert page.texts(".worked dd") == ["3", "24 Feb 2025", "87.00"]
    assert page.texts(".worked td:last-child") == [
        "37.00",
        "29.00",
        "21.00",
        "Left out",
    ]

    page.click(page.find(".answer:not(.proposed)[data-value*=engraver]"))
    assert "788.00 in 30 orders" in page.text(".check-reading .finding")
    assert page.text("#file-name") == "sample_rfm.csv"
    page.press("Accept and go on")
    assert page.text("#scope") == "8 customers · 1 Jan 2025 to 4 Mar 2025"

    def used():
        return page.texts(".receipt tbody tr:last-child td")[:2]

    page.tab("Data").choose(page.control("role:5"), "Add to Amount")
    assert used() == ["30", "818.00"]
    page.type(page.find("#data-search"), "wrap")
    assert page.texts("#data-roles tbody th") == ["wrapping"]
    page.choose(page.control("role:5"), "Amount")
    assert used() == ["30", "30.00"]

    page.press("delivered (31 rows)")
    assert "No rows are left" in page.text("#question")
    page.press("delivered (31 rows)")
    assert used() == ["30", "30.00"]


def test_the_analyst_picks_which_of_two_files_wins(page, tmp_path):
    (tmp_path / "new.csv").write_text(orders(range(8, 20), amount=lambda n: 10 + n + (n == 9) * 100))
    (tmp_path / "old.csv").write_text(orders(range(12)))
    page.upload(tmp_path / "new.csv", tmp_path / "old.csv").tab("Data")
    assert "They disagree on 1 order, such as “9”. “new.csv” won." in page.text(".notes")
    assert page.texts(".receipt tbody tr:last-child td")[:2] == ["20", "490.00"]
    page.choose(page.control("choice:prefer_file"), "old.csv")
    assert page.texts(".receipt tbody tr:last-child td")[:2] == ["20", "390.00"]
