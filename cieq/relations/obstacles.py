"""Why no weights on given rows can satisfy premises. Each search returns a certificate or None."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, islice, product
from math import comb

from cieq.kernel.checker import Verdict
from cieq.kernel.data import Json, write_statement
from cieq.kernel.obtainability import forces
from cieq.kernel.statements import Independence, Not, Plain, Semantics, Variables, members, union
from cieq.kernel.witnesses import Table
from cieq.search.budget import Budget
from cieq.search.equations import Equation, equations, independences
from cieq.search.weights import MAX_ROWS, whole

Monomial = tuple[int, ...]
Term = tuple[Equation, Monomial]

_MAX_ENTRIES = 400_000  # of the linear program
_MAX_CANDIDATES = 2000


class Obstacles:
    def __init__(self, variables: Variables, premises: Sequence[Plain | Not], table: Table) -> None:
        self.variables, self.premises, self.table = variables, tuple(premises), table
        self.size = len(table.rows)
        self.parts: dict[Independence, int] = {}  # with the number of its premise
        for k, premise in enumerate(premises):
            for part in [] if isinstance(premise, Not) else independences(table, premise):
                self.parts.setdefault(part, k)

    def _cell(self, statement: Independence, rows: list[int]) -> Json:
        written = write_statement(statement, self.variables)
        return {"premise": self.parts[statement], "statement": written, "rows": rows}

    def missing_row(self) -> Json | None:
        """Lee's lemma."""
        table = self.table
        for part in filter(table.violates, self.parts):
            cell = next((a, b) for a, b, (xyz, *_) in table.cells(part) if xyz is None)
            keeps = (table.spread((side | part.given) & table.varying) for side in part[:2])
            rows = [
                [row & keep for row in table.rows].index(values)
                for keep, values in zip(keeps, cell, strict=True)
            ]
            return {"kind": "missing-row", **self._cell(part, rows)}
        return None

    def consequence(self, budget: Budget, hints: Iterable[Plain] = ()) -> Json | None:
        """Theorem 10: prove for all distributions a statement that the rows violate.

        A denied statement does as well, and its proof may use what the rows force.
        """
        from cieq.engine import Reasoner

        table, variables = self.table, self.variables
        denied = [s.statement for s in self.premises if isinstance(s, Not)]
        forced = []
        if denied:
            pieces = [part for s in denied for part in independences(table, s)]
            facts = dict.fromkeys([*self._constants(), *pieces, *islice(self._elementary(), 200)])
            forced = [s for s in facts if forces(table, s)]
        reasoner = Reasoner(variables, (*self.premises, *forced))
        hinted = [part for s in hints for part in independences(table, s)]
        violated = filter(table.violates, [*hinted, *islice(self._elementary(), _MAX_CANDIDATES)])
        for goal in dict.fromkeys([*denied, *violated]):
            budget.spend(2000)
            answer = reasoner.decide(goal, Semantics.PROBABILISTIC, timeout=budget.seconds / 2)
            if answer.certificate and answer.verdict == Verdict.IMPLIED:
                statement = None if goal in denied else write_statement(goal, variables)
                cited = self._cited(forced, answer.certificate)
                return {"kind": "consequence", "statement": statement, **cited}
        return None

    def _cited(self, forced: list[Independence], proof: Json) -> Json:
        """The proof, with only those forced statements that it uses."""
        own, steps = len(self.premises), proof["steps"]
        used = sorted({step["premise"] for step in steps if step.get("premise", -1) >= own})
        renumbered = {old: {"premise": new} for new, old in enumerate(used, own)}
        return {
            "forced": [write_statement(forced[k - own], self.variables) for k in used],
            "proof": {**proof, "steps": [s | renumbered.get(s.get("premise"), {}) for s in steps]},
        }

    def _constants(self) -> list[Independence]:
        constants = self.variables.scope & ~self.table.varying
        return [Independence(constants, constants)] if constants else []

    def _elementary(self) -> Iterator[Independence]:
        """A ⊥ B | Z and Z → A for single variables, by the size of Z."""
        stated = union((s.statement if isinstance(s, Not) else s).scope for s in self.premises)
        bits = [1 << v for v in members(stated & self.table.varying)]
        for size in range(len(bits)):
            for given in map(sum, combinations(bits, size)):
                for a, b in combinations_with_replacement([v for v in bits if not v & given], 2):
                    yield Independence(a, b, given)

    def polynomial(self, degree: int, budget: Budget) -> Json | None:
        """Multiples of the equations that add up to a polynomial with no negative coefficient."""
        if self.size > MAX_ROWS:
            return None
        found = equations(self.table, self.parts)
        sizes = (a.bit_count() * b.bit_count() for e in found for a, b in ((e.a, e.d), (e.b, e.c)))
        if not 0 < sum(sizes) * comb(self.size + degree - 3, degree - 2) <= _MAX_ENTRIES:
            return None
        monomials = combinations_with_replacement(range(self.size), degree - 2)
        multiples = _positive_combination(list(product(found, monomials)), budget)
        if multiples is None:
            return None
        for term in list(multiples) if len(multiples) <= 40 else ():
            if term in multiples and (rest := [t for t in multiples if t != term]):
                multiples = _positive_combination(rest, budget) or multiples
        terms, total = [], Counter[Monomial]()
        for term, times in zip(multiples, whole(list(multiples.values())), strict=True):
            equation, monomial = term
            cell = self._cell(equation.statement, equation.rows)
            terms.append({**cell, "times": str(times), "monomial": list(monomial)})
            for key, sign in _expansion(term):
                total[key] += sign * times
        equals = [{"times": str(n), "monomial": list(m)} for m, n in sorted(total.items()) if n]
        return {"kind": "polynomial", "terms": terms, "equals": equals}


def _expansion(term: Term) -> Iterator[tuple[Monomial, int]]:
    (a, b, c, d, _), monomial = term
    for sign, one, other in ((1, a, d), (-1, b, c)):
        for pair in product(members(one), members(other)):
            yield tuple(sorted(monomial + pair)), sign


def _positive_combination(terms: Sequence[Term], budget: Budget) -> dict[Term, Fraction] | None:
    """A linear program: the multiples' sum, less some monomials with weights of sum 1, is 0."""
    from cieq.search.lp import Program
    from cieq.search.task import finish

    program = Program()
    for term in terms:
        expansion = list(_expansion(term))
        budget.spend(3 * len(expansion))
        program.add(expansion, len(expansion))
        program.add([(monomial, -sign) for monomial, sign in expansion], len(expansion))
    for monomial in list(program.rows):
        program.add([(monomial, -1), ("sum", 1)], 0)
    solution = finish(program.solve([("sum", 1)], budget.deadline), budget)
    if not solution:
        return None
    return {
        terms[j // 2]: (-1) ** j * Fraction(x) for j, x in solution.items() if j < 2 * len(terms)
    }
