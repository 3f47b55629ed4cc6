"""Tables on their way to and from the extension. Importing this imports Arrow, which is slow."""

import re
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ._errors import InputError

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
    if all(re.fullmatch(r"\d+\.?\d*(e[-+]?\d+)?", str(heading)) for heading in headings):
        return _matrix(frame)
    if hasattr(frame, "reset_index"):
        # An index of pandas counts as a column only if it has a name of its own.
        is_new = any(name and name not in frame.columns for name in frame.index.names)
        frame = frame.reset_index(drop=not is_new)
    try:
        return _rows(pa.table(frame))
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
        raise InputError(f"each column must hold numbers, times or text: {error}") from None


def _matrix(values: Any) -> bytes:
    if np.ma.is_masked(values):
        raise InputError("a matrix of times cannot have masked entries")
    times = np.asarray(values)
    times = times / np.timedelta64(1, "s") if times.dtype.kind == "m" else times.astype(float)
    lines = ["{} {} 0".format(*times.shape), *map(repr, times.ravel().tolist())]
    return "\n".join(lines).encode()


def _rows(table: pa.Table) -> bytes:
    table = pa.Table.from_arrays(list(map(_plain, table.columns)), names=table.column_names)
    # A file may have empty rows, but here later tasks would get the numbers of other rows.
    is_empty = np.all([column.is_null().to_numpy() for column in table.columns], axis=0)
    if is_empty.any():
        raise InputError(f"row {is_empty.argmax()} of the table is empty, counting from 0")
    out = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, out)
    contents: bytes = out.getvalue().to_pybytes()
    return contents


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _plain(pa.chunked_array([column.to_pylist()]))
    if pa.types.is_duration(kind):
        # Arrow would write a bare count, which a scenario takes in the unit of the heading.
        per_second = {"s": 1e0, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        seconds = pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), per_second)
        return pc.binary_join_element_wise(seconds.cast(pa.string()), "s", " ")
    if pa.types.is_date(kind):
        return column.cast(pa.timestamp("s"))
    if pa.types.is_timestamp(kind):
        return column.cast(pa.timestamp(kind.unit))
    return column.cast(pa.large_string()) if pa.types.is_string_view(kind) else column
