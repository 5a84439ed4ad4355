"""Runs the dashboard on waitress."""

import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from segmentation.errors import SegmentationError
from segmentation.project.storage.shops import Shops
from segmentation.ui.server.guard import LOOPBACK
from segmentation.ui.server.listening import listen
from segmentation.ui.shell import access_token, create_app
from segmentation.ui.state import jobs


def run(files: Sequence[str], host: str, port: int, *, open_browser: bool) -> None:
    for file in files:
        if not Path(file).is_file():
            raise SegmentationError(f"There is no file or command {file}. See `segmentation --help`.")
    token, chosen = access_token()
    always_ask = chosen or host not in LOOPBACK
    app = create_app(files, token=token, always_ask=always_ask)
    server = listen(app.server, host, port)
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address, key = f"http://{name}:{server.effective_port}/", Shops().key()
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
