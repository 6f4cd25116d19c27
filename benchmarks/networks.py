"""Exact inference beside pgmpy and pyAgrum, on the bnlearn networks.

    python -m benchmarks.networks [NAME...] [--queries N] [--seed N]

Each query observes 3 to 5 variables of a forward sample, and is asked once of each engine. Each
engine runs in a process of its own, with 4 GB and a time limit. A peer counts with its fastest
engine on each network.
"""

import argparse
import gc
import logging
import multiprocessing
import os
import resource
import time
import warnings
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from random import Random
from statistics import geometric_mean

import pyagrum as gum
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader

import cieq

SHARED = Path(os.environ.get("CIEQ_SHARED", Path(__file__).parents[2] / "shared"))
MEMORY = 4 << 30
SECONDS = 40  # for all the queries of one engine


def draw_queries(network, count, random):
    order = list(TopologicalSorter(network.parents).static_order())
    queries = []
    for _ in range(count):
        sample = {}
        for v in order:
            weights = network.tables[v].numerators[tuple(sample[p] for p in network.parents[v])]
            (sample[v],) = random.choices(range(len(weights)), weights.tolist())
        target, *observed = random.sample(order, min(len(order), random.randint(4, 6)))
        queries.append((target, {v: network.states[v][sample[v]] for v in observed}))
    return queries


def to_pgmpy(path):
    model = BIFReader(str(path)).get_model()
    model.check_model()
    return model


def to_agrum(network):
    """Through its API, since its reader rounds to single precision and refuses `child`."""
    model = gum.BayesNet()
    for v, states in network.states.items():
        model.add(gum.LabelizedVariable(v, v, list(states)))
    for v, table in network.tables.items():
        for parent in reversed(network.parents[v]):
            model.addArc(parent, v)
        model.cpt(v).fillWith([float(p) for _, p in table.items()])
    return model


def ask_cieq(network, targets, evidence):
    if len(targets) == 1:
        return [network.posterior(targets[0], evidence)]
    return list(network.marginals(evidence).values())


def ask_pgmpy(engine, targets, evidence):
    free = [v for v in targets if v not in evidence]
    return [engine.query([v], evidence, show_progress=False) for v in free]


def ask_agrum(make_engine, targets, evidence):
    engine = make_engine()
    engine.setEvidence(evidence)
    if len(targets) == 1:
        engine.setTargets(set(targets))
    engine.makeInference()
    return [engine.posterior(v) for v in targets]


def agrum_engines(model):
    """Each kind of engine, made anew for each query, and kept."""
    for kind in (gum.LazyPropagation, gum.VariableElimination):
        yield partial(ask_agrum, partial(kind, model))
        yield partial(ask_agrum, lambda engine=kind(model): engine)  # noqa: B008


def measure(ask, queries, warm_up):
    """Seconds per query and peak bytes, or None if the engine runs out of time or memory."""

    def work(pipe):
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        for query in warm_up:
            ask(*query)
        seconds = timed(lambda: [ask(*query) for query in queries])[1] / len(queries)
        pipe.send((seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    worker = multiprocessing.get_context("fork").Process(target=work, args=[sender])
    worker.start()
    worker.join(SECONDS)
    worker.kill()
    return receiver.recv() if receiver.poll() else None


def timed(function, *arguments):
    """The result and its seconds: on the clock, less any time spent waiting for a processor."""
    wall, processor = time.perf_counter(), time.process_time()
    result = function(*arguments)
    return result, min(time.perf_counter() - wall, time.process_time() - processor)


def compare(path, count, seed):
    """For each job, our seconds and each peer's. Also our peak memory."""
    gc.collect()
    network, loading = timed(cieq.load_network, path)
    model, pgmpy_loading = timed(to_pgmpy, path)
    pgmpy, agrum = partial(ask_pgmpy, VariableElimination(model)), to_agrum(network)
    queries = draw_queries(network, count + 3, Random(seed))
    for target, evidence in queries[:3]:
        (expected,) = pgmpy([target], evidence)
        for state, p in network.posterior(target, evidence).items():
            if abs(p - expected.get_value(**{target: state})) > 1e-6:
                raise SystemExit(f"{path.stem}: pgmpy disagrees on {target} given {evidence}")
    # A forked process pays for page faults at first, so each engine starts with untimed queries.
    warm_up, queries = [([target], evidence) for target, evidence in queries[:3]], queries[3:]
    gc.collect()
    gc.freeze()
    # pgmpy answers all marginals by one query each, so large networks get fewer.
    few = max(1, min(count, 1000 // len(network.states)))
    jobs = {
        "posterior": [([target], evidence) for target, evidence in queries],
        "marginals": [(network.variables, evidence) for _, evidence in queries[:few]],
    }
    times, peak = {"loading": (loading, {"pgmpy": pgmpy_loading})}, 0
    for job, asked in jobs.items():
        if not (ours := measure(partial(ask_cieq, network), asked, warm_up)):
            raise SystemExit(f"{path.stem}: cieq does not finish its {job}")
        seconds, memory = ours
        peers = {}
        for peer, engines in {"pgmpy": [pgmpy], "pyAgrum": agrum_engines(agrum)}.items():
            finished = filter(None, (measure(ask, asked, warm_up) for ask in engines))
            peers[peer] = min(finished, default=[None])[0]
        times[job], peak = (seconds, peers), max(peak, memory)
    return times, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--queries", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()
    paths = sorted((SHARED / "data/networks").glob("*.bif"))
    cieq.load_network(Path(__file__).parents[1] / "examples/burglary.bif")  # imports
    print("Our milliseconds, then how many times longer each peer takes; - if it did not finish.\n")
    print("| network | loading | pgmpy | posterior | pgmpy | pyAgrum ", end="")
    print("| marginals | pgmpy | pyAgrum | peak MB |\n| --- " + "| --: " * 9 + "|")
    ratios = {}
    for path in [path for path in paths if path.stem in (options.names or [path.stem])]:
        times, peak = compare(path, options.queries, options.seed)
        cells = [path.stem]
        for job, (ours, peers) in times.items():
            cells.append(f"{1000 * ours:.{2 if ours < 0.01 else 0}f}")
            for peer, seconds in peers.items():
                cells.append(f"{seconds / ours:.1f}×" if seconds else "-")
                ratios.setdefault((job, peer), []).extend([seconds / ours] if seconds else [])
        print("|", " | ".join(cells), "|", peak >> 20, "|", flush=True)
    print()
    for (job, peer), values in ratios.items():
        if values:
            print(f"{job}: {geometric_mean(values):.1f}× {peer}, over {len(values)} networks")


if __name__ == "__main__":
    main()
