"""A question in miniature: each block of variables is one variable, and a context is left out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cieq.kernel.codes import Linear
from cieq.kernel.statements import Independence, Join, members, union
from cieq.kernel.witnesses import Table
from cieq.search.proofs import Facts, Step, weaken


class Frame(NamedTuple):
    """Disjoint blocks, and a context that is in every condition."""

    blocks: tuple[int, ...]
    context: int

    @classmethod
    def of(cls, statements: Sequence[Independence | Join]) -> "Frame":
        """The coarsest frame in which the statements can be written."""
        context, sets = -1, list[int]()
        for s in statements:
            context &= s.given if isinstance(s, Independence) else 0
            sets += s if isinstance(s, Independence) else s.components
        roles: dict[int, list[int]] = {}  # for each variable, the sets that it is in
        for i, mask in enumerate(sets):
            for v in members(mask & ~context):
                roles.setdefault(v, []).append(i)
        blocks: dict[tuple[int, ...], int] = {}
        for v in sorted(roles):
            blocks[tuple(roles[v])] = blocks.get(tuple(roles[v]), 0) | 1 << v
        return cls(tuple(blocks.values()), context)


class Core:
    """The premises and the goal on a frame, with block i as variable i."""

    def __init__(
        self,
        frame: Frame,
        facts: Iterable[tuple[Independence, Step]],
        goal: Independence | Join,
        joins: Iterable[tuple[Join, Step]] = (),
    ) -> None:
        self.blocks, self.context = frame
        self.size = len(self.blocks)
        self._leaders = [block & -block for block in self.blocks]
        self._number = {leader: 1 << i for i, leader in enumerate(self._leaders)}
        self._all_leaders = union(self._leaders)
        self.facts: Facts = {}
        for statement, step in facts:
            if (small := self.project(statement)).left:
                self.facts.setdefault(small, step)
        self.joins = {self._join(join): step for join, step in joins}
        self.goal = (
            self._join(goal) if isinstance(goal, Join) else Independence(*map(self._within, goal))
        )

    def _join(self, join: Join) -> Join:
        return Join(tuple(map(self._within, join.components)))

    def _within(self, mask: int) -> int:
        """The blocks that lie within a set."""
        small, leaders = 0, mask & self._all_leaders
        while leaders:
            leader = leaders & -leaders
            leaders ^= leader
            bit = self._number[leader]
            if not self.blocks[bit.bit_length() - 1] & ~mask:
                small |= bit
        return small

    def project(self, statement: Independence) -> Independence:
        """What a statement says about whole blocks, by decomposition and weak union."""
        x, y, z = statement
        given = self._within(z)
        lifted = self.lift(given) | self.context
        if z & ~lifted or (x != y and lifted & ~(x | y | z)):
            return Independence(0, 0, 0)
        x, y = self._within(x), self._within(y)
        return Independence(x, y, given) if x <= y else Independence(y, x, given)

    def lift(self, small: int) -> int:
        mask = 0
        while small:
            i = small.bit_length() - 1
            mask |= self.blocks[i]
            small ^= 1 << i
        return mask

    def lift_statement(self, small: Independence) -> Independence:
        x, y, z = map(self.lift, small)
        return Independence(x, y, z | self.context)

    def cite(self, small: Independence) -> Step:
        """A step that concludes one of the core's facts."""
        return weaken(self.facts[small], self.lift_statement(small))

    def lift_witness(self, witness: Table | Linear, width: int) -> Table | Linear:
        """Each block's first variable takes its values, and all the others are constant."""
        if isinstance(witness, Table):
            return moved(witness, self._leaders, width)
        forms = {self._leaders[i].bit_length() - 1: own for i, own in witness.forms.items()}
        return Linear(width, witness.prime, forms)


def moved(table: Table, places: Sequence[int], width: int) -> Table:
    """The table with its column i at the set of variables places[i], which may be empty."""
    bits = [place << k * width for k in range(table.planes.bit_count()) for place in places]
    weights: dict[int, int] = {}
    for i, row in enumerate(table.rows):
        row = sum([bits[b] for b in members(row)])
        weights[row] = weights.get(row, 0) + (table.weights[i] if table.weights else 1)
    return Table(width, list(weights), table.weights and list(weights.values()))
