"""Results files: one JSON object on each line, as `cieq check --json` writes them."""

import json
from collections.abc import Iterator

from cieq import files
from cieq.errors import InputError, Place
from cieq.kernel.data import Json

MAX_BYTES = 512 << 20
HINT = "a results file holds the lines of `cieq check --json`, one result on each"


def read_records(path: files.PathLike) -> Iterator[tuple[Place, Json]]:
    file, text = files.file_label(path), files.read_text(path, MAX_BYTES)
    if not text.strip():
        raise InputError("there is no result here", Place(file, 1, 1), HINT)
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            place = Place(file, number, 1)
            yield place, _record(line, place)


def _record(line: str, place: Place) -> Json:
    def unique(pairs: list[tuple[str, object]]) -> Json:
        # Programs differ on which of two equal keys counts, so one could show another question.
        if len(data := dict(pairs)) < len(pairs):
            raise InputError("a key appears twice in one object", place, HINT)
        return data

    try:
        record = json.loads(line, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        place = place._replace(column=error.colno, source=line)
        raise InputError(f"this is not JSON: {error.msg.lower()}", place, HINT) from None
    except RecursionError:
        raise InputError("the brackets nest too deep", place, HINT) from None
    except ValueError:
        raise InputError("a number is too long", place, HINT) from None
    if not isinstance(record, dict):
        raise InputError("a result is a JSON object", place, HINT)
    return record
