"""An atlas as a short report."""

from collections.abc import Iterator, Sequence

from cieq.explore.findings import Atlas, Finding, Irreducible
from cieq.kernel.checker import Verdict
from cieq.kernel.statements import Semantics
from cieq.render import text
from cieq.render.document import (
    Block,
    Paragraph,
    Section,
    Table,
    Text,
    counted,
    joined,
    listed,
)
from cieq.render.wording import stated

_MAX_LISTED = 40
DIRECTIONS = {
    Semantics.PROBABILISTIC: "implied for distributions, not for relations",
    Semantics.RELATIONAL: "implied for relations, not for distributions",
}


def atlas_text(atlas: Atlas) -> str:
    return text.write(atlas_blocks(atlas))


def title(atlas: Atlas) -> str:
    return f"Independence structures on {len(atlas.ground.variables.all)} variables"


def count_blocks(atlas: Atlas) -> list[Block]:
    rows = [
        [name.replace("-", " "), *(f"{n:,}" for n in count)] for name, count in atlas.counts.items()
    ]
    covered = (
        "Every structure is counted."
        if atlas.complete
        else f"This is a part of them: the closures of the premises that {atlas.options} picks."
    )
    return [
        Table(["", "structures", "types", "undecided"], rows, prose=[0]),
        Paragraph(
            f"{covered} A type is a structure up to renaming. The counts rest on"
            f" {counted(atlas.certificates, 'certificate')} that the kernel accepted."
        ),
    ]


def number(finding: Finding) -> str:
    return str(finding.problem.name).rpartition("-")[2]


def claim(finding: Finding) -> list[str]:
    problem = finding.problem
    premises = joined(([stated(p.statement, problem)] for p in problem.premises), ";  ")
    return [*premises, "  ⇒  ", stated(problem.goals[0].statement, problem)]


def holds_where(finding: Finding) -> str:
    proved, unknown = (finding.under(verdict) for verdict in (Verdict.IMPLIED, Verdict.UNKNOWN))
    if len(proved) == len(finding.results) > 1:
        return "both" if len(proved) == 2 else "all three"
    where = "".join(listed(proved)) + " only" * (not unknown and len(finding.results) > 1)
    return ", ".join(filter(None, [where, *(f"{semantics} unknown" for semantics in unknown)]))


def diverging(atlas: Atlas, semantics: Semantics) -> list[Finding]:
    """The divergences whose goal this semantics implies."""
    other = next(s for s in DIRECTIONS if s != semantics)
    return [f for f in atlas.divergences if other in f.under(Verdict.NOT_IMPLIED)]


def size(witness: Irreducible) -> str:
    table = witness.table
    values = " × ".join(str(len(table.marginal(1 << v))) for v in range(table.width))
    holding = counted(witness.structure.bit_count(), "statement")
    return f"{counted(len(table.rows), 'row')} on {values} values, satisfying {holding}"


def _list(findings: Sequence[Finding], *, where: bool = True) -> Iterator[Block]:
    shown = findings[:_MAX_LISTED]
    rows: list[list[Text]] = [[number(f), *[holds_where(f)] * where, claim(f)] for f in shown]
    yield Table(["", *["holds in"] * where, "premises  ⇒  goal"], rows, prose=[1, 2])
    if more := len(findings) - len(shown):
        yield Paragraph(f"… and {more:,} more, which --output, --html and --json list.")


def atlas_blocks(atlas: Atlas) -> Iterator[Block]:
    yield Section(title(atlas), count_blocks(atlas))
    sizes: list[Block] = []
    for semantics, own in atlas.witnesses.items():
        renamed = atlas.ground.count(witness.structure for witness in own)
        rows = sorted(len(witness.table.rows) for witness in own)
        span = f", of {rows[0]} to {rows[-1]} rows" if len(set(rows)) > 1 else ""
        tables = f"{counted(len(own), 'table')}{span}"
        sizes.append(Paragraph(f"{semantics}: {tables}; {renamed:,} structures by renaming"))
    yield Section(f"Irreducible witnesses{'' if atlas.complete else ', among those found'}", sizes)
    heading = "Rules beyond the semigraphoid ones"
    yield Section(heading, list(_list(atlas.rules)) if atlas.rules else [Paragraph("None.")])
    for semantics, direction in DIRECTIONS.items() if "both" in atlas.counts else ():
        found = diverging(atlas, semantics)
        blocks = list(_list(found, where=False)) if found else [Paragraph("None.")]
        if found and semantics == Semantics.PROBABILISTIC:
            certified = sum(
                f.unobtainable is not None and bool(f.unobtainable.certificate) for f in found
            )
            says = "no weights on the rows of the counter-example satisfy the premises"
            blocks.append(
                Paragraph(f"Theorem 10, certified for {certified} of {len(found)}: {says}.")
            )
        elif found:
            blocks.append(Paragraph("Theorem 10 says nothing in this direction."))
        yield Section(f"Minimal divergences: {direction}", blocks)
    if atlas.unknown:
        hint = Paragraph("A larger --timeout may settle them.")
        yield Section("Undecided questions", [*_list(atlas.unknown), hint])
