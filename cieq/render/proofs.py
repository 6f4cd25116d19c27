"""A proof as numbered steps that cite the user's own lines."""

from collections.abc import Iterator

from cieq.kernel.checker import conclusions, proves
from cieq.kernel.data import Json
from cieq.kernel.statements import Dag, Graph, Independence, Or, Plain, Question
from cieq.language import Problem
from cieq.render.document import Block, Paragraph, Step, Steps, joined, numbered
from cieq.render.graphs import illustration
from cieq.render.identities import identity_blocks
from cieq.render.tableaux import chase_blocks
from cieq.render.wording import cited, deniers, stated

_MAX_QUOTED = 3  # more unneeded premises than this are named by their lines alone


def proof_blocks(problem: Problem, question: Question, certificate: Json) -> list[Block]:
    steps = certificate["steps"]
    proved = conclusions(question, steps)
    target = next(s for s in question.targets if proves(proved, s))
    shown, oriented = list[Step](), list[Plain]()
    for k, (step, statement) in enumerate(zip(steps, proved, strict=True)):
        sources = {i + 1: proved[i] for i in step.get("from", ())}
        details: list[Block] = []
        if step["rule"] == "entropy":
            details = identity_blocks(problem, step, sources)
        elif step["rule"] == "chase":
            details = chase_blocks(problem, step, proved)
        if step["rule"] not in ("given", "assumed"):
            earlier = [oriented[i] for i in step["from"]]
            statement = target if _same(statement, target) else _facing(statement, earlier)
        oriented.append(statement)
        reason = _reason(problem, step, list(sources.values()))
        shown.append(Step(f"{k + 1}.", stated(statement, problem), reason, details))
    used = {step["premise"] for step in steps if step["rule"] == "given"}
    denied = deniers(question, target)
    return [
        Steps(shown),
        *_separation_picture(problem, steps, proved),
        *_conclusion(problem, question, steps, proved, target, denied),
        *_unneeded(problem, used.union(denied)),
    ]


def _separation_picture(
    problem: Problem, steps: list[Json], proved: list[Plain]
) -> Iterator[Block]:
    """The graph with the condition shaded, when the proof reads just one statement off a graph."""
    pairs = zip(steps, proved, strict=True)
    match [(proved[step["from"][0]], s) for step, s in pairs if step["rule"] == "separation"]:
        case [(Dag() | Graph() as graph, Independence() as separated)]:
            yield from illustration(graph, problem.variables.all, problem.hidden, separated)


def _same(a: Plain, b: Plain) -> bool:
    return isinstance(a, Independence) and isinstance(b, Independence) and a.normal() == b.normal()


def _facing(statement: Plain, sources: list[Plain]) -> Plain:
    """The statement, with its sides in the order that they have in the steps that it cites."""
    if not isinstance(statement, Independence):
        return statement
    x, y, z = statement
    earlier = [s for s in sources if isinstance(s, Independence)]

    def agreement(left: int, right: int) -> int:
        return sum(bool(left & s.left) + bool(right & s.right) for s in earlier)

    return statement if agreement(x, y) >= agreement(y, x) else Independence(y, x, z)


def _reason(problem: Problem, step: Json, sources: list[Plain]) -> str:
    rule = step["rule"]
    if rule == "given":
        return f"given, {cited([step['premise']], problem)}"
    if rule == "assumed":
        return "assumed, since the goal holds otherwise"
    if rule == "separation" and isinstance(sources[0], Dag):
        rule = "d-separation"
    if rule == "four-cycle":
        rule = f"four-cycle theorem {step['theorem']}"
    rule = "entropy identity" if rule == "entropy" else rule
    return f"{rule}, {numbered(i + 1 for i in step['from'])}" if step["from"] else rule


def _conclusion(
    problem: Problem,
    question: Question,
    steps: list[Json],
    proved: list[Plain],
    target: Plain,
    denied: list[int],
) -> Iterator[Block]:
    reached = stated(target, problem)
    if denied and any(step["rule"] == "assumed" for step in steps):
        denial = f", which {cited(denied, problem)} denies. So the assumption fails."
        yield Paragraph(["This proves ", reached, denial])
    elif denied:
        yield Paragraph(
            [
                "The premises contradict each other: this proves ",
                reached,
                f", which {cited(denied, problem)} denies. Nothing satisfies them all, so they"
                " imply any goal.",
            ]
        )
    elif isinstance(question.goal, Or):
        yield Paragraph(["This proves ", reached, ", which is one of the goal's alternatives."])
    elif not any(s == target or _same(s, target) for s in proved):
        yield Paragraph(["By definition, these statements are ", reached, "."])
    elif steps and steps[-1]["rule"] in ("given", "assumed") and proved[-1] != target:
        yield Paragraph(["This is the goal, written another way."])


def _unneeded(problem: Problem, used: set[int]) -> Iterator[Block]:
    spare = [i for i in range(len(problem.premises)) if i not in used]
    if len(spare) > _MAX_QUOTED:
        yield Paragraph(f"Not needed: {cited(spare, problem)}.")
    elif spare:
        quoted = (
            (stated(problem.premises[i].statement, problem), f" ({cited([i], problem)})")
            for i in spare
        )
        yield Paragraph(["Not needed: ", *joined(quoted, "; "), "."])
