"""Derivations with the semigraphoid rules, the FD rules and, for `positive`, intersection.

Only maximal statements are kept. Two of them combine by the largest contraction that their
weakenings allow, and those nearest to the goal combine first.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count

from cieq.kernel.rules import follows, mutual_independence
from cieq.kernel.statements import Independence, Mutual, union
from cieq.provers.elementary import MAX_BLOCKS, elementary_derivation
from cieq.search.graphs import separations_near
from cieq.search.proofs import Facts, Step, contract, entails, intersect, weaken
from cieq.search.sets import capacity
from cieq.search.task import Search, Task, at_most

_PATIENCE = 3_000  # work

# How to prove a statement, should it turn out to be needed.
_Recipe = tuple[Callable[..., Step], tuple[object, ...]]


class Closure:
    """The statements that follow from some facts, found bit by bit."""

    def __init__(self, facts: Facts, everything: int, positive: bool) -> None:
        self.everything, self.positive = everything, positive
        self.maximal: dict[Independence, tuple[Step, int]] = {}  # with the size of the proof
        self._seen: set[Independence] = set()
        self._new: list[tuple[Independence, int, _Recipe]] = []
        self._queue: list[tuple[int, int, Independence, int, _Recipe]] = []
        self._ticks = count()
        for statement, step in facts.items():
            self.add(statement, step)

    def copy(self) -> "Closure":
        """A twin of a saturated closure, to which more can be added."""
        twin = Closure({}, self.everything, self.positive)
        twin.maximal, twin._seen = dict(self.maximal), set(self._seen)
        return twin

    @property
    def saturated(self) -> bool:
        return not self._new and not self._queue

    def add(self, statement: Independence, step: Step, size: int = 1) -> None:
        x, y, z = statement = statement.normal()
        if both := x & y:
            if self.positive and z:
                fd = weaken(step, Independence(both, both, z))
                self.add(Independence(both, both), Step("constancy", Independence(both, both), fd))
            self._offer(Independence(both, self.everything & ~z, z), size, (_itself, (step,)))
        if x != both:
            self._offer(statement, size, (_itself, (step,)))

    def _offer(self, statement: Independence, size: int, recipe: _Recipe) -> None:
        if statement not in self._seen:
            self._seen.add(statement)
            self._new.append((statement, size, recipe))

    def step_for(self, goal: Independence) -> Step | None:
        """A derivation from what has been found so far."""
        found = [entry for s, entry in self.maximal.items() if follows(goal, s)]
        return weaken(min(found, key=lambda entry: entry[1])[0], goal) if found else None

    def derive(self, goal: Independence | None = None) -> Search[Step | None]:
        """Go on until the goal follows, or nothing new does."""
        if goal and (step := self.step_for(goal)):
            return step
        most = capacity(self.everything.bit_length(), 7)
        while not self.saturated and len(self._seen) < most:
            new, self._new = self._new, []
            for statement, size, recipe in new:
                far = 0
                if goal:
                    far = (statement.given & ~goal.given).bit_count()
                    far += (goal.scope & ~statement.scope).bit_count()
                heappush(self._queue, (size + far, next(self._ticks), statement, size, recipe))
            if goal and (hits := [entry for entry in new if follows(goal, entry[0])]):
                _, _, (build, arguments) = min(hits, key=lambda entry: entry[1])
                return weaken(build(*arguments), goal)
            yield 3 + 2 * len(new) + len(self.maximal)
            _, _, statement, size, (build, arguments) = heappop(self._queue)
            self._keep(statement, size, build, arguments)
        return None

    def _keep(
        self,
        statement: Independence,
        size: int,
        build: Callable[..., Step],
        arguments: tuple[object, ...],
    ) -> None:
        x, y, z = statement
        outside = ~(x | y | z)
        # Statements interact only if each mentions the other's whole condition.
        partners = [s for s in self.maximal if not (s[2] & outside or z & ~(s[0] | s[1] | s[2]))]
        if any(follows(statement, other) for other in partners):
            return
        step = build(*arguments)
        if x & y:
            self.add(statement, step, size)
        for other in partners:
            if follows(other, statement):
                del self.maximal[other]
                continue
            partner, more = self.maximal[other]
            for first, second, one, two in (
                (statement, other, step, partner),
                (other, statement, partner, step),
            ):
                for rule, a, b, w, c in _combinations(first, second, self.positive):
                    combined = Independence(a, b | w, c).normal()
                    self._offer(combined, size + more + 1, (rule, (one, two, a, b, w, c)))
        self.maximal[statement] = step, size


def _itself(step: Step) -> Step:
    return step


def _combinations(
    first: Independence, second: Independence, positive: bool
) -> Iterator[tuple[Callable[..., Step], int, int, int, int]]:
    """Each rule, with X, Y, W and Z, that gives X ⊥ Y, W | Z from weakenings of the two."""
    x1, y1, z1 = first
    x2, y2, z2 = second
    scope = x2 | y2 | z2
    for a1, b1 in ((x1, y1), (y1, x1)):
        y = b1 & scope
        for a2, b2 in ((x2, y2), (y2, x2)):
            x = a1 & a2
            if not y or not x & ~y:
                continue
            z = z1 | a1 & z2 & ~y
            if w := b2 & ~(z | y):
                yield contract, x, y, w, z
            if positive and not x & (y | b2) and (w := b2 & (x1 | y1 | z1) & ~y) & z1:
                yield intersect, x, y, w, (x1 | y1 | z1) & scope & ~(x | y | w)


def _key(task: Task) -> object:
    # What graphs contribute depends on the goal.
    return (Closure, task.positive, (task.theory.graphs and task.goal) or None, *task.facts)


def _derive(task: Task, goal: Independence | None) -> Search[tuple[Closure, Step | None]]:
    """Goals with the same facts share a closure, once it is complete."""
    yield len(task.theory.facts)
    closure = task.theory.memo.get(_key(task))
    if closure is None:
        facts = (yield from separations_near(task)) | task.facts
        closure = Closure(facts, (1 << task.width) - 1, task.positive)
    step = yield from closure.derive(goal)
    if closure.saturated:
        task.theory.memo[_key(task)] = closure
    return closure, step


def closure_of(task: Task) -> Search[Closure]:
    return (yield from _derive(task, None))[0]


def at_once(task: Task) -> Search[Step | None]:
    """The goal is trivial, or a weakening of one premise."""
    goal = task.goal
    yield 0
    if not isinstance(goal, Independence):
        return task.theory.joins.get(goal)
    if not goal.normal().left:
        return Step("trivial", goal)
    found = None
    for premise in task.theory.premises:
        given = premise.statement
        if isinstance(given, Independence) and entails(given, goal):
            found = premise if not found or given.normal() == goal.normal() else found
        elif isinstance(given, Mutual) and mutual_independence(goal, given):
            return Step("mutual independence", goal, premise)
    return found and weaken(found, goal)


def derivation(task: Task) -> Search[Step | None]:
    """Maximal statements give the shorter proofs. Elementary ones step in where that drags on."""
    if not isinstance(task.goal, Independence):
        return None
    search = _derive(task, task.goal)
    if found := (yield from at_most(_PATIENCE, search)):
        return found[1]
    scope = union([s.scope for s in task.facts])
    if scope.bit_count() > 4 * MAX_BLOCKS or task.theory.unlisted or task.core.size > MAX_BLOCKS:
        return (yield from search)[1]
    assert isinstance(task.core.goal, Independence)
    longer = yield from elementary_derivation(task.core, task.core.goal, task.positive)
    if longer and (found := (yield from at_most(10 * _PATIENCE, search))):
        return found[1] or longer
    return longer
