"""`visit()` gives an analyst who speaks to the server as the page does, without a browser."""

import itertools

import pytest

from segmentation.common.resources import SAMPLE_RFM
from segmentation.ui.shell import create_app


class Analyst:
    numbers = itertools.count(1)

    def __init__(self, client, analysis=None):
        self.client, self.analysis = client, analysis
        client.get("/").close()
        self.send()

    def send(self, *changes):
        while True:
            sent = {"analysis": self.analysis, "asked": 0, "changes": changes}
            body = {
                "output": "state.data",
                "outputs": {"id": "state", "property": "data"},
                "inputs": [{"id": "changes", "property": "data", "value": sent}],
                "changedPropIds": ["changes.data"],
            }
            self.state = self.client.post("/_dash-update-component", json=body).json["response"]["state"]["data"]
            self.analysis = self.state["analysis"]
            if not self.state.get("busy"):
                return self

    def change(self, control, value):
        return self.send([next(self.numbers), control, value])

    def upload(self, content, name="mine.csv"):
        batch = str(next(self.numbers))
        assert self.client.put(f"/upload/{self.analysis}/{batch}", query_string={"name": name}, data=content).json == {}
        return self.change("open", batch)

    def says(self, element, prop="children"):
        return next(props[prop] for target, props in self.state["updates"] if target in (element, {"control": element}))

    def download(self, kind):
        url, wanted = (
            f"/download/{self.analysis}/{next(self.numbers)}",
            {"kind": kind, "options": {}, "version": self.state["version"]},
        )
        while "text" in (answer := self.client.post(url, json=wanted).json):
            pass
        with self.client.get(url) as response:
            return answer.get("error") or response.get_data().decode("utf-8-sig")


@pytest.fixture
def start():
    return lambda **options: create_app([str(SAMPLE_RFM)], token="secret", **options).server


@pytest.fixture
def visit(start):
    server = start()
    return lambda client=None, analysis=None: Analyst(client or server.test_client(), analysis)


@pytest.fixture
def table():
    """A small customer table whose ids all start with a word."""
    return lambda word, rows=12: "\n".join(
        ["id,frequency,monetary", *(f"{word}{i},{i % 5 + 1},{i * i + 1}" for i in range(rows))]
    ).encode()
