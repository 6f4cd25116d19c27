from fractions import Fraction
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from benchmarks.o3prm import one_pool, rooms
from cieq.loading import load_dag
from cieq.models.o3prm import read_o3prm
from cieq.networks import structured


def read(text, **options):
    return read_o3prm(text.encode(), "m.o3prm", **options)


@pytest.fixture(scope="module")
def greenhouse(examples):
    return (examples / "greenhouse.o3prm").read_text()


def test_the_office(shared):
    office = cieq.load_network(shared / "data/o3prm/office.o3prm")
    assert office.posterior("c.canPrint")["true"] == Fraction(48411, 50000)
    assert office.posterior("c.working")["2"] == Fraction(7227, 10000)
    assert office.posterior("pow.state", {"c.canPrint": "false"})["NOK"] == Fraction(500, 1589)


def test_the_printers(shared):
    printers = cieq.load_network(shared / "data/o3prm/printers.o3prm")
    colour = Fraction(".99") * Fraction(".7") * Fraction(".8") ** 4
    expected = Fraction(".99") * (1 - Fraction(".44") ** 10 * (1 - colour) ** 2)
    assert printers.posterior("c1.functional_printer")["true"] == expected


@pytest.mark.parametrize(
    ("name", "system"),
    [
        ("Asia", ""),
        ("acteurs", "aSys"),
        ("office", "Office"),
        ("university", "Work"),
        ("printers", "Work"),
    ],
)
def test_marginals_agree_with_pyagrum(shared, name, system):
    gum = pytest.importorskip("pyagrum")
    pytest.importorskip("pyagrum.prm")
    path = (shared / f"data/o3prm/{name}.o3prm").resolve()
    peer = gum.loadBN(str(path), system=system)
    for v, posterior in cieq.load_network(path).marginals().items():
        if v.startswith("c2."):  # a twin of c1, and each takes the peer seconds
            continue
        # The peer numbers an attribute and its casts in no fixed order.
        names = peer.names() & {v, f"{v}1", f"{v}2"}
        (twin,) = (name for name in names if peer.variable(name).labels() == tuple(posterior))
        expected = gum.getPosterior(peer, target=twin).tolist()
        assert list(map(float, posterior.values())) == pytest.approx(expected, abs=1e-6)


def test_the_dag_has_only_the_users_nodes(examples):
    dag = load_dag(examples / "greenhouse.o3prm")
    assert dag["tomatoes.working"] == ["old[0].flows", "old[1].flows", "solar.flows"]
    assert dag["old[1].flows"] == ["tank.level"]
    assert len(dag) == 9


@pytest.fixture(scope="module", params=[one_pool, rooms])
def twins(request):
    text = request.param(240, 40)
    return read(text), read(text, structured=False)


@settings(max_examples=4)
@given(st.integers(0, 10**9).map(Random))
def test_structured_and_ground_inference_agree(twins, random):
    shared, ground = twins
    target, *observed = random.sample(ground.variables, 4)
    evidence = {}
    for v in [*observed, "c[3].prints", *random.sample(["power.supply"], random.randint(0, 1))]:
        evidence[v] = random.choice([s for s, p in ground.posterior(v, evidence).items() if p])
    assert shared.posterior(target, evidence) == ground.posterior(target, evidence)
    assert shared.probability(evidence) == ground.probability(evidence)
    assert shared.marginals(evidence) == ground.marginals(evidence)


def test_equal_instances_are_eliminated_once(monkeypatch):
    network, steps, project = read(one_pool(1000, 100)), [], structured._project
    monkeypatch.setattr(structured, "_project", lambda *step: steps.append(step) or project(*step))
    laser = Fraction(".8") * Fraction(".7") * Fraction(".9")
    inkjet = Fraction(".8") * Fraction(".75") ** 3 * Fraction(".7") * Fraction(".95")
    expected = Fraction(".99") * (1 - ((1 - laser) * (1 - inkjet)) ** 500)
    assert network.posterior("c[99].fine")["true"] == expected
    assert 0 < len(steps) < 150
    assert network.marginals({"c[5].prints": "false"})["lasers[7].toner"]["true"] < Fraction(".8")
    assert len(steps) < 600
    with pytest.raises(cieq.InputError, match="impossible"):
        network.posterior("c[1].prints", {"power.supply": "off", "c[0].fine": "true"})


def test_the_order_of_bindings_does_not_widen_the_plan():
    network = read(
        "class Room { boolean lit { [0.5, 0.5] }; }"
        "class Lamp { Room room; boolean on dependson room.lit { [1, 0.5, 0, 0.5] }; }"
        "class Hall { Lamp[] lamps; boolean any = or(lamps.on); }"
        "system S { Room[60] rooms; Lamp[240] lamps; Hall hall; hall.lamps = lamps;"
        + "".join(f"lamps[{k}].room = rooms[{k % 60}];" for k in range(240))
        + "}"
    )
    assert network.posterior("hall.any")["false"] == Fraction(17, 32) ** 60


def test_an_exists_over_1000_parents_has_small_tables():
    network = read(
        "class P { boolean up { [0.5, 0.5] }; } class A { P[] ps; boolean any = or(ps.up); }"
        "system S { P[1000] ps; A a; a.ps = ps; }"
    )
    assert network.posterior("a.any")["false"] == Fraction(1, 2**1000)
    assert len(network.factors) == 2000
    assert max(factor.numerators.size for factor in network.factors) == 8


def test_older_syntax_formulas_and_casts():
    network = read("""
        type sign extends boolean plus: true, minus: false;  /* a /* nested */ remark */
        type side left, right;  int (1, 6) die;  type size real(0, 1.5, 3);
        class Coin {
          param int n default 2;  param real lambda default 0.5;
          sign face { ["-lambda^n + 1", "pow(lambda, n)"] };
          die roll { ["1/2", '1/2', 0, 0, 0, 0] };
        }
        class Pair {
          Coin a; Coin b; Coin[] none;
          side same dependson a.face, b.(boolean)face { *, *: 0, 1; plus, true: 1, 0; };
          sign some = exists([a.face, b.face], true);
          die total = sum([a.roll, b.roll]);
          boolean all = forall(none.face, plus);
          size big { [1, 0] };
        }
        system S { Coin x; Coin y(n = 1); Pair two; Pair one;
                   two.a = x; two.b = y; one.a = x; one.b = x; }
    """)
    marginals = network.marginals()
    assert marginals["two.same"]["left"] == Fraction(3, 8)
    assert marginals["one.same"]["left"] == Fraction(3, 4)
    assert marginals["two.some"]["minus"] == Fraction(1, 8)
    assert marginals["two.total"]["3"] == Fraction(1, 2)
    assert marginals["one.all"]["true"] == marginals["one.big"]["[0;1.5["] == 1


def test_imports_and_the_choice_of_a_system(tmp_path):
    (tmp_path / "lib").mkdir()
    coin = "import lib.main; class Coin { param real p default 1; boolean up { ['1-p', 'p'] }; }"
    (tmp_path / "lib/coin.o3prm").write_text(coin)
    path = tmp_path / "lib/main.o3prm"
    path.write_text("import lib.coin; system A { lib.coin.Coin c; } system B { Coin c(p=0); }")
    assert cieq.load_network(path, system="B").posterior("c.up")["true"] == 0
    with pytest.raises(cieq.InputError, match="choose one of A, B"):
        cieq.load_network(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.7, 0.25", "0.7, 0.35", r"7:30: in the row P\(tank.level\), the sum is 1.1"),
        ("failure = 0.25", "failure = 2", r"14:12: .*old\[0\].flows.* -1 is negative"),
        ("solar.tank = tank;", "", "36:13: the slot 'solar.tank' is not bound"),
        ("boolean flows; }", "boolean leaks; }", "9:23: Pump does not have 'leaks'"),
        ("boolean flows; }", "few flows; }", "'flows' in Pump does not fit"),
        ("sunny { [0.4, 0.6] }", "sunny dependson flows { *: 1, 0; }", "cycle: solar"),
        ("class Pump impl", "class Pump extends SolarPump impl", "extends itself"),
        ("herbs.sources += old[0]", "herbs.sources += new", "no instance 'new'"),
        ("old[0]", "old[2]", "from 0 to 1"),
        ("herbs.sources += old[0]", "herbs.sources += tank", "'tank' is a Tank"),
        ("Bed herbs;", "Bed herbs; Tank t; old.tank = t;", "holds one instance"),
        ("Bed herbs;", "Bed tomatoes;", "'tomatoes' cannot be declared"),
        ("Pump[2]", "Pump[999999999999]", "size of the array"),
        ("Tank tank;\n  boolean", "Tank[] tank;\n  boolean", "'tank' is an array"),
        ("*, *:       1, 0;", "", "no rule of 'flows' matches full, false"),
        ("low, true", "lo, true", "23:5: .* no label 'lo'"),
        ("= count", "= mean", "no aggregator 'mean'"),
        ('"failure",', '"exp(failure)",', "14:13: the function 'exp' has no exact value"),
        ('"failure",', "\"__import__('os')\",", "is not expected here"),
        ('"failure",', '"9^9^9^9",', "more than 100,000 bits"),
        ('"failure",', '"1/0",', "divides by 0"),
        ('"failure",', '"failur",', "did you mean 'failure'"),
        ("[0.4, 0.6]", "[0.4 0.6]", "19:24: '0.6' is not expected here"),
        ("type few", "import no.such; type few", "cannot find no/such.o3prm"),
    ],
)
def test_errors_are_located(greenhouse, old, new, message):
    assert old in greenhouse
    with pytest.raises(cieq.InputError, match=message):
        read(greenhouse.replace(old, new))
