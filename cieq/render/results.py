"""The results of `check`, as pages of a textbook."""

from collections import Counter
from collections.abc import Iterable, Iterator

from cieq.kernel.checker import Verdict
from cieq.kernel.data import Json
from cieq.kernel.statements import Independence, Question, Semantics
from cieq.language import Problem, source
from cieq.render.counterexamples import counterexample_blocks
from cieq.render.document import (
    Block,
    Paragraph,
    Section,
    Step,
    Steps,
    Strong,
    Tone,
    counted,
    listed,
)
from cieq.render.graphs import graphs_of, illustration
from cieq.render.proofs import proof_blocks
from cieq.render.wording import cited, stated
from cieq.result import Result

TONES: dict[str, Tone] = {"implied": "yes", "not-implied": "no", "unknown": "open"}
_MAX_PREMISES = 40
_MAX_PICTURES = 4
_MODELS = {
    Semantics.PROBABILISTIC: "distributions",
    Semantics.RELATIONAL: "relations",
    Semantics.POSITIVE: "positive distributions",
}


def certificate_blocks(problem: Problem, question: Question, certificate: Json) -> list[Block]:
    """A proof or a counter-example on its own. The question has the problem's premises."""
    explain = proof_blocks if certificate["kind"] == "proof" else counterexample_blocks
    return explain(problem, question, certificate)


def premise_blocks(problem: Problem) -> list[Block]:
    """The premises as they were read."""
    shown = enumerate(problem.premises[:_MAX_PREMISES])
    steps = [Step("given", stated(p.statement, problem), cited([i], problem)) for i, p in shown]
    blocks: list[Block] = [Steps(steps) if steps else Paragraph("There are no premises.")]
    if (more := len(problem.premises) - len(steps)) > 0:
        blocks.append(Paragraph(f"… and {counted(more, 'more premise')}."))
    return blocks


def premise_pictures(problem: Problem) -> Iterator[Block]:
    for graph in graphs_of(problem)[:_MAX_PICTURES]:
        yield from illustration(graph, problem.variables.all, problem.hidden)


def problem_section(problem: Problem) -> Section:
    """The premises, with a picture of each graph among them."""
    title = f"Problem {problem.name}" if problem.name else "Premises"
    blocks = [*premise_blocks(problem), *premise_pictures(problem)]
    return Section(title, blocks, problem.file or "")


def result_section(result: Result, *, premises: bool = True) -> Section:
    """One result. It repeats the premises unless they are known, or its proof cites them."""
    problem, blocks = result.problem, list[Block]()
    if result.unexpected:
        keyword = "refute" if result.verdict == Verdict.IMPLIED else "prove"
        says = f"Unexpected: the file says '{keyword}', but the goal is {_words(result.verdict)}."
        blocks.append(Paragraph(Strong(says)))
    if premises and result.verdict != Verdict.IMPLIED:
        blocks += premise_blocks(problem)
    if result.certificate is None:
        blocks.append(
            Paragraph(f"Neither a proof nor a counter-example was found. {result.reason}")
        )
    else:
        blocks += certificate_blocks(problem, result.question, result.certificate)
    line = result.goal.line
    return Section(
        stated(result.goal.statement, problem),
        blocks,
        f"{problem.file}:{line}" if problem.file else f"line {line}" * bool(line),
        f"{result.semantics}: {_words(result.verdict).upper()}",
        TONES[result.verdict],
    )


def _words(verdict: str) -> str:
    return verdict.replace("-", " ")


def report(results: Iterable[Result]) -> Iterator[Block]:
    """Each problem's premises, its results as they come, and a summary."""
    verdicts, unexpected, expected = Counter[str](), list[str](), 0
    problem, earlier = None, dict[str, dict[Semantics, Verdict]]()
    for result in results:
        if result.problem is not problem:
            problem, earlier = result.problem, {}
            yield problem_section(problem)
        section = result_section(result, premises=False)
        yield section._replace(blocks=[*section.blocks, *_disagreement(result, earlier)])
        verdicts[result.verdict] += 1
        expected += result.verdict == result.expected
        unexpected += [section.place] * result.unexpected
    counts = ", ".join(f"{verdicts[v]:,} {_words(v)}" for v in Verdict if verdicts[v])
    met = f" {counted(expected, 'expectation')} met." if expected else ""
    yield Paragraph(f"{counted(verdicts.total(), 'result')}: {counts}.{met}")
    if unexpected:
        places = ", ".join(dict.fromkeys(unexpected))
        yield Paragraph(Strong(f"{counted(len(unexpected), 'unexpected result')}: {places}"))


def _disagreement(result: Result, earlier: dict[str, dict[Semantics, Verdict]]) -> Iterator[Block]:
    goal = result.goal.statement
    key = source(
        goal.normal() if isinstance(goal, Independence) else goal, result.problem.variables
    )
    verdicts = earlier.setdefault(key, {})
    if result.verdict == Verdict.UNKNOWN or result.semantics in verdicts:
        return
    verdicts[result.semantics] = result.verdict
    yes, no = (
        listed(_MODELS[s] for s, verdict in verdicts.items() if verdict == wanted)
        for wanted in (Verdict.IMPLIED, Verdict.NOT_IMPLIED)
    )
    if yes and no:
        lead = "The semantics disagree: this goal follows for "
        yield Paragraph([lead, *yes, ", but not for ", *no, "."])
