"""Derivations for FDs and full MVDs, in polynomial time."""

from cieq.kernel.statements import Independence
from cieq.search.dependencies import basis_rules, chain
from cieq.search.proofs import Step, contract, weaken
from cieq.search.task import Search, Task


def armstrong(task: Task) -> Search[Step | None]:
    """The condition determines a side of the goal, by the FDs alone."""
    if not isinstance(goal := task.goal, Independence) or not task.theory.fds:
        return None
    z, facts = goal.given, task.theory.facts
    for side in dict.fromkeys(goal[:2]):
        known, used = yield from chain(z, side, [(s.given, s.left, s) for s in task.theory.fds])
        if side & ~known:
            continue
        wanted = [side]  # after each rule, what the later ones and the goal still need
        for needs, _, _ in used[:0:-1]:
            wanted.append(wanted[-1] | needs)
        step, have = None, 0
        for (needs, gives, fd), keep in zip(used, reversed(wanted), strict=True):
            have = (have | gives) & keep & ~z
            if step:
                rule = "union" if needs == z else "transitivity"
                step = Step(rule, Independence(have, have, z), step, weaken(facts[fd], fd))
            else:
                have = gives & ~z if needs == z else have
                step = weaken(facts[fd], Independence(have, have, z))
        return step and weaken(step, goal)
    return None


def dependency_basis(task: Task) -> Search[Step | None]:
    """Cut each variable of the smaller side off from the other side, one premise at a time."""
    if not isinstance(goal := task.goal, Independence):
        return None
    left, right, z = goal
    if left.bit_count() > right.bit_count():
        left, right = right, left
    everything = (task.theory.scope | goal.scope) & ~z
    step = trivial = Step("trivial", Independence(0, 0))
    cut, rest = 0, everything  # `step` entails cut ⊥ rest | Z
    while left & ~cut:
        x = left & ~cut & -(left & ~cut)
        yield len(task.theory.facts) / 2
        known, used = yield from chain(z, right, basis_rules(task, x))
        if right & ~known:
            return None
        own, block, outside = trivial, everything, 0  # `own` entails block ⊥ outside | Z
        for _, gives, fact in used:
            block &= fact.left if gives & x else ~gives
            own = contract(own, task.theory.facts[fact], block, outside, gives & ~z, z)
            outside |= gives & ~z
        rest &= outside
        step = contract(step, own, rest, cut, block, z)
        cut |= block
    return weaken(step, goal)
