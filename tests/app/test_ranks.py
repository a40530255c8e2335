"""Runs split over MPI ranks, against the same on one."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import (
    CELL,
    CRUSHER,
    INDUSTRIAL,
    MACHINE,
    ROOT,
    TALUS,
    TUMBLING,
    WET,
    grid_in,
    on_ranks,
    rows_of,
    talus,
    talus_json,
)
from rank_runs import ON_RANKS, assert_same_probes, assert_same_state, errors_in, run
from vtkmodules.util.numpy_support import vtk_to_numpy

pytestmark = ON_RANKS

# A bed that slides round a periodic world, so that every sphere changes ranks with its springs stretched.
SLIDE = """
world = { min = [0, 0, -0.001], max = [0.044, 0.044, 0.06], periodic = ["x", "y"], gravity = [30, 0, -200] }
time = { end = 1, step = 1e-5, probe_every = 0.002 }
materials.sand = { density = 2500, young = 1e7, restitution = 0.1, friction = 0.9, rolling_friction = 0.8 }
walls = [{ name = "belt", material = "sand", plane = { point = [0, 0, 0], normal = [0, 0, 1] }, \
motion = { surface_velocity = [1.5, 1, 0] } }]
particles = [
  { material = "sand", file = "bed.csv" },
  { material = "sand", spheres = [{ position = [0.023, 0.023, 0.0177], radius = 0.01, velocity = [1.5, 1, 0] }] },
]
probes = [
  { name = "load", wall_force = "belt" },
  { name = "springs", energy = "elastic" },
  { name = "flow", mass_flow = { point = [0.02, 0, 0], normal = [1, 0, 0] } },
  { name = "mean", mean_velocity = "world" },
  { name = "packing", packing_fraction = { min = [0, 0, 0], max = [0.03, 0.03, 0.006] } },
  { name = "spread", run_out = { centre = [0.01, 0.01], share = 0.5 } },
]
"""

# Water that falls along a tank, past a boulder and through grains, so the split has to follow it.
FLUME = """
world = { min = [-0.02, 0, -0.02], max = [0.42, 0.06, 0.2], periodic = ["y"] }
time = { end = 0.2, probe_every = 0.02, record_every = 0.1 }
materials.sand = { density = 2000, young = 1e5 }
fluids = [{ fill = { min = [0, 0, 0], max = [0.14, 0.06, 0.1] }, spacing = 0.01 }]
particles = [
  { material = "sand", spheres = [{ position = [0.16, 0.03, 0.02], radius = 0.02 }] },
  { material = "sand", fill = { min = [0.1, 0, 0], max = [0.25, 0.06, 0.02] }, radius = 0.003, count = 100 },
]
walls = [{ name = "tank", material = "sand", tank = { min = [0, 0, 0], max = [0.4, 0.06, 0.2] } }]
probes = [
  { name = "level", level = [0.05, 0.03] },
  { name = "motion", energy = "kinetic", of = "fluids" },
  { name = "passed", flow_rate = { point = [0.15, 0, 0], normal = [1, 0, 0] } },
  { name = "carried", mean_velocity = "world", of = "spheres" },
]
"""


def slide():
    sites = [(x, y, z) for x in range(11) for y in range(11) for z in range(2)]
    rows = [f"{0.004 * x + 0.001},{0.004 * y + 0.001},{0.004 * z + 0.002},0.002,1.5,1,0" for x, y, z in sites]
    Path("bed.csv").write_text("\n".join(["x,y,z,radius,vx,vy,vz", *rows]))
    Path("slide.toml").write_text(SLIDE)
    return "slide.toml"


def test_bonds_bridges_heat_and_air_go_with_their_spheres_from_rank_to_rank():
    def temperatures():
        return [float(row["temperature"]) for row in rows_of("final.csv")]

    scene = [INDUSTRIAL, "--set", "time.end=0.004"]
    _, right = run(1, *scene)
    warmth = temperatures()
    run(3, *scene, "--steps", 150)
    _, found = run(2, *scene, "--resume", out="run3")
    assert_same_state(found, right, 1e-6, 0.01)
    assert temperatures() == pytest.approx(warmth, abs=0.05)
    assert_same_probes("run3", "run1", 0.01)
    first, last = (rows_of("run3/probes.csv")[k] for k in (0, -1))
    assert 0 < float(last["bonds"]) < float(first["bonds"]) and float(last["temperature"]) != float(
        first["temperature"]
    )


@pytest.mark.parametrize(("scene", "end"), [(CRUSHER, 0.003), (CELL, 0.005)])
def test_breakage_records_grids_and_cells_are_the_same_on_any_number_of_ranks(scene, end):
    def grid_of(folder):
        data = grid_in(sorted(Path(folder).glob("grid_*.vtu"))[-1]).GetCellData()
        return vtk_to_numpy(data.GetArray("density"))

    scene = [scene, "--set", f"time.end={end}"]
    alone, right = run(1, *scene)
    run(3, *scene, "--steps", 150)
    summary, found = run(2, *scene, "--resume", out="run3")
    assert summary["broken"] == alone["broken"]
    assert_same_state(found, right, 1e-5, 0.05)
    assert_same_probes("run3", "run1", 0.01)
    assert grid_of("run3") == pytest.approx(grid_of("run1"), abs=1)
    if scene[0] == CRUSHER:
        ours, theirs = ([row["id"] for row in rows_of(f"{each}/outlets.csv")] for each in ("run3", "run1"))
        assert ours == theirs != [] and alone["broken"] > 5


def test_slow_spheres_take_the_same_longer_steps_on_several_ranks_and_after_a_stop_within_one():
    sites = [(x, y, z) for x in range(8) for y in range(8) for z in range(2)]
    Path("bed.csv").write_text(
        "x,y,z,radius\n" + "".join(f"{4 * x + 2}e-3,{4 * y + 2}e-3,{4 * z + 2}e-3,2e-3\n" for x, y, z in sites)
    )
    Path("rest.toml").write_text("""
        world = { min = [0, 0, -100], max = [0.032, 0.032, 0.1], periodic = ["x", "y"] }
        time = { end = 0.004, probe_every = 1e-4, record_every = 1 }
        materials.sand = { density = 2500, young = 1e8 }
        walls = [{ name = "floor", material = "sand", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
        particles = [{ material = "sand", file = "bed.csv" }]
        probes = [{ name = "load", wall_force = "floor" }]""")
    one, right = run(1, "rest.toml")
    run(2, "rest.toml", "--steps", 421)
    two, found = run(2, "rest.toml", "--resume")
    assert one["steps"] / 3 < two["steps_spared"] < one["steps_spared"]
    assert_same_state(found, right, 1e-9, 1e-6)
    assert_same_probes("run2", "run1", 1e-2)


@pytest.mark.parametrize(
    "ranks, flags",
    [
        (2, []),
        (3, ["--threads", 2]),
        (4, []),
        (2, ["--mode", "hybrid", "--memory", "copy", "--lanes", 1]),
        (2, ["--mode", "device", "--threads", 2]),
    ],
)
def test_a_machine_with_boulders_meshes_a_servo_a_feed_and_an_outlet_runs_as_on_one_rank(ranks, flags):
    one, state = run(1, MACHINE, "--steps", 400, *flags)
    several, shared_state = run(ranks, MACHINE, "--steps", 400, *flags)
    assert_same_state(shared_state, state, 2e-7, 5e-4)
    assert_same_probes(f"run{ranks}", "run1", 1e-3)
    for key in ("particles", "removed", "time_step", "skin", "large_radius", "feeds", "frames"):
        assert several[key] == one[key], key
    assert several["contacts"] == pytest.approx(one["contacts"], abs=1)
    assert several["outlets"][0] == pytest.approx(one["outlets"][0])
    assert one["ranks"] is None and several["ranks"]["count"] == ranks and several["ranks"]["migrated"] > 0


@pytest.mark.parametrize("ranks, flags", [(2, []), (3, []), (4, []), (2, ["--mode", "device", "--lanes", 1])])
def test_spheres_take_their_history_from_rank_to_rank(ranks, flags):
    _, state = run(1, slide(), "--steps", 3000, "--threads", 1)
    several, shared_state = run(ranks, slide(), "--steps", 3000, *flags)
    assert several["ranks"]["migrated"] > several["particles"]
    assert_same_state(shared_state, state, 1e-7, 1e-4)
    assert_same_probes(f"run{ranks}", "run1", 1e-3)


def test_a_boulder_wider_than_a_region_feels_the_grains_of_every_rank():
    Path("ring.toml").write_text("""
        world = { min = [-1, -1, -1], max = [1, 1, 1], gravity = [0, 0, 0] }
        time.step = 2e-6
        materials.sand = { density = 2500, young = 1e8 }
        [[particles]]
        material = "sand"
        spheres = [{ position = [0, 0, 0], radius = 0.03, velocity = [0, 0, -2], spin = [0, 0, 50] }]
        [[particles]]
        material = "sand"
        fill = { min = [-0.025, -0.008, -0.034], max = [0.025, 0.008, -0.018] }
        radius = 0.001
        count = 400
    """)
    one, state = run(1, "ring.toml", "--steps", 400)
    several, shared_state = run(4, "ring.toml", "--steps", 400)
    assert one["contacts"]["large_small"] > 10 and state[0, 6] > -1.999
    assert_same_state(shared_state, state, 1e-7, 1e-3)
    assert max(several["ranks"]["particles"]) < 0.3 * one["particles"]


@pytest.mark.parametrize(
    "ranks, flags",
    [
        (2, []),
        (2, ["--set", "sph.method=dfsph"]),
        (4, ["--set", "sph.method=dfsph"]),
        (2, ["--mode", "hybrid", "--memory", "copy", "--lanes", 1]),
    ],
)
def test_fluids_with_grains_a_boulder_and_an_inlet_run_as_on_one_rank(ranks, flags):
    one, state = run(1, WET, "--steps", 95, *flags)
    several, shared_state = run(ranks, WET, "--steps", 95, *flags)
    assert_same_state(shared_state, state, 1e-6, 2e-4)
    assert_same_probes(f"run{ranks}", "run1", 2e-3)
    for key in ("particles", "steps", "iterations", "density_error", "sound_speed"):
        assert several["fluid"][key] == pytest.approx(one["fluid"][key], rel=1e-3), key


# Under WCSPH ranks rebuild their lists at other steps once the jet strikes, so there it is left out.
@pytest.mark.parametrize("changes", [["fluids.2.from=1"], ["sph.method=dfsph", "time.end=0.13"]])
def test_waves_an_absorber_a_hydrograph_and_a_tailwater_run_as_on_one_rank(changes):
    water = "fluids.0={fill={min=[0,0,0], max=[0.1,0.04,0.08]}, spacing=0.02}"
    words = [word for change in [water, *changes] for word in ("--set", change)]
    states = [run(ranks, ROOT / "tests/support/flume.toml", *words)[1] for ranks in (1, 2)]
    assert_same_state(*states, 1e-6, 2e-4)


@pytest.mark.parametrize("ranks", [3, 4])
def test_the_split_follows_a_flood(ranks):
    Path("flume.toml").write_text(FLUME)
    one, _ = run(1, "flume.toml")
    several, _ = run(ranks, "flume.toml")
    assert several["ranks"]["rebalances"] > 0
    assert max(several["ranks"]["particles"]) < 1.35 * one["particles"] / ranks
    assert several["particles"] == sum(several["ranks"]["particles"]) == one["particles"]
    # Lists are rebuilt at other steps, and a splash does not repeat particle by particle.
    for key in ("level", "motion", "passed.total", "carried.x"):
        assert several["probes"][key] == pytest.approx(one["probes"][key], rel=0.03), key


# Ranks resume on new lists, which moves WCSPH's faces on a turning wall, so that run has none.
@pytest.mark.parametrize(
    "scene, steps, flags",
    [(MACHINE, 100, []), (WET, 23, ["--set", "walls.paddle.until=0"]), (WET, 23, ["--set", "sph.method=dfsph"])],
)
def test_a_checkpoint_goes_on_with_any_number_of_ranks(scene, steps, flags):
    one, state = run(1, scene, "--steps", 4 * steps, *flags)
    for leg, ranks in enumerate((1, 3, 2, 1)):
        last, resumed_state = run(ranks, scene, "--steps", (leg + 1) * steps, "--resume", *flags, out="legs")
        assert last["first_step"] == leg * steps
        assert talus_json("info", sorted(Path("legs").glob("*.ckpt"))[-1])["step"] == last["steps"]
    assert_same_state(resumed_state, state, 5e-7, 1e-3)
    assert last["outlets"][0] == pytest.approx(one["outlets"][0]) and last["feeds"] == one["feeds"]
    totals = [key for key in one["probes"] if key.endswith(".total")]
    assert [last["probes"][key] for key in totals] == pytest.approx([one["probes"][key] for key in totals])


def test_a_scene_starts_from_a_bed_that_ranks_have_settled():
    run(3, slide(), "--steps", 1000, out="bed")
    again = ["--set", "particles=[{checkpoint='bed'}]", "--steps", 300]
    _, state = run(1, slide(), *again)
    assert_same_state(run(2, slide(), *again)[1], state, 1e-8, 1e-4)


def test_the_exchange_of_ghosts_spans_the_interiors_work():
    run(2, "boulders", "--steps", 3, "--threads", 1, "--trace", "trace.json")
    names = [
        event["name"]
        for event in sorted(json.loads(Path("trace.json").read_text())["traceEvents"], key=lambda e: e.get("ts", 0))
    ]
    order = ["send small ghosts", "integrate small", "receive small ghosts", "integrate small at borders"]
    assert [name for name in names if name in order] == order * 3


def test_bad_input_and_a_blow_up_are_reported_once():
    (error,) = errors_in(talus("run", MACHINE, "--set", "time.ned=1", before=on_ranks(3), status=2))
    assert "time.ned" in error
    wild = ["--set", "particles.1.spheres.1.velocity=[0,0,-1e4]", "--mode", "host", "--out", "run"]
    (error,) = errors_in(talus("run", TUMBLING, *wild, before=on_ranks(3), status=1))
    assert "blew up" in error and "sphere 381" in error
    assert talus_json("info", "run")["frames"] == 1


def test_a_rank_that_fails_alone_ends_the_job_with_its_message():
    flags = ["run", MACHINE, "--out", "run", "--mode", "hybrid", "--set", "time.checkpoint_every=1e-4"]
    failing = ["env", f"LD_PRELOAD={Path(TALUS).parent}/tests/libtalus_failing_opencl.so", "FAIL_DEVICE=1500"]
    job = [*on_ranks(2)[:-1], 1, TALUS, *flags, ":", "-n", 1, *failing, TALUS, *flags]
    done = subprocess.run(list(map(str, job)), capture_output=True, text=True, timeout=300)
    (error,) = errors_in(done)
    assert done.returncode == 1 and "rank 1 of 2" in error and "OpenCL device failed" in error
    assert talus_json("run", MACHINE, "--out", "run", "--resume", "--mode", "host")["first_step"] > 0


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_stored_checkpoint_of_format_2_goes_on_as_it_did(ranks):
    stored = ROOT / "tests/formats/checkpoint-2"
    shutil.copytree(stored / "run", "run")
    _, state = run(ranks, stored / "scene.toml", "--resume", "--steps", 140, out="run")
    keys = ("id", "x", "y", "z", "vx", "vy", "vz")
    right = np.array([[float(row[key]) for key in keys] for row in rows_of(stored / "final.csv")])
    # To the fluid, the boulder of the stored run was 0.7 mm smaller. In these 2 ms that shows in the layer on it.
    assert_same_state(state, right, 1e-4, 0.03)
    assert np.median(np.abs(state - right)[:, 1:4]) < 1e-5 and np.median(np.abs(state - right)[:, 4:]) < 2e-3


def test_attributes_go_with_their_spheres_to_other_ranks_and_into_a_checkpoint():
    for ranks, end in ((3, 0.15), (2, 0.2)):
        summary, _ = run(ranks, ROOT / "tests/support/stream.toml", "--resume", "--set", f"time.end={end}", out="run")
        assert summary["ranks"]["migrated"] > 50
        talus("export", "run", "--frame", 2, "--out", f"frame{ranks}.csv")
        rows = rows_of(f"frame{ranks}.csv")
        assert len(rows) > 400
        assert [float(row["x"]) - end + float(row["entry_time"]) for row in rows] == pytest.approx(
            [0.012] * len(rows), abs=0.001001
        )
