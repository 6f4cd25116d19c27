"""Finding where a theorem about X, Y, Z, U and a condition C applies, among a few variables."""

from functools import cache, lru_cache
from itertools import product

from cieq.kernel.statements import Independence, members, union
from cieq.search.sets import subsets

MAX_PLACED = 6  # variables; there are about 6^n placements

Placement = tuple[int, int, int, int, int]


@cache
def placements(size: int) -> list[Placement]:
    """Every choice of five disjoint sets, of which only the last may be empty."""
    choices: list[tuple[int, ...]] = [()]
    for first in (1, 1, 1, 1, 0):
        choices = [(*c, s) for c in choices for s in subsets((1 << size) - 1 & ~sum(c))[first:]]
    return [(x, y, z, u, c) for x, y, z, u, c in choices]


@lru_cache(maxsize=1 << 14)
def bits(statement: Independence) -> int:
    """One bit for each a ⊥ b | K, with a ≠ b, that follows. The statement holds if they all do."""
    x, y, z = statement
    return union(
        1 << ((z | more) * MAX_PLACED + min(a, b)) * MAX_PLACED + max(a, b)
        for a, b in product(members(x), members(y))
        if a != b
        for more in subsets((x | y) & ~(1 << a | 1 << b))
    )
