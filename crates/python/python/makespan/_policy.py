"""Policies in Python."""

import copy
import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from . import _native
from ._counts import count
from ._errors import InputError
from ._native import Decision
from ._parameters import Parameter
from ._records import Params


class Scheduler:
    """The state of a policy during one run. Subclass it, and write `decide`.

    Pass the class wherever a policy is wanted, and each run makes an instance without arguments.
    Or pass an instance, and each run gets a deep copy of it.
    """

    name: str = ""
    """What results call it. By default that of the class: `MostWork` is `most-work`."""
    plans_ahead: bool = False
    """Whether it wants to see a task before its parents are done, in order to queue it."""
    binds_to_hosts: bool = False
    """Whether the tasks that it queues stay on a host that fails. Otherwise they come back."""
    traits: Sequence[str] = ()
    """What studies must know of it: the library's `Trait`s, spelled as in `uses-ties`."""
    bytes_per_task: int = 0
    """About what it keeps for each waiting task, by which a run that cannot fit is refused."""
    mistaken_for: str | None = None
    """Another policy that the literature often means by its name, which comparisons then say."""

    def prepare(self, params: Params) -> None:
        """Is called before a run, with what the scenario says beyond the declared parameters."""

    def decide(self, now: Decision) -> None:
        """Is called once for each instant in which something happened, after all of its events."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `decide`")


Custom: TypeAlias = type[Scheduler] | Scheduler


@functools.cache
def _built_in() -> dict[str, str]:
    return dict(_native.policies())


def policies() -> dict[str, str]:
    """The name of each built-in policy, with a line about it."""
    return dict(_built_in())


def is_custom(value: object) -> bool:
    """Whether it is a `Scheduler` or a subclass."""
    return isinstance(value, Scheduler) or (
        isinstance(value, type) and issubclass(value, Scheduler)
    )


def _canonical(name: str) -> str:
    return name.lower().replace("_", "-")


class Policy:
    """A scheduler as the extension takes it."""

    def __init__(self, custom: Custom) -> None:
        if not is_custom(custom):
            raise TypeError(f"a policy is a name or a makespan.Scheduler, not {custom!r}")
        self.kind = custom if isinstance(custom, type) else type(custom)
        # Results may simulate again, after the user's instance has changed.
        self._instance = None if isinstance(custom, type) else copy.deepcopy(custom)
        self.name = _name(custom.name, self.kind)
        self.summary = (self.kind.__doc__ or "").strip().partition("\n")[0]
        self.traits = [custom.traits] if isinstance(custom.traits, str) else list(custom.traits)
        self.bytes_per_task = count("bytes_per_task", custom.bytes_per_task, least=0)
        self.mistaken_for = custom.mistaken_for
        self.prepares = self.kind.prepare is not Scheduler.prepare
        declared = {
            name: value
            for base in reversed(self.kind.__mro__)
            for name, value in vars(base).items()
            if isinstance(value, Parameter)
        }
        self.parameters = []
        for name, parameter in declared.items():
            value = getattr(custom, name)
            default = value.default if isinstance(value, Parameter) else value
            self.parameters.append(parameter.named(name, default))

    def make(self, values: dict[str, Any], params: dict[str, Any] | None) -> Scheduler:
        """The scheduler of one run."""
        if self._instance is None:
            scheduler = self.kind.__new__(self.kind)
            # So that `__init__` can read them.
            vars(scheduler).update(values)
            self.kind.__init__(scheduler)
        else:
            scheduler = copy.deepcopy(self._instance)
        # A default in `__init__` must not undo what a sweep sets.
        vars(scheduler).update(values)
        if params is not None:
            scheduler.prepare(Params(**params))
        return scheduler


def _name(given: str, kind: type) -> str:
    if not given:
        name = _canonical(re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", kind.__name__.strip("_")))
        return f"{name}-py" if name in _built_in() else name
    if not re.fullmatch(r"[^\W\d][\w.-]*", given):
        raise InputError(f"a policy's name is a word such as `aging-0.5`, not {given!r}")
    if _canonical(given) in _built_in():
        raise InputError(f"`{given}` is a built-in policy: give {kind.__name__} another `name`")
    return given


class Policies:
    """The Python policies that a call can name: earlier ones, and those that it adds."""

    def __init__(self, customs: Iterable[Custom] = (), earlier: Iterable[Policy] = ()) -> None:
        self._known = {_canonical(policy.name): policy for policy in earlier}
        self._added: dict[str, Custom] = {}
        for custom in customs:
            self.add(custom)

    def add(self, custom: Custom) -> str:
        """Adds one in place of any earlier of its name, and gives the name."""
        policy = Policy(custom)
        key = _canonical(policy.name)
        if self._added.setdefault(key, custom) is not custom:
            raise InputError(f"two policies are called `{policy.name}`: give one another `name`")
        self._known[key] = policy
        return policy.name

    def all(self) -> list[Policy]:
        """Each of them."""
        return list(self._known.values())
