"""A counter-example that is a table, with the rows where a statement fails."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from math import prod

from cieq.kernel import witnesses
from cieq.kernel.data import Json
from cieq.kernel.statements import Dag, Independence, Join, members, union
from cieq.language import Problem, spell
from cieq.render.document import Block, Math, Paragraph, Table, joined, listed, numbered
from cieq.render.recipes import NOISE, noisy_recipes, recipes
from cieq.render.wording import named

_MAX_UNGROUPED = 8  # with more varying variables than this, equal columns are shown once
_MAX_ROWS = 128
_MAX_VALUES = 6  # in one event


class TableView:
    """The certificate's own values, beside the kernel's table in which failures are found."""

    def __init__(self, problem: Problem, data: Json, table: witnesses.Table) -> None:
        self.problem, self.table, self.weights = problem, table, data.get("weights")
        indices = (problem.variables.index[name] for name in data["columns"])
        zeros = (0,) * len(table.rows)
        self.columns = defaultdict(
            lambda: zeros, zip(indices, zip(*data["rows"], strict=True), strict=True)
        )
        self.marked: set[int] = set()
        self.mentioned = self.conditions = self.concerned = 0

    def failure(self, statement: Independence | Join) -> list[str]:
        """Where the statement fails. The rows concerned are marked."""
        self.concerned |= statement.scope
        if isinstance(statement, Join):
            return self._spurious(statement)
        x, y, z = statement
        x, y = x & ~z, y & ~z
        self.conditions |= z
        failing = ((a, b, p) for a, b, p in self.table.cells(statement) if self._breaks(*p))
        # A combination that never occurs is easier to see than an equation that fails.
        a, b, (pxyz, pz, pxz, pyz) = min(islice(failing, 1000), key=lambda c: c[2][0] is not None)
        i, j = self._row(a, x | z), self._row(b, y | z)
        if pxyz is not None:
            i = j = self._row(a | b, x | y | z)
        self.marked |= {i, j}
        if x == y:
            differing = union(
                1 << v
                for v in members(x & self.table.varying)
                if self.columns[v][i] != self.columns[v][j]
            )
            agree = [" agree on ", named(z, self.problem), " but"] if z else []
            rows = numbered([i + 1, j + 1], "row")
            return [rows, *agree, " differ on ", named(differing, self.problem), "."]
        left, right, given = self._event(x, i), self._event(y, j), self._event(z, i)
        if pxyz is None:
            verb, condition = ("", [" each occur with ", given]) if given else (" occurs", [])
            pair = [left, f"{verb} (row {i + 1}) and ", right, f"{verb} (row {j + 1})"]
            return [*pair, *condition, ", but never together."]
        bar = f" | {given}" if given else ""
        both, one, other = (Fraction(p, pz) for p in (pxyz, pxz, pyz))
        return [
            Math(f"P({left}, {right}{bar}) = {both}"),
            ", but ",
            Math(f"P({left}{bar}) · P({right}{bar}) = {one} · {other} = {one * other}"),
            ".",
        ]

    def _breaks(self, pxyz: int | None, pz: int, pxz: int, pyz: int) -> bool:
        return pxyz is None or (bool(self.weights) and pxyz * pz != pxz * pyz)

    def _spurious(self, join: Join) -> list[str]:
        row = next(self.table.invented(join))
        sources = [self._row(row, component) for component in join.components]
        self.marked.update(sources)
        events = (
            (self._event(component, i), f" (row {i + 1})")
            for component, i in zip(join.components, sources, strict=True)
            if component & self.table.varying
        )
        return [
            "the join combines ",
            *joined(events, " with "),
            ", but no row has all these values.",
        ]

    def _row(self, values: int, mask: int) -> int:
        keep = self.table.spread(mask & self.table.varying)
        return next(i for i, row in enumerate(self.table.rows) if not (row ^ values) & keep)

    def _event(self, mask: int, i: int) -> Math:
        """The values in a row, leaving out those that say nothing new."""
        variables = list(members(mask & self.table.varying))
        if len(variables) > _MAX_VALUES // 2:
            variables = sorted({self.columns[v]: v for v in reversed(variables)}.values())
        self.mentioned |= union(1 << v for v in variables[:_MAX_VALUES])
        values = [f"{self._name(v)} = {_value(self.columns[v][i])}" for v in variables]
        return Math(", ".join(values[:_MAX_VALUES] + ["…"] * (len(values) > _MAX_VALUES)))

    def _name(self, v: int) -> Math:
        return named(1 << v, self.problem)

    def blocks(self) -> Iterator[Block]:
        """The table, and how it is made. Call `failure` first."""
        shown, copies = self._grouped()
        size = len(self.table.rows)
        kept = [i for i in range(size) if i < _MAX_ROWS or i in self.marked]
        weights = [self.weights] if self.weights else []
        header = ["row", *map(self._name, shown), *["probability"] * len(weights)]
        rows = [
            [str(i + 1), *(_value(self.columns[v][i]) for v in shown), *(w[i] for w in weights)]
            for i in kept
        ]
        if shown:
            yield Table(header, rows, {k for k, i in enumerate(kept) if i in self.marked})
        if len(kept) < size:
            yield Paragraph(f"The other {size - len(kept):,} rows are in the JSON certificate.")
        if recipe := list(self._recipe(shown)):
            yield Paragraph(recipe)
        for v, same in copies.items():
            names = named(same, self.problem)
            yield Paragraph(["Equal to ", self._name(v), " in every row: ", names, "."])

    def _grouped(self) -> tuple[list[int], dict[int, int]]:
        """The columns to show, and for some of them the equal ones that are left out."""
        varying = list(members(self.table.varying))
        if len(varying) <= _MAX_UNGROUPED:
            # In a small table, the goal's constant columns help to see it fail.
            full = list(members(self.table.varying | self.concerned))
            return (full if len(full) <= _MAX_VALUES else varying), {}
        first = {self.columns[v]: v for v in reversed([*members(self.mentioned), *varying])}
        shown, copies = [], dict[int, int]()
        for v in varying:
            column = self.columns[v]
            if first[column] == v or self.mentioned >> v & 1:
                shown.append(v)
            else:
                copies[first[column]] = copies.get(first[column], 0) | 1 << v
        return shown, copies

    def _recipe(self, shown: list[int]) -> Iterator[str]:
        # Later columns get the formulas, so effects go after causes, and a condition goes last.
        dags = (p.statement for p in self.problem.premises if isinstance(p.statement, Dag))
        depth = {v: k for dag in dags for k, v in enumerate(dag.parents)}
        varying = (v for v in shown if self.table.varying >> v & 1)
        order = sorted(varying, key=lambda v: (depth.get(v, 0), self.conditions >> v & 1))
        columns = {str(self._name(v)): self.columns[v] for v in order}
        if made := recipes(dict(columns)):
            free = {name: len(set(column)) for name, column in columns.items() if name not in made}
            yield from ("Recipe: ", *self._sources(free), *_equations(made), ".")
        elif noisy := noisy_recipes(dict(columns), [Fraction(w) for w in self.weights or ()]):
            yield from ("Recipe: ", *_equations(noisy[0]), f". {NOISE} {noisy[1]}.")

    def _sources(self, free: dict[str, int]) -> list[str]:
        """How the columns without a formula are drawn, when that is simple to say."""
        if prod(free.values()) != len(self.table.rows) or len(set(self.weights or ())) > 1:
            return []
        if not self.weights:
            one, several = "", "take every combination of values"
        elif set(free.values()) == {2}:
            one, several = "is a fair coin", "are independent fair coins"
        else:
            one, several = "is uniform", "are independent and uniform"
        drawn = several if len(free) > 1 else one
        return [*listed(map(Math, free)), f" {drawn}; "] if drawn else []


def _equations(formulas: dict[str, str]) -> list[str]:
    return joined(([Math(f"{name} = {formula}")] for name, formula in formulas.items()), "; ")


def _value(value: object) -> str:
    return spell(value) if isinstance(value, str) else str(value)
