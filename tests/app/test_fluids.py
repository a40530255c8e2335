"""Fluids as users meet them: results, recordings, particle files and surface meshes."""

import csv
import io
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, TUMBLING, WET, contents_of, grid_in, rows_of, talus, talus_json
from vtkmodules.util.numpy_support import vtk_to_numpy

POOL = """
world = { min = [0, 0, 0], max = [0.2, 0.2, 0.2] }
time = { end = 0.02, record_every = 0.01 }
materials.steel.rigid = true
walls = [{ material = "steel", tank = { min = [0, 0, 0], max = [0.2, 0.2, 0.2] } }]
fluids = [{ fill = { min = [0, 0, 0], max = [0.2, 0.2, 0.1] }, spacing = 0.01 }]
"""


@pytest.fixture
def pool():
    Path("pool.toml").write_text(POOL)
    return "pool.toml"


def test_the_final_state_the_recording_and_vtk_agree():
    summary = talus_json("run", WET, "--out", "run", "--final", "end.csv")
    rows = rows_of("end.csv")
    assert [int(row["id"]) for row in rows] == sorted({int(row["id"]) for row in rows})
    fluid = [row for row in rows if row["kind"] == "fluid"]
    assert (len(rows), len(fluid)) == (summary["particles"], summary["fluid"]["particles"])
    assert summary["outlets"][0]["fluid_volume"] == summary["probes"]["drained.total"] > 0
    exported = list(csv.DictReader(io.StringIO(talus("export", "run", "--kind", "fluid").stdout)))
    for key in ("id", "x", "vz", "radius", "pressure"):
        assert [row[key] for row in exported] == [row[key] for row in fluid]
    pressures = vtk_to_numpy(grid_in("run/fluid_000003.vtu").GetPointData().GetArray("pressure"))
    assert max(pressures) > 300 and pressures == pytest.approx([float(row["pressure"]) for row in fluid])
    assert talus_json("info", "run")["count"] == len(rows)


def test_a_frame_of_fluid_alone_is_the_default_of_export_and_starts_another_run(pool):
    assert talus_json("info", pool)["fluid_count"] == 4000
    talus("run", pool, "--out", "run")
    rows = list(csv.DictReader(io.StringIO(talus("export", "run").stdout)))
    keys = ["pressure", "x", "y", "z", "vx", "vy", "vz"]
    lines = [";".join(row[key].replace(".", ",") for key in keys) for row in rows]
    Path("water.csv").write_text("\ufeffSettled water;;;;;;\r\n" + "\r\n".join([";".join(keys).upper(), *lines]))
    talus("export", "run", "--out", "frame.csv")
    for name in ("water.csv", "frame.csv"):
        again = ["run", pool, "--set", f"fluids.0={{particles='{name}', spacing=0.01}}", "--steps", 0]
        talus(*again, "--final", "again.csv")
        for ours, theirs in zip(rows_of("again.csv"), rows, strict=True):
            assert [float(ours[key]) for key in keys] == pytest.approx([float(theirs[key]) for key in keys], abs=1e-6)
    assert "frame.csv:2" in talus(*again, "--set", "fluids.0.spacing=0.02", status=2).stderr
    Path("frame.csv").write_text("x (px),y,z\n1,2,3\n")
    assert "unknown unit" in talus(*again, status=2).stderr


@pytest.mark.parametrize("form", ["ply", "obj"])
def test_surfaces_are_closed_hold_the_water_and_overwrite_nothing(pool, form):
    talus("run", pool, "--out", "run")
    assert talus_json("surface", "run", "--out", "meshes", "--format", form)["frames"] == 3
    facts = talus_json("info", f"meshes/surface_000002.{form}")
    assert facts["closed"] and facts["volume"] == pytest.approx(0.004, rel=0.02)
    before = contents_of("meshes")
    assert "there already" in talus("surface", "run", "--out", "meshes", "--format", form, status=2).stderr
    assert contents_of("meshes") == before


def test_a_surface_is_of_one_fluid_and_needs_a_recording_with_one():
    talus("run", WET, "--out", "run")
    talus("surface", "run", "--out", "oil", "--fluid", "oil", "--frame", -1)
    assert talus_json("info", "oil/surface_000003.ply")["box_min"][0] > 0.06
    assert "water, oil" in talus("surface", "run", "--out", "milk", "--fluid", "milk", status=2).stderr
    talus("run", TUMBLING, "--out", "dry", "--steps", 0)
    assert "has no fluid" in talus("surface", "dry", "--out", "none", "--kind", "fluid", status=2).stderr
    assert not Path("milk").exists() and not Path("none").exists()


def test_a_fluid_that_is_squeezed_says_what_to_change(pool):
    press = "walls=[{material='steel', plane={point=[0,0,0], normal=[0,0,1]}, motion={velocity=[0,0,1]}}, "
    press += "{material='steel', plane={point=[0,0,0.1], normal=[0,0,-1]}}]"
    changes = ["--set", press, "--set", "world.periodic=['x','y']", "--set", "time.end=0.02"]
    assert "raise sph.sound_speed" in talus("run", pool, *changes).stderr


@pytest.mark.parametrize("name", ["dam-break", "spheric", "sloshing", "floating", "debris-flow"])
def test_a_shipped_flow_runs_by_name_and_from_its_recording(name):
    first = talus_json("run", name, "--steps", 4, "--mode", "host", "--out", "run")
    assert "note" not in talus("run", "run/scene.resolved.toml", "--steps", 24, "--out", "run", "--resume").stderr
    assert talus_json("info", "run")["count"] == first["particles"]


def test_the_example_of_the_manual_runs():
    Path("pour.toml").write_text((ROOT / "docs/fluids.md").read_text().split("```toml\n")[1].split("```")[0])
    assert "note" not in talus("run", "pour.toml", "--steps", 300, "--mode", "host").stderr


def test_the_stored_checkpoint_with_fluids_goes_on_as_it_did():
    stored = ROOT / "tests/formats/checkpoint-1-fluid"
    shutil.copytree(stored / "run", "run")
    talus("surface", "run", "--out", "meshes")
    talus("run", stored / "scene.toml", "--out", "run", "--resume", "--steps", 250, "--final", "final.csv")
    for ours, theirs in zip(rows_of("final.csv"), rows_of(stored / "final.csv"), strict=True):
        # The stored end came from other forces at curved surfaces. In these 5 ms, a fifth of gravity makes 10 mm/s.
        for key in ("id", "x", "y", "z", "vx", "vy", "vz"):
            assert float(ours[key]) == pytest.approx(float(theirs[key]), abs=1e-2 if "v" in key else 1e-3), key
