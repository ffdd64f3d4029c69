import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interpreter.sandbox.block import OUTPUT_LIMIT, Block
from interpreter.sandbox.wire import Decoder, Output, WireError, encode

OUTPUT = {"type": "output", "block": 1, "stream": "stdout"}


@given(st.lists(st.binary(max_size=40), max_size=5), st.integers(1, 50))
def test_frames_arrive_whole_however_they_are_split(payloads, size):
    data, decoder = b"".join(encode(OUTPUT, payload) for payload in payloads), Decoder()
    frames = [f for at in range(0, len(data), size) for f in decoder.feed(data[at : at + size])]
    assert frames == [(Output(**OUTPUT), payload) for payload in payloads]


@given(st.binary(max_size=60))
def test_a_garbled_header_is_refused(header):
    with pytest.raises(WireError, match="garbled"):
        list(Decoder().feed(struct.pack(">II", len(header), 0) + header))


@pytest.mark.parametrize("change", [{"type": "shell"}, {"stream": "stdin"}, {"block": "1"}])
def test_a_header_outside_the_format_is_refused(change):
    with pytest.raises(WireError, match="garbled"):
        list(Decoder().feed(encode(OUTPUT | change)))


@pytest.mark.parametrize("sizes", [(2**20 + 1, 0), (2, 2**32 - 1)])
def test_an_oversized_frame_is_refused_before_it_is_read(sizes):
    with pytest.raises(WireError, match="oversized"):
        list(Decoder().feed(struct.pack(">II", *sizes)))


def test_the_host_bounds_output_itself():
    block = Block(1)
    block.accept(Output(**OUTPUT), b"x" * OUTPUT_LIMIT)
    with pytest.raises(WireError, match="more output"):
        block.accept(Output(**OUTPUT), b"x")


def test_another_blocks_output_is_refused():
    with pytest.raises(WireError, match="out of turn"):
        Block(2).accept(Output(**OUTPUT), b"x")
