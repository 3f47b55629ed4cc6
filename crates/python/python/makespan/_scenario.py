"""Scenarios, and their studies."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._counts import block_times, optional
from ._errors import warn
from ._policy import Custom, Policies, Policy
from ._results import Result, Run
from ._values import Writer

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

StrPath: TypeAlias = str | os.PathLike[str]


def load(
    path: StrPath, changes: Mapping[str, Any] | None = None, *, policies: Iterable[Custom] = ()
) -> Scenario:
    """Reads and checks a scenario file or that of a trace, with `changes` as for `Scenario.set`.

    The file may name the Python `policies`.
    """
    policies = list(policies)
    writer = Writer(Policies(policies))
    arguments = writer.changes(changes or {})
    if writer.data:
        return load(path, policies=policies).set(changes or {})
    known = writer.policies.all()
    native = _native.Scenario.load(path, arguments, known)
    return Scenario(native, os.path.dirname(os.path.abspath(path)), known)._warned()


def parse(
    scenario: str | Mapping[str, Any], *, folder: StrPath = "", policies: Iterable[Custom] = ()
) -> Scenario:
    """Reads and checks a scenario from TOML, or from a dict with the same keys.

    Its paths start from `folder`, by default the working directory. In a dict, a data frame can
    stand for a CSV file, a 2-D array for an ETC matrix, and a `Scheduler` for a policy's name.
    """
    if not isinstance(scenario, str | Mapping):
        raise TypeError(f"`parse` takes TOML or a dict, not {scenario!r}; `load` takes a path")
    writer = Writer(Policies(policies))
    text = scenario if isinstance(scenario, str) else writer.document(scenario)
    folder, known = os.path.abspath(folder), writer.policies.all()
    return Scenario(
        _native.Scenario.parse(text, folder, writer.data, known), folder, known
    )._warned()


def _unbundle(bundle: _native._Bundle, folder: str, policies: list[Policy]) -> Scenario:
    return Scenario(_native.Scenario.unbundle(bundle, folder, policies), folder, policies)


class Scenario:
    """A checked scenario, from `load` or `parse`. It never changes, and pickles with its data.

    In each study, `jobs` is the number of threads: by default one for each core.
    """

    def __init__(self, native: _native.Scenario, folder: str, policies: list[Policy]) -> None:
        self._native = native
        self._folder = folder
        self._policies = policies

    @property
    def toml(self) -> str:
        """Its text, with every change and default written out."""
        return self._native.toml()

    @property
    def task_count(self) -> int:
        """The number of its tasks. They are counted user by user, each in the order of its file."""
        return self._native.task_count()

    @property
    def node_names(self) -> list[str]:
        """The names of the nodes that take tasks: its VMs if it has any, and else its hosts."""
        return self._native.node_names()

    def set(self, changes: Mapping[str, Any]) -> Scenario:
        """This scenario with some keys changed, as by `--set`: `{"hosts.node.count": 8}`."""
        writer = self._writer()
        return self._changed(writer, writer.changes(changes))

    def run(
        self,
        policy: str | Custom | None = None,
        *,
        out: StrPath | None = None,
        trace: StrPath | None = None,
        perfetto: StrPath | None = None,
    ) -> Run:
        """Simulates it once, under its own policy or another, and writes the files named."""
        scenario = self._under(policy)
        again = partial(scenario._study, "run", (None, None, None))
        return Run(scenario._native.run((out, trace, perfetto)), again)

    def compare(
        self,
        policies: Iterable[Any],
        *,
        replications: int | None = None,
        by: str | None = None,
        vary: str | None = None,
        equilibrium: bool = False,
        audit: bool = False,
        jobs: int | None = None,
    ) -> Result:
        """Ranks policies on the same random draws or, with `vary`, the values of that key.

        `"all"`, alone or in the list, stands for each policy that suits the scenario.
        """
        if isinstance(policies, str) and policies == "all":
            policies = [policies]
        if isinstance(policies, str):
            raise TypeError('`compare` takes a list, as in ["fcfs", "easy"], or "all"')
        writer = self._writer()
        values = [writer.argument(policy) for policy in policies]
        ranking, of_games = (optional("replications", replications), by), (equilibrium, audit)
        return self._changed(writer)._result("compare", values, ranking, vary, of_games, jobs=jobs)

    def sweep(
        self,
        vary: Mapping[str, Iterable[Any]],
        *,
        replications: int | None = None,
        by: str | None = None,
        jobs: int | None = None,
    ) -> Result:
        """Ranks every combination of some keys' values. Text is read as by `--vary`: `"1..8"`."""
        writer = self._writer()
        arguments = writer.variations(vary)
        ranking = optional("replications", replications), by
        return self._changed(writer)._result("sweep", arguments, ranking, jobs=jobs)

    def game(
        self,
        policy: str | Custom | None = None,
        *,
        search: bool = False,
        sample: bool = False,
        simulated_times: bool = False,
        jobs: int | None = None,
    ) -> Result:
        """Simulates and solves its users' game, under its own policy or another."""
        return self._under(policy)._result("game", search, sample, simulated_times, jobs=jobs)

    def audit(
        self,
        policy: str | Custom | None = None,
        *,
        users: int | None = None,
        replications: int | None = None,
        jobs: int | None = None,
    ) -> Result:
        """Finds what each user saves by gaming the policy alone, and what the others lose."""
        counts = optional("users", users), optional("replications", replications)
        return self._under(policy)._result("audit", *counts, jobs=jobs)

    def tune(
        self,
        vary: Mapping[str, Iterable[Any]] | None = None,
        *,
        policy: str | Custom | None = None,
        by: str | None = None,
        require: Iterable[str] = (),
        equilibrium: bool = False,
        evaluations: int | None = None,
        replications: int | None = None,
        jobs: int | None = None,
    ) -> Result:
        """Searches some keys, as in `{key: "1..8"}`, or else the parameters of the policy.

        `policy` is that of all settings but the baseline, and `require` has limits such as
        `"max_wait<=3d"`. The winning values are in `summary["best"]["values"]`.
        """
        writer = self._writer()
        space = writer.variations(vary or {}), None if policy is None else writer.argument(policy)
        goal = by, [require] if isinstance(require, str) else list(require), equilibrium
        effort = optional("evaluations", evaluations), optional("replications", replications)
        return self._changed(writer)._result("tune", space, goal, effort, jobs=jobs)

    def calibrate(self, times: Iterable[tuple[int, float]], *, jobs: int | None = None) -> Result:
        """Fits speed, bandwidth and latency to a lone user's pairs of block size and seconds."""
        return self._result("calibrate", block_times(times), jobs=jobs)

    def evaluate(
        self, assignments: ArrayLike, *, jobs: int | None = None
    ) -> Mapping[str, NDArray[np.float64]]:
        """Simulates each candidate, and gives an array for each metric, NaN if it is undefined.

        `assignments[candidate, task]` is an index into `node_names`. The task joins that node's
        queue as soon as it is ready. A candidate that leaves a task stuck, failed or killed is
        infinitely bad in every metric but `unfinished`.
        """
        from ._scores import Scores

        return Scores(self._native, assignments, optional("jobs", jobs))

    def simulation(self, *, plans_ahead: bool = False) -> _native.Simulation:
        """A run whose decisions a loop takes: `for now in scenario.simulation(): ...`."""
        return self._native.simulation(plans_ahead)

    def __repr__(self) -> str:
        tasks, nodes = self.task_count, len(self.node_names)
        return f"<Scenario: {tasks} tasks, {nodes} nodes, policy {self._native.policy()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unbundle, (self._native.bundle(), self._folder, self._policies)

    def __deepcopy__(self, memo: object) -> Scenario:
        return self

    def _writer(self) -> Writer:
        return Writer(Policies(earlier=self._policies))

    def _under(self, policy: str | Custom | None) -> Scenario:
        return self if policy is None else self.set({"scheduler.policy": policy})

    def _changed(self, writer: Writer, changes: Iterable[str] = ()) -> Scenario:
        """With these changes, and the policies and tables that `writer` has met."""
        known = writer.policies.all()
        native = self._native.set(list(changes), writer.data, known)
        return Scenario(native, self._folder, known)._warned(self._native.warnings())

    def _warned(self, earlier: Iterable[str] = ()) -> Scenario:
        warn(warning for warning in self._native.warnings() if warning not in earlier)
        return self

    def _study(self, name: str, *arguments: object) -> _native.Outcome:
        outcome: _native.Outcome = getattr(self._native, name)(*arguments)
        return outcome

    def _result(self, name: str, *arguments: object, jobs: int | None) -> Result:
        study = partial(self._study, name, *arguments, optional("jobs", jobs))
        return Result(study(), study)
