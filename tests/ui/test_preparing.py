import threading

from segmentation.analyses.forecast.section import tested_for as trial_of
from segmentation.common import progress
from segmentation.errors import Cancelled
from segmentation.ui.state import preparing, screen


def test_what_was_prepared_needs_no_more_queries(shop, monkeypatch):
    monkeypatch.setattr(preparing, "FEWEST", 0)
    for step in preparing.steps(shop):
        step()
    monkeypatch.setattr(shop.data.orders.database, "_query", None)
    assert trial_of(shop).has_signal
    assert shop.data.lines.revenue.sum() > 0


def test_a_change_stops_the_preparing_which_then_starts_again(visit, monkeypatch):
    started, stopped = threading.Semaphore(0), threading.Semaphore(0)

    def step():
        stop = threading.Event()
        try:
            with progress.interruptible(stop.set):
                started.release()
                stop.wait(30)
        except Cancelled:
            stopped.release()
            raise

    monkeypatch.setattr(screen, "QUIET_SECONDS", 0)
    monkeypatch.setattr(preparing, "steps", lambda result: [step] * (result.k != 2))
    analyst = visit()
    for k in ("3", "2"):
        assert started.acquire(timeout=30)
        analyst.change("k", k)
        assert stopped.acquire(timeout=30)
    assert not analyst.says("message")
