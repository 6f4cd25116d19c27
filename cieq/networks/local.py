"""Local structures: a node with n parents as O(n) small tables, joined by auxiliary nodes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cieq.errors import InputError, suggestion
from cieq.networks.factor import MAX_CELLS, Array, Factor, listing, state_index
from cieq.numbers import Number, ratio

_TREE_STATES = 8  # a tree's tables are cubic in the number of states, and a chain's quadratic


class Operand(NamedTuple):
    """A node, and the value that each of its states stands for."""

    name: str
    values: tuple[Any, ...]


class Workshop:
    """Makes the tables of local structures. Equal functions of equal nodes are one node."""

    def __init__(self, states: dict[str, tuple[str, ...]]) -> None:
        self.states = states  # gains the auxiliary nodes
        self.auxiliary: list[Factor] = []
        self._tables: dict[Hashable, tuple[Array, tuple[Any, ...]]] = {}
        self._nodes: dict[Hashable, Operand] = {}
        self._cells = 0

    def factor(self, name: str, parents: Sequence[str], cells: Array, scale: int = 1) -> Factor:
        return Factor.scaled({v: self.states[v] for v in (*parents, name)}, cells, scale)

    def node(self, owner: str, parents: Sequence[str], cells: Array, scale: int = 1) -> str:
        """A new auxiliary node."""
        name = f"{owner}#{len(self.auxiliary) + 1}"
        while name in self.states:
            name += "'"
        self.states[name] = tuple(map(str, range(cells.shape[-1])))
        self.auxiliary.append(self.factor(name, parents, cells, scale))
        return name

    def apply(self, owner: str, function: Callable[..., Any], *operands: Operand) -> Operand:
        """An auxiliary node whose value is a function of the operands' values."""
        key = (function, operands)
        if key not in self._nodes:
            cells, values = self._tabulate(function, tuple(o.values for o in operands), ())
            self._nodes[key] = Operand(self.node(owner, [o.name for o in operands], cells), values)
        return self._nodes[key]

    def reduce(
        self, owner: str, combine: Callable[[Any, Any], Any], operands: list[Operand]
    ) -> list[Operand]:
        """Combine operands by an associative function, until at most one is left.

        Equal parents make equal branches of a balanced tree, which are then eliminated once.
        """
        while len(operands) > 1:
            paired = 2 if len(self.states[owner]) > _TREE_STATES else len(operands) // 2 * 2
            pairs = zip(operands[:paired:2], operands[1:paired:2], strict=True)
            operands = [self.apply(owner, combine, *pair) for pair in pairs] + operands[paired:]
        return operands

    def finish(self, name: str, function: Callable[..., Any], *operands: Operand) -> Factor:
        """The table of a node whose state is a function of the operands' values."""
        own = self.states[name]
        cells, values = self._tabulate(function, tuple(o.values for o in operands), own)
        if len(values) > len(own):
            state_index(name, values[-1], self.states)
        return self.factor(name, [o.name for o in operands], cells)

    def _tabulate(
        self, function: Callable[..., Any], domains: tuple[Any, ...], first: tuple[str, ...]
    ) -> tuple[Array, tuple[Any, ...]]:
        """A function's table of 0 and 1, and its values, which begin with `first`."""
        key = (function, domains, first)
        if key not in self._tables:
            shape = tuple(map(len, domains))
            self._afford(prod(shape))
            index = {value: at for at, value in enumerate(first)}
            results = [index.setdefault(function(*row), len(index)) for row in product(*domains)]
            self._afford(len(results) * (len(index) - 1))
            cells = np.zeros((len(results), len(index)), dtype=object)
            cells[range(len(results)), results] = 1
            self._tables[key] = cells.reshape(*shape, -1), tuple(index)
        return self._tables[key]

    def _afford(self, cells: int) -> None:
        self._cells += cells
        if self._cells > MAX_CELLS:
            raise InputError(
                f"the functions need tables of more than {MAX_CELLS:,} cells",
                hint="use fewer states, and a Fold or an Aggregate where there are many parents",
            )


class Local:
    """A rule that stands for a node's table."""

    def expand(self, name: str, parents: Sequence[str], shop: Workshop) -> Factor:
        """The node's own table. Its auxiliary nodes stay in the workshop."""
        raise NotImplementedError


@dataclass(frozen=True)
class Function(Local):
    """The state is `function(*states of the parents)`. For many parents, use a Fold."""

    function: Callable[..., object]

    def expand(self, name: str, parents: Sequence[str], shop: Workshop) -> Factor:
        return shop.finish(name, self, *(Operand(p, shop.states[p]) for p in parents))

    def __call__(self, *states: str) -> str:
        return str(self.function(*states))


@dataclass(frozen=True)
class Fold(Local):
    """The state is `finish(functools.reduce(step, states of the parents, start))`."""

    step: Callable[[Any, str], Hashable]
    start: Hashable
    finish: Callable[[Any], object] = str

    def expand(self, name: str, parents: Sequence[str], shop: Workshop) -> Factor:
        so_far = Operand(shop.node(name, [], np.ones(1, dtype=object)), (self.start,))
        for parent in parents:
            so_far = shop.apply(name, self.step, so_far, Operand(parent, shop.states[parent]))
        return shop.finish(name, Function(self.finish), so_far)


@dataclass(frozen=True)
class _Saturating:
    """Combines numbers into the position of a state, which stops at the last one."""

    operation: Callable[[Sequence[int]], int]
    last: int

    def __call__(self, *numbers: int) -> int:
        return min(self.operation(numbers), self.last)


@dataclass(frozen=True)
class _Pick:
    """The state at a position, or at `default` when there is no operand."""

    states: tuple[str, ...]
    default: int

    def __call__(self, *position: int) -> str:
        return self.states[min(position[0] if position else self.default, len(self.states) - 1)]


# kind: (how numbers combine, whether a parent counts as "it is in the state" or as its position)
_AGGREGATORS: dict[str, tuple[Callable[[Sequence[int]], int], bool]] = {
    "exists": (max, True),
    "forall": (min, True),
    "count": (sum, True),
    "sum": (sum, False),
    "min": (min, False),
    "max": (max, False),
}


@dataclass(frozen=True)
class Aggregate(Local):
    """`exists`, `forall` or `count` of the parents in `state`, or their `sum`, `min` or `max`.

    A state stands for its position, from 0, so false comes before true. A result past the last
    state gives the last state.
    """

    kind: str
    state: object = None

    def expand(self, name: str, parents: Sequence[str], shop: Workshop) -> Factor:
        if self.kind not in _AGGREGATORS:
            hint = suggestion(self.kind, _AGGREGATORS) or f"use {listing(_AGGREGATORS)}"
            raise InputError(f"there is no aggregator '{self.kind}'", hint=hint)
        operation, tests = _AGGREGATORS[self.kind]
        if tests == (self.state is None):
            raise InputError(f"{self.kind} takes {'a' if tests else 'no'} state to look for")
        own = shop.states[name]
        if self.kind in ("exists", "forall"):
            own = _false_then_true(name, own)
        operands = []
        for parent in parents:
            numbers: Sequence[int] = range(len(shop.states[parent]))
            if tests:
                wanted = state_index(parent, self.state, shop.states)
                numbers = [int(at == wanted) for at in numbers]
            operands.append(Operand(parent, tuple(numbers)))
        last = len(own) - 1
        result = shop.reduce(name, _Saturating(operation, last), operands)
        return shop.finish(name, _Pick(own, last if operation is min else 0), *result)


@dataclass(frozen=True)
class NoisyOr(Local):
    """P(false) = (1 − leak) · Π (1 − weight), over the parents that are true."""

    weights: Sequence[Number]
    leak: Number = 0

    def expand(self, name: str, parents: Sequence[str], shop: Workshop) -> Factor:
        if len(self.weights) != len(parents):
            raise InputError(f"there are {len(parents)} parents and {len(self.weights)} weights")
        causes = [self._cause(name, [], [True], self.leak, shop)]
        for parent, weight in zip(parents, self.weights, strict=True):
            true = _false_then_true(parent, shop.states[parent])[1]
            active = [state == true for state in shop.states[parent]]
            causes.append(self._cause(name, [parent], active, weight, shop))
        result = shop.reduce(name, _Saturating(max, 1), causes)
        return shop.finish(name, _Pick(_false_then_true(name, shop.states[name]), 0), *result)

    @staticmethod
    def _cause(
        owner: str, parents: list[str], active: list[bool], weight: Number, shop: Workshop
    ) -> Operand:
        """An auxiliary node that fires with this weight when its parent is active."""
        fires, scale = ratio(weight)
        if not 0 <= fires <= scale:
            raise InputError(f"the weight {weight} is not between 0 and 1")
        rows = np.array([[scale - fires * on, fires * on] for on in active], dtype=object)
        return Operand(shop.node(owner, parents, rows if parents else rows[0], scale), (0, 1))


_TRUE_FALSE = {("true", "false"), ("yes", "no"), ("1", "0"), ("t", "f"), ("y", "n"), ("on", "off")}
_TRUE_FALSE |= {("present", "absent")}


def _false_then_true(name: str, states: tuple[str, ...]) -> tuple[str, ...]:
    """Two states, false first: as listed, unless their names plainly say the opposite."""
    if len(states) != 2:
        raise InputError(f"'{name}' must have two states, false and true, not {len(states)}")
    return states[::-1] if tuple(map(str.casefold, states)) in _TRUE_FALSE else states
