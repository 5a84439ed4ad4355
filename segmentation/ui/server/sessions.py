"""Every open analysis, each reachable only by its owner, within a budget of memory and disk."""

import contextlib
import secrets
import threading
import time
import weakref
from collections.abc import Sequence

from segmentation.common.resources import SAMPLE_ORDERS
from segmentation.errors import SegmentationError
from segmentation.project.project import Project, files_of
from segmentation.project.running import Run
from segmentation.ui.jobs import Job
from segmentation.ui.workspace import Workspace

IDLE_HOURS = 8
MEMORY_BUDGET = 8 * 10**9
DISK_BUDGET = 20 * 10**9
MOST_ANALYSES = 200

_AGAIN = "Its data is deleted. Open your file again, and your choices come back."
GONE = f"This analysis is not open: the server was restarted, or the link is from another browser. {_AGAIN}"
IDLE = f"This analysis was closed after {IDLE_HOURS} hours without use. {_AGAIN}"
CROWDED = f"This analysis was closed to make room for newer ones. {_AGAIN}"


class Sessions:
    def __init__(self, files: Sequence[str] = ()) -> None:
        self.first = files_of(files or SAMPLE_ORDERS)
        self._run = Run(Project(sources=self.first))
        self._warming = Job(self._warm)
        self._open: dict[tuple[str, str], Workspace] = {}
        self._lock = threading.Lock()
        threading.Thread(target=_tidy_every_minute, args=(weakref.ref(self),), daemon=True).start()

    def new(self, owner: str) -> str:
        """Start an analysis on the file that the server was given, or on the sample. Returns its id."""
        analysis = secrets.token_hex(8)
        workspace = self.get(owner, analysis)
        workspace.open(self.first)
        return analysis

    def get(self, owner: str, analysis: str) -> Workspace:
        """An id that this owner does not have gives an empty analysis that says so, never the sample."""
        with self._lock:
            if not (workspace := self._open.get((owner, analysis))):
                workspace = self._open[owner, analysis] = Workspace(owner, self._warmed)
                workspace.tell(GONE)
            workspace.used = time.monotonic()
            return workspace

    def make_room(self, received: int, more: int) -> None:
        if received + more > DISK_BUDGET:
            raise SegmentationError(f"Together these files are larger than {DISK_BUDGET / 1e9:g} GB. Open fewer.")
        self.evict(more)

    def evict(self, incoming_bytes: int = 0) -> None:
        """Close what is idle, then the least recently used until the rest fits. The latest always stays."""
        with self._lock:
            oldest_first = sorted(self._open.items(), key=lambda item: item[1].used)
            for key, _ in oldest_first[: -5 * MOST_ANALYSES]:
                del self._open[key]
        held = [workspace for _, workspace in oldest_first if workspace.shown or workspace.stuck or workspace.incoming]
        sizes = [self._size(workspace) for workspace in held]
        memory, disk = sum(size[0] for size in sizes), sum(size[1] for size in sizes) + incoming_bytes
        for position, (workspace, (own_memory, own_disk)) in enumerate(zip(held, sizes, strict=True)):
            idle = time.monotonic() - workspace.used > IDLE_HOURS * 3600
            over = (memory > MEMORY_BUDGET and own_memory) or (disk > DISK_BUDGET and own_disk)
            if idle or ((over or len(held) - position > MOST_ANALYSES) and workspace is not held[-1]):
                workspace.close(IDLE if idle else CROWDED)
                memory, disk = memory - own_memory, disk - own_disk

    def _size(self, workspace: Workspace) -> tuple[int, int]:
        """Bytes of memory and of disk, leaving out the first file, which every analysis shares."""
        sizes = [run.size for run in workspace.runs if run.source is None or run.source is not self._run.source]
        incoming = workspace.incoming[1].bytes if workspace.incoming else 0
        return sum(memory for memory, _ in sizes), sum(disk for _, disk in sizes) + incoming

    def _warm(self) -> None:
        with contextlib.suppress(SegmentationError):  # each analysis meets the error itself, and shows it
            self._run.finish()

    def _warmed(self) -> Run:
        self._warming.wait(None)
        return self._run


def _tidy_every_minute(reference: "weakref.ref[Sessions]") -> None:
    while sessions := reference():
        sessions.evict()
        del sessions
        time.sleep(60)
