"""Runs the steps of a circuit that some outputs need, once their cost is known."""

from collections import Counter
from collections.abc import Mapping
from math import prod

import numpy as np

from cieq.networks.arithmetic import SMALL, cell_bytes, contract
from cieq.networks.circuit import Circuit, Step, Table
from cieq.networks.factor import Array


class Program:
    __slots__ = ("_last", "outputs", "products", "sources", "steps")

    def __init__(self, circuit: Circuit, outputs: Mapping[str, Table]) -> None:
        self.sources, self.outputs = circuit.sources, outputs
        self.steps: list[Step] = []
        self.products = 0
        # The last step to read each slot.
        self._last = last = {table[1]: -1 for table in outputs.values()}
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

    def run(self) -> dict[str, Array]:
        """The outputs' numbers: exactly for the empty group, and otherwise up to a constant."""
        last, divisors = self._last, {}
        values = {slot: source.numerators for slot in last if (source := self.sources[slot])}
        for slot, subscripts, slots, products in self.steps:
            inputs = [values[s] for s in slots]
            for s in slots:
                if last[s] == slot:
                    values.pop(s, None)
            if products < SMALL:
                values[slot] = np.asarray(np.einsum(subscripts, *inputs), object)
            else:
                values[slot], divisors[slot] = contract(subscripts, inputs)
        found = {
            g: values[table[1]].astype(object, copy=False) for g, table in self.outputs.items()
        }
        if divisors and "" in found:
            found[""] = np.array(found[""] * self._taken(self.outputs[""][1], divisors), object)
        return found

    def _taken(self, output: int, divisors: Mapping[int, int]) -> int:
        """What the steps that lead to an output have divided it by."""
        uses = Counter([output])
        for slot, _, slots, _ in reversed(self.steps):
            for s in slots:
                uses[s] += uses[slot]
        return prod(divisor ** uses[slot] for slot, divisor in divisors.items())
