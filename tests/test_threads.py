from contextlib import ExitStack

from threadpoolctl import threadpool_info, threadpool_limits

from segmentation.common.threads import one_thread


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
