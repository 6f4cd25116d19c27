"""Nested settings, from a TOML file or from Python, that know where they stand."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from cieq.errors import InputError, Place, suggestion
from cieq.files import PathLike, file_label, read_text

FORMAT = 1
MAX_BYTES = 64 << 20

Path = tuple[str | int, ...]

_PART = r"""(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')"""
_KEY = rf"{_PART}(?:\s*\.\s*{_PART})*"
_STATEMENT = re.compile(rf"\s*(?:\[\s*({_KEY})\s*\]\s*(?:#|$)|({_KEY})\s*=)")


@dataclass(frozen=True)
class Setting:
    value: Any
    path: Path = ()
    file: str = ""
    text: str = ""

    @property
    def name(self) -> str:
        return str(self.path[-1])

    def child(self, key: str | int, value: Any) -> "Setting":
        return Setting(value, (*self.path, key), self.file, self.text)

    def get(self, key: str, default: Any = None) -> "Setting":
        return self.child(key, self._mapping().get(key, default))

    def entries(self) -> list["Setting"]:
        return [self.child(_text(key), value) for key, value in self._mapping().items()]

    def only(self, *keys: str) -> None:
        for entry in self.entries():
            if entry.name not in keys:
                hint = suggestion(entry.name, keys) or f"the keys here are {', '.join(keys)}"
                raise entry.error(f"'{entry.name}' is not a known key", hint)

    def string(self) -> str:
        if not isinstance(self.value, str):
            raise self.expected("text in quotes")
        return self.value

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            raise self.expected("true or false")
        return self.value

    def names(self) -> list[str]:
        value = self.value
        if not is_list(value) or any(is_list(v) or isinstance(v, Mapping) for v in value):
            raise self.expected('a list of names, like ["a", "b"]')
        return [_text(item) for item in value]

    def _mapping(self) -> Mapping[Any, Any]:
        if not isinstance(self.value, Mapping):
            raise self.expected("a table of keys and values")
        return self.value

    def expected(self, what: str) -> InputError:
        name = ".".join(map(str, self.path)) or "the description"
        if self.value is None:
            return self.error(f"{name} is missing", f"it must be {what}")
        return self.error(f"{name} must be {what}")

    def error(self, message: str, hint: str = "") -> InputError:
        return InputError(message, self.place(), hint)

    def place(self) -> Place | None:
        """The first line that shares most of this path. tomllib keeps no positions."""
        if not self.file:
            return None
        best, depth = Place(self.file), 0
        for number, line, path in _statements(self.text):
            pairs = zip(path, self.path, strict=False)
            if (shared := len(list(takewhile(lambda p: p[0] == p[1], pairs)))) > depth:
                indent = len(line) - len(line.lstrip())
                best, depth = Place(self.file, number, indent + 1, line, len(line.strip())), shared
        return best


def is_list(value: object) -> bool:
    return (isinstance(value, Sequence) and not isinstance(value, str)) or bool(
        getattr(value, "ndim", 0)
    )


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _statements(text: str) -> Iterator[tuple[int, str, Path]]:
    """The lines that begin a table, a key, or a row in a list of rows, with their paths."""
    table: Path = ()
    key: Path = ()
    rows = 0
    for number, line in enumerate(text.split("\n"), 1):
        if match := _STATEMENT.match(line):
            if match[1]:
                key = table = _keys(match[1])
            else:
                key = table + _keys(match[2])
            rows = line[match.end() :].count("[") - 1
            yield number, line.rstrip(), key
        elif line.lstrip().startswith("["):
            first, rows = rows, rows + line.count("[")
            yield from ((number, line.rstrip(), (*key, row)) for row in range(first, rows))


def _keys(dotted: str) -> Path:
    try:
        return tuple(next(iter(tomllib.loads(f"{k} = 0"))) for k in re.findall(_PART, dotted))
    except tomllib.TOMLDecodeError:  # a line inside a long string
        return ()


def read_settings(path: PathLike) -> Setting:
    """A TOML file. Decimals stay as they are written, and a file without `format` has the first."""
    file, text = file_label(path), read_text(path, MAX_BYTES)
    try:
        values = tomllib.loads(text, parse_float=lambda digits: digits.replace("_", ""))
    except (ValueError, RecursionError) as error:
        raise _malformed(error, file, text) from None
    root = Setting(values, (), file, text)
    version = root.get("format", FORMAT)
    if str(version.value) != str(FORMAT):
        message = f"this cieq reads format {FORMAT}, not {version.value!r}"
        raise version.error(message, f"write format = {FORMAT}, or upgrade cieq")
    return root


def _malformed(error: Exception, file: str, text: str) -> InputError:
    if not isinstance(error, tomllib.TOMLDecodeError):
        return InputError("a list is nested too deeply, or a number is too long", Place(file))
    reason, _, where = str(error).rpartition(" (at ")
    lines = text.split("\n")
    line, column = map(int, re.findall(r"\d+", where) or (len(text.rstrip().split("\n")), 0))
    place = Place(file, line, column, lines[line - 1].rstrip())
    if re.match("Cannot (overwrite|declare|redefine)|Duplicate", reason):
        return InputError("this key is repeated", place, "keep one of the two")
    hint = 'put names and fractions in quotes, as in "1/3", and write 0.5 rather than .5'
    if not reason.startswith(("Invalid value", "Unclosed", "Expected newline")):
        hint = "a schema or a model has lines like [table] and key = value"
    return InputError(f"this is not TOML: {reason[:1].lower()}{reason[1:]}", place, hint)


def toml_key(*path: str) -> str:
    return ".".join(k if re.fullmatch("[A-Za-z0-9_-]+", k) else toml_value(k) for k in path)


def toml_value(value: object) -> str:
    """A value on one line, where tomli_w would give each item of a list its own."""
    from tomli_w import dumps

    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    return dumps({"v": value}).removeprefix("v = ").removesuffix("\n")
