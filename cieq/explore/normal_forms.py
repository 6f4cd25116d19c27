"""Normal forms of a relation schema, and decompositions into them."""

from collections.abc import Iterator
from itertools import combinations, starmap

from cieq.explore.functional import Functional, fd
from cieq.explore.oracle import Oracle
from cieq.explore.theories import as_goals, as_premise
from cieq.kernel.data import Json
from cieq.kernel.statements import Independence, Join, Not, Semantics, Variables, members, union
from cieq.language import Premise
from cieq.result import Result
from cieq.search.proofs import Step, as_asked, write_proof

FORMS = ("3NF", "BCNF", "4NF")


def judge(
    functional: Functional, keys: list[int], all_fds: bool, all_keys: bool, seconds: float
) -> tuple[dict[str, list[Independence]], dict[str, bool | None]]:
    """The violations of each form, and whether the schema is in it, as far as is known."""
    oracle, scope, prime = functional.oracle, functional.scope, union(keys)
    fds: list[Independence] = []
    mvds: list[Independence] = []
    finished = False
    with oracle.stage("the violations", seconds):
        fds += fd_violations(functional)
        mvds += (s for s in given_mvds(functional, scope) if not oracle.holds(fd(s.given, scope)))
        if not mvds and not fds and (found := hidden_mvd(functional, scope)):
            mvds.append(found)
        finished = all_fds and not oracle.undecided
    # An attribute that is determined and determines nothing is in no key.
    outside = ~prime if all_keys else ~union(functional.fds) * all_fds
    third = [fd(s.given, s.left & outside) for s in fds if s.left & outside]
    second: list[Independence] = []
    with oracle.stage("the partial dependencies", seconds):
        second += partial_dependencies(functional, keys if third else [], outside)
    violations = {"2NF": second, "3NF": third, "BCNF": fds, "4NF": fds + mvds}
    satisfies = {form: False if own else finished or None for form, own in violations.items()}
    if not third and any(s.left & ~prime for s in fds):
        satisfies["3NF"] = None
    if not second and not satisfies["3NF"] and (not all_keys or oracle.cut_short):
        satisfies["2NF"] = None
    return violations, satisfies


def decompose(
    functional: Functional, key: int, form: str, seconds: float
) -> tuple[list[int], Result | None]:
    """Components in the form, and the result for their join if there are several.

    Synthesis preserves every FD, so it is preferred whenever its components are good enough.
    """
    oracle, splitting = functional.oracle, Splitting(functional)
    with oracle.stage("the decomposition", seconds):
        parts = synthesis(functional, key)
        if form == "3NF" or not any(split_of(functional, part, form) for part in parts):
            if len(parts) == 1:
                return parts, None
            if oracle.holds(join := Join(tuple(parts))):
                return parts, oracle.ask(join)
        splitting.run(form)
    return splitting.components, splitting.lossless() if splitting.splits else None


def fd_violations(functional: Functional) -> Iterator[Independence]:
    """The known FDs whose left side is no superkey.

    If none of a cover of the FDs is such, then no implied FD is.
    """
    for given, determined in list(functional.fds.items()):
        rest = functional.scope & ~functional.closure(given)
        if determined and rest and not functional.oracle.holds(fd(given, rest)):
            yield fd(given, determined)


def partial_dependencies(
    functional: Functional, keys: list[int], nonprime: int
) -> list[Independence]:
    """The FDs from a proper part of a key to attributes in no key, for the first key with any."""
    for key in keys:
        found: dict[int, int] = {}
        for rest in (key ^ 1 << v for v in members(key)):
            for v in members(functional.closure(rest) & nonprime & ~union([key, *found.values()])):
                part = functional.reduced(rest, 1 << v)
                found[part] = found.get(part, 0) | 1 << v
        if proved := [s for s in starmap(fd, found.items()) if functional.oracle.holds(s)]:
            return proved
    return []


def given_mvds(functional: Functional, part: int) -> Iterator[Independence]:
    """The premises that cut a part in two at a left side that is no superkey of it."""
    for x, y, z in functional.oracle.reasoner.theory.facts:
        cuts = x != y and x & part and y & part and not z & ~part and not part & ~(x | y | z)
        if cuts and part & ~functional.closure(z):
            yield Independence(x & part, y & part, z)


def hidden_mvd(functional: Functional, part: int) -> Independence | None:
    """An implied MVD against 4NF, which is sure to be found if the part is in BCNF.

    There, weak union turns any such MVD into one between two single attributes, and its left side
    is still no superkey.
    """
    oracle = functional.oracle
    for a, b in combinations([1 << v for v in members(part)], 2) if not functional.only_fds else ():
        found = Independence(a, b, part & ~(a | b))
        if not functional.closure(found.given) & (a | b) and oracle.holds(found):
            return oracle.widened(found, part)
    return None


def split_of(functional: Functional, part: int, form: str) -> Independence | None:
    """An implied MVD on the part that shows it not to be in BCNF, or in 4NF."""

    def by_fd(given: int) -> Independence | None:
        closed = functional.closure(given) & part
        return (
            Independence(closed & ~given, part & ~closed, given)
            if given != closed != part
            else None
        )

    # The FD that determines least goes first, since it would be lost once others had gone.
    splits = list(filter(None, (by_fd(given) for given in functional.fds if not given & ~part)))
    if splits:
        return min(splits, key=lambda split: (split.left | split.given).bit_count())
    found = next(filter(None, (by_fd(given) for given, _ in functional.projected(part))), None)
    if found is None and form == "4NF":
        return next(given_mvds(functional, part), None) or hidden_mvd(functional, part)
    return found


def synthesis(functional: Functional, key: int) -> list[int]:
    """Components in 3NF that preserve every FD: one for each left side, and a key (Bernstein)."""
    parts = [given | determined for given, determined in functional.canonical_cover().items()]
    if all(functional.closure(part) != functional.scope for part in parts):
        parts.insert(0, key)
    return _maximal(parts)


def _maximal(parts: list[int]) -> list[int]:
    parts = list(dict.fromkeys(parts))
    kept = [p for p in parts if not any(p != other and not p & ~other for other in parts)]
    return sorted(kept, key=lambda part: list(members(part)))


class Splitting:
    """A decomposition that cuts one component in two at a time."""

    def __init__(self, functional: Functional) -> None:
        self.functional, self.oracle = functional, functional.oracle
        self.splits: list[Independence] = []
        self._parts = [functional.scope]

    @property
    def components(self) -> list[int]:
        return _maximal(self._parts)

    def run(self, form: str) -> None:
        """Each state on the way is lossless, in case the time runs out."""
        pending = list(self._parts)
        while pending:
            split = split_of(self.functional, part := pending.pop(), form)
            if split and self.oracle.holds(split):
                halves = [split.left | split.given, split.right | split.given]
                self.splits.append(split)
                self._parts.remove(part)
                self._parts += halves
                pending += halves

    def lossless(self) -> Result:
        """The chase needs one move for each split, the last split first, and no search."""
        components = self.components
        row = {
            part: next(i for i, component in enumerate(components) if not part & ~component)
            for part in self._parts
        }
        moves = []
        for k, (x, y, z) in reversed(list(enumerate(self.splits))):
            moves.append({"by": k, "rows": [row[x | z], row[y | z]]})
            row[x | y | z] = len(components) + len(moves) - 1

        def detail(variables: Variables) -> Json:
            return {"columns": [[name] for name in variables.all], "moves": moves}

        join = Join(tuple(components))
        lemmas = [as_asked(self.oracle.step(split), split) for split in self.splits]
        proof = write_proof(
            [Step("chase", join, *lemmas, detail=detail)], self.oracle.problem.variables
        )
        return self.oracle.accept(join, proof, "chase")


def lost(functional: Functional, components: list[int]) -> Iterator[tuple[Premise, Result]]:
    """Each premise that the components do not enforce, with a counter-example unless undecided.

    An FD has to follow from the FDs within components. Any other premise may also use the join,
    and what the premises say of each component.
    """
    oracle = functional.oracle
    problem = oracle.problem
    spread = [
        premise
        for premise in problem.premises
        if not isinstance(premise.statement, Not)
        and all(premise.statement.scope & ~part for part in components)
    ]
    if not spread:
        return
    fds = [fd(*pair) for part in components for pair in functional.projected(part)]
    within = [
        Independence(x & part, y & part, z)
        for x, y, z in oracle.reasoner.theory.facts
        for part in components
        if x != y and x & part and y & part and not z & ~part
    ]

    def enforcing(statements: list[Independence | Join]) -> Oracle:
        premises = tuple(as_premise(statement, problem) for statement in dict.fromkeys(statements))
        other = Oracle(problem._replace(premises=premises), Semantics.RELATIONAL, oracle.timeout)
        other.deadline = oracle.deadline
        return other

    by_fds, by_join = enforcing([*fds]), enforcing([*fds, *within, Join(tuple(components))])
    for premise in spread:
        statement = premise.statement
        is_fd = isinstance(statement, Independence) and statement.left == statement.right
        enforcer = by_fds if is_fd else by_join
        for goal in as_goals(statement):
            if not enforcer.holds(goal):
                yield premise, enforcer.ask(goal)
                break
