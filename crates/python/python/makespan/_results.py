"""The results of studies."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ._errors import Error, warn
from ._native import Outcome

if TYPE_CHECKING:
    from pathlib import Path

    import pyarrow as pa

    from ._tables import Columns


def _arrow(columns: Columns) -> pa.Table:
    from ._tables import to_arrow

    return to_arrow(columns)


class Result:
    """What a study found. It prints as the command's text, and shows as its page in a notebook."""

    def __init__(self, outcome: Outcome, again: Callable[[], Outcome]) -> None:
        self._outcome: Outcome | None = outcome
        self._json = outcome.json
        self._again = again
        warn(outcome.warnings)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        summary: dict[str, Any] = json.loads(self._json)
        return summary

    @cached_property
    def tables(self) -> dict[str, pa.Table]:
        """The CSV files of `--out` by their names without `.csv`, but for those of single tasks."""
        return {name: _arrow(columns) for name, columns in self._tables}

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Writes the files, plots and page of `--out`, and gives their paths."""
        paths, warnings = self._live().save(folder)
        warn(warnings)
        return paths

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        import html

        if self._outcome is None or self._outcome.is_spent:
            return f"<pre>{html.escape(self._text)}</pre>"
        # The frame keeps the page's style and script away from the notebook.
        return (
            '<iframe title="makespan" sandbox="allow-scripts" '
            'style="width: 100%; height: 36rem; border: 0; resize: vertical" '
            f'srcdoc="{html.escape(self._outcome.html())}"></iframe>'
        )

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: getattr(self, name) for name in ("_json", "_again", "_text", "_tables")}
        return {**kept, "_outcome": None}

    @cached_property
    def _text(self) -> str:
        return (self._outcome or self._live()).text()

    @cached_property
    def _tables(self) -> list[tuple[str, Columns]]:
        return self._live().tables()

    def _live(self) -> Outcome:
        """The library's result. After pickling or an exception, the study has to be done again."""
        if self._outcome is None or self._outcome.is_spent:
            outcome = self._again()
            if outcome.json != self._json:
                raise Error(
                    "repeating the study gave other results: a policy must take chance from "
                    "`now.random()`, and a trace must not change"
                )
            self._outcome = outcome
        return self._outcome


class Run(Result):
    """The result of one run, or of its replay."""

    @cached_property
    def tasks(self) -> pa.Table:
        """`tasks.csv`. Under a built-in policy, the first use simulates again."""
        return _arrow(self._tasks)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "_tasks" in vars(self) or (self._outcome and self._outcome.has_tasks):
            state["_tasks"] = self._tasks
        return state

    @cached_property
    def _tasks(self) -> Columns:
        return self._live().tasks()
