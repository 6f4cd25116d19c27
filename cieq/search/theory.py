"""Premises in the forms that methods need. Goals that share premises share this work."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from cieq.errors import Rejected
from cieq.kernel.separation import MAX_SKELETON, separations, skeleton
from cieq.kernel.statements import (
    Dag,
    Graph,
    Independence,
    Join,
    Mutual,
    Plain,
    parts,
    union,
)
from cieq.kernel.witnesses import Witness
from cieq.search.proofs import Facts, Step

_MAX_LISTED_GRAPH = 9  # nodes, up to which every separation of a graph is listed


class Theory:
    def __init__(self, width: int, premises: Sequence[Step]) -> None:
        self.width, self.premises = width, premises
        self.graphs = [(s.statement, s) for s in premises if isinstance(s.statement, Dag | Graph)]
        self.joins = {
            s.statement: s
            for s in premises
            if isinstance(s.statement, Join) and len(s.statement.components) > 2
        }
        # `facts` says less than these graphs do.
        self.unlisted = [
            graph
            for graph, _ in self.graphs
            if isinstance(graph, Graph) and len(graph.neighbours) > _MAX_LISTED_GRAPH
        ]
        self.graphs += [
            (skeleton(join), step)
            for join, step in self.joins.items()
            if join.scope.bit_count() <= MAX_SKELETON
        ]
        self.memo: dict[object, Any] = {}  # what a method keeps for later goals

    @cached_property
    def facts(self) -> Facts:
        """The premises as non-trivial independences, each an FD or with disjoint sides."""
        facts: Facts = {}
        for premise in self.premises:
            for statement, step in self._independences(premise):
                x, y, z = normal = statement.normal()
                if both := x & y:
                    facts.setdefault(Independence(both, both, z), step)
                    normal = Independence(x, y, z | both).normal()
                if normal.left:
                    facts.setdefault(normal, step)
        return facts

    def _independences(self, premise: Step) -> Iterator[tuple[Independence, Step]]:
        match statement := premise.statement:
            case Independence():
                yield statement, premise
            case Graph(neighbours=near, scope=nodes) if statement in self.unlisted:
                yield from ((Independence(1 << v, nodes ^ 1 << v, near[v]), premise) for v in near)
            case Graph():
                yield from ((s, premise) for s in separations(statement, statement.scope))
            case Mutual(sides, given) if sum(sides) == union(sides):
                every = union(sides)
                for side in sides:
                    alone = Independence(side, every ^ side, given)
                    yield alone, Step("mutual independence", alone, premise)
            case _:
                for part in parts(statement):
                    if isinstance(part, Independence):
                        dag = isinstance(statement, Dag)
                        yield part, premise if dag else Step("definition", part, premise)

    @cached_property
    def fds(self) -> list[Independence]:
        return [s for s in self.facts if s.left == s.right]

    @cached_property
    def scope(self) -> int:
        return union([premise.statement.scope for premise in self.premises])

    @cached_property
    def connections(self) -> list[Graph]:
        """Two rows satisfy a join or a graph when they differ on a connected part of it."""
        return [*self.unlisted, *map(skeleton, self.joins)]

    def holds_in(self, witness: Witness) -> bool:
        return holds(witness, [premise.statement for premise in self.premises])

    def admits(self, witness: Witness) -> bool:
        """Whether a witness of the facts satisfies the rest of the theory too."""
        return holds(witness, [*self.joins, *self.unlisted])


def holds(witness: Witness, statements: Sequence[Plain]) -> bool:
    """False too where the kernel would find the witness too large to check."""
    try:
        return all(map(witness.satisfies, statements))
    except Rejected:
        return False
