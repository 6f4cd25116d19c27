import json
import shutil
from itertools import permutations
from pathlib import Path

import pytest

import cieq
from cieq.engine import Reasoner
from cieq.kernel.statements import Independence, members

ROOT = Path(__file__).parents[2]
BOTH = ["probabilistic", "relational"]


@pytest.fixture(scope="module")
def atlas():
    return cieq.atlas(4)


@pytest.fixture(scope="module")
def folder(atlas, tmp_path_factory):
    path = tmp_path_factory.mktemp("atlas")
    atlas.save(path)
    return path


def shape(problem):
    """The premises and the goal, up to renaming."""

    def renamed(statement, order):
        return Independence(*(sum(1 << order[v] for v in members(m)) for m in statement)).normal()

    return min(
        (sorted(renamed(p.statement, order) for p in problem.premises), renamed(goal, order))
        for order in permutations(range(4))
        for goal in [problem.goals[0].statement]
    )


def test_the_counts_on_four_variables(atlas):
    assert atlas.complete
    assert atlas.counts == {
        "probabilistic": (18_478, 1_098, 0),
        "relational": (19_492, 1_167, 0),
        "both": (18_334, 1_090, 0),
        "probabilistic-only": (144, 8, 0),
        "relational-only": (1_158, 77, 0),
    }
    orbits = [atlas.ground.count(w.structure for w in atlas.witnesses[s]) for s in BOTH]
    assert orbits == [91, 73]


@pytest.mark.parametrize("options", [[], ["--no-catalogue"]])
def test_three_variables_give_22(run, options):
    outcome = run("explore", "--variables", 3, "--json", *options)
    data = json.loads(outcome.stdout)
    assert outcome.exit_code == 0
    assert [data[s] for s in BOTH] == [{"structures": 22, "types": 10, "undecided": 0}] * 2
    assert data["divergences"] == data["rules"] == []


@pytest.mark.parametrize("semantics", BOTH)
def test_the_structures_are_the_published_ones(folder, shared, semantics):
    published = (shared / "data" / "four-variables" / f"{semantics}.txt").read_text().split()
    assert (folder / f"{semantics}.txt").read_text().split() == sorted(published)


def test_no_catalogue_uses_no_stored_witness(monkeypatch):
    monkeypatch.setattr("cieq.refuters.catalogue._shelf", None)
    assert cieq.atlas(4, max_premises=2, catalogue=False).counts["both"].undecided == 0


@pytest.mark.parametrize(
    ("premises", "goal", "semantics"),
    [
        (["A _||_ B | C, D", "C _||_ D | A", "C _||_ D | B", "A _||_ B"], "C _||_ D", BOTH[0]),
        (["A _||_ C | D", "A _||_ D | B", "B _||_ C"], "A _||_ C", BOTH[1]),
    ],
)
def test_the_known_divergences_are_minimal(atlas, premises, goal, semantics):
    known = shape(cieq.implies(premises, goal).problem)
    (found,) = [f for f in atlas.divergences if shape(f.problem) == known]
    assert found.under("implied") == [semantics]


def test_no_divergence_has_a_premise_to_spare(atlas):
    for finding in atlas.divergences:
        (result,) = [r for r in finding.results if r.verdict == "implied"]
        variables, premises, goal, semantics = result.question
        for spare in premises:
            rest = [premise for premise in premises if premise != spare]
            assert Reasoner(variables, rest).decide(goal, semantics).verdict == "not-implied"


def test_theorem_10_is_certified_in_its_direction(atlas):
    forward = [f for f in atlas.divergences if f.under("implied") == ["probabilistic"]]
    assert len(forward) == 5
    assert [f for f in atlas.divergences if f.unobtainable is not None] == forward
    assert {cieq.verify(f.unobtainable.to_json()) for f in forward} == {"not-obtainable"}


def test_the_files_pass_check_and_verify(run, folder):
    assert run("check", folder / "rules.cieq", folder / "divergences.cieq").exit_code == 0
    assert run("verify", *folder.glob("*.jsonl")).exit_code == 0


def test_the_written_catalogue_reads_back(atlas, folder):
    for semantics in BOTH:
        lines = (folder / f"witnesses-{semantics}.txt").read_text().splitlines()
        for line, witness in zip(lines, atlas.witnesses[semantics], strict=True):
            cells = [cell.partition(":") for cell in line.split()]
            table = {"kind": "table", "columns": [*"ABCD"], "rows": [[*row] for row, _, _ in cells]}
            if total := sum(int(weight or 0) for _, _, weight in cells):
                table["weights"] = [f"{weight}/{total}" for _, _, weight in cells]
            record = witness.finding.results[0].to_json() | {"certificate": table}
            assert cieq.verify(record) == "not-implied"


def test_the_generated_divergences_are_all_there(atlas):
    found = sorted(shape(finding.problem) for finding in atlas.divergences)
    for home in ("theorems", "counterexamples"):
        stored = cieq.problems(ROOT / home / "generated" / "divergences.cieq")
        assert sorted(map(shape, stored)) == found


def test_an_earlier_run_leaves_no_stale_findings(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    cieq.atlas(3).save(tmp_path)
    assert not list(tmp_path.glob("divergences.*"))


def test_a_part_lies_within_the_whole(atlas):
    whole = {s: set(atlas.structures(s)) for s in BOTH}
    shapes = [shape(finding.problem) for finding in atlas.divergences]
    few, sample = cieq.atlas(4, max_premises=3), cieq.atlas(4, sample=300, seed=1)
    for part in (few, sample):
        own = {s: set(part.structures(s)) for s in BOTH}
        assert not part.complete
        for s in BOTH:
            assert (
                len(own[s]) == part.counts["both"].structures + part.counts[f"{s}-only"].structures
            )
        assert all(own[s] < whole[s] for s in BOTH)
        assert part.counts["probabilistic-only"].structures == len(own[BOTH[0]] - whole[BOTH[1]])
        assert part.counts["relational-only"].structures == len(own[BOTH[1]] - whole[BOTH[0]])
    assert [shape(f.problem) for f in few.divergences] == [s for s in shapes if len(s[0]) <= 3]
    assert sample.divergences


def test_five_variables_by_number_of_premises():
    part = cieq.atlas(5, max_premises=2)
    assert part.counts["both"] == part.counts["probabilistic"] == part.counts["relational"]
    assert part.counts["both"].undecided == 0
    assert len(part.structures("relational")[0]) == 80


def test_positive_distributions_on_three_variables():
    assert cieq.atlas(3, "positive").counts == {"positive": (18, 8, 0)}


def test_undecided_structures_are_counted_as_such(run):
    outcome = run("explore", "--variables", 3, "--timeout", 1e-9, "--json")
    data = json.loads(outcome.stdout)
    assert outcome.exit_code == 3
    assert data["relational"] == {"structures": 1, "types": 1, "undecided": 21}
    assert data["unknown"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--variables", 5], "--max-premises"),
        (["--variables", 1], "from 2 to 6"),
        (["--variables", 5, "--max-premises", 9], "from 1 to 5"),
        (["--variables", 3, "--sample", 0], "the size of the sample is 0"),
        (["--variables", 3, "--jobs", 0], "the number of jobs is 0"),
        (["--variables", 3, "--semantics", "relatonal"], "did you mean"),
        (["--variables", 3, "--html", "no/such/folder/a.html"], "cannot write a page"),
    ],
)
def test_bad_options(run, options, message):
    outcome = run("explore", *options)
    assert outcome.exit_code == 2
    assert message in outcome.stderr


def test_the_page_in_a_browser(atlas, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    (path := tmp_path / "atlas.html").write_text(atlas.html(), encoding="utf-8")
    requests, errors = [], []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        shown = page.locator("details:visible")
        assert shown.count() == len(atlas.rules) + len(atlas.divergences) + 26
        assert "19,492" in page.inner_text(".overview table")
        assert "18,334" in page.text_content("svg")
        assert page.evaluate("[...document.querySelectorAll('.overview .table')]"
                             ".every(e => e.scrollWidth <= e.clientWidth)")  # fmt: skip

        page.select_option("select", "divergences")
        assert shown.count() == len(atlas.divergences)
        page.fill("input", "a _||_ b | c,d; C ⊥ D | A")
        assert shown.count() == 1
        assert "entropy identity" not in shown.inner_text()
        shown.locator("summary").click()
        for words in ("entropy identity", "never together", "NOT OBTAINABLE"):
            assert words in shown.inner_text()
        page.fill("input", "no such words")
        assert (shown.count(), page.inner_text("output")[:4]) == (0, "0 of")
    assert (requests, errors) == ([path.as_uri()], [])
