"""numba's cache, in other processes and on a copy of the package.

Permission bits mean nothing to root, so a folder is made unusable by putting a file in its place.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import isingviz as iv

FIT = """
import isingviz as iv
samples = iv.Samples([[1, 1], [-1, -1], [1, -1], [-1, 1]], [300, 300, 100, 100])
print(round(iv.learn(samples, "closed-form", structure=[(0, 1)]).model[0, 1], 2))
"""
HALF_OF_LN_3 = "0.55"

HELPER = """
from isingviz.kernels.compiling import inlined

@inlined
def helper():
    return {}
"""
CALLER = """
from isingviz.kernels.compiling import kernel
from isingviz.kernels.helper import helper

@kernel
def caller():
    return helper()
"""
CALL = """
from isingviz.kernels.caller import caller
print(caller(), "loaded" if caller.stats.cache_hits else "compiled")
"""


@pytest.fixture
def package(tmp_path):
    source = Path(iv.__file__).parent
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, tmp_path / "isingviz", ignore=ignored)


def run(program, package):
    """What the program prints, with the copy as `isingviz` and a home beside it."""
    home = str(package.parent / "home")
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home}
    environment["PYTHONPATH"] = str(package.parent)
    environment.pop("NUMBA_CACHE_DIR", None)
    command = [sys.executable, "-c", program]
    done = subprocess.run(
        command, cwd=package.parent, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def make_unwritable(package):
    for module in list(package.rglob("__init__.py")):
        (module.parent / "__pycache__").touch()


def test_kernels_compile_where_no_cache_can_be_written(package):
    make_unwritable(package)
    (package.parent / "home").touch()
    assert run(FIT, package) == HALF_OF_LN_3
    assert not list(package.parent.rglob("*.nbi"))


def test_a_stale_cache_that_cannot_be_deleted_is_not_used(package):
    undeletable = package / "kernels" / "__pycache__" / "old.nbi"
    undeletable.mkdir(parents=True)
    os.utime(undeletable, (0, 0))
    assert run(FIT, package) == HALF_OF_LN_3
    assert list(package.rglob("*.nbi")) == [undeletable]


@pytest.mark.parametrize("cached_in", ["isingviz", "home"])
def test_a_kernel_is_cached_until_a_helper_in_another_file_is_edited(package, cached_in):
    if cached_in == "home":
        make_unwritable(package)
    (package / "kernels" / "caller.py").write_text(CALLER)
    (package / "kernels" / "helper.py").write_text(HELPER.format(1))
    assert run(CALL, package) == "1 compiled"
    assert run(CALL, package) == "1 loaded"
    assert list((package.parent / cached_in).rglob("caller*.nbi"))
    (package / "kernels" / "helper.py").write_text(HELPER.format(22))
    assert run(CALL, package) == "22 compiled"
