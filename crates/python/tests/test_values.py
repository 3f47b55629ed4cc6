"""Times and tables of NumPy and pandas, and work that must not be skipped for a better score."""

import gymnasium
import numpy as np
import pandas as pd
import pytest

import makespan


def of_tasks(tasks, hosts=({"count": 2},), **more):
    workload = {"kind": "tasks", "tasks": tasks}
    return makespan.parse({"hosts": list(hosts), "users": [{"workload": workload}], **more})


def of_matrix(times):
    workload = {"kind": "etc", "file": times}
    return makespan.parse({"hosts": [{"count": 2}], "users": [{"workload": workload}]})


@pytest.mark.parametrize(
    "tasks",
    [
        pd.DataFrame({"duration [min]": pd.to_timedelta([1.5], unit="m")}),
        pd.DataFrame({"duration_ms": pd.to_timedelta([90_000], unit="ms")}),
        [{"duration": np.timedelta64(90_000_000_000, "ns")}],
        pd.DataFrame({"id": ["a"], "duration": [90]}).set_index("id", drop=False),
    ],
)
def test_a_time_keeps_its_length(tasks):
    assert of_tasks(tasks).run().summary["makespan"] == 90


def test_a_matrix_keeps_its_times_and_its_rows():
    times = np.array([[1, 10], [2, 20], [3, 30]])
    for matrix, seconds in [
        (times.astype("m8[m]"), 360),
        (pd.DataFrame((times * 1000).astype("m8[ms]")), 6),
        (pd.DataFrame(times, columns=[1.5, 2.5]), 6),
    ]:
        assert of_matrix(matrix).evaluate([[0, 0, 0]])["makespan"].tolist() == [seconds]


def test_what_a_file_could_not_say_is_refused():
    with pytest.raises(makespan.InputError, match="row 1"):
        of_tasks(pd.DataFrame({"duration": [1, np.nan, 3]}))
    with pytest.raises(makespan.InputError, match="each column"):
        of_tasks(pd.DataFrame({"duration": [1, "2 min"]}))
    with pytest.raises(makespan.InputError, match="masked"):
        of_matrix(np.ma.masked_equal([[1, 2], [3, 4]], 4))


def test_a_sweep_takes_frames():
    frames = [pd.DataFrame({"duration": [seconds]}) for seconds in (3, 5)]
    sweep = of_tasks(frames[0]).sweep({"users.0.workload.tasks": frames})
    assert [point["makespan"] for point in sweep.summary["points"]] == [3, 5]


def test_a_candidate_gains_nothing_by_having_a_task_killed():
    workload = {"kind": "tasks", "overrun": "kill", "tasks": [{"work": 1e11, "estimate": 11}] * 2}
    hosts = [{"speed": 1e10}, {"speed": 1e9}]
    scenario = makespan.parse({"hosts": hosts, "users": [{"workload": workload}]})
    assert scenario.evaluate([[0, 0], [0, 1]])["makespan"].tolist() == [20, np.inf]


def test_a_task_that_needs_several_nodes_is_named():
    scenario = of_tasks([{"duration": 10, "cores": 4}], [{"count": 2, "cores": 2}])
    with pytest.raises(makespan.Error, match="needs several"):
        scenario.evaluate([[0]])["makespan"]


def test_an_agent_is_not_rewarded_for_blocking_the_queue():
    tasks = [{"duration": 5}, {"duration": 50, "cores": 2}, {"duration": 30}]
    outage = {"outages": [{"host": "g", "at": 0}]}
    scenario = of_tasks(tasks, [{"name": "h"}, {"name": "g"}], failures=outage)
    env = gymnasium.make("makespan/Queue-v0", scenario=scenario).unwrapped
    env.reset(seed=1)
    env.step(0)
    with pytest.raises(makespan.InputError, match="never start"):
        env.step(0)
