"""The Python package: building scenes, stepping and reading."""

import gc
import io
import os
import pickle
import signal
import subprocess
import termios
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import talus
from conftest import CONTINUA, MACHINE, SOLIDS, TALUS, TUMBLING, WET, contents_of, rows_of
from conftest import talus as command
from PIL import Image
from python_scenes import FLOOR, KINDS, assert_same, everything, python, small_scene, states_of


@pytest.mark.parametrize(
    "scene, mode", [(MACHINE, "host"), (WET, "host"), (SOLIDS, "host"), (CONTINUA, "host"), (TUMBLING, "hybrid")]
)
def test_a_run_writes_the_commands_bytes_however_it_is_stepped_and_read(scene, mode):
    command("run", scene, "--mode", mode, "--tune", "off", "--out", "a", "--final", "a.csv")
    with talus.Simulation(scene, mode=mode, tune="off", out="b", final="b.csv") as sim:
        for count in (1, 2, 7, 30, 101):
            sim.step(count)
            states_of(sim)
            sim.save()
        sim.run()
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    ours, theirs = ({path.name: data for path, data in contents_of(name).items()} for name in "ba")
    assert len(ours) > 5 and ours.keys() == theirs.keys()
    assert [name for name in ours if ours[name] != theirs[name]] == []


def test_reading_between_long_steps_changes_nothing():
    scene = small_scene(spheres=[[0, 0, 0.02], [0.002, 0, 0.05]], young=1e9)
    read, unread = talus.Simulation(scene), talus.Simulation(scene)
    while read.time < 0.15:
        read.step(97)
        states_of(read)
    unread.step(read.steps)
    assert_same(read, unread)


def test_the_state_has_the_rows_of_the_final_file():
    sim = talus.Simulation(SOLIDS, mode="host", steps=50, final="end.csv")
    sim.run()
    for kind in ("grain", "fluid", "body", "cloth"):
        rows, state = [row for row in rows_of("end.csv") if row["kind"] == kind], sim.state(kind)
        assert [int(row["id"]) for row in rows] == state["id"].tolist() != []
        for column, names in (("position", "x y z"), ("velocity", "vx vy vz")):
            written = [[float(row[name]) for name in names.split()] for row in rows]
            np.testing.assert_allclose(state[column], written, rtol=1e-6, atol=1e-12)


def test_a_stack_has_its_weights_in_its_contacts_and_probes():
    sim = talus.Simulation(small_scene(spheres=[[0, 0, 0.01], [0, 0, 0.03]]))
    sim.run(until=0.3)
    weight = 9.81 * 2500 * 4 / 3 * np.pi * 0.01**3
    contacts = sim.state("contact")
    assert contacts["position"].shape == (2, 2, 3)
    loads = dict(zip(contacts["partner"] == -1, np.linalg.norm(contacts["force"], axis=1), strict=True))
    assert loads == pytest.approx({True: 2 * weight, False: weight}, rel=0.01)
    assert sim.probes["load.z"][-1] == pytest.approx(-2 * weight, rel=0.01)
    np.testing.assert_allclose(sim.probes["time"], np.arange(31) * 0.01, atol=sim.time_step)
    assert sim.state("grain", ["force"]).keys() == {"id", "position", "radius", "force"}


def test_arrays_serve_for_lists_spheres_and_meshes():
    corners = np.array([[-0.1, -0.1, 0], [0.1, -0.1, 0], [0.1, 0.1, 0], [-0.1, 0.1, 0]], np.float32)
    scene = small_scene(walls=[{"name": 'a "floor"', "material": "sand", "mesh": (corners, [[0, 1, 2], [0, 2, 3]])}])
    scene.set("world.gravity", np.array([0, 0, -1]))
    scene.set("materials.sand.density", np.float32(1000))
    sim = talus.Simulation(pickle.loads(pickle.dumps(scene)), out="run")
    sim.run(until=0.4)
    assert list(sim.walls) == ['a "floor"']
    assert abs(sim.state("contact")["force"][:, 2]) == pytest.approx([1000 * 4 / 3 * np.pi * 0.01**3], rel=0.01)
    sim.close()
    command("run", "run/scene.resolved.toml", "--steps", sim.steps, "--final", "end.csv")
    assert float(rows_of("end.csv")[0]["z"]) == pytest.approx(sim.state()["position"][0, 2], rel=1e-8)


def test_arrays_are_snapshots_that_outlive_their_simulation():
    sim = talus.Simulation(MACHINE, mode="host")
    state, rows = sim.state("grain"), sim.probes["time"]
    kept = {name: column.copy() for name, column in state.items()}
    wall = sim.walls["paddle"]
    sim.step(50)
    del sim
    gc.collect()
    talus.Simulation(MACHINE, mode="host").step(5)
    np.testing.assert_equal(dict(state), kept)
    assert rows.tolist() == [0] and wall.spin[1] == pytest.approx(20 * np.pi)


@pytest.mark.parametrize("scene", [MACHINE, WET, SOLIDS, CONTINUA])
def test_a_saved_run_goes_on_with_the_same_bits(scene):
    sim = talus.Simulation(scene, mode="host")
    sim.step(45)
    saved = sim.save()
    sim.step(60)
    first = everything(sim)
    branch = talus.Simulation(saved)
    sim.restore(saved)
    assert sim.steps == branch.steps == 45
    for each in (sim, branch):
        each.step(60)
        np.testing.assert_equal(everything(each), first)


def test_simulations_run_side_by_side_in_threads():
    def after_steps(scene):
        sim = talus.Simulation(scene, mode="host")
        sim.step(150)
        return everything(sim)

    scenes = [MACHINE, WET, SOLIDS, CONTINUA, MACHINE]
    with ThreadPoolExecutor(len(scenes)) as pool:
        np.testing.assert_equal(list(pool.map(after_steps, scenes)), list(map(after_steps, scenes)))


def test_ctrl_c_stops_at_a_whole_step_while_other_threads_run():
    sim = talus.Simulation(small_scene())
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        sim.step(10**12)
    sim.step(3)
    unbroken = talus.Simulation(small_scene())
    unbroken.step(sim.steps)
    assert sim.steps > 3
    assert_same(sim, unbroken)


def test_a_terminal_shows_progress_and_a_pipe_does_not():
    script = "import talus, threading, _thread; sim = talus.Simulation('hopper', mode='host')\n"
    script += "threading.Timer(2, _thread.interrupt_main).start(); sim.step(10**9)"
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    shown, piped = (python("-c", script, start=subprocess.Popen, stderr=to) for to in (terminal, subprocess.PIPE))
    assert b" steps/s" not in piped.communicate()[1]
    shown.wait()
    assert b" steps/s" in os.read(screen, 100_000)


def test_it_runs_with_no_driver_and_no_display(no_device):
    script = "import talus; sim = talus.Simulation('hopper'); sim.step(5); print(sim.steps)"
    assert python("-c", script, env=no_device | {"DISPLAY": ""}).stdout.split() == [b"5"]


def test_a_forked_process_steps_after_its_parent_has():
    script = f"""
import multiprocessing, talus
def height(mode):
    sim = talus.Simulation({str(TUMBLING)!r}, mode=mode, tune="off")
    sim.step(100)
    return sim.state()["position"][:, 2].mean()
first = height("hybrid")
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert all(abs(each - first) < 1e-6 for each in pool.map(height, ["auto", "host"]))
"""
    python("-c", script)


def test_a_recording_has_the_states_and_resumes():
    sim = talus.Simulation(SOLIDS, mode="host", out="run")
    sim.run(until=0.02)
    recording = talus.Recording("run")
    assert len(recording) == 2 and recording[-1].time == pytest.approx(0.02)
    for kind in {"grain", "fluid", "body", "cloth"}:
        for column in ("id", "position", "velocity"):
            np.testing.assert_allclose(recording[-1][kind][column], sim.state(kind)[column], rtol=1e-6)
    assert recording.probes["load.z"] == pytest.approx(sim.probes["load.z"])
    sim.close()
    resumed, whole = (
        talus.Simulation(SOLIDS, mode="host", out="run", resume=True),
        talus.Simulation(SOLIDS, mode="host"),
    )
    resumed.run(until=0.03)
    whole.run(until=0.03)
    np.testing.assert_equal(states_of(resumed), states_of(whole))
    assert resumed.probes["load.z"] == pytest.approx(whole.probes["load.z"])


def test_a_recording_reads_only_the_frames_that_are_asked_for():
    command("run", TUMBLING, "--mode", "host", "--steps", 400, "--out", "run")
    sorted(Path("run").rglob("*.vtu"))[0].write_text("damaged")
    recording = talus.Recording("run")
    assert len(recording[-1]["grain"]["id"]) == 384
    with pytest.raises(talus.BadInput, match=r"\.vtu"):
        recording[0]["grain"]


@pytest.mark.parametrize("scene", [SOLIDS, MACHINE, CONTINUA])
def test_usd_has_every_frame_and_kind(scene):
    from pxr import Usd, UsdGeom

    command("run", scene, "--mode", "host", "--steps", 250, "--out", "run")
    recording = talus.Recording("run")
    for _ in range(2):
        recording.to_usd("run.usdc")
    stage = Usd.Stage.Open(str(Path("run.usdc").resolve()))
    assert stage.GetEndTimeCode() == len(recording) - 1 >= 2
    for time, frame in enumerate(recording):
        assert set(frame) <= set(KINDS)
        for kind, columns in frame.items():
            points = UsdGeom.PointBased(stage.GetPrimAtPath(f"/talus/{kind}")).GetPointsAttr().Get(time)
            np.testing.assert_allclose(np.reshape(points, (-1, 3)), columns["position"].reshape(-1, 3), atol=1e-7)
    widths = UsdGeom.Points(stage.GetPrimAtPath("/talus/grain")).GetWidthsAttr().Get(1)
    np.testing.assert_allclose(widths, 2 * recording[1]["grain"]["radius"])
    Path("notes.usda").write_text("mine")
    with pytest.raises(talus.BadInput, match="did not write"):
        recording.to_usd("notes.usda")


def test_a_picture_shows_the_present_state(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.setenv("PATH", f"{Path(TALUS).parent}:{os.environ['PATH']}")
    sim = talus.Simulation(small_scene(spheres=[[0, 0, 0.01], [0.06, 0, 0.06]], walls=[FLOOR]))
    before = sim.picture((320, 240))
    sim.walls["floor"].velocity = (0, 0, 0.01)
    sim.run(until=0.2)
    after = sim.picture((320, 240))
    assert after.shape == (240, 320, 3) and (before != after).any(axis=2).mean() > 0.005
    assert (np.array(Image.open(io.BytesIO(after._repr_png_()))) == after).all()
    with pytest.raises(talus.BadInput, match="colour"):
        sim.picture(colour="mauve")


def test_a_large_state_is_in_the_order_of_ids_wherever_the_grains_are():
    random = np.random.default_rng(1)
    spheres = {
        "position": random.permutation(np.indices((45, 45, 45)).reshape(3, -1).T * 0.02 + 0.01),
        "radius": random.uniform(0.005, 0.009, 45**3),
        "velocity": random.uniform(-1, 1, (45**3, 3)),
    }
    state = talus.Simulation(small_scene(particles=[{"material": "sand", "spheres": spheres}]), mode="host").state()
    np.testing.assert_array_equal(state["id"], np.arange(45**3))
    for name, given in spheres.items():
        np.testing.assert_allclose(state[name], given, rtol=1e-6)
