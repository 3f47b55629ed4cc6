"""Threads, signals, the command line and the examples."""

import doctest
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from conftest import EXAMPLES, SCENARIOS, command, printed, public

import makespan

QUEUE = SCENARIOS / "queue.toml"
BACKFILLING = [EXAMPLES / "backfilling.py"]

ENDLESS = """
import signal, time, makespan
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell ignores it in the background.
class Delegating(makespan.Scheduler):
    def decide(self, now): now.delegate_in_order()
class Spinning(makespan.Scheduler):
    def decide(self, now):
        while True: now.now()
law = {"law": "exponential", "mean": 1}
def scenario(count, **workload):
    users = [{"workload": {"kind": "random", "count": count, **workload}}]
    limits = {"tasks": 1e13, "study_tasks": 1e15}
    return makespan.parse({"hosts": [{"cores": 2}], "users": users, "limits": limits})
stream = scenario(1e11, duration=law, interarrival=law)
short = scenario(20_000, duration=law, interarrival=law)
import numpy
print("ready", flush=True)
try:
    %s
except KeyboardInterrupt:
    print(time.monotonic())
    before = time.process_time()
    time.sleep(0.3)
    print(time.process_time() - before, scenario(4, duration=1).run().summary["makespan"])
"""


@pytest.mark.parametrize(
    "work",
    [
        "stream.run()",
        "stream.run(Delegating)",
        "stream.run(Spinning)",
        "stream.compare(['fcfs', 'easy', Delegating])",
        "stream.sweep({'scheduler.policy': [Spinning], 'seed': [1, 2]})",
        "while True: short.evaluate(numpy.zeros((1000, 20_000), 'u4'))",
    ],
)
def test_ctrl_c_stops_the_work_within_a_second(work):
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS % work],
        stdout=subprocess.PIPE,
        text=True,
    ) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            time.sleep(1)
            sent = time.monotonic()
            child.send_signal(signal.SIGINT)
            child.wait(30)
            stopped, cpu_seconds, later_makespan = child.stdout.read().split()
        finally:
            child.kill()
    assert float(stopped) - sent < 1
    assert later_makespan == "2.0"
    assert float(cpu_seconds) < 0.05


def test_other_threads_run_during_a_run():
    os.mkfifo("tasks.csv")
    writer = threading.Timer(0.2, Path("tasks.csv").write_text, ["duration\n3\n"])
    writer.start()
    text = "hosts = [{}]\nusers = [{ workload = { kind = 'tasks', file = 'tasks.csv' } }]"
    assert makespan.parse(text).task_count == 1

    law = {"law": "exponential", "mean": 1}
    workload = {"kind": "random", "count": 1e6, "duration": law, "interarrival": law}
    long = makespan.parse({"hosts": [{"cores": 2}], "users": [{"workload": workload}]})
    run, turns = threading.Thread(target=long.run), 0
    run.start()
    while run.is_alive():
        turns += 1
        time.sleep(0.001)
    assert turns > 10


def best_policy(scenario):
    return scenario.compare(["fcfs", "easy"], replications=2).summary["best"]


def test_a_forked_process_has_threads_of_its_own(queue):
    expected = best_policy(queue)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(best_policy, [queue]).get(60) == expected


def test_the_command_is_installed_and_exits_as_the_program_does():
    program = Path(sys.executable).with_name("makespan")
    assert command("--version", program=[program]).stdout == f"makespan {makespan.__version__}\n"
    assert "unrecognized subcommand" in command("walk", program=[program], status=2).stderr


def test_main_can_be_called_again_with_other_threads(capfd):
    for jobs in ("1", "2"):
        with pytest.raises(SystemExit, match="0"):
            makespan.main(arguments=["run", QUEUE, "--json", "--jobs", jobs])
        assert json.loads(capfd.readouterr().out)["done"] == 1260


def test_a_script_adds_its_policies_to_the_command_line():
    assert "how long a job that passes" in command("policies", program=BACKFILLING).stdout
    words = ("sweep", QUEUE, "--vary", "scheduler.policy=easy,backfilling", "--replications", 2)
    easy, own = printed(*words, program=BACKFILLING)["points"]
    assert own["mean_wait"] == easy["mean_wait"]


SCRIPT = """
import makespan, helper
class Own(makespan.Scheduler):
    def decide(self, now): helper.decide(now)
makespan.main([Own])
"""


def test_shards_of_a_script_are_merged_unless_its_code_has_changed():
    Path("own.py").write_text(SCRIPT)
    Path("helper.py").write_text("def decide(now): now.delegate_in_order()")
    study = ("compare", QUEUE, "--policies", "sjf,own", "--replications", 2)
    command(*study, "--shard", "1/2", "--out", "out", program=["own.py"])
    missing = command("merge", "out", program=["own.py"], status=1).stderr
    assert f"{sys.executable} {Path('own.py').absolute()} compare" in missing
    command(*study, "--shard", "2/2", "--out", "out", program=["own.py"])
    assert printed("merge", "out", program=["own.py"]) == printed(*study, program=["own.py"])

    Path("helper.py").write_text("def decide(now): 1 / 0")
    failure = command(*study, "--out", "out", program=["own.py"], status=1).stderr
    assert "not reused" in failure
    assert re.search(r"helper.py\", line 1, in decide.*ZeroDivisionError", failure, re.DOTALL)


def test_slurms_jobs_start_the_script_again(monkeypatch):
    Path("sbatch").write_text('#!/bin/sh\nfor last; do :; done\nsh "$last" >&2\necho 7\n')
    Path("sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:/usr/bin:/bin")
    monkeypatch.setenv("SLURM_ARRAY_TASK_ID", "1")
    study = ("compare", QUEUE, "--policies", "sjf,in-order", "--replications", 2)
    command(*study, "--slurm", "--shards", 1, "--out", "out", program=BACKFILLING)
    assert json.loads(Path("out/summary.json").read_text()) == printed(*study, program=BACKFILLING)


def test_measure_starts_its_workers():
    result = printed("measure", "messages", "--sizes", "8", "--repetitions", 20)
    assert [size["n"] for size in result["sizes"]] == [20]


def test_the_front_page():
    assert doctest.testmod(makespan) == (0, 3)


def figures(example, *words):
    lines = command(*words, program=[EXAMPLES / example]).stdout.splitlines()
    return {name: float(value) for name, value in map(str.split, lines[:2])}


def test_the_genetic_search_beats_min_min():
    found = figures("genetic.py")
    assert found["genetic"] < 0.99 * found["min-min"]


def test_and_on_a_matrix_of_braun_too():
    found = figures("genetic.py", public("etc/u_i_hihi.0"))
    assert found["genetic"] < 0.99 * found["min-min"]


def test_the_learner_beats_fcfs_on_unseen_episodes():
    found = figures("learner.py")
    assert found["learner"] < 0.7 * found["fcfs"]
