import itertools
import json
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interpreter import Execution, Isolation
from interpreter.sandbox.block import Block
from interpreter.sandbox.protocol import Chunk, Decoder, Execute, ProtocolError

OUTPUT = {"type": "chunk", "block": 1, "stream": "stdout"}
FINISHED = {"type": "finished", "block": 1, "status": "ok", "error": None}
FINISHED |= {"left_out": {"stdout": 1}, "read_as_attached": [], "lost": [], "seconds": 0.5}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


def encode(header, payload=b""):
    """As the runner does."""
    encoded = json.dumps(header).encode()
    return struct.pack(">II", len(encoded), len(payload)) + encoded + payload


def decoded(pieces):
    """The frames, and last the complaint if there is one."""
    decoder, results = Decoder(), []
    try:
        for piece in pieces:
            for frame in decoder.feed(piece):
                results.append(frame)
    except ProtocolError as error:
        results.append(str(error))
    return results


@given(st.lists(st.binary(max_size=40), max_size=5), st.integers(1, 50))
def test_frames_arrive_whole_however_they_are_split(payloads, size):
    data, decoder = b"".join(encode(OUTPUT, payload) for payload in payloads), Decoder()
    frames = [f for at in range(0, len(data), size) for f in decoder.feed(data[at : at + size])]
    assert frames == [(Chunk(**OUTPUT), payload) for payload in payloads]


@given(st.binary(max_size=60))
def test_a_garbled_header_is_refused(header):
    with pytest.raises(ProtocolError, match="garbled"):
        list(Decoder().feed(struct.pack(">II", len(header), 0) + header))


@given(st.lists(st.sampled_from([OUTPUT, FINISHED]), min_size=1, max_size=4), st.data())
def test_a_damaged_stream_gives_valid_frames_or_a_wire_error_and_nothing_else(headers, data):
    frames = [encode(header, b"abc") for header in headers]
    stream = bytearray(b"".join(frames))
    at = data.draw(st.integers(0, len(stream) - 1))
    stream[at : at + data.draw(st.integers(0, 9))] = data.draw(st.binary(max_size=9))
    size = data.draw(st.integers(1, 50))
    whole = decoded([stream])
    assert whole == decoded(stream[start : start + size] for start in range(0, len(stream), size))
    undamaged = sum(end <= at for end in itertools.accumulate(map(len, frames)))
    assert whole[:undamaged] == decoded(frames)[:undamaged]


@given(st.sampled_from(sorted(FINISHED)), JSON)
def test_any_value_in_a_field_is_refused_or_makes_a_valid_ending(field, value):
    [result] = decoded([encode(FINISHED | {field: value})])
    if result != "a garbled frame":
        block = Block(result[0].block, Execute(code="1"))
        block.accept(*result)
        done = block.execution(Isolation(ok=True, checks=[]))
        assert Execution.model_validate_json(done.model_dump_json()) == done


@pytest.mark.parametrize(
    "header", [b"[" * 100_000, b'{"block": ' + b"9" * 100_000 + b"}"], ids=["deep", "long"]
)
def test_a_header_made_to_exhaust_a_parser_is_refused(header):
    assert decoded([struct.pack(">II", len(header), 0), header]) == ["a garbled frame"]


@pytest.mark.parametrize("change", [{"type": "shell"}, {"stream": "stdin"}, {"block": "1"}])
def test_a_header_outside_the_format_is_refused(change):
    with pytest.raises(ProtocolError, match="garbled"):
        list(Decoder().feed(encode(OUTPUT | change)))


@pytest.mark.parametrize("sizes", [(2**22 + 1, 0), (2, 2**32 - 1)])
def test_an_oversized_frame_is_refused_before_it_is_read(sizes):
    with pytest.raises(ProtocolError, match="oversized"):
        list(Decoder().feed(struct.pack(">II", *sizes)))


def test_the_host_bounds_output_itself():
    block = Block(1, Execute(code="1"))
    block.accept(Chunk(**OUTPUT), b"x" * block.limits["stdout"])
    with pytest.raises(ProtocolError, match="more output"):
        block.accept(Chunk(**OUTPUT), b"x")


def test_another_blocks_output_is_refused():
    with pytest.raises(ProtocolError, match="out of turn"):
        Block(2, Execute(code="1")).accept(Chunk(**OUTPUT), b"x")
