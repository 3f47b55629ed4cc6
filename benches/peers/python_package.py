"""Prints the CPU seconds of the Python package and of its peer, for one piece of work.

The arguments are the work, the `makespan` program, and for some work the KTH log. The two sides
take turns, each gives its quickest try, and they must agree on the result.
"""

import gzip
import json
import math
import resource
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import simpy_queue

import makespan

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/python"))
import backfilling

TRIES = 7
Work = Callable[[], float]


def cpu_seconds() -> float:
    """Those of all threads, and of the children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def race(ours: Work, theirs: Work) -> tuple[float, float]:
    best, results = [math.inf, math.inf], [0.0, 0.0]
    for _ in range(TRIES):
        for side, work in enumerate((ours, theirs)):
            start = cpu_seconds()
            results[side] = work()
            best[side] = min(best[side], cpu_seconds() - start)
        if not math.isclose(results[0], results[1], rel_tol=1e-9):
            sys.exit(f"we got {results[0]} where the peer got {results[1]}")
    return best[0], best[1]


def printed(program: str, *arguments: str) -> dict[str, Any]:
    done = subprocess.run([program, *arguments, "--json"], capture_output=True, check=True)
    summary: dict[str, Any] = json.loads(done.stdout)
    return summary


def kth(log: str) -> makespan.Scenario:
    workload = {"kind": "swf", "file": log}
    return makespan.parse({"hosts": [{"cores": 100}], "users": [{"workload": workload}]})


def policy(log: str, backfills: bool) -> tuple[float, float]:
    """Neither side's reading of the log counts."""
    with gzip.open(log, "rt", errors="replace") as lines:
        rows = [line.split() for line in lines if line.strip() and not line.startswith(";")]
    # A job is killed at its estimate.
    times = [(float(it[1]), min(float(it[3]), float(it[8])), float(it[8])) for it in rows]
    jobs = [simpy_queue.Job(*its, int(row[4])) for its, row in zip(times, rows, strict=True)]
    scenario, own = kth(log), backfilling.Backfilling if backfills else backfilling.InOrder
    return race(
        lambda: scenario.run(own).summary["mean_wait"],
        lambda: simpy_queue.mean_wait(jobs, 100, backfills),
    )


def steps(log: str) -> tuple[float, float]:
    """Each takes random actions, through `make` and with resets."""
    count = 20_000

    def walk(env: gymnasium.Env[Any, Any], choices: int) -> Work:
        actions = np.random.default_rng(1).integers(choices, size=count).tolist()

        def work() -> float:
            env.reset(seed=1)
            for action in actions:
                _, _, is_over, is_cut, _ = env.step(action)
                if is_over or is_cut:
                    env.reset()
            return count

        return work

    queue = gymnasium.make("makespan/Queue-v0", scenario=kth(log), episode_jobs=256)
    ours, theirs = race(walk(queue, 128), walk(gymnasium.make("CartPole-v1"), 2))
    return ours / count, theirs / count


def evaluate(program: str, metric: str) -> tuple[float, float]:
    """The peer runs the program on a plan for each candidate. Writing the plans does not count."""
    random, count = np.random.default_rng(1), 100
    np.savetxt("times", random.uniform(1, 3000, (500, 16)), fmt="%.3f")
    Path("etc.toml").write_text(
        "hosts = [{ count = 16 }]\nusers = [{ workload = { kind = 'etc', file = 'times' } }]"
    )
    scenario, population = makespan.load("etc.toml"), random.integers(16, size=(count, 500))
    for index, hosts in enumerate(population):
        rows = [f"{task},host-{host}\n" for task, host in enumerate(hosts)]
        Path(f"{index}.csv").write_text("task,host\n" + "".join(rows))
    plans = [f"--set=scheduler={{policy='plan',plan='{index}.csv'}}" for index in range(count)]
    ours, theirs = race(
        lambda: scenario.evaluate(population)[metric].sum(),
        lambda: sum(printed(program, "run", "etc.toml", plan)[metric] for plan in plans),
    )
    return ours / count, theirs / count


def built_in(program: str) -> tuple[float, float]:
    """Both read the scenario, run it and give its summary."""
    Path("easy.toml").write_text(
        """hosts = [{ cores = 64 }]
        scheduler = { policy = 'easy' }
        [[users]]
        workload.kind = 'random'
        workload.count = 1e6
        workload.duration = { law = 'exponential', mean = 60 }
        workload.interarrival = { law = 'exponential', mean = 1 }"""
    )
    return race(
        lambda: makespan.load("easy.toml").run().summary["mean_wait"],
        lambda: printed(program, "run", "easy.toml")["mean_wait"],
    )


def main() -> None:
    """Works in the current folder."""
    work, program, *log = sys.argv[1:]
    races: dict[str, Callable[[], tuple[float, float]]] = {
        "fcfs": lambda: policy(log[0], backfills=False),
        "easy": lambda: policy(log[0], backfills=True),
        "steps": lambda: steps(log[0]),
        "evaluate": lambda: evaluate(program, "makespan"),
        "simulated": lambda: evaluate(program, "max_wait"),
        "built-in": lambda: built_in(program),
    }
    warnings.simplefilter("ignore", makespan.CaveatWarning)
    print(*races[work]())


if __name__ == "__main__":
    main()
