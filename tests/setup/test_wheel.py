import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from interpreter.sandbox import image
from tests.support import ROOT


def test_a_wheel_carries_the_image_and_the_profile(tmp_path, containers):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    program = """
import interpreter
done = interpreter.execute("6 * 7")
print(interpreter.__file__, done.value, done.isolation.checks[0].observed, sep="\\n")
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path / "installed")
    location = str(tmp_path / "installed/interpreter/__init__.py")
    assert output.decode().splitlines() == [location, "42", image.marker()]
