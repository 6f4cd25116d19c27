"""Users' tables: files, data frames and tables on a server.

Inside SQL, column k is always called ck, so a user's name is never more than a name. A value is
its text behind a mark, and NULL is the empty text. So NULL equals itself in a plain, hashed join.
"""

import csv
import glob
import gzip
import os
import re
import shutil
import sys
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from tempfile import mkstemp
from typing import Any, TypeVar

from cieq.csv_layout import MAX_FIELD, Layout, distinct_columns, find_layout, is_padding
from cieq.errors import InputError, Notice, Place, suggestion
from cieq.files import decode, file_label
from cieq.sql.algebra import group_by, listed
from cieq.sql.database import (
    DEFAULT_MEMORY,
    Database,
    DuckDB,
    Postgres,
    Unreadable,
    identifier,
    is_url,
    literal,
)

NULL = "''"
_GZIP, _PARQUET = b"\x1f\x8b", b"PAR1"
_T = TypeVar("_T")


def marked(value: str) -> str:
    """The SQL constant for a value."""
    return literal("=" + value)


def unmarked(stored: str) -> str | None:
    return stored[1:] if stored else None


class DataTable:
    def __init__(self, database: Database, place: Place, columns: Sequence[str], source: str):
        self.database, self.place, self.source = database, place, source
        self.columns = distinct_columns(columns, place)

    def column(self, name: str) -> int:
        """The index of a column. Letter case matters only where it tells columns apart."""
        if name in self.columns:
            return self.columns.index(name)
        alike = [k for k, own in enumerate(self.columns) if own.casefold() == name.casefold()]
        if len(alike) == 1:
            return alike[0]
        raise self.missing(name)

    def missing(self, name: str) -> InputError:
        hint = suggestion(name, self.columns) or f"the columns are {', '.join(self.columns[:30])}"
        return InputError(f"there is no column '{name}'", self.place, hint)

    def counted(self, columns: Sequence[int]) -> str:
        """The name of the distinct rows on these columns, each with its count n."""
        names = [f"c{k}" for k in columns]
        texts = [f"{self._text(name)} AS {name}" for name in names]
        stored = [f"coalesce('=' || {name}, {NULL}) AS {name}" for name in names]
        return self.database.let(
            f"SELECT {listed(stored, 'count(*) AS n')} "
            f"FROM (SELECT {listed(texts, '1 AS one')} FROM {self.source}) AS texts "
            + group_by([f"texts.{name}" for name in names])
        )

    def observations(self, columns: Sequence[int]) -> str:
        """Like `counted`, for rows that have no key to tell them from padding."""
        return self.counted(columns)

    def locate(self, values: dict[int, str | None], occurrence: int = 1) -> Place:
        """Where a row with these values stands, as nearly as the source can say."""
        return self.place

    def _text(self, column: str) -> str:
        return f'CAST({column} AS TEXT) COLLATE "C"'


def _aliased(source: str, width: int) -> str:
    return f"{source} AS source({', '.join(f'c{k}' for k in range(width))})"


class _Csv(DataTable):
    """DuckDB reads a tidy file directly, with its sniffer off.

    Any other file first goes through `csv_layout`, which refuses it or gives a tidy copy.
    """

    database: DuckDB

    def __init__(self, database: DuckDB, path: str, name: str, zipped: bool) -> None:
        self.path, self.name, self.zipped, self.copied = path, name, zipped, False
        self.padded = False
        self.layout = layout = find_layout(self._lines(), name)
        super().__init__(database, Place(name, layout.line), layout.columns, "")
        self._read(path, layout.separator, layout.skip, zipped)
        if not zipped:
            _notice_totals(path, layout)
        # DuckDB takes a blank line for a lone NULL, and may skip too much of an irregular head.
        head = list(islice(self._lines(), layout.skip + 1))
        ends = {line[len(line.rstrip("\r\n")) :] for line in head}
        if len(self.columns) == 1 or len(ends) > 1 or any(line.count('"') % 2 for line in head):
            self._copy()

    def _lines(self) -> Iterator[str]:
        opener: Any = gzip.open if self.zipped else open
        try:
            try:
                with opener(self.path, "rt", encoding="utf-8-sig", newline="") as file:
                    yield from file
            except UnicodeDecodeError:
                with opener(self.path, "rb") as file:
                    for number, line in enumerate(file, 1):
                        _require_text(line, self.name, number)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"cannot read it: {error}", Place(self.name)) from None

    def _read(self, path: str, separator: str, skip: int, zipped: bool) -> None:
        types = ", ".join(f"c{k}: 'VARCHAR'" for k in range(len(self.columns)))
        self.source = (
            f"read_csv({_file(path)}, auto_detect = false, header = false, skip = {skip}, "
            f"delim = {literal(separator)}, quote = '\"', escape = '\"', comment = '', "
            f"strict_mode = true, hive_partitioning = false, columns = {{{types}}}, "
            f"compression = '{'gzip' if zipped else 'none'}'"
            + (
                f", max_line_size = {MAX_FIELD}, buffer_size = {2 * MAX_FIELD})"
                if self.copied
                else ")"
            )
        )

    def _copy(self) -> None:
        handle, path = mkstemp(dir=self.database.folder.name)
        with open(handle, "w", encoding="utf-8", newline="") as file:
            file.write("header\r\n")  # DuckDB goes by the first line end, even inside quotes
            rows = (row.values for row in self.layout.rows(self._lines()))
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
        self.copied = True
        self._read(path, ",", 1, False)

    def _text(self, column: str) -> str:
        if self.copied:
            return column
        padded = f"prefix({column}, ' ') OR suffix({column}, ' ')"
        return f"CASE WHEN {padded} THEN error('untidy') ELSE nfc_normalize({column}) END"

    def _tidied(self, read: Callable[[], _T]) -> _T:
        """The result of reading the file, or its tidy copy if that fails."""
        try:
            return read()
        except Unreadable as error:
            if self.copied:
                raise InputError(error.message, Place(self.name)) from None
        self._copy()
        return self._tidied(read)

    def counted(self, columns: Sequence[int]) -> str:
        return self._tidied(partial(super().counted, columns))

    def _filled(self) -> tuple[int, ...]:
        """The number of rows, of those with any value, and of each column's values."""
        names = [f"c{k}" for k in range(len(self.columns))]
        texts = (f"{self._text(name)} AS {name}" for name in names)
        counts = (f"count({value})" for value in ("*", f"coalesce({listed(names)})", *names))
        query = f"SELECT {listed(counts)} FROM (SELECT {listed(texts)} FROM {self.source})"
        return self.database.rows(query)[0]

    def observations(self, columns: Sequence[int]) -> str:
        rows = self.counted(columns)
        nulls = " AND ".join(f"c{k} = {NULL}" for k in columns) or "TRUE"
        if self.database.rows(f"FROM {rows} WHERE {nulls}"):  # only then are all columns read
            total, others, *filled = self._tidied(self._filled)
            self.padded = is_padding(self.name, total - others, others, filled)
            if self.padded:
                less = f"n - CASE WHEN {nulls} THEN {total - others} ELSE 0 END"
                return self.database.view(
                    f"SELECT * REPLACE ({less} AS n) FROM {rows} WHERE {less} > 0"
                )
        return rows

    def locate(self, values: dict[int, str | None], occurrence: int = 1) -> Place:
        lines = (
            row.line
            for row in self.layout.rows(self._lines())
            if all(row.values[k] == (value or "") for k, value in values.items())
            and (any(row.values) or not self.padded)
        )
        return Place(self.name, next(islice(lines, occurrence - 1, None), 0))


def _notice_totals(path: str, layout: Layout) -> None:
    """A spreadsheet may end in totals, which cannot be told from a row for certain."""
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - 65_536))
        tail = file.read().decode(errors="replace").rstrip("\r\n" + layout.separator)
    first = re.split("[\r\n]", tail)[-1].split(layout.separator)[0]
    if first.strip('" :').casefold() in ("total", "grand total", "sum"):
        text = "what looks like a row of totals, which is read as data; remove it if it is one"
        warnings.warn(f"{layout.file} ends in {text}", Notice, stacklevel=2)


def _require_text(line: bytes, file: str, number: int) -> None:
    try:
        decode(line, file)
    except InputError as error:
        raise InputError(error.message, Place(file, number), error.hint + " CSV") from None


def _file(path: str) -> str:
    return literal(glob.escape(os.path.abspath(path)))


def _parquet(database: DuckDB, path: str, name: str) -> DataTable:
    # DuckDB renames columns that differ only in case, so the names come from the file's schema.
    query = f"SELECT name, coalesce(num_children, 0) FROM parquet_schema({_file(path)})"
    try:
        nodes = database.rows(query + " ORDER BY column_id")[1:]
    except Unreadable as error:
        raise InputError(error.message, Place(name), "export the Parquet file again") from None
    columns, nested = [], 0
    for column, children in nodes:
        if not nested:
            columns.append(column)
        nested = max(nested - 1, 0) + children
    source = f"read_parquet({_file(path)}, hive_partitioning = false)"
    return DataTable(database, Place(name), columns, _aliased(source, len(columns)))


def file_table(database: DuckDB, name: str) -> DataTable:
    """A CSV, TSV or Parquet file. "-" is standard input."""
    path = name
    try:
        if name == "-" or not os.path.isfile(name):  # a stream can be read only once
            handle, path = mkstemp(dir=database.folder.name)
            with open(handle, "wb") as copy:
                if name == "-":
                    shutil.copyfileobj(sys.stdin.buffer, copy)
                else:
                    with open(name, "rb") as stream:
                        shutil.copyfileobj(stream, copy)
        with open(path, "rb") as file:
            start = file.read(5)
    except OSError as error:
        raise InputError(
            f"cannot read it: {error.strerror}", Place(name), "check the path"
        ) from None
    if start.startswith(_PARQUET) and start[4:] < b" ":
        return _parquet(database, path, file_label(name))
    return _Csv(database, path, file_label(name), start.startswith(_GZIP))


def _frame(database: DuckDB, frame: Any) -> DataTable:
    library = type(frame).__module__.partition(".")[0]
    if library == "polars" and hasattr(frame, "collect"):
        frame = frame.collect()
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        columns = [str(name) for name in frame.columns]
        frame = frame.set_axis([f"c{k}" for k in range(len(columns))], axis=1)
        loose = [name for name, kind in frame.dtypes.items() if not _native(kind)]
        frame = frame.assign(**{name: _texts(frame[name]) for name in loose})
    elif library == "polars" and hasattr(frame, "columns"):
        columns = frame.columns
        frame = _Stream(frame.rename({name: f"c{k}" for k, name in enumerate(columns)}))
    else:
        hint = "pass a file's path, a PostgreSQL URL, or a pandas or Polars data frame"
        raise InputError(f"cannot read a table from a {type(frame).__name__}", hint=hint)
    if not columns:
        raise InputError("the data frame has no columns")
    database.connection.register("frame", frame)
    return DataTable(database, Place("data frame"), columns, "frame")


class _Stream:
    """A frame's Arrow stream alone, which DuckDB reads without pyarrow."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.frame.__arrow_c_stream__(requested_schema)


def _native(dtype: Any) -> bool:
    return dtype.kind in "biuf" or dtype.name in ("str", "string")


def _texts(series: Any) -> Any:
    """A pandas column of arbitrary objects as text, since DuckDB would guess one type for all."""
    series = series.astype(object)
    present = series.notna()
    others = {str(value) for value in series[present] if not isinstance(value, str)}
    texts = [repr(v) if isinstance(v, str) and v in others else str(v) for v in series]
    return type(series)(texts, index=series.index, dtype="string").where(present.to_numpy())


def server_table(database: Postgres, name: str | None) -> DataTable:
    """A table or view, by its name or by SCHEMA.NAME."""
    known: dict[str, tuple[int, str]] = {}
    for oid, schema, table, visible in database.rows(
        "SELECT c.oid, nspname, relname, pg_table_is_visible(c.oid) "
        "FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
        "WHERE relkind IN ('r', 'v', 'm', 'f', 'p') "
        "AND nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 4, 2, 3"
    ):
        source = f"{identifier(schema)}.{identifier(table)}"
        known |= dict.fromkeys([f"{schema}.{table}", *[table] * visible], (oid, source))
    if name is None:
        raise InputError("which table?", Place(database.name), "name it with --table")
    if not (
        found := known.get(name) or known.get(name.lower()) or known.get(name.replace('"', ""))
    ):
        hint = suggestion(name, known) or "write SCHEMA.TABLE for one outside the search path"
        raise InputError(f"there is no table '{name}'", Place(database.name), hint)
    oid, source = found
    query = (
        f"SELECT attname FROM pg_attribute WHERE attrelid = {oid} "
        "AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
    )
    columns = [column for (column,) in database.rows(query)]
    place = Place(f"{database.name}, table {name}")
    return DataTable(database, place, columns, _aliased(source, len(columns)))


def connect(data: object, memory: str = DEFAULT_MEMORY) -> closing[Database]:
    """The engine for a user's data."""
    return closing(Postgres(str(data)) if is_url(data) else DuckDB(memory))


def open_table(database: Database, data: object, table: str | None = None) -> DataTable:
    if isinstance(database, Postgres):
        return server_table(database, table)
    assert isinstance(database, DuckDB)
    if table is not None:
        raise InputError("only a PostgreSQL URL takes a table's name", hint="leave out --table")
    if isinstance(data, str | os.PathLike):
        return file_table(database, os.fspath(data))
    return _frame(database, data)
