"""The results file of an exploration. It only grows, and `cieq verify` reads it."""

import json
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from cieq.errors import InputError, Notice, Place, Rejected
from cieq.explore.knowledge import Claim
from cieq.explore.structures import Ground
from cieq.files import PathLike, read_bytes
from cieq.kernel.checker import Verdict
from cieq.kernel.data import FORMAT, Json, field, read_question, write_statement
from cieq.kernel.statements import Independence, union
from cieq.language.records import MAX_BYTES, read_records
from cieq.result import Answer

_OPENING = f'{{"explore": {FORMAT}, '.encode()  # of each line
_HINT = "name a new file, or the results of an earlier run with these options"


class Journal:
    def __init__(self, path: PathLike, ground: Ground, *, catalogue: bool) -> None:
        self.path, self.ground, self.catalogue = os.fspath(path), ground, catalogue
        if self.path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
            raise InputError("the results need a regular file", Place(self.path), _HINT)

    @contextmanager
    def _opened(self) -> Iterator[int]:
        try:
            with open(self.path, "ab", buffering=0) as file:
                yield file.fileno()
        except OSError as error:
            message = f"cannot write it: {error.strerror}"
            raise InputError(message, Place(self.path), "check the path") from None

    def read(self) -> Iterator[tuple[Place, Claim, Answer, float]]:
        """Each saved answer with its time limit. The kernel has yet to check them."""
        if self._mend():
            for place, record in read_records(self.path):
                try:
                    yield place, *self._entry(record)
                except (Rejected, ValueError) as error:
                    message = f"cannot go on from this result: {error!s:.200}"
                    raise InputError(message, place, _HINT) from None

    def _mend(self) -> bool:
        """Remove a last line that a crash cut short. Returns whether any line is left."""
        with self._opened() as file:
            data = read_bytes(self.path, MAX_BYTES)
            whole = data.rfind(b"\n") + 1
            for start in (0, whole):
                if not _OPENING.startswith(data[start : start + len(_OPENING)]):
                    place = Place(self.path, data.count(b"\n", 0, start) + 1)
                    raise InputError("this is not a result of `cieq explore`", place, _HINT)
            if whole < len(data):
                os.ftruncate(file, whole)
                warnings.warn(f"{self.path}: dropped an unfinished last line", Notice, 2)
        return whole > 0

    def _entry(self, record: Json) -> tuple[Claim, Answer, float]:
        variables, premises, goal, semantics = read_question(record)
        index = self.ground.index
        if variables.all != self.ground.variables.all:
            raise Rejected(f"it is about {len(variables.all)} variables")
        if field(record, "catalogue", bool) and not self.catalogue:
            raise Rejected("it was found with the catalogue")
        *given, asked = (
            index.get(s, -1) if type(s) is Independence else -1 for s in (*premises, goal)
        )
        if min([asked, *given]) < 0:
            raise Rejected("it is not about elementary statements")
        verdict, seconds = Verdict(record.get("verdict", "")), field(record, "seconds", float)
        method, reason = (str(record.get(key) or "") for key in ("method", "reason"))
        answer = Answer(verdict, record.get("certificate"), seconds, method, reason or None)
        claim = Claim(semantics, union(1 << e for e in given), asked)
        return claim, answer, field(record, "timeout", float)

    def append(self, claim: Claim, answer: Answer, timeout: float) -> None:
        variables, premises, goal, semantics = claim.question(self.ground)
        record = {
            "explore": FORMAT,
            "format": FORMAT,
            "variables": variables.all,
            "premises": [write_statement(premise, variables) for premise in premises],
            "goal": write_statement(goal, variables),
            "semantics": semantics,
            "verdict": answer.verdict,
            "seconds": answer.seconds,
            "method": answer.method or None,
            "certificate": answer.certificate,
            "reason": answer.reason,
            "timeout": float(timeout),
            "catalogue": self.catalogue,
        }
        line = (json.dumps(record) + "\n").encode()
        with self._opened() as file:
            while line:  # one write, unless the disk is full
                line = line[os.write(file, line) :]
