"""Measures the processor time of a call, and cuts it short if it runs away."""

import signal
import time


class _Overrun(BaseException):
    """Not an `Exception`, which a hook would swallow."""


def _interrupt(*_):
    raise _Overrun


def seconds(job, limit):
    """Return the seconds that a job takes, or infinity if it needs more than `limit`."""
    signal.signal(signal.SIGVTALRM, _interrupt)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, limit)
        try:
            start = time.thread_time()
            job()
            return time.thread_time() - start
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except _Overrun:
        return float("inf")
