"""Who may use the server, how much they may send, and whose analyses they see."""

import mimetypes
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Flask, Response, g, redirect, request
from werkzeug import Request
from werkzeug import Response as AnyResponse

from segmentation.intake.files.opening import MAX_FILE_BYTES

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MAX_MESSAGE_BYTES = 2 * 10**6
"""For all that is not a file. The page sends only what the analyst set or typed."""

_OWNER, _TOKEN, _KEY = "segmentation_owner", "segmentation_token", "segmentation_key"
_A_YEAR = 365 * 24 * 3600
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@dataclass(frozen=True)
class Guard:
    """Judges a request by its headers alone, so that it can do so before the body arrives."""

    token: str
    key: str | None
    always_ask: bool

    def keeps(self, asked: Request) -> bool:
        return _is(self.key, asked.cookies.get(_KEY, ""))

    def refusal(self, asked: Request) -> Response | None:
        if asked.method not in ("GET", "HEAD") and _is_cross_site(asked):
            return _refuse("Another site may not send anything to this server.")
        is_known = self.keeps(asked) or _is(self.token, asked.cookies.get(_TOKEN, ""))
        if (self.always_ask or not _is_local(asked)) and not is_known:
            return _refuse("This server needs its access token. Open the link that it printed when it started.")
        if (asked.content_length or 0) > body_limit(asked):
            return _refuse(f"That is more than the limit of {body_limit(asked):,} bytes.", 413)
        return None


def body_limit(asked: Request) -> int:
    return MAX_FILE_BYTES if asked.method == "PUT" and asked.path.startswith("/upload/") else MAX_MESSAGE_BYTES


def protect(server: Flask, token: str, key: str | None, *, always_ask: bool, script_hashes: Sequence[str]) -> None:
    """Let in this computer's own browser, unless `always_ask`, and anyone else only with the token.

    Only a browser that has the `key`, from the start link, sees the kept shops.
    """
    guard = server.extensions["guard"] = Guard(token, key, always_ask)
    policy = (
        f"default-src 'self'; script-src 'self' {' '.join(script_hashes)}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"
    )
    for suffix, kind in _TYPES.items():  # some PCs' registry calls a script plain text, which nosniff then blocks
        mimetypes.add_type(kind, suffix)

    def admit() -> AnyResponse | None:
        for name, cookie, secret, age in (("token", _TOKEN, token, None), ("key", _KEY, key, _A_YEAR)):
            if request.method in ("GET", "HEAD") and _is(secret, offered := request.args.get(name, "")):
                answer = redirect("./")  # takes the secret out of the address bar
                answer.set_cookie(cookie, offered, age, httponly=True, samesite="Lax", secure=request.is_secure)
                return answer
        if refusal := guard.refusal(request):
            return refusal
        request.max_content_length = body_limit(request)  # for a body that does not state its length
        known = request.cookies.get(_OWNER, "")
        g.owner = known if re.fullmatch("[0-9a-f]{32}", known) else secrets.token_hex(16)
        g.keeps = guard.keeps(request)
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


def _is(secret: str | None, offered: str) -> bool:
    return secret is not None and secrets.compare_digest(offered.encode(), secret.encode())


def _is_local(asked: Request) -> bool:
    """A page that points its own name at this computer still sends that name as the host."""
    proxied = "X-Forwarded-For" in asked.headers or "Forwarded" in asked.headers
    host = re.sub(r":\d+$", "", asked.headers.get("Host", "")).strip("[]")
    return asked.remote_addr in LOOPBACK and host in LOOPBACK and not proxied


def _is_cross_site(asked: Request) -> bool:
    if site := asked.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return "Origin" in asked.headers and urlsplit(asked.headers["Origin"]).netloc != asked.host


def _refuse(why: str, status: int = 403) -> Response:
    return Response(why, status, mimetype="text/plain")
