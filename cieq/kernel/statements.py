"""Statements and questions. A set of variables is an int, with bit i for variable i."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cached_property, reduce
from graphlib import CycleError, TopologicalSorter
from operator import or_
from typing import NamedTuple

from cieq.errors import Rejected


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


def members(mask: int) -> Iterator[int]:
    """The variables in a set, in rising order."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


class Semantics(StrEnum):
    PROBABILISTIC = "probabilistic"
    RELATIONAL = "relational"
    POSITIVE = "positive"


class Independence(NamedTuple):
    """left ⊥ right | given: a CI or an EMVD. The FD Z → C is C ⊥ C | Z."""

    left: int
    right: int
    given: int = 0

    @property
    def scope(self) -> int:
        return self.left | self.right | self.given

    def normal(self) -> "Independence":
        """The one spelling of all that differ by symmetry or by repeating the condition."""
        x, y, z = self
        x, y = x & ~z, y & ~z
        return Independence(x, y, z) if x <= y else Independence(y, x, z)


class Mutual(NamedTuple):
    """Three or more sides, each independent of all the others together."""

    sides: tuple[int, ...]
    given: int = 0

    @property
    def scope(self) -> int:
        return union(self.sides) | self.given


class Join(NamedTuple):
    """The projection on the scope is the join of the projections on the components."""

    components: tuple[int, ...]

    @property
    def scope(self) -> int:
        return union(self.components)


class Dag:
    """The Markov property of a directed acyclic graph. `parents` is in topological order."""

    def __init__(self, parents: dict[int, int]) -> None:
        self.parents, self.scope, in_order = parents, 0, True
        for v, above in parents.items():
            in_order = in_order and not above & ~self.scope
            self.scope |= 1 << v | above
        if not in_order:
            sorter = TopologicalSorter({v: members(above) for v, above in parents.items()})
            try:
                self.parents = {v: parents.get(v, 0) for v in sorter.static_order()}
            except CycleError:
                raise Rejected("the dag has a cycle") from None

    @cached_property
    def children(self) -> dict[int, int]:
        return _reverse(self.parents)


class Graph:
    """The global Markov property of an undirected graph."""

    def __init__(self, neighbours: dict[int, int]) -> None:
        self.neighbours = {
            v: (back | neighbours.get(v, 0)) & ~(1 << v) for v, back in _reverse(neighbours).items()
        }
        self.scope = union(1 << v for v in self.neighbours)


def _reverse(arrows: dict[int, int]) -> dict[int, int]:
    back = dict.fromkeys(arrows, 0)
    for tail, heads in arrows.items():
        for head in members(heads):
            back[head] = back.get(head, 0) | 1 << tail
    return back


Plain = Independence | Mutual | Join | Dag | Graph


class Not(NamedTuple):
    statement: Plain


class Or(NamedTuple):
    alternatives: tuple[Plain | Not, ...]


Statement = Plain | Not | Or


def parts(statement: Plain) -> list[Independence | Join | Graph]:
    """Simpler statements that together say exactly the same."""
    if isinstance(statement, Mutual):
        sides, given = statement
        chain, later = [], sides[-1]
        for side in reversed(sides[:-1]):
            chain.append(Independence(side, later, given))
            later |= side
        return list(reversed(chain))
    if isinstance(statement, Dag):
        ordered: list[Independence | Join | Graph] = []
        earlier = 0
        for v, parents in statement.parents.items():
            if earlier != parents:
                ordered.append(Independence(1 << v, earlier & ~parents, parents))
            earlier |= 1 << v
        return ordered
    if isinstance(statement, Join) and len(statement.components) == 2:
        a, b = statement.components
        return [Independence(a & ~b, b & ~a, a & b)]
    return [statement]


class Variables:
    """The names of a question's variables, and the translation between names and sets."""

    def __init__(self, names: Iterable[str]) -> None:
        self.all = tuple(names)
        self.index = {name: v for v, name in enumerate(self.all)}
        self.scope = (1 << len(self.all)) - 1
        require(len(self.index) == len(self.all), "two variables have the same name")

    def mask(self, names: object) -> int:
        if not isinstance(names, list | tuple):
            raise Rejected("a set of variables must be a list of names")
        mask, index = 0, self.index
        for name in names:
            if name not in index:
                raise Rejected(f"{name!r} is not a variable of the question")
            mask |= 1 << index[name]
        return mask

    def names(self, mask: int) -> list[str]:
        return [self.all[v] for v in members(mask)]


class Question(NamedTuple):
    """Do the premises imply the goal? It is so when the assumptions imply one of the targets."""

    variables: Variables
    premises: tuple[Plain | Not, ...]
    goal: Statement
    semantics: Semantics

    @property
    def alternatives(self) -> tuple[Plain | Not, ...]:
        return self.goal.alternatives if isinstance(self.goal, Or) else (self.goal,)

    @property
    def assumptions(self) -> list[Plain]:
        """What a counter-example must satisfy."""
        plain = [s for s in self.premises if not isinstance(s, Not)]
        return plain + [s.statement for s in self.alternatives if isinstance(s, Not)]

    @property
    def targets(self) -> list[Plain]:
        """What a counter-example must violate: the denied premises first, then the goal."""
        denied = [s.statement for s in self.premises if isinstance(s, Not)]
        return denied + [s for s in self.alternatives if not isinstance(s, Not)]
