"""Who may use the server, and whose analyses they see."""

import re
import secrets
from collections.abc import Sequence
from urllib.parse import urlsplit

from flask import Flask, Response, g, redirect, request
from werkzeug import Response as AnyResponse

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_OWNER, _TOKEN, _KEY = "segmentation_owner", "segmentation_token", "segmentation_key"
_A_YEAR = 365 * 24 * 3600


def protect(server: Flask, token: str, key: str | None, *, always_ask: bool, script_hashes: Sequence[str]) -> None:
    """Let in this computer's own browser, unless `always_ask`, and anyone else only with the token.

    Only a browser that has the `key`, from the start link, sees the kept shops.
    """
    policy = (
        f"default-src 'self'; script-src 'self' {' '.join(script_hashes)}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"
    )

    def is_token(offered: str) -> bool:
        return secrets.compare_digest(offered.encode(), token.encode())

    def is_key(offered: str) -> bool:
        return key is not None and secrets.compare_digest(offered.encode(), key.encode())

    def admit() -> AnyResponse | None:
        if request.method not in ("GET", "HEAD") and _is_cross_site():
            return _refuse("Another site may not send anything to this server.")
        if is_token(request.args.get("token", "")):
            answer = redirect("./")  # takes the token out of the address bar
            answer.set_cookie(_TOKEN, token, httponly=True, samesite="Lax", secure=request.is_secure)
            return answer
        if is_key(offered := request.args.get("key", "")):
            answer = redirect("./")
            answer.set_cookie(_KEY, offered, _A_YEAR, httponly=True, samesite="Lax", secure=request.is_secure)
            return answer
        g.keeps = is_key(request.cookies.get(_KEY, ""))
        if (always_ask or not _is_local()) and not g.keeps and not is_token(request.cookies.get(_TOKEN, "")):
            return _refuse("This server needs its access token. Open the link that it printed when it started.")
        known = request.cookies.get(_OWNER, "")
        g.owner = known if re.fullmatch("[0-9a-f]{32}", known) else secrets.token_hex(16)
        return None

    # First of all, ahead of Dash's own hooks.
    server.before_request_funcs.setdefault(None, []).insert(0, admit)

    @server.after_request
    def seal(response: Response) -> Response:
        if request.path == "/" and "owner" in g:
            response.set_cookie(_OWNER, g.owner, _A_YEAR, httponly=True, samesite="Lax", secure=request.is_secure)
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response


def _is_local() -> bool:
    """A page that points its own name at this computer still sends that name as the host."""
    proxied = "X-Forwarded-For" in request.headers or "Forwarded" in request.headers
    host = re.sub(r":\d+$", "", request.headers.get("Host", "")).strip("[]")
    return request.remote_addr in LOOPBACK and host in LOOPBACK and not proxied


def _is_cross_site() -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return "Origin" in request.headers and urlsplit(request.headers["Origin"]).netloc != request.host


def _refuse(why: str) -> Response:
    return Response(why, 403, mimetype="text/plain")
