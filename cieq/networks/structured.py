"""Structured inference: messages on an elimination tree, once for each kind of branch.

Two branches have the same *shape* when they do the same steps on the same tables, whatever their
variables are called. Then they send the same message, and if they also receive the same message,
their variables have the same posteriors.
"""

from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import combinations, groupby
from math import inf
from operator import attrgetter, not_

import numpy as np
from more_itertools import split_at

from cieq.networks.arithmetic import cell_bytes
from cieq.networks.errors import TooLarge
from cieq.networks.factor import Array
from cieq.networks.pruning import FactorGraph, Observed

_REPEATS = 8  # tables for each shape, from which a network counts as repeating itself
# The cliques of all shapes may have this many cells for each table, and more if they repeat too.
_CELLS, _MOST_CELLS = 200, 1_000_000
_WIDEST = 16  # variables of a clique
_ROUNDS = 500
_FEW = 4  # branches of a clique

_SCOPE, _SHAPE = attrgetter("scope"), attrgetter("shape")

Pattern = tuple[int, ...]  # scopes without their names
Step = tuple[Pattern, tuple[int, ...]]  # of the inputs and the output, and the inputs' shapes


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
        scopes = [*map(_SCOPE, children), scope]
        step = _pattern(scopes), tuple(map(_SHAPE, children))
        shape = self.steps.setdefault(step, len(self.tables) + len(self.steps))
        if len(summed) > 1:  # in the same order in all branches of this shape
            summed = "".join(sorted(summed, key="".join(scopes).find))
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
            fills.update({v: _fill(holders[v].values()) for v in touched if holders[v]})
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
        found: set[Branch] = set()
        for v in variables:
            branch: Branch | None = self._home[v]
            while branch and branch not in found:
                found.add(branch)
                branch = self._parent.get(branch)
        return found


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
                pattern, inputs = self._steps[shape]
                known[shape] = self._keep(_project([known[s] for s in inputs], pattern))
        return known[branch.shape]

    def outward(
        self, branch: Branch, received: Array, scope: str, but: Branch | None = None
    ) -> Array:
        """What the branch received, times what its children send, summed onto the scope."""
        others = [child for child in branch.children if child is not but]
        ones = np.ones([self._sizes[v] for v in scope], object)
        pattern = _pattern([*map(_SCOPE, others), branch.scope, scope, scope])
        arrays = [*map(self.inward, others), received, ones]
        return self._keep(_project(arrays, pattern))

    def _keep(self, array: Array) -> Array:
        cells = array.ravel().tolist()
        known = self._distinct.setdefault((array.shape, *cells), array)
        if known is array:
            self._room -= len(cells) * cell_bytes(max(cells).bit_length())
            if self._room < 0:
                raise TooLarge.table(len(cells))
        return known


def _project(arrays: Sequence[Array], pattern: Pattern) -> Array:
    """`numpy.einsum`, one array at a time, so that long numbers meet few others."""
    result, held, axes = np.ones((), object), list[int](), _axes(pattern)
    for at, array in enumerate(arrays):
        later = {axis for own in axes[at + 1 :] for axis in own}
        kept = [axis for axis in {*held, *axes[at]} if axis in later]
        kept = kept if at + 1 < len(arrays) else list(axes[-1])
        result, held = np.asarray(np.einsum(result, held, array, axes[at], kept), object), kept
    return result


def _pattern(scopes: Iterable[str]) -> Pattern:
    """For each variable the place where it first occurs, with a 0 before each scope."""
    text = "," + ",".join(scopes)
    return tuple(map(text.find, text))


@lru_cache(1 << 12)
def _axes(pattern: Pattern) -> list[list[int]]:
    number = {first: at for at, first in enumerate(dict.fromkeys(pattern))}
    return [[*map(number.__getitem__, scope)] for scope in split_at(pattern[1:], not_)]


def _fill(scopes: Collection[str]) -> float:
    """The edges that eliminating their common variable adds. None counts as 1, so chains halve."""
    if len(scopes) == 2:
        a, b = scopes
        count = len(set(a + b))
        return (count - len(a)) * (count - len(b)) or 1
    if len(scopes) > _FEW and len(set("".join(scopes := set(scopes)))) > _WIDEST:
        return inf
    return _missing_edges(_pattern(scopes)) or 1


@lru_cache(1 << 12)
def _missing_edges(pattern: Pattern) -> int:
    scopes = _axes(pattern)
    linked = {pair for scope in scopes for pair in combinations(sorted(scope), 2)}
    count = len({axis for scope in scopes for axis in scope})
    return count * (count - 1) // 2 - len(linked)
