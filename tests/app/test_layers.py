"""Includes point down the layers of cmake/layers.cmake."""

import re

from conftest import ROOT

SIM = re.search(r"set\(TALUS_LAYERS([^)]*)\)", (ROOT / "cmake/layers.cmake").read_text())[1].split()
LAYERS = ["kernels", "scheduler", *(f"sim/{name}" for name in SIM), "app"]
SOLVER = re.compile(r"^(?:sim|kernels)/solvers/(\w+)/")


def sources(*folders):
    for folder in folders:
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix in (".cpp", ".hpp", ".h", ".cl"):
                yield str(path.relative_to(ROOT)), path.read_text()


def height_of(name):
    return next((k for k, layer in enumerate(LAYERS) if name.startswith(layer + "/")), None)


def is_allowed(name, included):
    solvers = {found[1] for found in map(SOLVER.match, (name, included)) if found}
    return height_of(included) is not None and height_of(included) <= height_of(name) and len(solvers) < 2


def test_every_file_is_in_a_layer():
    assert [name for name, _ in sources("sim") if height_of(name) is None] == []


def test_includes_point_down():
    includes = [
        (name, included)
        for name, text in sources("kernels", "scheduler", "sim", "app")
        for included in re.findall(r'#include "([^"]+)"', text)
    ]
    assert len(includes) > 1000
    assert [pair for pair in includes if not is_allowed(*pair)] == []


def test_an_include_upwards_or_of_another_solver_is_found():
    assert not is_allowed("sim/scene/scene.hpp", "sim/model/model.hpp")
    assert not is_allowed("sim/solvers/sph/solver.hpp", "sim/solvers/dem/solver.hpp")
    assert not is_allowed("sim/solvers/mpm/solver.hpp", "kernels/solvers/sph/records.h")
    assert not is_allowed("scheduler/device.hpp", "sim/core/words.hpp")


def test_the_scheduler_and_the_engine_name_no_solver():
    words = re.compile(r"solvers/|granular|\b(dem|sph|mpm|rigid|cloth|fluid|continua)\b", re.IGNORECASE)
    assert [name for name, text in sources("scheduler") if words.search(text)] == []
    assert "sim/solvers/" not in (ROOT / "sim/engine/engine.cpp").read_text()


def test_no_two_files_of_kernels_share_the_name_of_a_kernel_or_a_record():
    """The scheduler finds a kernel by its name, and the host compiles all records in one namespace."""
    pattern = re.compile(r"^(?:(?:RUN_)?KERNEL (\w+)|\} (\w+);)", re.MULTILINE)
    names = [name for _, text in sources("kernels") for name in {a or b for a, b in pattern.findall(text)}]
    assert len(names) > 300
    assert {name for name in names if names.count(name) > 1} == set()
