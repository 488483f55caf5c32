"""Has CMake build the module, and puts the kernel and its plugins into the package beside it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        build = ROOT / "build" / "wheel"
        options = ["-DATRIUM_PYTHON=ON", "-DATRIUM_PROGRAM=OFF", "-DATRIUM_C=OFF",
                   "-DATRIUM_AUDIO=OFF", f"-DPython3_EXECUTABLE={sys.executable}"]
        subprocess.run(["cmake", "--preset", "release", "-S", ROOT, "-B", build, *options],
                       check=True)
        subprocess.run(["cmake", "--build", build, "--parallel", str(os.cpu_count())], check=True)

        module = Path(self.get_ext_fullpath("atrium._atrium"))
        libraries = module.parent / "lib"
        shutil.rmtree(libraries, ignore_errors=True)
        shutil.copytree(build / "lib" / "atrium", libraries / "atrium")
        shutil.copy(build / "lib" / f"libatrium.so.{version().split('.')[0]}", libraries)
        shutil.copy(build / "lib" / "python3" / "dist-packages" / "atrium" / module.name, module)


def version() -> str:
    project = (ROOT / "CMakeLists.txt").read_text()
    return str(re.findall(r"project\(atrium VERSION (\S+)", project)[0])


setup(version=version(), ext_modules=[Extension("atrium._atrium", [])],
      cmdclass={"build_ext": BuildWithCMake})
