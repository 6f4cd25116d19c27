"""Starts for Newton's method on large tables, from gradient descent on informations.

A step costs about as much as the table has cells, where Newton's costs the cube of that. Spare
values remove many local minima. A premise that stays broken gains weight, which removes others.
"""

from collections.abc import Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray

from cieq.kernel.entropy import information
from cieq.kernel.statements import Independence
from cieq.refuters.newton import Floats
from cieq.search.task import Search

Singles = NDArray[np.float32]

_STEPS, _BATCH_CELLS, _MAX_SIGNS = 500, 16_000, 2_000_000
_RATE, _MOMENTUM, _MEMORY = 0.1, 0.9, 0.99  # Adam's
_REWEIGHTING = 0.05
_PROMISING = 0.15  # the premises' information, as a part of the goal's
_ABSENT = 1e-3


def _signs(shape: Sequence[int], statement: Independence) -> Singles:
    """Its information is these times p log p. One more value on an axis stands for "any"."""
    signs = np.zeros([size + 1 for size in shape], np.float32)
    for mask, sign in information(*statement):
        signs[tuple(slice(n) if mask >> v & 1 else n for v, n in enumerate(shape))] -= sign
    return signs.ravel()


def _along_axes(matrices: Sequence[Singles], tables: Singles) -> Singles:
    """Multiply each axis by its matrix. Each column of `tables` is a flattened table."""
    batch, before = tables.shape[-1], 1
    for matrix in matrices:
        tables = matrix @ tables.reshape(before, matrix.shape[1], -1)
        before *= len(matrix)
    return tables.reshape(-1, batch)


def descend(
    shape: Sequence[int],
    premises: Sequence[Independence],
    goal: Independence,
    floor: float,
    noise: np.random.Generator,
) -> Search[Floats | None]:
    """The roots of the weights, in the best table of a batch, if it comes near a solution."""
    cells = prod([size + 1 for size in shape])
    if cells * len(premises) > _MAX_SIGNS:
        return None
    batch = max(2, _BATCH_CELLS // cells)
    work = 80 + cells * batch * (0.01 + len(premises) / 4000)
    yield work + 30 * len(premises)
    signs = np.array([_signs(shape, s) for s in (goal, *premises)])
    summing = [np.vstack([np.eye(n), np.ones(n)]).astype(np.float32) for n in shape]
    spreading = [matrix.T.copy() for matrix in summing]
    roots = noise.lognormal(0, 1, (prod(shape), batch)).astype(np.float32)
    mean, square = np.zeros_like(roots), np.zeros_like(roots)
    weights = np.ones((len(signs), batch), np.float32)
    wanted = np.exp(noise.uniform(np.log(0.005), np.log(0.15), batch))  # the goal's information
    for step in range(_STEPS):
        yield work
        roots /= np.linalg.norm(roots, axis=0)
        margins = _along_axes(summing, roots * roots + (floor + 1e-12))
        logs = np.log(margins)
        informations = np.abs(signs @ (margins * logs))
        broken, reached = informations[1:].sum(axis=0), informations[0] + 1e-6
        weights[1:] *= 1 + _REWEIGHTING * informations[1:] / (broken + 1e-4)
        weights[1:] /= weights[1:].mean(axis=0)
        weights[0] = -2 * np.maximum(np.sqrt(wanted / reached) - 1, 0)
        slope = _along_axes(spreading, logs * (signs.T @ weights))
        slope = roots * (slope - (weights * informations).sum(axis=0))
        mean += (1 - _MOMENTUM) * (slope - mean)
        square += (1 - _MEMORY) * (slope * slope - square)
        rate = _RATE * (1 - step / _STEPS) * (1 - _MEMORY ** (step + 1)) ** 0.5
        roots -= rate * mean / (np.sqrt(square) + 1e-7)
    scores = (broken + 1e-5) / reached
    if scores.min() > _PROMISING:
        return None
    best = np.abs(roots[:, scores.argmin()]).astype(float).reshape(shape)
    return np.maximum(best, _ABSENT) if floor else np.where(best > _ABSENT, best, 0)
