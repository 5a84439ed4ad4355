"""Every screen, in both themes: open to a screen reader and the keyboard, readable, and never cut off."""

from importlib.resources import files

from selenium.webdriver import ActionChains, Keys

AXE = (files("axe_core_python") / "axe.min.js").read_text("utf-8")
FAULTS = """axe.run({resultTypes: ["violations"]}).then(({ violations }) => arguments[0](
    violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))))"""
CUT = """return [...document.querySelectorAll(arguments[0])]
    .filter((each) => each.checkVisibility())
    .filter((each) => each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 1)
    .map((each) => each.id || each.value || each.className)"""


def test_axe_finds_nothing_on_any_screen(blank_page):
    page, faults = blank_page.start(), {}
    page.js(AXE)

    def check(screen):
        for theme in ("light", "dark"):
            page.js("document.documentElement.dataset.mantineColorScheme = arguments[0]", theme)
            if found := page.settle().driver.execute_async_script(FAULTS):
                faults[screen, theme] = found

    for tab in page.text("[role=tablist]").splitlines():
        page.tab(tab)
        check(tab)
    for button in ("Export", "Shops", "Present"):
        page.press(button)
        check(button)
        ActionChains(page.driver).send_keys(Keys.ESCAPE).perform()
    assert faults == {}


def test_the_overview_fits_a_small_laptop_at_any_k(blank_page):
    page = blank_page.start()
    page.resize(1280, 720)
    for k in ("3", "6", "10"):
        assert page.press(k).js(CUT, "#top, #scope, #rail, .view, .card, .card textarea") == [], k
    page.resize(1024, 720)
    assert page.settle().js(CUT, "#top, #scope, [role=tablist], .card, .card textarea") == []
