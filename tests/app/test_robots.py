"""Robots with joints, from the command line, in the window and from Python."""

import math
from pathlib import Path

import numpy
import pytest
import talus as package
from conftest import ROOT, SHARED, rows_of, talus, talus_json
from window import changed_share, needs_window

PROBLEM = f"""robot.urdf = "{ROOT}/scenes/meshes/digger.urdf"
obstacles = [{{ cylinder = {{ radius = 0.03, length = 0.3 }}, position = [0.25, 0.25, 0.15] }}]
start.joints = [0, 0.2, -0.4, 0]
goal.joints = [1.6, 0.2, -0.4, 0]
"""
JOINTS = ["slew", "boom", "stick", "curl"]


def problem(name="arm.toml", old="", new=""):
    Path(name).write_text(PROBLEM.replace(old, new))
    return name


def test_a_scene_follows_the_path_that_was_planned_for_its_robot_and_resumes():
    Path("scene.toml").write_text(
        """world = { min = [-1, -1, -1], max = [1, 1, 1] }
time = { end = 5, checkpoint_every = 0.5 }
materials.steel.rigid = true
walls = [{ name = "post", material = "steel", cylinder = { ends = [[0.25,0.25,0], [0.25,0.25,0.3]], radius = 0.03 } }]
robots = [{ name = "arm", urdf = "shipped:digger.urdf", joints = [0, 0.2, -0.4, 0], follow = "path.csv" }]
probes = [{ name = "slew", joint_travel = "arm.slew" }, { name = "post", wall_force = "post" }]
"""
    )
    Path("p.toml").write_text('scene = "scene.toml"\nrobot.name = "arm"\ngoal.joints = [1.6, 0.2, -0.4, 0]\n')
    for flags in ([], ["--timed"]):
        facts = talus_json("plan", "p.toml", "--out", "path.csv", *flags)
        assert list(rows_of("path.csv")[0]) == facts["columns"] == ["time"] * len(flags) + JOINTS
    assert facts["found_by"] == "tree" and float(rows_of("path.csv")[-1]["time"]) == facts["duration"] < 5
    talus("run", "scene.toml", "--out", "run", "--set", "time.end=1")
    talus("run", "scene.toml", "--out", "run", "--resume")
    rows = rows_of("run/probes.csv")
    assert float(rows[-1]["slew"]) == pytest.approx(1.6, abs=1e-4)
    assert {float(row["post.x"]) for row in rows} == {0}
    assert len(package.Recording("run")[-1]["body"]["position"]) == 5


def test_a_batch_gives_each_problem_the_path_that_it_has_alone():
    names = [problem(), problem("far.toml", "[1.6", "[2"), problem("bad.toml", "[1.6", "[9")]
    facts = talus_json("plan", *names, "--out", "paths", status=2)
    assert [each["solved"] for each in facts["problems"]] == [True, True, False]
    assert "bad.toml:4" in facts["problems"][2]["error"] and "'slew'" in facts["problems"][2]["error"]
    talus("plan", "arm.toml", "--goal", "2,0.2,-0.4,0", "--out", "alone.csv")
    assert Path("alone.csv").read_text() == Path("paths/far.csv").read_text() != Path("paths/arm.csv").read_text()


def test_a_path_replaces_no_other_table_and_a_roadmap_fits_only_its_robot():
    Path("data.csv").write_text("time,load\n0,1\n")
    assert "no path that talus wrote" in talus("plan", problem(), "--out", "data.csv", status=2).stderr
    talus("plan", "arm.toml", "--save-roadmap", "roads.json")
    assert talus_json("plan", "arm.toml", "--roadmap", "roads.json")["found_by"] == "saved"
    assert "other joints" in talus("plan", "rings", "--roadmap", "roads.json", status=2).stderr


def test_python_plans_and_steers():
    facts = package.plan(problem(), goal=[1.5, 0.2, -0.4, 0], timed=True)
    assert facts["path"][-1].tolist() == [facts["duration"], 1.5, 0.2, -0.4, 0]
    robot = {"name": "arm", "urdf": "shipped:digger.urdf", "follow": facts["path"]}
    sim = package.Simulation(package.Scene({"world": {"min": [-1] * 3, "max": [1] * 3}, "robots": [robot]}))
    sim.joints["arm.boom"].target = 0.5
    sim.run(until=facts["duration"] + 0.3)
    reach = 0.02 + 0.11 * math.cos(0.5)
    right = [reach * math.cos(1.5), reach * math.sin(1.5), 0.185 + 0.11 * math.sin(0.5)]
    assert numpy.allclose(sim.state("body")["position"][2], right, atol=1e-5)


def test_the_shipped_digger_follows_a_path_through_the_points_of_its_problem():
    planned = package.plan("digger")["path"]
    text = (ROOT / "scenes/digger.toml").read_text().split("follow = [")[1].split("\n]")[0]
    shipped = numpy.array([[float(word) for word in row.strip(" [],").split(",")] for row in text.split("\n")[1:]])
    assert numpy.allclose(planned[[0, 1, 2, -1]], shipped[[0, 1, 2, -1]], atol=1e-4)


@pytest.mark.skipif(not (SHARED / "robots").exists(), reason="the shared data are absent")
def test_every_problem_of_motion_bench_maker_is_solved():
    names = sorted((SHARED / "robots/problems").glob("*.toml"))
    assert len(names) >= 35 and talus_json("plan", *names)["solved"]


@needs_window
def test_the_window_poses_the_robot_by_its_sliders(view):
    window = view(
        problem(old="[0.25, 0.25, 0.15]", new="[0.35, 0, 0.15]", name="w.toml"),
        "--start",
        "-1,0.2,-0.4,0",
        "--view",
        command="plan",
    )
    window.keys("Home")
    before = window.picture()
    assert window.state()["state"] == [-1, 0.2, -0.4, 0] and window.state()["touch"] == ""
    window.click("slew")
    assert abs(window.state()["state"][0]) < 0.1 and "touches obstacles[0]" in window.state()["touch"]
    assert changed_share(before, window.picture()) > 0
    window.quit()
