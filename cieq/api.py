"""Asking questions from Python. The commands do nothing that these functions cannot."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from cieq.errors import InputError, Place
from cieq.files import PathLike
from cieq.language.objects import NamedStatement, Statements, own_texts, statement_text
from cieq.language.problem import Problem
from cieq.language.reader import SemanticsLike, make_problem, parse_semantics
from cieq.language.sources import has_problems, load_problems, only_problem
from cieq.loading import is_network_file, load_dag, load_structure
from cieq.numbers import whole_number
from cieq.result import Answer, Result

Source = Problem | PathLike | Iterable[Problem | PathLike]
TIMEOUT = 10.0


def implies(
    premises: Statements,
    goal: Statements,
    semantics: str | None = None,
    *,
    variables: str | Iterable[str] | None = None,
    timeout: float = TIMEOUT,
) -> Result:
    """Whether the premises imply the goal, with a checked proof or counter-example.

    Without `semantics`, independence signs are read as probabilistic and arrows as relational.
    A premise may also be a graph, a network, pgmpy's independences, or a problem or its file.
    """
    stated: SemanticsLike = None
    if has_problems(premises):
        premises = parse(premises)
    if isinstance(premises, Problem):
        stated = premises.semantics
        variables = variables or premises.variables.names(
            premises.variables.scope & ~premises.hidden
        )
    problem = make_problem(
        premises,
        statement_text(goal),
        variables=variables,
        semantics=semantics or stated,
        load_dag=load_dag,
    )
    if len(problem.goals[0].semantics) > 1:
        raise InputError("`implies` answers for one semantics", None, "ask once for each")
    return check(problem, timeout=timeout)[0]


def statement(given: Statements, variables: str | Iterable[str] | None = None) -> NamedStatement:
    """One statement on its own, to show, to compare, or to use wherever its text would do."""
    text = statement_text(given)
    read = partial(make_problem, variables=variables, load_dag=load_dag)
    try:
        return NamedStatement(read(text))
    except InputError:  # a graph can only be a premise, and an `or` only a goal
        return NamedStatement(read([], text))


def check(
    source: Source, semantics: SemanticsLike = None, *, timeout: float = TIMEOUT, jobs: int = 1
) -> list[Result]:
    """A result for each goal and semantics of a file, a folder, a text, or a list of them."""
    return list(results(problems(source, semantics, need_goals=True), timeout=timeout, jobs=jobs))


def parse(source: Problem | PathLike, semantics: SemanticsLike = None) -> Problem:
    """The one problem of a file or a text."""
    return only_problem(problems(source, semantics))


def problems(
    source: Source, semantics: SemanticsLike = None, *, need_goals: bool = False
) -> list[Problem]:
    """Every problem of a file, a folder, a text, or a list of them. "-" is standard input.

    A dagitty file or a network file is a problem whose one premise is its graph.
    """
    if isinstance(source, Problem):
        return [source.under(parse_semantics(semantics))]
    if not isinstance(source, str | os.PathLike):
        if (premises := own_texts(source)) is not None:
            found = [make_problem(premises, semantics=semantics)]
        elif isinstance(source, Iterable) and not isinstance(source, bytes):
            return [p for each in source for p in problems(each, semantics, need_goals=need_goals)]
        else:
            raise InputError(f"cannot read problems from {type(source).__name__} objects")
    elif source != "-" and os.path.isdir(source):
        return problems(_problem_files(Path(source)), semantics, need_goals=need_goals)
    elif is_network_file(source) and os.path.exists(source):
        graph = make_problem(load_structure(source), semantics=semantics)
        found = [graph._replace(file=os.fspath(source))]
    else:
        found = load_problems(source, semantics, load_dag=load_dag)
    if need_goals and not any(problem.goals for problem in found):
        place = Place(found[0].file or "<text>", 1, 1)
        raise InputError("there is no goal here", place, "add a `query`, `prove` or `refute` line")
    return found


def _problem_files(folder: Path) -> list[Path]:
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() == ".cieq"
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    if not paths:
        hint = "name a file, or a folder of files that end in .cieq"
        raise InputError("there is no problem file in this folder", Place(str(folder)), hint)
    return paths


def results(
    problems: Sequence[Problem], *, timeout: float = TIMEOUT, jobs: int = 1
) -> Iterator[Result]:
    """The results in the order of the input, each as soon as it is known."""
    from cieq.search.budget import time_limit

    return _results(problems, time_limit(timeout), whole_number(jobs, "the number of jobs"))


def _results(problems: Sequence[Problem], timeout: float, jobs: int) -> Iterator[Result]:
    answered: Iterable[Iterable[Answer]]
    if jobs == 1 or len(problems) < 2:
        answered = (_answers(problem, timeout) for problem in problems)
    else:
        from cieq.executors import ordered_map

        answered = ordered_map(partial(_all_answers, timeout=timeout), problems, jobs=jobs)
    for problem, answers in zip(problems, answered, strict=True):
        for (goal, question), answer in zip(problem.questions(), answers, strict=True):
            yield Result(problem, goal, question, answer)


def _answers(problem: Problem, timeout: float) -> Iterator[Answer]:
    from cieq.engine import Reasoner

    reasoner = Reasoner(problem.variables, tuple(p.statement for p in problem.premises))
    for _, question in problem.questions():
        yield reasoner.decide(question.goal, question.semantics, timeout=timeout)


def _all_answers(problem: Problem, timeout: float) -> list[Answer]:
    return list(_answers(problem, timeout))
