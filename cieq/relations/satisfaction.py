"""Whether a relation satisfies a statement, which the kernel decides, and where it does not."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from cieq.errors import InputError, Rejected
from cieq.kernel.statements import (
    Independence,
    Join,
    Not,
    Or,
    Plain,
    Semantics,
    Statement,
    Variables,
    members,
)
from cieq.kernel.witnesses import Table
from cieq.language import notation, parse_statement, show
from cieq.language.grammar import plain_parts
from cieq.relations.sources import Row
from cieq.relations.weights import Weight, comparable, exact
from cieq.search.equations import equations, independences

if TYPE_CHECKING:
    from cieq.relations.relation import ProbabilisticRelation, _Rows


class Violation(NamedTuple):
    """Rows that together call for a combination of values that is absent or wrongly weighted."""

    statement: str  # the independence or join that fails, which may be part of the one asked
    rows: tuple[Row, ...]
    cell: dict[str, Hashable] | None  # None when the rows differ where an FD has them agree
    weight: Weight | None = None  # p(xyz)
    expected: Weight | None = None  # p(xz)·p(yz)/p(z)


class Satisfaction(NamedTuple):
    """True or false, as `holds` is."""

    statement: str
    holds: bool
    violations: list[Violation]
    relation: Any  # the one that was asked, with or without weights

    def __bool__(self) -> bool:
        return self.holds

    @property
    def rows(self) -> list[Row]:
        """The rows that take part in the violations."""
        return list(dict.fromkeys(row for v in self.violations for row in v.rows))

    def __repr__(self) -> str:
        return f"<{self.statement}: {'holds' if self.holds else 'fails'}>"

    def __str__(self) -> str:
        from cieq.render.relations import satisfaction_text

        return satisfaction_text(self)


def refuse_joins(statement: Statement, place: Any = None) -> None:
    if Join in map(type, plain_parts(statement)):
        hint = "leave it out, or write a join of two components as an independence"
        raise InputError("a join dependency says nothing of weights", place, hint)


def satisfaction(
    relation: "_Rows", weights: Sequence[Weight] | None, text: str, limit: int | None
) -> Satisfaction:
    variables = Variables(relation.columns)
    statement = parse_statement(text, variables)
    arrows = not weights and notation(text) == Semantics.RELATIONAL
    if weights:
        refuse_joins(statement)
    table = relation.table(variables, weights and comparable(weights))
    literals = statement.alternatives if isinstance(statement, Or) else (statement,)
    try:
        holds = any(
            table.violates(s.statement) if isinstance(s, Not) else table.satisfies(s)
            for s in literals
        )
        failed = [] if holds else [s for s in literals if not isinstance(s, Not)]
        found = (v for s in failed for v in _violations(relation, weights, table, s, arrows))
        violations = list(islice(found, limit))
    except Rejected as error:
        raise InputError(str(error), None, "check a smaller statement") from None
    return Satisfaction(show(statement, variables, arrows=arrows), holds, violations, relation)


def _violations(
    relation: "_Rows",
    weights: Sequence[Weight] | None,
    table: Table,
    statement: Plain,
    arrows: bool,
) -> Iterator[Violation]:
    variables = Variables(relation.columns)
    weighted = Table(table.width, table.rows, weights)
    for part in [statement] if isinstance(statement, Join) else independences(table, statement):
        if table.satisfies(part):
            continue
        text = show(part, variables, arrows=arrows)
        sides = (
            part.components if isinstance(part, Join) else (part[0] | part[2], part[1] | part[2])
        )
        keeps = [table.spread(side & table.varying) for side in sides]
        pairs = list(zip(table.rows, relation.rows, strict=True))[::-1]
        showing = [{packed & keep: row for packed, row in pairs} for keep in keeps]
        for keys in _failures(table, part, keeps):
            rows = tuple(first[key] for first, key in zip(showing, keys, strict=True))
            values = {(v, row[v]) for row, s in zip(rows, sides, strict=True) for v in members(s)}
            cell = {variables.all[v]: a for v, a in sorted(values, key=lambda pair: pair[0])}
            clash = len(cell) < len(values)
            violation = Violation(text, tuple(dict.fromkeys(rows)), None if clash else cell)
            if weights and isinstance(part, Independence):
                xz, yz = (weighted.marginal(s)[key] for s, key in zip(sides, keys, strict=True))
                z = weighted.marginal(part.given)[keys[0] & table.spread(part.given)]
                xyz = None if clash else weighted.marginal(part.scope).get(keys[0] | keys[1])
                weight, expected = exact(xyz or Fraction(0)), exact(xz * yz / z)
                violation = violation._replace(weight=weight, expected=expected)
            yield violation


def _failures(table: Table, part: Independence | Join, keeps: list[int]) -> Iterator[Sequence[int]]:
    """For each violation, its packed values on each side."""
    if isinstance(part, Join):
        yield from ([row & keep for keep in keeps] for row in table.invented(part))
        return
    for a, b, (xyz, z, xz, yz) in table.cells(part):
        if xyz is None:
            if part.left != part.right or a < b:  # two rows break an FD only once
                yield a, b
        elif table.weights and part.left != part.right and xyz * z != xz * yz:
            yield a, b


def ci_equations(relation: "ProbabilisticRelation", texts: Iterable[str]) -> list[Any]:
    from sympy import Add, Eq

    variables = Variables(relation.columns)
    plain = [read_independences(text, variables) for text in texts]
    found = []
    for equation in equations(relation.table(variables), plain):
        a, b, c, d = (Add(*(relation.weights[i] for i in members(s))) for s in equation[:4])
        if (a * d - b * c).cancel() != 0:
            found.append(Eq(a * d, b * c, evaluate=False))
    return found


def read_independences(text: str, variables: Variables) -> Plain:
    """A statement that amounts to equations between weights."""
    statement = parse_statement(text, variables)
    refuse_joins(statement)
    if isinstance(statement, Not | Or):
        raise InputError("`not` and `or` give no equation", None, "give a plain statement")
    return statement
