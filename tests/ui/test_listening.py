"""The real server, spoken to over a socket of its own."""

import http.client
import mimetypes
import socket
import threading
from contextlib import closing

import pytest

from segmentation.errors import SegmentationError
from segmentation.ui.server.guard import MAX_MESSAGE_BYTES
from segmentation.ui.server.listening import listen

TOKEN = {"Cookie": "segmentation_token=secret"}


@pytest.fixture
def port(start):
    server = listen(start(always_ask=True), "127.0.0.1", 0)
    server.adj.asyncore_loop_timeout = 0.05
    (thread := threading.Thread(target=server.run)).start()
    yield int(server.effective_port)
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
    thread.join()


def answer(port, method, path, headers, body=None):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_a_refused_body_is_not_waited_for(port):
    """Each request states a length and sends nothing, so only a server that reads no body can answer."""
    large = {"Content-Length": str(MAX_MESSAGE_BYTES + 1)}
    status, said = answer(port, "PUT", "/upload/a/b?name=x.csv", large)
    assert (status, "needs its access token" in said) == (403, True)
    assert answer(port, "PUT", "/upload/a/b", large | TOKEN | {"Sec-Fetch-Site": "cross-site"})[0] == 403
    assert answer(port, "PUT", "/upload/a/b", TOKEN | {"Content-Length": str(2 * 10**9 + 1)})[0] == 413
    for path in ("/_dash-update-component", "/download/a/b", "/rows/a", "/upload/a/b"):
        assert answer(port, "POST", path, large | TOKEN)[0] == 413


def test_a_file_may_be_larger_than_a_message(port):
    status, said = answer(port, "PUT", "/upload/a/b?name=x.csv", TOKEN, b"x" * (MAX_MESSAGE_BYTES + 1))
    assert (status, said.strip()) == (200, "{}")


def test_the_limit_holds_on_another_wsgi_server(start):
    assert start().test_client().post("/_dash-update-component", json="x" * MAX_MESSAGE_BYTES).status_code == 413


def test_a_second_server_cannot_take_the_port(port, start):
    with pytest.raises(SegmentationError, match="Pick another --port"):
        listen(start(), "127.0.0.1", port)


def test_windows_binds_without_reuse(start, monkeypatch):
    app, reuse, bind = start(), [], socket.socket.bind

    def note(self, address):
        reuse.append(self.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR))
        bind(self, address)
        raise OSError(1, "far enough")

    with monkeypatch.context() as windows:
        windows.setattr(socket.socket, "bind", note)
        windows.setattr("os.name", "nt")
        with pytest.raises(SegmentationError, match="far enough"):
            listen(app, "127.0.0.1", 0)
    assert reuse == [0]


def test_scripts_are_scripts_whatever_the_registry_says(start):
    mimetypes.add_type("text/plain", ".js")
    with start().test_client().get("/assets/transfer.js") as response:
        assert response.mimetype == "text/javascript"
