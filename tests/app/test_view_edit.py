"""Building a scene in the real window, and the rest of the workbench: the gallery, the layout, the ruler, comparing."""

import os
import shutil
import signal
from pathlib import Path

import numpy
import pytest
import tomllib
from conftest import ROOT, TUMBLING, rows_of, talus
from window import changed_share, needs_window

pytestmark = needs_window

TRAY = """# A tray of sand.
[world]
min = [-0.1, -0.1, -0.02]   # with room below
max = [0.1, 0.1, 0.2]

[[walls]]
name = "tray"
tank = { max = [0.06, 0.04, 0.05], min = [-0.06, -0.04, 0] }
material = "sand"

# Soft, for a long step.
[materials.sand]
young = 1e7     # Pa
density = 2_500

[[particles]]
material = "sand"
fill = { ends = [[0, 0, 0.06], [0, 0, 0.1]], radius = 0.02 }
radius = 0.003
count = 50
""".replace("\n", "\r\n")


@pytest.fixture
def tray():
    Path("tray.toml").write_bytes(TRAY.encode())
    return Path("tray.toml")


def scene_in(window):
    return tomllib.loads(window.state()["text"])


def drag_control(window, name, by):
    window.drag(window.state()["controls"][name], by)


def test_from_an_stl_to_a_flow_rate_that_talus_run_repeats(view):
    shutil.copy(ROOT / "scenes/meshes/hopper.stl", ".")
    window = view("--mode", "host")
    for control in ("Start from a mesh", "File hopper.stl", "Open this"):
        window.click(control)
    assert "120 × 120 × 180" in window.state()["question"]
    for control in ("millimetres", "Add", "Grains", "Add", "Probe of flow", "Part time"):
        window.click(control)
    window.type("time.end", "0.7")
    # Fewer and softer grains make it quick.
    for part, key, value in (("particles[0]", "solid_fraction", "0.2"), ("materials.sand", "young", "3e6")):
        window.click(f"Part {part}")
        window.type(f"{part}.{key}", value)
    assert window.state()["problem"] == ""
    window.click("Run")
    window.until(lambda state: state["probe_rows"] == 36 and not state["playing"], seconds=300)
    drag_control(window, "Plot flow", (120, 0))
    state = window.state()
    window.keys("ctrl+s")
    window.type("Path", "hopper")
    assert not window.until(lambda state: "Saved" in state["message"])["modified"]
    window.quit()

    talus("run", "hopper.toml", "--mode", "host", "--out", "run")
    rows = [row for row in rows_of("run/probes.csv") if state["span"][0] <= float(row["time"]) <= state["span"][1]]
    mass, time = (float(rows[-1][column]) - float(rows[0][column]) for column in ("flow.total", "time"))
    assert time > 0.25 and state["readings"]["flow"] == [pytest.approx(mass / time, rel=1e-6)]
    # Beverloo's law for the orifice of 30 mm, with its usual constants and a bed that is 58% solid.
    assert mass / time == pytest.approx(0.58 * 0.58 * 2600 * 9.81**0.5 * (0.03 - 1.5 * 0.0043) ** 2.5, rel=0.15)


def test_dropped_meshes_become_walls_and_a_dropped_scene_opens(view, tray):
    for name, size in (("in metres.obj", 0.1), ("in mm.OBJ", 100)):
        Path(name).write_text(f"v 0 0 0\nv {size} 0 0\nv 0 {size} 0\nf 1 2 3\n")
    window = view()
    window.drop(tray)
    window.until(lambda state: state["particles"] == 50)
    window.drop("in mm.OBJ", "in metres.obj")
    window.click("millimetres")
    walls = scene_in(window)["walls"][1:]
    assert [(wall["mesh"], wall["scale"]) for wall in walls] == [("in mm.OBJ", 0.001), ("in metres.obj", 1)]
    assert window.state()["problem"] == "" and window.state()["text"].startswith(TRAY[:100])


def test_an_edit_keeps_the_rest_of_the_file_and_errors_stand_beside_their_fields(view, tray):
    window = view(tray, "--paused")
    window.click("Edit")
    window.click("Part materials.sand")
    for typed in ("0,3", "7"):
        window.type("materials.sand.poisson", typed)
        assert "Error materials.sand.poisson" in window.state()["controls"] and not window.state()["modified"]
    window.type("materials.sand.young", "")
    state = window.state()
    assert "young is missing" in state["problem"] and "Error materials.sand.young" in state["controls"]
    window.keys("ctrl+z")
    assert (window.state()["text"], window.state()["problem"]) == (TRAY, "")
    # What is still being typed is saved too.
    window.click("materials.sand.young")
    window.xdotool("type", "2e7")
    window.frames_later()
    window.keys("ctrl+s")
    window.until(lambda state: "Saved" in state["message"])
    assert tray.read_bytes().decode() == TRAY.replace("1e7", "2e7")


def test_handles_move_turn_and_size_what_is_clicked(view, tray):
    window = view(tray, "--edit", "--camera", "-90,0")
    window.state()
    window.click("Part particles[0]")
    start = window.state()
    middle = (start["controls"]["Handle z"][0], start["controls"]["Handle x"][1])
    window.click("Part walls[0]")
    window.click(middle)
    assert window.state()["part"] == "particles[0]"

    # Square to the line of sight, in the plane of the camera's target.
    (_, top), (_, bottom) = start["picture"]
    metres_per_pixel = start["camera"]["distance"] * numpy.tan(0.28) / ((bottom - top) / 2)
    drag_control(window, "Handle x", (60, 25))
    ends = numpy.array(scene_in(window)["particles"][0]["fill"]["ends"])
    assert ends[:, 0] == pytest.approx(60 * metres_per_pixel, abs=3 * metres_per_pixel)
    assert ends[:, 1:].tolist() == [[0, 0.06], [0, 0.1]]
    window.click("Undo")
    assert window.state()["text"] == TRAY

    window.click("Turn")
    spoke = numpy.subtract(window.state()["controls"]["Handle y"], middle)
    drag_control(window, "Handle y", numpy.subtract((-spoke[1], spoke[0]), spoke))
    assert scene_in(window)["particles"][0]["fill"]["ends"] == [[-0.02, 0, 0.08], [0.02, 0, 0.08]]

    window.click("Part walls[0]")
    window.click("Size")
    drag_control(window, "Handle +z", (0, -40))
    tank = scene_in(window)["walls"][0]["tank"]
    assert tank["max"] == pytest.approx([0.06, 0.04, 0.05 + 40 * metres_per_pixel], abs=3 * metres_per_pixel)
    assert tank["min"] == [-0.06, -0.04, 0]

    for control in ("Add", "Box"):
        window.click(control)
    window.type("bodies[0].orientation[z]", "90")
    assert scene_in(window)["bodies"][0]["orientation"] == pytest.approx([0.5**0.5, 0, 0, 0.5**0.5])


def test_nothing_is_lost_or_overwritten_without_a_question(view, tray):
    window = view(tray, "--edit")
    tray.write_text(TRAY.replace("count = 50", "count = 60"))
    window.until(lambda state: state["particles"] == 60)
    window.click("Part particles[0]")
    window.type("particles[0].count", "70")
    theirs = TRAY.replace("count = 50", "count = 80")
    tray.write_text(theirs)
    window.click("Save")
    assert "changed on disk" in window.state()["question"]
    window.click("Other name")
    Path("other.toml").write_text("mine")
    window.type("Path", "other.toml")
    assert "there already" in window.state()["question"]
    window.click("Cancel")
    window.keys("q")
    assert "not saved" in window.until(lambda state: state["question"])["question"]
    window.click("Cancel")
    assert window.state()["particles"] == 70
    window.process.send_signal(signal.SIGKILL)
    window.process.wait()

    window = view()
    window.click("Recover tray.toml")
    window.until(lambda state: state["particles"] == 70 and state["modified"])
    window.keys("q")
    window.click("Save them")
    assert tray.read_bytes().decode() == theirs and Path("other.toml").read_text() == "mine"
    window.point(window.state()["controls"]["Overwrite"])
    window.xdotool("click", 1)
    assert window.process.wait(60) == 0 and "count = 70" in tray.read_text()
    assert not list(Path(os.environ["XDG_STATE_HOME"]).glob("talus/unsaved/*"))


def test_the_layout_and_the_recent_files_are_remembered(view, tray):
    window = view(tray, "--paused")
    first = window.state()
    assert first["picture"][1][1] > 650
    drag_control(window, "Side edge", (40, 0))
    window.click("Timeline")
    window.keys("ctrl+equal", "ctrl+equal")
    changed = window.state()
    assert changed["text_size"] == 1.2 * first["text_size"]
    assert changed["picture"][0][0] == pytest.approx(1.2 * (first["picture"][0][0] + 43), abs=3)
    assert changed["picture"][1][1] < 500
    window.quit()
    window = view()
    window.click(f"Recent {tray.resolve()}")
    assert window.until(lambda state: state["particles"] == 50)["picture"] == changed["picture"]


def test_the_ruler_measures_between_corners_of_a_wall(view, tray):
    window = view(tray, "--paused", "--camera", "-90,0")
    state = window.state()
    (_, top), (_, bottom) = state["picture"]
    window.click("Ruler")
    for corner in ([-0.06, -0.04, 0], [0.06, -0.04, 0.05]):
        x, y, z = numpy.subtract(corner, state["camera"]["target"])
        scale = (bottom - top) / 2 / numpy.tan(0.28) / (state["camera"]["distance"] + y)
        window.click(window.centre() + (x * scale + 2, -z * scale - 2))
    assert numpy.subtract(*window.state()["ruler"]) == pytest.approx([-0.12, 0, -0.05])


def test_two_recordings_play_side_by_side_on_one_clock(view):
    common = [TUMBLING, "--set", 'probes=[{name="motion", energy="kinetic"}]']
    talus("run", *common, "--set", "time.record_every=1e-3", "--set", "time.end=0.003", "--out", "coarse")
    talus("run", *common, "--set", "time.record_every=5e-4", "--set", "time.end=0.004", "--out", "fine")
    window = view("coarse", "--paused", "--colour", "speed")
    for control in ("Compare with another", "File fine", "Open this"):
        window.click(control)
    assert window.state()["frames"] == 9

    def difference_of_halves():
        left, right = numpy.split(window.picture()[60:], 2, axis=1)
        return changed_share(left[:, 3:-3], right[:, 3:-3])

    window.keys("Right")
    assert window.state()["times"] == pytest.approx([0, 5e-4]) and difference_of_halves() > 0.005
    window.keys("Right")
    state = window.state()
    assert state["times"] == pytest.approx([1e-3, 1e-3]) and difference_of_halves() == 0
    assert state["readings"]["motion"][0] == state["readings"]["motion"][1] > 0
    window.keys("End")
    assert window.state()["times"] == pytest.approx([3e-3, 4e-3])


def test_recordings_side_by_side_share_their_colour_scales(view, tray):
    for name, speed in (("slow", 0.9), ("fast", 9)):
        talus("run", tray, "--set", f"particles.0.velocity=[{speed}, 0, 0]", "--steps", 0, "--out", name)
    window = view("slow", "--beside", "fast", "--colour", "speed", "--bare", "--no-panels", "--no-walls")
    # The ramp runs from indigo to yellow, and each alone would be near the top of its own.
    halves = numpy.split(window.picture().astype(int), 2, axis=1)
    slow, fast = ((half[..., 1] - half[..., 2] > 40).sum() for half in halves)
    assert slow == 0 and fast > 1000
