"""The arguments that the functions of this package share."""

import os
from collections.abc import Iterable
from typing import Any

from cieq import api
from cieq.errors import Place
from cieq.files import PathLike
from cieq.kernel.data import FORMAT, Json
from cieq.kernel.statements import Graph, Join, Statement
from cieq.language import Premise, Problem, make_problem, source
from cieq.language.grammar import plain_parts
from cieq.language.reader import SemanticsLike
from cieq.loading import load_dag
from cieq.networks.structure import markov_statements

# One problem, its file or its text, or a list of premises. Goals are ignored.
TheoryLike = Problem | PathLike | Iterable[str]
MAX_SECONDS, LIMIT = 60.0, 500  # for a whole listing: its time, and its length


def read_theory(theory: TheoryLike, semantics: SemanticsLike) -> Problem:
    if isinstance(theory, Problem | str | os.PathLike):
        return api.parse(theory, semantics)
    return make_problem(theory, semantics=semantics, load_dag=load_dag)


def as_premise(statement: Any, problem: Problem, line: int = 0) -> Premise:
    """The statement with its text, in the problem's notation."""
    return Premise(statement, source(statement, problem.variables, arrows=problem.arrows), line)


def as_goals(statement: Statement) -> list[Statement]:
    """Goals that together say the same as a premise. A graph cannot be one itself."""
    return [*markov_statements(statement)] if isinstance(statement, Graph) else [statement]


def first_join(problem: Problem) -> Premise | None:
    return next((p for p in problem.premises if Join in map(type, plain_parts(p.statement))), None)


def heading(problem: Problem) -> Json:
    """The keys that every report on a problem starts with."""
    names = list(problem.variables.all)
    return {"format": FORMAT, "file": problem.file, "problem": problem.name, "variables": names}


def place_of(problem: Problem, line: int = 0) -> Place | None:
    return Place(problem.file, line) if problem.file else None
