"""Exceptions and warnings."""

import sys
import warnings
from collections.abc import Iterable


class Error(Exception):
    """Something could not be done. The text is that of the command line."""


class InputError(Error, ValueError):
    """A scenario, a data file or an option is wrong."""


class ActionError(Error):
    """A policy tried what is not allowed."""


class ExpiredError(Error):
    """A decision was used after its instant, or a job in another run."""


class CaveatWarning(UserWarning):
    """Something qualifies a result, or is allowed in a scenario but probably not meant."""


def warn(messages: Iterable[str]) -> None:
    """Warns of each, at the first line outside this package."""
    for message in messages:
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message.removeprefix("warning: "), CaveatWarning, stacklevel=level)
