"""Methods take turns at a task, so that a hopeless one never starves a quick one."""

from collections.abc import Callable, Iterable
from importlib import import_module
from time import perf_counter
from typing import NamedTuple

from cieq.kernel.statements import Semantics
from cieq.kernel.witnesses import Witness
from cieq.search.budget import OutOfTime, OutOfWork
from cieq.search.proofs import Step
from cieq.search.task import Search, Task

ALL = frozenset(Semantics)
POSITIVE = frozenset({Semantics.POSITIVE})
RELATIONAL = frozenset({Semantics.RELATIONAL})
DISTRIBUTIONS, WITH_ZEROS = ALL - RELATIONAL, ALL - POSITIVE


class Method(NamedTuple):
    name: str
    search: Callable[[Task], Search[Step | Witness | None]]
    semantics: frozenset[Semantics]
    share: float = 1  # of each round's work
    delay: float = 0  # it joins once a round's work has grown to this
    stored: bool = False  # it starts from stored witnesses
    suits: Callable[[Task], object] | None = None


def late(place: str) -> Callable[[Task], Search[Step | Witness | None]]:
    """The search "module:function", whose module is loaded only when its turn comes."""
    module, name = place.split(":")
    return lambda task: getattr(import_module(module), name)(task)


class Turns:
    """The methods' work on one task."""

    def __init__(self, task: Task, methods: Iterable[Method]) -> None:
        self.task = task
        self.waiting = {
            m.name: m
            for m in methods
            if task.semantics in m.semantics and (not m.suits or m.suits(task))
        }
        self.failed: list[str] = []
        self.outcome: Step | Witness | None = None
        self.method = ""
        self.spent: dict[str, float] = {}
        self._earned: dict[str, float] = {}
        self._searches: dict[str, Search[Step | Witness | None]] = {}

    @property
    def over(self) -> bool:
        return self.outcome is not None or not self.waiting

    def round(self, work: float) -> None:
        """Give each method its share of the work, until one succeeds."""
        for method in list(self.waiting.values()):
            if work >= method.delay and self.turn(method, work * method.share):
                return

    def turn(self, method: Method, work: float) -> bool:
        """Whether the method succeeds with this much more work."""
        name, deadline = method.name, self.task.deadline
        if name not in self._searches:
            self._searches[name] = method.search(self.task)
        search, spent = self._searches[name], self.spent.get(name, 0)
        earned = self._earned[name] = self._earned.get(name, 0) + work
        try:
            while spent <= earned:
                if perf_counter() > deadline:
                    raise OutOfTime
                spent += next(search)
            return False
        except StopIteration as stop:
            found = stop.value
        except OutOfWork:
            found = None
        finally:
            self.spent[name] = spent
        del self.waiting[name]
        if found is None or (isinstance(found, Witness) and not self.task.theory.admits(found)):
            self.failed.append(name)
            return False
        self.outcome, self.method = found, name
        return True

    def in_order(self, most: float) -> Search[None]:
        """As part of another search: one method after the other, each up to this much work."""
        for method in list(self.waiting.values()):
            while method.name in self.waiting and (before := self.spent.get(method.name, 0)) < most:
                if self.turn(method, 1000):
                    return
                yield 5 + self.spent[method.name] - before
