"""Blocks for the objects that only a notebook shows, or that it shows more fully."""

from collections.abc import Iterator, Mapping, Sized
from fractions import Fraction
from itertools import islice
from math import prod
from typing import TYPE_CHECKING, Any

from cieq import api
from cieq.errors import InputError
from cieq.kernel.statements import Dag
from cieq.language import Goal, Premise, Problem
from cieq.language.objects import NamedStatement
from cieq.notebook.display import MAX_ITEMS, items
from cieq.render import networks, pictures, results
from cieq.render.document import Block, Math, Paragraph, Section, Step, Steps, counted, joined
from cieq.render.graphs import illustration, tree_picture
from cieq.render.wording import stated
from cieq.result import Result

if TYPE_CHECKING:
    from cieq.explore.designs import ModelDesign
    from cieq.networks import Factor, JunctionTree, Network, Plan
    from cieq.networks.kinds import Conversion
    from cieq.notebook.exercises import Feedback
    from cieq.relations import Satisfaction
    from cieq.render.drawing import Drawing

_MAX_CELLS = 100_000  # in all the tables of a plan that is worked out unasked


def _rest(values: Sized) -> Iterator[Block]:
    if (more := len(values) - MAX_ITEMS) > 0:
        yield Paragraph(f"… and {more:,} more.")


def several(values: list[Any]) -> Iterator[Block]:
    if not all(isinstance(value, Result) for value in values):
        yield from (*items(values), *_rest(values))
        return
    blocks = list(results.report(values))
    sections = [block for block in blocks if isinstance(block, Section)]
    # The summary at the end is of all the results, shown or not.
    yield from (*sections[:MAX_ITEMS], *_rest(sections), *blocks[len(sections) :])


def statement(named: NamedStatement) -> Iterator[Block]:
    problem = named.problem
    yield Paragraph(stated(named.form, problem))
    yield from results.premise_pictures(problem)


def written(item: Premise | Goal) -> Iterator[Block]:
    try:
        yield from statement(api.statement(item))
    except InputError:  # its text means nothing away from its problem
        yield Paragraph(item.text)


def problem(problem: Problem) -> Section:
    section = results.problem_section(problem)
    steps = [
        Step("goal", stated(goal.statement, problem), ", ".join(goal.semantics))
        for goal in problem.goals[:MAX_ITEMS]
    ]
    goals = [Steps(steps), *_rest(problem.goals)] if steps else []
    return section._replace(blocks=[*section.blocks, *goals])


def satisfaction(answer: "Satisfaction") -> Section:
    from cieq.render.relations import relation_blocks, satisfaction_section

    failing = set(answer.rows[:MAX_ITEMS])
    marked = [i for i, row in enumerate(answer.relation.rows) if row in failing]
    section = satisfaction_section(answer)
    table = relation_blocks(answer.relation, marked=marked) if marked else []
    return section._replace(blocks=[*table, *section.blocks])


def network(network: "Network") -> Iterator[Block]:
    kind = "Bayesian" if isinstance(network.graph, Dag) else "Markov"
    title = f"{kind} network {network.name}".strip()
    yield Paragraph(f"{title}: {counted(len(network.states), 'variable')}.")
    drawn: list[Block] = [*illustration(network.graph, network.variables)]
    yield from drawn or [Paragraph("It is too large to show here. cieq.draw shows its graph.")]


def conversion(conversion: "Conversion[Network]") -> Iterator[Block]:
    yield from network(conversion.network)
    lost = [
        [Math(api.statement(text, conversion.network.variables))]
        for text in conversion.lost[:MAX_ITEMS]
    ]
    yield Paragraph(["No longer shown: ", *joined(lost, "; "), "."] if lost else "Nothing is lost.")
    yield from _rest(conversion.lost)


def factor(factor: "Factor") -> list[Block]:
    if not factor.variables or factor.numerators.size > 2 * MAX_ITEMS or factor.total() != 1:
        return networks.factor_blocks(factor)
    return _untitled(networks.joint_blocks(factor, {}))


def _untitled(sections: list[Block]) -> list[Block]:
    """A table does not know the evidence that it was made with, so it has no "P(…)" above it."""
    return [block for s in sections if isinstance(s, Section) for block in s.blocks]


def posterior(posterior: Mapping[str, Fraction]) -> list[Block]:
    return marginals({"state": posterior})


def marginals(posteriors: Mapping[Any, Mapping[str, Fraction]]) -> list[Block]:
    shown = {str(name): own for name, own in islice(posteriors.items(), MAX_ITEMS)}
    return [*_untitled(networks.posterior_blocks(shown, {})), *_rest(posteriors)]


def plan(plan: "Plan") -> list[Block]:
    sizes = {v: len(own) for factor in plan.factors for v, own in factor.states.items()}
    cells = sum(prod(sizes[v] for v in step.variables) for step in plan.steps)
    if cells > _MAX_CELLS or len(plan.steps) > 2 * MAX_ITEMS:
        return [Paragraph(f"A plan of {len(plan.steps):,} steps and {cells:,} cells.")]
    return networks.elimination_blocks(plan)


def junction_tree(tree: "JunctionTree") -> Iterator[Block]:
    fill_ins = ", ".join(f"{a} – {b}" for a, b in tree.fill_ins[:MAX_ITEMS]) or "none"
    fill_ins += ", …" * (len(tree.fill_ins) > MAX_ITEMS)
    yield Paragraph(
        f"Junction tree of {counted(len(tree.cliques), 'clique')}. Fill-in edges: {fill_ins}."
    )
    if len(tree.cliques) <= MAX_ITEMS:
        yield tree_picture(tree)


def model_design(design: "ModelDesign") -> Iterator[Block]:
    from cieq.render.designs import design_blocks

    yield from illustration(design.imap.goal.statement, design.problem.variables.all)  # type: ignore[arg-type]
    yield from design_blocks(design)


def drawing(drawing: "Drawing") -> Block:
    return drawing.picture if pictures.can_draw() else Paragraph(pictures.MISSING)


def feedback(feedback: "Feedback") -> Section:
    verdict, tone = feedback.outcome
    return Section("", [Paragraph(feedback.remark), *items(feedback.evidence)], "", verdict, tone)
