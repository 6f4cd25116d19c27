"""Saved results, checked again by the kernel alone."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple, overload

from cieq.errors import InputError, Place, Rejected
from cieq.files import PathLike
from cieq.kernel import checker
from cieq.kernel.checker import Verdict
from cieq.kernel.data import FORMAT, Json, read_question
from cieq.kernel.statements import Question
from cieq.kernel.witnesses import read_table
from cieq.language.records import read_records
from cieq.result import Result


class Verification(NamedTuple):
    """What the kernel makes of one saved result."""

    place: Place | None
    question: Question  # that of `obtain` has premises and no goal
    verdict: str  # as the result states it
    complaint: str = ""  # why it is rejected, if it is
    relation: Json | None = None  # the rows that `obtain` was asked about

    @property
    def outcome(self) -> str:
        if self.complaint:
            return "rejected"
        return "undecided" if self.verdict == Verdict.UNKNOWN else "accepted"

    def to_json(self) -> Json:
        """One line of `cieq verify --json`, as data."""
        file, line = self.place[:2] if self.place else (None, None)
        judged = {"outcome": self.outcome, "reason": self.complaint or None}
        return {"format": FORMAT, "file": file, "line": line, "verdict": self.verdict, **judged}


@overload
def verify(source: Result | Json) -> str: ...
@overload
def verify(source: PathLike | list[Result] | list[Json]) -> list[str]: ...
def verify(source: Result | Json | PathLike | list[Result] | list[Json]) -> str | list[str]:
    """Re-check a result, a list or a report of them, or a results file with the kernel alone.

    Returns the verdict, or the list of them. Raises Rejected when a certificate does not hold.
    """
    if hasattr(source, "certificate") and hasattr(source, "to_json"):
        return verify(source.to_json())
    if hasattr(source, "results"):
        return [verify(result) for result in source.results]
    if isinstance(source, dict):
        return _accepted(_verification(source, None))
    if isinstance(source, str | os.PathLike):
        return [_accepted(verification) for verification in verifications(source)]
    if not isinstance(source, Iterable) or hasattr(source, "_fields"):
        raise InputError(f"cannot read results from {type(source).__name__} objects")
    return [verify(each) for each in source]


def _accepted(verification: Verification) -> str:
    place, _, verdict, complaint, _ = verification
    if complaint:
        raise Rejected(f"{place}: {complaint}" if place else complaint)
    return verdict


def verifications(path: PathLike) -> Iterator[Verification]:
    """The kernel's judgement of each line of a results file."""
    for place, record in read_records(path):
        yield _verification(record, place)


def _verification(record: Json, place: Place | None) -> Verification:
    try:
        question, relation, stated = _claim(record)
    except (Rejected, TypeError, RecursionError) as error:
        hint = "give the output of `check --json`, `obtain --json` or `--certificates` as it is"
        raise InputError(f"the result is malformed: {error!s:.200}", place, hint) from None
    try:
        if stated == Verdict.UNKNOWN:
            found = stated
        elif relation is None:
            found = checker.check(question, record.get("certificate"))
        else:
            from cieq.kernel.obtainability import check_obtain

            found = check_obtain(record)
        complaint = "" if found == stated else f"the certificate shows {found}, not {stated}"
    except (Rejected, RecursionError) as error:
        complaint = f"{error!s:.200}"
    return Verification(place, question, stated, complaint, relation)


def _claim(record: Json) -> tuple[Question, Json | None, str]:
    """The question, its relation if it has one, and the verdict that the record states."""
    verdicts: list[str]
    if "relation" in record:
        from cieq.kernel.obtainability import Obtainability

        question = read_question({**record, "goal": {"or": []}, "semantics": "probabilistic"})
        read_table(record["relation"], question.variables, weighted=False)
        verdicts = list(Obtainability)
    else:
        question, verdicts = read_question(record), list(Verdict)
    if record.get("verdict") not in verdicts:
        raise Rejected(f"'verdict' is not one of {', '.join(verdicts)}")
    return question, record.get("relation"), verdicts[verdicts.index(record["verdict"])]
