"""Proofs under construction: steps that point at their sources."""

from collections.abc import Callable

from cieq.kernel.data import Json, write_statement
from cieq.kernel.rules import coalescence, follows
from cieq.kernel.statements import Independence, Plain, Variables

_WEAKENINGS = frozenset({"decomposition", "weak union", "augmentation", "replication"})


class Step:
    """`detail` gives the keys that the rule needs beside the statement and its sources."""

    __slots__ = ("detail", "rule", "sources", "statement")

    def __init__(
        self,
        rule: str,
        statement: Plain,
        *sources: "Step",
        detail: Callable[[Variables], Json] | None = None,
    ) -> None:
        self.rule, self.statement, self.sources, self.detail = rule, statement, sources, detail


# A statement in normal form, with a step from which it follows by `weaken`.
Facts = dict[Independence, Step]


def entails(strong: Independence, weak: Independence) -> bool:
    """Whether `weaken` leads from one statement to the other."""
    x, y, z = strong
    determined = x & y | weak.given
    by_fd = not z & ~weak.given and not (weak.left & ~determined and weak.right & ~determined)
    return by_fd or follows(weak, strong)


def weaken(step: Step, wanted: Independence) -> Step:
    """Derive a statement that the step entails, in as few steps as the rules allow."""
    a, b, c = normal = wanted.normal()
    if not a:
        return Step("trivial", wanted)
    while True:
        if not isinstance(step.statement, Independence):
            return Step("separation", wanted, step)
        x, y, z = have = step.statement.normal()
        if have == normal:
            return step
        if step.rule not in _WEAKENINGS and step.rule != "separation":
            break
        step = step.sources[0]
    if x == y or (a == b and c == z) or not follows(normal, have):
        side = b if a & ~(x & y) else a
        if x != y:
            step = _overlap(step, Independence(side, side, z))
        if c != z:
            step = Step("augmentation", wanted if a == b else Independence(side, side, c), step)
        if a != b:
            return Step("replication", wanted, step)
        return step if step.statement == wanted else Step("decomposition", wanted, step)
    if c == z:
        return Step("decomposition", wanted, step)
    if have.scope != normal.scope:
        if wanted.left & ~(x | c) or wanted.right & ~(y | c):
            x, y = y, x
        kept = Independence(x & (wanted.left | c), y & (wanted.right | c), z)
        step = Step("decomposition", kept, step)
    return Step("weak union", wanted, step)


def _overlap(step: Step, fd: Independence) -> Step:
    """The FD within a statement whose sides overlap, as a textbook would derive it."""
    if step.rule == "contraction":
        mvd, source = step.sources
        while source.rule in _WEAKENINGS:
            source = source.sources[0]
        for first in (*mvd.sources, mvd) if mvd.rule in _WEAKENINGS else (mvd,):
            cited = [
                s.statement.normal()
                for s in (first, source)
                if isinstance(s.statement, Independence)
            ]
            if len(cited) == 2 and coalescence(fd, *cited):
                return Step("coalescence", fd, first, source)
    return Step("decomposition", fd, step)


def contract(first: Step, second: Step, x: int, y: int, w: int, z: int) -> Step:
    """X ⊥ Y, W | Z, where the steps entail X ⊥ Y | Z and X ⊥ W | Z, Y."""
    both = Independence(x, y | w, z)
    if not y or not w & ~y:
        return weaken(first if y else second, both)
    before = weaken(first, Independence(x, y, z))
    if not x & ~y:
        return weaken(before, both)
    after = weaken(second, Independence(x & ~y, w & ~y, z | y))
    return Step("contraction", both, before, after)


def intersect(first: Step, second: Step, x: int, y: int, w: int, z: int) -> Step:
    """X ⊥ Y, W | Z, where the steps entail X ⊥ Y | Z, W and X ⊥ W | Z, Y."""
    sources = weaken(first, Independence(x, y, z | w)), weaken(second, Independence(x, w, z | y))
    return Step("intersection", Independence(x, y | w, z), *sources)


def as_asked(step: Step, goal: Plain) -> Step:
    """The same step, ending with the sides in the order of the goal."""
    if not isinstance(goal, Independence) or step.statement == goal:
        return step
    if step.rule in ("given", "assumed"):
        return Step("symmetry", goal, step)
    return Step(step.rule, goal, *step.sources, detail=step.detail)


def write_proof(ends: list[Step], variables: Variables) -> Json:
    """The certificate with these last steps. Each statement is proved once, and only if used."""
    steps: list[Json] = []
    numbers: dict[Plain, int] = {}
    stack = [(end, False) for end in reversed(ends)]
    while stack:
        step, ready = stack.pop()
        if step.statement in numbers:
            continue
        if not ready and step.sources:
            stack.append((step, True))
            stack += [(source, False) for source in reversed(step.sources)]
            continue
        data: Json = {"rule": step.rule}
        if step.rule not in ("given", "assumed"):
            data["statement"] = write_statement(step.statement, variables)
            data["from"] = [numbers[source.statement] for source in step.sources]
        if step.detail:
            data |= step.detail(variables)
        numbers[step.statement] = len(steps)
        steps.append(data)
    return {"kind": "proof", "steps": _used(steps, {numbers[end.statement] for end in ends})}


def _used(steps: list[Json], needed: set[int]) -> list[Json]:
    """A detour that came back to an earlier statement leaves steps that nothing cites."""
    for number in reversed(range(len(steps))):
        if number in needed:
            needed.update(steps[number].get("from", ()))
    if len(needed) == len(steps):
        return steps
    renumbered = {old: new for new, old in enumerate(sorted(needed))}
    kept = [steps[old] for old in renumbered]
    return [s | {"from": [renumbered[i] for i in s["from"]]} if "from" in s else s for s in kept]
