"""Learns which job to pick next, by the cross-entropy method on a linear score.

python learner.py [a scenario with a log]
"""

import sys
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import makespan
from makespan.env import FEATURES, Agent, Observation, QueueEnv

METRIC = "mean_bounded_slowdown"


def user(cores: int, count: int, gap: str) -> dict[str, Any]:
    duration = {"law": "lognormal", "mean": "20 min", "sd": "40 min"}
    interarrival = {"law": "exponential", "mean": gap}
    workload = {"count": count, "cores": cores, "duration": duration, "interarrival": interarrival}
    return {"workload": {"kind": "random", **workload}}


def linear(weights: NDArray[np.float64]) -> Agent:
    def agent(observation: Observation, mask: NDArray[np.bool_]) -> int:
        return int(np.argmax(observation[mask] @ weights))

    return agent


def play(env: QueueEnv, agent: Agent, seed: int) -> float:
    observation, _ = env.reset(seed=seed)
    is_over = False
    while not is_over:
        observation, reward, is_over, _, _ = env.step(agent(observation, env.action_masks()))
    return reward


drawn = {"hosts": [{"cores": 32}], "users": [user(2, 100, "2 min"), user(16, 10, "20 min")]}
scenario = makespan.load(sys.argv[1]) if sys.argv[1:] else makespan.parse(drawn)
jobs = 256 if sys.argv[1:] else None
env = gymnasium.make("makespan/Queue-v0", scenario=scenario, reward=METRIC, episode_jobs=jobs)
queue = env.unwrapped
assert isinstance(queue, QueueEnv)

random = np.random.default_rng(1)
mean, spread = np.zeros(len(FEATURES)), np.ones(len(FEATURES))
for generation in range(6):
    seeds = range(4 * generation, 4 * generation + 4)
    candidates = random.normal(mean, spread, (20, len(FEATURES)))
    returns = [sum(play(queue, linear(weights), seed) for seed in seeds) for weights in candidates]
    elite = candidates[np.argsort(returns)[-5:]]
    mean, spread = elite.mean(axis=0), elite.std(axis=0) + 0.1

unseen = [
    (-play(queue, linear(mean), seed), queue.baseline("fcfs")[METRIC]) for seed in range(100, 130)
]
print("learner {:.2f}\nfcfs {:.2f}\n".format(*np.mean(unseen, axis=0)))
print(scenario.compare(["fcfs", "sjf", "easy", queue.policy(linear(mean), "learner")], by=METRIC))
