"""Formulas for Z3's SAT solver, and a fair way to work on several of them."""

from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from itertools import count
from math import inf
from random import Random
from typing import NamedTuple, TypeVar

from cieq.kernel.codes import Linear
from cieq.kernel.witnesses import Table
from cieq.search import smt
from cieq.search.budget import Budget, OutOfWork
from cieq.search.task import Search, Task

T = TypeVar("T")

_MAX_CLAUSES = 120_000  # Z3 reads a formula without a look at the clock
_WORK_PER_CLAUSE = 15


class Formula:
    """Clauses over variables that count from 1. A negative number is a negated variable."""

    def __init__(self) -> None:
        self.clauses: list[list[int]] = []
        self._count = 0
        self._gates: dict[frozenset[int], int] = {}

    def variable(self) -> int:
        self._count += 1
        return self._count

    def require(self, *literals: int) -> None:
        """At least one of the literals is true. Raises OutOfWork when the formula is too large."""
        if len(self.clauses) >= _MAX_CLAUSES:
            raise OutOfWork
        self.clauses.append(list(literals))

    def any(self, literals: Iterable[int]) -> int:
        """A literal that is true exactly when one of these is."""
        inputs = frozenset(literals)
        if len(inputs) == 1:
            return min(inputs)
        if inputs not in self._gates:
            gate = self._gates[inputs] = self.variable()
            self.require(-gate, *inputs)
            self.clauses += [[gate, -literal] for literal in inputs]
        return self._gates[inputs]

    def all(self, literals: Iterable[int]) -> int:
        return -self.any([-literal for literal in literals])

    def each(self, items: Iterable[T], add: Callable[[T], object]) -> Search[None]:
        """Add the clauses of each item, with pauses."""
        for item in items:
            before = len(self.clauses)
            add(item)
            yield 5 + 2 * (len(self.clauses) - before)


class Encoding(NamedTuple):
    formula: Formula
    decode: Callable[[set[int]], Table | Linear]  # from the true variables, to a core's witness


Builder = Callable[[], Search[Encoding]]


def first_model(
    task: Task, builders: Iterable[Builder], most: float = inf
) -> Search[Table | Linear | None]:
    """A witness from any of the encodings, which come in order of size.

    Showing that a small one has no model can take far longer than solving a larger one. So one
    that runs out of work waits for the next few, and returns with twice as much, up to `most`.
    It is built anew each time, which keeps just one formula in memory.
    """
    waiting: list[tuple[float, int, Builder]] = []
    fresh, largest = iter(builders), 0.0
    for turn in count():
        if waiting and waiting[0][0] <= largest:
            work, _, build = heappop(waiting)
        elif new := next(fresh, None):
            work, build = 0, new
        elif waiting:
            largest = inf
            continue
        else:
            break
        try:
            formula, decode = yield from build()
        except OutOfWork:
            fresh = iter(())
            continue
        work = work or 10_000 + _WORK_PER_CLAUSE * len(formula.clauses)
        largest = max(largest, work)
        yield work
        # Z3's time on one formula varies a hundredfold with the order of the clauses.
        Random(turn).shuffle(formula.clauses)
        try:
            model = smt.satisfy(formula.clauses, Budget(work, task.deadline))
        except OutOfWork:
            if work < most:
                heappush(waiting, (2 * work, turn, build))
            continue
        witness = model is not None and task.core.lift_witness(decode(model), task.width)
        if witness and task.theory.admits(witness):
            return witness
    return None
