"""The two ways in which a well-formed query has no answer."""

from decimal import Decimal

from cieq.errors import InputError, Place


class ImpossibleEvidence(InputError):
    """The evidence has probability 0."""

    def __init__(
        self,
        message: str = "the evidence is impossible",
        place: Place | None = None,
        hint: str = "",
    ) -> None:
        super().__init__(message, place, hint)


class TooLarge(InputError):
    """A query's plan needs more memory than it may take."""

    @classmethod
    def table(cls, cells: int, memory: str = "") -> "TooLarge":
        size = f"{cells:,}" if cells < 10**12 else f"{Decimal(cells):.1e}"
        return cls(
            f"the query is too large: it needs a table of {size} cells{memory}",
            None,
            "ask about fewer variables at once, or observe one that has many neighbours",
        )
