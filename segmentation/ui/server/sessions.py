"""Every open analysis, each reachable only by its owner, within a budget of memory and disk."""

import contextlib
import gc
import threading
import time
import weakref
from collections.abc import Sequence
from functools import partial
from itertools import product

from segmentation.common.resources import SAMPLE_ORDERS
from segmentation.errors import SegmentationError
from segmentation.project.project import Project, files_of
from segmentation.project.running import Run
from segmentation.project.storage.remembering import Memory
from segmentation.project.storage.shops import DELETED, Shop, Shops
from segmentation.ui.state.jobs import Job
from segmentation.ui.state.workspace import Workspace

IDLE_HOURS = 8
MEMORY_BUDGET = 8 * 10**9
DISK_BUDGET = 20 * 10**9
MOST_ANALYSES = 200

_AGAIN = "Open your file again, and your choices come back."
GONE = f"This analysis is not open: the server was restarted, or the link is from another browser. {_AGAIN}"
IDLE = f"This analysis was closed after {IDLE_HOURS} hours without use."
CROWDED = "This analysis was closed to make room for newer ones."


class Sessions:
    def __init__(self, files: Sequence[str] = ()) -> None:
        self.shops = Shops()
        self.shops.tidy()
        self._given = files_of(files)
        self._first = Run(Project(sources=self._given or files_of(SAMPLE_ORDERS)))
        self._warming: Job[None] | None = None
        self._open: dict[tuple[str, str], Workspace] = {}
        self._lock = threading.Lock()
        if self._given or not self.shops.all():
            self._warm()
        threading.Thread(target=_tidy_every_minute, args=(weakref.ref(self),), daemon=True).start()

    def start(self, workspace: Workspace, shop_id: str | None = None) -> None:
        """Open the shop in the address, or else the files that the server was given, the last shop or the sample."""
        shops = workspace.shops
        if shops and shop_id:
            workspace.open_shop(shops.get(shop_id))
        elif shops and not self._given and (kept := shops.all()):
            workspace.open_shop(kept[0])
        else:
            workspace.open(self._first.project.sources)

    def get(self, owner: str, analysis: str, *, keeps: bool) -> Workspace:
        """An id that this owner does not have gives an empty analysis that says so, never the sample.

        `keeps` is whether the visitor came through the start link.
        """
        with self._lock:
            workspace = self._open.get((owner, analysis))
            if workspace and workspace.shops and not keeps:
                owner, workspace = "", None
            if not workspace:
                workspace = self._open[owner, analysis] = Workspace(owner, self._shared)
                workspace.tell(GONE)
            workspace.used, workspace.shops = time.monotonic(), self.shops if keeps else None
            return workspace

    def delete(self, shop: Shop, asking: Workspace) -> None:
        """Delete a kept shop, and whatever the tabs that show it hold of it."""
        digests, owners = shop.digests(), {asking.owner, shop.kept_by}
        shop.delete()
        for owner, exports in product(owners, range(1, len(digests) + 1)):  # what was chosen before it was kept
            Memory(owner).forget(digests[:exports])
        for workspace in list(self._open.values()):
            if workspace.shop == shop and workspace is not asking:
                Job(partial(workspace.close, DELETED))  # it may be waiting for the lock of the tab that asks
        if asking.shop == shop:
            asking.close(DELETED)
            self.start(asking)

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
                workspace.close(f"{IDLE if idle else CROWDED} {_fate(workspace)}")
                gc.collect()  # an analysis whose parts refer to one another would keep its files until some later time
                memory, disk = memory - own_memory, disk - own_disk

    def _size(self, workspace: Workspace) -> tuple[int, int]:
        """Bytes of memory and of disk, leaving out the first file, which every analysis shares."""
        sizes = [run.size for run in workspace.runs if run.source is None or run.source is not self._first.source]
        incoming = workspace.incoming[1].bytes if workspace.incoming else 0
        return sum(memory for memory, _ in sizes), sum(disk for _, disk in sizes) + incoming

    def _shared(self, project: Project) -> list[Run]:
        """Runs on the very same files: the first one, and those of other tabs on one kept shop."""
        if project.sources == self._first.project.sources:
            self._warm().wait(None)
            return [self._first]
        shown = [workspace.shown for workspace in list(self._open.values())]
        return [run for run in shown if run and run.project.sources == project.sources]

    def _warm(self) -> Job[None]:
        def finish() -> None:
            with contextlib.suppress(SegmentationError):  # each analysis meets the error itself, and shows it
                self._first.finish()

        with self._lock:
            self._warming = self._warming or Job(finish)
            return self._warming


def _fate(workspace: Workspace) -> str:
    """What becomes of the data of an analysis that is closed."""
    if workspace.shop:
        return "The shop is still kept."
    uploaded = all(file.folder for run in workspace.runs for file in run.project.sources)
    return f"Its data is deleted. {_AGAIN}" if uploaded else _AGAIN


def _tidy_every_minute(reference: "weakref.ref[Sessions]") -> None:
    while sessions := reference():
        sessions.evict()
        del sessions
        time.sleep(60)
