"""Runs the dashboard on waitress."""

import logging
import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import waitress

from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import MAX_FILE_BYTES
from segmentation.project.shops import Shops
from segmentation.ui import jobs
from segmentation.ui.server.guard import LOOPBACK
from segmentation.ui.shell import access_token, create_app


def run(files: Sequence[str], host: str, port: int, *, open_browser: bool) -> None:
    for file in files:
        if not Path(file).is_file():
            raise SegmentationError(f"There is no file or command {file}. See `segmentation --help`.")
    token, chosen = access_token()
    always_ask = chosen or host not in LOOPBACK
    app = create_app(files, token=token, always_ask=always_ask)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is normal while a page loads
    try:
        server = waitress.create_server(
            app.server,
            host="127.0.0.1" if host == "localhost" else host,
            port=port,
            threads=32,
            connection_limit=500,
            max_request_body_size=MAX_FILE_BYTES + 1,
            clear_untrusted_proxy_headers=False,  # the guard must see that a request came through a proxy
        )
    except (OSError, ValueError) as error:
        raise SegmentationError(f"Cannot listen on {host}:{port} ({error}). Pick another --port or --host.") from None
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address, key = f"http://{name}:{getattr(server, 'effective_port', port)}/", Shops().key()
    shared = f"{address}?token={quote(token)}" if always_ask else address
    own = f"{address}?key={key}" if key else shared
    print(f"Customer Segmentation is running at {shared if always_ask else own}")
    if always_ask and key:
        print(f"That link is for sharing. Your own, which also shows your kept shops, is {own}")
    print("Press Ctrl+C to stop it.", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(own,), daemon=True).start()
    try:
        server.run()
    finally:
        jobs.cancel_all()
