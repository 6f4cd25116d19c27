"""Budgets of work. Work is counted, so that runs repeat; the clock is only a backstop."""

from time import perf_counter

from cieq.errors import InputError

_FOREVER = 1e6  # seconds; solvers take their limit as a 32-bit count of milliseconds


def time_limit(timeout: object) -> float:
    """A user's time limit, in seconds that every solver can take."""
    if not isinstance(timeout, int | float) or not timeout > 0:
        raise InputError(f"the time limit is {timeout!r}", None, "give a number of seconds above 0")
    return min(timeout, _FOREVER)


class OutOfWork(Exception):
    """The method may succeed with a larger budget."""


class OutOfTime(Exception):
    """The goal's time limit has passed."""


class Budget:
    """A unit of work is about a microsecond on a current processor."""

    def __init__(self, work: float, deadline: float) -> None:
        self.work, self.deadline = work, deadline  # the deadline is a perf_counter() value

    def spend(self, work: float) -> None:
        self.work -= work
        if perf_counter() > self.deadline:
            raise OutOfTime
        if self.work < 0:
            raise OutOfWork

    @property
    def seconds(self) -> float:
        """The time that is left, for a solver's own limit."""
        return max(self.deadline - perf_counter(), 0.001)
