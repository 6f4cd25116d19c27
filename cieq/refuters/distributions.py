"""Distributions from a numerical search: solve in floats, thin out the rows, then make it exact."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from math import prod
from random import Random

import numpy as np

from cieq.kernel.statements import Independence, Not, members, union
from cieq.kernel.witnesses import Linear, Table
from cieq.refuters.newton import Floats, System, equation_count, step_work
from cieq.search.budget import Budget, OutOfWork
from cieq.search.equations import equations
from cieq.search.pinning import Pinning
from cieq.search.task import Search, Task
from cieq.search.weights import Weighting

_MAX_ROWS, _MAX_STEP_WORK = 512, 30_000
_BATCH_WORK = 1500  # of one step from all the starts
_ABSENT = 1e-7
_THINNINGS = 5  # in a row that drop nothing
_PINNINGS, _SIMPLE_TOTAL = 6, 200
_MARGIN, _SPREAD, _FLOOR = 0.005, 2, 0.05


class Sampler:
    """Random starts on tables of many shapes, for the core of a task."""

    def __init__(self, task: Task, goal: Independence) -> None:
        self.task, self.goal, self.size = task, goal, task.core.size
        self.random, self.noise = Random(0), np.random.default_rng(0)
        facts = task.core.facts
        # With full support, what an FD determines is constant.
        self.constant = union([x for x, y, _ in facts if x == y]) if task.positive else 0
        self.premises = [s for s in facts if s.left & ~self.constant and s.right & ~self.constant]

    def shapes(self) -> Iterator[list[int]]:
        """Two values each, and then more for ever more of the variables.

        Values matter most to the variables in conditions. Those of the others can be pooled.
        """
        least = [1 if self.constant >> v & 1 else 2 for v in range(self.size)]
        conditions = union([s.given for s in (*self.premises, self.goal)])
        growing = list(members(conditions & ~self.constant))
        yield least
        for v in growing:
            yield [size + (v == w) for w, size in enumerate(least)]
        for turn in count(16) if growing else ():
            more = self.random.choices(growing, k=self.random.randint(1, min(turn // 8, 6)))
            yield [size + more.count(v) for v, size in enumerate(least)]

    def search(self) -> Search[Table | None]:
        for shape in self.shapes():
            yield 20 + 5 * len(self.premises)
            rows = prod(shape)
            if (
                rows > _MAX_ROWS
                or (work := step_work(equation_count(shape, self.premises), rows)) > _MAX_STEP_WORK
            ):
                if max(shape) <= 2:
                    break
                continue
            yield 100 * len(self.premises) + work
            system = System(shape, self.premises, self.goal)
            starts = max(2, int(_BATCH_WORK / work))
            roots = self.noise.lognormal(0, _SPREAD / 2, (starts, rows))
            margins = _MARGIN * self.noise.lognormal(0, 0.5, starts)
            floor = _FLOOR / rows if self.task.positive else 0
            roots, margins = yield from system.solve(roots, margins, floor)
            if len(roots):
                point = roots[0]
                if not self.task.positive:
                    point = yield from self._thinned(system, point, margins[0])
                columns = [1 << v for v in range(self.size)]
                support = Table.of(self.size, columns, system.rows.tolist(), None)
                with suppress(OutOfWork):
                    weigh = partial(self._weighted, support, point * point + floor)
                    if table := (yield from self.task.bounded(weigh, 50_000, most=1e6)):
                        return table
        return None

    def _thinned(self, system: System, roots: Floats, margin: float) -> Search[Floats]:
        """Make the large weights larger and solve again, for as long as rows drop out.

        Few rows are easier to read, and their weights easier to make exact.
        """
        idle = 0
        while idle < _THINNINGS:
            powers = self.noise.uniform(1.2, 3, (4, 1))
            starts = roots**powers * self.noise.lognormal(0, 0.3, (4, len(roots)))
            found, _ = yield from system.solve(starts, np.full(4, margin))
            if len(found):
                roots = found[found.sum(axis=1).argmin()]
            idle += 1
            if (absent := roots * roots < _ABSENT).any():
                system.drop(absent)
                roots, idle = roots[~absent], 0
        return roots

    def _weighted(self, support: Table, near: Floats, budget: Budget) -> Table | None:
        """The rows with whole weights, as small as a few attempts give."""
        weighting = Weighting(self.size, support.rows, [*self.premises, Not(self.goal)])
        if not weighting.possible():
            return None
        if weights := weighting.fit(budget) or weighting.approximate(budget, attempts=0):
            return Table(self.size, support.rows, weights)
        denied = [equations(support, [self.goal])] if weighting.denied else []
        pinning = Pinning(len(near), equations(support, self.premises), denied, budget)
        best, total = None, 0
        try:
            for _ in range(_PINNINGS):
                weights = pinning.attempt(near.tolist(), weighting.random)
                if weights and min(weights) > 0 and (not best or sum(weights) < total):
                    table = Table(self.size, support.rows, weights)
                    if table.violates(self.goal) and all(map(table.satisfies, self.premises)):
                        best, total = table, sum(weights)
                if best and total <= _SIMPLE_TOTAL:
                    break
        except OutOfWork:
            if not best:
                raise
        return best


def distribution(task: Task) -> Search[Table | Linear | None]:
    yield 5 * len(task.facts)
    core = task.core
    assert isinstance(core.goal, Independence)
    sampler = Sampler(task, core.goal)
    if not (core.goal.left & ~sampler.constant and core.goal.right & ~sampler.constant):
        return None
    table = yield from sampler.search()
    return table and core.lift_witness(table, task.width)
