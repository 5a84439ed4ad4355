"""Every screen, in both themes: open to a screen reader and the keyboard, readable, and never cut off."""

from importlib.resources import files

from selenium.webdriver import ActionChains, Keys

from segmentation.common.resources import SAMPLE_ORDERS

AXE = (files("axe_core_python") / "axe.min.js").read_text("utf-8")
FAULTS = """axe.run({ resultTypes: ["violations"], ...arguments[0] }).then(({ violations }) => arguments[1](
    violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))))"""
# Plotly gives every scene one id, which WCAG 2.2 allows. A theme changes nothing but colours.
RULES = {"light": {"rules": {"duplicate-id": {"enabled": False}}}, "dark": {"runOnly": ["color-contrast"]}}
CUT = """return [...document.querySelectorAll(arguments[0])]
    .filter((each) => each.checkVisibility())
    .filter((each) => each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 1)
    .map((each) => each.id || each.value || each.className)"""


def test_axe_finds_nothing_on_any_screen(blank_page, read_csv, tmp_path):
    orders = read_csv(SAMPLE_ORDERS)
    orders[orders["customer_id"].isin(orders["customer_id"].unique()[::20])].to_csv(tmp_path / "few.csv", index=False)
    page, faults = blank_page.start(tmp_path / "few.csv"), {}
    page.js(AXE)
    still = {"features": [{"name": "prefers-reduced-motion", "value": "reduce"}]}  # no colour is caught half-way
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", still)

    def check(screen):
        for theme, rules in RULES.items():
            page.js("document.documentElement.dataset.mantineColorScheme = arguments[0]", theme)
            if found := page.driver.execute_async_script(FAULTS, rules):
                faults[screen, theme] = found

    for tab in page.text("[role=tablist]").splitlines():
        page.tab(tab)
        check(tab)
    for button in ("Export", "Shops", "Present"):
        page.press(button)
        check(button)
        ActionChains(page.driver).send_keys(Keys.ESCAPE).perform()
    assert not faults, str(faults)


def test_the_overview_fits_a_small_laptop_at_any_k(blank_page):
    page = blank_page.start()
    page.resize(1280, 720)
    for k in ("3", "6", "10"):
        assert page.press(k).js(CUT, "#top, #scope, #rail, .view, .card, .card textarea") == [], k
    page.resize(1024, 720)
    assert page.settle().js(CUT, "#top, #scope, [role=tablist], .card, .card textarea") == []
    drawer = page.press("Export").find(".export").rect
    assert (drawer["x"], drawer["width"]) == (0, 1024)
