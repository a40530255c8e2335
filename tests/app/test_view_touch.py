"""Touching a live run through the real window: dragging, throwing, motors and stepping back."""

from pathlib import Path

import numpy
import pytest
from conftest import rows_of, talus, talus_json
from window import needs_window

pytestmark = needs_window

JELLY = """
world = { min = [-0.3, -0.3, -0.3], max = [0.3, 0.3, 0.3], gravity = [0, 0, 0] }
time = { end = 1000, record_every = 0.5, probe_every = 0.01 }
materials.jelly = { density = 1000, young = 1e4 }
probes = [{ name = "motion", energy = "kinetic" }]
[[continua]]
material = "jelly"
model = "elastic"
fill = { min = [-0.04, -0.04, -0.04], max = [0.04, 0.04, 0.04] }
cell = 0.01
"""

MACHINES = """
world = { min = [-1, -1, -1], max = [1, 1, 1], gravity = [0, 0, 0] }
time = { end = 1000, record_every = 1, probe_every = 0.01 }
materials.wood = { density = 500 }
bodies = [{ name = "wheel", material = "wood", box = [0.4, 0.1, 0.1] }]
joints = [{ name = "axle", type = "hinge", body = "wheel", axis = [0, 0, 1], motor_speed = 1 }]
probes = [{ name = "spin", body_spin = "wheel" }]
[[walls]]
name = "drum"
material = "wood"
cylinder = { ends = [[0.7, 0, 0], [0.7, 0.2, 0]], radius = 0.1 }
motion = { rpm = 60 }
"""


def test_jelly_is_dragged_and_hit_by_a_ball_and_the_run_steps_back_to_before_each(view):
    Path("jelly.toml").write_text(JELLY)
    window = view("jelly.toml", "--paused", "--mode", "host", "--out", "run")
    window.state()
    window.point(window.centre())
    window.keys("t")
    thrown = window.until(lambda state: state["particles"] == 16**3 + 1)
    assert thrown["problem"] == "" and thrown["checkpoints"] == [[0, "a throw"]]
    window.keys("Right", "Right")
    window.until(lambda state: state["step"] == 2)
    window.keys("Left")
    back = window.until(lambda state: state["particles"] == 16**3)
    assert (back["step"], back["recording"], back["checkpoints"]) == (0, "", [])
    # The recording is whole, and goes on with its ball.
    talus("export", "run", "--kind", "body", "--out", "ball.csv")
    assert len(rows_of("ball.csv")) == 1
    assert talus_json("run", "jelly.toml", "--out", "run", "--resume", "--steps", 4)["bodies"]["count"] == 1

    window.xdotool("keydown", "ctrl", "mousedown", 1, "keyup", "ctrl")
    held = window.until(lambda state: state["selected"]["kind"] == "continuum")["selected"]
    window.point(numpy.add(window.centre(), (0, -150)))
    window.until(
        lambda state: state["selected"]["position"][2] > held["position"][2] + 0.01 and state["probe_rows"] > 2
    )
    window.xdotool("mouseup", 1)
    window.keys("space")
    assert window.state()["checkpoints"][0] == [0, "a drag"]
    window.click("Back to")
    window.click("Checkpoint 0")
    back = window.until(lambda state: state["step"] == 0)
    assert back["selected"] == held and back["probe_rows"] == 1


def test_sliders_drive_a_motor_and_a_wall_and_a_run_that_blew_up_steps_back(view):
    Path("machines.toml").write_text(MACHINES)
    window = view("machines.toml", "--paused", "--mode", "host", "--out", "run")
    assert window.state()["drives"] == pytest.approx({"axle": 1, "drum": 2 * numpy.pi})
    window.click("Drive axle rad/s", shift=(40, 0))
    window.click("Drive drum rad/s", shift=(-40, 0))
    drives = window.until(lambda state: state["drives"]["drum"] < 0)["drives"]
    assert drives["axle"] > 2
    window.keys(*["Right"] * 10)
    window.until(lambda state: state["step"] == 10)
    window.keys("Left")
    assert window.until(lambda state: state["step"] == 0)["drives"] == pytest.approx(drives | {"drum": 2 * numpy.pi})
    assert float(rows_of("run/probes.csv")[-1]["spin.z"]) == pytest.approx(drives["axle"], rel=1e-3)

    Path("machines.toml").write_text(
        JELLY + "velocity = [0, 0, 0.5]\npinned = [{ min = [-1, -1, -1], max = [1, 1, -0.03] }]\nspin = [0, 0, 400]"
    )
    window.until(lambda state: state["particles"] == 16**3)
    window.keys("space")
    window.until(lambda state: state["problem"] != "" and not state["playing"])
    window.keys("Left")
    step = window.until(lambda state: state["problem"] == "")["step"]
    window.keys("Right")
    window.until(lambda state: state["step"] == step + 1)
