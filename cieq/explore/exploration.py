"""The atlas: which structures occur in which semantics, and where the semantics part."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from cieq import api
from cieq.engine.counterexamples import write_witness
from cieq.errors import InputError
from cieq.explore.findings import Atlas, Count, Finding, Irreducible
from cieq.explore.journal import Journal
from cieq.explore.knowledge import Claim, Knowledge
from cieq.explore.structures import ground_of
from cieq.explore.survey import Survey, Watcher
from cieq.files import PathLike
from cieq.kernel.checker import Verdict, check
from cieq.kernel.statements import Independence, Or, Question, Semantics, members
from cieq.kernel.witnesses import Table
from cieq.language import Goal, Premise, Problem, parse_semantics, source
from cieq.language.reader import SemanticsLike
from cieq.numbers import whole_number
from cieq.result import Answer, Result
from cieq.search.budget import time_limit

MAX_VARIABLES, MAX_ENUMERATED = 6, 4
MAX_PREMISES = {5: 5, 6: 4}  # by the number of variables; one more would fill the memory
MAX_SAMPLE, SAMPLE_PREMISES = 1_000_000, 6
SEARCH_TIMEOUT = 600.0  # without the catalogue, a few witnesses take long to find
_BOTH = Semantics.PROBABILISTIC, Semantics.RELATIONAL


def atlas(
    variables: int,
    semantics: SemanticsLike = None,
    *,
    max_premises: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    catalogue: bool = True,
    results: PathLike | None = None,
    timeout: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Watcher | None = None,
) -> Atlas:
    """Classify the structures on this many variables, by default for distributions and relations.

    `max_premises` keeps to the structures that so many premises generate, and `sample` to those
    of random sets. `results` names a file that receives each answer, and that a later run goes
    on from. `timeout` is for each question.
    """
    _check_size(variables, max_premises, sample)
    if timeout is None:
        timeout = api.TIMEOUT if catalogue or variables > MAX_ENUMERATED else SEARCH_TIMEOUT
    ground, chosen = ground_of(variables), parse_semantics(semantics) or _BOTH
    survey = Survey(
        ground,
        [s for s in Semantics if s in chosen],
        catalogue=catalogue,
        timeout=time_limit(timeout),
        jobs=whole_number(jobs, "the number of jobs"),
        scheduler=scheduler,
        journal=None if results is None else Journal(results, ground, catalogue=catalogue),
        watcher=progress,
    )
    if sample is None:
        sets = candidates = survey.enumerate(max_premises)
    else:
        sets = survey.sample(
            sample, max_premises or SAMPLE_PREMISES, whole_number(seed, "the seed", 0)
        )
        candidates = survey.divergent_subsets(sets)
    closed = [survey.semigraphoid.close(premises) for premises in sets]
    _finish(survey, closed)
    types = _types(survey, closed)
    rules = {
        survey.usual(claim)[1:]: claim[1:]
        for known in survey.knowledge.values()
        for claim in known.basis()
    }
    given = {"variables": variables, "max-premises": max_premises, "sample": sample}
    options = [f"--{name} {value}" for name, value in given.items() if value is not None]
    options += [f"--seed {seed}"] * bool(sample and seed)
    options += [f"--semantics {','.join(chosen)}"] * (set(chosen) != set(_BOTH))
    divergences = _findings(survey, "divergence", _divergences(survey, candidates))
    return Atlas(
        ground,
        " ".join(options),
        sample is None and all(premises.bit_count() != max_premises for premises in sets),
        _counts(survey, types),
        {s: [t for t in types if _occurs(known, t)] for s, known in survey.knowledge.items()},
        {s: list(_irreducibles(known)) for s, known in survey.knowledge.items()},
        _findings(survey, "rule", sorted(rules.values(), key=lambda rule: rule[0].bit_count())),
        [_with_theorem10(finding, timeout) for finding in divergences],
        _findings(survey, "unknown", {c[1:]: None for c in survey.unknown if survey.is_open(c)}),
        survey.certificates,
    )


def _check_size(variables: int, max_premises: int | None, sample: int | None) -> None:
    whole_number(variables, "the number of variables", 2, MAX_VARIABLES)
    if sample is not None:
        whole_number(sample, "the size of the sample", 1, MAX_SAMPLE)
    if max_premises is not None:
        most = MAX_PREMISES.get(variables) if sample is None else None
        whole_number(max_premises, "the number of premises", 1, most)
    elif sample is None and variables > MAX_ENUMERATED:
        message = f"there are too many structures on {variables} variables to list them all"
        raise InputError(message, None, "add `--max-premises 3` or `--sample 1000`")


def _types(survey: Survey, sets: Sequence[int]) -> list[int]:
    """The closures of the sets under the proved rules of each semantics."""
    closures = {known.bounds(s)[0] for known in survey.knowledge.values() for s in sets}
    return sorted(set(map(survey.ground.type_of, closures)))


def _finish(survey: Survey, sets: Sequence[int]) -> None:
    """Ask the other semantics about each structure and rule, which a part may have passed over."""
    everyone = survey.knowledge.values()
    survey.settle(_types(survey, sets))
    asked: set[int] = set()
    while fresh := {claim.premises for known in everyone for claim in known.learned} - asked:
        survey.settle(sorted(fresh))
        asked |= fresh


def _occurs(known: Knowledge, structure: int) -> bool | None:
    """Whether the semantics has this structure, or None if that is undecided."""
    lower, upper = known.bounds(structure)
    return upper == structure or (None if lower == structure else False)


def _counts(survey: Survey, types: list[int]) -> dict[str, Count]:
    knowledge, count = survey.knowledge, survey.ground.count
    classes = {s.value: {s: True} for s in knowledge}
    if set(_BOTH) <= set(knowledge):
        classes["both"] = dict.fromkeys(_BOTH, True)
        classes |= {f"{s}-only": {s: True, t: False} for s, t in permutations(_BOTH)}
    counts = {}
    for name, wanted in classes.items():
        inside, undecided = [], []
        for structure in types:
            found = [(_occurs(knowledge[s], structure), w) for s, w in wanted.items()]
            if all(occurs == w for occurs, w in found):
                inside.append(structure)
            elif all(occurs in (w, None) for occurs, w in found):
                undecided.append(structure)
        counts[name] = Count(count(inside), len(inside), count(undecided))
    return counts


def _divergences(survey: Survey, sets: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each goal that follows in just one semantics, from premises that cannot be weakened.

    Premises are weaker than others when the semigraphoid rules derive them from those.
    """
    if not set(_BOTH) <= set(survey.knowledge):
        return
    for one, other in permutations(survey.knowledge[s] for s in _BOTH):
        differing = [
            (survey.semigraphoid.close(premises), premises, goals)
            for premises in sets
            if (goals := one.bounds(premises)[0] & ~other.bounds(premises)[1])
        ]
        differing.sort(key=lambda entry: (entry[0].bit_count(), entry[1].bit_count()))
        weakest: dict[int, list[int]] = {}
        found = []
        for closed, premises, goals in differing:
            for goal in members(goals):
                if all(earlier & ~closed for earlier in weakest.get(goal, ())):
                    found.append((premises, goal))
                    for renamed, conclusion in survey.ground.instances(closed, goal):
                        weakest.setdefault(conclusion, []).append(renamed)
        yield from sorted(found, key=lambda pair: pair[0].bit_count())


def _findings(survey: Survey, kind: str, pairs: Iterable[tuple[int, int]]) -> list[Finding]:
    """Each pair of premises and goal, with a certificate of its own in each semantics."""
    ground, knowledge = survey.ground, survey.knowledge
    claims = [[Claim(s, *pair) for s in knowledge] for pair in pairs]

    def unproved(claim: Claim) -> bool:
        known = knowledge[claim.semantics]
        follows = known.bounds(claim.premises)[0] >> claim.goal & 1
        return bool(follows) and claim not in known.proofs

    def answer(claim: Claim) -> Answer:
        known = knowledge[claim.semantics]
        if table := known.counter_example(claim.premises, claim.goal):
            return _refutation(claim.question(ground), table)
        missing = Answer(Verdict.UNKNOWN, None, 0.0, reason="a part of it is undecided")
        return known.proofs.get(claim) or survey.unknown.get(survey.usual(claim), missing)

    survey.ask((claim for each in claims for claim in each), unproved)
    return [
        _finding(f"{kind}-{k}", [(claim.question(ground), answer(claim)) for claim in each])
        for k, each in enumerate(claims, 1)
    ]


def _refutation(question: Question, table: Table) -> Answer:
    certificate = write_witness(table, question.variables)
    return Answer(check(question, certificate), certificate, 0.0, "known witness")


def _finding(name: str, answers: list[tuple[Question, Answer]]) -> Finding:
    variables, premises, statement, _ = answers[0][0]
    semantics = tuple(question.semantics for question, _ in answers)
    goal = Goal(statement, semantics, text=source(statement, variables))
    given = tuple(Premise(premise, source(premise, variables)) for premise in premises)
    problem = Problem(variables, given, (goal,), semantics, name)
    return Finding(tuple(Result(problem, goal, *pair) for pair in answers))


def _irreducibles(known: Knowledge) -> Iterator[Irreducible]:
    ground = known.ground
    for k, (structure, table) in enumerate(known.irreducible_witnesses(), 1):
        failing = ground.listed(ground.everything & ~structure)
        goal: Independence | Or = Or(failing) if len(failing) > 1 else failing[0]
        question = Question(ground.variables, ground.listed(structure), goal, known.semantics)
        answers = [(question, _refutation(question, table))]
        yield Irreducible(structure, table, _finding(f"{known.semantics}-{k}", answers))


def _with_theorem10(finding: Finding, timeout: float) -> Finding:
    """Where distributions imply more, no weights on the relation's rows satisfy the premises."""
    from cieq.relations import Relation, obtain

    probabilistic, relational = finding.results[:2]
    if probabilistic.verdict != Verdict.IMPLIED or relational.certificate is None:
        return finding
    columns, names = relational.certificate["columns"], finding.problem.variables.all
    cells = (dict(zip(columns, row, strict=True)) for row in relational.certificate["rows"])
    relation = Relation(names, [[row.get(name, 0) for name in names] for row in cells])
    obtained = obtain(relation, finding.problem, by="consequence", timeout=timeout)
    return finding._replace(unobtainable=obtained)
