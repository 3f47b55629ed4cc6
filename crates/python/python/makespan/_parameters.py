"""The keys of `scheduler.params` that a policy declares, as attributes of its class.

Each function is typed as the value that the attribute has during a run.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from ._errors import InputError


class Parameter(NamedTuple):
    """One declaration."""

    kind: str
    default: Any
    help: str
    least: float | None = None
    most: float | None = None
    words: tuple[str, ...] = ()
    name: str = ""

    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else self.default

    def named(self, name: str, default: Any) -> "Parameter":
        """This one under its attribute's name, with the default that an instance may have set."""
        least, most, words = self.least, self.most, self.words
        if (
            (least is not None and not least <= default)
            or (most is not None and not default <= most)
            or (words and default not in words)
        ):
            raise InputError(f"the parameter `{name}` cannot be {default!r}")
        # The library takes the first word for the default.
        words = tuple(sorted(words, key=lambda word: word != default))
        return self._replace(name=name, default=default, words=words)


def number(
    default: float, *, least: float | None = None, most: float | None = None, help: str = ""
) -> float:
    """A number from `least` to `most`."""
    return cast(float, Parameter("number", default, help, least, most))


def time(
    default: float, *, least: float | None = 0, most: float | None = None, help: str = ""
) -> float:
    """A number of seconds, which scenarios may give with a unit."""
    return cast(float, Parameter("time", default, help, least, most))


def flag(default: bool, *, help: str = "") -> bool:
    """True or false."""
    return cast(bool, Parameter("flag", default, help))


def choice(default: str, *others: str, help: str = "") -> str:
    """One of these words."""
    return cast(str, Parameter("choice", default, help, words=(default, *others)))


def rising(default: Sequence[float], *, help: str = "") -> list[float]:
    """A list of positive numbers, each above the one before."""
    return cast(list[float], Parameter("rising", list(default), help))
