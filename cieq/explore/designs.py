"""Designs: keys and normal forms for a database, or a DAG for a probabilistic model."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from cieq.api import TIMEOUT
from cieq.engine.counterexamples import write_witness
from cieq.errors import InputError, suggestion
from cieq.explore import maps, normal_forms
from cieq.explore.armstrong import armstrong
from cieq.explore.functional import Functional, fd
from cieq.explore.normal_forms import FORMS
from cieq.explore.oracle import Oracle
from cieq.explore.theories import (
    LIMIT,
    MAX_SECONDS,
    TheoryLike,
    as_premise,
    heading,
    read_theory,
)
from cieq.kernel.data import Json
from cieq.kernel.statements import Dag, Independence, Or, Semantics, members, union
from cieq.kernel.witnesses import Table
from cieq.language import Premise, Problem
from cieq.language.reader import SemanticsLike
from cieq.numbers import whole_number
from cieq.result import Result
from cieq.search.budget import time_limit

Names = tuple[str, ...]
MAX_ROWS = 64
_ARMSTRONG_SECONDS = 5.0


class Evidence(NamedTuple):
    """What a design rests on, and what it lacks."""

    results: list[Result]
    undecided: list[Result]
    cut_short: list[str]  # the parts that reached a limit

    @property
    def complete(self) -> bool:
        return not self.undecided and not self.cut_short

    def to_json(self) -> Json:
        return {
            "complete": self.complete,
            "undecided": [result.goal.text for result in self.undecided],
            "cut_short": self.cut_short,
        }


class SchemaDesign(NamedTuple):
    problem: Problem
    closures: dict[Names, Names]
    keys: list[Names]
    satisfies: dict[str, bool | None]  # for each normal form, with None for undecided
    violations: dict[str, list[Premise]]
    form: str
    components: list[Names]
    lossless: Result | None  # None when there is one component
    lost: list[Premise]
    armstrong: Result | None
    evidence: Evidence

    def to_json(self) -> Json:
        """The output of `cieq design --json`, as data."""
        lossless = self.lossless
        return heading(self.problem) | {
            "semantics": Semantics.RELATIONAL.value,
            "closures": [{"of": [*of], "is": [*closed]} for of, closed in self.closures.items()],
            "keys": [[*key] for key in self.keys],
            "normal_forms": self.satisfies,
            "violations": {form: [p.text for p in own] for form, own in self.violations.items()},
            "decomposition": {
                "form": self.form,
                "components": [[*component] for component in self.components],
                "lossless": lossless is None or bool(lossless),
                "certificate": None if lossless is None else lossless.certificate,
                "not_preserved": [premise.text for premise in self.lost],
            },
            "armstrong": None if self.armstrong is None else self.armstrong.certificate,
            **self.evidence.to_json(),
        }

    def __repr__(self) -> str:
        return (
            f"<SchemaDesign: keys {len(self.keys)}, {self.form} components {len(self.components)}>"
        )

    def __str__(self) -> str:
        from cieq.render.designs import describe

        return describe(self)


class ModelDesign(NamedTuple):
    problem: Problem
    parents: dict[str, Names]  # in topological order
    imap: Result  # the proof that the premises imply the DAG
    perfect_map_exists: bool | None
    uncaptured: list[Premise]  # what the premises say and the DAG does not
    armstrong: Result | None
    evidence: Evidence

    @property
    def perfect(self) -> bool:
        return not self.uncaptured

    def to_json(self) -> Json:
        """The output of `cieq design --json`, as data."""
        return heading(self.problem) | {
            "semantics": self.imap.semantics.value,
            "dag": {node: [*parents] for node, parents in self.parents.items()},
            "certificate": self.imap.certificate,
            "perfect": self.perfect,
            "perfect_map_exists": self.perfect_map_exists,
            "not_captured": [premise.text for premise in self.uncaptured],
            "armstrong": None if self.armstrong is None else self.armstrong.certificate,
            **self.evidence.to_json(),
        }

    def __repr__(self) -> str:
        return f"<ModelDesign: {self.imap.goal.text}>"

    def __str__(self) -> str:
        from cieq.render.designs import describe

        return describe(self)


def design(
    theory: TheoryLike,
    semantics: SemanticsLike = None,
    *,
    form: str = "BCNF",
    closures: str | Iterable[str | Iterable[str]] = (),
    order: str | Iterable[str] | None = None,
    max_rows: int = MAX_ROWS,
    timeout: float = TIMEOUT,
    max_seconds: float = MAX_SECONDS,
    limit: int = LIMIT,
) -> SchemaDesign | ModelDesign:
    """A schema design if the problem's first semantics is relational, and otherwise a DAG.

    A schema is decomposed into `form`, and `closures` are more sets of attributes to close. A
    DAG's arcs follow `order`, if one is given. An Armstrong table has at most `max_rows` rows.
    `timeout` is for each question, `max_seconds` for each part, and `limit` for the keys.
    """
    problem = read_theory(theory, semantics)
    if str(form).upper() not in FORMS:
        raise InputError(f"there is no decomposition into {form!r}", None, "use 3NF, BCNF or 4NF")
    if not problem.variables.all:
        raise InputError("there are no variables to design for", None, "add a `variables` line")
    whole_number(limit, "the limit")
    whole_number(max_rows, "the number of rows", 0)
    closures = [closures] if isinstance(closures, str) else closures
    asked = [union(1 << v for v in _variables(each, problem)) for each in closures]
    sequence = None if order is None else _order(order, problem)
    oracle = Oracle.of_consistent(problem, problem.semantics[0], timeout)
    if oracle.semantics == Semantics.RELATIONAL:
        return _schema(oracle, form.upper(), asked, max_rows, time_limit(max_seconds), limit)
    return _model(oracle, sequence, max_rows, time_limit(max_seconds))


def _variables(names: str | Iterable[str], problem: Problem) -> list[int]:
    index = problem.variables.index
    if isinstance(names, str):
        names = [names] if names in index else [n.strip().strip('"') for n in names.split(",")]
    found = []
    for name in filter(None, names):
        if name in index:
            found.append(index[name])
        elif all(letter in index for letter in name):  # AB, as problem files allow
            found += [index[letter] for letter in name]
        else:
            raise InputError(f"{name!r} is not a variable", None, suggestion(name, index))
    return found


def _order(order: str | Iterable[str], problem: Problem) -> list[int]:
    """Hidden causes come first."""
    found = [*members(problem.hidden), *_variables(order, problem)]
    if sorted(found) != list(members(problem.variables.scope)):
        names = problem.variables.names(problem.variables.scope & ~problem.hidden)
        raise InputError("the order must name each variable once", None, f"use {', '.join(names)}")
    return found


def _armstrong(oracle: Oracle, rows: int, seconds: float, dag: Dag | None = None) -> Result | None:
    """It gets an oracle of its own, since a design is complete without it."""
    own = Oracle(oracle.problem, oracle.semantics, oracle.timeout)
    with own.stage("the Armstrong table", min(seconds, _ARMSTRONG_SECONDS)):
        return armstrong(own, rows, dag) if rows else None
    return None


def _with_lines(statements: list[Independence], oracle: Oracle) -> list[Premise]:
    """Each statement, with the line of a premise that says it, or that has it as an FD's part."""
    lines: dict[Independence, int] = {}
    for statement, _, line in reversed(oracle.problem.premises):
        if isinstance(statement, Independence):
            x, y, z = normal = statement.normal()
            lines |= {fd(z, 1 << v): line for v in members(x & y)} | {normal: line}

    def line_of(s: Independence) -> int:
        both = s.left & s.right
        return lines.get(s.normal()) or lines.get(fd(s.given, both & -both), 0)

    return [as_premise(statement, oracle.problem, line_of(statement)) for statement in statements]


def _evidence(oracle: Oracle, *more: Result | None) -> Evidence:
    others = [result for result in more if result is not None]
    results = [result for result in (*oracle.results.values(), *others) if result.certificate]
    undecided = oracle.undecided + [result for result in others if not result.certificate]
    return Evidence(results, undecided, oracle.cut_short)


def _schema(
    oracle: Oracle, form: str, asked: list[int], max_rows: int, seconds: float, limit: int
) -> SchemaDesign:
    problem, functional = oracle.problem, Functional(oracle)
    scope = functional.scope

    def names(mask: int) -> Names:
        return tuple(problem.variables.names(mask))

    left_sides = [*asked, *(s.given for s in oracle.reasoner.theory.facts)]
    if not functional.only_fds:
        with oracle.stage("the FDs that other premises add", seconds):
            functional.complete(left_sides)
    all_fds = not oracle.cut_short and not oracle.undecided
    keys: list[int] = []
    with oracle.stage("the keys", seconds):
        keys += (_certified_key(oracle, key) for key in islice(functional.keys(), limit + 1))
    oracle.cut_short += [f"the keys, at {limit:,}"] * (len(keys) > limit)
    keys = list(dict.fromkeys(keys))
    all_keys = all_fds and not oracle.cut_short
    violations, satisfies = normal_forms.judge(functional, keys, all_fds, all_keys, seconds)

    components, lossless, lost = [scope], None, list[tuple[Premise, Result]]()
    if not satisfies[form]:
        key = keys[0] if keys else scope
        components, lossless = normal_forms.decompose(functional, key, form, seconds)
        with oracle.stage("the dependencies that are not preserved", seconds):
            lost += normal_forms.lost(functional, components)
    closures = {given: functional.closure(given) for given in [*left_sides, *functional.fds]}
    with oracle.stage("the certificates of the closures", seconds):
        for given, closed in closures.items():
            _certify_closure(oracle, given, closed)
    table = _armstrong(oracle, max_rows, seconds)
    return SchemaDesign(
        problem,
        {names(given): names(closed) for given, closed in closures.items()},
        [*map(names, sorted(keys[:limit], key=lambda key: (key.bit_count(), [*members(key)])))],
        satisfies,
        {name: _with_lines(own, oracle) for name, own in violations.items()},
        form,
        [*map(names, components)],
        lossless,
        [premise for premise, result in lost if result.certificate],
        table,
        _evidence(oracle, table, *(result for _, result in lost)),
    )


def _certified_key(oracle: Oracle, key: int) -> int:
    """A proof that it determines all, and for each attribute a witness that it is needed."""
    for v in members(key):
        if oracle.holds(fd(key ^ 1 << v, 1 << v)):  # by an FD that is not known yet
            key ^= 1 << v
    oracle.ask(fd(key, oracle.problem.variables.scope))
    return key


def _certify_closure(oracle: Oracle, given: int, closed: int) -> None:
    """A proof of all that is in it. With FDs alone, two rows that agree on it refute the rest."""
    variables, rest = oracle.problem.variables, oracle.problem.variables.scope & ~closed
    if closed != given:
        oracle.ask(fd(given, closed))
    table = Table(len(variables.all), [0, rest], None)
    if rest and oracle.reasoner.theory.holds_in(table):
        goal = Or(tuple(fd(given, 1 << v) for v in members(rest)))
        oracle.accept(goal, write_witness(table, variables), "two rows")


def _model(oracle: Oracle, order: list[int] | None, max_rows: int, seconds: float) -> ModelDesign:
    problem, perfect = oracle.problem, None
    with oracle.stage("the search for a perfect map", seconds):
        perfect = maps.find_perfect_map(oracle)
    perfect_map = perfect if isinstance(perfect, Dag) else None
    with oracle.stage("the removal of arcs", seconds):
        dag = maps.imap(oracle, order) if order else perfect_map or maps.best_imap(oracle)
        oracle.watch_clock()
    uncaptured = maps.uncaptured(oracle, dag)
    variables, imap = problem.variables, oracle.ask(dag)
    table = _armstrong(oracle, max_rows, seconds, perfect_map)
    return ModelDesign(
        problem,
        {variables.all[v]: tuple(variables.names(above)) for v, above in dag.parents.items()},
        imap,
        not uncaptured or (None if perfect is None else bool(perfect)),
        _with_lines(uncaptured, oracle),
        table,
        _evidence(oracle, table),
    )
