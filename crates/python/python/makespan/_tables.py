"""Tables on their way to and from the extension. Importing this imports Arrow, which is slow."""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

Columns: TypeAlias = list[tuple[str, str, int, list[bytes]]]


def to_arrow(columns: Columns) -> pa.Table:
    """A table on the very buffers that the extension has filled."""
    arrays = [
        pa.Array.from_buffers(pa.type_for_alias(kind), rows, [pa.py_buffer(it) for it in buffers])
        for _, kind, rows, buffers in columns
    ]
    return pa.Table.from_arrays(arrays, names=[name for name, *_ in columns])


def to_csv(frame: Any) -> bytes:
    """The data file that says what a data frame or a matrix does."""
    headings = getattr(frame, "column_names", getattr(frame, "columns", ()))
    # Headings such as 0, 1, 2 would be read as a row of times.
    if all(str(heading).isdigit() for heading in headings):
        times = np.asarray(frame, dtype=float)
        lines = ["{} {} 0".format(*times.shape), *map(repr, times.ravel().tolist())]
        return "\n".join(lines).encode()
    if hasattr(frame, "reset_index"):
        # An index of pandas counts as a column only if it has a name.
        frame = frame.reset_index(drop=not any(frame.index.names))
    table = pa.table(frame)
    table = pa.Table.from_arrays(list(map(_plain, table.columns)), names=table.column_names)
    out = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, out)
    contents: bytes = out.getvalue().to_pybytes()
    return contents


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _plain(pa.chunked_array([column.to_pylist()]))
    if pa.types.is_duration(kind):
        # Arrow would write a bare count of its unit, which a scenario takes for seconds.
        per_second = {"s": 1e0, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), per_second)
    if pa.types.is_timestamp(kind):
        return column.cast(pa.timestamp(kind.unit))
    return column.cast(pa.large_string()) if pa.types.is_string_view(kind) else column
