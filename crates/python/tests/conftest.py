"""What the tests share. They run against the installed wheel."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import makespan

ROOT = Path(__file__).parents[3]
SCENARIOS = ROOT / "scenarios"
EXAMPLES = ROOT / "examples/python"
sys.path.insert(0, str(EXAMPLES))


def command(*words, program=("-m", "makespan"), status=0):
    """Runs the command line, or a script, in another process."""
    done = subprocess.run(
        [sys.executable, *map(str, program), *map(str, words)],
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
    )
    assert done.returncode == status, done.stderr
    return done


def printed(*words, **options):
    return json.loads(command(*words, "--json", **options).stdout)


def listed(tasks, hosts=({},), **keys):
    """A scenario with these tasks of one user."""
    users = [{"name": "u", "workload": {"kind": "tasks", "tasks": tasks}}]
    return makespan.parse({"hosts": list(hosts), "users": users, **keys})


def by_task(table, column="start"):
    return dict(zip(table["task"].to_pylist(), table[column].to_pylist(), strict=True))


def public(name):
    folder = os.environ.get("MAKESPAN_REFERENCE")
    if not folder or not Path(folder, name).exists():
        pytest.skip(f"MAKESPAN_REFERENCE names no folder with {name}")
    return Path(folder, name)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def queue():
    return makespan.load(SCENARIOS / "queue.toml", {"users.narrow.workload.count": 300})


@pytest.fixture
def kth():
    workload = {"kind": "swf", "file": public("swf/KTH-SP2.swf.gz")}
    return makespan.parse({"hosts": [{"cores": 100}], "users": [{"workload": workload}]})
