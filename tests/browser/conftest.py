"""`page` is the dashboard in Chromium, used as an analyst would use it."""

import json
import logging
import os
import shutil
import time
from pathlib import Path
from tempfile import mkdtemp
from threading import Thread

import pytest
from dash.testing.browser import Browser
from selenium.webdriver import ChromeOptions
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from werkzeug.serving import make_server

from segmentation.common.resources import SAMPLE_RFM
from segmentation.ui.shell import create_app

AT_REST = """
    const flags = document.documentElement.dataset;
    const working = [...document.querySelectorAll(".working")].some((element) => element.offsetParent);
    return "ready" in flags && !("busy" in flags) && !window.segmentation.stopTransfer && !working
        && !document.querySelector("._dash-loading-callback");
"""


class Page:
    port = 0

    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.server, self.address = driver, downloads, None, "http://127.0.0.1"
        driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)})
        self.resize(1440, 900)

    def start(self, *files):
        """Serve the dashboard on these files, or on the order sample."""
        app = create_app([str(file) for file in files], token="for-tests")
        # The port stays the same from test to test, so that the browser keeps its compiled scripts.
        self.server = make_server("127.0.0.1", Page.port, app.server, threaded=True)
        Page.port, self.address = self.server.port, f"http://127.0.0.1:{self.server.port}"
        Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        self.driver.get(self.address)
        return self.settle()

    def stop(self):
        self.driver.get("about:blank")
        if self.server:
            self.server.shutdown()
            self.server.server_close()

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def until(self, condition, seconds=45):
        deadline = time.monotonic() + seconds
        while not (outcome := condition()):
            assert time.monotonic() < deadline, f"still waiting; the page says: {self.text('#toasts')}"
            time.sleep(0.05)
        return outcome

    def settle(self):
        """Wait until the page has been at rest for a moment, since one callback leads to the next."""
        self.until(lambda: all(time.sleep(0.08) or self.js(AT_REST) for _ in range(4)))
        return self

    def js(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, css):
        return self.driver.find_element(By.CSS_SELECTOR, css)

    def text(self, css):
        return self.js("return document.querySelector(arguments[0])?.innerText ?? ''", css)

    def texts(self, css):
        return self.js("return [...document.querySelectorAll(arguments[0])].map(e => e.value ?? e.innerText)", css)

    def figure(self, css):
        return self.js("const plot = document.querySelector(arguments[0] + ' .js-plotly-plot'); return plot.data", css)

    @property
    def names(self):
        return self.texts(".card .name textarea")

    def control(self, name):
        return self.driver.find_element(
            By.XPATH, f"""//*[@id='{json.dumps({"control": name}, separators=(",", ":"))}']"""
        )

    def shown(self, words, kinds="self::button or self::label or @role='option'"):
        """The visible button, label or option that says these words."""
        path = f'//*[{kinds}][normalize-space()="{words}"]'
        return self.until(
            lambda: next((e for e in self.driver.find_elements(By.XPATH, path) if e.is_displayed()), None), 10
        )

    def click(self, element):
        self.js("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()
        return self.settle()

    def press(self, words):
        return self.click(self.shown(words))

    def tab(self, title):
        return self.click(self.shown(title, "@role='tab'"))

    def choose(self, select, option):
        return self.click(select).click(self.shown(option, "@role='option'"))

    def type(self, field, words):
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(words, Keys.ENTER)
        return self.settle()

    def add_condition(self, builder, column, test, values=(), **typed):
        """Fill in a builder's form. Text `values` are searched for, and the first that is found is taken."""
        self.click(self.find(f".builder:has(#{builder}-chips) .add"))
        self.choose(self.find(f"#{builder}-column"), column).choose(self.find(f"#{builder}-test"), test)
        for words in values:
            self.find(f"#{builder}-values").send_keys(words)
            self.settle().find(f"#{builder}-values").send_keys(Keys.ARROW_DOWN, Keys.ENTER)
        for field, words in typed.items():
            self.find(f"#{builder}-{field}").send_keys(words)
        return self.click(self.find(f"#{builder}-add"))

    def upload(self, *paths, to="open"):
        self.js("document.getElementById('picker').dataset.control = arguments[0]", to)
        self.find("#picker").send_keys("\n".join(map(str, paths)))
        return self.settle()

    def download(self, button):
        """Press a button, given as an element or by its words, and return the file that arrives."""
        folder = self.downloads
        before = set(folder.iterdir())
        self.click(self.shown(button) if isinstance(button, str) else button)
        arrived = lambda: [f for f in set(folder.iterdir()) - before if f.suffix != ".crdownload" and f.name[0] != "."]  # noqa: E731
        file = self.until(lambda: arrived() and arrived()[0].stat().st_size and arrived()[0])
        return file.rename(Path(mkdtemp(dir=folder.parent), file.name))  # or the next of its name would replace it


@pytest.fixture(scope="session")
def chromium():
    """One for all tests, as starting it takes longer than most of them."""
    if driver := shutil.which("chromedriver"):  # with none on PATH, Selenium fetches one by itself
        os.environ |= {"SE_CHROMEDRIVER": driver, "SE_OFFLINE": "true"}
    os.environ["SE_AVOID_STATS"] = "true"
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    options = ChromeOptions()
    for flag in ("headless=new", "use-angle=swiftshader", "enable-unsafe-swiftshader", "disable-background-networking"):
        options.add_argument(f"--{flag}")
    with Browser("chrome", options=[options], percy_run=False) as browser:
        browser.driver.set_script_timeout(120)
        yield browser


@pytest.fixture
def blank_page(chromium, tmp_path_factory):
    """A new tab with no cookies. It is not yet started, for a test that opens on its own file."""
    driver = chromium.driver
    first = driver.current_window_handle
    driver.switch_to.new_window("tab")
    driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
    page = Page(driver, tmp_path_factory.mktemp("downloads"))
    yield page
    errors = chromium.get_logs()
    driver.execute_cdp_cmd("Storage.clearDataForOrigin", {"origin": page.address, "storageTypes": "local_storage"})
    for tab in set(driver.window_handles) - {first}:
        driver.switch_to.window(tab)
        driver.close()
    driver.switch_to.window(first)
    page.stop()
    chromium.get_logs()  # of requests that the closing cut off
    assert errors == []


@pytest.fixture
def page(blank_page):
    """Open on the 200-customer table, which draws fastest."""
    return blank_page.start(SAMPLE_RFM)
