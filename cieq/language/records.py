"""Results files: the JSON objects that `cieq check --json` writes, however they are laid out."""

import json
import re
from collections.abc import Iterator

from cieq import files
from cieq.errors import InputError, Place
from cieq.kernel.data import Json
from cieq.places import place_at

MAX_BYTES = 512 << 20
HINT = "a results file holds the lines of `cieq check --json`, one result on each"
_START = re.compile(r"\S")


def read_records(path: files.PathLike) -> Iterator[tuple[Place, Json]]:
    """The objects one after another, on lines of their own or indented, or in a list."""
    file, text = files.file_label(path), files.read_text(path, MAX_BYTES)
    counted, end, line, empty = 0, 0, 1, True
    while start := _START.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        place = Place(file, line, 1)
        value, end = _value(text, counted, place)
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise InputError("a result is a JSON object", place, HINT)
            yield place, record
            empty = False
    if empty:
        raise InputError("there is no result here", Place(file, 1, 1), HINT)


def _value(text: str, start: int, place: Place) -> tuple[object, int]:
    def unique(pairs: list[tuple[str, object]]) -> Json:
        # Programs differ on which of two equal keys counts, so one could show another question.
        if len(data := dict(pairs)) < len(pairs):
            raise InputError("a key appears twice in one object", place, HINT)
        return data

    try:
        return json.JSONDecoder(object_pairs_hook=unique).raw_decode(text, start)
    except json.JSONDecodeError as error:
        place = place_at(place.file, text, error.pos)
        raise InputError(f"this is not JSON: {error.msg.lower()}", place, HINT) from None
    except RecursionError:
        raise InputError("the brackets nest too deep", place, HINT) from None
    except ValueError:
        raise InputError("a number is too long", place, HINT) from None
