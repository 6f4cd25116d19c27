"""Distributions from a numerical search: random starts on tables of many shapes.

The shape matters more than the start. Most counter-examples need a third or fourth value for one
or two variables, and nothing in the question says which.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from math import prod
from random import Random

import numpy as np
from threadpoolctl import ThreadpoolController

from cieq.kernel.codes import Linear
from cieq.kernel.statements import Independence, members, union
from cieq.kernel.witnesses import Table
from cieq.refuters.descent import descend
from cieq.refuters.newton import Floats, System, step_work
from cieq.refuters.rounding import evened, exact, thinned
from cieq.search.task import Search, Task

_MAX_AXES, _MAX_CELLS, _MAX_STEP_WORK = 30, 1024, 30_000
_BATCH_WORK = 1500  # of one step from all the starts
_MARGIN = 0.004  # by which the goal must fail. Limits that break it ever less are no use.
_FLOOR = 0.05  # under `positive`, each weight is at least this part of the mean
_DESCENT_SPREAD = 0.05  # of the logarithms of Newton's starts
_MAX_VALUES = 7  # beyond two for each variable
_SPLITS, _SPLIT_SPREAD, _SPLIT_FILL = 10, 0.3, 0.02
_LIBRARIES = ThreadpoolController()


class Sampler:
    """The search on the core of a task."""

    def __init__(self, task: Task, goal: Independence) -> None:
        self.task, self.goal, self.size = task, goal, task.core.size
        self.random, self.noise = Random(0), np.random.default_rng(0)
        facts = task.core.facts
        # With full support, what an FD determines is constant.
        self.live = ~union([x for x, y, _ in facts if x == y and task.positive])
        self.premises = [s for s in facts if s.left & self.live and s.right & self.live]
        self.least = [1 + (self.live >> v & 1) for v in range(self.size)]
        # A variable in no condition needs only two values, since pooling them keeps the premises.
        conditions = union([s.given for s in (*self.premises, goal)])
        self.growing = list(members(conditions & self.live))

    def _plan(self) -> Iterator[tuple[list[int], bool]]:
        """The variables that get one more value, once per mention, and whether to descend first."""
        random, growing = self.random, self.growing
        yield [], False
        yield from (([v], False) for v in growing)
        for turn in count() if growing else ():
            most = min(2 + turn // 2, _MAX_VALUES)
            yield random.choices(growing, k=random.randint(0, most)), False
            if random.random() < 0.3:
                yield random.choices(growing, k=random.randint(1, _MAX_VALUES)), True
            else:
                yield growing + random.sample(growing, random.randint(0, len(growing))), True

    def _work(self, shape: Sequence[int], rows: int) -> float | None:
        """Of one Newton step, or None when that is too much."""

        def size(mask: int) -> int:
            return prod([shape[v] for v in members(mask)])

        equations = sum([(size(x) - 1) * (size(y) - 1) * size(z) for x, y, z in self.premises])
        work = step_work(1 + equations, rows)
        return work if work <= _MAX_STEP_WORK else None

    def search(self) -> Search[Table | None]:
        x, y, _ = self.goal
        fits = self.size <= _MAX_AXES and prod(self.least) <= _MAX_CELLS
        for more, descent in self._plan() if fits and x & self.live and y & self.live else ():
            yield 20 + self.size
            shape = [size + more.count(v) for v, size in enumerate(self.least)]
            if prod(shape) <= _MAX_CELLS and (table := (yield from self._solve(shape, descent))):
                return table
        return None

    def _solve(self, shape: Sequence[int], descent: bool) -> Search[Table | None]:
        near: Floats | None = np.ones(shape)
        if descent:
            floor = self._floor(prod(shape))
            near = yield from descend(shape, self.premises, self.goal, floor, self.noise)
        if near is None:
            return None
        found = yield from self._attempt(near, _DESCENT_SPREAD if descent else 1)
        return (yield from self._widened(found)) if isinstance(found, np.ndarray) else found

    def _floor(self, cells: int) -> float:
        return _FLOOR / cells if self.task.positive else 0

    def _widened(self, roots: Floats) -> Search[Table | None]:
        """No rational point was found near this solution. Splitting a value gives it more room."""
        for v in self.random.choices(self.growing, k=_SPLITS) if self.growing else ():
            values = [*range(roots.shape[v]), self.random.randrange(roots.shape[v])]
            found = yield from self._attempt(roots.take(values, v) + _SPLIT_FILL, _SPLIT_SPREAD)
            if isinstance(found, Table):
                return found
            if found is not None and self.random.random() < 0.5:
                roots = found
        return None

    def _attempt(self, near: Floats, spread: float) -> Search[Table | Floats | None]:
        """From starts around these roots: a table, or else the roots of a solution in floats."""
        yield 20 + 5 * len(self.premises)
        roots = near[near > 0]
        if near.size > _MAX_CELLS or not (work := self._work(near.shape, len(roots))):
            return None
        yield 100 * len(self.premises) + work
        system = System(near, self.premises, self.goal)
        starts = max(2, int(_BATCH_WORK / work))
        roots = roots * self.noise.lognormal(0, spread, (starts, len(roots)))
        margins = _MARGIN * self.noise.lognormal(0, 0.7, starts)
        floor = self._floor(near.size)
        roots, margins = yield from system.solve(roots, margins, floor)
        if not len(roots):
            return None
        roots, margin = np.sqrt(roots[0] ** 2 + floor), margins[0]
        if not self.task.positive:
            roots = yield from thinned(system, roots, margin, self.noise)
        roots = yield from evened(system, roots, margin, self.noise)
        if table := (yield from exact(system, roots**2, self.task.deadline)):
            return table
        solution = np.zeros(near.shape)
        solution[tuple(system.rows.T)] = roots
        return solution


def distribution(task: Task) -> Search[Table | Linear | None]:
    yield 5 * len(task.theory.facts)
    core = task.core
    assert isinstance(core.goal, Independence)
    np.empty(3_000_000)  # once glibc has freed a large block, it keeps the pages of smaller ones
    search = Sampler(task, core.goal).search()
    try:
        while True:
            # On matrices this small, threads cost time, and make the result depend on their number.
            with _LIBRARIES.limit(limits=1, user_api="blas"):
                work = next(search)
            yield work
    except StopIteration as stop:
        return core.lift_witness(stop.value, task.width) if stop.value else None
