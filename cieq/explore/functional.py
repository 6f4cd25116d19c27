"""The functional dependencies that premises imply, and the closures and keys that follow."""

from collections.abc import Iterator
from itertools import product

from more_itertools import consume

from cieq.explore.oracle import Oracle, sweep
from cieq.kernel.statements import Independence, Semantics, members, union


def fd(given: int, determined: int) -> Independence:
    return Independence(determined & ~given, determined & ~given, given)


class Functional:
    """FDs that are known to follow. They guide the search, and the oracle has the last word."""

    def __init__(self, oracle: Oracle) -> None:
        self.oracle, self.scope = oracle, oracle.problem.variables.scope
        self.fds: dict[int, int] = {}  # from a left side to the right side
        self._using: dict[int, list[int]] = {}  # the left sides that have each variable
        self._closures: dict[int, int] = {}
        theory = oracle.reasoner.theory
        for statement in theory.fds:
            self.add(statement.given, statement.left)
        # Then Armstrong's rules are complete, and give every independence too.
        self.only_fds = (
            len(theory.fds) == len(theory.facts)
            and not theory.joins
            and not (theory.fds and oracle.semantics == Semantics.POSITIVE)
        )

    def add(self, given: int, determined: int) -> None:
        for v in members(given) if given not in self.fds else ():
            self._using.setdefault(v, []).append(given)
        self.fds[given] = self.fds.get(given, 0) | determined & ~given
        self._closures.clear()

    @property
    def dependent(self) -> int:
        """No other variable is determined by anything, since it can be made to vary freely."""
        return union(self.fds.values())

    def closure(self, known: int) -> int:
        """In linear time (Beeri and Bernstein), since a design needs thousands."""
        if known not in self._closures:
            self.oracle.watch_clock()
            closed = new = known | self.fds.get(0, 0)
            while new:
                before = closed
                for v in members(new):
                    for given in self._using.get(v, ()):
                        if not given & ~closed:
                            closed |= self.fds[given]
                new = closed & ~before
            self._closures[known] = closed
        return self._closures[known]

    def reduced(self, given: int, determined: int) -> int:
        """A minimal part of a left side that still determines the variables."""
        for v in reversed(list(members(given))):
            if not determined & ~self.closure(given ^ 1 << v):
                given ^= 1 << v
        return given

    def discover(self, target: int, within: int) -> Iterator[int]:
        """The minimal sets that determine one variable by all the premises. Learns the new ones."""

        def probe(chosen: int, free: int) -> tuple[bool, int]:
            if self.closure(chosen) & target:
                return True, 0
            if self.oracle.holds(fd(chosen, target)):
                self.add(chosen, target)
                return True, 0
            witness = self.oracle.witness(fd(chosen, target))
            return False, witness.varying if witness else free

        # A variable in no condition does not help: it can be constant in any counter-example.
        theory = self.oracle.reasoner.theory
        conditions = union(s.scope for s in theory.connections) | union(
            s.given for s in theory.facts
        )
        for chosen, holds in sweep(within & conditions & ~target, probe):
            if holds and self.reduced(chosen, target) == chosen:
                yield chosen

    def complete(self, left_sides: list[int]) -> None:
        """Learn the FDs that other premises add, first those with a premise's left side."""
        targets = [1 << v for v in members(self.dependent)]
        for given, target in product(left_sides, targets):
            if not self.closure(given) & target and self.oracle.holds(fd(given, target)):
                self.add(given, target)
        for target in targets:
            consume(self.discover(target, self.scope))

    def border(self, target: int, within: int) -> Iterator[tuple[int, bool]]:
        """The minimal sets that determine one variable, and the maximal ones that do not."""
        within &= ~target
        useful = within & union(self.fds)
        largest = 0

        def probe(chosen: int, free: int) -> tuple[bool, int]:
            nonlocal largest
            if self.closure(chosen) & target:
                return True, 0
            largest = self._widened(chosen, [*members(free), *members(useful & ~free)], target)
            return False, ~largest

        for chosen, holds in sweep(useful, probe):
            if not holds:
                yield largest | within & ~useful, False
            elif self.reduced(chosen, target) == chosen:
                yield chosen, True

    def _widened(self, known: int, more: list[int], target: int) -> int:
        """The set with as many more variables as leave the target undetermined, by halving."""
        if not self.closure(widest := known | union([1 << v for v in more])) & target:
            return widest
        if half := len(more) // 2:
            return self._widened(self._widened(known, more[:half], target), more[half:], target)
        return known

    def projected(self, part: int) -> Iterator[tuple[int, int]]:
        """The FDs within a set of attributes, with minimal left sides and single right sides."""
        for v in members(part & self.dependent):
            yield from ((given, 1 << v) for given, holds in self.border(1 << v, part) if holds)

    def keys(self) -> Iterator[int]:
        """Each further key lies within a known one with an FD undone (Lucchesi and Osborn)."""
        found = [self.reduced(self.scope & (~self.dependent | union(self.fds)), self.scope)]
        yield found[0]
        for key in found:
            for given, determined in list(self.fds.items()):
                superkey = given | key & ~determined
                if key & determined and all(other & ~superkey for other in found):
                    found.append(self.reduced(superkey, self.scope))
                    yield found[-1]

    def canonical_cover(self) -> dict[int, int]:
        """Equivalent FDs with no variable to spare on either side."""
        cover = Functional(self.oracle)
        cover.fds, cover._using = {}, {}
        for given, determined in self.fds.items():
            for v in members(determined):
                cover.add(self.reduced(given, 1 << v), 1 << v)
        for given in reversed(cover.fds):
            for v in members(cover.fds[given]):
                cover.fds[given] ^= 1 << v
                cover._closures.clear()
                cover.fds[given] |= 1 << v & ~cover.closure(given)
        return {given: determined for given, determined in cover.fds.items() if determined}
