"""Whole numbers, checked before the extension takes them as unsigned."""

import operator
from collections.abc import Iterable
from typing import SupportsIndex

from ._errors import InputError


def count(name: str, value: SupportsIndex, *, least: int = 1, bits: int = 32) -> int:
    """The `value` of the argument with this `name`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` is a whole number, not {value!r}") from None
    if number < least:
        raise InputError(f"`{name}` must be at least {least}, not {number}")
    if number >> bits:
        raise InputError(f"`{name}` must be below {1 << bits}, not {number}")
    return number


def optional(name: str, value: SupportsIndex | None) -> int | None:
    """The same for one that has a default."""
    return None if value is None else count(name, value)


def block_times(times: Iterable[tuple[int, float]]) -> list[tuple[int, float]]:
    """Pairs of block size and seconds."""
    return [(count("block", block, bits=64), seconds) for block, seconds in times]
