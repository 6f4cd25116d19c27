"""Structured inference: messages on an elimination tree, once for each kind of branch.

Two branches have the same *shape* when they do the same steps on the same tables, whatever their
variables are called. Then they send the same message, and if they also receive the same message,
their variables have the same posteriors.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from math import inf
from operator import attrgetter

import numpy as np

from cieq.networks.arithmetic import cell_bytes
from cieq.networks.circuit import subscripts
from cieq.networks.errors import TooLarge
from cieq.networks.factor import Array
from cieq.networks.junction import above
from cieq.networks.ordering import adjacency
from cieq.networks.pruning import FactorGraph, Observed

_REPEATS = 8  # tables for each shape, from which a network counts as repeating itself
# The cliques of all shapes may have this many cells for each table, and more if they repeat too.
_CELLS, _MOST_CELLS = 200, 1_000_000
_WIDEST = 16  # variables of a clique
_ROUNDS = 500
_FEW = 4  # branches of a clique

_SCOPE, _SHAPE = attrgetter("scope"), attrgetter("shape")

Step = tuple[str, tuple[int, ...]]  # subscripts, and the shapes of the inputs


class Branch:
    """A table, or the product of other branches with the variables `summed` summed out."""

    __slots__ = ("below", "children", "scope", "shape", "summed")

    def __init__(
        self, scope: str, shape: int, children: Sequence["Branch"] = (), summed: str = ""
    ) -> None:
        self.scope, self.shape, self.children, self.summed = scope, shape, children, summed
        self.below = ""  # all that it sums out
        for child in children:
            self.below += child.below
        self.below += summed


class Shapes:
    """Numbers the distinct tables and steps. Each step comes after its inputs."""

    def __init__(self, tables: dict[int, Array], steps: dict[Step, int]) -> None:
        self.tables, self.steps = tables, steps

    def __len__(self) -> int:
        return len(self.tables) + len(self.steps)

    def join(self, children: Sequence[Branch], scope: str, summed: str) -> Branch:
        scopes = [*map(_SCOPE, children)]
        variables = "".join(dict.fromkeys("".join(scopes)))
        step = subscripts(scopes, scope, variables), tuple(map(_SHAPE, children))
        shape = self.steps.setdefault(step, len(self.tables) + len(self.steps))
        if len(summed) > 1:  # in the same order in all branches of this shape
            summed = "".join(sorted(summed, key=variables.find))
        return Branch(scope, shape, children, summed)

    def pair_up(self, branches: Iterable[Branch]) -> list[Branch]:
        """One branch for each scope. Equal branches meet each other, in a balanced tree."""
        found = []
        ranked = sorted(branches, key=attrgetter("scope", "shape"))
        for scope, group in groupby(ranked, _SCOPE):
            level = list(group)
            while len(level) > 1:
                pairs = zip(level[::2], level[1::2], strict=False)
                level = [self.join(pair, scope, "") for pair in pairs] + level[len(level) & ~1 :]
            found += level
        return found


class Irregular(Exception):
    """The network does not come down to few and small shapes."""


class SharedTree:
    """The elimination tree of a network that repeats itself. It holds no computed number."""

    def __init__(self, graph: FactorGraph) -> None:
        self.graph, self._most = graph, len(graph.tables) // _REPEATS
        self.shapes = Shapes({at: s.numerators for at, s in enumerate(graph.circuit.sources)}, {})
        if not graph.circuit.share or len(self.shapes) > self._most:
            raise Irregular
        self._cliques: list[Branch] = []
        rest = self._eliminate([Branch(scope, slot) for scope, slot, _ in graph.tables.values()])
        (self._root,) = self.shapes.pair_up(rest)
        self.order = "".join([clique.summed for clique in self._cliques])
        self._home = {v: clique for clique in self._cliques for v in clique.summed}
        self._parent: dict[Branch, Branch] = {}
        for branch in (branches := [self._root]):
            for child in branch.children:
                if child.below:
                    self._parent[child] = branch
                    branches.append(child)

    def _eliminate(self, tables: list[Branch]) -> list[Branch]:
        """In each round, the variables of least fill that are no neighbours of each other."""
        holders: dict[str, dict[Branch, str]] = {v: {} for v in self.graph.sizes}
        for table in tables:
            for v in table.scope:
                holders[v][table] = table.scope
        fills: dict[str, float] = {}
        cells: dict[int, int] = {}  # of each shape's clique
        touched, ground = set(holders), 0
        for _ in range(_ROUNDS):
            fills.update({v: _fill(holders[v]) for v in touched if holders[v]})
            if not fills:
                return [branch for branch in tables + self._cliques if not branch.scope]
            least, touched = min(fills.values()), set()
            if least == inf:
                break
            for v in sorted([v for v, fill in fills.items() if fill == least]):
                if v not in touched:
                    clique = self._gather(list(holders[v]), holders)
                    touched.update(clique.scope, clique.summed)
                    for u in clique.summed:
                        del fills[u]
                    if clique.shape not in cells:
                        variables = clique.scope + clique.summed
                        cells[clique.shape] = self.graph.circuit.cells(variables)
                        if len(variables) > _WIDEST or len(self.shapes) > self._most:
                            raise Irregular
                    ground += cells[clique.shape]
            if sum(cells.values()) > max(
                _CELLS * len(tables), min(ground // _REPEATS, _MOST_CELLS)
            ):
                break
        raise Irregular

    def _gather(self, bucket: list[Branch], holders: dict[str, dict[Branch, str]]) -> Branch:
        """Multiply the branches, and sum out the variables that no other branch has."""
        near = {}
        for branch in bucket:
            for v in branch.scope:
                near[v] = held = holders[v]
                del held[branch]
        scope = summed = ""
        for v, held in near.items():
            if held:
                scope += v
            else:
                summed += v
        children = self.shapes.pair_up(bucket) if len(bucket) > _FEW else bucket
        self._cliques.append(clique := self.shapes.join(children, scope, summed))
        for v in scope:
            near[v][clique] = scope
        return clique

    def weight(self, observed: Observed, memory: int) -> int:
        """The sum of the product of the numerators, over all that agrees with the evidence."""
        messages, copies = self._observe(observed, memory)
        return int(messages.inward(copies.get(self._root, self._root)).item())

    def marginals(self, targets: str, observed: Observed, memory: int) -> dict[str, Array]:
        """Each target's weights with the evidence. Targets that are alike get the same array."""
        messages, copies = self._observe(observed, memory)
        everything = len(targets) > len(self.shapes)
        wanted = {copies.get(b, b) for b in self._above("" if everything else targets)}
        seen: dict[Hashable, Branch] = {}
        found: dict[str, tuple[Branch, Array, str]] = {}
        twin: dict[str, str] = {}
        stack = [(copies.get(self._root, self._root), np.ones((), object))]
        while stack:  # depth first, so that a branch is finished before its like comes up
            branch, outward = stack.pop()
            if (
                everything
                and (like := seen.setdefault((branch.shape, id(outward)), branch)) != branch
            ):
                twin.update(zip(branch.below, map(twin.__getitem__, like.below), strict=True))
                continue
            for v in branch.summed:
                twin[v], found[v] = v, (branch, outward, v)
            for child in branch.children:
                if child.below and (everything or child in wanted):
                    stack.append((child, messages.outward(branch, outward, child.scope, child)))
        beliefs = {v: messages.outward(*found[v]) for v in {twin[v] for v in targets}}
        return {v: beliefs[twin[v]] for v in targets}

    def _observe(self, observed: Observed, memory: int) -> tuple["Messages", dict[Branch, Branch]]:
        """Copy the branches above the evidence, with a table of 0 and 1 for each observation."""
        shapes, sizes = (
            Shapes(self.shapes.tables.copy(), self.shapes.steps.copy()),
            self.graph.sizes,
        )
        indicators = {}
        for size, state in {(sizes[v], state) for v, state in observed.items()}:
            indicators[size, state] = at = len(shapes)
            shapes.tables[at] = np.array([int(k == state) for k in range(size)], object)
        copies: dict[Branch, Branch] = {}
        for branch in sorted(self._above(observed), key=_SHAPE):
            own = [
                Branch(v, indicators[sizes[v], observed[v]]) for v in branch.summed if v in observed
            ]
            children = own + [copies.get(child, child) for child in branch.children]
            copies[branch] = shapes.join(children, branch.scope, branch.summed)
        return Messages(shapes, self.graph, memory), copies

    def _above(self, variables: Iterable[str]) -> set[Branch]:
        """The branches that sum these variables out, and all on their way to the root."""
        return above(map(self._home.__getitem__, variables), self._parent.get)


class Messages:
    """One query's numbers. Equal messages are one array, so that `id` tells them apart."""

    def __init__(self, shapes: Shapes, graph: FactorGraph, room: int) -> None:
        self._steps = {shape: step for step, shape in shapes.steps.items()}
        self._inward, self._sizes, self._room = shapes.tables, graph.sizes, room
        self._distinct: dict[Hashable, Array] = {}

    def inward(self, branch: Branch) -> Array:
        known, needed = self._inward, {branch.shape}
        if branch.shape not in known:
            pending = [branch.shape]
            for shape in pending:
                pending += (new := {s for s in self._steps[shape][1] if s not in known} - needed)
                needed |= new
            for shape in sorted(needed):
                formula, inputs = self._steps[shape]
                known[shape] = self._keep(_project([known[s] for s in inputs], formula))
        return known[branch.shape]

    def outward(
        self, branch: Branch, received: Array, scope: str, but: Branch | None = None
    ) -> Array:
        """What the branch received, times what its children send, summed onto the scope."""
        others = [child for child in branch.children if child is not but]
        ones = np.ones([self._sizes[v] for v in scope], object)
        scopes = [*map(_SCOPE, others), branch.scope, scope]
        formula = subscripts(scopes, scope, branch.scope + branch.summed)
        return self._keep(_project([*map(self.inward, others), received, ones], formula))

    def _keep(self, array: Array) -> Array:
        cells = array.ravel().tolist()
        known = self._distinct.setdefault((array.shape, *cells), array)
        if known is array:
            self._room -= len(cells) * cell_bytes(max(cells).bit_length())
            if self._room < 0:
                raise TooLarge.table(len(cells))
        return known


def _project(arrays: Sequence[Array], formula: str) -> Array:
    """`numpy.einsum`, one array at a time, so that long numbers meet few others."""
    inputs, output = formula.split("->")
    result, held, scopes = np.ones((), object), "", inputs.split(",")
    for at, array in enumerate(arrays, 1):
        joint, later = dict.fromkeys(held + scopes[at - 1]), output + "".join(scopes[at:])
        kept = "".join([v for v in joint if v in later]) if at < len(arrays) else output
        result = np.asarray(np.einsum(f"{held},{scopes[at - 1]}->{kept}", result, array), object)
        held = kept
    return result


def _fill(bucket: Mapping[Branch, str]) -> float:
    """The edges that eliminating a variable adds. None counts as 1, so that chains halve."""
    if len(bucket) == 2:
        a, b = bucket
        count = len(set(a.scope + b.scope))
        fill = (count - len(a.scope)) * (count - len(b.scope)) or 1
        # Aggregators over the same parents stay narrow only if their trees go from the leaves up.
        return fill if a.below or b.below else fill**3
    scopes = dict.fromkeys(bucket.values())
    variables = "".join(dict.fromkeys("".join(scopes)))
    return inf if len(variables) > _WIDEST else _unlinked(subscripts(scopes, "", variables)) or 1


@lru_cache(1 << 12)
def _unlinked(formula: str) -> int:
    """The pairs of a step's variables that share no input."""
    near = adjacency(formula.removesuffix("->").split(","))
    return sum([len(near) - len(own) for own in near.values()]) // 2
