"""Entity tables, link tables and their attributes, checked and loaded into SQL.

An entity is a number. Each functor has a table, with the entities in e0, e1, … and the position of
its state in v. Those of a link and of its attributes have a row only where the link holds.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from weakref import finalize

from cieq.errors import InputError, Place, suggestion
from cieq.files import PathLike
from cieq.models.settings import Setting, is_list, read_settings
from cieq.models.terms import TRUTH, Functor, Signature, Term
from cieq.sql.algebra import group_by, listed
from cieq.sql.database import DEFAULT_MEMORY, DuckDB, is_url
from cieq.sql.tables import NULL, DataTable, open_table, unmarked

MAX_BINS = 1000
_BIN_NAMES = {2: ["low", "high"], 3: ["low", "medium", "high"]}


class Entity(NamedTuple):
    table: str  # with its number in e0, and its key in k0, k1, …
    key: list[str]
    size: int


class Source(NamedTuple):
    """Some columns of a user's table: its distinct rows, with their counts in n."""

    data: DataTable
    rows: str

    def columns(self, names: Sequence[str]) -> list[str]:
        return [f"c{self.data.column(name)}" for name in names]


class Schema:
    """A database, from a TOML file or a dict with the same keys. Its tables are read once.

    `links` has the term of each link, on the variables that a learned network uses.
    """

    def __init__(
        self, description: PathLike | Mapping[str, Any] | Setting, *, memory: str = DEFAULT_MEMORY
    ) -> None:
        if isinstance(description, str | os.PathLike):
            description = read_settings(description)
        root = description if isinstance(description, Setting) else Setting(description)
        if root.get("variables").value is not None:
            raise root.get("variables").error("this is a model, not a schema of tables")
        root.only("format", "entities", "links")
        entities, links = root.get("entities").entries(), root.get("links", {}).entries()
        self.database = DuckDB(memory)
        self.close = finalize(self, self.database.close)
        self.entities: dict[str, Entity] = {}
        self.tables: dict[Functor, str] = {}
        self.symmetric: list[str] = []
        for entry in entities:
            self._add_entity(entry)
        functors = [self._add_link(entry) for entry in links]
        self.signature = Signature(_variables(entities, functors), list(self.tables))
        self.links = [Term(link, self._arguments(link)) for link in functors]

    def __repr__(self) -> str:
        links = (link.functor.name for link in self.links)
        return f"<Schema: {listed(self.entities, links)}>"

    def _arguments(self, link: Functor) -> tuple[str, ...]:
        ranges = self.signature.variables
        unused = {e: iter([v for v in ranges if ranges[v] == e]) for e in link.entities}
        return tuple(next(unused[entity]) for entity in link.entities)

    def _add_entity(self, entry: Setting) -> None:
        entry.only("table", "key", "attributes", "variables")
        key, attributes = _columns(entry.get("key")), _attributes(entry)
        own = [_column(a) for a in attributes if a.get("table").value is None]
        source = self._read(entry, key + own)
        columns = source.columns(key)
        source = self._keyed(source, columns)
        self._require_unique(source, columns, source.rows, "give each entity one row")
        keys = (f"{column} AS k{k}" for k, column in enumerate(columns))
        table = self.database.let(
            f"SELECT row_number() OVER () AS e0, *, {listed(keys)} FROM {source.rows}"
        )
        [(size,)] = self.database.rows(f"SELECT count(*) FROM {table}")
        if not size:
            message = f"the table of '{entry.name}' has no rows"
            raise InputError(message, source.data.place, "a frequency needs an entity to draw")
        self.entities[entry.name] = Entity(table, key, size)
        for attribute in attributes:
            values = source._replace(rows=table)
            if attribute.get("table").value is not None:
                values = self._look_up(entry.name, attribute)
            self._add_attribute(attribute, values, (entry.name,))

    def _keyed(self, source: Source, key: list[str]) -> Source:
        """Without its blank rows. Any other row must have a key."""
        empty = " OR ".join(f"{column} = {NULL}" for column in key)
        if not self.database.rows(f"FROM {source.rows} WHERE {empty} LIMIT 1"):
            return source
        every = range(len(source.data.columns))
        filled = " OR ".join(f"c{k} <> {NULL}" for k in every)
        rows = self.database.let(f"FROM {source.data.counted(every)} WHERE {filled}")
        self._refuse(source, key, f"FROM {rows} WHERE {empty}", "a key is empty", "fill it in")
        return source._replace(rows=rows)

    def _look_up(self, entity: str, attribute: Setting) -> Source:
        """Each entity's row in another table, or the row with the largest number among several."""
        key = self._foreign_key(attribute.get("key", self.entities[entity].key), entity)
        largest = attribute.get("largest")
        rank = [] if largest.value is None else [largest.string()]
        source = self._read(attribute, [*key, _column(attribute), *rank])
        rows = self._identified(source, [entity], [key])
        hint = 'give each entity one row, or pick one with largest = "COLUMN"'
        for column in source.columns(rank):
            number = self._number(source, column, rows)
            best = f"rank() OVER (PARTITION BY e0 ORDER BY {number} DESC NULLS LAST) = 1"
            rows = self.database.let(f"FROM {rows} QUALIFY {best}")
            hint = f"its rows tie for the largest {rank[0]}; keep one"
        self._require_unique(source, source.columns(key), rows, hint)
        (column,) = source.columns([_column(attribute)])
        filled = self.database.let(
            f"SELECT e0, coalesce(r.{column}, {NULL}) AS {column} "
            f"FROM {self.entities[entity].table} LEFT JOIN {rows} AS r USING (e0)"
        )
        return source._replace(rows=filled)

    def _add_link(self, entry: Setting) -> Functor:
        entry.only("table", "entities", "columns", "symmetric", "attributes")
        entities, keys = self._ends(entry)
        attributes = _attributes(entry, "column", "bins")
        key, values = [name for names in keys for name in names], list(map(_column, attributes))
        source = self._read(entry, key + values)
        rows, ends = self._identified(source, entities, keys), _ends(len(entities))
        columns = list(dict.fromkeys(source.columns(values)))
        if entry.get("symmetric", False).flag():
            if entities[1:] != entities[:1]:
                raise entry.get("symmetric").error("a symmetric link joins one entity to itself")
            self.symmetric.append(entry.name)
            rows = self.database.let(
                f"FROM {rows} UNION ALL SELECT * REPLACE (e1 AS e0, e0 AS e1) FROM {rows}"
            )
        if columns:
            clash = (
                f"QUALIFY count(DISTINCT ({listed(columns)})) OVER (PARTITION BY {listed(ends)})"
            )
            message, hint = "the key {} is repeated with other attributes", "keep one of the rows"
            self._refuse(source, source.columns(key), f"FROM {rows} {clash} > 1", message, hint)
        if columns or entry.name in self.symmetric:
            rows = self.database.let(f"SELECT DISTINCT {listed(ends, columns)} FROM {rows}")
        link = Functor(entry.name, entities, TRUTH, entry.name)
        self._define(entry, link, f"SELECT {listed(ends)}, 1 AS v FROM {rows}")
        for attribute in attributes:
            self._add_attribute(attribute, source._replace(rows=rows), entities, entry.name)
        return link

    def _ends(self, entry: Setting) -> tuple[tuple[str, ...], list[list[str]]]:
        """The entities that a link joins, and the columns that name each."""
        setting = entry.get("entities")
        if not (entities := tuple(setting.names())):
            raise setting.expected("the entities that the link joins")
        for name in entities:
            if name not in self.entities:
                hint = suggestion(name, self.entities) or f"add [entities.{name}]"
                raise setting.error(f"'{entry.name}' links the unknown entity '{name}'", hint)
        columns = entry.get("columns", [self.entities[name].key for name in entities])
        if not is_list(columns.value) or len(columns.value) != len(entities):
            raise columns.expected(f"a list of {len(entities)} columns, one for each entity")
        keys = [
            self._foreign_key(columns.child(at, columns.value[at]), entity)
            for at, entity in enumerate(entities)
        ]
        if entry.get("columns").value is None and len(set(map(tuple, keys))) < len(keys):
            raise entry.get("columns").expected("the column that names each entity")
        return entities, keys

    def _foreign_key(self, setting: Setting, entity: str) -> list[str]:
        key = self.entities[entity].key
        if len(columns := _columns(setting)) != len(key):
            raise setting.expected(f"as many columns as the key of '{entity}': {listed(key)}")
        return columns

    def _identified(self, source: Source, entities: Sequence[str], keys: list[list[str]]) -> str:
        """The rows, with the numbers of their entities. A row with an empty key names none."""
        joins, present = [], []
        for k, (entity, key) in enumerate(zip(entities, keys, strict=True)):
            columns = source.columns(key)
            equal = " AND ".join(f"s.{c} = t{k}.k{at}" for at, c in enumerate(columns))
            joins.append(f"LEFT JOIN {self.entities[entity].table} AS t{k} ON {equal}")
            present += [f"s.{column} <> {NULL}" for column in columns]
        rows = self.database.let(
            f"SELECT s.*, {listed(f't{k}.e0 AS e{k}' for k in range(len(keys)))} "
            f"FROM {source.rows} AS s {' '.join(joins)} WHERE {' AND '.join(present)}"
        )
        for k, (entity, key) in enumerate(zip(entities, keys, strict=True)):
            strays, message = f"FROM {rows} WHERE e{k} IS NULL", f"there is no {entity} {{}}"
            hint = f"add it to the table of '{entity}', or correct this row"
            self._refuse(source, source.columns(key), strays, message, hint)
        return rows

    def _add_attribute(
        self, attribute: Setting, source: Source, entities: tuple[str, ...], link: str = ""
    ) -> None:
        (column,) = source.columns([_column(attribute)])
        rows, ends = source.rows, listed(_ends(len(entities)))
        if bins := _bins(attribute.get("bins")):
            number = self._number(source, column, rows)
            # Equal numbers go to the bin of the middle one, so a long tie cannot swallow the rest.
            order = f"OVER (ORDER BY {number} NULLS LAST)"
            twice_middle = f"(rank() {order} + count(*) {order} - 2)"
            code = f"{twice_middle} * {len(bins)} // (2 * count({number}) OVER ())"
            states = bins
        else:
            code = f"dense_rank() OVER (ORDER BY {column} = {NULL}, {column}) - 1"
            query = f"SELECT DISTINCT {column} FROM {rows} WHERE {column} <> {NULL} ORDER BY 1"
            states = [unmarked(value) or "" for (value,) in self.database.rows(query)]
        code = f"CASE WHEN {column} = {NULL} THEN {len(states)} ELSE {code} END"
        if self.database.rows(f"SELECT 1 FROM {rows} WHERE {column} = {NULL} LIMIT 1"):
            states.append(_fresh("NULL", states))
        if link:
            states, code = [_fresh("n/a", states), *states], f"1 + {code}"
        functor = Functor(attribute.name, entities, tuple(states), link)
        self._define(attribute, functor, f"SELECT {ends}, CAST({code} AS INT) AS v FROM {rows}")

    def _define(self, setting: Setting, functor: Functor, query: str) -> None:
        if any(other[:2] == functor[:2] for other in self.tables):
            message = f"'{functor.name}' is defined twice on {listed(functor.entities)}"
            raise setting.error(message, 'rename one, as in attributes.NAME.column = "COLUMN"')
        self.tables[functor] = self.database.let(query)

    def _read(self, entry: Setting, columns: Sequence[str]) -> Source:
        setting = entry.get("table")
        table = setting.value
        if not (isinstance(table, str | os.PathLike) or hasattr(table, "columns")) or is_url(table):
            raise setting.expected("the path of a CSV or Parquet file, or a data frame")
        if isinstance(table, str) and entry.file:
            table = os.path.join(os.path.dirname(entry.file), table)
        data = open_table(self.database, table)
        if not isinstance(table, str | os.PathLike):
            data.place = Place(f"the data frame of '{entry.name}'")
        return Source(data, data.counted(sorted(set(map(data.column, columns)))))

    def _number(self, source: Source, column: str, rows: str) -> str:
        number = f"TRY_CAST(substr({column}, 2) AS DOUBLE)"
        words = f"FROM {rows} WHERE {column} <> {NULL} AND NOT coalesce(isfinite({number}), false)"
        hint = "write numbers like 1234.5, and leave a missing one empty"
        self._refuse(source, [column], words, "{} is not a number", hint)
        return number

    def _require_unique(self, source: Source, key: list[str], rows: str, hint: str) -> None:
        repeated = f"FROM {rows} {group_by(key)} HAVING sum(n) > 1"
        self._refuse(source, key, repeated, "the key {} is repeated", hint, 2)

    def _refuse(
        self, source: Source, columns: list[str], rows: str, message: str, hint: str, nth: int = 1
    ) -> None:
        """Raise if there are such rows. Their values locate the error, and fill its {}."""
        for row in self.database.rows(f"SELECT {listed(columns)} {rows} ORDER BY ALL LIMIT 1"):
            values = {int(c[1:]): unmarked(v) for c, v in zip(columns, row, strict=True)}
            shown = listed(f"'{(value or '')[:80]}'" for value in values.values())
            raise InputError(message.replace("{}", shown), source.data.locate(values, nth), hint)


def _ends(arity: int) -> list[str]:
    return [f"e{k}" for k in range(arity)]


def _columns(setting: Setting) -> list[str]:
    if isinstance(setting.value, str):
        return [setting.value]
    if not is_list(setting.value) or not setting.value:
        raise setting.expected("the name of a column, or a list of them")
    return setting.names()


def _column(attribute: Setting) -> str:
    return attribute.get("column", attribute.name).string()


def _attributes(entry: Setting, *keys: str) -> list[Setting]:
    """A list of columns is short for attributes with no settings."""
    setting = entry.get("attributes", [])
    if not isinstance(setting.value, Mapping):
        return [setting.child(name, {}) for name in setting.names()]
    for attribute in setting.entries():
        other = ("key", "largest") if attribute.get("table").value is not None else ()
        attribute.only(*(keys or ("column", "bins", "table", *other)))
    return setting.entries()


def _bins(setting: Setting) -> list[str]:
    bins = setting.value
    if bins is None:
        return []
    if isinstance(bins, int) and 2 <= bins <= MAX_BINS:
        return list(_BIN_NAMES.get(bins, map(str, range(1, bins + 1))))
    if is_list(bins) and 2 <= len(set(setting.names())) == len(bins) <= MAX_BINS:
        return setting.names()
    raise setting.expected(f"a number from 2 to {MAX_BINS:,}, or a list of different names")


def _fresh(name: str, taken: Sequence[str]) -> str:
    return _fresh(name + "'", taken) if name in taken else name


def _variables(entities: Sequence[Setting], links: Sequence[Functor]) -> dict[str, str]:
    """As many for each entity as a link needs at once: Actor, or Country1 and Country2."""
    variables: dict[str, str] = {}
    for entry in entities:
        entity = entry.name
        needed = max([1, *(link.entities.count(entity) for link in links)])
        default = [entity] if needed == 1 else [f"{entity}{k + 1}" for k in range(needed)]
        setting = entry.get("variables", default)
        if len(names := setting.names()) < needed:
            raise setting.expected(f"at least {needed} names, as many as a link needs")
        for name in names:
            if name in variables:
                raise setting.error(f"there are two variables '{name}'", "list other variables")
            variables[name] = entity
    return variables
