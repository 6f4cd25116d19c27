"""Results files, local workers and clusters."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

import cieq
from cieq.executors import ordered_map

PART = {"variables": 4, "max_premises": 3}
COMMAND = [sys.executable, "-m", "cieq", "explore", "--variables", "4", "--max-premises", "3"]


def answers(path):
    return [json.loads(line) | {"seconds": 0} for line in path.read_text().splitlines()]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A run on one process, and its results file."""
    path = tmp_path_factory.mktemp("local") / "results.jsonl"
    return cieq.atlas(**PART, results=path).to_json(), path


def test_the_results_file_verifies(run, local):
    assert run("verify", local[1]).exit_code == 0
    assert len(answers(local[1])) == local[0]["certificates"]


def test_local_workers_give_the_same_results(local, tmp_path):
    assert cieq.atlas(**PART, jobs=3, results=tmp_path / "r").to_json() == local[0]
    assert answers(tmp_path / "r") == answers(local[1])


@pytest.mark.parametrize(("ending", "jobs"), [(signal.SIGKILL, "1"), (signal.SIGINT, "2")])
def test_a_killed_run_loses_nothing(local, tmp_path, ending, jobs):
    path = tmp_path / "results.jsonl"
    command = [*COMMAND, "--results", path, "--jobs", jobs]
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    wait_until(lambda: path.exists() and path.read_text().count("\n") >= 3)
    process.send_signal(ending)
    process.communicate(timeout=30)  # the pipe stays open for as long as any worker lives
    before = path.read_text()
    assert process.returncode == -ending
    assert before.count("\n") < local[0]["certificates"]
    assert cieq.atlas(**PART, results=path).to_json() == local[0]
    assert path.read_text().startswith(before)
    assert answers(path) == answers(local[1])


def test_a_line_that_a_crash_cut_short_is_dropped(local, tmp_path):
    (path := tmp_path / "r").write_bytes(local[1].read_bytes()[:-100])
    with pytest.warns(cieq.Notice, match="unfinished last line"):
        assert cieq.atlas(**PART, results=path).to_json() == local[0]
    assert answers(path) == answers(local[1])


def test_undecided_questions_are_asked_again_only_with_more_time(tmp_path):
    cieq.atlas(3, results=(path := tmp_path / "r"), timeout=1e-9)
    before = path.read_text()
    assert cieq.atlas(3, results=path, timeout=1e-9).unknown
    assert path.read_text() == before
    assert cieq.atlas(3, results=path).counts["both"] == (22, 10, 0)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda text: "my notes", {}, "not a result of"),
        (lambda text: text + "my notes", {}, "not a result of"),
        (lambda text: text.replace("[1, 1]", "[0, 0]", 1), {}, "the kernel rejects"),
        (lambda text: text.replace('"not-implied"', '"implied"', 1), {}, "the kernel rejects"),
        (str, {"variables": 3}, "about 4 variables"),
        (str, {"catalogue": False}, "found with the catalogue"),
    ],
)
def test_other_files_are_refused_and_left_alone(local, tmp_path, change, options, message):
    (path := tmp_path / "r").write_text(text := change(local[1].read_text()))
    with pytest.raises(cieq.InputError, match=message):
        cieq.atlas(**PART | options, results=path)
    assert path.read_text() == text


def test_a_cluster_survives_the_loss_of_a_worker(local, tmp_path):
    distributed = pytest.importorskip("distributed")
    path = tmp_path / "results.jsonl"
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", **quiet) as cluster:
        address = cluster.scheduler_address
        start = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads", "1"]
        start += ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard"]
        start += ["--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path]
        workers = [subprocess.Popen(start, stderr=subprocess.DEVNULL) for _ in range(2)]

        def watch(done, total):
            if workers[0].poll() is None and len(answers(path)) >= 3:
                workers[0].kill()
                workers[0].wait()

        try:
            cluster.wait_for_workers(2, timeout=60)
            found = cieq.atlas(**PART, scheduler=address, results=path, progress=watch)
            assert [worker.poll() for worker in workers] == [-signal.SIGKILL, None]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert found.to_json() == local[0]
    assert answers(path) == answers(local[1])


def test_a_cluster_needs_dask(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = run("explore", "--variables", 3, "--scheduler", "unused")
    assert outcome.exit_code == 2
    assert "cieq[cluster]" in outcome.stderr


def test_values_come_in_order_and_errors_reach_the_caller():
    assert list(ordered_map(abs, range(-50, 0), jobs=3, ahead=2)) == list(range(50, 0, -1))
    with pytest.raises(ValueError, match="'x'"):
        list(ordered_map(int, ["1", "x"], jobs=2))
    with pytest.raises(cieq.InternalError, match="killed"):
        list(ordered_map(os._exit, [1, 1], jobs=2))


def test_workers_end_with_the_iterator():
    import multiprocessing

    others = set(multiprocessing.active_children())
    values = ordered_map(time.sleep, [0, 600, 600, 600], jobs=2)
    next(values)
    values.close()
    assert set(multiprocessing.active_children()) <= others
