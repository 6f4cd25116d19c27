"""An entropy identity, with the reason that each term is 0 or is never negative."""

from fractions import Fraction

from cieq.kernel.data import Json, read_independence, read_number
from cieq.kernel.entropy import double_markov, ingleton_conditions
from cieq.kernel.rules import follows
from cieq.kernel.statements import Independence, Plain, Variables, union
from cieq.language import Problem, show, show_set
from cieq.render.document import Block, Formula, Math, Paragraph, Step, Steps, joined, listed

Term = tuple[int | Fraction, str]


def identity_blocks(problem: Problem, step: Json, sources: dict[int, Plain]) -> list[Block]:
    """`sources` are the statements that the step cites, by their numbers in the proof."""
    identity = _Identity(problem.variables, sources)
    blocks: list[Block] = [identity.introduce(new) for new in step.get("auxiliary", ())]
    goal = identity.information(read_independence(step["statement"], problem.variables))
    gains = [(read_number(t["times"]), identity.nonnegative(t)) for t in step["nonnegative"]]
    zeros = [(read_number(t["times"]), identity.zero(t)) for t in step["zero"]]
    blocks += [
        Paragraph("Written out in entropies, the two sides of this identity are the same:"),
        Formula([_sum([(1, goal), *gains]), _sum(zeros, lead="= ")]),
    ]
    if zeros:
        blocks += [Paragraph("The right side is 0:"), Steps(identity.zeros)]
    blocks += identity.theorems
    others = "other term" if identity.theorems else "term"
    shannon = f"Shannon's inequalities say that no {others} on the left is negative. So "
    return [*blocks, Paragraph([shannon if gains else "So ", Math(f"{goal} = 0"), "."])]


def _sum(terms: list[Term], lead: str = "") -> list[str]:
    shown: list[str] = []
    for times, term in sorted(terms, key=lambda term: term[0] < 0):
        sign = "− " if times < 0 else "+ " * bool(shown)
        shown.append(sign + (term if abs(times) == 1 else f"{abs(times)} · {term}"))
    return [lead + (shown or ["0"])[0], *shown[1:]]


class _Identity:
    def __init__(self, variables: Variables, sources: dict[int, Plain]) -> None:
        self.variables = variables
        self.facts = [(s, f"step {k}") for k, s in sources.items() if isinstance(s, Independence)]
        self.copies: list[tuple[dict[int, int], int]] = []
        self.zeros: list[Step] = []
        self.theorems: list[Block] = []

    def names(self, mask: int) -> Math:
        return Math(show_set(mask, self.variables))

    def information(self, statement: Independence) -> str:
        x, y, z = statement
        condition = f" | {self.names(z)}" if z else ""
        sides = f"H({self.names(x)}" if x == y else f"I({self.names(x)}; {self.names(y)}"
        return f"{sides}{condition})"

    def why(self, statement: Independence) -> str:
        found = (why for fact, why in self.facts if follows(statement, fact))
        return next(found, "triviality") if statement.normal().left else "triviality"

    def because(self, statements: list[Independence]) -> list[str]:
        each = ((Math(show(s, self.variables)), f" ({self.why(s)})") for s in statements)
        return joined(each, " and ")

    def introduce(self, new: Json) -> Paragraph:
        old = self.variables
        if new["lemma"] == "copy":
            self.variables = Variables([*old.all, *new["copies"]])
            added, over = self.variables.scope & ~old.scope, old.mask(new["over"])
            originals = {self.variables.mask([k]): old.mask(v) for k, v in new["copies"].items()}
            self.copies.append((originals, over))
            self.facts.append((Independence(added, old.scope, over), "the copy lemma"))
            each = (
                (self.names(copy), " be a copy of ", self.names(original))
                for copy, original in originals.items()
            )
            given = [" given ", self.names(over)] if over else []
            return Paragraph(
                [
                    "By the copy lemma (Zhang and Yeung 1998), let ",
                    *joined(each, ", "),
                    ": distributed in the same way",
                    *given,
                    ", and independent of all earlier variables",
                    *given,
                    ".",
                ]
            )
        self.variables = Variables([*old.all, new["name"]])
        added = self.variables.scope & ~old.scope
        a, b, c = map(old.mask, new["sets"])
        needs, gives = double_markov(a, b, c, added)
        reasons = self.because(needs)
        self.facts += [(s, "the double Markov lemma") for s in gives]
        return Paragraph(
            [
                "Since ",
                *reasons,
                ", the double Markov lemma gives a new variable ",
                self.names(added),
                " with ",
                *listed(Math(show(s, self.variables)) for s in gives),
                ".",
            ]
        )

    def nonnegative(self, term: Json) -> str:
        if "ingleton" not in term:
            return self.information(read_independence(term, self.variables))
        x, y, z, u, c = map(self.variables.mask, [*term["ingleton"], term.get("given", ())])
        name = f"Ing[{len(self.theorems) // 3 + 1}]"
        conditions = list(ingleton_conditions(x, y, z, u, c))[term["theorem"] - 1]
        signed = ((1, z, u, x), (1, z, u, y), (1, x, y, 0), (-1, z, u, 0))
        terms: list[Term] = [
            (k, self.information(Independence(a, b, g | c))) for k, a, b, g in signed
        ]
        theorem = f"conditional Ingleton inequality {term['theorem']} of 5 (Studený 2021)"
        self.theorems += [
            Paragraph([Math(name), " stands for Ingleton's expression"]),
            Formula([_sum(terms)]),
            Paragraph(
                [
                    "Since ",
                    *self.because(conditions),
                    f", {theorem} gives ",
                    Math(f"{name} ≥ 0"),
                    ".",
                ]
            ),
        ]
        return name

    def zero(self, term: Json) -> str:
        if "copy" in term:
            (originals, over), s = self.copies[term["copy"]], self.variables.mask(term["entropy"])
            before = s & over | union(m for copy, m in originals.items() if copy & s)
            text, why = f"(H({self.names(s)}) − H({self.names(before)}))", "the copy lemma"
        else:
            statement = read_independence(term, self.variables)
            text, why = self.information(statement), self.why(statement)
        self.zeros.append(Step("•", Math(f"{text} = 0"), f"by {why}"))
        return text
