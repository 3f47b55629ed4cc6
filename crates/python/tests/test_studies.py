"""Each study against the command line."""

import copy
import html
import pickle
import re
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from backfilling import InOrder
from conftest import ROOT, SCENARIOS, by_task, command, listed, printed

import makespan

QUEUE = SCENARIOS / "queue.toml"
SHORT = ("--set", "users.narrow.workload.count=300")
PAPER = SCENARIOS / "paper.toml"
SMALL_GAME = {"game.strategies": [200, 400, 600]}


@pytest.mark.parametrize(
    "name", ["queue", "failures", "gpus", "vms", "workflow", "energy", "slurm", "autoscaling"]
)
def test_a_run_has_the_summary_and_tables_of_the_command(name):
    run = makespan.load(SCENARIOS / f"{name}.toml").run()
    assert run.summary == printed("run", SCENARIOS / f"{name}.toml", "--out", "out")
    assert "hosts" in run.tables
    for file, table in {"tasks": run.tasks, **run.tables}.items():
        assert_is_file(table, f"out/{file}.csv")


def assert_is_file(table, path):
    table.validate(full=True)
    texts = {field.name: "str" for field in table.schema if field.type == "large_string"}
    written = pd.read_csv(path, dtype=texts)
    pd.testing.assert_frame_equal(table.to_pandas(), written, check_dtype=False, check_exact=True)


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (
            lambda it: it.compare(["fcfs", "easy"], replications=3, by="max_wait"),
            "compare --policies fcfs,easy --replications 3 --by max_wait",
        ),
        (
            lambda it: it.compare([48, 64], vary="hosts.machine.cores", replications=2),
            "compare --vary hosts.machine.cores=48,64 --replications 2",
        ),
        (
            lambda it: it.sweep(
                {"hosts.machine.cores": "32..64:32", "scheduler.policy": ["sjf", "easy"]},
                replications=2,
                jobs=1,
            ),
            (
                "sweep --vary hosts.machine.cores=32..64:32 --vary scheduler.policy=sjf,easy"
                " --replications 2"
            ),
        ),
    ],
)
def test_a_study_has_the_summary_text_and_tables_of_the_command(queue, study, words):
    result, (name, *options) = study(queue), words.split()
    assert result.summary == printed(name, QUEUE, *options, *SHORT, "--out", "out")
    assert str(result) in command(name, QUEUE, *options, *SHORT).stdout
    assert set(result.tables) == {path.stem for path in Path("out").glob("*.csv")}
    for file, table in result.tables.items():
        assert_is_file(table, f"out/{file}.csv")


def test_a_search_has_the_summary_of_the_command():
    path, short = SCENARIOS / "queue.toml", {"users.*.workload.count": 30}
    scenario, limit = makespan.load(path, short), "max_wait<=baseline"
    options = ("tune", path, "--set", "users.*.workload.count=30", "--evaluations", 9)
    tuning = scenario.tune(policy="score", require=limit, evaluations=9)
    assert tuning.summary == printed(
        *options, "--policy", "score", "--require", limit, "--out", "o"
    )
    assert_is_file(tuning.tables["trials"], "o/trials.csv")
    ours = scenario.tune({"hosts.machine.cores": "32..96"}, by="mean_wait", evaluations=9).summary
    assert ours == printed(*options, "--vary", "hosts.machine.cores=32..96", "--by", "mean_wait")


def test_audits_and_crowds_have_the_summary_of_the_command():
    path, short = SCENARIOS / "audit.toml", {"users.*.workload.count": 30}
    options = ("--set", "users.*.workload.count=30", "--replications", 5)
    scenario = makespan.load(path, short)
    audit = scenario.audit(users=1, replications=5)
    assert audit.summary == printed("audit", path, *options, "--users", 1, "--out", "out")
    assert_is_file(audit.tables["users"], "out/users.csv")
    ours = scenario.compare(["easy", "sjf"], audit=True, replications=5).summary
    assert ours == printed("compare", path, *options, "--policies", "easy,sjf", "--audit")
    own, built_in = (scenario.audit(it, replications=5).tables for it in (InOrder, "fcfs"))
    assert own == built_in
    crowd = makespan.load(PAPER, SMALL_GAME).game(sample=True).summary
    assert crowd == printed("game", PAPER, "--set", "game.strategies=[200, 400, 600]", "--sample")


def test_a_game_saves_the_files_of_the_command():
    game = makespan.load(PAPER, SMALL_GAME).game()
    small = ("--set", "game.strategies=[200, 400, 600]")
    assert game.summary == printed("game", PAPER, *small, "--out", "theirs")
    paths = game.save("ours")
    assert {"report.html", "surface.csv"} <= {path.name for path in paths}
    for path in paths:
        assert path.read_bytes() == Path("theirs", path.name).read_bytes()
    assert set(game.tables["surface"].column(0).to_pylist()) == {200, 400, 600}


def test_traces_are_replayed_varied_verified_and_diffed(queue):
    run = queue.run(trace="a.jsonl")
    replay = makespan.replay("a.jsonl")
    assert replay.summary == printed("replay", "a.jsonl")
    assert by_task(replay.tasks, "finish") == by_task(run.tasks, "finish")
    moment = makespan.replay("a.jsonl", at=600, users=["wide"])
    assert moment.summary == printed("replay", "a.jsonl", "--at", 600, "--user", "wide")
    varied = makespan.replay("a.jsonl", {"scheduler.policy": InOrder}, new_trace="b.jsonl")
    assert varied.summary["mean_wait"] == queue.run("fcfs").summary["mean_wait"]
    assert makespan.verify("b.jsonl", policies=[InOrder]).summary["verified"]
    assert makespan.verify("a.jsonl").summary == printed("replay", "a.jsonl", "--verify")
    assert makespan.diff("a.jsonl", "b.jsonl").summary == printed("diff", "a.jsonl", "b.jsonl")


def test_measured_times_are_fitted_played_and_calibrated_to():
    times = [(200, 1.7), (300, 1.6), (400, 2.1), (600, 2.4)]
    Path("t.csv").write_text("block,seconds\n" + "".join(f"{a},{b}\n" for a, b in times))
    assert makespan.game_from_times(times).summary == printed("game", "--times", "t.csv")
    lone = SCENARIOS / "lone-user.toml"
    calibration = makespan.load(lone).calibrate(times)
    assert calibration.summary == printed("calibrate", lone, "t.csv")
    np.savetxt("m.csv", 20 + np.random.default_rng(1).exponential(5, 300), fmt="%.4f")
    assert makespan.fit("m.csv", unit="us").summary == printed("fit", "m.csv", "--unit", "us")
    torus = SCENARIOS / "torus-broadcast.toml"
    assert makespan.torus(torus, model_only=True).summary == printed("torus", torus, "--model-only")


def test_errors_have_the_text_of_the_command():
    Path("bad.toml").write_text("[[hosts]]\ncoers = 4\n")
    with pytest.raises(makespan.InputError, match="cores") as caught:
        makespan.load("bad.toml")
    assert f"error: {caught.value}".strip() == command("run", "bad.toml", status=2).stderr.strip()
    with pytest.raises(makespan.InputError) as caught:
        makespan.load(QUEUE).set({"hosts.machine.cores": "many"})
    theirs = command("run", QUEUE, "--set", "hosts.machine.cores=many", status=2).stderr
    assert f"error: {caught.value}".strip() == theirs.strip()
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_caveats_and_stalls_are_warned_of_at_the_callers_line():
    with pytest.warns(makespan.CaveatWarning, match="memory") as caught:
        listed([{"duration": 1}], [{"memory": 512}])
    assert caught[0].filename.endswith("conftest.py")

    class Idle(makespan.Scheduler):
        def decide(self, now):
            pass

    with pytest.warns(makespan.CaveatWarning, match="stuck"):
        assert listed([{"duration": 1}]).run(Idle).summary["stuck"] == 1


@pytest.mark.parametrize("name", ['a "b", c', "=1+1", "007", "true", "1..3", "é\\n", "<script>"])
def test_text_stays_text(name):
    scenario = listed([{"duration": 1, "id": name}])
    assert scenario.run().tasks["task"].to_pylist() == [name]
    changed = scenario.set({"users.u.workload.tasks.0.id": name + "0"})
    assert changed.run().tasks["task"].to_pylist() == [name + "0"]


def test_the_notebook_view_is_the_page_and_escapes_names():
    users = [
        {"name": name, "workload": {"kind": "tasks", "tasks": [{"duration": 1}]}}
        for name in ("<img src=x>", "b")
    ]
    run = makespan.parse({"hosts": [{}], "users": users}).run()
    page = html.unescape(
        re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<]*)"></iframe>', run._repr_html_())[1]
    )
    assert "&lt;img src=x" in page
    assert "<img" not in page
    assert "<img" not in pickle.loads(pickle.dumps(run))._repr_html_()


FRAME = {"id": ["a", "b,c", "d"], "duration": [1.25, 2.0, 0.5], "submit": [0, 0, 10]}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_tasks_come_from_a_data_frame(frame):
    run = listed(frame(FRAME)).run()
    assert by_task(run.tasks, "finish") == {"a": 1.25, "b,c": 3.25, "d": 10.5}
    assert pl.DataFrame(run.tasks)["wait"].to_list() == [0, 1.25, 0]
    run.save("out")
    assert printed("run", "out/scenario.toml")["makespan"] == 10.5


def test_a_frame_may_have_dates_spans_categories_and_an_index():
    frame = pd.DataFrame(
        {
            "duration": pd.to_timedelta(["90 s", "1500 ms", "1 s"]),
            "submit": pd.to_datetime(["2024-05-17 09:00", "2024-05-17 09:01", "2024-05-18 09:00"]),
            "user": pd.Categorical(["ada", "bob", "ada"]),
        },
        index=pd.Index([7, 8, 9], name="id"),
    )
    assert by_task(listed(frame[:2]).run().tasks, "finish") == {"7": 90, "8": 91.5}
    unnamed = frame.rename_axis(None).iloc[[0, 2]]
    changed = listed(frame).set({"users.u.workload.tasks": unnamed})
    assert by_task(changed.run().tasks, "finish") == {"0": 90, "1": 86_401}
    with pytest.raises(makespan.InputError, match="priority"):
        listed(frame.assign(priority=[1, 2, 3]))


def test_a_pickled_scenario_needs_no_files():
    Path("tasks.csv").write_text("duration\n4\n6\n")
    text = "hosts = [{}]\nusers = [{ workload = { kind = 'tasks', file = 'tasks.csv' } }]"
    pickled = pickle.dumps(
        makespan.parse(text).set({"hosts.0.cores": 2, "scheduler.policy": InOrder})
    )
    Path("tasks.csv").unlink()
    scenario = pickle.loads(pickled)
    assert (scenario.run().summary["makespan"], scenario.run().summary["policy"]) == (6, "in-order")
    assert copy.deepcopy(scenario).set({"hosts.0.cores": 1}).run().summary["makespan"] == 10


def test_joblib_spreads_scenarios_and_policies_and_gathers_results(queue):
    class Local(InOrder):
        pass

    def study(scenario, seed):
        return scenario.set({"seed": seed}).run(Local), scenario.compare(
            ["sjf", Local], replications=2
        )

    results = joblib.Parallel(n_jobs=2)(joblib.delayed(study)(queue, seed) for seed in (1, 2, 3))
    for seed, (run, _) in zip((1, 2, 3), results, strict=True):
        expected = queue.set({"seed": seed}).run("fcfs")
        assert run.summary["mean_wait"] == expected.summary["mean_wait"]
        assert sorted(run.tasks["start"].to_pylist()) == sorted(expected.tasks["start"].to_pylist())
    comparison = results[0][1]
    assert comparison.tables["policies"].num_rows > 0
    assert Path("out/summary.json") in comparison.save("out")


def test_the_manual_runs_as_written(tmp_path):
    page = (ROOT / "docs/python.md").read_text()
    for name in ("queue", "paper", "consolidation"):
        (tmp_path / f"{name}.toml").write_text((SCENARIOS / f"{name}.toml").read_text())
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(blocks) > 4
    Path("manual.py").write_text("\n".join(blocks))
    command("policies", program=["manual.py"])
    assert Path("out/report.html").exists()


@pytest.mark.parametrize("table", [np.array, pd.DataFrame])
def test_every_row_of_a_matrix_is_a_task(table):
    def scenario(hosts):
        workload = {"kind": "etc", "file": table([[2, 2], [1, 5], [4, 3]])}
        return makespan.parse({"hosts": [{"count": hosts}], "users": [{"workload": workload}]})

    assert scenario(2).evaluate([0, 1, 0])["makespan"] == 6
    with pytest.raises(makespan.InputError):
        scenario(3)


def test_a_trace_loads_as_its_scenario():
    listed(pd.DataFrame({"duration": [9, 1]})).run(trace="a.jsonl.zst")
    scenario = pickle.loads(pickle.dumps(makespan.load("a.jsonl.zst")))
    ranked = scenario.compare(["fcfs", "sjf"]).summary["policies"]
    assert [policy["metrics"]["mean_wait"]["mean"] for policy in ranked] == [4.5, 0.5]


def test_all_policies_are_those_of_the_command_and_ones_own():
    scenario = makespan.load(SCENARIOS / "vms.toml")
    with pytest.warns(makespan.CaveatWarning, match="left out"):
        summary = scenario.compare("all", replications=2).summary
    options = ("--policies", "all", "--replications", 2)
    assert summary == printed("compare", SCENARIOS / "vms.toml", *options)
    with_own = scenario.compare([InOrder, "all"], replications=2).summary
    assert len(with_own["policies"]) == len(summary["policies"]) + 1


@pytest.mark.parametrize("number", [-1, 0, 2**70])
def test_a_count_out_of_range_is_refused_by_name(queue, number):
    for name, call in [
        ("replications", lambda: queue.compare(["fcfs"], replications=number)),
        ("replications", lambda: queue.sweep({"seed": [1]}, replications=number)),
        ("users", lambda: queue.audit(users=number)),
        ("evaluations", lambda: queue.tune(evaluations=number)),
        ("jobs", lambda: queue.game(jobs=number)),
        ("jobs", lambda: queue.evaluate([[0]], jobs=number)),
        ("block", lambda: queue.calibrate([(number, 1.0)])),
        ("block", lambda: makespan.game_from_times([(number, 1.0)])),
    ]:
        with pytest.raises(makespan.InputError, match=f"`{name}` must be"):
            call()
