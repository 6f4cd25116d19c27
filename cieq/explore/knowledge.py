"""What the certificates so far say about every set of elementary premises.

Proved rules bound its closure from below, and witnesses bound it from above, each under every
renaming. Only what lies between the bounds has to be asked.
"""

from collections.abc import Iterator
from functools import reduce
from operator import and_
from typing import NamedTuple

from cieq.errors import Rejected
from cieq.explore.structures import Ground
from cieq.kernel.checker import Verdict, check, read_factors
from cieq.kernel.codes import Linear
from cieq.kernel.data import Json
from cieq.kernel.statements import Independence, Question, Semantics, members, union
from cieq.kernel.witnesses import Table
from cieq.result import Answer
from cieq.search.cores import moved


class Claim(NamedTuple):
    """That a set of elementary statements implies one more."""

    semantics: Semantics
    premises: int
    goal: int

    def question(self, ground: Ground) -> Question:
        premises, goal = ground.listed(self.premises), ground.statements[self.goal]
        return Question(ground.variables, premises, goal, self.semantics)


class Rules:
    """Rules with all their renamings. A set of these instances is an int."""

    def __init__(self, ground: Ground) -> None:
        self.ground, self._count = ground, 0
        self._needing = [0] * len(ground.statements)
        self._giving = [0] * len(ground.statements)

    @classmethod
    def semigraphoid(cls, ground: Ground) -> "Rules":
        """a ⊥ b | K and a ⊥ c | K, b give a ⊥ c | K and a ⊥ b | K, c."""
        rules, (a, b, c) = cls(ground), (1, 2, 4)
        for size in range(len(ground.variables.all) - 2):
            given = (1 << size) - 1 << 3
            first, second, *goals = (
                ground.index[Independence(a, other, given | more)]
                for other, more in ((b, 0), (c, b), (c, 0), (b, c))
            )
            for goal in goals:
                rules.add(1 << first | 1 << second, goal)
        return rules

    def add(self, premises: int, goal: int) -> int:
        """Returns the rule's instances."""
        first = self._count
        for renamed, conclusion in self.ground.instances(premises, goal):
            for e in members(renamed):
                self._needing[e] |= 1 << self._count
            self._giving[conclusion] |= 1 << self._count
            self._count += 1
        return (1 << self._count) - (1 << first)

    def close(self, structure: int, without: int = 0) -> int:
        missing = list(members(self.ground.everything & ~structure))
        while True:
            firing = ~union([self._needing[e] for e in missing]) & ~without
            new = sum([1 << e for e in missing if self._giving[e] & firing])
            if not new:
                return structure
            structure |= new
            missing = [e for e in missing if not new >> e & 1]


class Knowledge:
    """The rules and the witnesses of one semantics."""

    def __init__(self, ground: Ground, semantics: Semantics) -> None:
        self.ground, self.semantics = ground, semantics
        self.proofs: dict[Claim, Answer] = {}  # with only the premises that each proof uses
        self.learned: list[Claim] = []  # those that the earlier ones did not give
        self._rules = Rules(ground)
        # Each witness under each renaming: its structure, its table and the renaming.
        self._witnesses: list[tuple[int, Table, tuple[int, ...]]] = []
        self._holding = [0] * len(ground.statements)  # sets of those
        self._closures: dict[int, int] = {}

    def learn(self, claim: Claim, answer: Answer) -> None:
        """Take in a certificate, once the kernel accepts it."""
        question = claim.question(self.ground)
        if answer.certificate is None or check(question, answer.certificate) != answer.verdict:
            raise Rejected("the certificate does not show the verdict")
        if answer.verdict == Verdict.IMPLIED:
            self.proofs[claim] = answer
            claim, proof = _trimmed(claim, answer.certificate)
            check(claim.question(self.ground), proof)
            self.proofs.setdefault(claim, answer._replace(certificate=proof))
            if not self._rules.close(claim.premises) >> claim.goal & 1:
                self._rules.add(claim.premises, claim.goal)
                self.learned.append(claim)
            return
        weighted = self.semantics != Semantics.RELATIONAL
        for factor in read_factors(question, answer.certificate):
            if isinstance(factor, Linear):
                rows = factor.table().rows
                factor = Table(factor.width, rows, [1] * len(rows) if weighted else None)
            if isinstance(factor, Table):
                self._add_witness(factor)

    def _add_witness(self, table: Table) -> None:
        ground = self.ground
        structure = sum(1 << e for e, s in enumerate(ground.statements) if table.satisfies(s))
        orbit = dict(zip(ground.renamings(structure), ground.orders, strict=True))
        for e in range(len(ground.statements)):
            column = sum([(renamed >> e & 1) << k for k, renamed in enumerate(orbit)])
            self._holding[e] |= column << len(self._witnesses)
        self._witnesses += [(renamed, table, order) for renamed, order in orbit.items()]

    def _satisfying(self, premises: int) -> int:
        found = (1 << len(self._witnesses)) - 1
        for e in members(premises):
            found &= self._holding[e]
        return found

    def bounds(self, premises: int) -> tuple[int, int]:
        """What the premises are proved to imply, and what no witness refutes."""
        if (known := self._closures.get(premises)) is not None:
            return known, known
        models = self._satisfying(premises)
        upper = sum([1 << e for e, own in enumerate(self._holding) if models & own == models])
        lower = premises if upper == premises else self._rules.close(premises)
        if lower == upper:
            self._closures[premises] = lower
        return lower, upper

    def open_goals(self, premises: int) -> int:
        lower, upper = self.bounds(premises)
        return upper & ~lower

    def counter_example(self, premises: int, goal: int) -> Table | None:
        """The known one with the fewest rows."""
        fitting = members(self._satisfying(premises) & ~self._holding[goal])
        best = min(fitting, key=lambda k: len(self._witnesses[k][1].rows), default=None)
        return None if best is None else self._table(best)

    def _table(self, k: int) -> Table:
        _, table, order = self._witnesses[k]
        return moved(table, [1 << v for v in order], table.width)

    def irreducible_witnesses(self) -> Iterator[tuple[int, Table]]:
        """One of each type whose structure is no intersection of others, the smallest first."""
        seen = set()
        by_size = sorted(enumerate(self._witnesses), key=lambda w: (len(w[1][1].rows), w[1][0]))
        for k, (structure, _, _) in by_size:
            if structure not in seen:
                seen.update(self.ground.renamings(structure))
                above = {self._witnesses[j][0] for j in members(self._satisfying(structure))}
                if reduce(and_, above - {structure}, self.ground.everything) != structure:
                    yield structure, self._table(k)

    def basis(self) -> list[Claim]:
        """Rules that give all the learned ones with the semigraphoid rules, and none to spare."""
        rules = Rules.semigraphoid(self.ground)
        ordered = sorted(self.learned, key=lambda claim: claim.premises.bit_count())
        instances = {claim: rules.add(claim.premises, claim.goal) for claim in ordered}
        dropped = 0
        for claim in reversed(ordered):
            if rules.close(claim.premises, dropped | instances[claim]) >> claim.goal & 1:
                dropped |= instances[claim]
        return [claim for claim in ordered if not instances[claim] & dropped]


def _trimmed(claim: Claim, proof: Json) -> tuple[Claim, Json]:
    """The claim with only the premises that the proof uses, and the proof renumbered for it."""
    premises, steps = list(members(claim.premises)), proof["steps"]
    used = sorted({step["premise"] for step in steps if step["rule"] == "given"})
    steps = [
        s | {"premise": used.index(s["premise"])} if s["rule"] == "given" else s for s in steps
    ]
    return claim._replace(premises=sum(1 << premises[i] for i in used)), proof | {"steps": steps}
