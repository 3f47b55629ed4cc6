"""An exact, fast discrete-event cluster simulator. All times are in seconds.

>>> import makespan
>>> scenario = makespan.parse({
...     "hosts": [{"count": 2}],
...     "users": [{"workload": {"kind": "random", "count": 6, "duration": 10}}],
... })
>>> scenario.run().summary["makespan"]
30.0
"""

from . import _native, _registration
from ._cli import main
from ._errors import ActionError, CaveatWarning, Error, ExpiredError, InputError
from ._native import (
    Allotment,
    Cloud,
    Decision,
    Demand,
    Host,
    Job,
    JobId,
    JobKind,
    Node,
    Resources,
    Running,
    Simulation,
    TaskId,
    Vm,
)
from ._parameters import choice, flag, number, rising, time
from ._policy import Scheduler, policies
from ._records import Params, Reservation, Ticket
from ._results import Result, Run
from ._scenario import Scenario, load, parse
from ._studies import diff, fit, game_from_times, replay, torus, verify

__version__ = _native.VERSION
__all__ = [
    "ActionError",
    "Allotment",
    "CaveatWarning",
    "Cloud",
    "Decision",
    "Demand",
    "Error",
    "ExpiredError",
    "Host",
    "InputError",
    "Job",
    "JobId",
    "JobKind",
    "Node",
    "Params",
    "Reservation",
    "Resources",
    "Result",
    "Run",
    "Running",
    "Scenario",
    "Scheduler",
    "Simulation",
    "TaskId",
    "Ticket",
    "Vm",
    "choice",
    "diff",
    "fit",
    "flag",
    "game_from_times",
    "load",
    "main",
    "number",
    "parse",
    "policies",
    "replay",
    "rising",
    "time",
    "torus",
    "verify",
]

_registration.register()
