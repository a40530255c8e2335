"""talus collide: every query, its files, its refusals, and its window."""

import math
from pathlib import Path

import numpy
import pytest
from conftest import SHARED, talus, talus_json
from PIL import Image
from window import changed_share, needs_window

CUBE_FACES = "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"
MEDIT = "MeshVersionFormatted 2\nDimension 3\nVertices\n5\n0 0 0 0\n4 0 0 0\n0 4 0 0\n0 0 4 0\n1 1 {} 0\n"
MEDIT += "Tetrahedra\n2\n1 2 3 4 0\n1 2 3 5 0\nEnd\n"
GMSH_2 = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n1 0 0 0\n2 4 0 0\n3 0 4 0\n4 0 0 4\n9 1 1 {}\n$EndNodes\n"
GMSH_2 += "$Elements\n3\n1 2 2 0 1 1 2 4\n2 4 2 0 1 1 2 3 4\n3 4 2 0 1 1 2 3 9\n$EndElements\n"
GMSH_4 = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n2 5 1 9\n0 1 0 1\n1\n0 0 0\n3 1 0 4\n2\n3\n4\n9\n"
GMSH_4 += "4 0 0\n0 4 0\n0 0 4\n1 1 {}\n$EndNodes\n$Elements\n1 2 1 2\n3 1 4 2\n1 1 2 3 4\n2 1 2 3 9\n$EndElements\n"
MODES = pytest.mark.parametrize("mode", ["host", "device"])


def write(name, text):
    Path(name).write_bytes(text.encode())
    return name


def cube(name="cube.obj", side=1):
    corners = "".join(f"v {side * (k & 1)} {side * (k >> 1 & 1)} {side * (k >> 2)}\n" for k in range(8))
    return write(name, corners + CUBE_FACES)


def dart(name, height, faces="f 1 2 3\nf 4 5 6\n"):
    """A triangle whose lowest corner is at that height over another."""
    return write(name, f"v 0 0 0\nv 4 0 0\nv 0 4 0\nv 1 1 {height}\nv 1 2 {height + 5}\nv 2 1 {height + 5}\n{faces}")


@MODES
def test_two_meshes_are_apart_intersecting_or_contained(mode):
    def ask(a, b, pose, *flags):
        return talus_json("collide", a, b, "--pose", pose, "--mode", mode, *flags)

    big, small = cube(), cube("small.obj", 0.25)
    apart = ask(big, big, "-4,5,1,1,0,0,0")
    assert (apart["intersecting"], apart["contained"], apart["triangle_pairs"]) == (False, False, 0)
    assert apart["distance"] == 5 and apart["closest_points"] == [[0, 1, 1], [-3, 5, 1]] and "depth" not in apart
    assert ask(big, big, "3,0,0,1,0,0,1")["distance"] == pytest.approx(1)

    crossing = ask(big, big, "0.9,0.5,0.4,1,0,0,0", "--pairs")
    assert crossing["intersecting"] and crossing["distance"] == 0
    assert crossing["triangle_pairs"] == len(crossing["pairs"]) > 0
    assert [crossing["depth"], *crossing["direction"]] == pytest.approx([0.1, 1, 0, 0], abs=1e-7)
    for shapes, tolerance in (("convex", 1e-6), ("field", 0.02)):
        contacts = ask(big, big, "0.9,0.5,0.4,1,0,0,0", "--contacts", shapes)["contacts"]
        assert len(contacts) == 4 and contacts[0]["depth"] == pytest.approx(0.1, abs=tolerance)

    inside = ask(big, small, "0.125,0.375,0.375,1,0,0,0")
    assert (inside["intersecting"], inside["contained"], inside["inner"]) == (False, True, "B")
    assert (inside["distance"], inside["depth"]) == pytest.approx((0.125, 0.375))
    assert ask(small, big, "-0.25,-0.25,-0.25,1,0,0,0")["inner"] == "A"
    assert ask(big, big, "0,0,0,1,0,0,0")["depth"] == pytest.approx(1)
    assert ask(big, big, "1,0,0,1,0,0,0")["depth"] == pytest.approx(0, abs=1e-8)


@MODES
def test_batches_of_poses_rays_and_boxes(mode):
    def ask(*words):
        return talus_json("collide", *words, "--mode", mode)

    plain = write("plain.csv", "x,y,z,qw,qx,qy,qz\n0.5,0,0,1,0,0,0\n3.5,0,0,1,0,0,0\n")
    saved = write("saved.csv", "\ufeffTrial 3\r\nQW;qx;qy;qz;X;Y;Z\r\n\r\n1;0;0;0;0,5;0;0\r\n2;0;0;0;3,5;0;0\r\n")
    for poses in (plain, saved):
        found = ask(cube(), cube(), "--poses", poses, "--query", "intersect")
        assert found["results"] == [True, False] and 0 < found["query_seconds"] < 60
        assert (found["device"] == "none") == (mode == "host")
        assert ask(cube(), cube(), "--poses", poses, "--query", "distance", "--volume", "rss")["results"] == [0, 2.5]
    assert talus("collide", cube(), cube(), "--poses", plain).stdout.split() == ["true", "false"]
    rays = write("rays.csv", "x,y,z,dx,dy,dz\n0.5,0.5,3,0,0,-9\n0.5,0.5,3,0,0,1\n")
    assert ask(cube(), "--rays", rays)["results"] == [2, None]
    boxes = write("boxes.csv", "0,0,0,1,1,1\n5,5,5,6,6,6\n1,1,1,5,2,2\n")
    for method in ("grid", "sweep", "tree"):
        assert ask("--boxes", boxes, "--broad", method, "--pairs")["pairs"] == [[0, 2]]


@MODES
def test_a_mesh_against_itself(mode):
    def ask(*words):
        return talus_json("collide", *words, "--self", "--mode", mode)

    over, under = dart("over.obj", 1), dart("under.obj", -3)
    assert (ask(cube())["triangle_pairs"], ask(under)["triangle_pairs"]) == (0, 1)
    assert ask(over, "--to", under)["first_contact"] == pytest.approx(0.25, abs=1e-12)
    assert ask(over, "--to", dart("higher.obj", 2))["first_contact"] is None
    assert ask(under, "--to", over)["first_contact"] == 0
    for text, ending in ((MEDIT, "mesh"), (GMSH_2, "msh"), (GMSH_4, "msh")):
        found = ask(write(f"a.{ending}", text.format(-1)), "--to", write(f"b.{ending}", text.format(1)))
        assert found["triangle_pairs"] == 0 and found["first_contact"] == pytest.approx(0.5)


@MODES
@pytest.mark.skipif(not SHARED.exists(), reason="it needs ../shared/data")
def test_the_degenerate_queries_have_no_false_negative(mode):
    file = SHARED / "ccd/queries.txt"
    right = numpy.array([line.split()[1] == "1" for line in file.read_text().splitlines() if line[:2] in ("vf", "ee")])
    found = numpy.array(talus_json("collide", "--queries", file, "--mode", mode)["results"])
    assert right.any() and found[right].all() and found[~right].mean() <= 0.1


def test_a_query_is_answered_whatever_its_line_says_and_needs_no_device(no_device):
    way = "1 1 1  0 0 0  4 0 0  0 4 0  1 1 {}  0 0 0  4 0 0  0 4 0"
    file = write("queries.txt", f"# two\r\nvf 0 {way.format(-3)}\r\n\r\nVF 1 {way.format(0.5)}\r\n")
    found = talus_json("collide", "--queries", file, env=no_device)
    assert found["results"] == [True, False] and found["times"] == [pytest.approx(0.25), None]
    assert "no OpenCL device" in talus("collide", "--queries", file, "--mode", "device", env=no_device, status=2).stderr


def test_triangles_of_no_area_get_finite_answers():
    line = write("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n")
    for other in (line, write("point.obj", "v 1 0 0\nv 1 0 0\nv 1 0 0\nf 1 2 3\n"), cube()):
        found = talus_json("collide", line, other, "--contacts", "convex")
        assert found["intersecting"] and found["depth"] < 1e-8 and math.hypot(*found["direction"]) == pytest.approx(1)
        assert talus_json("collide", line, other, "--pose", "0,0,2,1,0,0,0")["distance"] == 2
    assert talus_json("collide", line, "--self", "--to", line)["first_contact"] is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cube.obj empty.obj", "empty.obj"),
        ("nan.obj cube.obj", "nan.obj:2"),
        ("cube.obj", "takes 2 meshes, and has 1"),
        ("cube.obj cube.obj --pose 1,2,3", "seven finite numbers"),
        ("cube.obj cube.obj --pose nan,0,0,1,0,0,0", "seven finite numbers"),
        ("cube.obj cube.obj --pose 1,0,0,0,0,0,0", "the quaternion is 0"),
        ("cube.obj cube.obj --poses nan.csv", "nan.csv:3"),
        ("cube.obj cube.obj --poses short.csv", "named qz"),
        ("cube.obj cube.obj --query distance", "add --poses"),
        ("cube.obj cube.obj --broad grid", "does not go with"),
        ("cube.obj over.obj --contacts field", "over.obj: the mesh is open"),
        ("cube.obj --to cube.obj", "add --self"),
        ("cube.obj --self --to over.obj", "its topology is not that of cube.obj"),
        ("over.obj --self --to other.obj", "its faces join other vertices"),
        ("cut.mesh --self", "ends too soon"),
        ("--queries short.txt", "short.txt:1"),
    ],
)
def test_bad_input_is_named(words, message):
    cube(), dart("over.obj", 1), dart("other.obj", 1, "f 1 2 4\nf 3 5 6\n")
    write("empty.obj", "v 0 0 0\n"), write("nan.obj", "v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n")
    write("nan.csv", "x,y,z,qw,qx,qy,qz\n0,0,0,1,0,0,0\n0,nan,0,1,0,0,0\n")
    (
        write("short.csv", "x,y,z,qw,qx,qy\n0,0,0,1,0,0\n"),
        write("short.txt", "vf 0 1 2 3\n"),
        write("cut.mesh", MEDIT[:60]),
    )
    done = talus("collide", *words.split(), "--json", status=2)
    assert message in done.stderr and done.stdout == ""


def share_in(picture, strong):
    """Of the pixels in which that channel stands out."""
    channels = picture.astype(int)
    return (channels[..., strong] > numpy.delete(channels, strong, axis=2).max(axis=2) + 60).mean()


@needs_window
def test_the_window_shows_the_answers_as_a_mesh_is_moved(view):
    window = view(cube(), cube(), "--view", "--pose", "1.5,0.2,0.3,1,0,0,0", "--camera", "-90,10", command="collide")
    apart = window.picture()
    assert window.state()["distance"] == 0.5 and share_in(apart, 1) > 0 and share_in(apart, 0) == 0
    window.xdotool("keydown", "ctrl")
    window.drag(window.centre(), (-180, 0))
    window.drag(window.centre(), (30, 20), button=3)
    window.xdotool("keyup", "ctrl")
    state = window.state()
    asked = talus_json("collide", cube(), cube(), "--pose", state["pose"])
    assert state["triangle_pairs"] == asked["triangle_pairs"] > 0 and float(state["pose"].split(",")[3]) < 0.999
    assert share_in(window.picture(), 0) > 0.01
    window.click("Separate")
    assert 0 < window.state()["distance"] < 1e-6
    window.keys("Home", "Up", "Up")
    assert window.state()["distance"] == 0.5 and changed_share(apart, window.picture()) > 0.001
    window.quit()

    window = view(dart("over.obj", 1), "--view", "--self", "--to", dart("under.obj", -3), command="collide")
    window.click("Go to the impact")
    assert window.state()["time"] == pytest.approx(0.25)
    window.keys("Right")
    assert window.state()["triangle_pairs"] == 1


@needs_window
def test_a_screenshot_of_a_collision(display):
    talus("collide", cube(), cube(), "--view", "--screenshot", "a.png", "--size", "640x400", env={"DISPLAY": display})
    picture = numpy.array(Image.open("a.png"))
    assert picture.shape == (400, 640, 3) and share_in(picture, 0) > 0.05
