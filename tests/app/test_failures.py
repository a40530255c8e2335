"""A device that fails, and input past the limits. test_resume.py has the full disk."""

import json
import re
from pathlib import Path

import pytest
from conftest import CONTINUA, MACHINE, SOLIDS, TALUS, WET, talus, talus_json

FAILING = {"LD_PRELOAD": str(Path(TALUS).parent / "tests/libtalus_failing_opencl.so")}


def error_of(done):
    (error,) = [line for line in done.stderr.splitlines() if line.startswith("talus: error")]
    return error


@pytest.mark.parametrize(
    "scene, fault, launches, flags",
    [
        (MACHINE, "FAIL_DEVICE", 1500, ["--mode", "hybrid", "--memory", "shared"]),
        (MACHINE, "FAIL_DEVICE", 1501, ["--mode", "device", "--memory", "copy", "--threads", 1]),
        (MACHINE, "FAIL_WAIT", 1500, ["--mode", "hybrid", "--memory", "copy"]),
        (MACHINE, "FAIL_WAIT", 1502, ["--mode", "hybrid", "--memory", "shared", "--threads", 1]),
        (MACHINE, "FAIL_ALLOCATION", 1000, ["--mode", "hybrid", "--memory", "copy"]),
        (MACHINE, "FAIL_ALLOCATION", 1000, ["--mode", "device", "--memory", "shared"]),
        (WET, "FAIL_DEVICE", 1500, ["--mode", "hybrid"]),
        (SOLIDS, "FAIL_WAIT", 3000, ["--mode", "device"]),
        (CONTINUA, "FAIL_DEVICE", 1500, ["--mode", "device"]),
    ],
)
def test_a_device_that_fails_in_a_run_leaves_a_recording_that_goes_on_without_it(scene, fault, launches, flags):
    run = ["run", scene, "--out", "run", "--set", "time.checkpoint_every=1e-4"]
    error = error_of(talus(*run, *flags, env=FAILING | {fault: str(launches)}, status=1))
    assert "OpenCL device failed" in error and "--mode host" in error
    assert ("out of memory" in error) == (fault == "FAIL_ALLOCATION")
    assert talus_json("info", "run")["frames"] > 0 and not list(Path("run").glob(".*"))
    step = talus_json("info", max(Path("run").glob("*.ckpt")))["step"]
    summary = talus_json(*run, "--resume", "--mode", "host", "--steps", step + 5)
    assert summary["first_step"] == step > 0


@pytest.mark.parametrize(
    "scene, fault, message",
    [
        (MACHINE, {"FAIL_ALLOCATION": "0"}, "failed to allocate"),
        (MACHINE, {"FAIL_BUILD": "0"}, "failed to compile"),
        (SOLIDS, {"FAIL_BUILD": "1"}, "failed to compile"),
    ],
)
def test_a_device_that_fails_at_the_start_writes_nothing(scene, fault, message):
    done = talus("run", scene, "--out", "run", "--mode", "device", env=FAILING | fault, status=1)
    assert message in error_of(done) and not Path("run").exists()


POOL = """
world = { min = [-1, -1, -1], max = [1, 1, 1] }
materials.soil = { density = 1000, young = 1e5 }
"""
MATTER = {
    "fluid": "fluids = [{ fill = { min = [0, 0, 0], max = [0.2, 0.2, 0.2] }, spacing = 0.01 }]",
    "points": 'continua = [{ material = "soil", fill = { min = [0, 0, 0], max = [0.2, 0.2, 0.2] }, cell = 0.02, '
    'model = "sand" }]',
    "spheres": 'particles = [{ material = "soil", fill = { min = [0, 0, 0], max = [1, 1, 1] }, radius = 0.01, '
    "count = 8000 }]",
}


@pytest.mark.parametrize("kind", MATTER)
def test_a_scene_too_large_for_the_device_is_refused_there_and_otherwise_runs_on_the_host(kind):
    Path("scene.toml").write_text(POOL + MATTER[kind])
    card = FAILING | {"CARD_MB": "2"}
    error = error_of(talus("run", "scene.toml", "--steps", 1, "--out", "run", "--mode", "device", env=card, status=2))
    assert "8000 particles do not fit" in error and not Path("run").exists()
    assert 2000 < int(re.search(r"use at most (\d+)", error)[1]) < 8000
    done = talus("run", "scene.toml", "--steps", 1, "--json", env=card)
    assert json.loads(done.stdout)["mode"] == "host" and "do not fit" in done.stderr


def test_beside_a_card_the_mode_of_any_matter_is_measured_once_and_a_failing_card_is_passed_over(tmp_path):
    Path("scene.toml").write_text(POOL + MATTER["points"])
    card = FAILING | {"CARD_MB": "1000", "TALUS_CACHE": str(tmp_path / "cache")}
    failed = talus("run", "scene.toml", "--steps", 1, env=card | {"FAIL_BUILD": "0"})
    assert "is passed over" in failed.stderr and "mode host" in failed.stderr
    first, second = (talus("run", "scene.toml", "--steps", 1, env=card).stderr for _ in range(2))
    assert "by measurement" in first and "by an earlier measurement" in second
    assert re.search(r"mode \w+", first)[0] == re.search(r"mode \w+", second)[0]


WORLD = "world = { min = [0, 0, 0], max = [1, 1, 1] }\nmaterials.a = { density = 1, young = 1e5 }\n"
VTU = '<VTKFile type="UnstructuredGrid"><UnstructuredGrid><Piece NumberOfPoints="{}"/></UnstructuredGrid></VTKFile>'
PLY = "ply\nformat binary_little_endian 1.0\nelement vertex {}\n" + "".join(f"property float {a}\n" for a in "xyz")
PAST_LIMITS = {
    "lists.toml": ("a = " + "[" * 5_000_000, "nests too deep"),
    "tables.toml": ("a = " + "{a=" * 2_000_000, "nests too deep"),
    "keys.toml": ("a." * 5_000_000 + "a = 1", "nests too deep"),
    "header.toml": ("# it's\n[" + "a." * 5_000_000 + "a]", "header.toml:2"),
    "long.toml": (None, "limit of 32 MB"),
    "count.toml": (
        WORLD
        + "particles = [{ material = 'a', fill = { min = [0,0,0], max = [1,1,1] }, radius = 1e-6, count = 1e12 }]",
        "1000000000000 spheres",
    ),
    "fluid.toml": (WORLD + "fluids = [{ fill = { min = [0,0,0], max = [1,1,1] }, spacing = 1e-4 }]", "spacing"),
    "bodies.toml": (
        WORLD + "bodies = [{ material = 'a', sphere = 1e-4, repeat = [1e4, 1e4, 1e4], pitch = [1, 1, 1] }]",
        "bodies",
    ),
    "cloth.toml": (
        "cloths = [{ sheet = { corner = [0,0,0], u = [1,0,0], v = [0,1,0], cells = [1e5, 1e5] } }]\n" + WORLD,
        "limit",
    ),
    "atoms.data": ("LAMMPS\n\n4000000000 atoms\n", "4000000000 spheres"),
    "points.vtu": (VTU.format(10**12), "1000000000000 spheres"),
    "vertices.ply": (
        PLY.format(4 * 10**9) + "element face 1\nproperty list uchar int vertex_indices\nend_header\n",
        "vertices.ply",
    ),
    "long.stl": (None, "limit of 2048 MB"),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_input_past_a_limit_is_refused_in_little_memory_and_processor_time(name):
    text, message = PAST_LIMITS[name]
    with open(name, "w") as file:
        file.write(text) if text else file.truncate(3 << 30)
    # As limits that the system enforces, so that no clock is read.
    bounds = ["prlimit", "--cpu=2", f"--data={200 << 20}"]
    assert message in error_of(talus("info", name, before=bounds, status=2))


def test_a_roadmap_and_an_override_that_nest_too_deep_are_refused():
    Path("roads.json").write_text("[" * 5_000_000)
    assert "nests too deep" in talus("plan", "piano", "--roadmap", "roads.json", status=2).stderr
    assert "nests too deep" in talus("info", "boulders", "--set", "time={" + "a." * 50_000 + "a=1}", status=2).stderr


def test_brackets_and_dots_in_text_and_comments_are_no_nesting():
    noise = "[{." * 40
    names = [f'"\\"{noise}"', f"'{noise}\\'", f'"""x{noise}\\""""', f"'''y'{noise}''''"]
    probes = "".join(f"[[probes]] # {noise}'\nname = {name}\nenergy = 'total'\n" for name in names)
    Path("scene.toml").write_text(WORLD + "fluids = [{ particles = [[0, 0, 0]], spacing = 0.1 }]\n" + probes)
    assert talus_json("info", "scene.toml")["probes"] == 4
