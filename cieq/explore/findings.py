"""What an exploration has found."""

from typing import TYPE_CHECKING, NamedTuple

from cieq.explore.structures import Ground
from cieq.files import PathLike
from cieq.kernel.checker import Verdict
from cieq.kernel.data import FORMAT, Json
from cieq.kernel.statements import Semantics
from cieq.kernel.witnesses import Table
from cieq.language import Problem, source
from cieq.result import Result

if TYPE_CHECKING:
    from cieq.relations.obtaining import Obtained


class Count(NamedTuple):
    """The structures that certificates place in a class, and those that may belong to it too."""

    structures: int
    types: int
    undecided: int = 0


class Finding(NamedTuple):
    """Premises and a goal, with a result for each semantics. It stands for all its renamings."""

    results: tuple[Result, ...]
    unobtainable: "Obtained | None" = None  # Theorem 10's certificate for its counter-example

    @property
    def problem(self) -> Problem:
        return self.results[0].problem

    def under(self, verdict: Verdict) -> list[Semantics]:
        return [result.semantics for result in self.results if result.verdict == verdict]

    def source(self) -> str:
        """The problem, as `cieq check` reads it."""
        problem = self.problem
        lines = [f"problem {problem.name}", f"variables {', '.join(problem.variables.all)}"]
        lines += [f"given {premise.text}" for premise in problem.premises]
        keywords = {Verdict.IMPLIED: "prove", Verdict.NOT_IMPLIED: "refute"}
        for result in self.results:
            keyword = keywords.get(result.verdict, "query")
            lines.append(f"{keyword} {result.goal.text} under {result.semantics}")
        return "\n".join(lines) + "\n"

    def to_json(self) -> Json:
        problem = self.problem
        data: Json = {
            "name": problem.name,
            "premises": [premise.text for premise in problem.premises],
            "goal": source(self.results[0].goal.statement, problem.variables),
        }
        data |= {result.semantics.value: result.verdict.value for result in self.results}
        if self.unobtainable is not None:
            data["theorem10"] = self.unobtainable.verdict.value
        return data


class Irreducible(NamedTuple):
    """A witness whose structure is no intersection of other structures."""

    structure: int
    table: Table
    # Its premises are all that holds in the table, and its goal is any one of the rest.
    finding: Finding


class Atlas(NamedTuple):
    ground: Ground
    options: str  # those of `cieq explore` that say what was explored
    complete: bool  # every structure was looked at
    # For each semantics; then "both", "probabilistic-only" and "relational-only".
    counts: dict[str, Count]
    types: dict[Semantics, list[int]]
    witnesses: dict[Semantics, list[Irreducible]]
    rules: list[Finding]
    divergences: list[Finding]
    unknown: list[Finding]  # the questions that no method settled
    certificates: int

    def structures(self, semantics: str) -> list[str]:
        """A line for each structure, with a character for each statement: 0 if it holds."""
        ground = self.ground
        every = {s for each in self.types[Semantics(semantics)] for s in ground.renamings(each)}
        return sorted(f"{ground.everything ^ s:0{len(ground.statements)}b}"[::-1] for s in every)

    def to_json(self) -> Json:
        """The output of `cieq explore --json`, as data."""
        return {
            "format": FORMAT,
            "variables": list(self.ground.variables.all),
            "complete": self.complete,
            **{name: count._asdict() for name, count in self.counts.items()},
            "certificates": self.certificates,
            "witnesses": {
                semantics.value: [each.finding.results[0].certificate for each in witnesses]
                for semantics, witnesses in self.witnesses.items()
            },
            "rules": [finding.to_json() for finding in self.rules],
            "divergences": [finding.to_json() for finding in self.divergences],
            "unknown": [finding.to_json() for finding in self.unknown],
        }

    def save(self, folder: PathLike) -> None:
        """Write the problem files, the witnesses and the lists of structures."""
        from cieq.explore.export import save

        save(self, folder)

    def html(self) -> str:
        """One page that needs no network."""
        from cieq.render.atlas_page import page

        return page(self)

    def __repr__(self) -> str:
        counts = ", ".join(f"{self.counts[s].structures:,} {s}" for s in self.types)
        return f"<Atlas {self.options}: {counts}>"

    def __str__(self) -> str:
        from cieq.render.atlas import atlas_text

        return atlas_text(self)
