"""What checking a statement on a table finds."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from cieq.kernel.data import FORMAT, Json
from cieq.kernel.statements import Independence, Join, Semantics, Statement, Variables
from cieq.numbers import fraction_text

Values = tuple[str | None, ...]  # None is NULL


class Evidence(NamedTuple):
    """Why one part of a statement fails. A group is the rows that agree on its condition."""

    kind: Literal["two-rows", "invented-rows", "cell"]
    part: Independence | Join
    columns: list[str]
    rows: list[Values]  # the two that clash, the first invented ones, or the one cell
    groups: int | None = None
    violating_groups: int | None = None
    invented: int | None = None
    bits: float | None = None  # the conditional mutual information
    # Within the cell's group: its own probability, its left side's and its right side's.
    probabilities: tuple[Fraction, ...] | None = None

    def to_json(self) -> Json:
        record = self._asdict() | {"rows": [list(row) for row in self.rows]}
        if self.probabilities:
            texts = map(fraction_text, self.probabilities)
            record["probabilities"] = dict(zip(("joint", "left", "right"), texts, strict=True))
        return {key: v for key, v in record.items() if v is not None and key != "part"}


class Claim(NamedTuple):
    """A statement to check, with the readings under which it must hold."""

    text: str
    statement: Statement
    variables: Variables
    semantics: tuple[Semantics, ...]
    arrows: bool


class Census(NamedTuple):
    """The table's rows, as one statement sees them."""

    rows: int
    null_rows: int  # with a NULL in a column that the statement or the weight uses
    nulls_dropped: bool
    zero_weight_rows: int  # these are always left out


@dataclass(frozen=True, repr=False)
class Finding:
    """Both readings of a statement on a table. It is true when the statement holds as read."""

    claim: Claim
    relational: bool
    probabilistic: bool | None  # None for a join, which has no such reading
    evidence: dict[Semantics, Evidence]
    census: Census

    @property
    def statement(self) -> str:
        return self.claim.text

    def __bool__(self) -> bool:
        return all(getattr(self, semantics.value) for semantics in self.claim.semantics)

    def to_json(self) -> Json:
        """One line of `cieq holds --json`, as data."""
        from cieq.language import source

        claim = self.claim
        return {
            "format": FORMAT,
            "statement": claim.text,
            "relational": self.relational,
            "probabilistic": self.probabilistic,
            "semantics": [semantics.value for semantics in claim.semantics],
            "holds": bool(self),
            **self.census._asdict(),
            "evidence": {
                semantics.value: {"part": source(e.part, claim.variables, arrows=claim.arrows)}
                | e.to_json()
                for semantics, e in self.evidence.items()
            },
        }

    def __repr__(self) -> str:
        readings = f"relational={self.relational} probabilistic={self.probabilistic}"
        return f"<Finding {self.statement!r} {readings}>"

    def __str__(self) -> str:
        from cieq.render.data import describe_finding

        return describe_finding(self)
