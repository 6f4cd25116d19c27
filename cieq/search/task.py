"""What a method is given, and what it gives back."""

from collections.abc import Callable, Generator
from functools import cached_property
from typing import TypeVar

from cieq.kernel.statements import Independence, Join, Semantics, union
from cieq.search.budget import Budget, OutOfWork
from cieq.search.cores import Core, Frame
from cieq.search.proofs import Facts
from cieq.search.theory import Theory

T = TypeVar("T")

_MAX_REDUCTION_WORK = 100_000  # facts looked at
_MAX_MENTIONS = 300_000  # of variables; past this, `core` takes too long to build in one piece

# A search yields the work that it is about to do, in the units of Budget. The engine resumes it
# once it has earned that much, so no piece between two yields may be long.
Search = Generator[float, None, T]


def at_most(work: float, search: Search[T]) -> Search[T | None]:
    """Go on with a search for this much work. If it gives None, the search can be resumed."""
    try:
        while work > 0:
            yield (cost := next(search))
            work -= cost
    except StopIteration as stop:
        found: T = stop.value
        return found
    return None


def finish(search: Search[T], budget: Budget) -> T:
    """Run a search to its end, outside the engine."""
    try:
        while True:
            budget.spend(next(search))
    except StopIteration as stop:
        found: T = stop.value
        return found


class Task:
    """Do the theory's premises imply one independence or one join?"""

    def __init__(
        self, theory: Theory, goal: Independence | Join, semantics: Semantics, deadline: float
    ) -> None:
        if isinstance(goal, Independence):
            goal = Independence(goal.left & ~goal.given, goal.right & ~goal.given, goal.given)
        self.theory, self.goal, self.semantics, self.deadline = theory, goal, semantics, deadline
        self.width = theory.width
        self.positive = semantics == Semantics.POSITIVE
        self.relational = semantics == Semantics.RELATIONAL

    @cached_property
    def facts(self) -> Facts:
        """The facts that can matter, which imply the goal exactly when all of them do.

        A variable that is in neither the goal nor a condition can be made constant in any
        counter-example. So can one that no chain of premises links to the goal.
        """
        facts = self.theory.facts
        fixed = union([join.scope for join in self.theory.joins]) | self.goal.scope
        if self.theory.unlisted or not self.theory.scope & ~fixed:
            return facts
        passes = _MAX_REDUCTION_WORK // (len(facts) + 1)  # each pass is sound alone
        while passes > 0:
            kept, linked = fixed | union([s.given for s in facts]), fixed
            reduced: Facts = {}
            for (x, y, z), step in facts.items():
                if x & kept and y & kept:
                    reduced.setdefault(Independence(x & kept, y & kept, z).normal(), step)
            scopes, before = [s.scope for s in reduced], 0
            while linked != before:
                before, passes = linked, passes - 1
                for scope in scopes + scopes[::-1]:
                    linked |= scope if scope & linked else 0
                linked = linked if passes > 0 else -1
            reduced = {s: step for s, step in reduced.items() if s.scope & linked}
            if len(reduced) == len(facts):
                return reduced
            facts = reduced
        return facts

    @cached_property
    def core(self) -> Core:
        """The reduced question. Raises OutOfWork, which ends a method, if it is far too large."""
        joins, goal = self.theory.joins, self.goal
        statements: list[Independence | Join] = [goal, *self.facts, *joins]
        if sum([s.scope.bit_count() + 10 for s in statements]) > _MAX_MENTIONS:
            raise OutOfWork
        return Core(Frame.of(statements), self.facts.items(), goal, joins.items())

    def bounded(self, call: Callable[[Budget], T], work: float, most: float = 1e12) -> Search[T]:
        """Run a call that cannot pause, with four times the work whenever it runs out.

        Raises OutOfWork once that would be more than `most`.
        """
        while True:
            yield work
            try:
                return call(Budget(work, self.deadline))
            except OutOfWork:
                work *= 4
                if work > most:
                    raise
