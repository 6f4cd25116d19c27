"""PSITIP, the best other prover, in an environment of its own.

The environment is made on first use, in the folder CIEQ_PSITIP or else in the temporary folder.
"""

import json
import os
import select
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from cieq.kernel.statements import Independence, members

LIMIT = 10  # seconds for a goal
_BESIDE = "numpy scipy ortools pulp matplotlib lark-parser graphviz pylatexenc"


@cache
def command():
    home = Path(os.environ.get("CIEQ_PSITIP", Path(tempfile.gettempdir()) / "cieq-psitip"))
    python = home / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        install = [python, "-m", "pip", "install", "--quiet"]
        subprocess.run([*install, *_BESIDE.split()], check=True)
        subprocess.run([*install, "--no-deps", "psitip==1.1.7"], check=True)
    # -P keeps this folder, where this file would hide the package, off the module path.
    return [python, "-P", Path(__file__).with_name("psitip_worker.py")]


def line(premises, goal):
    return json.dumps([[list(members(side)) for side in s] for s in (*premises, goal)]) + "\n"


class Psitip:
    """A warm process, so that no goal pays for PSITIP's imports."""

    def __init__(self):
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process = None

    def implies(self, premises, goal):
        """PSITIP's answer and its seconds, or None past the limit."""
        if not self.process:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                command(), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
            )
            self._ask([Independence(1, 2, 4), Independence(2, 8)], Independence(1, 8), 120)
        return self._ask(premises, goal, LIMIT)

    def _ask(self, premises, goal, limit):
        self.process.stdin.write(line(premises, goal))
        self.process.stdin.flush()
        ready, _, _ = select.select([self.process.stdout], [], [], limit)
        answer = self.process.stdout.readline() if ready else ""
        if not answer:
            self.__exit__()
        return json.loads(answer) if answer else None
