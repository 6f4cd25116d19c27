"""Findings on tables, as documents."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from cieq.kernel.statements import Independence, Semantics
from cieq.language import show, show_set
from cieq.numbers import fraction_text
from cieq.render import text
from cieq.render.document import Block, Formula, Math, Paragraph, Section, Table, counted

if TYPE_CHECKING:
    from cieq.sql import Evidence, Finding

EXACT = "This is an exact check of these rows, not a statistical test."
_LONG = 60


def describe_finding(finding: "Finding") -> str:
    return text.write([finding_section(finding)])


def finding_section(finding: "Finding") -> Section:
    claim = finding.claim
    verdicts = {
        Semantics.RELATIONAL: finding.relational,
        Semantics.PROBABILISTIC: finding.probabilistic,
    }
    words = {s: "holds" if v else "fails" for s, v in verdicts.items() if v is not None}
    deciding = ", ".join(f"{s}: {words[s].upper()}" for s in claim.semantics)
    others = "".join(f" ({s}: {word})" for s, word in words.items() if s not in claim.semantics)
    blocks: list[Block] = [Paragraph(" ".join(_census(finding)))]
    order = sorted(finding.evidence, key=lambda semantics: semantics not in claim.semantics)
    for k, evidence in enumerate(shown := [finding.evidence[semantics] for semantics in order]):
        if evidence not in shown[:k]:
            blocks += _evidence(finding, evidence)
    if shown:
        blocks.append(Paragraph(EXACT))
    title = Math(show(claim.statement, claim.variables, arrows=claim.arrows))
    return Section(title, blocks, verdict=deciding + others, tone="yes" if finding else "no")


def _census(finding: "Finding") -> Iterator[str]:
    rows, nulls, dropped, zeros = finding.census
    yield f"{counted(rows, 'row')}."
    if nulls:
        fate = "left out" if dropped else "read as one value"
        yield f"{counted(nulls, 'row')} with a NULL in these columns, {fate}."
    if zeros:
        yield f"{counted(zeros, 'row')} of weight 0, left out."


def shown_value(value: str | None) -> str:
    """A value, in quotes where it could be mistaken for another."""
    if value is None:
        return "NULL"
    return f'"{value}"' if re.fullmatch(r'NULL||\s.*|.*\s|".*', value, re.DOTALL) else value


def _evidence(finding: "Finding", evidence: "Evidence") -> Iterator[Block]:
    part, variables = evidence.part, finding.claim.variables
    rows = [[shown_value(value) for value in row] for row in evidence.rows]
    table = Table(evidence.columns, rows, prose=range(len(evidence.columns)))
    if part != finding.claim.statement:
        shown = show(part, variables, arrows=finding.claim.arrows)
        yield Paragraph(["The rows break ", Math(shown), "."])
    where = ""
    if isinstance(part, Independence) and part.given and evidence.groups:
        groups = counted(evidence.groups, "group")
        where = (
            f" in {evidence.violating_groups:,} of {groups} by {show_set(part.given, variables)}"
        )
    if evidence.invented:
        first = f". The first {len(rows)}" if evidence.invented > len(rows) else ""
        yield Paragraph(f"The join would invent {counted(evidence.invented, 'row')}{where}{first}:")
        yield table
        return
    assert isinstance(part, Independence)
    left, right, given = (show_set(side, variables) for side in part)
    condition = f" | {given}" if part.given else ""
    bits = f"{evidence.bits:.4g} bits" if evidence.bits else "above 0, and below 1e-12 bits"
    if not evidence.probabilities:
        yield Paragraph(f"There is more than one value of {left}{where}, as in these two rows:")
        yield table
        information = Math(f"H({left}{condition})")
    else:
        joint, x, y = evidence.probabilities
        yield Paragraph(f"The probabilities do not multiply{where}, as at this cell:")
        yield table
        yield Formula(
            [
                [f"P({left}, {right}{condition})", f"= {_fraction(joint)}"],
                [
                    f"P({left}{condition}) · P({right}{condition})",
                    f"= {_fraction(x)} · {_fraction(y)}",
                    f"= {_fraction(x * y)}",
                ],
            ]
        )
        information = Math(f"I({left}; {right}{condition})")
    yield Paragraph(["The conditional mutual information ", information, f" is {bits}."])


def _fraction(value: Fraction) -> str:
    exact = fraction_text(value)
    return exact if len(exact) <= _LONG else f"about {float(value):.15g}"
