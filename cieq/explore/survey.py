"""The walk through the sets of premises, which asks the engine whatever is still open."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count
from random import Random

from cieq.engine import Reasoner
from cieq.errors import InputError, Rejected
from cieq.executors import ordered_map
from cieq.explore.journal import Journal
from cieq.explore.knowledge import Claim, Knowledge, Rules
from cieq.explore.structures import Ground, ground_of
from cieq.kernel.checker import Verdict
from cieq.kernel.statements import Semantics, members
from cieq.result import Answer

# Is told how many sets of premises are done, and how many are known of so far.
Watcher = Callable[[int, int], None]

_AHEAD = 8  # more would waste work, since each answer settles many later claims


def _decide(size: int, catalogue: bool, timeout: float, claim: Claim) -> Answer:
    variables, premises, goal, semantics = claim.question(ground_of(size))
    return Reasoner(variables, premises, catalogue=catalogue).decide(goal, semantics, timeout)


class Survey:
    def __init__(
        self,
        ground: Ground,
        semantics: Sequence[Semantics],
        *,
        catalogue: bool,
        timeout: float,
        jobs: int,
        scheduler: str | None,
        journal: Journal | None,
        watcher: Watcher | None,
    ) -> None:
        self.ground, self.knowledge = ground, {s: Knowledge(ground, s) for s in semantics}
        self.unknown: dict[Claim, Answer] = {}  # each claim as the first of its renamings
        self.semigraphoid, self.certificates = Rules.semigraphoid(ground), 0
        self._timeout, self._journal, self._watcher = timeout, journal, watcher
        self._done = self._total = 0
        decide = partial(_decide, len(ground.variables.all), catalogue, timeout)
        self._map = partial(ordered_map, decide, jobs=jobs, scheduler=scheduler, ahead=_AHEAD)
        for place, claim, answer, limit in journal.read() if journal else ():
            try:
                if claim.semantics in self.knowledge and (answer.certificate or limit >= timeout):
                    self._learn(claim, answer)
            except Rejected as error:
                message = f"the kernel rejects this saved result: {error}"
                raise InputError(message, place, "remove the line") from None

    def usual(self, claim: Claim) -> Claim:
        """The one renaming that stands for all."""
        return Claim(claim.semantics, *self.ground.instances(claim.premises, claim.goal)[0])

    def _learn(self, claim: Claim, answer: Answer) -> None:
        if answer.verdict == Verdict.UNKNOWN:
            self.unknown[self.usual(claim)] = answer
        else:
            self.knowledge[claim.semantics].learn(claim, answer)
            self.certificates += 1

    def is_open(self, claim: Claim) -> bool:
        return bool(self.knowledge[claim.semantics].open_goals(claim.premises) >> claim.goal & 1)

    def ask(self, claims: Iterable[Claim], wanted: Callable[[Claim], bool]) -> None:
        """Learn the answer to each claim that is still wanted when its turn comes.

        Workers run ahead. What they find for a claim that has been settled meanwhile is thrown
        away, so the outcome is the same for any number of them.
        """
        sent = deque[Claim]()

        def due(claim: Claim) -> bool:
            return wanted(claim) and self.usual(claim) not in self.unknown

        def sending() -> Iterator[Claim]:
            for claim in filter(due, claims):
                sent.append(claim)
                yield claim

        queue = sending()
        if (first := next(queue, None)) is None:
            return  # before any worker starts
        for answer in self._map(chain([first], queue)):
            if due(claim := sent.popleft()):
                self._learn(claim, answer)
                if self._journal:
                    self._journal.append(claim, answer, self._timeout)

    def settle(self, sets: Collection[int]) -> None:
        """Find what each set of premises implies, in each semantics."""
        self._total += len(sets)

        def claims() -> Iterator[Claim]:
            for premises in sets:
                if self._watcher:
                    self._watcher(self._done, self._total)
                for semantics, known in self.knowledge.items():
                    goals = members(known.open_goals(premises))
                    yield from (Claim(semantics, premises, goal) for goal in goals)
                self._done += 1

        self.ask(claims(), self.is_open)

    def enumerate(self, max_premises: int | None) -> list[int]:
        """The fewest premises for each type of semigraphoid, found by adding one at a time.

        Every structure is a semigraphoid, as the proofs for two premises show on the way.
        """
        type_of, everything = self.ground.type_of, self.ground.everything
        found: dict[int, int] = {}
        candidates = {0: 0}
        for size in count():
            self.settle(candidates.values())
            larger: dict[int, int] = {}
            for premises in candidates.values():
                closed = self.semigraphoid.close(premises)
                if found.setdefault(type_of(closed), premises) == premises and size != max_premises:
                    for e in members(everything & ~closed):
                        larger.setdefault(type_of(closed | 1 << e), premises | 1 << e)
            if not (candidates := larger):
                break
        return list(found.values())

    def sample(self, number: int, max_premises: int, seed: int) -> list[int]:
        """Random sets of premises, from half of the largest size up."""
        random, statements = Random(seed), range(len(self.ground.statements))
        most = min(max_premises, len(statements))
        sizes = (random.randint((most + 1) // 2, most) for _ in range(number))
        drawn = {sum(1 << e for e in random.sample(statements, size)) for size in sizes}
        sets = sorted(drawn, key=lambda premises: (premises.bit_count(), premises))
        self.enumerate(min(2, most))  # the simplest rules and witnesses settle the most
        self.settle(sets)
        return sets

    def divergent_subsets(self, sets: Iterable[int]) -> list[int]:
        """The sets on which the semantics differ, with the subsets on which they still do."""
        found: dict[int, int] = {}
        while sets:
            differing = {}
            for premises in sets:
                closures = {known.bounds(premises)[0] for known in self.knowledge.values()}
                if len(closures) > 1 and (key := self.ground.type_of(premises)) not in found:
                    found[key] = differing[key] = premises
            sets = [premises ^ 1 << e for premises in differing.values() for e in members(premises)]
            self.settle(sets)
        return list(found.values())
