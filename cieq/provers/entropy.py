"""Entropy identities for distributions: on all sets of a few blocks, or on a growing family."""

from collections import Counter

from cieq.kernel.entropy import information
from cieq.kernel.statements import Independence
from cieq.provers.cone import MAX_INGLETON, cone, implied
from cieq.provers.derivation import Closure, closure_of
from cieq.provers.identities import Identities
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
        return self.closure and self.closure.step_for(self.core.lift_statement(small))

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
        """Prove each further elementary statement that the identities give, if there is one."""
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
        self.closure = closure
        return learned


def saturate(task: Task) -> Search[Step | Knowledge]:
    """A proof, or else all that identities give. Lemmas open the way to further theorems."""
    core = task.core
    assert isinstance(core.goal, Independence)
    closure = (yield from closure_of(task)) if core.size <= MAX_INGLETON else None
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


def sparse_identity(task: Task) -> Search[Step | None]:
    """Start from the sets that the question mentions. While that fails, double the family with
    the sets that complete the most terms."""
    goal = task.goal
    assert isinstance(goal, Independence)
    yield 5 * len(task.facts)
    facts = task.facts
    mentioned = {s: None for fact in facts for s, _ in information(*fact)}
    family = list(mentioned | dict(information(*goal)))
    if len(family) > len(mentioned):  # then these sets alone seldom suffice
        yield _GROWTH_WORK
    while len(family) <= _MAX_SETS:
        terms, wanted = list[Independence](), Counter[int]()
        present = set(family)
        for i, p in enumerate(family):
            yield 2 + i / 3
            for q in [q for q in family[:i] if p | q in present or p & q in present]:
                top, bottom = p | q, p & q
                if top not in present or bottom not in present:
                    wanted[bottom if top in present else top] += 1
                elif bottom != p and bottom != q:
                    terms.append(Independence(p ^ bottom, q ^ bottom, bottom))
                elif task.theory.fds or goal.left & goal.right:
                    terms.append(Independence(p ^ q, p ^ q, bottom))
            if len(terms) > _MAX_TERMS or len(wanted) > 10 * _MAX_TERMS:
                return None
        yield 8 * len(terms)
        identities = Identities()
        for term in terms:
            identities.add_nonnegative(term)
        for fact in facts:
            identities.add_zero(fact)
        if step := (
            yield from identities.prove(goal, lambda s: weaken(facts[s], s), task.deadline)
        ):
            return step
        if not wanted:
            return None
        yield _GROWTH_WORK
        family += [s for s, _ in wanted.most_common(len(family))]
    return None
