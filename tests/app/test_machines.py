"""Meshes, probes and the frames of walls and contacts, as users and ParaView read them."""

import csv
import io
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import MACHINE, ROOT, SHARED, grid_in, on_ranks, rows_of, talus, talus_json
from vtkmodules.util.numpy_support import vtk_to_numpy


@pytest.mark.skipif(not (SHARED / "meshes").exists(), reason="the shared meshes are not here")
def test_other_projects_meshes_read_to_their_listed_figures():
    lines = (SHARED / "meshes/README.md").read_text().splitlines()
    listed = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| `")]
    assert len(listed) >= 13
    for name, _, _, _, triangles, vertices, closed, volume, area, bounds in listed:
        facts = talus_json("info", SHARED / "meshes" / name)
        assert (facts["triangles"], facts["vertices"]) == (int(triangles), int(vertices.split("/")[1])), name
        assert facts["closed"] == (not closed.startswith("no")), name
        assert facts["volume"] == (None if volume == "-" else pytest.approx(float(volume), rel=1e-7)), name
        assert facts["area"] == pytest.approx(float(area), rel=1e-7), name
        corners = [float(word) for word in re.findall(r"-?[\d.]+", bounds)]
        assert facts["box_min"] + facts["box_max"] == pytest.approx(corners, rel=1e-5, abs=1e-6), name


def test_vtk_reads_walls_and_contacts_and_export_gives_the_same():
    summary = talus_json("run", MACHINE, "--out", "run", "--steps", 600, "--set", "time.probe_every=5e-6")
    assert talus_json("info", "run")["frames"] == summary["frames"] == 4
    walls, contacts = grid_in("run/wall_000003.vtu"), grid_in("run/contact_000003.vtu")
    assert (walls.GetCellType(0), contacts.GetCellType(0)) == (5, 3)
    rows = list(csv.DictReader(io.StringIO(talus("export", "run", "--kind", "wall").stdout)))
    assert [float(row["wear"]) for row in rows] == pytest.approx(vtk_to_numpy(walls.GetCellData().GetArray("wear")))
    assert [row["wall"] for row in rows if float(row["wear"]) > 0] == ["1"] * 4
    assert walls.GetCell(1).GetPoints().GetPoint(2) == tuple(float(rows[1][axis + "3"]) for axis in "xyz")

    forces, wall = (vtk_to_numpy(contacts.GetCellData().GetArray(name)) for name in ("force", "wall"))
    load = [float(rows_of("run/probes.csv")[-1]["load." + axis]) for axis in "xyz"]
    assert np.linalg.norm(load) > 0 and -forces[wall == 3].sum(axis=0) == pytest.approx(load, rel=1e-5)
    assert summary["probes"]["load.z"] == load[2]
    assert "kind 'fluid'" in talus("export", "run", "--kind", "fluid", status=2).stderr
    assert "no spheres" in talus("info", "run/wall_000000.vtu", status=2).stderr


def test_output_changes_no_trajectory():
    talus("run", MACHINE, "--out", "run", "--set", "time.probe_every=1.5e-5", "--final", "a.csv")
    talus("run", MACHINE, "--set", "probes=[]", "--threads", 1, "--final", "b.csv")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()


def test_a_probes_name_stays_text_and_a_table_is_not_overwritten():
    talus("run", MACHINE, "--steps", 0, "--out", "run", "--set", "probes.energy.name='=cmd(\"a,b\")'")
    assert list(rows_of("run/probes.csv")[0])[-3] == '\'=cmd("a,b")'
    table = Path("shake.csv").resolve()
    table.write_text("t;gx;gy;gz\r\n0;0;0;-9,81\r\n1;5;0;-9,81\r\n")
    change = ["--set", f"world.gravity='{table}'", "--steps", 0]
    talus("run", MACHINE, *change)
    assert "already reads" in talus("run", MACHINE, *change, "--final", table, status=2).stderr


def test_the_hint_about_units_is_printed_also_where_the_scene_then_fails():
    change = ["--set", "walls.paddle.scale=10", "--set", "particles.0.count=1e5"]
    for command in ("run", "info"):
        assert "check its units" in talus(command, MACHINE, *change, status=2).stderr


@pytest.mark.parametrize("name", ["hopper", "drum", "mixer", "repose"])
def test_a_shipped_machine_runs_by_name_and_from_its_recording(name):
    talus("run", name, "--steps", 300, "--mode", "host", "--out", "run")
    talus("run", "run/scene.resolved.toml", "--steps", 400, "--out", "run", "--resume")
    assert talus_json("info", "run")["count"] > 0


def test_the_tutorials_scene_runs():
    Path("hopper.toml").write_text(
        re.findall(r"```toml\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)[0]
    )
    Path("hopper.stl").write_bytes((ROOT / "scenes/meshes/hopper.stl").read_bytes())
    assert "note" not in talus("run", "hopper.toml", "--steps", 1000, "--mode", "host", "--out", "run").stderr
    assert list(rows_of("run/probes.csv")[0])[:3] == ["time", "flow", "flow.total"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_feed_that_falls_behind_fails_the_run_and_keeps_its_checkpoint_and_last_frame(ranks):
    flags = ["run", MACHINE, "--set", "feeds.spout.mass_rate=2", "--mode", "host", "--out", "run", "--resume"]
    error = talus(*flags, before=on_ranks(ranks), status=1).stderr
    assert error.count("the feed 'spout' cannot keep its rate") == 1
    (checkpoint,) = Path("run").glob("*.ckpt")
    step = talus_json("info", checkpoint)["step"]
    assert 0 < step < 200 and talus_json("info", "run")["frames"] == 2
    assert "'spout'" in talus(*flags, "--steps", step, status=1).stderr
