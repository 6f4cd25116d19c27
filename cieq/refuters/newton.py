"""Distributions in floats that satisfy the premises and miss the goal by a margin.

The unknowns are the square roots of the weights, so that a weight can reach 0 and not pass it.
Many starts take their Levenberg-Marquardt steps together, as the rows of one array.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cieq.kernel.statements import Independence, members
from cieq.search.task import Search

Floats = NDArray[np.float64]
Flags = NDArray[np.bool]

_SOLVED = 1e-9
_DAMPING, _PATIENCE, _PROGRESS = 0.05, 8, 0.8


class System:
    """p(xyz) = p(xz)·p(yz)/p(z) for the premises, on the cells where a table of roots is not 0.

    The first equation is the goal's, at the cell that breaks it most. There the left side must be
    the larger one. Some cell is like that whenever the goal fails.
    """

    def __init__(self, near: Floats, premises: Sequence[Independence], goal: Independence) -> None:
        self.shape, self.premises, self.goal = near.shape, premises, goal
        self._grid = np.indices(near.shape).reshape(near.ndim, -1).T
        present = near.ravel() > 0
        self.rows = self._grid[present]
        aims = self._cells(goal, present, redundant=True)
        xyz, xz, yz, z = (aims @ near.ravel()[present] ** 2).T + 1e-30
        sets = [aims[[np.argmax(xyz - xz * yz / z)]], *(self._cells(s, present) for s in premises)]
        # For each equation, the rows that make up its xyz, xz, yz and z.
        self.sets = _telling(np.concatenate(sets))

    def _codes(self, mask: int) -> NDArray[np.int64]:
        codes = np.zeros(len(self._grid), np.int64)
        for v in members(mask):
            codes = codes * self.shape[v] + self._grid[:, v]
        return codes

    def _cells(self, statement: Independence, present: Flags, redundant: bool = False) -> Flags:
        x, y, z = statement
        codes = np.array([self._codes(mask) for mask in (x | y | z, x | z, y | z, z)])
        _, cells = np.unique(codes[0], return_index=True)
        # The equations for the last value of a side follow from the others.
        for side in () if redundant else map(self._codes, (x, y)):
            cells = cells[side[cells] < side.max()]
        return np.asarray(codes.T[cells, :, None] == codes[:, present])

    def drop(self, absent: Flags) -> None:
        """Fix these weights at 0."""
        self.rows, self.sets = self.rows[~absent], _telling(self.sets[:, :, ~absent])

    def _linearised(self, roots: Floats, margins: Floats, floor: float) -> tuple[Floats, Floats]:
        """The residuals and their slopes."""
        count, _, size = self.sets.shape
        totals = self.sets.reshape(-1, size) @ (roots * roots + floor).T + 1e-30
        xyz, xz, yz, z = totals.reshape(count, 4, -1).transpose(1, 0, 2)
        x, y = xz / z, yz / z
        residuals = xyz - xz * y
        # Each residual counts in its own standard deviations, or rare cells would be neglected.
        scale = 0.25 / np.sqrt(z * x * (1 - x) * y * (1 - y) + 0.001)
        scale[0] *= residuals[0] < margins
        factors = np.stack([scale, -y * scale, -x * scale, x * y * scale], axis=2)
        slopes = factors @ self.sets
        slopes -= (residuals * scale)[:, :, None]  # the weights are scaled back to a sum of 1
        slopes *= 2 * roots
        residuals[0] -= margins
        return (residuals * scale).T, slopes.transpose(1, 0, 2)

    def solve(
        self, roots: Floats, margins: Floats, floor: float = 0
    ) -> Search[tuple[Floats, Floats]]:
        """The first starts to reach a solution, as roots and margins. A weight is root² + floor."""
        errors = np.full((_PATIENCE, len(roots)), np.inf)
        while len(roots):
            yield 120 + len(roots) * step_work(len(self.sets), len(self.rows))
            roots = roots / np.linalg.norm(roots, axis=1, keepdims=True)
            residuals, slopes = self._linearised(roots, margins, floor)
            error = np.linalg.norm(residuals, axis=1)
            if (solved := error < _SOLVED).any():
                return np.abs(roots[solved]), margins[solved]
            going = error < _PROGRESS * errors[0]
            errors = np.vstack([errors[1:], error])[:, going]
            steps = _steps(slopes[going], residuals[going, :, None], _DAMPING * error[going])
            roots, margins = roots[going] - steps[:, :, 0], margins[going]
        return roots, margins


def _telling(sets: Flags | Floats) -> Floats:
    """Without the premises' equations that all weights satisfy."""
    xyz, xz, yz, z = sets.sum(axis=2).T
    idle = (xyz == np.minimum(xz, yz)) & ((xyz == 0) | (z == np.maximum(xz, yz)))
    idle[0] = False
    return np.array(sets[~idle], float)


def _steps(slopes: Floats, residuals: Floats, damping: Floats) -> Floats:
    """Damped least squares, through the smaller of the two normal matrices."""
    _, equations, unknowns = slopes.shape
    across = slopes.transpose(0, 2, 1)
    ridge = damping[:, None, None] * np.eye(min(equations, unknowns))
    if equations < unknowns:
        return np.asarray(across @ np.linalg.solve(slopes @ across + ridge, residuals))
    return np.asarray(np.linalg.solve(across @ slopes + ridge, across @ residuals))


def step_work(equations: int, rows: int) -> float:
    """Of one step from one start."""
    return 3 + equations * rows * (0.012 + min(equations, rows) / 12_000)
