"""From a solution in floats to a small exact table: drop rows, even out the rest, then pin."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import numpy as np

from cieq.kernel.statements import Not
from cieq.kernel.witnesses import Table
from cieq.refuters.newton import Floats, System
from cieq.search.budget import Budget, OutOfWork
from cieq.search.equations import equations
from cieq.search.pinning import Pinning
from cieq.search.task import Search
from cieq.search.weights import Weighting

T = TypeVar("T")

_ABSENT, _SMALL = 1e-5, 0.01  # a root that counts as 0, and one that is worth trying as 0
_STARTS, _THINNINGS, _EVENINGS = 4, 5, 5
_PINNINGS, _PINNING_WORK = 3, 150_000
_SIMPLE_TOTAL = 200  # of whole weights that need no second attempt


def thinned(
    system: System, roots: Floats, margin: float, noise: np.random.Generator
) -> Search[Floats]:
    """Make the large weights larger and solve again, for as long as rows drop out of the system.

    Few rows are easier to read, and their weights easier to make exact.
    """
    idle = 0
    while idle < _THINNINGS:
        powers = noise.uniform(1.2, 3, (_STARTS, 1))
        starts = roots**powers * noise.lognormal(0, 0.3, (_STARTS, len(roots)))
        # Newton's method is slow to reach 0, but it never moves a root away from there.
        starts[0] = roots * (roots > _SMALL * noise.uniform(0.2, 3))
        starts[1] = roots * (np.arange(len(roots)) != noise.integers(len(roots)))
        if starts[0].all():
            starts = starts[1:]
        found, _ = yield from system.solve(starts, np.full(len(starts), margin))
        if len(found):
            roots = found[found.sum(axis=1).argmin()]
        idle += 1
        if (absent := roots < _ABSENT).any():
            system.drop(absent)
            roots, idle = roots[~absent], 0
    return roots


def evened(
    system: System, roots: Floats, margin: float, noise: np.random.Generator
) -> Search[Floats]:
    """A solution with more equal weights, whose ratios are nearer to simple fractions."""
    for _ in range(_EVENINGS):
        starts = roots ** noise.uniform(0, 0.8, (_STARTS, 1))
        found, _ = yield from system.solve(starts, np.full(_STARTS, margin))
        candidates = np.vstack([roots, found])
        roots = candidates[np.log(candidates + _ABSENT).sum(axis=1).argmax()]
    return roots


def _briefly(call: Callable[[Budget], T], deadline: float) -> Search[T | None]:
    """A short call that cannot pause, and is paid for afterwards."""
    budget, outcome = Budget(_PINNING_WORK, deadline), None
    with suppress(OutOfWork):
        outcome = call(budget)
    yield _PINNING_WORK - budget.work
    return outcome


def exact(system: System, near: Floats, deadline: float) -> Search[Table | None]:
    """The system's rows with whole weights, as small as a few attempts give."""
    width, premises, goal = len(system.shape), system.premises, system.goal
    support = Table.of(width, [1 << v for v in range(width)], system.rows.tolist(), None)
    rows = support.rows
    yield 5 * len(rows) * len(premises)
    weighting = Weighting(width, rows, [*premises, Not(goal)])
    if not weighting.possible():
        return None
    small = yield from _briefly(lambda b: weighting.fit(b) or weighting.approximate(b, 0), deadline)
    if small:
        return Table(width, rows, small)
    wanted = equations(support, premises)
    denied = [equations(support, [goal])] if weighting.denied else []

    def pinned(budget: Budget) -> list[int] | None:
        return Pinning(len(rows), wanted, denied, budget).attempt(near.tolist(), weighting.random)

    found: list[list[int]] = []
    for attempt in range(_PINNINGS):
        if weights := (yield from _briefly(pinned, deadline)):
            table = Table(width, rows, weights)
            if min(weights) > 0 and table.violates(goal) and all(map(table.satisfies, premises)):
                found.append(weights)
        if found and min(map(sum, found)) <= _SIMPLE_TOTAL * 10**attempt:
            break
    return Table(width, rows, min(found, key=sum)) if found else None
