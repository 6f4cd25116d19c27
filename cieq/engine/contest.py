"""Is one of the targets implied? A target is the conjunction of its parts, and each is a task."""

from collections.abc import Sequence
from contextlib import suppress

from cieq.engine.methods import DERIVATIONS
from cieq.engine.turns import Method, Turns
from cieq.errors import InputError
from cieq.kernel.statements import Graph, Plain, Semantics, parts
from cieq.kernel.witnesses import Witness
from cieq.search.budget import OutOfTime
from cieq.search.proofs import Step, as_asked
from cieq.search.task import Task
from cieq.search.theory import Theory

_FIRST_ROUND, _LAST_ROUND = 200, 200_000  # each share's work in a round, which doubles
_FEW_FACTS_WORK, _MANY_FACTS_WORK = 300_000, 10_000


class Contest:
    def __init__(
        self,
        theory: Theory,
        targets: Sequence[Plain],
        semantics: Semantics,
        methods: Sequence[Method],
        deadline: float,
    ) -> None:
        self.targets: list[dict[Plain, Turns]] = []
        for target in targets:
            self.targets.append({})
            for part in parts(target):
                if isinstance(part, Graph):
                    raise InputError("a graph can only be a premise", hint="ask for a separation")
                self.targets[-1][part] = Turns(Task(theory, part, semantics, deadline), methods)
        self.proved: int | None = None  # the number of the target
        self.refuted: dict[int, Plain] = {}  # for each such target, the part that fails
        self.timed_out = False

    def run(self, rounds: float = float("inf")) -> None:
        work, going = _FIRST_ROUND, True
        try:
            while going and rounds > 0 and self.proved is None:
                going = self._round(work)
                work, rounds = min(2 * work, _LAST_ROUND), rounds - 1
        except OutOfTime:
            self.timed_out = True

    def _round(self, work: float) -> bool:
        going = False
        for number, target in enumerate(self.targets):
            if number in self.refuted:
                continue
            for part, turns in target.items():
                if not turns.over:
                    turns.round(work)
                if isinstance(turns.outcome, Witness):
                    self.refuted[number] = part
                    break
            else:
                if all(turns.outcome for turns in target.values()):
                    self.proved = number
                    break
                going = going or not all(turns.over for turns in target.values())
        return going

    def proof(self) -> list[Step]:
        """The last step for each part of the proved target."""
        ends = []
        for part, turns in self.targets[self.proved or 0].items():
            _prefer_derivation(turns)
            if isinstance(turns.outcome, Step):
                ends.append(as_asked(turns.outcome, part))
        return ends

    def witnesses(self) -> list[tuple[Plain, Witness]]:
        found = [(part, self.targets[n][part].outcome) for n, part in sorted(self.refuted.items())]
        return [(part, witness) for part, witness in found if isinstance(witness, Witness)]

    def method(self) -> str:
        """The names of the methods that settled the question."""
        if self.proved is None:
            deciding = [self.targets[number][part] for number, part in self.refuted.items()]
        else:
            deciding = list(self.targets[self.proved].values())
        return ", ".join(dict.fromkeys([turns.method for turns in deciding]))

    def reason(self, timeout: float) -> str:
        """What was tried on the first open task, and how far."""
        open_ = (t for n, t in enumerate(self.targets) if n not in self.refuted)
        turns = next(turns for target in open_ for turns in target.values() if not turns.outcome)
        sentences = [
            f"The time limit of {timeout:g} s passed." if self.timed_out else "Every method ended."
        ]
        if turns.failed:
            sentences.append(f"Tried to the end: {', '.join(turns.failed)}.")
        if going := [
            f"{name} ({spent:,.0f})" for name, spent in turns.spent.items() if name in turns.waiting
        ]:
            sentences.append(f"Still searching, with the units of work so far: {', '.join(going)}.")
        return " ".join(sentences)


def _prefer_derivation(turns: Turns) -> None:
    """Another method won the race, but people would rather read a derivation."""
    if turns.method not in DERIVATIONS:
        for method in [m for m in turns.waiting.values() if m.name in DERIVATIONS]:
            work = _FEW_FACTS_WORK if len(turns.task.facts) <= 12 else _MANY_FACTS_WORK
            with suppress(OutOfTime):
                if turns.turn(method, max(work, sum(turns.spent.values()))):
                    return
