"""Checking statements on a user's table."""

import re
from collections.abc import Iterator
from math import prod
from typing import Any, Literal

from cieq.errors import InputError, Place, Rejected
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
    require,
    union,
)
from cieq.kernel.witnesses import Witness
from cieq.language import Problem, notation, parse_semantics, parse_statement, spell
from cieq.language.grammar import plain_parts
from cieq.language.objects import Statements, own_texts, statement_texts
from cieq.language.reader import SemanticsLike
from cieq.sql import weights
from cieq.sql.algebra import group_by, listed
from cieq.sql.database import DEFAULT_MEMORY
from cieq.sql.dependencies import Cells, Failures, columns
from cieq.sql.evidence import Census, Claim, Evidence, Finding
from cieq.sql.tables import NULL, DataTable, connect, open_table

SHOW = 5
MAX_PARTS = 2000  # of one statement; a graph has exponentially many


def holds(data: object, statements: Statements, **options: Any) -> Any:
    """Check a statement on a table, exactly. Gives a `Finding`, or a list for several.

    `data` is the path of a CSV, TSV or Parquet file, a pandas or Polars frame, or a PostgreSQL
    URL. A problem stands for its `given` lines. The options are those of `findings`: table,
    weight, nulls, semantics, show and memory.
    """
    found = list(findings(data, statements, **options))
    # A list is true whatever it holds, so one graph or network must not give one.
    several = isinstance(statements, Problem) or own_texts(statements) is None or len(found) > 1
    return found if several else found[0]


def _sources(statements: Statements) -> Iterator[str | Problem]:
    if isinstance(statements, Problem):
        yield statements
    elif isinstance(statements, list | tuple):
        for each in statements:
            yield from _sources(each)
    else:
        yield from statement_texts(statements)


def findings(
    data: object,
    statements: Statements,
    *,
    table: str | None = None,
    weight: str | None = None,
    nulls: Literal["keep", "drop"] = "keep",
    semantics: SemanticsLike = None,
    show: int = SHOW,
    memory: str = DEFAULT_MEMORY,
) -> Iterator[Finding]:
    """Each statement's finding, as soon as it is known. `show` limits the invented rows listed."""
    if nulls not in ("keep", "drop"):
        raise InputError(f"nulls is {nulls!r}", hint='choose "keep" or "drop"')
    if not isinstance(show, int) or not 0 < show < 2**31:
        raise InputError(f"show is {show!r}", hint="give a number of rows above 0")
    chosen = parse_semantics(semantics)
    if Semantics.POSITIVE in chosen:
        raise InputError("a table has no positive reading", hint="use probabilistic or relational")
    with connect(data, memory) as database:
        checker = _Checker(open_table(database, data, table), weight, nulls == "drop", show)
        claims = [
            claim for source in _sources(statements) for claim in checker.claims(source, chosen)
        ]
        if not claims:
            raise InputError("there is no statement to check", hint="give one such as 'A -> B'")
        homes = [checker.homes(claim) for claim in claims]
        # A file is read once for all statements. A server reads its table for every query anyway.
        everything = {k for home in homes for k in home.values()}
        shared = checker.load(everything) if database.stores else None
        for claim, home in zip(claims, homes, strict=True):
            with database.scratch():
                rows, loaded = shared or checker.load(set(home.values()))
                yield checker.check(claim, home, rows, loaded)


class _Checker:
    def __init__(self, table: DataTable, weight: str | None, drop: bool, show: int) -> None:
        self.table, self.database, self.drop, self.show = table, table.database, drop, show
        self.weight = None if weight is None else table.column(weight)
        self.names = [name for k, name in enumerate(table.columns) if k != self.weight]

    def claims(self, source: str | Problem, chosen: tuple[Semantics, ...]) -> Iterator[Claim]:
        read: list[tuple[str, Statement, Variables, bool]]
        if isinstance(source, Problem):
            if source.hidden:
                message = "a `<->` edge stands for a variable that no table has"
                raise InputError(message, Place(source.file or "<text>"), "name the common cause")
            read = [(p.text, p.statement, source.variables, source.arrows) for p in source.premises]
            implied = tuple(
                s if s == Semantics.RELATIONAL else Semantics.PROBABILISTIC
                for s in source.semantics
            )
        else:
            statement, variables = self._parse(source)
            implied = (notation(source),)
            read = [(source, statement, variables, implied == (Semantics.RELATIONAL,))]
        for text, statement, variables, arrows in read:
            semantics = tuple(dict.fromkeys(chosen or implied))
            if _has_join(statement):
                if chosen and Semantics.RELATIONAL not in chosen:
                    hint = "use --semantics relational, or write it like A _||_ C | B"
                    raise InputError(f"{text} has no probabilistic reading", hint=hint)
                semantics = (Semantics.RELATIONAL,)
            yield Claim(text, statement, variables, semantics, arrows)

    def _parse(self, text: str) -> tuple[Statement, Variables]:
        try:
            return parse_statement(text, variables := Variables(self.names)), variables
        except InputError as error:
            respelled = [self._respelled(name, text) for name in self.names]
            if respelled != self.names and len(set(respelled)) == len(respelled):
                return parse_statement(text, variables := Variables(respelled)), variables
            if not (unknown := re.fullmatch(r'"?(.*?)"? is not a variable', error.message)):
                raise
            if self.weight is not None and unknown[1] == self.table.columns[self.weight]:
                raise _weight_in_statement(unknown[1]) from None
            missing = self.table.missing(unknown[1])
            message = f"{missing.message} in {self.table.place.file}"
            hint = _advice(text, unknown[1], self.names) or missing.hint
            raise InputError(message, error.place, hint) from None

    @staticmethod
    def _respelled(name: str, text: str) -> str:
        """A column's name in the letter case that the statement gives it."""
        spellings = re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", str(text), re.IGNORECASE)
        return spellings[0] if spellings and name not in spellings else name

    def homes(self, claim: Claim) -> dict[int, int]:
        """The column of each variable that the statement uses."""
        scope = union(part.scope for part in plain_parts(claim.statement))
        home = {v: self.table.column(claim.variables.all[v]) for v in members(scope)}
        if self.weight is not None and self.weight in home.values():
            raise _weight_in_statement(self.table.columns[self.weight])
        return home

    def load(self, used: set[int]) -> tuple[str, int]:
        """Rows with their count n, and w if there are weights. Then their number of columns."""
        if self.weight is None:
            return self.table.observations(sorted(used)), len(used)
        return weights.scaled(self.table, sorted(used), self.weight, self.drop), len(used) + 1

    def check(self, claim: Claim, home: dict[int, int], rows: str, width: int) -> Finding:
        weighted = self.weight is not None
        w = "w" if weighted else "n"
        empty = [f"c{k} = {NULL}" for k in home.values()] + ["w IS NULL"] * weighted
        has_null = f"({' OR '.join(empty) or 'FALSE'})"
        kept = f"NOT {has_null}" if self.drop else "TRUE"
        zero = f"CAST({w} AS TEXT) = '0'" if weighted else "FALSE"
        [(count, null_rows, zeros, total)] = self.database.rows(
            f"SELECT sum(n), sum(CASE WHEN {has_null} THEN n END), "
            f"sum(CASE WHEN {kept} AND {zero} THEN n END), "
            f"CAST(sum(CASE WHEN {kept} THEN {w} END) AS TEXT) FROM {rows}"
        )
        if not count:
            raise InputError("the table has no rows", self.table.place, "check the export")
        if not int(total or 0):
            raise InputError(
                f"no row is left for {claim.text}",
                self.table.place,
                "every row has the weight 0" if zeros else "every row has a NULL in its columns",
            )
        scope, renamed = union(1 << v for v in home), [f"c{k} AS v{v}" for v, k in home.items()]
        source = f"FROM {rows} WHERE {kept} AND NOT {zero}"
        if len(set(home.values())) == width:
            name = self.database.view(f"SELECT {listed(renamed, f'{w} AS w')} {source}")
        else:
            query = (
                f"SELECT {listed(renamed, f'sum({w}) AS w')} {source} {group_by(columns(scope))}"
            )
            name = self.database.let(query)
        cells = Cells(self.database, name, claim.variables, scope, int(total), self.show)
        census = Census(int(count), int(null_rows or 0), self.drop, int(zeros or 0))
        try:
            return _finding(claim, cells, census)
        except Rejected:
            message = f"{claim.text} has too many separations to check them all"
            raise InputError(message, hint="check a smaller graph, or single statements") from None


def _advice(text: str, unknown: str, names: list[str]) -> str:
    """A hint for an unknown column that is not a misspelling, or ""."""
    if text.endswith(".cieq"):
        return f"to check a problem file, write --file {text}"
    whole = (name for name in names if unknown in name and name in text and spell(name) != name)
    return next((f"write {spell(name)}, in quotes" for name in whole), "")


def _weight_in_statement(name: str) -> InputError:
    return InputError(f"'{name}' holds the weights", hint="leave it out of the statement")


def _has_join(statement: Statement) -> bool:
    return any(isinstance(part, Join) for part in plain_parts(statement))


def _finding(claim: Claim, cells: Cells, census: Census) -> Finding:
    known: dict[tuple[type, Plain], Failures] = {}
    verdicts, evidence = {}, {}
    for semantics in (Semantics.RELATIONAL, Semantics.PROBABILISTIC):
        if semantics == Semantics.RELATIONAL or not _has_join(claim.statement):
            reading = _Reading(cells, semantics, known)
            verdicts[semantics] = reading.truth(claim.statement)
            # The rows that break S are also why `not S` holds.
            if reading.evidence and (isinstance(claim.statement, Not) or not verdicts[semantics]):
                evidence[semantics] = reading.evidence
    relational, probabilistic = (
        verdicts[Semantics.RELATIONAL],
        verdicts.get(Semantics.PROBABILISTIC),
    )
    return Finding(claim, relational, probabilistic, evidence, census)


class _Reading(Witness):
    """The table under one semantics. The kernel says which simple parts a statement has."""

    def __init__(
        self, cells: Cells, semantics: Semantics, known: dict[tuple[type, Plain], Failures]
    ) -> None:
        self.cells, self.semantics, self.known, self.varying = cells, semantics, known, cells.scope
        self.evidence: Evidence | None = None

    def truth(self, statement: Statement) -> bool:
        if isinstance(statement, Or):
            return any(map(self.truth, statement.alternatives))
        if isinstance(statement, Not):
            return self.violates(statement.statement)
        return self.satisfies(statement)

    def _holds(self, part: Independence | Join) -> bool:
        if (key := (type(part), part)) not in self.known:
            require(len(self.known) < MAX_PARTS, "too many parts")
            cells = self.cells
            self.known[key] = (
                cells.join(part) if isinstance(part, Join) else cells.independence(part)
            )
        failure = self.known[key].get(self.semantics)
        self.evidence = self.evidence or failure
        return failure is None

    def ci(self, statement: Independence) -> bool:
        return self._holds(statement)

    def joins(self, statement: Join) -> bool:
        return self._holds(statement)

    def full_support(self) -> bool:
        count = self.cells.count
        return count(self.varying) == prod(count(1 << v) for v in members(self.varying))
