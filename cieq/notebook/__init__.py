"""cieq in IPython and Jupyter: rich display, the `%%cieq` magic, and exercises.

`import cieq` calls `install` when a shell is running. The rest is loaded when it is first used.
"""

from functools import partial
from typing import Any

from cieq.notebook.display import VIEWS, collection_html, html


def install(shell: Any) -> None:
    """Teach an IPython shell to show cieq's objects, and give it `%%cieq`."""
    formatter = shell.display_formatter.formatters["text/html"]
    for name, view in VIEWS.items():
        formatter.for_type(name, partial(html, view))
    # Results come in plain lists and posteriors in plain dicts. Other ones are shown as before.
    for kind in (list, dict):
        before = formatter.for_type(kind)
        if getattr(before, "func", None) is not collection_html:
            formatter.for_type(kind, partial(collection_html, before))

    def cieq(line: str, cell: str) -> object:
        """%%cieq [NAME] [--semantics S[,S]] [--timeout SECONDS]

        Check the cell's problems. With a NAME, keep the problem in that Python variable.
        """
        from cieq.notebook.magic import run_cell

        return run_cell(line, cell, shell.user_ns)

    shell.register_magic_function(cieq, "cell")
