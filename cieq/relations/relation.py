"""Relations, probabilistic relations, and their algebra."""

import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from cieq import files
from cieq.errors import InputError, Notice, suggestion
from cieq.kernel.statements import Variables
from cieq.kernel.witnesses import Table, coded
from cieq.relations.satisfaction import Satisfaction, ci_equations, satisfaction
from cieq.relations.sources import Origin, Row, Source, csv_text, read_csv, read_frame
from cieq.relations.weights import (
    Weight,
    exact,
    normalized,
    read_exact,
    read_weight,
    tidy,
    weight_text,
)

Columns = str | Iterable[str]
MAX_ROWS = 5_000_000  # of a join or a product


def _names(columns: Columns) -> tuple[str, ...]:
    if isinstance(columns, str):
        columns = [name.strip() for name in columns.split(",") if name.strip()]
    names = tuple(columns)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise InputError("the columns must have distinct names", None, 'give them like "A, B, C"')
    return names


def _row(given: Any, columns: tuple[str, ...], origin: Origin, k: int) -> Row:
    if isinstance(given, Mapping):
        given = [given[c] for c in columns] if given.keys() == set(columns) else None
    try:
        row = None if isinstance(given, str | set) else tuple(given)
        hash(row)
    except TypeError:
        row = None
    if row is None or len(row) != len(columns):
        hint = "give a tuple of hashable values, or a dict with the columns as keys"
        raise InputError("this row does not have one value for each column", origin.place(k), hint)
    return row


class _Rows:
    """What relations with and without weights have in common. Neither ever changes."""

    def __init__(self, columns: Columns, rows: Iterable[Any], origin: Origin) -> None:
        self.columns, self.origin = _names(columns), origin
        self.rows = tuple(_row(row, self.columns, origin, k) for k, row in enumerate(rows))
        if not self.rows:
            raise InputError("the table has no rows", origin.place(), "it needs at least one")

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} on {', '.join(self.columns)}: {len(self)} rows>"

    def __str__(self) -> str:
        from cieq.render.relations import relation_text

        return relation_text(self)  # type: ignore[arg-type]

    def cut(self, columns: Iterable[str]) -> list[Row]:
        """Every row's values in these columns, in this order."""
        places = []
        for name in columns:
            if name not in self.columns:
                hint = suggestion(name, self.columns) or f"there are {', '.join(self.columns)}"
                raise InputError(f"there is no column '{name}'", None, hint)
            places.append(self.columns.index(name))
        return [tuple([row[k] for k in places]) for row in self.rows]

    def table(self, variables: Variables, weights: Sequence[Any] | None = None) -> Table:
        """The kernel's form of the rows, for variables that are the columns in any order."""
        masks = [variables.mask([name]) for name in self.columns]
        return Table.of(len(variables.all), masks, coded(self.rows), weights)

    def _chosen(self, columns: tuple[Columns, ...]) -> tuple[str, ...]:
        """The names in `"A", "B"`, `["A", "B"]` or `"A, B"`."""
        return _names(n for c in columns for n in ([c] if c in self.columns else _names(c)))

    def _shared(self, other: Self) -> list[str]:
        if type(other) is not type(self):
            message = f"a {type(self).__name__} cannot be combined with a {type(other).__name__}"
            raise InputError(message, None, "`support()` drops weights, and `weighted()` adds them")
        return [name for name in self.columns if name in other.columns]

    def _pairs(self, other: Self, on: list[str]) -> tuple[list[str], dict[Row, tuple[int, int]]]:
        """The pairs of rows that agree `on` some columns, each merged into one row, with the
        numbers of the two. In any other column that both have, the values are paired."""
        shared, keys = self._shared(other), self.cut(on)
        extra = [name for name in other.columns if name not in shared]
        partners: dict[Row, list[int]] = {}
        for j, key in enumerate(other.cut(on)):
            partners.setdefault(key, []).append(j)
        size = sum(len(partners.get(key, ())) for key in keys)
        if not size:
            raise InputError(f"the join is empty: no rows agree on {', '.join(on)}")
        if size > MAX_ROWS:
            raise InputError(f"the result would have {size:,} rows, and the limit is {MAX_ROWS:,}")
        paired = [(self.columns.index(c), other.columns.index(c)) for c in shared if c not in on]
        tails, merged = other.cut(extra), {}
        for i, key in enumerate(keys):
            for j in partners.get(key, ()):
                row = list(self.rows[i] + tails[j])
                for mine, theirs in paired:
                    row[mine] = row[mine], other.rows[j][theirs]
                merged[tuple(row)] = i, j
        return [*self.columns, *extra], merged


class Relation(_Rows):
    """A set of rows, never empty. The rows keep their order, and repeats are dropped."""

    def __init__(
        self,
        columns: Columns,
        rows: Iterable[Iterable[Hashable] | Mapping[str, Hashable]],
        origin: Origin | None = None,
    ) -> None:
        super().__init__(columns, rows, origin or Origin())
        self.rows = tuple(dict.fromkeys(self.rows))

    @classmethod
    def read_csv(cls, path: files.PathLike) -> "Relation":
        return cls.from_source(read_csv(path))

    @classmethod
    def from_frame(cls, frame: Any) -> "Relation":
        """The distinct rows of a pandas or Polars frame."""
        return cls(*read_frame(frame))

    @classmethod
    def from_source(cls, source: Source) -> "Relation":
        relation = cls(*source.noticed())
        if repeats := len(source.rows) - len(relation):
            text = f"a relation is a set, so repeated rows count once ({repeats} dropped)"
            warnings.warn(f"{source.origin.file}: {text}", Notice, stacklevel=3)
        return relation

    def write_csv(self, path: files.PathLike) -> None:
        files.write(path, csv_text(self.columns, self.rows))

    def __eq__(self, other: object) -> bool:
        """The same rows, whatever the order of the rows and of the columns."""
        if not isinstance(other, Relation):
            return NotImplemented
        return {*self.columns} == {*other.columns} and {*self} == {*other.cut(self.columns)}

    def __hash__(self) -> int:
        return hash(frozenset(self.cut(sorted(self.columns))))

    def project(self, *columns: Columns) -> "Relation":
        """π: these columns, without repeated rows."""
        names = self._chosen(columns)
        return Relation(names, self.cut(names))

    def join(self, other: "Relation") -> "Relation":
        """⋈: the natural join."""
        return Relation(*self._pairs(other, self._shared(other)))

    def product(self, other: "Relation") -> "Relation":
        """Each row with each of the other's. A column that both have holds pairs of values."""
        return Relation(*self._pairs(other, []))

    def weighted(
        self, weights: Iterable[object] | None = None, *, normalize: bool = False
    ) -> "ProbabilisticRelation":
        """These rows with these weights, or with equal ones."""
        weights = [Fraction(1, len(self))] * len(self) if weights is None else weights
        return ProbabilisticRelation(self.columns, self.rows, weights, normalize=normalize)

    def symbolic(self) -> "ProbabilisticRelation":
        """These rows with the positive SymPy symbols p1, p2, … as weights."""
        from sympy import symbols

        return self.weighted(symbols(f"p1:{len(self) + 1}", positive=True))

    def satisfies(self, statement: str, *, limit: int | None = 100) -> Satisfaction:
        """Whether the rows satisfy a dependency, with up to `limit` violations."""
        return satisfaction(self, None, statement, limit)


class ProbabilisticRelation(_Rows):
    """Distinct rows with exact weights that are above 0 and sum to 1.

    `rows` may be a dict from each row to its weight. With `normalize`, the weights are scaled.
    """

    def __init__(
        self,
        columns: Columns,
        rows: Iterable[Iterable[Hashable] | Mapping[str, Hashable]],
        weights: Iterable[object] | None = None,
        *,
        normalize: bool = False,
        origin: Origin | None = None,
    ) -> None:
        super().__init__(columns, rows, origin := origin or Origin())
        if weights is None:
            weights = rows.values() if isinstance(rows, Mapping) else ()
        given = list(weights)
        if len(given) != len(self):
            raise InputError(f"there are {len(self)} rows and {len(given)} weights")
        first: dict[Row, int] = {}
        for k, row in enumerate(self.rows):
            if first.setdefault(row, k) != k:
                message = f"this row repeats {origin.name(first[row])}"
                raise InputError(message, origin.place(k), "merge the two and add their weights")
        read = [read_weight(weight, origin.place(k)) for k, weight in enumerate(given)]
        self.weights = tuple(normalized(read, normalize, origin.place()))

    @classmethod
    def _derived(
        cls, columns: Iterable[str], rows: Iterable[Row], weights: Iterable[Weight]
    ) -> "ProbabilisticRelation":
        """A result of the algebra, which is valid by construction."""
        derived = cls.__new__(cls)
        derived.columns, derived.origin = tuple(columns), Origin()
        derived.rows, derived.weights = tuple(rows), tuple(weights)
        return derived

    @classmethod
    def read_csv(
        cls, path: files.PathLike, weight: str | None = None, *, normalize: bool = False
    ) -> "ProbabilisticRelation":
        """The weights are in the column `weight`, or else in one named like weight or p."""
        return cls.from_source(read_csv(path), weight, normalize)

    @classmethod
    def from_frame(
        cls, frame: Any, weight: str | None = None, *, normalize: bool = False
    ) -> "ProbabilisticRelation":
        """From a pandas or Polars frame, whose weights are found as in `read_csv`."""
        return cls.from_source(read_frame(frame), weight, normalize)

    @classmethod
    def from_source(
        cls, source: Source, weight: str | None, normalize: bool
    ) -> "ProbabilisticRelation":
        table, weights = source.split(weight)
        columns, rows, origin = table.noticed()
        return cls(columns, rows, weights, normalize=normalize, origin=origin)

    def write_csv(self, path: files.PathLike, weight: str = "weight") -> None:
        if weight in self.columns:
            raise InputError(f"there is already a column '{weight}'", None, "pass weight='…'")
        if not all(isinstance(w, Fraction) for w in self.weights):
            raise InputError("symbolic weights have no CSV form", None, "give values with `subs`")
        rows = ((*row, weight_text(w)) for row, w in self.items())
        files.write(path, csv_text([*self.columns, weight], rows))

    def items(self) -> Iterator[tuple[Row, Weight]]:
        return zip(self.rows, self.weights, strict=True)

    @cached_property
    def _weight_of(self) -> dict[Row, Weight]:
        return dict(self.items())

    def __getitem__(self, row: Iterable[Hashable] | Mapping[str, Hashable]) -> Weight:
        """The weight of a row, which is 0 when it is absent."""
        key = (row,) if isinstance(row, str) or not isinstance(row, Iterable) else row
        return self._weight_of.get(_row(key, self.columns, Origin(), 0), Fraction(0))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ProbabilisticRelation):
            return NotImplemented
        if {*self.columns} != {*other.columns}:
            return False
        mine, theirs = self._weight_of, zip(other.cut(self.columns), other.weights, strict=True)
        return len(self) == len(other) and not any(tidy(w - mine.get(r, 0)) for r, w in theirs)

    def __hash__(self) -> int:
        return hash(self.support())

    def support(self) -> Relation:
        """The rows without their weights."""
        return Relation(self.columns, self.rows, self.origin)

    def is_obtainable_from(self, relation: Relation) -> bool:
        """Whether the rows are exactly the relation's."""
        if not isinstance(relation, Relation):
            raise InputError(f"a Relation is needed, not {type(relation).__name__}")
        return self.support() == relation

    def marginalize(self, *columns: Columns) -> "ProbabilisticRelation":
        """τ: onto these columns, adding the weights of the rows that become equal."""
        names = self._chosen(columns)
        totals: dict[Row, Weight] = {}
        for row, weight in zip(self.cut(names), self.weights, strict=True):
            totals[row] = totals.get(row, 0) + weight
        return self._derived(names, totals, map(tidy, totals.values()))

    marginalise = marginalize

    def join(self, other: "ProbabilisticRelation") -> "ProbabilisticRelation":
        """⊗, also written `@`: the natural join, with the weights p(xz)·p(yz)/p(z)."""
        on = self._shared(other)
        common = other.marginalize(on)
        if on and common != self.marginalize(on):
            message = f"the two have different marginals on {', '.join(on)}"
            raise InputError(message, None, "⊗ divides by p(z), so they must agree on it")
        given = [
            w / common._weight_of[z] for z, w in zip(other.cut(on), other.weights, strict=True)
        ]
        return self._multiplied(other, on, given)

    __matmul__ = join

    def product(self, other: "ProbabilisticRelation") -> "ProbabilisticRelation":
        """Independent draws from the two. A column that both have holds pairs of values."""
        self._shared(other)
        return self._multiplied(other, [], other.weights)

    def _multiplied(
        self, other: Self, on: list[str], factors: Sequence[Weight]
    ) -> "ProbabilisticRelation":
        columns, pairs = self._pairs(other, on)
        weights = [self.weights[i] * factors[j] for i, j in pairs.values()]
        return self._derived(columns, pairs, map(exact, weights))

    def subs(self, values: Mapping[Any, object]) -> "ProbabilisticRelation":
        """With values for symbols, which are given as themselves or by name."""
        named = {str(symbol): read_exact(value) for symbol, value in values.items()}
        weights = [
            w.subs({s: named.get(str(s), s) for s in w.free_symbols}) if hasattr(w, "subs") else w
            for w in self.weights
        ]
        return ProbabilisticRelation(self.columns, self.rows, weights)

    def satisfies(self, statement: str, *, limit: int | None = 100) -> Satisfaction:
        """Whether an independence holds, whatever the values of any symbols."""
        return satisfaction(self, self.weights, statement, limit)

    def equations(self, *statements: str) -> list[Any]:
        """What the independences ask of symbolic weights, as SymPy equations."""
        return ci_equations(self, statements)
