"""Exact sums of products of large integer arrays.

An array of fewer than `SMALL` cells holds Python integers. A larger one may hold machine
integers, when a bound shows that they cannot overflow.
"""

from collections.abc import Sequence
from math import gcd, prod

import numpy as np

from cieq.networks.factor import Array

SMALL = 2000  # a step with fewer products is not worth preparing
_REUSE = 4  # products for each cell, from which it pays to inspect the cells first
_MAX_JOINED, _MAX_SCANNED = 1 << 21, 1 << 27  # these bound the memory of a sparse product


def cell_bytes(bits: int) -> int:
    """What CPython takes for a pointer to an integer, and for the integer."""
    return 40 + bits * 4 // 30


def contract(subscripts: str, arrays: Sequence[Array]) -> tuple[Array, int]:
    """`numpy.einsum` of one or two arrays, over a common divisor, and that divisor."""
    inputs, output = subscripts.split("->")
    if len(arrays) == 1:
        return _sum_onto(arrays[0].astype(object, copy=False), inputs, output)[0], 1
    left, right = inputs.split(",")
    a, left = _sum_onto(arrays[0], left, "".join([v for v in left if v in right or v in output]))
    b, right = _sum_onto(arrays[1], right, "".join([v for v in right if v in left or v in output]))
    size = dict(zip(left + right, a.shape + b.shape, strict=True))
    both = [v for v in left if v in right]
    batch, inner = [v for v in both if v in output], [v for v in both if v not in output]
    rows, columns = [v for v in left if v not in right], [v for v in right if v not in left]

    def matrices(array: Array, scope: str, *groups: list[str]) -> Array:
        axes = [scope.index(v) for group in groups for v in group]
        return array.transpose(axes).reshape([prod([size[v] for v in group]) for group in groups])

    result, divisor = _matmul(
        matrices(a, left, batch, rows, inner), matrices(b, right, batch, inner, columns)
    )
    if result.size < SMALL:
        result = result.astype(object, copy=False)
    scope = batch + rows + columns
    return result.reshape([size[v] for v in scope]).transpose([*map(scope.index, output)]), divisor


def _sum_onto(array: Array, scope: str, kept: str) -> tuple[Array, str]:
    if kept != scope:
        array = np.asarray(np.einsum(f"{scope}->{kept}", array.astype(object, copy=False)), object)
    return array, kept


def _matmul(a: Array, b: Array) -> tuple[Array, int]:
    """The products of two stacks of matrices, over a common divisor, and that divisor."""
    products = a.size * b.shape[2]
    if a.dtype == b.dtype == object and products < _REUSE * (a.size + b.size):
        return a @ b, 1
    (a, a_divisor, a_top), (b, b_divisor, b_top) = _reduced(a), _reduced(b)
    divisor = a_divisor * b_divisor
    if 0 < a_top * b_top * a.shape[2] < 1 << 63:
        return a.astype(np.int64, copy=False) @ b.astype(np.int64, copy=False), divisor
    in_a, in_b = a.astype(bool), b.astype(bool)
    joined = int((in_a.sum(axis=1) * in_b.sum(axis=2)).sum())
    if joined > min(products // 3, _MAX_JOINED) or products > _MAX_SCANNED:
        return a.astype(object, copy=False) @ b.astype(object, copy=False), divisor
    # Most products have a 0 in them: join the other cells, as a database would.
    at, row, inner, column = np.nonzero(in_a[..., None] & in_b[:, None])
    result = np.zeros((*a.shape[:2], b.shape[2]), object)
    np.add.at(result, (at, row, column), a[at, row, inner].astype(object) * b[at, inner, column])
    return result, divisor


def _reduced(array: Array) -> tuple[Array, int, int]:
    """The array over the greatest common divisor of its cells, that divisor, and its top cell."""
    if array.dtype == object:
        cells = array.ravel().tolist()
        divisor, top = gcd(*cells) or 1, max(cells)
    else:
        divisor, top = int(np.gcd.reduce(array, axis=None)) or 1, int(array.max())
    return array // divisor if divisor > 1 else array, divisor, top // divisor
