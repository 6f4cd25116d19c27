"""A line on the terminal that says how far a long run has come."""

import sys
import threading
import time

import click

_PATIENCE = 1.0  # seconds before the line first appears
_BAR = 24


class Progress:
    """Shown only while standard error is a terminal.

    Ctrl-C ends the process with no clean-up, so this never hides the cursor, as libraries do.
    """

    def __init__(self, total: int) -> None:
        self.total, self.done = total, 0
        self._shown = False
        self._lock, self._finished = threading.Lock(), threading.Event()

    def __enter__(self) -> "Progress":
        if sys.stderr.isatty():
            threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._finished.set()
            self._erase()

    def echo(self, text: str) -> None:
        """Print to standard output at once, without mixing with the line."""
        with self._lock:
            if sys.stdout.isatty():
                self._erase()
            click.echo(text)

    def _erase(self) -> None:
        if self._shown:
            click.echo("\r\x1b[K", nl=False, err=True)
        self._shown = False

    def _tick(self) -> None:
        start = time.monotonic()
        self._finished.wait(_PATIENCE)
        while not self._finished.wait(0.2):
            bar = ("━" * (_BAR * self.done // self.total)).ljust(_BAR, "·")
            line = f"{bar} {self.done:,} of {self.total:,} done, {time.monotonic() - start:.0f} s"
            with self._lock:
                if not self._finished.is_set():
                    click.echo(f"\r\x1b[K{line}", nl=False, err=True)
                    self._shown = True
