"""Short formulas, such as `Z = X xor Y`, that say how a table's columns are made."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from operator import xor

from cieq.kernel.statements import members, union

Column = Sequence[object]

NOISE = "Each noise is a new, independent bit that is 1 with probability"
_MAX_COLUMNS = 12
_MAX_NOISY = 6
_OF_BITS: dict[str, Callable[[int, int], int]] = {
    "{} and {}": lambda a, b: a & b,
    "{} or {}": lambda a, b: a | b,
}
_OF_NUMBERS: dict[str, Callable[[int, int], int]] = {
    "{} + {}": lambda a, b: a + b,
    "({} + {}) mod 3": lambda a, b: (a + b) % 3,
    "({} − {}) mod 3": lambda a, b: (a - b) % 3,
    "min({}, {})": min,
    "max({}, {})": max,
    "2 · {} + {}": lambda a, b: 2 * a + b,
    "{} + 2 · {}": lambda a, b: a + 2 * b,
}


def recipes(columns: dict[str, Column]) -> dict[str, str]:
    """A formula for each column that has one, in terms of columns that do not depend on it."""
    found: dict[str, str] = {}
    numeric = {name: [a for a in c if isinstance(a, int)] for name, c in columns.items()}
    free = {name: c for name, c in numeric.items() if len(c) == len(columns[name])}
    for name in reversed(list(free)) if len(free) <= _MAX_COLUMNS else ():
        others = {other: column for other, column in free.items() if other != name}
        if recipe := next((text for text, made in _formulas(others) if made == free[name]), None):
            found[name] = recipe
            del free[name]
    return dict(reversed(found.items()))


def _formulas(columns: dict[str, list[int]]) -> Iterator[tuple[str, list[int]]]:
    """Formulas with their values, the simplest first."""
    yield from columns.items()
    bits = [name for name, column in columns.items() if set(column) <= {0, 1}]
    for size in range(1, 5):
        for names in combinations(bits, size):
            parity = [reduce(xor, row) for row in zip(*(columns[n] for n in names), strict=True)]
            text = " xor ".join(names)
            yield text, parity
            yield f"not ({text})" if size > 1 else f"not {text}", [1 - a for a in parity]
    for operands, operations in ((bits, _OF_BITS), (list(columns), _OF_NUMBERS)):
        for text, operation in operations.items():
            for a, b in combinations(operands, 2):
                yield text.format(a, b), list(map(operation, columns[a], columns[b]))


def noisy_recipes(
    columns: dict[str, Column], weights: Sequence[Fraction]
) -> tuple[dict[str, str], Fraction] | None:
    """Formulas for bits that are each the XOR of earlier ones and of noise, with its chance of 1.

    The last bit of such a network, XORed with its parents, is independent of all the others.
    """
    names, found, chances = list(columns), {}, set()
    if not 0 < len(names) <= _MAX_NOISY or len(weights) != 2 ** len(names):
        return None
    if any(set(column) != {0, 1} for column in columns.values()):
        return None
    rows = [
        sum(1 << k for k, a in enumerate(row) if a) for row in zip(*columns.values(), strict=True)
    ]
    table, rest = dict(zip(rows, weights, strict=True)), (1 << len(names)) - 1
    while rest:
        leaf = next(_leaves(table, rest), None)
        if leaf is None:
            return None
        v, parents, chance, table = leaf
        found[names[v]] = " xor ".join([*(names[u] for u in members(parents)), "noise"])
        chances.add(chance)
        rest &= ~(1 << v)
    if len(chances) != 1 or Fraction(1, 2) in chances:  # that is just a uniform table
        return None
    return dict(reversed(found.items())), chances.pop()


def _leaves(
    table: dict[int, Fraction], bits: int
) -> Iterator[tuple[int, int, Fraction, dict[int, Fraction]]]:
    """Bits that can come last, with their parents, their noise, and the table without them."""
    for v in reversed(list(members(bits))):
        marginal = {row: p + table[row | 1 << v] for row, p in table.items() if not row >> v & 1}
        ones = {row: table[row | 1 << v] / p for row, p in marginal.items()}
        chance = ones[0]
        parents = union(1 << u for u in members(bits & ~(1 << v)) if ones[1 << u] != chance)
        flipped = {row: (row & parents).bit_count() % 2 for row in ones}
        if all(q == (1 - chance if flipped[row] else chance) for row, q in ones.items()):
            yield v, parents, chance, marginal
