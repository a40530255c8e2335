"""Continua, clumps, bodies, cloth and their couplings on several ranks, against the same on one."""

import json
import subprocess
from pathlib import Path

import pytest
from conftest import CONTINUA, ROOT, SOLIDS, TALUS, on_ranks, rows_of
from rank_runs import ON_RANKS, assert_same_probes, assert_same_state, run

pytestmark = ON_RANKS

CONVOY = ROOT / "tests/support/convoy.toml"
CLUMPS = ROOT / "tests/support/clumps.toml"
MIXED = ROOT / "tests/support/mixed.toml"
LIKE_A_GPU = ["--mode", "device", "--memory", "copy", "--lanes", 1]


def in_legs(counts, scene, steps, *flags):
    """Goes on from a checkpoint with each of those numbers of ranks."""
    for leg, ranks in enumerate(counts):
        found = run(ranks, scene, "--steps", steps * (leg + 1) // len(counts), "--resume", *flags, out="legs")
    return found


@pytest.mark.parametrize(
    "ranks, flags",
    [
        (3, ["--steps", 200, "--set", "mpm.transfer=flip"]),
        (4, ["--steps", 30, "--set", "mpm.stepping=implicit", "--set", "time.step=1e-3"]),
        (2, ["--steps", 200, *LIKE_A_GPU]),
    ],
)
def test_points_take_their_contacts_with_walls_bodies_and_each_other_from_rank_to_rank(ranks, flags):
    _, right = run(1, CONVOY, *flags)
    summary, found = run(ranks, CONVOY, *flags)
    assert summary["ranks"]["migrated"] > summary["particles"] / 4 and sum(summary["ranks"]["ghosts"]) > 0
    assert_same_state(found, right, 1e-7, 1e-4)
    assert_same_probes(f"run{ranks}", "run1", 1e-4)


def test_every_model_of_continuum_leaves_by_the_same_outlet_after_checkpoints_of_any_number_of_ranks():
    one, right = run(1, CONTINUA, "--steps", 400)
    last, found = in_legs((1, 3, 2, 1), CONTINUA, 400)
    # Lists are made at other steps, which moves where a point first meets a face.
    assert_same_state(found, right, 1e-4, 0.01)
    assert_same_probes("legs", "run1", 0.01)
    assert last["outlets"] == one["outlets"] and one["outlets"][0]["continuum_mass"] > 0


def test_points_that_start_on_the_edge_of_a_block_go_to_the_rank_that_has_it():
    flags = ["column", "--steps", 20, "--set", "continua.0.cell=0.008"]
    assert_same_state(run(2, *flags)[1], run(1, *flags)[1], 1e-8, 1e-5)


def test_ground_that_is_split_across_its_depth_starts_with_its_whole_overburden():
    Path("shaft.toml").write_text("""
        world = { min = [0, 0, -0.1], max = [0.04, 0.04, 0.5], periodic = ["x", "y"] }
        materials.soil = { density = 2000, young = 1e6 }
        walls = [{ name = "floor", material = "soil", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
        probes = [{ name = "load", wall_force = "floor" }, { name = "deep", pressure = [0.02, 0.02, 0.1] }]
        [[continua]]
        material = "soil"
        model = "sand"
        geostatic = true
        fill = { min = [0, 0, 0], max = [0.04, 0.04, 0.32] }
        cell = 0.01""")
    one, right = run(1, "shaft.toml", "--steps", 20)
    three, found = run(3, "shaft.toml", "--steps", 20)
    assert min(three["ranks"]["particles"]) > 0.2 * one["particles"]
    assert three["probes"]["load.z"] == pytest.approx(-2000 * 9.81 * 0.04**2 * 0.32, rel=0.01)
    assert three["probes"]["deep"] == pytest.approx(one["probes"]["deep"], rel=1e-4)
    assert_same_state(found, right, 1e-7, 1e-5)


@pytest.mark.parametrize("counts, flags", [((4,), []), ((1, 3, 2, 1), []), ((2,), ["--mode", "hybrid", "--lanes", 1])])
def test_clumps_go_from_rank_to_rank_whole_with_their_heat(counts, flags):
    def temperatures():
        return [float(row["temperature"]) for row in rows_of("final.csv")]

    one, right = run(1, CLUMPS, "--steps", 600, *flags)
    warmth = temperatures()
    last, found = in_legs(counts, CLUMPS, 600, *flags)
    # The air's porosity is measured when the lists are rebuilt.
    assert_same_state(found, right, 2e-6, 2e-3)
    assert temperatures() == pytest.approx(warmth, abs=0.01)
    assert_same_probes("legs", "run1", 1e-3)
    assert last["bodies"]["spheres"] == one["bodies"]["spheres"] and last["contacts"] == one["contacts"]
    assert counts[-1] == 1 or last["ranks"]["migrated"] > 100


@pytest.mark.parametrize("ranks, flags", [(3, []), (2, LIKE_A_GPU)])
def test_all_five_kinds_of_matter_act_on_each_other_across_borders(ranks, flags):
    _, right = run(1, MIXED, "--steps", 95, *flags)
    assert_same_state(run(ranks, MIXED, "--steps", 95, *flags)[1], right, 1e-6, 1e-4)
    assert_same_probes(f"run{ranks}", "run1", 1e-4)


def test_bodies_joints_and_a_cloth_among_grains_fed_clumps_and_water_go_on_with_any_number_of_ranks():
    # One cross would be balanced on another, and new lists would move the water's faces on a turning wall.
    flags = ["--set", "bodies.3.repeat=[1,1,1]", "--set", "walls.paddle.until=0"]
    one, right = run(1, SOLIDS, "--steps", 90, *flags)
    last, found = in_legs((1, 3, 2), SOLIDS, 90, *flags)
    assert_same_state(found, right, 1e-6, 1e-3)
    assert_same_probes("legs", "run1", 1e-3)
    assert last["feeds"] == one["feeds"] and one["feeds"][0]["count"] > 0


def test_a_thick_fluid_takes_its_stresses_along():
    coarse = ["slump", "--set", "fluids.0.spacing=0.02"]
    # Later the eddies advance, which they do when the lists are rebuilt.
    _, right = run(1, *coarse, "--steps", 30)
    assert_same_state(in_legs((1, 3, 2), coarse[0], 30, *coarse[1:])[1], right, 1e-6, 1e-4)


def test_a_slower_rank_gets_fewer_particles():
    flags = [TALUS, "run", "column", "--steps", 420, "--set", "continua.0.cell=0.008", "--threads", 1, "--json"]
    # Kernels in one lane take several times as long.
    job = [*on_ranks(2)[:-1], 1, *flags, "--mode", "host", ":", "-n", 1, *flags, "--lanes", 1]
    fast, slow = json.loads(subprocess.check_output(list(map(str, job)), timeout=300))["ranks"]["particles"]
    assert fast > 1.5 * slow > 0
