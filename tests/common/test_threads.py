import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from segmentation.common import progress
from segmentation.common.database import Database
from segmentation.common.threads import one_thread, shared_property, side_by_side
from segmentation.errors import Cancelled


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_holds_until_the_last_of_overlapping_callers_leaves():
    with one_thread():
        assert blas_threads() == {1}
    with threadpool_limits(2), ExitStack() as second:
        with one_thread():
            second.enter_context(one_thread())
        assert blas_threads() == {1}
        second.close()
        assert blas_threads() == {2}


def test_a_shared_property_is_worked_out_once_and_again_after_a_failure():
    calls = []

    class Slow:
        @shared_property
        def value(self):
            calls.append(time.sleep(0.02))
            return 6 // (len(calls) - 1)

    slow = Slow()
    with pytest.raises(ZeroDivisionError):
        assert slow.value
    assert side_by_side(lambda _: slow.value, range(4)) == [6] * 4


def test_work_side_by_side_can_be_cancelled():
    with progress.reporting_to(progress.Progress(cancelled=True)), pytest.raises(Cancelled):
        side_by_side(lambda _: progress.step("Going on", 0), range(2))


def test_a_table_goes_after_its_owner():
    database, first, second = Database(), set(), set()
    database.table_for(first, "SELECT 1")
    del first
    kept = database.table_for(second, "SELECT 2")
    assert database.column("SHOW TABLES") == [kept]


def test_another_thread_than_the_first_can_lift_the_limit():
    with threadpool_limits(2), ThreadPoolExecutor(1) as other, ExitStack() as first:
        other.submit(first.enter_context, one_thread()).result()
        assert blas_threads() == {1}
        first.close()
        assert blas_threads() == {2}
