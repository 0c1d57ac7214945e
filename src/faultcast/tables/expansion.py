"""A small Parquet file can stand for a huge table. This check is made before it is built."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from faultcast.tables import limits

_BATCH = 65_536  # rows


def check_parquet(name: str, data: pa.Buffer) -> None:
    """The footer counts a repeated value once, and a table holds it in every row."""
    from pyarrow.parquet import ParquetFile

    about = ParquetFile(data).metadata
    limits.check_shape(name, about.num_rows, about.num_columns)
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    limits.check_bytes(name, sum(group.total_byte_size for group in groups))

    size, coded, prefixed, longest_row = 0, [], [], 1
    for index, column in enumerate(about.schema):
        chunks = [group.column(index) for group in groups]
        size += sum(chunk.num_values for chunk in chunks) * max(column.length, 4)
        if column.physical_type != "BYTE_ARRAY":
            continue
        if any("DELTA_BYTE_ARRAY" in chunk.encodings for chunk in chunks):
            prefixed.append(column.path)
            longest_row += max(chunk.total_uncompressed_size for chunk in chunks)
        else:
            coded.append(column.path)
    limits.check_bytes(name, size)

    # Arrow keeps a dictionary packed. Shared prefixes it can only spell out, a few rows at a time.
    file = ParquetFile(data, metadata=about, read_dictionary=coded)
    few = max(limits.most().bytes // 4 // longest_row, 1)
    for columns, rows in ((coded, _BATCH), (prefixed, min(few, _BATCH))):
        for batch in file.iter_batches(rows, columns=columns) if columns else ():
            size += sum(map(_spelt_out, batch.columns))
            limits.check_bytes(name, size)


def _spelt_out(cells: Any) -> int:
    """The bytes of an array with no dictionary."""
    if isinstance(cells, pa.DictionaryArray):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if isinstance(cells, pa.StructArray):
        return sum(map(_spelt_out, cells.flatten()))
    return _spelt_out(cells.values) if pa.types.is_nested(cells.type) else cells.nbytes
