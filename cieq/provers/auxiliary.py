"""Entropy identities with auxiliary variables, from the double Markov lemma and the copy lemma.

They give inequalities that Shannon's do not. The new variables follow the core's blocks.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from cieq.kernel.data import Json
from cieq.kernel.entropy import double_markov
from cieq.kernel.rules import follows
from cieq.kernel.statements import Independence, Variables, members
from cieq.provers.cone import cone
from cieq.provers.entropy import Knowledge, saturate
from cieq.provers.identities import Identities, Term
from cieq.provers.placements import MAX_PLACED
from cieq.search.proofs import Step
from cieq.search.sets import subsets
from cieq.search.task import Search, Task

_MAX_SIZE = 8  # blocks and auxiliary variables together


class Common(NamedTuple):
    """A common function of B and C that separates A from both."""

    a: int
    b: int
    c: int


class Copy(NamedTuple):
    """New variables that are distributed with `over` as the originals are."""

    originals: int
    over: int


class Extension:
    """A core, with the variables that some lemmas add to it."""

    def __init__(self, knowledge: Knowledge, lemmas: Sequence[Common | Copy]) -> None:
        self.knowledge, self.core, self.lemmas = knowledge, knowledge.core, lemmas
        self.size = self.core.size
        self.needs: list[Independence] = []
        self.gives: list[Independence] = []
        self.equal: list[tuple[int, int, int]] = []  # which copy, a set of it, and its original
        for number, lemma in enumerate(lemmas):
            old = (1 << self.size) - 1
            if isinstance(lemma, Common):
                needs, gives = double_markov(*lemma, old + 1)
                self.needs += needs
                self.gives += gives
                self.size += 1
                continue
            self.size += lemma.originals.bit_count()
            new = (1 << self.size) - 1 ^ old
            self.gives.append(Independence(new, old & ~lemma.over, lemma.over))
            twins = list(zip(subsets(new), subsets(lemma.originals), strict=True))[1:]
            self.equal += [(number, a | s, b | s) for a, b in twins for s in subsets(lemma.over)]

    def _lift(self, small: int) -> int:
        own = small & (1 << self.core.size) - 1
        return self.core.lift(own) | small >> self.core.size << self.knowledge.task.width

    def lift(self, small: Independence) -> Independence:
        x, y, z = map(self._lift, small)
        return Independence(x, y, z | self.core.context)

    def _write(self, variables: Variables) -> tuple[Variables, list[Json]]:
        written: list[Json] = []
        names, context = list(variables.all), self.core.context

        def fresh(name: str) -> str:
            while name in names:
                name += "'"
            names.append(name)
            return name

        for lemma in self.lemmas:
            listed = Variables(names).names
            if isinstance(lemma, Common):
                a, b, c = map(self._lift, lemma)
                sets = [listed(a), listed(b | context), listed(c | context)]
                written.append({"lemma": "double Markov", "name": fresh("W"), "sets": sets})
            else:
                blocks = [listed(self._lift(1 << v)) for v in members(lemma.originals)]
                over = listed(self._lift(lemma.over) | context)
                copies = {fresh(block[0]): block for block in blocks}
                written.append({"lemma": "copy", "copies": copies, "over": over})
        return Variables(names), written

    def _cite(self, small: Independence) -> Step | None:
        own = not small.scope >> self.core.size
        return self.knowledge.cite(small) if own else None

    def prove(self, goal: Independence) -> Search[Step | None]:
        known = self.knowledge.statements
        identities = yield from cone(self.size, known + self.gives, self.lift)
        for statement in (*self.core.facts, *self.gives):
            identities.add_zero(statement)
        for statement in known:
            identities.add_zero(statement, cost=20)
        for number, copy, original in self.equal:
            for sign in (1, -1):
                identities.add(_equality(number, copy, sign), [(copy, sign), (original, -sign)])
        deadline = self.knowledge.task.deadline
        return (yield from identities.prove(goal, self._cite, deadline, self._write, self.needs))


def _equality(number: int, copy: int, sign: int) -> Term:
    def write(identities: Identities, variables: Variables) -> Json:
        x, _, context = identities.lift(Independence(copy, 0))
        return {"copy": number, "entropy": variables.names(x | context)}

    return Term("zero", write, sign=sign)


def _commons(size: int, known: list[Independence]) -> list[Common]:
    """The uses of the double Markov lemma on each B and C, with the largest A."""

    def holds(statement: Independence) -> bool:
        return any(follows(statement, other) for other in known)

    found = []
    everything = (1 << size) - 1
    for b, c in combinations(subsets(everything)[1:], 2):
        if b & ~c and c & ~b:
            sides = subsets(everything & ~(b | c))[1:]
            fitting = [a for a in sides if all(map(holds, double_markov(a, b, c, 0)[0]))]
            found += [Common(a, b, c) for a in fitting if not any(a != w == a | w for w in fitting)]
    return found


def _choices(size: int, known: list[Independence]) -> Iterator[list[Common] | list[Copy]]:
    """Smaller programs first. Copying all that lies outside `over` subsumes copying less."""
    commons = _commons(size, known)
    yield from ([common] for common in commons)
    everything = (1 << size) - 1
    for added in range(2, _MAX_SIZE - size + 1):
        if added == 2:
            yield from (list(pair) for pair in combinations(commons, 2))
        for over in subsets(everything):
            rest = everything & ~over
            # Over fewer than two blocks, every polymatroid has a copy.
            if over.bit_count() >= 2 and (rest.bit_count() == added or size + added == _MAX_SIZE):
                yield from ([Copy(s, over)] for s in subsets(rest) if s.bit_count() == added)


def auxiliary_identity(task: Task) -> Search[Step | None]:
    yield 5 * len(task.theory.facts)
    core = task.core
    if core.size > MAX_PLACED or not isinstance(core.goal, Independence):
        return None
    knowledge = yield from saturate(task)
    if isinstance(knowledge, Step):
        return knowledge
    yield 4**core.size * 5
    for lemmas in _choices(core.size, knowledge.statements):
        if step := (yield from Extension(knowledge, lemmas).prove(core.goal)):
            return step
    return None
