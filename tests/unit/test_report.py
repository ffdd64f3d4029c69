"""The HTML report's cost is counted in function calls, which no busy machine changes."""

import cProfile
import pstats

import pytest

from interpreter.core.turns import FileRef, Turn
from interpreter.server.page.exports import report
from tests.unit.turns import question, step


def chat_that_made(count, in_each_block):
    files = [FileRef(name=f"{n:04}.png", mime="image/png", size=8) for n in range(count)]
    groups = (files[at : at + in_each_block] for at in range(0, count, in_each_block))
    steps = [step("1").model_copy(update={"files": group}) for group in groups]
    uploads = [Turn(kind="file", upload=each) for each in files[: count // 20]]
    return [*uploads, question("Draw", *steps)]


def calls_for(turns):
    with cProfile.Profile() as profile:
        report("Charts", turns, lambda file: file.name.encode())
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("in_each_block", [2, 2000])
def test_ten_times_the_files_take_ten_times_the_work(in_each_block):
    few, many = (chat_that_made(count, in_each_block) for count in (200, 2000))
    page = report("Charts", few, lambda file: file.name.encode())
    assert (page.count("a copy of an attachment"), page.count("<img")) == (10, 190)
    assert calls_for(many) < 11 * calls_for(few)
