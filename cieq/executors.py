"""One way to map a function over many items: here, on local processes, or on a Dask cluster."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from cieq.errors import InputError, InternalError
from cieq.numbers import whole_number

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Value = TypeVar("Value")

MAX_JOBS = 256
_CONNECT_SECONDS = 5
_between_tasks = threading.Lock()  # held by a local worker while it talks to its parent
_one_at_a_time = threading.Lock()  # a Dask worker has threads, and the solvers allow only one


def ordered_map(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    ahead: int = 512,
) -> Iterator[Value]:
    """`map(function, items)`, on `jobs` processes or on the workers of a Dask scheduler.

    The function, the items and the values must pickle. Up to `ahead` items for each worker are
    handed out early, so that a slow one leaves nobody idle. Local workers end with the iterator,
    and with this process, however that ends.
    """
    whole_number(jobs, "the number of jobs")
    if scheduler is not None:
        return _on_cluster(function, items, scheduler, ahead)
    return map(function, items) if jobs == 1 else _on_processes(function, items, jobs, ahead)


def _in_order(
    executor: "Executor", function: Callable[[Item], Value], items: Iterable[Item], window: int
) -> Iterator[Value]:
    futures = (executor.submit(function, item) for item in items)
    pending = deque(islice(futures, window))
    while pending:
        yield pending.popleft().result()
        pending.extend(islice(futures, 1))


def _on_processes(
    function: Callable[[Item], Value], items: Iterable[Item], jobs: int, ahead: int
) -> Iterator[Value]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    items = iter(items)
    first = list(islice(items, min(jobs, MAX_JOBS)))  # no more workers than items
    if len(first) < 2:
        yield from map(function, first)
        return
    # A forked worker starts at once, and does not run the caller's script again.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    stopped, stop = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(len(first), context, initializer=_start_worker, initargs=(stopped,))
    with stopped, stop, pool:
        try:
            yield from _in_order(
                pool, partial(_task, function), chain(first, items), ahead * len(first)
            )
        except BrokenProcessPool:
            raise InternalError("a worker process was killed; did memory run out?") from None
        finally:
            stop.send(None)


def _start_worker(stopped: "Connection") -> None:
    from multiprocessing import connection, parent_process

    def watch() -> None:
        parent = parent_process()
        if parent and connection.wait([stopped, parent.sentinel]) == [stopped]:
            _between_tasks.acquire(timeout=0.5)  # half a message would leave the parent waiting
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    _between_tasks.acquire(blocking=False)
    threading.Thread(target=watch, daemon=True).start()


def _task(function: Callable[[Item], Value], item: Item) -> Value:
    _between_tasks.release()
    try:
        return function(item)
    finally:
        _between_tasks.acquire()


def _on_cluster(
    function: Callable[[Item], Value], items: Iterable[Item], address: str, ahead: int
) -> Iterator[Value]:
    from concurrent.futures import CancelledError

    try:
        dask = import_module("distributed")
    except ImportError:
        raise InputError("a cluster needs Dask", None, "pip install 'cieq[cluster]'") from None
    hint = "give the address that `dask scheduler` prints"
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {address!r}", None, hint) from None
    with client:  # the scheduler hands a lost worker's items to the others
        window = ahead * max(1, len(client.nthreads()))
        try:
            executor = client.get_executor(pure=False)
            yield from _in_order(executor, partial(_alone, function), items, window)
        except CancelledError:
            raise InputError(f"the Dask scheduler at {address!r} went away", None, hint) from None


def _alone(function: Callable[[Item], Value], item: Item) -> Value:
    with _one_at_a_time:
        return function(item)
