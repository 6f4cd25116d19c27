"""A hard stop for very large questions.

Methods watch the clock themselves. But on thousands of variables, even reading the premises or
checking a certificate can take seconds, and neither looks at a clock.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from types import FrameType

from cieq.search.budget import OutOfTime, time_limit

_GRACE, _RETRY = 0.5, 0.05  # seconds


def _stop(_: int, frame: FrameType | None) -> None:
    # An import that is cut short can leave a library broken for the rest of the run.
    while frame and "importlib" not in frame.f_code.co_filename:
        frame = frame.f_back
    if frame is None:
        raise OutOfTime


@contextmanager
def backstop(deadline: float) -> Iterator[None]:
    """Raise OutOfTime soon after the deadline, where the process's timer is there and is free."""
    usable = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    if not usable or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return
    before = signal.signal(signal.SIGALRM, _stop)
    try:
        signal.setitimer(
            signal.ITIMER_REAL, time_limit(max(deadline - perf_counter(), 1e-3)) + _GRACE, _RETRY
        )
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
