"""Closures, covers and comparisons, for people to read."""

from collections.abc import Iterator, Sequence

from cieq.explore.consequences import Closure
from cieq.explore.equivalence import Check, Comparison, Cover
from cieq.kernel.checker import Verdict
from cieq.kernel.statements import Semantics
from cieq.language import Premise, Problem, spell
from cieq.render import text
from cieq.render.document import (
    Block,
    Math,
    Paragraph,
    Section,
    Step,
    Steps,
    Strong,
    Table,
    Text,
    counted,
    listed,
)
from cieq.render.results import TONES, certificate_blocks, result_section
from cieq.render.wording import stated
from cieq.result import Result

_MARKS = {Verdict.IMPLIED: "yes", Verdict.NOT_IMPLIED: "no", Verdict.UNKNOWN: "unknown"}
_MAX_UNDECIDED, _MAX_WITNESSES = 40, 3


def describe(report: Closure | Cover | Comparison) -> str:
    if isinstance(report, Closure):
        return text.write(closure_blocks(report))
    return text.write(
        cover_blocks(report) if isinstance(report, Cover) else comparison_blocks(report)
    )


def label(problem: Problem) -> str:
    return " ".join(filter(None, [problem.file, problem.name and f"({problem.name})"]))


def premise_list(premises: Sequence[Premise], problem: Problem, mark: str = "•") -> Steps:
    return Steps([Step(mark, stated(p.statement, problem), _line(p)) for p in premises])


def _line(premise: Premise) -> str:
    return f"line {premise.line}" * bool(premise.line)


def whole_table(result: Result) -> Table:
    """A result's table alone, with every row and every variable."""
    data, names = result.certificate or {}, result.problem.variables.all
    weights = [data["weights"]] if "weights" in data else []
    cells = (dict(zip(data["columns"], row, strict=True)) for row in data["rows"])
    rows = [
        [*(str(row.get(name, 0)) for name in names), *(own[i] for own in weights)]
        for i, row in enumerate(cells)
    ]
    return Table([*(Math(spell(name)) for name in names), *["probability"] * len(weights)], rows)


def proof_section(result: Result) -> Section:
    """A result whose goal stands on no line."""
    return result_section(result, premises=False)._replace(place="")


def undecided_section(results: Sequence[Result], title: str = "Undecided") -> Section:
    shown = [Step("•", stated(r.goal.statement, r.problem)) for r in results[:_MAX_UNDECIDED]]
    more = len(results) - len(shown)
    note = f"… and {more:,} more. " * bool(more) + "A larger --timeout may settle them."
    return Section(title, [Steps(shown), Paragraph(note)])


def closure_blocks(closure: Closure, *, proofs: bool = False) -> Iterator[Block]:
    problem, listings = closure.problem, closure.listings
    several = len(listings) > 1
    blocks: list[Block] = []
    rows: list[list[Text]] = []
    differing = set()
    for statement, row in closure.statements.items():
        verdicts = [row[s].verdict if s in row else Verdict.UNKNOWN for s in listings]
        if Verdict.NOT_IMPLIED in verdicts:
            differing.add(len(rows))
        rows.append([stated(statement, problem), *(_MARKS[verdict] for verdict in verdicts)])
    if rows and several and any(set(row[1:]) != {"yes"} for row in rows):
        blocks.append(Table(["", *listings], rows, differing, range(1 + len(listings))))
    elif rows:
        blocks.append(Steps([Step("•", row[0]) for row in rows]))
    if differing:
        blocks.append(Paragraph(f"The semantics differ on {counted(len(differing), 'statement')}."))
    elif several and closure.complete:
        blocks.append(Paragraph("The semantics agree."))
    if closure.complete:
        blocks.append(Paragraph(_rest(closure)))
    for semantics, listing in listings.items():
        if listing.cut_short:
            says = f"Cut short ({semantics}): {listing.cut_short}, so more may follow."
            blocks.append(Paragraph(Strong(says)))
    premises = counted(len(problem.premises), "premise")
    yield Section(f"Closure of {premises}", blocks, label(problem), ", ".join(listings))
    for semantics, listing in listings.items():
        if listing.undecided:
            yield undecided_section(listing.undecided, f"Undecided ({semantics})")
    for row in closure.statements.values() if proofs else ():
        yield from map(proof_section, row.values())


def _rest(closure: Closure) -> str:
    kinds = {s.left == s.right for s in closure.statements}
    if not kinds:
        return "Only trivial statements follow."
    rules = "symmetry, decomposition and weak union"
    if not all(listing.all_maximal for listing in closure.listings.values()):
        return (
            "There are more maximal statements. These are enough to give every one about two"
            f" single variables by {rules}{', with the FDs' * (True in kinds)}."
        )
    if kinds == {False}:
        return f"Whatever else follows comes from one of these by {rules}."
    if kinds == {True}:
        return "Whatever else follows comes from one of these, by weakening or by replication."
    return f"Whatever else follows comes from the FDs and at most one other of these, by {rules}."


def _distinct(checks: Sequence[Check]) -> Iterator[tuple[str, Check]]:
    """Checks with the same certificates are shown once, under all their semantics."""
    groups: dict[str, list[Check]] = {}
    for check in checks:
        groups.setdefault(repr([r.certificate for r in check.results]), []).append(check)
    for group in groups.values():
        yield ", ".join(check.semantics for check in group), group[0]


def _evidence(check: Check) -> Iterator[Block]:
    for result in check.results:
        if result.certificate:
            yield from certificate_blocks(result.problem, result.question, result.certificate)
    if not check.results:
        yield Paragraph("It says nothing.")


def cover_blocks(cover: Cover, *, proofs: bool = False) -> Iterator[Block]:
    problem = cover.problem
    steps = []
    for checks in cover.kept:
        premise, notes = checks[0].premise, []
        for verdict, words in ((Verdict.IMPLIED, "redundant"), (Verdict.UNKNOWN, "undecided")):
            if under := "".join(listed(c.semantics for c in checks if c.verdict == verdict)):
                notes.append(f"{words} under {under}")
        reason = "; ".join(filter(None, [_line(premise), *notes]))
        steps.append(Step("given", stated(premise.statement, problem), reason))
    blocks: list[Block] = [Steps(steps) if steps else Paragraph("No premise is needed.")]
    if not cover.complete:
        blocks.append(Paragraph(Strong("It is undecided whether each of these is needed.")))
    elif steps:
        blocks.append(Paragraph("A counter-example shows that each of these is needed."))
    title = f"Cover: {len(cover.kept):,} kept, {len(cover.dropped):,} dropped"
    yield Section(title, blocks, label(problem), ", ".join(problem.semantics))
    for checks in cover.dropped + cover.kept * proofs:
        words = "DROPPED" if checks in cover.dropped else "KEPT"
        for semantics, check in _distinct(checks):
            title = stated(check.premise.statement, problem)
            tone = TONES[check.verdict]
            yield Section(
                title, [*_evidence(check)], _line(check.premise), f"{semantics}: {words}", tone
            )


def comparison_blocks(comparison: Comparison, *, proofs: bool = False) -> Iterator[Block]:
    first, second = comparison.first, comparison.second
    a, b = first.file or "the first", second.file or "the second"
    sentences = {
        "equivalent": "They say the same.",
        "first-stronger": f"They differ: {a} says all that {b} does, and more.",
        "second-stronger": f"They differ: {b} says all that {a} does, and more.",
        "incomparable": "They differ: each says something that the other does not.",
        "different": "They differ. It is undecided whether one says all that the other does.",
        "unknown": "It is undecided whether they say the same.",
    }
    outcomes: dict[str, list[Semantics]] = {}
    for semantics in first.semantics:
        outcomes.setdefault(comparison.outcome(semantics), []).append(semantics)
    lines = [Paragraph(f"{', '.join(own)}: {sentences[name]}") for name, own in outcomes.items()]
    yield Section(f"{a} and {b}", lines)
    for checks, given, wanted in ((comparison.backward, b, first), (comparison.forward, a, second)):
        by_premise: dict[Premise, list[Check]] = {}
        for check in checks:
            if proofs or check.verdict != Verdict.IMPLIED:
                by_premise.setdefault(check.premise, []).append(check)
        for k, (premise, own) in enumerate(by_premise.items()):
            place = f"{wanted.file}:{premise.line}" if wanted.file else _line(premise)
            for under, check in _distinct(own):
                verdict = f"{under}: {check.verdict.replace('-', ' ').upper()} by {given}"
                blocks = [*_evidence(check)] if proofs or k < _MAX_WITNESSES else []
                yield Section(
                    stated(premise.statement, wanted), blocks, place, verdict, TONES[check.verdict]
                )
