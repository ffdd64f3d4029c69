"""What the wheel holds. scripts/check_package.py installs it and uses it."""

import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support import ROOT

PLACES = {
    "interpreter": "interpreter",
    "deploy": "interpreter/sandbox/deploy",
    "sandbox_image": "interpreter/sandbox/sandbox_image",
    "seccomp": "interpreter/sandbox/seccomp",
}


def test_a_wheel_carries_every_source_file_its_types_and_its_licence(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    expected = {
        f"{place}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, place in PLACES.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    assert {name for name in names if ".dist-info/" not in name} == expected
    assert "interpreter/py.typed" in names
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in names)
