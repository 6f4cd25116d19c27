"""Does a certificate settle a question? This is all that a verdict rests on.

A proof is a list of steps, and each step uses one of these rules:

    in every semantics    given, assumed, definition, separation, mutual independence, trivial,
                          symmetry, decomposition, weak union, contraction, augmentation,
                          transitivity, union, coalescence, replication
    for distributions     entropy, with Shannon's inequalities, the five conditional Ingleton
                          theorems, the double Markov lemma and the copy lemma
    for positive ones     intersection, constancy, four-cycle
    for relations         chase

A counter-example is a table, a linear code, an XOR network, or a product of them.
"""

from enum import StrEnum
from typing import Any, TypeVar

from cieq.errors import Rejected
from cieq.kernel.chase import check_chase
from cieq.kernel.codes import read_linear, read_xor_network
from cieq.kernel.data import Json, field, item, read_plain
from cieq.kernel.entropy import check_entropy
from cieq.kernel.four_cycle import check_four_cycle
from cieq.kernel.rules import RULES, mutual_independence
from cieq.kernel.separation import MAX_SKELETON, separates, skeleton
from cieq.kernel.statements import (
    Dag,
    Graph,
    Independence,
    Join,
    Mutual,
    Not,
    Plain,
    Question,
    Semantics,
    parts,
    require,
)
from cieq.kernel.witnesses import Witness, read_table

T = TypeVar("T")

_ONLY_UNDER = {
    "entropy": (Semantics.PROBABILISTIC, Semantics.POSITIVE),
    "intersection": (Semantics.POSITIVE,),
    "constancy": (Semantics.POSITIVE,),
    "four-cycle": (Semantics.POSITIVE,),
    "chase": (Semantics.RELATIONAL,),
}


class Verdict(StrEnum):
    IMPLIED = "implied"
    NOT_IMPLIED = "not-implied"
    UNKNOWN = "unknown"


def check(question: Question, certificate: object) -> Verdict:
    """The verdict that the certificate establishes. Raises Rejected when it establishes none."""
    assumptions, targets = question.assumptions, question.targets
    if question.semantics != Semantics.RELATIONAL and Join in map(type, assumptions + targets):
        raise Rejected("a join has only the relational reading")
    try:
        if field(certificate, "kind", str) == "proof":
            proved = conclusions(question, field(certificate, "steps", list))
            require(any(proves(proved, s) for s in targets), "the proof does not reach the goal")
            return Verdict.IMPLIED
        factors = read_factors(question, certificate)
    except (TypeError, ValueError) as error:
        raise Rejected(f"the certificate is malformed ({error})") from None
    # A product satisfies exactly the statements that all its factors do.
    for factor in factors:
        require(all(map(factor.satisfies, assumptions)), "a premise fails in the counter-example")
        if question.semantics == Semantics.POSITIVE:
            require(factor.full_support(), "the counter-example lacks full support")
    for target in targets:
        require(
            any(f.violates(target) for f in factors), "the counter-example does not break the goal"
        )
    return Verdict.NOT_IMPLIED


def read_factors(question: Question, certificate: Any) -> list[Witness]:
    relational, variables = question.semantics == Semantics.RELATIONAL, question.variables
    factors: list[Witness] = []
    product = certificate["kind"] == "product"
    for data in field(certificate, "factors", list) if product else [certificate]:
        kind = field(data, "kind", str)
        if kind == "table":
            factors.append(read_table(data, variables, weighted=not relational))
        elif kind == "linear":
            factors.append(read_linear(data, variables))
        else:
            require(kind == "xor-network", f"{kind!r} is not a kind of certificate")
            factors.append(read_xor_network(data, variables, weighted=not relational))
    return factors


def proves(proved: list[Plain], target: Plain) -> bool:
    known = set(map(_normal, proved))
    return _normal(target) in known or all(_normal(part) in known for part in parts(target))


def _normal(statement: Plain) -> Plain:
    return statement.normal() if isinstance(statement, Independence) else statement


def conclusions(question: Question, steps: list[Json]) -> list[Plain]:
    """What each step of a proof concludes."""
    proved: list[Plain] = []
    for number, step in enumerate(steps, 1):
        try:
            proved.append(_conclusion(question, step, proved))
        except Rejected as error:
            raise Rejected(f"step {number}: {error}") from None
    return proved


def _conclusion(question: Question, step: Json, proved: list[Plain]) -> Plain:
    rule, variables = field(step, "rule", str), question.variables
    if rule == "given":
        premise = item(question.premises, step.get("premise"))
        if isinstance(premise, Not):
            raise Rejected("a denied statement is not given")
        return premise
    if rule == "assumed":
        alternative = item(question.alternatives, step.get("alternative"))
        if not isinstance(alternative, Not):
            raise Rejected("only what the goal denies may be assumed")
        return alternative.statement
    if rule in _ONLY_UNDER and question.semantics not in _ONLY_UNDER[rule]:
        raise Rejected(f"{rule} is not sound for the {question.semantics} semantics")
    statement = read_plain(step.get("statement"), variables)
    sources = [item(proved, i) for i in field(step, "from", list)]
    if rule == "chase":
        goal, *cited = _all_of([statement, *sources], Independence | Join)
        check_chase(step, goal, cited, variables)
    elif rule in ("entropy", "four-cycle"):
        goal, *cited = _all_of([statement, *sources], Independence)
        (check_entropy if rule == "entropy" else check_four_cycle)(step, goal, cited, variables)
    elif not _applies(rule, _all_of([statement], Independence)[0], sources):
        raise Rejected(f"its statement does not follow by {rule} from the steps that it cites")
    return statement


def _all_of(statements: list[Plain], kind: Any) -> list[Any]:
    require(all(isinstance(s, kind) for s in statements), "the rule is not about such statements")
    return statements


def _applies(rule: str, statement: Independence, sources: list[Plain]) -> bool:
    if rule in RULES:
        arity, test = RULES[rule]
        normal = [s.normal() for s in _all_of(sources, Independence)]
        return len(sources) == arity and test(statement.normal(), *normal)
    match rule, sources:
        case "definition", [source]:
            return statement.normal() in map(_normal, parts(source))
        case "separation", [Dag() | Graph() as graph]:
            return separates(graph, statement)
        case "separation", [Join() as join] if join.scope.bit_count() <= MAX_SKELETON:
            return separates(skeleton(join), statement)
        case "mutual independence", [Mutual() as mutual]:
            return mutual_independence(statement, mutual)
    return False
