"""`makespan/Queue-v0`, the Gymnasium environment in which an agent picks the next job."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from . import _native
from ._counts import count
from ._errors import Error, InputError
from ._policy import Custom, Scheduler
from ._scenario import Scenario, StrPath, load, parse

if TYPE_CHECKING:
    import pyarrow as pa

__all__ = ["FEATURES", "Agent", "Observation", "QueueEnv"]

FEATURES = tuple(_native.FEATURES)
"""The columns of an observation."""

_MORE_IS_BETTER = dict(_native.metrics())

Observation: TypeAlias = NDArray[np.float32]
Agent: TypeAlias = Callable[[Observation, NDArray[np.bool_]], SupportsIndex]
"""Gives the slot to pick, from an observation and its mask."""


class QueueEnv(gymnasium.Env[Observation, np.int64]):
    """Each step picks one of the oldest waiting jobs, which starts as soon as it fits.

    Args:
        scenario: A `Scenario`, the path of one, or its dict.
        slots: How many jobs the agent sees.
        reward: The key of a metric, which is given at the end, negated unless more is better. Or
            `"waiting"`: at each step, minus the time that jobs spent in the agent's queue.
        episode_jobs: Makes each episode so many consecutive jobs of the log, from a random start.
        backfill: Whether others may pass a picked job that waits, by the rule of `easy`.
        time_scale: A time t is observed as t / (t + time_scale). It is the unit of `"waiting"`.
    """

    def __init__(
        self,
        scenario: Scenario | StrPath | Mapping[str, Any],
        *,
        slots: int = 128,
        reward: str = "mean_bounded_slowdown",
        episode_jobs: int | None = None,
        backfill: bool = False,
        time_scale: float = 3600.0,
        render_mode: None = None,
    ) -> None:
        if isinstance(scenario, str | os.PathLike):
            scenario = load(scenario)
        self.scenario = scenario if isinstance(scenario, Scenario) else parse(scenario)
        if reward != "waiting" and reward not in _MORE_IS_BETTER:
            raise InputError(
                f"a reward is `waiting` or a metric such as `mean_wait`, not {reward!r}"
            )
        if self.scenario.task_count == 0:
            raise InputError("this scenario has no tasks to pick")
        if slots < 1 or (episode_jobs or 0) < 0:
            raise InputError("`slots` and `episode_jobs` must be finite and above 0")
        self._reward = reward
        self._options = (slots, backfill, time_scale)
        self._episode_jobs = episode_jobs
        self._episodes = _native.QueueEnv(self.scenario._native, self._options, episode_jobs)
        self._episode: _native.Episode | None = None
        self._episode_seed = 0
        self._jobs = 0
        self.observation_space = gymnasium.spaces.Box(0, 1, (slots, len(FEATURES)), np.float32)
        self.action_space = gymnasium.spaces.Discrete(slots)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begins an episode. `info["episode_seed"]` as an option gives the same one again."""
        super().reset(seed=seed)
        if unknown := set(options or {}) - {"episode_seed"}:
            raise InputError(f"the only option of `reset` is `episode_seed`, not {unknown.pop()!r}")
        chosen = (options or {}).get("episode_seed")
        if chosen is None:
            chosen = self.np_random.integers(2**49)
        self._episode_seed = count("episode_seed", chosen, least=0, bits=64)
        self._episode = self._episodes.episode(self._episode_seed)
        return self._observe(self._episode), {"episode_seed": self._episode_seed}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Picks the job in a slot, or the oldest if that is empty, and goes on to the next pick.

        The last step has each metric of the episode in `info["metrics"]`.
        """
        episode, (slots, _, time_scale) = self._begun(), self._options
        waited = episode.pick(_slot(action, slots))
        observation = self._observe(episode)
        reward = -waited / time_scale if self._reward == "waiting" else 0.0
        if self._jobs:
            return observation, reward, False, False, {}
        metrics = episode.metrics()
        if self._reward != "waiting":
            if self._reward not in metrics:
                raise InputError(f"this episode has no `{self._reward}`, only {', '.join(metrics)}")
            reward = metrics[self._reward] * (1 if _MORE_IS_BETTER[self._reward] else -1)
        return observation, reward, True, False, {"metrics": metrics}

    def action_masks(self) -> NDArray[np.bool_]:
        """For each slot, whether it has a job. At the end the first is true, lest none be."""
        return _mask(max(self._jobs, 1), self._options[0])

    @property
    def tasks(self) -> pa.Table:
        """`tasks.csv` of the episode, for the tasks that have ended."""
        from ._tables import to_arrow

        return to_arrow(self._begun().tasks())

    def baseline(self, policy: str | Custom) -> dict[str, float]:
        """The metrics of the episode that was last begun, under a policy."""
        self._begun()
        return self._episodes.baseline(self._episode_seed, self.scenario._under(policy)._native)

    def policy(self, agent: Agent, name: str = "agent") -> Scheduler:
        """A policy in which `agent` picks as it would here, for `run`, `compare` and the rest."""
        return _AgentPolicy(agent, name, self._options)

    def __getstate__(self) -> dict[str, Any]:
        """A copy has to be reset."""
        return {**vars(self), "_episodes": None, "_episode": None, "_jobs": 0}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._episodes = _native.QueueEnv(self.scenario._native, self._options, self._episode_jobs)

    def _begun(self) -> _native.Episode:
        if self._episode is None:
            raise Error("there is no episode yet: call `reset` first")
        return self._episode

    def _observe(self, episode: _native.Episode) -> Observation:
        features, self._jobs = episode.observe()
        return _array(features, self._options[0])


class _AgentPolicy(Scheduler):
    """an agent of makespan/Queue-v0"""

    def __init__(self, agent: Agent, name: str, options: tuple[int, bool, float]) -> None:
        self.name = name
        self._agent = agent
        self._options = options
        self._queue: _native.AgentQueue | None = None

    def decide(self, now: _native.Decision) -> None:
        self._queue = self._queue or _native.AgentQueue(self._options)
        slots, needs_pick = self._options[0], self._queue.open(now)
        while needs_pick:
            features, jobs = self._queue.observe(now)
            action = self._agent(_array(features, slots), _mask(jobs, slots))
            needs_pick = self._queue.pick(now, _slot(action, slots))


def _array(features: bytearray, slots: int) -> Observation:
    return np.ndarray((slots, len(FEATURES)), np.float32, features)


def _mask(jobs: int, slots: int) -> NDArray[np.bool_]:
    mask = np.zeros(slots, np.bool_)
    mask[:jobs] = True
    return mask


def _slot(action: SupportsIndex, slots: int) -> int:
    slot = operator.index(action)
    if not 0 <= slot < slots:
        raise InputError(f"an action is a slot from 0 to {slots - 1}, not {slot}")
    return slot
