"""Continua through the commands and the window."""

import collections
import shutil
from pathlib import Path

import pytest
from conftest import CONTINUA, ROOT, grid_in, rows_of, talus, talus_json
from window import changed_share, needs_window

COLUMNS = "id,kind,x,y,z,vx,vy,vz,wx,wy,wz,radius".split(",")


def test_points_are_recorded_exported_probed_and_in_the_final_state():
    parts = talus_json("info", CONTINUA)["continua"]
    summary = talus_json("run", CONTINUA, "--out", "run", "--final", "final.csv")
    rows = rows_of("final.csv")
    assert list(rows[0])[:12] == COLUMNS
    assert [int(row["id"]) for row in rows] == sorted({int(row["id"]) for row in rows})
    assert summary["particles"] == len(rows) == talus_json("info", "run")["count"]
    kinds = collections.Counter(row["kind"] for row in rows)
    assert kinds == {"grain": 1, "body": 1, "continuum": sum(part["points"] for part in parts) - summary["removed"]}

    # Only the fluid reaches the drain, and all of it crosses the plane before that.
    drained = summary["removed"] * parts[1]["mass"] / parts[1]["points"]
    assert summary["outlets"][0]["continuum_mass"] == summary["probes"]["drained.total"] == pytest.approx(drained)
    assert 0.01 < drained < summary["probes"]["passed.total"] <= parts[1]["mass"] + 1e-6

    talus("export", "run", "--kind", "continuum", "--out", "points.csv")
    for exported, row in zip(rows_of("points.csv"), rows[2:], strict=True):
        assert all(exported[key] == row[key] for key in ("id", "x", "vz", "pressure", "stress", "plastic_strain"))
    data = grid_in("run/continuum_000003.vtu").GetPointData()
    assert data.GetArray("plastic_strain").GetRange()[1] > 0.1 and data.GetArray("stress").GetRange()[1] > 10


@pytest.mark.parametrize("name", ["column", "column-grains", "snowball", "jelly", "plough"])
def test_a_shipped_scene_runs_by_name_and_from_its_recording(name):
    first = talus_json("run", name, "--steps", 4, "--mode", "host", "--out", "run")
    assert "note" not in talus("run", "run/scene.resolved.toml", "--steps", 40, "--out", "run", "--resume").stderr
    assert talus_json("info", "run")["count"] == first["particles"]


def test_the_example_of_the_manual_runs():
    Path("block.toml").write_text((ROOT / "docs/continua.md").read_text().split("```toml\n")[1].split("```")[0])
    done = talus("run", "block.toml", "--steps", 20)
    assert "note" not in done.stderr and "material points by mls" in done.stderr and "continua:" in done.stdout


def test_the_stored_checkpoint_with_continua_goes_on():
    stored = ROOT / "tests/formats/checkpoint-1-continua"
    shutil.copytree(stored / "run", "run")
    assert talus_json("info", "run")["frames"] == 2
    talus("run", stored / "scene.toml", "--out", "run", "--resume", "--steps", 200, "--final", "final.csv")
    for ours, theirs in zip(rows_of("final.csv"), rows_of(stored / "final.csv"), strict=True):
        # The stored end came from other laws of sand and of contact. In these 4 ms, a force that differs by twice a
        # point's weight moves it by 0.16 mm.
        for key in ("id", "x", "y", "z"):
            assert float(ours[key]) == pytest.approx(float(theirs[key]), abs=1.6e-4), key


@needs_window
def test_the_viewer_colours_by_stress_and_plastic_strain_and_picks_a_point(view):
    talus("run", "column", "--set", "continua.0.cell=0.01", "--set", "time.end=0.1", "--out", "run")
    window = view("run", "--frame", 10)
    last = window.picture()
    for key, title in zip("674", ["Von Mises stress", "Plastic strain", "Continuum pressure"], strict=True):
        window.keys(key)
        assert window.state()["legend"]["title"] == title
        last, before = window.picture(), last
        assert changed_share(before, last) > 0.005, title
    window.click(window.centre())
    assert window.state()["selected"]["kind"] == "continuum"
