"""Do some positive weights on exactly these rows satisfy the premises?

    table         yes: here they are
    missing-row   no: the rows break a premise as an EMVD, so any weights break it (Lee's lemma)
    consequence   no: the rows break, as an EMVD, what the premises imply for all distributions
    polynomial    no: the premises' equations set a sum of products of weights to 0

Rows count from 0, and p_i is the weight of row i.
"""

from collections import Counter
from enum import StrEnum
from itertools import product

from cieq.errors import Rejected
from cieq.kernel.checker import Verdict, check
from cieq.kernel.data import Json, field, item, read_independence, read_number, read_premises
from cieq.kernel.rules import follows
from cieq.kernel.separation import separates
from cieq.kernel.statements import (
    Dag,
    Graph,
    Independence,
    Join,
    Not,
    Or,
    Question,
    Semantics,
    parts,
    require,
)
from cieq.kernel.witnesses import MAX_WORK, Table, read_table


class Obtainability(StrEnum):
    OBTAINABLE = "obtainable"
    NOT_OBTAINABLE = "not-obtainable"
    UNKNOWN = "unknown"


def check_obtain(record: Json) -> Obtainability:
    """The verdict that a record's certificate establishes. Raises Rejected when there is none."""
    try:
        variables, premises = read_premises(record)
        relation, certificate = field(record, "relation", dict), field(record, "certificate", dict)
        table = read_table(relation, variables, weighted=False)
        require(variables.mask(relation["columns"]) == variables.scope, "a variable has no column")
        plain = [s.statement if isinstance(s, Not) else s for s in premises]
        require(Join not in map(type, plain), "a join has only the relational reading")
        # With an empty `or` as goal, a counter-example is any distribution that fits the premises.
        question = Question(variables, premises, Or(()), Semantics.PROBABILISTIC)
        kind = field(certificate, "kind", str)
        if kind == "table":
            check(question, certificate)
            same = all(certificate[key] == relation[key] for key in ("columns", "rows"))
            require(same, "the table does not have exactly the relation's rows")
            return Obtainability.OBTAINABLE
        if kind == "missing-row":
            require(not cell(question, table, certificate)[0], "the row is not missing")
        elif kind == "consequence":
            _check_consequence(question, table, certificate)
        else:
            require(kind == "polynomial", f"{kind!r} is no certificate here")
            _check_polynomial(question, table, certificate)
    except (TypeError, ValueError) as error:
        raise Rejected(f"the record is malformed ({error})") from None
    return Obtainability.NOT_OBTAINABLE


def cell(question: Question, table: Table, data: Json) -> tuple[list[int], ...]:
    """The rows that make up p(xyz), p(z), p(xz) and p(yz), with x from one row and y from another.

    The statement is part of a premise, so p(xyz)·p(z) − p(xz)·p(yz) = 0.
    """
    x, y, z = statement = read_independence(field(data, "statement", dict), question.variables)
    premise = item(question.premises, data.get("premise"))
    if isinstance(premise, Dag | Graph):
        stated = separates(premise, statement)
    else:
        pieces = [] if isinstance(premise, Not) else parts(premise)
        stated = any(isinstance(s, Independence) and follows(statement, s) for s in pieces)
    require(stated, "the statement is no part of that premise")
    first, second = (item(tuple(table.rows), i) for i in field(data, "rows", list))
    on_z, on_xz, on_yz = map(table.spread, (z, x | z, y | z))
    require(not (first ^ second) & on_z, "the two rows differ on the condition")
    zs = [i for i, row in enumerate(table.rows) if not (row ^ first) & on_z]
    xz = [i for i in zs if not (table.rows[i] ^ first) & on_xz]
    yz = [i for i in zs if not (table.rows[i] ^ second) & on_yz]
    return sorted(set(xz) & set(yz)), zs, xz, yz


def forces(table: Table, statement: Independence) -> bool:
    """Whether any weights satisfy the statement, as each z leaves one of its sides constant."""
    x, y, z = statement
    on_z = table.spread(z)
    lefts, rights = (Counter(row & on_z for row in table.marginal(side | z)) for side in (x, y))
    return all(1 in (lefts[value], rights[value]) for value in lefts)


def _check_consequence(question: Question, table: Table, data: Json) -> None:
    """Without a statement, the proof must reach one that the premises deny."""
    forced = [read_independence(s, question.variables) for s in field(data, "forced", list)]
    require(all(forces(table, s) for s in forced), "the rows do not force that statement")
    question = question._replace(premises=(*question.premises, *forced))
    if data.get("statement") is not None:
        statement = read_independence(data["statement"], question.variables)
        require(table.violates(statement), "the rows satisfy the consequence")
        question = question._replace(goal=statement)
    require(check(question, data.get("proof")) == Verdict.IMPLIED, "the consequence has no proof")


def _term(data: Json, table: Table) -> tuple[int, list[int]]:
    times, rows = read_number(field(data, "times", str)), field(data, "monomial", list)
    known = all(type(i) is int and 0 <= i < len(table.rows) for i in rows)
    require(known and type(times) is int, "a term is a whole number times weights of rows")
    return int(times), rows


def _check_polynomial(question: Question, table: Table, data: Json) -> None:
    total: Counter[tuple[int, ...]] = Counter()
    work = 0
    for term in field(data, "terms", list):
        (times, rows), (xyz, z, xz, yz) = _term(term, table), cell(question, table, term)
        size = len(rows) + 1 + times.bit_length() // 64
        work += len(table.rows) + (len(xyz) * len(z) + len(xz) * len(yz)) * size
        require(work <= 5 * MAX_WORK, "the polynomial is too large to check")
        for factor, pairs in ((times, product(xyz, z)), (-times, product(xz, yz))):
            for pair in pairs:
                total[tuple(sorted([*rows, *pair]))] += factor
    positive = [_term(term, table) for term in field(data, "equals", list)]
    require(positive and all(times > 0 for times, _ in positive), "the polynomial is not positive")
    for times, rows in positive:
        total[tuple(sorted(rows))] -= times
    require(not any(total.values()), "the combination does not equal the polynomial")
