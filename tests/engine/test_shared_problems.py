import pytest

import cieq
from benchmarks.sweep import sweep


@pytest.mark.parametrize("name", ["asked", "four", "lifted", "cycles", "graphs", "schemas"])
def test_every_goal_is_decided_as_expected(shared, name):
    results = cieq.check(shared / "problems" / f"{name}.cieq", timeout=60)
    assert [r for r in results if r.verdict != r.expected] == []
    assert cieq.verify(results) == [r.expected for r in results]


@pytest.mark.parametrize("semantics", ["probabilistic", "relational"])
def test_a_sample_of_the_four_variable_sweep(shared, semantics):
    outcomes = list(sweep(shared, semantics, every=7))
    assert len(outcomes) == 216 * 24
    assert [outcome for outcome in outcomes if outcome[2] != outcome[3]] == []
