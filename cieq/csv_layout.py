"""How a CSV or TSV file is laid out: its separator, its header, and what counts as a value.

A value is the text as typed. Spaces around it are layout unless they stand inside quotes, and
the two Unicode spellings of an accented letter are one. Blank lines are not rows.
"""

import csv
import io
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from cieq.errors import InputError, Notice, Place
from cieq.files import PathLike, read_text

SEPARATORS = ",;\t|"
HEAD = 200  # the lines that decide the layout
MAX_BYTES = 256 << 20  # of a file that is read whole
MAX_FIELD = 16 << 20
_CONVINCING = 30  # a column that is filled in so many rows is one that every record fills


class Row(NamedTuple):
    line: int
    values: list[str]  # an empty cell is ""


class Layout(NamedTuple):
    file: str
    separator: str
    columns: tuple[str, ...]
    line: int  # where the header stands
    skip: int  # the number of lines before the data

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        """The rows below the header, given all the file's lines."""
        width = len(self.columns)
        for row in _records(islice(lines, self.skip, None), self.separator, self.file, self.skip):
            line, values = row
            if len(values) == width:
                yield row
            elif len(values) > width and not any(values[width:]):
                yield Row(line, values[:width])
            elif values == ["```"]:
                hint = "delete the lines with ``` around the table"
                raise InputError("this line is a Markdown fence", Place(self.file, line), hint)
            elif any(values):
                raise InputError(
                    f"this row has {len(values)} field{'s' * (len(values) > 1)}, "
                    f"but the header on line {self.line} has {width}",
                    Place(self.file, line),
                    f"give it one field per column, and quote values with {self.separator!r}",
                )


def _records(lines: Iterable[str], separator: str, file: str, before: int = 0) -> Iterator[Row]:
    """Every record with its first line. A blank line has no values."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD))
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for text in lines:
            taken.append(text)
            yield normalize("NFC", text)

    try:
        for values in csv.reader(
            remembered(), delimiter=separator, skipinitialspace=True, strict=True
        ):
            raw = "".join(taken)
            if values == [""] and '"' not in raw:
                values = []
            elif " " in raw:
                values = [_unpadded(v, raw) if v.endswith(" ") else v for v in values]
            yield Row(before + 1, values)
            before += len(taken)
            taken.clear()
    except csv.Error as error:
        raise InputError(
            f"a quoted value does not end properly ({error})",
            Place(file, before + 1),
            'close the quote right before the separator, and write a " inside it as ""',
        ) from None


def _unpadded(value: str, raw: str) -> str:
    quoted = '"' + value.replace('"', '""') + '"'
    return value if quoted in normalize("NFC", raw) else value.rstrip(" ")


def _width(values: list[str]) -> int:
    """The number of fields, less the empty ones at the end."""
    return max((k for k, value in enumerate(values, 1) if value), default=0)


def _header(rows: list[Row]) -> int | None:
    """The index of the header of a table with several columns, if the rows are such a table."""
    lengths = Counter(len(values) for _, values in rows if any(values))
    usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
    widths = [_width(values) for _, values in rows]
    for k, (_, values) in enumerate(rows):
        if widths[k] < 2 or (values[0].startswith("#") and len(values) != usual):
            continue
        # Details of an export are narrower than the table, and end at an empty row.
        end = next((j for j in range(k, len(rows)) if not widths[j]), len(rows))
        if max(widths[k:end]) < next(filter(None, widths[end:]), 0) == usual:
            continue
        below = [len(values) for _, values in rows[k:] if any(values)]
        titled = any(widths[:k])
        return None if titled and 2 * below.count(len(values)) <= len(below) else k
    return None


def _fit(rows: list[Row]) -> int:
    """How many rows have as many fields as the header."""
    k = _header(rows)
    return 0 if k is None else sum(len(row.values) == len(rows[k].values) for row in rows[k:])


def find_layout(lines: Iterable[str], file: str) -> Layout:
    """The layout, from the first of a file's lines."""
    head = list(islice(lines, HEAD))
    declared = re.fullmatch(r"sep=(.)\s*", head[0]) if head else None
    start = 1 if declared else 0
    readings: dict[str, list[Row]] = {}
    for separator in declared[1] if declared else SEPARATORS:
        readings[separator] = []
        with suppress(InputError):  # a wrong separator, or the head ends inside a quoted value
            readings[separator].extend(_records(head[start:], separator, file, start))
    fits = {separator: _fit(rows) for separator, rows in readings.items()}
    best = [separator for separator, fit in fits.items() if fit == max(fits.values())]
    if "\t" in best and re.search(r"\.(tsv|tab)(\.gz)?$", file, re.IGNORECASE):
        best = ["\t"]
    if fits[best[0]]:  # the wrong separator leaves the quotes around values unread
        quotes = {s: sum(v.count('"') for row in readings[s] for v in row.values) for s in best}
        best = [separator for separator in best if quotes[separator] == min(quotes.values())]
    if len(best) > 1 and fits[best[0]]:
        raise InputError(
            f"the separator could be {best[0]!r} or {best[1]!r}",
            Place(file, 1),
            f"put the values in quotes, or add a first line such as sep={best[0]}",
        )
    separator, rows = best[0], readings[best[0]]
    filled = [row for row in rows if any(row.values)]
    if not filled:
        list(_records(head[start:], separator, file, start))  # a broken quote is the better message
        raise InputError("the file is empty", Place(file), "its first row must name the columns")
    k = _header(rows)
    line, names = filled[0] if k is None else rows[k]
    if line != filled[0].line:
        text = f"{file}: the header is line {line}; what stands above it is read as a title"
        warnings.warn(text, Notice, stacklevel=2)
    skip = line + sum(len(re.findall(r"\r\n?|\n", name)) for name in names)
    names = [name.strip() or f"column {k}" for k, name in enumerate(names[: _width(names)], 1)]
    return Layout(file, separator, distinct_columns(names, Place(file, line)), line, skip)


def distinct_columns(names: Iterable[str], place: Place) -> tuple[str, ...]:
    first: dict[str, int] = {}
    for k, name in enumerate(names, 1):
        if first.setdefault(name, k) != k:
            message = f"columns {first[name]} and {k} are both named '{name}'"
            raise InputError(message, place, "rename one of them")
    return tuple(first)


def is_padding(file: str, empty: int, others: int, filled: Sequence[int]) -> bool:
    """Whether the rows of bare separators are a spreadsheet's padding, and not missing values.

    `filled` has each column's number of values. A notice says how such rows are read.
    """
    if not empty or len(filled) == 1:  # a lone "" is how a writer marks a missing value
        return False
    padding = (max if others >= _CONVINCING else min)(filled) == others
    rows = "1 row has" if empty == 1 else f"{empty:,} rows have"
    fate = (
        "left out as padding"
        if padding
        else "read as missing values, since other rows have empty cells too; delete any padding"
    )
    warnings.warn(f"{file}: {rows} only separators, {fate}", Notice, stacklevel=2)
    return padding


def read_rows(path: PathLike) -> tuple[tuple[str, ...], list[Row]]:
    """The column names of a small file, and its rows without any padding."""
    lines = list(io.StringIO(read_text(path, MAX_BYTES), newline=""))
    layout = find_layout(lines, os.fspath(path))
    rows = list(layout.rows(lines))
    others = [row for row in rows if any(row.values)]
    if len(others) < len(rows):
        filled = [sum(map(bool, cells)) for cells in zip(*(r.values for r in rows), strict=True)]
        if is_padding(layout.file, len(rows) - len(others), len(others), filled):
            rows = others
    return layout.columns, rows
