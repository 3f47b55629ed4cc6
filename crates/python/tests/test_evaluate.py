"""`evaluate`, against sums and the policy `plan`."""

from pathlib import Path

import numpy as np
import pytest
from conftest import listed

import makespan


def test_the_makespan_of_a_matrix_is_its_greatest_load():
    random = np.random.default_rng(1)
    times = random.integers(1, 1000, (60, 5))
    workload = {"kind": "etc", "file": times}
    scenario = makespan.parse({"hosts": [{"count": 5}], "users": [{"workload": workload}]})
    population = random.integers(5, size=(40, 60))
    loads = [np.bincount(row, times[np.arange(60), row], 5).max() for row in population]
    assert scenario.evaluate(population)["makespan"].tolist() == loads
    assert (
        scenario.evaluate(population.astype("u1")[::-1], jobs=1)["makespan"].tolist() == loads[::-1]
    )
    assert scenario.evaluate(population[3].tolist())["makespan"] == loads[3]
    assert scenario.evaluate(population[:0])["makespan"].shape == (0,)


@pytest.mark.parametrize("work", ["3 Gflop", {"law": "exponential", "mean": "3 Gflop"}])
def test_every_metric_is_that_of_the_plan(work):
    workload = {"kind": "random", "count": 15, "work": work, "input": "2 MB"}
    scenario = makespan.parse(
        {
            "hosts": [{"count": 2, "cores": 4, "power": {"idle": 100, "full": 200}}],
            "vms": [
                {"name": "slow", "count": 2, "speed": "0.5 Gflop/s"},
                {"name": "two", "cores": 2},
            ],
            "network": {"bandwidth": "10 MB/s", "uplink": "10 MB/s"},
            "users": [
                {"name": "a", "workload": workload},
                {"name": "b", "start": 4, "workload": workload},
            ],
        }
    )
    assert scenario.node_names == ["slow-0", "slow-1", "two"]
    population = np.random.default_rng(2).integers(3, size=(4, scenario.task_count))
    scores = scenario.evaluate(population)
    assert np.isfinite([scores["energy"], scores["p95_wait"]]).all()
    for candidate, nodes in enumerate(population):
        rows = [f"{'ab'[it // 15]},{it % 15},{scenario.node_names[nodes[it]]}" for it in range(30)]
        plan = Path(f"plan-{candidate}.csv")
        plan.write_text("\n".join(["user,task,host", *rows]))
        summary = scenario.set({"scheduler": {"policy": "plan", "plan": plan}}).run().summary
        for key, values in scores.items():
            expected = summary.get(key)
            np.testing.assert_equal(
                values[candidate], np.nan if expected is None else expected, key
            )


def test_a_task_is_queued_once_it_is_ready_so_no_order_of_rows_blocks():
    scenario = listed([{"duration": 2, "after": ["b"]}, {"id": "b", "duration": 3}])
    assert scenario.evaluate([[0, 0]])["makespan"].tolist() == [5]


def test_a_candidate_does_not_gain_by_leaving_work_undone():
    scenario = listed([{"duration": 9, "cores": 2}, {"duration": 1}], [{"cores": 2}, {}])
    scores = scenario.evaluate([[0, 1], [1, 1]])
    assert scores["makespan"].tolist() == [9, np.inf]
    assert scores["utilisation"][1] == -np.inf
    assert scores["unfinished"].tolist() == [0, 1]
    assert (
        listed([{"duration": 9, "cores": 2}], [{"cores": 2}, {}]).evaluate([1])["mean_wait"]
        == np.inf
    )


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        ([[0, 1], [0, 2]], "candidate 1 puts task 1 on node 2"),
        ([[0, -1]], "count from 0"),
        ([[0, 2**32]], "count from 0"),
        ([[0.0, 1.0]], "integers"),
        ([[0]], "assigns 1 tasks, but the scenario has 2"),
    ],
)
def test_bad_assignments_are_refused(assignments, message):
    with pytest.raises(makespan.InputError, match=message):
        listed([{"duration": 1}] * 2, [{"count": 2}]).evaluate(assignments)


def bag(hosts=None, workload=None, task=None, **keys):
    random = np.random.default_rng(3)
    tasks = [{"work": work, "estimate": 2} for work in random.uniform(1e9, 5e9, 9)]
    tasks[-1] |= task or {}
    users = [
        {"start": 7, "workload": {"kind": "tasks", "tasks": tasks, **(workload or {})}},
        {"start": 7, "workload": {"kind": "random", "count": 6, "work": 1.1e9, "input": "1 MB"}},
    ]
    hosts = [{"name": "a", "count": 2, **(hosts or {})}, {"speed": 3e9}]
    return makespan.parse({"hosts": hosts, "users": users, **keys})


@pytest.mark.parametrize(
    ("change", "is_summed"),
    [
        ({}, True),
        ({"hosts": {"memory": "1 GB", "power": {"idle": 1, "full": 2}}}, True),
        ({"vms": [{"count": 3, "speed": 5e8}]}, True),
        ({"hosts": {"cores": 2}}, False),
        ({"hosts": {"sharing": "time"}}, False),
        ({"hosts": {"time_to_failure": 6, "time_to_repair": 1}}, False),
        ({"hosts": {"memory": "1 GB"}, "task": {"memory": "2 GB"}}, False),
        ({"workload": {"overrun": "kill"}}, False),
        ({"task": {"submit": 30}}, False),
        ({"task": {"after": ["0"]}}, False),
        ({"workload": {"split": 2}}, False),
        ({"task": {"on": "a-0"}}, False),
        ({"network": {"bandwidth": "1 MB/s"}}, False),
        ({"maintenance": [{"at": 10, "duration": 5}]}, False),
        ({"failures": {"outages": [{"host": "a", "at": 10, "duration": 5}]}}, False),
    ],
)
def test_times_are_summed_only_where_a_simulation_agrees(change, is_summed):
    native = bag(**change)._native
    population = np.random.default_rng(4).integers(3, size=(20, native.task_count()), dtype="u4")
    quick, simulated = (dict(native.evaluate(population, it, None)) for it in (False, True))
    assert (len(quick) < len(simulated)) == is_summed
    for key, values in quick.items():
        np.testing.assert_allclose(np.frombuffer(values), np.frombuffer(simulated[key]), 1e-12)


def test_later_metrics_are_of_the_population_as_it_was():
    population = np.zeros((1, 2), "u4")
    scores = listed([{"duration": 3}] * 2, [{"count": 2}]).evaluate(population)
    population[0, 1] = 1
    assert (scores["makespan"], scores["max_wait"]) == (6, 3)
