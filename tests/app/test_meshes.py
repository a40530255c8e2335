"""talus surface and talus export: meshes of every kind of matter, against the volumes of the shapes."""

from collections import Counter
from math import pi
from pathlib import Path

import numpy
import pytest
from conftest import contents_of, talus, talus_json

# Nothing touches. The two continua have spacings of 5 and 10 mm.
EVERYTHING = """
world = { min = [0, 0, 0], max = [1, 1, 0.5] }
materials.sand = { density = 2500, young = 1e6 }
materials.jelly = { density = 1000, young = 1e4 }
particles = [{ material = "sand", spheres = [
    { position = [0.1, 0.1, 0.1], radius = 0.02 }, { position = [0.2, 0.1, 0.1], radius = 0.03 }] }]
bodies = [
    { material = "sand", box = [0.1, 0.08, 0.06], position = [0.5, 0.1, 0.1] },
    { material = "sand", clump = [[0, 0, 0, 0.02], [0.04, 0, 0, 0.02]], position = [0.7, 0.1, 0.1] }]
cloths = [{ sheet = { corner = [0.1, 0.3, 0.1], u = [0.2, 0, 0], v = [0, 0.1, 0], cells = [4, 2] }, stretch = 50 }]
fluids = [{ fill = { min = [0.5, 0.3, 0.1], max = [0.7, 0.5, 0.3] }, spacing = 0.01 }]
continua = [
    { material = "jelly", model = "elastic", fill = { min = [0.1, 0.6, 0.1], max = [0.2, 0.7, 0.2] }, cell = 0.01 },
    { material = "jelly", model = "elastic", fill = { min = [0.5, 0.6, 0.1], max = [0.7, 0.8, 0.3] }, cell = 0.02 }]
walls = [
    { material = "sand", plane = { point = [0, 0, 0.01], normal = [0, 0, 1] } },
    { material = "sand", cylinder = { ends = [[0.9, 0.9, 0.1], [0.9, 0.9, 0.3]], radius = 0.05 } }]
"""

BED = """
world = { min = [-0.1, -0.1, -0.1], max = [0.2, 0.2, 0.2] }
materials.sand = { density = 2500, young = 1e6 }
[[particles]]
material = "sand"
fill = { min = [0, 0, 0], max = [0.1, 0.1, 0.1] }
radius = 0.002
count = 15000
"""


def ball(radius):
    return 4 / 3 * pi * radius**3


class Obj:
    def __init__(self, path):
        lines = [line.split() for line in Path(path).read_text().splitlines()]
        self.vertices = numpy.array([line[1:] for line in lines if line[0] == "v"], dtype=float)
        self.faces = numpy.array(
            [[int(each.split("/")[0]) - 1 for each in line[1:]] for line in lines if line[0] == "f"]
        )
        self.corners = self.vertices[self.faces]

    def is_closed(self):
        """Each edge is run once in each direction."""
        edges = Counter(map(tuple, numpy.stack([self.faces, numpy.roll(self.faces, 1, axis=1)], -1).reshape(-1, 2)))
        return all(count == 1 and edges[b, a] == 1 for (a, b), count in edges.items())

    def volume(self, low_x=-1, high_x=1):
        """Negative where it faces inwards."""
        x = self.corners[:, 0, 0]
        return numpy.linalg.det(self.corners[(low_x < x) & (x < high_x)]).sum() / 6

    def area(self):
        a, b, c = self.corners.transpose(1, 0, 2)
        return numpy.linalg.norm(numpy.cross(b - a, c - a), axis=1).sum() / 2


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("everything")
    (folder / "scene.toml").write_text(EVERYTHING)
    talus("run", folder / "scene.toml", "--steps", 0, "--mode", "host", "--out", folder / "run")
    return folder / "run"


@pytest.mark.parametrize("command", ["surface", "export"])
def test_every_kind_is_a_mesh_that_faces_outwards_and_has_its_volume(everything, command):
    kinds = ["grain", "fluid", "body", "cloth", "continuum", "wall"]
    if command == "surface":
        assert talus_json("surface", everything, "--out", ".", "--kind", "all", "--format", "obj")["kinds"] == kinds
        Path("surface_000000.obj").rename("fluid_000000.obj")
    for kind in kinds if command == "export" else []:
        talus("export", everything, "--kind", kind, "--mesh", "--out", f"{kind}_000000.obj")
    grain, fluid, body, cloth, continuum, wall = (Obj(f"{kind}_000000.obj") for kind in kinds)
    assert all(mesh.is_closed() for mesh in (grain, fluid, body, continuum))
    assert grain.volume() == pytest.approx(ball(0.02) + ball(0.03), rel=1e-6)
    assert body.volume(high_x=0.6) == pytest.approx(0.1 * 0.08 * 0.06, rel=1e-6)
    assert body.volume(low_x=0.6) == pytest.approx(2 * ball(0.02), rel=1e-6)
    # Rounding the twelve edges of a cube of 20 spacings to a radius of 2 would take 12 (4 - pi) / 20^2, or 2.6%.
    assert fluid.volume() == pytest.approx(0.2**3, rel=0.026)
    assert continuum.volume(high_x=0.3) == pytest.approx(0.1**3, rel=0.026)
    assert continuum.volume(low_x=0.3) == pytest.approx(0.2**3, rel=0.026)
    assert cloth.area() == pytest.approx(0.2 * 0.1)
    # A polygon of 96 sides has 0.07% less area than its circle.
    assert wall.area() - 1 == pytest.approx(2 * pi * 0.05 * (0.2 + 0.05), rel=1e-3)


def test_the_defaults_are_the_fluid_alone_and_points_and_nothing_is_overwritten(everything):
    talus("surface", everything, "--out", "meshes")
    talus("surface", everything, "--out", "meshes", "--kind", "body,grain")
    before = contents_of("meshes")
    assert sorted(path.name for path in before) == ["body_000000.ply", "grain_000000.ply", "surface_000000.ply"]
    assert "there already" in talus("surface", everything, "--out", "meshes", "--kind", "wall,body", status=2).stderr
    assert "cloth, continuum" in talus("surface", everything, "--out", "meshes", "--kind", "sand", status=2).stderr
    assert contents_of("meshes") == before
    assert talus_json("info", "meshes/body_000000.ply")["closed"]

    talus("export", everything, "--out", "points.ply")
    assert b"element vertex 2\n" in Path("points.ply").read_bytes()
    talus("export", everything, "--out", "spheres.ply", "--detail", 0)
    assert b"element face 40\n" in Path("spheres.ply").read_bytes()
    assert ".ply or .obj" in talus("export", everything, "--mesh", "--out", "a.csv", status=2).stderr
    Path("theirs.obj").write_text("v 0 0 0\n")
    talus("export", everything, "--out", "theirs.obj", status=2)
    assert Path("theirs.obj").read_text() == "v 0 0 0\n"


def test_a_bed_has_an_envelope_and_too_many_triangles_are_refused():
    Path("bed.toml").write_text(BED)
    talus("run", "bed.toml", "--steps", 0, "--mode", "host", "--out", "run")
    assert "--envelope" in talus("surface", "run", "--out", "meshes", "--detail", 5, status=2).stderr
    assert talus_json("surface", "run", "--out", "meshes", "--envelope", "--format", "obj")["kinds"] == ["grain"]
    envelope = Obj("meshes/grain_000000.obj")
    # It lies between the box of the centres and that of the fill.
    assert envelope.is_closed() and 0.096**3 < envelope.volume() < 0.1**3
