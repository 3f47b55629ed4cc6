"""The studies that begin with no scenario. Each is the command of its name."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from . import _native
from ._counts import block_times
from ._errors import InputError
from ._policy import Custom, Policies
from ._results import Result, Run
from ._scenario import StrPath
from ._values import Writer


def _study(name: str, *arguments: object) -> _native.Outcome:
    outcome: _native.Outcome = getattr(_native, name)(*arguments)
    return outcome


def _result(name: str, *arguments: object) -> Result:
    study = partial(_study, name, *arguments)
    return Result(study(), study)


def _changes(writer: Writer, changes: Mapping[str, Any] | None) -> list[str]:
    arguments = writer.changes(changes or {})
    if writer.data:
        raise InputError("only a scenario takes a table: save it as a CSV file, and name that")
    return arguments


def replay(
    trace: StrPath,
    changes: Mapping[str, Any] | None = None,
    *,
    at: float | None = None,
    users: Sequence[str] = (),
    hosts: Sequence[str] = (),
    tasks: Sequence[str] = (),
    partitions: Sequence[str] = (),
    allow_partial: bool = False,
    out: StrPath | None = None,
    new_trace: StrPath | None = None,
    perfetto: StrPath | None = None,
    policies: Iterable[Custom] = (),
) -> Run:
    """Rebuilds a run from its trace or, with `changes`, simulates it again.

    With `at`, the result has the cluster at that time. That and the file for Perfetto show only
    the `users`, `hosts`, `tasks` and `partitions` that are named, if any are.
    """
    writer = Writer(Policies(policies))
    arguments, shown = _changes(writer, changes), ((users, hosts, tasks, partitions), at)
    study = partial(_study, "replay", os.path.abspath(trace), arguments, allow_partial, shown)
    known = writer.policies.all()
    return Run(study((out, new_trace, perfetto), known), partial(study, (None, None, None), known))


def verify(trace: StrPath, *, policies: Iterable[Custom] = ()) -> Result:
    """Simulates the scenario of a trace again, and compares event by event."""
    return _result("verify", trace, Policies(policies).all())


def diff(a: StrPath, b: StrPath) -> Result:
    """Finds where two traces first part, and who gained or lost in `b`."""
    return _result("diff", a, b)


def game_from_times(times: Iterable[tuple[int, float]]) -> Result:
    """The theoretical game of two users, from a lone user's pairs of block size and seconds."""
    return _result("game_from_times", block_times(times))


def fit(
    file: StrPath, *, unit: str | None = None, model: str | None = None, encoding: str | None = None
) -> Result:
    """Fits laws to a file of message times."""
    return _result("fit", file, unit, model, encoding)


def torus(
    file: StrPath, changes: Mapping[str, Any] | None = None, *, model_only: bool = False
) -> Result:
    """Finds the latency of a torus at each load."""
    return _result("torus", file, _changes(Writer(Policies()), changes), model_only)
