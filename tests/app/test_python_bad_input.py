"""What the Python package refuses, and that a run goes on as if it had not been asked."""

import random

import numpy as np
import pytest
import talus
from conftest import CONTINUA, MACHINE, SOLIDS, WET
from conftest import talus as command
from python_scenes import CUBE, KINDS, assert_same, everything, small_scene, states_of

NAN = float("nan")

REFUSED = {
    "sim.step(-1)": "count",
    "sim.step(1.5)": "count",
    "sim.run(until=NAN)": "until",
    "sim.run(until=-1)": "until",
    "sim.state('grains')": "kind.*grain",
    "sim.state('grain', ['speed'])": "fields",
    "sim.state()['speed']": "speed",
    "sim.write('grain', [10**6], velocity=[0, 0, 0])": "ids",
    "sim.write('grain', [-1], velocity=[0, 0, 0])": "ids",
    "sim.write('grain', [1, 1], velocity=[0, 0, 0])": "ids",
    "sim.write('grain', [0.5], velocity=[0, 0, 0])": "ids",
    "sim.write('grain', [0, 1], velocity=np.zeros((3, 3)))": "velocity",
    "sim.write('grain', [0], velocity=[NAN, 0, 0])": "velocity",
    "sim.write('grain', [0], velocity=[1e9, 0, 0])": "velocity",
    "sim.write('grain', [0], spin='fast')": "spin",
    "sim.write('grain', [0], colour=1)": "colour",
    "sim.write('grain', [0], radius=-1)": "radius",
    "sim.write('grain', [0], mass=0)": "mass",
    "sim.write('grain', [0], position=[9, 0, 0])": "position",
    "sim.write('grain', [0], position=sim.state()['position'][1])": "position",
    "sim.write('body', [0], velocity=[0, 0, 0])": "ids",
    "sim.set_forces('grain', [0], [[1, 2]])": "forces",
    "sim.set_forces('grain', [0], [0, 0, 1e300])": "forces",
    "sim.set_forces('grain', [0], [0, 0, 0], [np.inf, 0, 0])": "torques",
    "sim.add('grain', position=[0.1, 0.05, 0.15], radius=0.002)": "material",
    "sim.add('grain', position=[0.1, 0.05, 0.15], radius=0.002, material='snad')": "snad.*sand",
    "sim.add('grain', position=[[0.1, 0.05, 0.15]] * 2, radius=0.002, material='sand')": "position",
    "sim.add('grain', position=[0.1, 0.05, 0.15], radius=0, material='sand')": "radius",
    "sim.remove('grain', [0, 10**6])": "ids",
    "sim.walls['lid']": "lid.*tank",
    "sim.walls['tank'].velocity = 0, NAN, 0": "velocity",
    "sim.walls['tank'].velocity = 1": "velocity",
    "sim.walls['tank'].velocity = 0, 1e6, 0": "m/s",
    "sim.joints['axle'].motor_speed = 'x'": "motor_speed",
    "sim.feeds['0'].rate = -1": "rate",
    "sim.gravity = 0, 0": "gravity",
    "sim.probes['lode']": "lode.*load",
    "sim.restore(None)": "saved",
    "talus.Simulation(5)": "scene",
    "talus.Simulation(SOLIDS, mode='gpu')": "mode",
    "talus.Simulation(SOLIDS, threads=0)": "threads",
    "talus.Simulation('\\ud800')": "scene",
    "talus.Scene({'world': {'min': [0, 0, NAN], 'max': [1, 1, 1]}})": "min",
    "talus.Scene({'world': {'min': object()}})": "world.min",
    "talus.Scene.load('hoper')": "hopper",
    "talus.Recording('nowhere')": "nowhere",
    "talus.collide(CUBE, (CUBE[0], [[0, 1, 8]]))": "triangles of b",
    "talus.collide(CUBE, CUBE, poses=np.zeros((2, 6)))": "poses",
    "talus.collide(CUBE, CUBE, [0] * 7)": "pose",
    "talus.plan('piano', seed=-1)": "seed",
}


def test_a_refusal_names_its_argument_and_changes_nothing():
    sim, untouched = talus.Simulation(SOLIDS, mode="host"), talus.Simulation(SOLIDS, mode="host")
    for call, named in REFUSED.items():
        with pytest.raises(talus.BadInput, match=named):
            exec(call, globals() | {"sim": sim, "CUBE": CUBE})
            pytest.fail(f"this was taken: {call}")
        sim.step()
    untouched.step(len(REFUSED))
    assert_same(sim, untouched)


def test_a_scene_has_the_commands_message_and_stays_as_it_was():
    scene = talus.Scene.load(MACHINE)
    with pytest.raises(ValueError) as error:
        scene.set("materials.sand.fricton", 0.3)
    assert str(error.value) in command("info", MACHINE, "--set", "materials.sand.fricton=0.3", status=2).stderr
    talus.Simulation(scene, mode="host").step()


def test_a_run_that_has_failed_can_be_restored():
    sim = talus.Simulation(small_scene([[0, 0, 0.01], [0, 0, 0.03]]))
    saved = sim.save()
    sim.set_forces("grain", 1, [0, 0, -1e4])
    with pytest.raises(RuntimeError):
        sim.step(5000)
    with pytest.raises(RuntimeError, match="cannot go on"):
        sim.step()
    sim.restore(saved)
    sim.step(5000)
    assert len(sim.state()["id"]) == 2


def random_call(sim, pick, saves):
    """Most arguments are sound, some are extreme, and some are nonsense."""
    junk = [None, "", "grain", NAN, -1, 0, 1e-30, 1e14, 2**63, [], [[]], [[1, 2], [3]], {}, np.zeros((2, 3, 3)), b"x"]

    def mostly(value):
        return pick.choice(junk) if pick.random() < 0.07 else value

    def vector(size):
        return mostly([size * pick.choice([0, 1, 1, 1, 100]) * pick.uniform(-1, 1) for _ in range(3)])

    kind = pick.choice(["grain", "grain", "body"])
    state = sim.state(kind)
    rows = pick.sample(range(len(state["id"])), min(len(state["id"]), pick.choice([0, 1, 1, 3, 10**6])))
    ids, kind = mostly(state["id"][rows]), mostly(kind)
    size = np.median(np.append(sim.state()["radius"], 0.002))
    columns = {
        "position": mostly([pick.uniform(0, 30 * size) for _ in range(3)]),
        "radius": mostly(size * pick.choice([0.1, 0.5, 1, 1, 5])),
        "material": mostly(pick.randrange(2)),
        "velocity": vector(0.3),
        "spin": vector(10),
        "turn": vector(1),
        "fixed": mostly(pick.random() < 0.5),
        "mass": mostly(1e4 * size**3 * pick.choice([0.1, 1, 10])),
    }

    def set_part(parts, name, value):
        if parts:
            setattr(pick.choice(list(parts.values())), name, value)

    pick.choice(
        [
            *[lambda: sim.step(pick.choice([0, 1, 2, 5, 17]))] * 4,
            *[lambda: sim.write(kind, ids, **dict(pick.sample(sorted(columns.items()), pick.choice([1, 1, 2]))))] * 3,
            lambda: sim.add(kind, **dict(list(columns.items())[: pick.randint(3, 5)])),
            lambda: sim.remove(kind, ids),
            lambda: sim.set_forces(kind, ids, vector(1e5 * size**3), vector(1e4 * size**4)),
            lambda: sim.state(
                mostly(pick.choice(KINDS)), mostly(pick.sample(["force", "wear", "contacts", "mass"], 2))
            ),
            lambda: setattr(sim, "gravity", vector(10)),
            lambda: set_part(sim.walls, "velocity", vector(0.1)),
            lambda: set_part(sim.walls, "spin", vector(1)),
            lambda: set_part(sim.joints, "motor_speed", mostly(pick.uniform(-9, 9))),
            lambda: set_part(sim.feeds, "rate", mostly(pick.choice([0, 0.01, 100]))),
            lambda: saves.append(sim.save()),
            lambda: sim.restore(mostly(pick.choice(saves))),
        ]
    )()


def outcome_of_steps(sim):
    try:
        sim.step(20)
    except (RuntimeError, talus.BadInput):
        return "it has failed"
    return everything(sim)


def try_random_calls(scene, seed, count, **options):
    pick = random.Random(seed)
    sim = talus.Simulation(scene, **options)
    saves, taken = [sim.save()], 0
    for _ in range(count):
        try:
            before = states_of(sim)
            try:
                random_call(sim, pick, saves)
                taken += 1
            except talus.BadInput:
                # After a step that has stopped the run, the state is refused.
                np.testing.assert_equal(states_of(sim), before)
        except RuntimeError:  # the steering has blown it up
            sim.restore(saves[0])
    assert count / 3 < taken < count
    branch = talus.Simulation(sim.save())
    np.testing.assert_equal(outcome_of_steps(sim), outcome_of_steps(branch))


@pytest.mark.filterwarnings("ignore::talus.TalusWarning")
@pytest.mark.parametrize("scene", [MACHINE, WET, SOLIDS, CONTINUA])
@pytest.mark.parametrize("seed", range(2))
def test_random_calls_are_taken_or_change_nothing(scene, seed):
    try_random_calls(scene, seed, 120, mode="host")
