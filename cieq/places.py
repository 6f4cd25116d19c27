"""From an offset in a text to the place that an error shows."""

from cieq.errors import Place

_AHEAD = 200  # characters of the line past the place; a line may be a whole file


def place_at(file: str, text: str, offset: int, width: int = 1) -> Place:
    start = text.rfind("\n", 0, offset) + 1
    line = text[start : offset + _AHEAD].partition("\n")[0]
    return Place(file, text.count("\n", 0, start) + 1, offset - start + 1, line, width)
