"""Do some positive weights on exactly these rows satisfy the premises?"""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from time import perf_counter
from typing import Any, cast

from cieq.errors import InputError, InternalError, Notice, Place, Rejected, Undecided, suggestion
from cieq.files import PathLike
from cieq.kernel.data import FORMAT, Json, write_statement
from cieq.kernel.obtainability import Obtainability, check_obtain
from cieq.kernel.statements import Independence
from cieq.language import Problem, make_problem
from cieq.language.sources import has_problems, load_problems, only_problem
from cieq.relations.obstacles import Obstacles
from cieq.relations.relation import ProbabilisticRelation, Relation
from cieq.relations.satisfaction import refuse_joins
from cieq.relations.sources import WEIGHT_NAMES, read_csv
from cieq.relations.weights import MAX_BITS
from cieq.search.budget import Budget, OutOfTime, OutOfWork, time_limit
from cieq.search.weights import MAX_ROWS, Weighting

Premises = Problem | PathLike | Iterable[str]

METHODS = ("weights", "missing-row", "polynomial", "consequence")
_MAX_DEGREE = 6
_WORK_PER_SECOND = 1e6


class Obtained:
    """The answer of `obtain`. The kernel has accepted its certificate."""

    def __init__(
        self, relation: Relation, problem: Problem, certificate: Json | None, reason: str | None
    ) -> None:
        self.relation, self.problem = relation, problem
        self.certificate, self.reason = certificate, reason
        self.verdict, self.seconds = Obtainability.UNKNOWN, 0.0
        if certificate is not None:
            try:
                self.verdict = check_obtain(self.to_json())
            except Rejected as error:
                raise InternalError(f"the kernel rejects the certificate: {error}") from None

    @property
    def distribution(self) -> ProbabilisticRelation | None:
        """The rows with weights that satisfy the premises, when there are such."""
        weights = (self.certificate or {}).get("weights")
        return self.relation.weighted(weights) if weights else None

    def __bool__(self) -> bool:
        if self.verdict == Obtainability.UNKNOWN:
            raise Undecided(f"the verdict is unknown, neither true nor false: {self.reason}")
        return self.verdict == Obtainability.OBTAINABLE

    def to_json(self) -> Json:
        """The output of `cieq obtain --json`, as data."""
        problem = self.problem
        return {
            "format": FORMAT,
            "file": problem.file,
            "problem": problem.name,
            "variables": list(problem.variables.all),
            "premises": [
                {**write_statement(p.statement, problem.variables), "text": p.text, "line": p.line}
                for p in problem.premises
            ],
            "relation": written_rows(self.relation),
            "verdict": self.verdict.value,
            "seconds": self.seconds,
            "certificate": self.certificate,
            "reason": self.reason,
        }

    def __repr__(self) -> str:
        return f"<Obtained from {len(self.relation)} rows: {self.verdict}>"

    def __str__(self) -> str:
        from cieq.render.relations import obtained_text

        return obtained_text(self)


def obtain(
    relation: Relation | ProbabilisticRelation | PathLike,
    premises: Premises,
    *,
    by: str | None = None,
    timeout: float = 10.0,
) -> Obtained:
    """Weights on exactly the relation's rows that satisfy the premises, or why there are none.

    The relation may be a CSV file or a data frame, and the premises a problem or its file.
    `by` allows only one of METHODS.
    """
    timeout = time_limit(timeout)
    if by is not None and by not in METHODS:
        raise InputError(f"there is no method {by!r}", None, f"use one of {', '.join(METHODS)}")
    problem = resolved(premises)
    rows = as_relation(relation, problem)
    if not isinstance(problem, Problem):
        problem = make_problem(problem, variables=rows.columns)
    check_fit(rows, problem)
    start = perf_counter()
    try:
        obtained = Obtained(rows, problem, *_search(rows, problem, by, timeout))
    except Rejected as error:  # one of the kernel's limits of size
        raise InputError(str(error), Place(problem.file or "<premises>")) from None
    obtained.seconds = perf_counter() - start
    return obtained


def resolved(source: Premises) -> Problem | Iterable[str]:
    """The only problem of a file or a text. Statements stay as they are."""
    if isinstance(source, str | os.PathLike) and has_problems(source):
        return only_problem(load_problems(source))
    return cast(Problem | Iterable[str], source)


def as_relation(given: Any, problem: object = None) -> Relation:
    """The rows of a relation, a CSV file or a data frame."""
    if isinstance(given, Relation | ProbabilisticRelation):
        return given if isinstance(given, Relation) else given.support()
    if not isinstance(given, str | os.PathLike):
        return Relation.from_frame(given)
    source = read_csv(given)
    names = problem.variables.all if isinstance(problem, Problem) else source.columns
    extra = [name for name in source.columns if name not in names]
    if len(extra) == 1 and extra[0].lower() in WEIGHT_NAMES and len(names) < len(source.columns):
        weighted = ProbabilisticRelation.from_source(source, extra[0], normalize=False)
        text = f"{source.origin.file}: '{extra[0]}' holds weights, and only the rows matter here"
        warnings.warn(text, Notice, stacklevel=3)
        return weighted.support()
    return Relation.from_source(source)


def check_fit(relation: Relation, problem: Problem) -> None:
    file, names = problem.file or "<premises>", problem.variables.all
    for premise in problem.premises:
        refuse_joins(premise.statement, Place(file, premise.line))
    if problem.hidden:
        message = "a `<->` edge stands for a hidden variable, which has no column"
        raise InputError(message, Place(file), "state the dag's independences as premises")
    place, absent = relation.origin.place(), [n for n in names if n not in relation.columns]
    for name in relation.columns:
        if name not in names:
            hint = (
                suggestion(name, absent) or "add it to the problem's `variables` line, or drop it"
            )
            raise InputError(f"the column '{name}' is not a variable of {file}", place, hint)
    if absent:
        message = f"there is no column for the variable '{absent[0]}' of {file}"
        raise InputError(message, place, "add the column, or take the variable out of the problem")


def written_rows(relation: Relation) -> Json:
    """Whole numbers and strings stay as they are. A column with anything else becomes text."""
    columns = []
    for values in zip(*relation.rows, strict=True):
        distinct = dict.fromkeys(values)
        texts = {a: a if type(a) in (int, str) else str(a) for a in distinct}
        if len(set(texts.values())) < len(distinct):
            texts = {a: f"{k}: {a!r}" for k, a in enumerate(distinct)}
        columns.append([texts[a] for a in values])
    rows = [list(row) for row in zip(*columns, strict=True)]
    return {"columns": list(relation.columns), "rows": rows or [[]]}


def _search(
    relation: Relation, problem: Problem, by: str | None, timeout: float
) -> tuple[Json | None, str | None]:
    """A certificate, or the reason that there is none."""
    deadline = perf_counter() + timeout
    premises, table = [p.statement for p in problem.premises], relation.table(problem.variables)
    obstacles = Obstacles(problem.variables, premises, table)
    if by in (None, "missing-row") and (certificate := obstacles.missing_row()):
        return certificate, None
    weighting = Weighting(table.width, table.rows, premises)
    hints = [goal.statement for goal in problem.goals if isinstance(goal.statement, Independence)]

    def as_table(weights: list[int] | None) -> Json | None:
        if weights is None or (total := sum(weights)).bit_length() > MAX_BITS:
            return None
        texts = [str(Fraction(weight, total)) for weight in weights]
        return {"kind": "table", **written_rows(relation), "weights": texts}

    def steps() -> Iterator[tuple[str, Callable[[Budget], Json | None], float]]:
        """Cheap and readable ones first, each with its share of the work and of the time left."""
        yield "weights", lambda budget: as_table(weighting.fit(budget)), 1
        yield "polynomial", partial(obstacles.polynomial, 2), 0.3
        yield "weights", lambda budget: as_table(weighting.approximate(budget)), 0.5
        yield "polynomial", partial(obstacles.polynomial, 3), 0.3
        yield "consequence", partial(obstacles.consequence, hints=hints), 1 if by else 0.3
        yield "weights", lambda budget: as_table(weighting.approximate(budget, 100)), 0.3
        for degree in range(4, _MAX_DEGREE + 1):
            yield "polynomial", partial(obstacles.polynomial, degree), 0.6

    weighable = by in (None, "weights") and weighting.possible()
    for method, step, share in steps():
        if weighable if method == "weights" else by in (None, method):
            now = perf_counter()
            budget = Budget(share * timeout * _WORK_PER_SECOND, now + share * (deadline - now))
            with suppress(OutOfWork, OutOfTime):
                if certificate := step(budget):
                    return certificate, None
    if not weighable:
        return None, f"no certificate of the kind {by or 'consequence'} was found"
    try:
        if certificate := as_table(weighting.solve(Budget(1e12, deadline))):
            return certificate, None
        report = "unsat, which the kernel cannot check"
    except OutOfTime:
        report = "unknown, at the time limit"
    except OutOfWork as error:
        report = str(error)
    found = "neither weights nor a certificate that there are none were found"
    if len(relation) > MAX_ROWS:
        return None, f"{found}; {report}"
    return None, f"{found}; Z3 reported: {report}"
