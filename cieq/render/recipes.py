"""Short formulas, such as `Z = X xor Y`, that say how a table's columns are made."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import xor

Column = Sequence[object]

_MAX_COLUMNS = 12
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
