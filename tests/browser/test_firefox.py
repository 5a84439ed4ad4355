"""The main road in Firefox, driven through its own WebDriver BiDi socket, which needs no driver program."""

import json
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import websocket

from segmentation.common.resources import SAMPLE_RFM


class Firefox:
    def __init__(self, socket):
        self.socket = socket
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self.socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def js(self, expression):
        return self.send("script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=True)

    def value(self, expression):
        return self.js(expression).get("result", {}).get("value")


def until(condition):
    deadline = time.monotonic() + 60
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return outcome


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Install Firefox to run this test."
    (tmp_path / "profile").mkdir()
    choices = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path / "downloads")}
    (tmp_path / "profile/user.js").write_text("".join(f"user_pref({k!r}, {v!r});\n" for k, v in choices.items()))
    with ExitStack() as stack:

        def start(*command, says):
            log = tmp_path / f"{Path(command[0]).name}.log"
            process = stack.enter_context(subprocess.Popen(command, stdout=(file := log.open("w")), stderr=file))
            stack.callback(process.terminate)
            file.close()
            return until(lambda: re.search(says, log.read_text()))[0]

        page = start(Path(sys.executable).with_name("segmentation"), "--port=0", "--no-browser", says=r"http://\S+")
        remote = start(
            program, "--headless", "--profile", tmp_path / "profile", "--remote-debugging-port=0", says=r"ws://\S+"
        )
        socket = websocket.create_connection(f"{remote}/session", timeout=60, suppress_origin=True)
        browser = Firefox(stack.enter_context(closing(socket)))
        browser.send("browsingContext.setViewport", context=browser.tab, viewport={"width": 1280, "height": 720})
        browser.send("browsingContext.navigate", context=browser.tab, url=page, wait="complete")
        yield browser


def test_upload_the_overview_and_a_download(firefox, tmp_path, read_csv, rfm_sample):
    until(lambda: firefox.value("!!document.querySelector('.card')"))
    picker = firefox.js("document.getElementById('picker')")["result"]["sharedId"]
    firefox.send("input.setFiles", context=firefox.tab, element={"sharedId": picker}, files=[str(SAMPLE_RFM)])
    until(lambda: "200 customers" in firefox.value("document.body.innerText"))
    assert (
        firefox.value("[...document.querySelectorAll('.card .name textarea')].map(e => e.value).join()")
        == "VIP,Regular,Dormant"
    )
    for plot in ("scatter", "elbow", "silhouette"):
        until(lambda plot=plot: firefox.value(f"document.querySelector('#{plot} .js-plotly-plot')?.data.length"))

    firefox.js("[...document.querySelectorAll('button')].find(e => e.innerText === 'Export').click()")
    until(
        lambda: firefox.value(
            "(button => (button?.click(), !!button))(document.querySelector('[data-download=customers]'))"
        )
    )
    saved = tmp_path / "downloads/customers.csv"
    until(lambda: saved.exists() and saved.stat().st_size)
    assert read_csv(saved)["segment"].tolist() == rfm_sample.customers["segment"].tolist()
