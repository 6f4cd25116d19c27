"""Entropy identities for distributions: on all sets of a few blocks, or on a growing family."""

from collections import Counter
from itertools import combinations

from cieq.kernel.entropy import information
from cieq.kernel.statements import Independence, members
from cieq.provers.cone import cone, implied
from cieq.provers.derivation import Closure, closure_of
from cieq.provers.four_cycle import four_cycle_lemmas
from cieq.provers.identities import Identities
from cieq.provers.placements import MAX_PLACED
from cieq.search.budget import OutOfWork
from cieq.search.proofs import Step, weaken
from cieq.search.task import Search, Task

_MAX_BLOCKS = 11  # the full program has about n² 2ⁿ / 8 columns
_GROWTH_WORK = 10_000  # a wait, since other methods are likelier to succeed first
_MAX_SETS, _MAX_TERMS = 10_000, 200_000


class Knowledge:
    """What has been proved about a task's core, as input to entropy identities."""

    def __init__(self, task: Task, closure: Closure | None) -> None:
        self.task, self.core, self.closure = task, task.core, closure

    @property
    def statements(self) -> list[Independence]:
        found = map(self.core.project, self.closure.maximal if self.closure else ())
        return [s for s in dict.fromkeys(found) if s.left]

    def cite(self, small: Independence) -> Step | None:
        if small in self.core.facts:
            return self.core.cite(small)
        return self.closure.step_for(self.core.lift_statement(small)) if self.closure else None

    def identities(self) -> Search[Identities]:
        core, known = self.core, self.statements
        identities = yield from cone(core.size, known, core.lift_statement)
        for fact in core.facts:
            identities.add_zero(fact)
        if self.task.positive:  # intersection gives what no identity does
            for statement in known:
                identities.add_zero(statement, cost=3)
        return identities

    def learn(self, identities: Identities) -> Search[bool]:
        """Prove the further statements that the identities or, failing that, a theorem gives."""
        if not self.closure:
            return False
        closure, deadline, learned = self.closure.copy(), self.task.deadline, False
        for small in (yield from implied(identities, self.core.size, deadline)):
            lemma = self.core.lift_statement(small)
            if not closure.step_for(lemma) and (
                step := (yield from identities.prove(small, self.cite, deadline))
            ):
                closure.add(lemma, step, size=5)
                yield from closure.derive()
                learned = True
        if self.task.positive and not learned:
            yield 6**self.core.size / 5
            for lemma, step in four_cycle_lemmas(self.core, self.statements, self.cite):
                closure.add(lemma, step, size=5)
                learned = True
            yield from closure.derive()
        self.closure = closure
        return learned


def saturate(task: Task) -> Search[Step | Knowledge]:
    """A proof, or else all that identities give. Lemmas open the way to further theorems."""
    core = task.core
    assert isinstance(core.goal, Independence)
    closure = (yield from closure_of(task)) if core.size <= MAX_PLACED else None
    knowledge = Knowledge(task, closure)
    while True:
        if step := knowledge.cite(core.goal):
            return step
        identities = yield from knowledge.identities()
        if step := (yield from identities.prove(core.goal, knowledge.cite, task.deadline)):
            return step
        if not (yield from knowledge.learn(identities)):
            return knowledge


def full_identity(task: Task) -> Search[Step | None]:
    yield 5 * len(task.facts)
    if task.core.size > _MAX_BLOCKS:
        return None
    found = yield from saturate(task)
    return found if isinstance(found, Step) else None


def _terms(family: list[int], fds: bool, wanted: Counter[int]) -> Search[list[Independence]]:
    """The terms whose four sets are in the family. `wanted` counts sets that would add one."""
    present, terms = set(family), []
    frequency = Counter(v for s in family for v in members(s))
    shelves: dict[int, list[int]] = {}  # each set is under its rarest variable
    for s in family:
        shelves.setdefault(min(members(s), key=frequency.__getitem__, default=-1), []).append(s)
    for top in family:
        below = [s for v in (-1, *members(top)) for s in shelves.get(v, ()) if not s & ~top]
        yield 5 + len(below) ** 2 / 10
        for p, q in [(p, q) for p, q in combinations(below, 2) if p | q == top]:
            if (bottom := p & q) not in present:
                wanted[bottom] += 1
            elif top not in (p, q):
                terms.append(Independence(p ^ bottom, q ^ bottom, bottom))
            elif fds:
                terms.append(Independence(p ^ q, p ^ q, bottom))
        if len(terms) > _MAX_TERMS:
            raise OutOfWork
    return terms


def sparse_identity(task: Task) -> Search[Step | None]:
    """Start from the sets that the question mentions. While that fails, double the family with
    the sets that complete the most terms."""
    goal = task.goal
    assert isinstance(goal, Independence)
    yield 5 * len(task.theory.facts)
    facts = task.facts
    mentioned = {s: None for fact in facts for s, _ in information(*fact)}
    family = list(mentioned | dict(information(*goal)))
    if len(family) > len(mentioned):  # then these sets alone seldom suffice
        yield _GROWTH_WORK
    while len(family) <= _MAX_SETS and sum(map(int.bit_count, family)) <= _MAX_TERMS:
        wanted = Counter[int]()
        terms = yield from _terms(family, bool(task.theory.fds or goal.left & goal.right), wanted)
        identities = Identities()
        for term in terms:
            yield 8
            identities.add_nonnegative(term)
        for fact in facts:
            identities.add_zero(fact)
        if step := (
            yield from identities.prove(goal, lambda s: weaken(facts[s], s), task.deadline)
        ):
            return step
        yield _GROWTH_WORK
        present = set(family)
        for i, p in enumerate(family):
            yield 2 + i / 3
            if len(wanted) < 5 * _MAX_TERMS:
                wanted.update(
                    [p | q for q in family[:i] if p & q in present and p | q not in present]
                )
        if not wanted:
            break
        family += [s for s, _ in wanted.most_common(len(family))]
    return None
