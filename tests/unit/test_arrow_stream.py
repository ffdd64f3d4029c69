import contextlib
import io
import random
from decimal import Decimal

import pyarrow
import pytest

from interpreter.core.interchange import arrow_stream
from interpreter.core.interchange.errors import DamagedError

PLAIN = pyarrow.record_batch(
    {"n": [1, None], "x": [0.5, 2.0], "text": ["é", ""], "paid": [Decimal("1.10"), None]}
)


def stream(*batches, **options):
    file, options = io.BytesIO(), pyarrow.ipc.IpcWriteOptions(**options)
    with pyarrow.ipc.new_stream(file, batches[0].schema, options=options) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return file.getvalue()


def read(data):
    return arrow_stream.read(pyarrow.py_buffer(data))


def one_column(values):
    return stream(pyarrow.record_batch({"a": values}))


def test_plain_types_come_through():
    assert read(stream(PLAIN)).equals(PLAIN)


POSING = pyarrow.field("a", pyarrow.int64(), metadata={"ARROW:extension:name": "pandas.period"})


@pytest.mark.parametrize(
    "data",
    [
        b"",
        stream(PLAIN)[:-40],
        stream(PLAIN, PLAIN),
        stream(PLAIN, compression="zstd"),
        stream(PLAIN, metadata_version=pyarrow.ipc.MetadataVersion.V4),
        stream(PLAIN).replace("é".encode(), b"\xff\xff"),
        stream(pyarrow.record_batch([[1]], schema=pyarrow.schema([POSING]))),
        one_column(pyarrow.nulls(10**9)),
        one_column([[1]]),
        one_column(pyarrow.nulls(1, pyarrow.decimal128(9, 10**9))),
        one_column([b"bytes"]),
        one_column(pyarrow.array(["a"]).dictionary_encode()),
        one_column(pyarrow.array([1], pyarrow.timestamp("us", "../../etc/passwd"))),
    ],
    ids=range(13),
)
def test_anything_else_is_refused(data):
    with pytest.raises(DamagedError):
        read(data)


def test_a_stream_with_changed_bytes_is_refused_or_sound():
    chance, original, sound = random.Random(0), stream(PLAIN), 0
    for _ in range(2000):
        data = bytearray(original)
        for _ in range(2):
            data[chance.randrange(len(data))] = chance.randrange(256)
        with contextlib.suppress(DamagedError):
            sound += len(read(bytes(data)).columns[0].to_pylist()) <= 2
    assert 0 < sound < 2000
