import json
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from cieq.kernel.separation import separates
from cieq.kernel.statements import Dag, Independence, Join, members
from cieq.networks.structure import minimal_imap
from tests.explore.naive import every_statement, follows_in, holds_in_table, subsets, theories

ADDRESSES = ["Street, City -> Zip", "Zip -> City"]
COURSES = "variables Course, Teacher, Book\ngiven Course ->> Teacher\n"


def keys_of(part, follows):
    superkeys = [s for s in subsets(part) if follows(part, part, s)]
    return {s for s in superkeys if not any(t != s and not t & ~s for t in superkeys)}


def is_normal(part, form, follows):
    prime = {v for key in keys_of(part, follows) for v in members(key)}
    for given_ in (s for s in subsets(part) if not follows(part, part, s)):
        if form == "2NF" and all(given_ & ~key for key in keys_of(part, follows)):
            continue
        rest = part & ~given_
        for v in members(rest):
            if follows(1 << v, 1 << v, given_) and (form not in ("2NF", "3NF") or v not in prime):
                return False
        if form == "4NF" and any(follows(x, rest ^ x, given_) for x in subsets(rest)[1:-1]):
            return False
    return True


def assert_armstrong(design, follows):
    names = design.problem.variables.all
    for statement in every_statement(len(names)) if design.armstrong is not None else ():
        assert holds_in_table(design.armstrong.certificate, names, statement) == follows(*statement)


@given(
    theories(5, ["fd"], most=5) | theories(5, ["fd", "fd", "mvd"]) | theories(4, ["fd", "ci"], 3),
    st.sampled_from(["3NF", "BCNF", "4NF"]),
)
@settings(max_examples=60)
def test_a_schema_design_agrees_with_the_definitions(problem, form):
    design, follows = cieq.design(problem, form=form), follows_in(problem, "relational")
    mask, scope = problem.variables.mask, problem.variables.scope
    assert design.evidence.complete
    assert {mask(key) for key in design.keys} == keys_of(scope, follows)
    for given_, closed in design.closures.items():
        assert mask(closed) == sum(
            1 << v for v in members(scope) if follows(1 << v, 1 << v, mask(given_))
        )
    for name, satisfied in design.satisfies.items():
        assert satisfied == is_normal(scope, name, follows) == (not design.violations[name])
    components = [mask(component) for component in design.components]
    assert all(is_normal(component, form, follows) for component in components)
    if design.satisfies[form]:
        assert components == [scope]
    else:
        assert design.lossless.goal.statement == Join(tuple(components))
        assert design.lossless.goal.statement.scope == scope
        assert cieq.verify(design.lossless) == "implied"
    for premise in problem.premises:
        x, y, known = premise.statement
        for part in components * 5 if x == y else ():
            known |= sum(1 << v for v in members(part) if follows(1 << v, 1 << v, known & part))
        assert x != y or (premise in design.lost) == bool(x & ~known)
    assert_armstrong(design, follows)


def test_bcnf_can_cost_a_dependency():
    design = cieq.design(ADDRESSES)
    assert design.keys == [("Street", "City"), ("Street", "Zip")]
    assert design.satisfies == {"2NF": True, "3NF": True, "BCNF": False, "4NF": False}
    assert design.components == [("Street", "Zip"), ("City", "Zip")]
    assert [premise.text for premise in design.lost] == ["Street, City -> Zip"]
    assert cieq.design(ADDRESSES, form="3nf").lossless is None


def test_an_mvd_violates_4nf_alone(run):
    data = json.loads(run("design", "-", "--form", "4nf", "--json", stdin=COURSES).stdout)
    assert data["normal_forms"] == {"2NF": True, "3NF": True, "BCNF": True, "4NF": False}
    assert data["decomposition"]["components"] == [["Course", "Teacher"], ["Course", "Book"]]
    assert data["decomposition"]["not_preserved"] == []
    assert data["armstrong"]["kind"] == "table"


def test_a_join_can_hide_an_mvd():
    design = cieq.design(["join(A, B; B, C; C, D)"], form="4NF")
    assert design.components == [("A", "B"), ("B", "C"), ("C", "D")]
    assert not design.lost


def test_many_mvds_need_no_search_for_the_join():
    names = [f"V{i}" for i in range(20)]
    text = f"variables K, {', '.join(names)}\n" + "".join(f"given K ->> {v}\n" for v in names)
    design = cieq.design(text, form="4NF")
    assert design.components == [("K", name) for name in names]
    assert design.lossless and design.evidence.complete and not design.lost


def test_too_many_keys_cut_the_list_short(run):
    text = "".join(f"given A{i} -> B{i}\ngiven B{i} -> A{i}\n" for i in range(12))
    outcome = run("design", "-", "--limit", 5, "--json", stdin=text)
    data = json.loads(outcome.stdout)
    assert (outcome.exit_code, len(data["keys"]), data["cut_short"]) == (3, 5, ["the keys, at 5"])
    assert data["normal_forms"]["3NF"] is None


def test_closures_on_request(run):
    outcome = run("design", "-", "--closure", "AC", stdin="given A -> B\ngiven B, C -> D")
    assert "{A, C}⁺ = {A, B, C, D}" in outcome.stdout
    outcome = run("design", "-", "--closure", "Zipp", stdin="given Zip -> City")
    assert outcome.exit_code == 2
    assert "did you mean 'Zip'" in outcome.stderr


@given(
    theories(4, ["ci", "ci", "mvd", "mvd", "fd"], 3), st.sampled_from(["probabilistic", "positive"])
)
@settings(max_examples=40)
def test_a_model_design_agrees_with_the_definitions(problem, semantics):
    design, follows = cieq.design(problem, semantics), follows_in(problem, semantics)
    variables, statements = problem.variables, list(every_statement(4))

    def separations(dag):
        return {s for s in statements if s.left != s.right and separates(dag, s)}

    implied = {s for s in statements if follows(*s)}
    parents = {variables.index[node]: variables.mask(own) for node, own in design.parents.items()}
    assert separations(Dag(parents)) <= implied
    for v, own in parents.items():
        for u in members(own):
            assert not separations(Dag(parents | {v: own ^ 1 << u})) <= implied
    imaps = (minimal_imap(order, lambda s: follows(*s)) for order in permutations(range(4)))
    exists = any(separations(dag) == implied for dag in imaps)
    assert design.perfect == design.perfect_map_exists == exists
    assert cieq.verify(design.imap) == "implied"
    assert_armstrong(design, follows)


def test_no_dag_captures_the_four_cycle():
    design = cieq.design(["graph { A -- B -- D -- C -- A }"])
    assert design.perfect_map_exists is False
    assert len(design.uncaptured) == 1
    assert design.armstrong.verdict == "not-implied"
    assert isinstance(design.uncaptured[0].statement, Independence)


def test_an_order_can_spoil_a_perfect_map(run):
    text = "variables Wet, Rain, Sprinkler\ngiven Rain _||_ Sprinkler\n"
    assert cieq.design(text).parents == {"Rain": (), "Sprinkler": (), "Wet": ("Rain", "Sprinkler")}
    outcome = run("design", "-", "--order", "Wet,Rain,Sprinkler", stdin=text)
    assert "A perfect map exists, in another order" in outcome.stdout
    assert run("design", "-", "--order", "Wet,Rain", stdin=text).exit_code == 2


def test_each_semantics_gets_its_design(run, tmp_path):
    saved = tmp_path / "c.jsonl"
    options = "--semantics", "relational,probabilistic", "--proofs", "--certificates", saved
    outcome = run("design", "-", *options, "--form", "4NF", stdin=COURSES)
    assert outcome.exit_code == 0
    assert "Decomposition into 4NF" in outcome.stdout
    assert "Perfect map" in outcome.stdout
    assert run("verify", saved).exit_code == 0


def test_an_option_of_the_other_design_is_noticed(run):
    outcome = run("design", "-", "--form", "4NF", stdin="given A _||_ B | C")
    assert "--form has no effect without `--semantics relational`" in outcome.stderr


def test_an_unknown_form_is_refused():
    with pytest.raises(cieq.InputError, match="no decomposition into '5NF'"):
        cieq.design(ADDRESSES, form="5NF")
