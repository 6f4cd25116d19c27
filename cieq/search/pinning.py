"""Exact weights from Newton's method.

Rounding a numerical solution would break the equations. Instead, ratios such as a : c in
a·d = b·c are pinned to simple fractions one by one, and the rest is solved again after each.
Pins are linear, so once they leave a single line, exact elimination gives the weights.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import exp, gcd, log
from random import Random

import numpy as np
from numpy.typing import NDArray

from cieq.kernel.statements import members
from cieq.search.budget import Budget
from cieq.search.equations import Equation

Floats = NDArray[np.float64]
Forms = NDArray[np.int_]  # each row numbers four sets of rows, and stands for log(a·d / b·c)

_SOLVED = 1e-12
_VIOLATED = 1e-3
_SPREAD = 14  # logarithms further apart than this are on their way to a weight of 0
_GRID = 20_000


def _indicators(sets: Sequence[int], size: int) -> Floats:
    return np.array([[s >> i & 1 for i in range(size)] for s in sets], float).reshape(-1, size)


def _odds(forms: Forms, logarithms: Floats) -> Floats:
    a, b, c, d = logarithms[forms.T]
    return np.asarray(a + d - b - c)


def small_integers(
    size: int, wanted: Sequence[Equation], denied: Sequence[Sequence[Equation]], budget: Budget
) -> list[int] | None:
    """The lightest solution among all weights up to a small bound."""
    top = min(int(_GRID ** (1 / size)), 9)
    if top < 2:
        return None
    budget.spend(top**size / 10 + 20 * len(wanted))
    grid = np.indices([top] * size, float).reshape(size, -1) + 1

    def holds(equation: Equation) -> NDArray[np.bool]:
        a, b, c, d = _indicators(equation[:4], size) @ grid
        return np.asarray(a * d == b * c)

    for equation in wanted:
        grid = grid[:, holds(equation)]
    for group in denied:
        grid = grid[:, ~np.all([holds(equation) for equation in group], axis=0)]
    return [int(weight) for weight in grid[:, grid.sum(axis=0).argmin()]] if grid.size else None


class Pinning:
    """Weights that solve the wanted equations and break one of each denied group.

    A point holds the logarithms of the weights, which keeps them positive.
    """

    def __init__(
        self,
        size: int,
        wanted: Sequence[Equation],
        denied: Sequence[Sequence[Equation]],
        budget: Budget,
    ) -> None:
        self.size, self.equations, self.budget = size, wanted, budget
        sets = [s for group in (wanted, *denied) for e in group for s in e[:4]]
        self.index = {s: k for k, s in enumerate(dict.fromkeys(sets + self._singles()))}
        budget.spend(len(self.index) * size / 10)
        self.sets = _indicators(list(self.index), size)
        self.wanted = self._forms(e[:4] for e in wanted)
        self.denied = [self._forms(e[:4] for e in group) for group in denied]

    def _singles(self) -> list[int]:
        return [1 << i for i in range(self.size)]

    def _forms(self, quadruples: Iterable[Sequence[int]]) -> Forms:
        return np.array([[self.index[s] for s in q] for q in quadruples], int).reshape(-1, 4)

    def _newton(self, point: Floats, forms: Forms, values: Floats) -> Floats | None:
        errors: list[float] = []
        while np.ptp(point) < _SPREAD:
            self.budget.spend(90 + len(forms) * self.size * (1 + self.size / 50) / 100)
            weights = np.exp(point - point.max())
            totals = self.sets @ weights
            residual = _odds(forms, np.log(totals)) - values
            errors.append(float(np.linalg.norm(residual)))
            if errors[-1] < _SOLVED:
                gaps = (np.abs(_odds(group, np.log(totals))).max() for group in self.denied)
                return point if all(gap > _VIOLATED for gap in gaps) else None
            if len(errors) > 4 and errors[-1] > errors[-5] / 2:
                break
            slopes = _odds(forms, self.sets * weights / totals[:, None])
            damping = np.eye(self.size) * (errors[-1] ** 2 / 100 + 1e-13)
            step = np.linalg.solve(slopes.T @ slopes + damping, slopes.T @ residual)
            point = point - step / max(1, np.abs(step).max())
        return None

    def attempt(self, start: Sequence[float], random: Random) -> list[int] | None:
        """Whole weights near a solution near the start. The caller checks them."""
        forms, values = self.wanted, np.zeros(len(self.wanted))
        point = self._newton(np.log(start), forms, values)
        if point is None:
            return None
        space = [[int(i == j) for j in range(self.size)] for i in range(self.size)]
        for above, below in self._ratios(random):
            if len(space) == 1:
                break
            form = self._forms([(above, below, 1, 1)])
            for odds in _simple_fractions(exp(_odds(form, np.log(self.sets @ np.exp(point)))[0])):
                pinned = np.vstack([forms, form]), np.append(values, log(odds))
                if (moved := self._newton(point, *pinned)) is not None:
                    self.budget.spend(len(space) * self.size / 5)
                    smaller = _restricted(space, above, below, odds)
                    if len(smaller) < len(space):
                        space, point, (forms, values) = smaller, moved, pinned
                    break
        return [abs(weight) for weight in space[0]] if len(space) == 1 else None

    def _ratios(self, random: Random) -> list[tuple[int, int]]:
        """The odds in the equations, statement by statement, and then those of single rows."""
        rank = {e.statement: (random.random(), random.random() < 0.5) for e in self.equations}
        ratios = []
        for a, b, c, d, statement in sorted(self.equations, key=lambda e: rank[e.statement]):
            ratios += [(a, b), (c, d)] if rank[statement][1] else [(a, c), (b, d)]
        first, *rest = self._singles()
        return list(dict.fromkeys([*ratios, *product(rest, [first])]))


def _simple_fractions(odds: float) -> Iterator[Fraction]:
    """The fraction that earlier pins seem to force, if any, and then ever closer simple ones."""
    share = Fraction(odds / (1 + odds))
    forced = share.limit_denominator(20_000)
    shares = [forced] if abs(forced - share) < 10 * _SOLVED else []
    shares += [share.limit_denominator(bound) for bound in (3, 6, 15, 60, 400)]
    return (s / (1 - s) for s in dict.fromkeys(shares) if 0 < s < 1)


def _restricted(space: list[list[int]], above: int, below: int, odds: Fraction) -> list[list[int]]:
    """A basis of the weights in the space on which two sets of rows have these odds."""
    tops, bottoms = list(members(above)), list(members(below))
    errors = [
        odds.denominator * sum(v[i] for i in tops) - odds.numerator * sum(v[i] for i in bottoms)
        for v in space
    ]
    pivot = next((k for k, error in enumerate(errors) if error), None)
    if pivot is None:
        return space
    basis = []
    for k, (vector, error) in enumerate(zip(space, errors, strict=True)):
        if k != pivot:
            mix = [errors[pivot] * x - error * y for x, y in zip(vector, space[pivot], strict=True)]
            divisor = gcd(*mix)
            basis.append([x // divisor for x in mix])
    return basis
