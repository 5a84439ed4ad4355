"""Files in and out. They are streamed, and never pass through a Dash callback."""

import zipfile
from typing import Any

from flask import Response, request, send_file

from segmentation.common import progress
from segmentation.common.scratch import PrivateFolder
from segmentation.errors import SegmentationError
from segmentation.ui.page import Page
from segmentation.ui.server.uploads import Upload
from segmentation.ui.state.jobs import explain


class _Download:
    """A finished file in a private folder, which goes when the download does."""

    def __init__(self) -> None:
        self.folder = PrivateFolder()
        self.path = self.folder.path

    def pack(self, name: str) -> "_Download":
        """Settle on the one file that was written, or on a zip of several."""
        files = sorted(path for path in self.path.rglob("*") if path.is_file())
        if len(files) == 1:
            self.path = files[0]
            return self
        with zipfile.ZipFile(self.path / f"{name}.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for done, file in enumerate(files):
                progress.step("Packing", done / len(files))
                archive.write(file, file.relative_to(self.path))
        self.path /= f"{name}.zip"
        return self


def register(page: Page) -> None:
    server = page.app.server

    @server.put("/upload/<analysis>/<batch>")
    def upload(analysis: str, batch: str) -> Any:
        workspace = page.workspace(analysis)
        if not workspace.incoming or workspace.incoming[0] != batch:
            workspace.incoming = (batch, Upload())
        size, files = request.content_length or 0, workspace.incoming[1]
        try:
            page.sessions.make_room(files.bytes, size)
            files.receive(request.args.get("name", ""), size, request.stream)
        except (SegmentationError, OSError) as error:
            workspace.incoming = None
            return {"error": explain(error)}
        return {}

    @server.post("/download/<analysis>/<ticket>")
    def prepare(analysis: str, ticket: str) -> Any:
        """Asked again and again until the file is ready."""
        workspace, wanted = page.workspace(analysis), request.get_json()
        if wanted.get("cancel"):
            if job := workspace.forget_task(ticket):
                job.progress.cancel()
            return {}
        if wanted["version"] != workspace.version:
            return {"error": "The analysis changed while the file was being made. Download it again."}

        def write() -> _Download:
            download = _Download()
            page.downloads[wanted["kind"]](workspace, wanted["options"], download.path)
            return download.pack(wanted["kind"])

        job = workspace.task(ticket, write)
        if not job.wait():
            return {"text": job.progress.text, "fraction": job.progress.fraction}
        return {"error": job.error} if job.error else {"ready": True}

    @server.get("/download/<analysis>/<ticket>")
    def fetch(analysis: str, ticket: str) -> Response:
        job = page.workspace(analysis).forget_task(ticket)
        if not job or not isinstance(download := job.result, _Download):
            return Response("This download has expired. Start it again from the page.", 404, mimetype="text/plain")
        response = send_file(download.path, as_attachment=True, conditional=False, etag=False)
        response.headers["Cache-Control"] = "no-store"
        response.direct_passthrough = False  # or the server would skip the close that frees the folder
        response.call_on_close(download.folder.cleanup)
        return response
