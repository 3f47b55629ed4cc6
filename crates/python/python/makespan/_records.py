"""Plain records that a policy is shown."""

from typing import Any, NamedTuple

from ._native import TaskId


class Ticket(NamedTuple):
    """Who a job is charged to. A name that is not known is empty."""

    user: str
    account: str
    qos: str
    nice: int
    """What is taken off its priority."""
    held: float
    """The seconds for which it was held before it arrived."""


class Reservation(NamedTuple):
    """Hosts that are kept from `at` until `until`. Maintenance has no name."""

    name: str | None
    hosts: list[int]
    at: float
    until: float


class Params(NamedTuple):
    """What the scenario tells a policy before a run. Its tables keep their keys."""

    partitions: list[dict[str, Any]]
    """Their `hosts` are indices, as `Node.host` is."""
    qos: list[dict[str, Any]]
    accounts: list[dict[str, Any]]
    epoch: float | None
    """The Unix time of the user's time 0, if some workload has dates."""
    weights: list[int]
    """The `weight` of each node."""
    ties: str
    """`scheduler.ties`, for a policy with the trait `uses-ties`."""
    order: str
    """`scheduler.order`, for a policy with the trait `uses-order`."""
    plan: list[tuple[TaskId, int]]
    """The rows of `scheduler.plan`, for a policy with the trait `uses-plan`."""
    has_default_seed: bool
    has_time_sharing: bool
    has_etc_matrix: bool
