"""The installed command and Chromium, timed from a click to the paint that follows it.

`python -m benchmarks.browser` times the start, and `benchmarks.everything` the rest.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from selenium import webdriver

from benchmarks.timing import COMMAND, finish, print_table

# Resolves with the time of the first frame after `done` holds, that of the first with a headline, and any message.
_TIMED = """
const [act, done, resolve] = [new Function(arguments[0]), new Function(`return ${arguments[1]}`), arguments[3]];
const [began, headline] = [performance.now(), arguments[2]];
act();
let [since, said] = [null, null];
(function look() {
    const now = performance.now();
    if (headline && document.querySelector(headline)?.textContent) said ??= (now - began) / 1000;
    if (!done()) since = null;
    else since ??= now;
    if (since === null || now - since < 400) return requestAnimationFrame(() => setTimeout(look));
    resolve([(since - began) / 1000, said, document.getElementById("message").textContent]);
})();
"""
AT_REST = """!("busy" in document.documentElement.dataset) && !window.segmentation.stopTransfer
    && !document.querySelector("._dash-loading-callback")
    && ![...document.querySelectorAll(".working")].some((element) => element.offsetParent)"""
_FIRST_CELL = """document.querySelector('.ag-row[row-index="0"] .ag-cell')?.textContent"""
_STORY = "document.querySelector('#why h2')?.textContent"
# The clock time of the first frame that shows each part. Asking the page over and over would slow it down.
_FIRST_FRAMES = """
const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
window.firstFrames = Promise.all([".card", "#elbow .point", "#scatter .annotation-text"].map(async (css) => {
    while (!document.querySelector(css)) await new Promise((resolve) => setTimeout(resolve, 20));
    await painted();
    return Date.now() / 1000;
}));
"""


@contextmanager
def serving(home: Path, peaks: list[float]) -> Iterator[tuple[str, int]]:
    """The address and process id of a new server. Its peak memory is added to `peaks` when it stops."""
    environment = os.environ | {"SEGMENTATION_HOME": str(home)}
    server = subprocess.Popen(
        [COMMAND, "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True, env=environment
    )
    try:
        yield re.search(r"http\S+", server.stdout.readline())[0], server.pid
    finally:
        os.kill(server.pid, signal.SIGTERM)
        peaks.append(finish(server))


def _chromium(downloads: Path, patience: float) -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    flags = "headless=new window-size=1440,1040 disable-background-networking "
    flags += "use-angle=swiftshader enable-unsafe-swiftshader"
    for flag in flags.split() + (["no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    driver.set_script_timeout(patience)
    driver.command_executor.client_config.timeout = patience + 10
    return driver


def measure(path: Path, folder: Path, downloads: dict[str, str]) -> dict[str, float]:
    found: dict[str, float] = {}
    peaks: list[float] = []

    def timed(name: str | None, act: str, done: str = AT_REST, headline: str = "") -> None:
        seconds, said, message = driver.execute_async_script(_TIMED, act, done, headline)
        if message:
            raise SystemExit(f"{name}: {message}")
        driver.execute_async_script(_TIMED, "", AT_REST, "")
        if said:
            found[f"{name}: its headline"] = said
        if name:
            found[f"{name}: its last part" if headline else name] = seconds
            print(f"{name}: {seconds:.2f} {said or ''}", file=sys.stderr)

    def click(css: str) -> str:
        return f"document.querySelector({css!r}).click()"

    def changed(value: str) -> str:
        driver.execute_script(f"window.before = {value}")
        return f"{value} !== window.before"

    patience = 25 + path.stat().st_size / 1e6
    with _chromium(folder / "downloads", patience) as driver, serving(folder / "home", peaks) as (address, _):
        driver.get(address)
        timed(None, "", "document.querySelector('#scatter .annotation-text')")

        cards = changed("document.getElementById('cards').textContent")
        began = time.perf_counter()
        driver.find_element("id", "picker").send_keys(str(path))
        sent = time.perf_counter() - began
        timed("Upload, to the cards", "", cards)
        found["Upload, to the cards"] += sent
        timed(
            "Change K, to the cards",
            click("#rail input[value='7']"),
            "document.querySelectorAll('.card').length === 7",
        )
        timed("Change K, with the 3D scatter", click("#rail input[value='4']"))
        elbow = "document.querySelector('#elbow .js-plotly-plot').data[0].y[2]"
        timed(None, click("#rail input[value=frequency]"))
        timed("Change features, to the elbow", click("#rail input[value=frequency]"), changed(elbow))
        timed("Change scaling, to the elbow", "window.segmentation.change('scaling', 'standard')", changed(elbow))
        timed(None, "window.segmentation.change('scaling', 'log')", changed(elbow))
        for tab in ("Segments", "Forecast", "Retention", "Changes", "Campaigns", "Choose K", "Data", "Customers"):
            view = tab.lower().replace(" ", "-")
            rest = f"{_FIRST_CELL} && {AT_REST}" if tab == "Customers" else AT_REST
            timed(tab, click(f"[role=tab][id$='-{view}']"), rest, f".view.{view} .finding")
        timed(
            "Sort the grid",
            click(".ag-header-cell[col-id=monetary] .ag-header-cell-label"),
            f"{_FIRST_CELL} && {changed(_FIRST_CELL)}",  # the cell is blank while its page loads
        )
        timed("One customer's story", click('.ag-row[row-index="3"] .ag-cell'), changed(_STORY))
        timed(None, click("#open-export"))
        for name, kind in downloads.items():
            if kind == "google":
                timed(None, click("[role=tab][id$='-campaigns']"))
                timed(None, "window.segmentation.change('plan:tool', 'google')")
            timed(
                name,
                f"{click(f'[data-download={kind}]:not([data-change=record])')}; window.asked = performance.now()",
                f"performance.now() - window.asked > 70 && {AT_REST}",
            )
        timed(None, "window.segmentation.change('plan:tool', 'klaviyo')")
        timed(None, f"window.segmentation.change('add-audience', {json.dumps({'name': 'Quiet'})!r})")
        count = changed("document.querySelector('#audience-rows tbody tr:last-child')?.textContent")
        timed("Count an audience", "window.segmentation.change('audience:condition', 'recency_days > 90')", count)
    return found | {"Peak memory of the server": peaks[0]}


def start(folder: Path) -> list[float]:
    """Seconds from running the command to each part of the Overview, in a browser with nothing cached."""
    with _chromium(folder, 30) as driver:
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _FIRST_FRAMES})
        time.sleep(3)  # Chromium's own start is not ours
        began = time.time()
        with serving(folder, []) as (address, _):
            driver.get(address)
            return [frame - began for frame in driver.execute_async_script("window.firstFrames.then(arguments[0])")]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        parts = map(sorted, zip(*(start(Path(scratch)) for _ in range(7)), strict=True))
    cells = [f"{times[3]:.1f} s ({times[0]:.1f} to {times[-1]:.1f})" for times in parts]
    print_table(["Cards", "Elbow and silhouette", "3D scatter"], [cells])
