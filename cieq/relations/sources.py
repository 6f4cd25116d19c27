"""Rows from CSV files and data frames, and rows to CSV."""

import csv
import io
import os
import re
import warnings
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from cieq.csv_layout import read_rows
from cieq.errors import InputError, Notice, Place, suggestion
from cieq.files import PathLike

Row = tuple[Hashable, ...]

WEIGHT_NAMES = ("weight", "weights", "probability", "prob", "p")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")  # those that print as they were typed
# What a spreadsheet would run, behind any number of the apostrophes that stop it doing so.
_FORMULA = re.compile(r"'*\s*(?:[=@]|[-+](?![0-9.]+\Z)|(?<=[\t\r]))")


class Origin(NamedTuple):
    """Where rows come from, for messages."""

    file: str = ""
    lines: Sequence[int] = ()

    def place(self, row: int | None = None) -> Place | None:
        if not self.file:
            return None if row is None else Place(self.name(row))
        return Place(self.file, 0 if row is None else self.lines[row])

    def name(self, row: int) -> str:
        return f"line {self.lines[row]}" if self.file else f"row {row + 1}"


class Source(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Row]
    origin: Origin = Origin()

    def split(self, weight: str | None) -> tuple["Source", list[Any]]:
        """The table without its column of weights, and that column."""
        place = self.origin.place()
        if weight is None:
            named = [name for name in self.columns if name.lower() in WEIGHT_NAMES]
            if len(named) > 1:
                message = f"the weights could be in '{named[0]}' or '{named[1]}'"
                raise InputError(message, place, "say which with weight='…'")
            if not named:
                hint = "call it 'weight' or 'p', or say which it is with weight='…'"
                raise InputError("no column is named as the weights", place, hint)
            weight = named[0]
        if weight not in self.columns:
            hint = suggestion(weight, self.columns) or f"the columns are {', '.join(self.columns)}"
            raise InputError(f"there is no column '{weight}'", place, hint)
        k = self.columns.index(weight)
        columns = [*self.columns[:k], *self.columns[k + 1 :]]
        rows = [row[:k] + row[k + 1 :] for row in self.rows]
        return Source(columns, rows, self.origin), [row[k] for row in self.rows]

    def noticed(self) -> "Source":
        """Point out values that count as their own, where the writer may not have meant it."""
        for k, name in enumerate(self.columns if self.origin.file else ()):
            values, numbers = dict.fromkeys(row[k] for row in self.rows), dict[Decimal, Hashable]()
            doubts = ["an empty cell counts as a value"] * ("" in values)
            for value in values:
                with suppress(InvalidOperation, TypeError):
                    if (first := numbers.setdefault(Decimal(str(value)), value)) != value:
                        doubts.append(f"{first} and {value} count as different values")
            for doubt in doubts[:2]:
                text = f"{self.origin.file}: in column '{name}', {doubt}"
                warnings.warn(text, Notice, stacklevel=4)
        return self


def read_csv(path: PathLike) -> Source:
    columns, records = read_rows(path)
    origin = Origin("<stdin>" if path == "-" else os.fspath(path), [r.line for r in records])
    texts = {text for record in records for text in record.values}
    values = {text: int(text) if _INTEGER.fullmatch(text) else _unguarded(text) for text in texts}
    rows = [tuple(map(values.__getitem__, record.values)) for record in records]
    return Source([_unguarded(name) for name in columns], rows, origin)


def read_frame(frame: Any) -> Source:
    """From a pandas or Polars frame. Every kind of missing value becomes None."""
    if not hasattr(frame, "columns"):
        raise InputError(f"a pandas or Polars frame is needed, not {type(frame).__name__}")
    if hasattr(frame, "itertuples"):
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    else:
        rows = (frame.collect() if hasattr(frame, "collect") else frame).fill_nan(None).iter_rows()
    return Source([str(name) for name in frame.columns], list(rows))


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _guarded(value: object) -> str:
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) else text


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text stays text in a spreadsheet, and which `read_csv` reads back."""
    table = [[_guarded(value) for value in row] for row in (columns, *rows)]
    if not all(map(any, table)):
        raise InputError("a row with only empty values would be lost in CSV", None, "fill one in")
    # Bare, these would read as padding, a comment or another separator.
    awkward = any(re.search(r"^[ #]| $|[;|\t]", text) for row in table for text in row)
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL if awkward else csv.QUOTE_MINIMAL).writerows(table)
    return out.getvalue()
