"""Entropy identities: the goal's information, plus terms that are never negative, equals 0."""

from collections.abc import Iterator
from typing import Any

from cieq.kernel.data import Json, field, item, read_independence, read_numbers
from cieq.kernel.rules import follows
from cieq.kernel.statements import Independence, Variables, require, union

Expression = list[tuple[int, int]]  # Σ factor × H(set), as (set, factor)


def information(x: int, y: int, z: int) -> Expression:
    return [(x | z, 1), (y | z, 1), (x | y | z, -1), (z, -1)]


def ingleton(x: int, y: int, z: int, u: int, c: int) -> Expression:
    """I(Z;U|X) + I(Z;U|Y) + I(X;Y) − I(Z;U), all given C."""
    gains = information(z, u, x | c) + information(z, u, y | c) + information(x, y, c)
    return gains + [(s, -factor) for s, factor in information(z, u, c)]


def ingleton_conditions(x: int, y: int, z: int, u: int, c: int) -> Iterator[list[Independence]]:
    """The five pairs of independences that each make `ingleton` non-negative (Studený 2021)."""
    for pair in (
        [(x, y, 0), (x, y, z)],
        [(x, y, z), (y, u, z)],
        [(x, z, u), (x, u, z)],
        [(x, z, u), (z, u, x)],
        [(x, z, u), (y, z, u)],
    ):
        yield [Independence(a, b, given | c) for a, b, given in pair]


def double_markov(a: int, b: int, c: int, w: int) -> tuple[list[Independence], list[Independence]]:
    """What the lemma needs of A, B and C, and what it gives of the new variable W."""
    needs = [Independence(a, b, c), Independence(a, c, b)]
    return needs, [Independence(w, w, b), Independence(w, w, c), Independence(a, b | c, w)]


def check_entropy(
    step: Json, goal: Independence, sources: list[Independence], variables: Variables
) -> None:
    """Auxiliary variables live inside this step, so no other rule ever meets one."""
    facts = list(sources)
    copies: list[tuple[dict[int, int], int]] = []

    def known(s: Independence) -> bool:
        return not s.normal().left or any(follows(s, fact) for fact in facts)

    auxiliary = field(step, "auxiliary", list) if "auxiliary" in step else []
    require(len(auxiliary) <= 100, "there are too many auxiliary lemmas to check")
    for new in auxiliary:
        old = variables
        if field(new, "lemma", str) == "copy":
            originals, over = field(new, "copies", dict), old.mask(new.get("over"))
            variables = Variables([*old.all, *originals])
            copies.append(({variables.mask([k]): old.mask(v) for k, v in originals.items()}, over))
            facts.append(Independence(variables.scope & ~old.scope, old.scope, over))
        else:
            require(new["lemma"] == "double Markov", f"{new['lemma']!r} is not a known lemma")
            variables = Variables([*old.all, field(new, "name", str)])
            a, b, c = map(old.mask, field(new, "sets", list))
            needs, gives = double_markov(a, b, c, variables.scope & ~old.scope)
            require(all(map(known, needs)), "the double Markov lemma lacks a condition")
            facts += gives

    def nonnegative(term: Any) -> Expression:
        if "ingleton" not in term:
            return information(*read_independence(term, variables))
        x, y, z, u, c = map(variables.mask, [*field(term, "ingleton", list), term.get("given", ())])
        theorem = item(list(ingleton_conditions(x, y, z, u, c)), field(term, "theorem", int) - 1)
        require(all(map(known, theorem)), "a conditional Ingleton theorem lacks a condition")
        return ingleton(x, y, z, u, c)

    def zero(term: Any) -> Expression:
        if "copy" not in term:
            statement = read_independence(term, variables)
            require(known(statement), "a term is said to be 0, but no cited step makes it so")
            return information(*statement)
        (original_of, over), s = item(copies, term["copy"]), variables.mask(term.get("entropy"))
        require(not s & ~(union(original_of) | over), "the copy lemma says nothing of this set")
        return [(s, 1), (s & over | union(m for new, m in original_of.items() if new & s), -1)]

    left, right = field(step, "nonnegative", list), field(step, "zero", list)
    multipliers, scale = read_numbers([field(term, "times", str) for term in left + right])
    require(
        min(multipliers[: len(left)], default=0) >= 0, "an inequality has a negative multiplier"
    )
    signed = [scale, *multipliers[: len(left)], *(-times for times in multipliers[len(left) :])]
    expressions = [information(*goal), *map(nonnegative, left), *map(zero, right)]
    total: dict[int, int] = {}
    for times, expression in zip(signed, expressions, strict=True):
        for s, factor in expression:
            total[s] = total.get(s, 0) + times * factor
    total[0] = 0  # H(∅)
    require(not any(total.values()), "the two sides of the identity differ")
