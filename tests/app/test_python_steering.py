"""Steering a run from Python, against worked answers."""

import numpy as np
import pytest
import talus
from conftest import CONTINUA, MACHINE, SOLIDS, WET
from python_scenes import CUBE, FLOOR, MASS, everything, small_scene

WEIGHTLESS = {"gravity": (0, 0, 0), "walls": None}
BOX = {"name": "box", "material": "sand", "box": [0.1, 0.1, 0.1], "position": [0.5, 0, 0.05]}
CLUMP = BOX | {"shape": "particles", "particle_radius": 0.02}


@pytest.fixture(params=["host", "hybrid", "device"])
def start(request):
    return lambda scene: talus.Simulation(
        scene, mode=request.param, tune="off", memory=None if request.param == "host" else "copy"
    )


def test_a_force_and_a_torque_are_held_until_they_are_set_again(start):
    sim = start(small_scene([[0, 0, 0], [0.5, 0, 0]], **WEIGHTLESS))
    sim.set_forces("grain", [1], [[0, 2 * MASS, 0]], [0, 0, 0.4 * MASS * 1e-4 * 30])
    sim.run(until=0.05)
    sim.set_forces("grain", 0, [0, 0, -MASS])
    sim.run(until=0.1)
    sim.set_forces("grain", [0, 1], [0, 0, 0])
    sim.run(until=0.15)
    grains = sim.state("grain")
    np.testing.assert_allclose(grains["velocity"], [[0, 0, -0.05], [0, 0.2, 0]], atol=5e-4)
    np.testing.assert_allclose(grains["spin"], [[0, 0, 0], [0, 0, 3]], atol=1e-2)
    assert grains["position"][1, 1] == pytest.approx(0.02, rel=5e-3)


def test_a_force_follows_its_grain_through_a_bed(start):
    fill = {"min": [0, 0, 0], "max": [0.3, 0.3, 0.3]}
    sim = start(
        small_scene(particles=[{"material": "sand", "fill": fill, "radius": 0.01, "count": 1500}], **WEIGHTLESS)
    )
    ids = sim.state()["id"][::3]
    sim.set_forces("grain", ids, [30 * MASS, 0, 0])
    sim.run(until=0.08)
    momentum = sim.state()["velocity"].sum(axis=0)
    np.testing.assert_allclose(momentum, [30 * len(ids) * sim.time, 0, 0], atol=2)


@pytest.mark.parametrize("body", [BOX, CLUMP])
def test_a_body_takes_forces_and_states_and_can_be_removed(body):
    sim = talus.Simulation(small_scene(bodies=[body], **WEIGHTLESS))
    (id,), (mass,) = sim.state("body")["id"], sim.state("body")["mass"]
    sim.set_forces("body", [id], [[0, 0, 2 * mass]])
    sim.run(until=0.2)
    assert sim.state("body")["velocity"][0] == pytest.approx([0, 0, 0.4], abs=0.005)
    sim.set_forces("body", [id], [0, 0, 0])
    sim.write("body", [id], position=[-0.5, 0, 0], velocity=[0, 1, 0], turn=[0, 0, 0.3], spin=[0, 0, 2])
    assert sim.state("body")["position"][0] == pytest.approx([-0.5, 0, 0], abs=1e-6)
    sim.run(until=0.4)
    assert sim.state("body")["position"][0] == pytest.approx([-0.5, 0.2, 0], abs=1e-3)
    assert sim.state("body")["turn"][0] == pytest.approx([0, 0, 0.7], abs=1e-2)
    sim.remove("body", id)
    sim.step(100)
    assert len(sim.state("body")["id"]) == 0 and len(sim.state("grain")["id"]) == 1


def test_bodies_at_rest_wake_for_a_force_a_floor_and_a_gap():
    sim = talus.Simulation(small_scene(None, bodies=[BOX, BOX | {"name": "top", "position": [0.5, 0, 0.15]}]))
    sim.run(until=2)
    sim.set_forces("body", [1], [0, 0, 2 * 9.81 * 2.5])
    sim.run(until=2.1)
    assert sim.state("body")["velocity"][1, 2] == pytest.approx(0.981, rel=0.03)
    sim.set_forces("body", [1], [0, 0, 0])
    sim.run(until=5)
    sim.remove("body", [0])
    sim.run(until=8)
    assert sim.state("body")["position"][0, 2] == pytest.approx(0.05, abs=1e-3)
    sim.walls["floor"].velocity = (0, 0, -0.1)
    sim.run(until=9)
    assert sim.state("body")["position"][0, 2] == pytest.approx(-0.05, abs=1e-3)


def test_written_columns_are_read_back_and_take_effect(start):
    sim = start(small_scene([[0, 0, 0], [0.1, 0, 0], [0.5, 0.5, 0]], **WEIGHTLESS))
    sim.step(10)
    sim.write("grain", [1, 0], velocity=[[0, 0, 0], [1, 0, 0]], mass=[3 * MASS, MASS])
    sim.write("grain", 2, position=[-0.5, 0, 0], radius=0.02, spin=[1, 2, 3])
    grains = sim.state()
    assert grains["mass"] / MASS == pytest.approx([1, 3, 8], rel=1e-5) and grains["spin"][2].tolist() == [1, 2, 3]
    sim.run(until=0.1)
    assert sim.state()["velocity"][:, 0] == pytest.approx([0.1, 0.3, 0], abs=0.004)  # with a restitution of 0.2
    assert sim.state()["position"][2] == pytest.approx([-0.5, 0, 0])


def test_writing_one_grain_keeps_the_friction_of_the_others():
    scene = small_scene([[0, 0, 0.01], [0.5, 0, 0.5]], gravity=(1, 0, -9.81))
    scene.set("materials.sand.rolling_friction", 0.5)
    sim = talus.Simulation(scene)
    sim.run(until=0.3)
    at_rest = sim.state()["position"][0]
    for _ in range(200):
        sim.write("grain", 1, position=[0.5, 0, 0.5], velocity=[0, 0, 0])
        sim.step(10)
    assert sim.state()["position"][0] == pytest.approx(at_rest, abs=1e-7)


def test_grains_that_are_added_and_removed_change_the_load(start):
    sim = start(small_scene())
    ids = sim.add("grain", material="sand", position=[[0.1, 0, 0.01], [0.2, 0, 0.02]], radius=[0.01, 0.02])
    sim.run(until=0.15)
    assert ids.tolist() == [1, 2] and sim.probes["load.z"][-1] == pytest.approx(-10 * MASS * 9.81, rel=0.01)
    sim.remove("grain", [2, 0])
    assert sim.add("grain", material=0, position=[0.3, 0, 0.01], radius=0.01).tolist() == [3]
    sim.run(until=0.3)
    assert sim.state()["id"].tolist() == [1, 3]
    assert sim.probes["load.z"][-1] == pytest.approx(-2 * MASS * 9.81, rel=0.01)


@pytest.mark.parametrize(
    "floor", [FLOOR, {"name": "floor", "material": "sand", "mesh": (CUBE[0] - [0.5, 0.5, 1], CUBE[1])}]
)
def test_a_wall_goes_on_from_where_it_is(start, floor):
    sim = start(small_scene(walls=[floor]))
    for k in range(40):
        sim.walls["floor"].velocity = (0, 0, 0.1 if k < 30 else -0.05)
        sim.run(until=0.005 * (k + 1))
    sim.walls["floor"].velocity = (0, 0, 0)
    sim.run(until=0.3)
    assert sim.state()["position"][0, 2] == pytest.approx(0.01 + 0.015 - 0.0025, abs=5e-5)


def test_a_turntable_drives_a_ball_round_at_two_sevenths_of_its_spin():
    sim = talus.Simulation(small_scene([[0.1, 0, 0.01]]))
    sim.walls["floor"].spin = (0, 0, 7)
    sim.run(until=0.5)
    first = sim.state()["velocity"][0]
    sim.run(until=0.5 + np.pi / 4)
    assert sim.state()["velocity"][0] == pytest.approx([-first[1], first[0], 0], abs=0.004)
    assert np.linalg.norm(first) == pytest.approx(0.2, rel=0.05) and sim.walls["floor"].spin.tolist() == [0, 0, 7]


SHEET = {"corner": [0.01, 0.01, 0.002], "u": [0.06, 0, 0], "v": [0, 0.06, 0], "cells": [4, 4]}
CELL = {"min": [0, 0, 0], "max": [0.08, 0.08, 0.04]}


@pytest.mark.parametrize(
    "kind, matter",
    [
        ("fluid", {"fluids": [{"fill": CELL, "spacing": 0.01}]}),
        ("continuum", {"continua": [{"fill": CELL, "cell": 0.02, "material": "sand", "model": "elastic"}]}),
        ("cloth", {"cloths": [{"sheet": SHEET}]}),
        ("body", {"bodies": [BOX | {"box": [0.04] * 3, "position": [0.04, 0.04, 0.02]}]}),
    ],
)  # fmt: skip
def test_a_wall_lifts_every_kind_of_matter(kind, matter):
    tank = {"name": "tank", "material": "sand", "tank": CELL | {"max": [0.08, 0.08, 0.2]}}
    sim = talus.Simulation(small_scene(None, young=1e5, walls=[tank], **matter), mode="host")
    sim.run(until=0.2)
    before = sim.state(kind)["position"][:, 2].mean()
    for k in range(20):
        sim.walls["tank"].velocity = (0, 0, 0.2 * np.sin(np.pi * (k + 0.5) / 20) ** 2)
        sim.run(until=0.2 + 0.02 * (k + 1))
    assert sim.state(kind)["position"][:, 2].mean() - before == pytest.approx(0.04, abs=0.001)


def test_gravity_changes_for_grains_and_bodies():
    sim = talus.Simulation(small_scene(bodies=[BOX], walls=None))
    sim.run(until=0.1)
    sim.gravity = (2, 0, 0)
    sim.run(until=0.2)
    for kind in ("grain", "body"):
        assert sim.state(kind)["velocity"][0] == pytest.approx([0.2, 0, -0.981], abs=0.015)


def test_a_motor_takes_its_new_speed():
    joint = {"name": "elbow", "type": "hinge", "body": "box", "axis": [0, 0, 1], "motor_speed": 0}
    sim = talus.Simulation(small_scene(None, bodies=[BOX], joints=[joint], walls=None))
    sim.run(until=2)
    sim.joints["elbow"].motor_speed = 0.5
    sim.run(until=3)
    assert sim.state("body")["turn"][0] == pytest.approx([0, 0, 0.5], abs=0.003)


def test_a_position_motor_goes_to_its_new_target():
    joint = {"name": "elbow", "type": "hinge", "body": "box", "axis": [0, 0, 1], "target": 30}
    sim = talus.Simulation(small_scene(None, bodies=[BOX], joints=[joint], walls=None))
    sim.run(until=2)
    assert sim.joints["elbow"].target == pytest.approx(0.5236, abs=1e-4)
    sim.joints["elbow"].target = -1.2
    sim.run(until=3)
    assert sim.state("body")["turn"][0] == pytest.approx([0, 0, -1.2], abs=1e-4)


def test_a_feed_delivers_each_rate_for_its_time():
    region = {"min": [-0.3, -0.3, 0.8], "max": [0.3, 0.3, 0.9]}
    feed = {"name": "spout", "material": "sand", "region": region, "radius": 0.01, "count_rate": 1000, "until": 9}
    sim = talus.Simulation(small_scene(None, feeds=[feed | {"velocity": [0, 0, -1], "every": 0.002}], walls=None))
    for rate, until, total in ((1000, 0.1, 100), (0, 0.2, 100), (3000, 0.3, 400)):
        sim.feeds["spout"].rate = rate
        sim.run(until=until)
        assert len(sim.state()["id"]) == pytest.approx(total, abs=7)


def steer(sim):
    grains = sim.state()
    sim.gravity = (1, 0, -8)
    sim.set_forces("grain", grains["id"][:1], [0, 0, 5 * grains["mass"][0]])
    sim.write("grain", grains["id"][:1], spin=[3, 0, 0])
    if "lid" in sim.walls:  # a servo holds it on a full box
        sim.remove("grain", grains["id"][5:9])
    else:
        sim.add("grain", material=0, position=[0.012, 0.012, 0.15], radius=grains["radius"].min() / 2)
    for name in sim.walls.keys() - {"lid"}:
        sim.walls[name].velocity = (0.01, 0, 0)
    for joint in sim.joints.values():
        joint.motor_speed = -3
    for feed in sim.feeds.values():
        feed.rate /= 2


@pytest.mark.parametrize("scene", [MACHINE, WET, SOLIDS, CONTINUA])
@pytest.mark.filterwarnings("ignore::talus.TalusWarning")
def test_what_was_steered_is_saved_recorded_and_resumed(scene):
    sim = talus.Simulation(scene, mode="host", out="run")
    sim.step(23)
    steer(sim)
    saved = sim.save()
    sim.step(40)
    branch = talus.Simulation(saved)
    branch.step(40)
    np.testing.assert_equal(everything(branch), everything(sim))
    sim.close()
    resumed = talus.Simulation(scene, mode="host", out="run", resume=True)
    for each in (resumed, branch):
        each.step(30)
    np.testing.assert_equal(everything(resumed), everything(branch))


@pytest.mark.parametrize("scene", [WET, CONTINUA])
@pytest.mark.filterwarnings("ignore::talus.TalusWarning")
def test_a_branch_has_the_same_bits_after_each_of_many_changes(scene):
    sim = talus.Simulation(scene, mode="host")
    for k in range(5):
        sim.walls["tank"].velocity = (0, 0, 0.03 * (-1) ** k)
        sim.gravity = (100 * k, 0, -9)
        branch = talus.Simulation(sim.save())
        sim.step(21)
        branch.step(21)
        np.testing.assert_equal(everything(branch), everything(sim))


def test_a_plane_cannot_be_turned_towards_a_periodic_axis():
    scene = small_scene()
    scene.set("world.periodic", ["y"])
    sim = talus.Simulation(scene, out="run")
    with pytest.raises(talus.BadInput, match="spin.*periodic"):
        sim.walls["floor"].spin = (1, 0, 0)
    for spin in ((0, 0, 1), (0, 1, 0), (0, 0, 0), (0, 0, 0)):
        sim.walls["floor"].spin = spin
        sim.step(50)
    sim.close()
    assert talus.Simulation(scene, out="run", resume=True).steps == 200
