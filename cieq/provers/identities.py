"""Entropy identities as linear programs, and their solutions as proof steps."""

from collections.abc import Callable, Iterable, Sequence
from itertools import permutations
from typing import NamedTuple

from cieq.kernel.data import Json, write_statement
from cieq.kernel.entropy import Expression, information
from cieq.kernel.statements import Independence, Variables
from cieq.search.lp import Exact, Program
from cieq.search.proofs import Step
from cieq.search.task import Search

_MAX_CONDENSED = 100  # terms


class Term(NamedTuple):
    side: str  # "zero" or "nonnegative"
    write: Callable[["Identities", Variables], Json]
    needs: Sequence[Independence] = ()  # the statements that make it so
    sign: int = 1  # an equality comes once with each sign
    information: Independence | None = None


def _term(side: str, s: Independence, needs: Sequence[Independence]) -> Term:
    return Term(side, lambda ids, names: write_statement(ids.lift(s), names), needs, information=s)


def _chained(first: Independence, second: Independence) -> Independence | None:
    """The chain rule: I(X; Y | Z) + I(X; W | Z, Y) = I(X; Y, W | Z)."""
    for x, y in (first[:2], first[1::-1]):
        if second.given == first.given | y and x != y and x in second[:2]:
            w = second.left ^ second.right ^ x
            return Independence(x, x if w == x else y | w, first.given)
    return None


def _condensed(used: list[tuple[Term, Exact]]) -> list[tuple[Term, Exact]]:
    """The same sum in fewer non-negative terms."""
    loose = {t.information: n for t, n in used if t.side == "nonnegative" and t.information}
    if not 3 < len(loose) <= _MAX_CONDENSED:
        return used
    rest = [(t, n) for t, n in used if t.side == "zero" or not t.information]
    while True:
        pairs = (pair for pair in permutations(loose, 2) if loose[pair[0]] == loose[pair[1]])
        found = next(((a, b, s) for a, b in pairs if (s := _chained(a, b))), None)
        if not found:
            return [(_term("nonnegative", s, ()), n) for s, n in loose.items()] + rest
        first, second, both = found
        del loose[first]
        loose[both] = loose.pop(second) + loose.get(both, 0)


class Identities:
    """The ways to write: the goal + terms that are never negative = terms that are 0.

    The terms may speak of a core's blocks. `lift` gives a statement in the question's variables.
    """

    def __init__(self, lift: Callable[[Independence], Independence] = lambda s: s) -> None:
        self.program, self.terms, self.lift = Program(), list[Term](), lift

    def copy(self, lift: Callable[[Independence], Independence]) -> "Identities":
        twin = Identities(lift)
        twin.program, twin.terms = self.program.copy(), list(self.terms)
        return twin

    def add(self, term: Term, expression: Expression, cost: float = 1) -> None:
        self.terms.append(term)
        sign = 1 if term.side == "zero" else -1
        self.program.add([(s, sign * factor) for s, factor in expression], cost)

    def add_nonnegative(self, statement: Independence) -> None:
        self.add(_term("nonnegative", statement, ()), information(*statement))

    def add_zero(self, statement: Independence, cost: float = 1) -> None:
        self.add(_term("zero", statement, [statement]), information(*statement), cost)

    def prove(
        self,
        goal: Independence,
        cite: Callable[[Independence], Step | None],
        deadline: float,
        auxiliary: Callable[[Variables], tuple[Variables, list[Json]]] | None = None,
        needs: Iterable[Independence] = (),
    ) -> Search[Step | None]:
        """`cite` gives the step for what a term needs, or None where an auxiliary variable does."""
        solution = yield from self.program.solve(information(*goal), deadline)
        if solution is None:
            return None
        used = _condensed([(self.terms[j], times) for j, times in solution.items()])
        needed = dict.fromkeys([*needs, *(s for term, _ in used for s in term.needs)])
        sources = {step.statement: step for step in map(cite, needed) if step}

        def detail(variables: Variables) -> Json:
            data: Json = {}
            if auxiliary:
                variables, data["auxiliary"] = auxiliary(variables)
            data |= {"nonnegative": [], "zero": []}
            for term, times in used:
                data[term.side].append(
                    {"times": str(term.sign * times), **term.write(self, variables)}
                )
            return data

        return Step("entropy", self.lift(goal), *sources.values(), detail=detail)
