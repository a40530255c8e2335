"""talus plan as a user runs it."""

import json
import math
from pathlib import Path

import numpy
import pytest
from conftest import ROOT, SHARED, contents_of, rows_of, talus, talus_json
from PIL import Image
from window import changed_share, needs_window

FACES = "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"
PROBLEM = """robot = "cube.obj"
obstacles = ["block.obj"]
min = [-3, -3, -1]
max = [3, 3, 1]
start = { position = [-2, 0, 0] }
goal = { position = [2, 0, 0], orientation = [1, 0, 0, 1] }
"""
SCENE = """
world = { min = [-3, -3, -3], max = [3, 3, 3], gravity = [0, 0, 0] }
time.step = 1e-3
materials.wood = { density = 500, young = 1e4 }
particles = [{ material = "wood", spheres = [{ position = [2.9, 2.9, 2.9], radius = 0.05 }] }]
bodies = [
  { name = "crate", material = "wood", box = [1, 1, 1], fixed = true },
  { name = "ball", material = "wood", capsule = { radius = 0.3, length = 0.5 }, position = [0, 2, 0] },
  { material = "wood", clump = [[0, 0, 0, 0.2], [0.3, 0, 0, 0.2]], position = [0, -2, 0] },
]
walls = [
  { name = "floor", material = "wood", plane = { point = [0,0,-1], normal = [0,0,1] }, motion.velocity = [0,0,-1] },
  { name = "arm", material = "wood", mesh = "cube.obj", scale = 2, position = [-2, 0, 0], \
orientation = [0.9, 0.3, 0, 0], motion = { poses = "path.csv", speed = 10, from = 0.01 } },
]
probes = [{ name = "arm", wall_shift = "arm" }]
"""


def write_box(name, half):
    corners = [[size * (2 * (k >> axis & 1) - 1) for axis, size in enumerate(half)] for k in range(8)]
    Path(name).write_text("".join("v {} {} {}\n".format(*corner) for corner in corners) + FACES)


def problem(old="", new=""):
    write_box("cube.obj", (0.1, 0.1, 0.1))
    write_box("block.obj", (0.5, 2, 2))
    Path("problem.toml").write_text(PROBLEM.replace(old, new))
    return "problem.toml"


def poses_in(path):
    return numpy.array([[float(row[key]) for key in ("x", "y", "z", "qw", "qx", "qy", "qz")] for row in rows_of(path)])


def assert_is_free(obstacles, robot, path):
    """At 200 poses on each edge. Blending quaternions stays on their arc."""
    poses = poses_in(path)
    between = []
    for first, second in zip(poses, poses[1:], strict=False):
        sign = [1] * 3 + [math.copysign(1, first[3:] @ second[3:])] * 4
        between += list(numpy.linspace(first, second * sign, 200))
    numpy.savetxt("between.csv", between, delimiter=",")
    assert not any(talus_json("collide", obstacles, robot, "--poses", "between.csv", "--query", "intersect")["results"])


@pytest.mark.parametrize("flags", [[], ["--planner", "roadmap", "--mode", "device"], ["--planner", "LAZY"]])
def test_a_path_goes_round_a_block_and_is_the_same_again(flags):
    result = talus_json("plan", problem(), "--out", "a.csv", "--seed", 7, *flags)
    poses = poses_in("a.csv")
    assert result["solved"] and result["plan_seconds"] > 0 and result["path_poses"] == len(poses)
    assert poses[0].tolist() == [-2, 0, 0, 1, 0, 0, 0]
    assert poses[-1] == pytest.approx([2, 0, 0, 0.5**0.5, 0, 0, 0.5**0.5])
    # A point would have a way of 6.
    assert 6 < result["length"] < 7
    assert_is_free("block.obj", "cube.obj", "a.csv")
    talus("plan", "problem.toml", "--out", "b.csv", "--seed", 7, "--threads", 1, *flags)
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()


@pytest.mark.parametrize("name", ["z-tunnel", "serial-walls", "maze", "alpha-1.6", "bugtrap"])
def test_other_peoples_problems(name, no_device):
    folder = SHARED / "planning" / name
    if not folder.exists():
        pytest.skip("../shared/data is absent")
    assert talus_json("plan", folder / "problem.toml", "--out", "path.csv", "--seconds", 600, env=no_device)["solved"]
    assert_is_free(folder / "obstacles.obj", folder / "robot.obj", "path.csv")


def test_time_runs_out_and_leaves_an_earlier_path_alone():
    Path("path.csv").write_text("earlier")
    arguments = ["plan", problem("3, ", "2, "), "--seconds", 0.2, "--save-roadmap", "roads.json", "--json"]
    done = talus(*arguments, "--out", "path.csv", status=1)
    result = json.loads(done.stdout)
    assert result["solved"] is False and 1.2 <= result["gap"] < 4.1 and result["searched_poses"] > 2
    assert "no path was found in 0.2 s" in done.stderr and Path("path.csv").read_text() == "earlier"
    assert len(json.loads(Path("roads.json").read_text())["poses"]) == result["searched_poses"]
    talus(*arguments, "--out", "new.csv", status=1)
    assert not Path("new.csv").exists()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[-2, 0, 0]", "[-0.5, 0, 0]", "problem.toml:5: the start, at [-0.5, 0, 0], collides with block.obj at [-0.5,"),
        ("[2, 0, 0]", "[0, 0, 0]", "problem.toml:6: the goal, at [0, 0, 0], collides: it lies wholly inside"),
        ("[2, 0, 0]", "[2, 0, 1.5]", "the goal, at [2, 0, 1.5], is out of bounds: z must be from -1 to 1"),
        ("[-2, 0, 0]", "[-0.6000001, 0, 0]", "is only 1e-07 from block.obj"),
        ("min", "clearance = 1.5\nmin", "is only 1.4 from block.obj"),
        ("min", "mini", "mini"),
        ("min = [-3", "min = [4", "problem.toml:4: min is above max"),
        ("[1, 0, 0, 1]", "[0, 0, 0, 0]", "problem.toml:6"),
        ('["block.obj"]', "[]", "there are no obstacles"),
        ("cube", "lost", "problem.toml:1: there is no file lost.obj"),
        ("cube.obj", ".", "problem.toml:1: '.' names a folder"),
        ("cube.obj", "", "problem.toml:1"),
        ("min", "format = 2\nmin", "newer format"),
        ("min", "time = 2\nmin", "time is for the walls of a scene"),
        ('"cube.obj"', '{ wall = "a" }', "needs a scene"),
        ('"cube.obj"', '{ wall = "spade" }\nscene = "scoop"', "problem.toml:1: the scene has no wall"),
        ('"cube.obj"', '{ wall = "tank" }\nscene = "scoop"', "only a wall with a mesh"),
    ],
)
def test_a_bad_problem_is_refused(old, new, words):
    done = talus("plan", problem(old, new), "--out", "path.csv", "--json", status=2)
    assert words in done.stderr and done.stdout == "" and not Path("path.csv").exists()


def test_no_output_replaces_an_input():
    talus("plan", problem(), "--save-roadmap", "roads.json")
    before = contents_of(".")
    for flags in (
        ["--out", "problem.toml"],
        ["--out", "./cube.obj"],
        ["--save-roadmap", "block.obj"],
        ["--out", "roads.json", "--roadmap", "roads.json"],
        ["--out", "x", "--save-roadmap", "x"],
        ["--screenshot", "a.png"],
        ["--start", "1,2,3"],
    ):
        talus("plan", "problem.toml", *flags, status=2)
    assert contents_of(".") == before
    assert "piano, rings or scoop" in talus("plan", "pianos", status=2).stderr


def test_a_roadmap_is_saved_and_asked_again():
    first = talus_json("plan", problem(), "--planner", "roadmap", "--save-roadmap", "roads.json")
    ends = ["--start", "2,-1,0.5,1,0,0,0", "--goal", "-1,1,0,0,1,0,0"]
    files = ["--roadmap", "roads.json", "--save-roadmap", "roads.json", "--out", "path.csv"]
    again = talus_json("plan", "problem.toml", *ends, *files)
    assert again["found_by"] == "saved" and again["roadmap_edges"] < first["roadmap_edges"] / 4
    assert poses_in("path.csv")[-1].tolist() == [-1, 1, 0, 0, 1, 0, 0]
    assert_is_free("block.obj", "cube.obj", "path.csv")
    assert talus_json("plan", "problem.toml", "--roadmap", ROOT / "tests/formats/roadmap-1.json")["found_by"] == "saved"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"talus_roadmap": 1,\n"poses": [', "roads.json:2: this is not JSON"),
        ("[[]]", "not a roadmap"),
        ('{"talus_roadmap": 3, "poses": [], "edges": []}', "newer format"),
        ('{"talus_roadmap": 1, "poses": [[0, 0, 0, 1, 0, 0]], "edges": []}', "pose 0"),
        ('{"talus_roadmap": 1, "poses": [[1e999, 0, 0, 1, 0, 0, 0]], "edges": []}', "too large"),
        ('{"talus_roadmap": 1, "poses": [[0, 0, 0, 1, 0, 0, 0]], "edges": [[0, 1]]}', "edge 0"),
    ],
    ids=range(6),
)
def test_a_bad_roadmap_is_refused(text, words):
    Path("roads.json").write_text(text)
    assert words in talus("plan", problem(), "--roadmap", "roads.json", status=2).stderr


def arm_problem(more=""):
    problem()
    Path("scene.toml").write_text(SCENE)
    Path("arm.toml").write_text('scene = "scene.toml"\nrobot.wall = "arm"\ngoal.position = [2, 0, 0]\n' + more)
    return "arm.toml"


def test_the_obstacles_of_a_scene():
    def met_at(place, more=""):
        return talus("plan", arm_problem(more), "--goal", f"{place},1,0,0,0", status=2).stderr

    assert "collides with the body 'crate'" in met_at("0.5,0,0")
    assert "collides with the body 'ball'" in met_at("0,2,0.749")
    assert "collides with body 2" in met_at("0.699,-2,0")
    assert "collides with the wall 'floor'" in met_at("2,0,-1")
    assert "collides with the wall 'floor'" in met_at("2,0,-1.5", "time = 0.5")
    assert "z must be from -3 to 3" in met_at("2,0,4")


def test_a_planned_path_drives_a_wall():
    talus("plan", arm_problem(), "--out", "path.csv")
    write_box("crate.obj", (0.5, 0.5, 0.5))
    write_box("arm.obj", (0.2, 0.2, 0.2))
    assert_is_free("crate.obj", "arm.obj", "path.csv")
    talus("run", "scene.toml", "--steps", 1000, "--set", "time.probe_every=0.01", "--out", "run", "--mode", "host")
    places = numpy.array([[float(value) for value in row.values()][1:4] for row in rows_of("run/probes.csv")])
    steps = numpy.linalg.norm(numpy.diff(places, axis=0), axis=1)
    assert places[-1] - places[0] == pytest.approx([4, 0, 0]) and steps[0] == 0 and 0.05 < steps.max() <= 0.1 + 1e-9


def test_the_shipped_scoop_follows_a_free_path_through_sand():
    assert talus_json("plan", "scoop")["solved"]
    talus("run", "scoop", "--steps", 10, "--out", "run", "--mode", "host")
    talus("run", "run/scene.resolved.toml", "--steps", 10, "--out", "again", "--mode", "host")
    assert Path("run/scene.resolved.toml").read_text() == Path("again/scene.resolved.toml").read_text()


def gold_share(picture):
    return (abs(picture.astype(int) - [255, 217, 77]).max(axis=2) < 6).mean()


@needs_window
def test_the_window_plays_the_path(view):
    window = view(problem(), "--view", "--planner", "roadmap", command="plan")
    window.until(lambda state: state["playing"] and state["share"] > 0.02)
    window.keys("Home")
    at_start = window.picture()
    assert window.state()["position"] == [-2, 0, 0] and gold_share(at_start) > 0
    window.keys("End")
    at_goal = window.picture()
    assert window.state()["position"] == [2, 0, 0] and changed_share(at_start, at_goal) > 0
    window.click("Roadmap")
    assert changed_share(at_goal, window.picture()) > 0.02
    window.click("Path")
    assert abs(window.state()["position"][0]) < 2
    window.quit()


@needs_window
def test_a_screenshot_of_a_plan_and_of_a_failure(display):
    flags = ["--view", "--size", "640x400", "--at", 50, "--screenshot"]
    talus("plan", "piano", *flags, "a.png", env={"DISPLAY": display})
    talus("plan", problem("3, ", "2, "), "--seconds", 0.1, *flags, "b.png", env={"DISPLAY": display}, status=1)
    assert gold_share(numpy.array(Image.open("a.png"))) > 0 == gold_share(numpy.array(Image.open("b.png")))
