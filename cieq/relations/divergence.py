"""Theorem 10: a relation that refutes a probabilistic implication admits no fitting weights."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import islice
from random import Random
from time import perf_counter
from typing import Literal, NamedTuple

from cieq.errors import InputError, Place
from cieq.kernel.checker import Verdict, read_factors
from cieq.kernel.codes import Linear
from cieq.kernel.data import Json
from cieq.kernel.statements import Independence, Not, Or, Question, Semantics, members
from cieq.kernel.witnesses import Table, Witness, coded
from cieq.language import Goal, Problem, make_problem, source
from cieq.relations.obtaining import (
    Obtained,
    Premises,
    as_relation,
    check_fit,
    obtain,
    resolved,
    written_rows,
)
from cieq.relations.relation import ProbabilisticRelation, Relation
from cieq.relations.satisfaction import refuse_joins
from cieq.result import Result
from cieq.search.budget import Budget, OutOfTime, OutOfWork, time_limit
from cieq.search.weights import Weighting

_LEAST_ROWS = 6


class Divergence(NamedTuple):
    """What Theorem 10 says of some premises and a goal."""

    probabilistic: Result
    relational: Result
    relation: Relation | None = None  # satisfies the premises as EMVDs, and not the goal
    by_consequence: Obtained | None = None  # the paper's argument that it is not obtainable
    by_polynomial: Obtained | None = None  # an independent one, whose verdict may be unknown
    # Satisfies the premises. When the theorem applies, its rows satisfy the goal as an EMVD;
    # when the divergence is reversed, it violates the goal.
    distribution: ProbabilisticRelation | None = None

    @property
    def outcome(self) -> Literal["applies", "reversed", "agree", "unknown"]:
        verdicts = self.probabilistic.verdict, self.relational.verdict
        if Verdict.UNKNOWN in verdicts:
            return "unknown"
        if verdicts[0] == verdicts[1]:
            return "agree"
        return "applies" if verdicts[0] == Verdict.IMPLIED else "reversed"

    @property
    def applies(self) -> bool:
        return self.outcome == "applies"

    @property
    def results(self) -> list[Result | Obtained]:
        """The answers that have a certificate."""
        answers = self.probabilistic, self.relational, self.by_consequence, self.by_polynomial
        return [answer for answer in answers if answer is not None and answer.certificate]

    def to_json(self) -> Json:
        """One line of `cieq theorem10 --json`, as data."""
        parts = ("probabilistic", "relational", "by_consequence", "by_polynomial")
        answers = ((key, getattr(self, key)) for key in parts)
        data = {key: None if answer is None else answer.to_json() for key, answer in answers}
        asked = self.probabilistic.to_json()
        table = None
        if (found := self.distribution) is not None:
            table = {**written_rows(found.support()), "weights": list(map(str, found.weights))}
        return {
            **{key: asked[key] for key in ("format", "file", "line", "problem", "goal")},
            "outcome": self.outcome,
            **data,
            "distribution": table,
        }

    def __repr__(self) -> str:
        return f"<Divergence {self.probabilistic.goal.text!r}: {self.outcome}>"

    def __str__(self) -> str:
        from cieq.render.relations import divergence_text

        return divergence_text(self)


def theorem10(
    premises: Premises,
    goal: str | Goal,
    *,
    variables: str | Iterable[str] | None = None,
    relation: Relation | None = None,
    timeout: float = 10.0,
) -> Divergence:
    """Decide the goal under both semantics, and work through Theorem 10 if they diverge.

    `relation` takes the place of the counter-example that would be found. `timeout` is per step.
    """
    from cieq.engine import Reasoner

    timeout = time_limit(timeout)
    problem = posed(resolved(premises), goal, variables)
    reasoner = Reasoner(problem.variables, tuple(p.statement for p in problem.premises))
    probabilistic, relational = (
        Result(problem, asked, q, reasoner.decide(q.goal, q.semantics, timeout=timeout))
        for asked, q in problem.questions()
    )
    found = Divergence(probabilistic, relational)
    if found.outcome == "reversed":
        return found._replace(distribution=_witness(probabilistic))
    if not found.applies:
        return found
    if relation is None:
        relation = _witness(relational).support()
    else:
        relation = as_relation(relation, problem)
        _check_counter_example(relation, problem)
    question = probabilistic.question

    def varying() -> Iterator[ProbabilisticRelation]:
        """Distributions that satisfy the premises, each with a variable that is not constant."""
        scope = question.targets[0].scope
        for v in [*members(scope), *members(problem.variables.scope & ~scope)] * 3:
            constant = Independence(1 << v, 1 << v)
            answer = reasoner.decide(constant, Semantics.PROBABILISTIC, timeout=timeout)
            if answer.verdict == Verdict.NOT_IMPLIED:
                yield _witness(Result(problem, problem.goals[0], question, answer))

    return found._replace(
        relation=relation,
        by_consequence=obtain(relation, problem, by="consequence", timeout=timeout),
        by_polynomial=obtain(relation, problem, by="polynomial", timeout=timeout),
        distribution=_sample(question, timeout) or _multiplied(varying()),
    )


def posed(
    premises: Iterable[str] | Problem,
    goal: str | Goal,
    variables: str | Iterable[str] | None = None,
) -> Problem:
    """The problem with this one goal, under both semantics."""
    if not isinstance(premises, Problem):
        premises = make_problem(premises, [goal], variables=variables)
        goal = premises.goals[0]
    elif not isinstance(goal, Goal):
        goal = make_problem([], [goal], variables=premises.variables).goals[0]
    for statement, _, line in [*premises.premises, (goal.statement, goal.text, goal.line)]:
        place = Place(premises.file, line) if premises.file else None
        refuse_joins(statement, place)
        if isinstance(statement, Not | Or):
            raise InputError("Theorem 10 is about statements without `not` and `or`", place)
    both = Semantics.PROBABILISTIC, Semantics.RELATIONAL
    return premises._replace(goals=(goal._replace(semantics=both, expected=None),))


def _check_counter_example(relation: Relation, problem: Problem) -> None:
    check_fit(relation, problem)
    table, place = relation.table(problem.variables), relation.origin.place()
    (_, question), _ = problem.questions()
    for statement in filter(table.violates, question.assumptions):
        text = source(statement, problem.variables)
        raise InputError(f"the relation violates the premise {text}", place)
    if table.satisfies(question.targets[0]):
        raise InputError("the relation satisfies the goal, so it is no counter-example", place)


def _distribution(table: Table, question: Question) -> ProbabilisticRelation:
    rows = coded([table.value(row, v) for v in range(table.width)] for row in table.rows)
    return Relation(question.variables.all, rows).weighted(table.weights, normalize=True)


def _witness(result: Result) -> ProbabilisticRelation:
    """A counter-example with its rows written out. Those of a relation get equal weights."""

    def listed(factor: Witness) -> ProbabilisticRelation:
        table = factor.table() if isinstance(factor, Linear) else factor
        if not isinstance(table, Table):
            raise InputError("the counter-example has too many rows to list")
        return _distribution(table, result.question)

    factors = read_factors(result.question, result.certificate)
    return reduce(ProbabilisticRelation.product, map(listed, factors))


def _sample(question: Question, timeout: float) -> ProbabilisticRelation | None:
    """A distribution on a few random binary rows, in which no variable is constant."""
    width, random = len(question.variables.all), Random(0)
    budget = Budget(500_000, perf_counter() + timeout)
    with suppress(OutOfWork, OutOfTime):
        while True:
            budget.spend(30 + width)
            rows = sorted({random.getrandbits(width) for _ in range(random.randint(6, 12))})
            search = Weighting(width, rows, question.premises)
            lively = (
                len(rows) >= _LEAST_ROWS and search.relation.varying == question.variables.scope
            )
            if lively and search.possible() and (weights := search.fit(budget)):
                return _distribution(Table(width, rows, weights), question)
    return None


def _multiplied(factors: Iterator[ProbabilisticRelation]) -> ProbabilisticRelation | None:
    """A product satisfies what its factors do, and three of them have at least 8 rows."""
    product = None
    for factor in islice(factors, 3):
        product = factor if product is None else product.product(factor)
        if len(product) >= _LEAST_ROWS:
            return ProbabilisticRelation(product.columns, coded(product.rows), product.weights)
    return None
