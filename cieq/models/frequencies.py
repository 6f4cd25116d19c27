"""The frequency of a conjunction, counted on the data or computed from a learned network."""

import os
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from cieq.errors import InputError
from cieq.files import PathLike
from cieq.kernel.data import FORMAT, Json
from cieq.models.counting import count
from cieq.models.schema import Schema
from cieq.models.settings import read_settings
from cieq.models.terms import Query
from cieq.numbers import fraction_text
from cieq.sql.database import DEFAULT_MEMORY

if TYPE_CHECKING:
    from cieq.models.first_order import FirstOrderNetwork

Source: TypeAlias = "PathLike | Mapping[str, Any] | Schema | FirstOrderNetwork"
Given = str | Iterable[str] | None


class Tally(NamedTuple):
    """A frequency. On data, it is `true` groundings among the `total` that meet the condition."""

    query: Query
    frequency: Fraction
    true: int | None = None
    total: int | None = None

    def to_json(self) -> Json:
        """The output of `cieq frequency --json`, as data."""
        return {
            "format": FORMAT,
            "query": list(map(str, self.query.event)),
            "given": list(map(str, self.query.given)),
            "frequency": fraction_text(self.frequency),
            "count": self.true,
            "groundings": self.total,
        }


def frequency(source: Source, query: str, given: Given = None) -> Fraction:
    """The share of the groundings in which a query such as "gender(Actor) = W" is true.

    `source` is a schema or a learned network, or the file of either. To ask many queries, read it
    once, with `Schema` or `load_network`.
    """
    return tally(source, query, given).frequency


def tally(source: Source, query: str, given: Given = None) -> Tally:
    """The same as `frequency`, with the query as it was read and the counts."""
    opened = open_source(source)
    asked = opened.signature.parse(query, given)
    sides = asked.event + asked.given, asked.given
    if isinstance(opened, Schema):
        true, total = (count(opened, side, asked.terms) for side in sides)
        return Tally(asked, _ratio(asked, true, total), true, total)
    return Tally(asked, _ratio(asked, *(opened.share(side, asked.terms) for side in sides)))


def _ratio(query: Query, part: int | Fraction, whole: int | Fraction) -> Fraction:
    if not whole:
        from cieq.networks import ImpossibleEvidence

        message = f"no grounding has {', '.join(map(str, query.given))}"
        raise ImpossibleEvidence(message, None, "change or drop a condition")
    return Fraction(part, whole)


def open_source(source: Source, memory: str = DEFAULT_MEMORY) -> "Schema | FirstOrderNetwork":
    if isinstance(source, Mapping):
        return Schema(source, memory=memory)
    if isinstance(source, str | os.PathLike):
        root = read_settings(source)
        if root.get("populations").value is None:
            return Schema(root, memory=memory)
        from cieq.models.first_order import FirstOrderNetwork

        return FirstOrderNetwork(root)
    if not hasattr(source, "signature"):
        hint = "pass a schema, a network from cieq.learn, or the file of either"
        raise InputError(f"a {type(source).__name__} has no frequencies", hint=hint)
    return source


def open_schema(source: Source) -> Schema:
    if not isinstance(schema := open_source(source), Schema):
        raise InputError("a learned network holds no data", hint="give the schema of its tables")
    return schema
