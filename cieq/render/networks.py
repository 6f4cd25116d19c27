"""Posteriors and traces of inference, as documents."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from cieq.numbers import fraction_text
from cieq.render.document import Bar, Block, Paragraph, Section, Step, Steps, Table, listed

if TYPE_CHECKING:
    from cieq.networks import Factor, JunctionTree, Plan

_SHORT = 10**15  # fractions with a smaller denominator are shown unasked
_BAR = 20  # characters for a probability of 1
_SHOWN_CELLS = 32  # a trace shows the tables up to this size
_PLACES = 6


def decimal(value: Fraction) -> str:
    """Six places, or six digits when it is tiny. Only 0 and 1 themselves look like 0 and 1."""
    if value.denominator == 1 and value < _SHORT:
        return str(value)
    if not Fraction(1, 1000) <= value < _SHORT:
        # Leading bits suffice, and turning all of a long integer into digits is slow.
        context = Context(20, Emin=MIN_EMIN, Emax=MAX_EMAX)
        shift = 80 - value.numerator.bit_length() + value.denominator.bit_length()
        top = (value.numerator << max(shift, 0)) // (value.denominator << max(-shift, 0))
        return f"{context.multiply(top, context.power(2, -shift)):.{_PLACES - 1}e}"
    units = (2 * 10**_PLACES * value.numerator // value.denominator + 1) // 2
    if value < 1 and units == 10**_PLACES:
        return ">0." + "9" * _PLACES
    return f"{units // 10**_PLACES}.{units % 10**_PLACES:0{_PLACES}}"


def bar(probability: Fraction) -> Bar:
    whole, eighths = divmod(8 * _BAR * probability.numerator // probability.denominator, 8)
    return Bar("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip())


def _fraction(value: Fraction, exact: bool) -> str:
    shown = value.denominator > 1 and (exact or value.denominator < _SHORT)
    return fraction_text(value) if shown or (exact and value >= _SHORT) else ""


@lru_cache(256)  # equal instances repeat long fractions, whose parts are quicker to hash
def _cells(numerator: int, denominator: int, exact: bool) -> tuple[str, ...]:
    p = Fraction(numerator, denominator)
    return decimal(p), bar(p), _fraction(p, exact)


def _assignments(evidence: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {state}" for name, state in evidence.items())


def _table(header: list[str], rows: list[list[str]]) -> Table:
    """The rows end in a fraction, whose column is left out when it is empty."""
    header = [*header, "exactly"] if any(row[-1] for row in rows) else header
    return Table(header, [row[: len(header)] for row in rows], prose=range(len(header)))


def _distribution(
    names: Sequence[str],
    rows: Iterable[tuple[Sequence[str], Fraction]],
    evidence: Mapping[str, str],
    exact: bool,
) -> Section:
    condition = _assignments(evidence)
    condition = f" | {condition if len(condition) < 60 else 'evidence'}" if condition else ""
    cells = [[*states, *_cells(p.numerator, p.denominator, exact)] for states, p in rows]
    table = _table([*names, "probability", ""], cells)
    return Section(f"P({', '.join(names)}{condition})", [table])


def posterior_blocks(
    posteriors: Mapping[str, Mapping[str, Fraction]],
    evidence: Mapping[str, str],
    exact: bool = False,
) -> list[Block]:
    return [
        _distribution([name], (([state], p) for state, p in posterior.items()), evidence, exact)
        for name, posterior in posteriors.items()
    ]


def joint_blocks(joint: "Factor", evidence: Mapping[str, str], exact: bool = False) -> list[Block]:
    return [_distribution(joint.variables, joint.items(), evidence, exact)]


def evidence_blocks(
    evidence: Mapping[str, str], probability: Fraction, exact: bool = False
) -> list[Block]:
    if not evidence:
        return []
    fraction, rounded = _fraction(probability, exact), decimal(probability)
    sign = "= " if probability == 1 else "" if rounded.startswith(">") else "≈ "
    return [
        Paragraph(f"P({_assignments(evidence)}) {fraction and f'= {fraction} '}{sign}{rounded}")
    ]


def factor_blocks(factor: "Factor", exact: bool = False) -> list[Block]:
    """A factor's table, or only its size when it is long."""
    if factor.numerators.size > _SHOWN_CELLS:
        return [Paragraph(f"({factor.numerators.size:,} cells)")]
    rows = [[*states, decimal(value), _fraction(value, exact)] for states, value in factor.items()]
    return [_table([*factor.variables, "weight"], rows)]


def elimination_blocks(plan: "Plan", exact: bool = False) -> list[Block]:
    """Each step of variable elimination, with its result."""
    tables = plan.tables()
    names = [f"f{at + 1}({', '.join(table.variables)})" for at, table in enumerate(tables)]
    origins = []
    for name, factor in zip(names, plan.factors, strict=False):
        fixed = _assignments({v: plan.evidence[v] for v in factor.states if v in plan.evidence})
        origin = f"the table on {', '.join(factor.variables)}" + (fixed and f", at {fixed}")
        origins.append([name, origin])
    steps = []
    for k, (inputs, eliminated, _) in enumerate(plan.steps):
        at = len(plan.factors) + k
        product = " · ".join(names[i] for i in inputs) or "1"
        reason = "multiply what is left" if eliminated is None else f"eliminate {eliminated}"
        formula = f"{names[at]} = {'' if eliminated is None else 'Σ '}{product}"
        steps.append(Step(f"{k + 1}.", formula, reason, factor_blocks(tables[at], exact)))
    return [
        Section(
            "The tables that matter",
            [Table(["name", "origin"], origins, prose=(0, 1))] if origins else [],
        ),
        Section("Variable elimination", [Steps(steps)]),
    ]


def propagation_blocks(
    tree: "JunctionTree", evidence: Mapping[str, str], exact: bool = False
) -> list[Block]:
    """The junction tree, and each of Shafer–Shenoy's messages."""
    fill_ins = [f"{a} – {b}" for a, b in tree.fill_ins]
    parents = {c: [f"C{p + 1}", ", ".join(separator)] for c, p, separator in tree.edges}
    cliques = [
        [f"C{at + 1}", ", ".join(clique), *parents.get(at, ["", ""])]
        for at, clique in enumerate(tree.cliques)
    ]
    structure: list[Block] = [
        Paragraph(["Elimination order: ", ", ".join(tree.order), "."]),
        Paragraph(["Fill-in edges: ", *listed(fill_ins or ["none"]), "."]),
        Table(["clique", "variables", "parent", "separator"], cliques, prose=range(4)),
    ]
    steps = [
        Step(f"{k + 1}.", f"C{sender + 1} → C{receiver + 1}", "", factor_blocks(table, exact))
        for k, (sender, receiver, table) in enumerate(tree.messages(evidence))
    ]
    messages = [Section("Messages", [Steps(steps)])] if steps else []
    return [Section("Junction tree", structure), *messages]
