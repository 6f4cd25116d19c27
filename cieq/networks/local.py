"""Local structures: a node with n parents as O(n) small tables, joined by auxiliary nodes."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import product
from math import inf, prod
from typing import Any, NamedTuple

import numpy as np

from cieq.errors import InputError, suggestion
from cieq.networks.factor import MAX_CELLS, Array, Factor, listing, state_index
from cieq.numbers import Number, ratio

_WHOLE = re.compile(r"-?[0-9]{1,18}")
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
        self.aggregated: dict[Hashable, list[Any]] = {}  # spares building a tree that exists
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
        join = partial(self.apply, owner, combine)
        while len(operands) > 2 and max([len(o.values) for o in operands]) <= _TREE_STATES:
            odd = operands[len(operands) // 2 * 2 :]
            operands = [*map(join, operands[::2], operands[1::2]), *odd]
        return [reduce(join, operands)] if operands else []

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
                hint="use fewer states or parents, or a Fold in place of a Function",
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
    """Combines numbers, and stops at `top`."""

    operation: Callable[[Sequence[int]], int]
    top: float

    def __call__(self, *numbers: int) -> float:
        return min(self.operation(numbers), self.top)


@dataclass(frozen=True)
class _Pick:
    """The state that stands for a result, or for `default` when there is no operand."""

    states: tuple[str, ...]
    numbers: Sequence[int]
    default: int
    read: Callable[[Any], int] = int

    def __call__(self, *found: Any) -> str:
        number = min(self.read(found[0]) if found else self.default, max(self.numbers))
        return self.states[self.numbers.index(number)] if number in self.numbers else str(number)


Sample = tuple[int, ...]  # in rising order

_OPERATIONS: dict[str, Callable[[Sequence[int]], int]] = {
    "exists": max,
    "forall": min,
    "count": sum,
    "sum": sum,
    "min": min,
    "max": max,
}
# How two samples merge, and what is read off the last.
_STATISTICS: dict[str, tuple[Callable[[Sample, Sample], Sample], Callable[[Sample], int]]] = {
    "amplitude": (lambda a, b: (min(a + b), max(a + b)), lambda s: s[-1] - s[0]),
    "median": (
        lambda a, b: tuple(sorted(a + b)),
        lambda s: (s[len(s) // 2] + s[~(len(s) // 2)]) // 2,
    ),
}
AGGREGATORS = (*_OPERATIONS, *_STATISTICS)


@dataclass(frozen=True)
class Aggregate(Local):
    """`exists`, `forall` or `count` of the parents in `state`, or a statistic of the parents.

    The statistics are `sum`, `min`, `max`, `amplitude`, and `median`, which is rounded down.
    When all the states involved are whole numbers, they stand for themselves. Otherwise each
    stands for its position, from 0. A result past the last state gives the last state.
    """

    kind: str
    state: object = None

    def expand(self, name: str, parents: Sequence[str], shop: Workshop) -> Factor:
        key = (self, tuple(parents), shop.states[name])
        if key not in shop.aggregated:
            shop.aggregated[key] = self._reduce(name, parents, shop)
        return shop.finish(name, *shop.aggregated[key])

    def _reduce(self, name: str, parents: Sequence[str], shop: Workshop) -> list[Any]:
        """The last function, and its operand unless there are no parents."""
        if self.kind not in AGGREGATORS:
            hint = suggestion(self.kind, AGGREGATORS) or f"use {listing(AGGREGATORS)}"
            raise InputError(f"there is no aggregator '{self.kind}'", hint=hint)
        tests = self.kind in ("exists", "forall", "count")
        if tests == (self.state is None):
            raise InputError(f"{self.kind} takes {'a' if tests else 'no'} state to look for")
        own = shop.states[name]
        if self.kind in ("exists", "forall"):
            own = _false_then_true(name, own)
        domains = {own, *([] if tests else map(shop.states.__getitem__, parents))}
        numeric = self.kind not in ("exists", "forall") and all(
            _WHOLE.fullmatch(state) for states in domains for state in states
        )
        numbers = {d: tuple(map(int, d) if numeric else range(len(d))) for d in domains}
        values: dict[tuple[str, ...], tuple[Any, ...]] = {}
        operands = []
        for parent in parents:
            if (states := shop.states[parent]) not in values:
                if tests:
                    wanted = state_index(parent, self.state, shop.states)
                    values[states] = tuple(int(k == wanted) for k in range(len(states)))
                else:
                    sampled = self.kind in _STATISTICS
                    values[states] = tuple((k,) if sampled else k for k in numbers[states])
            operands.append(Operand(parent, values[states]))
        lowest, top = min(numbers[own]), max(numbers[own])
        if self.kind in _STATISTICS:
            merge, read = _STATISTICS[self.kind]
            return [_Pick(own, numbers[own], lowest, read), *shop.reduce(name, merge, operands)]
        operation = _OPERATIONS[self.kind]
        rising = min(map(min, numbers.values())) >= 0  # else a sum may come down again
        result = shop.reduce(name, _Saturating(operation, top if rising else inf), operands)
        of_nothing = top if operation is min else lowest if operation is max else 0
        return [_Pick(own, numbers[own], of_nothing), *result]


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
        return shop.finish(
            name, _Pick(_false_then_true(name, shop.states[name]), (0, 1), 0), *result
        )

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
