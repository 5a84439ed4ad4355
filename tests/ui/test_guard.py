import pytest

from segmentation.project.storage.shops import Shops

ELSEWHERE = {"environ_base": {"REMOTE_ADDR": "192.0.2.7"}}


def status(client, path="/", method="GET", **request):
    with client.open(path, method=method, **request) as response:
        return response.status_code


@pytest.mark.parametrize("host", ["localhost:8050", "127.0.0.1", "[::1]:8050"])
def test_this_computer_needs_no_login(start, host):
    assert status(start().test_client(), headers={"Host": host}) == 200


@pytest.mark.parametrize(
    "asked",
    [
        {"headers": {"Host": "rebound.example"}},
        {"headers": {"Host": "localhost.example"}},
        {"headers": {"X-Forwarded-For": "192.0.2.7"}},
        ELSEWHERE,
        ELSEWHERE | {"query_string": {"token": "wröng"}},
    ],
)
@pytest.mark.parametrize("path", ["/", "/_dash-layout", "/download/a/b"])
def test_anyone_else_is_refused(start, asked, path):
    assert status(start().test_client(), path, **asked) == 403


@pytest.mark.parametrize(("options", "asked"), [({}, ELSEWHERE), ({"always_ask": True}, {})])
def test_the_token_lets_one_browser_in(start, options, asked):
    server = start(**options)
    client = server.test_client()
    assert status(client, "/?token=secret", **asked) == 302
    assert (status(client, **asked), status(server.test_client(), **asked)) == (200, 403)


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:9999"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_another_site_cannot_write(start, headers, expected):
    assert status(start().test_client(), "/upload/a/b?name=x.csv", "PUT", data=b"x", headers=headers) == expected


def test_only_the_start_link_shows_the_kept_shops(start, visit, table):
    own = start().test_client()
    own.get("/", query_string={"key": Shops().key()})
    shop = visit(own).upload(table("secret"), "private.csv").change("keep", "").state["shop"]

    guest = start().test_client()
    guest.get("/?token=secret&key=guess")
    visitor = visit(guest)
    for control in ("open-shop", "delete-shop", "keep"):
        assert "only for whoever started the app" in visitor.change(control, shop).says("message")
        assert "private" not in str(visitor.state)
    assert "secret1," in visit(own).change("open-shop", shop).download("customers")
