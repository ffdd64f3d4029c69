"""The one form in which a sandbox hands over whole columns. What is read is untrusted.

That is Arrow's stream format, with one uncompressed batch of plain types. So nothing in it is
larger than the file, and no code is chosen by what it says.
"""

import struct

import pyarrow

from .errors import DamagedError, require

MOST_COLUMNS = 16_384
_PLAIN = {
    pyarrow.bool_(),
    *(pyarrow.int8(), pyarrow.int16(), pyarrow.int32(), pyarrow.int64()),
    pyarrow.float64(),
    pyarrow.string(),
    pyarrow.date32(),
    pyarrow.timestamp("us"),
    pyarrow.duration("us"),
}
_LARGEST_METADATA = 16_000_000
# The numbers of two fields in Arrow's flatbuffers.
_HEADER_OF_A_MESSAGE, _COMPRESSION_OF_A_BATCH = 2, 3


def write(column: pyarrow.Array) -> pyarrow.Buffer:
    batch, sink = pyarrow.record_batch([column], names=[""]), pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_stream(sink, batch.schema) as stream:
        stream.write_batch(batch)
    return sink.getvalue()


def read(data: pyarrow.Buffer) -> pyarrow.RecordBatch:
    try:
        return _checked(data)
    except (pyarrow.ArrowException, OSError, StopIteration, ValueError, struct.error):
        raise DamagedError from None


def _checked(data: pyarrow.Buffer) -> pyarrow.RecordBatch:
    messages = pyarrow.ipc.MessageReader.open_stream(data)
    head, body = next(messages), next(messages)
    require(next(messages, None) is None and (head.type, body.type) == ("schema", "record batch"))
    for message in (head, body):
        require(message.metadata_version == pyarrow.ipc.MetadataVersion.V5)
        require(message.metadata.size <= _LARGEST_METADATA)
    require(not _is_compressed(body.metadata.to_pybytes()))
    # Arrow would build an extension type as it reads the schema, from this entry.
    require(b"ARROW:extension:" not in head.metadata.to_pybytes())
    schema = pyarrow.ipc.read_schema(head)
    require(0 < len(schema) <= MOST_COLUMNS and sum(map(len, schema.names)) <= data.size)
    require(all(map(is_plain, schema.types)))
    batch = pyarrow.ipc.read_record_batch(body, schema)
    buffers = (buffer for column in batch.columns for buffer in column.buffers() if buffer)
    require(sum(buffer.size for buffer in buffers) <= data.size)  # they may overlap
    batch.validate(full=True)
    return batch


def is_plain(kind: pyarrow.DataType) -> bool:
    return kind in _PLAIN or (pyarrow.types.is_decimal128(kind) and 0 <= kind.scale <= 38)


def _is_compressed(message: bytes) -> bool:
    """Arrow has no call that tells, short of unpacking it."""
    root = _number(message, "I", 0)
    pointer = root + _place_of_field(message, root, _HEADER_OF_A_MESSAGE)
    batch = pointer + _number(message, "I", pointer)
    return bool(_place_of_field(message, batch, _COMPRESSION_OF_A_BATCH))


def _place_of_field(message: bytes, table: int, field: int) -> int:
    """Within the table, or 0 if it is absent."""
    places, entry = table - _number(message, "i", table), 4 + 2 * field
    return _number(message, "H", places + entry) if entry < _number(message, "H", places) else 0


def _number(message: bytes, kind: str, at: int) -> int:
    return int(struct.unpack_from(f"<{kind}", message, at)[0])
