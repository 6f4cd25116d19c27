"""Attribute closure, and the dependency basis of FDs and full MVDs (Beeri 1980)."""

from cieq.kernel.statements import Independence
from cieq.search.task import Search, Task

# If all of `needs` is known then so is `gives`, by the fact.
Rule = tuple[int, int, Independence]


def chain(known: int, wanted: int, rules: list[Rule]) -> Search[tuple[int, list[Rule]]]:
    """What becomes known, up to what is wanted, and just the rules that this took, in order."""
    fired: list[tuple[Rule, int]] = []
    while wanted & ~known and (ready := [rule for rule in rules if not rule[0] & ~known]):
        yield len(rules) / 5
        rules = [rule for rule in rules if rule[0] & ~known]
        for rule in ready:
            fired.append((rule, rule[1] & ~known))
            known |= rule[1]
    used = []
    for rule, new in reversed(fired):
        if new & wanted:
            used.append(rule)
            wanted |= rule[0]
    return known, used[::-1]


def basis_rules(task: Task, x: int) -> list[Rule]:
    """Rules whose closure of Z is all that lies outside x's block in the dependency basis of Z.

    The closure has x itself when Z determines x.
    """
    everything, rules = task.theory.scope | task.goal.scope, []
    for fact in task.theory.facts:
        left, right, given = fact
        if left == right:
            rules.append((given, everything if x & left else left, fact))
        elif left | right | given == everything:
            rules.append((given, right if x & left else left, fact))
    return rules
