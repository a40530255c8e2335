"""Bodies and cloth through the commands and the window."""

import collections
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, SOLIDS, grid_in, rows_of, talus, talus_json

COLUMNS = "id,kind,x,y,z,vx,vy,vz,wx,wy,wz,radius".split(",")
ONE_THING = """
world = { min = [-1, -1, -1], max = [1, 1, 1], gravity = [0, 0, 0] }
materials.wood = { density = 500, young = 1e5 }
"""
THINGS = {
    "exact": 'bodies = [{ material = "wood", box = [0.1, 0.1, 0.1], position = [0, 0, 0] }]',
    "particles": 'bodies = [{ material = "wood", box = [0.1, 0.1, 0.1], position = [0, 0, 0], shape = "particles" }]',
    "cloth": "[[cloths]]\nsheet = { corner = [-0.1, -0.1, 0], u = [0.2, 0, 0], v = [0, 0.2, 0], cells = [4, 4] }",
}


def test_every_kind_is_recorded_exported_and_in_the_final_state():
    summary = talus_json("run", SOLIDS, "--out", "run", "--final", "final.csv")
    rows = rows_of("final.csv")
    assert list(rows[0])[:12] == COLUMNS
    assert [int(row["id"]) for row in rows] == sorted({int(row["id"]) for row in rows})
    kinds = collections.Counter(row["kind"] for row in rows)
    assert summary["particles"] == len(rows) == talus_json("info", "run")["count"]
    assert (kinds["body"], kinds["cloth"]) == (summary["bodies"]["count"], 35) and kinds["grain"] and kinds["fluid"]

    for kind in ("body", "cloth"):
        talus("export", "run", "--kind", kind, "--out", f"{kind}.csv")
        final = [row for row in rows if row["kind"] == kind]
        for exported, row in zip(rows_of(f"{kind}.csv"), final, strict=True):
            assert all(exported[key] == row[key] for key in exported.keys() & row.keys())
    cloth = grid_in("run/cloth_000003.vtu")
    assert (cloth.GetNumberOfPoints(), cloth.GetNumberOfCells(), cloth.GetCellType(47)) == (35, 48, 5)
    assert cloth.GetPointData().GetArray("velocity").GetNumberOfTuples() == 35
    assert grid_in("run/member_000003.vtu").GetNumberOfPoints() == summary["bodies"]["spheres"]
    assert grid_in("run/surface_000003.vtu").GetCellData().GetArray("id").GetValue(0) == 45
    assert talus_json("collide", "run/cloth_000003.vtu", "--self")["triangle_pairs"] == 0
    assert (
        talus_json("collide", "run/cloth_000000.vtu", "--self", "--to", "run/cloth_000001.vtu")["first_contact"] is None
    )
    assert "holds no triangles" in talus("collide", "run/grain_000000.vtu", "--self", status=2).stderr


def test_info_gives_the_mass_and_inertia_of_bodies():
    facts = talus_json("info", SOLIDS)
    assert facts["body_count"] == 13 and facts["cloths"][0]["triangles"] == 48
    crate = facts["bodies"][0]
    assert crate["mass"] == pytest.approx(0.0072)
    assert crate["inertia"] == pytest.approx([0.0072 * squares / 12 for squares in (8e-4, 13e-4, 13e-4)])
    assert [body["shape"] for body in facts["bodies"][3:6]] == ["concave", "convex", "particles"]


def test_the_stored_checkpoint_with_bodies_and_cloth_goes_on():
    stored = ROOT / "tests/formats/checkpoint-1-solids"
    shutil.copytree(stored / "run", "run")
    assert talus_json("info", "run")["frames"] == 2
    talus("run", stored / "scene.toml", "--out", "run", "--resume", "--steps", 140, "--final", "final.csv")
    for ours, theirs in zip(rows_of("final.csv"), rows_of(stored / "final.csv"), strict=True):
        # The release pressed the cloth, 3 mm thick, with corners that stood out of a block by 1 - 1 / sqrt(3) of that.
        slack = 0.003 * (1 - 3**-0.5) if ours["kind"] == "cloth" else 5e-5
        for key in ("id", "x", "y", "z"):
            assert float(ours[key]) == pytest.approx(float(theirs[key]), abs=slack), key


@pytest.mark.parametrize("thing", THINGS)
def test_each_is_picked_and_dragged(view, thing):
    Path("thing.toml").write_text(ONE_THING + THINGS[thing])
    window = view("thing.toml", "--paused")
    window.state()
    window.click(window.centre())
    assert window.state()["selected"]["kind"] == ("cloth" if thing == "cloth" else "body")
    assert window.state()["selected"]["position"] == pytest.approx([0, 0, 0], abs=1e-6)
    window.xdotool("keydown", "ctrl", "mousedown", 1, "keyup", "ctrl")
    window.point(window.centre() + (0, -120))
    assert window.until(lambda state: state["selected"]["position"][2] > 0.02)["problem"] == ""
    window.xdotool("mouseup", 1)


def test_in_the_showcase_the_crates_float_a_boulder_sinks_and_the_awning_bears_the_sand():
    # Soon after that, the jelly lands on a crate and pushes it under.
    done = talus("run", "showcase", "--mode", "host", "--set", "time.end=0.36", "--out", "run", "--final", "final.csv")
    assert "note" not in done.stderr
    rows = rows_of("final.csv")
    assert {row["kind"] for row in rows} == {"grain", "body", "cloth", "fluid", "continuum"}
    assert [0.06 < float(row["z"]) < 0.14 for row in rows if row["kind"] == "body"] == [True, True]
    assert min(float(row["z"]) for row in rows if row["kind"] == "grain" and float(row["radius"]) > 0.034) < 0.06
    own_weight = 9.81 * talus_json("info", "showcase")["cloths"][0]["mass"]
    assert float(rows_of("run/probes.csv")[-1]["pins.z"]) < -3 * own_weight
