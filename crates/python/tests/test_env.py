"""`makespan/Queue-v0`."""

import pickle

import gymnasium
import numpy as np
import pandas as pd
import pytest
from conftest import SCENARIOS, by_task, command, listed
from gymnasium.utils.env_checker import check_env

import makespan
from makespan.env import FEATURES

ID = "makespan/Queue-v0"


def make(scenario, **options):
    return gymnasium.make(ID, scenario=scenario, **options).unwrapped


def oldest(observation, mask):
    return 0


def shortest(observation, mask):
    return np.argmin(observation[mask, FEATURES.index("estimate")])


def play(env, agent, **reset):
    (observation, _), total, is_over = env.reset(**reset), 0, False
    while not is_over:
        observation, reward, is_over, _, info = env.step(agent(observation, env.action_masks()))
        total += reward
    return total, info["metrics"]


def starts(table):
    return sorted(zip(*(table[it].to_pylist() for it in ("user", "task", "start")), strict=True))


@pytest.fixture
def log():
    random = np.random.default_rng(1)
    columns = {
        "submit": random.permutation(400) * 20 + 1000,
        "duration": random.integers(1, 300, 400),
        "cores": random.integers(1, 9, 400),
        "deadline": random.integers(100, 900, 400),
    }
    return pd.DataFrame(columns).rename_axis("id")


@pytest.mark.parametrize(
    "options", [{}, {"episode_jobs": 30, "backfill": True, "reward": "waiting"}]
)
def test_it_passes_check_env(log, options):
    check_env(make(listed(log, [{"cores": 16}]), **options))


@pytest.mark.parametrize("first", ["makespan", "gymnasium"])
def test_it_is_registered_whichever_is_imported_first(first):
    command(program=["-c", f"import {first}, makespan, gymnasium; gymnasium.spec('{ID}')"])


@pytest.mark.parametrize(("backfill", "policy"), [(False, "fcfs"), (True, "easy")])
def test_the_oldest_job_of_kth_starts_as_under_the_built_in_policy(kth, backfill, policy):
    env = make(kth, backfill=backfill)
    play(env, oldest)
    assert by_task(env.tasks) == by_task(kth.run(policy).tasks)


@pytest.mark.parametrize("name", ["queue", "gpus", "failures", "workflow", "paper", "slurm"])
@pytest.mark.parametrize(("backfill", "policy"), [(False, "fcfs"), (True, "easy")])
def test_and_so_does_that_of_any_scenario(name, backfill, policy):
    scenario = makespan.load(SCENARIOS / f"{name}.toml").set({"seed": 5})
    env = make(scenario, backfill=backfill, slots=4)
    play(env, oldest, options={"episode_seed": 5})
    assert starts(env.tasks) == starts(scenario.run(policy).tasks)


def test_observations_masks_and_rewards_of_a_case_worked_by_hand():
    tasks = [
        {"duration": 10, "cores": 3},
        {"duration": 30, "cores": 2, "gpus": 1, "memory": "2 GB"},
        {"duration": 5, "estimate": 10, "submit": 6},
    ]
    scenario = listed(tasks, [{"cores": 4, "gpus": 2, "memory": "8 GB"}])
    env = make(scenario, slots=3, time_scale=10, reward="waiting")
    observation, _ = env.reset()
    second = [1, 0, 0.75, 0.5, 0.5, 0.25]
    assert observation.tolist() == [[1, 0, 0.5, 0.75, 0, 0, 1, 1], [*second, 1, 1], [0] * 8]
    assert env.action_masks().tolist() == [True, True, False]
    observation, reward, *_ = env.step(2)  # An empty slot stands for the oldest.
    assert (observation[0].tolist(), reward) == ([*second, 0, 0.25], 0)
    observation, reward, *_ = env.step(0)  # It waits until 10 s, and the third from 6 s.
    assert observation[0].tolist() == pytest.approx([1, 4 / 14, 0.5, 0.25, 0, 0, 1, 0.5])
    assert reward == -(10 + 4) / 10
    observation, reward, is_over, _, info = env.step(0)
    assert (observation.any(), reward, is_over, info["metrics"]["makespan"]) == (False, 0, True, 40)


def test_rewards_add_up_to_their_metric(queue):
    total, metrics = play(make(queue, reward="waiting", backfill=True), shortest, seed=1)
    assert total == pytest.approx(-metrics["mean_wait"] * 360 / 3600, rel=1e-9)
    assert (
        play(make(queue, reward="max_wait", backfill=True), shortest, seed=1)[0]
        == -metrics["max_wait"]
    )
    assert (
        play(make(queue, reward="utilisation", backfill=True), shortest, seed=1)[0]
        == metrics["utilisation"]
    )


def test_an_episode_is_consecutive_jobs_on_an_empty_cluster(log):
    env, seen = make(listed(log, [{"cores": 16}]), episode_jobs=50), set()
    for seed in range(5):
        _, metrics = play(env, oldest, seed=seed)
        cut = log.loc[[int(task) for task in env.tasks["task"].to_pylist()]]
        assert (len(cut), np.ptp(cut["submit"])) == (50, 49 * 20)
        alone = listed(cut, [{"cores": 16}])
        assert metrics == pytest.approx(
            {key: alone.run().summary[key] for key in metrics}, rel=1e-12
        )
        assert env.baseline("easy")["mean_wait"] == alone.run("easy").summary["mean_wait"]
        assert play(pickle.loads(pickle.dumps(env)), oldest, seed=seed)[1] == metrics
        seen.add(cut["submit"].min())
    assert len(seen) == 5


@pytest.mark.parametrize("backfill", [False, True])
def test_an_agent_does_as_a_policy_what_it_does_in_the_environment(queue, backfill):
    env = make(queue, backfill=backfill, slots=8)
    _, metrics = play(env, shortest, options={"episode_seed": 1})
    assert starts(queue.run(env.policy(shortest)).tasks) == starts(env.tasks)
    assert metrics["mean_wait"] != env.baseline("easy" if backfill else "fcfs")["mean_wait"]
    ranked = queue.compare(["fcfs", env.policy(shortest, "short")], replications=2)
    assert set(ranked.tables["policies"]["policy"].to_pylist()) == {"fcfs", "short"}


@pytest.mark.parametrize(
    "vector",
    [
        {"vectorization_mode": "sync"},
        {"vectorization_mode": "async", "vector_kwargs": {"context": "fork"}},
        {"vectorization_mode": "async", "vector_kwargs": {"context": "spawn"}},
    ],
)
def test_vectors_step_as_lone_environments_do(log, vector):
    options = {"scenario": listed(log, [{"cores": 16}]), "episode_jobs": 20}
    envs = gymnasium.make_vec(ID, 2, **vector, **options)
    envs.reset(seed=3)
    for _ in range(20):
        assert np.array(envs.call("action_masks")).shape == (2, 128)
        _, rewards, are_over, _, _ = envs.step(np.zeros(2, int))
    assert are_over.all()
    assert envs.step(np.zeros(2, int))[0][:, 0, 0].all()
    envs.close()
    assert rewards.tolist() == [play(make(**options), oldest, seed=seed)[0] for seed in (3, 4)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"slots": 0}, "slots"),
        ({"time_scale": float("nan")}, "time_scale"),
        ({"reward": "speed"}, "a reward is"),
        ({"reward": "energy"}, "no `energy`"),
        ({"episode_jobs": 5}, "cut from logs"),
    ],
)
def test_bad_options_are_refused(queue, options, message):
    with pytest.raises(makespan.InputError, match=message):
        play(make(queue, **options), oldest)
