"""Runs the steps of a circuit that some outputs need, once their cost is known."""

from collections import Counter
from collections.abc import Hashable, Sequence
from fractions import Fraction
from math import prod

import numpy as np

from cieq.networks.arithmetic import SMALL, contract
from cieq.networks.circuit import Circuit, Step, Table
from cieq.networks.factor import Array

_REMEMBERED_BYTES = 200 << 20


def cell_bytes(bits: int) -> int:
    """What CPython takes for a pointer to an integer, and for the integer."""
    return 40 + bits * 4 // 30


class Program:
    __slots__ = ("_divisors", "_last", "outputs", "products", "sources", "steps")

    def __init__(self, circuit: Circuit, outputs: Sequence[Table]) -> None:
        self.sources, self.outputs = circuit.sources, outputs
        self.steps: list[Step] = []
        self.products = 0
        self._divisors: dict[int, int] = {}
        self._last = last = {table[1]: -1 for table in outputs}  # the last step to read each slot
        for step in reversed(circuit.steps):
            if step[0] in last:
                self.steps.append(step)
                self.products += step[3]
                for slot in step[2]:
                    if slot not in last:
                        last[slot] = step[0]
        self.steps.reverse()

    def memory(self) -> tuple[int, int]:
        """A bound on the bytes that a run holds at once, and the cells of its largest table."""
        shapes = {at: source.numerators.shape for at, source in enumerate(self.sources) if source}
        bits = {at: source.bits for at, source in enumerate(self.sources) if source}
        held: dict[int, int] = {}
        total = peak = 0
        for slot, subscripts, slots, _ in self.steps:
            inputs, output = subscripts.replace(",", "").split("->")
            size = dict(zip(inputs, [n for s in slots for n in shapes[s]], strict=True))
            shapes[slot], bits[slot] = [size[v] for v in output], sum([bits[s] for s in slots])
            held[slot] = prod(shapes[slot]) * cell_bytes(bits[slot])
            total += held[slot]
            peak = max(peak, total + sum([held.get(s, 0) for s in slots]))  # inputs get copied
            total -= sum([held.pop(s, 0) for s in slots if self._last[s] == slot])
        return peak, max(map(prod, shapes.values()))

    def run(self, compare: bool = False) -> list[Array]:
        """The outputs' numbers, each up to its `scale`.

        With `compare`, results that turn out equal become one table for the steps after them.
        """
        last = self._last
        values = {slot: source[0] for slot in last if (source := self.sources[slot])}
        einsum = _Comparing() if compare else np.einsum
        for slot, subscripts, slots, products in self.steps:
            inputs = [values[s] for s in slots]
            for s in slots:
                if last[s] == slot:
                    values.pop(s, None)
            if products < SMALL:
                values[slot] = np.asarray(einsum(subscripts, *inputs), object)
            else:
                values[slot], self._divisors[slot] = contract(subscripts, inputs)
        return [values[table[1]].astype(object, copy=False) for table in self.outputs]

    def scale(self, output: Table) -> Fraction:
        """What one unit of an output is worth, after a run."""
        uses = Counter([output[1]])
        for slot, _, slots, _ in reversed(self.steps):
            for s in slots:
                uses[s] += uses[slot]
        taken = prod(self._divisors.get(slot, 1) ** n for slot, n in uses.items())
        whole = prod(self.sources[s].denominator ** n for s, n in uses.items() if self.sources[s])
        return Fraction(taken, whole)


class _Comparing:
    """An einsum that gives one array for equal results, and remembers steps by those arrays.

    It finds what a plan cannot: the messages to the two halves of a symmetric tree are equal.
    """

    def __init__(self) -> None:
        self._results: dict[Hashable, Array] = {}
        # Holding the inputs keeps their ids from being used again.
        self._steps: dict[Hashable, tuple[Array, Sequence[Array]]] = {}
        self._room = _REMEMBERED_BYTES

    def __call__(self, subscripts: str, *inputs: Array) -> Array:
        key = subscripts, *map(id, inputs)
        if key in self._steps:
            return self._steps[key][0]
        result = np.asarray(np.einsum(subscripts, *inputs), object)
        if self._room > 0:
            cells = result.ravel().tolist()
            known = self._results.setdefault((result.shape, *cells), result)
            self._room -= len(cells) * cell_bytes(max(cells).bit_length()) * (known is result)
            self._steps[key] = (result := known), inputs
        return result
