"""A browser tab without the browser: it speaks to a server as the page does."""

import itertools
from typing import Any

import requests


class Tab:
    numbers = itertools.count(1)

    def __init__(self, link: str) -> None:
        """`link` is the one that the server prints, with its key."""
        self.address, self.session = link.partition("?")[0], requests.Session()
        self.state: dict[str, Any] = {"analysis": None}
        self.session.trust_env = False
        self.session.get(link).raise_for_status()
        self.send()

    def send(self, *changes: tuple[str, object]) -> None:
        """Make the changes and wait for them. The page must show no error."""
        numbered = [[next(self.numbers), *each] for each in changes]
        while True:
            sent = {"analysis": self.state["analysis"], "asked": 0, "changes": numbered}
            body = {"output": "state.data", "outputs": {"id": "state", "property": "data"}}
            body["inputs"] = [{"id": "changes", "property": "data", "value": sent}]
            answer = self.session.post(f"{self.address}_dash-update-component", json=body).json()
            self.state = answer["response"]["state"]["data"]
            if not self.state.get("busy"):
                shown = dict(self.state["updates"][:2])
                assert not shown["message"]["children"] or shown["problem"]["className"] == "notice", shown["message"]
                return

    def upload(self, control: str, name: str, text: str) -> None:
        batch = str(next(self.numbers))
        assert self.session.put(f"{self.address}upload/{self.state['analysis']}/{batch}?name={name}", text).json() == {}
        self.send((control, batch))

    def download(self, kind: str, **options: object) -> bytes:
        url = f"{self.address}download/{self.state['analysis']}/{next(self.numbers)}"
        wanted = {"kind": kind, "options": options, "version": self.state["version"]}
        while "ready" not in (answer := self.session.post(url, json=wanted).json()):
            assert "error" not in answer, answer
        return self.session.get(url).content
