"""A query as a list of sums of products, whose cost is known before it runs.

Here a variable is one character and a scope is a string, as in `numpy.einsum`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import heapify, heappop, heappush
from math import prod
from string import ascii_letters
from typing import Any, NamedTuple

import numpy as np

from cieq.errors import InputError
from cieq.networks.arithmetic import SMALL, contract_large
from cieq.networks.factor import Array

# A scope, the slot that holds its numbers, and the tables that it is computed from.
Table = tuple[str, int, Sequence[Any]]

_LETTERS = [ascii_letters[:count] for count in range(len(ascii_letters) + 1)]
_STEP = 150  # what any step costs, in multiplications


class TooLarge(InputError):
    """A query needs more memory than it may take."""


class Source(NamedTuple):
    """One of a network's distinct tables."""

    numerators: Array
    denominator: int
    bits: int  # what it can add to the length of the numbers that are computed from it


class Circuit:
    """Steps on numbered slots. With `share`, equal steps on the same slots are one step."""

    def __init__(self, sources: list[Source], sizes: dict[str, int], share: bool) -> None:
        self.sizes, self.share = sizes, share
        self.sources = sources
        self.steps: list[tuple[str, tuple[int, ...], int]] = []  # subscripts, slots, cells
        self.cost = 0
        self.divisors: dict[int, int] = {}
        self._known: dict[tuple[str, tuple[int, ...]], int] = {}

    def step(self, tables: Sequence[Table], joint: str, scope: str) -> Table:
        """The product of the tables, whose variables are `joint`, summed onto `scope`."""
        scopes, slots, _ = zip(*tables, strict=True)
        if len(joint) >= len(_LETTERS):
            raise TooLarge(f"the query needs a table over {len(joint)} variables")
        letters = str.maketrans(joint, _LETTERS[len(joint)])
        key = f"{','.join(scopes)}->{scope}".translate(letters), slots
        slot = self._known.get(key)
        if slot is None:
            slot = len(self.sources) + len(self.steps)
            cells = prod(map(self.sizes.__getitem__, joint))
            self.steps.append((*key, cells))
            self.cost += _STEP + cells * len(slots)
            if self.share:
                self._known[key] = slot
        return scope, slot, tables

    def sum_out(self, tables: Sequence[Table], variables: str) -> Table:
        joint = "".join(dict.fromkeys("".join([table[0] for table in tables])))
        if len(tables) > 2:
            if len(tables) > 4 or prod(map(self.sizes.__getitem__, joint)) > 32:
                return self.sum_out(self._pair_off(tables), variables)
        scope = joint
        for v in variables:
            scope = scope.replace(v, "")
        return self.step(tables, joint, scope)

    def project(self, tables: Sequence[Table], keep: str) -> Table:
        """The product of the tables, summed onto those of its variables that are in `keep`."""
        return self.sum_out(tables, "".join({v for t in tables for v in t[0] if v not in keep}))

    def _pair_off(self, tables: Sequence[Table]) -> list[Table]:
        """Multiply the smallest tables until two are left. Equal tables pair up, in rounds."""
        size = self.sizes.__getitem__
        heap = [(prod(map(size, t[0])), t[1], at, t) for at, t in enumerate(tables)]
        heapify(heap)
        while len(heap) > 2:
            (*_, at, a), (*_, b) = heappop(heap), heappop(heap)
            t = self.sum_out((a, b), "")
            heappush(heap, (prod(map(size, t[0])), t[1], at, t))
        return [entry[-1] for entry in heap]

    def run(self, outputs: Sequence[Table]) -> list[Array]:
        """The outputs' numbers, each up to its `scale`."""
        values: list[Any] = [source[0] for source in self.sources]
        for subscripts, slots, cells in self.steps:
            inputs = [values[slot] for slot in slots]
            if cells < SMALL:
                values.append(np.asarray(np.einsum(subscripts, *inputs), object))
            else:
                result, self.divisors[len(values)] = contract_large(subscripts, inputs)
                values.append(result)
        return [values[table[1]].astype(object, copy=False) for table in outputs]

    def scale(self, table: Table) -> Fraction:
        """What one unit of a table that has been run is worth."""
        uses = Counter(slot for _, slot, _ in descendants(table))
        taken = prod(self.divisors.get(slot, 1) ** n for slot, n in uses.items())
        sources = self.sources
        whole = prod(sources[s].denominator ** n for s, n in uses.items() if s < len(sources))
        return Fraction(taken, whole)


def descendants(table: Table) -> Iterator[Table]:
    stack = [table]
    while stack:
        table = stack.pop()
        stack += table[2]
        yield table
