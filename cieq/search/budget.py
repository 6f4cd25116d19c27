"""Budgets of work. Work is counted, so that runs repeat; the clock is only a backstop."""

from time import perf_counter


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
