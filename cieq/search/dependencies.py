"""Attribute closure, and the dependency basis of FDs and full MVDs (Beeri 1980)."""

from collections import deque

from cieq.kernel.statements import Independence, members
from cieq.search.task import Search, Task

_BATCH = 256  # rules between two pauses

# If all of `needs` is known then so is `gives`, by the fact.
Rule = tuple[int, int, Independence]


def chain(known: int, wanted: int, rules: list[Rule]) -> Search[tuple[int, list[Rule]]]:
    """What becomes known, up to what is wanted, and just the rules that this took, in order."""
    fired: list[tuple[Rule, int]] = []
    waiting: dict[int, list[Rule]] = {}  # each rule is under one variable that it still needs
    watched, queue = 0, deque(rules)
    while queue and wanted & ~known:
        yield min(len(queue), _BATCH)
        for rule in [queue.popleft() for _ in range(min(len(queue), _BATCH))]:
            if missing := rule[0] & ~known:
                waiting.setdefault(missing.bit_length() - 1, []).append(rule)
                watched |= 1 << missing.bit_length() - 1
            elif new := rule[1] & ~known:
                fired.append((rule, new))
                known |= new
                for v in members(new & watched):
                    queue += waiting.pop(v)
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
