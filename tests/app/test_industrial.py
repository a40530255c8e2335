"""Bonds, breakage, heat, air and cells through the command and through Python, and velocity fields that VTK wrote."""

from pathlib import Path

import numpy as np
import pytest
import talus
from conftest import CELL, CRUSHER, INDUSTRIAL, grid_in, rows_of
from conftest import talus as command
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkAppendFilter
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridWriter

GRADIENT = np.array([[0, 2, 0], [-1, 0, 3], [1, 1, 0]]) * 1e-3
PLACES = [[0.31, 0.42, 0.53], [0.7, 0.3, 0.35], [1.5, 0.5, 0.5]]


def write_flow(names=("U",), on_cells=False, tetrahedra=False, scale=1):
    """A linear field in the unit cube, whose cells are eight times as long as they are thin."""
    counts = np.array([4, 8, 32])
    image = vtkImageData()
    image.SetDimensions(*counts + 1)
    image.SetSpacing(*scale / counts)
    places = (np.indices((counts + (not on_cells))[::-1]).reshape(3, -1).T[:, ::-1] + on_cells / 2) / counts
    for name in names:
        array = numpy_to_vtk(places @ GRADIENT.T, deep=True)
        array.SetName(name)
        (image.GetCellData() if on_cells else image.GetPointData()).AddArray(array)
    cells = vtkDataSetTriangleFilter() if tetrahedra else vtkAppendFilter()
    cells.SetInputData(image)
    writer = vtkXMLUnstructuredGridWriter()
    writer.SetInputConnection(cells.GetOutputPort())
    writer.SetFileName("flow.vtu")
    writer.Write()


def dust_in(mode="host", **air):
    keys = {
        "world": {"min": [-1, -1, -1], "max": [2, 2, 2], "gravity": [0, 0, 0]},
        "air": {"field": "flow.vtu", "velocity": [0, 0, 0.002], "viscosity": 1} | air,
        "materials": {"dust": {"density": 2500, "young": 1e4}},
        "particles": [{"material": "dust", "spheres": {"position": PLACES, "radius": 0.001}}],
    }
    return talus.Simulation(talus.Scene(keys), mode=mode)


@pytest.mark.parametrize(
    ("mode", "form"), [("host", {}), ("host", {"on_cells": True}), ("device", {"tetrahedra": True})]
)
def test_dust_follows_a_field_and_the_wind_beyond_it(mode, form):
    write_flow(**form)
    sim = dust_in(mode)
    sim.run(until=0.006)
    right = [*(PLACES[:2] @ GRADIENT.T), [0, 0, 0.002]]
    np.testing.assert_allclose(sim.state()["velocity"], right, atol=2e-6)


def test_a_field_that_is_in_doubt_in_millimetres_or_damaged_is_refused():
    write_flow(names=("mean", "vorticity"))
    with pytest.raises(talus.BadInput, match="flow.vtu.*field_name to .*mean"):
        dust_in()
    dust_in(field_name="mean")
    write_flow(scale=1000)
    with pytest.raises(talus.BadInput, match="flow.vtu.*metres"):
        dust_in()
    write_flow()
    Path("flow.vtu").write_bytes(Path("flow.vtu").read_bytes()[:-900])
    with pytest.raises(talus.BadInput, match="flow.vtu"):
        dust_in()


def test_bonds_and_temperatures_are_recorded_and_go_on_in_another_scene():
    command("run", INDUSTRIAL, "--mode", "host", "--set", "time.end=0.004", "--out", "run", "--final", "end.csv")
    last = talus.Recording("run")[-1]
    assert len(last["bond"]["id"]) == float(rows_of("run/probes.csv")[-1]["bonds"]) > 100
    stresses = vtk_to_numpy(grid_in(sorted(Path("run").glob("bond_*.vtu"))[-1]).GetCellData().GetArray("stress"))
    assert 0 < np.median(stresses) < 3e4
    warmth = [np.float32(row["temperature"]) for row in rows_of("end.csv")]
    assert last["grain"]["temperature"].tolist() == warmth

    scene = talus.Scene.load(INDUSTRIAL)
    scene.set("particles", [{"checkpoint": Path("run").resolve(), "bonds": {"young": 1e6}}])
    later = talus.Simulation(scene, mode="host")
    assert later.state()["temperature"].tolist() == warmth
    np.testing.assert_allclose(later.state("bond")["stress"], last["bond"]["stress"], atol=5)
    scene.set("probes", [])
    for file in ("end.csv", sorted(Path("run").glob("grain_*.vtu"))[-1]):
        scene.set("particles", [{"file": Path(file).resolve(), "material": "rock"}])
        assert talus.Simulation(scene, mode="host").state()["temperature"].tolist() == warmth
    scene.set("particles", [{"checkpoint": Path("run").resolve()}])
    with pytest.raises(talus.BadInput, match="bonds.*grains_only"):
        talus.Simulation(scene)


def test_steering_keeps_bonds_and_temperatures():
    sim = talus.Simulation(INDUSTRIAL, mode="host")
    sim.step(50)
    grains, bonds = sim.state(), sim.state("bond")
    sim.remove("grain", [bonds["id"][0]])
    kept = (bonds["id"] != bonds["id"][0]) & (bonds["partner"] != bonds["id"][0])
    assert sim.state("bond")["id"].tolist() == bonds["id"][kept].tolist()
    np.testing.assert_array_equal(sim.state()["temperature"], grains["temperature"][grains["id"] != bonds["id"][0]])


def test_an_outlet_records_each_grain_that_leaves_once():
    Path("rates.csv").write_text("Feeder log\r\nTime (ms);Feed rate (kg/h)\r\n0;7,2\r\n50;7,2\r\n50,001;0\r\n")
    Path("fall.toml").write_text("""
        world = { min = [-0.1, -0.1, -0.1], max = [0.1, 0.1, 0.1], gravity = [0, 0, 0] }
        time = { end = 0.1, step = 1e-5 }
        materials."=sand, fine" = { density = 2500, young = 1e6 }
        outlets = [{ name = "belt", record = true, region = { min = [-0.1, -0.1, -0.1], max = [0.1, 0.1, 0] } }]
        bodies = [
          { material = "=sand, fine", clump = [[0, 0, 0, 0.002]], position = [0.05, 0, 0.02], velocity = [0, 0, -1] },
          { material = "=sand, fine", box = [0.01, 0.01, 0.01], position = [-0.05, 0, 0.03], velocity = [0, 0, -1] }]
        [[feeds]]
        material = "=sand, fine"
        region = { min = [-0.01, -0.01, 0.039], max = [0.01, 0.01, 0.041] }
        radius = 0.001
        mass_rate = "rates.csv"
        velocity = [0, 0, -2]""")
    command("run", "fall.toml", "--mode", "host", "--out", "run")
    rows = rows_of("run/outlets.csv")
    assert len({row["id"] for row in rows}) == len(rows) == 12
    assert {(row["outlet"], row["material"]) for row in rows} == {("belt", "'=sand, fine")}
    assert [float(row["time"]) for row in rows] == sorted(float(row["time"]) for row in rows)
    stays = {float(row["radius"]): float(row["residence_time"]) for row in rows}
    assert [stays[radius] for radius in sorted(stays)] == pytest.approx([0.02, 0.02, 0.03], abs=1e-4)
    assert sorted(stays) == pytest.approx([0.001, 0.002, 0.0062035], rel=0.01)


def test_vtk_reads_the_grid_and_its_cells_hold_the_mass():
    command("run", CRUSHER, "--mode", "host", "--out", "run", "--fields", "mass")
    last = talus.Recording("run")[-1]
    grid = grid_in(sorted(Path("run").glob("grid_*.vtu"))[-1])
    assert grid.GetNumberOfCells() == 50 and grid.GetCell(7).GetClassName() == "vtkVoxel"
    np.testing.assert_allclose(np.reshape(grid.GetCell(7).GetBounds(), (3, 2)).mean(1), last["grid"]["position"][7])
    densities = vtk_to_numpy(grid.GetCellData().GetArray("density"))
    assert densities.sum() * 0.012**3 == pytest.approx(last["grain"]["mass"].sum(), rel=1e-5)


def test_a_deformed_cell_is_exported_with_its_box_and_goes_on_in_another_scene():
    command("run", CELL, "--mode", "host", "--out", "run", "--final", "end.dump")
    command("export", "run", "--out", "frame.dump")
    probes = rows_of("run/probes.csv")[-1]
    size = np.array([0.016, 0.014, 0.018]) * np.exp([float(probes[f"strain.{axis}"]) for axis in "xyz"])
    for name in ("end.dump", "frame.dump"):
        box = np.loadtxt(name, skiprows=5, max_rows=3)
        np.testing.assert_allclose(box[:, 1] - box[:, 0], size)
    scene = talus.Scene.load(CELL)
    scene.set("particles", [{"checkpoint": Path("run").resolve(), "bonds": {"young": 1e6}}])
    with pytest.raises(talus.BadInput, match=rf"deformed.*min = \[{box[0, 0]:.12g}"):
        talus.Simulation(scene, mode="host")
    scene.set("world.min", box[:, 0])
    scene.set("world.max", box[:, 1])
    later = talus.Simulation(scene, mode="host")
    assert later.probes["springs"][0] == pytest.approx(float(probes["springs"]), rel=1e-3)


@pytest.mark.parametrize("name", ["rock-core", "damp-heap", "kiln", "classifier", "ball-mill", "triaxial"])
def test_a_shipped_scene_runs_by_name_and_from_its_recording(name):
    command("run", name, "--mode", "host", "--steps", 1000, "--out", "run", "--final", "first.csv")
    command("run", "run/scene.resolved.toml", "--steps", 1000, "--final", "second.csv")
    assert rows_of("first.csv") == rows_of("second.csv") != []
