"""Exact sums of products of large integer arrays."""

from math import gcd, prod

import numpy as np

from cieq.networks.factor import Array

SMALL = 400  # a step with fewer multiplications is not worth preparing


def contract_large(subscripts: str, arrays: list[Array]) -> tuple[Array, int]:
    """`numpy.einsum` on one or two arrays: the result over a common divisor, and that divisor."""
    return np.asarray(np.einsum(subscripts, *arrays), object), 1
