"""Structured inference beside ground elimination, on 1,000 printers and 100 computers.

    python -m benchmarks.o3prm

Both sides are the same engine on the same nodes, and both prune. The ground side does not remember
eliminations. The last table follows an `exists` as its parents grow, beside pyAgrum.
"""

import gc
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cieq
from cieq.models.o3prm import read_o3prm

CLASSES = """
type state extends boolean (on: true, off: false);
type health labels(fine, streaky, dead);
class Power { state supply { [0.99, 0.01] }; }
class Room { Power power; }
interface Printer { health output; }
class Laser implements Printer {
  Room room;
  boolean toner { [0.2, 0.8] };
  boolean paper { [0.3, 0.7] };
  health output dependson room.power.supply, toner, paper {
    *, *, *: 0, 0, 1;
    on, false, true: 0, 0.4, 0.6;
    on, true, true: 0.9, 0.05, 0.05;
  };
}
class Inkjet implements Printer {
  Room room;
  boolean black { [0.2, 0.8] };
  boolean cyan { [0.25, 0.75] };
  boolean magenta { [0.25, 0.75] };
  boolean yellow { [0.25, 0.75] };
  boolean paper { [0.3, 0.7] };
  boolean ink = forall([black, cyan, magenta, yellow], true);
  health output dependson room.power.supply, ink, paper {
    *, *, *: 0, 0, 1;
    on, false, true: 0, 0.7, 0.3;
    on, true, true: 0.95, 0.04, 0.01;
  };
}
class Computer {
  Printer[] printers;
  boolean fine = exists(printers.output, fine);
  boolean streaky = exists(printers.output, streaky);
  boolean prints dependson fine, streaky {
    *, *: 0.1, 0.9;
    false, true: 0.5, 0.5;
    false, false: 1, 0;
  };
}
"""


def one_pool(printers, computers):
    """Every computer can use every printer."""
    return f"""{CLASSES} system Pool {{
      Power power; Room room; room.power = power;
      Laser[{printers // 2}] lasers; Inkjet[{printers // 2}] inkjets; Computer[{computers}] c;
      lasers.room = room; inkjets.room = room; c.printers += lasers; c.printers += inkjets;
    }}"""


def rooms(printers, computers):
    """Every computer has a room of printers."""
    half = printers // computers // 2
    steps = (
        f"""Room r{k}; r{k}.power = power; Laser[{half}] l{k}; Inkjet[{half}] i{k};
        l{k}.room = r{k}; i{k}.room = r{k}; c[{k}].printers += l{k}; c[{k}].printers += i{k};"""
        for k in range(computers)
    )
    return f"{CLASSES} system Rooms {{ Power power; Computer[{computers}] c; {' '.join(steps)} }}"


def timed(function, *arguments, **options):
    gc.collect()
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def command(path, targets, structured):
    """The processor's seconds for a whole run of the command, which has no option for this."""
    program = f"""
import functools, cieq.cli, cieq.models.o3prm as o3prm
o3prm.read_o3prm = functools.partial(o3prm.read_o3prm, structured={structured})
cieq.cli.main()"""
    arguments = ["infer", path, *targets, "--given", "c[5].prints=false"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", program, *arguments], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def compare(path):
    everyone = {f"c[{k}].prints": "true" if k % 10 else "false" for k in range(1, 100)}
    queries = {
        "one computer": lambda n: n.posterior("c[0].prints"),
        "the power, given one computer": lambda n: n.posterior(
            "power.supply", {"c[7].prints": "false"}
        ),
        "one computer, given the power": lambda n: n.posterior(
            "c[3].prints", {"power.supply": "on"}
        ),
        "one computer, given the 99 others": lambda n: n.posterior("c[0].prints", everyone),
        "all marginals, given one computer": lambda n: n.marginals({"c[5].prints": "false"}),
    }
    structured, loading = timed(cieq.load_network, path)
    ground, ground_loading = timed(read_o3prm, path.read_bytes(), str(path), structured=False)
    rows = {"loading": (loading, ground_loading)}
    for name, ask in queries.items():
        (answer, ours), (expected, theirs) = timed(ask, structured), timed(ask, ground)
        if answer != expected:
            raise SystemExit(f"the answers differ on {name}")
        rows[name] = ours, theirs
    for name, targets in {"one computer": ["c[0].prints"], "all marginals": []}.items():
        runs = [[command(path, targets, mode) for mode in (True, False)] for _ in range(3)]
        rows[f"`cieq infer`, {name}"] = map(min, zip(*runs, strict=True))
    for name, (ours, theirs) in rows.items():
        figures = f"{1000 * ours:.1f} | {1000 * theirs:.1f} | {theirs / ours:.1f}×"
        print(f"| {path.stem} | {name} | {figures} |")


def exists(folder):
    import pyagrum as gum
    import pyagrum.prm

    def ours(path):
        network = cieq.load_network(path)
        network.posterior("any.up")
        return network

    def theirs(path):
        return gum.getPosterior(gum.loadBN(str(path), system="S"), target="any.up")

    print("\n| parents | tables | largest | ms | pyAgrum ms |\n| --: | --: | --: | --: | --: |")
    for parents in (10, 14, 18, 20, 100, 1000):
        path = folder / f"exists{parents}.o3prm"
        path.write_text(
            "class Part { boolean up { [0.99, 0.01] }; }\n"
            "class Any { Part[] parts; boolean up = exists(parts.up, true); }\n"
            f"system S {{ Part[{parents}] parts; Any any; any.parts = parts; }}\n"
        )
        network, seconds = timed(ours, path)
        sizes = [factor.numerators.size for factor in network.factors]
        peer = f"{1000 * timed(theirs, path)[1]:.0f}" if parents <= 20 else "not tried"
        print(f"| {parents} | {len(sizes)} | {max(sizes)} | {1000 * seconds:.0f} | {peer} |")


def main():
    cieq.load_network(
        Path(__file__).parents[1] / "examples/greenhouse.o3prm"
    ).marginals()  # imports
    print("| system | job | structured ms | ground ms | ratio |\n| --- | --- | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as folder:
        for layout in (one_pool, rooms):
            path = Path(folder) / f"{layout.__name__}.o3prm"
            path.write_text(layout(1000, 100))
            compare(path)
        exists(Path(folder))


if __name__ == "__main__":
    main()
