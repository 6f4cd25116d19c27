"""Every error that cieq raises on purpose."""

from collections.abc import Iterable
from typing import NamedTuple


class CieqError(Exception):
    """The root of cieq's errors."""


class Place(NamedTuple):
    """Where a fault stands. Lines and columns count from 1, and 0 means "not known"."""

    file: str
    line: int = 0
    column: int = 0
    source: str = ""  # the text of that line
    width: int = 1

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


class InputError(CieqError):
    """Something that the user wrote cannot be used."""

    def __init__(self, message: str, place: Place | None = None, hint: str = "") -> None:
        super().__init__(message, place, hint)
        self.message, self.place, self.hint = message, place, hint

    def __str__(self) -> str:
        place = self.place
        lines = [f"{place}: {self.message}" if place else self.message]
        if place and place.source and place.column:
            start = max(0, place.column - 60)
            excerpt = "".join(c if c.isprintable() else " " for c in place.source[start:][:120])
            underline = " " * (place.column - 1 - start) + "^" * max(1, min(place.width, 60))
            lines += [f"    {excerpt}", f"    {underline}"]
        if self.hint:
            lines.append(f"hint: {self.hint}")
        return "\n".join(lines)


class Rejected(CieqError):
    """The kernel does not accept a certificate."""


class InternalError(CieqError):
    """A fault in cieq itself, such as a method whose certificate the kernel rejects."""


class Undecided(CieqError):
    """An unknown verdict was used as if it were true or false."""


class Notice(UserWarning):
    """Something that the user should know about a result that is still right."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint that offers the known word nearest to a mistyped one, or "" when none is near."""
    from difflib import get_close_matches

    folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), folded, n=1)
    return f"did you mean '{folded[nearest[0]]}'?" if nearest else ""
