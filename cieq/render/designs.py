"""Designs of schemas and of models, for people to read."""

from collections.abc import Iterator, Sequence

from cieq.explore.designs import ModelDesign, Names, SchemaDesign
from cieq.kernel.statements import Semantics
from cieq.language import Problem, spell
from cieq.render import text
from cieq.render.document import (
    Block,
    Math,
    Paragraph,
    Section,
    Step,
    Steps,
    Strong,
    counted,
    listed,
)
from cieq.render.theories import label, premise_list, proof_section, undecided_section, whole_table
from cieq.render.wording import named

_ANSWERS = {True: "yes", False: "no", None: "undecided"}


def describe(design: SchemaDesign | ModelDesign) -> str:
    return text.write(design_blocks(design))


def design_blocks(design: SchemaDesign | ModelDesign, *, proofs: bool = False) -> Iterator[Block]:
    if isinstance(design, SchemaDesign):
        yield from _schema(design)
        proof, semantics = design.lossless, Semantics.RELATIONAL
    else:
        yield from _model(design)
        proof, semantics = design.imap, design.imap.semantics
    if proofs and proof is not None:
        yield proof_section(proof)
    if design.armstrong is not None and design.armstrong.certificate:
        kind = "EMVDs" if semantics == Semantics.RELATIONAL else "independences"
        says = Paragraph(f"Exactly the implied FDs and {kind} hold here.")
        yield Section("Armstrong table", [whole_table(design.armstrong), says])
    else:
        yield Section(
            "Armstrong table", [Paragraph("None of reasonable size was found. See --max-rows.")]
        )
    _, undecided, cut_short = design.evidence
    if undecided:
        yield undecided_section(undecided)
    if cut_short:
        yield Paragraph(
            Strong(f"Cut short: {'; '.join(cut_short)}. See --max-seconds and --limit.")
        )


def _set(names: Names, problem: Problem) -> Math:
    return Math(f"{{{named(problem.variables.mask(names), problem) if names else ''}}}")


def _sets(sets: Sequence[Names], problem: Problem) -> Steps:
    return Steps([Step("•", _set(names, problem)) for names in sets])


def _schema(design: SchemaDesign) -> Iterator[Block]:
    problem = design.problem
    size = counted(len(problem.variables.all), "attribute")
    yield Section(
        f"Keys of a schema with {size}", [_sets(design.keys, problem)], label(problem), "relational"
    )
    if design.closures:
        closures = [
            Step("•", [_set(given, problem), "⁺ = ", _set(closed, problem)])
            for given, closed in design.closures.items()
        ]
        yield Section("Attribute closures", [Steps(closures)])
    reasons = {
        "2NF": "The left side is part of a key, and the right side is in no key:",
        "3NF": "The left side is no superkey, and the right side is in no key:",
        "BCNF": "The left side is no superkey:",
        "4NF": "The left side of an MVD is no superkey:",
    }
    forms = []
    for form, violations in design.violations.items():
        details: list[Block] = []
        if form == "4NF" and design.violations["BCNF"]:
            details.append(Paragraph("What violates BCNF violates 4NF too."))
            violations = violations[len(design.violations["BCNF"]) :]
        if violations:
            details += [Paragraph(reasons[form]), premise_list(violations, problem)]
        forms.append(Step(f"{form}:", _ANSWERS[design.satisfies[form]], "", details))
    yield Section("Normal forms", [Steps(forms)])
    yield Section(f"Decomposition into {design.form}", list(_decomposition(design)))


def _decomposition(design: SchemaDesign) -> Iterator[Block]:
    complete = design.evidence.complete
    if design.lossless is None:
        yield Paragraph("None is needed." if design.satisfies[design.form] else "None was found.")
        return
    yield _sets(design.components, design.problem)
    yield Paragraph("The join is lossless, by a proof that the kernel accepted.")
    if not complete:
        yield Paragraph(f"It is not certain that each component is in {design.form}.")
    if design.lost:
        yield from (Paragraph("Not preserved:"), premise_list(design.lost, design.problem))
    elif complete:
        yield Paragraph("Every dependency is preserved.")


def _model(design: ModelDesign) -> Iterator[Block]:
    problem, complete = design.problem, design.evidence.complete
    nodes = [
        Step(
            "•",
            Math(spell(node)),
            ["parents: ", *listed(map(spell, parents), ", ")] if parents else "no parents",
        )
        for node, parents in design.parents.items()
    ]
    blocks: list[Block] = [Steps(nodes), Paragraph(["As a premise: ", design.imap.goal.text])]
    if design.perfect:
        title = "Perfect map"
        blocks.append(Paragraph("Its separations are exactly the statements that follow."))
    else:
        title = "Minimal I-map" if complete else "I-map"
        others = {
            True: "A perfect map exists, in another order.",
            False: "No DAG is a perfect map.",
            None: "It is undecided whether some DAG is a perfect map.",
        }
        says = (
            f"All its separations follow. {others[design.perfect_map_exists]} It fails to capture:"
        )
        blocks += [Paragraph(says), premise_list(design.uncaptured, problem)]
    yield Section(title, blocks, label(problem), design.imap.semantics)
