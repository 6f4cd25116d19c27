"""A counter-example: what it is, and the place where the goal fails in it."""

from collections.abc import Iterator
from decimal import MIN_EMIN, Context
from fractions import Fraction
from itertools import pairwise

from cieq.kernel import witnesses
from cieq.kernel.checker import read_factors
from cieq.kernel.codes import Linear, XorNetwork
from cieq.kernel.data import Json
from cieq.kernel.separation import open_walk
from cieq.kernel.statements import (
    Dag,
    Graph,
    Independence,
    Join,
    Not,
    Plain,
    Question,
    Semantics,
    members,
    parts,
)
from cieq.kernel.witnesses import Witness
from cieq.language import Problem
from cieq.render.document import Block, Formula, Math, Paragraph, Section, counted, joined, listed
from cieq.render.graphs import illustration
from cieq.render.recipes import NOISE
from cieq.render.tables import TableView
from cieq.render.wording import cited, deniers, named, stated

_MAX_LISTED = 8
_MAX_DIGITS = 12


def counterexample_blocks(problem: Problem, question: Question, certificate: Json) -> list[Block]:
    factors = read_factors(question, certificate)
    data = certificate["factors"] if certificate["kind"] == "product" else [certificate]
    breaks: list[list[Plain]] = [[] for _ in factors]
    for target in question.targets:
        breaks[next(k for k, f in enumerate(factors) if f.violates(target))].append(target)
    shown = [list(_factor(problem, question, *f)) for f in zip(factors, data, breaks, strict=True)]
    blocks: list[Block] = list(_open_paths(problem, question))
    if len(shown) == 1:
        return blocks + shown[0]
    text = (
        f"The counter-example is a product of {counted(len(shown), 'independent factor')}: each"
        " variable takes one value in each. A statement holds in it when it holds in every factor."
    )
    sections = [Section(f"Factor {k}", inner) for k, inner in enumerate(shown, 1)]
    return [*blocks, Paragraph(text), *sections]


def _factor(
    problem: Problem, question: Question, witness: Witness, data: Json, targets: list[Plain]
) -> Iterator[Block]:
    failing = [(target, _failing_part(witness, target)) for target in targets]
    if isinstance(witness, witnesses.Table):
        view = TableView(problem, data, witness)
        reasons = [view.failure(part) for _, part in failing]
        yield from view.blocks()
    elif isinstance(witness, Linear):
        reasons = [_ranks(problem, witness, part) for _, part in failing]
        yield from _linear(problem, witness, question.semantics)
    elif isinstance(witness, XorNetwork):
        reasons = [_zeros(problem, witness, part) for _, part in failing]
        yield from _xor_network(problem, witness)
    yield from _constants(problem, witness.varying)
    if satisfied := list(_satisfied(problem, question)):
        yield Paragraph(satisfied)
    for (target, part), reason in zip(failing, reasons, strict=True):
        denials = deniers(question, target)
        subject = "The goal" if target is question.goal else stated(target, problem)
        why = f", as {cited(denials, problem)} requires" if denials else ""
        piece = [] if part == target else [", since it needs ", stated(part, problem)]
        yield Paragraph([subject, " fails", why, *piece, ": ", *reason])


def _failing_part(witness: Witness, target: Plain) -> Independence | Join:
    pieces = [target] if isinstance(target, Join) else parts(target)
    failing = next(part for part in pieces if witness.violates(part))
    if not isinstance(failing, Independence | Join):
        raise TypeError("a graph is never a goal")
    return failing


def _satisfied(problem: Problem, question: Question) -> Iterator[str]:
    plain = sum(not isinstance(s, Not) for s in question.premises)
    which = "premise" if plain == len(question.premises) else "plain premise"
    sentences: list[list[str]] = []
    if question.semantics == Semantics.POSITIVE:
        sentences.append(["Every combination of values has a probability above 0."])
    if plain:
        every = {1: f"The {which} holds", 2: f"Both {which}s hold"}
        sentences.append([every.get(plain, f"All {plain:,} {which}s hold") + " here."])
    for s in question.alternatives:
        if isinstance(s, Not):
            sentences.append([stated(s.statement, problem), " holds, which the goal denies."])
    yield from joined(sentences, " ")


def _constants(problem: Problem, varying: int) -> Iterator[Block]:
    rest = problem.variables.scope & ~varying
    if rest.bit_count() > _MAX_LISTED or (rest and not varying):
        yield Paragraph(f"{'The other' if varying else 'All'} variables are constant.")
    elif names := listed(named(1 << v, problem) for v in members(rest)):
        yield Paragraph([*names, f" {'are' if len(names) > 1 else 'is'} constant."])


def _open_paths(problem: Problem, question: Question) -> Iterator[Block]:
    goals = [s for s in question.alternatives if not isinstance(s, Not)]
    pieces = [p for goal in goals for p in parts(goal) if isinstance(p, Independence)]
    for i, graph in enumerate(question.premises):
        if not isinstance(graph, Dag | Graph):
            continue
        walks = ((p, walk) for p in pieces if len(walk := open_walk(graph, p) or []) > 1)
        if found := next(walks, None):
            yield Paragraph(list(_open_path(problem, graph, i, *found)))
            yield from illustration(graph, problem.variables.all, problem.hidden, *found)


def _open_path(
    problem: Problem, graph: Dag | Graph, i: int, goal: Independence, walk: list[int]
) -> Iterator[str]:
    def edge(a: int, b: int) -> str:
        return "--" if isinstance(graph, Graph) else "→" if graph.parents[b] >> a & 1 else "←"

    kind = "path" if len(set(walk)) == len(walk) else "walk"
    onward = (f" {edge(a, b)} {named(1 << b, problem)}" for a, b in pairwise(walk))
    yield f"In the {type(graph).__name__.lower()} of {cited([i], problem)}, the {kind} "
    yield from (Math(named(1 << walk[0], problem) + "".join(onward)), " is open")
    if colliders := [named(1 << v, problem) for v in dict.fromkeys(walk) if goal.given >> v & 1]:
        yield f", since the condition holds its collider{'s' * (len(colliders) > 1)}"
        yield from (" ", *listed(colliders)) if len(colliders) <= _MAX_LISTED else ()
    yield "."
    if hidden := [named(1 << v, problem) for v in dict.fromkeys(walk) if problem.hidden >> v & 1]:
        yield from (" ", *listed(hidden))
        yield " are hidden common causes." if len(hidden) > 1 else " is a hidden common cause."


def _linear(problem: Problem, code: Linear, semantics: Semantics) -> Iterator[Block]:
    coordinates = sorted({k for own in code.forms.values() for form in own for k in form})
    letter = next((c for c in "uvwt" if f"{c}1" not in problem.variables.index), "ξ")
    names = {k: f"{letter}{n}" for n, k in enumerate(coordinates, 1)}
    plus = " xor " if code.prime == 2 else " + "
    groups: dict[str, int] = {}
    for v in members(code.varying):
        sums = [
            plus.join(names[k] if a == 1 else f"{a} · {names[k]}" for k, a in form.items())
            for form in code.forms[v]
            if form
        ]
        value = f"({', '.join(sums)})" if len(sums) > 1 else sums[0]
        groups[value] = groups.get(value, 0) | 1 << v
    if not groups:
        return
    every = list(names.values())
    free = Math(", ".join(every if len(every) < 4 else [every[0], "…", every[-1]]))
    values = "0 and 1" if code.prime == 2 else f"the numbers modulo {code.prime}"
    relational = semantics == Semantics.RELATIONAL
    lead = "Take a row for each choice of " if relational else "Draw, independently and uniformly, "
    yield Paragraph([lead, free, f" from {values}, and set"])
    equations = (
        " = ".join([*(named(1 << v, problem) for v in members(same)), value])
        for value, same in groups.items()
    )
    yield _equations(list(equations))


def _equations(equations: list[str]) -> Formula:
    return Formula([[equation + ";" for equation in equations[:-1]] + equations[-1:]])


def _ranks(problem: Problem, code: Linear, statement: Independence | Join) -> list[str]:
    if isinstance(statement, Join):
        return ["the join of its components has rows that these equations do not allow."]
    x, y, z = statement

    def values(mask: int) -> Math:
        rank = code.rank(mask | z) - code.rank(z)
        return Math(
            code.prime**rank if code.prime ** min(rank, 20) < 10**6 else f"{code.prime}^{{{rank}}}"
        )

    condition = named(z, problem) if z.bit_count() == 1 else "the condition"
    text = ["for each value of ", condition, ", "] if z else []
    text += [named(x, problem), " takes ", values(x), " values"]
    if x != y:
        text += [" and ", named(y, problem), " takes ", values(y), ", but only "]
        text += [values(x | y), " of the pairs occur"]
    return [*text, "."]


def _xor_network(problem: Problem, network: XorNetwork) -> Iterator[Block]:
    noise = ["noise"] if network.noise else []
    yield Paragraph(f"{NOISE} {network.noise}:" if noise else "Each coin is a new, fair bit:")
    yield _equations(
        [
            f"{named(1 << v, problem)} = "
            + " xor ".join(
                [*(named(1 << u, problem) for u in members(parents)), *noise] or ["coin"]
            )
            for v, parents in network.parents.items()
        ]
    )


def _zeros(problem: Problem, network: XorNetwork, statement: Independence | Join) -> list[str]:
    if isinstance(statement, Join):
        raise TypeError("a join has no probabilistic reading")
    x, y, z = (side & network.varying for side in statement)

    def chance(mask: int) -> Fraction:
        return Fraction(network.weight_of_zeros(mask | z), network.weight_of_zeros(z))

    def zero(mask: int) -> str:
        if mask.bit_count() > _MAX_LISTED:
            return f"({named(mask, problem)}) = 0"
        return " = ".join([*(named(1 << v, problem) for v in members(mask)), "0"])

    def event(mask: int) -> str:
        return f"P({zero(mask & ~z)})"

    both, product = chance(x | y), chance(x) * chance(y)
    left, right = event(x | y), f"{event(x)} · {event(y)}"
    condition = Math(zero(z)) if z.bit_count() <= _MAX_LISTED else "that the condition is all 0"
    given = ["given ", condition, ", we have "] if z else []
    if max(both.denominator, product.denominator) < 10**_MAX_DIGITS:
        return [*given, Math(f"{left} = {both}"), ", but ", Math(f"{right} = {product}"), "."]
    gap = abs(both - product)
    rounded = Context(prec=2, Emin=MIN_EMIN).divide(gap.numerator, gap.denominator)
    digits, _, exponent = f"{rounded:e}".partition("e")
    about = Math(f"{digits} · 10^{{{int(exponent)}}}")
    return [*given, Math(f"{left} ≠ {right}"), ". The exact difference is about ", about, "."]
