"""The result of `Scenario.evaluate`."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InputError

_KEYS = [key for key, _ in _native.metrics()]


class Scores(Mapping[str, NDArray[np.float64]]):
    """An array for each metric. Where times are plain sums, only the others take a simulation."""

    def __init__(
        self, scenario: _native.Scenario, assignments: ArrayLike, jobs: int | None
    ) -> None:
        nodes = np.asarray(assignments)
        if nodes.ndim == 0 or nodes.dtype.kind not in "iu":
            raise InputError("assignments are an array of integers, indexed [candidate, task]")
        if nodes.size and not 0 <= nodes.min() <= nodes.max() < 2**32:
            raise InputError(f"nodes count from 0, and cannot be {nodes.min()} to {nodes.max()}")
        self._scenario, self._jobs, self._shape = scenario, jobs, nodes.shape[:-1]
        # A copy, since a search may change its population before it asks for another metric.
        rows = nodes.reshape(int(np.prod(self._shape)), nodes.shape[-1])
        self._rows = np.array(rows, np.uint32, order="C")
        self._known = self._evaluate(wants_all=False)

    def __getitem__(self, key: str) -> NDArray[np.float64]:
        if key not in self._known and key in _KEYS:
            self._known = self._evaluate(wants_all=True) | self._known
        return self._known[key]

    def __contains__(self, key: object) -> bool:
        return key in _KEYS

    def __iter__(self) -> Iterator[str]:
        return iter(_KEYS)

    def __len__(self) -> int:
        return len(_KEYS)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)

    def _evaluate(self, wants_all: bool) -> dict[str, NDArray[np.float64]]:
        columns = self._scenario.evaluate(self._rows, wants_all, self._jobs)
        return {key: np.frombuffer(values).reshape(self._shape) for key, values in columns}
