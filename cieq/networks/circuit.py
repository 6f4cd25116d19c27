"""Plans a query as sums of products, without touching a number.

Here a variable is one character and a scope is a string, as in `numpy.einsum`.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from heapq import heapify, heappop, heappush
from itertools import combinations
from math import prod
from string import ascii_letters
from typing import Any

import numpy as np

from cieq.networks.errors import TooLarge
from cieq.networks.factor import Array

# A scope, the slot that holds its numbers, and its heads. A conditional distribution sums to 1
# over its heads. Any other table has None.
Table = tuple[str, int, str | None]
# The slot of the result, the subscripts, the slots of the inputs, and the number of products.
Step = tuple[int, str, tuple[int, ...], int]

_AT_ONCE = 150  # up to this many cells, one step multiplies up to `_FEW` tables
_FEW = 8
_LETTERS = len(ascii_letters)
_LAZY = 500  # from this many cells, a message stays a product of tables


class Source:
    """Numbers that a query starts from. With a `total`, they sum to at most that in any query."""

    def __init__(self, numerators: Array, total: int | None = None) -> None:
        self.numerators, self.total = numerators, total

    @cached_property
    def bits(self) -> int:
        """What they can add to the length of the numbers that are computed from them."""
        return ((self.total or sum(self.numerators.ravel().tolist())) - 1).bit_length()

    @cached_property
    def support(self) -> Array | None:
        """Where the numbers are not 0, unless that is everywhere."""
        support = self.numerators.astype(bool)
        return None if np.count_nonzero(support) == support.size else support


class Circuit:
    """Sources and steps in numbered slots.

    With `share`, a step is remembered by the identity of its inputs. Equal tables have one slot,
    so equal parts of a network are eliminated once, however their variables are named.
    """

    __slots__ = ("_known", "share", "sizes", "sources", "steps")

    def __init__(self, sizes: Mapping[str, int], share: bool) -> None:
        self.sizes, self.share = sizes, share
        self.sources: list[Any] = []  # None in the slot of a step
        self.steps: list[Step] = []
        self._known: dict[Hashable, int] = {}

    def fork(self) -> "Circuit":
        other = Circuit(self.sizes, self.share)
        other.sources, other.steps = self.sources.copy(), self.steps.copy()
        other._known = self._known.copy()
        return other

    def load(self, source: Source) -> int:
        self.sources.append(source)
        return len(self.sources) - 1

    def cells(self, scope: Iterable[str]) -> int:
        return prod(map(self.sizes.__getitem__, scope))

    def sum_out(self, tables: Sequence[Table], variables: str, heads: str | None = None) -> Table:
        """The product of one table or more, with these variables summed out."""
        if not variables and len(tables) == 1:
            return tables[0]
        if len(tables) > _FEW:
            tables = self._thin_out(tables)
        scopes, slots, _ = zip(*tables)  # noqa: B905
        joint, scope, formula = _signature(scopes, variables)
        cells = prod(map(self.sizes.__getitem__, joint))
        if cells > _AT_ONCE:
            if len(slots) > 2:
                return self.sum_out(self._pair_off(tables, variables), variables, heads)
            if len(joint) > _LETTERS:
                raise TooLarge.table(cells)
        slot = fresh = len(self.sources)
        if self.share:
            slot = self._known.setdefault((formula, slots), fresh)
        if slot == fresh:
            self.sources.append(None)
            self.steps.append((slot, formula, slots, cells))
        return scope, slot, heads

    def project(self, tables: list[Table], keep: Iterable[str]) -> list[Table]:
        """Tables whose product is that of these, summed onto `keep` (lazy propagation)."""
        if not tables:
            return tables
        scopes, _, all_heads = zip(*tables)  # noqa: B905
        needed, joint, summed, heads = _without_barren(scopes, all_heads, "".join(keep))
        if len(needed) < len(tables):
            tables = [tables[at] for at in needed]
        if prod(map(self.sizes.__getitem__, joint)) < _LAZY:
            return [self.sum_out(tables, summed, heads)] if tables else []
        if len(tables) > 3 * _FEW:
            tables = self._absorb(tables)

        def cells(v: str) -> int:
            return self.cells({u for table in tables if v in table[0] for u in table[0]})

        while summed:
            v = min(summed, key=cells) if len(summed) > 1 else summed
            bucket = [table for table in tables if v in table[0]]
            tables = [table for table in tables if v not in table[0]]
            private = _absent(summed, tables)
            summed = "".join([u for u in summed if u not in private])
            heads = _heads([table[2] for table in bucket], private)
            if heads != "":
                tables.append(self.sum_out(bucket, private, heads))
        return tables

    def _absorb(self, tables: Sequence[Table]) -> list[Table]:
        """One table for each set of variables."""
        groups: dict[frozenset[str], list[Table]] = {}
        for table in tables:
            groups.setdefault(frozenset(table[0]), []).append(table)
        return [self.sum_out(g, "", _heads([t[2] for t in g], "")) for g in groups.values()]

    def _thin_out(self, tables: Sequence[Table]) -> list[Table]:
        """Multiply the smallest tables until few are left. Equal tables pair up, in rounds."""
        heap = [(self.cells(table[0]), table[1], at, table) for at, table in enumerate(tables)]
        heapify(heap)
        while len(heap) > _FEW:
            (_, _, at, a), (_, _, _, b) = heappop(heap), heappop(heap)
            table = self.sum_out((a, b), "")
            heappush(heap, (self.cells(table[0]), table[1], at, table))
        return [entry[-1] for entry in heap]

    def _pair_off(self, tables: Sequence[Table], variables: str) -> list[Table]:
        """Multiply the cheapest two tables, and sum out those variables that only they have."""
        if len(tables) > 3:  # those over the same variables as the smallest go in one step
            smallest = min([table[0] for table in tables], key=self.cells)
            alike = [table for table in tables if not table[0].strip(smallest)]
            if 1 < len(alike) < len(tables):
                return [*[t for t in tables if t[0].strip(smallest)], self.sum_out(alike, "")]
        pairs = combinations(range(len(tables)), 2)
        _, i, j = min([(self.cells({*tables[i][0], *tables[j][0]}), i, j) for i, j in pairs])
        rest = [*tables[:i], *tables[i + 1 : j], *tables[j + 1 :]]
        return [*rest, self.sum_out((tables[i], tables[j]), _absent(variables, rest))]


def _absent(variables: str, tables: Sequence[Table]) -> str:
    scopes = "".join([table[0] for table in tables])
    return "".join([v for v in variables if v not in scopes])


def _heads(heads: Sequence[str | None], summed: str) -> str | None:
    """The heads of a sum of a product. With none left, it is 1 everywhere."""
    if None in heads:
        return None
    return "".join([v for own in heads for v in own or "" if v not in summed])


def subscripts(inputs: Iterable[str], output: str, variables: str) -> str:
    """For `numpy.einsum`. They depend on the order of the variables, and not on their names."""
    letters = str.maketrans(variables[:_LETTERS], ascii_letters[: len(variables)])
    return f"{','.join(inputs)}->{output}".translate(letters)


@lru_cache(1 << 13)
def _signature(scopes: tuple[str, ...], summed: str) -> tuple[str, str, str]:
    """A step's variables, those of its result, and its subscripts."""
    joint = scope = "".join(dict.fromkeys("".join(scopes)))
    for v in summed:
        scope = scope.replace(v, "")
    return joint, scope, subscripts(scopes, scope, joint)


@lru_cache(1 << 13)
def _without_barren(
    scopes: tuple[str, ...], heads: tuple[str | None, ...], keep: str
) -> tuple[list[int], str, str, str | None]:
    """The tables that do not just sum to 1, their variables, those to sum, and the heads left."""
    needed = list(range(len(scopes)))
    while True:
        held = "".join([scopes[at] for at in needed])
        uses = (held + keep).count
        fewer = [at for at in needed if (own := heads[at]) is None or max(map(uses, own)) > 1]
        if len(fewer) == len(needed):
            break
        needed = fewer
    joint = "".join(dict.fromkeys(held))
    summed = "".join([v for v in joint if v not in keep])
    left = _heads([heads[at] for at in needed], summed)
    return ([], "", "", None) if left == "" else (needed, joint, summed, left)
