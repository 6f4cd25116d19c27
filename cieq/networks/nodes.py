"""The nodes of a Bayesian network as people give them, checked and turned into factors."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import chain, islice, product
from math import gcd, lcm, prod
from typing import Any, NamedTuple

import numpy as np

from cieq.errors import InputError, Notice, Place, suggestion
from cieq.networks.factor import Array, Factor, States, listing, state_index, state_names
from cieq.networks.local import Local, Workshop
from cieq.numbers import Number, over_common_denominator, ratio

TOLERANCE = Fraction(1, 1000)
_NONE = Fraction(0)
MAX_PARENTS = 30  # of a node with a full table


class Node(NamedTuple):
    """A variable with its parents and its table.

    `table` is a local structure, or has one row of probabilities for each combination of the
    parents' states: in a list, where the last parent varies fastest, or in a mapping from those
    states. A node without parents may give its one row bare. A `hidden` node is auxiliary: queries
    do not see it. `place` locates errors, and may be a function of the row's number.
    """

    name: str
    states: Sequence[Any]
    parents: Sequence[str]
    table: Any
    hidden: bool = False
    place: Place | Callable[[int | None], Place] | None = None

    def locate(self, row: int | None = None) -> Place | None:
        return self.place(row) if callable(self.place) else self.place


class Row(NamedTuple):
    weights: tuple[int, ...]  # without a common divisor
    total: int
    excess: Fraction  # by how much the row, as written, misses 1


def conditional_tables(nodes: Sequence[Node], normalize: bool) -> list[Factor]:
    """One factor per node, then one per auxiliary node. Each has its node on the last axis."""
    states: dict[str, tuple[str, ...]] = {}
    for node in nodes:
        if not (isinstance(node, Node) and isinstance(node.name, str)):
            hint = 'write Node("Rain", ["no", "yes"], [], [0.8, 0.2])'
            raise InputError("a Bayesian network is made of nodes, named by strings", hint=hint)
        if node.name in states:
            raise InputError(f"'{node.name}' is defined twice", node.locate(), "rename one of them")
        try:
            states[node.name] = state_names(node.name, node.states)
        except InputError as error:
            raise InputError(error.message, node.locate(), error.hint) from None
    _check_arcs(nodes, states)
    shop, reader = Workshop(states), TableReader(states, normalize)
    factors = []
    for node in nodes:
        if not isinstance(node.table, Local):
            factors.append(shop.factor(node.name, node.parents, *reader.read(node)))
            continue
        try:
            factors.append(node.table.expand(node.name, node.parents, shop))
        except InputError as error:
            raise InputError(
                f"in '{node.name}', {error.message}", node.locate(), error.hint
            ) from None
    reader.report()
    return factors + shop.auxiliary


def _check_arcs(nodes: Sequence[Node], states: States) -> None:
    earlier: set[str] = set()
    in_order = True
    for node in nodes:
        if isinstance(node.parents, str):
            raise InputError(f"the parents of '{node.name}' must be a list of names")
        if len(set(node.parents)) < len(node.parents):
            raise InputError(f"'{node.name}' has a parent twice", node.locate(), "name it once")
        if not earlier.issuperset(node.parents):
            in_order = False
            for parent in node.parents:
                if parent not in states:
                    message = f"'{node.name}' has the parent '{parent}', which is not a variable"
                    raise InputError(message, node.locate(), suggestion(str(parent), states))
        earlier.add(node.name)
    try:
        if not in_order:
            TopologicalSorter({node.name: node.parents for node in nodes}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        path = " -> ".join(cycle if len(cycle) < 12 else [*cycle[:9], "…", cycle[-1]])
        place = next(node for node in nodes if node.name == cycle[0]).locate()
        raise InputError(f"the arcs form a cycle: {path}", place, "remove one of them") from None


class TableReader:
    """Turns rows of probabilities into integers over one denominator, each distinct row once."""

    def __init__(self, states: States, normalize: bool) -> None:
        self.states, self.normalize = states, normalize
        self.rescaled = 0
        self.largest: tuple[Fraction, str] = (Fraction(0), "")
        self._ratio = lru_cache(None, typed=True)(ratio)
        self._row = lru_cache(None, typed=True)(self._parse)
        self._tables: dict[Hashable, tuple[Array, int]] = {}

    def read(self, node: Node) -> tuple[Array, int]:
        if len(node.parents) > MAX_PARENTS:
            message = f"'{node.name}' has a table over more than {MAX_PARENTS} parents"
            raise InputError(message, node.locate(), "use a local structure, such as a noisy-OR")
        domains = tuple(self.states[name] for name in (*node.parents, node.name))
        key = (id(node.table), domains)
        if key not in self._tables:
            rows = [self._checked(node, at, row) for at, row in enumerate(self._rows(node))]
            scale = lcm(*{row.total for row in rows})
            cells = chain.from_iterable(
                weights if total == scale else map((scale // total).__mul__, weights)
                for weights, total, _ in rows
            )
            shape = tuple(map(len, domains))
            self._tables[key] = np.fromiter(cells, object, prod(shape)).reshape(shape), scale
        return self._tables[key]

    def report(self) -> None:
        if self.rescaled:
            change, name = self.largest
            rows = "1 row was" if self.rescaled == 1 else f"{self.rescaled} rows were"
            message = (
                f"{rows} rescaled to sum to 1; "
                f"the largest change to a probability is {_rough(change, 2)}, in '{name}'"
            )
            warnings.warn(message, Notice, stacklevel=4)

    def _rows(self, node: Node) -> Sequence[Any]:
        table, parents = node.table, node.parents
        count = prod(len(self.states[parent]) for parent in parents)
        if isinstance(table, Factor):
            cells = table.marginal(*parents, node.name)
            if cells.states != table.states or any(
                self.states[v] != s for v, s in cells.states.items()
            ):
                message = f"the factor of '{node.name}' has other variables or states than the node"
                raise InputError(message, node.locate())
            table = np.reshape(np.array([value for _, value in cells.items()]), (count, -1))
        if isinstance(table, Mapping):
            return self._listed(node)
        if not isinstance(table, Sequence | np.ndarray) or isinstance(table, str):
            raise InputError(f"the table of '{node.name}' must be a list of rows", node.locate())
        rows = list(table)
        if not parents and rows and np.ndim(rows[0]) == 0:
            return [rows]
        if len(rows) != count:
            message = f"the table of '{node.name}' has {len(rows)} rows, and needs {count}"
            raise InputError(message, node.locate(), "give one for each combination of its parents")
        return rows

    def _listed(self, node: Node) -> list[Any]:
        """The rows of a mapping, in order."""
        rows = {}
        for key, row in node.table.items():
            given = tuple(map(str, key if isinstance(key, tuple) else (key,)))
            check_row_states(node, given, self.states, None)
            rows[given] = row
        return complete_rows(node, rows, self.states)

    def _parse(self, *numbers: Number) -> Row:
        weights, scale = over_common_denominator(map(self._ratio, numbers))
        if min(weights) < 0:
            lowest = numbers[weights.index(min(weights))]
            raise InputError(f"{lowest} is negative", hint="probabilities are 0 or more")
        total, common = sum(weights), gcd(*weights)
        if not total:
            raise InputError("every entry is 0", hint="make the row sum to 1")
        excess = _NONE if total == scale else Fraction(total - scale, scale)
        if excess and not self.normalize and abs(excess) > TOLERANCE:
            raise InputError(
                f"the sum is {_rough(1 + excess, 6)}, not 1",
                hint="correct the row, or pass --normalize to divide each row by its sum",
            )
        return Row(tuple([weight // common for weight in weights]), total // common, excess)

    def _checked(self, node: Node, at: int, numbers: Any) -> Row:
        width = len(self.states[node.name])
        try:
            if isinstance(numbers, str | Mapping) or len(numbers) != width:
                raise TypeError
            row = self._row(*numbers)
        except TypeError:
            message = f"{row_name(node, at, self.states)} must be a list of {width} numbers"
            hint = f"give one for each of {listing(self.states[node.name])}"
            raise InputError(message, node.locate(at), hint) from None
        except InputError as error:
            message = f"in {row_name(node, at, self.states)}, {error.message}"
            raise InputError(message, node.locate(at), error.hint) from None
        if row.excess:
            self.rescaled += 1
            change = Fraction(max(row.weights), row.total) * abs(row.excess)
            self.largest = max(self.largest, (change, node.name))
        return row


def check_row_states(node: Node, given: Sequence[str], states: States, place: Place | None) -> None:
    if len(given) != len(node.parents):
        message = f"the row ({listing(given)}) of '{node.name}' needs one state per parent"
        hint = f"its parents are {listing(node.parents) or 'none'}"
        raise InputError(message, place or node.locate(), hint)
    for parent, state in zip(node.parents, given, strict=True):
        if state not in states[parent]:
            state_index(parent, state, states, place or node.locate())


def complete_rows(node: Node, rows: Mapping[tuple[str, ...], Any], states: States) -> list[Any]:
    """The rows in order, from a mapping whose keys are combinations of the parents' states."""
    combinations = product(*(states[parent] for parent in node.parents))
    ordered = list(map(rows.get, islice(combinations, len(rows) + 1)))
    if len(ordered) > len(rows):
        at = next(at for at, row in enumerate(ordered) if row is None)
        hint = "give one row for each combination of the parents' states"
        raise InputError(f"{row_name(node, at, states)} is missing", node.locate(), hint)
    return ordered


def row_name(node: Node, at: int, states: States) -> str:
    combinations: Iterable[tuple[str, ...]] = product(*(states[p] for p in node.parents))
    row = next(islice(combinations, at, None))
    given = ", ".join(f"{p} = {state}" for p, state in zip(node.parents, row, strict=True))
    return f"the row P({node.name}{' | ' if given else ''}{given})"


def _rough(value: Fraction, digits: int) -> str:
    return f"{Decimal(value.numerator) / value.denominator:.{digits}g}"
