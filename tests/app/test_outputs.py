"""The files that commands write: their formats, and what they may replace."""

import math
import os
import shutil
import stat
import subprocess
from pathlib import Path

import numpy
import pytest
from conftest import ROOT, contents_of, on_ranks, rows_of, talus, talus_json
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOPLY import vtkPLYReader

WORLD = """world = { min = [0, 0, 0], max = [1, 2, 3], periodic = ["x"] }
time = { end = 1e-4, step = 1e-5 }
solver.mode = "host"
materials.sand = { density = 2500, young = 1e7 }
materials.lead = { density = 11000, young = 1e7 }
"""
GRAINS = """particles = [
  { material = "sand", file = "bed.csv" },
  { material = "lead", spheres = [{ position = [0.7, 2, 0.3], radius = 0.03, velocity = [1,0,3], spin = [4,5,6] }] },
]
"""
BOX = 'bodies = [{ material = "sand", box = [0.1, 0.2, 0.3], position = [0.5, 1, 1] }]\n'
SHEET = "cloths = [{ sheet = { corner = [0.2, 0, 2], u = [0.5, 0, 0], v = [0, 1, 0], cells = [2, 2] } }]\n"
WATER = "fluids = [{ particles = 'water.csv', spacing = 0.1 }]\n"
RESULTS = ROOT / "tests/formats/results-1.json"


@pytest.fixture(autouse=True)
def scenes(in_a_folder_of_its_own):
    # In the form of talus's own states, so that only being an input protects them.
    Path("bed.csv").write_text("id,kind,x,y,z,radius\n0,grain,0.1,0.2,0.3,0.01\n1,grain,0.4,0.5,0.6,0.02\n")
    Path("water.csv").write_text("id,kind,x,y,z\n0,fluid,0.5,0.5,2\n")
    for name, text in {"grains": GRAINS, "box": BOX, "solids": BOX + SHEET, "wet": GRAINS + WATER}.items():
        Path(f"{name}.toml").write_text(WORLD + text)


def refusal_of(*arguments):
    before = contents_of(".")
    message = talus(*arguments, status=2).stderr
    assert contents_of(".") == before
    return message


def numbers_in(path):
    return numpy.array([[float(row[key]) for key in "x y z vx vy vz wx wy wz radius".split()] for row in rows_of(path)])


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "--final", "box.toml", "grains.toml"],
        ["run", "--trace", "box.toml", "grains.toml"],
        ["run", "grains.toml", "--final", "end.txt"],
        ["run", "grains.toml", "--final", "end.csv.gz"],
        ["run", "grains.toml", "--final", "sieves.csv"],
        ["run", "grains.toml", "--final", "scene.csv"],
        ["run", "grains.toml", "--final", "lammps.dump"],
        ["run", "grains.toml", "--final", "Makefile"],
        ["run", "grains.toml", "--trace", "a.json"],
        ["run", "grains.toml", "--out", "new", "--final", "new/probes.csv"],
        ["run", "box.toml", "--final", "part.obj"],
        ["bench", "--out", "box.toml", "grains.toml"],
        ["bench", "--out", "settings.json"],
        ["compare", "--out", "a.json", "b.json"],
        ["compare", "--out", "index.html", "b.json"],
        ["plan", "--out", "box.toml", "piano"],
        ["plan", "--out", "sieves.csv", "piano"],
        ["plan", "--save-roadmap", "a.json", "piano"],
        ["print", "bash", "--out", "Makefile"],
        ["print", "bash", "--out", "talus.fish"],
        ["view", "grains.toml", "--screenshot", "photo.png"],
        ["collide", "part.obj", "part.obj", "--view", "--screenshot", "photo.png"],
    ],
    ids=" ".join,
)
def test_a_wrong_ending_and_another_programs_file_are_refused(arguments):
    for name in ("a.json", "b.json"):
        shutil.copy(RESULTS, name)
    Path("scene.csv").symlink_to("box.toml")
    box = "ITEM: BOX BOUNDS pp pp pp\n" + "0.0e+00 1.0e+00\n" * 3
    Path("lammps.dump").write_text(f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n0\n{box}ITEM: ATOMS id type x y z\n")
    Path("sieves.csv").write_text("size,passing\n0.002,100\n")
    Path("Makefile").write_text("all:\n")
    Path("part.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    Path("settings.json").write_text('{"keep": true}')
    Path("index.html").write_text("<!DOCTYPE html>\n<title>Mine</title>")
    shutil.copy(ROOT / "docs/plots/drum.png", "photo.png")
    (output,) = [
        after
        for flag, after in zip(arguments, arguments[1:], strict=False)
        if "." in after or "M" in after
        if flag.startswith("--")
    ]
    assert output in refusal_of(*arguments)


def test_no_name_of_an_input_is_written_over():
    talus("run", "wet.toml", "--steps", 0, "--out", "run")
    Path("soft.csv").symlink_to("bed.csv")
    os.link("water.csv", "hard.csv")
    for name in ("bed.csv", "run/../bed.csv", "soft.csv", "water.csv", "hard.csv", "run/probes.csv"):
        assert "already reads or writes" in refusal_of("export", "run", "--out", name)
        assert "already reads or writes" in refusal_of("run", "wet.toml", "--final", name)


@pytest.mark.parametrize(
    "arguments",
    [
        *(["run", "grains.toml", "--final", f"end{ending}"] for ending in (".CSV", ".dump", ".data", ".ply", "")),
        ["run", "box.toml", "--final", "end.obj"],
        ["run", "grains.toml", "--trace", "trace.json"],
        ["compare", RESULTS, "--out", "page.html"],
        *(["print", what, "--out", "talus"] for what in ("manual", "bash", "zsh", "fish")),
    ],
)
def test_a_command_replaces_its_own_output_with_its_permissions_unless_that_is_read_only(arguments):
    link, target = Path(arguments[-1]), Path("target")
    link.symlink_to(target)
    talus(*arguments)
    target.chmod(0o640)
    first = target.stat().st_ino
    talus(*arguments)
    assert link.is_symlink() and target.stat().st_ino != first and stat.S_IMODE(target.stat().st_mode) == 0o640
    target.chmod(0o440)
    assert "read-only" in refusal_of(*arguments)


def test_devices_and_pipes_take_any_name():
    talus("run", "grains.toml", "--final", "/dev/null", "--trace", "/dev/null")
    os.mkfifo("pipe.1")
    with subprocess.Popen(["cat", "pipe.1"], stdout=subprocess.PIPE, text=True) as reader:
        talus("run", "grains.toml", "--final", "pipe.1")
        assert reader.stdout.read().startswith("id,kind,")


@pytest.mark.parametrize("ending", ["dump", "data"])
def test_a_lammps_file_reads_back_as_the_state(ending):
    talus("run", "grains.toml", "--out", "run", "--final", f"final.{ending}")
    talus("export", "run", "--out", f"frame.{ending}")
    talus("export", "run", "--out", "frame.csv")
    for name in (f"final.{ending}", f"frame.{ending}"):
        group = f"particles=[{{material='sand', file='{name}'}}]"
        talus("run", "grains.toml", "--set", group, "--steps", 0, "--final", "again.csv")
        assert numbers_in("again.csv") == pytest.approx(numbers_in("frame.csv"), rel=1e-14)
        assert talus_json("info", name)["types"] == [1, 2]


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
def test_lammps_reads_every_sphere_with_its_mass_and_motion():
    talus("run", "grains.toml", "--steps", 0, "--final", "start.data")
    talus("run", "grains.toml", "--final", "end.dump")
    show = "write_dump all custom {} id type mass x y z vx vy vz omegaz radius modify sort id format float %.9g"
    script = ["units si", "atom_style sphere", "boundary p f f", "read_data start.data", show.format("start.txt")]
    script += ["read_dump end.dump 10 x y z vx vy vz", show.format("end.txt")]
    subprocess.run(["lmp", "-log", "none", "-screen", "none"], input="\n".join(script) + "\n", text=True, check=True)
    start, end = (numpy.loadtxt(name, skiprows=9) for name in ("start.txt", "end.txt"))
    assert start[0, 2] == pytest.approx(2500 * 4 / 3 * math.pi * 0.01**3)
    assert start[2] == pytest.approx([3, 2, 11000 * 4 / 3 * math.pi * 0.03**3, 0.7, 2, 0.3, 1, 0, 3, 6, 0.03])
    assert end[0, 8] == pytest.approx(-9.81e-4, rel=1e-4)


def test_a_data_file_needs_the_densities():
    talus("run", "grains.toml", "--out", "bare", "--fields", "velocity")
    assert "field mass" in refusal_of("export", "bare", "--out", "bare.data")
    talus("run", "grains.toml", "--out", "run", "--fields", "mass")
    talus("export", "run", "--out", "frame.data")
    densities = [float(line.split()[3]) for line in Path("frame.data").read_text().splitlines()[-3:]]
    assert densities == pytest.approx([2500, 2500, 11000])


@pytest.mark.parametrize("ending", ["ply", "obj"])
def test_bodies_and_cloths_become_meshes_of_their_area(ending):
    talus("run", "solids.toml", "--steps", 0, "--out", "run", "--final", f"both.{ending}")
    talus("export", "run", "--out", f"box.{ending}")
    talus("export", "run", "--kind", "cloth", "--out", f"sheet.{ending}")
    both, box, sheet = (talus_json("info", f"{name}.{ending}") for name in ("both", "box", "sheet"))
    assert [both["area"], box["area"], box["volume"], sheet["area"]] == pytest.approx([0.72, 0.22, 0.006, 0.5])


def test_points_become_a_ply_that_vtk_reads():
    talus("run", "wet.toml", "--steps", 0, "--final", "all.ply")
    talus("run", "wet.toml", "--steps", 0, "--final", "all.csv")
    reader = vtkPLYReader()
    reader.SetFileName("all.ply")
    reader.Update()
    assert vtk_to_numpy(reader.GetOutput().GetPoints().GetData()) == pytest.approx(numbers_in("all.csv")[:, :3])
    header, body = Path("all.ply").read_bytes().split(b"end_header\n")
    types = {"double": "<f8", "float": "<f4", "uint": "<u4", "uchar": "u1"}
    properties = [line.split()[1:] for line in header.decode().splitlines() if line.startswith("property")]
    points = numpy.frombuffer(body, [(name, types[kind]) for kind, name in properties])
    assert points["radius"] == pytest.approx([0.01, 0.02, 0.03, 0.05]) and points["kind"].tolist() == [0, 0, 0, 4]


def test_what_a_format_cannot_hold_is_refused_with_one_that_can():
    for scene, name in [("grains", "a.obj"), ("wet", "a.dump"), ("wet", "a.data"), ("box", "a.data")]:
        assert ".csv" in refusal_of("run", f"{scene}.toml", "--out", "run", "--final", name)
    talus("run", "solids.toml", "--steps", 0, "--out", "run")
    assert "--kind body" in refusal_of("export", "run", "--kind", "surface", "--out", "a.dump")
    assert ".ply or .obj" in refusal_of("export", "run", "--kind", "surface", "--out", "a.dump")


@pytest.mark.alone
@pytest.mark.skipif(not shutil.which("mpirun"), reason="MPI is not installed")
def test_two_ranks_write_the_data_file_of_one():
    for ranks in (1, 2):
        talus("run", "grains.toml", "--steps", 0, "--final", f"{ranks}.data", before=on_ranks(ranks))
    assert Path("1.data").read_text() == Path("2.data").read_text()


@pytest.mark.parametrize("video", ["film.mp4", "film.webm", "film.gif", "film.mkv", "film.mov"])
def test_a_picture_and_a_video_replace_their_own_with_its_permissions(display, video):
    talus("run", "grains.toml", "--steps", 1, "--out", "run")
    command = ["view", "run", "--size", "64x64", "--no-panels", "--screenshot", "shot.png", "--video", video]
    talus(*command, env={"DISPLAY": display})
    for name in ("shot.png", video):
        Path(name).chmod(0o600)
    talus(*command, env={"DISPLAY": display})
    assert [stat.S_IMODE(Path(name).stat().st_mode) for name in ("shot.png", video)] == [0o600, 0o600]


def test_a_plan_replaces_its_own_path_and_roadmap():
    for _ in range(2):
        talus("plan", "piano", "--out", "path.csv", "--save-roadmap", "roads.json")
    assert len(rows_of("path.csv")) > 1
