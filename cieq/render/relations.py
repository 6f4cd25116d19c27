"""Relations, the answers of `obtain`, and Theorem 10, as pages of a textbook."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from cieq.kernel import witnesses
from cieq.kernel.data import Json, read_independence
from cieq.kernel.obtainability import Obtainability, cell
from cieq.kernel.statements import Independence, Not, Or, Question, Semantics, members
from cieq.language import Premise, spell
from cieq.relations import (
    Divergence,
    Obtained,
    ProbabilisticRelation,
    Relation,
    Satisfaction,
    Violation,
)
from cieq.relations.weights import weight_text
from cieq.render import text
from cieq.render.document import (
    Block,
    Formula,
    Math,
    Paragraph,
    Section,
    Step,
    Steps,
    Table,
    Tone,
    counted,
    listed,
)
from cieq.render.results import certificate_blocks, premise_blocks, problem_section, result_section
from cieq.render.tables import TableView
from cieq.render.wording import cited, stated
from cieq.search.equations import equations

_TONES: dict[str, Tone] = {"obtainable": "yes", "not-obtainable": "no", "unknown": "open"}
_MAX_ROWS = 64
_MAX_EQUATIONS = 24
_MAX_TERMS = 40  # in one sum
_MAX_VIOLATIONS = 10


def relation_text(relation: Relation | ProbabilisticRelation) -> str:
    return text.write(relation_blocks(relation))


def obtained_text(obtained: Obtained) -> str:
    return text.write([obtained_section(obtained)])


def divergence_text(divergence: Divergence) -> str:
    return text.write(divergence_blocks(divergence))


def satisfaction_text(satisfaction: Satisfaction) -> str:
    return text.write([satisfaction_section(satisfaction)])


def satisfaction_section(satisfaction: Satisfaction) -> Section:
    statement, holds, violations, _ = satisfaction
    blocks = [Paragraph(_violation(v, statement)) for v in violations[:_MAX_VIOLATIONS]]
    blocks += [Paragraph("…")] * (len(violations) > _MAX_VIOLATIONS)
    return Section(
        Math(statement), blocks, "", "HOLDS" if holds else "FAILS", "yes" if holds else "no"
    )


def _violation(violation: Violation, asked: str) -> list[str]:
    statement, rows, values, weight, expected = violation
    lead = [] if statement == asked else [Math(statement), ": "]
    shown = listed(f"({', '.join(map(str, row))})" for row in rows)
    if values is None:
        return [*lead, *shown, " differ where they must agree."]
    event = ", ".join(f"{spell(name)} = {value}" for name, value in values.items())
    if not weight:
        return [*lead, *shown, " call for a row with ", Math(event), ", and there is none."]
    return [*lead, Math(f"P({event}) = {weight}"), ", where independence gives ", f"{expected}."]


def relation_blocks(
    relation: Relation | ProbabilisticRelation, symbols: bool = False, marked: Iterable[int] = ()
) -> list[Block]:
    """The rows. With `symbols`, each is labelled with the name of its weight."""
    marked, weights = set(marked), getattr(relation, "weights", None)
    kept = sorted({*range(min(len(relation), _MAX_ROWS)), *marked})
    header = [*["row"] * symbols, *relation.columns, *["weight"] * (symbols or bool(weights))]
    rows = []
    for i in kept:
        weight = [f"p{i + 1}"] * symbols + ([weight_text(weights[i])] if weights else [])
        values = [*[i + 1] * symbols, *relation.rows[i], *[" = ".join(weight)] * bool(weight)]
        rows.append(list(map(str, values)))
    marks = {k for k, i in enumerate(kept) if i in marked}
    blocks: list[Block] = [Table(header, rows, marks, {len(header) - 1} if symbols else ())]
    if more := len(relation) - len(kept):
        blocks.append(Paragraph(f"… and {counted(more, 'more row')}."))
    return blocks


def _some(terms: Iterable[str]) -> list[str]:
    every = list(terms)
    return every if len(every) <= _MAX_TERMS else [*every[: _MAX_TERMS - 1], "…"]


def _product(*factors: Iterable[int]) -> str:
    sums = (_some(f"p{i + 1}" for i in rows) for rows in factors)
    return "·".join(s[0] if len(s) == 1 else f"({' + '.join(s)})" for s in sums)


def _equation(a: Sequence[int], b: Sequence[int], c: Sequence[int], d: Sequence[int]) -> Math:
    sides = [_product(*pair) if all(pair) else "0" for pair in ((a, d), (b, c))]
    return Math(" = ".join(sides))


def _sum(terms: Iterable[tuple[Json, str]]) -> list[str]:
    """Terms of a certificate, each with one more factor, as the pieces of a formula."""
    pieces = []
    for term, last in terms:
        times, powers = int(term["times"]), groupby(term["monomial"])
        factors = [f"p{i + 1}^{len([*same])}".removesuffix("^1") for i, same in powers]
        product = "·".join([*[str(abs(times))] * (abs(times) != 1), *factors, *[last] * bool(last)])
        pieces.append(f"{'+' if times > 0 else '−'} {product}")
    return _some([pieces[0].removeprefix("+ ").replace("− ", "−"), *pieces[1:]])


def obtained_section(obtained: Obtained, *, premises: bool = True) -> Section:
    relation, problem, verdict = obtained.relation, obtained.problem, obtained.verdict
    return Section(
        f"weights on {counted(len(relation), 'row')}",
        [*(premise_blocks(problem) if premises else ()), *_Explanation(obtained).blocks()],
        relation.origin.file,
        verdict.replace("-", " ").upper(),
        _TONES[verdict],
    )


class _Explanation:
    def __init__(self, obtained: Obtained) -> None:
        self.obtained, self.relation, self.problem = obtained, obtained.relation, obtained.problem
        self.certificate, self.variables = obtained.certificate or {}, self.problem.variables
        self.table: witnesses.Table = self.relation.table(self.variables)
        premises = tuple(premise.statement for premise in self.problem.premises)
        self.question = Question(self.variables, premises, Or(()), Semantics.PROBABILISTIC)

    def blocks(self) -> Iterator[Block]:
        match self.certificate.get("kind"):
            case "missing-row":
                yield from self._missing_row()
            case "consequence":
                yield from self._consequence()
            case "polynomial":
                yield from self._polynomial()
            case _:
                yield from relation_blocks(
                    self.obtained.distribution or self.relation, symbols=True
                )
                yield from self._equations()
                if self.obtained.verdict == Obtainability.OBTAINABLE:
                    yield Paragraph("With these weights, every premise holds.")
                else:
                    reason = self.obtained.reason or ""
                    yield Paragraph(f"{reason[:1].upper()}{reason[1:]}.")

    def _source(self, statement: Independence, premise: int) -> list[str]:
        return [stated(statement, self.problem), f", {cited([premise], self.problem)}"]

    def _equations(self) -> Iterator[Block]:
        if len(self.relation) > _MAX_ROWS:
            return
        steps: dict[str, Step] = {}
        for k, premise in enumerate(self.question.premises):
            for e in equations(self.table, [] if isinstance(premise, Not) else [premise]):
                written = _equation(*([*members(rows)] for rows in e[:4]))
                step = Step(f"E{len(steps) + 1}.", written, self._source(e.statement, k))
                steps.setdefault(written, step)
        if steps:
            yield Paragraph("On these rows the premises come to:")
            yield Steps([*steps.values()][:_MAX_EQUATIONS])
        if (more := len(steps) - _MAX_EQUATIONS) > 0:
            yield Paragraph(f"… and {counted(more, 'more equation')}.")

    def _cited_equation(self, data: Json) -> tuple[Math, list[str]]:
        """The equation of a certificate's cell, and where it comes from."""
        xyz, z, xz, yz = map(set, cell(self.question, self.table, data))
        written = _equation(*map(sorted, (xyz, xz - xyz, yz - xyz, z - xz - yz)))
        statement = read_independence(data["statement"], self.variables)
        return written, self._source(statement, data["premise"])

    def _violated(self) -> Iterator[Block]:
        """The rows, and the place where they break the certificate's statement."""
        statement = read_independence(self.certificate["statement"], self.variables)
        view = TableView(self.problem, self.obtained.to_json()["relation"], self.table)
        failure = view.failure(statement)
        yield from relation_blocks(self.relation, symbols=True, marked=view.marked)
        yield Paragraph(["The rows violate ", stated(statement, self.problem), ": ", *failure])

    def _missing_row(self) -> Iterator[Block]:
        yield from self._violated()
        yield Paragraph("So one of the premises' equations is:")
        yield Steps([Step("E1.", *self._cited_equation(self.certificate))])
        yield Paragraph("No positive weights satisfy it (Lee's lemma).")

    def _consequence(self) -> Iterator[Block]:
        problem, data = self.problem, self.certificate
        forced = [read_independence(s, self.variables) for s in data["forced"]]
        question = self.question._replace(premises=(*self.question.premises, *forced))
        if data["statement"] is None:
            yield from relation_blocks(self.relation, symbols=True)
        else:
            goal = read_independence(data["statement"], self.variables)
            question = question._replace(goal=goal)
            yield from self._violated()
            yield Paragraph(
                "By Lee's lemma, so would any weights on them. Yet every distribution that"
                " satisfies the premises satisfies it:"
            )
        problem = problem._replace(premises=(*problem.premises, *map(Premise, forced)))
        for k, statement in enumerate(forced, len(self.problem.premises)):
            adds = f" holds under any weights on these rows, so it serves as {cited([k], problem)}."
            yield Paragraph([stated(statement, problem), adds])
        yield from certificate_blocks(problem, question, data["proof"])

    def _polynomial(self) -> Iterator[Block]:
        steps: dict[str, Step] = {}
        multiples = []
        for term in sorted(self.certificate["terms"], key=lambda term: int(term["times"]) < 0):
            written, source = self._cited_equation(term)
            step = steps.setdefault(written, Step(f"E{len(steps) + 1}.", written, source))
            multiples.append((term, step.label.rstrip(".")))
        yield from relation_blocks(self.relation, symbols=True)
        yield Paragraph("On these rows the premises include the equations:")
        yield Steps([*steps.values()])
        yield Paragraph("Take each as its left side less its right side. Then:")
        positive = _sum((term, "") for term in self.certificate["equals"])
        yield Formula([["0 =", *_sum(multiples), "=", *positive]])
        yield Paragraph("No coefficient is negative, so positive weights cannot make this 0.")


def divergence_blocks(divergence: Divergence, *, premises: bool = True) -> Iterator[Block]:
    probabilistic, relational, _, by_consequence, by_polynomial, distribution = divergence
    problem = probabilistic.problem
    goal = stated(probabilistic.goal.statement, problem)
    if premises:
        yield problem_section(problem)
    if by_consequence is None or by_polynomial is None:
        yield result_section(probabilistic, premises=False)
        yield result_section(relational, premises=False)
        why = {
            "reversed": "the goal follows for relations, and the distribution above refutes it."
            " The theorem is about the opposite divergence.",
            "agree": "the two semantics agree on this goal.",
            "unknown": "it needs a verdict under both semantics.",
        }
        yield Paragraph(f"Theorem 10 does not apply: {why[divergence.outcome]}")
        return
    diverge = [goal, " follows for distributions, and not for relations."]
    relation = "The relation below satisfies the premises as EMVDs, and not the goal."
    yield Section("Theorem 10 applies", [Paragraph(diverge), Paragraph(relation)])
    for title, obtained in (("By the theorem", by_consequence), ("By algebra", by_polynomial)):
        yield obtained_section(obtained, premises=False)._replace(title=title, place="")
    if distribution is None:
        yield Paragraph("No distribution with 6 rows or more was found to satisfy the premises.")
    else:
        says = ["It satisfies the premises, and its rows satisfy ", goal, " as an EMVD."]
        title = f"A distribution on {counted(len(distribution), 'row')}"
        yield Section(title, [*relation_blocks(distribution), Paragraph(says)])
