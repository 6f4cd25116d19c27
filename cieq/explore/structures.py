"""Structures: sets of elementary statements a ⊥ b | K. A structure is an int, a bit for each."""

import struct
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, permutations
from string import ascii_uppercase

from more_itertools import powerset

from cieq.kernel.statements import Independence, Variables, members, union


def elementary(scope: int) -> Iterator[Independence]:
    """By pair, and then by the size of the condition."""
    singles = [1 << v for v in members(scope)]
    for a, b in combinations(singles, 2):
        for condition in powerset(v for v in singles if v not in (a, b)):
            yield Independence(a, b, sum(condition))


class Ground:
    """The elementary statements on a few variables, and how renamings move them."""

    def __init__(self, size: int) -> None:
        self.variables = Variables(ascii_uppercase[:size])
        self.statements = list(elementary(self.variables.scope))
        self.index = {s: e for e, s in enumerate(self.statements)}
        self.everything = (1 << len(self.statements)) - 1
        self.orders = list(permutations(range(size)))  # variable v becomes order[v]
        # A statement's images under all renamings lie side by side in one int, so that one `or`
        # for each statement renames a structure in every way.
        width = len(self.statements) // 8 + 1
        self._fields = struct.Struct(f"{width}s" * len(self.orders))
        self._images = [0] * len(self.statements)
        for k, order in enumerate(reversed(self.orders)):
            to = [union(1 << order[v] for v in members(m)) for m in range(1 << size)]
            for e, (a, b, given) in enumerate(self.statements):
                image = self.index[Independence(to[a], to[b], to[given]).normal()]
                self._images[e] |= 1 << 8 * width * k + image

    def _renamed(self, structure: int) -> tuple[bytes, ...]:
        packed = union([self._images[e] for e in members(structure)])
        return self._fields.unpack(packed.to_bytes(self._fields.size))

    def renamings(self, structure: int) -> list[int]:
        """The structure under each of the `orders`."""
        return list(map(int.from_bytes, self._renamed(structure)))

    def type_of(self, structure: int) -> int:
        """The one renaming that stands for all."""
        return int.from_bytes(min(self._renamed(structure)))

    def instances(self, premises: int, goal: int) -> list[tuple[int, int]]:
        """The distinct renamings of premises together with one statement's number, in order."""
        goals = (bit.bit_length() - 1 for bit in self.renamings(1 << goal))
        return sorted(set(zip(self.renamings(premises), goals, strict=True)))

    def count(self, types: Iterable[int]) -> int:
        """How many structures have one of these types."""
        return sum(len(set(self._renamed(structure))) for structure in types)

    def listed(self, structure: int) -> tuple[Independence, ...]:
        return tuple(self.statements[e] for e in members(structure))


ground_of = cache(Ground)
