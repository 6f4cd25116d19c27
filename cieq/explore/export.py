"""An atlas as a folder of files."""

import json
from collections.abc import Iterator, Sequence
from math import gcd
from pathlib import Path
from string import ascii_lowercase, digits

from cieq import files
from cieq.errors import InputError, Place
from cieq.explore.findings import Atlas, Finding
from cieq.kernel.checker import Verdict
from cieq.kernel.witnesses import Table, coded
from cieq.language.records import MAX_BYTES

_DIGITS = digits + ascii_lowercase
_TITLES = {
    "rules": "Rules beyond the semigraphoid ones.",
    "divergences": "The minimal divergences between distributions and relations.",
    "witnesses": "The structures of the irreducible witnesses: all that holds, and all that fails.",
    "unknown": "Questions that no method settled.",
}


def make_folder(folder: files.PathLike) -> Path:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"cannot make this folder: {error.strerror}"
        raise InputError(message, Place(str(folder)), "check the path") from None
    return Path(folder)


def save(atlas: Atlas, folder: files.PathLike) -> None:
    folder = make_folder(folder)
    witnesses = [each.finding for own in atlas.witnesses.values() for each in own]
    kinds = zip(_TITLES, (atlas.rules, atlas.divergences, witnesses, atlas.unknown), strict=True)
    for name, findings in kinds:
        path, title = folder / f"{name}.cieq", f"# {_TITLES[name]}\n"
        header = f"{title}# Made by `cieq explore {atlas.options} --output FOLDER`.\n"
        if path.is_file() and files.read_bytes(path, MAX_BYTES).startswith(title.encode()):
            # An earlier run's findings must not pass for this one's, which may have none.
            path.with_suffix(".jsonl").unlink(missing_ok=True)
            path.unlink()
        if findings:
            files.write(path, "\n".join([header, *(finding.source() for finding in findings)]))
        if records := "".join(_counter_examples(findings)):
            files.write(path.with_suffix(".jsonl"), records)
    for semantics, own in atlas.witnesses.items():
        lines = [_catalogue_line(each.table) for each in own]
        files.write(folder / f"witnesses-{semantics}.txt", _text(list(filter(None, lines))))
        files.write(folder / f"{semantics}.txt", _text(atlas.structures(semantics)))


def _text(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _counter_examples(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        records = [r.to_json() for r in finding.results if r.verdict == Verdict.NOT_IMPLIED]
        if finding.unobtainable is not None:
            records.append(finding.unobtainable.to_json())
        for record in records:
            del record["seconds"]  # so that every run writes the same bytes
            yield json.dumps(record) + "\n"


def _catalogue_line(table: Table) -> str | None:
    """The table as `cieq.refuters.catalogue` reads it, if each value fits in one digit."""
    rows = coded([table.value(row, v) for v in range(table.width)] for row in table.rows)
    if max(map(max, rows)) >= len(_DIGITS):
        return None
    cells = ["".join(_DIGITS[value] for value in row) for row in rows]
    if table.weights:
        unit = gcd(*table.weights)
        cells = [f"{cell}:{w // unit}" for cell, w in zip(cells, table.weights, strict=True)]
    return " ".join(sorted(cells))
