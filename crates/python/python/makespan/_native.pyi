"""The extension module. What a policy sees is described here; the rest is internal."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._policy import Policy
from ._records import Reservation, Ticket
from ._tables import Columns

__all__ = [
    "FEATURES",
    "VERSION",
    "AgentQueue",
    "Allotment",
    "Cloud",
    "Decision",
    "Demand",
    "Episode",
    "Host",
    "Job",
    "JobId",
    "JobKind",
    "Node",
    "Outcome",
    "QueueEnv",
    "Resources",
    "Running",
    "Scenario",
    "Simulation",
    "TaskId",
    "Vm",
    "diff",
    "fit",
    "game_from_times",
    "main",
    "metrics",
    "policies",
    "replay",
    "torus",
    "verify",
]

_Path: TypeAlias = str | PathLike[str]
_Files: TypeAlias = tuple[_Path | None, _Path | None, _Path | None]
_Data: TypeAlias = list[tuple[str, bytes]]
_Bundle: TypeAlias = tuple[str, str, list[list[str]], list[tuple[str, int, Path, bytes]]]
_Ranking: TypeAlias = tuple[int | None, str | None]
_QueueOptions: TypeAlias = tuple[int, bool, float]
_Choice: TypeAlias = Literal["fastest", "slowest", "random"]
_Room: TypeAlias = Callable[[int], Resources]

VERSION: str
FEATURES: list[str]

@final
class Resources:
    """An amount of each resource. Memory is in bytes, and infinite where a host states none."""

    def __new__(cls, cores: int = 0, gpus: int = 0, memory: float = 0.0) -> Self: ...
    @property
    def cores(self) -> int: ...
    @property
    def gpus(self) -> int: ...
    @property
    def memory(self) -> float: ...
    def fits(self, room: Resources) -> bool:
        """Whether `room` has at least as much of each."""
    def min(self, other: Resources) -> Resources: ...
    def max(self, other: Resources) -> Resources: ...
    def __add__(self, other: Resources, /) -> Resources: ...
    def __sub__(self, other: Resources, /) -> Resources:
        """No amount falls below 0."""
    def __radd__(self, other: Resources, /) -> Resources: ...
    def __rsub__(self, other: Resources, /) -> Resources: ...
    def __getnewargs__(self) -> tuple[int, int, float]: ...

@final
class JobId:
    """Names a job. Within one user's file, ids are ordered as the lines are."""

    def __lt__(self, other: JobId, /) -> bool: ...
    def __gt__(self, other: JobId, /) -> bool: ...

@final
class TaskId:
    """Names a task through all its attempts. Ids are ordered by user, and then as the lines are."""

    def __lt__(self, other: TaskId, /) -> bool: ...
    def __gt__(self, other: TaskId, /) -> bool: ...

@final
class JobKind:
    """What jobs share if they differ in nothing but their work."""

    def without_request(self) -> JobKind:
        """What they share if the one with less work takes no longer on any node."""

@final
class Job:
    """One waiting task, or several identical ones, as it was when it was looked up.

    It can be kept for later decisions of its run. Jobs with one `id` are equal.
    """

    @property
    def id(self) -> JobId: ...
    @property
    def count(self) -> int:
        """How many of its tasks were neither started nor queued. An action takes the first."""
    @property
    def arrival(self) -> int:
        """Its place in the order of arrival. A task that comes back keeps its place."""
    @property
    def task(self) -> TaskId:
        """The task that starts next."""
    @property
    def user(self) -> int:
        """Its user's place in the `users` of the summary."""
    @property
    def submit(self) -> float: ...
    @property
    def request(self) -> Resources: ...
    @property
    def cores(self) -> int: ...
    @property
    def gpus(self) -> int: ...
    @property
    def memory(self) -> float: ...
    @property
    def work(self) -> float:
        """The flop per core of each task. Where the input gives times, they count at 1 Gflop/s."""
    @property
    def has_constraints(self) -> bool:
        """Whether it asks for more than amounts, such as a partition."""
    @property
    def has_times_per_host(self) -> bool: ...
    @property
    def pinned_to(self) -> int | None:
        """The node that it is pinned to. Such a job never arrives, but may be a parent."""
    @property
    def kind(self) -> JobKind: ...

@final
class Running:
    """A task that holds cores, or has just given them back."""

    @property
    def id(self) -> int:
        """What `start` gave. It passes to another task once this one has ended."""
    @property
    def user(self) -> int: ...
    @property
    def node(self) -> int:
        """Where it runs; the first if it spans several."""
    @property
    def request(self) -> Resources: ...
    @property
    def cores(self) -> int: ...
    @property
    def assign(self) -> float:
        """When it took its cores."""
    @property
    def duration(self) -> float:
        """How long it truly holds them, with nothing else in its way."""
    @property
    def estimate(self) -> float:
        """How long its user says that it takes, or else its `duration`."""

@final
class Node:
    """A host or VM as it was when it was looked up."""

    @property
    def speed(self) -> float:
        """Flop per second, per core."""
    @property
    def host(self) -> int:
        """The index of the host that it is or is on."""
    @property
    def capacity(self) -> Resources: ...
    @property
    def free(self) -> Resources:
        """The most that a new task could take."""
    @property
    def cores(self) -> int: ...
    @property
    def held_cores(self) -> int:
        """Under time-sharing, they may be more than it has."""
    @property
    def free_cores(self) -> int:
        """None if it is down, and all if it is time-shared."""
    @property
    def free_memory(self) -> float: ...
    @property
    def is_up(self) -> bool: ...
    @property
    def is_time_shared(self) -> bool: ...

@final
class Allotment:
    """What a task would hold on each node. `Decision.start_on` carries it out."""

    @property
    def node(self) -> int:
        """The first of its nodes."""
    @property
    def holdings(self) -> list[tuple[int, Resources]]: ...

@final
class Demand:
    """On which nodes a task may run, and in how many equal units."""

    @property
    def request(self) -> Resources: ...
    @property
    def constraints(self) -> dict[str, Any]:
        """The fields of the library's `Constraints`, such as `partitions` and `features`."""
    @property
    def host_sets(self) -> list[tuple[int | None, list[int]]]:
        """It runs within one of these: the index of a partition, and its nodes that suit."""
    @property
    def nodes(self) -> tuple[int, int]:
        """The least and the most nodes that it takes."""
    @property
    def units(self) -> int: ...
    def offer(self, free: Resources, capacity: Resources) -> int:
        """The units that a node of that `capacity` could take, with so much `free`."""

@final
class Vm:
    """A VM as it was when it was looked up."""

    @property
    def id(self) -> int:
        """The node that it is to tasks."""
    @property
    def phase(self) -> Literal["waiting", "booting", "running", "migrating"]: ...
    @property
    def host(self) -> int | None:
        """The index of its host, unless it waits for one."""
    @property
    def target(self) -> int | None:
        """That of the host to which it migrates."""
    @property
    def cores(self) -> int: ...
    @property
    def speed(self) -> float:
        """Flop per second, per core."""
    @property
    def memory(self) -> float: ...
    @property
    def demand(self) -> float:
        """In flop per second: its load, or else its tasks' mean demand in the last step."""

@final
class Host:
    """A host of a cloud as it was when it was looked up."""

    @property
    def index(self) -> int: ...
    @property
    def cores(self) -> int: ...
    @property
    def speed(self) -> float:
        """Flop per second, per core."""
    @property
    def capacity(self) -> float:
        """The same over all cores."""
    @property
    def free_memory(self) -> float: ...
    @property
    def vms(self) -> int:
        """How many VMs it will have once all migrations have ended."""
    @property
    def demand(self) -> float:
        """Theirs, in flop per second."""
    @property
    def utilisation(self) -> float:
        """Its demand over its capacity, which is above 1 if it is overloaded."""
    @property
    def is_asleep(self) -> bool: ...

@final
class Cloud:
    """The VMs and hosts in one decision. A VM is given by its `id`, and a host by its `index`."""

    def is_round(self) -> bool:
        """Whether a round of `[consolidation]` is due, for a policy with `migrates-vms`."""
    def hosts(self) -> list[Host]: ...
    def host(self, host: int) -> Host | None: ...
    def vms(self) -> list[Vm]:
        """Those that have been asked for and not given back."""
    def vm(self, vm: int) -> Vm | None: ...
    def waiting(self) -> list[Vm]:
        """Those that wait for a host, in order of request."""
    def vms_on(self, host: int) -> list[Vm]:
        """Those that a host will have once all migrations have ended."""
    def history(self, vm: int) -> list[float]:
        """The last 30 samples of its demand, or as many as there are, the oldest first."""
    def watts(self, host: int, demand: float) -> float | None:
        """What a host with `power` would draw while it is awake, under that demand."""
    def can_place(self, vm: int, host: int) -> bool: ...
    def place(self, vm: int, host: int) -> None:
        """Gives a waiting VM its host, which wakes if it sleeps."""
    def can_migrate(self, vm: int, host: int) -> bool: ...
    def migrate(self, vm: int, host: int) -> None:
        """Moves a running VM to a host, even if that overloads it."""

@final
class Decision:
    """One instant of a run, after all of its events. Times count from the first submit.

    A node is an integer: a VM if the scenario has any, and else a host. A running task is given as
    a `Running` or by its id. An action that is not allowed raises `ActionError`, and any use after
    the instant raises `ExpiredError`.
    """

    def now(self) -> float:
        """The time."""
    def origin(self) -> float:
        """The user's time of the first submit."""
    def arrivals(self) -> list[Job]:
        """The jobs that came in this instant, in order. The `returned` come first."""
    def returned(self) -> list[Job]:
        """The arrivals that a failure has sent back."""
    def completions(self) -> list[Running]:
        """The tasks that gave their cores back in this instant."""
    def started(self) -> list[Running]:
        """The tasks that took cores in this instant: pinned and queued ones, then the policy's."""
    def dropped(self) -> list[TaskId]:
        """The tasks that were rejected in this instant, or failed with a parent."""
    def hosts_changed(self) -> bool:
        """Whether a host has gone up or down, or a reservation has begun or ended."""
    def job(self, job: Job | JobId) -> Job | None:
        """The job as it is now, or `None` once all of its tasks have been started or queued."""
    def unstarted(self, job: Job | JobId) -> Job | None:
        """One of the `parents`, if it has not started, whoever is to start it."""
    def waiting(self) -> list[Job]:
        """All jobs that wait, in order of arrival. Each call goes through them all."""
    def running(self) -> list[Running]:
        """The tasks that hold cores."""
    def run(self, task: Running | int) -> Running | None:
        """One of those, or of this instant's completions."""
    def holdings(self, task: Running | int) -> list[tuple[int, Resources]]:
        """What such a task holds on each node."""
    def held_cores(self, task: Running | int) -> int:
        """The cores of those, which may be more than it asked for."""
    def job_of(self, task: Running | int) -> Job | None:
        """The job that such a task came from."""
    def estimate(self, job: Job) -> float:
        """How long its user says that a task takes, or else its time on the slowest node."""
    def deadline(self, job: Job) -> float | None:
        """The time by which its tasks should be done."""
    def spans(self, job: Job) -> bool:
        """Whether a task may take its cores from several hosts."""
    def awaits_repair(self, job: Job) -> bool:
        """Whether it could not start before a host is repaired, even if nothing ran."""
    def parents(self, job: Job) -> list[tuple[JobId, float]]:
        """The jobs whose results it needs, each with the bytes of that result."""
    def has_children(self, job: Job) -> bool: ...
    def describe(self, job: Job) -> str:
        """Its next task as messages name it."""
    def ticket(self, job: Job) -> Ticket: ...
    def demand(self, job: Job) -> Demand: ...
    def components(self, job: Job) -> list[Job]:
        """The later components of a heterogeneous job. They start with it."""
    def takes_any_cores(self, job: Job) -> bool:
        """Whether counting the free cores says if it can start."""
    def nodes(self) -> range:
        """The nodes on offer, in file order. VMs are numbered after the hosts."""
    def nodes_after(self, node: int) -> list[int]:
        """The nodes that follow, and then the others, ending with itself."""
    def node(self, node: int) -> Node: ...
    def node_name(self, node: int) -> str: ...
    def speed_class(self, node: int) -> int:
        """A number that nodes share if they have one speed and equal routes to the broker."""
    def has_queue(self, node: int) -> bool:
        """Whether any task is queued there, or pinned there and waiting."""
    def free_cores(self) -> int:
        """Those of all space-shared nodes."""
    def working_cores(self) -> int:
        """Those of all nodes that are up."""
    def free_nodes(self, job: Job) -> list[int]:
        """The nodes on which a task of the job could start now."""
    def fastest_free(self, job: Job) -> int | None:
        """Of those, the one on which it would take least time. Mind that 0 is a node."""
    def slowest_free(self, job: Job) -> int | None: ...
    def choose(self, job: Job, choice: _Choice) -> int | None: ...
    def could_fit(self, job: Job, node: int) -> bool:
        """Whether a task would fit on the node if nothing else ran there."""
    def time_on(self, job: Job, node: int) -> float:
        """How long it would truly hold its cores there, with nothing else in its way."""
    def transfer_time(self, source: int, target: int, size: float) -> float:
        """How long so many bytes take between two nodes, with nothing else in their way."""
    def mean_transfer_time(self, size: float) -> float:
        """The mean of that over all pairs of different hosts."""
    def reservations(self) -> list[Reservation]: ...
    def is_reserved(self, job: Job, node: int, start: float) -> bool:
        """Whether a reservation keeps the job from starting on the node at that time."""
    def cloud(self) -> Cloud | None:
        """The VMs and their hosts. A policy with `places-vms` or `migrates-vms` always has them."""
    def allot(self, job: Job, room: _Room) -> Allotment | None:
        """The nodes that a task would get if each had so much `room`, whatever is reserved."""
    def allot_now(
        self, job: Job, choice: _Choice = "fastest", most: _Room | None = None
    ) -> Allotment | None:
        """The nodes that it would get now, if it could take at `most` so much of each."""
    def allot_by(
        self,
        job: Job,
        room: _Room,
        choose: Callable[[Demand, dict[int, Resources]], Sequence[int] | None],
    ) -> Allotment | None:
        """As `allot`, but `choose` gives the nodes of each component, from the room left."""
    def can_start_on(self, job: Job, allotment: Allotment) -> bool: ...
    def start(self, job: Job, node: int) -> int:
        """Starts one task of the job now, and gives its id. One that spans hosts begins there."""
    def start_on(self, job: Job, allotment: Allotment) -> int: ...
    def preempt(
        self, task: Running | int, how: Literal["suspend", "requeue", "cancel"] = "suspend"
    ) -> Job | None:
        """Stops a task and frees its room. Gives the job as which it waits, unless it is cancelled.

        A suspended task keeps its progress. It comes neither as a completion nor as an arrival.
        """
    def enqueue(self, job: Job, node: int, tasks: int = 1) -> None:
        """Puts so many tasks of the job in a node's queue, which starts them in order."""
    def wake_at(self, time: float) -> None:
        """Asks for a decision at that time, in place of an earlier request."""
    def split_off(self, job: Job) -> Job | None:
        """Makes the next task of a job a job of its own, to be started out of order."""
    def random(self) -> float:
        """A uniform draw between 0 and 1, which follows from the seed of the run."""
    def delegate_arrivals(
        self,
        priority: Callable[[Job], float],
        choice: _Choice = "fastest",
        ties: Literal["interleave", "fifo", "random"] = "fifo",
    ) -> None:
        """Leaves the arrivals to the simulator, which starts the least `priority` first.

        The policy is then asked only when jobs arrive, hosts go up or down or it is woken.
        """
    def delegate_in_order(self, choice: _Choice = "fastest") -> None:
        """The same in order of arrival."""
    def await_news(self) -> None:
        """The same quiet, for a policy that has queued all its tasks."""

@final
class Simulation:
    """A run that yields its decisions. An action that is refused leaves it as it was."""

    def __iter__(self) -> Self: ...
    def __next__(self) -> Decision: ...
    def metrics(self) -> dict[str, float]:
        """Each metric that is defined, over the tasks that have ended."""

@final
class Outcome:
    @property
    def json(self) -> str: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def is_spent(self) -> bool: ...
    @property
    def has_tasks(self) -> bool: ...
    def text(self) -> str: ...
    def html(self) -> str: ...
    def tables(self) -> list[tuple[str, Columns]]: ...
    def tasks(self) -> Columns: ...
    def save(self, folder: _Path) -> tuple[list[Path], list[str]]: ...

@final
class Scenario:
    @staticmethod
    def load(path: _Path, changes: list[str], policies: list[Policy]) -> Scenario: ...
    @staticmethod
    def parse(text: str, folder: _Path, data: _Data, policies: list[Policy]) -> Scenario: ...
    @staticmethod
    def unbundle(bundle: _Bundle, folder: _Path, policies: list[Policy]) -> Scenario: ...
    def bundle(self) -> _Bundle: ...
    def set(self, changes: list[str], data: _Data, policies: list[Policy]) -> Scenario: ...
    def warnings(self) -> list[str]: ...
    def toml(self) -> str: ...
    def policy(self) -> str: ...
    def task_count(self) -> int: ...
    def node_names(self) -> list[str]: ...
    def run(self, files: _Files) -> Outcome: ...
    def compare(
        self,
        values: list[str],
        ranking: _Ranking,
        vary: str | None,
        of_games: tuple[bool, bool],
        jobs: int | None,
    ) -> Outcome: ...
    def sweep(self, vary: list[str], ranking: _Ranking, jobs: int | None) -> Outcome: ...
    def game(
        self, search: bool, sample: bool, simulated_times: bool, jobs: int | None
    ) -> Outcome: ...
    def audit(self, users: int | None, replications: int | None, jobs: int | None) -> Outcome: ...
    def tune(
        self,
        space: tuple[list[str], str | None],
        goal: tuple[str | None, list[str], bool],
        effort: tuple[int | None, int | None],
        jobs: int | None,
    ) -> Outcome: ...
    def calibrate(self, times: list[tuple[int, float]], jobs: int | None) -> Outcome: ...
    def evaluate(
        self, assignments: NDArray[np.uint32], wants_all: bool, jobs: int | None
    ) -> list[tuple[str, bytearray]]: ...
    def simulation(self, plans_ahead: bool) -> Simulation: ...

@final
class QueueEnv:
    def __new__(
        cls, scenario: Scenario, options: _QueueOptions, episode_jobs: int | None
    ) -> Self: ...
    def episode(self, seed: int) -> Episode: ...
    def baseline(self, seed: int, scenario: Scenario) -> dict[str, float]: ...

@final
class Episode:
    def observe(self) -> tuple[bytearray, int]: ...
    def pick(self, slot: int) -> float: ...
    def metrics(self) -> dict[str, float]: ...
    def tasks(self) -> Columns: ...

@final
class AgentQueue:
    def __new__(cls, options: _QueueOptions) -> Self: ...
    def open(self, now: Decision) -> bool: ...
    def observe(self, now: Decision) -> tuple[bytearray, int]: ...
    def pick(self, now: Decision, slot: int) -> bool: ...

def policies() -> list[tuple[str, str]]: ...
def metrics() -> list[tuple[str, bool]]: ...
def replay(
    trace: _Path,
    changes: list[str],
    partial: bool,
    shown: tuple[Sequence[Sequence[str]], float | None],
    files: _Files,
    policies: list[Policy],
) -> Outcome: ...
def verify(trace: _Path, policies: list[Policy]) -> Outcome: ...
def diff(a: _Path, b: _Path) -> Outcome: ...
def game_from_times(times: list[tuple[int, float]]) -> Outcome: ...
def fit(file: _Path, unit: str | None, model: str | None, encoding: str | None) -> Outcome: ...
def torus(file: _Path, changes: list[str], model_only: bool) -> Outcome: ...
def main(
    arguments: list[str],
    command: list[str],
    files: list[str],
    jobs: int | None,
    policies: list[Policy],
) -> int: ...
